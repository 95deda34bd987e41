//! Whole programs and what they must print. To add a test, add a file to `tests/programs`, `tests/haskell`,
//! `tests/systems` or `tests/errors`; the module of that name gives the format.

mod api;
#[path = "../command/mod.rs"]
mod command;
mod effects;
mod errors;
mod files;
mod haskell;
mod programs;
mod sizes;
mod systems;
