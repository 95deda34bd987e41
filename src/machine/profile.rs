//! Samples the stack at polls. Time is counted in reductions, so a profile is the same on every run.

use super::Machine;
use crate::code::{BlockRef, Origin};
use crate::lang::core::Span;
use hashbrown::HashMap;
use std::rc::Rc;

/// The mean of the reductions between two samples.
const INTERVAL: u64 = 500;
/// A sample looks at no more frames than this, and keeps no more functions than this.
const MAX_FRAMES: usize = 512;
const MAX_FUNCTIONS: usize = 64;
/// Past this many stacks, a new one is cut down to its innermost function.
const MAX_STACKS: usize = 100_000;

/// A source function, by its name and its place.
pub type Function = (Rc<str>, Span);

pub fn function_of(origin: &Origin) -> Function {
    (origin.name.clone(), origin.span)
}

#[derive(PartialEq, Eq, Hash)]
pub struct Sample {
    /// Innermost first, with direct recursion folded.
    pub functions: Vec<Function>,
    /// Whether outer functions were left out.
    pub is_cut: bool,
}

#[derive(Default)]
pub struct Profile {
    /// The reductions charged to each stack.
    pub stacks: HashMap<Sample, u64>,
    /// The counts of reductions at the last sample, and at the next.
    last: u64,
    due: u64,
}

impl Machine {
    pub fn start_profile(&mut self) {
        let now = self.reductions();
        self.profile = Some(Profile { last: now, due: now, ..Profile::default() });
        self.poll_soon();
    }

    /// Takes a sample if one is due, and gives the count of reductions at which the next will be.
    pub(super) fn sample_stack(&mut self, running: BlockRef) -> u64 {
        let now = self.reductions();
        let Some(profile) = &mut self.profile else { return u64::MAX };
        if now <= profile.due {
            return profile.due;
        }
        let mut frames = self.stack.frames().map(|frame| frame.0);
        let mut functions = vec![function_of(&running.origin)];
        for block in frames.by_ref().take(MAX_FRAMES) {
            let is_stub = block == self.stubs.update || self.stubs.is_applier(block);
            if !is_stub && functions.last().is_some_and(|last| last.1 != block.origin.span) {
                functions.push(function_of(&block.origin));
            }
        }
        let is_cut = functions.len() > MAX_FUNCTIONS || frames.next().is_some();
        functions.truncate(MAX_FUNCTIONS);
        let mut sample = Sample { functions, is_cut };
        if profile.stacks.len() >= MAX_STACKS && !profile.stacks.contains_key(&sample) {
            sample = Sample { functions: vec![function_of(&running.origin)], is_cut: true };
        }
        *profile.stacks.entry(sample).or_default() += now - profile.last;
        // An even interval could keep step with a loop, and always land on the same block.
        let jitter = ((now ^ now >> 7).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 32) % INTERVAL;
        (profile.last, profile.due) = (now, now + INTERVAL / 2 + jitter);
        profile.due
    }
}
