//! `lsm specialize`

use super::machine::MachineFlags;
use clap::Args;
use lsm::{CType, Emit, Error, ResidualOptions, Session};
use std::io::{self, Write};
use std::path::PathBuf;

const EXAMPLES: &str = "Examples:
  lsm specialize tower.lz 'result 100' --name fib
  lsm specialize shader.lz pixel --emit c --qualifier __device__
  lsm specialize while.lz result --emit c --types int64_t
  lsm specialize while.lz result --emit dot | dot -Tsvg > result.svg";

/// Specialize a function as far as it goes, and print what remains
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Specialize {
    /// The program
    file: PathBuf,
    /// A top-level name, or an expression in the scope of FILE
    #[arg(value_name = "NAME")]
    expression: String,
    /// What to print
    #[arg(long, value_enum, default_value_t)]
    emit: Emit,
    /// What to call the function [default: NAME, or `residual` for an expression]
    #[arg(long)]
    name: Option<String>,
    /// For C: the type of each parameter, with commas between, or one for all [default: double]
    #[arg(long, value_enum, value_delimiter = ',')]
    types: Vec<CType>,
    /// For C: put this before every function, as in __device__
    #[arg(long, value_name = "TEXT")]
    qualifier: Option<String>,
    #[command(flatten)]
    machine: MachineFlags,
}

impl Specialize {
    pub fn run(self) -> Result<(), Error> {
        if self.emit != Emit::C && (!self.types.is_empty() || self.qualifier.is_some()) {
            return Err(Error::Source("error: --types and --qualifier need --emit c".into()));
        }
        let mut options = ResidualOptions::default();
        options.emit = self.emit;
        options.name = self.name;
        options.types = self.types;
        options.qualifier = self.qualifier.unwrap_or_default();
        let text = Session::load(&self.file, self.machine.options())?.residual(&self.expression, &options)?;
        io::stdout().write_all(text.as_bytes()).map_err(Error::Output)
    }
}
