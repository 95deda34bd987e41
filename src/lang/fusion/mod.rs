//! A pipeline that starts at a range, a comprehension or a list that is written out becomes loops, with no list between
//! its stages:
//!
//! `sum [f i | i <- [a .. c], p i] = let go i s = if i <= c then go (i + 1) (if p i then s + f i else s) else s in go a 0`
//!
//! Only lists that have no name go, so nothing that was shared is lost. All is evaluated in the order that it was.

mod invariants;
mod loops;
mod stages;
mod writer;

use super::core::{Core, Expr, GlobalId, RulePattern};
use super::source::Sources;
use hashbrown::HashSet;
use writer::Writer;

/// Rewrites the bodies of these globals.
pub fn fuse(core: &mut Core, sources: &Sources, globals: &[GlobalId]) {
    let (ruled, numbers) = (&functions_in_rules(core), &mut HashSet::new());
    let mut names = Vec::from_iter(globals.iter().map(|global| core.globals[global.index()].name.clone()));
    // Each expression, with the position of the name of the function around it.
    let mut pending = Vec::from_iter(globals.iter().map(|global| core.globals[global.index()].body).zip(0..));
    while let Some((id, mut name)) = pending.pop() {
        match core.expr(id) {
            Expr::Lam { name: own, .. } => {
                name = names.len();
                names.push(own.clone());
            }
            Expr::App(callee, _) if !matches!(core.expr(*callee), Expr::Global(_)) => {}
            Expr::App(..) | Expr::LetRec(..) => {
                Writer { span: core.span(id), core, sources, ruled, numbers, name: names[name].clone() }.rewrite(id);
            }
            _ => {}
        }
        core.expr(id).for_each_child(|child| {
            if !matches!(core.expr(child), Expr::Local(_) | Expr::Global(_) | Expr::Literal(_)) {
                pending.push((child, name));
            }
        });
    }
}

fn functions_in_rules(core: &Core) -> Vec<GlobalId> {
    let mut found = Vec::from_iter(core.rules.iter().map(|rule| rule.head));
    let mut pending = Vec::from_iter(core.rules.iter().flat_map(|rule| &rule.args));
    while let Some(pattern) = pending.pop() {
        if let RulePattern::Call(function, _) = pattern {
            found.push(*function);
        }
        if let RulePattern::Call(_, parts) | RulePattern::Con(_, parts) = pattern {
            pending.extend(parts);
        }
    }
    found
}
