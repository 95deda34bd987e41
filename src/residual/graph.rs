//! The blocks and constants that a value reaches, and where in an expression tree each block belongs.
//!
//! A block that is only reached in tail position from within one function goes under its immediate dominator.

use super::fallback::Fallbacks;
use crate::code::{BlockRef, Exit, Op};
use crate::gc::{Kind, Word};
use hashbrown::{HashMap, HashSet};
use std::collections::VecDeque;
use std::rc::Rc;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Node {
    Code(BlockRef),
    /// Never an indirection.
    Constant(Word),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Link {
    /// The block gives the result of the one that names it.
    Tail,
    Nested,
}

impl Node {
    /// Visits constants before blocks.
    pub fn for_each_link(self, mut visit: impl FnMut(Node, Link)) {
        let mut constant = |word: Word| {
            if word.is_pointer() && !word.resolved().is_number() && word.resolved().is_pointer() {
                visit(Node::Constant(word.resolved()), Link::Nested);
            }
        };
        match self {
            Node::Constant(word) if !word.is_pointer() || word.is_number() => {}
            Node::Constant(word) if let Some(array) = word.as_array() => array.words().for_each(constant),
            Node::Constant(word) => {
                word.parts().for_each(constant);
                BlockRef::of(word.header()).into_iter().for_each(|code| visit(Node::Code(code), Link::Nested));
            }
            Node::Code(block) => {
                let Some(body) = block.body() else { return };
                // A guard only finds a shorter way to what the code behind it does.
                if let Exit::Match { miss, .. } = &body.exit {
                    return visit(Node::Code(miss.get()), Link::Tail);
                }
                body.for_each_operand(|operand| constant(operand.word()));
                let made = body.ops.iter().flat_map(Op::allocs).filter_map(|alloc| BlockRef::of(alloc.header));
                made.for_each(|code| visit(Node::Code(code), Link::Nested));
                if let Exit::Invoke { block, then: Some(then), .. } = body.exit {
                    visit(Node::Code(block), Link::Nested);
                    visit(Node::Code(then), Link::Tail);
                } else {
                    body.exit.for_each_block(|next| visit(Node::Code(next), Link::Tail));
                }
            }
        }
    }
}

/// A function that is named and not looked into.
pub struct Outsider {
    pub name: Rc<str>,
    /// Whether its code takes the place of the call before the arguments that the source gives it.
    pub takes_site: bool,
}

/// Where a walk stops.
#[derive(Default)]
pub struct Boundary {
    pub outside: HashMap<Word, Outsider>,
    pub fallbacks: Fallbacks,
    /// What to read in place of a block that no term can express, or that would say too much. It has the same
    /// parameters and the same result.
    pub stand_ins: HashMap<BlockRef, BlockRef>,
    /// The branches of which one arm is right for any value, each with that arm.
    pub only_arms: HashMap<BlockRef, BlockRef>,
    /// The arms that no value takes, each after its branch. `None` stands for the failure to match any.
    /// What follows the evaluation of a constant counts as its one arm.
    pub dead_arms: HashSet<(BlockRef, Option<BlockRef>)>,
    pub enters_thunks: bool,
    pub max_nodes: usize,
}

impl Boundary {
    pub fn code(&self, block: BlockRef) -> BlockRef {
        self.stand_ins.get(&block).copied().unwrap_or(block)
    }

    pub fn for_each_link(&self, node: Node, mut visit: impl FnMut(Node, Link)) {
        let is_cut = |arm| matches!(node, Node::Code(branch) if !self.takes(branch, Some(arm)));
        node.for_each_link(|next, link| match next {
            Node::Code(block) if link == Link::Tail && is_cut(block) => {}
            Node::Code(block) => visit(Node::Code(self.code(block)), link),
            constant => visit(constant, link),
        });
    }

    /// Whether a block may go on to this one, or with `None` fail to match.
    pub fn takes(&self, block: BlockRef, next: Option<BlockRef>) -> bool {
        self.only_arms.get(&block).map_or(!self.dead_arms.contains(&(block, next)), |&only| next == Some(only))
    }

    /// The arm that a block always ends in, if that needs no field.
    pub fn sure_arm(&self, block: BlockRef) -> Option<BlockRef> {
        let Exit::Switch { arms, default, .. } = &block.body()?.exit else { return None };
        let ways = arms.iter().map(|arm| (Some(arm.block), arm.fields.is_empty())).chain([(*default, true)]);
        let mut taken = ways.filter(|way| self.takes(block, way.0));
        self.only_arms.get(&block).copied().or_else(|| taken.next().filter(|way| way.1 && taken.next().is_none())?.0)
    }

    pub fn contains(&self, node: Node) -> bool {
        if let Node::Constant(word) = node { self.enters(word) } else { true }
    }

    pub fn enters(&self, word: Word) -> bool {
        let is_closed = word.kind() == Some(Kind::Blackhole) || word.is_lazy() && !self.enters_thunks;
        !is_closed && !self.outside.contains_key(&word)
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Placement {
    /// At the one place that names it.
    Inline,
    /// A local function at the one place that names it from outside itself.
    NestedLoop,
    /// A local function under its immediate dominator.
    Join {
        is_loop: bool,
    },
    TopLevel,
}

/// The local functions to define before the exit of one block. Each calls only earlier ones, unless `is_tangled`.
#[derive(Default)]
pub struct Joins {
    pub blocks: Vec<BlockRef>,
    pub is_tangled: bool,
}

#[derive(Default)]
pub struct Graph {
    pub constants: HashSet<Word>,
    pub placements: HashMap<BlockRef, Placement>,
    pub joins: HashMap<BlockRef, Joins>,
}

/// The links to one block.
#[derive(Default)]
struct Arrivals {
    tail: Vec<BlockRef>,
    nested: usize,
}

impl Graph {
    pub fn new(root: Word, boundary: &Boundary) -> Graph {
        let mut graph = Graph::default();
        let mut arrivals: HashMap<BlockRef, Arrivals> = HashMap::new();
        let (mut waiting, mut seen) = (VecDeque::from([Node::Constant(root)]), HashSet::new());
        let mut blocks = Vec::new();
        while let Some(node) = waiting.pop_front().filter(|_| seen.len() < boundary.max_nodes) {
            if !boundary.contains(node) || !seen.insert(node) {
                continue;
            }
            match node {
                Node::Code(block) => blocks.push(block),
                Node::Constant(word) => _ = graph.constants.insert(word),
            }
            boundary.for_each_link(node, |next, link| {
                waiting.push_back(next);
                match (node, next, link) {
                    (Node::Code(from), Node::Code(to), Link::Tail) => arrivals.entry(to).or_default().tail.push(from),
                    (_, Node::Code(to), _) => arrivals.entry(to).or_default().nested += 1,
                    _ => {}
                }
            });
        }
        blocks.retain(|block| arrivals[block].nested > 0);
        graph.place(&reverse_postorder(&blocks, &seen, boundary), &arrivals);
        graph
    }

    fn place(&mut self, order: &[BlockRef], arrivals: &HashMap<BlockRef, Arrivals>) {
        let ranks: HashMap<BlockRef, usize> = order.iter().copied().zip(1..).collect();
        let sources = |block: &BlockRef| {
            let arrived = &arrivals[block];
            arrived.tail.iter().map(|from| ranks[from]).chain((arrived.nested > 0).then_some(TOP)).collect()
        };
        let sources: Vec<Vec<usize>> = [Vec::new()].into_iter().chain(order.iter().map(sources)).collect();
        let dominators = dominators(&sources);
        for (index, &block) in order.iter().enumerate().rev() {
            let rank = index + 1;
            let is_within = |&from: &usize| from >= rank && meet(&dominators, from, rank) == rank;
            let outer: Vec<usize> = sources[rank].iter().copied().filter(|from| !is_within(from)).collect();
            let is_loop = outer.len() < sources[rank].len();
            let placement = match (arrivals[&block].nested, dominators[rank]) {
                (1, _) if outer.len() == 1 && is_loop => Placement::NestedLoop,
                (0 | 1, _) if sources[rank].len() == 1 => Placement::Inline,
                (_, TOP) => Placement::TopLevel,
                (_, dominator) => {
                    let joins = self.joins.entry(order[dominator - 1]).or_default();
                    joins.blocks.push(block);
                    joins.is_tangled |= outer.iter().any(|&from| from > rank);
                    Placement::Join { is_loop }
                }
            };
            self.placements.insert(block, placement);
        }
    }
}

/// The rank of the top level, which comes before every block.
const TOP: usize = 0;

/// Orders the blocks so that every tail link goes forwards, but for those that close a loop.
fn reverse_postorder(entries: &[BlockRef], within: &HashSet<Node>, boundary: &Boundary) -> Vec<BlockRef> {
    let mut waiting: Vec<(BlockRef, bool)> = entries.iter().map(|&entry| (entry, false)).collect();
    let (mut order, mut started) = (Vec::new(), HashSet::new());
    while let Some((block, is_finished)) = waiting.pop() {
        if is_finished {
            order.push(block);
        } else if within.contains(&Node::Code(block)) && started.insert(block) {
            waiting.push((block, true));
            boundary.for_each_link(Node::Code(block), |next, link| {
                if let (Node::Code(next), Link::Tail) = (next, link) {
                    waiting.push((next, false));
                }
            });
        }
    }
    order.reverse();
    order
}

/// The immediate dominator of each rank, by the iteration of Cooper, Harvey and Kennedy.
fn dominators(sources: &[Vec<usize>]) -> Vec<usize> {
    const UNKNOWN: usize = usize::MAX;
    let mut dominators = vec![UNKNOWN; sources.len()];
    dominators[TOP] = TOP;
    let mut changed = true;
    while std::mem::take(&mut changed) {
        for rank in 1..sources.len() {
            let known = sources[rank].iter().copied().filter(|&from| dominators[from] != UNKNOWN);
            let common = known.reduce(|a, b| meet(&dominators, a, b)).unwrap_or(TOP);
            changed |= std::mem::replace(&mut dominators[rank], common) != common;
        }
    }
    dominators
}

/// The nearest block that dominates both.
fn meet(dominators: &[usize], mut a: usize, mut b: usize) -> usize {
    while a != b {
        (a, b) = (dominators[a.max(b)], a.min(b));
    }
    a
}
