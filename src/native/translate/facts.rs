//! What a path has found out about its integers and arrays, so that it neither computes nor tests anything twice.

use super::Translator;
use super::state::State;
use crate::gc::{Storage, Word};
use crate::lang::prim::Prim;
use cranelift_codegen::ir::{InstructionData, Value};
use std::cmp::Ordering;

/// How many facts of each kind a path keeps. They are copied at each branch.
const REMEMBERED: usize = 16;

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
            Prim::Mod if c > 0 => Range(0, d - 1),
            Prim::Rem if c > 0 => Range(if a < 0 { 1 - d } else { 0 }, d - 1),
            Prim::Div | Prim::Quot if c > 0 => Range((a / c - 1).min(0).max(a.min(0)), (b / c).max(0)),
            Prim::BitAnd if c >= 0 => Range(0, d),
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

/// An operand. Each mention of a constant is another value.
#[derive(Clone, Copy, PartialEq)]
enum Term {
    Value(Value),
    Constant(i64),
}

/// Each list has the newest last.
#[derive(Clone, Default)]
pub struct Facts {
    /// What comparisons have shown of tagged integers.
    bounds: Vec<(Value, Range)>,
    results: Vec<(Prim, [Term; 2], Value)>,
    arrays: Vec<(Value, Storage)>,
}

fn remember<T>(facts: &mut Vec<T>, fact: T) {
    if facts.len() == REMEMBERED {
        facts.remove(0);
    }
    facts.push(fact);
}

impl Facts {
    /// Notes that a word is about to be tested for an array of this storage, and says whether it has been before.
    pub fn has_tested_array(&mut self, word: Value, storage: Storage) -> bool {
        let is_known = self.arrays.contains(&(word, storage));
        if !is_known {
            remember(&mut self.arrays, (word, storage));
        }
        is_known
    }
}

impl Translator<'_, '_> {
    pub(super) fn definition(&self, value: Value) -> Option<InstructionData> {
        self.at.func.dfg.value_def(value).inst().map(|inst| self.at.func.dfg.insts[inst])
    }

    pub(super) fn constant_bits(&self, value: Value) -> Option<i64> {
        if let InstructionData::UnaryImm { imm, .. } = self.definition(value)? { Some(imm.bits()) } else { None }
    }

    /// That of a tagged integer.
    pub(super) fn range(&self, state: &State, tagged: Value) -> Range {
        let constant = self.constant_bits(tagged).map(|bits| Range((bits >> 1).into(), (bits >> 1).into()));
        let shown = || state.facts.bounds.iter().rfind(|fact| fact.0 == tagged).map(|fact| fact.1);
        constant.or_else(shown).or_else(|| self.ranges.get(&tagged).copied()).unwrap_or(Range::ANY)
    }

    /// Notes that two tagged integers stand in an order that `allows` takes.
    pub(super) fn assume(&self, state: &mut State, [a, b]: [Value; 2], allows: impl Fn(Ordering) -> bool) {
        let [first, second] = [a, b].map(|it| self.range(state, it));
        let narrowed = [first.against(second, &allows), second.against(first, |order| allows(order.reverse()))];
        for (value, before, after) in [(a, first, narrowed[0]), (b, second, narrowed[1])] {
            if after != before {
                state.facts.bounds.retain(|fact| fact.0 != value);
                remember(&mut state.facts.bounds, (value, after));
            }
        }
    }

    /// The result of a primitive on tagged integers, which `compute` gives unless the path has it already.
    pub(super) fn once(
        &mut self,
        state: &mut State,
        prim: Prim,
        operands: [Value; 2],
        compute: impl FnOnce(&mut Self, &State) -> Value,
    ) -> Value {
        let terms = operands.map(|it| self.constant_bits(it).map_or(Term::Value(it), Term::Constant));
        let known = state.facts.results.iter().find(|fact| (fact.0, fact.1) == (prim, terms)).map(|fact| fact.2);
        known.unwrap_or_else(|| {
            let result = compute(self, state);
            remember(&mut state.facts.results, (prim, terms, result));
            result
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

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
