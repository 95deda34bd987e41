//! Functions of time, aged at the price of a list.
//!
//! A *shift* is a closure `\t -> b (Next dt t)`. Evaluating under its lambda would do, but at each frame anew. So once
//! the shifts of a lambda are seen to form a stream, each is overwritten with `Later b (Next dt Zero)` when it is
//! first called. That gives a *cell*, whose function is the [transition](crate::lang::aging) of `b`'s: code that was
//! worked out once for `b`'s lambda.
//!
//! ```text
//! Later b s  = the cell that b remembers for s, or else a new one for b/s, which b then remembers
//! cell Zero  = the value that the cell remembers
//! ```
//!
//! So all that age one behavior by one step get one successor, and a cycle stays a cycle. What a cell remembers is a
//! cache, which [the collector may cut](super::policy::evict).
//!
//! These rules are written once, over [`Objects`]. The machine runs them on the heap, and the evaluator on objects
//! that are never allocated, which turns a small network into one loop on numbers.

mod heap;
mod shortcut;
mod virtuals;

pub use heap::{InHeap, age_of};

use super::generalize::evidence::plain;
use super::policy::{FEW, ROOM};
use super::state::{Node, State, Words};
use super::unit::Specialized;
use crate::code::BlockRef;
use crate::gc::{Header, Kind, Word};
use crate::lang::aging::Derivation;
use crate::lang::core::ConId;
use crate::lang::prim::Prim;
use crate::runtime::number::identical;
use crate::runtime::primitives::{NIL, UNIT, tag};
use crate::runtime::{Runtime, cell, constant_of};

/// Whether this is the code of closures `\t -> x (C ys t)`.
#[inline]
fn is_shift(code: BlockRef) -> bool {
    code.origin.shifts.get() && code.arity() == 1
}

/// Objects in the heap, or in an evaluator. A rule gives `None` where it meets an unknown, or would have to
/// change what it cannot own.
pub trait Objects {
    fn runtime(&mut self) -> &mut Runtime;
    fn resolve(&self, word: Word) -> Word;
    fn is_unknown(&self, word: Word) -> bool;
    fn is_value(&self, word: Word) -> bool;
    fn header(&self, word: Word) -> Option<Header>;
    /// A field or capture.
    fn part(&self, object: Word, index: usize) -> Word;
    fn append_parts(&self, object: Word, to: &mut Words);
    fn make(&mut self, header: Header, parts: &[Word]) -> Word;
    fn set_part(&mut self, object: Word, index: usize, value: Word);
    /// A closure that is equal to this one, and may be changed.
    fn own(&mut self, closure: Word) -> Option<Word>;
    /// Makes a closure stand for an equal function from here on.
    fn redirect(&mut self, closure: Word, function: Word);

    /// `Later` or `Transition`.
    fn primitive(&mut self, prim: Prim, function: Word, step: Word) -> Option<Word> {
        let step = self.resolve(step);
        self.header(step)?;
        if prim == Prim::Later {
            return self.later(function, step);
        }
        let aged = self.transition(self.resolve(function), step)?;
        Some(self.make(Header::con(tag(ConId::PAIR), 2), &[aged, UNIT]))
    }

    fn code(&self, word: Word) -> Option<BlockRef> {
        self.header(word).filter(|header| header.kind() == Kind::Closure).and_then(BlockRef::of)
    }

    fn is_lazy(&self, word: Word) -> bool {
        self.header(word).is_some_and(|header| header.pointer_tag() == Word::THUNK_TAG)
    }

    /// Evaluates nothing.
    fn later(&mut self, behavior: Word, step: Word) -> Option<Word> {
        let end = self.part(step, self.header(step)?.slots() - 1);
        let Some(behavior) = self.innermost(behavior) else {
            let function = self.shift(behavior, step)?;
            return Some(self.make_cell(function, end));
        };
        if self.is_unknown(behavior) {
            return None;
        }
        let behavior = if self.code(behavior).is_some() { self.own(behavior)? } else { behavior };
        let behavior =
            self.code(behavior).filter(|&code| is_shift(code)).and_then(|_| self.open(behavior)).unwrap_or(behavior);
        let cell = match self.code(behavior) {
            Some(code) if code == self.runtime().stubs.aging.cell => behavior,
            Some(code) => self.adopt(behavior, code, self.header(step)?, end),
            None => {
                let function = if self.is_lazy(behavior) {
                    let header = self.runtime().stubs.aging.later.header();
                    self.make(header, &[behavior, step])
                } else {
                    self.shift(behavior, step)?
                };
                return Some(self.make_cell(function, end));
            }
        };
        if let Some(next) = self.recall(cell, step) {
            return Some(next);
        }
        let function = self.transition(self.resolve(self.part(cell, cell::FUNCTION)), step)?;
        let next = self.make_cell(function, end);
        self.remember(cell, step, next);
        Some(next)
    }

    /// Looks through each alias and cell that has turned out to stand for another. None if they seem to form a cycle.
    fn innermost(&mut self, behavior: Word) -> Option<Word> {
        let mut behavior = self.resolve(behavior);
        for _ in 0..ROOM {
            let Some(code) = self.code(behavior).filter(|&code| self.forwards(code)) else { return Some(behavior) };
            let inner = self.resolve(constant_of(code).unwrap_or_else(|| self.part(behavior, cell::FUNCTION)));
            if code == self.runtime().stubs.aging.cell && !self.code(inner).is_some_and(|code| self.forwards(code)) {
                return Some(behavior);
            }
            behavior = inner;
        }
        None
    }

    fn forwards(&mut self, code: BlockRef) -> bool {
        self.runtime().stubs.aging.forwards(code)
    }

    #[inline(always)]
    fn make_cell(&mut self, function: Word, end: Word) -> Word {
        let blocks = &self.runtime().stubs.aging;
        // With their sizes spelt out, both allocations are straight code.
        let value = Header::with_code(Kind::Thunk, 2, blocks.value.address());
        let cell = Header::with_code(Kind::Closure, cell::slot(cell::NEXT) + 1, blocks.cell.address());
        let value = self.make(value, &[function, end]);
        self.make(cell, &[function, end, value, cell::NOTHING, cell::NOTHING])
    }

    /// Gives a plain closure a cell.
    fn adopt(&mut self, closure: Word, code: BlockRef, step: Header, end: Word) -> Word {
        let mut captures = Words::new();
        self.append_parts(closure, &mut captures);
        let mut copy = self.make(code.header(), &captures);
        if self.holds_time_builder(closure, step) {
            let header = self.runtime().stubs.aging.opaque.header();
            copy = self.make(header, &[copy]);
        }
        let cell = self.make_cell(copy, end);
        self.redirect(closure, cell);
        cell
    }

    /// Whether a closure has been given a function from time to time, and so has to be aged as a whole.
    fn holds_time_builder(&mut self, closure: Word, step: Header) -> bool {
        let mut parts = Words::new();
        self.source(closure, &mut parts);
        parts.into_iter().any(|part| {
            let code = self.source(self.resolve(part), &mut Words::new()).flatten();
            code.is_some_and(|code| self.runtime().rebuilds(code, step))
        })
    }

    fn is_same_step(&self, known: Word, step: Word) -> bool {
        let is_same = |a: Word, b: Word| identical(plain(self.resolve(a)), plain(self.resolve(b)));
        let known = self.resolve(known);
        known == step
            || self.header(known).filter(|&header| Some(header) == self.header(step)).is_some_and(|header| {
                (0..header.slots()).all(|index| is_same(self.part(known, index), self.part(step, index)))
            })
    }

    /// The pairs in a cell that remembers several, latest first.
    fn several(&self, cell: Word) -> Words {
        let rest = |&list: &Word| self.header(list).map(|_| self.resolve(self.part(list, 1)));
        let lists = std::iter::successors(Some(self.resolve(self.part(cell, cell::NEXT))), rest);
        let pairs = lists.filter(|&list| self.header(list).is_some()).map(|list| self.resolve(self.part(list, 0)));
        pairs.filter(|&pair| self.header(pair).is_some()).collect()
    }

    fn recall(&self, cell: Word, step: Word) -> Option<Word> {
        match self.resolve(self.part(cell, cell::STEP)) {
            cell::NOTHING => None,
            cell::SEVERAL => {
                let found = self.several(cell).into_iter().find(|&pair| self.is_same_step(self.part(pair, 0), step));
                found.map(|pair| self.resolve(self.part(pair, 1)))
            }
            known => self.is_same_step(known, step).then(|| self.resolve(self.part(cell, cell::NEXT))),
        }
    }

    fn remember(&mut self, cell: Word, mut step: Word, mut next: Word) {
        let known = self.resolve(self.part(cell, cell::STEP));
        if known != cell::NOTHING && !self.is_unknown(known) {
            (step, next) = (cell::SEVERAL, self.add_to_several(cell, known, [step, next]));
        }
        self.set_part(cell, cell::STEP, step);
        self.set_part(cell, cell::NEXT, next);
    }

    /// A network that is sampled at two rates closes its cycles only if its cells remember both.
    fn add_to_several(&mut self, cell: Word, known: Word, latest: [Word; 2]) -> Word {
        let pair = Header::con(tag(ConId::PAIR), 2);
        let mut pairs = match known {
            cell::SEVERAL => self.several(cell),
            _ => Words::from_slice(&[self.make(pair, &[known, self.part(cell, cell::NEXT)])]),
        };
        pairs.insert(0, self.make(pair, &latest));
        let cons = |rest, pair| self.make(Header::con(tag(ConId::CONS), 2), &[pair, rest]);
        pairs.into_iter().take(FEW).rev().fold(NIL, cons)
    }

    /// `f/s`, unevaluated.
    fn transition(&mut self, function: Word, step: Word) -> Option<Word> {
        if self.is_lazy(function) {
            let header = self.runtime().stubs.aging.transition.header();
            return Some(self.make(header, &[function, step]));
        }
        let mut parts = Words::new();
        let source = self.source(function, &mut parts)?;
        if source.is_some_and(|code| self.forwards(code)) {
            return self.later(function, step);
        }
        match source.and_then(|code| self.runtime().derived(code, Derivation::Transition)) {
            Some(code) => {
                parts.push(step);
                Some(self.make(code.header(), &parts))
            }
            None => self.shift(function, step),
        }
    }

    /// `f/s = \u -> f (s·u)`, for want of a transition. It is left to the evaluator, frame by frame.
    fn shift(&mut self, function: Word, step: Word) -> Option<Word> {
        let mut parts = Words::from_slice(&[function]);
        self.append_parts(step, &mut parts);
        parts.pop();
        let step = self.header(step)?;
        let header = self.runtime().shift(step).header();
        Some(self.make(header, &parts))
    }

    /// Makes a shift stand for its cell, and gives the thunk of that.
    fn open(&mut self, shift: Word) -> Option<Word> {
        let mut parts = Words::new();
        let source = self.source(shift, &mut parts)??;
        source.lambda.get()?.strict.iter().all(|&at| self.is_value(self.resolve(parts[at]))).then_some(())?;
        let header = self.runtime().derived(source, Derivation::Opening)?.header();
        let thunk = self.make(header, &parts);
        self.redirect(shift, thunk);
        Some(thunk)
    }

    /// For a function that lacks one argument, the code that it had before it was partially applied or specialized,
    /// if that is still known. Leaves in `words` the arguments that this has been given, and then its captures.
    fn source(&mut self, mut function: Word, words: &mut Words) -> Option<Option<BlockRef>> {
        let mut given = 0;
        loop {
            if self.is_unknown(function) {
                return None;
            }
            let Some(mut code) = self.code(function).filter(|code| code.arity() == given + 1) else {
                return Some(None);
            };
            self.append_parts(function, words);
            while code.is_specialized() {
                let Some(state) = code.state().filter(|state| state.frames.len() == 1) else { return Some(None) };
                code = self.unspecialize(code, &state, words, given);
            }
            if code.lambda.get().is_some() || !self.runtime().stubs.is_adapter(code) {
                return Some(Some(code));
            }
            // (f xs) ys = f xs ys
            function = self.resolve(words.remove(given));
            words.rotate_left(given);
            given = words.len();
        }
    }

    /// Replaces the captures of a specialized closure, which are the `words` from `first` on, by those of the code
    /// that it is a copy of. Gives that code.
    fn unspecialize(&mut self, code: BlockRef, state: &State, words: &mut Words, first: usize) -> BlockRef {
        let (registers, frame) = (&code.params()[code.arity()..], &state.frames[0]);
        let mut nodes = Words::new();
        for node in &state.nodes {
            let held = node.register().map(|reg| registers.iter().position(|&it| it == reg));
            nodes.push(match (held, node) {
                (None, Node::Object(object)) => self.make(object.header, &Words::from_elem(UNIT, object.parts.len())),
                _ => held.flatten().map_or(UNIT, |at| words[first + at]),
            });
        }
        let word = |word: Word| word.as_placeholder().map_or_else(|| plain(word), |index| nodes[index as usize]);
        for (node, &made) in state.nodes.iter().zip(&nodes) {
            if let (None, Node::Object(object)) = (node.register(), node) {
                state.words_in(&object.parts).enumerate().for_each(|(at, part)| self.set_part(made, at, word(part)));
            }
        }
        words.truncate(first);
        words.extend(state.words_in(&frame.words).skip(code.arity()).map(word));
        frame.block
    }
}
