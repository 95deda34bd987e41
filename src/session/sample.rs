//! Ages a behavior frame by frame.

mod keys;

use super::driver::read_string;
use super::{Error, Session, Value};
use crate::gc::{Tag, Word};
use crate::lang::core::{ConId, Span};
use crate::machine::Machine;
use crate::runtime::primitives::{NIL, tag};
use crate::runtime::{Fault, Outcome};
use keys::Keys;
use num_bigint::BigInt;

/// Stops a tuple that contains itself.
const MAX_PARTS: usize = 10_000;

/// One part of a behavior's value. Nested tuples are flattened into these.
#[derive(Clone, Debug, PartialEq)]
pub enum Part {
    /// An integer of any size.
    Integer(BigInt),
    /// A double.
    Double(f64),
    /// A string or a character. An empty list counts as a string.
    Text(String),
    /// Any other value, as `show` writes it.
    Shown(String),
}

/// A behavior at some frame. It holds no earlier frame.
pub struct Sampler {
    behavior: Value,
    now: Value,
    later: Value,
    dt: f64,
    /// Present if the behavior is interactive.
    keys: Option<Keys>,
    /// How many parts the first frame had.
    width: Option<usize>,
    /// The behavior's definition, to blame for what has no other place.
    home: Span,
}

impl Session {
    /// Starts on the behavior of this top-level name, with `dt` seconds between frames.
    ///
    /// If it is an `Interactive` of module `FRP.Event`, its keys take the place of the session's standard input.
    pub fn sampler(&mut self, name: &str, dt: f64) -> Result<Sampler, Error> {
        let home = self.machine.runtime.program.core.globals[self.find(name)?.index()].span;
        let [now, later] = ["now", "later"].map(|name| self.library_value("FRP", name));
        let definition = self.get(name)?;
        let (behavior, keys) = Keys::connect(self, definition)?;
        let word = self.word(&behavior);
        self.attempt(|machine| match machine.force(word)? {
            function if function.is_closure() => Ok(()),
            other => {
                let found = machine.runtime.describe(other);
                Err(Fault::error(format!("`{name}` is {found}, not a behavior (a function of `Time`)"), home))
            }
        })?;
        Ok(Sampler { behavior, now, later, dt, keys, width: None, home })
    }

    fn library_value(&mut self, module: &str, name: &str) -> Value {
        let global = self.machine.runtime.program.library_global(module, name).expect("the library defines it");
        let word = self.machine.runtime.global(global);
        self.value(word)
    }
}

impl Sampler {
    /// Whether the behavior takes keys.
    pub fn is_interactive(&self) -> bool {
        self.keys.is_some()
    }

    /// Has a key occur in the next step, if the behavior takes keys. Its name, such as `a` or `up`, is one word.
    pub fn press(&mut self, key: &str) {
        if let Some(keys) = &mut self.keys {
            keys.press(key);
        }
    }

    /// The value at the next frame; the first is at time zero. Each has all of `max_steps`, and as many parts as
    /// the first.
    pub fn next_frame(&mut self, session: &mut Session) -> Result<Vec<Part>, Error> {
        if self.width.is_some() {
            if let Some(keys) = &mut self.keys {
                keys.end_step(session)?;
            }
            let dt = session.double(self.dt);
            self.behavior = session.apply(&self.later, &[dt, self.behavior.clone()])?;
        }
        let (now, behavior) = (session.word(&self.now), session.word(&self.behavior));
        session.attempt(|machine| {
            let parts = machine.apply(now, &[behavior]).and_then(|value| flatten(machine, value));
            let parts = parts.map_err(|fault| machine.runtime.blame_otherwise(fault, self.home))?;
            let (first, found) = (*self.width.get_or_insert(parts.len()), parts.len());
            if first != found {
                let message = format!("the number of parts in this behavior's value changed from {first} to {found}");
                return Err(Fault::error(message, self.home));
            }
            Ok(parts)
        })
    }
}

fn flatten(machine: &mut Machine, value: Word) -> Outcome<Vec<Part>> {
    let (mut parts, mut pending, mut count) = (Vec::new(), vec![machine.runtime.root(value)], 1);
    while let Some(next) = pending.pop() {
        let value = machine.force(next.get())?;
        let is_tuple = |tag: Tag| machine.runtime.program.core.constructors[tag.0 as usize].name.starts_with("(,");
        if !value.tag().is_some_and(is_tuple) {
            drop(next);
            parts.push(part(machine, value)?);
            continue;
        }
        count += value.parts().len() - 1;
        if count > MAX_PARTS {
            return Err(Fault::error(format!("a frame may have at most {MAX_PARTS} parts"), Span::default()));
        }
        pending.extend(value.parts().rev().map(|field| machine.runtime.root(field)));
    }
    Ok(parts)
}

fn part(machine: &mut Machine, value: Word) -> Outcome<Part> {
    let atom = value.as_double().map(Part::Double).or_else(|| value.as_integer().map(Part::Integer));
    if let Some(atom) = atom.or_else(|| value.as_char().map(|char| Part::Text(char.into()))) {
        return Ok(atom);
    }
    let root = machine.runtime.root(value);
    let is_string =
        value == NIL || value.tag() == Some(tag(ConId::CONS)) && machine.force(value.slot(0))?.as_char().is_some();
    let value = root.get();
    drop(root);
    if is_string {
        return read_string(machine, value).map(Part::Text);
    }
    let show = machine.runtime.base_function("show");
    let shown = machine.apply(show, &[value])?;
    read_string(machine, shown).map(Part::Shown)
}
