//! Work ahead of demand.
//!
//! *Speculating* a thunk runs it on some fuel, so that what is known in it shows. It writes no code: an unknown, an
//! error, an effect or the end of the fuel puts the thunk back as it was.

use super::graph::Nodes;
use super::registers::Registers;
use super::{Evaluator, Step};
use crate::code::{Alloc, BlockRef};
use crate::gc::{Header, Kind, Word};
use crate::specialize::generalize::evidence::plain;
use crate::specialize::generalize::packs::code_of_pack;
use crate::specialize::policy::{FEW, MANY, SEARCH_STEPS, STEP};
use crate::specialize::state::{Blocker, Node, Object, Words};
use std::ops::Range;

/// How many thunks deep speculation goes while each takes apart what was there, as the update of an environment does.
/// A thunk that only generates may go on for ever, and counts for half of this.
const LOOKAHEAD: u8 = MANY as u8;
/// The lookahead of a thunk that has been speculated in vain: what it begins has no end in sight, or the fuel ran out.
const ENDLESS: u8 = u8::MAX - 1;
const TOO_LONG: u8 = u8::MAX;

/// What the evaluator needs for work ahead of demand.
#[derive(Default)]
pub struct Ahead {
    pub speculation: Option<Speculation>,
    /// How many thunks of the heap the speculation is evaluating. All that those allocate goes in the heap.
    heap_thunks: u32,
    spare_registers: Registers,
    spare_queue: Vec<Queued>,
    /// The thunks that the speculation has made black holes of, as they were.
    entered: Vec<(Word, Object)>,
    /// The same for all the speculations for one state, if they may have to be undone.
    undo: Option<Vec<(Word, Object)>>,
    sought: Option<Sought>,
    /// Whether thunks that were given up on are tried again.
    pub insists: bool,
    /// Whether the evaluator has come to a failure since this was last cleared.
    pub has_failed: bool,
    /// The selectors that are not in the heap yet.
    pub selectors: Vec<Word>,
    /// How many thunks of the heap have been given their values.
    pub evaluated_in_heap: u64,
}

/// Which closed objects are hoisted.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Purpose {
    /// All, since they would be allocated otherwise.
    Escape,
    /// Not data that a lap has made, which would pass for syntax, nor a closure with a computed number.
    State,
}

pub struct Speculation {
    /// The height of the stack at its start, and the step at which it gives up.
    pub base: usize,
    pub end: u64,
    lookahead: u8,
    /// The nodes before this one were there at its start, and whether it has taken anything apart that was.
    older: usize,
    consumed: bool,
    /// The unknown that has stopped it.
    blocker: Option<Word>,
    /// The arrays that thunks of the heap have made, each with the count of those thunks at the time.
    arrays: Vec<(Word, u32)>,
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

/// A word that is yet to be looked through.
struct Queued {
    word: Word,
    /// The entries of `undo` for the speculation that began the structure which holds it. Empty if none did.
    beginning: Range<usize>,
    /// How many thunks of the heap lie on the way to it.
    ahead: usize,
}

impl Evaluator<'_> {
    /// Notes a thunk that is about to become a black hole, in case it must be put back.
    #[inline]
    pub fn note_entered(&mut self, thunk: Word) {
        match (&mut self.ahead.speculation, self.graph.virtual_object(thunk)) {
            (Some(speculation), Some(object)) => {
                // What it has made for its own use takes it no further ahead.
                if thunk.as_placeholder().is_some_and(|node| (node as usize) < speculation.older) {
                    speculation.lookahead = speculation.lookahead.max(object.lookahead.min(LOOKAHEAD));
                }
                self.ahead.entered.push((thunk, object.clone()));
                self.ahead.undo.iter_mut().for_each(|undo| undo.push((thunk, object.clone())));
            }
            (Some(_), None) => self.ahead.heap_thunks += 1,
            (None, _) => {}
        }
    }

    /// Notes a constructor that is being taken apart.
    #[inline]
    pub fn note_consumed(&mut self, subject: Word) {
        if let Some(speculation) = &mut self.ahead.speculation {
            speculation.consumed |= subject.as_placeholder().is_none_or(|node| (node as usize) < speculation.older);
        }
    }

    #[inline]
    pub fn in_heap_thunk(&self) -> bool {
        self.ahead.heap_thunks > 0
    }

    pub fn makes_arrays_ahead(&self) -> bool {
        self.in_heap_thunk() && self.specializer.reading.is_some()
    }

    /// Notes a new array, which nothing else can reach until the thunk that has made it is done.
    pub fn own_array(&mut self, array: Word) -> Word {
        if self.makes_arrays_ahead() {
            self.ahead.speculation.iter_mut().for_each(|it| it.arrays.push((array, self.ahead.heap_thunks)));
        }
        array
    }

    pub fn is_own_array(&self, array: Word) -> bool {
        self.ahead
            .speculation
            .as_ref()
            .is_some_and(|it| it.arrays.iter().rev().any(|&own| own == (array, self.ahead.heap_thunks)))
    }

    pub fn make(&mut self, header: Header, parts: &[Word]) -> Word {
        let parts = self.graph.store(parts.iter().copied());
        self.make_from_stored(header, parts)
    }

    /// The parts are the last words of the graph.
    #[inline]
    pub fn make_from_stored(&mut self, header: Header, parts: Range<u32>) -> Word {
        if self.in_heap_thunk() {
            let parts: Words = self.graph.words.drain(parts.start as usize..).map(plain).collect();
            return self.intern(header, &parts);
        }
        let lookahead = self.ahead.speculation.as_ref().map_or(0, |it| self.lookahead_of(header, it));
        let object = self.graph.object(header, parts, lookahead);
        if header.kind() == Kind::Selector {
            self.ahead.selectors.push(object);
        }
        object
    }

    /// How far ahead of demand an object is that a speculation makes. What an opening sets up is looked at only once,
    /// and all its code depends on that. So there only a thunk that comes from one of its own code is taken for a generator.
    #[inline]
    fn lookahead_of(&self, header: Header, speculation: &Speculation) -> u8 {
        let recurs = || self.ahead.entered.iter().any(|(_, thunk)| thunk.header == header);
        speculation.lookahead.saturating_add(match () {
            () if speculation.consumed => 1,
            () if self.is_at_start_of_opening() && !recurs() => LOOKAHEAD / FEW as u8,
            () => LOOKAHEAD / 2,
        })
    }

    pub fn make_knot(&mut self, allocs: &[Alloc]) {
        let in_heap = self.in_heap_thunk();
        for alloc in allocs {
            let object = if in_heap { self.runtime.heap.reserve(alloc.header) } else { self.make(alloc.header, &[]) };
            self.write(alloc.dst, object);
        }
        let parts: Vec<Words> =
            allocs.iter().map(|alloc| alloc.parts.iter().map(|part| self.read(part)).collect()).collect();
        let members: Words = allocs.iter().map(|alloc| self.registers[alloc.dst]).collect();
        let closed = parts.iter().flatten().chain(&members).all(|&word| self.graph.is_closed(word));
        for (&member, parts) in members.iter().zip(parts) {
            if in_heap {
                member.init_parts(parts.into_iter().map(plain));
            } else {
                let parts = self.graph.store(parts);
                let object = self.graph.object_mut(member);
                (object.parts, object.closed) = (parts, closed);
            }
        }
    }

    /// Gives a thunk of the heap its value, where no code may be written.
    pub fn update_in_heap(&mut self, thunk: Word, value: Word) -> bool {
        if thunk.as_placeholder().is_some() {
            return false;
        }
        if self.ahead.speculation.is_none() {
            return self.postpone_update(thunk, value);
        }
        let Some(value) = self.in_heap_thunk().then(|| self.hoist(value)).flatten() else { return false };
        // A black hole that specialized code made has no frame.
        let had_frame = thunk.kind() != Some(Kind::Blackhole);
        if let Ahead { speculation: Some(Speculation { arrays, .. }), heap_thunks, .. } = &mut self.ahead {
            *heap_thunks -= u32::from(had_frame);
            arrays.truncate(arrays.partition_point(|array| array.1 <= *heap_thunks));
        }
        if thunk.is_lazy() {
            self.ahead.evaluated_in_heap += 1;
            self.runtime.heap.update(thunk, value);
        }
        true
    }

    pub fn is_long_thunk(&self, word: Word) -> bool {
        self.graph.virtual_object(self.graph.resolve(word)).is_some_and(|it| it.is_thunk() && it.lookahead == TOO_LONG)
    }

    /// A thunk of the heap is flagged once it has been tried in vain.
    fn is_worth_trying(&self, thunk: Word) -> bool {
        self.ahead.insists || !thunk.is_flagged()
    }

    #[inline]
    pub fn may_enter_thunk(&self, thunk: Word, code: BlockRef) -> bool {
        if thunk.is_pointer() { self.is_worth_trying(thunk) } else { self.may_copy(code) }
    }

    /// Evaluates a thunk, if it can on `fuel`. Says whether it was the fuel that ran out.
    pub(super) fn speculate(&mut self, thunk: Word, fuel: u32) -> bool {
        let (base, end, site) = (self.stack.len(), self.meter.steps + u64::from(fuel), self.site);
        let (weight, older) = (self.meter.weight, self.graph.len());
        self.ahead.speculation =
            Some(Speculation { base, end, lookahead: 0, older, consumed: false, blocker: None, arrays: Vec::new() });
        std::mem::swap(&mut self.registers, &mut self.ahead.spare_registers);
        self.meter.look_now();
        let first = self.force(thunk);
        let last = self.drive(first);
        std::mem::swap(&mut self.registers, &mut self.ahead.spare_registers);
        let blocker = self.ahead.speculation.take().expect("set above").blocker;
        self.ahead.heap_thunks = 0;
        self.meter.look_now();
        self.site = site;
        if let Step::Stuck = last {
            // How far it got saves nothing.
            self.meter.weight = weight;
            if self.meter.steps > end {
                self.give_up_outer_thunks(base);
            }
            self.put_back(base, blocker, older);
        }
        self.ahead.entered.clear();
        self.meter.steps > end
    }

    /// Flags the thunks of the heap that have had much of the fuel, or each link of a long chain would take it again.
    fn give_up_outer_thunks(&self, base: usize) {
        let frames = &self.stack[base..];
        let outer = frames[..frames.len().saturating_sub(MANY)].iter().filter_map(|frame| self.updated_by(frame));
        outer.filter(|thunk| thunk.kind() == Some(Kind::Thunk)).for_each(Word::flag);
    }

    /// Undoes the unfinished part of a speculation. A thunk that had come down to another thunk stays that one.
    /// The nodes from `older` on were made by it, and may not be reached again.
    fn put_back(&mut self, base: usize, blocker: Option<Word>, older: usize) {
        let mut blocker = blocker
            .and_then(|word| Some(Blocker { node: word.as_placeholder()?, evaluated: self.graph.is_value(word) }));
        for (thunk, object) in self.ahead.entered.drain(..).rev() {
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
        self.ahead.sought = Some(Sought { function, count, found: None });
        if self.graph.virtual_object(self.graph.resolve(word)).is_some_and(Object::is_thunk) {
            self.speculate(self.graph.resolve(word), self.runtime.options.tuning.fuel);
        }
        self.ahead.sought.take()?.found.or_else(|| {
            let word = self.graph.resolve(word);
            self.graph
                .header(word)
                .and_then(BlockRef::of)
                .filter(|&code| code.arity() > 0 && self.runtime.stubs.is_adapter(code))?;
            let parts = self.graph.parts(word);
            (self.graph.resolve(parts[0]) == function)
                .then(|| InnerCall { args: parts[1..].into(), thunks: Words::new() })
        })
    }

    /// Says whether this call ends a search by `find_call`.
    #[inline]
    pub fn is_sought(&mut self, callee: Word, args: &[Word]) -> bool {
        let Some((sought, speculation)) = self.ahead.sought.as_ref().zip(self.ahead.speculation.as_ref()) else {
            return false;
        };
        if (callee, args.len()) != (sought.function, sought.count) || self.in_heap_thunk() {
            return false;
        }
        let thunks = self.stack[speculation.base..].iter().map(|frame| self.updated_by(frame)).collect::<Option<_>>();
        let found = thunks.map(|thunks| InnerCall { args: args.into(), thunks });
        self.ahead.sought.as_mut().is_some_and(|sought| {
            sought.found = found;
            sought.found.is_some()
        })
    }

    /// Ends a speculation that needs the value of `word`.
    pub fn stuck_on(&mut self, word: Word) -> Step {
        self.push(self.runtime.stubs.update, [word]);
        self.blocked_by(&[word])
    }

    /// Ends a speculation or search at an operation on these words.
    pub fn blocked_by(&mut self, words: &[Word]) -> Step {
        if let Some(speculation) = &mut self.ahead.speculation {
            speculation.blocker = words.iter().copied().find(|&word| self.graph.is_unknown(word));
        }
        Step::Stuck
    }

    /// Evaluates a thunk of the heap ahead of demand, unless that has been tried in vain.
    pub fn evaluate_ahead(&mut self, thunk: Word, fuel: u32) -> Word {
        if thunk.resolved().is_lazy()
            && code_of_pack(thunk.resolved()).is_none()
            && self.is_worth_trying(thunk.resolved())
        {
            self.speculate(thunk.resolved(), fuel);
            thunk.resolved().is_lazy().then(|| thunk.resolved().flag());
        }
        thunk.resolved()
    }

    /// speculate: shows all that is cheaply known in what `roots` reach, and hoists what is closed.
    pub fn prepare(&mut self, roots: &[Word], purpose: Purpose) {
        self.prepare_on(roots, purpose, self.runtime.options.tuning.fuel, 0);
    }

    /// Evaluates what a running program has left lazy so far, which may hide the shape of its state.
    pub fn catch_up(&mut self, roots: &[Word]) {
        // The backlog has grown with the wait for this search, as its steps have.
        let steps = self.search.as_ref().map_or(0, |search| search.end.min(SEARCH_STEPS) as u32);
        self.prepare_on(roots, Purpose::State, steps.max(self.fuel_for_state()), MANY);
    }

    fn fuel_for_state(&self) -> u32 {
        FEW as u32 * self.runtime.options.tuning.fuel
    }

    /// Each thunk gets `fuel`. It looks into this many constructors of the heap too.
    pub(super) fn prepare_on(&mut self, roots: &[Word], purpose: Purpose, fuel: u32, heap_cells: usize) {
        if self.is_spent() || roots.iter().all(|&root| self.graph.is_unknown(self.graph.resolve(root))) {
            return;
        }
        let older = self.graph.len();
        let mut objects = loop {
            self.ahead.undo = Some(Vec::new());
            let (objects, mut endless) = self.look_through(roots, fuel, heap_cells);
            // What escapes may stay a little unrolled, unless it forks: each unit that copies it would then square it.
            if purpose == Purpose::Escape {
                let ends = endless.clone();
                endless.retain(|beginning| ends.iter().filter(|&other| other == beginning).count() >= FEW / 2);
            }
            let Some(undo) = self.ahead.undo.take().filter(|_| !endless.is_empty()) else { break objects };
            // A structure that does not end is kept as it was. Cut at any other place, it would differ at each lap.
            let is_older = |thunk: Word| thunk.as_placeholder().is_some_and(|node| (node as usize) < older);
            let begins = |index: usize| endless.iter().any(|it| it.contains(&index));
            if !undo.iter().enumerate().any(|(at, it)| begins(at) && is_older(it.0) && it.1.lookahead < ENDLESS) {
                break objects;
            }
            let undo = Vec::from_iter(undo.into_iter().enumerate().filter(|it| is_older(it.1.0)));
            undo.iter().rev().for_each(|(_, (thunk, was))| self.graph.replace(*thunk, Node::Object(was.clone())));
            // Each round gives up one more thunk, so the rounds come to an end.
            for (_, (thunk, _)) in undo.into_iter().filter(|it| begins(it.0)) {
                self.graph.object_mut(thunk).lookahead = ENDLESS;
            }
        };
        if self.select_fields(&objects) {
            objects = self.graph.reach(roots, |object| !object.is_cell()).0;
        }
        if purpose == Purpose::State && self.drop_hidden_layers(&objects) {
            objects = self.graph.reach(roots, |object| !object.is_cell()).0;
        }
        objects.iter().rev().for_each(|&object| self.graph.review(object));
        // The laps of a chain are its units, and a closure is cut from its past only in the heap.
        let is_in_chain = self.unit.link.get().succeeds_own_kind;
        // Nothing has had a chance to vary before the first version.
        let is_first = self.path.trail.is_none() && self.search.is_none() && self.watch.is_idle();
        let hoists_all = purpose == Purpose::Escape || is_in_chain || is_first;
        for &object in &objects {
            let may_vary = |object: &Object| object.varies || object.header.kind() == Kind::Con;
            let found = self.graph.virtual_object(self.graph.resolve(object));
            if found.is_some_and(|it| it.closed && (hoists_all || !may_vary(it))) {
                self.hoist_if_closed(object);
            }
        }
    }

    /// Speculates what `roots` reach. Gives the objects found, and the entries of `undo` for each speculation that
    /// began a structure which proved to have no end in sight.
    fn look_through(&mut self, roots: &[Word], fuel: u32, mut heap_cells: usize) -> (Nodes, Vec<Range<usize>>) {
        let end = self.meter.steps + u64::from(self.fuel_for_state());
        let logged = |this: &Self| this.ahead.undo.as_ref().map_or(0, Vec::len);
        let (traversal, mut objects, mut endless) = (self.graph.traversal(), Nodes::new(), Vec::new());
        // Breadth first, so that the spine of an environment gets its fuel before a long chain of thunks in it.
        let mut queue = std::mem::take(&mut self.ahead.spare_queue);
        queue.extend(roots.iter().map(|&word| Queued { word, beginning: 0..0, ahead: 0 }));
        let mut next = 0;
        while let Some(Queued { word, beginning, ahead }) = queue.get(next) {
            next += 1;
            let (mut word, mut beginning, mut ahead) = (self.graph.resolve(*word), beginning.clone(), *ahead);
            let lookahead = self.graph.virtual_object(word).filter(|it| it.is_thunk()).map(|it| it.lookahead);
            // What is evaluated in the heap cannot be put back, so a producer there is not run far ahead.
            ahead += usize::from(word.is_lazy());
            if ahead > FEW || lookahead.is_some_and(|it| it >= LOOKAHEAD) {
                let is_open = self.graph.virtual_object(word).is_some_and(|it| it.lookahead < ENDLESS);
                endless.extend((is_open && !beginning.is_empty()).then(|| beginning.clone()));
            } else if (lookahead.is_some() || word.is_lazy())
                && self.meter.steps < end
                && !self.graph.met(word, traversal)
            {
                let before = logged(self);
                word = self.look_ahead(word, fuel);
                if beginning.is_empty() {
                    beginning = before..logged(self);
                }
            }
            if word.has_fields() && heap_cells > 0 {
                heap_cells -= 1;
                queue.extend(word.parts().map(|word| Queued { word, beginning: 0..0, ahead }));
            } else if word.as_placeholder().is_some()
                && !self.graph.is_unknown(word)
                && self.graph.meet(word, traversal)
            {
                self.meter.cost += STEP;
                objects.push(word);
                // Left as lazy as the machine leaves it, a network has the same shape at each frame.
                let Some(object) = self.graph.virtual_object(word).filter(|it| !it.is_cell()) else { continue };
                let beginning = if object.header.kind() == Kind::Con { beginning } else { 0..0 };
                for &word in self.graph.slice(&object.parts) {
                    if word.as_placeholder().is_some() || word.is_lazy() || heap_cells > 0 {
                        queue.push(Queued { word, beginning: beginning.clone(), ahead });
                    }
                }
            }
        }
        queue.clear();
        self.ahead.spare_queue = queue;
        (objects, endless)
    }

    /// `case C xs of { C ys -> y } = x`, for each selector among these whose subject has a value by now. That takes nothing
    /// further ahead, so it holds for those that were given up on too. Says whether there was one.
    fn select_fields(&mut self, objects: &[Word]) -> bool {
        let mut has_selected = false;
        for &selector in objects.iter().rev() {
            if self.graph.is_still(selector, Kind::Selector) {
                let [subject, selection] = [0, 1].map(|index| self.graph.resolve(self.graph.field(selector, index)));
                let tag = self.graph.header(subject).and_then(Header::tag);
                let field =
                    tag.and_then(|tag| plain(selection).selected_in(tag)).map(|at| self.graph.field(subject, at));
                if let Some(field) = field.filter(|&field| self.graph.resolve(field) != selector) {
                    self.graph.link(selector, field);
                    has_selected = true;
                }
            }
        }
        has_selected
    }

    fn look_ahead(&mut self, word: Word, fuel: u32) -> Word {
        if word.is_lazy() {
            return self.evaluate_ahead(word, fuel);
        }
        let worth_it =
            self.graph.virtual_object(word).is_some_and(|object| object.is_thunk() && object.lookahead < LOOKAHEAD);
        if worth_it && !self.graph.is_blocked(word) && self.speculate(word, fuel) && self.graph.resolve(word) == word {
            self.graph.object_mut(word).lookahead = TOO_LONG;
        }
        self.graph.resolve(word)
    }
}
