//! Generalization: what a unit forgets so that its code is finite, and how it gets back what it needs again.
//!
//! | file | job |
//! |---|---|
//! | `evidence` | which known parts have decided something |
//! | `compare`, `difference`, `structure` | how far apart two states are, and what they have in common: a pure function |
//! | `versions` | join points, loops and recursion, found at branches on unknowns |
//! | `watch`, `walk` | loops that take no such branch |
//! | `guest`, `values` | the guest's syntax and places; its own counts and data, which are no keys |
//! | `laps` | loops that call-by-need has unrolled into a row of closures |
//! | `links` | which structures are chains |
//! | `packs` | structures that escape with all that is known of them |
//! | `shapes`, `outline`, `promote`, `identity` | remembering what escaped or keeps arriving, and guarding on it when it comes back |
//! | `opening`, `scouting`, `wrapping` | a first call that may be the whole run |
//! | `takeover`, `ownership`, `drift` | loops that are running already |
//! | `syntax`, `index` | guests too large for all that |

pub mod compare;
pub mod difference;
pub mod drift;
pub mod evidence;
pub mod guest;
mod identity;
mod index;
pub mod laps;
mod links;
mod opening;
mod outline;
pub mod ownership;
pub mod packs;
pub mod promote;
mod scouting;
pub mod shapes;
pub mod structure;
pub mod syntax;
pub mod takeover;
mod values;
pub mod versions;
mod walk;
pub mod watch;
pub mod wrapping;
