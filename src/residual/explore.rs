//! Does now all the specialization that calls of a function could ever ask for. Nothing here collects, so words
//! and blocks stay valid throughout.

use super::graph::{Boundary, Node};
use crate::gc::Word;
use crate::machine::Machine;
use hashbrown::HashSet;
use std::collections::VecDeque;

/// The most blocks and constants in one residual program.
pub const MAX_NODES: usize = 1_000_000;
/// How many closures are specialized, and how many thunks tried. Those beyond are left as they are.
const MAX_CLOSURES: usize = 64;
const MAX_THUNKS: usize = 20_000;
/// How many thunks are tried one inside the other, which is what cuts an endless list short.
const MAX_THUNK_DEPTH: u32 = 64;
/// The steps that a thunk may take. Each one that does not finish halves them.
const FIRST_STEPS: u32 = 1 << 23;
const LEAST_STEPS: u32 = 1 << 10;

pub struct TooLarge;

struct Explorer<'m> {
    machine: &'m mut Machine,
    closures: HashSet<Word>,
    thunks: HashSet<Word>,
    steps: u32,
    changed: bool,
}

/// Leaves no hole within reach of `root`.
pub fn explore(machine: &mut Machine, root: Word, boundary: &Boundary) -> Result<(), TooLarge> {
    let (closures, thunks) = Default::default();
    let mut explorer = Explorer { machine, closures, thunks, steps: FIRST_STEPS, changed: true };
    // Evaluating one constant may change another that the walk has passed.
    while std::mem::take(&mut explorer.changed) {
        explorer.walk(root, boundary)?;
    }
    Ok(())
}

impl Explorer<'_> {
    /// Breadth first, so that the budgets go to what is nearest the root. A block's constants come before the blocks
    /// that follow it, which can then be specialized to their values.
    fn walk(&mut self, root: Word, boundary: &Boundary) -> Result<(), TooLarge> {
        let mut waiting = VecDeque::from([(Node::Constant(root), 0)]);
        let mut seen = HashSet::new();
        while let Some((node, mut depth)) = waiting.pop_front() {
            let node = match node {
                Node::Constant(word) => {
                    depth += u32::from(word.is_lazy());
                    Node::Constant(self.evaluate(word.resolved(), depth))
                }
                code => code,
            };
            if !boundary.contains(node) || !seen.insert(node) {
                continue;
            }
            if seen.len() > MAX_NODES {
                return Err(TooLarge);
            }
            match node {
                Node::Code(block) if block.body().is_none() => {
                    self.machine.fill(block);
                    self.changed = true;
                }
                Node::Code(_) => {}
                Node::Constant(word) => self.specialize(word),
            }
            let depth = if let Node::Code(_) = node { 0 } else { depth };
            node.for_each_link(|next, _| waiting.push_back((next, depth)));
        }
        Ok(())
    }

    fn evaluate(&mut self, word: Word, depth: u32) -> Word {
        if word.is_lazy() && self.thunks.len() < MAX_THUNKS && self.thunks.insert(word) && depth <= MAX_THUNK_DEPTH {
            self.changed = true;
            if !self.machine.speculate(word, self.steps) {
                self.steps = LEAST_STEPS.max(self.steps / 2);
            }
        }
        word.resolved()
    }

    fn specialize(&mut self, word: Word) {
        if word.is_closure() && self.closures.len() < MAX_CLOSURES && self.closures.insert(word) {
            self.changed = true;
            self.machine.specialize_on_request(word);
        }
    }
}
