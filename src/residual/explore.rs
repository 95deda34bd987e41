//! Does now all the specialization that calls of a function could ever ask for. Nothing here collects, so words
//! and blocks stay valid throughout.

use super::entry::{afresh, eta_reduce};
use super::fallback::{Fallback, Fallbacks};
use super::flow::Flow;
use super::graph::{Boundary, Node};
use super::rewind::Mark;
use crate::code::{BlockRef, Builder, Exit, Op, Operand, Reg};
use crate::gc::{Kind, Word};
use crate::lang::prim::Prim;
use crate::runtime::{Fault, code_of};
use crate::specialize::{Reader, original};
use hashbrown::{HashMap, HashSet};
use std::collections::VecDeque;
use std::sync::atomic::{AtomicBool, Ordering};

/// The most blocks and constants in one residual program.
pub const MAX_NODES: usize = 1_000_000;
/// About what reading, tidying and printing one of them takes.
const NODE_BYTES: usize = 400;
/// How many closures are specialized, and how many thunks tried. Those beyond are left as they are.
const MAX_CLOSURES: usize = 64;
const MAX_THUNKS: usize = 20_000;
/// How many thunks are tried one inside the other, which is what cuts an endless list short.
const MAX_THUNK_DEPTH: u32 = 32;
/// The steps that a thunk may take. Each one that does not finish halves them.
pub const FIRST_STEPS: u32 = 1 << 23;
const LEAST_STEPS: u32 = 1 << 10;
/// Most thunks need no more than these, and so no [`Mark`].
const QUICK_STEPS: u32 = 1 << 6;
const MAX_RESTARTS: usize = 4;
/// The library's functions that branch on every form that a value can have.
const SHOWING: [&str; 2] = ["showsPrec", "describe"];

pub enum Refusal {
    TooLarge,
    /// A limit of the options, or an interrupt.
    Fault(Box<Fault>),
}

enum Stop {
    Refused(Refusal),
    /// The root calls code that is newer than its own, and so could not be unfolded. This closure can unfold it.
    Restart(Word),
}

#[derive(Clone, Copy)]
struct Visit {
    node: Node,
    /// The thunks of the heap that it is inside.
    depth: u32,
    /// Whether it comes after an arm for an unusual type.
    is_unusual: bool,
}

struct Explorer<'m, 'r> {
    reader: &'m mut Reader<'r>,
    boundary: &'m mut Boundary,
    interrupt: &'m AtomicBool,
    flow: Flow,
    closures: HashSet<Word>,
    thunks: HashSet<Word>,
    /// The blocks that follow the evaluation of a constant.
    waiting_for: HashMap<BlockRef, Word>,
    steps: u32,
    restarts: usize,
    changed: bool,
}

/// Gives a value that is the same as `root`, with no hole within its reach.
pub fn explore(
    reader: &mut Reader,
    root: Word,
    boundary: &mut Boundary,
    interrupt: &AtomicBool,
) -> Result<Word, Refusal> {
    let mut root = eta_reduce(reader, root);
    boundary.outside.remove(&root);
    boundary.fallbacks = Fallbacks::among(&boundary.outside);
    let (flow, closures, thunks, waiting_for, restarts, changed) = Default::default();
    let mut explorer = Explorer {
        reader,
        boundary,
        interrupt,
        flow,
        closures,
        thunks,
        waiting_for,
        steps: FIRST_STEPS,
        restarts,
        changed,
    };
    loop {
        match explorer.walk(root) {
            // Evaluating one constant may change another that the walk has passed.
            Ok(_) if std::mem::take(&mut explorer.changed) => {}
            Ok(blocks) if !explorer.roll_up(&blocks) => break Ok(root),
            Ok(_) => {}
            Err(Stop::Restart(fresh)) => root = fresh,
            Err(Stop::Refused(refusal)) => break Err(refusal),
        }
    }
}

fn fails(block: BlockRef) -> bool {
    block.body().is_some_and(|body| body.ops.iter().any(|op| matches!(op, Op::Prim { prim: Prim::Error, .. })))
}

impl Explorer<'_, '_> {
    /// Breadth first, so that the budgets go to what is nearest the root. A block's constants come before the blocks
    /// that follow it, which can then be specialized to their values. The arms for unusual types come last, or the
    /// usual ones would join their loops, which know less. Gives the blocks that it has met, each with whether
    /// only such an arm leads to it.
    fn walk(&mut self, root: Word) -> Result<Vec<(BlockRef, bool)>, Stop> {
        let mut waiting = VecDeque::from([Visit { node: Node::Constant(root), depth: 0, is_unusual: false }]);
        let (mut unusual, mut seen, mut blocks) = (VecDeque::new(), HashMap::new(), Vec::new());
        (self.flow, self.boundary.dead_arms) = Default::default();
        while let Some(Visit { node, depth, is_unusual }) = waiting.pop_front().or_else(|| unusual.pop_front()) {
            let (node, depth) = match node {
                Node::Constant(word) => {
                    let depth = depth + u32::from(word.is_lazy());
                    let value = self.try_thunk(word.resolved(), depth);
                    self.flow.resolve(word, self.boundary);
                    (Node::Constant(value), depth)
                }
                Node::Code(block) => match self.fallback(self.boundary.code(block)) {
                    Some(fallback) => (Node::Code(self.call_library(block, fallback.function)), 0),
                    None => (Node::Code(self.boundary.code(block)), 0),
                },
            };
            let mut found = Vec::new();
            if self.boundary.contains(node) && seen.try_insert(node, is_unusual).is_ok() {
                self.check_limits(seen.len()).map_err(Stop::Refused)?;
                self.visit(root, node)?;
                self.boundary.for_each_link(node, |node, _| found.push(Visit { node, depth, is_unusual }));
                blocks.extend(if let Node::Code(block) = node { Some((block, is_unusual)) } else { None });
            }
            let revived = self.flow.settle(self.boundary);
            revived.iter().for_each(|&(branch, arm)| self.cut_arms(branch, arm, seen[&Node::Code(branch)]));
            for (branch, arm) in revived.into_iter().filter(|&(branch, arm)| self.boundary.takes(branch, Some(arm))) {
                found.push(Visit { node: Node::Code(arm), depth: 0, is_unusual: seen[&Node::Code(branch)] });
            }
            for visit in found {
                if let Node::Code(block) = visit.node {
                    self.reader.reserve(self.boundary.code(block));
                }
                match visit.node {
                    Node::Code(hole) if self.fallback(hole).is_some_and(|it| !it.replaces_branch) => {
                        unusual.push_back(Visit { is_unusual: true, ..visit })
                    }
                    _ => waiting.push_back(visit),
                }
            }
        }
        Ok(blocks)
    }

    fn visit(&mut self, root: Word, node: Node) -> Result<(), Stop> {
        match node {
            Node::Code(block) => {
                self.fill(block);
                self.revert_if_open(block);
                self.restart(root, block).map_or(Ok(()), |fresh| Err(Stop::Restart(fresh)))?;
                self.flow.add_block(block, self.boundary);
            }
            Node::Constant(word) if word.as_array().is_some_and(|array| array.length() > MAX_NODES) => {
                return Err(Stop::Refused(Refusal::TooLarge));
            }
            Node::Constant(word) => {
                self.specialize(word);
                self.flow.add_constant(word, self.boundary);
            }
        }
        Ok(())
    }

    /// Replaces each first lap of a loop by a call of the loop, and says whether there was any. A loop for
    /// unusual types knows less, and so is no home for the usual ones.
    fn roll_up(&mut self, blocks: &[(BlockRef, bool)]) -> bool {
        let unusual: HashSet<BlockRef> = blocks.iter().filter(|it| it.1).map(|it| it.0).collect();
        for &(block, is_unusual) in blocks {
            if let Some(call) = self.reader.roll_up(block, |wider| is_unusual || !unusual.contains(&wider)) {
                self.stand_in(block, call);
            }
        }
        std::mem::take(&mut self.changed)
    }

    fn stand_in(&mut self, block: BlockRef, other: BlockRef) {
        self.boundary.stand_ins.insert(block, other);
        self.flow.redirect(block, other);
        self.changed = true;
    }

    fn check_limits(&self, nodes: usize) -> Result<(), Refusal> {
        if self.interrupt.swap(false, Ordering::Relaxed) {
            return Err(Refusal::Fault(Box::new(Fault::Interrupted)));
        }
        self.reader.check_limits(nodes * NODE_BYTES + self.flow.bytes()).map_err(Refusal::Fault)?;
        if nodes > MAX_NODES { Err(Refusal::TooLarge) } else { Ok(()) }
    }

    fn fallback(&self, hole: BlockRef) -> Option<Fallback> {
        let next = hole.body().is_none().then(|| Reader::pending(hole).pop())??;
        self.boundary.fallbacks.arms.get(&next).copied()
    }

    /// Where a test for many types may take the arm that calls the library, keeps only that. Once a value has had an
    /// unusual type, no type is the usual one.
    fn cut_arms(&mut self, branch: BlockRef, arm: BlockRef, is_unusual: bool) {
        if self.fallback(arm).is_some_and(|fallback| fallback.replaces_branch || is_unusual) {
            self.changed |= self.boundary.only_arms.insert(branch, arm).is_none();
        }
    }

    fn call_library(&mut self, hole: BlockRef, function: Word) -> BlockRef {
        let call = self.reader.call_anew(hole, function, !Reader::pending(hole).into_iter().any(fails));
        self.stand_in(hole, call);
        call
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
        let makes_text = |block: BlockRef| {
            SHOWING.contains(&&*block.origin.name) && !self.reader.runtime.is_user_source(block.origin.span)
                || fails(block)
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
    /// that, nor name an effect, so such a function is printed as it was before.
    fn revert_if_open(&mut self, block: BlockRef) -> Option<()> {
        block.body()?.ops.iter().find(|op| {
            op.is_effect()
                || matches!(op, Op::Update { .. })
                || op.allocs().iter().any(|alloc| alloc.header.kind() == Kind::Blackhole)
        })?;
        let root = Reader::root_of(block).filter(|root| !self.boundary.stand_ins.contains_key(root))?;
        let (code, captures) = original(root)?;
        let entry = self.reader.runtime.store.block(root.role, root.span, root.origin.clone(), None);
        entry.set_params(root.params().into());
        let args = root.params().iter().map(|reg| reg.word()).chain(captures).map(Operand::from).collect();
        let mut builder = Builder::new(entry, Reg(root.arity() as u32));
        builder.end(Exit::Invoke { block: code, args, then: None });
        builder.finish(&mut self.reader.runtime.store, 0);
        self.stand_in(root, entry);
        Some(())
    }

    fn try_thunk(&mut self, word: Word, depth: u32) -> Word {
        if word.is_lazy() && self.thunks.len() < MAX_THUNKS && self.thunks.insert(word) && depth <= MAX_THUNK_DEPTH {
            self.changed = true;
            let mark = self.reader.evaluate(word, QUICK_STEPS).is_none().then(|| Mark::around(word, self.boundary));
            if let Some(mark) = mark.filter(|_| self.reader.evaluate(word, self.steps).is_none()) {
                mark.rewind(&mut self.reader.runtime.heap);
                self.reader.forget_hoisted();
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
