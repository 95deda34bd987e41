//! Arithmetic on big integers. What takes one pass over their digits is done in the heap, and `dashu` does longer
//! products and quotients. The rare operations are left to `num_bigint`, whose type the public API has.

use crate::gc::{Heap, Word};
use crate::lang::prim::Prim;
use dashu_int::ops::{Abs, DivRem, Gcd};
use dashu_int::{IBig, Sign, UBig};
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

impl Integer<'_> {
    fn copied(self) -> IBig {
        IBig::from_parts(if self.negative { Sign::Negative } else { Sign::Positive }, UBig::from_words(self.digits))
    }
}

fn stored(heap: &mut Heap, value: IBig) -> Word {
    let (sign, digits) = value.as_sign_words();
    heap.integer_with(sign == Sign::Negative, digits.len(), |room| room.copy_from_slice(digits))
}

fn divide(prim: Prim, x: Integer, y: Integer) -> IBig {
    let (divisor, floors) = (y.copied(), matches!(prim, Prim::Div | Prim::Mod) && x.negative != y.negative);
    let (quotient, remainder) = x.copied().div_rem(&divisor);
    match (prim, floors && !remainder.is_zero()) {
        (Prim::Div, true) => quotient - IBig::ONE,
        (Prim::Div | Prim::Quot, _) => quotient,
        (_, true) => remainder + divisor,
        _ => remainder,
    }
}

/// None for what may fail, as a product of more than `max_bytes` does.
pub fn apply(heap: &mut Heap, prim: Prim, a: Word, b: Word, max_bytes: usize) -> Option<Word> {
    with_both(a, b, |x, y| match (prim, x.digits, y.digits) {
        (Prim::Add, ..) => Some(sum(heap, x, y)),
        (Prim::Sub, ..) => Some(sum(heap, x, Integer { negative: !y.negative, ..y })),
        (Prim::Mul, long, &[factor]) | (Prim::Mul, &[factor], long) => {
            Some(multiple(heap, x.negative != y.negative, long, factor))
        }
        (Prim::Mul, ..) if size_of_val(x.digits) + size_of_val(y.digits) <= max_bytes => {
            Some(stored(heap, x.copied() * y.copied()))
        }
        (Prim::Div | Prim::Mod | Prim::Quot | Prim::Rem, _, [_, ..]) => Some(stored(heap, divide(prim, x, y))),
        (Prim::Gcd, [], _) => Some(stored(heap, y.copied().abs())),
        (Prim::Gcd, ..) => Some(stored(heap, x.copied().gcd(y.copied()).into())),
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
    use super::{Heap, Prim, Word, apply, order};
    use num_bigint::BigInt;
    use num_integer::Integer;

    #[test]
    fn agrees_with_num_bigint_around_every_boundary() {
        let powers = [0, 1, 61, 62, 63, 64, 65, 127, 128, 192].map(|bits| BigInt::from(1) << bits);
        let near = powers.iter().flat_map(|power: &BigInt| [power - 1, power.clone(), power + 1]);
        let values: Vec<BigInt> = near.flat_map(|value| [-&value, value]).collect();
        let mut heap = Heap::new(1 << 24).unwrap();
        for (x, y) in values.iter().flat_map(|x| values.iter().map(move |y| (x, y))) {
            let (a, b) = (heap.integer(x), heap.integer(y));
            assert_eq!(order(a, b), Some(x.cmp(y)), "{x} against {y}");
            let mut cases = vec![(Prim::Add, x + y), (Prim::Sub, x - y), (Prim::Mul, x * y), (Prim::Gcd, x.gcd(y))];
            if y.bits() > 0 {
                cases.extend([
                    (Prim::Div, x.div_floor(y)),
                    (Prim::Mod, x.mod_floor(y)),
                    (Prim::Quot, x / y),
                    (Prim::Rem, x % y),
                ]);
            }
            for (prim, expected) in cases {
                let result = apply(&mut heap, prim, a, b, usize::MAX).unwrap();
                assert_eq!(result.as_integer().unwrap(), expected, "{x} {prim:?} {y}");
                let fits = BigInt::from(Word::MIN_INT) <= expected && expected <= BigInt::from(Word::MAX_INT);
                assert_eq!(result.as_int().is_some(), fits, "{x} {prim:?} {y}");
            }
        }
    }
}
