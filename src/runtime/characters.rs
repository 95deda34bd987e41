//! What Unicode says of a character.

use crate::gc::Word;
use crate::lang::prim::Prim;
use std::array;
use std::sync::OnceLock;

/// The characters that machine code looks up by itself.
pub const TABULATED: usize = 256;

/// The two-letter names of Unicode's general categories, in Haskell's order.
const CATEGORIES: [&str; 30] = [
    "Lu", "Ll", "Lt", "Lm", "Lo", "Mn", "Mc", "Me", "Nd", "Nl", "No", "Pc", "Pd", "Ps", "Pe", "Pi", "Pf", "Po", "Sm",
    "Sc", "Sk", "So", "Zs", "Zl", "Zp", "Cc", "Cf", "Cs", "Co", "Cn",
];

/// For a primitive that [looks a character up](Prim::looks_up_character).
pub fn look_up(prim: Prim, character: char) -> Word {
    match prim {
        Prim::ToUpper => Word::char(upper_case(character)),
        // Only `İ` gives two characters, of which the first is its simple mapping.
        Prim::ToLower => Word::char(character.to_lowercase().next().unwrap_or(character)),
        _ => {
            let name = unicode_general_category::get_general_category(character).abbreviation();
            let is_it = |known: &&str| known.as_bytes().first_chunk::<2>() == name.as_bytes().first_chunk();
            Word::small(CATEGORIES.iter().position(is_it).unwrap_or(CATEGORIES.len() - 1) as i64)
        }
    }
}

/// The bits of its answers for the first characters.
pub fn table(prim: Prim) -> &'static [u64; TABULATED] {
    static UPPER: OnceLock<[u64; TABULATED]> = OnceLock::new();
    static LOWER: OnceLock<[u64; TABULATED]> = OnceLock::new();
    static CATEGORY: OnceLock<[u64; TABULATED]> = OnceLock::new();
    let table = match prim {
        Prim::ToUpper => &UPPER,
        Prim::ToLower => &LOWER,
        _ => &CATEGORY,
    };
    table.get_or_init(|| array::from_fn(|code| look_up(prim, char::from(code as u8)).bits()))
}

/// Unicode's simple mapping. Rust has only the full one, which gives several characters for some letters.
fn upper_case(letter: char) -> char {
    let later = |distance| char::from_u32(u32::from(letter) + distance);
    let mut full = letter.to_uppercase();
    let simple = match letter {
        // Greek, with an iota below.
        '\u{1f80}'..='\u{1f87}' | '\u{1f90}'..='\u{1f97}' | '\u{1fa0}'..='\u{1fa7}' => later(8),
        '\u{1fb3}' | '\u{1fc3}' | '\u{1ff3}' => later(9),
        _ if full.len() == 1 => full.next(),
        _ => None,
    };
    simple.unwrap_or(letter)
}
