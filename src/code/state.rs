//! A suspended computation in which some values are unknown: what a hole is specialized from.

use super::block::BlockRef;
use super::op::Reg;
use crate::gc::{Header, Kind, Word};
use crate::lang::core::{Span, index_type};
use std::cell::Cell;
use std::ops::Range;
use std::rc::Rc;

index_type!(/** Tells a frame that is still on the stack from a later one of the same code. */ FrameId);

/// A hash of the decisions taken on known data on the way to a state. It tells a program counter, whose every
/// value leads another way, from a loop counter, whose values all lead the same way.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Signature(pub u64);

impl Signature {
    pub fn mix(&mut self, decision: u64) {
        self.0 = (self.0.rotate_left(29) ^ decision).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    }
}

/// Something that is not in the heap. A placeholder word is the index of one; any other word is *known*.
#[derive(Clone, Debug)]
pub enum Node {
    /// Whatever this register holds when the code runs.
    Unknown {
        reg: Reg,
        evaluated: bool,
    },
    Object(Object),
}

/// An object that is allocated only if it escapes. A black hole is a thunk whose update frame is on the stack.
#[derive(Clone, Debug)]
pub struct Object {
    pub header: Header,
    pub parts: Range<u32>,
    /// The register that holds it, if one does already. A thunk has none: once allocated, it is unknown.
    pub home: Option<Reg>,
    /// Whether it mentions no unknown. This is a guide, and is checked before the object is hoisted.
    pub closed: bool,
    /// Whether it is an unknown whose constructor a branch has shown.
    pub learned: bool,
    /// How far ahead of demand speculation was when it made this.
    pub lookahead: u8,
    /// What stopped the last speculation of this thunk.
    pub blocker: Option<Blocker>,
}

/// An unknown, or another thunk that one blocks. Until more is known of it, speculation would stop there again.
#[derive(Clone, Copy, Debug)]
pub struct Blocker {
    /// The index of its node.
    pub node: u32,
    /// Whether it was evaluated already, and only its constructor or number was missing.
    pub evaluated: bool,
}

impl Node {
    pub fn register(&self) -> Option<Reg> {
        match self {
            Node::Unknown { reg, .. } => Some(*reg),
            Node::Object(object) => object.home,
        }
    }
}

impl Object {
    /// One that is in no register, and of which nothing else has been found out.
    #[inline]
    pub fn new(header: Header, parts: Range<u32>) -> Object {
        Object { header, parts, home: None, closed: false, learned: false, lookahead: 0, blocker: None }
    }

    pub fn is_thunk(&self) -> bool {
        matches!(self.header.kind(), Kind::Thunk | Kind::Selector)
    }

    pub fn is_lazy(&self) -> bool {
        self.header.pointer_tag() == Word::THUNK_TAG
    }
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

#[derive(Default)]
pub struct State {
    pub nodes: Box<[Node]>,
    pub words: Box<[Cell<Word>]>,
    /// The stack, bottom first, and last the block to run.
    pub frames: Box<[Frame]>,
    pub signature: Signature,
    /// The known integer that the last test compared with an unknown.
    pub tested: Option<i64>,
    /// The states of the unit that led to this one.
    pub trail: Option<Rc<Trail>>,
    pub unfolding: Box<[Unfolding]>,
    /// Whether it was compared with the unit's other states already, and is to be run as it is.
    pub settled: bool,
    /// Its place among the unit's versions, if it has one.
    pub version: Option<usize>,
}

/// A call that is being unfolded.
#[derive(Clone, Copy)]
pub struct Unfolding {
    /// The root of a specialized closure, which is never dereferenced; none for the right side of a rule.
    pub root: Option<BlockRef>,
    /// The height of the stack that waits for it.
    pub depth: u32,
}

/// A list of states, newest first. It keeps nothing in the heap alive.
pub struct Trail {
    pub version: usize,
    pub signature: Signature,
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
        self.nodes.iter().filter_map(Node::register)
    }

    /// Numbers its registers from zero, and gives what they were.
    pub fn renumber(&mut self) -> Vec<Reg> {
        let registers = self.nodes.iter_mut().filter_map(|node| match node {
            Node::Unknown { reg, .. } => Some(reg),
            Node::Object(object) => object.home.as_mut(),
        });
        registers.enumerate().map(|(index, reg)| std::mem::replace(reg, Reg(index as u32))).collect()
    }

    pub fn blocks(&self) -> impl Iterator<Item = BlockRef> + '_ {
        let objects = self.nodes.iter().filter_map(|node| match node {
            Node::Object(object) => BlockRef::of(object.header),
            Node::Unknown { .. } => None,
        });
        self.frames.iter().map(|frame| frame.block).chain(objects)
    }

    /// Roughly the memory that it takes.
    pub fn bytes(&self) -> usize {
        size_of::<State>() + size_of_val(&*self.nodes) + size_of_val(&*self.words) + size_of_val(&*self.frames)
    }
}
