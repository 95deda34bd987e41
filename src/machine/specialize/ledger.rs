//! Stops specializing where it does not pay. Amounts are in reductions of the interpreter.
//!
//! Each source lambda has an account, and so has the run as a whole. Specializing is charged to both, and each run
//! of specialized code credits them with the reductions that it saved. A closure is specialized at its second call
//! while its accounts are in funds, and after that only once it has been called enough to cover the debt.

use crate::code::{BlockRef, Body, Origin, Unit};
use crate::gc::Word;
use crate::machine::tier::NATIVE_SPEEDUP;
use crate::machine::{Machine, Sharing, code_of};

pub const UNIT_COST: i64 = 100;
pub const HOLE_COST: i64 = 150;
/// For each block evaluated, and each node copied.
pub const STEP_COST: i64 = 10;

/// What one lambda, and all together, may spend before anything is saved.
const ALLOWANCE: i64 = 400_000;
const OVERALL_ALLOWANCE: i64 = 3_000_000;
/// The same for a closure that may be interpreting what it captures. In a tower, each level that has to wait
/// multiplies the cost of specializing the next.
const INTERPRETER_ALLOWANCE: i64 = 4 * ALLOWANCE;
/// Specializing may also take this share of the run's work.
const SHARE_OF_WORK: u64 = 8;
/// Savings beyond this are forgotten, so that one good closure cannot pay for any number of bad ones.
const MAX_BALANCE: i64 = 50 * ALLOWANCE;
/// The credit for each link of a chain replaced, the most links that earn it, and the links from which a lambda counts as a stream.
const GENERATION_CREDIT: i64 = 500;
const CREDITED_GENERATIONS: u32 = 64;
const STREAM_GENERATIONS: u32 = 4;
/// How many times the size of its first links a later one may be.
const MAX_GROWTH: u32 = 4;
/// A debt is written off once the run has done this much work since the last time, and as much as before that.
const PARDON_AFTER: u64 = 10 * ALLOWANCE as u64;
/// What a hole may cost in any case.
const MIN_FUNDS: i64 = 1_000;
/// The calls that a closure needs once an account is overdrawn.
const COLD_PATIENCE: i64 = 256;

#[derive(Default)]
pub struct Ledger {
    overall: i64,
    /// Whether a stream has advanced since the sampler last looked.
    pub streaming: bool,
}

impl Ledger {
    #[inline]
    pub fn credit(&mut self, block: BlockRef, saved: u32) {
        if let Some(unit) = &block.unit {
            self.charge(&unit.origin, -i64::from(saved));
        }
    }

    /// Credits a run in the interpreter. If the code that it replaced is machine code, it may well be a loss.
    #[inline]
    pub fn credit_run(&mut self, block: BlockRef, body: &Body) {
        let Some(unit) = &block.unit else { return };
        let (origin, saved, cost) = (&unit.origin, i64::from(body.saved), i64::from(body.cost));
        if origin.is_compiled.get() && unit.generation.get() == 0 {
            origin.balance.update(|balance| (balance + (saved + cost) / NATIVE_SPEEDUP - cost - 1).min(MAX_BALANCE));
        } else {
            self.charge(origin, -saved);
        }
    }

    #[inline]
    pub fn charge(&mut self, origin: &Origin, cost: i64) {
        origin.balance.set((origin.balance.get() - cost).min(MAX_BALANCE));
        self.overall = (self.overall - cost).min(MAX_BALANCE);
    }

    /// A unit that replaces a chain of its own kind, as a frame of a stream does, spares every later link the walk
    /// down that chain.
    pub fn inherit(&mut self, unit: &Unit, older: &Unit, generation: u32) {
        let before = unit.generation.get();
        if generation <= before {
            return;
        }
        let is_early = generation <= STREAM_GENERATIONS;
        unit.generation.set(generation);
        unit.early_size.set(older.early_size.get().max(if is_early { older.size.get() } else { 0 }));
        // A chain whose links keep growing is copied, not replaced.
        let replaces = older.size.get() <= MAX_GROWTH * unit.early_size.get();
        if replaces {
            let links = generation.min(CREDITED_GENERATIONS) - before.min(CREDITED_GENERATIONS);
            self.charge(&unit.origin, -GENERATION_CREDIT * i64::from(links));
        }
        if !is_early {
            self.streaming |= replaces;
            unit.origin.streams.set(replaces.then_some(unit.maker));
        }
    }

    /// What one hole of a unit on this account may cost. Warming up counts only against new units: a guest that had
    /// to be interpreted from its first compilation on could never earn that back.
    pub fn funds(&self, origin: &Origin, work: u64) -> i64 {
        let share = (work / SHARE_OF_WORK) as i64;
        let balance = origin.balance.get() + origin.warm_up.get();
        let own = balance + 3 * ALLOWANCE + share;
        let overall = self.overall + 2 * OVERALL_ALLOWANCE + share;
        if balance > 0 { own } else { own.min(overall).max(MIN_FUNDS) }
    }

    /// How far the account of `origin` is overdrawn, or that of the run unless `origin` has earned its keep.
    fn debt(&self, origin: &Origin, allowance: i64, work: u64) -> i64 {
        let own = -(origin.balance.get() + allowance);
        let overall = -(self.overall + OVERALL_ALLOWANCE + (work / SHARE_OF_WORK) as i64);
        if origin.balance.get() > 0 { 0 } else { own.max(overall.min(ALLOWANCE)).max(0) }
    }
}

impl Machine {
    /// Decides whether to specialize a closure whose calls have reached the patience of its code.
    #[cold]
    #[inline(never)]
    pub fn review(&mut self, closure: Word, calls: i64) {
        let code = code_of(closure);
        let (origin, now) = (&code.origin, self.work());
        // A stream that has fallen behind cannot earn anything until it is specialized at once again.
        if origin.balance.get() < -ALLOWANCE && now > 2 * origin.pardoned.get() + PARDON_AFTER {
            origin.pardoned.set(now);
            origin.balance.set(0);
            origin.warm_up.set(0);
        }
        let interprets = code.is_guest() || closure.parts().any(|capture| capture.resolved().has_fields());
        let allowance = if interprets { INTERPRETER_ALLOWANCE } else { ALLOWANCE };
        let patience = match (self.options.sharing, self.ledger.debt(origin, allowance, now)) {
            _ if code.origin.effectful.get() => i64::MAX,
            (Sharing::Lazy, _) => i64::MAX,
            (Sharing::Complete, _) => 1,
            // Waiting would have each frame run the last one's code for an unknown step.
            (Sharing::Bounded, 0) if code.origin.streams.get() == Some(code.maker()) => 1,

            (Sharing::Bounded, 0) => self.options.tuning.heat,
            (Sharing::Bounded, debt) => COLD_PATIENCE << (2 * debt / ALLOWANCE).min(24),
        };
        code.patience.set(patience);
        if calls >= patience {
            self.specialize(closure);
        }
    }
}
