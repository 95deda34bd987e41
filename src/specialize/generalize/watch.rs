//! Finds loops that take no branch on an unknown, such as a known counter running up to a known bound.
//!
//! Once a hole has been evaluated for long, the watch picks a call. A later call of the same code with the same key,
//! before that one has returned, is a *sighting*: the same place in a loop or a recursion. The pick becomes the
//! generalization of all its sightings, and is a loop once those have gone on for long. A pick with no sighting is
//! replaced, and the next is given longer.
//!
//! A walk along data never has the same key. So in the end the nearest call will do, among those long after the pick:
//! a program counter has come back to its value by then, and a place in the data has not.

use super::compare::{Care, Comparison, Generalization};
use super::difference::{Cause, Loss, Part};
use super::evidence::plain;
use super::structure::is_key_data;
use super::walk::{Call, Others, Verdict};
use crate::code::BlockRef;
use crate::gc::Word;
use crate::specialize::evaluate::{Evaluator, Step};
use crate::specialize::policy::{COMPILE, FEW, MANY, ROOM, STEP, UNROLLED_STEPS};
use crate::specialize::state::{Node, Start, State};
use std::rc::Rc;

struct Pick {
    code: BlockRef,
    state: Rc<State>,
    call: Call,
    others: Others,
    at: u64,
    /// When it is given up, unless it is sighted.
    expires: u64,
    patience: u64,
    /// The thunks of the heap that had been evaluated before it.
    evaluated_in_heap: u64,
}

/// Times are in steps, with operations written counted as several.
pub struct Watch {
    pick: Option<Pick>,
    /// Nothing is picked before this.
    starts: u64,
    /// How long a pick waits for a sighting.
    patience: u64,
    /// How long the sightings of a loop go on.
    proof: u64,
    /// Whether a late pick has given way to a call that recurred. The next is final, or a short loop would hide a walk.
    has_yielded: bool,
    /// The calls that were not picked.
    passed_over: usize,
    /// A [count](super::values) that has yet to be forgotten.
    pub count: Option<Word>,
}

impl Default for Watch {
    fn default() -> Watch {
        Watch::after(0)
    }
}

impl Watch {
    /// One that comes to an end within `steps`.
    pub fn within(starts: u64, steps: u64) -> Watch {
        Watch {
            pick: None,
            starts,
            patience: ROOM as u64,
            proof: steps / FEW as u64,
            has_yielded: false,
            passed_over: 0,
            count: None,
        }
    }

    pub fn after(now: u64) -> Watch {
        Watch::within(now + UNROLLED_STEPS, FEW as u64 * UNROLLED_STEPS)
    }

    pub fn is_idle(&self) -> bool {
        self.pick.is_none()
    }

    /// Whether the nearest call will do for a pick of this time. The first half is for finding the same key.
    fn is_late(&self, time: u64) -> bool {
        time >= self.starts + FEW as u64 / 2 * self.proof
    }
}

/// Whether a structure of the heap is still being produced, not far ahead.
fn ends_in_thunk(word: Word) -> bool {
    let rest = |word: &Word| word.has_fields().then(|| word.parts().last().map(Word::resolved)).flatten();
    std::iter::successors(Some(word.resolved()), rest).take(ROOM).any(Word::is_lazy)
}

impl Evaluator<'_> {
    /// An operation counts for its price, so that a loop which leaves code is unrolled less.
    fn effort(&self) -> u64 {
        self.meter.steps + (COMPILE.0 / STEP.0) as u64 * u64::from(self.out.size())
    }

    /// Whether a call of this code needs a look by `watch_call`.
    #[inline]
    pub fn may_be_loop(&mut self, code: BlockRef) -> bool {
        let now = self.effort();
        if let Some(pick) = &self.watch.pick {
            if pick.call.has_returned(&self.stack) {
                self.watch.pick = None;
            } else if now > pick.expires {
                self.watch.patience = (self.watch.patience * 3 / 2).max(pick.patience * 3 / 2);
                self.watch.pick = None;
            }
        }
        self.watch.pick.as_ref().map_or(now >= self.watch.starts, |pick| pick.code == code) || self.is_loop_head(code)
    }

    fn is_loop_head(&self, code: BlockRef) -> bool {
        let versions = self.unit.versions.borrow();
        versions.has_loop_heads && versions.has_any_at(code)
    }

    /// Looks at the call that is the top frame, and leaves it to a variant if it is a loop.
    pub fn watch_call(&mut self) -> Option<Step> {
        let code = self.stack.last()?.block;
        if self.is_loop_head(code)
            && let Some(step) = self.return_to_loop()
        {
            return Some(step);
        }
        match &self.watch.pick {
            Some(pick) if pick.code == code => return self.look_for_sighting(),
            None if self.effort() >= self.watch.starts => self.pick(code),
            _ => {}
        }
        None
    }

    fn pick(&mut self, code: BlockRef) {
        self.tidy(1);
        self.review_syntax();
        // The call that a long thunk makes is a better pick, since it shows its arguments. So is a call of the interpreter,
        // since the library's functions, such as a bind, are called from all over the guest.
        let arguments = self.stack.last().map_or(&[][..], |frame| self.graph.slice(&frame.words));
        let is_poor = self.has_syntax() && !self.runtime.is_user_source(code.origin.span)
            || arguments.iter().any(|&word| self.is_long_thunk(word));
        if self.watch.passed_over < FEW && is_poor {
            self.watch.passed_over += 1;
            return;
        }
        let mut state = self.snapshot_top(1).state;
        state.path.unfolding.clone_from(&self.path.unfolding);
        state.set_place(self.place);
        let at = self.effort();
        let Watch { patience, proof, .. } = self.watch;
        let patience = if self.watch.is_late(at) { patience.max(FEW as u64 / 2 * proof) } else { patience };
        self.trace("picked", &state);
        self.watch.pick = Some(Pick {
            code,
            state: Rc::new(state),
            call: Call::on_top_of(&self.stack),
            others: Others::default(),
            at,
            expires: at + patience,
            patience,
            evaluated_in_heap: self.ahead.evaluated_in_heap,
        });
    }

    fn look_for_sighting(&mut self) -> Option<Step> {
        let pick = self.watch.pick.as_ref()?;
        let (old, waited, proof) = (pick.state.clone(), self.effort() - pick.at, self.watch.proof.max(1));
        // A recursion that is about to run out of frames cannot wait.
        let frames_left = ROOM.saturating_sub(self.stack.len());
        let is_proven = waited >= proof || frames_left < MANY;
        let may_walk = self.watch.is_late(pick.at) || frames_left < MANY;
        // A call at another place in the guest is no sighting, for as long as there are funds to wait for one.
        let can_wait = frames_left >= MANY && !self.has_spent_a_part(FEW as u32);
        if self.has_rewritten_since(&old) || can_wait && self.is_elsewhere(&old) {
            return None;
        }
        // Code that is running anyway loses nothing by a poor choice. Other code may be a long stretch of a guest.
        let care = match (may_walk, self.search.is_some()) {
            (false, _) => Care::UntilOtherKey,
            (true, false) => Care::UntilHard,
            (true, true) => Care::All,
        };
        let (now, found) = self.compare_call(&old, care)?;
        let general = found.distance.is_same_key().then(|| self.ask(&old, &now, 1, |it| it.generalize()));
        // What has decided nothing so soon after the pick may only be waiting for its turn, and a thunk waits longer.
        let is_early = waited < proof / 2 && !is_proven;
        let is_waiting = |loss: &Loss| loss.cause == Cause::Stored && (is_early || loss.part == Part::Other);
        // Looking at an earlier pick may have evaluated a part of a network, which then has another shape for one frame.
        let loses_part = general.as_ref().is_some_and(|it| it.losses.iter().any(|loss| loss.part != Part::Number));
        if loses_part && self.watch.passed_over < FEW && now.nodes.iter().any(Node::is_cell) {
            self.watch.passed_over += 1;
            self.pick(now.frames[0].block);
            return None;
        }
        let expires = self.effort() + self.watch.patience;
        let pick = self.watch.pick.as_mut()?;
        match general {
            Some(Generalization { state, losses, .. }) if !losses.iter().any(is_waiting) => {
                if is_proven {
                    return self.make_loop(&old, &now, true);
                }
                let mut state = State { path: old.path.clone(), ..state };
                state.set_place(old.place());
                (pick.state, pick.expires) = (Rc::new(state), expires.max(pick.expires));
                self.note_losses(losses);
            }
            Some(_) if is_early => pick.expires = expires.max(pick.expires),
            // Nothing comes back out of a bush in order, so it will never have the same key.
            _ if may_walk || found.has_grown_bush && pick.others.is_ever_new() => {
                pick.expires = if may_walk { pick.expires } else { expires.max(pick.expires) };
                let proofs = if frames_left < FEW { u64::MAX } else { waited / proof };
                let code = pick.code;
                match pick.others.meet(pick.call, &found, &self.stack, proofs) {
                    Verdict::Walks { is_guided } if self.has_found_large_guest(is_guided) => {
                        return Some(self.take_over_guest());
                    }
                    Verdict::Walks { .. } if self.would_replace_takeover() => return Some(Step::Stuck),
                    Verdict::Walks { is_guided } => {
                        self.doubt_walk();
                        return self.make_loop(&old, &now, is_guided);
                    }
                    Verdict::Recurs if may_walk && frames_left >= MANY && !self.watch.has_yielded => {
                        self.watch.has_yielded = true;
                        self.pick(code);
                    }
                    _ => {}
                }
            }
            _ => {}
        }
        None
    }

    /// Leaves the call on top, which is `now`, to a variant for it and the pick.
    fn make_loop(&mut self, old: &State, now: &State, is_guided: bool) -> Option<Step> {
        let has_read_lazily = self.ahead.evaluated_in_heap > self.watch.pick.as_ref()?.evaluated_in_heap;
        let Generalization { state, has_key, arguments, .. } = self.ask(old, now, 1, |it| it.generalize());
        if !self.end_search(has_key && is_guided, has_read_lazily || arguments.iter().copied().any(ends_in_thunk)) {
            return Some(Step::Stuck);
        }
        // If only numbers change, the loop will be found at its branches, with the frames under it and at any depth.
        let is_number = |&word: &Word| plain(word).is_number();
        if arguments.iter().all(is_number) && !state.nodes.iter().any(Node::is_cell) {
            let objects = self.graph.reach(&self.live_words(self.stack.len()), |_| true).0;
            let slots = self.slots_where(&objects, |value| arguments.contains(&value));
            if !slots.is_empty() {
                return Some(self.proceed_without(&objects, slots));
            }
        }
        self.enter_loop(|this| Some(this.generalize(old, 1, true)))
    }

    /// Compares the call on top with an earlier one. Unless all is of interest, none if it is another place.
    fn compare_call(&mut self, old: &State, care: Care) -> Option<(State, Comparison)> {
        // Most calls are ruled out by a glance at their arguments.
        let differ = |(old, &new): (Word, &Word)| self.are_other_places(old.resolved(), self.graph.resolve(new));
        if care == Care::UntilOtherKey
            && old.words_in(&old.frames.last()?.words).zip(self.graph.slice(&self.stack.last()?.words)).any(differ)
        {
            return None;
        }
        self.tidy(1);
        let now = self.snapshot_top(1).state;
        let found = self.compare(old, &now, 1, care);
        (care == Care::All || found.distance.hard == 0).then_some((now, found))
    }

    /// Whether these are two constants, of which the first has decided something.
    fn are_other_places(&self, old: Word, new: Word) -> bool {
        let are_keys =
            is_key_data(old) && new.has_fields() || plain(new).is_number() && self.unit.evidence.borrow().is_key(old);
        are_keys && plain(old) != plain(new)
    }

    /// Goes to a loop that was found before, if the call on top has its key.
    fn return_to_loop(&mut self) -> Option<Step> {
        let mut nearest = None;
        for version in self.candidates(1).into_iter().filter(|it| it.is_general && it.state.frames.len() == 1) {
            let found = self.compare_call(&version.state, Care::UntilOtherKey);
            let found = found.filter(|(_, found)| {
                found.distance.is_same_key() && !found.lacks_key || found.has_key && found.bindings.is_some()
            });
            if let Some(found) = found.map(|pair| pair.1).filter(|_| !self.has_rewritten_since(&version.state)) {
                // strict: the loop is met again at its first branch, by when a thunk that it needs has gone.
                if found.passes_thunk {
                    return None;
                }
                let is_covered = found.bindings.is_some();
                if is_covered || nearest.is_none() {
                    nearest = Some((version, is_covered));
                }
                if is_covered {
                    break;
                }
            }
        }
        let (version, is_covered) = nearest?;
        if !self.end_search(true, false) {
            return Some(Step::Stuck);
        }
        self.enter_loop(|this| {
            is_covered
                .then(|| this.enter_version(&version, true))
                .flatten()
                .or_else(|| Some(this.generalize(&version.state, 1, true)))
        })
    }

    fn enter_loop(&mut self, enter: impl FnOnce(&mut Self) -> Option<Step>) -> Option<Step> {
        self.unit.versions.borrow_mut().has_loop_heads = true;
        // What follows may be long, or the next lap of an outer loop. A hole waits until it is needed, and is compared.
        Some(match enter(self)? {
            Step::Return(result) => self.leave_rest(self.runtime.stubs.force, &[result], Start::Compare),
            step => step,
        })
    }
}
