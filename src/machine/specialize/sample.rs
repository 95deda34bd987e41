//! Specializes a loop that is already running, such as an interpreter that was called once on a program.
//!
//! Now and then the specializer takes the machine's own state, in which everything is known, and runs it on trial.
//! If `watch` finds a loop that keeps passing the same function or tree, what changes becomes unknown, and the machine
//! goes on in the code for that. If not, the trial is dropped, and the machine goes on as it was.

use super::evaluate::{Evaluator, Step};
use super::graph::Words;
use crate::code::{BlockRef, Hoisting, Origin, Role, Unit};
use crate::machine::{Machine, Sharing};
use std::rc::Rc;

/// How many frames of the stack a sample takes over, so that the loops around this one are specialized too.
const FRAMES: usize = 160;
/// How many of those hold the state of the running loop, as a guess.
const RECENT_FRAMES: usize = 8;
/// A trial takes this share of the work since the last, within these bounds on its steps.
const SHARE_OF_WORK: u64 = 16;
const MIN_STEPS: u64 = 3_000;
const MAX_STEPS: u64 = 400_000;
/// Up to this many steps, reductions of machine code earn a trial as many as the interpreter's do.
const CHEAP_STEPS: u64 = 50_000;
/// While samples pay, they come at least once in this many times the steps of the last trial.
const MAX_REST: u64 = 2_000;

#[derive(Default)]
pub struct Sampler {
    /// The count of reductions at the next sample, and the wait before that.
    due: Option<u64>,
    interval: u64,
    /// The run's work at the end of the last sample.
    work_before: u64,
    /// The account of the last sample that was taken.
    last: Option<Rc<Origin>>,
}

impl Machine {
    /// The count of reductions at which `sample` wants to be called.
    pub fn next_sample(&self) -> u64 {
        let due = self.specializer.sampler.due.unwrap_or(self.options.tuning.sample_after);
        if self.options.sharing == Sharing::Bounded { due } else { u64::MAX }
    }

    /// Gives the block to run in place of this one, whose parameters are loaded.
    pub fn sample(&mut self, block: BlockRef) -> BlockRef {
        if self.reductions() < self.next_sample() {
            return block;
        }
        let first = self.options.tuning.sample_after;
        let interval = self.specializer.sampler.interval.max(first);
        let origin = Origin::new(block.origin.name.clone(), block.origin.span);
        let work = self.work().saturating_sub(self.specializer.sampler.work_before);
        let steps = (work / SHARE_OF_WORK).max((interval / SHARE_OF_WORK).min(CHEAP_STEPS));
        let (entry, steps) = self.trial(block, origin.clone(), steps.clamp(MIN_STEPS, MAX_STEPS));
        self.specializer.sampler.work_before = self.work();
        let now = self.reductions();
        let sampler = &mut self.specializer.sampler;
        let paid = sampler.last.as_ref().is_some_and(|last| last.balance.get() > 0);
        sampler.interval = if paid { (2 * interval).min(MAX_REST * steps.max(MIN_STEPS)) } else { 2 * interval };
        sampler.due = Some(now + sampler.interval);
        if entry.is_some() {
            tracing::info!(function = %origin.name, steps, "specialized a running loop");
            sampler.last = Some(origin);
        }
        self.grow_registers();
        entry.unwrap_or(block)
    }

    /// Gives the code that takes over, if a loop is found, and the steps that the search took.
    fn trial(&mut self, block: BlockRef, origin: Rc<Origin>, steps: u64) -> (Option<BlockRef>, u64) {
        // A guest's own code needs no sample. Nor does a stream's loop, which would wrap many frames at once, unspecialized.
        if std::mem::take(&mut self.ledger.streaming)
            || block.unit.as_ref().is_some_and(|unit| unit.is_sample || unit.is_guest)
        {
            return (None, 0);
        }
        // It runs once, so no work of its own is worth keeping.
        let unit = Unit { is_sample: true, ..self.new_unit(origin.clone(), Hoisting::Nothing) };
        let unit = self.register_unit(unit);
        let entry = self.store.block(Role::Variant, block.span, origin, Some(unit.clone()));
        entry.set_params(Box::default());
        let frames: Vec<(BlockRef, Words)> =
            self.stack.frames().take(FRAMES).map(|(then, saved)| (then, saved.into())).collect();
        let params: Words = block.params().iter().map(|reg| self.registers[reg.index()]).collect();
        let mut evaluator = Evaluator::new(self, unit, entry);
        evaluator.trial_ends = Some(steps);
        for (then, saved) in frames.iter().rev() {
            evaluator.note_site(evaluator.machine.frame_span(*then, saved));
            evaluator.push(*then, saved.iter().copied());
        }
        let live: Vec<_> =
            frames.iter().take(RECENT_FRAMES).flat_map(|frame| &frame.1).chain(&params).copied().collect();
        evaluator.catch_up(&live);
        evaluator.trial_ends = Some(evaluator.steps + steps);
        let first = if evaluator.may_copy(block) { evaluator.load(block, &params) } else { Step::Stuck };
        let (last, steps) = (evaluator.drive(first), evaluator.steps);
        if !matches!(last, Step::Done) {
            tracing::debug!(function = %block.origin.name, steps, frames = evaluator.stack.len(), "found no loop to specialize");
            // The machine still has their frames.
            evaluator.early_updates.iter().for_each(|&(thunk, header)| thunk.set_header(header));
            evaluator.retire();
            return (None, steps);
        }
        evaluator.finish();
        frames.iter().for_each(|(_, saved)| self.stack.pop(saved.len()));
        (Some(entry), steps)
    }
}
