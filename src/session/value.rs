//! Passing values between Rust and a program.

use super::{Error, Session};
use crate::gc::Word;
use crate::lang::core::Span;
use crate::machine::Machine;
use crate::runtime::Root;
use crate::runtime::primitives::{CELL_BYTES, UNIT, tag};
use num_bigint::BigInt;
use std::rc::Rc;

/// A value in a session's heap, perhaps unevaluated, which it keeps alive. Giving it to another session panics.
///
/// If there was no room to make it within [`max_memory`](crate::Options::max_memory), each use gives [`Error::Limit`].
#[derive(Clone)]
pub struct Value {
    /// With the identity of its session.
    made: Option<(Root, Rc<()>)>,
}

/// The outermost layer of an evaluated value.
#[non_exhaustive]
pub enum Data {
    /// An integer of any size.
    Integer(BigInt),
    /// A double.
    Double(f64),
    /// A character.
    Char(char),
    /// A constructor's name, such as `Just`, `:` or `(,)`, and its fields.
    Constructor(String, Vec<Value>),
    /// A function.
    Function,
}

impl Session {
    pub(crate) fn value(&mut self, word: Word) -> Value {
        Value { made: Some((self.machine.runtime.root(word), self.identity.clone())) }
    }

    /// For a value that has passed [`Session::check_made`].
    pub(crate) fn word(&self, value: &Value) -> Word {
        let Some((root, session)) = &value.made else { return UNIT };
        assert!(Rc::ptr_eq(session, &self.identity), "this value belongs to another session");
        root.get()
    }

    pub(crate) fn check_made<'v>(&self, values: impl IntoIterator<Item = &'v Value>) -> Result<(), Error> {
        if values.into_iter().all(|value| value.made.is_some()) {
            return Ok(());
        }
        Err(self.failure(*self.machine.runtime.out_of_memory(Span::default())))
    }

    /// Makes a value of about this many bytes, if the limit allows. No evaluation is running that would collect.
    fn make(&mut self, bytes: usize, build: impl FnOnce(&mut Session) -> Word) -> Value {
        let fits = |machine: &Machine| {
            machine.live_bytes() + machine.runtime.heap.fresh_bytes() + bytes <= machine.runtime.options.max_memory
        };
        // What matters is whether this value fits, which is asked next.
        let _ = self.machine.make_room();
        let held = Rc::strong_count(&self.identity);
        // Collecting again is of no use until a value has been dropped, or something evaluated.
        if !fits(&self.machine) && self.full_with.is_none_or(|before| held < before) {
            self.machine.collect_all();
        }
        self.full_with = (!fits(&self.machine)).then_some(held);
        if self.full_with.is_some() {
            return Value { made: None };
        }
        let word = build(self);
        self.value(word)
    }

    /// An integer.
    pub fn integer(&mut self, value: impl Into<BigInt>) -> Value {
        let value = value.into();
        self.make(value.bits() as usize / 8, |session| session.machine.runtime.heap.integer(&value))
    }

    /// A double.
    pub fn double(&mut self, value: f64) -> Value {
        self.make(size_of::<f64>(), |session| session.machine.runtime.heap.double(value))
    }

    /// A string.
    pub fn string(&mut self, text: &str) -> Value {
        self.make(text.chars().count() * CELL_BYTES, |session| session.machine.runtime.text(text))
    }

    /// A list.
    pub fn list(&mut self, items: &[Value]) -> Value {
        if self.check_made(items).is_err() {
            return Value { made: None };
        }
        self.make(items.len() * CELL_BYTES, |session| {
            let items: Vec<_> = items.iter().map(|item| session.word(item)).collect();
            session.machine.runtime.list(items.into_iter())
        })
    }

    /// A constructor in the program's scope, applied to all its fields.
    pub fn construct(&mut self, name: &str, fields: &[Value]) -> Result<Value, Error> {
        let constructors = &self.machine.runtime.program.core.constructors;
        let con = self.scope.constructor(name).filter(|con| constructors[con.index()].arity == fields.len());
        let con =
            con.ok_or_else(|| Error::Source(format!("error: no constructor `{name}` has {} fields", fields.len())))?;
        self.check_made(fields)?;
        let value = self.make(size_of::<Word>() * fields.len(), |session| {
            let fields: Vec<_> = fields.iter().map(|field| session.word(field)).collect();
            session.machine.runtime.heap.con(tag(con), &fields)
        });
        self.check_made([&value]).map(|()| value)
    }

    /// Evaluates a value to its outermost layer.
    pub fn force(&mut self, value: &Value) -> Result<Data, Error> {
        self.check_made([value])?;
        let word = self.word(value);
        let word = self.attempt(|machine| machine.force(word))?;
        if let Some(tag) = word.tag() {
            let fields =
                if word.has_fields() { word.parts().map(|field| self.value(field)).collect() } else { Vec::new() };
            return Ok(Data::Constructor(
                self.machine.runtime.program.core.constructors[tag.0 as usize].name.to_string(),
                fields,
            ));
        }
        let atom = word.as_integer().map(Data::Integer).or(word.as_double().map(Data::Double));
        Ok(atom.or(word.as_char().map(Data::Char)).unwrap_or(Data::Function))
    }

    /// Evaluates all of a string.
    pub fn text(&mut self, string: &Value) -> Result<String, Error> {
        self.check_made([string])?;
        let word = self.word(string);
        self.attempt(|machine| super::driver::read_string(machine, word))
    }

    /// A value as `show` writes it.
    pub fn show(&mut self, value: &Value) -> Result<String, Error> {
        self.check_made([value])?;
        let word = self.word(value);
        self.attempt(|machine| {
            let show = machine.runtime.base_function("show");
            let string = machine.apply(show, &[word])?;
            super::driver::read_string(machine, string)
        })
    }
}
