//! What drives a running loop whose laps are too long, or too unlike, for the watch.
//!
//! A *drift* is a row of values, each one step from the last: a counter that goes up by the same amount, or a cursor
//! that goes along a structure of the heap. A program counter is found equal to something, and syntax is walked again.
//! A drift that lasts for most of a search and does neither is the input. Once it is forgotten, the loop branches on an
//! unknown, and is found there as any other is.

use super::evidence::plain;
use super::takeover::Search;
use super::watch::Watch;
use crate::code::BlockRef;
use crate::gc::Word;
use crate::specialize::evaluate::contents::Content;
use crate::specialize::evaluate::{Evaluator, Step};
use crate::specialize::policy::{MANY, SEARCH_STEPS};
use hashbrown::HashMap;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Stride {
    By(i64),
    /// To the last field of a constructor.
    Along,
}

/// Times are in steps of the search.
struct Drift {
    /// None for a number that the machine held, and that has yet to take a step.
    stride: Option<Stride>,
    /// The most steps from its start, and when it began and got so far.
    length: u32,
    first: u64,
    last: u64,
}

#[derive(Clone, Copy)]
struct Member {
    drift: usize,
    steps: u32,
}

#[derive(Default)]
pub struct Drifts {
    all: Vec<Drift>,
    members: HashMap<Word, Member>,
    /// The thunks that cursors have last come to. Each one's value is in its drift too.
    awaited: Vec<Word>,
    /// Whether some object of the heap has been branched on twice.
    has_key: bool,
}

impl Drifts {
    fn begin(&mut self, now: u64) -> Member {
        self.all.push(Drift { stride: None, length: 0, first: now, last: now });
        Member { drift: self.all.len() - 1, steps: 0 }
    }

    /// Says whether `to` is new.
    fn step(&mut self, from: Word, to: Word, stride: Stride, now: u64) -> bool {
        if self.members.contains_key(&to) {
            return false;
        }
        let goes_on = |it: &Member| self.all[it.drift].stride.is_none_or(|before| before == stride);
        let from = self.members.get(&from).copied().filter(goes_on).unwrap_or_else(|| self.begin(now));
        let drift = &mut self.all[from.drift];
        if from.steps == drift.length {
            *drift = Drift { stride: Some(stride), length: from.steps + 1, first: drift.first, last: now };
        }
        self.members.insert(to, Member { steps: from.steps + 1, ..from });
        true
    }

    /// Notes a traced integer that is older than the search.
    pub fn inherit(&mut self, number: Word) {
        let member = self.begin(0);
        self.members.insert(number, member);
    }

    /// Notes a sum or difference.
    pub fn count(&mut self, terms: [Word; 2], result: Word, now: u64) {
        let from = terms.into_iter().find(|term| self.members.contains_key(term)).unwrap_or(terms[0]);
        if let Some((before, after)) = plain(from).as_int().zip(plain(result).as_int())
            && before != after
            && result != plain(result)
        {
            self.step(from, result, Stride::By(after - before), now);
        }
    }

    /// Notes a branch on a constructor of the heap.
    pub fn walk(&mut self, subject: Word, now: u64) {
        self.has_key |= subject.is_flagged();
        for thunk in self.awaited.extract_if(.., |thunk| thunk.resolved() != *thunk) {
            let member = self.members[&thunk];
            self.members.entry(thunk.resolved()).or_insert(member);
        }
        let rest = subject.parts().last().map(Word::resolved);
        let rest = rest.filter(|rest| rest.is_lazy() || rest.has_fields() && rest.tag() == subject.tag());
        if let Some(rest) = rest.filter(|&rest| self.step(subject, rest, Stride::Along, now) && rest.is_lazy()) {
            self.awaited.truncate(MANY - 1);
            self.awaited.insert(0, rest);
        }
    }

    /// Whether a value is in a drift of several steps, which has gone on for half of the time up to `now`.
    fn is_lasting(&self, value: Word, now: u64) -> bool {
        self.members
            .get(&value)
            .map(|it| &self.all[it.drift])
            .is_some_and(|drift| drift.length > 1 && 2 * drift.last.saturating_sub(drift.first) >= now)
    }
}

impl Evaluator<'_> {
    /// Notes the integers of a scene, which is all that the graph holds.
    pub fn inherit_numbers(&mut self) {
        let Some(search) = &mut self.search else { return };
        for word in self.graph.words.iter_mut().filter(|word| word.resolved().as_int().is_some()) {
            let traced = self.unit.evidence.borrow_mut().trace(word.resolved());
            if traced != plain(traced) {
                search.drifts.inherit(traced);
                *word = traced;
            }
        }
    }

    /// Where the stack and these objects hold a value that passes a test and is no key, as indices of the graph's words.
    pub fn slots_where(&self, objects: &[Word], test: impl Fn(Word) -> bool) -> Vec<usize> {
        let frames = self.stack.iter().filter(|frame| self.updated_by(frame).is_none()).map(|frame| &frame.words);
        let parts = objects.iter().filter_map(|&node| self.graph.virtual_object(node)).map(|object| &object.parts);
        let passes = |&at: &usize| {
            let value = self.graph.resolve(self.graph.words[at]);
            test(value) && !self.unit.evidence.borrow().is_key(value)
        };
        frames
            .chain(parts)
            .cloned()
            .flatten()
            .chain(Content::values_in(&self.contents))
            .map(|at| at as usize)
            .filter(passes)
            .collect()
    }

    /// Puts unknowns in such slots, and goes on with a fresh watch.
    pub fn proceed_without(&mut self, objects: &[Word], slots: Vec<usize>) -> Step {
        self.forget_slots(objects, slots);
        self.watch = Watch::after(self.meter.steps);
        self.proceed()
    }

    pub fn forget_slots(&mut self, objects: &[Word], slots: Vec<usize>) {
        let mut unknowns = HashMap::new();
        for at in slots {
            let value = self.graph.resolve(self.graph.words[at]);
            self.graph.words[at] = *unknowns.entry(value).or_insert_with(|| self.forget(value));
        }
        self.graph.open_up(objects);
    }

    /// Ends a search that has run out of steps before `block`. It takes over if it can forget what drifts.
    pub fn forget_drifts(&mut self, block: BlockRef) -> Step {
        if self.is_scouting() {
            return Step::Stuck;
        }
        if self.has_found_large_guest(false) {
            self.push(block, self.loaded(block.params()));
            return self.take_over_guest();
        }
        // The watch knows more of a loop that it finds, so it has the short searches to itself.
        let is_long = |search: &&Search| search.end >= search.start + SEARCH_STEPS * 3 / 4;
        let Some(search) = self.search.as_ref().filter(is_long).filter(|search| !search.is_in_guest_code) else {
            return Step::Stuck;
        };
        let (has_key, has_producer) = (search.drifts.has_key, search.taken > 0);
        self.push(block, self.loaded(block.params()));
        let objects = self.graph.reach(&self.live_words(self.stack.len()), |_| true).0;
        let drifts =
            |value| self.search.as_ref().is_some_and(|it| it.drifts.is_lasting(value, self.meter.steps - it.start));
        let places = self.slots_where(&objects, drifts);
        // A search that owns a producer has cost a collection, and may only have had too few laps.
        if places.is_empty()
            && has_key
            && has_producer
            && let Some((search, more)) = self.search.as_mut().zip(self.specializer.schedule.extension())
        {
            search.end = self.meter.steps + more;
            return self.proceed();
        }
        self.doubt_walk();
        if !self.end_search(has_key && !places.is_empty(), self.ahead.evaluated_in_heap > 0) {
            return Step::Stuck;
        }
        self.proceed_without(&objects, places)
    }
}
