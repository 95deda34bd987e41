//! A unit: all the code specialized from one closure, or from one sample of a running loop.

use super::block::{BlockRef, Origin};
use super::state::State;
use crate::lang::core::Span;
use hashbrown::HashMap;
use std::cell::{Cell, RefCell};
use std::rc::Rc;

/// Which work that needs no argument a unit does once for all its calls. Each eviction moves it down a step.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Hoisting {
    Nothing,
    /// Only what proves too long to do while specializing.
    Expensive,
    Everything,
}

/// Why a call was left in specialized code.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Reason {
    /// The function is not known.
    Unknown,
    /// It is being unfolded already, and the call tells nothing new.
    Repeat,
    /// Its own code may be copied from this unit.
    Acyclic,
    /// Too many holes wait on each other.
    Depth,
    /// The unit is as large as it may be.
    Budget,
}

/// For a lambda inside a specialized closure of that same lambda, as in a tower, the serial of that closure's unit.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Maker(pub Option<u64>);

/// A state that the unit has been in. Both references are weak.
pub struct Version {
    pub state: Option<Rc<State>>,
    /// The block that does what the state does, if there is one.
    pub block: Option<BlockRef>,
    /// Whether it is a variant, and so has forgotten only what was seen to change.
    pub general: bool,
}

pub struct Unit {
    /// Units are numbered as they are made, and copy code only from older ones.
    pub serial: u64,
    /// The account that it is charged and credited to.
    pub origin: Rc<Origin>,
    /// Weak: the code of its closure. A sample has none.
    pub root: Cell<Option<BlockRef>>,
    /// The frames of a stream have one maker; each level of a tower has another.
    pub maker: Maker,
    /// Whether the closure was made by code specialized on known data, as a function of a guest language is.
    pub is_guest: bool,
    /// Whether other units should unfold this code, and not the code that it replaced.
    pub supersedes: bool,
    /// Whether it took over a running loop.
    pub is_sample: bool,
    /// How long a chain of units of its own lambda it has unfolded, each one the last.
    pub generation: Cell<u32>,
    /// The size of the first units of that chain.
    pub early_size: Cell<u32>,
    pub hoisting: Cell<Hoisting>,
    /// The operations that it holds.
    pub size: Cell<u32>,

    pub versions: RefCell<Vec<Version>>,
    /// The versions by the block that they run next. The keys are never dereferenced.
    pub by_block: RefCell<HashMap<BlockRef, Vec<usize>>>,
    /// The calls that it left as calls.
    pub kept: RefCell<Vec<(Span, Reason)>>,
}

impl Unit {
    pub fn new(serial: u64, origin: Rc<Origin>, hoisting: Hoisting) -> Unit {
        Unit {
            serial,
            origin,
            root: Cell::new(None),
            maker: Maker(None),
            is_guest: false,
            supersedes: false,
            is_sample: false,
            generation: Cell::new(0),
            early_size: Cell::new(0),
            hoisting: Cell::new(hoisting),
            size: Cell::new(0),

            versions: RefCell::default(),
            by_block: RefCell::default(),
            kept: RefCell::default(),
        }
    }

    /// Keeps new code from jumping into code that is being evicted.
    pub fn forget_versions(&self) {
        self.versions.borrow_mut().iter_mut().for_each(|version| version.state = None);
        self.by_block.borrow_mut().clear();
        self.size.set(0);
    }
}
