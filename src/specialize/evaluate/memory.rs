//! References and arrays.
//!
//! **An effect is written as code once, in its place.** The specializer does one itself only on an array that it has
//! made and that has not escaped, so that nothing else can tell.
//!
//! | The array | A load | A store |
//! |---|---|---|
//! | is virtual | is its part | changes that part |
//! | is small and in the heap | is what was last loaded or stored, or else code | is [put off](super::contents) |
//! | is frozen and in the heap | is its element | |
//! | is any other | is code | is code |
//!
//! A search writes no code, so its stores wait until it is kept, when it has in effect run the program.

use super::Evaluator;
use super::contents::Content;
use super::speculate::Purpose;
use crate::code::{Access, Exit, Op, Reg, Role};
use crate::gc::{Array, Kind, Storage, Word};
use crate::lang::core::Span;
use crate::runtime::primitives::UNIT;
use crate::specialize::generalize::evidence::plain;
use crate::specialize::generalize::shapes::Source;
use crate::specialize::policy::{FEW, MANY, MAX_NODES, ROOM};
use crate::specialize::state::{Node, Sort, Unknown};

impl Evaluator<'_> {
    /// None if the block cannot go on.
    pub fn access(&mut self, access: Access, storage: Storage, args: [Word; 3], span: Span) -> Option<Word> {
        let [subject, index, value] = args;
        self.search.iter_mut().for_each(|search| search.readings.may_hold_key = true);
        if self.ahead.speculation.is_some() && access != Access::Index {
            return self.access_ahead(access, storage, args);
        }
        if access == Access::New {
            // Scouting keeps no state, and must get past the array of a guest's code.
            let most = if self.is_scouting() { MAX_NODES } else { MANY };
            let length =
                plain(subject).as_int().filter(|&it| (0..=most as i64).contains(&it) && storage == Storage::Words);
            if let Some(length) = length {
                self.unit.evidence.borrow_mut().pin(subject);
                return Some(self.make(storage.header(length as usize), &vec![value; length as usize]));
            }
            return self.may_have_effect().then(|| self.emit_access(access, storage, args, span));
        }
        let length = self.graph.virtual_object(subject).filter(|it| it.header.kind() == storage.kind());
        let length = length.map(|object| object.parts.len() as i64);
        if let Some(position) =
            plain(index).as_int().filter(|&it| length.is_some_and(|length| (0..length).contains(&it)))
        {
            self.unit.evidence.borrow_mut().pin(index);
            if access == Access::Store {
                self.graph.set_part(subject, position as usize, value);
                self.note_change(subject);
                return Some(UNIT);
            }
            self.decide(subject);
            let element = self.graph.field(subject, position as usize);
            if access == Access::Index {
                self.note_fetched(self.graph.resolve(element), position as usize);
            }
            return Some(element);
        }
        match subject.as_array().and_then(|array| Some((array, array.position(storage, plain(index))?))) {
            Some((array, position)) if access == Access::Index => Some(self.fold_element(array, position, index)),
            Some((array, position)) => self.access_in_heap(access, array, position, args, span),
            None if !self.may_emit() => {
                self.blocked_by(&[subject, index]);
                None
            }
            None => {
                let known = self.graph.resolve(subject).as_array();
                let may_be_it = |other: Array| other.storage() == storage && known.is_none_or(|it| it == other);
                match access {
                    Access::Store => self.forget_contents(may_be_it),
                    Access::Load => _ = self.write_stores(|it| may_be_it(it.array)),
                    Access::New | Access::Index => {}
                }
                Some(self.emit_access(access, storage, args, span))
            }
        }
    }

    /// A residual has no run to make its constant arrays, so a thunk of the heap may fill those that it has made.
    fn access_ahead(&mut self, access: Access, storage: Storage, args: [Word; 3]) -> Option<Word> {
        let [subject, index, value] = args.map(plain);
        if access == Access::New {
            let length = u64::try_from(subject.as_int()?).ok().filter(|_| self.makes_arrays_ahead())?;
            self.meter.steps += length;
            (self.meter.steps < self.ahead.speculation.as_ref()?.end).then_some(())?;
        } else if !self.is_own_array(subject) {
            return None;
        }
        let result = self.runtime.access(access, storage, [subject, index, value], Span::default()).ok()?;
        Some(if access == Access::New { self.own_array(result) } else { result })
    }

    /// `listArray xs ! i = xs !! i`. An index that fetches syntax is a program counter.
    fn fold_element(&mut self, array: Array, position: usize, index: Word) -> Word {
        let mut element = self.runtime.heap.element(array, position).resolved();
        if self.in_heap_thunk() {
            return element;
        }
        if element.is_lazy() && self.ahead.speculation.is_none() {
            element = self.evaluate_ahead(element, self.runtime.options.tuning.fuel);
        }
        self.note_fetched(element, position);
        let mut evidence = self.unit.evidence.borrow_mut();
        let is_text = element.as_char().is_some() && array.length() <= FEW / 2 * ROOM;
        // An instruction may be assembled only when it is needed. It is then like the first.
        let like = if element.is_lazy() { self.runtime.heap.element(array, 0).resolved() } else { element };
        let is_syntax = like.tag().is_some() && array.storage() == Storage::Words || like.is_closure();
        if is_text || is_syntax {
            evidence.pin(index);
        }
        evidence.fetch(element, index)
    }

    fn access_in_heap(
        &mut self,
        access: Access,
        array: Array,
        position: usize,
        args: [Word; 3],
        span: Span,
    ) -> Option<Word> {
        if array.length() <= MANY {
            self.unit.evidence.borrow_mut().pin(args[1]);
        }
        let known = self.content(array, position).map(|it| it.value);
        let may_wait = access == Access::Store && self.search.is_none() && array.storage() == Storage::Words;
        if may_wait && self.remember(Content { array, position, value: args[2], is_pending: true }) {
            return Some(UNIT);
        }
        let fits = array.storage() == Storage::Words || array.storage().can_hold(plain(args[2]));
        let value = match (access, &mut self.search) {
            (Access::Load, _) if known.is_some() => return known,
            (Access::Load, Some(search)) => {
                let stored = search.stores.get(&(array, position)).copied();
                let value = stored.unwrap_or_else(|| self.runtime.heap.element(array, position).resolved());
                self.unit.evidence.borrow_mut().trace(value)
            }
            (Access::Load, None) => self.emit_access(access, array.storage(), args, span),
            (_, Some(search)) => {
                fits.then(|| search.stores.insert((array, position), args[2]))?;
                args[2]
            }
            (_, None) => {
                self.emit_access(access, array.storage(), args, span);
                args[2]
            }
        };
        self.remember(Content { array, position, value, is_pending: false });
        Some(if access == Access::Load { value } else { UNIT })
    }

    /// Does the stores of a search that is being kept.
    pub fn commit_stores(&mut self, stores: impl IntoIterator<Item = ((Array, usize), Word)>) {
        for ((array, position), value) in stores {
            match self.hoist(value) {
                Some(value) => self.runtime.heap.set_element(array, position, value),
                None => self.emit_store(array, position, value),
            }
        }
    }

    pub fn emit_store(&mut self, array: Array, position: usize, value: Word) {
        let args = [array.word(), Word::small(position as i64), value];
        self.emit_access(Access::Store, array.storage(), args, Span::default());
    }

    /// One that has no place in the source cannot fail.
    fn emit_access(&mut self, access: Access, storage: Storage, mut args: [Word; 3], span: Span) -> Word {
        self.unit.has_effects.update(|has| has || access != Access::Index);
        self.prepare(&args, Purpose::Escape);
        if access == Access::Store {
            args[2] = if storage == Storage::Words { self.pack_stored(args[2]) } else { args[2] };
            self.note_shape(args[2], Source::Argument(None, Reg(0)));
            self.hoist_constant_data(args[2]);
        }
        let operands = self.operands_as_they_are(&args);
        if span != Span::default() {
            self.guard_failures();
        }
        let (dst, args) = (self.out.fresh(), [0, 1, 2].map(|index| operands[index].into()));
        self.out.push(Op::Access { dst, access, storage, args, span: self.blame(span) });
        if access == Access::Store {
            self.end_block_after_effect();
            return UNIT;
        }
        let is_number = storage == Storage::Doubles && access != Access::New;
        let unknown = Unknown::new(dst, access == Access::New || storage != Storage::Words);
        self.graph.add(Node::Unknown(Unknown { sort: if is_number { Sort::Number } else { Sort::Any }, ..unknown }))
    }

    /// Machine code may have the interpreter run a block again, and so an effect must be the last thing in its own.
    pub fn end_block_after_effect(&mut self) {
        let next = self.block(Role::Inner, self.site);
        self.out.end(Exit::Goto(next));
        self.out.start(next, None);
    }

    /// `copy` and `freeze` of an array that has not escaped.
    pub fn fold_on_virtual_array(&mut self, array: Word, copies: bool) -> Option<Word> {
        if self.is_own_array(array) && !copies {
            return Some(array);
        }
        let header = self.graph.virtual_object(array).map(|it| it.header).filter(|it| it.kind() == Kind::Array)?;
        self.ahead
            .speculation
            .is_none()
            .then(|| if copies { self.make(header, &self.graph.parts(array)) } else { array })
    }

    /// Whether an effect that cannot be done here may be written as code. A search ends at the first. If the one before
    /// did too, the running loop has such effects, and is taken over from here.
    pub fn may_have_effect(&mut self) -> bool {
        let Some(search) = self.search.as_ref().filter(|_| self.ahead.speculation.is_none()) else {
            return self.may_emit();
        };
        let is_new = !search.is_in_guest_code && search.scouting.is_none() && !search.has_skipped_output;
        let recurs = std::mem::replace(&mut self.specializer.schedule.has_met_effect, is_new);
        recurs && is_new && self.end_search(true, false)
    }

    /// The same for output, past which a search can look for a loop, though it then cannot be kept.
    pub fn skips_output(&mut self) -> bool {
        let is_due = self.specializer.schedule.has_met_effect;
        let search =
            self.search.as_mut().filter(|it| self.ahead.speculation.is_none() && (!is_due || it.has_skipped_output));
        search.map(|search| search.has_skipped_output = true).is_some()
    }
}
