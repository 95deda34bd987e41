//! The specializer: evaluation under lambdas, one hole at a time.
//!
//! Specializing a closure takes constant time: its code becomes a *hole*, whose [`State`] is the old code applied to
//! unknown arguments. When a hole is reached, an [`Evaluator`] runs its state. What depends only on known data is
//! done now. What depends on an unknown is written as code. At a branch on an unknown, each arm becomes a new hole,
//! with the whole stack in its state, so code grows only where real calls go, and a `case` or an application around a
//! branch moves into its arms.
//!
//! | part | job |
//! |---|---|
//! | [`evaluate`] | evaluation under lambdas |
//! | [`generalize`] | what is forgotten so that the code is finite, and what is got back |
//! | [`aging`] | functions of time, whose frames need no evaluation |
//! | [`policy`] | what is worth doing, and every threshold |
//! | [`state`], [`unit`], [`record`] | what is kept between holes |
//!
//! Nothing here collects, fails or has an effect: each of those is left as code, for the machine to run.

mod aging;
mod evaluate;
mod generalize;
mod listing;
mod policy;
mod reading;
pub mod record;
mod state;
mod unit;

pub use generalize::difference::{Cause, Loss, Part};
pub use generalize::ownership::Scene;
pub use policy::evict::CodeTracer;
pub use policy::ledger::{Ticks, Work};
pub use reading::Reader;
pub use unit::original;

use crate::code::{BlockRef, Body, Origin, Reg, Role};
use crate::gc::{Collector, Word};
use crate::lang::core::Span;
use crate::runtime::{Runtime, Sharing, code_of};
use aging::age_of;
use evaluate::{Evaluator, Workspace, intern};
use generalize::guest::Guest;
use generalize::laps::mark_laps;
use generalize::wrapping::Wrapping;
use policy::account::Account;
use policy::ledger::{Ledger, compile_estimate, prepaid};
use policy::schedule::Schedule;
use policy::{COMPILE, GAIN, HOLE, NATIVE_SPEEDUP, STEP};
use record::{Decision, Reason, Record};
use state::{Frame, FrameId, Node, Start, State, Unknown};
use std::cell::Cell;
use std::rc::{Rc, Weak};
use unit::{Maker, Notes, Runs, Serial, Specialized, Subject, Unit, is_root};

/// All that the specializer has made, for the collector. Every reference is weak.
#[derive(Default)]
struct Inventory {
    units: Vec<Weak<Unit>>,
    guests: Vec<Weak<Guest>>,
    states: Vec<Weak<State>>,
    /// The states that may mention young objects.
    young: Vec<Weak<State>>,
    units_made: u64,
    frames_made: u32,
}

#[derive(Default)]
pub struct Specializer {
    inventory: Inventory,
    interned: intern::Table,
    ledger: Ledger,
    schedule: Schedule,
    last_takeover: Option<Rc<Unit>>,
    /// The holes being filled, each waiting for the next.
    filling: Vec<BlockRef>,
    workspaces: Vec<Workspace>,
    /// Present while a [`Reader`] is at work.
    reading: Option<reading::Terms>,
    /// Those that it has done since the machine last took them.
    reductions: u64,
    pub record: Record,
}

/// What machine code has cost on behalf of a block.
pub enum WarmUp {
    /// It was left for want of code, and so many of its frames became the interpreter's.
    Exit {
        frames: u32,
    },
    Compiled {
        operations: u32,
    },
}

/// The machine's side.
impl Specializer {
    /// Tells the time.
    pub fn set_clock(&mut self, work: Work) {
        self.ledger.set_clock(work);
    }

    pub fn take_reductions(&mut self) -> u64 {
        std::mem::take(&mut self.reductions)
    }

    pub fn units_made(&self) -> u64 {
        self.inventory.units_made
    }

    /// Gives a hole its body. If the machine has `arrived` there, its parameters are loaded. Never collects, fails
    /// or changes a register.
    #[inline(never)]
    pub fn fill(&mut self, runtime: &mut Runtime, hole: BlockRef, arrived: bool) {
        let unit = hole.unit().expect("only units have holes").clone();
        self.filling.push(hole);
        crate::lang::with_stack(|| Evaluator::new(runtime, self, unit, hole).fill(hole, arrived));
        self.filling.pop();
        runtime.grow_registers();
    }

    /// Counts a call of a closure, and says whether it is due for [`Specializer::review_call`].
    #[inline(always)]
    pub fn is_due(closure: Word) -> bool {
        let calls = closure.calls() + 1;
        closure.init_slot(0, Word::small(calls));
        calls >= code_of(closure).patience.get()
    }

    /// Counts a call of a closure, which may specialize it, and gives the code to run.
    fn count_call(&mut self, runtime: &mut Runtime, closure: Word) -> BlockRef {
        if Specializer::is_due(closure) {
            self.review(runtime, closure, None);
        }
        code_of(closure)
    }

    /// Decides whether to specialize a closure whose calls have reached the patience of its code. `argument` is the
    /// first of this call.
    #[cold]
    #[inline(never)]
    fn review(&mut self, runtime: &mut Runtime, closure: Word, argument: Option<Word>) {
        if self.open_shift(runtime, closure, argument) {
            return;
        }
        let (code, calls) = (code_of(closure), closure.calls());
        let needed = self.calls_needed(runtime, closure, argument.is_some());
        // Debts change, so a closure that has to wait is looked at again each time its calls have doubled.
        code.patience.set(if needed == i64::MAX { needed } else { needed.min(2 * calls) });
        if calls >= needed {
            if runtime.options.sharing == Sharing::Bounded && mark_laps(closure) {
                return self.record.add(&code.origin, code.origin.span, Decision::Kept(Reason::Lap));
            }
            self.specialize(runtime, closure);
        } else if needed > runtime.options.tuning.heat && needed < i64::MAX {
            self.record.add(&code.origin, code.origin.span, Decision::Refused);
        }
    }

    /// The same for a call by the machine. Gives the code to run.
    pub fn review_call(&mut self, runtime: &mut Runtime, closure: Word, args: &[Word]) -> BlockRef {
        self.open(runtime, closure, args).unwrap_or_else(|| {
            self.review(runtime, closure, Some(args[0]));
            code_of(closure)
        })
    }

    /// `specialize f`: whatever its calls and its account.
    pub fn request(&mut self, runtime: &mut Runtime, closure: Word) {
        let code = code_of(closure);
        if !is_root(code) && !runtime.stubs.aging.forwards(code) {
            self.specialize(runtime, closure);
        }
        if let Some(unit) = code_of(closure).unit().filter(|_| is_root(code_of(closure))) {
            unit.is_prized.set(true);
            unit.account.has_guest.set(true);
        }
    }

    /// Credits runs of a block in the interpreter. If the code that it replaced would be `compiled`, they may well cost.
    pub fn note_runs(&mut self, block: BlockRef, body: &Body, runs: u32, compiled: bool) {
        let Some(unit) = block.unit() else { return };
        if policy::guards::drop_losing(block) {
            self.record.add(unit.title(), block.span, Decision::WentBack);
        }
        let once = Runs { cost: body.cost.into(), saved: body.saved.into() };
        unit.ran.update(|ran| Runs { cost: ran.cost + once.cost, saved: ran.saved + once.saved });
        let (runs, cost) = (i64::from(runs), i64::from(body.cost));
        let replaced = Ticks(runs * unit.replaced(once) as i64) / if compiled { NATIVE_SPEEDUP } else { 1 };
        match replaced - Ticks(runs * cost) {
            saving if saving >= Ticks::ZERO => self.ledger.charge(&unit.account, -saving),
            saving => self.ledger.charge_warm_up(&unit.account, -saving),
        }
    }

    /// Credits a stretch of machine code that has ended at this block, as if its unit had run all of it. The first
    /// reductions that code saves are the cheap ones, such as a counter's, so plain code gets nothing.
    pub fn note_native_run(&mut self, block: BlockRef, reductions: u64) {
        let Some(unit) = block.unit() else { return };
        let cost = unit.ran.get().cost;
        let saved = unit.replaced(unit.ran.get()).saturating_sub(GAIN * cost);
        let saving =
            Ticks((reductions.saturating_mul(saved) / cost.max(1)).min(u32::MAX.into()) as i64) / NATIVE_SPEEDUP;
        self.ledger.charge(&unit.account, -saving);
    }

    pub fn note_warm_up(&mut self, block: BlockRef, warm_up: WarmUp) {
        block.unit().into_iter().for_each(|unit| {
            self.ledger.charge_warm_up(
                &unit.account,
                match warm_up {
                    WarmUp::Exit { frames } => HOLE + STEP * i64::from(frames),
                    WarmUp::Compiled { operations } => COMPILE * i64::from(operations),
                },
            );
        });
    }

    /// The function whose unit a block is part of.
    pub fn owner(block: BlockRef) -> Option<Rc<Origin>> {
        block.unit().map(|unit| unit.title().clone())
    }
}

/// The collector's side.
impl Specializer {
    /// Drops all that could lead new code to a thunk whose evaluation was abandoned.
    pub fn forget(&mut self) {
        (self.interned, self.last_takeover) = Default::default();
    }

    pub fn trace_young(&mut self, collector: &mut Collector) {
        self.inventory.young.retain(|state| {
            let Some(state) = state.upgrade() else { return false };
            state.words.iter().for_each(|word| collector.root(word));
            state.words.iter().any(|word| collector.is_young(word.get()))
        });
        self.interned.trace_young(collector);
    }

    /// Updates or clears the weak references, once a full collection has traced all else.
    pub fn sweep(&mut self, collector: &Collector, mark: u64) {
        let is_live = |block: BlockRef| block.mark.get() == mark;
        let Inventory { units, guests, states, young, .. } = &mut self.inventory;
        guests.retain(|guest| guest.upgrade().inspect(|guest| guest.sweep(collector, is_live)).is_some());
        units.retain(|unit| {
            let Some(unit) = unit.upgrade() else { return false };
            unit.versions.borrow_mut().sweep(collector, is_live);
            unit.shapes.borrow_mut().sweep(collector, is_live);
            unit.root.set(unit.root.get().filter(|&root| is_live(root)));
            true
        });
        self.interned.sweep(collector, is_live);
        self.ledger.sweep();
        // An old indirection that was cut out may have led to a young object.
        states.retain(|state| state.strong_count() > 0);
        young.clone_from(states);
    }

    /// Roughly the memory in what outlived the last full collection, but for blocks.
    pub fn bytes(&self) -> usize {
        let states = self.inventory.states.iter().filter_map(Weak::upgrade).map(|state| state.bytes());
        let units = self.inventory.units.iter().filter_map(Weak::upgrade).map(|unit| unit.evidence.borrow().bytes());
        states.chain(units).sum()
    }
}

impl Specializer {
    fn specialize(&mut self, runtime: &mut Runtime, closure: Word) {
        let account = self.ledger.account(&code_of(closure).origin);
        account.is_tried.set(true);
        let guest = code_of(closure).unit().and_then(|unit| unit.guest.clone());
        closure.set_header(self.start_unit(runtime, closure, &[], &Wrapping::default(), account, guest).header());
    }

    /// `\xs -> f xs` as a hole, with the old code and captures of `f`, and the arguments that are `known`.
    fn start_unit(
        &mut self,
        runtime: &mut Runtime,
        closure: Word,
        known: &[Option<Word>],
        wrapping: &Wrapping,
        account: Rc<Account>,
        guest: Option<Rc<Guest>>,
    ) -> BlockRef {
        let code = code_of(closure);
        let arity = code.arity() as u32;
        tracing::info!(function = %code.origin.name, "specialized");
        self.record.add(&code.origin, code.origin.span, Decision::Specialized);
        let knows_something = closure.parts().len() > 0 || known.iter().any(Option::is_some);
        let subject = if knows_something { Subject::Closure } else { Subject::Function };
        let function = if runtime.stubs.is_adapter(code) { code_of(closure.slot(1)) } else { code };
        let argument = |index: u32| known.get(index as usize).copied().flatten().unwrap_or(Word::placeholder(index));
        let unknowns = Vec::from_iter((0..arity).map(|index| Node::Unknown(Unknown::new(Reg(index), false))));
        let (state, wrapped_inputs) = self.state_of_call(closure, (0..arity).map(argument), unknowns, wrapping);
        let unit = Unit {
            guest,
            wrapped_inputs,
            maker: Maker::of(code),
            prepaid: prepaid(closure.calls()),
            age: age_of(runtime, closure).unwrap_or(0),
            is_guest_function: function.unit().is_some_and(|unit| unit.knows_captures()),
            ..Unit::new(self.next_serial(), code.origin.clone(), account, subject)
        };
        self.ledger.charge(&unit.account, HOLE);
        self.ledger.expect(&unit.account, compile_estimate(0, 0));
        let unit = self.register_unit(runtime, unit);
        let root = runtime.store.block(code.role, code.span, code.origin.clone(), Some(Notes::blank(unit.clone())));
        unit.root.set(Some(root));
        root.set_params((0..arity).map(Reg).collect());
        root.patience.set(i64::MAX);
        root.set_state(Some(self.register_state(runtime, state)));
        root
    }

    /// The state that runs a closure on arguments, which may mention these nodes. Also the indices of its words that are
    /// the inputs of the wrapping.
    fn state_of_call(
        &mut self,
        closure: Word,
        args: impl Iterator<Item = Word>,
        mut nodes: Vec<Node>,
        wrapping: &Wrapping,
    ) -> (State, Box<[usize]>) {
        let mut words = Vec::from_iter(args.chain(closure.parts()).map(Cell::new));
        let (block, id) = (code_of(closure), self.frame_id());
        let frames = Box::new([Frame { block, words: 0..words.len() as u32, id, site: Span::default() }]);
        let inputs = wrapping.copy_into(&mut nodes, &mut words);
        (
            State { nodes: nodes.into(), words: words.into(), frames, start: Start::Run(None), ..State::default() },
            inputs,
        )
    }

    /// Evaluates a thunk of the heap, if that takes no more than these steps. The calls on the way count as a run's do,
    /// so each level of a tower is specialized for the next.
    fn evaluate_ahead(&mut self, runtime: &mut Runtime, thunk: Word, steps: u32) -> Word {
        if !thunk.resolved().is_lazy() {
            return thunk.resolved();
        }
        let insists = self.reading.is_some();
        let mut evaluator = self.scratch_evaluator(runtime, Subject::Closure);
        evaluator.ahead.insists = insists;
        let value = evaluator.evaluate_ahead(thunk, steps);
        evaluator.retire();
        runtime.grow_registers();
        value
    }

    /// One that may copy any code, and writes none.
    fn scratch_evaluator<'a>(&'a mut self, runtime: &'a mut Runtime, subject: Subject) -> Evaluator<'a> {
        let (origin, span) = (Origin::new("speculation".into(), Span::default()), Span::default());
        let unit = Rc::new(Unit::new(Serial(u64::MAX), origin.clone(), Rc::default(), subject));
        let scratch = runtime.store.block(Role::Variant, span, origin, None);
        Evaluator::new(runtime, self, unit, scratch)
    }

    fn next_serial(&self) -> Serial {
        Serial(self.inventory.units_made)
    }

    #[inline]
    fn frame_id(&mut self) -> FrameId {
        self.inventory.frames_made = self.inventory.frames_made.wrapping_add(1);
        FrameId(self.inventory.frames_made)
    }

    fn register_unit(&mut self, runtime: &mut Runtime, unit: Unit) -> Rc<Unit> {
        let unit = Rc::new(Unit { birth: runtime.heap.allocated_bytes(), ..unit });
        self.inventory.units_made += 1;
        runtime.store.bytes += size_of::<Unit>();
        self.inventory.units.push(Rc::downgrade(&unit));
        unit
    }

    fn register_state(&mut self, runtime: &mut Runtime, state: State) -> Rc<State> {
        let state = Rc::new(state);
        runtime.store.bytes += state.bytes();
        self.inventory.states.push(Rc::downgrade(&state));
        if state.words.iter().any(|word| runtime.heap.is_young(word.get())) {
            self.inventory.young.push(Rc::downgrade(&state));
        }
        state
    }
}
