//! The names of keys, from the bytes that a terminal sends for them.

const ESCAPE: u8 = 0x1b;

/// Any other key is named by the character that it types.
pub const NAMED_KEYS: [&str; 9] = ["space", "enter", "tab", "backspace", "escape", "up", "down", "left", "right"];

pub fn is_key(name: &str) -> bool {
    NAMED_KEYS.contains(&name) || name.parse().is_ok_and(is_visible)
}

fn is_visible(character: char) -> bool {
    !character.is_control() && !character.is_whitespace()
}

/// Takes the whole keys off the front, and names those that have a name. Only a pause tells the Escape key from
/// the start of a sequence, so after one nothing is left.
pub fn take_keys(bytes: &mut Vec<u8>, after_pause: bool) -> Vec<String> {
    let (mut keys, mut rest) = (Vec::new(), &bytes[..]);
    while !rest.is_empty() {
        let Some(length) = first_length(rest).or(after_pause.then_some(rest.len())) else { break };
        keys.extend(name(&rest[..length]));
        rest = &rest[length..];
    }
    *bytes = rest.to_vec();
    keys
}

/// How many bytes the first key has, if they are all there.
fn first_length(bytes: &[u8]) -> Option<usize> {
    match bytes {
        [] | [ESCAPE] => None,
        // Linux's console has a second bracket in its function keys.
        [ESCAPE, b'[', b'[', rest @ ..] => rest.first().map(|_| 4),
        [ESCAPE, b'[' | b'O', rest @ ..] => rest.iter().position(|byte| !matches!(byte, b' '..=b'?')).map(|at| at + 3),
        _ => match bytes.utf8_chunks().next()?.valid().chars().next() {
            Some(character) => Some(character.len_utf8()),
            None => str::from_utf8(bytes).err()?.error_len(),
        },
    }
}

fn name(key: &[u8]) -> Option<String> {
    let name = match key {
        b" " => "space",
        b"\n" | b"\r" => "enter",
        b"\t" => "tab",
        b"\x7f" | b"\x08" => "backspace",
        [ESCAPE] => "escape",
        [ESCAPE, b'[', b'[', ..] => return None,
        [ESCAPE, .., b'A'] => "up",
        [ESCAPE, .., b'B'] => "down",
        [ESCAPE, .., b'C'] => "right",
        [ESCAPE, .., b'D'] => "left",
        _ => str::from_utf8(key).ok().filter(|text| text.chars().all(is_visible))?,
    };
    Some(name.into())
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The keys that each read gives, where an empty one is a pause.
    fn keys(reads: &[&[u8]]) -> Vec<String> {
        let mut bytes = Vec::new();
        let after_read = |read: &&[u8]| {
            bytes.extend(*read);
            take_keys(&mut bytes, read.is_empty()).join(" ")
        };
        reads.iter().map(after_read).collect()
    }

    #[test]
    fn keys_have_names() {
        assert_eq!(keys(&["aÉ \n\t\x7f".as_bytes()]), ["a É space enter tab backspace"]);
        assert_eq!(keys(&[b"\x1b[A\x1bOB\x1b[1;5C\x1b[D\x1bq"]), ["up down right left escape q"]);
    }

    #[test]
    fn other_keys_and_broken_text_are_dropped() {
        assert_eq!(keys(&[b"\x1b[15~a\x1b[[Ab\x01c\xff\xc3d"]), ["a b c d"]);
        assert_eq!(keys(&[b"\x1b[1;", b"", b"A"]), ["", "", "A"]);
    }

    #[test]
    fn a_key_may_come_in_parts() {
        assert_eq!(keys(&[b"a\x1b", b"[", b"A\xc3", b"\xa9"]), ["a", "", "up", "é"]);
        assert_eq!(keys(&[b"\x1b", b"", b"[A"]), ["", "escape", "[ A"]);
    }
}
