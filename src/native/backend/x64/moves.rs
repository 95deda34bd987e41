//! Moving many values at once, as a jump or a call does. It leaves the flags alone.

use super::convention::{DOUBLE_SCRATCH, SCRATCH};
use super::encode::{Encoder, Operand, Register};
use crate::lang::core::index_type;
use smallvec::SmallVec;

index_type!(/** A word of the frame. */ Slot);

impl From<Slot> for Operand {
    fn from(slot: Slot) -> Operand {
        Operand::at(Register::RSP, 8 * slot.0 as i32)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Location {
    Register(Register),
    Slot(Slot),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Source {
    At(Location),
    Constant(i64),
}

/// No two have the same destination.
pub type Moves = SmallVec<[(Location, Source); 8]>;

impl Encoder {
    pub fn copy(&mut self, to: Location, from: Source) {
        match (to, from) {
            (Location::Register(to), Source::At(Location::Register(from))) => self.load(to, from),
            (Location::Register(to), Source::At(Location::Slot(from))) => self.load(to, from),
            (Location::Register(to), Source::Constant(bits)) => self.load_constant(to, bits),
            (Location::Slot(to), from) => self.write(to.into(), from),
        }
    }

    /// To memory.
    pub fn write(&mut self, to: Operand, from: Source) {
        match from {
            Source::At(Location::Register(from)) => self.store(to, from),
            Source::Constant(bits) if let Ok(short) = bits.try_into() => self.store_constant(to, short),
            _ => {
                self.copy(Location::Register(SCRATCH), from);
                self.store(to, SCRATCH);
            }
        }
    }

    /// As if each source were read before any destination is written.
    pub fn copy_all(&mut self, mut moves: Moves) {
        moves.retain(|&mut (to, from)| from != Source::At(to));
        while !moves.is_empty() {
            let (before, mut next) = (moves.len(), 0);
            while let Some(&(to, from)) = moves.get(next) {
                if moves.iter().any(|other| other.1 == Source::At(to)) {
                    next += 1;
                } else {
                    self.copy(to, from);
                    moves.swap_remove(next);
                }
            }
            // Only cycles are left. One that is opened is finished before the next has to be.
            if moves.len() == before {
                let aside = Location::Register(DOUBLE_SCRATCH);
                self.copy(aside, std::mem::replace(&mut moves[0].1, Source::At(aside)));
            }
        }
    }
}
