//! What the machine does between blocks, now and then: collect, check limits, and sample the running loop.

use super::Machine;
use super::error::{Fault, Outcome};
use crate::code::BlockRef;
use crate::lang::core::Span;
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
        self.check_interrupt()?;
        let stress = self.options.tuning.collect_always;
        if self.heap.is_full() || stress || self.full_collection_is_due() {
            self.collect(Some(block));
            if self.live_bytes() > self.options.max_memory {
                return Err(self.out_of_memory(block.span));
            }
        }
        let limit = self.options.max_steps.map_or(u64::MAX, |steps| self.clock.start.saturating_add(steps));
        if self.reductions() > limit {
            let message = format!("stopped after {} reductions, the limit of --max-steps", limit - self.clock.start);
            return Err(Box::new(Fault::Limit { message, span: block.span }));
        }
        let limit = limit.min(self.sample_stack(block));
        block = self.sample(block);
        let now = self.reductions();
        self.clock.deadline = (now + SLICE).min(limit).min(self.next_sample());
        self.fuel = self.clock.deadline as i64 - now as i64;
        if stress {
            self.poll_soon();
        }
        Ok(block)
    }

    /// Also for a loop outside the machine, which cyclic data could keep going without one reduction.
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

    pub fn out_of_memory(&self, span: Span) -> Box<Fault> {
        let megabytes = self.options.max_memory as f64 / f64::from(1 << 20);
        let message = format!("out of memory: more than {megabytes:.0} MB is live, the limit of --max-memory");
        Box::new(Fault::Limit { message, span })
    }
}
