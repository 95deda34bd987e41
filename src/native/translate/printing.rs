//! Characters for standard output gather in the context, since a call of the machine for each would cost far more.

use super::Translator;
use super::state::{State, Val};
use crate::gc::Word;
use crate::lang::prim::Prim;
use crate::native::abi::{Context, Service};
use crate::native::backend::TRUSTED;
use crate::runtime::effects::STANDARD_OUTPUT;
use crate::runtime::primitives::UNIT;
use cranelift_codegen::ir::InstBuilder;
use cranelift_codegen::ir::condcodes::IntCC;
use std::mem::offset_of;

impl Translator<'_, '_> {
    /// See [`Prim::PutChar`].
    pub(super) fn put_char(&mut self, state: &mut State, args: [Val; 2]) -> Val {
        let ([handle, char], other) = (args.map(|arg| self.word(state, arg)), self.new_block());
        let is_standard = self.compare_with(IntCC::Equal, handle, Word::small(STANDARD_OUTPUT).bits() as i64);
        self.require(is_standard, other);
        let differs = self.byte_differs(char, Word::CHAR_BYTE);
        self.forbid(differs, other);
        let [used, limit] =
            [offset_of!(Context, printed_bytes), offset_of!(Context, printed_limit)].map(|at| self.context(at));
        let has_room = self.at.ins().icmp(IntCC::UnsignedLessThan, used, limit);
        self.require(has_room, other);
        let context = self.int(std::ptr::from_ref(self.job.context) as i64);
        let (place, used) =
            (self.at.ins().iadd(context, used), self.at.ins().iadd_imm_s(used, size_of::<Word>() as i64));
        self.at.ins().store(TRUSTED, char, place, offset_of!(Context, printed) as i32);
        self.at.ins().store(TRUSTED, used, context, offset_of!(Context, printed_bytes) as i32);
        let quick = (self.here(), state.clone(), Val::Immediate(UNIT));

        self.switch_to(other);
        let mut slow = state.clone();
        let result = self.call_out_of_line(&mut slow, Service::Primitive, Prim::PutChar as i64, &args);
        state.restart = None;
        let paths = vec![quick, (self.here(), slow, result)];
        self.merge(state, paths)
    }
}
