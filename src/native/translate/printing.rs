//! Characters for one handle gather in the context, since a call of the machine for each would cost far more.

use super::Translator;
use super::state::{State, Val};
use crate::gc::Word;
use crate::lang::prim::Prim;
use crate::native::abi::{Context, MAX_PRINTED, Service};
use crate::native::backend::TRUSTED;
use crate::runtime::primitives::UNIT;
use cranelift_codegen::ir::InstBuilder;
use cranelift_codegen::ir::condcodes::IntCC;
use std::mem::offset_of;

impl Translator<'_, '_> {
    /// See [`Prim::PutChar`].
    pub(super) fn put_char(&mut self, state: &mut State, args: [Val; 2]) -> Val {
        let ([handle, char], other) = (args.map(|arg| self.word(state, arg)), self.new_block());
        let [used, gathering] =
            [offset_of!(Context, printed_bytes), offset_of!(Context, printed_handle)].map(|at| self.context(at));
        let is_gathered = self.at.ins().icmp(IntCC::Equal, handle, gathering);
        self.require(is_gathered, other);
        let differs = self.byte_differs(char, Word::CHAR_BYTE);
        self.forbid(differs, other);
        let has_room = self.compare_with(IntCC::UnsignedLessThan, used, (size_of::<Word>() * MAX_PRINTED) as i64);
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
