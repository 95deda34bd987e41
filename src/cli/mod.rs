//! The command line: a thin client of the library.

mod check;
mod eval;
mod interrupt;
mod keyboard;
mod machine;
mod normalize;
mod repl;
mod report_file;
mod sample;
mod specialize;
mod streams;

use clap::{CommandFactory, Parser};
use lsm::Error;
use std::io::{self, ErrorKind, Write};
use std::process::ExitCode;
use tracing::Level;
use tracing_subscriber::filter::Targets;
use tracing_subscriber::prelude::*;

const EXAMPLES: &str = "Examples:
  lsm eval Main.hs
  lsm eval program.lz -- first second
  lsm eval -e 'sum [1 .. 100]'
  lsm eval --explain program.lz
  lsm specialize program.lz result
  lsm specialize program.lz f --emit c
  lsm sample programs/frp/ball.lz --dt 0.01 --frames 1000 --svg ball.svg
  lsm";

const COMPLETION_EXAMPLES: &str = "Examples:
  source <(lsm completions bash)
  lsm completions fish > ~/.config/fish/completions/lsm.fish";

/// Runs Haskell and untyped .lz programs, and specializes them as they run.
#[derive(Parser)]
#[command(version, after_help = EXAMPLES)]
struct Cli {
    /// Log specialization to standard error; twice, collection too (or set RUST_LOG)
    #[arg(short, long, action = clap::ArgAction::Count, global = true)]
    verbose: u8,
    #[command(subcommand)]
    command: Option<Command>,
}

#[derive(Parser)]
enum Command {
    Eval(eval::Eval),
    Check(check::Check),
    Repl(repl::Repl),
    Specialize(specialize::Specialize),
    Sample(sample::Sample),
    Normalize(normalize::Normalize),
    /// Print a script that makes a shell complete lsm's commands and flags
    #[command(after_help = COMPLETION_EXAMPLES)]
    Completions {
        /// The shell that will read it
        shell: clap_complete::Shell,
    },
}

pub fn main() -> ExitCode {
    // Under a low `ulimit -s`, one large stack now saves mapping one for each frame, term or compilation.
    stacker::maybe_grow(6 << 20, 8 << 20, run)
}

fn run() -> ExitCode {
    let cli = Cli::parse();
    let level = [Level::WARN, Level::INFO, Level::DEBUG, Level::TRACE][usize::from(cli.verbose.min(3))];
    let asked = std::env::var("RUST_LOG").ok().and_then(|targets| targets.parse().ok());
    let filter = asked.unwrap_or_else(|| Targets::new().with_default(Level::WARN).with_target("lsm", level));
    let log = tracing_subscriber::fmt::layer().with_writer(io::stderr).with_ansi(false).without_time();
    tracing_subscriber::registry().with(log).with(filter).init();
    interrupt::install();
    match cli.command.unwrap_or_else(|| Command::parse_from(["lsm", "repl"])) {
        Command::Eval(eval) => eval.run(),
        Command::Check(check) => report(check.run()),
        Command::Repl(repl) => report(repl.run()),
        Command::Specialize(specialize) => report(specialize.run()),
        Command::Sample(sample) => report(sample.run()),
        Command::Normalize(normalize) => report(normalize.run()),
        Command::Completions { shell } => report(print_completions(shell)),
    }
}

fn print_completions(shell: clap_complete::Shell) -> Result<(), Error> {
    // The generator panics if a write fails, as one to a closed pipe does.
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), "lsm", &mut script);
    io::stdout().write_all(&script).map_err(Error::Output)
}

/// Tells the user what went wrong, if anything, and gives the status to exit with.
fn report(outcome: Result<(), Error>) -> ExitCode {
    match outcome {
        Ok(()) => ExitCode::SUCCESS,
        Err(Error::Output(why)) if why.kind() == ErrorKind::BrokenPipe => ExitCode::SUCCESS,
        Err(Error::Exit(status)) => ExitCode::from(u8::try_from(status).unwrap_or(u8::MAX)),
        Err(Error::Interrupted) => interrupt::die(),
        Err(error) => {
            let _ = writeln!(io::stderr(), "{error}");
            ExitCode::FAILURE
        }
    }
}
