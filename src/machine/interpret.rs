//! The interpreter: call-by-need, on source and specialized code alike.

use super::Machine;
use crate::code::{Alloc, Arm, BlockRef, Exit, Op, Operand, Reg};
use crate::gc::{Kind, Word};
use crate::lang::core::Span;
use crate::lang::prim::Prim;
use crate::native::abi::UNWINDING;
use crate::runtime::number;
use crate::runtime::primitives::verdict;
use crate::runtime::{Failure, Fault, Outcome, code_of};

/// The specializer is told of a block's runs once in this many.
const BILLING_PERIOD: u32 = 32;

/// What the machine does next.
#[derive(Clone, Copy)]
pub enum Next {
    /// Runs the start of a function, thunk or loop, or a frame that was waiting. Its parameters are loaded.
    Enter(BlockRef),
    /// Runs such a block, or any other, before any collection: machine code may have done some of its updates already.
    Interpret(BlockRef),
    /// Gives a value to the top of the stack.
    Return(Word),
    /// Stops running on top of native frames, which have to unwind.
    Unwind,
}

impl Machine {
    /// Runs until the stack is empty, or else gives [`UNWINDING`].
    pub(super) fn run(&mut self, mut next: Next) -> Outcome<Word> {
        loop {
            if let Next::Return(value) = next {
                let Some(block) = self.resume(value) else { return Ok(value) };
                next = Next::Enter(block);
            }
            if let Next::Enter(block) = next {
                next = self.enter(block)?;
            }
            if let Next::Interpret(block) = next {
                next = self.interpret(block)?;
            }
            if let Next::Unwind = next {
                return Ok(UNWINDING);
            }
        }
    }

    #[inline(always)]
    fn read(&self, operand: &Operand) -> Word {
        operand.reg().map_or(operand.word(), |reg| self.runtime.registers[reg.index()])
    }

    #[inline(always)]
    fn write(&mut self, reg: Reg, value: Word) {
        self.runtime.registers[reg.index()] = value;
    }

    /// Polls if that is due, and runs a block as machine code if it is hot.
    #[inline(always)]
    fn enter(&mut self, mut block: BlockRef) -> Outcome<Next> {
        if self.fuel < 0 || self.runtime.heap.is_full() {
            if self.is_nested() {
                return Ok(self.unwind_for_poll(block));
            }
            block = self.poll(block)?;
        }
        block.feedback.entries.update(|entries| entries.saturating_add(1));
        // A poll may leave no fuel, to get another at once. Machine code would then come straight back.
        if block.feedback.entries.get() > self.native.threshold
            && (self.fuel >= 0 || self.runtime.options.tuning.collect_always)
        {
            return self.run_native(block);
        }
        Ok(Next::Interpret(block))
    }

    /// Starts on a thunk, for the top of the stack: by its own machine code if it is hot.
    #[inline(always)]
    pub(super) fn evaluate(&mut self, thunk: Word) -> Outcome<Next> {
        let is_hot = BlockRef::of(thunk.header()).is_some_and(|code| self.native.wants_thunks(code));
        if is_hot && let Some(next) = self.force_natively(thunk) {
            return next;
        }
        self.enter_thunk(thunk).map(Next::Enter)
    }

    /// Runs blocks for as long as each leads straight to the next.
    #[inline(always)]
    fn interpret(&mut self, mut block: BlockRef) -> Outcome<Next> {
        loop {
            let Some(body) = block.body() else {
                self.fill(block, true);
                continue;
            };
            block.runs.set(block.runs.get().saturating_add(1));
            if block.runs.get().is_multiple_of(BILLING_PERIOD) {
                self.specializer.note_runs(block, body, BILLING_PERIOD, self.native.is_on());
            }
            self.fuel -= i64::from(body.cost);
            for op in &body.ops {
                self.execute(op).map_err(|fault| self.fail_in(block, fault))?;
            }
            let (value, then) = match &body.exit {
                Exit::Return(value) => return Ok(Next::Return(self.read(value))),
                Exit::Goto(target) => {
                    block = *target;
                    continue;
                }
                Exit::Match { checks, hit, miss } => {
                    let passes = checks.iter().all(|check| check.run(&mut self.runtime.registers, &block.feedback));
                    block = if passes { hit.get() } else { miss.get() };
                    continue;
                }
                // case C xs of { .. C ys -> e .. } = e[xs/ys]
                Exit::Switch { subject, arms, default, span } => {
                    let subject = self.read(subject);
                    block = match Arm::find(arms, subject.tag()) {
                        Some(arm) => {
                            arm.fields.iter().for_each(|&(index, reg)| self.write(reg, subject.slot(index)));
                            arm.block
                        }
                        None => default.ok_or_else(|| self.fail_in(block, self.runtime.no_match(subject, *span)))?,
                    };
                    continue;
                }
                Exit::Eval { value, then } => match block.feedback.note_evaluated(self.read(value)) {
                    thunk if thunk.is_lazy() => {
                        self.save(*then);
                        return self.evaluate(thunk);
                    }
                    value => (value, *then),
                },
                Exit::Compare { prim, args, then, span } => {
                    let (a, b) = (self.read(&args[0]), self.read(&args[1]));
                    block.feedback.compared.note(a, b);
                    let decided = match number::order_of_immediates(a, b) {
                        Some(order) => Some(verdict(*prim, Some(order))),
                        None => self.runtime.compare(*prim, a, b, *span).inspect_err(|_| self.save(*then))?,
                    };
                    let Some(value) = decided else {
                        self.save(*then);
                        return self.compare_fields(*prim, a, b, *span);
                    };
                    (value, *then)
                }
                Exit::Call { callee, args, then, span } => {
                    self.gather(args);
                    self.save(*then);
                    let callee = self.read(callee);
                    block.feedback.note_callee(callee);
                    if block.runs.get() == 1 && !block.is_specialized() {
                        return self.call_from_new_place(callee, *span);
                    }
                    return self.call(callee, *span);
                }
                Exit::Invoke { block, args, then } => {
                    self.gather(args);
                    self.save(*then);
                    self.load_arguments(block.params());
                    return Ok(Next::Enter(*block));
                }
                Exit::Fail { message, span } => {
                    return Err(self.fail_in(block, Fault::of_kind(Failure::Match, &**message, *span)));
                }
            };
            let Some(then) = then else { return Ok(Next::Return(value)) };
            self.write(then.params()[0], value);
            block = then;
        }
    }

    #[inline(always)]
    fn execute(&mut self, op: &Op) -> Outcome<()> {
        match op {
            Op::Alloc(alloc) => {
                let object = self.runtime.heap.reserve(alloc.header);
                object.init_parts(alloc.parts.iter().map(|part| self.read(part)));
                self.write(alloc.dst, object);
            }
            Op::Knot(allocs) => {
                for Alloc { dst, header, .. } in allocs {
                    let object = self.runtime.heap.reserve(*header);
                    self.write(*dst, object);
                }
                for Alloc { dst, parts, .. } in allocs {
                    self.runtime.registers[dst.index()].init_parts(parts.iter().map(|part| self.read(part)));
                }
            }
            Op::Prim { dst, prim, args, span, seen } => {
                let (a, b) = (self.read(&args[0]), self.read(&args[1]));
                seen.note(a, b);
                let result = match number::quick(&mut self.runtime.heap, *prim, a, b) {
                    Some(result) => result,
                    // A result that needs all 64 bits calls for the same code as an operand that does.
                    None if prim.wraps() => self.primitive(*prim, a, b, *span).inspect(|&it| seen.note(it, it))?,
                    None => self.primitive(*prim, a, b, *span)?,
                };
                self.write(*dst, result);
            }
            Op::Access { dst, access, storage, args, span } => {
                let args = [self.read(&args[0]), self.read(&args[1]), self.read(&args[2])];
                let result = self.runtime.access(*access, *storage, args, *span)?;
                self.write(*dst, result);
            }
            Op::Move { dst, value } => self.write(*dst, self.read(value)),
            Op::Update { thunk, value } => {
                let (thunk, value) = (self.read(thunk), self.read(value));
                self.runtime.heap.update(thunk, value);
            }
        }
        Ok(())
    }

    #[inline(always)]
    fn gather(&mut self, args: &[Operand]) {
        self.arguments.clear();
        for arg in args {
            self.arguments.push(self.read(arg));
        }
    }

    #[inline(always)]
    pub(super) fn load_arguments(&mut self, params: &[Reg]) {
        params.iter().zip(&self.arguments).for_each(|(reg, &value)| self.runtime.registers[reg.index()] = value);
    }

    #[inline(always)]
    pub(super) fn save(&mut self, then: Option<BlockRef>) {
        if let Some(then) = then {
            self.stack.push(then, then.params()[1..].iter().map(|reg| self.runtime.registers[reg.index()]));
        }
    }

    /// Updates the thunks that wait for `value`, and loads the first other frame.
    #[inline(always)]
    fn resume(&mut self, value: Word) -> Option<BlockRef> {
        loop {
            let (block, saved) = self.stack.top()?;
            if block == self.runtime.stubs.update {
                self.runtime.heap.update(saved[0], value);
                self.stack.pop(1);
                continue;
            }
            let params = block.params();
            self.runtime.registers[params[0].index()] = value;
            params[1..].iter().zip(saved).for_each(|(reg, &word)| self.runtime.registers[reg.index()] = word);
            self.stack.pop(params.len() - 1);
            return Some(block);
        }
    }

    /// Makes a black hole wait for the next value returned. Two that would wait in a row share one frame, so
    /// that a chain of thunks in tail position runs in constant space.
    #[inline(always)]
    pub(super) fn push_update(&mut self, blackhole: Word) {
        match self.stack.top() {
            Some((block, &[waiting])) if block == self.runtime.stubs.update => {
                self.runtime.heap.update(blackhole, waiting)
            }
            _ => self.stack.push(self.runtime.stubs.update, [blackhole].into_iter()),
        }
    }

    /// Loads the captures of a thunk and drops them from it, so that they can die while it is evaluated.
    #[inline(always)]
    pub(super) fn enter_thunk(&mut self, thunk: Word) -> Outcome<BlockRef> {
        let Some(block) = BlockRef::of(thunk.header()) else { return Err(self.runtime.needs_itself(thunk)) };
        block.params().iter().enumerate().for_each(|(index, &reg)| self.write(reg, thunk.slot(index)));
        thunk.set_header(block.blackhole);
        self.push_update(thunk);
        Ok(block)
    }

    /// Applies a value to `self.arguments`.
    #[inline(always)]
    pub(super) fn call(&mut self, callee: Word, span: Span) -> Outcome<Next> {
        self.call_by(callee, span, Machine::count_own_call)
    }

    #[cold]
    #[inline(never)]
    fn call_from_new_place(&mut self, callee: Word, span: Span) -> Outcome<Next> {
        self.call_by(callee, span, Machine::count_call_from_new_place)
    }

    /// `count` gives the code for a closure that has all its arguments.
    #[inline(always)]
    fn call_by(&mut self, callee: Word, span: Span, count: impl Fn(&mut Self, Word) -> BlockRef) -> Outcome<Next> {
        if callee.kind() != Some(Kind::Closure) {
            return self.call_inert(callee, span);
        }
        let arity = code_of(callee).arity();
        if self.arguments.len() < arity {
            return Ok(Next::Return(self.runtime.apply_partially(callee, &self.arguments)));
        }
        if self.arguments.len() > arity {
            // f xs ys = (f xs) ys
            let applier = self.runtime.applier(self.arguments.len() - arity, span);
            self.stack.push(applier, self.arguments.drain(arity..));
        }
        let block = count(self, callee);
        // (\xs -> e) ys = e[ys/xs]
        let (params, captures) = block.params().split_at(arity);
        self.load_arguments(params);
        captures.iter().enumerate().for_each(|(index, &reg)| self.write(reg, callee.slot(1 + index)));
        Ok(Next::Enter(block))
    }

    #[cold]
    fn compare_fields(&mut self, prim: Prim, a: Word, b: Word, span: Span) -> Outcome<Next> {
        let function = self.runtime.globals.structural(prim);
        self.arguments.clear();
        self.arguments.extend([a, b]);
        self.call(function, span)
    }
}
