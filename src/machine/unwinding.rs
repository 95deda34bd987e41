//! Leaving machine code. For code that is only missing or wrong, the interpreter runs *nested*, on top of the native
//! frames, and returns to them. For a poll or a failure, which must see the whole stack, they all become its own.

use super::Machine;
use super::interpret::Next;
use crate::code::{BlockRef, Role};
use crate::gc::Word;
use crate::native::abi::{Cause, Destination, SideExit, Slot, UNWINDING};
use crate::runtime::{Fault, Outcome};
use crate::specialize::WarmUp;

/// After an exit, the arguments of this many calls are caught up with.
const AFTERMATH: u8 = 2;

/// Why machine code is unwinding.
pub enum Pending {
    Next(Next),
    Thunk(Word),
    Fault(Box<Fault>),
}

#[derive(Default)]
pub struct Unwinding {
    pending: Option<Pending>,
    /// Frames in the form of the stack, but innermost first.
    pub frames: Vec<Word>,
    /// How many more entries into machine code count as just after it.
    pub aftermath: u8,
    /// Whether every native frame has to go.
    is_total: bool,
    /// How many runs of the interpreter lie on top of native frames.
    nesting: u32,
    /// The count of reductions when machine code last started or went on.
    resumed_at: u64,
}

impl Machine {
    pub(super) fn unwind(&mut self, pending: Pending) -> Word {
        self.unwinding.pending = Some(pending);
        UNWINDING
    }

    /// Unwinds, to go on at a block whose parameters are loaded.
    pub(super) fn unwind_to(&mut self, block: BlockRef) -> Word {
        self.unwind(Pending::Next(if self.fuel < 0 { Next::Enter(block) } else { Next::Interpret(block) }))
    }

    #[inline]
    pub(super) fn is_nested(&self) -> bool {
        self.unwinding.nesting > 0
    }

    #[cold]
    pub(super) fn unwind_for_poll(&mut self, block: BlockRef) -> Next {
        self.unwind(Pending::Next(Next::Enter(block)));
        Next::Unwind
    }

    #[inline]
    pub(super) fn start_native_stretch(&mut self) {
        self.unwinding.resumed_at = self.reductions();
    }

    #[inline]
    pub(super) fn native_stretch(&self) -> u64 {
        self.reductions().saturating_sub(self.unwinding.resumed_at)
    }

    #[inline]
    fn end_native_stretch(&mut self) {
        let reductions = self.native_stretch();
        self.native.counts.reductions += reductions;
        if let Some(Pending::Next(Next::Enter(block) | Next::Interpret(block))) = self.unwinding.pending {
            self.specializer.note_native_run(block, reductions);
        }
    }

    /// What the interpreter does once machine code has given it this.
    #[inline]
    pub(super) fn after_native(&mut self, result: Word) -> Outcome<Next> {
        self.end_native_stretch();
        match result {
            UNWINDING if self.is_nested() => Ok(Next::Unwind),
            UNWINDING => self.finish_unwinding(),
            value => Ok(Next::Return(value)),
        }
    }

    /// Gives the value that a service has left to the interpreter, or else goes on unwinding.
    pub(super) fn nest(&mut self) -> Word {
        let Some(pending) = &self.unwinding.pending else { return UNWINDING };
        self.unwinding.is_total |=
            matches!(pending, Pending::Fault(_)) || !self.has_room() || self.runtime.heap.is_full();
        if self.unwinding.is_total {
            return UNWINDING;
        }
        self.end_native_stretch();
        let floor = self.stack.raise_floor();
        self.unwinding.nesting += 1;
        let outcome = self.finish_unwinding().and_then(|next| self.run(next));
        self.unwinding.nesting -= 1;
        let result = outcome.unwrap_or_else(|fault| self.unwind(Pending::Fault(fault)));
        if result == UNWINDING {
            self.unwinding.is_total = true;
            for (block, saved) in self.stack.frames() {
                self.unwinding.frames.extend(saved.iter().copied().chain([block.frame_word()]));
            }
        }
        self.stack.lower_floor(floor);
        self.start_native_stretch();
        result
    }

    fn finish_unwinding(&mut self) -> Outcome<Next> {
        self.unwinding.is_total = false;
        self.native.counts.exits += 1;
        self.unwinding.aftermath = AFTERMATH;
        let mut frames = std::mem::take(&mut self.unwinding.frames);
        let mut depth = 0;
        while let Some(block) = frames.pop().map(BlockRef::from_frame_word) {
            depth += 1;
            if block.role == Role::Thunk {
                // The thunk was never allocated, but its frame says where a failure is to be blamed.
                let blackhole = self.runtime.heap.object(block.blackhole, []);
                self.push_update(blackhole);
            } else if block == self.runtime.stubs.update {
                self.push_update(frames.pop().expect("an update frame saves its thunk"));
            } else {
                self.stack.push(block, frames.drain(frames.len() + 1 - block.params().len()..));
            }
        }
        self.unwinding.frames = frames;
        let pending = self.unwinding.pending.take().expect("whatever starts unwinding says why");
        let lacking = match pending {
            Pending::Next(Next::Interpret(block)) => Some(block),
            Pending::Thunk(thunk) => BlockRef::of(thunk.header()),
            _ => None,
        };
        lacking.into_iter().for_each(|block| self.specializer.note_warm_up(block, WarmUp::Exit { frames: depth }));
        match pending {
            Pending::Next(next) => Ok(next),
            Pending::Thunk(thunk) => self.enter_thunk(thunk).map(Next::Interpret),
            Pending::Fault(fault) => Err(fault),
        }
    }

    pub(super) fn serve_exit(&mut self, exit: &SideExit) -> Word {
        self.fuel -= exit.owed;
        self.runtime.heap.next += exit.used;
        let (heap, mut arguments) = (&mut self.runtime.heap, self.native.context.words.iter());
        let mut argument = || arguments.next().map_or(0, |word| word.get());
        let mut values = exit.slots.iter().map(|slot| match *slot {
            Slot::Held(held) => held.word(argument(), heap),
            Slot::Immediate(word) => word,
            // SAFETY: the operand is in a body that the running code was made from, and so keeps in place.
            Slot::Constant(address) => unsafe { *(address as *const Word) },
        });
        let resume = exit.resume.as_ref().map(|(destination, cause)| (block_at(destination, &mut values), *cause));
        for (reg, value) in resume.iter().flat_map(|(block, _)| block.params()).zip(&mut values) {
            self.runtime.registers[reg.index()] = value;
        }
        for destination in &exit.frames {
            let block = block_at(destination, &mut values);
            let saved = if block.role == Role::Thunk { 0 } else { block.params().len() - 1 };
            self.unwinding.frames.extend(values.by_ref().take(saved).chain([block.frame_word()]));
        }
        let Some((block, cause)) = resume else { return UNWINDING };
        // SAFETY: an entry outlives its code.
        self.native.note_exit(exit, unsafe { &*exit.entry }, block, cause);
        self.unwind(Pending::Next(if cause == Cause::Poll { Next::Enter(block) } else { Next::Interpret(block) }))
    }
}

fn block_at(destination: &Destination, values: &mut impl Iterator<Item = Word>) -> BlockRef {
    match destination {
        Destination::Block(block) => *block,
        Destination::Arm(blocks) => blocks[&values.next().expect("the row has a slot").bits()],
    }
}
