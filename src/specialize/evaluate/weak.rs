//! Weak boxes. Only the collector can tell when one is emptied, so code never knows what is in one, unless that is nothing.

use super::{Evaluator, Step};
use crate::code::{BlockRef, Reg};
use crate::gc::{Header, Tag, Word};
use crate::lang::core::Span;
use crate::specialize::generalize::evidence::plain;
use crate::specialize::state::{Node, Unknown};

impl Evaluator<'_> {
    /// A box is made at once, or else it would never be emptied. But `Weak e = Weak Lost` if `e` has known data, so
    /// that it is specialized where it is used.
    pub fn make_weak(&mut self, content: Word) -> Word {
        let content = self.graph.resolve(content);
        let is_opaque = |part: Word| {
            let part = self.graph.resolve(part);
            let is_known =
                self.graph.virtual_object(part).map_or(part.is_pointer(), |it| !it.learned && !it.is_unique());
            !is_known || plain(part).is_number()
        };
        let is_shared = self.may_emit()
            && self.specializer.reading.is_none()
            && self.graph.virtual_object(content).is_some()
            && self.graph.parts(content).into_iter().all(is_opaque);
        let weak = self.make(Header::WEAK, &[if is_shared { content } else { Word::LOST }]);
        if !is_shared {
            return weak;
        }
        // One that is hoisted is a constant.
        let made = self.operands(&[weak])[0];
        made.as_placeholder().map_or(made, |reg| self.graph.unknown(Reg(reg), true))
    }

    /// `case weak of Weak field -> arm`, which teaches nothing about the box.
    pub fn read_weak(&mut self, weak: Word, field: Reg, arm: BlockRef, span: Span) -> Step {
        let is_empty = !self.graph.is_unknown(weak) && self.graph.parts(weak)[..] == [Word::LOST];
        if is_empty || !self.may_emit() || self.specializer.reading.is_some() {
            self.registers.set(field, Word::LOST);
            return Step::Run(arm);
        }
        let (subject, reg) = (self.operands(&[weak])[0], self.out.fresh());
        self.emit_only_arm(subject, Tag::WEAK, [(0, reg)].into(), span);
        let content = self.graph.add(Node::Unknown(Unknown::new(reg, false)));
        self.registers.set(field, content);
        Step::Run(arm)
    }
}
