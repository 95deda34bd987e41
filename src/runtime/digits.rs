//! Arithmetic on big integers. Most have a few digits, and copying them out of the heap and back would take longer than
//! the arithmetic. `dashu` does long products and quotients. The rare operations are left to `num_bigint`, whose type
//! the public API has.

use crate::gc::{Heap, Word};
use crate::lang::prim::Prim;
use dashu_int::ops::{DivRem, Gcd};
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

/// Factors of two go at once. They are all that the denominator of a binary fraction has.
fn gcd(x: UBig, y: UBig) -> UBig {
    match x.trailing_zeros().zip(y.trailing_zeros()) {
        Some((x_twos, y_twos)) => (x >> x_twos).gcd(y >> y_twos) << x_twos.min(y_twos),
        None => x + y,
    }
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
            (Prim::Div | Prim::Mod | Prim::Quot | Prim::Rem, _, [_, ..]) if y.digits.len() <= SHORT => {
                Some(divide_short(heap, prim, x, y))
            }
            (Prim::Div | Prim::Mod | Prim::Quot | Prim::Rem, _, [_, ..]) => Some(stored(heap, divide(prim, x, y))),
            (Prim::Gcd, ..) => Some(stored(heap, gcd(UBig::from_words(x.digits), UBig::from_words(y.digits)).into())),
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

/// The same for subtracting.
#[inline(always)]
fn subtract_multiple(total: &mut [u64], digits: &[u64], factor: u64) -> u64 {
    let mut borrow = 0;
    for (place, &digit) in total.iter_mut().zip(digits) {
        let (low, high) = digit.carrying_mul(factor, !*place);
        let (sum, overflows) = low.overflowing_add(borrow);
        (*place, borrow) = (!sum, high + u64::from(overflows));
    }
    borrow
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

/// The next digit of a quotient, from the highest digits of what is left and of the divisor, whose highest bit is set.
/// It is right, or seldom one too large.
#[inline(always)]
fn guess_digit([high, middle, low]: [u64; 3], [first, second]: [u64; 2]) -> u64 {
    let join = |high: u64, low: u64| u128::from(high) << u64::BITS | u128::from(low);
    let mut guess = if high < first { (join(high, middle) / u128::from(first)) as u64 } else { u64::MAX };
    let mut rest = join(high, middle) - u128::from(guess) * u128::from(first);
    while rest >> u64::BITS == 0 && u128::from(guess) * u128::from(second) > join(rest as u64, low) {
        (guess, rest) = (guess - 1, rest + u128::from(first));
    }
    guess
}

/// Long division, where the last of `digits` is zero. The remainder is left in as many of them as the divisor has, and the
/// quotient in the rest.
fn divide_in_place(digits: &mut [u64], divisor: &[u64]) {
    let (length, shift) = (divisor.len(), divisor[divisor.len() - 1].leading_zeros());
    // A digit from the top, as it would be if the divisor were shifted until its highest bit is set.
    let raised = |digits: &[u64], depth: usize| {
        let digit = |depth: usize| digits.len().checked_sub(depth + 1).map_or(0, |at| digits[at]);
        digit(depth) << shift | digit(depth + 1) >> 1 >> (u64::BITS - 1 - shift)
    };
    let top = [raised(divisor, 0), raised(divisor, 1)];
    for start in (0..digits.len() - length).rev() {
        let window = &mut digits[start..=start + length];
        let highest = [raised(window, 0), raised(window, 1), raised(window, 2)];
        if highest[0] == 0 && highest[1] < top[0] {
            continue;
        }
        let mut guess = guess_digit(highest, top);
        if subtract_multiple(window, divisor, guess) > window[length] {
            add_multiple(window, divisor, 1);
            guess -= 1;
        }
        window[length] = guess;
    }
}

/// Works in the room of the result.
#[inline(never)]
fn divide_short(heap: &mut Heap, prim: Prim, x: Integer, y: Integer) -> Word {
    let (length, signs_differ) = (y.digits.len(), x.negative != y.negative);
    let negative = match prim {
        Prim::Rem => x.negative,
        Prim::Mod => y.negative,
        _ => signs_differ,
    };
    heap.integer_with(negative, x.digits.len().max(length) + 1, |room| {
        room.iter_mut().enumerate().for_each(|(at, place)| *place = x.digits.get(at).copied().unwrap_or(0));
        divide_in_place(room, y.digits);
        let floors = matches!(prim, Prim::Div | Prim::Mod) && signs_differ && room[..length].iter().any(|&it| it != 0);
        let mut carry = floors && prim == Prim::Div;
        for at in 0..room.len() {
            (room[at], carry) = match (prim, y.digits.get(at)) {
                (Prim::Div | Prim::Quot, _) => room.get(length + at).map_or(0, |&it| it).overflowing_add(carry.into()),
                (_, Some(digit)) if floors => digit.borrowing_sub(room[at], carry),
                (_, Some(_)) => (room[at], false),
                (_, None) => (0, false),
            };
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
