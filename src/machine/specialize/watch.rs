//! Finds loops that take no branch on an unknown, such as a known counter running up to a known bound.
//!
//! Once a hole has been evaluated for long, the watch picks a call, and looks out for others that the same decisions
//! lead up to. Two of those that also end equal laps are one place in a loop. What changed between them is then
//! made unknown, so the loop's test becomes a branch, and `fold` does the rest.

use super::calls::MAX_FRAMES;
use super::compare::{Mode, Verdict};
use super::evaluate::{Evaluator, Step};
use super::fold::same_blocks;
use crate::code::{BlockRef, Signature, State};

/// A known loop is unrolled until it has taken this many steps, or written this many operations.
const UNROLLED_STEPS: u64 = 4_000;
const UNROLLED_OPS: u32 = 100;
/// The steps before another call is picked, which double each time so that any length of lap is caught.
const FIRST_WINDOW: u64 = 200;
/// This many equal laps in a row are a loop over known data, whatever else differs.
const MAX_LAPS: u32 = 300;
/// So are this many, if the stack is within this many frames of its limit: a recursion cannot wait for more.
const MAX_DEEP_LAPS: u32 = 16;
const LAST_FRAMES: usize = 100;
/// With how many frames of its own code a frame is compared.
const NEIGHBOURS: usize = 6;
const MAX_SIGHTINGS: usize = 32;

#[derive(Clone, Copy, Default)]
pub struct Decisions {
    /// A hash of the last 32, and one of all since the last sighting.
    recent: u64,
    lap: Signature,
}

#[derive(Default)]
pub struct Watch {
    pub decisions: Decisions,
    picked: Option<(BlockRef, u64)>,
    window: u64,
    window_ends: u64,
    sightings: Vec<(Signature, State)>,
    /// The last lap, and how often it has come in a row.
    streak: (Signature, u32),
}

impl Decisions {
    pub fn add(&mut self, decision: u64) {
        self.recent = self.recent << 2 ^ decision.wrapping_mul(0x9e37_79b9_7f4a_7c15).rotate_left(23);
        self.lap.mix(decision);
    }
}

impl Evaluator<'_> {
    /// Whether a call of this code is a sighting.
    pub fn watch_wants(&mut self, code: BlockRef) -> bool {
        let watch = &mut self.watch;
        if self.trial_ends.is_none() && self.steps < UNROLLED_STEPS && self.out.size() < UNROLLED_OPS {
            return false;
        }
        if self.steps >= watch.window_ends {
            watch.window = (2 * watch.window).max(FIRST_WINDOW);
            (watch.picked, watch.window_ends) = (Some((code, watch.decisions.recent)), self.steps + watch.window);
            watch.sightings.clear();
        }
        watch.picked == Some((code, watch.decisions.recent))
    }

    /// Looks at a sighting, whose call is the top frame, and goes on from there.
    pub fn observe(&mut self) -> Step {
        let lap = std::mem::take(&mut self.watch.decisions.lap);
        self.watch.streak = (lap, if self.watch.streak.0 == lap { self.watch.streak.1 + 1 } else { 0 });
        let Some(at) = self.watch.sightings.iter().position(|sighting| sighting.0 == lap) else {
            if self.watch.sightings.len() < MAX_SIGHTINGS {
                self.tidy_quietly();
                let state = self.state(&self.stack.clone(), false);
                self.watch.sightings.push((lap, state));
            }
            return self.proceed();
        };
        let streak = self.watch.streak.1;
        let is_deep = self.stack.len() + LAST_FRAMES > MAX_FRAMES;
        let enough_laps = if is_deep { MAX_DEEP_LAPS } else { MAX_LAPS };
        // Lap after lap of a helper's walk down some list is not worth a look.
        if (4..enough_laps).contains(&streak) {
            return self.proceed();
        }
        self.tidy_quietly();
        let (_, old) = self.watch.sightings.swap_remove(at);
        let count = (1..=old.frames.len())
            .take_while(|&count| same_blocks(&old.frames, &self.stack, count))
            .last()
            .unwrap_or(1);
        let found = self.compare(&old, count, Mode::Judge);
        let Verdict { differs, elsewhere, .. } = found.verdict;
        if !differs || elsewhere && streak < enough_laps {
            self.watch.sightings.push((lap, old));
            return self.proceed();
        }
        // A running loop gains only if it keeps passing the same function or tree.
        let is_trial = self.trial_ends.take().is_some();
        let gains = self.compare(&old, count, Mode::Generalize).invariant;
        self.watch = Watch { window_ends: self.steps + UNROLLED_STEPS / 4, ..Watch::default() };
        if is_trial && !gains {
            self.trial_ends = Some(0);
            return Step::Stuck;
        }
        if is_deep {
            // The recursion goes on with a stack of its own.
            return self.call_variant(1, true, true);
        }
        if is_trial {
            self.generalize_recursion();
        }
        self.proceed()
    }

    /// Makes unknown what differs between frames of one recursion, so that the calls still to come use its variant.
    fn generalize_recursion(&mut self) {
        let before = self.state(&self.stack.clone(), false);
        for at in 0..self.stack.len() - 1 {
            let block = self.stack[at].block;
            if block == self.machine.stubs.update {
                continue;
            }
            let mut others: Vec<usize> =
                (0..self.stack.len() - 1).filter(|&other| other != at && before.frames[other].block == block).collect();
            others.sort_by_key(|other| other.abs_diff(at));
            // The closest likeness is a frame of the same call site, in which a return address is the same.
            let likeness = |&other: &usize| {
                let verdict = self.compare_frames(&before, other..other + 1, at, Mode::Judge).verdict;
                (!verdict.elsewhere && !verdict.grown).then_some((verdict.changed, other))
            };
            if let Some((1.., other)) = others.iter().take(NEIGHBOURS).filter_map(likeness).min() {
                self.compare_frames(&before, other..other + 1, at, Mode::Generalize);
            }
        }
    }

    /// Speculation must not change the laps by which sightings are recognized.
    fn tidy_quietly(&mut self) {
        let decisions = self.watch.decisions;
        self.tidy();
        self.watch.decisions = decisions;
    }
}
