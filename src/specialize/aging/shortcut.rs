//! `Later` on the heap in its two usual cases. Here a transition is found once for all closures of one code, however
//! that was partially applied or specialized.

use super::{InHeap, Objects};
use crate::code::{BlockRef, Exit, Reg, Role};
use crate::gc::Word;
use crate::lang::aging::Derivation;
use crate::runtime::{Runtime, cell, code_of, stub};
use crate::specialize::state::Words;

/// For a cell that has been aged by this very step, or that has been sampled and not aged.
#[inline(always)]
pub fn later(runtime: &mut Runtime, behavior: Word, step: Word) -> Option<Word> {
    let behavior = behavior.resolved();
    (behavior.is_pointer() && behavior.header() == runtime.stubs.aging.cell_header).then_some(())?;
    let known = behavior.slot(cell::slot(cell::STEP));
    if known == step {
        return Some(behavior.slot(cell::slot(cell::NEXT)));
    }
    let function = behavior.slot(cell::slot(cell::FUNCTION)).resolved();
    (known == cell::NOTHING && function.is_closure() && step.has_fields()).then_some(())?;
    let code = code_of(function);
    if !code.has_sought_shortcut.replace(true) {
        let shortcut = find(runtime, function);
        code.feedback.shortcut.set(shortcut.map(BlockRef::header).into());
    }
    let aged = runtime.heap.thunk_of_captures(code.feedback.shortcut()?.address(), function, step);
    let next = InHeap(runtime).make_cell(aged, step.slot(step.header().slots() - 1));
    runtime.heap.set_slot(behavior, cell::slot(cell::STEP), step);
    runtime.heap.set_slot(behavior, cell::slot(cell::NEXT), next);
    Some(next)
}

/// The code of a thunk that takes the captures of a closure like this one, and a step, to the closure's transition.
#[cold]
#[inline(never)]
fn find(runtime: &mut Runtime, closure: Word) -> Option<BlockRef> {
    let (code, count) = (code_of(closure), closure.parts().len() as u32);
    let is_partial = runtime.stubs.is_adapter(code);
    // This stands for all of them. Its captures are registers, so it must be dropped before the next collection.
    let mut captures: Words = (0..count).map(|index| Reg(index).word()).collect();
    captures.iter_mut().zip(closure.parts()).take(is_partial.into()).for_each(|(capture, callee)| *capture = callee);
    let any = runtime.heap.object(code.header(), captures);
    let (mut words, allocated) = (Words::new(), runtime.heap.allocated_bytes());
    let source = InHeap(runtime).source(any, &mut words)??;
    // The partial applications of a lambda are all of one function only if that captures nothing.
    let is_general = !is_partial || source.params().len() == count as usize;
    (is_general && allocated == runtime.heap.allocated_bytes()).then_some(())?;
    let transition = runtime.derived(source, Derivation::Transition)?;
    if source == code {
        return Some(transition);
    }
    let args = words.into_iter().chain([Reg(count).word()]).map(Into::into).collect();
    let exit = Exit::Invoke { block: transition, args, then: None };
    let entry = stub(&mut runtime.store, Role::Thunk, code.span, code.origin.clone(), count as usize + 1, None, exit);
    runtime.grow_registers();
    Some(entry)
}
