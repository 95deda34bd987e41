//! Samples the stack at polls. Time is counted in reductions, so the noise of the computer is not in a profile.
//!
//! A poll comes after the code that used up the fuel, and sees the code that runs next. So the machine polls at every
//! chance just before a sample is due, and the sample goes to the stack of the poll before.

use super::Machine;
use crate::code::{BlockRef, Origin, Role};
use crate::lang::core::{Core, Expr, Span};
use hashbrown::HashMap;
use std::rc::Rc;

/// The mean of the reductions between two samples at first. A sample makes machine code unwind, so it grows by one for
/// each so many that have passed.
const INTERVAL: u64 = 1000;
const SLOWING: u64 = 4096;
/// For how many reductions before a sample every poll is taken.
const APPROACH: u64 = 48;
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
    /// The counts of reductions at the start, at the last sample, and at the next.
    start: u64,
    last: u64,
    due: u64,
    /// The stack at the last poll, if that was on the approach.
    latest: Option<Sample>,
    enclosing: HashMap<Span, Option<Function>>,
}

/// The innermost lambda around a place.
fn enclosing(core: &Core, place: Span) -> Option<Function> {
    let lambdas = core.exprs.iter().filter_map(|(expr, span)| match expr {
        Expr::Lam { name, .. } if span.start <= place.start && place.end <= span.end => Some((name, *span)),
        _ => None,
    });
    let (name, span) = lambdas.min_by_key(|(_, span)| span.end - span.start)?;
    (place != Span::default()).then(|| (name.clone(), span))
}

impl Profile {
    fn charge(&mut self, mut sample: Sample, now: u64) {
        if self.stacks.len() >= MAX_STACKS && !self.stacks.contains_key(&sample) {
            sample.functions.truncate(1);
            sample.is_cut = true;
        }
        *self.stacks.entry(sample).or_default() += now - self.last;
        // An even interval could keep step with a loop, and always land on the same block.
        let interval = INTERVAL + (now - self.start) / SLOWING;
        let jitter = ((now ^ now >> 7).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 32) % interval;
        (self.last, self.due) = (now, now + interval / 2 + jitter);
    }
}

impl Machine {
    /// It may collect.
    pub fn start_profile(&mut self) {
        self.change_probes(|probes| probes.polls = true);
        let now = self.reductions();
        self.profile = Some(Profile { start: now, last: now, due: now + INTERVAL, ..Profile::default() });
        self.poll_soon();
    }

    pub fn finish_profile(&mut self) -> Profile {
        self.native.change_probes(|probes| probes.polls = false);
        self.profile.take().unwrap_or_default()
    }

    /// Does the profile's part of a poll, and gives the count of reductions past which it needs the next.
    pub(super) fn sample_stack(&mut self, running: BlockRef) -> u64 {
        let Some(mut profile) = self.profile.take() else { return u64::MAX };
        let now = self.reductions();
        if now > profile.due {
            let sample = profile.latest.take().unwrap_or_else(|| self.read_stack(running, &mut profile));
            profile.charge(sample, now);
        }
        let mut next = profile.due - APPROACH;
        if now > next {
            profile.latest = Some(self.read_stack(running, &mut profile));
            next = now - 1;
        }
        self.profile = Some(profile);
        next
    }

    /// Specialized code counts as the function that it was unfolded into. If it is running, the function that it
    /// came from stands on top of that.
    fn read_stack(&self, running: BlockRef, profile: &mut Profile) -> Sample {
        let mut functions = Vec::<Function>::new();
        if running.is_specialized() {
            let inner = profile
                .enclosing
                .entry(running.span)
                .or_insert_with(|| enclosing(&self.runtime.program.core, running.span));
            functions.extend(inner.clone().filter(|inner| inner.0 != running.origin.name));
        }
        let mut frames = self.stack.frames().map(|frame| frame.0);
        for block in [running].into_iter().chain(frames.by_ref().take(MAX_FRAMES)) {
            let is_stub = || {
                block == self.runtime.stubs.update || block.role == Role::Then && self.runtime.stubs.is_applier(block)
            };
            if functions.last().is_none_or(|last| last.1 != block.origin.span) && !is_stub() {
                functions.push(function_of(&block.origin));
            }
        }
        if functions.is_empty() {
            functions.push(function_of(&running.origin));
        }
        let is_cut = functions.len() > MAX_FUNCTIONS || frames.next().is_some();
        functions.truncate(MAX_FUNCTIONS);
        Sample { functions, is_cut }
    }
}
