//! Aging as the machine does it, and the evidence that starts it.

use super::{Objects, is_shift, shortcut};
use crate::code::BlockRef;
use crate::gc::{Header, Kind, Word};
use crate::lang::prim::Prim;
use crate::runtime::{Runtime, Sharing, code_of};
use crate::specialize::Specializer;
use crate::specialize::policy::MANY;
use crate::specialize::record::Decision;
use crate::specialize::state::Words;
use crate::specialize::unit::Specialized;

pub struct InHeap<'r>(pub &'r mut Runtime);

#[inline(always)]
fn slot_of(object: Word, part: usize) -> usize {
    part + usize::from(object.header().kind() == Kind::Closure)
}

impl Objects for InHeap<'_> {
    #[inline(always)]
    fn runtime(&mut self) -> &mut Runtime {
        self.0
    }

    #[inline(always)]
    fn resolve(&self, word: Word) -> Word {
        word.resolved()
    }

    #[inline(always)]
    fn is_unknown(&self, _: Word) -> bool {
        false
    }

    #[inline(always)]
    fn is_value(&self, word: Word) -> bool {
        !word.is_lazy()
    }

    #[inline(always)]
    fn header(&self, word: Word) -> Option<Header> {
        word.is_pointer().then(|| word.header().unflagged())
    }

    #[inline(always)]
    fn part(&self, object: Word, index: usize) -> Word {
        object.slot(slot_of(object, index))
    }

    #[inline(always)]
    fn append_parts(&self, object: Word, to: &mut Words) {
        object.parts().for_each(|part| to.push(part));
    }

    #[inline(always)]
    fn make(&mut self, header: Header, parts: &[Word]) -> Word {
        self.0.heap.object_of(header, parts)
    }

    #[inline(always)]
    fn set_part(&mut self, object: Word, index: usize, value: Word) {
        self.0.heap.set_slot(object, slot_of(object, index), value);
    }

    #[inline(always)]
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

/// For a closure that stands in for a transition, how many such lead up to it, as far as [`MANY`].
pub fn age_of(runtime: &Runtime, mut closure: Word) -> Option<usize> {
    let mut age = 0;
    while age < MANY && closure.is_closure() && runtime.stubs.aging.stands_in_for_transition(code_of(closure)) {
        (closure, age) = (closure.slot(1).resolved(), age + 1);
    }
    let earlier = closure.is_closure().then(|| code_of(closure).unit().map(|unit| unit.age)).flatten();
    (age > 0).then(|| MANY.min(age + earlier.unwrap_or(0)))
}

/// What a shift that is being called shows of a stream.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Evidence {
    None,
    /// It is sampled, and wraps a function that has been called before. This may be the second frame of one.
    Start,
    /// It wraps another shift, which has had calls of its own. A continuation or a difference list is called only
    /// through the one around it.
    Chain,
}

fn evidence(runtime: &mut Runtime, shift: Word, argument: Option<Word>) -> Evidence {
    let mut parts = Words::new();
    InHeap(runtime).source(shift, &mut parts);
    let is_sampled = argument.is_some_and(|argument| argument.resolved().as_nullary().is_some());
    let shown_by = |part: Word| match part.is_closure().then(|| code_of(part)) {
        Some(code) if runtime.stubs.aging.forwards(code) => Evidence::Chain,
        Some(code) if is_shift(code) && part.calls() >= shift.calls() => Evidence::Chain,
        Some(code) if is_sampled && shift.calls() == 1 && code.arity() == 1 && part.calls() > 0 => Evidence::Start,
        _ => Evidence::None,
    };
    parts.into_iter().map(Word::resolved).map(shown_by).max().unwrap_or(Evidence::None)
}

impl Specializer {
    /// [`Prim::Later`] or [`Prim::Transition`].
    #[inline(always)]
    pub fn age(runtime: &mut Runtime, prim: Prim, function: Word, step: Word) -> Word {
        let quick = if prim == Prim::Later { shortcut::later(runtime, function, step) } else { None };
        quick.unwrap_or_else(|| Specializer::age_in_general(runtime, prim, function, step))
    }

    #[inline(never)]
    fn age_in_general(runtime: &mut Runtime, prim: Prim, function: Word, step: Word) -> Word {
        InHeap(runtime).primitive(prim, function, step).expect("the heap has no unknowns, and a step has fields")
    }

    /// Whether this is the code of a shift whose lambda's shifts form a stream. Those of the library's `later` are
    /// known to, in every mode: feedback in module `FRP` could not be run at all otherwise.
    #[inline]
    pub(in crate::specialize) fn opens(&mut self, runtime: &Runtime, code: BlockRef) -> bool {
        let is_of_library = || &*code.origin.name == "later" && !runtime.is_user_source(code.origin.span);
        // Complete sharing evaluates under the first shift, and so would never let the machine see a chain.
        let is_complete = runtime.options.sharing == Sharing::Complete;
        is_shift(code) && (is_complete || self.ledger.account(&code.origin).ages.get() || is_of_library())
    }

    /// Overwrites a closure that is being called with its cell, if it is a shift in a stream.
    pub(in crate::specialize) fn open_shift(
        &mut self,
        runtime: &mut Runtime,
        closure: Word,
        argument: Option<Word>,
    ) -> bool {
        let code = code_of(closure);
        if !is_shift(code) {
            return false;
        }
        if !self.opens(runtime, code) {
            let is_lazy = runtime.options.sharing == Sharing::Lazy;
            match if is_lazy { Evidence::None } else { evidence(runtime, closure, argument) } {
                Evidence::None => return false,
                Evidence::Start => {}
                Evidence::Chain => {
                    self.ledger.account(&code.origin).ages.set(true);
                    self.record.add(&code.origin, code.origin.span, Decision::Aged);
                }
            }
        }
        code.patience.set(1);
        // One with a strict field that is still unevaluated is opened at its next call.
        InHeap(runtime).open(closure).is_some() || closure.calls() == 1
    }
}
