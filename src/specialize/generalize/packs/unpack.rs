//! Evaluating an unknown that may be a pack. The tests at a place grow with the forms that really come there:
//!
//! `K[x] = if x is (p ys) then K[p ys] else if x is evaluated then K[x] else K[x]`
//!
//! The last is the plain evaluation, for any other thunk.

use crate::code::{BlockRef, Body, Check, Exit, Expect, Reg, Role};
use crate::gc::Word;
use crate::specialize::evaluate::{Evaluator, Step};
use crate::specialize::policy::MANY;
use crate::specialize::state::{Node, Start, Unknown, Words};

/// For a resolved word that is a pack in the heap.
#[inline]
pub fn code_of_pack(word: Word) -> Option<BlockRef> {
    word.is_lazy().then(|| BlockRef::of(word.header()))?.filter(|code| code.is_pack.get())
}

impl Evaluator<'_> {
    /// Does something better than evaluating an unknown, if it may be a pack.
    pub fn unpack(&mut self, subject: Word) -> Option<Step> {
        let &Node::Unknown(unknown) = self.graph.node(subject)? else { return None };
        (!self.unit.guest.as_ref()?.packs.borrow().types.is_empty() && !self.is_spent()).then_some(())?;
        let (dispatch, value) = self.arrival.as_mut().map_or((None, None), |it| it.take_choice(subject));
        let next = dispatch.unwrap_or_default().next(MANY)?;
        let code = value.and_then(code_of_pack);
        (code.is_some() || self.may_yet_be_pack(value)).then_some(())?;
        // A block that ends in a guard does nothing else.
        if self.out.pending_ops() > 0 || self.out.current().role != Role::Inner {
            self.end_block_after_effect();
        }
        let miss = self.hole_to_evaluate(subject, Start::Dispatch(next));
        let guard = |expect, hit: BlockRef| Exit::Match {
            checks: [Check { reg: unknown.reg, expect }].into(),
            hit: hit.into(),
            miss: miss.into(),
        };
        let Some(code) = code else {
            let hit = self.block(Role::Inner, self.site);
            self.out.end(guard(Expect::Value, hit));
            self.out.start(hit, None);
            self.graph.replace(subject, Node::Unknown(Unknown { evaluated: true, ..unknown }));
            return Some(Step::Return(subject));
        };
        let captures: Box<[Reg]> = code.params().iter().map(|_| self.out.fresh()).collect();
        let leaves = Words::from_iter(captures.iter().map(|&reg| self.graph.unknown(reg, false)));
        let thunk = self.make(code.header(), &leaves);
        self.graph.link(subject, thunk);
        let hit = self.hole_to_evaluate(thunk, Start::Unpack);
        self.out.end(guard(Expect::Thunk(code, captures), hit));
        Some(Step::Done)
    }

    /// Ends the code at the first branch on what was unpacked, as at one on any unknown: that is where loops are found.
    pub fn join_after_unpacking(&mut self, arm: BlockRef) -> Step {
        self.prepare_state(arm.params(), None);
        self.leave_rest(arm, &self.loaded(arm.params()), Start::Compare)
    }

    fn hole_to_evaluate(&mut self, word: Word, start: Start) -> BlockRef {
        self.guarded_hole(self.runtime.stubs.force, Words::from_slice(&[word]), start, self.site)
    }

    /// Whether a pack may come later where this value has, or if that is not at hand, to the branch that waits.
    fn may_yet_be_pack(&self, value: Option<Word>) -> bool {
        let packs = self.unit.guest.as_ref().map(|guest| guest.packs.borrow());
        let is_packed =
            |tag| packs.as_ref().zip(self.type_of(tag)).is_some_and(|(packs, of)| packs.types.contains(&of));
        match (value, self.stack.last().and_then(|frame| frame.block.body())) {
            (Some(value), _) => value.tag().is_some_and(is_packed),
            (None, Some(Body { ops, exit: Exit::Switch { arms, .. }, .. })) => {
                ops.is_empty() && arms.iter().any(|arm| is_packed(arm.tag))
            }
            _ => false,
        }
    }
}
