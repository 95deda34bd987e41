//! Traces code in a full collection. A specialization is a cache: an entry has a body and the state that it came
//! from, and needs only one of them.
//!
//! - What only the *state* keeps alive is the function's past. Unless that is small, the state is dropped.
//! - What only the *body* keeps alive is hoisted work, which call-by-need would not have kept. If that is large, the
//!   body is evicted, and the unit hoists less from then on.
//!
//! What a [cell](crate::specialize::aging) remembers is a cache too. A reader that lags needs the next few cells, but
//! one that holds the start would keep them all. So they are kept nearest first, while there is room.

use super::guards::{Guard, guard};
use super::{FEW, ROOM};
use crate::code::{BlockRef, Body, Check, Exit};
use crate::gc::{Collector, Tag, Word};
use crate::runtime::cell::{self, slot};
use crate::specialize::record::{Decision, Record};
use crate::specialize::state::State;
use crate::specialize::unit::{Hoisting, Serial, Specialized};
use hashbrown::HashMap;
use std::cell::Cell;
use std::collections::VecDeque;

const PAST_BYTES: usize = ROOM * size_of::<Word>();

/// What a guard expects in place of an object that has died.
const NOTHING: Word = Word::nullary(Tag(u32::MAX));

/// What a full collection has done with hoisted work.
#[derive(Default)]
pub struct Hoisted {
    pub evictions: u64,
    pub kept_bytes: usize,
}

pub struct CodeTracer<'c, 'h> {
    collector: &'c mut Collector<'h>,
    mark: u64,
    /// How many it has made.
    probes: Cell<u64>,
    hoist_cap: usize,
    reached: Vec<BlockRef>,
    /// Entries with both a body and a state, outermost first, each with the unit of a body that leads to it and has
    /// passed its probe. That probe has covered the entries of that unit and of newer ones.
    undecided: VecDeque<(BlockRef, Option<Serial>)>,
    /// Blocks that end in a guard. What is behind one lives only if all the objects that it expects do.
    guards: Vec<BlockRef>,
}

impl<'c, 'h> CodeTracer<'c, 'h> {
    /// Must come before the collector has scanned anything.
    pub fn new(collector: &'c mut Collector<'h>, mark: u64, hoist_cap: usize, cell: BlockRef) -> Self {
        collector.softness = Some((cell.header(), slot(cell::VALUE)));
        CodeTracer {
            collector,
            mark,
            probes: Cell::new(0),
            hoist_cap,
            reached: Vec::new(),
            undecided: VecDeque::new(),
            guards: Vec::new(),
        }
    }

    pub fn reach(&mut self, block: BlockRef) {
        if block.mark.replace(self.mark) != self.mark {
            self.reached.push(block);
        }
    }

    /// Traces all that has been reached.
    pub fn finish(mut self, record: &mut Record) -> Hoisted {
        self.drain(None);
        // All bodies together may keep as much as two, or as the rest of the program.
        let mut room = (2 * self.hoist_cap).max(self.collector.copied_bytes());
        let mut room_for_cells = self.hoist_cap + 2 * self.collector.copied_bytes();
        let mut hoisted = Hoisted::default();
        while let Some((entry, passed)) = self.next_undecided(&mut room_for_cells) {
            let Some(notes) = entry.notes() else { continue };
            let unit = &notes.unit;
            // With nothing hoisted, a body is large only by its code, which the budget bounds.
            let exempt = passed.is_some_and(|serial| serial <= unit.serial) || unit.hoisting.get() == Hoisting::Nothing;

            let probe_body = |tracer: &Self| {
                if exempt {
                    Some(0)
                } else {
                    tracer.probe(Probe::of_body(entry), tracer.hoist_cap).filter(|&data| data <= room.max(PAST_BYTES))
                }
            };
            // When both are large they may share the cause. A new body gets the benefit of the doubt once.
            let state_first = self.past_is_small(entry) || probe_body(&self).is_none() && notes.doubted.replace(true);
            if state_first {
                self.keep_state(entry);
                self.drain(None);
            }
            let size = probe_body(&self);
            if size.is_none() && state_first {
                tracing::info!(function = %unit.origin.name, "evicted");
                record.add(&unit.origin, entry.span, Decision::Evicted);
                entry.evict();
                let less =
                    if unit.hoisting.get() == Hoisting::Everything { Hoisting::Expensive } else { Hoisting::Nothing };
                unit.hoisting.set(less);
                // The frames of a stream live by what they hoist.
                if unit.account.stream.get().is_none() {
                    unit.account.hoisting.set(less.min(unit.account.hoisting.get()));
                }
                unit.start_afresh();
                hoisted.evictions += 1;
                continue;
            }
            room = room.saturating_sub(size.unwrap_or(0));
            hoisted.kept_bytes += size.unwrap_or(0);
            self.keep_body(entry);
            self.drain(size.map(|_| passed.map_or(unit.serial, |serial| serial.min(unit.serial))));
            if !state_first && self.past_is_small(entry) {
                self.keep_state(entry);
                self.drain(None);
            } else if !state_first {
                entry.set_state(None);
            }
        }
        for Guard { checks, hit, miss } in self.guards.iter().filter_map(|block| guard(block.body()?)) {
            checks.iter().filter_map(Check::constant).for_each(|constant| constant.0.set(NOTHING));
            hit.set(miss.get());
        }
        self.collector.softness = None;
        hoisted
    }

    /// With none left, it goes on to what cells remember, which may lead to more.
    fn next_undecided(&mut self, room: &mut usize) -> Option<(BlockRef, Option<Serial>)> {
        while self.undecided.is_empty() && !self.collector.soft.is_empty() {
            let cells = std::mem::take(&mut self.collector.soft);
            // A value can be computed again, but a successor that is made again is a second copy for good.
            for (key, held) in [(cell::STEP, cell::NEXT), (cell::END, cell::VALUE)] {
                cells.iter().for_each(|&cell| self.keep_if_room(cell, [key, held].map(slot), room));
            }
            self.drain(None);
        }
        self.undecided.pop_front()
    }

    fn keep_if_room(&mut self, cell: Word, slots: [usize; 2], room: &mut usize) {
        let words = slots.map(|slot| self.collector.unclaimed(cell.slot(slot)).filter(|it| it.as_double().is_none()));
        let probe = |words| self.probe(Probe { words, ..Probe::default() }, self.hoist_cap.max(*room / FEW).min(*room));
        // Most hold a number, or nothing that is not kept anyway.
        match if words == [None; 2] { Some(0) } else { probe(words.into_iter().flatten().collect()) } {
            Some(bytes) => {
                *room -= bytes;
                slots.into_iter().for_each(|slot| self.collector.scan_soft(cell, slot));
                self.collector.scan();
            }
            None => slots.into_iter().for_each(|slot| cell.init_slot(slot, cell::NOTHING)),
        }
    }

    fn past_is_small(&self, entry: BlockRef) -> bool {
        self.probe(Probe::of_state(entry), PAST_BYTES).is_some()
    }

    fn drain(&mut self, passed: Option<Serial>) {
        loop {
            self.collector.scan();
            while let Some(code) = self.collector.reached_code.pop() {
                self.reach(BlockRef::at(code));
            }
            if self.reached.is_empty() && !self.pass_guards() {
                return;
            }
            while let Some(block) = self.reached.pop() {
                block.attachments().for_each(|other| self.reach(other));
                match (block.body().is_some(), block.state().is_some()) {
                    (true, true) => self.undecided.push_back((block, passed)),
                    (true, false) => self.keep_body(block),
                    (false, _) => self.keep_state(block),
                }
            }
        }
    }

    /// Reaches what is behind the guards whose objects have been kept, and says whether there were any.
    fn pass_guards(&mut self) -> bool {
        let lives = |check: &Check| check.constant().is_none_or(|it| self.collector.survivor(it.word()).is_some());
        let can_pass =
            |block: &mut BlockRef| block.body().and_then(guard).is_some_and(|it| it.checks.iter().all(lives));
        let passed: Vec<BlockRef> = self.guards.extract_if(.., can_pass).collect();
        passed.iter().filter_map(|block| block.body()).for_each(|body| self.keep_all_of(body));
        !passed.is_empty()
    }

    fn keep_body(&mut self, block: BlockRef) {
        match block.body() {
            Some(Body { exit: Exit::Match { miss, .. }, .. }) => {
                self.guards.push(block);
                self.reach(miss.get());
            }
            Some(body) => self.keep_all_of(body),
            None => {}
        }
    }

    fn keep_all_of(&mut self, body: &Body) {
        body.for_each_operand(|operand| self.collector.root(&operand.0));
        body.for_each_block(|next| self.reach(next));
    }

    fn keep_state(&mut self, block: BlockRef) {
        if let Some(state) = block.state() {
            state.words.iter().for_each(|word| self.collector.root(word));
            state.blocks().for_each(|next| self.reach(next));
        }
    }

    /// The bytes of data that only these roots would keep alive, if with their code they are within `cap`.
    /// Source code is not counted or followed.
    fn probe(&self, mut probe: Probe, cap: usize) -> Option<usize> {
        // To a collection, any mark but its own is none.
        self.probes.update(|probes| probes + 1);
        let (mut seen, own_mark) = (Seen::default(), self.mark | self.probes.get() << u32::BITS);
        let (mut bytes, mut code) = (0, 0);
        while bytes + code <= cap {
            if let Some(word) = probe.words.pop() {
                if let Some(object) = self.collector.unclaimed(word).filter(|&object| seen.insert(object)) {
                    bytes += 8 * object.header().size();
                    let firm = self.collector.softness.filter(|it| it.0 == object.header()).map(|_| cell::VALUE);
                    probe.words.extend(object.parts().take(firm.unwrap_or(usize::MAX)));
                    let beyond_slots = object.header().slots()..object.header().words().min(cap);
                    probe.words.extend(beyond_slots.map(|index| object.slot(index)));
                    probe.blocks.extend(BlockRef::of(object.header()));
                }
            } else if let Some(block) = probe.blocks.pop() {
                if block.is_specialized() && block.mark.get() != self.mark && block.mark.replace(own_mark) != own_mark {
                    let is_older = block.unit().is_some_and(|unit| Some(unit.serial) < probe.counts_from);
                    // Or else each level of a tower would probe all those under it.
                    if is_older && block.body().is_some() && block.state().is_some() {
                        continue;
                    }
                    code += if is_older { 0 } else { block.bytes() };
                    probe.add_body(block);
                    if probe.follows_past || block.body().is_none() {
                        block.state().iter().for_each(|state| probe.add_state(state));
                    }
                }
            } else {
                return Some(bytes);
            }
        }
        None
    }
}

/// A set of objects, with a bit for each word of the heap. What is reached together lies together, so it stays small.
#[derive(Default)]
struct Seen(HashMap<u64, u128>);

impl Seen {
    /// Says whether it is new.
    fn insert(&mut self, object: Word) -> bool {
        let index = object.bits() / size_of::<Word>() as u64;
        let (bits, bit) =
            (self.0.entry(index / u64::from(u128::BITS)).or_default(), 1 << (index % u64::from(u128::BITS)));
        std::mem::replace(bits, *bits | bit) & bit == 0
    }
}

#[derive(Default)]
struct Probe {
    words: Vec<Word>,
    blocks: Vec<BlockRef>,
    /// Whether the states of entries count, which could be dropped.
    follows_past: bool,
    /// The code of older units than this was there before, and is no work that a body has hoisted. Their entries
    /// have probes of their own.
    counts_from: Option<Serial>,
}

impl Probe {
    fn of_body(entry: BlockRef) -> Probe {
        let mut probe = Probe { counts_from: entry.unit().map(|unit| unit.serial), ..Probe::default() };
        probe.add_body(entry);
        probe
    }

    fn of_state(entry: BlockRef) -> Probe {
        let mut probe = Probe { follows_past: true, ..Probe::default() };
        entry.state().iter().for_each(|state| probe.add_state(state));
        probe
    }

    fn add_body(&mut self, block: BlockRef) {
        if let Some(body) = block.body() {
            body.for_each_operand(|operand| self.words.extend(Some(operand.word()).filter(|word| word.is_pointer())));
            body.for_each_block(|next| self.blocks.push(next));
        }
    }

    fn add_state(&mut self, state: &State) {
        self.words.extend(state.words.iter().map(|word| word.get()).filter(|word| word.is_pointer()));
        self.blocks.extend(state.blocks());
    }
}
