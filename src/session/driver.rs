//! Runs a program's action, and reads its strings.

use super::{Error, Session};
use crate::code::BlockRef;
use crate::gc::Word;
use crate::lang::core::{ConId, Span};
use crate::machine::Machine;
use crate::runtime::primitives::{NIL, tag};
use crate::runtime::{Fault, Outcome, Root};

/// Gives the result of the action, unevaluated.
pub fn run(session: &mut Session, action: Word, args: &[String]) -> Result<Word, Error> {
    let machine = &mut *session.machine;
    (machine.host.name, machine.host.args) = (session.name.clone(), args.into());
    // The place of `main` takes the blame for what has no other.
    let home = action.kind().and_then(|_| BlockRef::of(action.header())).map_or_else(Span::default, |code| code.span);
    let function = machine.runtime.program.io_global("runMain");
    let function = machine.runtime.global(function);
    let outcome = machine.apply(function, &[action]).and_then(|result| {
        if result.tag() == machine.runtime.effects.pure.tag() {
            Ok(result.slot(0))
        } else {
            Err(machine.conclude(result))
        }
    });
    outcome.map_err(|fault| session.failure(*session.machine.runtime.blame_otherwise(fault, home)))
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
