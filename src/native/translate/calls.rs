//! Evaluating thunks and invoking blocks: inlined, direct, or through the code of an unknown thunk.

use super::Translator;
use super::flow::is_translatable;
use super::state::{Frame, FrameKind, State, Val};
use crate::code::{Block, BlockRef, Body, Exit, Feedback, Laziness, Op, Role, Sorts};
use crate::gc::{Header, Kind, Word};
use crate::native::abi::{Cause, Entry, Service, Shape, Type};
use crate::native::backend::TRUSTED;
use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::I64;
use cranelift_codegen::ir::{self, BlockArg, InstBuilder, Value};

use std::mem::offset_of;

/// Nothing more is inlined into a function of this size.
const INLINING_BUDGET: u32 = 160;
/// The largest callee that is inlined under no, one and two waiting calls.
const INLINED_SIZES: [u32; 3] = [80, 32, 16];
/// A callee is inlined at any call if it is this small, and otherwise only until it has this many copies.
const TINY: u32 = 16;
const MAX_COPIES: u8 = 3;
/// A call is inlined only if it ran at least once in this many runs of the entry.
const INLINED_RARITY: u32 = 8;

/// The runs in which an evaluation must have met no thunk, before it is guessed never to.
const EVIDENCE: u32 = 16;

pub const CODE: i32 = (offset_of!(Block, feedback) + offset_of!(Feedback, code)) as i32;

/// Whether the result that a block waits for goes straight to a primitive that has met only small integers there. One
/// test then shows it to be both a value and such an integer.
fn takes_only_integers(then: BlockRef) -> bool {
    let result = then.params()[0];
    let next = |block: &BlockRef| match block.body()? {
        Body { ops, exit: Exit::Eval { then, .. }, .. } if ops.is_empty() => then.filter(|it| it.params()[0] != result),
        _ => None,
    };
    let user = std::iter::successors(Some(then), next).take(2).last().expect("there is a first");
    let (args, seen) = match user.body().map(|body| (body.ops.first(), &body.exit)) {
        Some((Some(Op::Prim { args, seen, .. }), _)) => (args, seen),
        Some((None, Exit::Compare { args, .. })) => (args, &user.feedback.compared),
        _ => return false,
    };
    args.iter().zip(seen.sorts()).any(|(arg, sorts)| arg.reg() == Some(result) && sorts == Sorts::INT)
}

pub enum Target {
    Itself,
    At(Value),
}

impl Translator<'_, '_> {
    /// Calls machine code, and gives the result unless that unwinds.
    pub(super) fn call_and_return(
        &mut self,
        state: &mut State,
        target: Target,
        subject: Value,
        args: &[Value],
    ) -> Value {
        self.commit_heap(state);
        let args = [&[state.fuel, subject], self.pass(args)].concat();
        let signature = self.signature(args.len() - 2);
        let call = match target {
            Target::Itself => self.at.ins().call(self.itself, &args),
            Target::At(code) => self.at.ins().call_indirect(signature, code, &args),
        };
        let results = self.at.func.dfg.inst_results(call);
        let result = results[0];
        (state.fuel, state.heap_checked, state.restart) = (results[1], false, None);
        self.makes_calls = true;
        let unwind = self.side_exit(state, None);
        self.require(result, unwind);
        result
    }

    /// Calls machine code for the frames.
    pub(super) fn finish_with(&mut self, state: State, target: Target, subject: Value, args: &[Value]) {
        self.finish_in_shapes(state, target, subject, args, &[]);
    }

    fn finish_in_shapes(&mut self, mut state: State, target: Target, subject: Value, args: &[Value], shapes: &[Shape]) {
        if !state.frames.is_empty() {
            let result = self.call_and_return(&mut state, target, subject, args);
            return self.receive(state, result, shapes);
        }
        self.commit_heap(&mut state);
        // A cycle of tail calls must burn fuel, even if it takes no reduction.
        state.owed = state.owed.max(1);
        let args = [&[self.fuel(&state, 0), subject], self.pass(args)].concat();
        let signature = self.signature(args.len() - 2);
        match target {
            Target::Itself => self.at.ins().return_call(self.itself, &args),
            Target::At(code) => self.at.ins().return_call_indirect(signature, code, &args),
        };
    }

    pub(super) fn block_of(&mut self, header: Value) -> Value {
        let payload = self.at.ins().ushr_imm_s(header, Header::PAYLOAD_SHIFT as i64);
        self.at.ins().ishl_imm_s(payload, Header::CODE_ALIGN_SHIFT as i64)
    }

    /// Goes on if a word is a value or an indirection to one, and gives the value. Otherwise goes to `lazy`.
    pub(super) fn peek(&mut self, word: Value, lazy: ir::Block) -> Value {
        let (pointer, done) = (self.new_block(), self.new_block());
        let tag = self.tag_differs(word, Word::THUNK_TAG);
        self.at.ins().brif(tag, done, &[BlockArg::Value(word)], pointer, &[]);
        self.switch_to(pointer);
        let header = self.header(word, Word::THUNK_TAG);
        let is_indirection = self.compare_with(IntCC::Equal, header, Header::INDIRECTION.bits() as i64);
        self.require(is_indirection, lazy);
        let target = self.slot(word, Word::THUNK_TAG, 0);
        let tag = self.tag_differs(target, Word::THUNK_TAG);
        self.at.ins().brif(tag, done, &[BlockArg::Value(target)], lazy, &[]);
        self.switch_to(done);
        self.add_param(done, I64)
    }

    /// Goes on if nothing is left to evaluate, and otherwise where `lazy` says.
    pub(super) fn expect_value(
        &mut self,
        state: &mut State,
        value: Val,
        lazy: fn(&mut Self, &State) -> ir::Block,
    ) -> Val {
        if value.is_evaluated() {
            return value;
        }
        let (word, lazy) = (self.word(state, value), lazy(self, state));
        let result = Val::Word(self.peek(word, lazy), Type::Evaluated);
        state.learn(value, result);
        result
    }

    /// The machine code that evaluates a lazy word.
    fn forcing_code(&mut self, thunk: Value) -> Value {
        let (found, other) = (self.new_block(), self.cold_block());
        let header = self.header(thunk, Word::THUNK_TAG);
        const { assert!(Kind::Selector as u8 == Kind::Thunk as u8 + 1) };
        let kind = self.at.ins().iadd_imm_s(header, -(Kind::Thunk as i64));
        let lacks_code = self.at.ins().band_imm_s(kind, Header::KIND_MASK as i64 - 1);
        self.forbid(lacks_code, other);
        let block = self.block_of(header);
        let code = self.at.ins().load(I64, TRUSTED, block, CODE);
        self.at.ins().brif(code, found, &[BlockArg::Value(code)], other, &[]);
        self.switch_to(other);
        let service = self.service(Service::Force);
        self.jump_with(found, &[service]);
        self.switch_to(found);
        self.add_param(found, I64)
    }

    /// Evaluates a value at the end of the block `site`.
    pub(super) fn evaluate(&mut self, mut state: State, site: BlockRef, value: Val, then: Option<BlockRef>) {
        if value.is_evaluated() {
            return self.deliver(state, value, then, false);
        }
        if state.trial.is_some() {
            return self.evaluate_on_trial(state, value, then);
        }
        let word = self.word(&mut state, value);
        let laziness = site.feedback.laziness.get();
        if laziness < Laziness::Thunk && site.runs.get() >= EVIDENCE && !self.job.thorough {
            let unseen = self.restart(&state, Cause::Cold);
            let ready = if laziness == Laziness::Indirection {
                Val::Word(self.peek(word, unseen), Type::Evaluated)
            } else if !state.wary && then.is_some_and(takes_only_integers) {
                let tag = self.at.ins().band_imm_s(word, 1);
                self.require(tag, unseen);
                Val::Word(word, Type::Int)
            } else {
                let tag = self.tag_differs(word, Word::THUNK_TAG);
                self.require(tag, unseen);
                Val::Word(word, Type::Evaluated)
            };
            state.learn(value, ready);
            return self.deliver(state, ready, then, false);
        }
        self.commit_heap(&mut state);
        let lazy = self.new_block();
        let ready = Val::Word(self.peek(word, lazy), Type::Evaluated);
        let quick = self.here();
        self.switch_to(lazy);
        let code = Target::At(self.forcing_code(word));
        let mut slow = state.clone();
        slow.push(then, FrameKind::Then);
        if slow.frames.is_empty() {
            self.finish_with(slow, code, word, &[]);
            self.switch_to(quick);
            return self.deliver(state, ready, None, false);
        }
        let forced = Val::Word(self.call_and_return(&mut slow, code, word, &[]), Type::Evaluated);
        let paths = vec![(quick, state.clone(), ready), (self.here(), slow, forced)];
        let result = self.merge(&mut state, paths);
        state.restart = None;
        state.learn(value, result);
        self.deliver(state, result, then, false);
    }

    /// Runs a block on these arguments, for the frames.
    pub(super) fn invoke(&mut self, mut state: State, block: BlockRef, mut args: Vec<Val>) {
        self.settle_certain(&mut state, &mut args);
        if let Some((index, mut state)) = self.first_demand(&state, block, &args) {
            let Val::Postponed(thunk) = args[index] else { unreachable!("only a postponed thunk is demanded") };
            let mut rest = state.frames.pop().expect("the rest of the callee waits");
            self.settle_all(&mut state, &mut rest.saved);
            let (code, captures) = self.thunks.take(thunk);
            state.frames.extend([rest, Frame { block: code, saved: Vec::new(), kind: FrameKind::Phantom }]);
            return self.invoke(state, code, captures);
        }
        self.settle_raw(&mut state, block, &mut args);
        self.settle_all(&mut state, &mut args);
        self.enter(state, block, args);
    }

    /// Like `invoke`, but no argument is postponed.
    pub(super) fn enter(&mut self, mut state: State, block: BlockRef, args: Vec<Val>) {
        if state.trial.is_some() {
            state.bind(block, args);
            self.block(state, block);
        } else if self.has_label(&state, block)
            || self.is_worth_inlining(&state, block)
            || self.is_same_piece(&state, block)
        {
            if block != self.job.entry.block && !self.code.mentions.contains(&block) {
                // It needs code of its own only if the interpreter keeps coming to it.
                block
                    .feedback
                    .entries
                    .update(|entries| if block.feedback.compiled.get().is_some() { entries } else { 0 });
                block.feedback.copies.update(|copies| copies.saturating_add(1));
            }
            self.code.mentions.push(block);
            state.bind(block, args);
            self.jump(state, block);
        } else {
            self.call_version(state, block, args);
        }
    }

    /// Finds a postponed argument that the callee evaluates before it does anything else. Gives its position, and the
    /// state in which the rest of the callee waits for it.
    fn first_demand(&mut self, state: &State, mut block: BlockRef, args: &[Val]) -> Option<(usize, State)> {
        args.iter().find(|arg| matches!(arg, Val::Postponed(_)))?;
        let mut state = state.clone();
        state.bind(block, args.iter().copied());
        let mut passed = Vec::new();
        loop {
            let body = block.body().filter(|body| body.ops.is_empty())?;
            let Exit::Eval { value, then: Some(then) } = &body.exit else { return None };
            let (value, then) = (state.get(value.reg()?), *then);
            passed.push(block);
            if !value.is_evaluated() {
                let index = args.iter().position(|&arg| arg == value && matches!(arg, Val::Postponed(_)))?;
                state.push(Some(then), FrameKind::Callee);
                state.registers.clear();
                (!state.frames.last()?.saved.contains(&value)).then_some(())?;
                passed.into_iter().for_each(|block| self.pass_through(&mut state, block));
                return Some((index, state));
            }
            state.set(then.params()[0], value);
            block = then;
        }
    }

    /// Whether it is only a jump, within a long stretch of code that has seams to end at.
    fn is_same_piece(&self, state: &State, block: BlockRef) -> bool {
        self.has_met_seam
            && state.frames.is_empty()
            && block.is_specialized()
            && block.arity() == 0
            && self.is_warm(block)
    }

    pub(super) fn is_worth_inlining(&self, state: &State, block: BlockRef) -> bool {
        let waiting =
            state.frames.iter().filter(|frame| matches!(frame.kind, FrameKind::Then | FrameKind::Arm(_))).count();
        let room = INLINED_SIZES.get(waiting).map_or(0, |&size| size.min(INLINING_BUDGET.saturating_sub(self.size)));
        let is_plentiful = block != self.job.entry.block && block.feedback.copies.get() >= MAX_COPIES;
        let room = if is_plentiful || self.job.frugal { room.min(TINY) } else { room };
        let is_common = state.runs >= self.job.entry.block.runs.get() / INLINED_RARITY;
        is_common && self.is_warm(block) && is_translatable(block) && self.fits_in(block, room)
    }

    pub(super) fn call_version(&mut self, mut state: State, block: BlockRef, args: Vec<Val>) {
        let types = args.iter().map(|arg| Some(arg.known_type()).filter(|it| it.is_number()).unwrap_or(Type::Any));
        let results = self.wanted_results(&state, block);
        let entry = self.job.table.version(block, &types.collect::<Vec<_>>(), results);
        // The rest of a long function has earned its code with the first part.
        let is_as_hot = block.runs.get() >= self.job.entry.block.runs.get() / 2;
        if is_as_hot
            && (matches!(block.role, Role::Inner | Role::Then) || block.is_seam.get())
            && entry.compilations.get() == 0
        {
            entry.misses.set(u32::MAX);
        }
        self.code.mentions.push(block);
        let mut argument = |(arg, &held)| match self.held_as(&mut state, arg, held) {
            double if held == Type::Double => self.double_bits(double),
            word => word,
        };
        let args: Vec<_> = args.into_iter().zip(entry.types()).map(&mut argument).collect();
        if std::ptr::eq(&*entry, self.job.entry) {
            let unused = self.int(0);
            return self.finish_in_shapes(state, Target::Itself, unused, &args, &entry.results);
        }
        let subject = self.int(std::rc::Rc::as_ptr(&entry) as i64);
        let code = self.at.ins().load(I64, TRUSTED, subject, offset_of!(Entry, target) as i32);
        self.finish_in_shapes(state, Target::At(code), subject, &args, &entry.results);
    }
}
