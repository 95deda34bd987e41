//! Where a thunk may stand for a value. Code that has evaluated a variable does not do so again, and nor does a closure
//! that captures it then. Arguments and fields are never taken to be evaluated.

use crate::code::{BlockRef, Exit, Op, Operand, Reg};
use crate::gc::Word;
use crate::runtime::Runtime;
use crate::specialize::policy::ROOM;
use crate::specialize::state::{Node, State};

/// The parameter that the capture with this index is loaded in.
fn capture(code: BlockRef, index: usize) -> Option<(BlockRef, Reg)> {
    code.params().get(code.arity() + index).map(|&reg| (code, reg))
}

/// Adds the parameters that get the value of one of a block's. None if the block itself may count on its being evaluated.
fn follow(block: BlockRef, reg: Reg, found: &mut Vec<(BlockRef, Reg)>) -> Option<()> {
    let (body, is_it) = (block.body()?, |operand: &Operand| operand.reg() == Some(reg));
    let mut is_needed = false;
    for op in &body.ops {
        if !matches!(op, Op::Alloc(_) | Op::Knot(_)) {
            op.for_each_operand(|operand| is_needed |= is_it(operand));
        }
        for (code, parts) in op.allocs().iter().filter_map(|it| Some((BlockRef::of(it.header)?, &it.parts))) {
            for index in (0..parts.len()).filter(|&index| is_it(&parts[index])) {
                found.push(capture(code, index)?);
            }
        }
    }
    match &body.exit {
        Exit::Eval { .. } => {}
        Exit::Call { callee, .. } => is_needed |= is_it(callee),
        Exit::Invoke { block, args, .. } => {
            found.extend(args.iter().zip(block.params()).filter(|it| is_it(it.0)).map(|it| (*block, *it.1)));
        }
        exit => exit.for_each_operand(|operand| is_needed |= is_it(operand)),
    }
    let mut next = Vec::from_iter(block.rescue.get());
    match &body.exit {
        Exit::Invoke { then, .. } => next.extend(*then),
        exit => exit.for_each_block(|it| next.push(it)),
    }
    // The result of an evaluation may take the register of the thunk.
    let is_result = |it: BlockRef| body.exit.then() == Some(it) && it.params()[0] == reg;
    found.extend(next.into_iter().filter(|&it| it.params().contains(&reg) && !is_result(it)).map(|it| (it, reg)));
    (!is_needed).then_some(())
}

/// Whether all the code of a state that holds a word evaluates it before it looks at it.
pub fn may_be_thunk(runtime: &mut Runtime, state: &State, word: Word) -> bool {
    let places = |words| (0..).zip(state.words_in(words)).filter(|it| it.1 == word).map(|it: (usize, Word)| it.0);
    let mut found = Vec::new();
    for frame in &state.frames {
        // A frame that waits lacks its first parameter.
        let params = &frame.block.params()[frame.block.params().len().saturating_sub(frame.words.len())..];
        found.extend(places(&frame.words).map(|index| params.get(index).map(|&reg| (frame.block, reg))));
    }
    for node in &state.nodes {
        if let Node::Object(object) = node
            && let Some(code) = BlockRef::of(object.header)
        {
            found.extend(places(&object.parts).map(|index| capture(code, index)));
        }
    }
    let Some(mut pending) = Option::<Vec<_>>::from_iter(found) else { return false };
    let mut seen = Vec::new();
    while let Some(place @ (block, reg)) = pending.pop() {
        if !seen.contains(&place) {
            runtime.write(block);
            if seen.len() == ROOM || follow(block, reg, &mut pending).is_none() {
                return false;
            }
            seen.push(place);
        }
    }
    true
}
