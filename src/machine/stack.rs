//! The one explicit stack. A frame is the saved parameters of a block, then the block.

use crate::code::BlockRef;
use crate::gc::Word;

#[derive(Clone, Copy, Default)]
pub struct Floor(usize);

#[derive(Default)]
pub struct Stack {
    words: Vec<Word>,
    /// No word below this is young, so a deep stack is not scanned again and again.
    old_below: usize,
    /// The frames below this lie under native frames, and are out of sight until those are gone.
    floor: Floor,
}

impl Stack {
    /// Pushes a frame for `then`, given all its parameters but the first.
    #[inline]
    pub fn push(&mut self, then: BlockRef, saved: impl Iterator<Item = Word>) {
        if then.is_idempotent.get() && self.words[self.floor.0..].last() == Some(&then.frame_word()) {
            return;
        }
        saved.for_each(|word| self.words.push(word));
        self.words.push(then.frame_word());
    }

    #[inline]
    pub fn top(&self) -> Option<(BlockRef, &[Word])> {
        self.frames().next()
    }

    /// Drops the top frame, which saves this many words.
    #[inline]
    pub fn pop(&mut self, saved: usize) {
        self.words.truncate(self.words.len() - saved - 1);
        self.old_below = self.old_below.min(self.words.len());
    }

    /// From the top down.
    #[inline]
    pub fn frames(&self) -> impl Iterator<Item = (BlockRef, &[Word])> {
        let mut rest = &self.words[self.floor.0..];
        std::iter::from_fn(move || {
            let (&top, below) = rest.split_last()?;
            let block = BlockRef::from_frame_word(top);
            let saved;
            (rest, saved) = below.split_at(below.len() + 1 - block.params().len());
            Some((block, saved))
        })
    }

    /// Hides all present frames, and gives the floor to go back to.
    #[inline]
    pub fn raise_floor(&mut self) -> Floor {
        std::mem::replace(&mut self.floor, Floor(self.words.len()))
    }

    /// Drops the frames in sight, and shows those down to an earlier floor.
    #[inline]
    pub fn lower_floor(&mut self, floor: Floor) {
        self.words.truncate(std::mem::replace(&mut self.floor, floor).0);
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&self.words[..])
    }

    /// The part that a young collection traces.
    pub fn young_bytes(&self) -> usize {
        size_of_val(&self.words[self.old_below..])
    }

    pub fn clear(&mut self) {
        *self = Stack::default();
    }

    /// Replaces each word that may be young, or each of `all`. `keep` also says whether the new word is young.
    pub fn trace(&mut self, all: bool, mut keep: impl FnMut(Word) -> (Word, bool)) {
        let start = if all { 0 } else { self.old_below };
        self.old_below = self.words.len();
        for (index, word) in self.words.iter_mut().enumerate().skip(start) {
            let young;
            (*word, young) = keep(*word);
            if young {
                self.old_below = self.old_below.min(index);
            }
        }
        if all {
            self.words.shrink_to(4 * self.words.len() + (1 << 16));
        }
    }
}
