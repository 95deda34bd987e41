//! The command line: a thin client of the library.

mod eval;
mod machine;

use clap::{Parser, Subcommand};
use lsm::Error;
use std::io::{self, ErrorKind, Write};
use std::process::ExitCode;
use tracing_subscriber::EnvFilter;

/// The status of a process that SIGINT ended.
const INTERRUPTED: u8 = 130;

/// Runs .lz programs, and specializes them as they run.
#[derive(Parser)]
#[command(version)]
struct Cli {
    /// Log specialization to standard error; twice, collection too (or set RUST_LOG)
    #[arg(short, long, action = clap::ArgAction::Count, global = true)]
    verbose: u8,
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    Eval(eval::Eval),
}

pub fn main() -> ExitCode {
    let cli = Cli::parse();
    let level = ["warn", "info", "debug", "trace"][usize::from(cli.verbose.min(3))];
    let filter = EnvFilter::try_from_default_env().unwrap_or_else(|_| EnvFilter::new(level));
    tracing_subscriber::fmt().with_env_filter(filter).with_writer(io::stderr).with_ansi(false).without_time().init();
    // Without a handler the signal still ends the process.
    let _ = ctrlc::set_handler(|| std::process::exit(INTERRUPTED.into()));
    match cli.command {
        Command::Eval(eval) => eval.run(),
    }
}

/// Tells the user what went wrong, if anything, and gives the status to exit with.
fn report(outcome: Result<(), Error>) -> ExitCode {
    match outcome {
        Ok(()) => ExitCode::SUCCESS,
        Err(Error::Output(why)) if why.kind() == ErrorKind::BrokenPipe => ExitCode::SUCCESS,
        Err(Error::Exit(status)) => ExitCode::from(status as u8),
        Err(Error::Interrupted) => ExitCode::from(INTERRUPTED),
        Err(error) => {
            let _ = writeln!(io::stderr(), "{error}");
            ExitCode::FAILURE
        }
    }
}
