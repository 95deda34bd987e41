//! Arithmetic on integers of any size and on doubles.

use super::{digits, words};
use crate::gc::{Heap, Kind, Tag, Word};
use crate::lang::core::TypeId;
use crate::lang::prim::Prim;
use num_bigint::BigInt;
use num_integer::Integer;
use num_traits::{FromPrimitive, Signed, ToPrimitive};
use std::cmp::Ordering;

pub enum Problem {
    /// This operand is not what is wanted, which is "a number" or "an integer".
    Operand(Word, &'static str),
    Other(&'static str),
    Incomparable(Word, Word),
    /// These two declarations of a constructor give different answers.
    Ambiguous(Tag, [TypeId; 2]),
    DivideByZero,
    TooLarge,
}

/// The common cases, which neither fail nor need big integers.
#[inline(always)]
pub fn quick(heap: &mut Heap, prim: Prim, a: Word, b: Word) -> Option<Word> {
    if let (Some(x), Some(y)) = (a.as_int(), b.as_int()) {
        return Word::int(match prim {
            Prim::Add | Prim::WrapAdd => x + y,
            Prim::Sub | Prim::WrapSub => x - y,
            Prim::Mul | Prim::WrapMul => x.checked_mul(y)?,
            Prim::Wrap => x,
            Prim::Unsigned if x >= 0 => x,
            Prim::Negate => -x,
            Prim::Abs => x.abs(),
            Prim::Max => x.max(y),
            Prim::Min => x.min(y),
            Prim::Div if y != 0 => Integer::div_floor(&x, &y),
            Prim::Mod if y != 0 => x.mod_floor(&y),
            Prim::Quot => x.checked_div(y)?,
            Prim::Rem => x.checked_rem(y)?,
            Prim::Gcd => small_gcd(x, y),
            Prim::BitAnd => x & y,
            Prim::BitOr => x | y,
            Prim::BitXor => x ^ y,
            Prim::Divide | Prim::Sqrt => return Some(heap.double(floating(prim, x as f64, y as f64))),
            _ => return None,
        });
    }
    let short = |word: Word| word.as_double().or_else(|| Some(word.as_int()? as f64));
    let (x, y) = (short(a)?, short(b)?);
    matches!(prim, Prim::Add | Prim::Sub | Prim::Mul | Prim::Divide | Prim::Sqrt)
        .then(|| heap.double(floating(prim, x, y)))
}

#[inline]
pub fn small_gcd(x: i64, y: i64) -> i64 {
    if x == 0 { y.abs() } else { dashu_int::ops::Gcd::gcd(x.unsigned_abs(), y.unsigned_abs()).cast_signed() }
}

/// The order of two small integers, or of two characters.
#[inline(always)]
pub fn order_of_immediates(a: Word, b: Word) -> Option<Ordering> {
    let is_char = |word: Word| word.bits() & 0xff == Word::CHAR_BYTE;
    (a.bits() & b.bits() & 1 == 1 || is_char(a) && is_char(b)).then(|| (a.bits() as i64).cmp(&(b.bits() as i64)))
}

// Rust's own are formulas that overflow or lose digits at the extremes. These are also what emitted C calls.
// SAFETY: C99 declares them so, and they are defined for every double.
unsafe extern "C" {
    safe fn asinh(x: f64) -> f64;
    safe fn acosh(x: f64) -> f64;
    safe fn atanh(x: f64) -> f64;
}

/// A primitive whose result is a double.
#[inline]
pub fn floating(prim: Prim, x: f64, y: f64) -> f64 {
    match prim {
        Prim::Add => x + y,
        Prim::Sub => x - y,
        Prim::Mul => x * y,
        Prim::Divide => x / y,
        Prim::Negate => -x,
        Prim::Abs => x.abs(),
        Prim::Pow => x.powf(y),
        Prim::Atan2 => x.atan2(y),
        Prim::Sqrt => x.sqrt(),
        Prim::Exp => x.exp(),
        Prim::Log => x.ln(),
        Prim::Sin => x.sin(),
        Prim::Cos => x.cos(),
        Prim::Tan => x.tan(),
        Prim::Asin => x.asin(),
        Prim::Acos => x.acos(),
        Prim::Atan => x.atan(),
        Prim::Sinh => x.sinh(),
        Prim::Cosh => x.cosh(),
        Prim::Tanh => x.tanh(),
        Prim::Asinh => asinh(x),
        Prim::Acosh => acosh(x),
        Prim::Atanh => atanh(x),
        Prim::Log1p => x.ln_1p(),
        Prim::Expm1 => x.exp_m1(),
        Prim::ToDouble => x,
        Prim::Single => f64::from(x as f32),
        Prim::Shortest => (x as f32).to_string().parse().unwrap_or(x),
        _ => unreachable!("{prim:?} gives no double"),
    }
}

fn double(word: Word) -> Result<f64, Problem> {
    let from_integer = || word.as_int().map(|int| int as f64).or_else(|| word.as_integer()?.to_f64());
    word.as_double().or_else(from_integer).ok_or(Problem::Operand(word, "a number"))
}

fn integer(word: Word) -> Result<BigInt, Problem> {
    word.as_integer().ok_or(Problem::Operand(word, if word.is_number() { "an integer" } else { "a number" }))
}

/// Any numeric primitive. No result may take more than `max_bytes`.
pub fn apply(heap: &mut Heap, prim: Prim, a: Word, b: Word, max_bytes: usize) -> Result<Word, Problem> {
    if let Some(result) = words::apply(heap, prim, a, b).or_else(|| digits::apply(heap, prim, a, b, max_bytes)) {
        return Ok(result);
    }
    let exact = a.as_double().is_none() && b.as_double().is_none();
    let result = match prim {
        Prim::Add | Prim::Sub | Prim::Mul | Prim::Negate | Prim::Abs if exact => {
            integral(prim, integer(a)?, integer(b)?, max_bytes)?
        }
        Prim::Div | Prim::Mod | Prim::Quot | Prim::Rem | Prim::BitAnd | Prim::BitOr | Prim::BitXor => {
            integral(prim, integer(a)?, integer(b)?, max_bytes)?
        }
        Prim::ShiftLeft | Prim::ShiftRight => integral(prim, integer(a)?, integer(b)?, max_bytes)?,
        Prim::Floor | Prim::Ceiling | Prim::Round | Prim::Truncate => {
            let x = double(a)?;
            if exact {
                return Ok(a);
            }
            let whole = match prim {
                Prim::Floor => x.floor(),
                Prim::Ceiling => x.ceil(),
                Prim::Round => x.round_ties_even(),
                _ => x.trunc(),
            };
            BigInt::from_f64(whole).ok_or(Problem::Other("an infinity or NaN has no nearest integer"))?
        }
        _ if prim.wraps() || prim == Prim::Gcd => integer(a).and(integer(b))?,
        Prim::Scientific => {
            let text = format!("{}e{}", integer(a)?, integer(b)?);
            return Ok(heap.double(text.parse().map_err(|_| Problem::Other("a malformed number"))?));
        }
        _ => return Ok(heap.double(floating(prim, double(a)?, double(b)?))),
    };
    Ok(heap.integer(&result))
}

fn integral(prim: Prim, x: BigInt, y: BigInt, max_bytes: usize) -> Result<BigInt, Problem> {
    let fits = |bits: u64| if bits / 8 <= max_bytes as u64 { Ok(()) } else { Err(Problem::TooLarge) };
    let distance = || y.to_u64().ok_or(Problem::Other("a shift by a negative or enormous distance"));
    Ok(match prim {
        // `digits` has done these, unless they fail.
        Prim::Div | Prim::Mod | Prim::Quot | Prim::Rem => return Err(Problem::DivideByZero),
        Prim::Add | Prim::Sub | Prim::Mul => return Err(Problem::TooLarge),
        Prim::Negate => -x,
        Prim::Abs => x.abs(),
        Prim::BitAnd => x & y,
        Prim::BitOr => x | y,
        Prim::BitXor => x ^ y,
        Prim::ShiftLeft => {
            fits(x.bits().saturating_add(distance()?))?;
            x << distance()?
        }
        Prim::ShiftRight => x >> distance()?,
        _ => unreachable!("{prim:?} is not integral"),
    })
}

/// Whether two values are one object, or numbers that nothing could tell apart.
#[inline]
pub fn identical(a: Word, b: Word) -> bool {
    a == b
        || !a.has_fields()
            && match a.kind().zip(b.kind()) {
                Some((Kind::Double, Kind::Double)) => a.slot(0) == b.slot(0),
                Some((Kind::BigInt, Kind::BigInt)) => digits::order(a, b) == Some(Ordering::Equal),
                _ => false,
            }
}

/// The order of two numbers; none if one is NaN.
pub fn order(a: Word, b: Word) -> Result<Option<Ordering>, Problem> {
    if let Some(order) = digits::order(a, b) {
        return Ok(Some(order));
    }
    Ok(double(a)?.partial_cmp(&double(b)?))
}

/// [`Prim::Max`] or [`Prim::Min`].
pub fn choose(prim: Prim, a: Word, b: Word) -> Result<Word, Problem> {
    let is_ordered = order(a, b).map_err(|_| Problem::Incomparable(a, b))?.is_some_and(Ordering::is_le);
    Ok(if is_ordered == (prim == Prim::Max) { b } else { a })
}

/// An integer may have at most about `max_digits`.
pub fn show(number: Word, max_digits: usize) -> Result<String, Problem> {
    match number.as_double() {
        Some(double) => Ok(show_double(double)),
        None => match integer(number)? {
            large if large.bits() as f64 * std::f64::consts::LOG10_2 > max_digits as f64 => Err(Problem::TooLarge),
            integer => Ok(integer.to_string()),
        },
    }
}

/// As Haskell writes it: the shortest digits that read back, with an exponent outside `0.1 <= x < 10^7`.
pub fn show_double(value: f64) -> String {
    if value.is_infinite() {
        return if value < 0.0 { "-Infinity" } else { "Infinity" }.into();
    }
    if value.is_nan() || value == 0.0 || (0.1..1e7).contains(&value.abs()) {
        return format!("{value:?}");
    }
    let text = if value.abs() < TWO_TO_THE_53 { format!("{value:e}") } else { strictly_nearest(value) };
    if text.contains('.') { text } else { text.replace('e', ".0e") }
}

const TWO_TO_THE_53: f64 = (1u64 << 53) as f64;

/// The shortest digits of a large double. Rust's may lie exactly halfway to its neighbour, as in `1e23`, and
/// Haskell's never do.
fn strictly_nearest(value: f64) -> String {
    let whole = |double: f64| BigInt::from_f64(double).unwrap_or_else(|| BigInt::from(1) << f64::MAX_EXP);
    let (exact, below, above) = (whole(value.abs()), whole(value.abs().next_down()), whole(value.abs().next_up()));
    let is_inside = |near: &BigInt| &below + &exact < near * 2 && near * 2 < &above + &exact;
    let shortest = (0..exact.to_string().len() as u32).rev().find_map(|dropped| {
        let unit = BigInt::from(10).pow(dropped);
        let down = &exact - &exact % &unit;
        [&down + unit, down].into_iter().filter(is_inside).min_by_key(|near| (near - &exact).abs())
    });
    let digits = shortest.unwrap_or(exact).to_string();
    let (sign, fraction) = (if value < 0.0 { "-" } else { "" }, digits[1..].trim_end_matches('0'));
    format!("{sign}{}.{fraction:0<1}e{}", &digits[..1], digits.len() - 1)
}
