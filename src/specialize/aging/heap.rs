//! Aging as the machine does it, and the evidence that starts it.

use super::Objects;
use crate::code::BlockRef;
use crate::gc::{Header, Kind, Word};
use crate::lang::prim::Prim;
use crate::runtime::{Runtime, Sharing, code_of};
use crate::specialize::Specializer;
use crate::specialize::record::Decision;
use crate::specialize::state::Words;

pub struct InHeap<'r>(pub &'r mut Runtime);

#[inline]
fn slot_of(object: Word, part: usize) -> usize {
    part + usize::from(object.header().kind() == Kind::Closure)
}

impl Objects for InHeap<'_> {
    #[inline]
    fn runtime(&mut self) -> &mut Runtime {
        self.0
    }

    #[inline]
    fn resolve(&self, word: Word) -> Word {
        word.resolved()
    }

    #[inline]
    fn is_unknown(&self, _: Word) -> bool {
        false
    }

    #[inline]
    fn header(&self, word: Word) -> Option<Header> {
        word.is_pointer().then(|| word.header().unflagged())
    }

    #[inline]
    fn part(&self, object: Word, index: usize) -> Word {
        object.slot(slot_of(object, index))
    }

    #[inline]
    fn append_parts(&self, object: Word, to: &mut Words) {
        object.parts().for_each(|part| to.push(part));
    }

    #[inline]
    fn make(&mut self, header: Header, parts: &[Word]) -> Word {
        self.0.heap.object(header, parts.iter().copied())
    }

    #[inline]
    fn set_part(&mut self, object: Word, index: usize, value: Word) {
        self.0.heap.set_slot(object, slot_of(object, index), value);
    }

    #[inline]
    fn own(&mut self, closure: Word) -> Option<Word> {
        Some(closure)
    }

    fn redirect(&mut self, closure: Word, function: Word) {
        if closure.parts().len() == 0 {
            return closure.set_header(self.0.constant_alias(function).header());
        }
        closure.set_header(self.0.stubs.aging.alias.header());
        self.set_part(closure, 0, function);
    }
}

fn is_shift(code: BlockRef) -> bool {
    code.origin.shifts.get() && code.arity() == 1
}

fn calls(closure: Word) -> i64 {
    closure.slot(0).as_int().unwrap_or(0)
}

/// Whether a shift that is being called wraps another which has had calls of its own. A continuation or a difference
/// list is called only through the one around it.
fn follows_another(runtime: &mut Runtime, shift: Word) -> bool {
    let mut parts = Words::new();
    InHeap(runtime).source(shift, &mut parts);
    let is_earlier = |part: Word| match part.is_closure().then(|| code_of(part)) {
        Some(code) if is_shift(code) => calls(part) >= calls(shift),
        code => code.is_some_and(|code| runtime.stubs.aging.forwards(code)),
    };
    parts.into_iter().map(Word::resolved).any(is_earlier)
}

impl Specializer {
    /// [`Prim::Later`] or [`Prim::Transition`].
    #[inline]
    pub fn age(runtime: &mut Runtime, prim: Prim, function: Word, step: Word) -> Word {
        InHeap(runtime).primitive(prim, function, step).expect("the heap has no unknowns, and a step has fields")
    }

    /// Whether this is the code of a shift whose lambda's shifts have been seen to form a stream.
    #[inline]
    pub(in crate::specialize) fn opens(&mut self, code: BlockRef) -> bool {
        is_shift(code) && self.ledger.account(&code.origin).ages.get()
    }

    /// Overwrites a closure that is being called with its cell, if it is a shift in a stream.
    pub(in crate::specialize) fn open_shift(&mut self, runtime: &mut Runtime, closure: Word) -> bool {
        let code = code_of(closure);
        if !is_shift(code) {
            return false;
        }
        if !self.opens(code) {
            // Without this, feedback in the library's FRP could not be run under plain laziness at all.
            let is_needed = &*code.origin.name == "later" && !runtime.is_user_source(code.origin.span);
            if !is_needed && (runtime.options.sharing == Sharing::Lazy || !follows_another(runtime, closure)) {
                return false;
            }
            self.ledger.account(&code.origin).ages.set(true);
            self.record.add(&code.origin, code.origin.span, Decision::Aged);
        }
        code.patience.set(1);
        InHeap(runtime).open(closure).is_some()
    }
}
