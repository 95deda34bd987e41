//! Integers of up to 64 bits, which are computed in the processor's own words. Those past 63 have a box of one digit.

use crate::gc::{Heap, Word};
use crate::lang::prim::Prim;
use num_integer::Integer;

/// Its lowest 64 bits in two's complement.
fn low_bits(word: Word) -> Option<i64> {
    word.with_digits(|negative, digits| {
        let low = digits.first().map_or(0, |&digit| digit as i64);
        if negative { low.wrapping_neg() } else { low }
    })
}

pub fn exact(word: Word) -> Option<i128> {
    word.with_digits(|negative, digits| match *digits {
        [] => Some(0),
        [digit] => Some(if negative { -i128::from(digit) } else { i128::from(digit) }),
        _ => None,
    })?
}

/// A wrapping primitive on any integers, or another on two that have one digit.
pub fn apply(heap: &mut Heap, prim: Prim, a: Word, b: Word) -> Option<Word> {
    let result = match prim {
        Prim::Wrap => low_bits(a)?.into(),
        Prim::Unsigned => low_bits(a)?.cast_unsigned().into(),
        Prim::WrapAdd => low_bits(a)?.wrapping_add(low_bits(b)?).into(),
        Prim::WrapSub => low_bits(a)?.wrapping_sub(low_bits(b)?).into(),
        Prim::WrapMul => low_bits(a)?.wrapping_mul(low_bits(b)?).into(),
        _ => match (prim, exact(a)?, exact(b)?) {
            (Prim::BitAnd, x, y) => x & y,
            (Prim::BitOr, x, y) => x | y,
            (Prim::BitXor, x, y) => x ^ y,
            (Prim::ShiftLeft, x, y @ 0..63) => x << y,
            (Prim::ShiftRight, x, y @ 0..128) => x >> y,
            (Prim::Quot, x, y) => x.checked_div(y)?,
            (Prim::Rem, x, y) => x.checked_rem(y)?,
            (Prim::Div, x, y) if y != 0 => Integer::div_floor(&x, &y),
            (Prim::Mod, x, y) if y != 0 => x.mod_floor(&y),
            _ => return None,
        },
    };
    Some(integer(heap, result))
}

pub fn integer(heap: &mut Heap, result: i128) -> Word {
    let magnitude = result.unsigned_abs();
    let boxed = || {
        heap.integer_with(result < 0, 2, |digits| digits.copy_from_slice(&[magnitude as u64, (magnitude >> 64) as u64]))
    };
    i64::try_from(result).ok().and_then(Word::int).unwrap_or_else(boxed)
}
