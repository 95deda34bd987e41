//! Code: blocks of register operations. Source programs and specialized ones have this same form, so the
//! interpreter, the specializer and the native tier each read one language.
//!
//! A [`Block`] names all its live registers as `params`, runs straight through its [`Op`]s and leaves by one
//! [`Exit`]. So the machine can stop, collect or change tiers at the start of any block, and a stack frame is
//! just a block with the values of its parameters: it keeps alive only what that code can still read.

mod block;
mod builder;
mod eagerness;
mod feedback;
mod idempotence;
mod listing;
mod lookup;
mod op;

pub use block::{Block, BlockRef, Body, Derived, Lambda, Origin, Role, Store, blackhole_span};
pub use builder::Builder;
pub use eagerness::CheapRoom;
pub use feedback::{Feedback, Laziness, STREAK, Seen, Sorts, Tally};
pub use lookup::{Lookup, Outcome};
pub use op::{Access, Alloc, Arm, Check, Exit, Expect, Op, Operand, Reg};
