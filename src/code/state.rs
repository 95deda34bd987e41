//! A suspended computation in which some values are unknown: what a hole is specialized from.

use super::block::BlockRef;
use super::op::Reg;
use crate::gc::{Header, Word};
use crate::lang::core::{Span, index_type};
use std::cell::Cell;
use std::ops::Range;
use std::rc::Rc;

index_type!(/** Tells a frame that is still on the stack from a later one of the same code. */ FrameId);

/// A hash of the decisions taken on known data on the way to a state. It tells a program counter, whose every
/// value leads another way, from a loop counter, whose values all lead the same way.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Signature(pub u64);

/// Something that is not in the heap. A placeholder word is the index of one; any other word is *known*.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Node {
    /// Whatever this register holds when the code runs.
    Unknown { reg: Reg, evaluated: bool },
    /// An object with this header and these parts. It is allocated only if it escapes, unless the register `home`
    /// holds it already. A black hole here is a thunk whose update frame is on the state's stack.
    Object { header: Header, parts: Range<u32>, home: Option<Reg> },
}

/// A block, and the words for its parameters. Those that wait on the stack lack the first, their result.
#[derive(Clone, Debug)]
pub struct Frame {
    pub block: BlockRef,
    pub words: Range<u32>,
    pub id: FrameId,
    /// The innermost call in the user's own source that led here, to blame for a failure in the library.
    pub site: Span,
}

pub struct State {
    pub nodes: Box<[Node]>,
    pub words: Box<[Cell<Word>]>,
    /// The stack, bottom first, and last the block to run.
    pub frames: Box<[Frame]>,
    pub signature: Signature,
    /// The states of the unit that led to this one.
    pub trail: Option<Rc<Trail>>,
    /// The code of the closures being unfolded, each with the depth of the stack at its call. Never dereferenced.
    pub unfolding: Box<[(BlockRef, u32)]>,
    /// Whether it was compared with the unit's other states already, and is to be run as it is.
    pub settled: Cell<bool>,
    /// Set once something that it mentions has been collected: it may then only be dropped.
    pub stale: Cell<bool>,
}

/// A list of states, newest first. It keeps nothing in the heap alive.
pub struct Trail {
    pub version: usize,
    pub up: Option<Rc<Trail>>,
}

impl Drop for Trail {
    fn drop(&mut self) {
        let mut up = self.up.take();
        while let Some(mut trail) = up.and_then(Rc::into_inner) {
            up = trail.up.take();
        }
    }
}

impl State {
    pub fn words_in(&self, range: &Range<u32>) -> impl DoubleEndedIterator<Item = Word> + ExactSizeIterator + '_ {
        self.words[range.start as usize..range.end as usize].iter().map(Cell::get)
    }

    /// The registers that it reads, in the order of its nodes.
    pub fn registers(&self) -> impl Iterator<Item = Reg> + '_ {
        self.nodes.iter().filter_map(|node| match *node {
            Node::Unknown { reg, .. } => Some(reg),
            Node::Object { home, .. } => home,
        })
    }

    pub fn blocks(&self) -> impl Iterator<Item = BlockRef> + '_ {
        let objects = self.nodes.iter().filter_map(|node| match node {
            Node::Object { header, .. } => BlockRef::of(*header),
            Node::Unknown { .. } => None,
        });
        self.frames.iter().map(|frame| frame.block).chain(objects)
    }

    /// Roughly the memory that it takes.
    pub fn bytes(&self) -> usize {
        size_of::<State>() + size_of_val(&*self.nodes) + size_of_val(&*self.words) + size_of_val(&*self.frames)
    }
}
