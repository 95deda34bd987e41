//! `lsm repl`

mod gather;
mod terminal;

use super::interrupt;
use super::machine::{MachineFlags, StatsFormat};
use super::streams::SharedInput;
use clap::Args;
use gather::Gatherer;
use lsm::{Error, Options, ResidualOptions, Session};
use rustyline::error::ReadlineError;
use std::io::{self, IsTerminal, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};
use terminal::Terminal;

const EXAMPLES: &str = "Examples:
  lsm repl
  lsm repl --typed
  lsm repl programs/frp/spring.lz
  echo 'take 5 (iterate (* 2) 1)' | lsm repl";

const ENTRIES: &str = "Type an expression, a definition or an import. Tab completes, and Ctrl-C stops an evaluation.
A line that stops short goes on until a blank one; so do all lines between :{ and :}.";

/// Try definitions and expressions at a prompt (the default command)
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Repl {
    /// A program to load first
    file: Option<PathBuf>,
    /// With no FILE, read Haskell
    #[arg(long, conflicts_with = "file")]
    typed: bool,
    #[command(flatten)]
    machine: MachineFlags,
}

struct Command {
    name: &'static str,
    /// Empty if it takes none.
    argument: &'static str,
    help: &'static str,
    run: fn(&mut State, &str) -> Result<(), Error>,
}

/// A prefix of a name stands for the first command that has it.
const COMMANDS: &[Command] = &[
    Command { name: ":load", argument: "FILE", help: "Start afresh with this program", run: State::load },
    Command { name: ":reload", argument: "", help: "Load the last file again", run: State::reload },
    Command {
        name: ":stats",
        argument: "",
        help: "Print what has been done since the start or the load",
        run: State::stats,
    },
    Command { name: ":specialize", argument: "EXPR", help: "Print its residual program", run: State::specialize },
    Command {
        name: ":show",
        argument: "NAME",
        help: "Print a value as it stands, evaluating nothing",
        run: State::show,
    },
    Command { name: ":type", argument: "EXPR", help: "Print its type, in Haskell", run: State::type_of },
    Command {
        name: ":info",
        argument: "NAME",
        help: "Print its declaration and instances, in Haskell",
        run: State::info,
    },
    Command { name: ":help", argument: "", help: "Print this", run: State::help },
    Command { name: ":quit", argument: "", help: "Leave (or Ctrl-D)", run: State::quit },
];

struct State {
    session: Session,
    options: Options,
    /// The last file asked for, even if it did not load.
    file: Option<PathBuf>,
    /// The time spent on this session's entries.
    busy: Duration,
    has_quit: bool,
}

fn prepare(mut session: Session) -> Session {
    session.retain_definitions();
    session.set_input(SharedInput { interrupt: session.interrupt_flag(), is_by_line: true });
    session
}

fn say(text: &str) -> Result<(), Error> {
    writeln!(io::stdout(), "{}", text.trim_end()).map_err(Error::Output)
}

/// An operator without its parentheses.
fn bare(name: &str) -> &str {
    name.strip_prefix('(').and_then(|rest| rest.strip_suffix(')')).unwrap_or(name)
}

fn misuse(message: &str) -> Error {
    Error::Source(format!("error: {message}"))
}

/// Prints an error that the prompt survives, as it does all but the loss of its output.
fn survive(outcome: Result<(), Error>) -> Result<(), Error> {
    match outcome {
        Err(fatal @ Error::Output(_)) => return Err(fatal),
        // A terminal has echoed `^C`.
        Err(error @ Error::Interrupted) if io::stderr().is_terminal() => _ = writeln!(io::stderr(), " {error}"),
        Err(error) => _ = writeln!(io::stderr(), "{error}"),
        Ok(()) => {}
    }
    Ok(())
}

impl Repl {
    pub fn run(self) -> Result<(), Error> {
        let options = self.machine.options();
        let session = prepare(if self.typed { Session::typed } else { Session::new }(options.clone())?);
        let mut state = State { session, options, file: self.file, busy: Duration::ZERO, has_quit: false };
        let unreadable = |why| misuse(&format!("cannot read the input: {why}"));
        let mut terminal = Terminal::open().map_err(unreadable)?;
        if terminal.is_interactive {
            say(concat!("lsm ", env!("CARGO_PKG_VERSION"), ". Type :help for help."))?;
        }
        if state.file.is_some() {
            survive(state.reload(""))?;
        }
        let (mut gatherer, mut at_end) = (Gatherer::default(), false);
        while !at_end {
            let prompt = if gatherer.is_waiting() { "...> " } else { "lsm> " };
            let entries = match terminal.read(prompt, || state.session.names()) {
                Ok(typed) => gatherer.add(typed.trim_start_matches('\u{feff}')),
                Err(ReadlineError::Interrupted) => {
                    gatherer = Gatherer::default();
                    continue;
                }
                Err(ReadlineError::Eof) => {
                    at_end = true;
                    gatherer.finish().into_iter().collect()
                }
                Err(why) => return Err(unreadable(why)),
            };
            for entry in entries {
                terminal.remember(&entry);
                survive(state.perform(&entry))?;
                if state.has_quit {
                    return Ok(());
                }
            }
        }
        Ok(())
    }
}

impl State {
    fn perform(&mut self, entry: &str) -> Result<(), Error> {
        interrupt::divert(self.session.interrupt_flag());
        if !entry.starts_with(':') {
            let start = Instant::now();
            let outcome = self.session.enter(entry);
            self.busy += start.elapsed();
            return outcome;
        }
        let (name, argument) = entry.split_once(char::is_whitespace).unwrap_or((entry, ""));
        let wanted = if name == ":?" { ":help" } else { name };
        let command = COMMANDS.iter().find(|command| wanted != ":" && command.name.starts_with(wanted));
        let command = command.ok_or_else(|| misuse(&format!("unknown command `{name}`; :help lists them")))?;
        if command.argument.is_empty() != argument.is_empty() {
            return Err(misuse(&format!("usage: {} {}", command.name, command.argument)));
        }
        (command.run)(self, argument.trim())
    }

    fn load(&mut self, path: &str) -> Result<(), Error> {
        // Completion escapes a space in a name, or quotes the name.
        let unescaped = rustyline::completion::unescape(path.trim_matches('"'), Some('\\'));
        self.file = Some(if Path::new(path).exists() { path.into() } else { unescaped.as_ref().into() });
        self.reload("")
    }

    /// If the file does not load, all stays as it was.
    fn reload(&mut self, _: &str) -> Result<(), Error> {
        let file = self.file.as_ref().ok_or_else(|| misuse("no file has been loaded; use :load FILE"))?;
        self.session = prepare(Session::load(file, self.options.clone())?);
        self.busy = Duration::ZERO;
        say(&format!("loaded {}", file.display()))
    }

    fn stats(&mut self, _: &str) -> Result<(), Error> {
        self.session.live_bytes();
        say(&StatsFormat::Text.render(&self.session.stats(), self.busy))
    }

    fn specialize(&mut self, expression: &str) -> Result<(), Error> {
        say(&self.session.residual(expression, &ResidualOptions::default())?)
    }

    fn show(&mut self, name: &str) -> Result<(), Error> {
        let value = self.session.get(bare(name))?;
        say(&self.session.snapshot(&value))
    }

    fn type_of(&mut self, expression: &str) -> Result<(), Error> {
        say(&format!("{expression} :: {}", self.session.type_of(expression)?))
    }

    fn info(&mut self, name: &str) -> Result<(), Error> {
        say(&self.session.info(bare(name))?)
    }

    fn help(&mut self, _: &str) -> Result<(), Error> {
        let row = |command: &Command| format!("\n  {:<18}{}", [command.name, command.argument].join(" "), command.help);
        say(&format!("{ENTRIES}\n{}", COMMANDS.iter().map(row).collect::<String>()))
    }

    fn quit(&mut self, _: &str) -> Result<(), Error> {
        self.has_quit = true;
        Ok(())
    }
}
