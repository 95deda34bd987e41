//! Finds loops that take no branch on an unknown, such as a known counter running up to a known bound.
//!
//! Once a hole has been evaluated for long, the watch picks a call that does not return, and waits. Long after, a call
//! of the same code with the same key is the same place in a loop or a recursion: a program counter has come back to
//! its value by then, and a loop counter has not. If no call has that key, the wait is doubled. In the end the nearest
//! will do.

use super::compare::{Comparison, Distance};
use crate::code::BlockRef;
use crate::specialize::evaluate::{Evaluator, Step};
use crate::specialize::policy::{FEW, MANY, MAX_FRAMES, STEPS_PER_OPERATION, UNROLLED_STEPS};
use crate::specialize::state::{FrameId, State};
use std::rc::Rc;

/// Steps, and operations written.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
struct Effort(u64);

struct Pick {
    code: BlockRef,
    state: Rc<State>,
    /// The frames under the call, and the one that it returns to.
    height: usize,
    caller: Option<FrameId>,
    at: Effort,
    /// The thunks of the heap that had been evaluated by then.
    evaluated_in_heap: u64,
    nearest: Option<Distance>,
}

pub struct Watch {
    pick: Option<Pick>,
    /// Nothing is picked before this.
    starts: Effort,
    /// How long after the pick calls are compared with it, and for how long. Then it doubles.
    wait: u64,
    /// The wait at which the nearest call will do.
    last_wait: u64,
}

impl Default for Watch {
    fn default() -> Watch {
        Watch::within(UNROLLED_STEPS, FEW as u64 * UNROLLED_STEPS)
    }
}

impl Watch {
    /// One that comes to an end within `steps`, after three waits.
    pub fn within(starts: u64, steps: u64) -> Watch {
        let wait = (steps / 16).max(1);
        Watch { pick: None, starts: Effort(starts), wait, last_wait: 4 * wait }
    }
}

impl Evaluator<'_> {
    fn effort(&self) -> Effort {
        Effort(self.meter.steps + STEPS_PER_OPERATION * u64::from(self.out.size()))
    }

    /// A recursion that is about to run out of frames cannot wait.
    fn is_deep(&self) -> bool {
        self.stack.len() + MANY > MAX_FRAMES
    }

    /// Whether a call of this code needs a look by `watch_call`.
    #[inline]
    pub fn may_be_loop(&mut self, code: BlockRef) -> bool {
        let now = self.effort();
        if let Some(pick) = &self.watch.pick {
            let has_returned = self.stack.get(..pick.height).is_none_or(|under| under.last().map(|it| it.id) != pick.caller);
            if !has_returned && now.0 > pick.at.0 + 2 * self.watch.wait {
                self.watch.wait *= 2;
                self.watch.pick = None;
            } else if has_returned {
                self.watch.pick = None;
            }
        }
        let is_watched = match &self.watch.pick {
            Some(pick) => pick.code == code && (now.0 >= pick.at.0 + self.watch.wait || self.is_deep()),
            None => now >= self.watch.starts,
        };
        is_watched || self.is_loop_head(code)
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
        let (now, height) = (self.effort(), self.stack.len() - 1);
        let Some(pick) = &self.watch.pick else {
            if now >= self.watch.starts {
                self.tidy(1);
                let mut state = self.snapshot_top(1).state;
                state.path.unfolding.clone_from(&self.path.unfolding);
                let (caller, evaluated_in_heap) = (self.stack[..height].last().map(|it| it.id), self.ahead.evaluated_in_heap);
                let state = Rc::new(state);
                self.watch.pick = Some(Pick { code, state, height, caller, at: now, evaluated_in_heap, nearest: None });
            }
            return None;
        };
        let (old, waited, nearest) = (pick.state.clone(), now.0 - pick.at.0, pick.nearest);
        let reads_heap_lazily = self.ahead.evaluated_in_heap > pick.evaluated_in_heap;
        if pick.code != code || waited < self.watch.wait && !self.is_deep() || self.has_rewritten_since(&old) {
            return None;
        }
        let is_last = self.watch.wait >= self.watch.last_wait || self.is_deep();
        // Code that is running anyway loses nothing by a poor choice. Other code may be a long stretch of a guest.
        let Comparison { distance, shares_key, .. } = self.compare_call(&old, is_last && self.search.is_some())?;
        let distance = Distance { free: 0, ..distance };
        let has_seen_enough = 2 * waited >= 3 * self.watch.wait || self.stack.len() + FEW > MAX_FRAMES;
        if distance.is_same_key() || is_last && has_seen_enough && nearest.is_some_and(|it| distance <= it) {
            if !self.end_search(shares_key, reads_heap_lazily) {
                return Some(Step::Stuck);
            }
            return Some(self.enter_loop(|this| Some(this.generalize(&old, 1, true)))?);
        }
        self.watch.pick.as_mut()?.nearest = Some(nearest.map_or(distance, |it| it.min(distance)));
        None
    }

    /// Compares the call on top with an earlier one. Unless `in_full`, none if it is another place.
    fn compare_call(&mut self, old: &State, in_full: bool) -> Option<Comparison> {
        let look = |this: &mut Self| {
            let now = this.snapshot_top(1).state;
            Some(this.compare(old, &now, 1, in_full)).filter(|found| in_full || found.distance.hard == 0)
        };
        // Most calls are ruled out without any speculation.
        look(self)?;
        self.tidy(1);
        look(self)
    }

    /// Goes to a loop that was found before, if the call on top has its key.
    fn return_to_loop(&mut self) -> Option<Step> {
        let mut nearest = None;
        for version in self.candidates().into_iter().filter(|it| it.is_general && it.state.frames.len() == 1) {
            let found = self.compare_call(&version.state, false).filter(|found| found.distance.is_same_key());
            if let Some(found) = found.filter(|_| !self.has_rewritten_since(&version.state)) {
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
        self.end_search(true, false);
        self.enter_loop(|this| {
            is_covered.then(|| this.enter_version(&version, true)).flatten().or_else(|| Some(this.generalize(&version.state, 1, true)))
        })
    }

    fn enter_loop(&mut self, enter: impl FnOnce(&mut Self) -> Option<Step>) -> Option<Step> {
        self.unit.versions.borrow_mut().has_loop_heads = true;
        let step = enter(self);
        self.watch = Watch { starts: Effort(self.effort().0 + UNROLLED_STEPS), ..Watch::default() };
        step
    }
}
