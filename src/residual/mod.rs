//! Residual programs: specialized code, read back out of the machine.
//!
//! [`explore`] fills every hole that [`flow`] finds a way to, but for those of [`fallback`]. [`graph`] finds where each
//! block belongs, and [`read`] makes one expression tree of them, which [`params`], [`functions`] and [`tidy`] clean
//! up. [`lz`], [`dot`] and [`c`] print it.

pub mod c;
mod declarations;
pub mod dot;
mod entry;
mod explore;
mod fallback;
mod flow;
mod functions;
mod graph;
mod hints;
mod layout;
pub mod lz;
pub mod names;
mod params;
mod read;
mod rewind;
mod term;
mod tidy;
mod world;

pub use term::{Term, TermId, Tree};
pub use tidy::Target;

use crate::gc::Word;
use crate::lang::Diagnostic;
use crate::lang::core::{ConId, Expr, Global, GlobalId, SITE_PARAMETER};
use crate::lang::prim::Prim;
use crate::machine::Machine;
use crate::runtime::Outcome;
use explore::Refusal;
use graph::{Boundary, Outsider};
use hashbrown::HashMap;
use std::collections::BTreeSet;
use std::rc::Rc;

/// The most blocks and constants that a snapshot shows.
const SNAPSHOT_NODES: usize = 400;

/// Evaluates a value and specializes it as far as it goes, within the limits of one evaluation.
pub fn specialize(machine: &mut Machine, root: Word, target: Target) -> Outcome<Result<Tree, Diagnostic>> {
    let start = machine.reductions();
    let root = machine.force(root)?;
    let (steps_before, interrupt) = (machine.reductions() - start, machine.interrupt.clone());
    let mut outside = match library_functions(machine) {
        Ok(functions) => functions,
        Err(diagnostic) => return Ok(Err(diagnostic)),
    };
    // C has no library to call, but it can fail.
    outside.retain(|_, function| target == Target::Lazy || &*function.name == names::spelling(Prim::Error).name);
    let mut boundary = Boundary { outside, enters_thunks: true, max_nodes: usize::MAX, ..Boundary::default() };
    let explored = machine.with_reader(|reader| {
        reader.steps_before = steps_before;
        explore::explore(reader, root, &mut boundary, &interrupt)
    });
    match explored {
        Ok(root) => Ok(tidy_tree(machine, root, &boundary, target)),
        Err(Refusal::TooLarge) => {
            Ok(Err(Diagnostic::new(format!("the residual has more than {} parts", explore::MAX_NODES), None)))
        }
        Err(Refusal::Fault(fault)) => Err(fault),
    }
}

fn tidy_tree(machine: &Machine, root: Word, boundary: &Boundary, target: Target) -> Result<Tree, Diagnostic> {
    let (mut tree, open_thunk) = read::read(machine, root, boundary);
    if let Some(span) = open_thunk {
        return Err(Diagnostic::new("cannot print a value that is handed on while it is being evaluated", Some(span)));
    }
    tidy::tidy(&mut tree, target, &boundary.fallbacks, world(machine));
    // C refuses an effect itself, if it is ever reached.
    let is_effect = |&term: &TermId| matches!(tree[term], Term::Prim(prim, _) if prim.is_effect());
    match tree.all().into_iter().find(is_effect).filter(|_| target == Target::Lazy) {
        Some(effect) => Err(Diagnostic::new("cannot print code that is inside an action", Some(tree.span(effect)))),
        None => Ok(tree),
    }
}

fn world(machine: &Machine) -> ConId {
    machine.runtime.program.base_constructor("IO'World").expect("Lsm.Base declares it")
}

/// A value as it stands. It evaluates, specializes and allocates nothing.
pub fn snapshot(machine: &Machine, root: Word) -> String {
    let mut outside = outsiders(machine, |_, global| Some(global.name.clone()));
    outside.remove(&root);
    let boundary = Boundary { outside, max_nodes: SNAPSHOT_NODES, ..Boundary::default() };
    let (mut tree, _) = read::read(machine, root, &boundary);
    tidy::tidy(&mut tree, Target::Lazy, &boundary.fallbacks, world(machine));
    lz::expression(&tree, &machine.runtime.program.core)
}

/// The library's functions that a program can name: plainly if the Prelude has them, and else with their module.
fn library_functions(machine: &mut Machine) -> Result<HashMap<Word, Outsider>, Diagnostic> {
    let linked = machine.runtime.linked_globals().map(|(id, _)| &machine.runtime.program.core.globals[id.index()]);
    let sources = &machine.runtime.program.sources;
    let from_library = linked.filter(|global| sources.is_library(global.span) && !sources.is_typed(global.span));
    let imports: BTreeSet<String> =
        from_library.map(|global| format!("import qualified {}\n", global.module)).collect();
    let scope = machine.runtime.program.default_scope(crate::lang::Dialect::Untyped)?;
    let scope = machine.runtime.program.extend(&scope, "<imports>", &String::from_iter(imports))?;
    Ok(outsiders(machine, |id, global| {
        let exports = |module: &str| scope.global(&format!("{module}.{}", global.name)) == Some(id);
        let qualified = || exports(&global.module).then(|| format!("{}.{}", global.module, global.name).into());
        if exports(names::PRELUDE) { Some(global.name.clone()) } else { qualified() }
    }))
}

/// The global functions that are given a name.
fn outsiders(machine: &Machine, name: impl Fn(GlobalId, &Global) -> Option<Rc<str>>) -> HashMap<Word, Outsider> {
    let core = &machine.runtime.program.core;
    let outsider = |(id, word): (GlobalId, Word)| {
        let global = &core.globals[id.index()];
        let Expr::Lam { params, .. } = core.expr(global.body) else { return None };
        let takes_site = machine.runtime.program.sources.is_library(global.span)
            && &*core.locals[params[0].index()] == SITE_PARAMETER;
        Some((word, Outsider { name: name(id, global)?, takes_site }))
    };
    machine.runtime.linked_globals().filter_map(outsider).collect()
}
