//! Primitives. Integers stay tagged, so that the processor's own overflow flag tells when one no
//! longer fits.

use super::Translator;
use super::facts::Range;
use super::plans::{Plan, choose};
use super::state::{State, Val};
use crate::code::Sorts;
use crate::gc::{Header, Kind, Word};
use crate::lang::prim::Prim;
use crate::native::abi::{Cause, Service, Type};
use crate::native::backend::{TRUSTED, words};
use crate::runtime::primitives::kind;
use crate::runtime::{characters, number};
use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::{I32, I64};
use cranelift_codegen::ir::{InstBuilder, InstructionData, Opcode, Value};

extern "C" fn gcd(x: i64, y: i64) -> i64 {
    number::small_gcd(x, y)
}

impl Translator<'_, '_> {
    /// See [`Prim::Kind`].
    fn kind(&mut self, state: &mut State, value: Val) -> Val {
        let [integer, double, character, constructor, function] =
            [kind::INTEGER, kind::DOUBLE, kind::CHARACTER, kind::CONSTRUCTOR, kind::FUNCTION].map(Word::small);
        match value.known_type() {
            Type::Int | Type::Wide(_) => return Val::Immediate(integer),
            Type::Double => return Val::Immediate(double),
            _ => {}
        }
        let (word, done) = (self.word(state, value), self.new_block());
        let answer = |this: &mut Self, kind: Word, unless: Option<Value>| {
            let (next, kind) = (unless.map(|unless| this.branch(unless)), this.int(kind.bits() as i64));
            this.jump_with(done, &[kind]);
            this.switch_to(next.unwrap_or(done));
        };
        let differs = self.at.ins().iadd_imm_s(word, -1);
        let differs = self.at.ins().band_imm_s(differs, 1);
        answer(self, integer, Some(differs));
        let differs = self.byte_differs(word, Word::CHAR_BYTE);
        answer(self, character, Some(differs));
        let differs = self.tag_differs(word, Word::BOX_TAG);
        let is_boxed = self.compare_with(IntCC::Equal, differs, 0);
        answer(self, constructor, Some(is_boxed));
        let header = self.header(word, Word::BOX_TAG);
        let boxed = self.at.ins().band_imm_s(header, Header::KIND_MASK as i64);
        for (kind, result) in [(Kind::Double, double), (Kind::Closure, function)] {
            let differs = self.compare_with(IntCC::NotEqual, boxed, kind as i64);
            answer(self, result, Some(differs));
        }
        answer(self, integer, None);
        Val::Word(self.add_param(done, I64), Type::Int)
    }

    pub(super) fn untag(&mut self, tagged: Value) -> Value {
        match self.constant_bits(tagged) {
            Some(bits) => self.int(bits >> 1),
            None => self.at.ins().sshr_imm_s(tagged, 1),
        }
    }

    /// Guesses that an untagged distance is one that the processor can shift by.
    pub(super) fn guard_distance(&mut self, state: &State, distance: Value) {
        if !matches!(self.constant_bits(distance), Some(0..64)) {
            let is_short = self.compare_with(IntCC::UnsignedLessThan, distance, 64);
            self.guard(state, is_short);
        }
    }

    pub(super) fn tag(&mut self, int: Value) -> Value {
        let doubled = self.at.ins().ishl_imm_s(int, 1);
        self.at.ins().iadd_imm_s(doubled, 1)
    }

    fn checked(&mut self, state: &State, (result, overflow): (Value, Value)) -> Value {
        self.guard_not(state, overflow);
        result
    }

    /// Tags an integer that may not fit.
    fn tag_checked(&mut self, state: &State, int: Value) -> Value {
        let sum = self.at.ins().sadd_overflow(int, int);
        let doubled = self.checked(state, sum);
        self.at.ins().iadd_imm_s(doubled, 1)
    }

    pub(super) fn primitive(&mut self, state: &mut State, prim: Prim, args: [Val; 2], seen: [Sorts; 2]) -> Val {
        match prim {
            Prim::Dynamic | Prim::Freeze => return args[0],
            Prim::PutChar => return self.put_char(state, args),
            Prim::Host => {
                let answer = self.call_out_of_line(state, Service::Primitive, prim as i64, &args);
                // What has been read cannot be read again.
                state.restart = None;
                return answer;
            }
            Prim::Kind => return self.kind(state, args[0]),
            _ => {}
        }
        let plans = choose(state, prim, args, seen);
        if plans.exact {
            return self.compute(state, prim, plans.quick[0], args);
        }
        let (mut paths, is_open) = match prim {
            Prim::Later => (self.later(state, args), true),
            _ => self.try_plans(state, &plans.quick, |this, state, plan| this.compute(state, prim, plan, args)),
        };
        if !is_open {
            return self.merge(state, paths);
        }
        if state.trial.is_some() {
            // A trial does nothing out of line.
            self.abandon_trial(state);
            if paths.is_empty() {
                let unreached = self.new_block();
                self.switch_to(unreached);
                return Val::Word(self.int(0), Type::Evaluated);
            }
            return self.merge(state, paths);
        }
        let mut slow = state.clone();
        let result = self.call_out_of_line(&mut slow, Service::Primitive, prim as i64, &args);
        paths.push((self.here(), slow, result));
        self.merge(state, paths)
    }

    /// Calls a service that gives a value, or else fails and leaves the block to the interpreter.
    pub(super) fn call_out_of_line(&mut self, state: &mut State, service: Service, subject: i64, args: &[Val]) -> Val {
        // The result may be of any size, so no earlier test of the heap will do.
        self.commit_heap(state);
        state.heap_checked = false;
        self.check_heap(state);
        let mut passed = vec![state.fuel, self.int(subject)];
        passed.extend(args.iter().map(|&arg| self.word(state, arg)));
        self.commit_heap(state);
        let (target, signature) = (self.service(service), self.signature(args.len()));
        let call = self.at.ins().call_indirect(signature, target, &passed);
        let result = self.at.func.dfg.inst_results(call)[0];
        let failed = self.restart(state, Cause::Routine);
        self.require(result, failed);
        Val::Word(result, Type::Evaluated)
    }

    fn compute(&mut self, state: &mut State, prim: Prim, plan: Plan, args: [Val; 2]) -> Val {
        if matches!(prim, Prim::Max | Prim::Min) {
            return self.choice(state, prim, plan, args);
        }
        if let Plan::Wide(sign) = plan {
            return self.on_wide(state, prim, sign, args);
        }
        let [a, b] = self.operands(state, plan, args);
        match plan {
            Plan::Ints if prim == Prim::Unsigned => {
                if self.range(state, a).0 < 0 {
                    let is_natural = self.compare_with(IntCC::SignedGreaterThan, a, 0);
                    self.guard(state, is_natural);
                }
                Val::Word(a, Type::Int)
            }
            Plan::Ints if prim == Prim::Chr => {
                const SURROGATES: i64 = 0xd800;
                let code = self.untag(a);
                let is_plain = self.compare_with(IntCC::UnsignedLessThan, code, SURROGATES);
                self.guard(state, is_plain);
                let shifted = self.at.ins().ishl_imm_s(code, Word::PAYLOAD_SHIFT as i64);
                Val::Word(self.at.ins().iadd_imm_s(shifted, Word::CHAR_BYTE as i64), Type::Evaluated)
            }
            Plan::Ints if prim == Prim::Wrap => Val::Word(a, Type::Int),
            Plan::Ints => {
                let (prim, constants) = (prim.unwrapped(), args.map(|arg| arg.constant().and_then(Word::as_int)));
                let compute = |this: &mut Self, state: &State| this.on_ints_in_range(state, prim, [a, b], constants);
                Val::Word(self.once(state, prim, [a, b], compute), Type::Int)
            }
            Plan::Chars => {
                let code = self.at.ins().ushr_imm_s(a, Word::PAYLOAD_SHIFT as i64);
                if prim == Prim::Ord {
                    Val::Word(self.tag(code), Type::Int)
                } else {
                    self.look_up_character(state, prim, code)
                }
            }
            Plan::Doubles(_) | Plan::Mixed => self.on_doubles(state, prim, a, b),
            Plan::Constructors | Plan::Wide(_) => unreachable!("only comparisons take constructors"),
        }
    }

    fn look_up_character(&mut self, state: &State, prim: Prim, code: Value) -> Val {
        let is_there = self.compare_with(IntCC::UnsignedLessThan, code, characters::TABULATED as i64);
        self.guard(state, is_there);
        let (table, offset) = (self.int(characters::table(prim).as_ptr() as i64), self.at.ins().ishl_imm_s(code, 3));
        let place = self.at.ins().iadd(table, offset);
        let answer = self.at.ins().load(I64, TRUSTED, place, 0);
        Val::Word(answer, if prim == Prim::Category { Type::Int } else { Type::Evaluated })
    }

    /// Leaves out the tests that the ranges of the operands make needless, and notes that of the result.
    fn on_ints_in_range(
        &mut self,
        state: &State,
        prim: Prim,
        [a, b]: [Value; 2],
        constants: [Option<i64>; 2],
    ) -> Value {
        let ranges = [a, b].map(|it| self.range(state, it));
        let range = Range::of(prim, ranges[0], ranges[1]);
        let result = match (prim, constants) {
            (Prim::Add | Prim::Mul, [Some(constant), None]) => {
                return self.on_ints_in_range(state, prim, [b, a], [None, Some(constant)]);
            }
            (Prim::Add | Prim::Sub | Prim::Mul, _) if range.is_some_and(Range::fits) => {
                self.unchecked(prim, a, b, constants[1])
            }
            (Prim::Div | Prim::Mod | Prim::Quot | Prim::Rem, [_, Some(divisor @ 1..)]) => {
                self.divide_by_constant(prim, a, divisor, ranges[0].0 >= 0)
            }
            _ => self.on_ints(state, prim, [a, b], constants),
        };
        self.ranges.extend(range.map(|range| (result, range.clamped())));
        result
    }

    /// A tagged integer less its tag.
    fn twice(&mut self, tagged: Value, constant: Option<i64>) -> Value {
        match (constant, self.definition(tagged)) {
            (Some(constant), _) => self.int(2 * constant),
            (_, Some(InstructionData::Binary { opcode: Opcode::Iadd, args: [twice, tag] }))
                if self.constant_bits(tag) == Some(1) =>
            {
                twice
            }
            _ => self.at.ins().iadd_imm_s(tagged, -1),
        }
    }

    /// A sum, difference or product that is known to fit.
    fn unchecked(&mut self, prim: Prim, a: Value, b: Value, constant: Option<i64>) -> Value {
        if prim == Prim::Mul {
            let (twice, factor) = self.factors(a, b);
            let product = self.at.ins().imul(twice, factor);
            return self.at.ins().iadd_imm_s(product, 1);
        }
        let twice = self.twice(b, constant);
        if prim == Prim::Add { self.at.ins().iadd(a, twice) } else { self.at.ins().isub(a, twice) }
    }

    /// Two words whose product is twice that of two tagged integers.
    fn factors(&mut self, a: Value, b: Value) -> (Value, Value) {
        (self.twice(a, None), self.untag(b))
    }

    fn on_ints(&mut self, state: &State, prim: Prim, [a, b]: [Value; 2], constants: [Option<i64>; 2]) -> Value {
        match prim {
            Prim::Add | Prim::Sub => {
                let twice = self.twice(b, constants[1]);
                let ins = self.at.ins();
                let result = if prim == Prim::Add { ins.sadd_overflow(a, twice) } else { ins.ssub_overflow(a, twice) };
                self.checked(state, result)
            }
            Prim::Mul => {
                let (twice, factor) = self.factors(a, b);
                let product = self.at.ins().smul_overflow(twice, factor);
                let product = self.checked(state, product);
                self.at.ins().iadd_imm_s(product, 1)
            }
            Prim::Negate | Prim::Abs => {
                let two = self.int(2);
                let difference = self.at.ins().ssub_overflow(two, a);
                let negated = self.checked(state, difference);
                if prim == Prim::Negate {
                    return negated;
                }
                let is_negative = self.compare_with(IntCC::SignedLessThan, a, 0);
                self.at.ins().select(is_negative, negated, a)
            }
            Prim::BitAnd => self.at.ins().band(a, b),
            Prim::BitOr => self.at.ins().bor(a, b),
            Prim::BitXor => {
                let untagged = self.at.ins().bxor(a, b);
                self.at.ins().iadd_imm_s(untagged, 1)
            }
            Prim::ShiftLeft | Prim::ShiftRight => {
                let distance = self.untag(b);
                self.guard_distance(state, distance);
                if prim == Prim::ShiftRight {
                    let shifted = self.at.ins().sshr(a, distance);
                    return self.at.ins().bor_imm_s(shifted, 1);
                }
                let twice = self.twice(a, constants[0]);
                let shifted = self.at.ins().ishl(twice, distance);
                let restored = self.at.ins().sshr(shifted, distance);
                let fits = self.at.ins().icmp(IntCC::Equal, restored, twice);
                self.guard(state, fits);
                self.at.ins().iadd_imm_s(shifted, 1)
            }
            Prim::Div | Prim::Mod | Prim::Quot | Prim::Rem => self.divide(state, prim, a, b),
            Prim::Gcd => {
                let (signature, function) = (words(self.job.stubs.host, 2, 1), self.int(gcd as *const () as i64));
                let (signature, args) = (self.at.func.import_signature(signature), [self.untag(a), self.untag(b)]);
                let call = self.at.ins().call_indirect(signature, function, &args);
                self.tag_checked(state, self.at.func.dfg.first_result(call))
            }
            Prim::Floor | Prim::Ceiling | Prim::Round | Prim::Truncate => a,
            _ => unreachable!("{prim:?} has no plan for integers"),
        }
    }

    fn divide_by_constant(&mut self, prim: Prim, tagged: Value, divisor: i64, natural: bool) -> Value {
        let bits = i64::from((divisor as u64).next_power_of_two().trailing_zeros());
        let (is_power, floors) = (divisor == 1 << bits, matches!(prim, Prim::Div | Prim::Mod));
        if is_power && (prim == Prim::Mod || natural && prim == Prim::Rem) {
            return self.at.ins().band_imm_s(tagged, 2 * divisor - 1);
        }
        // Both roundings divide a magnitude of at most 2^62: the complement of a negative dividend, or its negation.
        let (dividend, sign) = (self.untag(tagged), (!natural).then(|| self.at.ins().sshr_imm_s(tagged, 63)));
        let flip = |this: &mut Self, value| {
            let Some(sign) = sign else { return value };
            let complement = this.at.ins().bxor(value, sign);
            if floors { complement } else { this.at.ins().isub(complement, sign) }
        };
        if is_power && prim == Prim::Div {
            let shifted = self.at.ins().sshr_imm_s(tagged, bits);
            return self.at.ins().bor_imm_s(shifted, 1);
        }
        let magnitude = flip(self, dividend);
        let quotient = if is_power {
            self.at.ins().ushr_imm_s(magnitude, bits)
        } else {
            // With this reciprocal the error stays below 1 / divisor for any magnitude below 2^63.
            let reciprocal = self.int(((1u128 << (63 + bits)) / divisor as u128 + 1) as i64);
            let high = self.at.ins().umulhi(magnitude, reciprocal);
            self.at.ins().ushr_imm_s(high, bits - 1)
        };
        let quotient = flip(self, quotient);
        if matches!(prim, Prim::Div | Prim::Quot) {
            return self.tag(quotient);
        }
        let multiple = self.at.ins().imul_imm_s(quotient, 2 * divisor);
        self.at.ins().isub(tagged, multiple)
    }

    /// The quotient and the remainder of untagged integers, rounded as the primitive does.
    pub(super) fn divide_signed(&mut self, prim: Prim, x: Value, y: Value) -> [Value; 2] {
        let mut quotient = self.at.ins().sdiv(x, y);
        let multiple = self.at.ins().imul(quotient, y);
        let mut remainder = self.at.ins().isub(x, multiple);
        if matches!(prim, Prim::Div | Prim::Mod) {
            // All ones if there is a remainder, and its sign is not the divisor's.
            let signs = self.at.ins().bxor(remainder, y);
            let differ = self.at.ins().sshr_imm_s(signs, 63);
            let mask = self.at.ins().select(remainder, differ, remainder);
            quotient = self.at.ins().iadd(quotient, mask);
            let correction = self.at.ins().band(y, mask);
            remainder = self.at.ins().iadd(remainder, correction);
        }
        [quotient, remainder]
    }

    fn divide(&mut self, state: &State, prim: Prim, a: Value, b: Value) -> Value {
        let (x, y, wants_quotient) = (self.untag(a), self.untag(b), matches!(prim, Prim::Div | Prim::Quot));
        self.guard(state, y);
        // Many processors divide 32 bits several times as fast as 64.
        let (both, done) = (self.at.ins().bor(x, y), self.new_block());
        let high = self.at.ins().ushr_imm_s(both, 32);
        let wide = self.branch(high);
        let (short_x, short_y) = (self.at.ins().ireduce(I32, x), self.at.ins().ireduce(I32, y));
        let short =
            if wants_quotient { self.at.ins().udiv(short_x, short_y) } else { self.at.ins().urem(short_x, short_y) };
        let short = self.at.ins().uextend(I64, short);
        let short = self.tag(short);
        self.jump_with(done, &[short]);

        self.switch_to(wide);
        let [quotient, remainder] = self.divide_signed(prim, x, y);
        let result = if wants_quotient { self.tag_checked(state, quotient) } else { self.tag(remainder) };
        self.jump_with(done, &[result]);
        self.switch_to(done);
        self.add_param(done, I64)
    }
}
