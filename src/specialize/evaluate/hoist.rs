//! Work that needs no unknown. *Hoisting* puts a closed object in the heap, where all calls of the unit share it.

use super::graph::Traversal;
use super::{Evaluator, Step};
use crate::code::BlockRef;
use crate::gc::{Header, Kind, Word};
use crate::lang::with_stack;
use crate::specialize::generalize::evidence::plain;
use crate::specialize::policy::{STEP, UNROLLED_STEPS};
use crate::specialize::state::{Object, Words};
use crate::specialize::unit::{Hoisting, Subject};

impl Evaluator<'_> {
    /// Whether closed work that is demanded here should be done once for all calls, however long it is.
    #[inline]
    pub fn hoists_work(&self) -> bool {
        self.may_emit()
            && !self.rescue.is_awaited
            && self.unit.hoisting.get() >= Hoisting::Expensive
            && !self.is_spent()
    }

    pub fn intern(&mut self, header: Header, parts: &[Word]) -> Word {
        self.meter.cost += STEP;
        match header.kind() {
            Kind::Blackhole => self.runtime.heap.object(header, []),
            Kind::Array => {
                let array = self.runtime.heap.object(header, parts.iter().copied());
                self.own_array(array)
            }
            // What runs once has no other call to share work with, and a dropped search must leave no new sharing.
            Kind::Thunk if self.unit.subject == Subject::Takeover => {
                self.runtime.heap.object(header, parts.iter().copied())
            }
            _ => self.specializer.interned.object(&mut self.runtime.heap, header, parts),
        }
    }

    /// Puts a closed word in the heap, and gives what is there.
    pub fn hoist(&mut self, word: Word) -> Option<Word> {
        let word = self.graph.resolve(word);
        if word.as_placeholder().is_none() {
            return Some(plain(word));
        }
        let (nodes, _) = self.graph.reach(&[word], |_| true);
        let can_move =
            |&node: &Word| self.graph.virtual_object(node).is_some_and(|o| o.header.kind() != Kind::Blackhole);
        if !nodes.iter().all(can_move) {
            // A part has escaped since these were found closed. Left so, they would be tried again for ever.
            let objects = Words::from_iter(nodes.into_iter().filter(|&node| !self.graph.is_unknown(node)));
            objects.into_iter().for_each(|object| self.graph.object_mut(object).closed = false);
            return None;
        }
        let traversal = self.graph.traversal();
        Some(self.hoist_within(word, traversal))
    }

    fn hoist_within(&mut self, word: Word, traversal: Traversal) -> Word {
        let word = self.graph.resolve(word);
        let Some(header) = self.graph.virtual_object(word).map(|object| object.header) else { return plain(word) };
        if !self.graph.meet(word, traversal) {
            // It is part of itself, so it needs its address before its parts.
            let object = self.runtime.heap.reserve(header);
            self.graph.link(word, object);
            return object;
        }
        // What it decides in the heap cannot be traced back to the states that hold it.
        self.graph.decide(word, &self.unit.evidence);
        let parts = self.graph.parts(word);
        let parts: Words = with_stack(|| parts.iter().map(|&part| self.hoist_within(part, traversal)).collect());
        let object = match self.graph.resolve(word) {
            reserved if reserved != word => {
                reserved.init_parts(parts);
                reserved
            }
            _ => self.intern(header, &parts),
        };
        self.graph.link(word, object);
        object
    }

    pub fn hoist_if_closed(&mut self, word: Word) -> Word {
        let allowed = self.unit.hoisting.get() == Hoisting::Everything && self.graph.is_closed(word);
        // A thunk that a speculation has entered must stay as it is, in case it is put back.
        if allowed && self.ahead.speculation.is_none() { self.hoist(word).unwrap_or(word) } else { word }
    }

    /// Hoists the constructors in a word that hold only constants. That shares no work, so any unit may.
    pub fn hoist_constant_data(&mut self, word: Word) {
        let (nodes, _) = self.graph.reach(&[word], |object| object.header.kind() == Kind::Con);
        for node in nodes.into_iter().rev() {
            let is_new = |it: &&Object| it.header.kind() == Kind::Con && it.home.is_none();
            let parts = self.graph.virtual_object(self.graph.resolve(node)).filter(is_new).map(|it| &it.parts);
            let is_constant = |&part: &Word| self.graph.resolve(part).as_placeholder().is_none();
            if parts.is_some_and(|parts| self.graph.slice(parts).iter().all(is_constant)) {
                self.hoist(node);
            }
        }
    }

    /// Demands a thunk of the heap. If it is long, the machine evaluates it, and the rest is a hole behind that.
    pub fn force_hoisted(&mut self, thunk: Word) -> Step {
        if self.is_scouting()
            && let Some(step) = self.search_thunk(thunk)
        {
            return step;
        }
        match self.evaluate_ahead(thunk, UNROLLED_STEPS as u32) {
            thunk if !thunk.is_lazy() => Step::Return(thunk),
            thunk if let Some(step) = self.search_thunk(thunk) => step,
            thunk if self.is_spent() => self.emit_eval(thunk),
            thunk => self.suspend(thunk),
        }
    }

    /// Demands a closed thunk that is not in the heap.
    pub fn force_closed(&mut self, thunk: Word) -> Step {
        self.decide(thunk);
        self.ahead.has_failed = false;
        let too_long = self.speculate(thunk, UNROLLED_STEPS as u32);
        let thunk = self.graph.resolve(thunk);
        if self.graph.is_value(thunk) {
            return Step::Return(thunk);
        }
        if too_long {
            if let Some(step) = self.enter_as_lap(thunk) {
                return step;
            }
            self.note_fed(thunk);
        }
        // What stopped it otherwise is a long thunk of the heap, an effect or an error, any of which the machine
        // meets just as well in a thunk of its own.
        // Under a handler, a failure is better met here, where it is a jump. But only the machine enters one of the heap.
        let is_caught = self.ahead.has_failed && !too_long && !thunk.is_pointer() && self.is_under_handler();
        self.rescue.is_awaited |= is_caught;
        match (!is_caught).then(|| self.hoist(thunk)).flatten() {
            Some(hoisted) if hoisted.is_lazy() && too_long => {
                self.meter.weight += UNROLLED_STEPS;
                self.unit.is_prized.set(true);
                self.suspend(hoisted)
            }
            Some(hoisted) if hoisted.is_lazy() => self.force_hoisted(hoisted),
            Some(value) => Step::Return(value),
            None => match self.graph.header(thunk).and_then(BlockRef::of).filter(|&code| self.may_copy(code)) {
                Some(code) => self.enter_thunk(thunk, code),
                None => self.emit_eval(thunk),
            },
        }
    }

    /// Work on a loop's counter is closed only in the laps that are unrolled. Hoisted, each would leave another constant. So
    /// an opening forgets the counter, and does the work as the later laps will.
    fn enter_as_lap(&mut self, thunk: Word) -> Option<Step> {
        let code = self.graph.virtual_object(thunk).filter(|_| self.unit.is_opening.get())?.header;
        let code = BlockRef::of(code).filter(|&code| self.may_copy(code))?;
        let objects = self.graph.reach(&[thunk], |_| true).0;
        let parts = objects.into_iter().filter(|&it| !self.graph.is_unknown(it)).flat_map(|it| self.graph.parts(it));
        let evidence = self.unit.evidence.borrow();
        let counter = parts
            .map(|part| self.graph.resolve(part))
            .find(|&it| evidence.follows_counter(it) && !evidence.is_key(it))?;
        drop(evidence);
        self.forget_soon(counter);
        Some(self.enter_thunk(thunk, code))
    }

    /// Each object that goes into real closed work has decided something. A number has not: one that is computed is
    /// another at the next lap.
    fn note_fed(&mut self, thunk: Word) {
        self.graph.reach(&[thunk], |_| true).0.into_iter().for_each(|node| self.decide(node));
    }
}
