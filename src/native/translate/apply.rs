//! Applying a closure, to as many arguments as it takes, or to fewer or more.

use super::Translator;
use super::calls::{CODE, Target};
use super::state::{Frame, FrameKind, State, Val};
use crate::code::{Block, BlockRef, Feedback, STREAK};
use crate::gc::{Header, Kind, Word};
use crate::lang::core::Span;
use crate::native::abi::{Cause, Context, Service};
use crate::native::backend::TRUSTED;
use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::I64;
use cranelift_codegen::ir::{self, InstBuilder, Value};
use std::cell::Cell;
use std::mem::offset_of;

const ARITY: i32 = (offset_of!(Block, feedback) + offset_of!(Feedback, arity)) as i32;

/// The last callee of a block, if the calls before it were alike in the way that `streak` counts.
fn steady_callee(site: BlockRef, streak: &Cell<u8>) -> Option<BlockRef> {
    site.feedback.callee.get().filter(|_| u32::from(streak.get()) >= site.runs.get().min(STREAK.into()))
}

/// The code that the call at the end of a block is likely to run.
pub fn likely_callee(site: BlockRef, callee: Option<Word>) -> Option<BlockRef> {
    match callee {
        Some(constant) => constant.is_closure().then(|| BlockRef::of(constant.header()))?,
        // A closure that is overwritten at its first call would always be a wrong guess.
        None => steady_callee(site, &site.feedback.streak).filter(|code| code.patience.get() != 1),
    }
}

impl Translator<'_, '_> {
    /// Applies `callee` for the frames, at the end of the block `site`.
    pub(super) fn call(&mut self, mut state: State, site: BlockRef, callee: Val, mut args: Vec<Val>, span: Span) {
        // Specializing a closure overwrites its captures. If it has none, its old code stays right.
        let is_fixed = |code: BlockRef| callee.constant().is_some() && code.params().len() == code.arity();
        let (stubs, may_guess) = (self.job.surroundings.stubs, !state.wary || state.trial.is_some());
        let likely = likely_callee(site, callee.constant()).filter(|&code| is_fixed(code) || may_guess);
        match likely {
            Some(code) if code.arity() == args.len() => {
                if !is_fixed(code) {
                    self.open_closure(&mut state, callee, code, &mut args);
                }
                self.invoke(state, code, args);
            }
            Some(code)
                if code.arity() > args.len()
                    && let Some(adapter) = stubs.existing_adapter(code, args.len()) =>
            {
                if callee.constant().is_none() {
                    self.expect_closure(&mut state, callee, code);
                }
                self.settle_all(&mut state, &mut args);
                args.insert(0, callee);
                let closure = self.allocate(&mut state, adapter.header(), &args);
                self.deliver(state, closure, None, false);
            }
            Some(code) if let Some(applier) = self.applier(code.arity(), args.len(), span) => {
                let mut extra = args.split_off(code.arity());
                if !is_fixed(code) {
                    self.open_closure(&mut state, callee, code, &mut args);
                }
                self.settle_all(&mut state, &mut extra);
                state.frames.push(Frame { block: applier, saved: extra, kind: FrameKind::Then });
                self.invoke(state, code, args);
            }
            _ if state.trial.is_some() => self.abandon_trial(&state),
            _ => {
                self.settle_all(&mut state, &mut args);
                self.try_usual_callee(&mut state, site, callee, &args);
                self.call_unknown(state, site, callee, &args, span);
            }
        }
        self.code.mentions.extend(likely);
    }

    /// `f xs ys = (f xs) ys`: the frame that waits with the arguments past a function's arity.
    fn applier(&self, arity: usize, arguments: usize, span: Span) -> Option<BlockRef> {
        self.job.surroundings.stubs.existing_applier(arguments.checked_sub(arity)?, span)
    }

    /// Goes on if the callee, which is this word, is a closure of this code.
    fn require_code(&mut self, callee: Val, closure: Value, code: BlockRef, otherwise: ir::Block) {
        if callee.constant().is_none() {
            let differs = self.tag_differs(closure, Word::BOX_TAG);
            self.forbid(differs, otherwise);
        }
        let header = self.header(closure, Word::BOX_TAG);
        let same = self.compare_with(IntCC::Equal, header, code.header().bits() as i64);
        self.require(same, otherwise);
    }

    fn expect_closure(&mut self, state: &mut State, callee: Val, code: BlockRef) -> Value {
        let closure = self.word(state, callee);
        let misguess = self.misguess(state);
        self.require_code(callee, closure, code, misguess);
        closure
    }

    /// Guesses the code of a closure, counts its call, and adds its captures to the arguments.
    fn open_closure(&mut self, state: &mut State, callee: Val, code: BlockRef, args: &mut Vec<Val>) {
        let closure = self.expect_closure(state, callee, code);
        if code.patience.get() != i64::MAX {
            let due = self.restart(state, Cause::Routine);
            self.count_call(closure, code, due);
        }
        args.extend(self.captures(closure, code));
    }

    /// Goes on if a word is a closure with machine code for this many arguments, and gives that code.
    fn code_of_closure(&mut self, closure: Value, arguments: usize, otherwise: ir::Block) -> Value {
        let differs = self.tag_differs(closure, Word::BOX_TAG);
        self.forbid(differs, otherwise);
        let header = self.header(closure, Word::BOX_TAG);
        let kind = self.at.ins().iadd_imm_s(header, -(Kind::Closure as i64));
        let differs = self.at.ins().band_imm_s(kind, Header::KIND_MASK as i64);
        self.forbid(differs, otherwise);
        let block = self.block_of(header);
        let arity = self.at.ins().uload32(TRUSTED, block, ARITY);
        let exact = self.compare_with(IntCC::Equal, arity, arguments as i64);
        self.require(exact, otherwise);
        self.at.ins().load(I64, TRUSTED, block, CODE)
    }

    /// Inlines the code that a mixed site mostly calls, as when a few closures of a lambda have been specialized and
    /// the rest not. Goes on with the other callees.
    fn try_usual_callee(&mut self, state: &mut State, site: BlockRef, callee: Val, args: &[Val]) {
        let fits = |&code: &BlockRef| {
            code.arity() == args.len() && code.patience.get() != 1 && self.is_worth_inlining(state, code)
        };
        let Some(code) = site.feedback.usual_callee.get().filter(fits) else { return };
        let (closure, other) = (self.word(state, callee), self.new_block());
        self.require_code(callee, closure, code, other);
        self.count_call(closure, code, other);
        let args = args.iter().copied().chain(self.captures(closure, code)).collect();
        self.code.mentions.push(code);
        self.invoke(state.clone(), code, args);
        self.switch_to(other);
    }

    fn call_unknown(&mut self, mut state: State, site: BlockRef, callee: Val, args: &[Val], span: Span) {
        let words: Vec<_> = args.iter().map(|&arg| self.word(&mut state, arg)).collect();
        let closure = self.word(&mut state, callee);
        let usual_arity = steady_callee(site, &site.feedback.arity_streak).map_or(args.len(), |code| code.arity());
        if let Some(applier) = self.applier(usual_arity, args.len(), span) {
            let (other, mut waiting) = (self.new_block(), state.clone());
            let code = self.code_of_closure(closure, usual_arity, other);
            waiting.frames.push(Frame { block: applier, saved: args[usual_arity..].into(), kind: FrameKind::Then });
            self.finish_with(waiting, Target::At(code), closure, &words[..usual_arity]);
            self.switch_to(other);
        }
        let (found, other) = (self.new_block(), self.cold_block());
        let code = self.code_of_closure(closure, args.len(), other);
        self.jump_with(found, &[code]);
        self.switch_to(other);
        self.set_context(offset_of!(Context, count), args.len() as i64);
        self.set_context(offset_of!(Context, site), span.to_site());
        let service = self.service(Service::Apply);
        self.jump_with(found, &[service]);
        self.switch_to(found);
        let code = self.add_param(found, I64);
        self.finish_with(state, Target::At(code), closure, &words);
    }
}
