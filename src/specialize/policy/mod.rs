//! What is worth specializing, and for how long. The specializer's thresholds are these, their small multiples, and those
//! of [`Tuning`](crate::runtime::Tuning), which tests push to extremes. None of them changes a result.

pub mod account;
pub mod evict;
pub mod guards;
pub mod ledger;
mod patience;
mod promise;
pub mod schedule;
pub mod tolerance;

use ledger::Ticks;

// Prices. A tick is the time of one reduction in the interpreter.

/// Evaluating one block, copying or comparing one node, or handing one native frame to the interpreter.
pub const STEP: Ticks = Ticks(10);
/// Making a hole or a unit, and collecting it later; also one exit from machine code.
pub const HOLE: Ticks = Ticks(150);
/// Compiling one operation, and the memory that its machine code takes.
pub const COMPILE: Ticks = Ticks(500);
/// What any piece of machine code costs beyond that, in operations.
pub const FUNCTION_SIZE: i64 = 4;
/// How many reductions of ordinary code machine code does in a tick, and how many words it allocates in one.
pub const NATIVE_SPEEDUP: i64 = 8;
/// How many it does if they allocate nothing.
pub const PEAK_SPEEDUP: i64 = 32;

// Rent before you buy.

/// The shortest search, and what closures may cost before the run has paid for any of it.
pub const SHORT_WORK: Ticks = Ticks(STEP.0 * UNROLLED_STEPS as i64);
/// What one lambda may lose before its closures have to earn their units, and what a plain unit may on its holes. The run
/// may lose twice that on all lambdas, and as much on searches. That is too little for a user to notice.
pub const ALLOWANCE: Ticks = Ticks(350_000);
/// What may be lost on the holes of a unit that gains, since one that stops halfway is the worst buy.
pub const OVERDRAFT: Ticks = Ticks(1_500_000);
/// The same where syntax has been seen to recur, since there is far more to gain.
pub const GUEST_OVERDRAFT: Ticks = Ticks(4_000_000);
/// What may be lost beyond that where the guest is an interpreter too. Stopping halfway leaves both in every later step.
pub const TOWER_OVERDRAFT: Ticks = Ticks(4 * GUEST_OVERDRAFT.0);
/// What each object of a guest's syntax adds to its overdraft, since the code for a guest is linear in its size.
pub const SYNTAX: Ticks = Ticks(ALLOWANCE.0 / 2);
/// Beyond those, specializing may take one part in this many of the time that has passed. It is also the debt that
/// one call of a closure works off, so a lambda loses no more than this many ticks a call.
pub const SHARE: i64 = 16;

/// A large guest saves nothing until a whole lap is written, so it may cost twice what the run has taken. If that was
/// too little, it is tried again once the loss is one part in this many. Searches that close in on one get that part too.
pub const GUEST_SHARE: i64 = 4;
/// Code is *plain* if it stands for less than this many times its size in source code. It has found no interpreter to
/// remove, so it is kept small, and nothing is built on it.
pub const GAIN: u64 = 2;

// How much evidence is enough.

/// Versions of one place that differ in small things, such as a tag or a flag. Each more would double the code
/// after it. Also the thunks whose fuel the speculation for one state may take.
pub const FEW: usize = 8;
/// Versions of one place that differ in large things, such as a piece of a constant: more than a guest has places
/// that look alike, so this is a loop over data. Also the cases of one guard, the rules that may be open inside each
/// other, and the size of a small thing, such as a name, or a structure or integer that is worked on ahead of demand.
pub const MANY: usize = 48;
/// The most that one search looks at: versions, shapes, frames, links of a chain, objects of the heap or of a pack. Also
/// the words of its past that a specialized function may keep, so that its body can still be evicted.
pub const ROOM: usize = 256;
/// The most objects of syntax that an opening takes on. More are left to a search, which knows them for a large guest.
pub const MAX_SYNTAX: usize = 2 * ROOM;
/// The steps for which a known loop is unrolled before the watch starts, enough for any lookup in a guest's tables.
/// Closed work that takes longer is left to the machine, which is faster.
pub const UNROLLED_STEPS: u64 = 2_000;
/// The steps that the search for a running loop may take even early in a run: some laps of a large guest loop.
pub const SEARCH_STEPS: u64 = 32_000;
/// The most nodes of a state, which is copied at every branch. No longer block than that is unfolded.
pub const MAX_NODES: usize = 2_000;
