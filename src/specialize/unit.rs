//! A unit: all the code specialized from one closure, or from one running loop.

use super::generalize::evidence::Evidence;
use super::generalize::guest::Guest;
use super::generalize::shapes::Shapes;
use super::generalize::versions::Versions;
use super::policy::account::Account;
use super::policy::ledger::{Merit, Ticks, is_plain};
use super::policy::{FEW, GAIN, MANY, ROOM};
use super::state::State;
use crate::code::{Block, BlockRef, Origin};
use crate::gc::Word;
use std::any::Any;
use std::cell::{Cell, OnceCell, RefCell};
use std::rc::Rc;

/// Units are numbered as they are made, and copy code only from older ones.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Serial(pub u64);

/// Which work that needs no argument a unit does once for all its calls. Each eviction moves it down a step.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Hoisting {
    Nothing,
    /// Only what proves too long to do while specializing.
    Expensive,
    #[default]
    Everything,
}

/// For a lambda inside a specialized closure of that same lambda, that closure's unit. The frames of a stream have
/// one maker; each level of a tower has another.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Maker(Option<Serial>);

impl Maker {
    pub fn of(code: BlockRef) -> Maker {
        let is_own_kind = |unit: &&Rc<Unit>| unit.knows_captures() && Rc::ptr_eq(&unit.origin, &code.origin);
        Maker(code.unit().filter(is_own_kind).map(|unit| unit.serial))
    }
}

/// What a unit was specialized from.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Subject {
    /// A closure with no captures. Other units gain nothing from its code that they cannot find themselves.
    Function,
    Closure,
    /// The machine's own stack.
    Takeover,
}

/// Where a unit stands in a chain of units that each unfold the last, as the frames of a stream do.
#[derive(Clone, Copy, Default)]
pub struct Link {
    /// How many of those before it gained more than their predecessor.
    pub generation: u32,
    /// That of its own entry, or until that is written, of its predecessor's.
    pub merit: Option<Merit>,
    /// Whether one of those is of its own lambda.
    pub succeeds_own_kind: bool,
    /// Whether its predecessor has kept too much of the chain's code to have forgotten its past.
    pub is_stalled: bool,
    /// The size of its predecessor's code.
    pub earlier_size: u32,
}

/// Why a takeover may have met a guest that is too large for it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Doubt {
    /// What it has taken for a walk along data may be one along syntax.
    Walked,
    /// It was removing an interpreter when its budget ended.
    Outgrown,
}

/// What the interpreter has seen of the code that runs often, in reductions. The rest may have been written for one run.
#[derive(Clone, Copy, Default)]
pub struct Runs {
    pub cost: u64,
    pub saved: u64,
}

pub struct Unit {
    pub serial: Serial,
    pub origin: Rc<Origin>,
    /// For a takeover, the function of the loop that it has found. Its origin is only what happened to be running.
    pub loop_origin: OnceCell<Rc<Origin>>,
    pub account: Rc<Account>,
    pub subject: Subject,
    /// For an opening, and for a closure that the code of such a unit has made.
    pub guest: Option<Rc<Guest>>,
    /// For an opening, which words of its first state are [wrapped](super::generalize::wrapping) inputs.
    pub wrapped_inputs: Box<[usize]>,
    /// Weak: the code of its closure.
    pub root: Cell<Option<BlockRef>>,
    pub maker: Maker,
    /// How many bytes the run had allocated when it was started.
    pub birth: u64,
    /// That of its closure, if it [has one](super::aging::age_of).
    pub age: usize,
    /// Whether its closure was made by code specialized on known data, as a function of a guest is.
    pub is_guest_function: bool,
    /// Whether the program asked for it, or it holds long work that its calls share.
    pub is_prized: Cell<bool>,
    /// Whether it is an [opening](super::generalize::opening) that has not been cut short.
    pub is_opening: Cell<bool>,
    /// Whether its code has an effect or a rescue, which a residual program cannot spell.
    pub has_effects: Cell<bool>,
    /// Whether it has branched on constants of more sorts of one type of the user's than a list or a tree has.
    pub has_read_syntax: Cell<bool>,
    pub doubt: Cell<Option<Doubt>>,
    /// Whether some of its code was cut short by its budget or its funds.
    pub has_run_out: Cell<bool>,
    pub link: Cell<Link>,
    pub hoisting: Cell<Hoisting>,
    /// The operations that it holds, and the reductions of source code that they stand for.
    pub size: Cell<u32>,
    pub weight: Cell<u64>,
    /// How many calls it has unfolded of closures that its code need not make.
    pub closures_removed: Cell<u64>,
    /// What writing it has cost.
    pub spent: Cell<Ticks>,
    /// What it may cost however the accounts stand.
    pub prepaid: Ticks,
    pub ran: Cell<Runs>,
    /// How many reductions of source code each of the code that it replaced stood for. Only the rest is its own gain.
    pub baseline: Cell<u64>,
    pub evidence: RefCell<Evidence>,
    pub versions: RefCell<Versions>,
    pub shapes: RefCell<Shapes>,
}

impl Unit {
    pub fn new(serial: Serial, origin: Rc<Origin>, account: Rc<Account>, subject: Subject) -> Unit {
        // Code that takes over runs once, so no work of its own is worth keeping.
        let hoisting = if subject == Subject::Takeover { Hoisting::Nothing } else { account.hoisting.get() };
        Unit {
            serial,
            origin,
            loop_origin: OnceCell::new(),
            account,
            subject,
            guest: None,
            wrapped_inputs: Box::default(),
            root: Cell::new(None),
            maker: Maker::default(),
            birth: 0,
            age: 0,
            is_guest_function: false,
            is_prized: Cell::new(false),
            is_opening: Cell::new(false),
            has_effects: Cell::new(false),
            has_read_syntax: Cell::new(false),
            doubt: Cell::new(None),
            has_run_out: Cell::new(false),
            spent: Cell::default(),
            prepaid: Ticks::ZERO,
            ran: Cell::default(),
            baseline: Cell::new(1),
            link: Cell::default(),
            hoisting: Cell::new(hoisting),
            size: Cell::new(0),
            weight: Cell::new(0),
            closures_removed: Cell::new(0),
            evidence: RefCell::default(),
            versions: RefCell::default(),
            shapes: RefCell::default(),
        }
    }

    /// The function that a report names it by.
    pub fn title(&self) -> &Rc<Origin> {
        self.loop_origin.get().unwrap_or(&self.origin)
    }

    /// How many objects of syntax its guest was seen to have, if that is large and its code collapses.
    pub fn large_guest(&self) -> Option<usize> {
        (self.has_large_guest() && self.collapses()).then(|| self.evidence.borrow().syntax.objects)
    }

    pub fn has_large_guest(&self) -> bool {
        self.evidence.borrow().syntax.is_large()
    }

    /// Whether its code stands for far more than it does, as that of an interpreter's guest does.
    pub fn collapses(&self) -> bool {
        self.weight.get() >= FEW as u64 * u64::from(self.size.get())
    }

    /// Whether it is a closure's, reads syntax, and stands for dozens of times its size, as the levels of a tower do.
    pub fn is_in_tower(&self) -> bool {
        let stands_for_much = self.weight.get() >= MANY as u64 * u64::from(self.size.get().max(1));
        stands_for_much && self.has_read_syntax.get() && !self.account.runs_once
    }

    /// Whether enough of it is written to tell what it gains.
    pub fn is_large(&self) -> bool {
        self.size.get() as usize > ROOM
    }

    /// Whether it has found nothing to remove, with this much more written.
    pub fn is_plain(&self, more_size: u32, more_weight: u32) -> bool {
        // To allocate a closure and call it blind is one reduction, but takes the time of a few.
        let weight = self.weight.get() + u64::from(more_weight) + FEW as u64 * self.closures_removed.get();
        is_plain(self.size.get() + more_size, weight)
    }

    pub fn is_large_and_plain(&self, more_size: u32, more_weight: u32) -> bool {
        (self.size.get() + more_size) as usize > ROOM && self.is_plain(more_size, more_weight)
    }

    /// The reductions that the code which it replaced would have taken for these runs.
    pub fn replaced(&self, Runs { cost, saved }: Runs) -> u64 {
        (cost + saved) / self.baseline.get()
    }

    /// Whether enough of its code has run often to tell, and has found nothing to remove, whatever the rest stands for.
    pub fn runs_plain(&self) -> bool {
        let ran = self.ran.get();
        ran.cost > ROOM as u64 && self.replaced(ran) < GAIN * ran.cost
    }

    pub fn knows_captures(&self) -> bool {
        self.subject == Subject::Closure
    }

    /// Keeps new code from jumping into code that is being evicted.
    pub fn start_afresh(&self) {
        self.versions.borrow_mut().forget();
        self.shapes.take();
        self.size.set(0);
        self.weight.set(0);
        self.closures_removed.set(0);
    }
}

/// What the specializer keeps about a block that it has made.
pub struct Notes {
    pub unit: Rc<Unit>,
    /// What the body is specialized from. A hole has one. An entry keeps it while that costs little, so that its
    /// body can be evicted.
    pub state: RefCell<Option<Rc<State>>>,
    /// How much this hole has been needed without being filled.
    pub demand: Cell<u8>,
    /// Whether it is one of several arms, and has fields.
    pub peels: Cell<bool>,
    /// Whether a full collection has found both its body and its state to keep much alive.
    pub doubted: Cell<bool>,
}

impl Notes {
    pub fn blank(unit: Rc<Unit>) -> Box<dyn Any> {
        Box::new(Notes {
            unit,
            state: RefCell::new(None),
            demand: Cell::new(0),
            peels: false.into(),
            doubted: false.into(),
        })
    }
}

/// A block as the specializer sees it. Source code has no notes.
pub trait Specialized {
    fn notes(&self) -> Option<&Notes>;

    #[inline]
    fn unit(&self) -> Option<&Rc<Unit>> {
        self.notes().map(|notes| &notes.unit)
    }

    #[inline]
    fn state(&self) -> Option<Rc<State>> {
        self.notes()?.state.borrow().clone()
    }

    fn set_state(&self, state: Option<Rc<State>>) {
        self.notes().expect("only specialized code has a state").state.replace(state);
    }
}

impl Specialized for Block {
    #[inline]
    fn notes(&self) -> Option<&Notes> {
        self.notes.as_ref()?.downcast_ref()
    }
}

/// Whether this is the code of a specialized closure.
#[inline]
pub fn is_root(block: BlockRef) -> bool {
    block.unit().is_some_and(|unit| unit.root.get() == Some(block))
}

/// The code and captures that a closure had before it was specialized to this block, if they are still kept.
pub fn original(root: BlockRef) -> Option<(BlockRef, smallvec::SmallVec<[Word; 8]>)> {
    let state = is_root(root).then(|| root.state())??;
    let frame = state.frames.last()?;
    Some((frame.block, state.words_in(&frame.words).skip(root.arity()).collect()))
}
