//! The `data` declarations that a residual program needs.
//!
//! A type that is declared again has the same constructors. So that gives values that show, match and compare as
//! before, even if the type is private to the library.

use super::names::{infix, prefix};
use super::term::{Term, Tree};
use crate::lang::Program;
use crate::lang::core::{ConId, Constructor, Core, TypeId};
use std::collections::BTreeSet;

/// The types to declare, oldest first.
pub fn needed(tree: &Tree, program: &Program) -> Vec<TypeId> {
    let core = &program.core;
    let mut types = BTreeSet::new();
    for term in tree.all() {
        let mut mention = |con: ConId| types.extend(&core.constructors[con.index()].types);
        match &tree[term] {
            Term::Con(con, _) => mention(*con),
            Term::Case(_, alts) => alts.iter().filter_map(|alt| alt.con).for_each(mention),
            _ => {}
        }
    }
    types.retain(|id: &TypeId| !core.types[id.index()].is_reversing());
    let (standard, own): (Vec<TypeId>, Vec<TypeId>) =
        types.into_iter().partition(|id| core.types[id.index()].is_standard());
    // A declaration hides the Prelude's constructors of the same name, so then theirs are declared again.
    let hides = |name: &str| constructors(core, &own).any(|other| &*other.name == name);
    let hidden = standard.into_iter().filter(|&id| constructors(core, &[id]).any(|con| hides(&con.name)));
    hidden.chain(own.iter().copied()).collect()
}

pub fn constructors<'c>(core: &'c Core, types: &'c [TypeId]) -> impl Iterator<Item = &'c Constructor> {
    types.iter().flat_map(|id| &core.types[id.index()].constructors).map(|con| &core.constructors[con.index()])
}

/// The declarations, a line each. There are no types to recover, so every field is an `a`.
pub fn lines(core: &Core, types: &[TypeId]) -> Vec<String> {
    let mut lines = Vec::new();
    for con in constructors(core, types) {
        let fixity = con.infix.map(|precedence| format!("infix {precedence} {}", infix(&con.name)));
        lines.extend(fixity.filter(|line| !lines.contains(line)));
    }
    for &id in types {
        let alternatives: Vec<String> = constructors(core, &[id]).map(alternative).collect();
        let param = if constructors(core, &[id]).any(|con| con.arity > 0) { " a" } else { "" };
        lines.push(format!("data {}{param} = {}", prefix(&core.types[id.index()].name), alternatives.join(" | ")));
    }
    lines
}

fn alternative(con: &Constructor) -> String {
    let labels: Vec<String> = con.labels.iter().map(|label| format!("{} :: a", prefix(label))).collect();
    match con.infix {
        _ if !labels.is_empty() => format!("{} {{ {} }}", prefix(&con.name), labels.join(", ")),
        Some(_) => format!("a {} a", infix(&con.name)),
        None => prefix(&con.name) + &" a".repeat(con.arity),
    }
}
