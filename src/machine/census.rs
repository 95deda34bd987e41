//! Counts what code has done, by source function. Code may be collected long before a run ends, so each block is
//! counted as it is swept.

use super::Machine;
use super::profile::{Function, function_of};
use crate::code::{BlockRef, Exit, Op, Store};
use crate::gc::{Kind, Tag};
use crate::lang::core::Span;
use crate::specialize::Specializer;
use crate::specialize::record::Entry;
use hashbrown::HashMap;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Object {
    Constructor(u32),
    Closure,
    Thunk,
}

/// What some code has done, in runs of its blocks.
#[derive(Default)]
pub struct Work {
    pub reductions: u64,
    /// The branches on data: by their place, and the constructor found.
    pub inspected: HashMap<(Span, Tag), u64>,
    pub allocated: HashMap<Object, u64>,
}

#[derive(Default)]
pub struct Census {
    /// All the units that were made from a function, together.
    pub specialized: HashMap<Function, Work>,
    pub source: HashMap<Function, Work>,
    /// How many of the reductions of both ran as machine code.
    pub compiled: u64,
    /// How often the specializer took each of its decisions.
    pub decisions: HashMap<Entry, u64>,
}

fn runs_of(block: BlockRef) -> u64 {
    u64::from(block.runs.get()) + block.feedback.tally.get().map_or(0, |tally| tally.runs.get())
}

impl Census {
    /// Counts the blocks that lack this mark, which are about to be swept.
    pub(super) fn count_dead(&mut self, store: &Store, mark: u64) {
        store.blocks().iter().filter(|block| block.mark.get() != mark).for_each(|&block| self.count(block));
    }

    /// The blocks that this one names must not have been freed. Its operands are not read.
    fn count(&mut self, block: BlockRef) {
        let (runs, Some(body)) = (runs_of(block), block.body()) else { return };
        if runs == 0 {
            return;
        }
        let work = match Specializer::owner(block) {
            Some(owner) => self.specialized.entry(function_of(&owner)).or_default(),
            None => self.source.entry(function_of(&block.origin)).or_default(),
        };
        work.reductions += runs * u64::from(body.cost);
        let (compiled_runs, thunks) = block.feedback.tally.get().map_or((0, 0), |it| (it.runs.get(), it.thunks.get()));
        self.compiled += compiled_runs * u64::from(body.cost);
        *work.allocated.entry(Object::Thunk).or_default() += thunks;
        for (op, alloc) in body.ops.iter().flat_map(|op| op.allocs().iter().map(move |alloc| (op, alloc))) {
            let object = match alloc.header.kind() {
                Kind::Con => Object::Constructor(alloc.header.payload() as u32),
                Kind::Closure => Object::Closure,
                _ => Object::Thunk,
            };
            let is_tallied = object == Object::Thunk && matches!(op, Op::Alloc(_)) && alloc.header.code().is_some();
            *work.allocated.entry(object).or_default() += if is_tallied { block.runs.get().into() } else { runs };
        }
        if let Exit::Switch { arms, span, .. } = &body.exit {
            // An arm may have other ways in. The runs of the default count as tests for the first arm's constructor.
            let mut left = runs;
            for (index, arm) in arms.iter().enumerate().rev() {
                let taken = if index == 0 { left } else { left.min(runs_of(arm.block)) };
                left -= taken;
                if taken > 0 {
                    *work.inspected.entry((*span, arm.tag)).or_default() += taken;
                }
            }
        }
    }
}

impl Machine {
    /// It may collect.
    pub fn start_census(&mut self) {
        self.change_probes(|probes| probes.tallies = true);
        self.census = Some(Census::default());
        self.specializer.record.start();
    }

    /// Counts the code that is still alive, and ends the census.
    pub fn finish_census(&mut self) -> Census {
        let mut census = self.census.take().unwrap_or_default();
        self.runtime.store.blocks().iter().for_each(|&block| census.count(block));
        self.native.change_probes(|probes| probes.tallies = false);
        Census { decisions: self.specializer.record.finish(), ..census }
    }
}
