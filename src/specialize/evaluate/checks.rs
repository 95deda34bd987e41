//! A *check* is a test of which only one arm can go on: that of an index against its bounds, or one that takes a tuple apart.
//!
//! It is no fork in the program, so evaluation goes straight on, and no state is compared there. A library's checks
//! are shared by all of a guest's instructions, which would otherwise be taken for one place.

use super::{Evaluator, Step};
use crate::code::{Arm, BlockRef, Exit, Op, Reg, Role};
use crate::gc::{Tag, Word};
use crate::lang::core::Span;
use crate::lang::prim::Prim;
use crate::runtime::{Runtime, code_of};
use crate::specialize::policy::FEW;
use crate::specialize::state::Unknown;
use crate::specialize::unit::Specialized;
use smallvec::SmallVec;

/// Whether code comes to a failure within a few blocks, if it comes to anything.
fn only_fails(runtime: &mut Runtime, block: BlockRef) -> bool {
    let mut ahead = SmallVec::<[BlockRef; 2 * FEW]>::from_slice(&[block]);
    for next in 0..2 * FEW {
        let Some(&block) = ahead.get(next) else { break };
        runtime.write(block);
        let Some(body) = block.body() else {
            ahead.extend(block.state().and_then(|state| Some(state.frames.last()?.block)));
            continue;
        };
        if body.ops.iter().any(|op| matches!(op, Op::Prim { prim: Prim::Error, .. })) {
            return true;
        }
        ahead.extend(match &body.exit {
            Exit::Goto(target) | Exit::Invoke { block: target, .. } => Some(*target),
            Exit::Call { callee, args, .. } => {
                let callee = Some(callee.word().resolved()).filter(|callee| callee.is_closure());
                callee.map(code_of).filter(|code| code.arity() <= args.len())
            }
            _ => None,
        });
        ahead.extend(body.exit.then());
    }
    false
}

impl Evaluator<'_> {
    /// Whether evaluation goes straight on where a branch is no fork.
    pub fn passes_checks(&self) -> bool {
        !self.is_complete() && self.specializer.reading.is_none()
    }

    /// The arm of a branch that has no other. A loop may have no other branches, so code that has grown long gets none.
    pub fn only_arm<'a>(&self, arms: &'a [Arm], default: Option<BlockRef>) -> Option<&'a Arm> {
        let is_short = (self.out.size() as usize) < 2 * FEW;
        if let ([arm], None) = (arms, default) { (is_short && self.passes_checks()).then_some(arm) } else { None }
    }

    /// `K[case x of C ys -> e] = case x of C ys -> K[e][C ys/x]`, with no hole.
    pub fn take_apart(&mut self, subject: Word, before: Unknown, arm: &Arm, span: Span) -> Step {
        let (fields, words) = self.learn_constructor(subject, before, arm.tag);
        self.emit_only_arm(before.reg.word(), arm.tag, fields, span);
        arm.fields.iter().for_each(|&(index, reg)| self.write(reg, words[index]));
        Step::Run(arm.block)
    }

    /// Writes a branch with one arm, and goes on in that.
    pub fn emit_only_arm(&mut self, subject: Word, tag: Tag, fields: Box<[(usize, Reg)]>, span: Span) {
        let block = self.block(Role::Inner, span);
        let arms = [Arm { tag, fields, block }].into();
        self.out.end(Exit::Switch { subject: subject.into(), arms, default: None, span });
        self.out.start(block, None);
    }

    /// `K[if c then e else fail] = if c then K[e] else K[fail]`, where only the last is a hole.
    pub fn emit_check(&mut self, subject: Word, operand: Word, arms: &[Arm], span: Span) -> Option<Step> {
        let has_no_fields = |arm: &Arm| self.runtime.program.core.constructors[arm.tag.0 as usize].arity == 0;
        let (passed, failed) = match arms {
            _ if !self.passes_checks() || !arms.iter().all(has_no_fields) => return None,
            [passed, failed] if only_fails(self.runtime, failed.block) => (passed, failed),
            [failed, passed] if only_fails(self.runtime, failed.block) => (passed, failed),
            _ => return None,
        };
        self.guard_failures();
        let hole = self.continuation(Role::Inner, failed.block, self.loaded(failed.block.params()));
        let next = self.block(Role::Inner, span);
        let arms =
            [(passed.tag, next), (failed.tag, hole)].map(|(tag, block)| Arm { tag, fields: Box::default(), block });
        self.out.end(Exit::Switch { subject: operand.into(), arms: arms.into(), default: None, span });
        self.out.start(next, None);
        self.graph.link(subject, Word::nullary(passed.tag));
        Some(Step::Run(passed.block))
    }
}
