//! The subcommands of `lsm`, run as a user runs them.

mod cli;
#[path = "../command/mod.rs"]
mod command;
mod emit_c;
mod normalize;
mod profile;
mod repl;
mod residual;
mod sample;
