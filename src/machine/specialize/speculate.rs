//! Work ahead of demand, and work that needs no unknown.
//!
//! *Speculating* a thunk runs it on some fuel, so that what is known in it shows. It writes no code: an unknown, an
//! error, an effect or the end of the fuel puts the thunk back as it was. *Hoisting* puts a closed object in the
//! heap, where all calls of the unit share it.

use super::evaluate::{Evaluator, Step};
use super::graph::{Nodes, Traversal, Words};
use super::ledger::STEP_COST;
use crate::code::{Alloc, BlockRef, Blocker, Hoisting, Node, Object};
use crate::gc::{Header, Kind, Word};
use crate::lang::with_stack;
use std::ops::Range;

/// Closed work that is demanded gets this many times the fuel of a speculation, before it is left to the machine.
const DEMANDED_FUEL: u32 = 4;
/// A thunk that speculation made is speculated in turn, up to this total. One that only generates adds much to
/// it; one that consumes a constructor, as the update of an environment does, adds little.
const MAX_LOOKAHEAD: u8 = 96;
const GENERATED: u8 = 48;
const CONSUMED: u8 = 1;
/// credit: all the speculation for one state may take this many times the fuel of one.
const FUEL_PER_STATE: u64 = 16;
/// Catching up gives each thunk this many times the fuel, and looks into this many constructors of the heap.
const CATCH_UP_FUEL: u32 = 20;
const CATCH_UP_CELLS: usize = 64;

pub struct Speculation {
    /// The height of the stack at its start, and the step at which it gives up.
    pub base: usize,
    pub end: u64,
    lookahead: u8,
    pub consumed: bool,
    /// The unknown that has stopped it.
    blocker: Option<Word>,
    /// How many thunks of the heap it is evaluating. All that those allocate goes in the heap.
    heap_thunks: u32,
}

/// A search for the call that a thunk comes down to.
pub struct Sought {
    function: Word,
    count: usize,
    found: Option<InnerCall>,
}

pub struct InnerCall {
    pub args: Words,
    /// The thunks whose value is that of the call.
    pub thunks: Words,
}

impl Evaluator<'_> {
    /// Notes a thunk that is about to become a black hole, in case it must be put back.
    #[inline]
    pub fn note_entered(&mut self, thunk: Word) {
        match (&mut self.speculation, self.graph.virtual_object(thunk)) {
            (Some(_), Some(object)) => self.entered.push((thunk, object.clone())),
            (Some(speculation), None) => speculation.heap_thunks += 1,
            (None, _) => {}
        }
    }

    #[inline]
    pub fn in_heap_thunk(&self) -> bool {
        self.speculation.as_ref().is_some_and(|speculation| speculation.heap_thunks > 0)
    }

    /// Whether closed work that is demanded here should be done once for all calls, however long it is.
    #[inline]
    pub fn hoists_work(&self) -> bool {
        self.may_emit() && self.unit.hoisting.get() >= Hoisting::Expensive && !self.is_spent()
    }

    pub fn make(&mut self, header: Header, parts: &[Word]) -> Word {
        let parts = self.graph.store(parts.iter().copied());
        self.make_from_stored(header, parts)
    }

    /// The parts are the last words of the graph.
    #[inline]
    pub fn make_from_stored(&mut self, header: Header, parts: Range<u32>) -> Word {
        if self.in_heap_thunk() {
            let parts: Words = self.graph.words.drain(parts.start as usize..).collect();
            return self.intern(header, &parts);
        }
        let step = |speculation: &Speculation| if speculation.consumed { CONSUMED } else { GENERATED };
        let lookahead = self.speculation.as_ref().map_or(0, |speculation| speculation.lookahead + step(speculation));
        let object = self.graph.object(header, parts, lookahead);
        if header.kind() == Kind::Selector {
            self.selectors.push(object);
        }
        object
    }

    fn intern(&mut self, header: Header, parts: &[Word]) -> Word {
        self.cost += STEP_COST;
        match header.kind() {
            Kind::Blackhole => self.machine.heap.object(header, []),
            _ => self.machine.specializer.interned.object(&mut self.machine.heap, header, parts),
        }
    }

    pub fn make_knot(&mut self, allocs: &[Alloc]) {
        let in_heap = self.in_heap_thunk();
        for alloc in allocs {
            let object = if in_heap { self.machine.heap.reserve(alloc.header) } else { self.make(alloc.header, &[]) };
            self.write(alloc.dst, object);
        }
        let parts: Vec<Words> =
            allocs.iter().map(|alloc| alloc.parts.iter().map(|part| self.read(part)).collect()).collect();
        let members: Words = allocs.iter().map(|alloc| self.registers[alloc.dst]).collect();
        let closed = parts.iter().flatten().chain(&members).all(|&word| self.graph.is_closed(word));
        for (&member, parts) in members.iter().zip(parts) {
            if in_heap {
                member.init_parts(parts);
            } else {
                let parts = self.graph.store(parts);
                let object = self.graph.object_mut(member);
                (object.parts, object.closed) = (parts, closed);
            }
        }
    }

    /// Puts a closed word in the heap, and gives what is there.
    pub fn hoist(&mut self, word: Word) -> Option<Word> {
        let word = self.graph.resolve(word);
        if word.as_placeholder().is_none() {
            return Some(word);
        }
        let (nodes, _) = self.graph.reach(&[word], |_| true);
        let can_move =
            |&node: &Word| self.graph.virtual_object(node).is_some_and(|o| o.header.kind() != Kind::Blackhole);
        if !nodes.iter().all(can_move) {
            return None;
        }
        let traversal = self.graph.traversal();
        Some(self.hoist_within(word, traversal))
    }

    fn hoist_within(&mut self, word: Word, traversal: Traversal) -> Word {
        let word = self.graph.resolve(word);
        let Some(header) = self.graph.virtual_object(word).map(|object| object.header) else { return word };
        if !self.graph.meet(word, traversal) {
            // It is part of itself, so it needs its address before its parts.
            let object = self.machine.heap.reserve(header);
            self.graph.link(word, object);
            return object;
        }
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
        if allowed && self.speculation.is_none() { self.hoist(word).unwrap_or(word) } else { word }
    }

    /// Gives a thunk of the heap its value, where no code may be written.
    pub fn update_in_heap(&mut self, thunk: Word, value: Word) -> bool {
        let allowed = thunk.as_placeholder().is_none() && (self.in_heap_thunk() || self.speculation.is_none());
        let Some(value) = allowed.then(|| self.hoist(value)).flatten() else { return false };
        // A black hole that specialized code made has no frame.
        let had_frame = thunk.kind() != Some(Kind::Blackhole);
        self.speculation.iter_mut().for_each(|speculation| speculation.heap_thunks -= u32::from(had_frame));
        if thunk.is_lazy() {
            self.early_updates.extend(self.speculation.is_none().then(|| (thunk, thunk.header())));
            self.machine.heap.update(thunk, value);
        }
        true
    }

    /// A thunk of the heap is flagged once it has been tried in vain.
    fn is_worth_trying(&self, thunk: Word) -> bool {
        self.insists || !thunk.is_flagged()
    }

    #[inline]
    pub fn may_enter_thunk(&self, thunk: Word, code: BlockRef) -> bool {
        if thunk.is_pointer() {
            !code.origin.effectful.get() && self.is_worth_trying(thunk)
        } else {
            self.may_copy(code)
        }
    }

    /// Evaluates a thunk, if it can on `fuel`. Says whether it was the fuel that ran out.
    fn speculate(&mut self, thunk: Word, fuel: u32) -> bool {
        let lookahead = self.graph.virtual_object(thunk).map_or(0, |object| object.lookahead);
        let (base, end, site) = (self.stack.len(), self.steps + u64::from(fuel), self.site);
        let before = (self.signature, self.watch.decisions, self.weight);
        self.speculation = Some(Speculation { base, end, lookahead, consumed: false, blocker: None, heap_thunks: 0 });
        let older = self.graph.len();
        std::mem::swap(&mut self.registers, &mut self.spare_registers);
        let first = self.force(thunk);
        let last = self.drive(first);
        std::mem::swap(&mut self.registers, &mut self.spare_registers);
        let blocker = self.speculation.take().expect("set above").blocker;
        self.site = site;
        if let Step::Stuck = last {
            // How far it got saves nothing and says nothing of the path.
            (self.signature, self.watch.decisions, self.weight) = before;
            self.put_back(base, blocker, older);
        }
        self.entered.clear();
        self.steps > end
    }

    /// Undoes the unfinished part of a speculation. A thunk that had come down to another thunk stays that one.
    /// The nodes from `older` on were made by it, and may not be reached again.
    fn put_back(&mut self, base: usize, blocker: Option<Word>, older: usize) {
        let mut blocker = blocker
            .and_then(|word| Some(Blocker { node: word.as_placeholder()?, evaluated: self.graph.is_value(word) }));
        for (thunk, object) in self.entered.drain(..).rev() {
            if self.graph.resolve(thunk) == thunk {
                let object = Object { blocker, ..object };
                let node = thunk.as_placeholder().filter(|&node| (node as usize) < older);
                blocker = blocker.map(|inner| node.map_or(inner, |node| Blocker { node, evaluated: false }));
                self.graph.replace(thunk, Node::Object(object));
            }
        }
        let waiting: smallvec::SmallVec<[_; 16]> =
            self.stack[base..].iter().map(|frame| self.updated_by(frame)).collect();
        self.stack.truncate(base);
        for pair in waiting.windows(2) {
            if let &[Some(outer), Some(inner)] = pair
                && self.graph.resolve(inner) != outer
                && self.graph.resolve(outer) == outer
                && self.graph.virtual_object(outer).is_some_and(|object| object.header.code().is_some())
                && self.graph.kind(self.graph.resolve(inner)) != Some(Kind::Blackhole)
            {
                self.graph.link(outer, inner);
            }
        }
    }

    /// The call of `function` on `count` arguments that a word is, or would make next.
    pub fn find_call(&mut self, word: Word, function: Word, count: usize) -> Option<InnerCall> {
        self.sought = Some(Sought { function, count, found: None });
        if self.graph.virtual_object(self.graph.resolve(word)).is_some_and(Object::is_thunk) {
            self.speculate(self.graph.resolve(word), self.machine.options.tuning.fuel);
        }
        self.sought.take()?.found.or_else(|| {
            let word = self.graph.resolve(word);
            self.graph
                .header(word)
                .and_then(BlockRef::of)
                .filter(|&code| code.arity() > 0 && self.machine.stubs.is_adapter(code))?;
            let parts = self.graph.parts(word);
            (self.graph.resolve(parts[0]) == function)
                .then(|| InnerCall { args: parts[1..].into(), thunks: Words::new() })
        })
    }

    /// Says whether this call ends a search by `find_call`.
    #[inline]
    pub fn is_sought(&mut self, callee: Word, args: &[Word]) -> bool {
        let Some((sought, speculation)) = self.sought.as_ref().zip(self.speculation.as_ref()) else { return false };
        if (callee, args.len()) != (sought.function, sought.count) || self.in_heap_thunk() {
            return false;
        }
        let thunks = self.stack[speculation.base..].iter().map(|frame| self.updated_by(frame)).collect::<Option<_>>();
        let found = thunks.map(|thunks| InnerCall { args: args.into(), thunks });
        self.sought.as_mut().is_some_and(|sought| {
            sought.found = found;
            sought.found.is_some()
        })
    }

    /// Ends a speculation that needs the value of `word`.
    pub fn stuck_on(&mut self, word: Word) -> Step {
        self.push(self.machine.stubs.update, [word]);
        self.blocked_by(&[word])
    }

    /// Ends a speculation or trial at an operation on these words.
    pub fn blocked_by(&mut self, words: &[Word]) -> Step {
        if let Some(speculation) = &mut self.speculation {
            speculation.blocker = words.iter().copied().find(|&word| self.graph.is_unknown(word));
        }
        Step::Stuck
    }

    /// Evaluates a thunk of the heap ahead of demand, unless that has been tried in vain.
    pub fn evaluate_ahead(&mut self, thunk: Word, fuel: u32) -> Word {
        if thunk.resolved().is_lazy() && self.is_worth_trying(thunk.resolved()) {
            self.speculate(thunk.resolved(), fuel);
            thunk.resolved().is_lazy().then(|| thunk.resolved().flag());
        }
        thunk.resolved()
    }

    fn demanded_fuel(&self) -> u32 {
        DEMANDED_FUEL * self.machine.options.tuning.fuel
    }

    /// Demands a thunk of the heap. If it is long, the machine evaluates it, and the rest is a hole behind that.
    pub fn force_hoisted(&mut self, thunk: Word) -> Step {
        match self.evaluate_ahead(thunk, self.demanded_fuel()) {
            thunk if !thunk.is_lazy() => Step::Return(thunk),
            thunk if self.is_spent() => self.emit_eval(thunk),
            thunk => self.suspend(thunk),
        }
    }

    /// Demands a closed thunk that is not in the heap.
    pub fn force_closed(&mut self, thunk: Word) -> Step {
        let too_long = self.speculate(thunk, self.demanded_fuel());
        let thunk = self.graph.resolve(thunk);
        if self.graph.is_value(thunk) {
            return Step::Return(thunk);
        }
        // What stopped it otherwise is a long thunk of the heap, an effect or an error, any of which the machine
        // meets just as well in a thunk of its own.
        match self.hoist(thunk) {
            Some(hoisted) if hoisted.is_lazy() && too_long => {
                self.weight = self.weight.saturating_add(self.demanded_fuel());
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

    /// speculate: shows all that is cheaply known in what `roots` reach, and hoists what is closed.
    pub fn prepare(&mut self, roots: &[Word]) {
        self.prepare_on(roots, self.machine.options.tuning.fuel, FUEL_PER_STATE, 0);
    }

    /// Evaluates what a running program has left lazy so far, which may hide the shape of its state.
    pub fn catch_up(&mut self, roots: &[Word]) {
        self.prepare_on(roots, CATCH_UP_FUEL * self.machine.options.tuning.fuel, 2, CATCH_UP_CELLS);
    }

    /// Each thunk gets `fuel`, and all together `helpings` times that.
    fn prepare_on(&mut self, roots: &[Word], fuel: u32, helpings: u64, mut heap_cells: usize) {
        if self.is_spent() || roots.iter().all(|&root| self.graph.is_unknown(self.graph.resolve(root))) {
            return;
        }
        let (traversal, end) = (self.graph.traversal(), self.steps + helpings * u64::from(fuel));
        // Breadth first, so that the spine of an environment gets its fuel before a long chain of thunks in it.
        let (mut pending, mut objects, mut next) = (Nodes::from_slice(roots), Nodes::new(), 0);
        while let Some(&word) = pending.get(next) {
            next += 1;
            let mut word = self.graph.resolve(word);
            if self.steps < end && !self.graph.met(word, traversal) {
                word = self.look_ahead(word, fuel);
            }
            if word.has_fields() && heap_cells > 0 {
                heap_cells -= 1;
                pending.extend(word.parts());
            } else if self.graph.virtual_object(word).is_some() && self.graph.meet(word, traversal) {
                self.cost += STEP_COST;
                objects.push(word);
                self.graph.for_each_part(word, |part| pending.push(part));
            }
        }
        objects.iter().rev().for_each(|&object| self.graph.review_closed(object));
        objects.into_iter().for_each(|object| _ = self.hoist_if_closed(object));
    }

    fn look_ahead(&mut self, word: Word, fuel: u32) -> Word {
        if word.is_lazy() {
            return self.evaluate_ahead(word, fuel);
        }
        let worth_it =
            self.graph.virtual_object(word).is_some_and(|object| object.is_thunk() && object.lookahead < MAX_LOOKAHEAD);
        if worth_it && !self.graph.is_blocked(word) && self.speculate(word, fuel) && self.graph.resolve(word) == word {
            self.graph.object_mut(word).lookahead = MAX_LOOKAHEAD;
        }
        self.graph.resolve(word)
    }
}
