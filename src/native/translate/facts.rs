//! What a path has found out about its values, so that it computes, loads and tests nothing twice. No fact ever ceases to hold.

use super::Translator;
use super::state::{State, Val};
use crate::gc::{Storage, Tag, Word};
use crate::lang::prim::Prim;
use crate::native::abi::Type;
use cranelift_codegen::ir::{InstructionData, Value};
use std::cmp::Ordering;

/// How many facts a path keeps. They are copied at each branch.
const REMEMBERED: usize = 128;

/// The least and the most that an integer can be.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Range(pub i128, pub i128);

impl Range {
    const ANY: Range = Range(Word::MIN_INT as i128, Word::MAX_INT as i128);

    /// Bounds the exact result of a primitive, if that is easy.
    pub fn of(prim: Prim, Range(a, b): Range, Range(c, d): Range) -> Option<Range> {
        Some(match prim {
            Prim::Add => Range(a + c, b + d),
            Prim::Sub => Range(a - d, b - c),
            Prim::Mul => Range((a * c).min(a * d).min(b * c).min(b * d), (a * c).max(a * d).max(b * c).max(b * d)),
            Prim::Max => Range(a.max(c), b.max(d)),
            Prim::Min => Range(a.min(c), b.min(d)),
            Prim::Mod if c > 0 => Range(0, d - 1),
            Prim::Rem if c > 0 => Range(if a < 0 { 1 - d } else { 0 }, d - 1),
            Prim::Div | Prim::Quot if c > 0 => Range((a / c - 1).min(0).max(a.min(0)), (b / c).max(0)),
            Prim::BitAnd if a >= 0 || c >= 0 => Range(
                0,
                if a < 0 {
                    d
                } else if c < 0 {
                    b
                } else {
                    b.min(d)
                },
            ),
            Prim::BitOr | Prim::BitXor if a >= 0 && c >= 0 => {
                Range(0, (b.max(d).cast_unsigned() + 1).next_power_of_two().cast_signed() - 1)
            }
            Prim::ShiftRight if c >= 0 => Range((a >> c.min(64)).min(0), (b >> c.min(64)).max(0)),
            _ => return None,
        })
    }

    pub fn fits(self) -> bool {
        Range::ANY.0 <= self.0 && self.1 <= Range::ANY.1
    }

    /// The part of it that is small integers.
    pub fn clamped(self) -> Range {
        let clamp = |bound: i128| bound.clamp(Range::ANY.0, Range::ANY.1);
        Range(clamp(self.0), clamp(self.1))
    }

    /// Each order in which one of these can stand to one of the others.
    pub fn orders(self, other: Range) -> impl Iterator<Item = Ordering> {
        let overlap = self.0 <= other.1 && other.0 <= self.1;
        let orders =
            [(self.0 < other.1, Ordering::Less), (overlap, Ordering::Equal), (self.1 > other.0, Ordering::Greater)];
        orders.into_iter().filter_map(|(is_possible, order)| is_possible.then_some(order))
    }

    /// Those that can stand to one of the others in an order that `allows` takes. It is never empty.
    fn against(self, other: Range, allows: impl Fn(Ordering) -> bool) -> Range {
        let gap = i128::from(!allows(Ordering::Equal));
        let least = if allows(Ordering::Less) { self.0 } else { self.0.max(other.0 + gap) };
        let most = if allows(Ordering::Greater) { self.1 } else { self.1.min(other.1 - gap) };
        if least <= most { Range(least, most) } else { self }
    }
}

/// An operand. Each mention of a constant is another value. A constant comes after any other.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub enum Term {
    Value(Value),
    Word(i64),
    Double(u64),
}

/// Each is about some values of the machine code.
#[derive(Clone, Copy)]
enum Fact {
    /// What comparisons have shown of a tagged integer.
    Bounds(Value, i64, i64),
    Result(Prim, [Term; 2], Value),
    Array(Value, Storage),
    Constructor(Value, Tag),
    Field(Value, usize, Val),
}

/// The newest is last.
#[derive(Clone, Default)]
pub struct Facts(Vec<Fact>);

impl Facts {
    fn add(&mut self, fact: Fact) {
        if self.0.len() == REMEMBERED {
            self.0.drain(..REMEMBERED / 4);
        }
        self.0.push(fact);
    }

    fn find<T>(&self, pick: impl FnMut(&Fact) -> Option<T>) -> Option<T> {
        self.0.iter().rev().find_map(pick)
    }

    pub fn count(&self) -> usize {
        self.0.len()
    }

    /// Those that follow from these values alone.
    pub fn about(&self, values: impl Iterator<Item = Value>) -> Facts {
        let mut known = Vec::from_iter(values);
        let follows = |fact: &Fact| {
            let (terms, result) = match *fact {
                Fact::Bounds(of, ..) | Fact::Array(of, _) | Fact::Constructor(of, _) => ([Term::Value(of); 2], None),
                Fact::Result(_, terms, result) => (terms, Some(result)),
                Fact::Field(of, _, field) => ([Term::Value(of); 2], field.register()),
            };
            let follows = terms.iter().all(|term| !matches!(term, Term::Value(value) if !known.contains(value)));
            known.extend(result.filter(|_| follows));
            follows
        };
        Facts(self.0.iter().copied().filter(follows).collect())
    }

    /// Notes that a word is about to be tested for an array of this storage, and says whether it has been before.
    pub fn has_tested_array(&mut self, word: Value, storage: Storage) -> bool {
        let is_known =
            self.0.iter().any(|fact| matches!(*fact, Fact::Array(of, held) if (of, held) == (word, storage)));
        if !is_known {
            self.add(Fact::Array(word, storage));
        }
        is_known
    }

    pub fn constructor_of(&self, word: Value) -> Option<Tag> {
        self.find(|fact| if let Fact::Constructor(of, tag) = *fact { (of == word).then_some(tag) } else { None })
    }

    pub fn note_constructor(&mut self, word: Value, tag: Tag) {
        self.add(Fact::Constructor(word, tag));
    }

    pub fn fields_mut(&mut self) -> impl Iterator<Item = &mut Val> {
        self.0.iter_mut().filter_map(|fact| if let Fact::Field(.., field) = fact { Some(field) } else { None })
    }
}

impl Translator<'_, '_> {
    pub(super) fn definition(&self, value: Value) -> Option<InstructionData> {
        self.at.func.dfg.value_def(value).inst().map(|inst| self.at.func.dfg.insts[inst])
    }

    pub(super) fn constant_bits(&self, value: Value) -> Option<i64> {
        if let InstructionData::UnaryImm { imm, .. } = self.definition(value)? { Some(imm.bits()) } else { None }
    }

    pub(super) fn term(&self, value: Value) -> Term {
        match self.definition(value) {
            Some(InstructionData::UnaryImm { imm, .. }) => Term::Word(imm.bits()),
            Some(InstructionData::UnaryIeee64 { imm, .. }) => Term::Double(imm.bits()),
            _ => Term::Value(value),
        }
    }

    /// That of a tagged integer.
    pub(super) fn range(&self, state: &State, tagged: Value) -> Range {
        let constant = self.constant_bits(tagged).map(|bits| Range((bits >> 1).into(), (bits >> 1).into()));
        let shown = || {
            state.facts.find(|fact| match *fact {
                Fact::Bounds(of, least, most) if of == tagged => Some(Range(least.into(), most.into())),
                _ => None,
            })
        };
        constant.or_else(shown).or_else(|| self.ranges.get(&tagged).copied()).unwrap_or(Range::ANY)
    }

    /// Notes that two tagged integers stand in an order that `allows` takes.
    pub(super) fn assume(&self, state: &mut State, [a, b]: [Value; 2], allows: impl Fn(Ordering) -> bool) {
        let [first, second] = [a, b].map(|it| self.range(state, it));
        let narrowed = [first.against(second, &allows), second.against(first, |order| allows(order.reverse()))];
        for (value, before, after) in [(a, first, narrowed[0]), (b, second, narrowed[1])] {
            if after != before {
                state.facts.0.retain(|fact| !matches!(*fact, Fact::Bounds(of, ..) if of == value));
                state.facts.add(Fact::Bounds(value, after.0 as i64, after.1 as i64));
            }
        }
    }

    /// The result of a primitive on tagged integers or on doubles, which `compute` gives unless the path has it already.
    pub(super) fn once(
        &mut self,
        state: &mut State,
        prim: Prim,
        operands: [Value; 2],
        compute: impl FnOnce(&mut Self, &State) -> Value,
    ) -> Value {
        let terms = operands.map(|it| self.term(it));
        let known = state.facts.find(|fact| match *fact {
            Fact::Result(known, of, result) if (known, of) == (prim, terms) => Some(result),
            _ => None,
        });
        known.unwrap_or_else(|| {
            let result = compute(self, state);
            state.facts.add(Fact::Result(prim, terms, result));
            result
        })
    }

    /// A field of a constructor, with all that the path knows of it.
    pub(super) fn field(&mut self, state: &mut State, word: Value, index: usize) -> Val {
        let known = state.facts.find(|fact| match *fact {
            Fact::Field(of, at, field) if (of, at) == (word, index) => Some(field),
            _ => None,
        });
        known.unwrap_or_else(|| {
            let field = Val::Word(self.slot(word, Word::CON_TAG, index), Type::Any);
            state.facts.add(Fact::Field(word, index, field));
            field
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_range_holds_every_result() {
        let ranges = || (-5..7).flat_map(|least| (least..7).map(move |most| Range(least, most)));
        let results = |a: i128, b: i128| {
            [
                (Prim::Add, Some(a + b)),
                (Prim::Sub, Some(a - b)),
                (Prim::Mul, Some(a * b)),
                (Prim::Div, a.checked_div_euclid(b)),
                (Prim::Mod, a.checked_rem_euclid(b)),
                (Prim::Quot, a.checked_div(b)),
                (Prim::Rem, a.checked_rem(b)),
                (Prim::BitAnd, Some(a & b)),
                (Prim::BitOr, Some(a | b)),
                (Prim::BitXor, Some(a ^ b)),
                (Prim::ShiftRight, (b >= 0).then(|| a >> b)),
            ]
        };
        for (first, second) in ranges().flat_map(|first| ranges().map(move |second| (first, second))) {
            for (a, b) in (first.0..=first.1).flat_map(|a| (second.0..=second.1).map(move |b| (a, b))) {
                for (prim, result) in results(a, b) {
                    let holds = |Range(least, most)| result.is_some_and(|result| (least..=most).contains(&result));
                    assert!(Range::of(prim, first, second).is_none_or(holds), "{prim:?} of {first:?} and {second:?}");
                }
            }
        }
    }

    #[test]
    fn a_comparison_keeps_every_pair_that_passes_it() {
        let ranges = || (-2..3).flat_map(|least| (least..3).map(move |most| Range(least, most)));
        let tests =
            [Ordering::is_lt, Ordering::is_le, Ordering::is_eq, Ordering::is_ne, Ordering::is_ge, Ordering::is_gt];
        for (first, second) in ranges().flat_map(|first| ranges().map(move |second| (first, second))) {
            for (a, b) in (first.0..=first.1).flat_map(|a| (second.0..=second.1).map(move |b| (a, b))) {
                assert!(first.orders(second).any(|order| order == a.cmp(&b)));
                for allows in tests.into_iter().filter(|allows| allows(a.cmp(&b))) {
                    let Range(least, most) = first.against(second, allows);
                    assert!((least..=most).contains(&a), "{a} of {first:?} against {b} of {second:?}");
                }
            }
        }
        assert_eq!(Range(0, 9).against(Range(3, 5), Ordering::is_lt), Range(0, 4));
    }
}
