//! Pure lambda terms.

use super::{Error, Session};
use std::path::Path;

impl Session {
    /// Reads a `.lam` file as one term, or as one for each line, and computes their beta normal forms in turn.
    pub fn normalize<'s>(
        &'s mut self,
        path: &Path,
        each_line: bool,
    ) -> Result<impl Iterator<Item = Result<String, Error>> + use<'s>, Error> {
        let terms = self.machine.runtime.program.lambda_terms(path, each_line);
        let terms = terms.map_err(|diagnostic| self.source_error(&diagnostic))?;
        Ok(terms.into_iter().map(|term| self.attempt(|machine| machine.normalize(&term))))
    }
}
