//! The subcommands of `lsm`, run as a user runs them.

mod cli;
#[path = "../command/mod.rs"]
mod command;
mod emit_c;
mod keys;
#[cfg(target_os = "linux")]
mod limits;
mod normalize;
mod profile;
mod repl;
mod residual;
mod sample;
#[cfg(unix)]
mod signals;
#[cfg(target_os = "linux")]
mod terminal;
mod typed;
