//! The heap: tagged words, bump allocation and a generational copying collector. It knows no syntax.
//!
//! Objects are born in *eden*, move to a *survivor* space at their first collection and to the *old* space at
//! their second. Without that aging, the tail of every lazy list would be promoted and drag the rest after it.
//! A large array is old after its first.
//!
//! Two invariants make the accessors of [`Word`] safe to offer to the rest of the crate:
//!
//! - **Rooted.** A word is held across a collection only in a place that the collection updates. Allocation
//!   never collects, so the places are few: see `machine::collect`.
//! - **Remembered.** Each slot of an old object that points to a young one is in the remembered set. All
//!   mutation that can store a pointer goes through [`Heap::set_slot`].

mod array;
mod copy;
mod heap;
mod object;
mod space;
mod word;

pub use array::{Array, Element, Storage};
pub use copy::{Collector, Generations};
pub use heap::Heap;
pub use object::{CodeAddress, Header, HeaderOrZero, Kind};
pub use word::{Tag, Word};
