//! A session that takes definitions and expressions as they are typed.

use super::{Error, Session};
use crate::lang::{Input, Purpose};
use crate::runtime::primitives::UNIT;

impl Session {
    /// Keeps each top-level value from one evaluation to the next, evaluated and specialized as far as it has been.
    /// Otherwise one that no running code names is collected, and made again when needed.
    pub fn retain_definitions(&mut self) {
        self.machine.runtime.retain_globals();
    }

    /// Adds declarations or imports, which shadow older ones; or prints an expression. An IO action is run, and its
    /// result printed unless that is `()`.
    pub fn enter(&mut self, text: &str) -> Result<(), Error> {
        if Input::of(text).is_declarations {
            let scope = self.machine.runtime.program.extend(&self.scope, "<input>", &Input::without_let(text));
            self.scope = scope.map_err(|diagnostic| self.source_error(&diagnostic))?;
            return Ok(());
        }
        let outcome = self.evaluate(text);
        self.machine.recover();
        outcome
    }

    fn evaluate(&mut self, text: &str) -> Result<(), Error> {
        let value = self.compile(text, Purpose::Entry)?;
        let result = self.perform(value, &[])?;
        if self.scope.is_typed() {
            return Ok(());
        }
        let word = self.word(&result);
        if self.attempt(|machine| machine.force(word))? == UNIT {
            return Ok(());
        }
        let print = self.machine.runtime.program.io_global("print");
        let print = self.machine.runtime.global(print);
        let print = self.value(print);
        let action = self.apply(&print, &[result])?;
        self.run(action, &[])
    }

    /// The most general type of an expression, if the session is Haskell.
    pub fn type_of(&mut self, expression: &str) -> Result<String, Error> {
        self.require_types()?;
        let found = self.machine.runtime.program.type_of(&self.scope, "<expression>", expression);
        found.map_err(|diagnostic| self.source_error(&diagnostic))
    }

    /// The declaration and the instances of a type or class, or the type of a value, if the session is Haskell.
    pub fn info(&mut self, name: &str) -> Result<String, Error> {
        self.require_types()?;
        let found = self.machine.runtime.program.describe(&self.scope, name);
        found.map_err(|diagnostic| self.source_error(&diagnostic))
    }

    fn require_types(&self) -> Result<(), Error> {
        let advice = "error: this session is untyped: load an .hs file, or start `lsm repl --typed`";
        if self.scope.is_typed() { Ok(()) } else { Err(Error::Source(advice.into())) }
    }

    /// Every name in scope, sorted.
    pub fn names(&self) -> Vec<String> {
        self.scope.names()
    }
}
