//! [Promotes](super::promote) an unknown that chooses without being taken apart, by a guard on its very value: a name, a
//! program counter or a function.

use super::structure::is_key_data;
use crate::code::{BlockRef, Check, Exit, Expect};
use crate::gc::{Storage, Word};
use crate::lang::core::Span;
use crate::runtime::code_of;
use crate::specialize::evaluate::{Evaluator, Step};
use crate::specialize::policy::FEW;
use crate::specialize::state::{Node, Start};

impl Evaluator<'_> {
    /// Promotes an unknown that is compared with a constant, if it is a *name*: a constant that has decided something, or
    /// that the unit has let escape.
    pub fn promote_name(&mut self, block: BlockRef, operands: [Word; 2]) -> Option<Step> {
        let subject = operands.into_iter().find(|&it| self.graph.is_unknown(it))?;
        let is_name = |this: &mut Self, value: Word| is_key_data(value) || this.unit.shapes.borrow().mention(value);
        self.promote_key(block, subject, operands.iter().any(|it| it.has_fields()), is_name)
    }

    /// Promotes an unknown index into a constant array, if it is a *program counter*: one that fetches syntax.
    pub fn promote_index(&mut self, block: BlockRef, array: Word, index: Word) -> Option<Step> {
        let fetches_syntax = |this: &mut Self, index: Word| {
            let place = array.as_array().and_then(|array| Some((array, array.position(Storage::Words, index)?)));
            let tag = place.and_then(|(array, position)| this.runtime.heap.element(array, position).resolved().tag());
            tag.is_some_and(|tag| this.is_users(tag))
        };
        let may_be_key = self.graph.is_unknown(index) && fetches_syntax(self, Word::ZERO);
        self.promote_key(block, index, may_be_key, fetches_syntax)
    }

    /// Promotes an unknown function that an interpreter calls: a primitive from its guest's store.
    /// One that specialized code has made and that has had no call may be a continuation, which comes once.
    pub fn promote_callee(&mut self, callee: Word, args: &[Word], span: Span) -> Option<Step> {
        (self.may_emit() && self.graph.is_unknown(callee) && self.has_syntax()).then_some(())?;
        let resumer = self.runtime.resumer(args.len(), span);
        self.load(resumer, &[&[Word::ZERO, callee], args].concat());
        let may_recur = |value: Word| value.calls() > 0 || !code_of(value).is_specialized();
        self.promote_key(resumer, callee, true, |_, value| value.is_closure() && may_recur(value))
    }

    /// `K[e] = if x is v then K[e[v/x]] else K[e]`, where `block` is about to choose by `x` without taking it apart.
    /// All later choices by it are then made too.
    fn promote_key(
        &mut self,
        block: BlockRef,
        subject: Word,
        may_be_key: bool,
        is_key: impl FnOnce(&mut Self, Word) -> bool,
    ) -> Option<Step> {
        let &Node::Unknown(unknown) = self.graph.node(subject)? else { return None };
        let (dispatch, value) = self.arrival.as_mut()?.take_choice(subject);
        (may_be_key && !self.is_plain() && !self.is_spent()).then_some(())?;
        // A block that ends in a guard does nothing else.
        let Some((dispatch, value)) = dispatch.zip(value).filter(|_| self.out.size() == 0) else {
            return Some(self.await_value(block));
        };
        let next = dispatch.next(FEW).filter(|_| is_key(self, value))?;
        let miss = self.miss(block, value, next);
        self.graph.link(subject, value);
        let hit = self.guarded_hole(block, self.loaded(block.params()), Start::Run(None), block.span);
        let checks = [Check { reg: unknown.reg, expect: Expect::Constant(value.into()) }].into();
        self.out.end(Exit::Match { checks, hit: hit.into(), miss: miss.into() });
        Some(Step::Done)
    }
}
