//! fuse: a thunk that only another thunk holds is not allocated with it, but becomes part of its code.
//!
//! `let ys = g xs in let zs = f ys in C zs  =  let zs = (let ys = g xs in f ys) in C zs`
//!
//! The outer one runs at most once, so no sharing is lost. A chain of lazy producers thus becomes one producer, which
//! allocates only what the last of them gives.

use super::Evaluator;
use super::graph::Nodes;
use crate::code::BlockRef;
use crate::gc::{Kind, Word};
use crate::specialize::policy::{FEW, MANY, STEP};
use crate::specialize::state::{Object, Words};
use hashbrown::HashMap;

/// How many references each node has. It is empty unless all that is live is known.
#[derive(Default)]
pub struct References(HashMap<Word, usize>);

impl Evaluator<'_> {
    /// The operands for words that are the only live ones, apart from the stack's. A handler may have a state of its own.
    pub fn last_operands(&mut self, words: &[Word]) -> Words {
        let is_allocated = words.iter().any(|&word| self.graph.virtual_object(self.graph.resolve(word)).is_some());
        if is_allocated && !self.is_under_handler() {
            let mut roots = self.saved_words(&self.stack, true);
            roots.extend(self.graph.slice(&self.contents).iter().chain(words));
            let (nodes, _) = self.graph.reach(&roots, |_| true);
            self.meter.cost += STEP * (nodes.len() / FEW) as i64;
            let objects = nodes.iter().filter_map(|&node| self.graph.virtual_object(node));
            let words = objects.flat_map(|object| self.graph.slice(&object.parts)).chain(&roots);
            for word in words.map(|&word| self.graph.resolve(word)).filter(|word| word.as_placeholder().is_some()) {
                *self.references.0.entry(word).or_default() += 1;
            }
        }
        let operands = self.operands_as_they_are(words);
        self.references.0.clear();
        operands
    }

    /// The thunks that nothing leads to but these captures of one thunk.
    pub fn thunks_owned_by(&self, captures: &[Word]) -> Nodes {
        let (mut pending, mut owned) = (Nodes::from_slice(captures), Nodes::new());
        let may_move = |code: BlockRef| self.may_copy(code) && !code.hides.get() && !self.serves_aging(code);
        while let Some(word) = pending.pop().map(|it| self.graph.resolve(it)).filter(|_| owned.len() < MANY) {
            let is_alone = |it: &&Object| it.home.is_none() && self.references.0.get(&word) == Some(&1);
            let Some(object) = self.graph.virtual_object(word).filter(is_alone) else { continue };
            let moves = object.header.kind() == Kind::Thunk && BlockRef::of(object.header).is_some_and(may_move);
            owned.extend(moves.then_some(word));
            if moves || !object.is_unique() {
                pending.extend_from_slice(self.graph.slice(&object.parts));
            }
        }
        owned
    }
}
