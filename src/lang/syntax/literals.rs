//! Reads number, character and string literals.

use crate::lang::core::Literal;
use num_bigint::BigInt;

/// The names of the characters from 0 to 32.
const CONTROL_NAMES: [&str; 33] = [
    "NUL", "SOH", "STX", "ETX", "EOT", "ENQ", "ACK", "BEL", "BS", "HT", "LF", "VT", "FF", "CR", "SO", "SI", "DLE",
    "DC1", "DC2", "DC3", "DC4", "NAK", "SYN", "ETB", "CAN", "EM", "SUB", "ESC", "FS", "GS", "RS", "US", "SP",
];

/// What is wrong with a literal, and how far into it.
pub struct Flaw {
    pub offset: usize,
    pub message: &'static str,
}

/// The literal that `text` starts with, and its length.
pub fn scan(text: &str) -> Result<(Literal, usize), Flaw> {
    match text.as_bytes()[0] {
        b'"' => string(text),
        b'\'' => character(text),
        _ => number(text).ok_or(Flaw { offset: 0, message: "this number is malformed" }),
    }
}

/// The length of the digits that `text` starts with. Underscores may come before any digit.
fn digits(text: &str, radix: u32) -> usize {
    let length = text.find(|c: char| !c.is_digit(radix) && c != '_').unwrap_or(text.len());
    text[..length].trim_end_matches('_').len()
}

fn integer(digits: &str, radix: u32) -> Option<Literal> {
    let value = match u64::from_str_radix(digits, radix) {
        Ok(small) => BigInt::from(small),
        Err(_) => BigInt::parse_bytes(digits.replace('_', "").as_bytes(), radix)?,
    };
    Some(Literal::Integer(value))
}

fn number(text: &str) -> Option<(Literal, usize)> {
    let radix = match text.get(..2) {
        Some("0x" | "0X") => 16,
        Some("0o" | "0O") => 8,
        Some("0b" | "0B") => 2,
        _ => 10,
    };
    if radix != 10 && digits(&text[2..], radix) > 0 {
        let length = 2 + digits(&text[2..], radix);
        return Some((integer(&text[2..length], radix)?, length));
    }
    let whole = digits(text, 10);
    let mut length = whole;
    let mut extend = |markers: &[&str]| {
        let mut after_marker = markers.iter().filter_map(|marker| text[length..].strip_prefix(marker));
        if let Some(after) = after_marker.find(|after| after.starts_with(|c: char| c.is_ascii_digit())) {
            length = text.len() - after.len() + digits(after, 10);
        }
    };
    extend(&["."]);
    extend(&["e", "E", "e-", "E-", "e+", "E+"]);
    if length == whole {
        return Some((integer(&text[..whole], 10)?, whole));
    }
    Some((Literal::Double(text[..length].replace('_', "").parse().ok()?), length))
}

fn character(text: &str) -> Result<(Literal, usize), Flaw> {
    let malformed = Flaw { offset: 0, message: "a character literal is one character between single quotes" };
    let (value, end) = match text[1..].chars().next() {
        Some('\\') => escape(text, 1)?,
        None | Some('\'' | '\n' | '\r') => return Err(malformed),
        Some(plain) => (plain, 1 + plain.len_utf8()),
    };
    if text[end..].starts_with('\'') { Ok((Literal::Char(value), end + 1)) } else { Err(malformed) }
}

fn string(text: &str) -> Result<(Literal, usize), Flaw> {
    let (mut value, mut offset) = (String::new(), 1);
    loop {
        let rest = &text[offset..];
        match rest.chars().next() {
            None | Some('\n' | '\r') => return Err(Flaw { offset: 0, message: "this string is never closed" }),
            Some('"') => return Ok((Literal::Text(value.into()), offset + 1)),
            Some('\\') if rest.starts_with("\\&") => offset += 2,
            Some('\\') if rest[1..].starts_with(char::is_whitespace) => {
                let unclosed = Flaw { offset, message: "a gap in a string must end with a backslash" };
                offset = text.len() - rest[1..].trim_start().strip_prefix('\\').ok_or(unclosed)?.len();
            }
            Some('\\') => {
                let (escaped, end) = escape(text, offset)?;
                value.push(escaped);
                offset = end;
            }
            Some(plain) => {
                value.push(plain);
                offset += plain.len_utf8();
            }
        }
    }
}

/// The character that the escape at `offset` stands for, and where the escape ends.
fn escape(text: &str, offset: usize) -> Result<(char, usize), Flaw> {
    let rest = &text[offset + 1..];
    let unknown = Flaw { offset, message: "unknown escape sequence" };
    let numeric = |skip: usize, radix: u32| {
        let length = rest[skip..].chars().take_while(|c| c.is_digit(radix)).count();
        let code = u32::from_str_radix(&rest[skip..skip + length], radix).ok().and_then(char::from_u32);
        let invalid = Flaw { offset, message: "this escape is not the code of a Unicode character" };
        code.map(|c| (c, offset + 1 + skip + length)).ok_or(invalid)
    };
    let (code, length) = match rest.as_bytes() {
        [b'a', ..] => (7, 1),
        [b'b', ..] => (8, 1),
        [b't', ..] => (9, 1),
        [b'n', ..] => (10, 1),
        [b'v', ..] => (11, 1),
        [b'f', ..] => (12, 1),
        [b'r', ..] => (13, 1),
        [itself @ (b'\\' | b'"' | b'\''), ..] => (*itself, 1),
        [b'^', control @ b'@'..=b'_', ..] => (control - b'@', 2),
        [b'x', ..] => return numeric(1, 16),
        [b'o', ..] => return numeric(1, 8),
        [b'0'..=b'9', ..] => return numeric(0, 10),
        [b'D', b'E', b'L', ..] => (127, 3),
        // `SOH` comes before its prefix `SO`.
        _ => {
            let code = CONTROL_NAMES.iter().position(|name| rest.starts_with(name)).ok_or(unknown)?;
            (code as u8, CONTROL_NAMES[code].len())
        }
    };
    Ok((char::from(code), offset + 1 + length))
}
