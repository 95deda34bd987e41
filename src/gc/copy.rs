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

/// Starts to load an object that will be copied when the scan reaches its parent.
#[inline(always)]
fn prefetch(_address: u64) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: a prefetch has no effect on the program, whatever the address.
    unsafe {
        std::arch::x86_64::_mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T0 }>(_address as *const i8);
    }
}

/// One collection. Give it every root, let it [`scan`](Self::scan), and [`finish`](Self::finish).
pub struct Collector<'h> {
    heap: &'h mut Heap,
    generations: Generations,
    /// Where objects from eden go, and where older ones go.
    young: Space,
    old: Space,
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
        let young = heap.survivors[1];
        let old = heap.old[usize::from(generations == Generations::All)];
        let remembered = std::mem::take(&mut heap.remembered);
        let mut collector = Collector {
            heap,
            generations,
            young,
            old,
            young_scanned: young.top,
            old_scanned: old.top,
            reached_code: Vec::new(),
            selectors: Vec::new(),
            softness: None,
            soft: Vec::new(),
        };
        if generations == Generations::Young {
            // A slot of an array may be there many times. After the first it has been moved, and is not noted again.
            for slot in remembered {
                // SAFETY: it was remembered in an old object, which has not moved.
                if collector.is_condemned(unsafe { *slot }) {
                    collector.scan_slot(slot, true);
                }
            }
        }
        collector
    }

    /// Whether this points to an object that dies unless it is copied.
    #[inline]
    fn is_condemned(&self, word: Word) -> bool {
        word.is_pointer() && !self.old.contains(word.address()) && !self.young.contains(word.address())
    }

    pub fn is_young(&self, word: Word) -> bool {
        self.heap.is_young(word)
    }

    pub fn copied_bytes(&self) -> usize {
        self.young.used() + self.old.used()
    }

    #[inline]
    pub fn root(&mut self, root: &Cell<Word>) {
        root.set(self.keep(root.get()));
    }

    /// Keeps an object alive, and gives its new place.
    #[inline]
    pub fn keep(&mut self, mut word: Word) -> Word {
        while self.is_condemned(word) {
            let header = word.header();
            match header.kind() {
                Kind::Moved => return word.slot(0),
                Kind::Indirection => word = word.slot(0),
                Kind::Selector if self.shorten(word, SELECTOR_DEPTH) => {}
                _ => return self.copy(word, header),
            }
        }
        word
    }

    /// A weak reference: where the object is now, if something else has kept it.
    pub fn survivor(&self, word: Word) -> Option<Word> {
        Some(self.follow(word)).filter(|&word| !self.is_condemned(word))
    }

    /// The object that `word` stands for, if nothing has kept it so far. Its parts may be read.
    pub fn unclaimed(&self, word: Word) -> Option<Word> {
        Some(self.follow(word)).filter(|&word| self.is_condemned(word))
    }

    fn follow(&self, mut word: Word) -> Word {
        while matches!(word.kind(), Some(Kind::Moved | Kind::Indirection)) {
            word = word.slot(0);
        }
        word
    }

    #[inline]
    fn copy(&mut self, word: Word, header: Header) -> Word {
        let space = if word.address() >= self.heap.eden.start { &mut self.young } else { &mut self.old };
        let (to, size) = (space.top as *mut u64, header.size());
        space.top += 8 * size;
        assert!(space.top <= space.end, "live data outgrew the memory limit between two checks");
        let from = word.address() as *const u64;
        // SAFETY: the source is an object of `size` words, at least two; the target is free, as just checked.
        unsafe {
            to.write(header.bits());
            for index in 1..size {
                let part = from.add(index).read();
                to.add(index).write_volatile(part);
                prefetch(if part & 1 == 0 { part } else { to as u64 });
            }
        }
        let copy = Word::from_bits(to as u64 | word.bits() & Word::TAG_MASK);
        word.set_header(Header::MOVED);
        word.init_slot(0, copy);
        copy
    }

    /// `select i (C x1 .. xn) = xi`, along a whole chain. Says whether `first` is now something else.
    #[inline(never)]
    fn shorten(&mut self, first: Word, depth: u32) -> bool {
        let base = self.selectors.len();
        let mut word = first;
        while self.is_condemned(word) && word.header().kind() == Kind::Selector {
            let (header, subject, selection) = (word.header(), word.slot(0), word.slot(1));
            // A selector that is met again needs itself, and stays a black hole.
            word.set_header(Header::new(Kind::Blackhole, 2, 0));
            let mut subject = self.follow(subject);
            if depth > 0 && self.shorten(subject, depth - 1) {
                subject = self.follow(subject);
            }
            let Some(field) = subject.select(selection) else {
                word.set_header(header);
                break;
            };
            self.selectors.push(word);
            word = self.follow(field);
        }
        let shortened = self.selectors.len() > base;
        for selector in self.selectors.drain(base..) {
            if selector == word {
                selector.set_header(Header::new(Kind::Blackhole, 0, 0));
            } else {
                selector.set_header(Header::INDIRECTION);
                selector.init_slot(0, word);
            }
        }
        shortened
    }

    #[inline]
    fn scan_slot(&mut self, slot: *mut Word, in_old: bool) {
        // SAFETY: the slot is in an object just copied, or was remembered in an old one, which has not moved.
        let before = unsafe { *slot };
        if before.is_pointer() {
            let after = self.keep(before);
            // SAFETY: as above.
            unsafe { *slot = after };
            if in_old && self.heap.is_young(after) {
                self.heap.remembered.push(slot);
            }
        }
    }

    /// Scans the object at `address`, and gives the address of the next.
    #[inline]
    fn scan_object(&mut self, address: usize, in_old: bool) -> usize {
        let object = Word::from_bits(address as u64);
        let header = object.header();
        let mut slots = header.words();
        if self.generations == Generations::All {
            self.reached_code.extend(header.code().filter(|code| self.reached_code.last() != Some(code)));
            if let Some((_, firm)) = self.softness.filter(|softness| softness.0 == header) {
                self.soft.push(object);
                slots = firm;
            }
        }
        for index in 0..slots {
            self.scan_slot(object.slot_address(index), in_old);
        }
        address + 8 * header.size()
    }

    /// Keeps what a soft slot holds.
    pub fn scan_soft(&mut self, object: Word, index: usize) {
        self.scan_slot(object.slot_address(index), !self.heap.is_young(object));
    }

    /// Keeps everything that the objects kept so far can reach.
    pub fn scan(&mut self) {
        while self.young_scanned < self.young.top || self.old_scanned < self.old.top {
            while self.old_scanned < self.old.top {
                self.old_scanned = self.scan_object(self.old_scanned, true);
            }
            while self.young_scanned < self.young.top {
                self.young_scanned = self.scan_object(self.young_scanned, false);
            }
        }
    }

    /// `stack_bytes` is the part of the caller's stack that it had to trace, and `cache_bytes` the live data that the
    /// caller could drop. Gives the bytes of young data copied.
    pub fn finish(self, stack_bytes: usize, cache_bytes: usize) -> usize {
        let Collector { heap, young, old, generations, .. } = self;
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
            let inside = |space: Space| (space.start..space.top).contains(&word.address());
            assert!(inside(self.survivors[0]) || inside(self.old[0]), "a pointer dangles");
            assert_ne!(word.header().kind(), Kind::Moved);
            assert_eq!(word.header().pointer_tag(), word.bits() & Word::TAG_MASK, "a pointer has the wrong tag");
        }
    }
}
