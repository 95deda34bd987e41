//! What the machine does between blocks, now and then: collect, check limits, and search for a running loop.

use super::Machine;
use crate::code::BlockRef;
use crate::lang::core::Span;
use crate::runtime::{Fault, Outcome};
use std::sync::atomic::Ordering;

/// The most reductions between two polls.
const SLICE: u64 = 1 << 20;

#[derive(Default)]
pub struct Clock {
    /// The count of reductions at which the fuel runs out.
    deadline: u64,
    /// The count from which `max_steps` is measured.
    start: u64,
}

impl Machine {
    pub fn reductions(&self) -> u64 {
        self.clock.deadline.wrapping_add_signed(-self.fuel)
    }

    /// Gives the next evaluation all of `max_steps`.
    pub fn reset_steps(&mut self) {
        self.clock.start = self.reductions();
    }

    /// Runs before `block`, whose parameters are loaded. Gives the block to run in its place.
    #[cold]
    #[inline(never)]
    pub(super) fn poll(&mut self, mut block: BlockRef) -> Outcome<BlockRef> {
        if let Err(interrupt) = self.check_interrupt() {
            // A hole gets its rescue with its body.
            if block.body().is_none() && self.runtime.program.has_handlers() {
                self.fill(block, false);
            }
            return Err(self.fail_in(block, interrupt));
        }
        let stress = self.runtime.options.tuning.collect_always;
        if self.runtime.heap.is_full() || stress || self.full_collection_is_due() {
            self.collect_within_limit(Some(block))?;
        }
        let limit = self.check_steps(block.span)?;
        let limit = limit.min(self.sample_stack(block));
        block = self.offer_running_loop(block);
        let now = self.reductions();
        let limit = limit.min(self.native.note_reductions(now));
        self.clock.deadline = (now + SLICE).min(limit).min(self.specializer.next_search(&self.runtime));
        self.fuel = self.clock.deadline as i64 - now as i64;
        if stress {
            self.poll_soon();
        }
        Ok(block)
    }

    fn collect_within_limit(&mut self, running: Option<BlockRef>) -> Outcome<()> {
        self.collect(running);
        if self.live_bytes() > self.runtime.options.max_memory {
            return Err(self.runtime.out_of_memory(running.map_or_else(Span::default, |block| block.span)));
        }
        Ok(())
    }

    /// Gives the count of reductions that may not be passed.
    fn check_steps(&self, span: Span) -> Outcome<u64> {
        let limit = self.runtime.options.max_steps.map_or(u64::MAX, |steps| self.clock.start.saturating_add(steps));
        if self.reductions() > limit {
            let message = format!("stopped after {} reductions, the limit of --max-steps", limit - self.clock.start);
            return Err(Box::new(Fault::Limit { message, span }));
        }
        Ok(limit)
    }

    /// For code that allocates between evaluations, where no poll would collect. Only roots stay valid.
    #[inline]
    pub fn make_room(&mut self) -> Outcome<()> {
        if self.runtime.heap.is_full() { self.collect_within_limit(None) } else { Ok(()) }
    }

    /// Counts a turn of a loop between evaluations as a reduction, since cyclic data could keep it going without
    /// any other. Only roots stay valid.
    #[inline]
    pub fn step_outside(&mut self) -> Outcome<()> {
        self.check_interrupt()?;
        self.fuel -= 1;
        if self.fuel < 0 {
            self.check_steps(Span::default())?;
        }
        self.make_room()
    }

    #[inline]
    pub fn check_interrupt(&self) -> Outcome<()> {
        if self.interrupt.load(Ordering::Relaxed) {
            self.interrupt.store(false, Ordering::Relaxed);
            return Err(Box::new(Fault::Interrupted));
        }
        Ok(())
    }

    /// Makes the next chance to poll a poll.
    pub(super) fn poll_soon(&mut self) {
        self.clock.deadline = self.reductions().wrapping_sub(1);
        self.fuel = -1;
    }
}
