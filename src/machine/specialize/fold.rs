//! Fills a hole, first looking for code that the unit has already. A state that was met before is
//!
//! - a *join point*, if it was met on another path;
//! - a *loop*, if it was met on the way here with the same stack;
//! - a *recursion*, if it was met on the way here and the stack has grown under it.
//!
//! A loop or recursion whose known parts have changed goes to a *variant*, which takes those parts as parameters.

use super::compare::{Mode, Numbers, Outcome, Verdict};
use super::evaluate::{Evaluator, Step};
use super::graph::Words;
use crate::code::{BlockRef, Frame, Object, Role, Signature, State, Trail, Unfolding, Version};
use crate::gc::{Kind, Word};
use std::rc::Rc;

/// How many earlier states are looked at: on the trail, and among those that run the same block.
const MAX_TRAIL: usize = 4_096;
const MAX_CANDIDATES: usize = 128;
/// How many blocks back two paths must agree, for their states to be the same place in the guest.
const CONTEXT: usize = 4;
/// A place that recurs this often with other known data each time is a loop over that data.
const MAX_UNROLLED: usize = 48;
/// A place with this many versions on different paths gets a general one.
const MAX_VERSIONS: usize = 4;

/// How many states must differ from the present one only by numbers that are data.
const MIN_WITNESSES: usize = 2;

/// Whether the top `count` frames of both run the same blocks.
pub fn same_blocks(old: &[Frame], new: &[Frame], count: usize) -> bool {
    count <= old.len().min(new.len())
        && old.iter().rev().zip(new.iter().rev()).take(count).all(|(a, b)| a.block == b.block)
}

/// Whether the paths to two states took the same decisions lately, or for a whole lap if `old` is on the trail.
fn same_way(old: &State, version: usize, signature: Signature, trail: &Option<Rc<Trail>>) -> bool {
    let (mut theirs, mut ours) = (old.trail.as_deref(), trail.as_deref());
    for _ in 1..CONTEXT {
        match (theirs, ours) {
            (_, Some(step)) if step.version == version => break,
            (Some(a), Some(b)) if a.version == b.version => break,
            (Some(a), Some(b)) if a.signature == b.signature => (theirs, ours) = (a.up.as_deref(), b.up.as_deref()),
            _ => return false,
        }
    }
    old.signature == signature
}

/// generalize: finds a state that differs only by numbers in positions where some version of this place has an
/// unknown. A program counter is never unknown, so the states that differ in one drop out, and what they show with them.
fn alike_but_for_data<T>(mut states: Vec<(Numbers, T)>) -> Option<T> {
    loop {
        let (open, before): (Vec<_>, _) =
            (states.iter().flat_map(|state| state.0.open.clone()).collect(), states.len());
        states.retain(|state| state.0.unequal.iter().all(|position| open.contains(position)));
        if states.len() == before {
            return (before >= MIN_WITNESSES).then(|| states.swap_remove(0).1);
        }
    }
}

impl Evaluator<'_> {
    pub fn fill(mut self, hole: BlockRef) {
        let mut state = hole.state.take().expect("a hole has a state");
        self.stack = self.graph.load(&state, None);
        self.selectors = self.graph.of_kind(Kind::Selector);
        (self.signature, self.trail, self.unfolding) = (state.signature, state.trail.clone(), state.unfolding.to_vec());
        self.tested = state.tested;
        self.site = self.stack.last().map_or(self.site, |frame| frame.site);
        if let Role::Function { .. } = hole.role {
            self.out.count_call();
        }
        let mut folded = None;
        if !state.settled && !self.is_complete() {
            self.tidy();
            folded = self.fold(hole.role);
            if folded.is_none() && self.out.size() == 0 {
                state = self.remember(hole, false);
            }
        } else if let Some(version) = state.version {
            self.descend(version);
        }
        // Only an entry can be evicted, and only a root is unfolded in its original form.
        if !matches!(hole.role, Role::Inner | Role::Then) {
            hole.state.replace(Some(state));
        }
        self.tested = None;
        let first = folded.unwrap_or_else(|| self.proceed());
        self.drive(first);
        self.finish();
    }

    pub fn finish(self) {
        let weight = self.weight;
        let (machine, out) = self.retire();
        out.finish(&mut machine.store, weight);
    }

    /// Brings the state to the form in which it is compared.
    pub fn tidy(&mut self) {
        let roots = self.saved_words(&self.stack, false);
        self.prepare(&roots);
        let (_, reached) = self.graph.reach(&roots, |_| true);
        let mut stack = std::mem::take(&mut self.stack);
        stack.retain(|frame| {
            let is_private = |thunk| self.graph.virtual_object(thunk).is_some_and(|object| object.home.is_none());
            !self.updated_by(frame).is_some_and(|thunk| is_private(thunk) && !self.graph.met(thunk, reached))
        });
        self.stack = stack;
    }

    pub fn saved_words(&self, frames: &[Frame], with_updates: bool) -> Vec<Word> {
        let frames = frames.iter().filter(|frame| with_updates || self.updated_by(frame).is_none());
        frames.flat_map(|frame| self.graph.slice(&frame.words)).copied().collect()
    }

    /// Records that `block` does what the present state does.
    fn remember(&mut self, block: BlockRef, general: bool) -> Rc<State> {
        let stack = self.stack.clone();
        let version = self.unit.versions.borrow().len();
        let state = State { settled: true, version: Some(version), ..self.state(&stack, false) };
        let state = self.machine.register_state(state);
        self.add_version(Version { state: Some(state.clone()), block: Some(block), general });
        self.descend(version);
        state
    }

    fn add_version(&mut self, version: Version) {
        let mut versions = self.unit.versions.borrow_mut();
        let next = version.state.as_ref().and_then(|state| state.frames.last()).expect("a state has a block").block;
        self.unit.by_block.borrow_mut().entry(next).or_default().push(versions.len());
        versions.push(version);
    }

    fn descend(&mut self, version: usize) {
        let signature = std::mem::take(&mut self.signature);
        self.trail = Some(Rc::new(Trail { version, signature, up: self.trail.take() }));
    }

    /// The versions that run the same block next, newest first.
    fn candidates(&self) -> Vec<(usize, Rc<State>, Option<BlockRef>, bool)> {
        let (versions, by_block) = (self.unit.versions.borrow(), self.unit.by_block.borrow());
        let indices = self.stack.last().and_then(|frame| by_block.get(&frame.block)).map_or(&[][..], |found| found);
        let entry = |&index: &usize| {
            Some((index, versions[index].state.clone()?, versions[index].block, versions[index].general))
        };
        indices.iter().rev().take(MAX_CANDIDATES).filter_map(entry).collect()
    }

    /// Ends or calls out of the code being written, if this state has been met before.
    fn fold(&mut self, role: Role) -> Option<Step> {
        let candidates = self.candidates();
        let oldest = candidates.last()?.0;
        let steps = std::iter::successors(self.trail.as_deref(), |step| step.up.as_deref());
        let trail: Vec<usize> = steps.take(MAX_TRAIL).map(|step| step.version).take_while(|&at| at >= oldest).collect();
        let (mut grown, mut unrolled, mut siblings) = (0, 0, 0);
        let mut general_case = None;
        let (mut counters, mut renumbered) = (Vec::new(), Vec::new());
        for (index, old, block, general) in candidates {
            if self.is_spent() {
                return None;
            }
            let on_trail = trail.binary_search_by(|at| index.cmp(at)).is_ok();
            let Some(count) = self.frames_to_compare(&old, on_trail) else { continue };
            // The code of a small thunk is better copied than jumped to, and a rule that loops must not become a loop.
            let rewrites = |calls: &[Unfolding]| calls.iter().filter(|call| call.root.is_none()).count();
            if !on_trail && matches!(role, Role::Thunk | Role::Function { .. })
                || rewrites(&old.unfolding) < rewrites(&self.unfolding)
            {
                continue;
            }
            let Outcome { verdict, numbers, .. } = self.compare(&old, count, Mode::Judge);
            let Verdict { differs, knows_more, changed, counts, grown: has_grown, elsewhere } = verdict;
            let same_place = same_way(&old, index, self.signature, &self.trail);
            let reusable = !differs && (!knows_more || general || on_trail && same_place);
            if reusable
                && count == old.frames.len()
                && let Some(step) = block.and_then(|block| self.jump(&old, block, on_trail))
            {
                return Some(step);
            }
            unrolled += usize::from(on_trail && same_place);
            grown += usize::from(on_trail && same_place && has_grown && !elsewhere);
            siblings += usize::from(!on_trail && same_place && !elsewhere && !has_grown);
            let worth_a_variant = match () {
                () if !on_trail => siblings >= MAX_VERSIONS && same_place && !elsewhere && !has_grown,
                () if elsewhere => unrolled >= MAX_UNROLLED && same_place,
                // Growth may stop, as when a guest's first lap defines a variable, so it must be seen twice.
                () if has_grown => grown >= 2 && same_place,
                () => same_place || reusable || changed == 0 && !knows_more,
            };
            if on_trail && counts && !elsewhere && !has_grown {
                counters.push((changed, old.clone(), count));
            }
            if !elsewhere && !has_grown && numbers.open.len() + numbers.unequal.len() > 0 {
                renumbered.push((numbers, (old.clone(), count, on_trail)));
            }
            if worth_a_variant && general_case.is_none() {
                general_case = Some((old, count, on_trail));
            }
        }
        // A counter's laps may all differ. Of two, the more alike is at this same test of the guest, not at another.
        let likest = (counters.len() >= 2).then(|| counters.into_iter().min_by_key(|counter| counter.0)).flatten();
        let (old, count, on_trail) = general_case
            .or(likest.map(|(_, old, count)| (old, count, true)))
            .or_else(|| alike_but_for_data(renumbered))?;
        Some(self.variant(&old, count, on_trail))
    }

    /// All the frames for a loop or a join; for a recursion, those that the earlier state has since used up.
    fn frames_to_compare(&self, old: &State, on_trail: bool) -> Option<usize> {
        let shared = old.frames.iter().zip(&self.stack).take_while(|(a, b)| a.id == b.id).count();
        let count =
            if on_trail && self.stack.len() > old.frames.len() { old.frames.len() - shared } else { self.stack.len() };
        let fits = on_trail && self.stack.len() > old.frames.len() || self.stack.len() == old.frames.len();
        (fits && count > 0 && same_blocks(&old.frames, &self.stack, count)).then_some(count)
    }

    /// Allocates the thunks that the top `count` frames share with the rest, so that the two can part.
    fn separate(&mut self, count: usize) {
        let (below, above) = self.stack.split_at(self.stack.len() - count);
        if below.is_empty() {
            return;
        }
        let (below, above) = (self.saved_words(below, true), self.saved_words(above, true));
        let (mut shared, _) = self.graph.reach(&above, |_| true);
        let (_, from_below) = self.graph.reach(&below, |_| true);
        shared.retain(|&mut node| {
            self.graph.met(node, from_below) && self.graph.virtual_object(node).is_some_and(Object::is_lazy)
        });
        self.operands_as_they_are(&shared);
    }

    /// Runs the top frames by the code of an earlier state, unless allocating its arguments spoils the likeness.
    fn jump(&mut self, old: &State, block: BlockRef, is_call: bool) -> Option<Step> {
        let count = old.frames.len();
        self.separate(count);
        let wanted = self.compare(old, count, Mode::Judge);
        let words: Words = wanted.registers.iter().map(|pair| pair.1).collect();
        let operands = (!wanted.verdict.differs).then(|| self.operands_as_they_are(&words))?;
        if self.compare(old, count, Mode::Judge).verdict.differs {
            return None;
        }
        let argument =
            |reg| wanted.registers.iter().position(|pair| pair.0 == reg).map_or(Word::ZERO, |at| operands[at]);
        let args: Words = block.params().iter().copied().map(argument).collect();
        Some(self.hand_over(block, &args, count, is_call))
    }

    fn hand_over(&mut self, block: BlockRef, args: &[Word], count: usize, is_call: bool) -> Step {
        self.stack.truncate(self.stack.len() - count);
        if is_call && !matches!(block.role, Role::Function { .. }) {
            self.out.count_call();
        }
        self.emit_jump(block, args)
    }

    /// variant, generalize: runs the top `count` frames by code for what they have in common with `old`.
    fn variant(&mut self, old: &State, count: usize, is_call: bool) -> Step {
        self.separate(count);
        self.compare(old, count, Mode::Generalize);
        self.separate(count);
        for (_, known, block, _) in self.candidates() {
            if known.frames.len() == count && same_blocks(&known.frames, &self.stack, count) {
                let Verdict { differs, knows_more, .. } = self.compare(&known, count, Mode::Judge).verdict;
                if !differs
                    && !knows_more
                    && let Some(step) = block.and_then(|block| self.jump(&known, block, is_call))
                {
                    return step;
                }
            }
        }
        self.call_variant(count, true, is_call)
    }

    /// Runs the top `count` frames by a new block of their own.
    pub fn call_variant(&mut self, count: usize, general: bool, is_call: bool) -> Step {
        self.separate(count);
        let frames = self.stack[self.stack.len() - count..].to_vec();
        let version = self.unit.versions.borrow().len();
        let mut state = State { settled: true, version: Some(version), ..self.state(&frames, false) };
        let below = (self.stack.len() - count) as u32;
        state.unfolding.iter_mut().for_each(|call| call.depth = call.depth.saturating_sub(below));
        let args: Words = state.renumber().into_iter().map(|reg| reg.word()).collect();
        let block = self.block(Role::Variant, frames[count - 1].block.span);
        self.attach(block, None, state);
        self.add_version(Version { state: block.state.borrow().clone(), block: Some(block), general });
        self.hand_over(block, &args, count, is_call)
    }
}
