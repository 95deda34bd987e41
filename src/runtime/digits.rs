//! The operations on big integers that take one pass over their digits. Done in the heap, they cost less than
//! copying the operands out to `num_bigint`, which does all the others.

use crate::gc::{Heap, Word};
use crate::lang::prim::Prim;
use std::cmp::Ordering;

#[derive(Clone, Copy)]
struct Integer<'d> {
    negative: bool,
    /// Least first, with no zero last.
    digits: &'d [u64],
}

fn with_both<T>(a: Word, b: Word, use_them: impl FnOnce(Integer, Integer) -> T) -> Option<T> {
    a.with_digits(|negative, digits| {
        let x = Integer { negative, digits };
        b.with_digits(|negative, digits| use_them(x, Integer { negative, digits }))
    })?
}

fn order_of_magnitudes(x: Integer, y: Integer) -> Ordering {
    x.digits.len().cmp(&y.digits.len()).then_with(|| x.digits.iter().rev().cmp(y.digits.iter().rev()))
}

/// The order of two integers.
pub fn order(a: Word, b: Word) -> Option<Ordering> {
    with_both(a, b, |x, y| match (x.negative, y.negative) {
        (false, false) => order_of_magnitudes(x, y),
        (true, true) => order_of_magnitudes(y, x),
        _ => y.negative.cmp(&x.negative),
    })
}

/// The sum or difference of two integers, or their product if one has a single digit.
pub fn apply(heap: &mut Heap, prim: Prim, a: Word, b: Word) -> Option<Word> {
    with_both(a, b, |x, y| match (prim, x.digits, y.digits) {
        (Prim::Add, ..) => Some(sum(heap, x, y)),
        (Prim::Sub, ..) => Some(sum(heap, x, Integer { negative: !y.negative, ..y })),
        (Prim::Mul, long, &[factor]) | (Prim::Mul, &[factor], long) => {
            Some(multiple(heap, x.negative != y.negative, long, factor))
        }
        _ => None,
    })?
}

fn sum(heap: &mut Heap, x: Integer, y: Integer) -> Word {
    let (large, small) = if order_of_magnitudes(x, y).is_lt() { (y, x) } else { (x, y) };
    heap.integer_with(large.negative, large.digits.len() + 1, |result| {
        if x.negative == y.negative {
            combine(result, large.digits, small.digits, u64::carrying_add);
        } else {
            combine(result, large.digits, small.digits, u64::borrowing_sub);
        }
    })
}

/// `result` has one more digit than `long`.
#[inline(always)]
fn combine(result: &mut [u64], long: &[u64], short: &[u64], step: impl Fn(u64, u64, bool) -> (u64, bool)) {
    let mut carry = false;
    for ((place, &x), &y) in result.iter_mut().zip(long).zip(short) {
        (*place, carry) = step(x, y, carry);
    }
    for (place, &x) in result[short.len()..].iter_mut().zip(&long[short.len()..]) {
        (*place, carry) = step(x, 0, carry);
    }
    result[long.len()] = u64::from(carry);
}

fn multiple(heap: &mut Heap, negative: bool, digits: &[u64], factor: u64) -> Word {
    heap.integer_with(negative, digits.len() + 1, |result| {
        let mut carry = 0;
        for (place, &digit) in result.iter_mut().zip(digits) {
            (*place, carry) = digit.carrying_mul(factor, carry);
        }
        result[digits.len()] = carry;
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use num_bigint::BigInt;

    #[test]
    fn agrees_with_num_bigint_around_every_boundary() {
        let powers = [0, 1, 61, 62, 63, 64, 65, 127, 128, 192].map(|bits| BigInt::from(1) << bits);
        let near = powers.iter().flat_map(|power: &BigInt| [power - 1, power.clone(), power + 1]);
        let values: Vec<BigInt> = near.flat_map(|value| [-&value, value]).collect();
        let mut heap = Heap::new(1 << 24).unwrap();
        for (x, y) in values.iter().flat_map(|x| values.iter().map(move |y| (x, y))) {
            let (a, b) = (heap.integer(x), heap.integer(y));
            assert_eq!(order(a, b), Some(x.cmp(y)), "{x} against {y}");
            for (prim, expected) in [(Prim::Add, x + y), (Prim::Sub, x - y), (Prim::Mul, x * y)] {
                let Some(result) = apply(&mut heap, prim, a, b) else {
                    assert!(prim == Prim::Mul && [x, y].iter().all(|it| it.bits() == 0 || it.bits() > 64));
                    continue;
                };
                assert_eq!(result.as_integer().unwrap(), expected, "{x} {prim:?} {y}");
                let fits = BigInt::from(Word::MIN_INT) <= expected && expected <= BigInt::from(Word::MAX_INT);
                assert_eq!(result.as_int().is_some(), fits, "{x} {prim:?} {y}");
            }
        }
    }
}
