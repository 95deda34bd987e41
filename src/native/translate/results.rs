//! Results in registers. The constructors that a block makes only to return them stay *virtual*. If the continuation
//! takes them apart at once, they are never allocated: not across an inlined call, nor across a real one to an entry
//! that has their [`Shape`].
//!
//! A double that has just been computed comes back in the same way with no box, by itself or as a leaf.
//!
//! A virtual object passes only blocks with no operation, so no frame, label or exit ever holds one.

use super::Translator;
use super::flow::successors;
use super::plans::gives_double;
use super::state::{FrameKind, State, Val};
use crate::code::{Alloc, Arm, BlockRef, Body, Exit, Expect, Op, Operand, Reg, Role};
use crate::gc::{Header, Kind, Word};
use crate::native::abi::{Part, Shape, Shapes, Type, shape_marker};
use crate::native::backend::{self, TRUSTED};
use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::F64;
use cranelift_codegen::ir::{InstBuilder, Value};
use hashbrown::HashSet;
use std::cmp::Reverse;

/// The most shapes of one entry, and parts of one shape.
const MAX_SHAPES: usize = 3;
const MAX_PARTS: usize = 32;
/// The most blocks that are searched for a callee's returns, and for the uses of a register.
const SURVEYED: usize = 64;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct VirtualId(usize);

#[derive(Default)]
pub struct Virtuals(Vec<(Header, Vec<Val>)>);

impl Virtuals {
    pub fn add(&mut self, header: Header, parts: Vec<Val>) -> Val {
        self.0.push((header, parts));
        Val::Virtual(VirtualId(self.0.len() - 1))
    }

    pub fn open(&self, value: Val) -> Option<&(Header, Vec<Val>)> {
        if let Val::Virtual(VirtualId(index)) = value { Some(&self.0[index]) } else { None }
    }
}

/// The new constructor that an operand is, if that is its only use.
fn fresh_constructor<'b>(body: &'b Body, operand: &Operand) -> Option<&'b Alloc> {
    let reg = operand.reg().filter(|_| body.ops.len() <= MAX_PARTS)?;
    let mut uses = 0;
    body.for_each_operand(|other| uses += usize::from(other.reg() == Some(reg)));
    body.ops.iter().find_map(|op| match op {
        Op::Alloc(alloc) if alloc.dst == reg && alloc.header.kind() == Kind::Con && uses == 1 => Some(alloc),
        _ => None,
    })
}

/// The register that an operation writes, if it has only ever made doubles.
fn computed_double(op: &Op) -> Option<Reg> {
    let Op::Prim { dst, prim, seen, .. } = op else { return None };
    gives_double(*prim, seen.sorts()).then_some(*dst)
}

/// The shape of what a block returns, and the registers of its constructors. None unless that is a new constructor, or
/// one of `doubles`.
fn returned(body: &Body, doubles: &[Reg]) -> Option<(Shape, Vec<Reg>)> {
    let Exit::Return(result) = &body.exit else { return None };
    let (mut pending, mut shape, mut made) = (vec![result], Vec::new(), Vec::new());
    while let Some(operand) = pending.pop() {
        let fits = |alloc: &&Alloc| shape.len() + pending.len() + alloc.parts.len() < MAX_PARTS;
        shape.push(match fresh_constructor(body, operand).filter(fits) {
            Some(alloc) => {
                pending.extend(alloc.parts.iter().rev());
                made.push(alloc.dst);
                Part::Object(alloc.header)
            }
            None if operand.word().as_nullary().is_some() => Part::Immediate(operand.word()),
            None if operand.reg().is_some_and(|reg| doubles.contains(&reg)) => Part::Double,
            None => Part::Leaf,
        });
    }
    (!made.is_empty() || shape == [Part::Double]).then_some((shape, made))
}

pub fn is_only_returned(body: &Body, alloc: &Alloc) -> bool {
    returned(body, &[]).is_some_and(|(_, made)| made.contains(&alloc.dst))
}

fn is_lone_double(shapes: &[Shape]) -> bool {
    matches!(shapes, [shape] if *shape == [Part::Double])
}

/// The shape of both, if they differ only in their leaves.
fn unify(first: &Shape, second: &Shape) -> Option<Shape> {
    let both = |(&a, &b): (&Part, &Part)| match (a, b) {
        _ if a == b => Some(a),
        (Part::Object(_), _) | (_, Part::Object(_)) => None,
        _ => Some(Part::Leaf),
    };
    first.iter().zip(second).map(both).collect()
}

/// Whether a block, or what follows it, may read one of its parameters. A hole takes all that its state held, of which
/// its body may need little.
fn may_read(block: BlockRef, reg: Reg) -> bool {
    let mut pending = vec![block];
    for _ in 0..SURVEYED {
        let Some(block) = pending.pop() else { return false };
        if !block.params().contains(&reg) {
            continue;
        }
        let is_inner = block.is_specialized() && matches!(block.role, Role::Inner | Role::Then);
        let Some(body) = block.body().filter(|_| is_inner) else { return true };
        let mut is_read = block.rescue.get().is_some_and(|rescue| rescue.params().contains(&reg));
        body.for_each_operand(|operand| is_read |= operand.reg() == Some(reg));
        if let Exit::Match { checks, .. } = &body.exit {
            is_read |=
                checks.iter().any(|it| it.reg == reg || matches!(it.expect, Expect::Same(other) if other == reg));
        }
        if is_read {
            return true;
        }
        successors(body, |next| pending.push(next));
    }
    true
}

/// Whether a continuation does nothing before it takes its result apart, and then has no more use for it.
fn takes_apart(then: BlockRef) -> bool {
    let (result, mut block) = (then.params()[0], then);
    for _ in 0..SURVEYED {
        match block.body().filter(|body| body.ops.is_empty()).map(|body| &body.exit) {
            Some(&Exit::Goto(next)) => block = next,
            Some(Exit::Match { checks, hit, .. }) => return checks[0].reg == result && !may_read(hit.get(), result),
            Some(Exit::Switch { subject, arms, .. }) => {
                let lets_go = |arm: &Arm| !arm.fields.is_empty() && !may_read(arm.block, result);
                return subject.reg() == Some(result) && arms.iter().any(lets_go);
            }
            _ => break,
        }
    }
    false
}

impl Translator<'_, '_> {
    /// The commonest shapes that a block returns, by itself or by its tail calls.
    fn survey_results(&self, callee: BlockRef) -> Shapes {
        let (mut pending, mut seen, mut found) = (vec![callee], HashSet::new(), Vec::new());
        // Another function's registers may pass for these, which only makes a shape that never comes.
        let mut doubles = Vec::new();
        while let Some(block) = pending.pop().filter(|_| seen.len() < SURVEYED) {
            let Some(body) = block.body().filter(|_| self.is_warm(block) && seen.insert(block)) else { continue };
            successors(body, |next| pending.push(next));
            if let Exit::Invoke { block: target, then: None, .. } = body.exit {
                pending.push(target);
            }
            doubles.extend(body.ops.iter().filter_map(computed_double));
            found.extend(returned(body, &doubles).map(|(shape, _)| (block.runs.get(), shape)));
        }
        found.sort_by_key(|(runs, _)| Reverse(*runs));
        let mut shapes = Vec::<Shape>::new();
        for (_, shape) in found {
            match shapes.iter_mut().find_map(|known| unify(known, &shape).map(|both| (known, both))) {
                Some((known, both)) => *known = both,
                None => shapes.push(shape),
            }
        }
        shapes.into_iter().take(MAX_SHAPES).collect()
    }

    /// The shapes in which a call for these frames may give its result.
    pub(super) fn wanted_results(&self, state: &State, callee: BlockRef) -> Shapes {
        let own = &self.job.entry.results;
        match state.frames.last() {
            None if !own.is_empty() && !self.survey_results(callee).is_empty() => own.clone(),
            Some(frame) if frame.kind == FrameKind::Then => {
                let shapes = self.job.table.results(callee).unwrap_or_else(|| self.survey_results(callee));
                if is_lone_double(&shapes) || takes_apart(frame.block) { shapes } else { Shapes::default() }
            }
            _ => Shapes::default(),
        }
    }

    /// Gives the frames the result of a call, which may be the marker of one of these shapes.
    pub(super) fn receive(&mut self, state: State, result: Value, shapes: &[Shape]) {
        if is_lone_double(shapes) && state.frames.last().is_some_and(|frame| frame.kind == FrameKind::Then) {
            return self.receive_double(state, result);
        }
        for (index, shape) in shapes.iter().enumerate() {
            let (is_it, other) = (self.compare_with(IntCC::Equal, result, shape_marker(index)), self.new_block());
            self.require(is_it, other);
            let is_leaf = |part: &&Part| matches!(part, Part::Leaf | Part::Double);
            let (mut values, mut leaves) = (Vec::new(), shape.iter().filter(is_leaf).count());
            for &part in shape.iter().rev() {
                let value = match part {
                    Part::Object(header) => {
                        let parts = values.drain(values.len() - header.slots()..).rev().collect();
                        self.virtuals.add(header, parts)
                    }
                    Part::Immediate(word) => Val::Immediate(word),
                    Part::Leaf => {
                        leaves -= 1;
                        Val::Word(self.context(backend::word_offset(leaves) as usize), Type::Any)
                    }
                    Part::Double => {
                        leaves -= 1;
                        Val::Double(self.returned_double(leaves), None)
                    }
                };
                values.push(value);
            }
            self.deliver(state.clone(), values[0], None, false);
            self.switch_to(other);
        }
        self.deliver(state, Val::Word(result, Type::Evaluated), None, false);
    }

    fn returned_double(&mut self, leaf: usize) -> Value {
        let context = self.int(std::ptr::from_ref(self.job.context) as i64);
        self.at.ins().load(F64, TRUSTED, context, backend::word_offset(leaf))
    }

    /// A double with a box takes the same path as one without. What follows any other result is compiled apart.
    fn receive_double(&mut self, mut state: State, result: Value) {
        let (done, catch) = (self.new_block(), self.new_catch());
        let is_word = self.compare_with(IntCC::NotEqual, result, shape_marker(0));
        let word = self.branch(is_word);
        let raw = self.returned_double(0);
        self.jump_with(done, &[raw]);
        self.switch_to(word);
        let unboxed = self.unbox(&State { catch: Some(catch), ..state.clone() }, result);
        self.jump_with(done, &[unboxed]);
        self.switch_to(done);
        let double = Val::Double(self.add_param(done, F64), None);
        self.deliver(state.clone(), double, None, false);
        if self.open_catch(catch) {
            let frame = state.frames.pop().expect("the caller has checked");
            let args = [Val::Word(result, Type::Evaluated)].into_iter().chain(frame.saved).collect();
            self.call_version(state, frame.block, args);
        }
    }

    fn leaves(&self, value: Val, shape: &Shape) -> Option<Vec<(Part, Val)>> {
        let (mut pending, mut leaves) = (vec![value], Vec::new());
        for &part in shape {
            match (part, pending.pop()?) {
                (Part::Double, value) if value.known_type() != Type::Double => return None,
                (Part::Leaf | Part::Double, value) => leaves.push((part, value)),
                (Part::Immediate(word), value) => (value == Val::Immediate(word)).then_some(())?,
                (Part::Object(header), value) => {
                    pending.extend(self.virtuals.open(value).filter(|it| it.0 == header)?.1.iter().rev());
                }
            }
        }
        Some(leaves)
    }

    /// What the entry returns for a value: the marker of a shape that it has, or else its word.
    pub(super) fn result_word(&mut self, state: &mut State, value: Val) -> Value {
        let mut shapes = self.job.entry.results.iter().enumerate();
        let Some((index, leaves)) = shapes.find_map(|(index, shape)| Some((index, self.leaves(value, shape)?))) else {
            return self.word(state, value);
        };
        let held = |(part, leaf)| if part == Part::Double { self.double(leaf) } else { self.word(state, leaf) };
        let words = Vec::from_iter(leaves.into_iter().map(held));
        let context = self.int(std::ptr::from_ref(self.job.context) as i64);
        for (at, word) in words.into_iter().enumerate() {
            self.at.ins().store(TRUSTED, word, context, backend::word_offset(at));
        }
        self.int(shape_marker(index))
    }

    /// Allocates a virtual object, once on each path. Any other value stays as it is.
    pub(super) fn real(&mut self, state: &mut State, value: Val) -> Val {
        let Some((header, parts)) = self.virtuals.open(value).cloned() else { return value };
        if let Some(made) = state.made.iter().find(|made| made.0 == value) {
            return made.1;
        }
        let object = self.allocate(state, header, &parts);
        state.made.push((value, object));
        object
    }

    /// Goes on at a block, some of whose parameters are virtual, for as long as the way from there is known.
    pub(super) fn go_to_with_virtuals(&mut self, mut state: State, mut block: BlockRef) {
        let is_virtual = |value: Val| matches!(value, Val::Virtual(_));
        loop {
            state.narrow(block);
            let unread = state.registers.iter_mut().filter(|it| is_virtual(it.1) && !may_read(block, it.0));
            unread.for_each(|binding| binding.1 = Val::Immediate(Word::ZERO));
            let passes = |body: &&Body| body.ops.is_empty() && self.is_warm(block) && state.has_virtuals();
            let Some(body) = block.body().filter(passes) else { break };
            let held = |operand: &Operand| operand.reg().map(|reg| state.get(reg));
            let next = match &body.exit {
                &Exit::Goto(next) => next,
                Exit::Eval { value, then: Some(then) }
                    if let Some(value) = held(value).filter(|it| it.is_evaluated()) =>
                {
                    state.set(then.params()[0], value);
                    *then
                }
                Exit::Switch { subject, arms, default, .. }
                    if let Some((header, parts)) = held(subject).and_then(|it| self.virtuals.open(it)) =>
                {
                    let arm = Arm::find(arms, header.tag());
                    let Some(next) = arm.map(|arm| arm.block).or(*default) else { break };
                    arm.iter().flat_map(|arm| &arm.fields).for_each(|&(index, reg)| state.set(reg, parts[index]));
                    next
                }
                Exit::Match { checks, hit, miss } if is_virtual(state.get(checks[0].reg)) => {
                    self.pass_through(&mut state, block);
                    return self.guard_shape(state, block, checks, hit.get(), miss.get());
                }
                Exit::Return(value) if let Some(value) = held(value) => {
                    self.pass_through(&mut state, block);
                    state.registers.clear();
                    return self.deliver(state, value, None, true);
                }
                _ => break,
            };
            self.pass_through(&mut state, block);
            block = next;
        }
        for at in 0..state.registers.len() {
            let value = state.registers[at].1;
            state.registers[at].1 = self.real(&mut state, value);
        }
        self.join_at(state, block);
    }
}
