//! `lsm eval`

use super::machine::{MachineFlags, StatsFormat};
use super::report_file::ReportFile;
use super::streams::{SharedInput, SharedOutput};
use clap::Args;
use lsm::{Error, Session};
use std::io::{self, IsTerminal, Write};
use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Instant;

const EXAMPLES: &str = "Examples:
  lsm eval Main.hs
  lsm eval program.lz -- first second
  lsm eval -e 'take 5 (iterate (* 2) 1)'
  lsm eval program.lz -e 'fib 30' --stats
  lsm eval --explain program.lz
  lsm eval --profile stacks.txt program.lz";

/// Run a program's `main`, or an expression
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Eval {
    /// The program: Haskell if it ends in .hs or .lhs, and else untyped
    #[arg(required_unless_present = "expression")]
    file: Option<PathBuf>,
    /// Run or print this instead of `main`, in the scope of FILE if there is one
    #[arg(short, long = "expr", value_name = "EXPR", allow_hyphen_values = true)]
    expression: Option<String>,
    /// With no FILE, read EXPR as Haskell
    #[arg(long, conflicts_with = "file")]
    typed: bool,
    #[command(flatten)]
    machine: MachineFlags,
    /// End standard error with what the run took
    #[arg(long, value_name = "FORMAT", num_args = 0..=1, require_equals = true, default_missing_value = "text")]
    stats: Option<StatsFormat>,
    /// Report on standard error what specialization removed and what it left
    #[arg(long)]
    explain: bool,
    /// Write folded stacks by source function, for flame graph tools
    #[arg(long, value_name = "OUT")]
    profile: Option<PathBuf>,
    /// What `getArgs` gives
    #[arg(last = true)]
    args: Vec<String>,
}

impl Eval {
    pub fn run(self) -> ExitCode {
        let (start, options) = (Instant::now(), self.machine.options());
        let loaded = match &self.file {
            Some(file) => Session::load(file, options),
            None if self.typed => Session::typed(options),
            None => Session::new(options),
        };
        let mut session = match loaded {
            Ok(session) => session,
            Err(error) => return super::report(Err(error)),
        };
        if !io::stdout().is_terminal() {
            session.set_output(SharedOutput);
        }
        let profile = match self.profile.as_deref().map(ReportFile::open).transpose() {
            Ok(profile) => profile.inspect(|_| session.start_profile()),
            Err(error) => return super::report(Err(error)),
        };
        if self.explain {
            session.start_explanation();
        }
        session.set_input(SharedInput { interrupt: session.interrupt_flag(), is_by_line: false });
        super::interrupt::divert_once(session.interrupt_flag());
        let outcome = match &self.expression {
            Some(text) => session.run_expression(text, &self.args),
            None => session.run_main(&self.args),
        };
        let was_interrupted = matches!(outcome, Err(Error::Interrupted));
        let mut status = super::report(if was_interrupted { Ok(()) } else { outcome });
        if let Some(Err(error)) = profile.map(|file| file.write(&session.finish_profile())) {
            status = super::report(Err(error));
        }
        if self.explain {
            let _ = writeln!(io::stderr(), "{}", session.finish_explanation());
        }
        if let Some(format) = self.stats {
            // A short run may have had no full collection to measure its live data.
            session.live_bytes();
            let _ = writeln!(io::stderr(), "{}", format.render(&session.stats(), start.elapsed()));
        }
        // Its files are flushed, and the system frees the rest faster than it could.
        std::mem::forget(session);
        if was_interrupted { super::interrupt::die() } else { status }
    }
}
