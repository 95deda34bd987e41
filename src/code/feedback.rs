//! What the interpreter notes about a block for the native tier, and the way into the block's machine code.

use super::block::BlockRef;
use crate::gc::{HeaderOrZero, Word};
use std::cell::{Cell, OnceCell};

/// The calls in a row that must be alike before the next is guessed to be.
pub const STREAK: u8 = 100;

/// The sorts of value that an operand has had, as a set.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Sorts(u8);

impl Sorts {
    pub const NONE: Sorts = Sorts(0);
    pub const INT: Sorts = Sorts(1);
    pub const DOUBLE: Sorts = Sorts(2);
    pub const CHAR: Sorts = Sorts(4);
    pub const OTHER: Sorts = Sorts(8);
    /// Boxed integers that fit in 64 bits: with a sign, and only without one.
    pub const SIGNED: Sorts = Sorts(16);
    pub const UNSIGNED: Sorts = Sorts(32);
    pub const WORD: Sorts = Sorts(Sorts::INT.0 | Sorts::SIGNED.0 | Sorts::UNSIGNED.0);
    pub const NUMBER: Sorts = Sorts(Sorts::INT.0 | Sorts::DOUBLE.0);

    #[inline]
    pub fn of(value: Word) -> Sorts {
        match value {
            _ if value.as_int().is_some() => Sorts::INT,
            _ if value.as_double().is_some() => Sorts::DOUBLE,
            _ if value.as_char().is_some() => Sorts::CHAR,
            _ => value.with_digits(Sorts::of_digits).unwrap_or(Sorts::OTHER),
        }
    }

    fn of_digits(negative: bool, digits: &[u64]) -> Sorts {
        match *digits {
            [digit] if digit - u64::from(negative) < 1 << 63 => Sorts::SIGNED,
            [_] if !negative => Sorts::UNSIGNED,
            _ => Sorts::OTHER,
        }
    }

    pub fn among(self, other: Sorts) -> Sorts {
        Sorts(self.0 & other.0)
    }

    pub fn with(self, other: Sorts) -> Sorts {
        Sorts(self.0 | other.0)
    }

    pub fn includes(self, other: Sorts) -> bool {
        self.0 & other.0 == other.0
    }
}

/// The sorts that the two operands of one operation have had.
#[derive(Debug, Default)]
pub struct Seen(Cell<[u8; 2]>);

impl Seen {
    #[inline(always)]
    pub fn note(&self, a: Word, b: Word) {
        let ints = a.bits() & b.bits() & 1 == 1;
        let (a, b) = if ints { (Sorts::INT, Sorts::INT) } else { (Sorts::of(a), Sorts::of(b)) };
        self.0.update(|[first, second]| [first | a.0, second | b.0]);
    }

    pub fn sorts(&self) -> [Sorts; 2] {
        self.0.get().map(Sorts)
    }

    /// How many there are for both together. It only grows.
    pub fn count(&self) -> u32 {
        u16::from_ne_bytes(self.0.get()).count_ones()
    }
}

/// The most that an evaluation has had to do.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Laziness {
    #[default]
    Value,
    Indirection,
    Thunk,
}

/// What machine code has done with a block, if it was asked to count.
#[derive(Default)]
pub struct Tally {
    pub runs: Cell<u64>,
    /// The thunks that it has allocated outside knots. It does without many.
    pub thunks: Cell<u64>,
}

/// Machine code reads `code`, `arity` and `shortcut`.
#[derive(Default)]
pub struct Feedback {
    /// The machine code that takes a closure or thunk of this block, or zero.
    pub code: Cell<usize>,
    /// How many arguments that code takes. Zero if there is none, so that one test covers both.
    pub arity: Cell<u32>,
    /// For a function, the header of a thunk that takes its captures and a step to its transition.
    pub shortcut: Cell<HeaderOrZero>,
    /// How often the interpreter has come here by a call, a loop or a return.
    pub entries: Cell<u32>,
    /// Its place in the native tier's table, if it has one.
    pub compiled: Cell<Option<slotmap::DefaultKey>>,
    /// Weak: the code of the closure that the exit last called, and how many calls in a row went there.
    pub callee: Cell<Option<BlockRef>>,
    pub streak: Cell<u8>,
    /// Weak: the last callee that had a [`STREAK`].
    pub usual_callee: Cell<Option<BlockRef>>,
    /// How many calls in a row went to closures of the last callee's arity.
    pub arity_streak: Cell<u8>,
    /// The code of its last partial application, which lives for ever.
    pub adapter: Cell<Option<BlockRef>>,
    /// How often machine code was dropped because a guess about this block kept failing.
    pub misguesses: Cell<u8>,
    /// How many blocks have machine code with a copy of it, if paths meet there.
    pub rejoined: Cell<u8>,
    /// How many pieces of machine code it has been inlined into.
    pub copies: Cell<u8>,
    /// The operands of the comparison that it ends with.
    pub compared: Seen,
    /// What the evaluation or the guard that it ends with has met.
    pub laziness: Cell<Laziness>,
    pub tally: OnceCell<Box<Tally>>,
}

impl Feedback {
    /// The code that `shortcut` names.
    #[inline]
    pub fn shortcut(&self) -> Option<BlockRef> {
        self.shortcut.get().get().and_then(BlockRef::of)
    }

    /// Notes a word that is about to be evaluated, and gives it resolved.
    #[inline(always)]
    pub fn note_evaluated(&self, word: Word) -> Word {
        if !word.is_lazy() {
            return word;
        }
        let resolved = word.resolved();
        self.laziness.update(|seen| if resolved.is_lazy() { Laziness::Thunk } else { seen.max(Laziness::Indirection) });
        resolved
    }

    #[inline(always)]
    pub fn note_callee(&self, callee: Word) {
        let code = callee.is_closure().then(|| BlockRef::of(callee.header())).flatten();
        let last = self.callee.replace(code);
        let extend = |streak: &Cell<u8>, same| streak.set(if same { streak.get().saturating_add(1) } else { 1 });
        extend(&self.streak, last == code);
        if self.streak.get() == STREAK {
            self.usual_callee.set(code);
        }
        extend(&self.arity_streak, last == code || last.map(|it| it.arity()) == code.map(|it| it.arity()));
    }
}
