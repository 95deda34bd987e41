//! A session that takes definitions and expressions as they are typed.

use super::{Error, Session};
use crate::lang::Input;

impl Session {
    /// Keeps each top-level value from one evaluation to the next, evaluated and specialized as far as it has been.
    /// Otherwise one that no running code names is collected, and made again when needed.
    pub fn retain_definitions(&mut self) {
        self.machine.retain_globals();
    }

    /// Adds declarations or imports, which shadow older ones; or runs or prints an expression.
    pub fn enter(&mut self, text: &str) -> Result<(), Error> {
        if Input::of(text).is_declarations {
            let scope = self.machine.program.extend(&self.scope, "<input>", &Input::without_let(text));
            self.scope = scope.map_err(|diagnostic| self.source_error(&diagnostic))?;
            return Ok(());
        }
        let outcome = self.expression(text).and_then(|value| self.run(value, &[]));
        self.machine.recover();
        outcome
    }

    /// Every name in scope, sorted.
    pub fn names(&self) -> Vec<String> {
        self.scope.names()
    }
}
