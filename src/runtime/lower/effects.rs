//! The primitives that have effects, or take operands unevaluated.

use super::Lowering;
use crate::code::{Access, BlockRef, Exit, Op, Role};
use crate::gc::{Storage, Word};
use crate::lang::core::{Expr, ExprId, Literal, Span};
use crate::lang::prim::Prim;
use crate::runtime::primitives::UNIT;

impl Lowering<'_> {
    pub(super) fn note_effect(&mut self) {
        self.function().entry.origin.effectful.set(true);
    }

    pub(super) fn attempt(&mut self, action: ExprId, then: Option<BlockRef>) {
        self.note_effect();
        let (block, args) = (self.runtime.effects.attempt, [self.force(action).into()].into());
        self.builder().end(Exit::Invoke { block, args, then });
    }

    /// The first operand is the number of the storage.
    pub(super) fn access(&mut self, access: Access, operands: &[ExprId], span: Span) -> Word {
        let is_named = |storage: &Storage| matches!(self.core.expr(operands[0]), Expr::Literal(Literal::Integer(it)) if *it == (*storage as u8).into());
        let storage = Storage::ALL.into_iter().find(is_named).expect("the library names a storage by a literal");
        let subject = self.force(operands[1]);
        let index = self.force(operands[2]);
        let value = match (access, storage) {
            (Access::Load | Access::Index, _) => index,
            (_, Storage::Words) => self.delay(operands[operands.len() - 1]),
            _ => self.force(operands[operands.len() - 1]),
        };
        let dst = self.builder().fresh();
        self.builder().push(Op::Access { dst, access, storage, args: [subject, index, value].map(Into::into), span });
        if access == Access::New || storage != Storage::Words { self.value_in(dst) } else { dst.word() }
    }

    pub(super) fn effect(&mut self, prim: Prim, operands: &[ExprId], span: Span) -> Word {
        self.note_effect();
        let result = match prim {
            Prim::Cell => {
                let value = self.delay(operands[0]);
                self.builder().alloc(Storage::Words.header(1), [value])
            }
            Prim::New => return self.access(Access::New, operands, span),
            Prim::Load => {
                let (element, header) = (self.access(Access::Load, operands, span), self.runtime.effects.pure);
                self.builder().alloc(header, [element])
            }
            Prim::Store => {
                self.access(Access::Store, operands, span);
                self.end_block(span);
                return UNIT;
            }
            _ => {
                let args = self.force_operands(operands);
                let result = self.builder().prim(prim, args, span);
                self.end_block(span);
                result
            }
        };
        self.value_in(result)
    }

    /// Machine code may have the interpreter run a block again, and so an effect must be the last thing in its own.
    fn end_block(&mut self, span: Span) {
        let next = self.block(Role::Inner, span);
        self.builder().end(Exit::Goto(next));
        self.builder().start(next, None);
    }
}
