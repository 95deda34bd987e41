//! Arithmetic on doubles. What a path has computed is not computed again, and no rewriting changes a bit of a result.

use super::Translator;
use super::facts::Term;
use super::state::{State, Val};
use crate::gc::Word;
use crate::lang::prim::Prim;
use crate::native::abi::Type;
use crate::runtime::number;
use cranelift_codegen::ir::condcodes::FloatCC;
use cranelift_codegen::ir::types::{F32, F64, I64};
use cranelift_codegen::ir::{AbiParam, InstBuilder, InstructionData, Opcode, Signature, Value};

/// This bounds the time for each operation.
const SUM_DEPTH: u32 = 3;

extern "C" fn transcendental(prim: usize, x: f64, y: f64) -> f64 {
    number::floating(Prim::ALL[prim], x, y)
}

impl Translator<'_, '_> {
    fn calculate(&mut self, prim: Prim, x: Value, y: Value) -> Value {
        let ins = self.at.ins();
        match prim {
            Prim::Add => ins.fadd(x, y),
            Prim::Sub => ins.fsub(x, y),
            Prim::Mul => ins.fmul(x, y),
            Prim::Divide => ins.fdiv(x, y),
            Prim::Negate => ins.fneg(x),
            Prim::Abs => ins.fabs(x),
            Prim::Sqrt => ins.sqrt(x),
            Prim::Single => {
                let single = ins.fdemote(F32, x);
                self.at.ins().fpromote(F64, single)
            }
            Prim::Floor => ins.floor(x),
            Prim::Ceiling => ins.ceil(x),
            Prim::Round => ins.nearest(x),
            Prim::ToDouble | Prim::Truncate => x,
            _ => {
                let (params, returns) = ([I64, F64, F64].map(AbiParam::new).into(), vec![AbiParam::new(F64)]);
                let signature =
                    self.at.func.import_signature(Signature { params, returns, call_conv: self.job.stubs.host });
                let (function, prim) = (self.int(transcendental as *const () as i64), self.int(prim as i64));
                let call = self.at.ins().call_indirect(signature, function, &[prim, x, y]);
                self.at.func.dfg.first_result(call)
            }
        }
    }

    /// Whether it cannot be `-0.0`. A sum is that only if both its terms are.
    fn is_never_minus_zero(&self, value: Value, depth: u32) -> bool {
        match self.definition(value) {
            Some(InstructionData::UnaryIeee64 { imm, .. }) => imm.bits() != (-0f64).to_bits(),
            Some(InstructionData::Unary { opcode, .. }) => opcode == Opcode::FcvtFromSint,
            Some(InstructionData::Binary { opcode: Opcode::Fadd, args }) => {
                depth > 0 && args.iter().any(|&arg| self.is_never_minus_zero(arg, depth - 1))
            }
            _ => false,
        }
    }

    /// `x * 1 = x / 1 = x - 0 = x + (-0) = x`, and `x + 0 = x` unless `x` is `-0`.
    fn is_identity(&self, prim: Prim, x: Value, y: Value) -> bool {
        let is = |constant: f64| self.term(y) == Term::Double(constant.to_bits());
        match prim {
            Prim::Mul | Prim::Divide => is(1.0),
            Prim::Sub => is(0.0),
            Prim::Add => is(-0.0) || is(0.0) && self.is_never_minus_zero(x, SUM_DEPTH),
            _ => false,
        }
    }

    fn recall_or_calculate(&mut self, state: &mut State, prim: Prim, x: Value, y: Value) -> Value {
        let commutes = matches!(prim, Prim::Add | Prim::Mul);
        let (x, y) = if commutes && self.term(x) > self.term(y) { (y, x) } else { (x, y) };
        if self.is_identity(prim, x, y) {
            return x;
        }
        self.once(state, prim, [x, y], |this, _| this.calculate(prim, x, y))
    }

    pub(super) fn on_doubles(&mut self, state: &mut State, prim: Prim, x: Value, y: Value) -> Val {
        let result = self.recall_or_calculate(state, prim, x, y);
        if !matches!(prim, Prim::Floor | Prim::Ceiling | Prim::Round | Prim::Truncate) {
            return Val::Double(result, None);
        }
        let (magnitude, bound) = (self.at.ins().fabs(result), self.at.ins().f64const(Word::MAX_INT as f64));
        let fits = self.at.ins().fcmp(FloatCC::LessThan, magnitude, bound);
        self.guard(state, fits);
        let int = self.at.ins().fcvt_to_sint_sat(I64, result);
        Val::Word(self.tag(int), Type::Int)
    }
}
