//! Frames that do nothing the second time, such as the one that gives a `return` its monad.
//!
//! `K[K[e]] = K[e]`, so such a frame is not pushed on itself, and a loop through a bind runs in constant space.

use super::block::{Block, Body, Role};
use super::op::{Arm, Exit, Op, Reg};
use crate::gc::{Header, Tag};

enum Outcome {
    Subject,
    Constructor(Tag),
}

/// What an arm returns, if it does nothing else.
fn outcome(arm: &Block, subject: Reg) -> Option<Outcome> {
    let Body { ops, exit: Exit::Return(result), .. } = arm.body()? else { return None };
    match &ops[..] {
        [] if result.reg() == Some(subject) => Some(Outcome::Subject),
        [] => result.word().as_nullary().map(Outcome::Constructor),
        [Op::Alloc(made)] if result.reg() == Some(made.dst) => Header::tag(made.header).map(Outcome::Constructor),
        _ => None,
    }
}

/// Whether a block saves nothing, and only turns its result into one that it would leave as it is.
pub fn is_idempotent(block: &Block, body: &Body) -> bool {
    let (Role::Then, &[result], [], Exit::Switch { subject, arms, default, .. }) =
        (block.role, block.params(), &body.ops[..], &body.exit)
    else {
        return false;
    };
    let target = |tag| Arm::find(arms, Some(tag)).map(|arm| arm.block).or(*default);
    let is_final = |arm| match outcome(arm, result) {
        Some(Outcome::Constructor(tag)) => target(tag).is_some_and(|next| match outcome(&next, result) {
            Some(Outcome::Constructor(again)) => again == tag && next.body().is_some_and(|it| it.ops.is_empty()),
            other => other.is_some(),
        }),
        other => other.is_some(),
    };
    let keeps_result = |arm: &Arm| arm.fields.iter().all(|field| field.1 != result);
    subject.reg() == Some(result)
        && block.rescue.get().is_none()
        && arms.iter().all(keeps_result)
        && arms.iter().map(|arm| &arm.block).chain(default).all(|arm| is_final(arm))
}
