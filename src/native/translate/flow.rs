//! Blocks, branches, and the labels at which paths meet.

use super::Translator;
use super::laps::Lap;
use super::state::{FrameKind, State, Val};
use crate::code::{Arm, BlockRef, Body, Exit, Op, Reg};
use crate::gc::Word;
use crate::lang::prim::Prim;
use crate::native::abi::{Cause, Destination, Type};
use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::{F64, I64};
use cranelift_codegen::ir::{self, InstBuilder};
use hashbrown::{HashMap, HashSet};
use std::cmp::Reverse;

/// Past this size, what is left of a function becomes functions of its own.
const MAX_SIZE: u32 = 600;
/// From each size on, a path is left out if it ran less than once in so many runs of the entry, unless it is small.
const SIDE_ROADS: [(u32, u32); 2] = [(40, 64), (160, 8)];
const SMALL_SIDE_ROAD: u32 = 12;
/// The functions that may have a copy of the same long stretch of code.
const MAX_COPIES: u8 = 8;
/// All arms of a table are in one function, as far as each has this many operations, and all together the second.
const ARM_SIZE: u32 = 12;
const MAX_TABLED: u32 = 50_000;
const MAX_OPERATIONS: usize = 25_000;
/// The labels of one block, past which they only get more general.
const MAX_LABELS: usize = 4;
/// Past this size, a block is not copied only to save some tests of integers.
const COPYING_SIZE: u32 = 80;
/// After this many compilations lost to its guesses, a block is compiled with none.
pub const MAX_MISGUESSES: u8 = 2;

/// A block, with the frames that wait for it.
#[derive(PartialEq)]
struct Place(BlockRef, Vec<(BlockRef, FrameKind)>);

impl Place {
    fn of(state: &State, block: BlockRef) -> Place {
        Place(block, state.frames.iter().map(|frame| (frame.block, frame.kind)).collect())
    }
}

struct Label {
    place: Place,
    types: Vec<Type>,
    /// Its code, once that has been started. Until then `types` may widen, and `arrivals` wait.
    code: Option<ir::Block>,
    arrivals: Vec<(ir::Block, State)>,
    /// The reductions that are left owing on arrival, so that most arrivals need not touch the fuel.
    owed: i64,
}

#[derive(Default)]
pub struct Graph {
    labels: Vec<Label>,
    /// Those whose loops have a [steady](super::laps) form.
    pub steadied: Vec<usize>,
    /// The blocks whose successors have been counted, and how many ways lead to each block.
    surveyed: HashSet<BlockRef>,
    ways_in: HashMap<BlockRef, u32>,
    /// The blocks that it has counted a copy of.
    copied: HashSet<BlockRef>,
}

/// Whether machine code can run it. What fails for certain is left to the interpreter.
pub fn is_translatable(block: BlockRef) -> bool {
    let has_effect =
        |op: &Op| matches!(op, Op::Prim { prim: Prim::Error | Prim::Raise | Prim::Trace | Prim::Specialize, .. });
    block.body().is_some_and(|body| {
        body.ops.len() <= MAX_OPERATIONS && !body.ops.iter().any(has_effect) && !matches!(body.exit, Exit::Fail { .. })
    })
}

/// Such a block takes less code than a call of it would.
fn only_returns(block: BlockRef) -> bool {
    block.body().is_some_and(|body| body.ops.is_empty() && matches!(body.exit, Exit::Return(_)))
}

/// The blocks that follow this one within its function.
pub fn successors(body: &Body, mut visit: impl FnMut(BlockRef)) {
    match &body.exit {
        Exit::Invoke { then, .. } => then.iter().copied().for_each(visit),
        exit => exit.for_each_block(&mut visit),
    }
}

/// Where a block leads if all that it does is to branch on an immediate value.
pub fn shortcut(block: BlockRef, value_of: impl FnOnce(Reg) -> Option<Word>) -> Option<BlockRef> {
    match block.body()? {
        Body { ops, exit: Exit::Switch { subject, arms, default, .. }, .. } if ops.is_empty() => {
            let tag = value_of(subject.reg()?)?.tag();
            Arm::find(arms, tag).map(|arm| arm.block).or(*default)
        }
        _ => None,
    }
}

impl Translator<'_, '_> {
    pub(super) fn is_warm(&self, block: BlockRef) -> bool {
        block.body().is_some() && (self.job.thorough || block.runs.get() > 0)
    }

    /// Whether a block is left to a function of its own, since this one is long. Pieces that start at seams do not overlap.
    fn ends_before(&self, block: BlockRef) -> bool {
        let is_due = self.size > MAX_SIZE / 2 || self.size > 0 && block.feedback.compiled.get().is_some();
        let limit = if self.has_met_seam { 4 * MAX_SIZE } else { MAX_SIZE };
        block.is_seam.get() && is_due || self.size > limit && !only_returns(block) || self.rejoins(block)
    }

    /// Whether a side road comes back to much code that others have copied. That then becomes one function for them all.
    fn rejoins(&self, block: BlockRef) -> bool {
        let is_copied = |block: BlockRef| block.feedback.rejoined.get() >= MAX_COPIES;
        is_copied(block) && !is_copied(self.job.entry.block) && !self.leads_to_at_most(block, MAX_SIZE / 4, true)
    }

    /// Counts a block where paths meet as copied, if this is the first code for the entry's block.
    fn note_copy(&mut self, block: BlockRef) {
        let entries = self.job.table.entries(self.job.entry.block);
        let is_first = entries.iter().map(|entry| entry.compilations.get()).sum::<u32>() == 1;
        if is_first && self.graph.copied.insert(block) {
            block.feedback.rejoined.update(|copies| copies.saturating_add(1));
        }
    }

    /// Whether a block runs so seldom, and leads to so much, that it is better compiled apart once it is hot itself.
    fn is_side_road(&self, block: BlockRef) -> bool {
        let rarity = SIDE_ROADS.iter().rfind(|(size, _)| self.size >= *size).map(|&(_, rarity)| rarity);
        rarity.is_some_and(|rarity| block.runs.get() < self.job.entry.block.runs.get() / rarity)
            && !self.fits_in(block, SMALL_SIDE_ROAD)
    }

    /// Whether the warm blocks from this one to the end of its function have at most `room` operations.
    pub(super) fn fits_in(&self, block: BlockRef, room: u32) -> bool {
        self.leads_to_at_most(block, room, false)
    }

    /// The same, and maybe with the loops that they end by going to.
    fn leads_to_at_most(&self, block: BlockRef, room: u32, are_loops_counted: bool) -> bool {
        let (mut size, mut seen, mut work) = (0, HashSet::new(), vec![block]);
        while let Some(block) = work.pop().filter(|_| size <= room) {
            if let Some(body) = block.body().filter(|_| self.is_warm(block) && seen.insert(block)) {
                size += 1 + body.ops.len() as u32;
                successors(body, |next| work.push(next));
                if let (Exit::Invoke { block: target, then: None, .. }, true) = (&body.exit, are_loops_counted) {
                    work.push(*target);
                }
            }
        }
        size <= room
    }

    /// Counts the ways into each block that follows this one. It is `entered` if it starts a label.
    fn survey(&mut self, start: BlockRef, entered: bool) {
        let (mut work, horizon) = (vec![start], (16 * MAX_SIZE + ARM_SIZE * self.code.arms) as usize);
        while let Some(block) = work.pop() {
            let Some(body) = block.body().filter(|_| self.is_warm(block)) else { continue };
            let is_far = self.graph.surveyed.len() > horizon || block.is_seam.get() && block != start;
            if is_far || !self.graph.surveyed.insert(block) {
                continue;
            }
            // A callee may be entered past an evaluation at its start.
            let skipped = entered && block == start && body.ops.is_empty() && matches!(body.exit, Exit::Eval { .. });
            successors(body, |next| {
                *self.graph.ways_in.entry(next).or_default() += 1 + u32::from(skipped);
                work.push(next);
            });
            if let Exit::Invoke { block: target, .. } = body.exit {
                *self.graph.ways_in.entry(target).or_default() += 1;
            }
        }
    }

    /// Runs `translate`, which goes to an arm of a table. A function for each short arm would cost far more than the arm.
    pub(super) fn as_arm_of_table(&mut self, state: State, arm: BlockRef, translate: impl FnOnce(&mut Self, State)) {
        self.code.arms += 1;
        self.graph.ways_in.entry(arm).or_insert(1);
        self.survey(arm, false);
        self.arm_room = if self.tabled < MAX_TABLED { ARM_SIZE } else { 0 };
        self.frames_under_arm = state.frames.len();
        translate(self, state);
        self.arm_room = 0;
    }

    fn is_join(&self, block: BlockRef) -> bool {
        self.graph.ways_in.get(&block) != Some(&1) || block.is_seam.get()
    }

    pub(super) fn has_label(&self, state: &State, block: BlockRef) -> bool {
        let place = Place::of(state, block);
        self.graph.labels.iter().any(|label| label.place == place)
    }

    /// Goes on at a block. `shared` says that other paths may come here too, whatever the survey found.
    pub(super) fn go_to(&mut self, mut state: State, block: BlockRef, shared: bool) {
        let shared = state.trial.is_none() && (shared || self.is_join(block));
        if let Some(next) = shortcut(block, |reg| state.get(reg).constant().filter(|word| !word.is_pointer())) {
            self.pass_through(&mut state, block);
            return self.go_to(state, next, shared);
        }
        state.narrow(block);
        if shared && self.is_warm(block) { self.jump(state, block) } else { self.block(state, block) }
    }

    /// Goes on at a block by a way that the survey has not counted.
    pub(super) fn join_at(&mut self, state: State, block: BlockRef) {
        *self.graph.ways_in.entry(block).or_default() += 2;
        self.go_to(state, block, true);
    }

    /// Goes on at a label of a block, whose parameters are the registers.
    pub(super) fn jump(&mut self, mut state: State, block: BlockRef) {
        let (place, mut types) = (Place::of(&state, block), state.values().map(Val::known_type).collect::<Vec<_>>());
        let siblings: Vec<_> =
            (0..self.graph.labels.len()).filter(|&it| self.graph.labels[it].place == place).collect();
        let crowded = siblings.len() >= MAX_LABELS;
        let is_small = self.size < COPYING_SIZE && !self.job.frugal;
        let deserves_copy = |given: Type| !crowded && (given.is_raw() || given == Type::Int && is_small);
        let fits = |label: &Label| {
            label.types.iter().zip(&types).all(|(&held, &given)| match label.code {
                Some(_) => held.join(given) == held && (held == given || !deserves_copy(given)),
                None => crowded || held.join(given).is_raw() == (held.is_raw() || given.is_raw()),
            })
        };
        let precision = |label: &Label| (label.code.is_some(), label.types.iter().filter(|it| it.is_number()).count());
        let best = (siblings.iter().copied().filter(|&it| fits(&self.graph.labels[it])))
            .max_by_key(|&it| precision(&self.graph.labels[it]));
        let here = self.here();
        match best.map(|index| &mut self.graph.labels[index]) {
            Some(Label { code: Some(code), types, owed, .. }) => {
                let (code, types, owed) = (*code, types.clone(), *owed);
                // Every cycle has a jump to code that was started before it, so this is where loops poll.
                state.owed = state.owed.max(state.owed_before + 1);
                (state.fuel, state.owed) = (self.fuel(&state, owed), owed);
                self.commit_heap(&mut state);
                let fueled = self.compare_with(IntCC::SignedGreaterThanOrEqual, state.fuel, 0);
                let poll = self.side_exit(&state, Some((block, Cause::Poll)));
                self.require(fueled, poll);
                self.mark_restart(&mut state, Destination::Block(block));
                if let Some(state) = self.go_on_steadily(state, block, best.expect("it was matched"), &types) {
                    self.arrive(state, code, &types, owed);
                }
            }
            Some(label) => {
                label.types.iter_mut().zip(types).for_each(|(held, given)| *held = held.join(given));
                label.owed = label.owed.min(state.owed);
                label.arrivals.push((here, state));
            }
            None => {
                for sibling in siblings.into_iter().filter(|_| crowded) {
                    types
                        .iter_mut()
                        .zip(&self.graph.labels[sibling].types)
                        .for_each(|(it, &other)| *it = it.join(other));
                }
                self.graph.labels.push(Label {
                    place,
                    types,
                    code: None,
                    owed: state.owed,
                    arrivals: vec![(here, state)],
                });
            }
        }
    }

    fn arrive(&mut self, mut state: State, code: ir::Block, types: &[Type], owed: i64) {
        let values: Vec<_> = state.values().collect();
        let mut args = vec![self.fuel(&state, owed)];
        args.extend(values.into_iter().zip(types).map(|(value, &held)| self.held_as(&mut state, value, held)));
        self.commit_heap(&mut state);
        self.jump_with(code, &args);
    }

    pub(super) fn parameter(&mut self, code: ir::Block, held: Type) -> Val {
        Val::held_in(self.add_param(code, if held == Type::Double { F64 } else { I64 }), held)
    }

    pub(super) fn translate_labels(&mut self) {
        // Labels under more frames go first, so that all returns of an inlined call arrive before its continuation starts.
        // Likewise all that comes before a seam.
        let waiting = |graph: &Graph| {
            let labels = graph.labels.iter().enumerate().filter(|(_, label)| label.code.is_none());
            labels
                .min_by_key(|(_, label)| (Reverse(label.place.1.len()), label.place.0.is_seam.get()))
                .map(|(index, _)| index)
        };
        while let Some(index) = waiting(&self.graph) {
            let code = self.new_block();
            let label = &mut self.graph.labels[index];
            label.code = Some(code);
            let (block, types, arrivals) = (label.place.0, label.types.clone(), std::mem::take(&mut label.arrivals));
            let owed = label.owed;
            self.note_copy(block);
            let State { registers, frames, .. } = arrivals[0].1.clone();
            let mut state =
                State { registers, frames, owed, owed_before: owed, ..State::new(self.add_param(code, I64)) };
            state.values_mut().zip(&types).for_each(|(value, &held)| *value = self.parameter(code, held));
            for (from, arrival) in arrivals {
                self.switch_to(from);
                self.arrive(arrival, code, &types, owed);
            }
            state.lap = Some(Lap::first(index, &state));
            self.switch_to(code);
            self.survey(block, true);
            self.block(state, block);
        }
    }

    /// Joins paths that split at `state` and have each computed a value.
    pub(super) fn merge(&mut self, state: &mut State, mut paths: Vec<(ir::Block, State, Val)>) -> Val {
        if let [(end, path, value)] = &mut paths[..] {
            self.switch_to(*end);
            (state.fuel, state.owed, state.heap, state.used) = (path.fuel, path.owed, path.heap, path.used);
            state.heap_checked = path.heap_checked;
            return *value;
        }
        let held = paths.iter().map(|path| path.2.known_type()).reduce(Type::join).unwrap_or(Type::Any);
        let joined = self.new_block();
        state.owed = paths.iter().map(|path| path.1.owed).min().unwrap_or(0);
        state.heap_checked = paths.iter().all(|path| path.1.heap_checked);
        for (end, mut path, value) in paths {
            self.switch_to(end);
            let args = [self.fuel(&path, state.owed), self.held_as(&mut path, value, held)];
            self.commit_heap(&mut path);
            self.jump_with(joined, &args);
        }
        self.switch_to(joined);
        (state.fuel, state.heap, state.used) = (self.add_param(joined, I64), None, 0);
        self.parameter(joined, held)
    }

    /// Translates a block whose parameters are the registers, and all that only it leads to.
    pub(super) fn block(&mut self, mut state: State, block: BlockRef) {
        let size = block.body().map_or(0, |body| 1 + body.ops.len() as u32);
        let is_tabled = size <= self.arm_room;
        if state.trial.is_some() {
            if !self.trial_admits(&state, block) {
                return;
            }
        } else if !self.is_warm(block) {
            return self.leave(&state, block, Cause::Cold);
        } else if !is_translatable(block) {
            return self.leave(&state, block, Cause::Routine);
        } else if !is_tabled && (self.ends_before(block) || self.is_side_road(block)) {
            let args = state.registers.iter().map(|binding| binding.1).collect();
            state.restart = None;
            return self.call_version(state, block, args);
        } else {
            self.poll_for_sample(&state, block);
            let shares_restart = self.shares_restart(&state);
            // Failed guesses are counted against the block of the restart.
            state.wary =
                self.job.last || shares_restart && state.wary || block.feedback.misguesses.get() >= MAX_MISGUESSES;
            state.runs = block.runs.get();
            if !shares_restart {
                self.mark_restart(&mut state, Destination::Block(block));
            }
        }
        self.pass_through(&mut state, block);
        self.has_met_seam |= block.is_seam.get();
        let body = block.body().expect("a warm block has a body");
        tracing::trace!(?block, params = ?block.params(), runs = block.runs.get(), trial = state.trial, ?body);
        *(if is_tabled { &mut self.tabled } else { &mut self.size }) += size;
        self.arm_room = self.arm_room.saturating_sub(size);
        state.repeated += body.ops.len();
        for op in &body.ops {
            self.operation(&mut state, block, op);
        }
        self.exit(state, block, &body.exit);
    }

    fn operation(&mut self, state: &mut State, block: BlockRef, op: &Op) {
        match op {
            Op::Alloc(alloc) => {
                let object = self.object(state, block, alloc);
                state.set(alloc.dst, object);
            }
            Op::Knot(allocs) => self.allocate_knot(state, allocs),
            Op::Prim { dst, prim, args, seen, .. } => {
                let args = [self.read(state, &args[0]), self.read(state, &args[1])];
                let result = self.primitive(state, *prim, args, seen.sorts());
                state.set(*dst, result);
            }
            Op::Access { dst, access, storage, args, .. } => {
                let args = args.each_ref().map(|arg| self.read(state, arg));
                let result = self.access(state, *access, *storage, args);
                state.set(*dst, result);
            }
            Op::Move { dst, value } => state.set(*dst, self.read(state, value)),
            Op::Update { thunk, value } => {
                let (thunk, value) = (self.read(state, thunk), self.read(state, value));
                self.update(state, thunk, value, false);
                state.has_updated = true;
            }
        }
    }

    fn exit(&mut self, mut state: State, block: BlockRef, exit: &Exit) {
        let mut operands = Vec::new();
        exit.for_each_operand(|operand| operands.push(self.read(&state, operand)));
        match *exit {
            Exit::Return(_) => self.deliver(state, operands[0], None, false),
            Exit::Goto(target) => self.go_to(state, target, false),
            Exit::Match { ref checks, ref hit, ref miss } => {
                self.guard_shape(state, block, checks, hit.get(), miss.get())
            }
            Exit::Switch { ref arms, default, .. } => self.switch(state, operands[0], arms, default),
            Exit::Eval { then, .. } => self.evaluate(state, block, operands[0], then),
            Exit::Compare { prim, then, span, .. } => {
                let args = [operands[0], operands[1]];
                if let Some(state) = self.try_lookup(state, block, args) {
                    self.comparison(state, prim, args, block.feedback.compared.sorts(), then, span);
                }
            }
            Exit::Call { then, span, .. } => {
                state.push(then, FrameKind::Then);
                let callee = operands.remove(0);
                self.call(state, block, callee, operands, span);
            }
            Exit::Invoke { block: target, then, .. } => {
                state.push(then, FrameKind::Then);
                self.invoke(state, target, operands);
            }
            Exit::Fail { .. } => unreachable!("a failure is not translatable"),
        }
    }

    /// Gives a value to `then`, or with none to the frames. `shared` says that other paths give it one too.
    pub(super) fn deliver(&mut self, mut state: State, value: Val, then: Option<BlockRef>, shared: bool) {
        if let Some(then) = then {
            state.set(then.params()[0], value);
            return self.go_to(state, then, shared);
        }
        let Some(frame) = state.frames.pop() else {
            if state.trial.is_some() {
                return self.conclude_trial(state, value);
            }
            let word = self.result_word(&mut state, value);
            self.commit_heap(&mut state);
            let fuel = self.fuel(&state, 0);
            self.at.ins().return_(&[word, fuel]);
            return;
        };
        let is_real = matches!(frame.kind, FrameKind::Callee | FrameKind::Arm(_));
        let value = if is_real { self.real(&mut state, value) } else { value };
        let values = [value].into_iter().chain(frame.saved.iter().copied());
        match frame.kind {
            FrameKind::Phantom => self.deliver(state, value, None, shared),
            FrameKind::Update => self.update(&mut state, frame.saved[0], value, true),
            FrameKind::Callee => self.invoke(state, frame.block, values.collect()),
            FrameKind::Arm(rest) => self.resume_arms(state, rest, value, &frame.saved),
            FrameKind::Then => {
                state.bind(frame.block, values);
                if state.has_virtuals() {
                    return self.go_to_with_virtuals(state, frame.block);
                }
                // An inlined callee may return from several places, and the survey knows nothing of that. But the rest
                // of an arm has room only as long as it follows at once.
                let is_rest_of_arm = self.arm_room > 0 && state.frames.len() >= self.frames_under_arm;
                self.go_to(state, frame.block, !is_rest_of_arm);
            }
        }
    }

    /// Goes on if `condition` is zero, and gives the block for the other case.
    pub(super) fn branch(&mut self, condition: ir::Value) -> ir::Block {
        let taken = self.new_block();
        self.forbid(condition, taken);
        taken
    }
}
