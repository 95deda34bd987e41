//! Residual programs: specialized code, read back out of the machine.
//!
//! [`explore`] fills every hole. [`graph`] finds where each block belongs, and [`read`] makes one expression tree of
//! them, which [`params`] and [`tidy`] clean up. [`lz`], [`dot`] and [`c`] print it.

pub mod c;
mod declarations;
pub mod dot;
mod explore;
mod graph;
mod hints;
mod layout;
pub mod lz;
pub mod names;
mod params;
mod read;
mod term;
mod tidy;

pub use term::Tree;
pub use tidy::Target;

use crate::gc::Word;
use crate::lang::core::{Expr, Global, GlobalId};
use crate::lang::{Diagnostic, Scope};
use crate::machine::Machine;
use graph::{Boundary, Outsider};
use hashbrown::HashMap;

/// The most blocks and constants that a snapshot shows.
const SNAPSHOT_NODES: usize = 400;

/// Specializes an evaluated value as far as it goes. The functions that `prelude` exports are named, not copied.
pub fn specialize(
    machine: &mut Machine,
    root: Word,
    prelude: Option<&Scope>,
    target: Target,
) -> Result<Tree, Diagnostic> {
    let is_exported = |id, global: &Global| {
        prelude.is_some_and(|scope| scope.global(&format!("{}.{}", names::PRELUDE, global.name)) == Some(id))
    };
    let boundary =
        Boundary { outside: outsiders(machine, root, is_exported), enters_thunks: true, max_nodes: usize::MAX };
    explore::explore(machine, root, &boundary).map_err(|_| {
        Diagnostic::new(format!("the residual program has more than {} parts", explore::MAX_NODES), None)
    })?;
    let (mut tree, open_thunk) = read::read(machine, root, &boundary);
    if let Some(span) = open_thunk {
        return Err(Diagnostic::new("cannot print a value that is handed on while it is being evaluated", Some(span)));
    }
    tidy::tidy(&mut tree, target);
    Ok(tree)
}

/// A value as it stands. It evaluates, specializes and allocates nothing.
pub fn snapshot(machine: &Machine, root: Word) -> String {
    let boundary =
        Boundary { outside: outsiders(machine, root, |_, _| true), enters_thunks: false, max_nodes: SNAPSHOT_NODES };
    let (mut tree, _) = read::read(machine, root, &boundary);
    tidy::tidy(&mut tree, Target::Lazy);
    lz::expression(&tree, &machine.program.core)
}

/// The chosen globals that are functions, but for the root.
fn outsiders(machine: &Machine, root: Word, chosen: impl Fn(GlobalId, &Global) -> bool) -> HashMap<Word, Outsider> {
    let core = &machine.program.core;
    let outsider = |(id, word): (GlobalId, Word)| {
        let global = &core.globals[id.index()];
        let Expr::Lam { params, .. } = core.expr(global.body) else { return None };
        let takes_site = machine.program.sources.is_library(global.span) && &*core.locals[params[0].index()] == "site";
        (word != root && chosen(id, global)).then(|| (word, Outsider { name: global.name.clone(), takes_site }))
    };
    machine.linked_globals().filter_map(outsider).collect()
}
