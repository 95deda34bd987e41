//! `lsm eval`

use super::machine::{MachineFlags, StatsFormat};
use clap::Args;
use lsm::Session;
use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Instant;

/// Run a program's `main`, or an expression
#[derive(Args)]
pub struct Eval {
    /// The program
    #[arg(required_unless_present = "expression")]
    file: Option<PathBuf>,
    /// Run or print this instead of `main`, in the scope of FILE if there is one
    #[arg(short, long = "expr", value_name = "EXPR", allow_hyphen_values = true)]
    expression: Option<String>,
    #[command(flatten)]
    machine: MachineFlags,
    /// End standard error with what the run took
    #[arg(long, value_name = "FORMAT", num_args = 0..=1, require_equals = true, default_missing_value = "text")]
    stats: Option<StatsFormat>,
    /// What `getArgs` gives
    #[arg(last = true)]
    args: Vec<String>,
}

impl Eval {
    pub fn run(self) -> ExitCode {
        let (start, options) = (Instant::now(), self.machine.options());
        let loaded = match &self.file {
            Some(file) => Session::load(file, options),
            None => Session::new(options),
        };
        let mut session = match loaded {
            Ok(session) => session,
            Err(error) => return super::report(Err(error)),
        };
        let status = super::report(match &self.expression {
            Some(text) => session.expression(text).and_then(|value| session.run(value, &self.args)),
            None => session.run_main(&self.args),
        });
        if let Some(format) = self.stats {
            // A short run may have had no full collection to measure its live data.
            session.live_bytes();
            let _ = writeln!(io::stderr(), "{}", format.render(&session.stats(), start.elapsed()));
        }
        status
    }
}
