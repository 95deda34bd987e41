//! The specializer: evaluation under lambdas, one hole at a time.
//!
//! Specializing a closure takes constant time: its code becomes a *hole*, whose [`State`] is the old code applied to
//! unknown arguments. When a hole is reached, an [`Evaluator`] runs its state. What depends only on known data is
//! done now. What depends on an unknown is written as code. At a branch on an unknown, each arm becomes a new hole,
//! with the whole stack in its state, so code grows only where real calls go, and a `case` or an application around a
//! branch moves into its arms.
//!
//! | file | job |
//! |---|---|
//! | `evaluate` | the reduction rules |
//! | `calls` | which calls unfold |
//! | `speculate`, `intern` | work done ahead of demand, and work done once for all calls |
//! | `emit` | writing code for what is stuck or escapes |
//! | `graph`, `registers` | the values, and their states |
//! | `compare`, `fold`, `watch` | finding loops, recursion and join points |
//! | `rules` | the user's rewrite rules |
//! | `sample` | specializing a loop that is already running |
//! | `ledger` | stopping where it does not pay |
//!
//! Nothing here collects, fails or has an effect: each of those is left as code, for the machine to run.

mod calls;
mod compare;
mod emit;
mod evaluate;
mod fold;
mod graph;
mod intern;
mod ledger;
mod registers;
mod rules;
mod sample;
mod speculate;
mod watch;

pub use ledger::Ledger;

use super::{Machine, code_of};
use crate::code::{BlockRef, Frame, FrameId, Hoisting, Node, Origin, Reg, Role, State, Unit};
use crate::gc::{Collector, Word};
use crate::lang::core::Span;
use evaluate::{Evaluator, Workspace};
use std::cell::Cell;
use std::rc::{Rc, Weak};

#[derive(Default)]
pub struct Specializer {
    units: Vec<Weak<Unit>>,
    states: Vec<Weak<State>>,
    /// The states that may mention young objects.
    young: Vec<Weak<State>>,
    interned: intern::Table,
    sampler: sample::Sampler,
    /// The holes being filled, each waiting for the next.
    filling: Vec<BlockRef>,
    workspaces: Vec<Workspace>,
    frames_made: u32,
    /// How often each rule has fired.
    fired: Vec<u64>,
    /// Whether recursion stays a call to the function itself, for residuals that people read.
    plain: bool,
}

impl Specializer {
    /// Drops all that could lead new code to a thunk whose evaluation was abandoned.
    pub fn forget(&mut self) {
        self.interned = intern::Table::default();
    }

    pub fn trace_young(&mut self, collector: &mut Collector) {
        self.young.retain(|state| {
            let Some(state) = state.upgrade() else { return false };
            state.words.iter().for_each(|word| collector.root(word));
            state.words.iter().any(|word| collector.is_young(word.get()))
        });
        self.interned.trace_young(collector);
    }

    /// Updates or clears the weak references, once a full collection has traced all else.
    pub fn sweep(&mut self, collector: &Collector, mark: u64) {
        let is_live = |block: BlockRef| block.mark.get() == mark;
        let survives = |state: &State| {
            let moved = |word: &Cell<Word>| collector.survivor(word.get()).map(|moved| word.set(moved)).is_some();
            state.words.iter().all(moved) && state.blocks().all(is_live)
        };
        self.units.retain(|unit| {
            let Some(unit) = unit.upgrade() else { return false };
            for version in unit.versions.borrow_mut().iter_mut() {
                version.state.take_if(|state| !survives(state));
                version.block.take_if(|block| !is_live(*block));
            }
            unit.root.set(unit.root.get().filter(|&root| is_live(root)));
            true
        });
        self.interned.sweep(collector, is_live);
        // An old indirection that was cut out may have led to a young object.
        self.states.retain(|state| state.strong_count() > 0);
        self.young.clone_from(&self.states);
    }

    /// Roughly the memory in the states that outlived the last full collection.
    pub fn bytes(&self) -> usize {
        self.states.iter().filter_map(Weak::upgrade).map(|state| state.bytes()).sum()
    }

    #[inline]
    fn frame_id(&mut self) -> FrameId {
        self.frames_made = self.frames_made.wrapping_add(1);
        FrameId(self.frames_made)
    }
}

impl Machine {
    /// Gives a hole its body. Never collects, fails or changes a register.
    #[inline(never)]
    pub fn fill(&mut self, hole: BlockRef) {
        let unit = hole.unit.clone().expect("only units have holes");
        self.specializer.filling.push(hole);
        crate::lang::with_stack(|| Evaluator::new(self, unit, hole).fill(hole));
        self.specializer.filling.pop();
        self.grow_registers();
        // A stream makes much code for each byte that it allocates.
        if self.specializer.filling.is_empty() && self.full_collection_is_due() {
            self.poll_soon();
        }
    }

    /// `specialize f`: whatever its calls and its account.
    pub fn specialize_on_request(&mut self, closure: Word) {
        let code = code_of(closure);
        if !code.is_root() && !code.origin.effectful.get() {
            self.specialize(closure);
        }
    }

    /// Makes recursion in all later specializations stay a plain call, which reads better than a peeled loop.
    pub fn prefer_plain_residuals(&mut self) {
        self.specializer.plain = true;
    }

    /// `f = \xs -> f xs`, where the right side is a hole and the `f` in it is the old code and captures.
    fn specialize(&mut self, closure: Word) {
        let code = code_of(closure);
        let arity = code.arity() as u32;
        tracing::info!(function = %code.origin.name, "specialized");
        let mut unit = self.new_unit(code.origin.clone(), code.origin.hoisting.get());
        unit.maker = code.maker();
        let function = if self.stubs.is_adapter(code) { code_of(closure.slot(1)) } else { code };
        unit.is_guest = function.is_guest();
        unit.supersedes = closure.parts().len() > 0;
        let unit = self.register_unit(unit);
        let root = self.store.block(code.role, code.span, code.origin.clone(), Some(unit.clone()));
        unit.root.set(Some(root));
        root.set_params((0..arity).map(Reg).collect());
        root.patience.set(i64::MAX);
        let words: Box<[_]> = (0..arity).map(Word::placeholder).chain(closure.parts()).map(Cell::new).collect();
        let frame =
            Frame { block: code, words: 0..words.len() as u32, id: self.specializer.frame_id(), site: Span::default() };
        let nodes = (0..arity).map(|index| Node::Unknown { reg: Reg(index), evaluated: false }).collect();
        let state = State { nodes, words, frames: Box::new([frame]), settled: true, ..State::default() };
        root.state.replace(Some(self.register_state(state)));
        closure.set_header(root.header());
        self.ledger.charge(&code.origin, ledger::UNIT_COST);
    }

    fn new_unit(&mut self, origin: Rc<Origin>, hoisting: Hoisting) -> Unit {
        Unit::new(self.stats.units, origin, hoisting)
    }

    fn register_unit(&mut self, unit: Unit) -> Rc<Unit> {
        let unit = Rc::new(unit);
        self.stats.units += 1;
        self.store.bytes += size_of::<Unit>();
        self.specializer.units.push(Rc::downgrade(&unit));
        unit
    }

    fn register_state(&mut self, state: State) -> Rc<State> {
        let state = Rc::new(state);
        self.store.bytes += state.bytes();
        self.specializer.states.push(Rc::downgrade(&state));
        if state.words.iter().any(|word| self.heap.is_young(word.get())) {
            self.specializer.young.push(Rc::downgrade(&state));
        }
        state
    }

    /// Evaluates a thunk in place if that takes at most `steps`, with no collection, failure or effect.
    pub fn speculate(&mut self, thunk: Word, steps: u32) -> bool {
        let (origin, span) = (Origin::new("speculation".into(), Span::default()), Span::default());
        let unit = Rc::new(Unit::new(u64::MAX, origin.clone(), Hoisting::Everything));
        let scratch = self.store.block(Role::Variant, span, origin, None);
        let mut evaluator = Evaluator::new(self, unit, scratch);
        evaluator.insists = true;
        evaluator.evaluate_ahead(thunk, steps);
        evaluator.retire();
        self.grow_registers();
        !thunk.resolved().is_lazy()
    }
}
