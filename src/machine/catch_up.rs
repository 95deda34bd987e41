//! Cheap eagerness after the fact. Machine code keeps an accumulator evaluated only if it gets it evaluated, and the
//! interpreter leaves it a chain of thunks. This computes such a chain, where that can neither fail nor loop.

use super::Machine;
use crate::code::{Arm, BlockRef, CheapRoom, Exit, Op, Operand, Reg};
use crate::gc::Word;
use crate::lang::prim::Prim;
use crate::runtime::number;
use crate::runtime::primitives::verdict;
use smallvec::SmallVec;

/// One hole may be filled for each so many attempts allowed.
const ATTEMPTS_PER_HOLE: u32 = 1 << 13;

enum Attempt {
    Value(Word),
    Needs(Word),
    /// Its code has a hole, since nothing has demanded such a thunk yet.
    Lacks(BlockRef),
}

struct Registers(SmallVec<[(Reg, Word); 16]>);

impl Registers {
    fn read(&self, operand: &Operand) -> Option<Word> {
        let Some(reg) = operand.reg() else { return Some(operand.word().resolved()) };
        self.0.iter().rfind(|binding| binding.0 == reg).map(|binding| binding.1.resolved())
    }
}

impl Machine {
    /// Evaluates what it can of a block's loaded parameters, in this many attempts on thunks for each.
    pub(super) fn catch_up_with(&mut self, block: BlockRef, attempts: u32) {
        block.params().iter().for_each(|reg| self.catch_up(self.runtime.registers[reg.index()], attempts));
    }

    fn catch_up(&mut self, word: Word, attempts: u32) {
        let mut waiting = SmallVec::<[Word; 8]>::from_slice(&[word]);
        let mut holes = attempts / ATTEMPTS_PER_HOLE;
        for _ in 0..attempts {
            let Some(thunk) = waiting.pop().map(Word::resolved) else { return };
            if !thunk.is_lazy() {
                continue;
            }
            match self.attempt(thunk) {
                Some(Attempt::Value(value)) => self.runtime.heap.update(thunk, value),
                Some(Attempt::Needs(other)) => waiting.extend([thunk, other]),
                Some(Attempt::Lacks(hole)) if holes > 0 => {
                    holes -= 1;
                    self.fill(hole, false);
                    waiting.push(thunk);
                }
                _ => return,
            }
        }
    }

    fn short_arithmetic(&mut self, prim: Prim, a: Word, b: Word) -> Option<Word> {
        let is_short = |word: Word| word.as_int().is_some() || word.as_double().is_some();
        let stays_short = is_short(a) && is_short(b) && prim != Prim::ShiftLeft;
        stays_short.then(|| self.runtime.pure_primitive(prim, a, b).ok())?
    }

    /// Runs the code of a thunk for as long as it only computes on numbers, evaluates and branches.
    fn attempt(&mut self, thunk: Word) -> Option<Attempt> {
        let mut block = BlockRef::of(thunk.header())?;
        let mut registers = Registers(block.params().iter().copied().zip(thunk.parts()).collect());
        let mut room = CheapRoom::WHOLE;
        loop {
            let Some(body) = block.body() else { return Some(Attempt::Lacks(block)) };
            room.admit(body)?;
            // The compiler is eager only with code that has run, and on the sorts of value that it has seen.
            block.runs.update(|runs| runs.max(1));
            for op in &body.ops {
                registers.0.push(match op {
                    Op::Move { dst, value } => (*dst, registers.read(value)?),
                    Op::Prim { dst, prim, args: [a, b], seen, .. } => {
                        let (a, b) = (registers.read(a)?, registers.read(b)?);
                        seen.note(a, b);
                        (*dst, self.short_arithmetic(*prim, a, b)?)
                    }
                    _ => return None,
                });
            }
            let value = match &body.exit {
                Exit::Goto(next) => {
                    block = *next;
                    continue;
                }
                Exit::Switch { subject, arms, default, .. } => {
                    let subject = registers.read(subject)?;
                    let arm = Arm::find(arms, subject.tag());
                    let fields = arm.iter().flat_map(|arm| &arm.fields);
                    registers.0.extend(fields.map(|&(index, reg)| (reg, subject.slot(index))));
                    block = arm.map(|arm| arm.block).or(*default)?;
                    continue;
                }
                Exit::Return(value) | Exit::Eval { value, .. } => registers.read(value)?,
                Exit::Compare { prim, args: [a, b], .. } => {
                    let (a, b) = (registers.read(a)?, registers.read(b)?);
                    block.feedback.compared.note(a, b);
                    verdict(*prim, number::order(a, b).ok()?)
                }
                _ => return None,
            };
            match body.exit.then() {
                _ if value.is_lazy() => return Some(Attempt::Needs(value)),
                None => return Some(Attempt::Value(value)),
                Some(then) => {
                    registers.0.push((then.params()[0], value));
                    block = then;
                }
            }
        }
    }
}
