//! Cheap eagerness: a thunk whose code fits a [`CheapRoom`] is computed in place of being allocated.
//!
//! Its code is translated as a *trial*. Where that would evaluate something that is still lazy, it is abandoned, and
//! the thunk is allocated after all. A trial raises no error.

use super::Translator;
use super::apply::likely_callee;
use super::flow::successors;
use super::results::is_only_returned;
use super::state::{State, Val};
use crate::code::{Alloc, BlockRef, Body, CheapRoom, Exit, Operand};
use crate::gc::{Header, Kind, Word};
use crate::native::abi::Type;
use cranelift_codegen::ir::{self, InstBuilder};

/// What a trial may add to its function, with the copies of its paths and the thunks within it.
const TRIAL_SIZE: u32 = 80;
/// No thunk is tried in a function that has grown to this size.
const MAX_SIZE: u32 = 500;

struct Trial {
    /// The catch that allocates the thunk.
    abandoned: usize,
    /// The size of the function past which it is abandoned.
    deadline: u32,
    results: Vec<(ir::Block, State, Val)>,
}

#[derive(Default)]
pub struct Thunks {
    /// Each with its captures, and the block that makes it.
    postponed: Vec<(Header, Vec<Val>, BlockRef)>,
    trials: Vec<Trial>,
}

impl Thunks {
    /// The code and captures of a postponed thunk.
    pub fn take(&self, thunk: usize) -> (BlockRef, Vec<Val>) {
        let (header, captures, _) = &self.postponed[thunk];
        (BlockRef::of(*header).expect("a thunk has code"), captures.clone())
    }
}

fn thunk_code(header: Header) -> Option<BlockRef> {
    BlockRef::of(header).filter(|_| header.kind() != Kind::Closure)
}

/// Whether the only use of an object is as one argument of the call that ends its block.
fn is_only_passed(body: &Body, alloc: &Alloc) -> bool {
    let (Exit::Call { args, then, .. } | Exit::Invoke { args, then, .. }) = &body.exit else { return false };
    let is_use = |operand: &Operand| operand.reg() == Some(alloc.dst);
    let mut uses = 0;
    body.for_each_operand(|operand| uses += u32::from(is_use(operand)));
    uses == 1 && args.iter().any(is_use) && then.is_none_or(|then| !then.params()[1..].contains(&alloc.dst))
}

impl Translator<'_, '_> {
    /// Takes the size of all paths from `block` out of `room`, if they are cheap and fit.
    fn fit_cheap(&self, block: BlockRef, room: &mut CheapRoom) -> Option<()> {
        let Some(body) = block.body().filter(|_| self.is_warm(block)) else { return Some(()) };
        room.admit(body)?;
        for op in &body.ops {
            op.allocs()
                .iter()
                .filter_map(|alloc| thunk_code(alloc.header))
                .try_for_each(|it| self.fit_cheap(it, room))?;
        }
        let mut next = Vec::new();
        successors(body, |block| next.push(block));
        match &body.exit {
            Exit::Invoke { block, .. } => next.push(*block),
            Exit::Call { callee, args, .. } => {
                let constant = Some(callee.word()).filter(|word| word.is_pointer()).map(Word::resolved);
                let code = likely_callee(block, constant).filter(|code| code.arity() >= args.len())?;
                next.extend((code.arity() == args.len()).then_some(code));
            }
            _ => {}
        }
        next.into_iter().try_for_each(|block| self.fit_cheap(block, room))
    }

    fn is_cheap(&self, code: BlockRef) -> bool {
        self.size < MAX_SIZE && self.is_warm(code) && self.fit_cheap(code, &mut { CheapRoom::WHOLE }).is_some()
    }

    pub(super) fn object(&mut self, state: &mut State, site: BlockRef, alloc: &Alloc) -> Val {
        let parts: Vec<_> = alloc.parts.iter().map(|part| self.read(state, part)).collect();
        if state.trial.is_none() && site.body().is_some_and(|body| is_only_returned(body, alloc)) {
            // Whoever allocates it after all may have no exit at hand.
            self.check_heap(state);
            return self.virtuals.add(alloc.header, parts);
        }
        if thunk_code(alloc.header).is_none() {
            return self.allocate(state, alloc.header, &parts);
        }
        self.thunks.postponed.push((alloc.header, parts, site));
        let thunk = self.thunks.postponed.len() - 1;
        if site.body().is_some_and(|body| is_only_passed(body, alloc)) {
            Val::Postponed(thunk)
        } else {
            self.settle(state, thunk)
        }
    }

    /// Translates the code of a cheap thunk, and gives the paths that computed its value and the catch for the rest.
    fn try_thunk(&mut self, state: &State, thunk: usize) -> (Vec<(ir::Block, State, Val)>, usize) {
        let ((code, captures), abandoned) = (self.thunks.take(thunk), self.new_catch());
        let mut trial = State { frames: Vec::new(), trial: Some(self.thunks.trials.len()), ..state.clone() };
        trial.catch = if state.wary { Some(abandoned) } else { state.catch };
        trial.bind(code, captures);
        self.thunks.trials.push(Trial { abandoned, deadline: self.size + TRIAL_SIZE, results: Vec::new() });
        self.block(trial, code);
        (self.thunks.trials.pop().expect("pushed above").results, abandoned)
    }

    fn allocate_thunk(&mut self, state: &mut State, thunk: usize) -> Val {
        let (header, captures, site) = self.thunks.postponed[thunk].clone();
        self.tally(site, |tally| &tally.thunks);
        self.allocate(state, header, &captures)
    }

    fn can_try(&self, state: &State, thunk: usize) -> bool {
        state.restart.is_some() && self.is_cheap(self.thunks.take(thunk).0)
    }

    /// The value of a thunk if that is cheap, or else the thunk.
    fn settle(&mut self, state: &mut State, thunk: usize) -> Val {
        if !self.can_try(state, thunk) {
            return self.allocate_thunk(state, thunk);
        }
        let (paths, abandoned) = self.try_thunk(state, thunk);
        self.finish_settling(state, thunk, paths, abandoned)
    }

    fn finish_settling(
        &mut self,
        state: &mut State,
        thunk: usize,
        mut paths: Vec<(ir::Block, State, Val)>,
        abandoned: usize,
    ) -> Val {
        if self.open_catch(abandoned) {
            let mut lazy = state.clone();
            let object = self.allocate_thunk(&mut lazy, thunk);
            paths.push((self.here(), lazy, object));
        }
        self.merge(state, paths)
    }

    pub(super) fn settle_all(&mut self, state: &mut State, values: &mut [Val]) {
        for value in values {
            if let Val::Postponed(thunk) = *value {
                *value = self.settle(state, thunk);
            }
        }
    }

    /// Settles the cheap thunks that capture only values.
    pub(super) fn settle_certain(&mut self, state: &mut State, values: &mut [Val]) {
        for value in values {
            if let Val::Postponed(thunk) = *value
                && self.thunks.postponed[thunk].1.iter().all(|capture| capture.is_evaluated())
                && self.can_try(state, thunk)
            {
                *value = self.settle(state, thunk);
            }
        }
    }

    /// Settles the arguments of a loop. One that is raw unless its trial is abandoned would have to be boxed where
    /// the two paths meet, so each path makes the call by itself.
    pub(super) fn settle_raw(&mut self, state: &mut State, block: BlockRef, args: &mut [Val]) {
        if state.trial.is_some() || !self.has_label(state, block) {
            return;
        }
        // Abandoning one abandons them all, so that the loop has two forms and not one for each mixture.
        let mut fallback = args.to_vec();
        for index in 0..args.len() {
            let Val::Postponed(thunk) = args[index] else { continue };
            if !self.can_try(state, thunk) {
                continue;
            }
            let (paths, abandoned) = self.try_thunk(state, thunk);
            if !paths.iter().map(|path| path.2.known_type()).reduce(Type::join).is_some_and(Type::is_raw) {
                args[index] = self.finish_settling(state, thunk, paths, abandoned);
                fallback[index] = args[index];
                continue;
            }
            if self.open_catch(abandoned) {
                let (mut lazy, mut args) = (state.clone(), fallback.clone());
                for arg in &mut args {
                    if let Val::Postponed(thunk) = *arg {
                        *arg = self.allocate_thunk(&mut lazy, thunk);
                    }
                }
                self.enter(lazy, block, args);
            }
            args[index] = self.merge(state, paths);
        }
    }

    /// Says whether a trial may go on at a block. If not, its path has been ended.
    pub(super) fn trial_admits(&mut self, state: &State, block: BlockRef) -> bool {
        let deadline = state.trial.map_or(0, |trial| self.thunks.trials[trial].deadline);
        match block.body().filter(|_| self.is_warm(block)) {
            Some(body) if self.size < deadline && { CheapRoom::WHOLE }.admit(body).is_some() => {
                if !matches!(body.exit, Exit::Fail { .. }) {
                    return true;
                }
                self.abandon_trial(state);
            }
            Some(_) => self.abandon_trial(state),
            None => {
                let exit = self.misguess(state);
                self.at.ins().jump(exit, &[]);
            }
        }
        false
    }

    pub(super) fn abandonment_catch(&self, state: &State) -> usize {
        self.thunks.trials[state.trial.expect("this path is on trial")].abandoned
    }

    fn abandonment(&mut self, state: &State) -> ir::Block {
        self.catch(self.abandonment_catch(state))
    }

    pub(super) fn abandon_trial(&mut self, state: &State) {
        let abandoned = self.abandonment(state);
        self.at.ins().jump(abandoned, &[]);
    }

    pub(super) fn conclude_trial(&mut self, state: State, value: Val) {
        let (trial, here) = (state.trial.expect("this path is on trial"), self.here());
        self.thunks.trials[trial].results.push((here, state, value));
    }

    pub(super) fn evaluate_on_trial(&mut self, mut state: State, value: Val, then: Option<BlockRef>) {
        // A thunk that ends by evaluating another may as well be that other.
        if then.is_none() && state.frames.is_empty() {
            return self.conclude_trial(state, value);
        }
        let result = self.expect_value(&mut state, value, Self::abandonment);
        self.deliver(state, result, then, false);
    }
}
