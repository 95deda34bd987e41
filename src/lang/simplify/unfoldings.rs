//! Which definitions are inlined.

use super::copy::Copier;
use super::dictionaries::Dictionaries;
use crate::lang::core::{Expr, ExprId, GlobalId};
use crate::lang::draft::{Definition, Draft, Inlining};
use crate::lang::graph::components;
use crate::lang::prim::Prim;
use hashbrown::HashMap;

/// The most draft nodes in a small function: a test and two calls.
const SMALL: usize = 32;

/// How many unfoldings may lie one inside another. A method can call itself by way of a dictionary.
pub const MAX_DEPTH: u8 = 12;

/// Whether a copy of it repeats no work.
fn is_free(draft: &Draft, dictionaries: &Dictionaries, id: ExprId) -> bool {
    let is_dictionary = |&arg: &ExprId| matches!(draft.expr(arg), &Expr::Global(it) if dictionaries.is_instance(it));
    match draft.expr(id) {
        Expr::Lam { .. } | Expr::Global(_) | Expr::Literal(_) => true,
        Expr::Con(_, fields) => fields.is_empty(),
        Expr::Join { body, .. } => is_free(draft, dictionaries, *body),
        Expr::App(function, args) => matches!(draft.expr(*function), Expr::Global(_)) && args.iter().all(is_dictionary),
        _ => false,
    }
}

/// `p`, if the function is `\xs -> p xs` on so many arguments, as most operators are. A call of it needs no copy.
pub fn primitive(draft: &Draft, function: ExprId, arity: usize) -> Option<Prim> {
    let Expr::Lam { params, body, .. } = draft.expr(function) else { return None };
    let Expr::Join { body, .. } = draft.expr(*body) else { return None };
    let Expr::Prim(prim, operands) = draft.expr(*body) else { return None };
    let is_param = |(&operand, param)| matches!(draft.expr(operand), Expr::Local(local) if local == param);
    (params.len() == arity && operands.len() == arity && operands.iter().zip(params).all(is_param)).then_some(*prim)
}

/// Copies them to `kept`. Leaves out recursive functions, whose inlining would not end.
pub fn choose(
    draft: &Draft,
    kept: &mut Draft,
    copier: &mut Copier,
    dictionaries: &Dictionaries,
    definitions: &[Definition],
) -> Vec<(GlobalId, ExprId)> {
    let mut candidates = Vec::new();
    for definition in definitions {
        let is_forced = definition.inlining == Inlining::Always;
        if is_forced || definition.inlining == Inlining::IfSmall && is_free(draft, dictionaries, definition.body) {
            let before = kept.size();
            let copy = copier.copy(draft, definition.body, kept, None);
            if is_forced || kept.exprs.len() - before.exprs <= SMALL {
                candidates.push(((definition.global, copy), copier.globals.clone()));
            } else {
                kept.truncate(before);
            }
        }
    }
    let positions: HashMap<_, _> = candidates.iter().enumerate().map(|(index, it)| (it.0.0, index)).collect();
    let calls = candidates.iter().map(|it| it.1.iter().filter_map(|global| positions.get(global).copied()).collect());
    let acyclic = components(&Vec::from_iter(calls)).into_iter().filter(|component| !component.is_cyclic);
    acyclic.map(|component| candidates[component.members[0]].0).collect()
}
