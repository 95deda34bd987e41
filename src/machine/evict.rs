//! Traces code in a full collection. A specialization is a cache: an entry has a body and the state that it came
//! from, and needs only one of them.
//!
//! - What only the *state* keeps alive is the function's past. Unless that is small, the state is dropped.
//! - What only the *body* keeps alive is hoisted work, which call-by-need would not have kept. If that is large, the
//!   body is evicted, and the unit hoists less from then on.

use crate::code::{BlockRef, Hoisting, State};
use crate::gc::{Collector, Word};
use hashbrown::HashSet;
use std::collections::VecDeque;

/// The bytes of past that a function may keep.
const PAST_CAP: usize = 2048;
/// The data of all bodies together may be this many times the cap for one, or as much as the rest of the program if more.
const OVERALL_CAPS: usize = 2;

pub struct CodeTracer<'c, 'h> {
    collector: &'c mut Collector<'h>,
    mark: u64,
    hoist_cap: usize,
    reached: Vec<BlockRef>,
    /// Entries with both a body and a state, outermost first. Those inside a body that passed need no probe.
    undecided: VecDeque<(BlockRef, bool)>,
}

impl<'c, 'h> CodeTracer<'c, 'h> {
    pub fn new(collector: &'c mut Collector<'h>, mark: u64, hoist_cap: usize) -> Self {
        CodeTracer { collector, mark, hoist_cap, reached: Vec::new(), undecided: VecDeque::new() }
    }

    pub fn reach(&mut self, block: BlockRef) {
        if block.mark.replace(self.mark) != self.mark {
            self.reached.push(block);
        }
    }

    /// Traces all that has been reached, and gives the number of evictions.
    pub fn finish(mut self) -> u64 {
        self.drain(false);
        let mut room = (OVERALL_CAPS * self.hoist_cap).max(self.collector.copied_bytes());
        let mut evictions = 0;
        while let Some((entry, passed)) = self.undecided.pop_front() {
            let Some(unit) = &entry.unit else { continue };
            // With nothing hoisted, a body is large only by its code, which the budget bounds.
            let exempt = passed || unit.hoisting.get() == Hoisting::Nothing;

            let probe_body = |tracer: &Self| {
                if exempt {
                    Some(0)
                } else {
                    tracer.probe(Probe::of_body(entry), tracer.hoist_cap).filter(|&data| data <= room.max(PAST_CAP))
                }
            };
            // When both are large they may share the cause. A new body gets the benefit of the doubt once.
            let state_first = self.past_is_small(entry) || probe_body(&self).is_none() && entry.doubted.replace(true);
            if state_first {
                self.keep_state(entry);
                self.drain(false);
            }
            let size = probe_body(&self);
            if size.is_none() && state_first {
                tracing::info!(function = %unit.origin.name, "evicted");
                entry.evict();
                let less =
                    if unit.hoisting.get() == Hoisting::Everything { Hoisting::Expensive } else { Hoisting::Nothing };
                unit.hoisting.set(less);
                // The frames of a stream live by what they hoist.
                if unit.origin.streams.get().is_none() {
                    unit.origin.hoisting.set(less.min(unit.origin.hoisting.get()));
                }
                unit.forget_versions();
                evictions += 1;
                continue;
            }
            room = room.saturating_sub(size.unwrap_or(0));
            self.keep_body(entry);
            self.drain(size.is_some());
            if !state_first && self.past_is_small(entry) {
                self.keep_state(entry);
                self.drain(false);
            } else if !state_first {
                entry.state.take();
            }
        }
        evictions
    }

    fn past_is_small(&self, entry: BlockRef) -> bool {
        self.probe(Probe::of_state(entry), PAST_CAP).is_some()
    }

    fn drain(&mut self, passed: bool) {
        loop {
            self.collector.scan();
            while let Some(code) = self.collector.reached_code.pop() {
                self.reach(BlockRef::at(code));
            }
            if self.reached.is_empty() {
                return;
            }
            while let Some(block) = self.reached.pop() {
                match (block.body().is_some(), block.state.borrow().is_some()) {
                    (true, true) => self.undecided.push_back((block, passed)),
                    (true, false) => self.keep_body(block),
                    (false, _) => self.keep_state(block),
                }
            }
        }
    }

    fn keep_body(&mut self, block: BlockRef) {
        if let Some(body) = block.body() {
            body.for_each_operand(|operand| self.collector.root(&operand.0));
            body.for_each_block(|next| self.reach(next));
        }
    }

    fn keep_state(&mut self, block: BlockRef) {
        if let Some(state) = &*block.state.borrow() {
            state.words.iter().for_each(|word| self.collector.root(word));
            state.blocks().for_each(|next| self.reach(next));
        }
    }

    /// The bytes of data that only these roots would keep alive, if with their code they are within `cap`.
    /// Source code is not counted or followed.
    fn probe(&self, mut probe: Probe, cap: usize) -> Option<usize> {
        let mut seen = HashSet::new();
        let (mut bytes, mut code) = (0, 0);
        while bytes + code <= cap {
            if let Some(word) = probe.words.pop() {
                if let Some(object) = self.collector.unclaimed(word).filter(|object| seen.insert(object.bits() & !7)) {
                    bytes += 8 * object.header().size();
                    probe.words.extend(object.parts());
                    probe.blocks.extend(BlockRef::of(object.header()));
                }
            } else if let Some(block) = probe.blocks.pop() {
                if block.unit.is_some() && block.mark.get() != self.mark && seen.insert(block.address().0 as u64) {
                    code += block.bytes();
                    probe.add_body(block);
                    if probe.follows_past || block.body().is_none() {
                        block.state.borrow().iter().for_each(|state| probe.add_state(state));
                    }
                }
            } else {
                return Some(bytes);
            }
        }
        None
    }
}

#[derive(Default)]
struct Probe {
    words: Vec<Word>,
    blocks: Vec<BlockRef>,
    /// Whether the states of entries count, which could be dropped.
    follows_past: bool,
}

impl Probe {
    fn of_body(entry: BlockRef) -> Probe {
        let mut probe = Probe::default();
        probe.add_body(entry);
        probe
    }

    fn of_state(entry: BlockRef) -> Probe {
        let mut probe = Probe { follows_past: true, ..Probe::default() };
        entry.state.borrow().iter().for_each(|state| probe.add_state(state));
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
