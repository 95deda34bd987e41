//! A function with an effect must be called on `IO'World`, or its calls might be shared. Blocks do not say so.

use super::params::{Known, known_functions, spread};
use super::term::{Term, TermId, Tree, VarId};
use crate::lang::core::ConId;

/// What a function's body calls outside its lambdas: each variable, and None for a call on `IO'World`.
fn callees(tree: &Tree, function: &Known, world: ConId) -> Vec<Option<VarId>> {
    let (mut found, mut waiting) = (Vec::new(), tree[function.lambda].children());
    let is_world = |&arg: &TermId| matches!(tree[arg], Term::Con(con, _) if con == world);
    while let Some(term) = waiting.pop() {
        match &tree[term] {
            Term::Lambda(..) => continue,
            Term::Apply(_, args) if args.iter().any(is_world) => found.push(None),
            Term::Apply(callee, _) => found.extend(tree[*callee].variable().map(Some)),
            _ => {}
        }
        waiting.extend(tree[term].children());
    }
    found
}

/// Gives that argument to each function that was made from a block and may have an effect.
pub fn pass_world(tree: &mut Tree, world: ConId) {
    let (known, mut seeds, mut edges) = (known_functions(tree), Vec::new(), Vec::new());
    for function in &known {
        for callee in callees(tree, function, world) {
            match callee {
                Some(callee) => edges.push((callee, function.var)),
                None => seeds.push(function.var),
            }
        }
    }
    let effectful = spread(seeds, edges.into_iter());
    for function in known.iter().filter(|function| effectful.contains(&function.var)) {
        for &term in function.calls.iter().chain([&function.lambda]) {
            let (param, arg) = (tree.fresh(None), tree.add(Term::Con(world, Vec::new()), tree.span(term)));
            match &mut tree[term] {
                Term::Lambda(params, _) => params.push(param),
                Term::Apply(_, args) => args.push(arg),
                _ => {}
            }
        }
    }
}

pub fn has_effects(tree: &Tree, world: ConId) -> bool {
    tree.all().into_iter().any(|term| matches!(tree[term], Term::Con(con, _) if con == world))
}
