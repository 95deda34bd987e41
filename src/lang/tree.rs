//! Questions about core expressions. Each variable is bound in one place, so none of them needs a scope.

use super::core::{Core, Expr, ExprId, LabelId, LocalId};

pub fn children(expr: &mut Expr) -> Vec<&mut ExprId> {
    match expr {
        Expr::Local(_) | Expr::Global(_) | Expr::Literal(_) | Expr::Jump(_) | Expr::Fail(_) => Vec::new(),
        Expr::Lam { body, .. } => vec![body],
        Expr::App(callee, args) => [callee].into_iter().chain(args).collect(),
        Expr::Con(_, parts) | Expr::List(parts) | Expr::Prim(_, parts) => parts.iter_mut().collect(),
        Expr::Let(_, first, second) | Expr::Join { target: first, body: second, .. } => vec![first, second],
        Expr::LetRec(bindings, body) => bindings.iter_mut().map(|binding| &mut binding.1).chain([body]).collect(),
        Expr::Case { subject, alts, default, .. } => {
            [subject].into_iter().chain(alts.iter_mut().map(|alt| &mut alt.body)).chain(default).collect()
        }
    }
}

/// The variables that this node itself binds.
pub fn binders(expr: &mut Expr) -> Vec<&mut LocalId> {
    match expr {
        Expr::Lam { params, .. } => params.iter_mut().collect(),
        Expr::Let(local, ..) => vec![local],
        Expr::LetRec(bindings, _) => bindings.iter_mut().map(|binding| &mut binding.0).collect(),
        Expr::Case { binder, alts, .. } => {
            [binder].into_iter().chain(alts.iter_mut().flat_map(|it| &mut it.fields)).collect()
        }
        _ => Vec::new(),
    }
}

/// Parents first.
pub fn nodes(core: &Core, root: ExprId) -> Vec<ExprId> {
    let (mut nodes, mut next) = (vec![root], 0);
    while let Some(&id) = nodes.get(next) {
        core.expr(id).for_each_child(|child| nodes.push(child));
        next += 1;
    }
    nodes
}

/// A new variable of the same name.
pub fn twin(core: &mut Core, local: LocalId) -> LocalId {
    core.fresh_local(core.locals.get(local.index()).cloned().unwrap_or_default())
}

pub fn mentions(core: &Core, root: ExprId, is_sought: impl Fn(LocalId) -> bool) -> bool {
    nodes(core, root).into_iter().any(|id| matches!(core.expr(id), Expr::Local(local) if is_sought(*local)))
}

pub fn free_labels(core: &Core, root: ExprId) -> Vec<LabelId> {
    let (mut bound, mut free) = (Vec::new(), Vec::new());
    for id in nodes(core, root) {
        match core.expr(id) {
            Expr::Join { label, .. } => bound.push(*label),
            Expr::Jump(label) if !bound.contains(label) => free.push(*label),
            _ => {}
        }
    }
    free
}
