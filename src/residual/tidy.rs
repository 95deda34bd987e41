//! Turns steps back into nested expressions. No rewrite repeats work or changes the order of evaluation, so the
//! tree keeps its results, its failures and its sharing.

use super::fallback::Fallbacks;
use super::functions::{inline_small, merge_equal, merge_wrappers};
use super::params;
use super::term::{Term, TermId, Tree, VarId};
use super::world::{has_effects, pass_world};
use crate::lang::core::ConId;
use crate::lang::prim::Prim;
use hashbrown::HashMap;
use std::rc::Rc;

/// Who will run the tree.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Target {
    /// A lazy evaluator, to which evaluation can be left wherever it would do it next anyway.
    Lazy,
    /// One that may evaluate a `Let` or an argument at once, and so relies on every `Value` in it.
    Eager,
}

pub fn tidy(tree: &mut Tree, target: Target, fallbacks: &Fallbacks, world: ConId) {
    let mut order = Order { target, leading: HashMap::new(), library: &fallbacks.leading };
    merge_wrappers(tree);
    params::simplify(tree);
    pass_world(tree, world);
    for _ in 0..2 {
        inline_lets(tree);
        order.absorb_forces(tree, false);
        drop_kind_tests(tree);
        inline_small(tree);
    }
    inline_lets(tree);
    order.absorb_forces(tree, false);
    // An effect in a lazy binding might be shared.
    if target == Target::Lazy && !has_effects(tree, world) {
        order.find_leading(tree);
        order.absorb_forces(tree, true);
        inline_lets(tree);
    }
    merge_wrappers(tree);
    merge_equal(tree);
}

/// `(kindOf x == 3) `seq` e` is `x `seq` e`. That is what remains of a branch with only one arm left.
fn drop_kind_tests(tree: &mut Tree) {
    let uses = tree.uses();
    for term in tree.all() {
        if let Term::Force(var, test, _) = tree[term]
            && uses[var.index()] == 0
            && let Term::Prim(Prim::Eq, sides) = &tree[test]
            && let (Term::Prim(Prim::Kind, subject), Term::Integer(_)) = (&tree[sides[0]], &tree[sides[1]])
        {
            tree.replace(test, subject[0]);
        }
    }
}

/// Moves each lazy binding to its use if it has just one, outside any lambda, and drops those with none.
fn inline_lets(tree: &mut Tree) {
    let uses = tree.uses();
    // Data and failures hold no work to share, so they may leave the top level for the inside of a lambda.
    let is_data = |&(var, body): &(VarId, TermId)| {
        uses[var.index()] == 1 && (matches!(tree[body], Term::Con(..)) || tree[body].is_failure())
    };
    let mut moving: HashMap<VarId, TermId> = tree.definitions.iter().skip(1).copied().filter(is_data).collect();
    tree.definitions.retain(|definition| !moving.contains_key(&definition.0));
    let under_lambda = used_under_lambda(tree);
    let mut waiting: Vec<TermId> = tree.definitions.iter().map(|definition| definition.1).collect();
    while let Some(term) = waiting.pop() {
        if let Term::Let(group, _) = &mut tree[term] {
            group.retain(|binding| uses[binding.0.index()] > 0);
        }
        let replacement = match &tree[term] {
            Term::Value(var) | Term::Lazy(var) => moving.remove(var),
            Term::Let(group, body) => match group[..] {
                [] => Some(*body),
                [(var, bound)] if uses[var.index()] == 1 && !under_lambda[var.index()] && !tree.is_join(var) => {
                    moving.insert(var, bound);
                    Some(*body)
                }
                _ => None,
            },
            _ => None,
        };
        match replacement {
            Some(replacement) => {
                tree.replace(term, replacement);
                waiting.push(term);
            }
            None => waiting.extend(tree[term].children()),
        }
    }
    tree.prune();
}

/// For each variable, whether a lambda lies between its binding and some use.
fn used_under_lambda(tree: &Tree) -> Vec<bool> {
    let (mut depths, mut under) = (vec![0; tree.variables.len()], vec![false; tree.variables.len()]);
    let mut waiting: Vec<_> = tree.definitions.iter().map(|definition| (definition.1, 0)).collect();
    while let Some((term, depth)) = waiting.pop() {
        let depth = depth + usize::from(matches!(tree[term], Term::Lambda(..)));
        tree[term].binders().into_iter().for_each(|var| depths[var.index()] = depth);
        tree[term].variable().into_iter().for_each(|var| under[var.index()] |= depths[var.index()] != depth);
        waiting.extend(tree[term].children().into_iter().map(|child| (child, depth)));
    }
    under
}

/// What is known of the order of evaluation.
struct Order<'f> {
    target: Target,
    /// For a function, its arity and the parameters that it evaluates before all else, in order.
    leading: HashMap<VarId, (usize, Vec<usize>)>,
    /// The same for some functions of the library.
    library: &'f HashMap<Rc<str>, (usize, Vec<usize>)>,
}

impl Order<'_> {
    /// The variables that a term evaluates, in order, before it does anything else that could fail or loop.
    fn opening<'t>(&'t self, tree: &'t Tree, term: TermId) -> impl Iterator<Item = (TermId, VarId)> + 't {
        let mut waiting = vec![term];
        std::iter::from_fn(move || {
            loop {
                let term = waiting.pop()?;
                let last: Vec<TermId> = match &tree[term] {
                    Term::Value(var) | Term::Lazy(var) => return Some((term, *var)),
                    Term::Let(_, body) if self.target == Target::Lazy => {
                        waiting.push(*body);
                        continue;
                    }
                    Term::Force(_, value, body) => {
                        waiting.extend([*body, *value]);
                        continue;
                    }
                    Term::Prim(_, operands) => operands.clone(),
                    Term::Case(subject, _) => vec![*subject],
                    Term::Apply(function, args) => {
                        let known = match &tree[*function] {
                            Term::Outside(name) => self.library.get(name),
                            other => other.variable().and_then(|var| self.leading.get(&var)),
                        };
                        let leading = known.filter(|known| known.0 <= args.len()).map_or(&[][..], |known| &known.1);
                        [*function].into_iter().chain(leading.iter().map(|&index| args[index])).collect()
                    }
                    value if value.is_value() => continue,
                    _ => Vec::new(),
                };
                waiting = last.into_iter().rev().collect();
            }
        })
    }

    /// The occurrence of a variable, if evaluating it would be the first thing that a term does.
    fn first_use(&self, tree: &Tree, term: TermId, wanted: VarId) -> Option<TermId> {
        let mut opening = self.opening(tree, term);
        let (site, var) = opening.find(|&(site, var)| var == wanted || !tree[site].is_value())?;
        (var == wanted).then_some(site)
    }

    /// Removes each `Force` whose body would begin with that evaluation anyway. One whose variable has several uses
    /// becomes a `Let`, if `shares`.
    fn absorb_forces(&self, tree: &mut Tree, shares: bool) {
        let uses = tree.uses();
        for term in tree.all().into_iter().rev() {
            let Term::Force(var, value, body) = tree[term] else { continue };
            let (forced, count) = (tree[value].variable(), uses[var.index()]);
            match (count, self.first_use(tree, body, forced.filter(|_| count == 0).unwrap_or(var))) {
                _ if tree[value].is_failure() => tree.replace(term, value),
                (0, _) if tree[value].is_value() => tree.replace(term, body),
                (0 | 1, Some(site)) => {
                    tree.replace(site, value);
                    tree.replace(term, body);
                }
                (_, Some(site)) if shares => {
                    tree[site] = Term::Lazy(var);
                    tree[term] = Term::Let(vec![(var, value)], body);
                }
                _ => {}
            }
        }
    }

    /// Callers may from now on leave it to a function to evaluate its leading parameters, so their first uses are
    /// no longer values.
    fn find_leading(&mut self, tree: &mut Tree) {
        for (function, lambda) in tree.bindings().into_iter().rev() {
            let Term::Lambda(params, body) = tree[lambda].clone() else { continue };
            let mut leading = Vec::new();
            for (site, var) in self.opening(tree, body).collect::<Vec<_>>() {
                match params.iter().position(|&param| param == var) {
                    Some(index) if !leading.contains(&index) => {
                        leading.push(index);
                        tree[site] = Term::Lazy(var);
                    }
                    None if !tree[site].is_value() => break,
                    _ => {}
                }
            }
            self.leading.insert(function, (params.len(), leading));
        }
    }
}
