//! Runs IO actions, which to the machine are only data: see `IO` in `Lsm.Base`.

use super::{Error, Session};
use crate::gc::{Tag, Word};
use crate::lang::core::{ConId, Span};
use crate::machine::Machine;
use crate::runtime::primitives::{NIL, UNIT, tag, truth};
use crate::runtime::{Fault, Outcome, Root};
use std::env;
use std::fs::{File, OpenOptions};
use std::io::{self, BufWriter, Read, Write};
use std::path::Path;

#[derive(Clone, Copy)]
enum Action {
    Pure,
    Bind,
    Then,
    Write,
    Flush,
    Arguments,
    Exit,
    Environment,
    ProgramName,
    ReadLine,
    ReadChar,
    AtEnd,
    ReadFile,
    WriteFile,
    AppendFile,
}

const ACTIONS: [(&str, Action); 15] = [
    ("IO'Pure", Action::Pure),
    ("IO'Bind", Action::Bind),
    ("IO'Then", Action::Then),
    ("IO'Write", Action::Write),
    ("IO'Flush", Action::Flush),
    ("IO'Arguments", Action::Arguments),
    ("IO'Exit", Action::Exit),
    ("IO'Environment", Action::Environment),
    ("IO'ProgramName", Action::ProgramName),
    ("IO'ReadLine", Action::ReadLine),
    ("IO'ReadChar", Action::ReadChar),
    ("IO'AtEnd", Action::AtEnd),
    ("IO'ReadFile", Action::ReadFile),
    ("IO'WriteFile", Action::WriteFile),
    ("IO'AppendFile", Action::AppendFile),
];

enum Stop {
    Fault(Box<Fault>),
    Other(Error),
}

impl From<Box<Fault>> for Stop {
    fn from(fault: Box<Fault>) -> Stop {
        Stop::Fault(fault)
    }
}

struct Driver<'a> {
    machine: &'a mut Machine,
    actions: Vec<(Tag, Action)>,
    name: &'a str,
    args: &'a [String],
    /// What follows the current action, as a list in the heap: `(True, function)` for `>>=`, `(False, action)` for `>>`.
    waiting: Root,
    /// The place of `main`, to blame for what has no other.
    home: Span,
}

/// Gives the result of the action, unevaluated.
pub fn run(session: &mut Session, action: Word, args: &[String]) -> Result<Word, Error> {
    let machine = &mut *session.machine;
    let known = |&(name, action): &(&str, Action)| Some((tag(machine.runtime.program.base_constructor(name)?), action));
    let actions = ACTIONS.iter().filter_map(known).collect();
    let home = action
        .kind()
        .and_then(|_| crate::code::BlockRef::of(action.header()))
        .map_or_else(Span::default, |code| code.span);
    let waiting = machine.runtime.root(NIL);
    Driver { machine, actions, name: &session.name, args, waiting, home }.run(action).map_err(|stop| match stop {
        Stop::Other(error) => error,
        Stop::Fault(fault) => session.failure(*session.machine.runtime.blame_otherwise(fault, home)),
    })
}

impl Driver<'_> {
    fn classify(&self, value: Word) -> Option<Action> {
        self.actions.iter().find(|known| Some(known.0) == value.tag()).map(|known| known.1)
    }

    fn run(&mut self, main: Word) -> Result<Word, Stop> {
        let mut action = self.machine.force(main)?;
        if let (None, Some(print)) = (self.classify(action), self.machine.runtime.program.base_global("print")) {
            let print = self.machine.runtime.global(print);
            action = self.machine.apply(print, &[action])?;
        }
        let current = self.machine.runtime.root(NIL);
        loop {
            current.set(action);
            self.machine.step_outside()?;
            action = current.get();
            // An action must not keep alive the text that it writes.
            current.set(NIL);
            let Some(kind) = self.classify(action) else {
                let message = format!("expected an IO action, but found {}", self.machine.runtime.describe(action));
                return Err(Fault::error(message, self.home).into());
            };
            if let Action::Bind | Action::Then = kind {
                let next = self
                    .machine
                    .runtime
                    .heap
                    .con(tag(ConId::PAIR), &[truth(matches!(kind, Action::Bind)), action.slot(1)]);
                self.waiting.set(self.machine.runtime.heap.con(tag(ConId::CONS), &[next, self.waiting.get()]));
                action = self.machine.force(action.slot(0))?;
                continue;
            }
            let result = self.perform(kind, action)?;
            let waiting = self.waiting.get();
            if waiting == NIL {
                return Ok(result);
            }
            self.waiting.set(waiting.slot(1));
            let (takes_result, next) = (waiting.slot(0).slot(0) == truth(true), waiting.slot(0).slot(1));
            action = if takes_result { self.machine.apply(next, &[result])? } else { self.machine.force(next)? };
        }
    }

    fn perform(&mut self, kind: Action, action: Word) -> Result<Word, Stop> {
        // Each field has its own root, so that a long string can die as it is written.
        let parts = if action.has_fields() {
            action.parts().map(|part| self.machine.runtime.root(part)).collect()
        } else {
            Vec::new()
        };
        let parts: Vec<Root> = parts;
        let unwritable = |why| Stop::Other(Error::Output(why));
        Ok(match kind {
            Action::Pure | Action::Bind | Action::Then => parts[0].get(),
            Action::Write => {
                let to_errors = self.integer(&parts[0])? == 2;
                if to_errors {
                    self.machine.host.output.flush().map_err(unwritable)?;
                }
                while let Some(char) = next_char(self.machine, &parts[1])? {
                    let host = &mut self.machine.host;
                    let stream = if to_errors { &mut host.errors } else { &mut host.output };
                    stream.write_all(char.encode_utf8(&mut [0; 4]).as_bytes()).map_err(unwritable)?;
                }
                UNIT
            }
            Action::Flush => self.machine.host.output.flush().map(|()| UNIT).map_err(unwritable)?,
            Action::Arguments => {
                let args: Vec<_> = self.args.iter().map(|arg| self.machine.runtime.text(arg)).collect();
                self.machine.runtime.list(args.into_iter())
            }
            Action::Environment => {
                let entries = env::vars_os().map(|(name, value)| {
                    let parts = [name, value].map(|part| self.machine.runtime.text(&part.to_string_lossy()));
                    self.machine.runtime.heap.con(tag(ConId::PAIR), &parts)
                });
                let entries: Vec<_> = entries.collect();
                self.machine.runtime.list(entries.into_iter())
            }
            Action::ProgramName => {
                self.machine.runtime.text(&Path::new(self.name).file_name().unwrap_or_default().to_string_lossy())
            }
            Action::Exit => {
                let status = self.integer(&parts[0])?.clamp(i32::MIN.into(), i32::MAX.into());
                return Err(Stop::Other(Error::Exit(status as i32)));
            }
            Action::AtEnd => {
                truth(self.machine.host.at_end().map_err(|why| self.machine.unreadable_input(why, self.home))?)
            }
            Action::ReadLine => {
                let site = Span::from_site(self.integer(&parts[0])?);
                let line = self.input(self.machine.runtime.max_text() + 1, "getLine", site)?;
                self.check_length(line.len(), site)?;
                self.machine.runtime.text(line.lines().next().unwrap_or_default())
            }
            Action::ReadChar => {
                let site = Span::from_site(self.integer(&parts[0])?);
                Word::char(self.input(1, "getChar", site)?.chars().next().unwrap_or_default())
            }
            Action::ReadFile => {
                let site = Span::from_site(self.integer(&parts[0])?);
                let (path, mut bytes) = (read_string(self.machine, parts[1].get())?, Vec::new());
                let failed = |why| refusal(&format!("cannot read {path}"), why, site);
                let file = File::open(&path).map_err(failed)?;
                file.take(self.machine.runtime.max_text() as u64 + 1).read_to_end(&mut bytes).map_err(failed)?;
                self.check_length(bytes.len(), site)?;
                self.machine.runtime.text(&io::read_to_string(&bytes[..]).map_err(failed)?)
            }
            Action::WriteFile | Action::AppendFile => {
                let site = Span::from_site(self.integer(&parts[0])?);
                let path = read_string(self.machine, parts[1].get())?;
                let failed = |why| refusal(&format!("cannot write {path}"), why, site);
                let append = matches!(kind, Action::AppendFile);
                let file = OpenOptions::new().write(true).create(true).append(append).truncate(!append).open(&path);
                let mut file = BufWriter::new(file.map_err(failed)?);
                while let Some(char) = next_char(self.machine, &parts[2])? {
                    write!(file, "{char}").map_err(failed)?;
                }
                file.flush().map(|()| UNIT).map_err(failed)?
            }
        })
    }

    /// At least one character of standard input, and at most a line.
    fn input(&mut self, max_bytes: usize, function: &str, site: Span) -> Outcome<String> {
        let text = self.machine.host.read_line(max_bytes).map_err(|why| self.machine.unreadable_input(why, site))?;
        if text.is_empty() { Err(Fault::error(format!("{function}: the input has ended"), site)) } else { Ok(text) }
    }

    fn check_length(&self, bytes: usize, site: Span) -> Outcome<()> {
        if bytes > self.machine.runtime.max_text() { Err(self.machine.runtime.out_of_memory(site)) } else { Ok(()) }
    }

    fn integer(&mut self, field: &Root) -> Outcome<i64> {
        let value = self.machine.force(field.get())?;
        let mistake = || {
            Fault::error(format!("expected an integer, but found {}", self.machine.runtime.describe(value)), self.home)
        };
        value.as_int().ok_or_else(mistake)
    }
}

fn refusal(what: &str, why: io::Error, site: Span) -> Box<Fault> {
    Fault::error(format!("{what}: {why}"), site)
}

/// Takes the first character off a string.
fn next_char(machine: &mut Machine, string: &Root) -> Outcome<Option<char>> {
    machine.step_outside()?;
    let cell = machine.force(string.get())?;
    if cell == NIL {
        return Ok(None);
    }
    if cell.tag() != Some(tag(ConId::CONS)) {
        return Err(Fault::error(
            format!("expected a string, but found {}", machine.runtime.describe(cell)),
            Span::default(),
        ));
    }
    string.set(cell.slot(1));
    let item = machine.force(cell.slot(0))?;
    let mistake = || format!("expected a string, but found a list with {} in it", machine.runtime.describe(item));
    item.as_char().map(Some).ok_or_else(|| Fault::error(mistake(), Span::default()))
}

pub fn read_string(machine: &mut Machine, string: Word) -> Outcome<String> {
    let (rest, mut text) = (machine.runtime.root(string), String::new());
    while let Some(char) = next_char(machine, &rest)? {
        if text.len() > machine.runtime.options.max_memory {
            return Err(machine.runtime.out_of_memory(Span::default()));
        }
        text.push(char);
    }
    Ok(text)
}
