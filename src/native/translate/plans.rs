//! Which sorts of operand a primitive is compiled for, and the guards that check them.

use super::state::{State, Val};
use super::{Translator, wide};
use crate::code::Sorts;
use crate::gc::{Header, Word};
use crate::lang::prim::Prim;
use crate::native::abi::{Sign, Type};
use crate::native::backend::TRUSTED;
use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::F64;
use cranelift_codegen::ir::{self, InstBuilder, Value};

/// How a primitive is computed in line.
#[derive(Clone, Copy, PartialEq)]
pub enum Plan {
    Ints,
    /// On integers of 64 bits.
    Wide(Sign),
    /// On doubles, from operands of these sorts. Two integers are among them only if the result is a double even so.
    Doubles([Sorts; 2]),
    /// On doubles, from numbers that are not both integers.
    Mixed,
    Chars,
    /// An equality of two constructors, of which one has no fields.
    Constructors,
}

pub struct Plans {
    /// To be tried in this order.
    pub quick: Vec<Plan>,
    /// Whether there is just one, which has fitted all operands so far and may be guessed to fit the rest.
    pub exact: bool,
    /// Whether both operands may be something else than a small number or a character.
    pub others: bool,
}

pub fn is_transcendental(prim: Prim) -> bool {
    use Prim::*;
    matches!(prim, Pow | Atan2 | Exp | Log | Sin | Cos | Tan | Asin | Acos | Atan | Sinh | Cosh | Tanh)
}

/// Whether its result is a double even for two integers.
fn widens(prim: Prim) -> bool {
    matches!(prim, Prim::Divide | Prim::ToDouble | Prim::Sqrt | Prim::Single) || is_transcendental(prim)
}

/// Whether a primitive computes a double in line, from operands of these sorts.
pub fn gives_double(prim: Prim, seen: [Sorts; 2]) -> bool {
    use Prim::*;
    seen.iter().all(|&sorts| Sorts::NUMBER.includes(sorts))
        && match prim {
            Add | Sub | Mul | Negate | Abs => seen.contains(&Sorts::DOUBLE),
            Max | Min => seen == [Sorts::DOUBLE; 2],
            _ => widens(prim),
        }
}

/// The sorts that a value is known to have, or else has been seen to.
pub fn sorts(value: Val, seen: Sorts) -> Sorts {
    match (value.constant(), value.known_type()) {
        (Some(word), _) => Sorts::of(word),
        (_, Type::Int) => Sorts::INT,
        (_, Type::Double) => Sorts::DOUBLE,
        _ if seen == Sorts::NONE => Sorts::INT,
        _ => seen,
    }
}

/// The plans for the operands that a primitive has had so far.
pub fn choose(state: &State, prim: Prim, args: [Val; 2], seen: [Sorts; 2]) -> Plans {
    use Prim::*;
    let all = [sorts(args[0], seen[0]), sorts(args[1], seen[1])];
    let (both, numbers) = (|sort| all.iter().all(|it| it.includes(sort)), all.map(|it| it.among(Sorts::NUMBER)));
    let (compares, numeric) = (prim.structural().is_some(), !numbers.contains(&Sorts::NONE));
    let widens = widens(prim);
    let takes_doubles =
        compares || matches!(prim, Add | Sub | Mul | Negate | Abs | Max | Min | Floor | Ceiling | Round | Truncate);
    let has_double = numeric && all.iter().any(|it| it.includes(Sorts::DOUBLE));
    let has_wide = all != [Sorts::INT; 2] || prim.wraps() && (state.wary || seen[0] != Sorts::INT);
    if has_wide && all.iter().all(|&it| Sorts::WORD.includes(it)) && (compares || wide::takes(prim)) {
        let sign = if all.iter().any(|it| it.includes(Sorts::UNSIGNED)) { Sign::Unsigned } else { Sign::Signed };
        return Plans { quick: vec![Plan::Wide(sign)], exact: !state.wary, others: false };
    }
    let takes_char = prim == Ord || prim.looks_up_character();
    let quick: Vec<Plan> = [
        (Plan::Ints, both(Sorts::INT) && !widens && (compares || prim == Gcd || prim.is_quick() && !takes_char)),
        (Plan::Chars, both(Sorts::CHAR) && (compares || takes_char)),
        (Plan::Doubles(numbers), numeric && widens || has_double && takes_doubles && !both(Sorts::INT)),
        (Plan::Mixed, has_double && takes_doubles && both(Sorts::INT)),
        (Plan::Constructors, both(Sorts::OTHER) && matches!(prim, Eq | Ne)),
    ]
    .into_iter()
    .filter_map(|(plan, fits)| fits.then_some(plan))
    .collect();
    let covers = match quick[..] {
        [Plan::Ints] => all == [Sorts::INT; 2],
        // The sorts do not tell whether a character is in the table.
        [Plan::Chars] => all == [Sorts::CHAR; 2] && !prim.looks_up_character(),
        [Plan::Doubles(_)] => all == numbers,
        [Plan::Constructors] => {
            all == [Sorts::OTHER; 2] && args.iter().any(|arg| arg.constant().and_then(Word::as_nullary).is_some())
        }
        _ => false,
    };
    Plans { quick, exact: covers && !state.wary, others: both(Sorts::OTHER) }
}

impl Translator<'_, '_> {
    pub(super) fn guard(&mut self, state: &State, condition: Value) {
        let misguess = self.misguess(state);
        self.require(condition, misguess);
    }

    pub(super) fn guard_not(&mut self, state: &State, condition: Value) {
        let misguess = self.misguess(state);
        self.forbid(condition, misguess);
    }

    pub(super) fn expect_int(&mut self, state: &mut State, value: Val) -> Value {
        if let Val::Wide(bits, sign, None) = value {
            let (tagged, fits) = self.try_tag(bits, sign);
            self.guard(state, fits);
            state.learn(value, Val::Word(tagged, Type::Int));
            return tagged;
        }
        let word = self.word(state, value);
        if value.known_type() != Type::Int {
            let tag = self.at.ins().band_imm_s(word, 1);
            self.guard(state, tag);
            state.learn(value, Val::Word(word, Type::Int));
        }
        word
    }

    fn expect_char(&mut self, state: &mut State, value: Val) -> Value {
        let word = self.word(state, value);
        if value.constant().is_none() {
            let differs = self.byte_differs(word, Word::CHAR_BYTE);
            self.guard_not(state, differs);
        }
        word
    }

    /// A number of this sort, as a double.
    pub(super) fn expect_number(&mut self, state: &mut State, value: Val, sort: Sorts) -> Value {
        if let Some(int) = value.constant().and_then(Word::as_int) {
            return self.at.ins().f64const(int as f64);
        }
        if sort == Sorts::INT || value.known_type() == Type::Int {
            let tagged = self.expect_int(state, value);
            let int = self.untag(tagged);
            return self.at.ins().fcvt_from_sint(F64, int);
        }
        if value.known_type() == Type::Double {
            return self.double(value);
        }
        let word = self.word(state, value);
        if sort == Sorts::NUMBER {
            let (is_int, done) = (self.at.ins().band_imm_s(word, 1), self.new_block());
            let int = self.branch(is_int);
            let loaded = self.unbox(state, word);
            self.jump_with(done, &[loaded]);
            self.switch_to(int);
            let int = self.untag(word);
            let converted = self.at.ins().fcvt_from_sint(F64, int);
            self.jump_with(done, &[converted]);
            self.switch_to(done);
            return self.add_param(done, F64);
        }
        let double = self.unbox(state, word);
        state.learn(value, Val::Double(double, Some(word)));
        double
    }

    pub(super) fn unbox(&mut self, state: &State, word: Value) -> Value {
        let differs = self.tag_differs(word, Word::BOX_TAG);
        self.guard_not(state, differs);
        let header = self.header(word, Word::BOX_TAG);
        let is_double = self.compare_with(IntCC::Equal, header, Header::DOUBLE.bits() as i64);
        self.guard(state, is_double);
        self.at.ins().load(F64, TRUSTED, word, 8 - Word::BOX_TAG as i32)
    }

    /// The operands as the plan computes on them.
    pub(super) fn operands(&mut self, state: &mut State, plan: Plan, args: [Val; 2]) -> [Value; 2] {
        if plan == Plan::Mixed {
            let [a, b] = args.map(|arg| self.word(state, arg));
            let both = self.at.ins().band(a, b);
            let are_ints = self.at.ins().band_imm_s(both, 1);
            self.guard_not(state, are_ints);
        }
        let mut expect = |index: usize| match plan {
            Plan::Mixed => self.expect_number(state, args[index], Sorts::NUMBER),
            Plan::Ints => self.expect_int(state, args[index]),
            Plan::Wide(sign) => self.expect_wide(state, args[index], Some(sign)),
            Plan::Chars => self.expect_char(state, args[index]),
            Plan::Constructors => self.expect_constructor(state, args[index]),
            Plan::Doubles(sorts) => self.expect_number(state, args[index], sorts[index]),
        };
        let first = expect(0);
        let is_mixed = matches!(plan, Plan::Doubles([a, b]) if a != b);
        let second = if args[0] == args[1] && !is_mixed { first } else { expect(1) };
        if plan == Plan::Constructors && args.iter().all(|arg| !matches!(arg, Val::Immediate(_))) {
            let either = self.at.ins().bor(first, second);
            let is_plain = self.at.ins().band_imm_s(either, (Word::NULLARY_BYTE & !Word::CON_TAG) as i64);
            self.guard(state, is_plain);
        }
        [first, second]
    }

    fn expect_constructor(&mut self, state: &mut State, value: Val) -> Value {
        let word = self.word(state, value);
        if value.constant().and_then(Word::tag).is_none() {
            let (differs, checked) = (self.tag_differs(word, Word::CON_TAG), self.new_block());
            self.require(differs, checked);
            let differs = self.byte_differs(word, Word::NULLARY_BYTE);
            self.guard_not(state, differs);
            self.at.ins().jump(checked, &[]);
            self.switch_to(checked);
        }
        word
    }

    pub(super) fn byte_differs(&mut self, word: Value, byte: u64) -> Value {
        let offset = self.at.ins().iadd_imm_s(word, -(byte as i64));
        self.at.ins().band_imm_s(offset, 0xff)
    }

    /// Tries each plan, and gives the paths on which one fitted. Says too whether any path is left, and goes on there.
    pub(super) fn try_plans(
        &mut self,
        state: &State,
        plans: &[Plan],
        mut compute: impl FnMut(&mut Self, &mut State, Plan) -> Val,
    ) -> (Vec<(ir::Block, State, Val)>, bool) {
        let mut paths = Vec::new();
        for &plan in plans {
            let catch = self.new_catch();
            let mut quick = State { catch: Some(catch), ..state.clone() };
            let result = compute(self, &mut quick, plan);
            paths.push((self.here(), quick, result));
            if !self.open_catch(catch) {
                return (paths, false);
            }
        }
        (paths, true)
    }
}
