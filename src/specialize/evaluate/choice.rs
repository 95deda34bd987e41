//! The greater or the lesser of two numbers is arithmetic, and no fork in the program.
//!
//! As a branch it would copy all that follows into both arms, or else end in a join point at which all thunks escape.

use super::{Evaluator, Step};
use crate::code::{Arm, BlockRef, Body, Exit, Op, Operand, Reg};
use crate::gc::Word;
use crate::lang::core::{ConId, Span};
use crate::lang::prim::Prim;
use crate::runtime::primitives::tag;

/// Where a value goes: to the stack, or to a register on the way to a block.
type Sink = Option<(Reg, BlockRef)>;

/// The operand that an arm gives without doing anything else.
fn given(body: &Body) -> Option<(Word, Sink)> {
    match (&body.ops[..], &body.exit) {
        ([], Exit::Return(value)) => Some((value.word(), None)),
        ([Op::Move { dst, value }], &Exit::Goto(next)) => Some((value.word(), Some((*dst, next)))),
        _ => None,
    }
}

/// Recognizes `if a <= b then b else a` and `if a <= b then a else b`, from the block that has the result of the test.
fn choice_after(then: BlockRef, args: &[Operand; 2]) -> Option<(Prim, Sink)> {
    let body = then.body().filter(|body| body.ops.is_empty() && then.rescue.get().is_none())?;
    let Exit::Switch { subject, arms, default, .. } = &body.exit else { return None };
    let arm = |con| given(Arm::find(arms, Some(tag(con))).map(|arm| arm.block).or(*default)?.body()?);
    let ((yes, sink), (no, other_sink)) = (arm(ConId::TRUE)?, arm(ConId::FALSE)?);
    let (result, [a, b]) = (then.params()[0], args.each_ref().map(Operand::word));
    let is_result_dead = ![a, b].contains(&result.word())
        && sink.is_none_or(|(dst, next)| dst == result || !next.params().contains(&result));
    (subject.reg() == Some(result) && sink == other_sink && is_result_dead).then_some(())?;
    [([b, a], Prim::Max), ([a, b], Prim::Min)].into_iter().find(|it| it.0 == [yes, no]).map(|it| (it.1, sink))
}

impl Evaluator<'_> {
    /// choice: `K[if a <= b then b else a] = K[max a b]`, and likewise `min`, if either is known to be a number.
    /// The other is then a number too, or else both sides fail alike.
    pub fn choose(&mut self, block: BlockRef, values: [Word; 2], span: Span) -> Option<Step> {
        let Exit::Compare { prim: Prim::Le, args, then: Some(then), .. } = &block.body()?.exit else { return None };
        let has_number = values.iter().any(|&value| value.is_number() || self.graph.sort(value).is_number());
        let (prim, sink) = choice_after(*then, args).filter(|_| has_number && self.passes_checks())?;
        let chosen = self.emit_primitive(prim, values, span);
        let Some((dst, next)) = sink else { return Some(Step::Return(chosen)) };
        self.write(dst, chosen);
        Some(Step::Run(next))
    }
}
