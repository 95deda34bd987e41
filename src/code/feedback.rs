//! What the interpreter notes about a block for the native tier, and the way into the block's machine code.

use super::block::BlockRef;
use super::op::Reg;
use crate::gc::Word;
use std::cell::Cell;

/// The sorts of value that an operand has had, as a set.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Sorts(u8);

impl Sorts {
    pub const NONE: Sorts = Sorts(0);
    pub const INT: Sorts = Sorts(1);
    pub const DOUBLE: Sorts = Sorts(2);
    pub const CHAR: Sorts = Sorts(4);
    pub const OTHER: Sorts = Sorts(8);

    #[inline]
    pub fn of(value: Word) -> Sorts {
        match value {
            _ if value.as_int().is_some() => Sorts::INT,
            _ if value.as_double().is_some() => Sorts::DOUBLE,
            _ if value.as_char().is_some() => Sorts::CHAR,
            _ => Sorts::OTHER,
        }
    }

    pub fn includes(self, other: Sorts) -> bool {
        self.0 & other.0 == other.0
    }
}

/// An operation of a block whose operands are watched. Two may share a site, which only makes both look more varied.
#[derive(Clone, Copy)]
pub struct Site(usize);

const SITES: usize = 16;

impl Site {
    pub const EXIT: Site = Site(0);

    #[inline]
    pub fn of(dst: Reg) -> Site {
        Site(dst.index() % SITES)
    }
}

/// Machine code reads `code` and `arity`.
#[derive(Default)]
#[repr(C)]
pub struct Feedback {
    /// The machine code that takes a closure or thunk of this block, or zero.
    pub code: Cell<usize>,
    /// How many arguments that code takes. Zero if there is none, so that one test covers both.
    pub arity: Cell<u32>,
    /// How often the interpreter has come here by a call, a loop or a return.
    pub entries: Cell<u32>,
    /// Its place in the native tier's table, if it has one.
    pub compiled: Cell<Option<slotmap::DefaultKey>>,
    /// Weak: the code of the closure that the exit last called, and how many calls in a row went there.
    pub callee: Cell<Option<BlockRef>>,
    pub streak: Cell<u32>,
    /// How often machine code was dropped because a guess about this block kept failing.
    pub misguesses: Cell<u8>,
    /// How many pieces of machine code it has been inlined into.
    pub copies: Cell<u8>,
    operands: [Cell<u8>; SITES],
}

impl Feedback {
    #[inline(always)]
    pub fn note_operands(&self, site: Site, a: Word, b: Word) {
        let ints = a.bits() & b.bits() & 1 == 1;
        let (a, b) = if ints { (Sorts::INT, Sorts::INT) } else { (Sorts::of(a), Sorts::of(b)) };
        self.operands[site.0].update(|seen| seen | a.0 | b.0 << 4);
    }

    pub fn operands(&self, site: Site) -> [Sorts; 2] {
        let seen = self.operands[site.0].get();
        [Sorts(seen & 15), Sorts(seen >> 4)]
    }

    #[inline(always)]
    pub fn note_callee(&self, callee: Word) {
        let code = callee.is_closure().then(|| BlockRef::of(callee.header())).flatten();
        let same = self.callee.replace(code) == code;
        self.streak.set(if same { self.streak.get().saturating_add(1) } else { 1 });
    }
}
