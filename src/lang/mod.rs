//! The language: from `.lz` text to the small core that the machine runs. It knows no heap layout.
//!
//! `syntax` parses a module, `lower` turns it into a draft of core, and `simplify` copies the draft into the
//! [`Program`].

pub mod aging;
mod classes;
mod constructors;
pub mod core;
mod draft;
mod graph;
mod lambda;
mod library;
mod lower;
pub mod prim;
mod program;
mod scope;
mod simplify;
mod source;
mod syntax;
#[cfg(test)]
mod tests;
mod wording;

pub use lambda::LambdaTerm;
pub use program::Program;
pub use scope::Scope;
pub use source::Diagnostic;
pub use syntax::Input;

/// Runs one step of a recursive walk, on a new piece of stack if little is left.
pub(crate) fn with_stack<T>(step: impl FnOnce() -> T) -> T {
    const RESERVE: usize = 256 << 10;
    const PIECE: usize = 8 << 20;
    stacker::maybe_grow(RESERVE, PIECE, step)
}
