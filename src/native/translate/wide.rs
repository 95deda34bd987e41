//! Integers that need all 64 bits, as hashes and random numbers do. Half of those fit a tagged word and half have a box,
//! with no pattern to it, so nothing here branches on which.

use super::Translator;
use super::facts::Range;
use super::state::{State, Val};
use crate::gc::{Header, Word};
use crate::lang::prim::Prim;
use crate::native::abi::{Sign, Type};
use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::F64;
use cranelift_codegen::ir::{InstBuilder, Value};

/// What a tagged integer reads in place of a box.
static STAND_IN: [u64; 2] = [Header::ONE_DIGIT.bits(), 0];
const NEGATIVE: i64 = 1 << Header::PAYLOAD_SHIFT;

pub fn takes(prim: Prim) -> bool {
    use Prim::*;
    prim.wraps() || matches!(prim, BitAnd | BitOr | BitXor | ShiftRight | Div | Mod | Quot | Rem | ToDouble | Max | Min)
}

impl Translator<'_, '_> {
    /// The tagged integer, and whether that is right.
    pub(super) fn try_tag(&mut self, bits: Value, sign: Sign) -> (Value, Value) {
        let least = if sign == Sign::Signed { Word::MIN_INT } else { 0 };
        let offset = self.at.ins().iadd_imm_s(bits, -least);
        (self.tag(bits), self.compare_with(IntCC::UnsignedLessThanOrEqual, offset, Word::MAX_INT - least))
    }

    /// `x` where `mask` is zero, and `-x` where it is all ones.
    fn negate_by(&mut self, x: Value, mask: Value) -> Value {
        let complement = self.at.ins().bxor(x, mask);
        self.at.ins().isub(complement, mask)
    }

    /// The box is written either way.
    pub(super) fn narrow_or_box(&mut self, state: &mut State, bits: Value, sign: Sign) -> Value {
        let mask = (sign == Sign::Signed).then(|| self.at.ins().sshr_imm_s(bits, 63));
        let magnitude = mask.map_or(bits, |mask| self.negate_by(bits, mask));
        let negative = mask.map(|mask| self.at.ins().band_imm_s(mask, NEGATIVE));
        let boxed = self.box_bits(state, Header::ONE_DIGIT, negative, magnitude);
        let (tagged, fits) = self.try_tag(bits, sign);
        self.at.ins().select(fits, tagged, boxed)
    }

    /// The lowest 64 bits of an integer of at most one digit, and a word whose sign is the integer's.
    fn low_bits(&mut self, state: &State, word: Value) -> (Value, Value) {
        let is_tagged = self.at.ins().band_imm_s(word, 1);
        let stand_in = self.int(STAND_IN.as_ptr() as i64 + Word::BOX_TAG as i64);
        let object = self.at.ins().select(is_tagged, stand_in, word);
        let differs = self.tag_differs(object, Word::BOX_TAG);
        self.guard_not(state, differs);
        let header = self.header(object, Word::BOX_TAG);
        let positive = self.at.ins().band_imm_s(header, !NEGATIVE);
        let has_one_digit = self.compare_with(IntCC::Equal, positive, Header::ONE_DIGIT.bits() as i64);
        self.guard(state, has_one_digit);
        let raised = self.at.ins().ishl_imm_s(header, 63 - Header::PAYLOAD_SHIFT as i64);
        let (digit, mask) = (self.slot(object, Word::BOX_TAG, 0), self.at.ins().sshr_imm_s(raised, 63));
        let (small, large) = (self.untag(word), self.negate_by(digit, mask));
        (self.at.ins().select(is_tagged, small, large), self.at.ins().select(is_tagged, word, mask))
    }

    fn guard_natural(&mut self, state: &State, bits: Value) {
        let is_natural = self.compare_with(IntCC::SignedGreaterThanOrEqual, bits, 0);
        self.guard(state, is_natural);
    }

    /// The bits of an integer, which must be just what they say with this sign, if one is given.
    pub(super) fn expect_wide(&mut self, state: &mut State, value: Val, sign: Option<Sign>) -> Value {
        let fits = |exact: &i128| match sign {
            Some(Sign::Signed) => i64::try_from(*exact).is_ok(),
            Some(Sign::Unsigned) => u64::try_from(*exact).is_ok(),
            None => true,
        };
        if let Some(exact) = value.constant().and_then(crate::runtime::words::exact).filter(fits) {
            return self.int(exact as i64);
        }
        let (bits, own) = match value {
            Val::Wide(bits, own, _) => (bits, own),
            Val::Word(tagged, Type::Int) if self.range(state, tagged).0 >= 0 => return self.untag(tagged),
            Val::Word(tagged, Type::Int) => (self.untag(tagged), Sign::Signed),
            _ => {
                let word = self.word(state, value);
                let Some(sign) = sign else {
                    return self.once(state, Prim::Wrap, [word; 2], |this, state| this.low_bits(state, word).0);
                };
                let (bits, true_sign) = self.low_bits(state, word);
                let disagrees = if sign == Sign::Signed { self.at.ins().bxor(bits, true_sign) } else { true_sign };
                self.guard_natural(state, disagrees);
                state.learn(value, Val::Wide(bits, sign, Some(word)));
                (bits, sign)
            }
        };
        if sign.is_some_and(|sign| sign != own) {
            self.guard_natural(state, bits);
        }
        bits
    }

    pub(super) fn on_wide(&mut self, state: &mut State, prim: Prim, sign: Sign, args: [Val; 2]) -> Val {
        let constants = args.map(|arg| arg.constant().and_then(Word::as_int));
        // Under a mask, the sign no longer matters.
        let mask = constants.into_iter().flatten().find(|&mask| prim == Prim::BitAnd && mask >= 0);
        let is_masked = mask.is_some();
        let wanted = (!prim.wraps() && !is_masked).then_some(sign);
        let x = self.expect_wide(state, args[0], wanted);
        let y = if args[0] == args[1] { x } else { self.expect_wide(state, args[1], wanted) };
        let bits = match prim {
            Prim::Wrap | Prim::Unsigned => x,
            Prim::WrapAdd => self.at.ins().iadd(x, y),
            Prim::WrapSub => self.at.ins().isub(x, y),
            Prim::WrapMul => self.at.ins().imul(x, y),
            Prim::BitAnd => self.at.ins().band(x, y),
            Prim::BitOr => self.at.ins().bor(x, y),
            Prim::BitXor => self.at.ins().bxor(x, y),
            Prim::ToDouble if sign == Sign::Signed => return Val::Double(self.at.ins().fcvt_from_sint(F64, x), None),
            Prim::ToDouble => return Val::Double(self.unsigned_to_double(x), None),
            Prim::ShiftRight => {
                self.guard_distance(state, y);
                if sign == Sign::Signed { self.at.ins().sshr(x, y) } else { self.at.ins().ushr(x, y) }
            }
            Prim::Mod if let Some(power) = constants[1].filter(|&it| it > 0 && it.count_ones() == 1) => {
                self.at.ins().band_imm_s(x, power - 1)
            }
            _ => self.divide_wide(state, prim, sign, x, y),
        };
        let is_small = match prim {
            Prim::ShiftRight => constants[1] >= Some(2),
            Prim::Div | Prim::Quot => constants[1] >= Some(4),
            Prim::Mod | Prim::Rem => args[1].known_type() == Type::Int,
            _ => is_masked,
        };
        match prim {
            _ if is_small => {
                let tagged = self.tag(bits);
                let most = if is_masked { mask } else { (sign == Sign::Unsigned).then_some(Word::MAX_INT) };
                self.ranges.extend(most.map(|most| (tagged, Range(0, most.into()))));
                Val::Word(tagged, Type::Int)
            }
            Prim::Unsigned => Val::Wide(bits, Sign::Unsigned, None),
            _ => Val::Wide(bits, wanted.unwrap_or(Sign::Signed), None),
        }
    }

    /// Both halves convert exactly, so only their sum is rounded.
    fn unsigned_to_double(&mut self, bits: Value) -> Value {
        let halves = [self.at.ins().ushr_imm_s(bits, 32), self.at.ins().band_imm_s(bits, u32::MAX as i64)];
        let [high, low] = halves.map(|half| self.at.ins().fcvt_from_sint(F64, half));
        let scale = self.at.ins().f64const(2f64.powi(32));
        let scaled = self.at.ins().fmul(high, scale);
        self.at.ins().fadd(scaled, low)
    }

    fn divide_wide(&mut self, state: &State, prim: Prim, sign: Sign, x: Value, y: Value) -> Value {
        let wants_quotient = matches!(prim, Prim::Div | Prim::Quot);
        if sign == Sign::Unsigned {
            self.guard(state, y);
            return if wants_quotient { self.at.ins().udiv(x, y) } else { self.at.ins().urem(x, y) };
        }
        let is_positive = self.compare_with(IntCC::SignedGreaterThan, y, 0);
        self.guard(state, is_positive);
        let [quotient, remainder] = self.divide_signed(prim, x, y);
        if wants_quotient { quotient } else { remainder }
    }
}
