//! Cheney copying, with indirections and selectors shortened on the way.

use super::heap::Heap;
use super::object::{CodeAddress, Header, Kind};
use super::space::Space;
use super::word::Word;
use std::cell::Cell;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Generations {
    Young,
    All,
}

/// How deep selectors of selectors are followed in one collection.
const SELECTOR_DEPTH: u32 = 16;
/// An object of this size is old after its first collection, which saves a copy.
const LARGE_WORDS: usize = 1 << 17;

/// Starts to load an object that will be copied when the scan reaches its parent.
#[inline(always)]
fn prefetch(_address: u64) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: a prefetch has no effect on the program, whatever the address.
    unsafe {
        std::arch::x86_64::_mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T0 }>(_address as *const i8);
    }
}

/// The spaces whose objects die unless they are copied. The old one is empty in a young collection.
#[derive(Clone, Copy)]
struct Condemned {
    /// No space lies above it.
    eden_start: usize,
    survivors: Space,
    old: Space,
}

impl Condemned {
    #[inline(always)]
    fn holds(&self, word: Word) -> bool {
        let address = word.address();
        word.is_pointer() && (address >= self.eden_start || self.survivors.holds(address) || self.old.holds(address))
    }

    /// `select i (C x1 .. xn) = xi`, along a whole chain. Says whether `first` is now something else.
    #[inline(never)]
    fn shorten(&self, first: Word, depth: u32, selectors: &mut Vec<Word>) -> bool {
        let base = selectors.len();
        let mut word = first;
        while self.holds(word) && word.header().kind() == Kind::Selector {
            let (header, subject, selection) = (word.header(), word.slot(0), word.slot(1));
            // A selector that is met again needs itself, and stays a black hole.
            word.set_header(Header::new(Kind::Blackhole, 2, 0));
            let mut subject = follow(subject);
            if depth > 0 && self.shorten(subject, depth - 1, selectors) {
                subject = follow(subject);
            }
            let Some(field) = subject.select(selection) else {
                word.set_header(header);
                break;
            };
            selectors.push(word);
            word = follow(field);
        }
        let shortened = selectors.len() > base;
        for selector in selectors.drain(base..) {
            if selector == word {
                selector.set_header(Header::new(Kind::Blackhole, 0, 0));
            } else {
                selector.set_header(Header::INDIRECTION);
                selector.init_slot(0, word);
            }
        }
        shortened
    }
}

fn follow(mut word: Word) -> Word {
    while matches!(word.kind(), Some(Kind::Moved | Kind::Indirection)) {
        word = word.slot(0);
    }
    word
}

/// Where objects from eden go, and where older ones go. A scan works on a copy of this, which can stay in registers.
#[derive(Clone, Copy)]
struct Targets {
    young: Space,
    old: Space,
}

impl Space {
    #[inline(always)]
    fn copy(&mut self, word: Word, header: Header) -> Word {
        let (from, to, size) = (word.address() as *const u64, self.top as *mut u64, header.size());
        self.top += 8 * size;
        assert!(self.top <= self.end, "live data outgrew the memory limit between two checks");
        let copy_slot = |index: usize| {
            // SAFETY: the source is an object of `size` words, at least two; the target is free, as just checked.
            let part = unsafe { from.add(index).read() };
            // SAFETY: as above.
            unsafe { to.add(index).write_volatile(part) };
            prefetch(if part & 1 == 0 { part } else { to as u64 });
        };
        // SAFETY: as above.
        unsafe { to.write(header.bits()) };
        copy_slot(1);
        (2..size).for_each(copy_slot);
        leave_for(word, to as usize)
    }

    /// The same for an object that may be long.
    #[inline(always)]
    fn copy_whole(&mut self, word: Word, size: usize) -> Word {
        let to = self.top;
        self.top += 8 * size;
        assert!(self.top <= self.end, "live data outgrew the memory limit between two checks");
        // SAFETY: as in `copy`, and the two are in different spaces.
        unsafe { std::ptr::copy_nonoverlapping(word.address() as *const u64, to as *mut u64, size) };
        leave_for(word, to)
    }
}

/// Marks an object as moved to an address, and gives it there.
#[inline(always)]
fn leave_for(word: Word, address: usize) -> Word {
    let copy = Word::from_bits(address as u64 | word.bits() & Word::TAG_MASK);
    word.set_header(Header::MOVED);
    word.init_slot(0, copy);
    copy
}

impl Targets {
    /// Keeps an object alive, and gives its new place.
    #[inline(always)]
    fn keep(&mut self, mut word: Word, condemned: &Condemned, selectors: &mut Vec<Word>) -> Word {
        while condemned.holds(word) {
            let (header, is_new) = (word.header(), word.address() >= condemned.eden_start);
            let kind = header.kind();
            if kind == Kind::Indirection {
                word = word.slot(0);
            } else if kind == Kind::Moved {
                return word.slot(0);
            } else if header.has_any_length() {
                let size = header.size();
                return if is_new && size < LARGE_WORDS {
                    self.young.copy_whole(word, size)
                } else {
                    self.old.copy_whole(word, size)
                };
            } else if kind != Kind::Selector || !condemned.shorten(word, SELECTOR_DEPTH, selectors) {
                return if is_new { self.young.copy(word, header) } else { self.old.copy(word, header) };
            }
        }
        word
    }
}

/// One collection. Give it every root, let it [`scan`](Self::scan), and [`finish`](Self::finish).
pub struct Collector<'h> {
    heap: &'h mut Heap,
    generations: Generations,
    condemned: Condemned,
    to: Targets,
    young_scanned: usize,
    old_scanned: usize,
    /// The code of each object copied by a full collection, for the caller to trace.
    pub reached_code: Vec<CodeAddress>,
    selectors: Vec<Word>,
    /// An object with this header has only so many of its slots scanned. The rest are *soft*.
    pub softness: Option<(Header, usize)>,
    /// The objects copied with soft slots. The caller must give each of those to `scan_soft`, or overwrite it.
    pub soft: Vec<Word>,
}

impl<'h> Collector<'h> {
    pub fn new(heap: &'h mut Heap, generations: Generations) -> Self {
        let is_full = generations == Generations::All;
        let to = Targets { young: heap.survivors[1], old: heap.old[usize::from(is_full)] };
        let old = heap.old[usize::from(!is_full)];
        let condemned = Condemned { eden_start: heap.eden.start, survivors: heap.survivors[0], old };
        let remembered = std::mem::take(&mut heap.remembered);
        let mut collector = Collector {
            heap,
            generations,
            condemned,
            to,
            young_scanned: to.young.top,
            old_scanned: to.old.top,
            reached_code: Vec::new(),
            selectors: Vec::new(),
            softness: None,
            soft: Vec::new(),
        };
        if !is_full {
            // A slot of an array may be there many times. After the first it has been moved, and is not noted again.
            for slot in remembered {
                // SAFETY: it was remembered in an old object, which has not moved.
                if condemned.holds(unsafe { *slot }) {
                    collector.scan_one_slot(slot, true);
                }
            }
        }
        collector
    }

    pub fn is_young(&self, word: Word) -> bool {
        self.heap.is_young(word)
    }

    pub fn copied_bytes(&self) -> usize {
        self.to.young.used() + self.to.old.used()
    }

    #[inline]
    pub fn root(&mut self, root: &Cell<Word>) {
        root.set(self.keep(root.get()));
    }

    /// Keeps an object alive, and gives its new place.
    #[inline]
    pub fn keep(&mut self, word: Word) -> Word {
        self.to.keep(word, &self.condemned, &mut self.selectors)
    }

    /// A weak reference: where the object is now, if something else has kept it.
    pub fn survivor(&self, word: Word) -> Option<Word> {
        Some(follow(word)).filter(|&word| !self.condemned.holds(word))
    }

    /// The object that `word` stands for, if nothing has kept it so far. Its parts may be read.
    pub fn unclaimed(&self, word: Word) -> Option<Word> {
        Some(follow(word)).filter(|&word| self.condemned.holds(word))
    }

    #[inline(always)]
    fn scan_slot(&mut self, to: &mut Targets, slot: *mut Word, in_old: bool) {
        // SAFETY: the slot is in an object just copied, or was remembered in an old one, which has not moved.
        let before = unsafe { *slot };
        if before.is_pointer() {
            let after = to.keep(before, &self.condemned, &mut self.selectors);
            // SAFETY: as above.
            unsafe { *slot = after };
            if in_old && self.heap.is_young(after) {
                self.heap.remembered.push(slot);
            }
        }
    }

    fn scan_one_slot(&mut self, slot: *mut Word, in_old: bool) {
        let mut to = self.to;
        self.scan_slot(&mut to, slot, in_old);
        self.to = to;
    }

    /// Keeps what a soft slot holds.
    pub fn scan_soft(&mut self, object: Word, index: usize) {
        self.scan_one_slot(object.slot_address(index), !self.heap.is_young(object));
    }

    /// Scans the objects of one target from `address` on, those that it copies there included. Gives their end.
    #[inline(never)]
    fn scan_target<const IS_OLD: bool, const IS_FULL: bool>(&mut self, mut address: usize) -> usize {
        let mut to = self.to;
        while address < if IS_OLD { to.old.top } else { to.young.top } {
            let object = Word::from_bits(address as u64);
            let header = object.header();
            let mut slots = header.words();
            if header.unflagged() == Header::WEAK {
                object.init_slot(0, Word::LOST);
            }
            if IS_FULL {
                self.reached_code.extend(header.code().filter(|code| self.reached_code.last() != Some(code)));
                if let Some((_, firm)) = self.softness.filter(|softness| softness.0 == header) {
                    self.soft.push(object);
                    slots = firm;
                }
            }
            address += 8 * header.size();
            for index in 0..slots {
                self.scan_slot(&mut to, object.slot_address(index), IS_OLD);
            }
        }
        self.to = to;
        address
    }

    /// Keeps everything that the objects kept so far can reach.
    pub fn scan(&mut self) {
        match self.generations {
            Generations::Young => self.scan_targets::<false>(),
            Generations::All => self.scan_targets::<true>(),
        }
    }

    fn scan_targets<const IS_FULL: bool>(&mut self) {
        while self.young_scanned < self.to.young.top || self.old_scanned < self.to.old.top {
            self.old_scanned = self.scan_target::<true, IS_FULL>(self.old_scanned);
            self.young_scanned = self.scan_target::<false, IS_FULL>(self.young_scanned);
        }
    }

    /// `stack_bytes` is the part of the caller's stack that it had to trace, and `cache_bytes` the live data that the
    /// caller could drop. Gives the bytes of young data copied.
    pub fn finish(self, stack_bytes: usize, cache_bytes: usize) -> usize {
        let Collector { heap, to: Targets { young, old }, generations, .. } = self;
        let promoted = if generations == Generations::Young { old.top - heap.old[0].top } else { 0 };
        if generations == Generations::All {
            heap.old = [old, heap.old[0]];
            heap.reservation.clear(&mut heap.old[1], old.used().clamp(4 << 20, 64 << 20));
        } else {
            heap.old[0] = old;
        }
        heap.survivors = [young, heap.survivors[0]];
        heap.collections += 1;
        heap.reset_eden(young.used(), stack_bytes, cache_bytes, generations == Generations::All);
        young.used() + promoted
    }
}

impl Heap {
    /// Checks, just after a collection, that every pointer leads to an object of the kind its tag says, and
    /// that *Remembered* holds. `whole` includes the old space, which is only walkable after a full collection.
    pub fn verify(&self, whole: bool) {
        let remembered: hashbrown::HashSet<_> = self.remembered.iter().copied().collect();
        for space in [self.survivors[0]].into_iter().chain(whole.then_some(self.old[0])) {
            let mut address = space.start;
            while address < space.top {
                let object = Word::from_bits(address as u64);
                for index in 0..object.header().words() {
                    self.verify_word(object.slot(index));
                    let crosses = address < self.young_start && self.is_young(object.slot(index));
                    assert!(!crosses || remembered.contains(&object.slot_address(index)), "a slot was forgotten");
                }
                address += 8 * object.header().size();
            }
        }
    }

    pub fn verify_word(&self, word: Word) {
        assert!(word.as_placeholder().is_none(), "a placeholder escaped into the heap");
        if word.is_pointer() {
            let inside = |space: Space| space.holds(word.address());
            assert!(inside(self.survivors[0]) || inside(self.old[0]), "a pointer dangles");
            assert_ne!(word.header().kind(), Kind::Moved);
            assert_eq!(word.header().pointer_tag(), word.bits() & Word::TAG_MASK, "a pointer has the wrong tag");
        }
    }
}
