//! Evaluation under lambdas: the machine's rules, on values that may be unknown.
//!
//! | file | job |
//! |---|---|
//! | `reduce` | the reduction rules |
//! | `calls` | which calls unfold |
//! | `speculate` | work done ahead of demand |
//! | `hoist`, `intern` | work done once for all calls |
//! | `fusion` | thunks that become part of the one that holds them |
//! | `overlay` | functions used as stores |
//! | `memory`, `contents` | references and arrays |
//! | `rescue`, `checks` | exceptions, and tests that only guard against them |
//! | `choice` | tests that only pick one of two numbers |
//! | `emit` | writing code for what is stuck or escapes |
//! | `graph`, `registers` | the values, and their states |
//! | `rules` | the user's rewrite rules |

mod calls;
mod checks;
mod choice;
pub mod contents;
mod emit;
mod fusion;
pub mod graph;
mod hoist;
pub mod intern;
mod memory;
mod overlay;
mod reduce;
mod registers;
mod rescue;
mod rules;
pub mod speculate;
mod weak;

use super::Specializer;
use super::generalize::promote::Arrival;
use super::generalize::takeover::Search;
use super::generalize::watch::Watch;
use super::listing::Listing;
use super::policy::ledger::{Merit, Ticks, compile_estimate};
use super::policy::{FEW, MANY, SEARCH_STEPS, STEP};
use super::record::Decision;
use super::state::{Frame, Node, Path, Start, State};
use super::unit::{Doubt, Link, Runs, Specialized, Unit, is_root};
use crate::code::{BlockRef, Builder, Reg, Role};
use crate::gc::{Kind, Word};
use crate::lang::core::Span;
use crate::runtime::{Runtime, Sharing};
use fusion::References;
use graph::Graph;
use registers::Registers;
use rescue::Rescue;
use speculate::Ahead;
use std::mem::take;
use std::ops::Range;
use std::rc::Rc;

/// Buffers that outlive one hole.
#[derive(Default)]
pub struct Workspace {
    graph: Graph,
    registers: Registers,
    stack: Vec<Frame>,
    ahead: Ahead,
    references: References,
}

pub enum Step {
    /// Runs a block, whose parameters are loaded.
    Run(BlockRef),
    Return(Word),
    /// The code being written has ended.
    Done,
    /// Something must be written as code, where that is not allowed.
    Stuck,
}

/// The work of one evaluator.
#[derive(Default)]
pub struct Meter {
    pub steps: u64,
    /// The reductions of source code that it stands for.
    pub weight: u64,
    /// Those that it has really done.
    reductions: u64,
    /// The step at which its limits are next looked at.
    next_look: u64,
    /// What it has cost apart from its steps, and what it may.
    pub cost: Ticks,
    funds: Ticks,
    /// The operations that the unit may hold.
    budget: u32,
}

impl Meter {
    /// Has the limits looked at before the next block.
    pub fn look_now(&mut self) {
        self.next_look = 0;
    }

    /// Its weight, as far as one block can stand for that.
    pub fn weight(&self) -> u32 {
        self.weight.try_into().unwrap_or(u32::MAX)
    }

    pub fn spent(&self) -> Ticks {
        self.cost + STEP * self.steps as i64
    }

    /// How many reductions of source code each step has stood for. It is high in code that has lost its interpreter.
    pub fn rate(&self) -> u64 {
        u64::from(self.weight()) / self.steps.max(1)
    }
}

/// Writes the body of one hole.
pub struct Evaluator<'a> {
    pub runtime: &'a mut Runtime,
    pub specializer: &'a mut Specializer,
    pub unit: Rc<Unit>,
    pub out: Builder,
    writes_entry: bool,

    pub graph: Graph,
    pub registers: Registers,
    pub stack: Vec<Frame>,
    /// What some elements of arrays in the heap are known to be, among the words of the graph.
    pub contents: Range<u32>,
    rescue: Rescue,
    references: References,
    /// The innermost call in the user's own source.
    pub site: Span,
    pub path: Path,
    /// The last constant that has decided something and may be the guest's syntax.
    pub place: Option<Word>,
    /// The constants that its code puts in objects.
    pub stored: Vec<Word>,
    /// Whether the hole starts with a pack, and so ends at its first branch.
    has_unpacked: bool,
    /// Whether the last branch taken was on something closed.
    chosen_by_known: bool,

    /// Whether the code of a large guest should end before the next block.
    pub is_at_seam: bool,
    pub ahead: Ahead,
    pub meter: Meter,
    pub watch: Watch,
    /// Present while it looks for a running loop, and may write nothing.
    pub search: Option<Search>,
    /// Present if the machine is waiting at this hole.
    pub arrival: Option<Arrival>,
}

impl<'a> Evaluator<'a> {
    pub fn new(runtime: &'a mut Runtime, specializer: &'a mut Specializer, unit: Rc<Unit>, entry: BlockRef) -> Self {
        let Workspace { graph, registers, stack, ahead, references } = specializer.workspaces.pop().unwrap_or_default();
        let first_free = entry.params().iter().map(|reg| reg.0 + 1).max().unwrap_or(0);
        let funds = specializer.reading.map_or_else(|| specializer.ledger.funds_of(&unit), |reading| reading.funds);
        let budget = runtime.options.tuning.budget.saturating_mul(unit.large_guest().map_or(1, |_| MANY as u32));
        Evaluator {
            // The estimate for the whole unit is counted afresh as it grows.
            meter: Meter {
                funds: funds + compile_estimate(unit.size.get(), unit.weight.get()),
                budget,
                ..Meter::default()
            },
            runtime,
            specializer,
            unit,
            out: Builder::new(entry, Reg(first_free)),
            writes_entry: is_root(entry),
            graph,
            registers,
            stack,
            contents: 0..0,
            rescue: Rescue::default(),
            references,
            site: Span::default(),
            path: Path::default(),
            place: None,
            stored: Vec::new(),
            has_unpacked: false,
            chosen_by_known: false,
            is_at_seam: false,
            ahead,
            watch: Watch::default(),
            search: None,
            arrival: None,
        }
    }

    /// If the machine has `arrived` at the hole, the real values of its unknowns are at hand.
    pub fn fill(&mut self, hole: BlockRef, arrived: bool) {
        let first_state = hole.state().expect("a hole has a state");
        let mut state = first_state.clone();
        self.load_state(&state);
        self.ahead.selectors.extend(self.graph.of_kind(Kind::Selector));
        (self.path, self.place) = (state.path.clone(), state.place());
        self.site = self.stack.last().map_or(self.site, |frame| frame.site);
        if arrived {
            let real = |(index, node): (u32, &Node)| {
                Some((Word::placeholder(index), self.runtime.registers[node.register()?.index()]))
            };
            self.arrival = Some(Arrival::new(state.start, (0..).zip(&state.nodes).filter_map(real).collect()));
        }
        if let Role::Function { .. } = hole.role {
            self.out.count_call();
        }
        if self.writes_entry {
            for &at in &self.unit.clone().wrapped_inputs {
                self.graph.words[at] = self.forget(self.graph.words[at]);
            }
        }
        let mut folded = None;
        match state.start {
            Start::Compare if !self.is_complete() => match self.reuse_version(hole) {
                Ok(step) => {
                    hole.is_seam.set(false);
                    folded = Some(step);
                }
                Err(version) => state = version.unwrap_or(state),
            },
            Start::Run(Some(version)) => self.descend(version),
            Start::Unpack => self.has_unpacked = true,
            _ => {}
        }
        // An interrupt may come before the first operation.
        if folded.is_none() && self.out.size() == 0 {
            hole.rescue.set(self.pad());
        }
        let first = folded.unwrap_or_else(|| self.proceed());
        self.drive(first);
        // Only an entry can be evicted, and only a root is unfolded in its original form.
        hole.set_state((!matches!(hole.role, Role::Inner | Role::Then)).then_some(state));
        if let Some(used_up) = Rc::into_inner(first_state) {
            self.runtime.store.bytes = self.runtime.store.bytes.saturating_sub(used_up.bytes());
        }
        self.finish();
    }

    /// Makes a state the present one, in an evaluator that has done nothing yet.
    pub fn load_state(&mut self, state: &State) {
        self.contents = self.graph.load(state, None, &mut self.stack);
    }

    /// Pays for the work, and gives the code written to its blocks. This or [`Self::retire`] is the last that it does.
    pub fn finish(&mut self) {
        self.keep_stored();
        let (unit, size, weight, writes_entry) =
            (self.unit.clone(), self.out.size(), self.meter.weight(), self.writes_entry);
        let Runs { cost, saved } = unit.ran.get();
        unit.has_run_out.update(|has| has || self.is_spent());
        if self.is_spent() && (saved > FEW as u64 * cost || unit.large_guest().is_some()) {
            unit.doubt.set(Some(Doubt::Outgrown));
        }
        let before = compile_estimate(unit.size.get(), unit.weight.get());
        unit.size.update(|total| total + size);
        unit.spent.update(|total| total + self.meter.spent());
        unit.weight.update(|total| total + u64::from(weight));
        self.specializer.ledger.expect(&unit.account, compile_estimate(unit.size.get(), unit.weight.get()) - before);
        tracing::trace!(unit = %unit.origin.name, n = unit.serial.0, g = unit.link.get().generation, size, weight, steps = self.meter.steps, cost = self.meter.cost.0, funds = self.meter.funds.0, "filled");
        self.retire();
        self.out.finish(&mut self.runtime.store, weight);
        let specializer = &mut *self.specializer;
        unit.account.collapses.set(unit.collapses());
        if unit.knows_captures() && unit.collapses() && !unit.account.runs_once {
            unit.account.has_guest.set(true);
            specializer.schedule.yield_for(if unit.is_guest_function { u64::MAX } else { SEARCH_STEPS });
        }
        specializer.ledger.note_written(&unit);
        if unit.is_in_tower() {
            specializer.schedule.yield_for(u64::MAX);
        }
        if writes_entry {
            unit.account.note_entry(size, weight);
            let (link, merit) = (unit.link.get(), Merit::of(weight, size));
            let improves = link.merit.is_some_and(|last| merit > last) && !link.is_stalled;
            let generation = link.generation + u32::from(improves);
            unit.link.set(Link { generation, merit: Some(merit), ..link });
            if link.succeeds_own_kind
                && specializer.ledger.extend_chain(&unit.account, generation)
                && generation as usize >= FEW
            {
                unit.account.stream.set(Some(unit.maker));
                specializer.schedule.yield_for(u64::MAX);
            }
        }
    }

    /// Pays for the work, and drops the rest.
    pub fn retire(&mut self) {
        self.specializer.ledger.charge(&self.unit.account, self.meter.spent());
        self.specializer.reductions += self.meter.reductions;
        self.graph.clear();
        self.stack.clear();
        self.ahead.selectors.clear();
        self.ahead.insists = false;
        self.specializer.workspaces.push(Workspace {
            graph: take(&mut self.graph),
            registers: take(&mut self.registers),
            stack: take(&mut self.stack),
            ahead: take(&mut self.ahead),
            references: take(&mut self.references),
        });
    }

    #[inline]
    pub fn is_complete(&self) -> bool {
        self.runtime.options.sharing == Sharing::Complete && self.specializer.reading.is_none()
    }

    /// budget: whether the unit is as large as it may be, or has run out of funds.
    #[inline]
    pub fn is_spent(&self) -> bool {
        self.has_spent_a_part(1)
    }

    /// Whether it would be spent with only one in so many parts of its budget, and of all the funds that it has had.
    #[inline]
    pub fn has_spent_a_part(&self, parts: u32) -> bool {
        let (size, earlier) = (self.unit.size.get() + self.out.size(), self.unit.spent.get());
        let compiling = compile_estimate(size, self.unit.weight.get() + u64::from(self.meter.weight()));
        self.has_filled_a_part(parts)
            || self.is_limited()
                && (earlier + self.meter.spent() + compiling) * i64::from(parts) > earlier + self.meter.funds
    }

    /// The same for its budget alone.
    #[inline]
    pub fn has_filled_a_part(&self, parts: u32) -> bool {
        self.is_limited() && (self.unit.size.get() + self.out.size()) * parts > self.meter.budget
    }

    #[inline]
    fn is_limited(&self) -> bool {
        !self.is_complete() && self.search.is_none()
    }

    /// Whether the unit is plain, with what has been written here.
    pub fn is_plain(&self) -> bool {
        self.unit.is_plain(self.out.size(), self.meter.weight())
    }

    #[inline]
    pub fn may_emit(&self) -> bool {
        self.ahead.speculation.is_none() && self.search.is_none()
    }

    pub fn trace(&self, what: &str, state: &State) {
        tracing::trace!(
            "{what} {}#{} {}",
            self.unit.origin.name,
            self.unit.serial.0,
            Listing { state, core: &self.runtime.program.core, evidence: &self.unit.evidence.borrow() }
        );
    }

    pub fn record(&mut self, span: Span, decision: Decision) {
        self.specializer.record.add(self.unit.title(), span, decision);
    }
}
