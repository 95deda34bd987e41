//! Passing values between Rust and a program.

use super::{Error, Session};
use crate::gc::Word;
use crate::machine::primitives::tag;
use crate::machine::{Fault, Root};
use num_bigint::BigInt;
use std::rc::Rc;

/// A value in a session's heap, perhaps unevaluated, which it keeps alive. Giving it to another session panics.
#[derive(Clone)]
pub struct Value {
    root: Root,
    session: Rc<()>,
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
        Value { root: self.machine.root(word), session: self.identity.clone() }
    }

    pub(crate) fn word(&self, value: &Value) -> Word {
        assert!(Rc::ptr_eq(&value.session, &self.identity), "this value belongs to another session");
        value.root.get()
    }

    /// An integer.
    pub fn integer(&mut self, value: impl Into<BigInt>) -> Value {
        let word = self.machine.heap.integer(&value.into());
        self.value(word)
    }

    /// A double.
    pub fn double(&mut self, value: f64) -> Value {
        let word = self.machine.heap.double(value);
        self.value(word)
    }

    /// A string.
    pub fn string(&mut self, text: &str) -> Value {
        let word = self.machine.text(text);
        self.value(word)
    }

    /// A list.
    pub fn list(&mut self, items: &[Value]) -> Value {
        let items: Vec<_> = items.iter().map(|item| self.word(item)).collect();
        let word = self.machine.list(items.into_iter());
        self.value(word)
    }

    /// A constructor in the program's scope, applied to all its fields.
    pub fn construct(&mut self, name: &str, fields: &[Value]) -> Result<Value, Error> {
        let constructors = &self.machine.program.core.constructors;
        let con = self.scope.constructor(name).filter(|con| constructors[con.index()].arity == fields.len());
        let con =
            con.ok_or_else(|| Error::Source(format!("error: no constructor `{name}` has {} fields", fields.len())))?;
        let fields: Vec<_> = fields.iter().map(|field| self.word(field)).collect();
        let word = self.machine.heap.con(tag(con), &fields);
        Ok(self.value(word))
    }

    /// Evaluates a value to its outermost layer.
    pub fn force(&mut self, value: &Value) -> Result<Data, Error> {
        let word = self.word(value);
        let word = self.attempt(|machine| machine.force(word))?;
        if let Some(tag) = word.tag() {
            let fields =
                if word.has_fields() { word.parts().map(|field| self.value(field)).collect() } else { Vec::new() };
            return Ok(Data::Constructor(
                self.machine.program.core.constructors[tag.0 as usize].name.to_string(),
                fields,
            ));
        }
        let atom = word.as_integer().map(Data::Integer).or(word.as_double().map(Data::Double));
        Ok(atom.or(word.as_char().map(Data::Char)).unwrap_or(Data::Function))
    }

    /// Evaluates all of a string.
    pub fn text(&mut self, string: &Value) -> Result<String, Error> {
        let word = self.word(string);
        self.attempt(|machine| super::driver::read_string(machine, word))
    }

    /// A value as `show` writes it.
    pub fn show(&mut self, value: &Value) -> Result<String, Error> {
        let word = self.word(value);
        self.attempt(|machine| {
            let show =
                machine.program.base_global("show").ok_or_else(|| Fault::error("no `show`", Default::default()))?;
            let show = machine.global(show);
            let string = machine.apply(show, &[word])?;
            super::driver::read_string(machine, string)
        })
    }
}
