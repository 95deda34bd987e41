//! Arrays: the only objects that change, and the only ones of any length. A reference is an array of one word.
//!
//! The write barrier remembers single slots, so a young collection never scans an old array.

use super::heap::Heap;
use super::object::{Header, Kind};
use super::word::{Tag, Word};

/// What the elements of an array are.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Storage {
    /// Any word, evaluated or not. An integer needs no box, so this serves unboxed integers too.
    Words,
    Doubles,
    /// Constructors without fields whose tag is 0 or 1, as those of `Bool` are. Text waits in such an array too.
    Bits,
}

impl Storage {
    pub const ALL: [Storage; 3] = [Storage::Words, Storage::Doubles, Storage::Bits];

    pub const fn kind(self) -> Kind {
        match self {
            Storage::Words => Kind::Array,
            Storage::Doubles => Kind::Doubles,
            Storage::Bits => Kind::Bits,
        }
    }

    /// The bytes of so many elements.
    pub const fn bytes(self, length: usize) -> usize {
        if let Storage::Bits = self { length.div_ceil(8) } else { length.saturating_mul(size_of::<Word>()) }
    }

    pub fn can_hold(self, value: Word) -> bool {
        match self {
            Storage::Words => true,
            Storage::Doubles => value.as_double().is_some(),
            Storage::Bits => value.as_nullary().is_some_and(|tag| tag.0 <= 1),
        }
    }

    /// The length must fit in memory. Only an array of words that is short enough has slots.
    pub const fn header(self, length: usize) -> Header {
        let has_slots = matches!(self, Storage::Words) && length <= Header::MAX_SLOTS;
        Header::new(self.kind(), if has_slots { length } else { 0 }, length as u64)
    }
}

/// What an array holds at one position.
pub enum Element {
    Word(Word),
    Double(f64),
}

/// A word that is known to point to an array.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Array(Word);

impl Word {
    #[inline]
    pub fn as_array(self) -> Option<Array> {
        (self.bits() & Word::TAG_MASK == Word::BOX_TAG && self.header().is_array()).then_some(Array(self))
    }
}

impl Array {
    pub fn word(self) -> Word {
        self.0
    }

    #[inline]
    pub fn length(self) -> usize {
        self.0.header().payload() as usize
    }

    #[inline]
    pub fn storage(self) -> Storage {
        match self.0.header().kind() {
            Kind::Array => Storage::Words,
            Kind::Doubles => Storage::Doubles,
            _ => Storage::Bits,
        }
    }

    /// The position that a word names, if this has that storage and such an element.
    #[inline]
    pub fn position(self, storage: Storage, index: Word) -> Option<usize> {
        usize::try_from(index.as_int()?).ok().filter(|&index| index < self.length() && self.storage() == storage)
    }

    /// The element at a [position](Array::position).
    #[inline]
    pub fn element(self, position: usize) -> Element {
        assert!(position < self.length());
        match self.storage() {
            Storage::Words => Element::Word(self.0.slot(position)),
            Storage::Doubles => Element::Double(f64::from_bits(self.0.slot(position).bits())),
            Storage::Bits => Element::Word(Word::nullary(Tag(self
                .with_bytes(|bytes| bytes[position / 8] >> (position % 8) & 1)
                .into()))),
        }
    }

    /// The elements, if they are words.
    pub fn words(self) -> impl Iterator<Item = Word> {
        (0..if self.storage() == Storage::Words { self.length() } else { 0 }).map(move |position| self.0.slot(position))
    }

    /// Shows its elements as they lie in memory.
    #[inline]
    pub fn with_bytes<T>(self, use_bytes: impl FnOnce(&mut [u8]) -> T) -> T {
        let length = self.storage().bytes(self.length());
        // SAFETY: by *Rooted* these are the elements of a live object, and no other reference to them outlives a call.
        use_bytes(unsafe { std::slice::from_raw_parts_mut(self.0.slot_address(0).cast(), length) })
    }
}

impl Heap {
    /// An array whose storage [can hold](Storage::can_hold) the value that fills it.
    pub fn array(&mut self, storage: Storage, length: usize, value: Word) -> Array {
        let array = Array(self.reserve(storage.header(length)));
        match (storage, value.as_nullary()) {
            (Storage::Bits, tag) => array.with_bytes(|bytes| bytes.fill(if tag == Some(Tag(1)) { u8::MAX } else { 0 })),
            (Storage::Doubles, _) => (0..length).for_each(|index| array.0.init_slot(index, value.slot(0))),
            (Storage::Words, _) => (0..length).for_each(|index| array.0.init_slot(index, value)),
        }
        array
    }

    pub fn bytes(&mut self, bytes: &[u8]) -> Array {
        let array = Array(self.reserve(Storage::Bits.header(8 * bytes.len())));
        array.with_bytes(|room| room.copy_from_slice(bytes));
        array
    }

    pub fn copy_array(&mut self, original: Array) -> Array {
        let copy = Array(self.reserve(original.0.header().unflagged()));
        original.with_bytes(|from| copy.with_bytes(|to| to.copy_from_slice(from)));
        copy
    }

    /// The element at a [position](Array::position). A double is boxed.
    #[inline]
    pub fn element(&mut self, array: Array, position: usize) -> Word {
        match array.element(position) {
            Element::Word(word) => word,
            Element::Double(double) => self.double(double),
        }
    }

    /// Stores a value that the array [can hold](Storage::can_hold).
    #[inline]
    pub fn set_element(&mut self, array: Array, position: usize, value: Word) {
        assert!(position < array.length());
        match (array.storage(), value.as_nullary()) {
            // A slot that holds a young object is remembered already.
            (Storage::Words, _) if self.is_young(array.0.slot(position)) => array.0.init_slot(position, value),
            (Storage::Words, _) => {
                self.set_slot(array.0, position, value);
                self.thin_remembered();
            }
            (Storage::Doubles, _) => array.0.init_slot(position, value.slot(0)),
            (Storage::Bits, tag) => array.with_bytes(|bytes| {
                let (byte, shift) = (&mut bytes[position / 8], position % 8);
                *byte = *byte & !(1 << shift) | u8::from(tag == Some(Tag(1))) << shift;
            }),
        }
    }

    /// A loop that allocates nothing may store the same young object again and again.
    #[inline]
    fn thin_remembered(&mut self) {
        const LONG: usize = 1 << 16;
        if self.remembered.len() == self.remembered.capacity() && self.remembered.len() >= LONG {
            self.remembered.sort_unstable();
            self.remembered.dedup();
            self.remembered.reserve(self.remembered.len());
        }
    }
}
