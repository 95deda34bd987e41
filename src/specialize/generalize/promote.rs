//! Gets back what was forgotten. A hole is filled while the machine waits at it, so the real value of an unknown is
//! at hand. Where code is about to branch on one that has a shape which the unit let escape, it guards on that shape:
//!
//! `K[case x of alts] = if x is (C ys) then K[case C ys of alts] else K[case x of alts]`
//!
//! Both sides are holes, so the guards of a place grow with the shapes that really come there, and end in the plain
//! branch. That serves the results of calls, and terms, closures and return addresses that a guest has put aside.

use super::compare::Care;
use super::evidence::{Witness, plain};
use super::shapes::{Source, is_awaited, root, says_much, tag_of};
use super::structure::{constants_in, differ_only_in_numbers};
use crate::code::{Arm, BlockRef, Check, Exit, Expect, Reg, Role};
use crate::gc::{Header, Tag, Word};
use crate::specialize::evaluate::{Evaluator, Step};
use crate::specialize::policy::{FEW, MANY, STEP};
use crate::specialize::record::Decision;
use crate::specialize::state::{Node, Object, Past, Start, State, Unknown, Words};
use crate::specialize::unit::Subject;
use hashbrown::HashMap;
use std::cell::Cell;
use std::rc::Rc;

/// How many guards a value has failed on its way to a choice.
#[derive(Clone, Copy, Default)]
pub struct Dispatch(u8);

impl Dispatch {
    /// That of a value which fails one more, if the place may have so many.
    pub fn next(self, most: usize) -> Option<Dispatch> {
        (usize::from(self.0) < most).then_some(Dispatch(self.0 + 1))
    }
}

/// The machine's arrival at the hole that is being filled.
pub struct Arrival {
    /// Present until the choice is written, if the hole is for one.
    dispatch: Option<Dispatch>,
    /// The real values of its unknowns.
    values: Vec<(Word, Word)>,
}

impl Arrival {
    pub fn new(start: Start, values: Vec<(Word, Word)>) -> Arrival {
        Arrival { dispatch: if let Start::Dispatch(dispatch) = start { Some(dispatch) } else { None }, values }
    }

    /// The dispatch, which is for this choice alone even if that gets no guard, and the real value of its subject.
    pub fn take_choice(&mut self, subject: Word) -> (Option<Dispatch>, Option<Word>) {
        (self.dispatch.take(), self.values.iter().find(|pair| pair.0 == subject).map(|pair| pair.1.resolved()))
    }
}

/// A part of a shape, to guard on.
type Plan = (Rc<State>, Word);

/// How many checks a part of a shape makes, if a value passes them all.
fn fit(shape: &State, part: Word, value: Word) -> Option<usize> {
    let (mut pending, mut seen, mut checks) = (vec![(part, value)], HashMap::<Word, Word>::new(), 0);
    while let Some((part, value)) = pending.pop() {
        let value = value.resolved();
        match shape.node(part) {
            Some(Node::Unknown(_)) => continue,
            Some(Node::Object(_)) if let Some(&first) = seen.get(&part) => {
                (first == value).then_some(())?;
            }
            Some(Node::Object(object)) => {
                (value.has_fields() && value.header().unflagged() == object.header).then_some(())?;
                seen.insert(part, value);
                pending.extend(shape.words_in(&object.parts).zip(value.parts()));
            }
            None => (plain(part).resolved() == value).then_some(())?,
        }
        checks += 1;
    }
    Some(checks)
}

/// A shape, and each constructor inside it.
fn parts(shape: &State) -> impl Iterator<Item = Word> {
    let constant = Some(root(shape)).filter(|word| word.is_pointer());
    (0..shape.nodes.len() as u32).map(Word::placeholder).chain(constant).filter(|&part| says_much(shape, part))
}

impl Evaluator<'_> {
    /// Does something better than the branch of `block` on an unknown, if its value may allow that.
    pub fn promote(&mut self, block: BlockRef, subject: Word, arms: &[Arm], default: Option<BlockRef>) -> Option<Step> {
        let &Node::Unknown(unknown) = self.graph.node(subject)? else { return None };
        let (dispatch, value) = self.arrival.as_mut()?.take_choice(subject);
        let has_fields = |arm: &Arm| self.runtime.program.core.constructors[arm.tag.0 as usize].arity > 0;
        if !arms.iter().any(has_fields) {
            return None;
        }
        // A frame of a stream is gone before anything can recur.
        let is_frame = self.unit.account.stream.get().is_some();
        // A running loop has not seen its tables made, and an opening may have forgotten them.
        let may_be_row =
            self.unit.subject == Subject::Takeover || self.unit.guest.is_some() && unknown.past != Past::Open;
        let has_arm = |tag| arms.iter().any(|arm| arm.tag == tag);
        let is_data =
            unknown.past == Past::Data && !self.unit.shapes.borrow().await_key(&self.unit.evidence.borrow(), has_arm);
        let has_forgotten = self.unit.versions.borrow().has_calls && !is_data;
        let may_be_syntax = || self.unit.collapses() && self.is_users(arms[0].tag);
        let is_syntax = value.map_or_else(may_be_syntax, |value| self.holds_syntax(value));
        // Guards make many holes, so only a guest is worth the second half of the funds.
        let is_spent = self.has_spent_a_part(if is_syntax || self.unit.guest.is_some() { 1 } else { 2 });
        if is_frame || is_spent || !may_be_row && (self.is_plain() || !has_forgotten && !is_syntax) {
            return None;
        }
        let Some(value) = value.filter(|value| !value.is_lazy()) else { return Some(self.await_value(block)) };
        let arm = Arm::find(arms, value.tag());
        let target = arm.map(|arm| arm.block).or(default)?;
        let next = dispatch.unwrap_or_default().next(MANY)?;
        // Other code has arguments for unknowns, whose constants may be others at each call.
        let may_outline =
            self.unit.guest.is_some() || is_syntax || may_be_row && dispatch.unwrap_or_default().next(FEW).is_some();
        let is_first = dispatch.is_none_or(|it| it.0 == 0);
        let (shape, part) = match is_first && self.closes_over_references(value) {
            true => (Rc::default(), value),
            false => self.plan(value, arms, has_forgotten, may_outline)?,
        };
        if self.expects_data(&shape, part) {
            return None;
        }
        // A block that ends in a guard does nothing else.
        if dispatch.is_none() || self.out.size() > 0 {
            return Some(self.await_value(block));
        }
        let mut checks = Vec::new();
        let known = self.expect(&shape, part, unknown, &mut checks);
        // A place has as many guards on trust as versions, so that an early value does not close it to those that gain.
        if next.next(FEW).is_none() && arm.is_some_and(|arm| self.is_forgotten_at_once(subject, known, arm)) {
            return None;
        }
        let miss = self.miss(block, value, next);
        self.graph.link(subject, known);
        // Before the branch, it could be taken for the state that led here, and go back there for ever.
        let known = self.graph.resolve(known);
        let fields = self.graph.header(known).map_or_else(Words::new, |_| self.graph.parts(known));
        let words = arm.map_or_else(|| self.loaded(target.params()), |arm| self.loaded_except(arm, &fields));
        self.decide(known);
        let hit = Cell::new(self.continuation(Role::Inner, target, words));
        self.out.end(Exit::Match { checks: checks.into(), hit, miss: miss.into() });
        Some(Step::Done)
    }

    /// Whether a plan takes for syntax what is the guest's data, as a Lisp's may be: a constant that is newer than the unit,
    /// and is like one in its shapes but for some numbers. The code behind the guard would compute the next such constant, and
    /// so each lap would be written. An opening tells data by [other means](super::values).
    fn expects_data(&self, shape: &State, part: Word) -> bool {
        let shapes = self.unit.shapes.borrow();
        let is_data = |word: Word| {
            word.has_fields()
                && self.runtime.heap.is_newer_than(word, self.unit.birth)
                && shapes.constants().any(|other| differ_only_in_numbers(other, word))
        };
        let is_within = || shape.words.iter().any(|word| is_data(word.get().resolved()));
        self.unit.guest.is_none() && if shape.node(part).is_some() { is_within() } else { is_data(part.resolved()) }
    }

    /// Whether an arm, on finding `known` for its subject, would jump to code that the plain branch could jump to as well.
    /// A guard would then cost each value that fails it, and gain nothing for those that pass.
    fn is_forgotten_at_once(&mut self, subject: Word, known: Word, arm: &Arm) -> bool {
        let Some(before) = self.graph.node(subject).cloned().filter(|_| known.as_nullary().is_none()) else {
            return false;
        };
        let fields = self.graph.parts(known);
        let header = Header::con(arm.tag, fields.len());
        self.graph.link(subject, known);
        self.push(arm.block, self.loaded_except(arm, &fields));
        let fate = self.fate();
        self.stack.pop();
        let is_forgotten = fate.is_some_and(|fate| {
            let fields = Words::from_iter(fields.iter().map(|_| self.graph.unknown(self.out.fresh(), true)));
            let parts = self.graph.store(fields.iter().copied());
            self.graph.replace(
                subject,
                Node::Object(Object { home: before.register(), learned: true, ..Object::new(header, parts) }),
            );
            let plain = self.state_before(arm.block, self.loaded_except(arm, &fields), Start::Compare);
            self.compare(&fate, &plain, plain.frames.len(), Care::All).bindings.is_some()
        });
        self.graph.replace(subject, before);
        is_forgotten
    }

    /// The hole for the values that fail a guard which was written for this one.
    pub(super) fn miss(&mut self, block: BlockRef, value: Word, next: Dispatch) -> BlockRef {
        value.tag().into_iter().for_each(|tag| self.record(self.site, Decision::Promoted(tag)));
        self.guarded_hole(block, self.loaded(block.params()), Start::Dispatch(next), block.span)
    }

    /// Whether a search in code that has taken over goes the way that the machine would at a guard, and loads the
    /// fields. Behind the guard it would only find the same loop again, and lose all the guards that this one has.
    pub fn passes_own_guard(&mut self, checks: &[Check]) -> bool {
        self.search.as_ref().is_some_and(|search| search.is_in_guest_code)
            && checks.iter().all(|Check { reg, expect }| {
                let value = plain(self.graph.resolve(self.registers[*reg]));
                let header = self.graph.header(value);
                let regs = match expect {
                    Expect::Constructor(tag, fields) if header.and_then(Header::tag) == Some(*tag) => fields,
                    Expect::Thunk(code, captures) if header == Some(code.header()) => captures,
                    Expect::Constructor(..) | Expect::Thunk(..) => return false,
                    Expect::Constant(constant) => return value == constant.word().resolved(),
                    Expect::Same(other) => return value == self.graph.resolve(self.registers[*other]),
                    Expect::Value => return self.graph.is_value(value),
                };
                regs.iter().zip(self.graph.parts(value)).for_each(|(&reg, part)| self.write(reg, part));
                true
            })
    }

    /// Leaves the branch to a hole of its own.
    pub(super) fn await_value(&mut self, block: BlockRef) -> Step {
        self.leave_rest(block, &self.loaded(block.params()), Start::Dispatch(Dispatch::default()))
    }

    /// Whether a real value is a function of the guest's, with references in its scope. Most such are made once. A guard
    /// on the very object makes those references known, where one on its outline would load them all at each call.
    fn closes_over_references(&self, value: Word) -> bool {
        let is_body = |part: Word| !part.is_closure() && self.is_code(part, &[]);
        self.unit.guest.is_some()
            && value.has_fields()
            && value.tag().is_some_and(|tag| self.is_users(tag))
            && value.parts().map(Word::resolved).any(is_body)
            && constants_in(value).any(|it| it.as_array().is_some())
    }

    /// The shape that says most of a value, or else its outline.
    fn plan(&mut self, value: Word, arms: &[Arm], has_forgotten: bool, may_outline: bool) -> Option<Plan> {
        let (evidence, shapes) = (self.unit.evidence.borrow(), self.unit.shapes.borrow());
        let (mut best, mut awaits_key) = (None, false);
        for (source, shape) in shapes.all().filter(|it| has_forgotten || it.0 == Source::Outline) {
            self.meter.cost += STEP;
            // The rest of an outline's spine comes only to a loop that was entered without the guard.
            let is_whole = |&part: &Word| *source != Source::Outline || part == root(shape);
            // A value with no arm of its own is on its way to another branch, as a raise is to its handler.
            let is_met = |&part: &Word| match tag_of(shape, part) {
                tag if arms.iter().any(|arm| Some(arm.tag) == tag) => true,
                _ => part == root(shape) && matches!(source, Source::Result(_)) && fit(shape, part, value).is_some(),
            };
            for part in parts(shape).filter(is_whole).filter(is_met) {
                if let Some(checks) =
                    fit(shape, part, value).filter(|&it| best.as_ref().is_none_or(|(most, _)| it >= *most))
                {
                    best = Some((checks, (shape.clone(), part)));
                }
                awaits_key |= part == root(shape) && is_awaited(*source, shape, &evidence);
            }
        }
        drop((evidence, shapes));
        match best {
            Some((_, plan)) => Some(plan),
            // While a key that was put aside may yet come here, the plain branch would lose its shape for good.
            None if !value.has_fields() => (awaits_key && value.tag().is_some()).then(|| (Rc::default(), value)),
            None => (may_outline || awaits_key)
                .then(|| self.outline(value))?
                .map(|outline| (outline.clone(), root(&outline))),
        }
    }

    /// Writes the checks for a part of a shape, and gives what is known of a value that passes them.
    fn expect(&mut self, shape: &State, part: Word, subject: Unknown, checks: &mut Vec<Check>) -> Word {
        // What a guest's outline finds is packed if it escapes again, so loops need not carry each of its cells.
        let is_scope = self.unit.guest.is_some() && self.unit.shapes.borrow().is_outline(shape);
        let first = self.graph.store([Word::ZERO]).start;
        let mut pending = std::collections::VecDeque::from([(part, subject.reg, first)]);
        let mut seen: Vec<(Word, Reg, Word)> = Vec::new();
        while let Some((part, reg, place)) = pending.pop_front() {
            self.graph.words[place as usize] = match shape.node(part) {
                Some(Node::Unknown(leaf)) => self
                    .graph
                    .add(Node::Unknown(Unknown { past: leaf.past.max(subject.past), ..Unknown::new(reg, false) })),
                Some(Node::Object(_)) if let Some(&(_, home, known)) = seen.iter().find(|it| it.0 == part) => {
                    checks.push(Check { reg, expect: Expect::Same(home) });
                    known
                }
                Some(Node::Object(object)) => {
                    let fields: Box<[Reg]> = object.parts.clone().map(|_| self.out.fresh()).collect();
                    let parts = self.graph.store(fields.iter().map(|_| Word::ZERO));
                    let inner = shape.words_in(&object.parts).zip(&fields).zip(parts.clone());
                    pending.extend(inner.map(|((part, &reg), place)| (part, reg, place)));
                    checks
                        .push(Check { reg, expect: Expect::Constructor(Tag(object.header.payload() as u32), fields) });
                    let witness = if seen.is_empty() { Witness::DECIDED } else { Witness::NONE };
                    let known = self.graph.add(Node::Object(Object {
                        home: (seen.is_empty()
                            || !is_scope
                            || object.header.tag().is_some_and(|tag| self.is_guests_value(tag)))
                        .then_some(reg),
                        witness,
                        ..Object::new(object.header, parts)
                    }));
                    seen.push((part, reg, known));
                    known
                }
                None => {
                    checks.push(Check { reg, expect: Expect::Constant(plain(part).resolved().into()) });
                    part
                }
            };
        }
        self.graph.words[first as usize]
    }
}
