//! Tagged words. The low three bits say what the rest is:
//!
//! | bits  | meaning |
//! |-------|---------|
//! | `xx1` | an integer of 63 bits |
//! | `000` | a pointer to a thunk, which may since have been evaluated |
//! | `010` | a pointer to a constructor with fields |
//! | `100` | a pointer to a closure, a double, a big integer or an array |
//! | `110` | an immediate: the low byte says which kind, and the rest is its payload |

use std::fmt;

/// A constructor, as the heap knows it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Tag(pub u32);

impl Tag {
    pub const WEAK: Tag = Tag(12);
    pub const LOST: Tag = Tag(13);
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[repr(transparent)]
pub struct Word(u64);

impl Word {
    pub const TAG_MASK: u64 = 7;
    pub const THUNK_TAG: u64 = 0;
    pub const CON_TAG: u64 = 2;
    pub const BOX_TAG: u64 = 4;
    pub const NULLARY_BYTE: u64 = 0x06;
    pub const CHAR_BYTE: u64 = 0x0e;
    pub const PLACEHOLDER_BYTE: u64 = 0x16;
    pub const PAYLOAD_SHIFT: u64 = 8;

    pub const MAX_INT: i64 = i64::MAX >> 1;
    pub const MIN_INT: i64 = i64::MIN >> 1;
    pub const ZERO: Word = Word::small(0);
    /// What a collection leaves in a [weak](super::Header::WEAK) box.
    pub const LOST: Word = Word::nullary(Tag::LOST);

    pub const fn bits(self) -> u64 {
        self.0
    }

    /// The caller vouches that these are the bits of a word that is still rooted.
    pub const fn from_bits(bits: u64) -> Word {
        Word(bits)
    }

    /// An integer that is known to fit.
    pub const fn small(value: i64) -> Word {
        debug_assert!(Word::MIN_INT <= value && value <= Word::MAX_INT);
        Word((value << 1 | 1) as u64)
    }

    pub fn int(value: i64) -> Option<Word> {
        (Word::MIN_INT..=Word::MAX_INT).contains(&value).then(|| Word::small(value))
    }

    pub const fn nullary(tag: Tag) -> Word {
        Word((tag.0 as u64) << Word::PAYLOAD_SHIFT | Word::NULLARY_BYTE)
    }

    pub const fn char(value: char) -> Word {
        Word((value as u64) << Word::PAYLOAD_SHIFT | Word::CHAR_BYTE)
    }

    /// No value, but a number that stands for one: a register in code, or a node in the specializer.
    pub const fn placeholder(index: u32) -> Word {
        Word((index as u64) << Word::PAYLOAD_SHIFT | Word::PLACEHOLDER_BYTE)
    }

    #[inline]
    fn payload(self, byte: u64) -> Option<u32> {
        (self.0 & 0xff == byte).then_some((self.0 >> Word::PAYLOAD_SHIFT) as u32)
    }

    #[inline]
    pub fn as_int(self) -> Option<i64> {
        (self.0 & 1 == 1).then_some(self.0 as i64 >> 1)
    }

    pub fn as_char(self) -> Option<char> {
        self.payload(Word::CHAR_BYTE).and_then(char::from_u32)
    }

    #[inline]
    pub fn as_nullary(self) -> Option<Tag> {
        self.payload(Word::NULLARY_BYTE).map(Tag)
    }

    #[inline]
    pub fn as_placeholder(self) -> Option<u32> {
        self.payload(Word::PLACEHOLDER_BYTE)
    }

    #[inline]
    pub fn is_pointer(self) -> bool {
        // Tags 0, 2 and 4.
        0b0001_0101 >> (self.0 & Word::TAG_MASK) & 1 == 1
    }

    /// Whether this points to a thunk, a black hole or an indirection. Everything else is a value.
    #[inline]
    pub fn is_lazy(self) -> bool {
        self.0 & Word::TAG_MASK == Word::THUNK_TAG
    }

    #[inline]
    pub(super) fn address(self) -> usize {
        (self.0 & !Word::TAG_MASK) as usize
    }
}

impl fmt::Debug for Word {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match (self.as_int(), self.as_char(), self.as_nullary(), self.as_placeholder()) {
            (Some(value), ..) => write!(f, "{value}"),
            (_, Some(value), ..) => write!(f, "{value:?}"),
            (_, _, Some(tag), _) => write!(f, "con{}", tag.0),
            (.., Some(index)) => write!(f, "%{index}"),
            _ => write!(f, "{:#x}", self.0),
        }
    }
}
