//! Allocation and mutation.

use super::object::{CodeAddress, Header, Kind};
use super::space::{Reservation, Space};
use super::word::{Tag, Word};
use num_bigint::{BigInt, Sign};

use std::io;

const MIN_EDEN: usize = 1 << 20;
/// Up to this size eden stays in the processor's last cache, so it grows as soon as copying takes any time.
const CACHED_EDEN: usize = 8 << 20;
/// New pages cost too, so it grows for that reason only to this part of all that has been allocated.
const FILLS_BEFORE_GROWTH: u64 = 16;
const MAX_EDEN: usize = 64 << 20;
/// Eden and its survivors come on top of the live data, so they get only this part of the memory limit.
const EDENS_IN_CAPACITY: usize = 8;
const EDEN_PER_STACK_BYTE: usize = 64;
const MAX_EDEN_FOR_STACK: usize = 8 << 20;
/// Room past the memory limit, for what is allocated before the limit is next checked.
const SLACK: usize = 256 << 20;
const MAX_CAPACITY: usize = 1 << 40;
/// With less address space than this needs, there is no heap.
const MIN_CAPACITY: usize = 4 << 20;

/// Native code reads and writes the public fields.
#[repr(C)]
pub struct Heap {
    /// The next free address in eden.
    pub next: usize,
    /// A collection is due once `next` is past this. Allocation may overrun it.
    pub limit: usize,
    /// Every object at this address or above is young.
    pub young_start: usize,
    pub(super) eden: Space,
    /// The one in use, then the spare.
    pub(super) survivors: [Space; 2],
    pub(super) old: [Space; 2],
    pub(super) remembered: Vec<*mut Word>,
    pub(super) reservation: Reservation,
    pub(super) allocated_before: u64,
    pub(super) collections: u64,
    /// The live data that it can hold, if the system had no address space for as much as was wanted.
    cramped_to: Option<usize>,
    max_eden: usize,
}

/// The two old spaces, the two survivor spaces and eden. One step may allocate as much as the whole limit.
fn reserve_spaces(capacity: usize, slack: usize) -> io::Result<(Reservation, [Space; 5])> {
    let reserved = Reservation::new([2, 2, 1, 1, 1].map(|share| share * capacity + slack))?;
    // The stack and the code lie outside the heap, and must still find room.
    Reservation::new([capacity + slack]).map(|_| reserved)
}

impl Heap {
    /// A heap that can hold `wanted` bytes of live data, or as many as the address space allows.
    pub fn new(wanted: usize) -> io::Result<Heap> {
        let (mut capacity, mut slack) = (wanted.min(MAX_CAPACITY), SLACK);
        let (reservation, [old, spare_old, survivor, spare_survivor, eden]) = loop {
            // A full eden and a little more.
            let least_slack = |capacity: usize| MAX_EDEN.min(2 * capacity) + 2 * MAX_EDEN_FOR_STACK;
            match reserve_spaces(capacity, slack) {
                Ok(reserved) => break reserved,
                Err(_) if slack == SLACK => {}
                Err(_) if capacity > MIN_CAPACITY => capacity -= capacity / 8,
                Err(why) => return Err(why),
            }
            slack = least_slack(capacity);
        };
        Ok(Heap {
            next: eden.start,
            limit: eden.start + MIN_EDEN,
            young_start: survivor.start,
            eden,
            survivors: [survivor, spare_survivor],
            old: [old, spare_old],
            remembered: Vec::new(),
            reservation,
            allocated_before: 0,
            collections: 0,
            cramped_to: (capacity < wanted.min(MAX_CAPACITY)).then_some(capacity),
            max_eden: (capacity / EDENS_IN_CAPACITY).clamp(MIN_EDEN, MAX_EDEN),
        })
    }

    pub fn cramped_to(&self) -> Option<usize> {
        self.cramped_to
    }

    /// An object whose slots the caller fills with [`Word::init_slot`] before the next collection.
    #[inline]
    pub fn reserve(&mut self, header: Header) -> Word {
        let address = self.next;
        self.next += 8 * header.size();
        assert!(self.next <= self.eden.end, "a single step allocated more than the memory limit");
        // SAFETY: the object lies in eden, as just checked.
        unsafe { *(address as *mut Header) = header };
        Word::from_bits(address as u64 | header.pointer_tag())
    }

    /// An object with these fields or captures.
    #[inline]
    pub fn object(&mut self, header: Header, parts: impl IntoIterator<Item = Word>) -> Word {
        let object = self.reserve(header);
        object.init_parts(parts);
        object
    }

    /// The same, and quicker for a slice, since its length is that of the object. Aging a large network spends much
    /// of its time in this and the next.
    #[inline(always)]
    pub fn object_of(&mut self, header: Header, parts: &[Word]) -> Word {
        let (address, first) = (self.next, usize::from(header.kind() == Kind::Closure));
        assert!(first + parts.len() == header.slots(), "the parts fill the object");
        self.next += 8 + 8 * header.slots().max(1);
        assert!(self.next <= self.eden.end, "a single step allocated more than the memory limit");
        let words = address as *mut u64;
        // SAFETY: these words are the object's, which lies in eden, as just checked.
        unsafe {
            words.write(header.bits());
            words.add(1).write(Word::ZERO.bits());
            parts.iter().enumerate().for_each(|(index, part)| words.add(1 + first + index).write_volatile(part.bits()));
        }
        Word::from_bits(address as u64 | header.pointer_tag())
    }

    /// A thunk that captures all that a closure does, and one word more.
    #[inline(always)]
    pub fn thunk_of_captures(&mut self, code: CodeAddress, closure: Word, last: Word) -> Word {
        let (address, slots) = (self.next, closure.header().slots());
        self.next += 8 + 8 * slots;
        assert!(self.next <= self.eden.end, "a single step allocated more than the memory limit");
        let words = address as *mut u64;
        // SAFETY: these words are the thunk's, which lies in eden, as just checked.
        unsafe {
            words.write(Header::with_code(Kind::Thunk, slots, code).bits());
            (1..slots).for_each(|index| words.add(index).write_volatile(closure.slot(index).bits()));
            words.add(slots).write(last.bits());
        }
        Word::from_bits(address as u64)
    }

    pub fn con(&mut self, tag: Tag, fields: &[Word]) -> Word {
        if fields.is_empty() {
            return Word::nullary(tag);
        }
        self.object(Header::con(tag, fields.len()), fields.iter().copied())
    }

    #[inline]
    pub fn double(&mut self, value: f64) -> Word {
        let object = self.reserve(Header::DOUBLE);
        object.init_slot(0, Word::from_bits(value.to_bits()));
        object
    }

    pub fn integer(&mut self, value: &BigInt) -> Word {
        let digits = value.iter_u64_digits();
        self.integer_with(value.sign() == Sign::Minus, digits.len(), |room| {
            room.iter_mut().zip(digits).for_each(|(place, digit)| *place = digit);
        })
    }

    /// An integer whose digits, least first, `write` puts in every one of `length` places. It is boxed only if it
    /// must be, so equal integers have the same form.
    #[inline]
    pub fn integer_with(&mut self, negative: bool, length: usize, write: impl FnOnce(&mut [u64])) -> Word {
        let header = |length: usize| Header::new(Kind::BigInt, 0, (length as u64) << 1 | u64::from(negative));
        let (start, object) = (self.next, self.reserve(header(length)));
        // SAFETY: these are the slots just reserved, which nothing else refers to.
        let digits = unsafe { std::slice::from_raw_parts_mut((start + 8) as *mut u64, length) };
        write(digits);
        let length = digits.iter().rposition(|&digit| digit != 0).map_or(0, |last| last + 1);
        let least = i128::from(digits.first().copied().unwrap_or(0));
        let small = i64::try_from(if negative { -least } else { least }).ok().and_then(Word::int);
        if let Some(small) = small.filter(|_| length <= 1) {
            self.next = start;
            return small;
        }
        self.next = start + 8 + 8 * length;
        object.set_header(header(length));
        object
    }

    /// Overwrites a thunk with its value.
    #[inline]
    pub fn update(&mut self, thunk: Word, value: Word) {
        thunk.set_header(Header::INDIRECTION);
        self.set_slot(thunk, 0, value);
    }

    /// The write barrier.
    #[inline]
    pub fn set_slot(&mut self, object: Word, index: usize, value: Word) {
        object.init_slot(index, value);
        if object.address() < self.young_start && self.is_young(value) {
            self.remembered.push(object.slot_address(index));
        }
    }

    #[inline]
    pub fn is_young(&self, word: Word) -> bool {
        word.is_pointer() && word.address() >= self.young_start
    }

    /// Whether an object is in eden, and was allocated after so many bytes had been.
    pub fn is_newer_than(&self, word: Word, allocated_bytes: u64) -> bool {
        let offset = word.address().checked_sub(self.eden.start).filter(|_| word.is_pointer());
        offset.is_some_and(|offset| self.allocated_before + offset as u64 >= allocated_bytes)
    }

    #[inline]
    pub fn is_full(&self) -> bool {
        self.next > self.limit
    }

    /// The bytes allocated since a collection became due.
    pub fn overrun(&self) -> usize {
        self.next.saturating_sub(self.limit)
    }

    /// Changes whenever objects may have moved.
    pub fn collections(&self) -> u64 {
        self.collections
    }

    pub fn allocated_bytes(&self) -> u64 {
        self.allocated_before + self.fresh_bytes() as u64
    }

    /// The bytes allocated since the last collection.
    pub fn fresh_bytes(&self) -> usize {
        self.next - self.eden.start
    }

    /// The bytes that have survived a collection, some of which may have died since.
    pub fn retained_bytes(&self) -> usize {
        self.old[0].used() + self.survivors[0].used()
    }

    /// Starts on an empty eden. It doubles while much survives, which gives objects more time to die. A cache
    /// earns it no room past [`CACHED_EDEN`].
    pub(super) fn reset_eden(&mut self, survived: usize, stack_bytes: usize, cache_bytes: usize, was_full: bool) {
        let size = self.limit - self.eden.start;
        let resized = |grows_at: usize| match survived {
            bytes if bytes > size / grows_at => size * 2,
            bytes if bytes < size / grows_at / 8 => size / 2,
            _ => size,
        };
        let earned = (self.allocated_bytes() / FILLS_BEFORE_GROWTH).min(CACHED_EDEN as u64) as usize;
        let (wanted, in_cache) = (resized(8), resized(128).min(earned));
        // A deep stack is unwound and traced at each collection, so those should be rarer.
        let for_stack = (EDEN_PER_STACK_BYTE * stack_bytes).min(MAX_EDEN_FOR_STACK);
        // After a young collection, what survived may be garbage that grows with eden.
        let [young, all] = [survived, self.retained_bytes()].map(|bytes| bytes.saturating_sub(cache_bytes));
        let most = if was_full { 8 * young } else { 0 }.max(2 * all);
        let size = wanted.min(most).max(in_cache).max(for_stack).clamp(MIN_EDEN, self.max_eden);
        self.allocated_before = self.allocated_bytes();
        self.eden.top = self.next;
        self.reservation.clear(&mut self.eden, 2 * size);
        self.reservation.clear(&mut self.survivors[1], size);
        self.next = self.eden.start;
        self.limit = self.next + size;
    }
}

impl Word {
    /// Fills a reserved object: the counterpart of [`Word::parts`].
    #[inline]
    pub fn init_parts(self, parts: impl IntoIterator<Item = Word>) {
        let first = usize::from(self.header().kind() == Kind::Closure);
        self.init_slot(0, Word::ZERO);
        parts.into_iter().enumerate().for_each(|(index, part)| self.init_slot(first + index, part));
    }
}
