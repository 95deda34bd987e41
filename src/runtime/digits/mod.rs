//! Arithmetic on big integers. Most have a few digits, and copying them out of the heap and back would take longer than
//! the arithmetic. `dashu` does long products and quotients. The rare operations are left to `num_bigint`, whose type
//! the public API has.

mod division;

use crate::gc::{Heap, Word};
use crate::lang::prim::Prim;
use dashu_int::{IBig, Sign, UBig};
use std::cmp::Ordering;

/// Up to this many digits in a factor or a divisor, the methods of school are the quickest.
const SHORT: usize = 24;

#[derive(Clone, Copy)]
struct Integer<'d> {
    negative: bool,
    /// Least first, with no zero last.
    digits: &'d [u64],
}

#[inline(always)]
fn with_both<T>(a: Word, b: Word, use_them: impl FnOnce(Integer, Integer) -> T) -> Option<T> {
    a.with_digits(
        #[inline(always)]
        |negative, digits| {
            let x = Integer { negative, digits };
            b.with_digits(
                #[inline(always)]
                |negative, digits| use_them(x, Integer { negative, digits }),
            )
        },
    )?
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

/// None for what may fail, as a product of more than `max_bytes` does.
pub fn apply(heap: &mut Heap, prim: Prim, a: Word, b: Word, max_bytes: usize) -> Option<Word> {
    with_both(
        a,
        b,
        #[inline(always)]
        |x, y| match (prim, x.digits, y.digits) {
            (Prim::Add, ..) => Some(sum(heap, x, y)),
            (Prim::Sub, ..) => Some(sum(heap, x, Integer { negative: !y.negative, ..y })),
            (Prim::Mul, long, short) | (Prim::Mul, short, long) if short.len() <= long.len().min(SHORT) => {
                Some(product(heap, x.negative != y.negative, long, short))
            }
            (Prim::Mul, ..) if size_of_val(x.digits) + size_of_val(y.digits) <= max_bytes => {
                Some(stored(heap, x.copied() * y.copied()))
            }
            (Prim::Div | Prim::Mod | Prim::Quot | Prim::Rem, _, [_, ..]) => Some(division::divide(heap, prim, x, y)),
            (Prim::Gcd, ..) => Some(division::gcd(heap, x.digits, y.digits)),
            _ => None,
        },
    )?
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

/// Adds a multiple of `digits` to as many of `total`, and gives the carry.
#[inline(always)]
fn add_multiple(total: &mut [u64], digits: &[u64], factor: u64) -> u64 {
    let mut carry = 0;
    for (place, &digit) in total.iter_mut().zip(digits) {
        // The carry comes in last, so that the next digit waits for little.
        let (low, high) = digit.carrying_mul(factor, *place);
        let (sum, overflows) = low.overflowing_add(carry);
        (*place, carry) = (sum, high + u64::from(overflows));
    }
    carry
}

fn product(heap: &mut Heap, negative: bool, long: &[u64], short: &[u64]) -> Word {
    heap.integer_with(negative, long.len() + short.len(), |result| {
        let (first, mut carry) = (short.first().copied().unwrap_or(0), 0);
        for (place, &digit) in result.iter_mut().zip(long) {
            (*place, carry) = digit.carrying_mul(first, carry);
        }
        for row in 0..short.len() {
            result[row + long.len()] =
                if row == 0 { carry } else { add_multiple(&mut result[row..], long, short[row]) };
        }
    })
}

#[cfg(test)]
mod tests {
    use super::{Heap, Prim, Word, apply, order};
    use num_bigint::BigInt;
    use num_integer::Integer;

    #[test]
    fn agrees_with_num_bigint_around_every_boundary() {
        let powers =
            [0, 1, 61, 62, 63, 64, 65, 127, 128, 129, 192, 1535, 1536, 1600].map(|bits| BigInt::from(1) << bits);
        let mixed = |power: &BigInt| [power / 3, power * 7 / 11, power - power.sqrt(), power + power.sqrt() - 1];
        let near = powers
            .iter()
            .flat_map(|power: &BigInt| [power - 1, power.clone(), power + 1].into_iter().chain(mixed(power)));
        let values: Vec<BigInt> = near.flat_map(|value| [-&value, value]).collect();
        let mut heap = Heap::new(1 << 28).unwrap();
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
