//! Gets back what was forgotten. A hole is filled while the machine waits at it, so the real value of an unknown is
//! at hand. Where code is about to branch on one that has a shape which the unit let escape, it guards on that shape:
//!
//! `K[case x of alts] = if x is (C ys) then K[case C ys of alts] else K[case x of alts]`
//!
//! Both sides are holes, so the guards of a place grow with the shapes that really come there, and end in the plain
//! branch. That serves the results of calls, and terms, closures and return addresses that a guest has put aside.

use super::evidence::{Witness, has_decided, plain};
use super::shapes::{Source, is_awaited, root, says_much, tag_of};
use super::structure::is_key_data;
use crate::code::{Arm, BlockRef, Builder, Check, Exit, Expect, Reg, Role};
use crate::gc::{Header, Storage, Tag, Word};
use crate::specialize::evaluate::{Evaluator, Step};
use crate::specialize::policy::{FEW, MANY, STEP};
use crate::specialize::record::Decision;
use crate::specialize::state::{Node, Object, Past, Start, State, Unknown, Words};
use crate::specialize::unit::{Specialized, Subject};
use hashbrown::HashMap;
use std::cell::Cell;
use std::rc::Rc;

/// The guards that a value has failed on its way to a branch.
#[derive(Clone, Copy, Default)]
pub struct Dispatch {
    guards: u8,
    /// Whether one was for an object that is no shape, on the guess that it would come again.
    has_guessed: bool,
}

/// The machine's arrival at the hole that is being filled.
pub struct Arrival {
    hole: BlockRef,
    /// Present until the branch is written, if the hole is for one.
    dispatch: Option<Dispatch>,
    /// The real values of its unknowns.
    values: Vec<(Word, Word)>,
}

impl Arrival {
    pub fn new(hole: BlockRef, start: Start, values: Vec<(Word, Word)>) -> Arrival {
        Arrival { hole, dispatch: if let Start::Dispatch(dispatch) = start { Some(dispatch) } else { None }, values }
    }

    fn value_of(&self, unknown: Word) -> Option<Word> {
        self.values.iter().find(|pair| pair.0 == unknown).map(|pair| pair.1.resolved())
    }
}

enum Plan {
    /// Guards on a part of a shape.
    Shape(Rc<State>, Word),
    /// Guards on the value itself.
    Value,
    /// Guards on its constructor alone, so that other values can still have guards of their own.
    Tag,
    /// Goes on with the value known, this once, and leaves the choice to the next.
    Once,
}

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

/// Whether a value has the constructor of a part of a shape, and for fields no numbers where that has objects.
fn resembles(shape: &State, part: Word, value: Word) -> bool {
    let Some(Node::Object(object)) = shape.node(part) else { return false };
    let agree = |(part, field): (Word, Word)| tag_of(shape, part).is_none() || field.is_lazy() || field.tag().is_some();
    value.tag() == tag_of(shape, part)
        && shape.words_in(&object.parts).zip(value.parts().map(Word::resolved)).all(agree)
}

/// The shape of all values with the constructor of this one.
fn only_constructor(value: Word) -> State {
    let count = value.parts().len() as u32;
    let fields = (0..count).map(|index| Node::Unknown(Unknown::new(Reg(index), false)));
    let nodes =
        [Node::Object(Object::new(value.header().unflagged(), 1..1 + count))].into_iter().chain(fields).collect();
    State { nodes, words: (0..=count).map(Word::placeholder).map(Cell::new).collect(), ..State::default() }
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
        let arrival = self.arrival.as_mut()?;
        let (hole, dispatch) = (arrival.hole, arrival.dispatch.take());
        let value = arrival.value_of(subject);
        let has_fields = |arm: &Arm| self.runtime.program.core.constructors[arm.tag.0 as usize].arity > 0;
        if !arms.iter().any(has_fields) {
            return None;
        }
        // A frame of a stream is gone before anything can recur.
        let is_frame = self.unit.account.stream.get().is_some();
        // A running loop has not seen its tables made, and an opening may have forgotten them.
        let may_be_row =
            self.unit.subject == Subject::Takeover || self.unit.account.runs_once && unknown.past != Past::Open;
        let has_arm = |tag| arms.iter().any(|arm| arm.tag == tag);
        let is_data =
            unknown.past == Past::Data && !self.unit.shapes.borrow().await_key(&self.unit.evidence.borrow(), has_arm);
        let has_forgotten = self.unit.versions.borrow().has_calls && !is_data;
        let may_be_syntax = || self.unit.collapses() && self.is_users(arms[0].tag);
        let is_syntax = value.map_or_else(may_be_syntax, |value| self.holds_syntax(value));
        // The second half of the budget is kept for the guest itself.
        if is_frame
            || self.has_spent_a_part(if is_syntax { 1 } else { 2 })
            || !may_be_row && (self.is_plain() || !has_forgotten && !is_syntax)
        {
            return None;
        }
        let Some(value) = value.filter(|value| !value.is_lazy()) else { return Some(self.await_value(block)) };
        let arm = Arm::find(arms, value.tag());
        let target = arm.map(|arm| arm.block).or(default)?;
        let plan = self.plan(value, arms, dispatch.unwrap_or_default(), has_forgotten, may_be_row)?;
        // Code that runs once takes the place of all that has been written here.
        let Some(dispatch) = dispatch.filter(|_| self.out.size() == 0) else { return Some(self.await_value(block)) };
        let mut next = Dispatch { guards: dispatch.guards + 1, ..dispatch };
        let mut checks = Vec::new();
        let known = match plan {
            Plan::Once => {
                let demand = &hole.notes()?.demand;
                demand.set(demand.get().checked_add(1)?);
                let once = self.block(Role::Inner, hole.span);
                once.set_params(hole.params().into());
                self.out = Builder::new(once, self.out.next_reg());
                self.graph.link(subject, value);
                self.catch_up(&[value]);
                return Some(Step::Run(block));
            }
            Plan::Value => {
                next.has_guessed |= value.has_fields();
                self.expect(&State::default(), value, unknown, &mut checks)
            }
            Plan::Tag => {
                let shape = only_constructor(value);
                self.expect(&shape, root(&shape), unknown, &mut checks)
            }
            Plan::Shape(shape, part) => self.expect(&shape, part, unknown, &mut checks),
        };
        let miss = self.miss(block, value, next);
        self.graph.link(subject, known);
        // Before the branch, it could be taken for the state that led here, and go back there for ever.
        let known = self.graph.resolve(known);
        let fields = self.graph.header(known).map_or_else(Words::new, |_| self.graph.parts(known));
        let words = arm.map_or_else(|| self.loaded(target.params()), |arm| self.loaded_except(arm, &fields));
        self.decide(known);
        let hit = Cell::new(self.continuation(Role::Inner, None, target, words));
        self.out.end(Exit::Match { checks: checks.into(), hit, miss });
        Some(Step::Done)
    }

    /// Promotes an unknown that is compared with a constant, if it is a *name*: a constant that has decided something, or
    /// that the unit has let escape.
    pub fn promote_name(&mut self, block: BlockRef, operands: [Word; 2]) -> Option<Step> {
        let subject = operands.into_iter().find(|&it| self.graph.is_unknown(it))?;
        let is_name = |this: &mut Self, value: Word| is_key_data(value) || this.unit.shapes.borrow().mention(value);
        self.promote_key(block, subject, operands.iter().any(|it| it.has_fields()), is_name)
    }

    /// Promotes an unknown index into a constant array, if it is a *program counter*: one that fetches syntax.
    pub fn promote_index(&mut self, block: BlockRef, array: Word, index: Word) -> Option<Step> {
        let fetches_syntax = |this: &mut Self, index: Word| {
            let place = array.as_array().and_then(|array| Some((array, array.position(Storage::Words, index)?)));
            let tag = place.and_then(|(array, position)| this.runtime.heap.element(array, position).resolved().tag());
            tag.is_some_and(|tag| this.is_users(tag))
        };
        let may_be_key = fetches_syntax(self, Word::ZERO);
        self.promote_key(block, index, may_be_key, fetches_syntax)
    }

    /// `K[e] = if x is v then K[e[v/x]] else K[e]`, where `block` is about to choose by `x` without taking it apart.
    /// All later choices by it are then made too.
    fn promote_key(
        &mut self,
        block: BlockRef,
        subject: Word,
        may_be_key: bool,
        is_key: impl FnOnce(&mut Self, Word) -> bool,
    ) -> Option<Step> {
        let &Node::Unknown(unknown) = self.graph.node(subject)? else { return None };
        let arrival = self.arrival.as_mut()?;
        // It is for this choice alone, even if that gets no guard.
        let dispatch = arrival.dispatch.take();
        let value = arrival.value_of(subject);
        (may_be_key && !self.is_plain() && !self.has_spent_a_part(2)).then_some(())?;
        let Some((dispatch, value)) = dispatch.zip(value) else { return Some(self.await_value(block)) };
        (usize::from(dispatch.guards) < FEW && is_key(self, value)).then_some(())?;
        let miss = self.miss(block, value, Dispatch { guards: dispatch.guards + 1, ..dispatch });
        self.graph.link(subject, value);
        let (state, hit) = (
            self.state_before(block, self.loaded(block.params()), Start::Run(None)),
            self.block(Role::Inner, block.span),
        );
        self.attach(hit, None, state);
        let checks = [Check { reg: unknown.reg, expect: Expect::Constant(value.into()) }].into();
        self.out.end(Exit::Match { checks, hit: hit.into(), miss });
        Some(Step::Done)
    }

    /// The hole for the values that fail a guard which was written for this one.
    fn miss(&mut self, block: BlockRef, value: Word, next: Dispatch) -> BlockRef {
        value.tag().into_iter().for_each(|tag| self.record(self.site, Decision::Promoted(tag)));
        let state = self.state_before(block, self.loaded(block.params()), Start::Dispatch(next));
        let miss = self.block(Role::Inner, block.span);
        self.attach(miss, None, state);
        miss
    }

    /// Whether a search in code that has taken over goes the way that the machine would at a guard, and loads the
    /// fields. Behind the guard it would only find the same loop again, and lose all the guards that this one has.
    pub fn passes_own_guard(&mut self, checks: &[Check]) -> bool {
        self.search.as_ref().is_some_and(|search| search.is_in_guest_code)
            && checks.iter().all(|Check { reg, expect }| {
                let value = plain(self.graph.resolve(self.registers[*reg]));
                match expect {
                    Expect::Constant(constant) => value == constant.word().resolved(),
                    Expect::Same(other) => value == self.graph.resolve(self.registers[*other]),
                    Expect::Constructor(tag, fields) => {
                        let fits = self.graph.header(value).and_then(Header::tag) == Some(*tag);
                        let parts = if fits { self.graph.parts(value) } else { Words::new() };
                        fields.iter().zip(parts).for_each(|(&field, part)| self.write(field, part));
                        fits
                    }
                }
            })
    }

    /// Leaves the branch to a hole of its own.
    fn await_value(&mut self, block: BlockRef) -> Step {
        self.leave_rest(block, &self.loaded(block.params()), Start::Dispatch(Dispatch::default()))
    }

    fn plan(
        &mut self,
        value: Word,
        arms: &[Arm],
        dispatch: Dispatch,
        has_forgotten: bool,
        may_be_row: bool,
    ) -> Option<Plan> {
        (usize::from(dispatch.guards) < MANY).then_some(())?;
        let (evidence, shapes) = (self.unit.evidence.borrow(), self.unit.shapes.borrow());
        let (mut best, mut awaits_key, mut is_like_key, mut shares_tag) = (None, false, false, false);
        for (source, shape) in shapes.all().filter(|it| has_forgotten || it.0 == Source::Guess) {
            self.meter.cost += STEP;
            // The rest of a schema's spine comes only to a loop that was entered without the guard.
            let is_whole = |&part: &Word| *source != Source::Guess || part == root(shape);
            // A value with no arm of its own is on its way to another branch, as a raise is to its handler.
            let is_met = |&part: &Word| match tag_of(shape, part) {
                tag if arms.iter().any(|arm| Some(arm.tag) == tag) => true,
                _ => part == root(shape) && matches!(source, Source::Result(_)) && fit(shape, part, value).is_some(),
            };
            for part in parts(shape).filter(is_whole).filter(is_met) {
                if let Some(checks) =
                    fit(shape, part, value).filter(|&it| best.as_ref().is_none_or(|(most, _)| it >= *most))
                {
                    best = Some((checks, Plan::Shape(shape.clone(), part)));
                }
                if part == root(shape) && is_awaited(*source, shape, &evidence) {
                    awaits_key = true;
                    shares_tag |= tag_of(shape, part) == value.tag();
                    is_like_key |= resembles(shape, part, value);
                }
            }
        }
        drop((evidence, shapes));
        let has_key = || value.parts().any(|part| has_decided(part.resolved()));
        // While a key that was put aside may yet come here, the plain branch would lose it for good.
        match best {
            Some((_, plan)) => Some(plan),
            None if awaits_key && !value.has_fields() => value.tag().map(|_| Plan::Value),
            None if is_like_key || awaits_key && !shares_tag && has_key() => Some(Plan::Once),
            None if awaits_key && !shares_tag => Some(Plan::Tag),
            None if !dispatch.has_guessed && self.holds_syntax(value) => Some(Plan::Value),
            None if usize::from(dispatch.guards) >= FEW || !may_be_row => None,
            // Two pieces of syntax only look alike.
            None if value.tag().is_some_and(|tag| self.is_guests(tag)) => None,
            None => self.guess_schema(value).map(|it| Plan::Shape(it.clone(), root(&it))),
        }
    }

    /// Writes the checks for a part of a shape, and gives what is known of a value that passes them.
    fn expect(&mut self, shape: &State, part: Word, subject: Unknown, checks: &mut Vec<Check>) -> Word {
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
                        home: Some(reg),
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
