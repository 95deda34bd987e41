//! The language: from text to the small core that the machine runs. It knows no heap layout.
//!
//! | stage | job |
//! |---|---|
//! | `syntax` | parses a module |
//! | `names` | declares what it defines, and finds what it uses |
//! | `types` | checks Haskell, and makes its classes dictionaries; `.lz` skips this |
//! | `lower` | removes all sugar, and writes a draft of core |
//! | `simplify` | copies the draft into the [`Program`] |
//! | `fusion` | turns pipelines on ranges and comprehensions into loops |
//! | `strictness` | marks what needs no thunk |

pub mod aging;
pub mod core;
mod draft;
mod fusion;
mod graph;
mod lambda;
mod library;
mod lower;
mod names;
pub mod prim;
mod program;
mod simplify;
mod source;
pub mod strictness;
mod syntax;
#[cfg(test)]
mod tests;
mod tree;
mod types;
mod wording;

pub use lambda::LambdaTerm;
pub use names::scope::Scope;
pub use program::Program;
pub use source::{Diagnostic, Dialect};
pub use syntax::Input;
pub use types::Purpose;

/// Runs one step of a recursive walk, on a new piece of stack if little is left.
pub(crate) fn with_stack<T>(step: impl FnOnce() -> T) -> T {
    const RESERVE: usize = 256 << 10;
    const PIECE: usize = 8 << 20;
    stacker::maybe_grow(RESERVE, PIECE, step)
}
