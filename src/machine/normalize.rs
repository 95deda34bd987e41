//! Normal forms of pure lambda terms, by evaluation: a closure is applied to inert constants that stand for its
//! variables, and what comes back is written out.
//!
//! An inert value is `FREE level` or `STUCK inert argument`. Free variables of the whole term have negative levels.

use super::Machine;
use super::interpret::Next;
use crate::gc::Word;
use crate::lang::LambdaTerm;
use crate::lang::core::{ConId, Span};
use crate::runtime::primitives::{NIL, tag};
use crate::runtime::{Outcome, Root, code_of};
use smallvec::SmallVec;
use std::fmt::Write;
use std::rc::Rc;

/// Where a subterm stands in the text.
#[derive(Clone, Copy, Default)]
struct Place {
    /// The binders around it.
    depth: i64,
    /// The parentheses that end with it.
    closers: i64,
}

struct Reader<'a> {
    machine: &'a mut Machine,
    free: &'a [Rc<str>],
    /// A bound variable is this and its level.
    prefix: String,
    /// The arguments still to write, as a list in the heap, so that they count as live data.
    pending: Root,
    text: String,
}

impl Machine {
    /// Applies what is no closure to `self.arguments`.
    #[cold]
    pub(super) fn call_inert(&mut self, callee: Word, span: Span) -> Outcome<Next> {
        let args = SmallVec::<[Word; 8]>::from_slice(&self.arguments);
        self.apply_inert(callee, &args, span).map(Next::Return)
    }

    /// Applies what is no closure. Only an inert value takes arguments.
    #[cold]
    pub(super) fn apply_inert(&mut self, callee: Word, args: &[Word], span: Span) -> Outcome<Word> {
        if ![Some(tag(ConId::FREE)), Some(tag(ConId::STUCK))].contains(&callee.tag()) {
            return Err(self.runtime.not_a_function(callee, span));
        }
        let absorb = |function, &argument| self.runtime.heap.con(tag(ConId::STUCK), &[function, argument]);
        Ok(args.iter().fold(callee, absorb))
    }

    /// The beta normal form of a term. Its text must fit the memory limit as a string in the heap would.
    pub fn normalize(&mut self, term: &LambdaTerm) -> Outcome<String> {
        let pending = self.runtime.root(NIL);
        let reader =
            Reader { machine: self, free: &term.free, prefix: prefix(&term.free), pending, text: String::new() };
        reader.read(term).map_err(|fault| {
            self.runtime.blame_otherwise(fault, self.runtime.program.core.globals[term.global.index()].span)
        })
    }
}

/// A prefix that no digits turn into a free variable.
fn prefix(free: &[Rc<str>]) -> String {
    let mut prefix = String::from("x");
    while free.iter().any(|name| name.strip_prefix(&prefix).is_some_and(|rest| rest.parse::<u64>().is_ok())) {
        prefix.push('_');
    }
    prefix
}

impl Reader<'_> {
    fn read(mut self, term: &LambdaTerm) -> Outcome<String> {
        // A cyclic term needs no more evaluation. Passing each part through `id` keeps the limits in force.
        let identity = self.machine.runtime.base_function("id");
        let identity = self.machine.runtime.root(identity);
        let mut args = vec![self.machine.runtime.global(term.global)];
        args.extend(self.variables(-(self.free.len() as i64)..0));
        let whole = self.machine.apply(identity.get(), &args)?;
        self.write(whole, Place::default(), false)?;
        while let Some((argument, place)) = self.pop() {
            self.text.push(' ');
            let value = self.machine.apply(identity.get(), &[argument])?;
            self.write(value, place, true)?;
        }
        Ok(self.text)
    }

    fn variables(&mut self, levels: std::ops::Range<i64>) -> Vec<Word> {
        levels.map(|level| self.machine.runtime.heap.con(tag(ConId::FREE), &[Word::small(level)])).collect()
    }

    /// Writes the binders and the head of a value, and leaves its arguments pending.
    fn write(&mut self, mut value: Word, mut place: Place, is_argument: bool) -> Outcome<()> {
        if is_argument && value.tag() != Some(tag(ConId::FREE)) {
            self.text.push('(');
            place.closers += 1;
        }
        loop {
            if self.text.len() + place.closers as usize > self.machine.runtime.max_text() {
                return Err(self.machine.runtime.out_of_memory(Span::default()));
            }
            if !value.is_closure() {
                break;
            }
            let levels = place.depth..place.depth + code_of(value).arity() as i64;
            levels.clone().for_each(|level| _ = write!(self.text, "\\{}{level}.", self.prefix));
            place.depth = levels.end;
            let variables = self.variables(levels);
            value = self.machine.apply(value, &variables)?;
        }
        while value.tag() == Some(tag(ConId::STUCK)) {
            self.push(value.slot(1), place);
            place.closers = 0;
            value = value.slot(0);
        }
        match value.slot(0).as_int().expect("a pure term has only closures and inert values") {
            level @ 0.. => _ = write!(self.text, "{}{level}", self.prefix),
            level => self.text.push_str(&self.free[self.free.len() - level.unsigned_abs() as usize]),
        }
        self.text.extend((0..place.closers).map(|_| ')'));
        Ok(())
    }

    fn push(&mut self, argument: Word, place: Place) {
        let heap = &mut self.machine.runtime.heap;
        let place = heap.con(tag(ConId::PAIR), &[Word::small(place.depth), Word::small(place.closers)]);
        let item = heap.con(tag(ConId::PAIR), &[argument, place]);
        self.pending.set(heap.con(tag(ConId::CONS), &[item, self.pending.get()]));
    }

    fn pop(&mut self) -> Option<(Word, Place)> {
        let cell = Some(self.pending.get()).filter(|&cell| cell != NIL)?;
        self.pending.set(cell.slot(1));
        let (argument, place) = (cell.slot(0).slot(0), cell.slot(0).slot(1));
        Some((argument, Place { depth: place.slot(0).as_int()?, closers: place.slot(1).as_int()? }))
    }
}
