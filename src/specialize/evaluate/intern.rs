//! Equal closed objects made while specializing are one object, so that they compare equal, are evaluated once and
//! get hot together. The table is weak, and forgets its older half when full.

use crate::code::BlockRef;
use crate::gc::{Collector, Header, Heap, Word};
use hashbrown::{DefaultHashBuilder, HashSet, HashTable};
use smallvec::SmallVec;
use std::hash::BuildHasher;

/// The size of the table.
const CAPACITY: usize = 1 << 13;

struct Entry {
    header: Header,
    parts: SmallVec<[Word; 4]>,
    object: Word,
}

#[derive(Default)]
pub struct Table {
    entries: Vec<Entry>,
    /// The entries from here on may be young.
    young_from: usize,
    /// Hashes are of addresses, so only the entries before `indexed` are in the index under their present hash.
    index: HashTable<u32>,
    indexed: usize,
    hasher: DefaultHashBuilder,
}

impl Table {
    /// The one object with this header and these parts.
    pub fn object(&mut self, heap: &mut Heap, header: Header, parts: &[Word]) -> Word {
        if self.entries.len() == CAPACITY || self.index.len() > 4 * CAPACITY {
            let dropped = self.entries.len() / 2;
            self.entries.drain(..dropped);
            self.young_from = self.young_from.saturating_sub(dropped);
            self.index.clear();
            self.indexed = 0;
        }
        let Table { entries, index, hasher, .. } = self;
        let hash_of = |entry: &Entry| hasher.hash_one((entry.header, &entry.parts[..]));
        for position in self.indexed..entries.len() {
            index.insert_unique(hash_of(&entries[position]), position as u32, |&at| hash_of(&entries[at as usize]));
        }
        self.indexed = entries.len();
        let is_it = |&&at: &&u32| entries[at as usize].header == header && entries[at as usize].parts[..] == *parts;
        // A collection makes entries equal when it removes indirections. Which is found must not depend on the hashes.
        if let Some(&at) = index.iter_hash(hasher.hash_one((header, parts))).filter(is_it).min() {
            return entries[at as usize].object.resolved();
        }
        let object = heap.object(header, parts.iter().copied());
        entries.push(Entry { header, parts: parts.into(), object });
        object
    }

    /// Makes sure that none of these objects is given out again.
    pub fn withdraw(&mut self, objects: &[Word]) {
        let objects = HashSet::<Word>::from_iter(objects.iter().copied());
        self.entries.retain(|entry| !objects.contains(&entry.object.resolved()));
        self.index.clear();
        (self.indexed, self.young_from) = (0, 0);
    }

    pub fn trace_young(&mut self, collector: &mut Collector) {
        let start = std::mem::replace(&mut self.young_from, self.entries.len());
        self.indexed = self.indexed.min(start);
        for (position, entry) in self.entries.iter_mut().enumerate().skip(start) {
            for word in entry.parts.iter_mut().chain([&mut entry.object]) {
                *word = collector.keep(*word);
                if collector.is_young(*word) {
                    self.young_from = self.young_from.min(position);
                }
            }
        }
    }

    pub fn sweep(&mut self, collector: &Collector, is_live: impl Fn(BlockRef) -> bool) {
        self.entries.retain_mut(|entry| {
            let mut words = entry.parts.iter_mut().chain([&mut entry.object]);
            words.all(|word| collector.survivor(*word).map(|moved| *word = moved).is_some())
                && BlockRef::of(entry.header).is_none_or(&is_live)
        });
        self.index.clear();
        (self.indexed, self.young_from) = (0, 0);
    }
}
