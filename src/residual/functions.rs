//! Removes the functions that say nothing: wrappers, duplicates, and those no longer than a call.

use super::term::{Term, TermId, Tree, VarId};
use hashbrown::HashMap;

/// The most terms in a body that is copied to each call.
const SMALL: usize = 3;

/// Replaces each call of a function whose body is one variable or one operation.
pub fn inline_small(tree: &mut Tree) {
    let is_simple = |term: &TermId| match &tree[*term] {
        Term::Prim(..) => true,
        other => other.children().is_empty(),
    };
    let small = |(var, lambda): (VarId, TermId)| {
        let Term::Lambda(params, body) = &tree[lambda] else { return None };
        let parts = tree[*body].children();
        let is_small =
            parts.len() < SMALL && is_simple(body) && parts.iter().all(|&part| tree[part].children().is_empty());
        is_small.then(|| (var, (params.clone(), *body)))
    };
    let small: HashMap<VarId, (Vec<VarId>, TermId)> = tree.bindings().into_iter().filter_map(small).collect();
    for call in tree.all() {
        let Term::Apply(function, args) = tree[call].clone() else { continue };
        let Some((params, body)) = tree[function].variable().and_then(|var| small.get(&var)) else { continue };
        if args.len() != params.len() || !args.iter().all(|&arg| tree[arg].children().is_empty()) {
            continue;
        }
        let substitute = |tree: &Tree, term: TermId| {
            let arg = params.iter().position(|&param| Some(param) == tree[term].variable()).map(|at| &tree[args[at]]);
            match (&tree[term], arg) {
                (Term::Value(_), Some(Term::Lazy(var))) => Term::Value(*var),
                (own, arg) => arg.unwrap_or(own).clone(),
            }
        };
        tree[call] = match tree[*body].clone() {
            Term::Prim(prim, operands) => {
                let copy = |operand| tree.add(substitute(tree, operand), tree.span(operand));
                Term::Prim(prim, operands.into_iter().map(copy).collect())
            }
            _ => substitute(tree, *body),
        };
    }
}

/// Keeps one of each set of top-level functions that differ only in the names of their variables.
pub fn merge_equal(tree: &mut Tree) {
    let (mut first, mut renaming) = (HashMap::new(), HashMap::new());
    for &(var, body) in tree.definitions.iter().filter(|definition| matches!(tree[definition.1], Term::Lambda(..))) {
        let original = *first.entry(shape(tree, body)).or_insert(var);
        renaming.extend((original != var).then_some((var, original)));
    }
    tree.rename(&renaming);
    tree.prune();
}

/// A text that two terms share only if they are the same but for the names that they bind.
fn shape(tree: &Tree, root: TermId) -> String {
    let mut numbers = HashMap::new();
    let describe = |term: TermId| {
        tree[term].binders().into_iter().for_each(|var| _ = numbers.insert(var, numbers.len()));
        let label = match &tree[term] {
            Term::Value(var) if numbers.contains_key(var) => format!("value {}", numbers[var]),
            Term::Lazy(var) if numbers.contains_key(var) => format!("lazy {}", numbers[var]),
            Term::Con(con, _) => format!("{con:?}"),
            Term::Prim(prim, _) => format!("{prim:?}"),
            Term::Case(_, alts) => format!("{:?}", alts.iter().map(|alt| alt.con).collect::<Vec<_>>()),
            Term::Lambda(params, _) => format!("lambda {}", params.len()),
            Term::Apply(..) => "apply".into(),
            Term::Let(..) => "let".into(),
            Term::Force(..) => "force".into(),
            leaf => format!("{leaf:?}"),
        };
        format!("{label}/{};", tree[term].children().len())
    };
    tree.below(root).into_iter().map(describe).collect()
}

/// Where `f x y = g x y`, gives `f` the body of `g` and drops `g`.
pub fn merge_wrappers(tree: &mut Tree) {
    let mut positions: HashMap<VarId, usize> =
        tree.definitions.iter().map(|definition| definition.0).zip(0..).collect();
    let mut renaming = HashMap::new();
    for index in 0..tree.definitions.len() {
        let (wrapper, body) = tree.definitions[index];
        while let Some(inner) = wrapped(tree, body).filter(|_| positions.contains_key(&wrapper)) {
            let inner = std::iter::successors(Some(inner), |var| renaming.get(var).copied()).last().unwrap_or(inner);
            let Some(&position) = positions.get(&inner).filter(|&&position| position != index) else { break };
            let definition = tree.definitions[position].1;
            let (outer_params, params) = (tree[body].binders(), tree[definition].binders());
            if !matches!(tree[definition], Term::Lambda(..)) || params.len() != outer_params.len() {
                break;
            }
            if position < index {
                positions.remove(&wrapper);
                renaming.insert(wrapper, inner);
                break;
            }
            for (outer, param) in outer_params.into_iter().zip(params) {
                let name = tree.variables[outer.index()].name.clone();
                let inner_name = std::mem::replace(&mut tree.variables[param.index()].name, name);
                tree.suggest(param, inner_name);
            }
            tree.replace(body, definition);
            positions.remove(&inner);
            renaming.insert(inner, wrapper);
        }
    }
    tree.definitions.retain(|definition| positions.contains_key(&definition.0));
    tree.rename(&renaming);
    tree.prune();
}

/// The `g` of `\x y -> g x y`.
fn wrapped(tree: &Tree, term: TermId) -> Option<VarId> {
    let Term::Lambda(params, body) = &tree[term] else { return None };
    let Term::Apply(function, args) = &tree[*body] else { return None };
    let passes_on = args.iter().map(|&arg| tree[arg].variable()).eq(params.iter().copied().map(Some));
    tree[*function].variable().filter(|_| passes_on)
}
