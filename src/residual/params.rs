//! A block takes every live register as a parameter. This keeps those that a person would have written.

use super::term::{Term, TermId, Tree, VarId};
use hashbrown::{HashMap, HashSet};

/// The search for invariant parameters needs about a round for each level of nested loops.
const MAX_ROUNDS: usize = 100;

/// A function that is only ever called, and with all its arguments.
pub struct Known {
    pub var: VarId,
    pub lambda: TermId,
    pub calls: Vec<TermId>,
}

/// A parameter of a known function, and what each call passes for it.
struct Param {
    var: VarId,
    function: VarId,
    args: Vec<TermId>,
}

pub fn simplify(tree: &mut Tree) {
    let known = known_functions(tree);
    let params = params(tree, &known);
    mark_evaluated(tree, &params);
    name_after_arguments(tree, &params);
    let invariant = invariant(tree, &params);
    tree.rename(&invariant);
    drop_unused(tree, &known, &params);
    for term in tree.all().into_iter().rev() {
        join_to_value(tree, term, &known);
    }
}

pub fn known_functions(tree: &Tree) -> Vec<Known> {
    let uses = tree.uses();
    let mut calls: HashMap<VarId, Vec<TermId>> = HashMap::new();
    for term in tree.all() {
        if let Term::Apply(function, _) = tree[term] {
            tree[function].variable().into_iter().for_each(|var| calls.entry(var).or_default().push(term));
        }
    }
    let known = |(var, lambda): (VarId, TermId)| {
        let Term::Lambda(params, _) = &tree[lambda] else { return None };
        let saturates = |&call: &TermId| matches!(&tree[call], Term::Apply(_, args) if args.len() == params.len());
        let calls = calls.remove(&var).filter(|calls| calls.len() == uses[var.index()] && calls.iter().all(saturates));
        Some(Known { var, lambda, calls: calls? })
    };
    let mut known: Vec<Known> = tree.bindings().into_iter().skip(1).filter_map(known).collect();
    known.sort_by_key(|function| function.var);
    known
}

fn params(tree: &Tree, known: &[Known]) -> Vec<Param> {
    let mut params = Vec::new();
    for function in known {
        let calls: Vec<_> = function.calls.iter().map(|&call| tree[call].children()).collect();
        for (index, var) in tree[function.lambda].binders().into_iter().enumerate() {
            params.push(Param {
                var,
                function: function.var,
                args: calls.iter().map(|call| call[1 + index]).collect(),
            });
        }
    }
    params
}

/// Grows a set of variables along edges, each from a member to one that must then be a member too.
pub fn spread(mut waiting: Vec<VarId>, edges: impl Iterator<Item = (VarId, VarId)>) -> HashSet<VarId> {
    let mut targets: HashMap<VarId, Vec<VarId>> = HashMap::new();
    edges.for_each(|(from, to)| targets.entry(from).or_default().push(to));
    let mut members = HashSet::new();
    while let Some(var) = waiting.pop() {
        members.insert(var);
        waiting.extend(targets.remove(&var).unwrap_or_default());
    }
    members
}

/// Finds the parameters that only ever receive values.
fn mark_evaluated(tree: &mut Tree, params: &[Param]) {
    let all: HashSet<VarId> = params.iter().map(|param| param.var).collect();
    let (mut lazy, mut edges) = (Vec::new(), Vec::new());
    for (param, arg) in params.iter().flat_map(|param| param.args.iter().map(|&arg| (param.var, arg))) {
        match &tree[arg] {
            Term::Lazy(passed) if all.contains(passed) => edges.push((*passed, param)),
            other => lazy.extend((!other.is_value()).then_some(param)),
        }
    }
    let lazy = spread(lazy, edges.into_iter());
    for term in tree.all() {
        match tree[term] {
            Term::Lazy(var) if all.contains(&var) && !lazy.contains(&var) => tree[term] = Term::Value(var),
            _ => {}
        }
    }
}

fn name_after_arguments(tree: &mut Tree, params: &[Param]) {
    for param in params.iter().chain(params) {
        let name = |&arg: &TermId| tree.variables[tree[arg].variable()?.index()].name.clone();
        tree.suggest(param.var, param.args.iter().find_map(name));
    }
}

/// The parameters of join points that always receive one variable from outside, each with that variable.
fn invariant(tree: &Tree, params: &[Param]) -> HashMap<VarId, VarId> {
    let binders = tree.all().into_iter().flat_map(|term| tree[term].binders());
    let position: HashMap<VarId, usize> = binders.zip(1..).collect();
    let params: Vec<_> = params.iter().filter(|param| tree.is_join(param.function)).collect();
    // A parameter stands for nothing yet, for another variable, or for itself.
    let mut meanings: HashMap<VarId, Option<VarId>> = params.iter().map(|param| (param.var, None)).collect();
    for _ in 0..MAX_ROUNDS {
        let mut changed = false;
        for param in &params {
            let mut passed = param.args.iter().filter_map(|&arg| match tree[arg].variable() {
                Some(var) if var == param.var => None,
                Some(var) => meanings.get(&var).copied().unwrap_or(Some(var)),
                None => Some(param.var),
            });
            // What a call can mention, and is bound before the function, is in scope at the function.
            let is_outside = |var: VarId| position.get(&var) < position.get(&param.function);
            let meaning = passed
                .next()
                .map(|first| if is_outside(first) && passed.all(|other| other == first) { first } else { param.var });
            changed |= meanings.insert(param.var, meaning) != Some(meaning);
        }
        if !changed {
            return meanings.into_iter().filter_map(|(var, same)| Some((var, same.filter(|&to| to != var)?))).collect();
        }
    }
    HashMap::new()
}

/// Drops the parameters that are at most passed on to others that are dropped.
fn drop_unused(tree: &mut Tree, known: &[Known], params: &[Param]) {
    let mut uses = tree.uses();
    let mut edges = Vec::new();
    for param in params {
        edges.extend(param.args.iter().filter_map(|&arg| Some((param.var, tree[arg].variable()?))));
    }
    edges.iter().for_each(|(_, passed)| uses[passed.index()] -= 1);
    let read = params.iter().map(|param| param.var).filter(|var| uses[var.index()] > 0).collect();
    let needed = spread(read, edges.into_iter());
    for function in known {
        let kept: Vec<bool> = tree[function.lambda].binders().iter().map(|var| needed.contains(var)).collect();
        for &term in function.calls.iter().chain([&function.lambda]) {
            let mut kept = kept.iter();
            match &mut tree[term] {
                Term::Lambda(params, _) => params.retain(|_| kept.next() == Some(&true)),
                Term::Apply(_, args) => args.retain(|_| kept.next() == Some(&true)),
                _ => {}
            }
        }
    }
}

/// `let j x = rest in if c then j a else j b` becomes `let !x = if c then a else b in rest`.
fn join_to_value(tree: &mut Tree, term: TermId, known: &[Known]) -> Option<()> {
    let Term::Let(group, body) = &tree[term] else { return None };
    let (&[(join, lambda)], body) = (&group[..], *body) else { return None };
    let Term::Lambda(params, rest) = &tree[lambda] else { return None };
    let (&[param], rest, true) = (&params[..], *rest, tree.is_join(join)) else { return None };
    let (mut jumps, mut inner, mut waiting) = (Vec::new(), HashSet::new(), vec![body]);
    while let Some(tail) = waiting.pop() {
        match &tree[tail] {
            Term::Let(group, body) => {
                for &(var, lambda) in group.iter().filter(|binding| tree.is_join(binding.0)) {
                    inner.insert(var);
                    waiting.extend(tree[lambda].children());
                }
                waiting.push(*body);
            }
            Term::Force(_, _, body) => waiting.push(*body),
            Term::Case(_, alts) => waiting.extend(alts.iter().map(|alt| alt.body)),
            Term::Apply(function, args) => match tree[*function].variable()? {
                var if var == join && tree[args[0]].is_value() => jumps.push((tail, args[0])),
                var if inner.contains(&var) => {}
                _ => return None,
            },
            failure if failure.is_failure() => {}
            _ => return None,
        }
    }
    let function = &known[known.binary_search_by_key(&join, |function| function.var).ok()?];
    (function.calls.len() == jumps.len()).then(|| {
        jumps.into_iter().for_each(|(jump, arg)| tree.replace(jump, arg));
        tree[term] = Term::Force(param, body, rest);
    })
}
