//! The *contents*: what some elements of small arrays in the heap are known to hold. They are part of the state.
//!
//! A store to such an element is *pending*: it changes only the contents, so its value stays virtual, and a later store
//! replaces it. It is written as code before anything else can look: a return, a call that may have effects, an access
//! that may be to the same element. A failure looks too, so a rescue takes the pending stores with it.
//!
//! With `unsafePerformIO` any thunk may look, so a program that imports it has no contents.

use super::Evaluator;
use crate::code::BlockRef;
use crate::gc::{Array, Word};
use crate::specialize::generalize::evidence::plain;
use crate::specialize::policy::MANY;
use crate::specialize::state::{Frame, State, Words};

/// One element of the contents. Among the words of a state it is three: the last is the value.
#[derive(Clone, Copy)]
pub struct Content {
    pub array: Array,
    pub position: usize,
    pub value: Word,
    pub is_pending: bool,
}

impl Content {
    const WORDS: usize = 3;

    pub fn all_in(words: &[Word]) -> impl Iterator<Item = Content> + '_ {
        words.chunks(Content::WORDS).map(|entry| {
            let (array, index) = entry[0].as_array().zip(plain(entry[1]).as_int()).expect("`words` wrote them");
            Content { array, position: index.max(!index) as usize, value: entry[2], is_pending: index < 0 }
        })
    }

    /// Which of the words of some contents are values.
    pub fn values_in(words: &std::ops::Range<u32>) -> impl Iterator<Item = u32> + use<> {
        words.clone().skip(Content::WORDS - 1).step_by(Content::WORDS)
    }

    pub fn of(state: &State) -> Vec<Content> {
        Content::all_in(&Words::from_iter(state.words_in(&state.contents))).collect()
    }

    pub fn words(self) -> [Word; Content::WORDS] {
        let index = self.position as i64;
        [self.array.word(), Word::small(if self.is_pending { !index } else { index }), self.value]
    }

    pub fn is_at(&self, array: Array, position: usize) -> bool {
        (self.array, self.position) == (array, position)
    }
}

/// Only code that names `IO'World` or a primitive on arrays has effects. Specialized code may be a copy of such, and
/// of code that is not written yet nothing is known.
pub fn may_have_effects(block: BlockRef) -> bool {
    block.origin.effectful.get() || block.is_specialized() || block.body().is_none()
}

impl Evaluator<'_> {
    fn all_contents(&self) -> impl Iterator<Item = Content> + '_ {
        Content::all_in(self.graph.slice(&self.contents))
    }

    fn set_contents(&mut self, contents: Vec<Content>) {
        self.contents = self.graph.store(contents.into_iter().flat_map(Content::words));
    }

    pub fn content(&self, array: Array, position: usize) -> Option<Content> {
        self.all_contents().find(|it| it.is_at(array, position))
    }

    #[inline]
    pub fn has_pending_stores(&self) -> bool {
        !self.contents.is_empty() && self.all_contents().any(|it| it.is_pending)
    }

    /// Whether the contents belong to the top `count` frames: those may load or store, or nothing else is left to.
    pub fn passes_contents(&self, count: usize) -> bool {
        let passes_world = |frame: &Frame| self.graph.slice(&frame.words).contains(&self.runtime.effects.world);
        let mut top = self.stack[self.stack.len() - count..].iter();
        !self.contents.is_empty()
            && (top.any(|frame| may_have_effects(frame.block) || passes_world(frame))
                || count == self.stack.len() && self.has_pending_stores())
    }

    /// Says whether it is one that can be remembered.
    pub fn remember(&mut self, content: Content) -> bool {
        let mut all = Vec::from_iter(self.all_contents());
        match all.iter().position(|it| it.is_at(content.array, content.position)) {
            Some(at) => all[at] = content,
            None if content.array.length().max(all.len()) > MANY || self.runtime.program.has_hidden_effects() => {
                return false;
            }
            None => all.push(content),
        }
        if content.is_pending {
            self.outdate_rescue();
        }
        self.set_contents(all);
        true
    }

    /// Writes those of the pending stores that pass a test, and says whether there were any.
    pub fn write_stores(&mut self, is_due: impl Fn(&Content) -> bool) -> bool {
        let due = Vec::from_iter(self.all_contents().filter(|it| it.is_pending && is_due(it)));
        for &content in &due {
            self.remember(Content { is_pending: false, ..content });
            self.outdate_rescue();
            self.emit_store(content.array, content.position, content.value);
        }
        !due.is_empty()
    }

    /// The same for those that the code for a state does not take over.
    pub fn write_stores_for(&mut self, target: &State) -> bool {
        let theirs = Content::of(target);
        self.write_stores(|own| !theirs.iter().any(|it| it.is_pending && it.is_at(own.array, own.position)))
    }

    /// Leaves the elements of the arrays that pass a test to the heap.
    pub fn forget_contents(&mut self, is_lost: impl Fn(Array) -> bool) {
        if !self.contents.is_empty() {
            self.write_stores(|it| is_lost(it.array));
            self.set_contents(self.all_contents().filter(|it| !is_lost(it.array)).collect());
        }
    }
}
