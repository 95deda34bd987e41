//! The layout of objects: a header, then at least one slot.
//!
//! | kind | header's payload | slots |
//! |------|------------------|-------|
//! | `Con` | its tag | the fields |
//! | `Closure` | its code | a count of calls, then the captures |
//! | `Thunk` | its code | the captures |
//! | `Selector` | its code | a subject, and [`Word::selection`] |
//! | `Blackhole` | a place in the source | none in use |
//! | `Indirection` | | the value, or the black hole that will get it |
//! | `Double` | | the bits |
//! | `BigInt` | twice the digits, plus one if negative | the digits, least first |
//! | `Array`, `Doubles`, `Bits` | the length | the elements |

use super::word::{Tag, Word};
use num_bigint::{BigInt, Sign};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u8)]
pub enum Kind {
    /// Only during a collection: the first slot is the copy.
    Moved,
    Con,
    Closure,
    Thunk,
    /// A thunk that only takes a field, which the collector does for it.
    Selector,
    Blackhole,
    Indirection,
    Double,
    BigInt,
    Array,
    Doubles,
    Bits,
}

/// Where the code of a closure or thunk is: a multiple of 16, of 48 bits. The heap never looks there.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct CodeAddress(pub usize);

/// From the low end: 4 bits of kind, a flag, 15 bits of slots in use, 44 bits of payload.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(transparent)]
pub struct Header(u64);

/// The header of a closure or thunk, or else zero, which machine code tests for.
#[derive(Clone, Copy, Default)]
#[repr(transparent)]
pub struct HeaderOrZero(u64);

impl HeaderOrZero {
    #[inline]
    pub fn get(self) -> Option<Header> {
        (self.0 != 0).then_some(Header(self.0))
    }
}

impl From<Option<Header>> for HeaderOrZero {
    fn from(header: Option<Header>) -> HeaderOrZero {
        HeaderOrZero(header.map_or(0, Header::bits))
    }
}

impl Header {
    pub const KIND_MASK: u64 = 15;
    pub const FLAG: u64 = 16;
    pub const SLOTS_SHIFT: u64 = 5;
    pub const PAYLOAD_SHIFT: u64 = 20;
    pub const CODE_ALIGN_SHIFT: u64 = 4;
    pub const MAX_SLOTS: usize = (1 << 15) - 1;

    pub const INDIRECTION: Header = Header::new(Kind::Indirection, 1, 0);
    /// That of a positive integer of one digit. A negative one's has the lowest bit of the payload too.
    pub const ONE_DIGIT: Header = Header::new(Kind::BigInt, 0, 2);
    pub const DOUBLE: Header = Header::new(Kind::Double, 0, 0);
    /// That of a constructor whose field every collection replaces by [`Word::LOST`].
    pub const WEAK: Header = Header::con(Tag::WEAK, 1);
    pub(super) const MOVED: Header = Header::new(Kind::Moved, 0, 0);

    pub const fn new(kind: Kind, slots: usize, payload: u64) -> Header {
        assert!(slots <= Header::MAX_SLOTS);
        Header(payload << Header::PAYLOAD_SHIFT | (slots as u64) << Header::SLOTS_SHIFT | kind as u64)
    }

    pub const fn con(tag: Tag, fields: usize) -> Header {
        Header::new(Kind::Con, fields, tag.0 as u64)
    }

    #[inline]
    pub fn with_code(kind: Kind, slots: usize, code: CodeAddress) -> Header {
        Header::new(kind, slots, code.0 as u64 >> Header::CODE_ALIGN_SHIFT)
    }

    pub const fn bits(self) -> u64 {
        self.0
    }

    #[inline]
    pub fn kind(self) -> Kind {
        // SAFETY: the field is private, and every header is made from a `Kind`.
        unsafe { std::mem::transmute((self.0 & Header::KIND_MASK) as u8) }
    }

    #[inline]
    pub fn unflagged(self) -> Header {
        Header(self.0 & !Header::FLAG)
    }

    /// How many slots hold words.
    #[inline]
    pub fn slots(self) -> usize {
        (self.0 >> Header::SLOTS_SHIFT) as usize & Header::MAX_SLOTS
    }

    #[inline]
    pub fn payload(self) -> u64 {
        self.0 >> Header::PAYLOAD_SHIFT
    }

    /// That of a constructor.
    #[inline]
    pub fn tag(self) -> Option<Tag> {
        (self.kind() == Kind::Con).then(|| Tag(self.payload() as u32))
    }

    #[inline]
    pub fn code(self) -> Option<CodeAddress> {
        matches!(self.kind(), Kind::Closure | Kind::Thunk | Kind::Selector)
            .then_some(CodeAddress((self.payload() << Header::CODE_ALIGN_SHIFT) as usize))
    }

    /// The whole object, in words.
    #[inline]
    pub fn size(self) -> usize {
        1 + match self.kind() {
            _ if !self.has_any_length() => self.slots().max(1),
            Kind::BigInt => self.payload() as usize >> 1,
            Kind::Bits => (self.payload() as usize).div_ceil(u64::BITS as usize).max(1),
            _ => (self.payload() as usize).max(1),
        }
    }

    /// Whether its payload gives its size.
    #[inline]
    pub fn has_any_length(self) -> bool {
        self.kind() as u8 >= Kind::BigInt as u8
    }

    #[inline]
    pub fn is_array(self) -> bool {
        self.kind() as u8 >= Kind::Array as u8
    }

    /// How many words it holds: its slots, or all the elements of an array that is too long to count them there.
    #[inline]
    pub fn words(self) -> usize {
        if self.kind() == Kind::Array { self.payload() as usize } else { self.slots() }
    }

    /// The low bits of a pointer to such an object.
    #[inline]
    pub fn pointer_tag(self) -> u64 {
        match self.kind() {
            Kind::Con => Word::CON_TAG,
            Kind::Closure | Kind::Double | Kind::BigInt | Kind::Array | Kind::Doubles | Kind::Bits => Word::BOX_TAG,
            _ => Word::THUNK_TAG,
        }
    }
}

impl Word {
    /// What a selector takes: field `index` of a constructor with this tag.
    pub fn selection(tag: Tag, index: usize) -> Word {
        Word::small(i64::from(tag.0) << 16 | index as i64)
    }

    /// The index of the field that a selection takes from a constructor with this tag, if it is for that one.
    #[inline]
    pub fn selected_in(self, tag: Tag) -> Option<usize> {
        self.as_int().filter(|&bits| tag == Tag((bits >> 16) as u32)).map(|bits| bits as usize & 0xffff)
    }

    /// The field that a selector would take, if its subject is that constructor.
    pub(super) fn select(self, selection: Word) -> Option<Word> {
        selection.selected_in(self.tag()?).map(|index| self.slot(index))
    }

    #[inline]
    pub(super) fn slot_address(self, index: usize) -> *mut Word {
        debug_assert!(self.is_pointer());
        (self.address() + 8 + 8 * index) as *mut Word
    }

    #[inline]
    pub fn header(self) -> Header {
        debug_assert!(self.is_pointer());
        // SAFETY: by *Rooted*, a pointer points at a header.
        unsafe { *(self.address() as *const Header) }
    }

    /// Changes what an object is, but never to something larger.
    #[inline]
    pub fn set_header(self, header: Header) {
        debug_assert!(header.size() <= self.header().size() || header.kind() == Kind::Selector);
        // SAFETY: as in `header`.
        unsafe { *(self.address() as *mut Header) = header }
    }

    /// Undoes `set_header`. There must have been no collection since.
    pub fn restore_header(self, header: Header) {
        // SAFETY: as in `header`. Only a collection gives away the room that the object had.
        unsafe { *(self.address() as *mut Header) = header }
    }

    #[inline]
    pub fn slot(self, index: usize) -> Word {
        debug_assert!(index + 1 < self.header().size());
        // SAFETY: by *Rooted*; callers take the index from the header, or from code made for that header.
        unsafe { *self.slot_address(index) }
    }

    /// Stores with no barrier: for an object allocated since the last collection, or a word that is no pointer.
    #[inline]
    pub fn init_slot(self, index: usize, value: Word) {
        debug_assert!(index + 1 < self.header().size());
        // SAFETY: as in `slot`.
        unsafe { *self.slot_address(index) = value }
    }

    /// The fields of a constructor, or the captures of a closure or thunk.
    #[inline]
    pub fn parts(self) -> impl DoubleEndedIterator<Item = Word> + ExactSizeIterator {
        let header = self.header();
        (usize::from(header.kind() == Kind::Closure)..header.slots()).map(move |index| self.slot(index))
    }

    /// How often a closure has been called.
    #[inline]
    pub fn calls(self) -> i64 {
        self.slot(0).as_int().unwrap_or(0)
    }

    #[inline]
    pub fn kind(self) -> Option<Kind> {
        self.is_pointer().then(|| self.header().kind())
    }

    /// The word at the end of any indirections.
    #[inline]
    pub fn resolved(mut self) -> Word {
        while self.is_lazy() && self.header().kind() == Kind::Indirection {
            self = self.slot(0);
        }
        self
    }

    #[inline]
    pub fn has_fields(self) -> bool {
        self.bits() & Word::TAG_MASK == Word::CON_TAG
    }

    /// The tag of a constructor, with or without fields.
    #[inline]
    pub fn tag(self) -> Option<Tag> {
        if self.has_fields() { Some(Tag(self.header().payload() as u32)) } else { self.as_nullary() }
    }

    #[inline]
    fn is_boxed(self, kind: Kind) -> bool {
        self.bits() & Word::TAG_MASK == Word::BOX_TAG && self.header().kind() == kind
    }

    #[inline]
    pub fn is_closure(self) -> bool {
        self.is_boxed(Kind::Closure)
    }

    pub fn is_number(self) -> bool {
        self.as_int().is_some() || self.is_boxed(Kind::Double) || self.is_boxed(Kind::BigInt)
    }

    #[inline]
    pub fn as_double(self) -> Option<f64> {
        self.is_boxed(Kind::Double).then(|| f64::from_bits(self.slot(0).bits()))
    }

    /// An integer of any size.
    pub fn as_integer(self) -> Option<BigInt> {
        self.with_digits(|negative, digits| {
            let mut halves = vec![0; 2 * digits.len()];
            for (pair, &digit) in halves.chunks_exact_mut(2).zip(digits) {
                pair.copy_from_slice(&[digit as u32, (digit >> 32) as u32]);
            }
            BigInt::from_slice(if negative { Sign::Minus } else { Sign::Plus }, &halves)
        })
    }

    /// Shows whether an integer of any size is negative, and its digits, least first and with no zero last.
    #[inline]
    pub fn with_digits<T>(self, read: impl FnOnce(bool, &[u64]) -> T) -> Option<T> {
        if let Some(small) = self.as_int() {
            return Some(read(small < 0, &[small.unsigned_abs()][..usize::from(small != 0)]));
        }
        let header = self.is_boxed(Kind::BigInt).then(|| self.header())?;
        // SAFETY: by *Rooted*, these are the slots of a live object, and those of an integer never change.
        let digits = unsafe { std::slice::from_raw_parts(self.slot_address(0).cast::<u64>(), header.size() - 1) };
        Some(read(header.payload() & 1 == 1, digits))
    }

    /// Sets the one spare bit of a thunk's header.
    pub fn flag(self) {
        self.set_header(Header(self.header().0 | Header::FLAG));
    }

    pub fn is_flagged(self) -> bool {
        self.header() != self.header().unflagged()
    }
}
