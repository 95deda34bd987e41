//! A suspended computation in which some values are unknown: what a hole is specialized from.

use super::generalize::evidence::Witness;
use super::generalize::promote::Dispatch;
use super::generalize::versions::VersionId;
use crate::code::{BlockRef, Reg};
use crate::gc::{Collector, Header, Kind, Word};
use crate::lang::core::{Span, index_type};
use crate::lang::prim::Prim;
use smallvec::SmallVec;
use std::cell::Cell;
use std::ops::Range;
use std::rc::Rc;

pub type Words = SmallVec<[Word; 8]>;

index_type!(/** Tells a frame that is still on the stack from a later one of the same code. */ FrameId);

/// Something that is not in the heap. A placeholder word is the index of one; any other word is *known*.
#[derive(Clone, Debug)]
pub enum Node {
    Unknown(Unknown),
    Object(Object),
}

/// Whatever a register holds when the code runs.
#[derive(Clone, Copy, Debug)]
pub struct Unknown {
    pub reg: Reg,
    pub evaluated: bool,
    pub sort: Sort,
    pub past: Past,
    pub witness: Witness,
}

/// What is certain about the value of an unknown. It decides the library's tests for other kinds of value.
/// A state keeps it only if it has cells: there each such test would copy a whole network, and elsewhere one more
/// way for states to differ splits loops for nothing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sort {
    Any,
    Number,
    Integer,
    /// What [`Prim::Kind`] gives for a number.
    KindOfNumber,
}

impl Sort {
    pub fn is_number(self) -> bool {
        matches!(self, Sort::Number | Sort::Integer)
    }

    /// That of the result of a primitive on operands of these sorts.
    pub fn after(prim: Prim, [first, second]: [Sort; 2]) -> Sort {
        use Prim::*;
        match prim {
            Add | Sub | Mul | Negate | Abs | Max | Min if [first, second] == [Sort::Integer; 2] => Sort::Integer,
            Add | Sub | Mul | Negate | Abs | Max | Min | Divide | Sqrt => Sort::Number,
            Div | Mod | Quot | Rem | Gcd | Wrap | Unsigned | WrapAdd | WrapSub | WrapMul => Sort::Integer,
            Kind if first.is_number() => Sort::KindOfNumber,
            _ => Sort::Any,
        }
    }
}

/// What an unknown stands for. Its fields inherit this.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Past {
    /// An argument, a result, a number, or something that has grown.
    Open,
    /// Something that was known, and was put aside before it had decided anything.
    Stored,
    /// Something that was known, and proved to be data: it was another at each lap, and knowing it only unrolled a loop.
    Data,
}

impl Unknown {
    pub fn new(reg: Reg, evaluated: bool) -> Unknown {
        Unknown { reg, evaluated, sort: Sort::Any, past: Past::Open, witness: Witness::NONE }
    }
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
    /// Whether it holds a number that was computed, and so may be another at the next lap.
    pub varies: bool,
    /// Whether it is an unknown whose constructor a branch has shown.
    pub learned: bool,
    /// How far ahead of demand speculation was when it made this.
    pub lookahead: u8,
    /// What stopped the last speculation of this thunk.
    pub blocker: Option<Blocker>,
    pub witness: Witness,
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
    pub fn is_cell(&self) -> bool {
        matches!(self, Node::Object(object) if object.is_cell())
    }

    pub fn register(&self) -> Option<Reg> {
        match self {
            Node::Unknown(unknown) => Some(unknown.reg),
            Node::Object(object) => object.home,
        }
    }

    pub fn witness(&self) -> Witness {
        let (Node::Unknown(Unknown { witness, .. }) | Node::Object(Object { witness, .. })) = self;
        *witness
    }

    pub fn witness_mut(&mut self) -> &mut Witness {
        let (Node::Unknown(Unknown { witness, .. }) | Node::Object(Object { witness, .. })) = self;
        witness
    }
}

impl Object {
    /// One that is in no register, and of which nothing else has been found out.
    #[inline]
    pub fn new(header: Header, parts: Range<u32>) -> Object {
        Object {
            header,
            parts,
            home: None,
            closed: false,
            varies: false,
            learned: false,
            lookahead: 0,
            blocker: None,
            witness: Witness::NONE,
        }
    }

    pub fn is_thunk(&self) -> bool {
        matches!(self.header.kind(), Kind::Thunk | Kind::Selector)
    }

    pub fn is_lazy(&self) -> bool {
        self.header.pointer_tag() == Word::THUNK_TAG
    }

    pub fn is_unique(&self) -> bool {
        is_unique(self.header)
    }

    pub fn is_cell(&self) -> bool {
        self.is_unique() && self.header.kind() == Kind::Closure
    }
}

/// Whether such an object shares work by being one object, as a thunk or a cell does, or may change. It may never be copied.
#[inline]
pub fn is_unique(header: Header) -> bool {
    header.pointer_tag() == Word::THUNK_TAG
        || header.is_array()
        || BlockRef::of(header).is_some_and(|code| code.remembers.get())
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
    /// What some elements of arrays in the heap are known to be.
    pub contents: Range<u32>,
    pub path: Path,
    pub start: Start,
    /// Which of its words is its [place](super::generalize::guest).
    pub place: Option<u32>,
}

/// What the fill of a hole does first.
#[derive(Clone, Copy, Default)]
pub enum Start {
    /// Looks for a version of the unit that is like this state.
    #[default]
    Compare,
    /// Runs it as it is. It may be a version itself.
    Run(Option<VersionId>),
    /// Looks at the value that it is about to evaluate or branch on.
    Dispatch(Dispatch),
    /// Evaluates a pack.
    Unpack,
}

/// How the unit came to a state.
#[derive(Clone, Default)]
pub struct Path {
    /// The versions that led here.
    pub trail: Option<Rc<Trail>>,
    pub unfolding: Vec<Unfolding>,
    /// The variant that it is within, whose result it is computing.
    pub variant: Option<VersionId>,
    /// The operations written since the last seam, before the present hole.
    pub since_seam: u32,
}

/// A call that is being unfolded.
#[derive(Clone, Copy)]
pub struct Unfolding {
    /// The root of a specialized closure, which is never dereferenced; none for the right side of a rule.
    pub root: Option<BlockRef>,
    /// The height of the stack that waits for it.
    pub depth: u32,
}

/// A list of versions, newest first. It keeps nothing in the heap alive.
pub struct Trail {
    pub version: VersionId,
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
        self.cells_in(range).iter().map(Cell::get)
    }

    #[inline]
    pub fn cells_in(&self, range: &Range<u32>) -> &[Cell<Word>] {
        &self.words[range.start as usize..range.end as usize]
    }

    pub fn place(&self) -> Option<Word> {
        self.place.map(|at| self.words[at as usize].get().resolved())
    }

    pub fn set_place(&mut self, place: Option<Word>) {
        if let Some(place) = place {
            self.place = Some(self.words.len() as u32);
            self.words = std::mem::take(&mut self.words).into_iter().chain([Cell::new(place)]).collect();
        }
    }

    /// The node that a word stands for, unless it is known.
    #[inline]
    pub fn node(&self, word: Word) -> Option<&Node> {
        word.as_placeholder().map(|index| &self.nodes[index as usize])
    }

    /// The registers that it reads, in the order of its nodes.
    pub fn registers(&self) -> impl Iterator<Item = Reg> + '_ {
        self.nodes.iter().filter_map(Node::register)
    }

    /// Numbers its registers from zero, and gives what they were.
    pub fn renumber(&mut self) -> Vec<Reg> {
        let registers = self.nodes.iter_mut().filter_map(|node| match node {
            Node::Unknown(unknown) => Some(&mut unknown.reg),
            Node::Object(object) => object.home.as_mut(),
        });
        registers.enumerate().map(|(index, reg)| std::mem::replace(reg, Reg(index as u32))).collect()
    }

    pub fn blocks(&self) -> impl Iterator<Item = BlockRef> + '_ {
        let objects = self.nodes.iter().filter_map(|node| match node {
            Node::Object(object) => BlockRef::of(object.header),
            Node::Unknown(_) => None,
        });
        self.frames.iter().map(|frame| frame.block).chain(objects)
    }

    /// As a weak reference: whether all that it mentions has outlived a collection. If so, it is brought up to date.
    pub fn survives(&self, collector: &Collector, is_live: impl Fn(BlockRef) -> bool) -> bool {
        let lives =
            self.words.iter().all(|word| collector.survivor(word.get()).is_some()) && self.blocks().all(is_live);
        if lives {
            self.words.iter().for_each(|word| word.update(|old| collector.survivor(old).unwrap_or(old)));
        }
        lives
    }

    /// Roughly the memory that it takes.
    pub fn bytes(&self) -> usize {
        size_of::<State>() + size_of_val(&*self.nodes) + size_of_val(&*self.words) + size_of_val(&*self.frames)
    }
}
