//! Quotients, remainders and common divisors. Each digit of a quotient comes from a product with a reciprocal.

use super::{Integer, SHORT, add_multiple, stored};
use crate::gc::{Heap, Word};
use crate::lang::prim::Prim;
use crate::runtime::words;
use dashu_int::ops::{DivRem, Gcd};
use dashu_int::{IBig, UBig};
use num_modular::{Normalized2by1Divisor, Normalized3by2Divisor};

/// `y` is not zero.
#[inline(never)]
pub(super) fn divide(heap: &mut Heap, prim: Prim, x: Integer, y: Integer) -> Word {
    let (wants_quotient, signs_differ) = (matches!(prim, Prim::Div | Prim::Quot), x.negative != y.negative);
    // Rounding down takes the quotient one further from zero, unless nothing remains.
    let floors = matches!(prim, Prim::Div | Prim::Mod) && signs_differ;
    let negative = if wants_quotient { signs_differ } else { x.negative != floors };
    match *y.digits {
        [divisor] if wants_quotient => heap.integer_with(negative, x.digits.len(), |room| {
            if divide_by_digit(x.digits, divisor, |at, digit| room[at] = digit) != 0 && floors {
                increment(room);
            }
        }),
        [divisor] => {
            let rest = divide_by_digit(x.digits, divisor, |_, _| {});
            let rest = i128::from(if floors && rest != 0 { divisor - rest } else { rest });
            words::integer(heap, if negative { -rest } else { rest })
        }
        _ if y.digits.len() <= SHORT => heap.integer_with(negative, x.digits.len().max(y.digits.len()) + 1, |room| {
            let length = y.digits.len();
            room[..x.digits.len()].copy_from_slice(x.digits);
            room[x.digits.len()..].fill(0);
            divide_in_place(room, y.digits);
            let goes_further = floors && room[..length].iter().any(|&digit| digit != 0);
            let used = if wants_quotient { room.len() - length } else { length };
            if wants_quotient {
                room.copy_within(length.., 0);
            }
            room[used..].fill(0);
            match (goes_further, wants_quotient) {
                (true, true) => increment(room),
                (true, false) => subtract_from(y.digits, room),
                (false, _) => {}
            }
        }),
        _ => {
            let divisor = y.copied();
            let (quotient, rest) = x.copied().div_rem(&divisor);
            let result = match (floors && !rest.is_zero(), wants_quotient) {
                (true, true) => quotient - IBig::ONE,
                (true, false) => rest + divisor,
                (false, true) => quotient,
                (false, false) => rest,
            };
            stored(heap, result)
        }
    }
}

pub(super) fn gcd(heap: &mut Heap, x: &[u64], y: &[u64]) -> Word {
    if let (&[digit], other) | (other, &[digit]) = (x, y) {
        return words::integer(heap, digit.gcd(divide_by_digit(other, digit, |_, _| {})).into());
    }
    let (x, y) = (UBig::from_words(x), UBig::from_words(y));
    // Factors of two go at once. They are all that the denominator of a binary fraction has.
    let result = match x.trailing_zeros().zip(y.trailing_zeros()) {
        Some((x_twos, y_twos)) => (x >> x_twos).gcd(y >> y_twos) << x_twos.min(y_twos),
        None => x + y,
    };
    stored(heap, result.into())
}

#[inline(always)]
fn join(high: u64, low: u64) -> u128 {
    u128::from(high) << u64::BITS | u128::from(low)
}

/// The sum must fit.
fn increment(digits: &mut [u64]) {
    let mut carry = true;
    digits.iter_mut().for_each(|place| (*place, carry) = place.overflowing_add(carry.into()));
}

/// `digits = larger - digits`
fn subtract_from(larger: &[u64], digits: &mut [u64]) {
    let mut borrow = false;
    digits.iter_mut().zip(larger).for_each(|(place, digit)| (*place, borrow) = digit.borrowing_sub(*place, borrow));
}

/// Subtracts a multiple of `digits` from as many of `total`, and gives the borrow.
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

/// Gives the remainder, and tells `put` the place and the value of each digit of the quotient.
#[inline(always)]
fn divide_by_digit(digits: &[u64], divisor: u64, mut put: impl FnMut(usize, u64)) -> u64 {
    let (from_top, mut rest) = (digits.iter().copied().enumerate().rev(), 0);
    if divisor.is_power_of_two() {
        for (at, digit) in from_top {
            put(at, (join(rest, digit) >> divisor.trailing_zeros()) as u64);
            rest = digit;
        }
        return rest & (divisor - 1);
    }
    // All is shifted until the divisor's highest bit is set, the remainder too.
    let shift = divisor.leading_zeros();
    let reciprocal = Normalized2by1Divisor::<u64>::new(divisor << shift);
    for (at, digit) in from_top {
        let quotient;
        (quotient, rest) = reciprocal.div_rem_2by1(join(rest, 0) | u128::from(digit) << shift);
        put(at, quotient);
    }
    rest >> shift
}

/// Long division by two digits or more, where the last of `digits` is zero. The remainder is left in as many of them as
/// the divisor has, and the quotient in the rest.
fn divide_in_place(digits: &mut [u64], divisor: &[u64]) {
    let (length, shift) = (divisor.len(), divisor[divisor.len() - 1].leading_zeros());
    // A digit from the top, as it would be if the divisor were shifted until its highest bit is set.
    let raised = |digits: &[u64], depth: usize| {
        let digit = |depth: usize| digits.len().checked_sub(depth + 1).map_or(0, |at| digits[at]);
        (join(digit(depth), digit(depth + 1)) << shift >> u64::BITS) as u64
    };
    let top = join(raised(divisor, 0), raised(divisor, 1));
    let reciprocal = Normalized3by2Divisor::<u64, u128>::new(top);
    for start in (0..digits.len() - length).rev() {
        let window = &mut digits[start..=start + length];
        let highest = join(raised(window, 0), raised(window, 1));
        // It is right, or seldom one too large.
        let mut guess = if highest < top { reciprocal.div_rem_3by2(raised(window, 2), highest).0 } else { u64::MAX };
        if guess != 0 && subtract_multiple(window, divisor, guess) > window[length] {
            add_multiple(window, divisor, 1);
            guess -= 1;
        }
        window[length] = guess;
    }
}
