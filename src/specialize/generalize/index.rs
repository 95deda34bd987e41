//! Finds the versions of a large guest that may be at the present place. Each is filed under the rarest of its places.
//! A state that lacks that one is at another.

use crate::gc::Word;
use crate::specialize::state::Words;
use hashbrown::HashMap;

/// Versions are numbered in the order in which they are filed.
#[derive(Default)]
pub struct Index {
    /// Those with no place are under none.
    filed: HashMap<Option<Word>, Vec<usize>>,
    /// How many versions have each place.
    counts: HashMap<Word, usize>,
    pub len: usize,
    /// The count of collections at which one of its places was young, and so may have moved since.
    pub young_at: Option<u64>,
}

impl Index {
    pub fn file(&mut self, places: &Words) {
        places.iter().for_each(|&place| *self.counts.entry(place).or_default() += 1);
        let rarest = places.iter().copied().min_by_key(|place| (self.counts[place], !place.is_pointer()));
        self.filed.entry(rarest).or_default().push(self.len);
        self.len += 1;
    }

    /// Newest first, and at most `most` for each place.
    pub fn find(&self, places: &Words, most: usize) -> Vec<usize> {
        let files = places.iter().copied().map(Some).chain([None]).filter_map(|place| self.filed.get(&place));
        let mut found = Vec::from_iter(files.flat_map(|file| file.iter().rev().take(most).copied()));
        found.sort_unstable_by(|a, b| b.cmp(a));
        found.dedup();
        found
    }
}
