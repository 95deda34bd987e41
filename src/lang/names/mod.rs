//! Names: what a module declares, what its imports bring, and what each use refers to.

mod classes;
pub(super) mod constructors;
pub(super) mod declare;
pub(super) mod fixity;
pub(super) mod locals;
pub(super) mod mentions;
pub(super) mod scope;

use super::source::{Diagnostic, Result};
use super::syntax::ast::{Name, split_qualifier};
use hashbrown::HashSet;

/// In the library, `prim'Add` is a primitive, and `callSite'` the hidden parameter of a function with `HasCallStack`.
pub const PRIMITIVE_PREFIX: &str = "prim'";
pub const CALL_SITE: &str = "callSite'";

/// Refuses a repeated or qualified name among some that are bound together.
pub(super) fn check_binders<'a>(names: impl IntoIterator<Item = Name<'a>>, problem: &str) -> Result<()> {
    let mut seen = HashSet::new();
    for name in names {
        if split_qualifier(name.text).0.is_some() {
            return Err(Diagnostic::at(name.span, format!("the qualified name `{}` cannot be bound", name.text)));
        }
        if !seen.insert(name.text) {
            return Err(Diagnostic::at(name.span, format!("`{}` {problem}", name.text)));
        }
    }
    Ok(())
}
