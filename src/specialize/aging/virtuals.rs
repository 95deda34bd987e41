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
use crate::specialize::policy::MANY;
use crate::specialize::record::Reason;
use crate::specialize::state::{Words, is_unique};
use crate::specialize::unit::Subject;
use hashbrown::HashMap;

struct Virtuals<'e, 'a>(&'e mut Evaluator<'a>);

/// The captures of a closure of the heap, but for the cell that follows it.
fn firm_parts(closure: Word) -> impl Iterator<Item = Word> {
    closure.parts().take(if is_unique(closure.header()) { cell::STEP } else { usize::MAX })
}

impl Virtuals<'_, '_> {
    /// A value stays a value, since the code that has captured it may count on that.
    fn past_aliases(&mut self, word: Word) -> Word {
        InHeap(self.0.runtime).innermost(word).filter(|inner| inner.is_closure()).unwrap_or(word.resolved())
    }

    /// The closures of the heap that one leads to, if they are few. None of their cells may lag: it would go on to
    /// age the originals.
    fn network(&mut self, root: Word) -> Option<Vec<Word>> {
        let (mut found, mut next) = (vec![root], 0);
        while let Some(&closure) = found.get(next) {
            let lags = is_unique(closure.header()) && self.resolve(self.part(closure, cell::FUNCTION)).is_lazy();
            (!lags && found.len() <= MANY).then_some(())?;
            for part in firm_parts(closure) {
                let part = self.past_aliases(part);
                found.extend(Some(part).filter(|it| it.is_closure() && it.parts().len() > 0 && !found.contains(it)));
            }
            next += 1;
        }
        Some(found)
    }
}

impl Objects for Virtuals<'_, '_> {
    fn runtime(&mut self) -> &mut Runtime {
        self.0.runtime
    }

    fn resolve(&self, word: Word) -> Word {
        self.0.graph.resolve(word)
    }

    fn is_unknown(&self, word: Word) -> bool {
        self.0.graph.is_unknown(word)
    }

    fn is_value(&self, word: Word) -> bool {
        self.0.graph.is_value(word)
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
        // Aging in the heap takes few reductions, but writes each of these words.
        self.0.meter.weight += 1 + parts.len() as u64;
        self.0.make(header, parts)
    }

    fn set_part(&mut self, object: Word, index: usize, value: Word) {
        self.0.graph.set_part(object, index, value);
    }

    /// A running loop takes a copy of a small network that others hold too, such as a constant that it switches to.
    fn own(&mut self, closure: Word) -> Option<Word> {
        if !closure.is_pointer() {
            return Some(closure);
        }
        let originals = (self.0.unit.subject == Subject::Takeover).then(|| self.network(closure))??;
        let blank = |it: &Word| (*it, self.make(it.header(), &Words::from_elem(cell::NOTHING, it.parts().len())));
        let copies: HashMap<Word, Word> = originals.iter().map(blank).collect();
        for original in originals {
            let copy = copies[&original];
            for (index, part) in firm_parts(original).enumerate() {
                let part = self.past_aliases(part);
                self.set_part(copy, index, copies.get(&part).copied().unwrap_or(part));
            }
        }
        Some(copies[&closure])
    }

    fn redirect(&mut self, closure: Word, mut function: Word) {
        if self.is_lazy(function) {
            function = self.make(self.0.runtime.stubs.aging.alias.header(), &[function]);
        }
        self.0.graph.link(closure, function);
    }
}

impl Evaluator<'_> {
    /// `Later` or `Transition`, unless that depends on an unknown.
    pub fn age(&mut self, prim: Prim, operands: [Word; 2]) -> Option<Word> {
        operands.into_iter().for_each(|word| self.decide(word));
        if !self.in_heap_thunk()
            && let Some(aged) = Virtuals(self).primitive(prim, operands[0], operands[1])
        {
            return Some(aged);
        }
        self.abandon_search();
        // A thunk that a speculation has entered must stay as it is, in case it is put back.
        let may_hoist = self.in_heap_thunk() || self.may_emit();
        (may_hoist && operands.iter().all(|&word| self.graph.is_closed(word))).then_some(())?;
        let (function, step) = (self.hoist(operands[0])?, self.hoist(operands[1])?);
        InHeap(self.runtime).primitive(prim, function, step)
    }

    /// The rules for a call of a shift or a cell, if one applies.
    pub fn call_aged(&mut self, callee: Word, code: BlockRef, args: &[Word], span: Span) -> Option<Step> {
        let is_cell = code == self.runtime.stubs.aging.cell;
        if self.specializer.reading.is_some() || !is_cell && !self.specializer.opens(self.runtime, code) {
            return None;
        }
        // A running loop ages its network on demand only, so that this has the same shape at each frame.
        if self.unit.subject == Subject::Takeover && self.ahead.speculation.is_some() && !self.in_heap_thunk() {
            return Some(Step::Stuck);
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
        code.origin.is_aged.get() || self.runtime.stubs.aging.is_shared(code)
    }

    fn evaluate(&mut self, word: Word) -> Step {
        let word = self.graph.resolve(word);
        if self.graph.is_value(word) { Step::Return(word) } else { self.force(word) }
    }
}
