//! Specializes a loop that is already running, such as an interpreter that was called once on a program.
//!
//! Now and then the specializer takes the machine's own state, in which everything is known, and *searches*: it runs
//! the state, writing nothing, until the watch finds a loop. If that has a key, what changes becomes unknown, and the
//! code for it *takes over* from the machine's stack. If not, the search is dropped, and the machine goes on as it was.

use super::drift::Drifts;
use super::ownership::Scene;
use super::scouting::Scouting;
use super::syntax::Readings;
use super::watch::Watch;
use crate::code::{BlockRef, Role};
use crate::gc::{Array, Header, Kind, Word};
use crate::runtime::{Runtime, Sharing};
use crate::specialize::Specializer;
use crate::specialize::evaluate::{Evaluator, Step};
use crate::specialize::policy::account::Account;
use crate::specialize::policy::ledger::Ticks;
use crate::specialize::policy::schedule::Ownership;
use crate::specialize::policy::{FEW, ROOM, SEARCH_STEPS, SHARE, STEP, UNROLLED_STEPS};
use crate::specialize::record::Decision;
use crate::specialize::state::{Object, Start, State};
use crate::specialize::unit::{Doubt, Notes, Specialized, Subject, Unit};
use std::collections::BTreeMap;
use std::rc::Rc;

#[derive(Default)]
pub struct Search {
    /// The steps at which it began, and at which it gives up.
    pub start: u64,
    pub end: u64,
    pub drifts: Drifts,
    pub readings: Readings,
    /// How many objects it has taken out of the heap.
    pub taken: usize,
    /// Whether it is in code that has taken over, or has met a hole of a guest's function. The input is unknown there.
    pub is_in_guest_code: bool,
    /// Whether the very block that it started at has taken over.
    pub replaces_takeover: bool,
    /// The opening whose code it is in.
    opening: Option<Rc<Unit>>,
    /// The values for black holes of the real stack, which the machine still needs as they are if the search is dropped.
    updates: Vec<(Word, Word)>,
    /// The thunks of the heap that it has made black holes of, and their headers, to put back if it is dropped.
    entered: Vec<(Word, Header)>,
    /// The closures that it has been the first to call.
    pub called: Vec<Word>,
    /// The values for elements of arrays in the heap.
    pub stores: BTreeMap<(Array, usize), Word>,
    /// Whether it has gone past output, and so can only tell whether there is a loop.
    pub has_skipped_output: bool,
    /// Whether knowing the owners of thunks could be had, and has not been.
    pub lacks_ownership: bool,
    pub scouting: Option<Scouting>,
}

impl Search {
    pub fn scouting(steps: u64) -> Search {
        Search { end: steps, scouting: Some(Scouting::default()), ..Search::default() }
    }

    /// Puts back the thunks that it has entered, and the counts that decide in which order closures are specialized.
    pub fn undo(&self) {
        self.entered.iter().for_each(|&(thunk, header)| thunk.restore_header(header));
        self.called.iter().for_each(|closure| closure.init_slot(0, Word::ZERO));
    }

    /// Whether it is in an opening, and has seen no sign of an interpreter there. Such code does not give way.
    pub fn finds_opening_whole(&self) -> bool {
        self.opening.as_ref().is_some_and(|opening| !self.readings.show_syntax_of(opening))
    }

    /// Whether it has gone past a thunk that the heap shows as a black hole.
    pub fn is_ahead_of_heap(&self) -> bool {
        !self.updates.is_empty() || !self.entered.is_empty()
    }
}

/// What the specializer needs of the machine for a search.
pub struct Wish {
    pub frames: usize,
    pub ownership: bool,
    is_thorough: bool,
    steps: u64,
    can_afford_ownership: bool,
}

fn has_taken_over(block: BlockRef) -> bool {
    block.unit().is_some_and(|unit| unit.is_opening.get() || unit.subject == Subject::Takeover)
}

impl Specializer {
    /// The count of reductions at which `wish_to_search` wants to be called.
    pub fn next_search(&self, runtime: &Runtime) -> u64 {
        if runtime.options.sharing == Sharing::Bounded {
            self.schedule.due(runtime.options.tuning.sample_after)
        } else {
            u64::MAX
        }
    }

    /// Asked before `block` runs, under these frames.
    pub fn wish_to_search(
        &mut self,
        runtime: &Runtime,
        block: BlockRef,
        frames: impl Iterator<Item = BlockRef>,
        reductions: u64,
        live_bytes: usize,
    ) -> Option<Wish> {
        let is_done = |block: BlockRef| {
            has_taken_over(block) || block.unit().is_some_and(|unit| unit.is_guest_function || unit.is_prized.get())
        };
        let may_be_large = self.doubt().is_some();
        self.schedule.has_lead |= runtime.options.tuning.spends_eagerly;
        let steps = self.schedule.steps(reductions, &self.ledger, is_done(block) && !may_be_large, may_be_large)?;
        // Frames that have taken over seldom have more to gain. The rest leave room for a recursion.
        let is_thorough =
            self.doubt() == Some(Doubt::Walked) || has_taken_over(block) || self.schedule.has_rested_long(reductions);
        let frames = frames.take(ROOM / 2).take_while(|&frame| is_thorough || !has_taken_over(frame)).count();
        let collecting = Ticks((live_bytes / size_of::<Word>()) as i64);
        let can_afford_ownership = collecting < STEP * steps.max(SEARCH_STEPS) as i64 + self.ledger.now / SHARE;
        let ownership = self.schedule.ownership == Ownership::Wanted;
        Some(Wish { frames, ownership, is_thorough, steps, can_afford_ownership })
    }

    fn doubt(&self) -> Option<Doubt> {
        self.last_takeover.as_ref()?.doubt.get()
    }

    /// The last unit that took over, if the scene may be a loop of its own that was left, and is only entered again.
    fn unit_to_resume(&self, runtime: &Runtime, scene: &Scene) -> Option<Rc<Unit>> {
        self.last_takeover.clone().filter(|unit| {
            !has_taken_over(scene.block)
                && self.ledger.is_in_funds(&unit.account)
                && scene.owned.is_empty()
                && unit.doubt.get().is_none()
                && (unit.has_large_guest() || (unit.size.get() as usize) * FEW < runtime.options.tuning.budget as usize)
        })
    }

    /// Gives the code that does what the scene would, if it has a loop that gains.
    pub fn take_over(
        &mut self,
        runtime: &mut Runtime,
        scene: &Scene,
        wish: &Wish,
        reductions: u64,
    ) -> Option<BlockRef> {
        let has_paid = self.last_takeover.as_ref().is_none_or(|last| self.ledger.has_paid(&last.account));
        // An owned thunk is never updated once it is taken, and a weak reference does not count against owning it.
        if !scene.owned.is_empty() {
            self.interned.withdraw(&scene.owned);
        }
        let before = std::mem::replace(
            &mut self.schedule.ownership,
            if wish.ownership { Ownership::Tried } else { Ownership::Unasked },
        );
        let lacks_ownership = before == Ownership::Unasked && wish.can_afford_ownership;
        let (mut steps, mut entry) = (wish.steps, None);
        if let Some(unit) = self.unit_to_resume(runtime, scene) {
            entry = self.search(runtime, unit, scene, &mut steps, lacks_ownership);
        }
        // That unit stops at the code of any newer one, which it may not copy.
        let has_barely_begun = |left: u64| left >= wish.steps - wish.steps / FEW as u64;
        if entry.is_none() && has_barely_begun(steps) {
            let unit = Unit::new(
                self.next_serial(),
                scene.block.origin.clone(),
                Account::for_one_run(false),
                Subject::Takeover,
            );
            // With the funds of the last, it would end where that did.
            let cut_short = self.last_takeover.as_ref().filter(|last| last.has_run_out.get() && last.collapses());
            let prepaid = cut_short.map_or(Ticks::ZERO, |last| last.spent.get() * 2);
            let unit = self.register_unit(runtime, Unit { prepaid, ..unit });
            entry = self.search(runtime, unit, scene, &mut steps, lacks_ownership);
        }
        let (first, reductions) = (runtime.options.tuning.sample_after, reductions + self.reductions);
        if entry.is_none() && has_barely_begun(steps) && !wish.is_thorough && self.last_takeover.is_some() {
            self.schedule.postpone(reductions, first);
        } else {
            // What this search has evaluated in the heap is no longer a producer's own, until the machine is past it.
            let is_wanted = self.schedule.ownership == Ownership::Wanted;
            let first = if is_wanted { first.max(2 * self.reductions) } else { first };
            self.schedule.rest(reductions, self.ledger.now, first, entry.is_some() && has_paid);
        }
        runtime.grow_registers();
        entry
    }

    /// Runs the scene for at most these `steps`, and leaves there those that it did not take.
    fn search(
        &mut self,
        runtime: &mut Runtime,
        unit: Rc<Unit>,
        scene: &Scene,
        steps: &mut u64,
        lacks_ownership: bool,
    ) -> Option<BlockRef> {
        let notes = Some(Notes::blank(unit.clone()));
        let entry = runtime.store.block(Role::Variant, scene.block.span, unit.origin.clone(), notes);
        entry.set_params(Box::default());
        let mut evaluator = Evaluator::new(runtime, self, unit.clone(), entry);
        let replaces_takeover = has_taken_over(scene.block);
        let is_in_guest_code = replaces_takeover || scene.frames.iter().any(|frame| has_taken_over(frame.0));
        let mut units =
            scene.frames.iter().map(|frame| &frame.0).chain([&scene.block]).filter_map(|block| block.unit());
        let opening = units.find(|unit| unit.is_opening.get() && unit.account.has_guest.get()).cloned();
        let search = Search { end: *steps, lacks_ownership, ..Search::default() };
        evaluator.search = Some(Search { replaces_takeover, is_in_guest_code, opening, ..search });
        let first = evaluator.enter_scene(scene);
        let start = evaluator.meter.steps;
        evaluator.search.iter_mut().for_each(|search| (search.start, search.end) = (start, search.end + start));
        evaluator.watch = Watch::within(start, *steps);
        let found = matches!(evaluator.drive(first), Step::Done);
        tracing::debug!(function = %scene.block.origin.name, found, steps = evaluator.meter.steps, of = *steps, owned = scene.owned.len(), "searched");
        evaluator.specializer.schedule.is_closing_in = evaluator
            .search
            .as_ref()
            .is_some_and(|it| it.readings.show_large_guest(evaluator.runtime.options.tuning.budget));
        evaluator.specializer.ledger.note_searched(&unit.account);
        *steps = steps.saturating_sub(evaluator.meter.steps - start);
        if found {
            evaluator.finish();
            self.ledger.add_takeover(&unit.account);
            self.last_takeover = Some(unit);
            self.schedule.ownership = Ownership::Unasked;
        } else {
            evaluator.search.iter().for_each(Search::undo);
            evaluator.pay_for_search();
            evaluator.retire();
        }
        found.then_some(entry)
    }
}

impl Evaluator<'_> {
    /// Lets code be written for a loop that has been found. A search goes on to that only if the loop has a key.
    #[must_use]
    pub fn end_search(&mut self, has_key: bool, reads_heap_lazily: bool) -> bool {
        let Some(search) = &self.search else { return true };
        if search.scouting.is_some() || search.finds_opening_whole() {
            return false;
        }
        // A lazy producer can become part of the loop, if nothing else reads it.
        let (lacks_ownership, results) = (search.lacks_ownership, Vec::from_iter(search.updates.iter().map(|it| it.1)));
        let taken = search.taken;
        let (published, _) = self.graph.reach(&results, |_| true);
        let publishes_thunk = published.iter().any(|&it| self.graph.virtual_object(it).is_some_and(Object::is_thunk));
        if lacks_ownership && (reads_heap_lazily || publishes_thunk) {
            self.specializer.schedule.ownership = Ownership::Wanted;
            return false;
        }
        if !has_key || self.has_taken_data(taken) {
            return false;
        }
        self.meter.look_now();
        let Search { updates, stores, readings, .. } = match self.search.take_if(|search| !search.has_skipped_output) {
            Some(search) => search,
            None => {
                self.specializer.schedule.has_met_effect = true;
                return false;
            }
        };
        self.specializer.schedule.has_met_effect = false;
        let has_outgrown = self.specializer.doubt() == Some(Doubt::Outgrown);
        if !self.unit.has_large_guest()
            && (readings.show_large_guest(self.runtime.options.tuning.budget) || has_outgrown)
        {
            self.unit.evidence.borrow_mut().syntax = readings.syntax(self.runtime);
            tracing::info!(function = %self.unit.title().name, "found a large guest");
        }
        self.commit_stores(stores);
        for (thunk, value) in updates {
            match self.hoist(value) {
                Some(value) => self.runtime.heap.update(thunk, value),
                None => self.emit_update(thunk, value, Self::operands_as_they_are),
            }
        }
        let origins = self.stack.iter().rev().map(|frame| &frame.block.origin);
        if let Some(origin) = origins.clone().find(|it| self.runtime.is_user_source(it.span)).or(origins.clone().next())
        {
            self.unit.loop_origin.get_or_init(|| origin.clone());
        }
        tracing::info!(function = %self.unit.title().name, "took over a running loop");
        self.record(self.site, Decision::TookOver);
        self.unit.baseline.update(|baseline| baseline.max(self.meter.rate()));
        self.pay_for_search();
        true
    }

    /// A search is not for its unit to pay, whose funds must last until its loop is whole.
    pub(super) fn pay_for_search(&mut self) {
        self.specializer.ledger.charge_search(self.meter.spent());
        (self.meter.weight, self.meter.cost) = (0, -STEP * self.meter.steps as i64);
    }

    /// Whether a search has gone on for long and met nothing of the heap that could be a key, or has cost too much.
    #[inline]
    pub fn is_search_hopeless(&self) -> bool {
        self.search.as_ref().is_some_and(|search| {
            self.meter.steps - search.start > 2 * UNROLLED_STEPS
                && !search.readings.may_hold_key
                && search.scouting.is_none()
                || self.meter.cost > STEP * 2 * search.end as i64
        })
    }

    /// Code that has taken over gives way only to a loop that keeps its whole key.
    pub fn would_replace_takeover(&self) -> bool {
        self.search.as_ref().is_some_and(|search| search.replaces_takeover)
    }

    /// Notes that a search is about to take something for data, if that may be syntax.
    pub fn doubt_walk(&self) {
        if self.search.as_ref().is_some_and(|search| search.readings.hint_at_large_guest()) {
            self.unit.doubt.set(Some(Doubt::Walked));
        }
    }

    /// Whether a search had better take over now. A first loop that `could_take_over` as a walk along data is tried so.
    pub fn has_found_large_guest(&self, could_take_over: bool) -> bool {
        let is_large = |search: &Search| {
            search.readings.show_large_guest(self.runtime.options.tuning.budget) && search.readings.were_mostly_known()
        };
        self.search.as_ref().is_some_and(is_large) && !(could_take_over && self.specializer.last_takeover.is_none())
    }

    /// Ends a search that has met a cell which is not its own. A loop can do without cells only if it has them all.
    pub fn abandon_search(&mut self) {
        if let Some(search) = &mut self.search {
            search.end = 0;
            self.meter.look_now();
            if search.lacks_ownership {
                self.specializer.schedule.ownership = Ownership::Wanted;
            }
        }
    }

    /// That of a plain thunk of the heap, if this unit may copy it.
    fn code_to_copy(&self, thunk: Word) -> Option<BlockRef> {
        BlockRef::of(thunk.header())
            .filter(|&code| self.may_copy(code) && (thunk.kind() == Some(Kind::Thunk) || self.is_scouting()))
    }

    /// Goes into a long thunk of the heap as the machine would, if this is a search: a lazy guest runs in such.
    pub fn search_thunk(&mut self, thunk: Word) -> Option<Step> {
        let code = self.code_to_copy(thunk)?;
        self.search.as_mut()?.entered.push((thunk, thunk.header()));
        let step = self.enter_thunk(thunk, code);
        thunk.set_header(code.blackhole);
        Some(step)
    }

    /// Gives a long thunk of the heap code of this unit, so that it can go back to the loops that were found.
    pub fn take_over_thunk(&mut self, thunk: Word) {
        let Some(code) = self.code_to_copy(thunk).filter(|_| self.unit.subject == Subject::Takeover) else { return };
        let frame = self.frame(code, thunk.parts().take(code.params().len()));
        let (state, hole) = (self.snapshot(&[frame], true).state, self.block(Role::Thunk, code.span));
        self.attach(hole, None, State { start: Start::Run(None), ..state });
        thunk.set_header(hole.header());
    }

    pub fn postpone_update(&mut self, blackhole: Word, value: Word) -> bool {
        self.search.as_mut().map(|search| search.updates.push((blackhole, value))).is_some()
    }

    /// The value that a search has for a black hole. A thunk of the heap must not see it, since that outlives the search.
    pub fn postponed_value(&self, blackhole: Word) -> Option<Word> {
        let updates = &self.search.as_ref().filter(|_| !self.in_heap_thunk())?.updates;
        updates.iter().find(|update| update.0 == blackhole).map(|update| self.graph.resolve(update.1))
    }
}
