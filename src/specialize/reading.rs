//! Specializing for people to read: all the holes that calls could reach are filled, and no run waits to repay it.

use super::Specializer;
use super::evaluate::{Evaluator, Step};
use super::generalize::compare::Care;
use super::policy::ledger::Ticks;
use super::policy::{GUEST_OVERDRAFT, SHARE, STEP};
use super::record::Reason;
use super::state::State;
use super::unit::{Notes, Specialized, is_root};
use crate::code::{BlockRef, Reg};
use crate::gc::Word;
use crate::lang::core::Span;
use crate::runtime::{Outcome, Runtime, code_of};
use hashbrown::HashMap;

/// About the most that the evaluator keeps outside the heap for each step that it takes.
const STEP_BYTES: usize = 64;
/// The steps of a constant's first turn, and how many times longer each later turn is.
const FIRST_TURN: u32 = 1 << 7;
const GROWTH: u32 = 4;

/// What the next hole may cost.
#[derive(Clone, Copy)]
pub(super) struct Terms {
    pub funds: Ticks,
}

/// While one exists, a specialized closure's recursion stays a plain call, which reads better than a peeled loop, and
/// unfolding is bounded under any sharing. Nothing is collected, so all that it allocates counts towards `max_memory`.
pub struct Reader<'a> {
    pub runtime: &'a mut Runtime,
    specializer: &'a mut Specializer,
    /// The operations and holes written so far. All the units together get the budget of one.
    size: u32,
    /// The holes that wait to be filled, each with the size of its state. Even past the budget a hole must write all of
    /// that out, so `size` includes it meanwhile.
    reserved: HashMap<BlockRef, u32>,
    /// The reductions of `max_steps` that were used before it began.
    pub steps_before: u64,
    /// What the longest turn has added to the evaluator's buffers.
    scratch_bytes: usize,
    /// The code of the top-level functions, with the patience to give back to each.
    functions: Vec<(BlockRef, i64)>,
    /// The holes that it has filled and not rolled up, each with the block that it ran first.
    filled: HashMap<BlockRef, BlockRef>,
}

impl<'a> Reader<'a> {
    pub fn new(runtime: &'a mut Runtime, specializer: &'a mut Specializer) -> Reader<'a> {
        specializer.reading = Some(Terms { funds: Ticks::ZERO });
        // With a unit of its own, the recursion of such a function would stay a call, and nothing would fuse with it.
        let is_function = |word: &Word| word.is_closure() && word.parts().len() == 0;
        let codes = runtime.linked_globals().map(|global| global.1).filter(is_function).map(code_of);
        let functions = codes.map(|code| (code, code.patience.replace(i64::MAX))).collect();
        let (reserved, filled) = Default::default();
        Reader { runtime, specializer, size: 0, reserved, steps_before: 0, scratch_bytes: 0, functions, filled }
    }

    pub fn specialize(&mut self, closure: Word) {
        self.specializer.request(self.runtime, closure);
    }

    /// Sets budget aside for a block that is going to be printed, if it is a hole.
    pub fn reserve(&mut self, block: BlockRef) {
        let Some(state) = block.state().filter(|_| block.body().is_none()) else { return };
        let size = state.nodes.len() as u32;
        self.size += size;
        self.size -= self.reserved.insert(block, size).unwrap_or(0);
    }

    /// Gives a hole its body. Unless it `unfolds`, that only runs the code as it is.
    pub fn fill(&mut self, hole: BlockRef, unfolds: bool) {
        let Some(unit) = hole.unit().filter(|_| hole.body().is_none()).cloned() else { return };
        self.fund(hole, unfolds);
        self.filled.extend(Reader::pending(hole).pop().map(|first| (hole, first)));
        let before = unit.size.get();
        self.specializer.fill(self.runtime, hole, false);
        self.size += unit.size.get().saturating_sub(before);
    }

    /// Code for a hole in the middle of `function`, which calls that anew and goes on with an unknown result. The
    /// hole must still have all the arguments, and stays a hole, so that no run pays for the call.
    pub fn call_anew(&mut self, hole: BlockRef, function: Word, unfolds: bool) -> BlockRef {
        let call = |evaluator: &mut Evaluator| {
            evaluator.proceed();
            let args = evaluator.loaded(&Vec::from_iter((0..code_of(function).arity() as u32).map(Reg)));
            Some(evaluator.emit_call(function, args, hole.span, Reason::Budget))
        };
        hole.state().and_then(|state| self.rewrite(hole, &state, unfolds, call)).expect("a hole has a unit and a state")
    }

    /// Code for a block that was filled before a more general one was found, which only calls that one, if it
    /// `may_call` it.
    pub fn roll_up(&mut self, block: BlockRef, may_call: impl Fn(BlockRef) -> bool) -> Option<BlockRef> {
        let mut versions = block.unit()?.versions.borrow().at(*self.filled.get(&block)?);
        let own = versions.swap_remove(versions.iter().position(|version| version.block == block)?).state;
        // None that is rolled up is called anew, so these calls make no cycle.
        versions.retain(|other| {
            let frames = &other.state.frames;
            self.filled.contains_key(&other.block)
                && may_call(other.block)
                && (frames.len() == own.frames.len() || other.is_general && frames.len() < own.frames.len())
                && frames.iter().rev().zip(own.frames.iter().rev()).all(|(a, b)| a.block == b.block)
        });
        (!versions.is_empty()).then_some(())?;
        let code = self.rewrite(block, &own, true, |evaluator| {
            let wider = versions.iter().rfind(|other| {
                let found = evaluator.compare(&other.state, &own, other.state.frames.len(), Care::UntilOtherKey);
                found.bindings.is_some() && found.distance.is_same_key()
            })?;
            evaluator.enter_version(wider, false)
        })?;
        self.filled.remove(&block);
        Some(code)
    }

    /// Other code with the parameters of a block, which starts from its state with a step of the caller's.
    fn rewrite(
        &mut self,
        block: BlockRef,
        state: &State,
        unfolds: bool,
        first: impl FnOnce(&mut Evaluator) -> Option<Step>,
    ) -> Option<BlockRef> {
        let unit = block.unit()?.clone();
        self.fund(block, unfolds);
        let code =
            self.runtime.store.block(block.role, block.span, block.origin.clone(), Some(Notes::blank(unit.clone())));
        code.set_params(block.params().into());
        let before = unit.size.get();
        let mut evaluator = Evaluator::new(self.runtime, self.specializer, unit.clone(), code);
        evaluator.load_state(state);
        evaluator.path = state.path.clone();
        let Some(step) = first(&mut evaluator) else {
            evaluator.retire();
            return None;
        };
        evaluator.drive(step);
        evaluator.finish();
        self.runtime.grow_registers();
        self.size += unit.size.get().saturating_sub(before);
        Some(code)
    }

    fn fund(&mut self, block: BlockRef, unfolds: bool) {
        let steps = self.steps_left().min((self.bytes_left() / STEP_BYTES) as u64).min(u32::MAX.into());
        // Holes that write little would never use up the budget, so a unit's work is bounded too.
        let left = GUEST_OVERDRAFT * SHARE - block.unit().map_or(Ticks::ZERO, |unit| unit.spent.get());
        let funds = match unfolds && self.size <= self.runtime.options.tuning.budget {
            true => (GUEST_OVERDRAFT + STEP * steps as i64).min(left),
            false => Ticks(i64::MIN / 2),
        };
        self.size -= self.reserved.remove(&block).unwrap_or(0);
        self.specializer.reading = Some(Terms { funds });
    }

    /// The value of a constant, unless it fails, has an effect or takes more steps than these.
    ///
    /// The evaluator checks no limit, so it gets ever longer turns, for as long as the last one suggests that the
    /// next will take less than half of the steps and memory that are left.
    pub fn evaluate(&mut self, word: Word, steps: u32) -> Option<Word> {
        self.specializer.reading = Some(Terms { funds: GUEST_OVERDRAFT });
        let mut turn = steps.min(FIRST_TURN).min(u32::try_from(self.steps_left() / 8).unwrap_or(u32::MAX));
        while turn > 0 && word.resolved().is_lazy() {
            let (reductions, bytes) = (self.specializer.reductions, self.runtime.heap.fresh_bytes());
            self.specializer.evaluate_ahead(self.runtime, word, turn);
            let scratch = turn as usize * STEP_BYTES;
            let fits = |taken: u64, left: u64| taken * u64::from(GROWTH) <= left / 2;
            let goes_on = turn < steps
                && fits(self.specializer.reductions - reductions, self.steps_left())
                && fits((self.runtime.heap.fresh_bytes() - bytes + scratch) as u64, self.bytes_left() as u64);
            self.scratch_bytes = self.scratch_bytes.max(scratch);
            turn = if goes_on { turn.saturating_mul(GROWTH).min(steps) } else { 0 };
        }
        Some(word.resolved()).filter(|value| !value.is_lazy())
    }

    /// For after thunks have been put back. An equal object would lead to all that they had become.
    pub fn forget_hoisted(&mut self) {
        self.specializer.forget();
    }

    /// Fails if a limit is passed, or would be with this much more memory.
    pub fn check_limits(&self, more_bytes: usize) -> Outcome<()> {
        match self.runtime.options.max_steps {
            Some(limit) if self.steps_taken() > limit => Err(self.runtime.out_of_steps(Span::default())),
            _ if more_bytes > self.bytes_left() => Err(self.runtime.out_of_memory(Span::default())),
            _ => Ok(()),
        }
    }

    fn steps_taken(&self) -> u64 {
        self.steps_before + self.specializer.reductions
    }

    fn steps_left(&self) -> u64 {
        self.runtime.options.max_steps.map_or(u64::MAX, |limit| limit.saturating_sub(self.steps_taken()))
    }

    fn bytes_left(&self) -> usize {
        let Runtime { heap, store, options, .. } = &*self.runtime;
        options.max_memory.saturating_sub(heap.retained_bytes() + heap.fresh_bytes() + store.bytes + self.scratch_bytes)
    }

    /// The blocks that wait on the stack of a hole, and the one that it runs next.
    pub fn pending(hole: BlockRef) -> Vec<BlockRef> {
        hole.state().iter().flat_map(|state| &state.frames).map(|frame| frame.block).collect()
    }

    /// The code of the specialized closure that a block is part of.
    pub fn root_of(block: BlockRef) -> Option<BlockRef> {
        block.unit()?.root.get()
    }

    /// Whether a block of `root`'s own unit could not unfold `callee` only because that is newer.
    pub fn is_too_old(root: BlockRef, block: BlockRef, callee: BlockRef) -> bool {
        let serial = |block: BlockRef| block.unit().map(|unit| unit.serial);
        is_root(root) && serial(root) == serial(block) && serial(callee) > serial(block)
    }
}

impl Drop for Reader<'_> {
    fn drop(&mut self) {
        self.specializer.reading = None;
        self.functions.iter().rev().for_each(|(code, patience)| code.patience.set(*patience));
    }
}
