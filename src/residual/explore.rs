//! Does now all the specialization that calls of a function could ever ask for. Nothing here collects, so words
//! and blocks stay valid throughout.

use super::entry::{afresh, eta_reduce};
use super::graph::{Boundary, Node};
use crate::code::{BlockRef, Builder, Exit, Op, Operand, Reg};
use crate::gc::{Kind, Word};
use crate::lang::prim::Prim;
use crate::runtime::code_of;
use crate::specialize::{Reader, original};
use hashbrown::{HashMap, HashSet};
use std::collections::VecDeque;

/// The most blocks and constants in one residual program.
pub const MAX_NODES: usize = 1_000_000;
/// How many closures are specialized, and how many thunks tried. Those beyond are left as they are.
const MAX_CLOSURES: usize = 64;
const MAX_THUNKS: usize = 20_000;
/// How many thunks are tried one inside the other, which is what cuts an endless list short.
const MAX_THUNK_DEPTH: u32 = 32;
/// The steps that a thunk may take. Each one that does not finish halves them.
pub const FIRST_STEPS: u32 = 1 << 23;
const LEAST_STEPS: u32 = 1 << 10;
const MAX_RESTARTS: usize = 4;
/// The library's functions that branch on every form that a value can have.
const SHOWING: [&str; 2] = ["showsPrec", "describe"];

pub struct TooLarge;

enum Stop {
    TooLarge,
    /// The root calls code that is newer than its own, and so could not be unfolded. This closure can unfold it.
    Restart(Word),
}

struct Explorer<'m, 'r> {
    reader: &'m mut Reader<'r>,
    boundary: &'m mut Boundary,
    closures: HashSet<Word>,
    thunks: HashSet<Word>,
    /// The blocks that follow the evaluation of a constant.
    waiting_for: HashMap<BlockRef, Word>,
    steps: u32,
    restarts: usize,
    changed: bool,
}

/// Gives a value that is the same as `root`, with no hole within its reach.
pub fn explore(reader: &mut Reader, root: Word, boundary: &mut Boundary) -> Result<Word, TooLarge> {
    let mut root = eta_reduce(reader, root);
    boundary.outside.remove(&root);
    let (closures, thunks, waiting_for, restarts, changed) = Default::default();
    let mut explorer =
        Explorer { reader, boundary, closures, thunks, waiting_for, steps: FIRST_STEPS, restarts, changed };
    loop {
        match explorer.walk(root) {
            // Evaluating one constant may change another that the walk has passed.
            Ok(()) if std::mem::take(&mut explorer.changed) => {}
            Ok(()) => break Ok(root),
            Err(Stop::Restart(fresh)) => root = fresh,
            Err(Stop::TooLarge) => break Err(TooLarge),
        }
    }
}

impl Explorer<'_, '_> {
    /// Breadth first, so that the budgets go to what is nearest the root. A block's constants come before the blocks
    /// that follow it, which can then be specialized to their values.
    fn walk(&mut self, root: Word) -> Result<(), Stop> {
        let mut waiting = VecDeque::from([(Node::Constant(root), 0)]);
        let mut seen = HashSet::new();
        while let Some((node, depth)) = waiting.pop_front() {
            let (node, depth) = match node {
                Node::Constant(word) => {
                    let depth = depth + u32::from(word.is_lazy());
                    (Node::Constant(self.try_thunk(word.resolved(), depth)), depth)
                }
                code => (code, 0),
            };
            if !self.boundary.contains(node) || !seen.insert(node) {
                continue;
            }
            if seen.len() > MAX_NODES {
                return Err(Stop::TooLarge);
            }
            match node {
                Node::Code(block) => {
                    self.fill(block);
                    self.revert_if_open(block);
                    self.restart(root, block).map_or(Ok(()), |fresh| Err(Stop::Restart(fresh)))?;
                }
                Node::Constant(word) => self.specialize(word),
            }
            self.boundary.for_each_link(node, |next, _| waiting.push_back((next, depth)));
        }
        Ok(())
    }

    fn fill(&mut self, block: BlockRef) {
        if block.body().is_none() {
            // Code that unfolds would wait for an unevaluated constant again. Other code takes it as unknown.
            let is_waiting = self.waiting_for.get(&block).is_some_and(|constant| constant.resolved().is_lazy());
            self.reader.fill(block, !is_waiting && !self.only_makes_text(block));
            self.changed = true;
        }
        if let Some(Exit::Eval { value, then: Some(then) }) = block.body().map(|body| &body.exit) {
            self.waiting_for.extend(value.reg().is_none().then(|| (*then, value.word())));
        }
    }

    /// Whether a hole is inside `show` of something unknown, or the message of an `error`: much code, for no gain.
    fn only_makes_text(&self, hole: BlockRef) -> bool {
        let fails = |op: &Op| matches!(op, Op::Prim { prim: Prim::Error, .. });
        let makes_text = |block: BlockRef| {
            SHOWING.contains(&&*block.origin.name) && !self.reader.runtime.is_user_source(block.origin.span)
                || block.body().is_some_and(|body| body.ops.iter().any(fails))
        };
        Reader::pending(hole).into_iter().any(makes_text)
    }

    fn restart(&mut self, root: Word, block: BlockRef) -> Option<Word> {
        let (callee, args) = match &block.body()?.exit {
            Exit::Call { callee, args, .. } if callee.word().resolved().is_closure() => {
                (code_of(callee.word().resolved()), args)
            }
            Exit::Invoke { block, args, .. } => (*block, args),
            _ => return None,
        };
        let is_told = args.iter().any(|arg| arg.word().is_pointer() && !arg.word().resolved().is_number());
        (is_told
            && root.is_closure()
            && Reader::is_too_old(code_of(root), block, callee)
            && self.restarts < MAX_RESTARTS)
            .then_some(())?;
        self.restarts += 1;
        afresh(self.reader, root)
    }

    /// Specialized code may allocate a thunk that is already being evaluated, and update it later. Source cannot say
    /// that, so such a function is printed as it was before.
    fn revert_if_open(&mut self, block: BlockRef) -> Option<()> {
        block.body()?.ops.iter().find(|op| {
            matches!(op, Op::Update { .. }) || op.allocs().iter().any(|alloc| alloc.header.kind() == Kind::Blackhole)
        })?;
        let root = Reader::root_of(block).filter(|root| !self.boundary.reverted.contains_key(root))?;
        let (code, captures) = original(root)?;
        let entry = self.reader.runtime.store.block(root.role, root.span, root.origin.clone(), None);
        entry.set_params(root.params().into());
        let args = root.params().iter().map(|reg| reg.word()).chain(captures).map(Operand::from).collect();
        let mut builder = Builder::new(entry, Reg(root.arity() as u32));
        builder.end(Exit::Invoke { block: code, args, then: None });
        builder.finish(&mut self.reader.runtime.store, 0);
        self.boundary.reverted.insert(root, entry);
        self.changed = true;
        Some(())
    }

    fn try_thunk(&mut self, word: Word, depth: u32) -> Word {
        if word.is_lazy() && self.thunks.len() < MAX_THUNKS && self.thunks.insert(word) && depth <= MAX_THUNK_DEPTH {
            self.changed = true;
            if self.reader.evaluate(word, self.steps).is_none() {
                self.steps = LEAST_STEPS.max(self.steps / 2);
            }
        }
        word.resolved()
    }

    fn specialize(&mut self, word: Word) {
        if word.is_closure() && self.closures.len() < MAX_CLOSURES && self.closures.insert(word) {
            self.changed = true;
            self.reader.specialize(word);
        }
    }
}
