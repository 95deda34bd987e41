//! Aging as the evaluator does it.

use super::{InHeap, Objects};
use crate::code::BlockRef;
use crate::gc::{Header, Word};
use crate::lang::aging::end_of;
use crate::lang::core::{ConId, Span};
use crate::lang::prim::Prim;
use crate::runtime::primitives::tag;
use crate::runtime::{Runtime, cell};
use crate::specialize::evaluate::{Evaluator, Step};
use crate::specialize::record::Reason;
use crate::specialize::state::Words;
use crate::specialize::unit::Hoisting;
use hashbrown::HashMap;

/// What stands for each closure of the heap that has been aged into objects which are not there.
pub type Copies = HashMap<Word, Word>;

struct Virtuals<'e, 'a>(&'e mut Evaluator<'a>);

impl Objects for Virtuals<'_, '_> {
    fn runtime(&mut self) -> &mut Runtime {
        self.0.runtime
    }

    fn resolve(&self, word: Word) -> Word {
        let word = self.0.graph.resolve(word);
        self.0.aged.get(&word).map_or(word, |&copy| self.0.graph.resolve(copy))
    }

    fn is_unknown(&self, word: Word) -> bool {
        self.0.graph.is_unknown(word)
    }

    fn header(&self, word: Word) -> Option<Header> {
        self.0.graph.header(word)
    }

    fn part(&self, object: Word, index: usize) -> Word {
        self.0.graph.parts(object)[index]
    }

    fn append_parts(&self, object: Word, to: &mut Words) {
        self.0.graph.for_each_part(object, |part| to.push(part));
    }

    fn make(&mut self, header: Header, parts: &[Word]) -> Word {
        self.0.make(header, parts)
    }

    fn set_part(&mut self, object: Word, index: usize, value: Word) {
        self.0.graph.set_part(object, index, value);
    }

    fn own(&mut self, cell: Word) -> Word {
        if !cell.is_pointer() {
            return cell;
        }
        let copy = self.make(cell.header(), &self.0.graph.parts(cell));
        self.0.aged.insert(cell, copy);
        copy
    }

    fn redirect(&mut self, closure: Word, mut function: Word) {
        if self.is_lazy(function) {
            function = self.make(self.0.runtime.stubs.aging.alias.header(), &[function]);
        }
        if closure.is_pointer() {
            self.0.aged.insert(closure, function);
        } else {
            self.0.graph.link(closure, function);
        }
    }
}

impl Evaluator<'_> {
    /// `Later` or `Transition`, unless that depends on an unknown.
    pub fn age(&mut self, prim: Prim, operands: [Word; 2]) -> Option<Word> {
        operands.into_iter().for_each(|word| self.decide(word));
        let hoists = self.unit.hoisting.get() == Hoisting::Everything && self.ahead.speculation.is_none();
        if (self.in_heap_thunk() || hoists && operands.iter().all(|&word| self.graph.is_closed(word)))
            && let [Some(function), Some(step)] = operands.map(|word| self.hoist(word))
        {
            return InHeap(self.runtime).primitive(prim, function, step);
        }
        Virtuals(self).primitive(prim, operands[0], operands[1])
    }

    /// The rules for a call of a shift or a cell, if one applies.
    pub fn call_aged(&mut self, callee: Word, code: BlockRef, args: &[Word], span: Span) -> Option<Step> {
        let is_cell = code == self.runtime.stubs.aging.cell;
        if self.specializer.is_reading() || !is_cell && !self.specializer.opens(code) {
            return None;
        }
        if !is_cell {
            if callee.is_pointer() { InHeap(self.runtime).open(callee) } else { Virtuals(self).open(callee) }?;
            return Some(self.call(self.graph.resolve(callee), args.into(), span));
        }
        let (time, parts) = (self.graph.resolve(args[0]), self.graph.parts(callee));
        if time == self.graph.resolve(parts[cell::END]) && time.as_nullary().is_some() {
            if args.len() > 1 {
                let applier = self.runtime.applier(args.len() - 1, span);
                self.push(applier, args[1..].iter().copied());
            }
            return Some(self.evaluate(parts[cell::VALUE]));
        }
        // In the frame of a function that has no transition, a cell is aged and called, so that it stays shared.
        if !callee.is_pointer() || !self.unit.knows_captures() || self.in_heap_thunk() {
            return None;
        }
        if self.graph.is_unknown(time) {
            return Some(self.emit_call(callee, args.into(), span, Reason::Aged));
        }
        let header = self.graph.virtual_object(time)?.header;
        let end = Word::nullary(tag(end_of(&self.runtime.program.core, ConId(header.tag()?.0))));
        let mut fields = self.graph.parts(time);
        let rest = std::mem::replace(fields.last_mut()?, end);
        (end == parts[cell::END] && fields.iter().all(|&field| self.graph.is_closed(field))).then_some(())?;
        let step = self.make(header, &fields);
        let next = self.age(Prim::Later, [callee, step])?;
        let applier = self.runtime.applier(args.len(), span);
        self.push(applier, [rest].into_iter().chain(args[1..].iter().copied()));
        Some(self.evaluate(next))
    }

    /// Whether objects of this code must be allocated as they are, to be aged cheaply.
    pub fn serves_aging(&self, code: BlockRef) -> bool {
        code.is_aged() || self.runtime.stubs.aging.is_shared(code)
    }

    fn evaluate(&mut self, word: Word) -> Step {
        let word = self.graph.resolve(word);
        if self.graph.is_value(word) { Step::Return(word) } else { self.force(word) }
    }
}
