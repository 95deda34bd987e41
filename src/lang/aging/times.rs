//! What an expression does with a time: which steps it matches, and which it makes.

use super::end_of;
use crate::lang::core::{ConId, Core, Expr, ExprId, LocalId};
use crate::lang::tree::{binders, children, nodes};
use hashbrown::{HashMap, HashSet};
use smallvec::SmallVec;
use std::fmt::Write;

/// The constructors with fields that a variable is matched against, each with new variables for its fields.
pub fn matched(core: &mut Core, root: ExprId, variable: LocalId) -> Vec<(ConId, Vec<LocalId>)> {
    let cons = constructors_matched(core, root, variable);
    let mut fields =
        |con: ConId| (0..core.constructors[con.index()].arity).map(|_| core.fresh_local("x".into())).collect();
    cons.into_iter().map(|con| (con, fields(con))).collect()
}

fn constructors_matched(core: &Core, root: ExprId, variable: LocalId) -> Vec<ConId> {
    let (mut names, mut found) = (vec![variable], Vec::new());
    for id in nodes(core, root) {
        if let Expr::Case { subject, binder, alts, .. } = core.expr(id)
            && matches!(core.expr(*subject), Expr::Local(local) if names.contains(local))
        {
            names.push(*binder);
            found.extend(alts.iter().map(|alt| alt.con).filter(|con| core.constructors[con.index()].arity > 0));
        }
    }
    found.sort_unstable();
    found.dedup();
    found
}

/// The constructors along the last fields of an expression, and what they end in.
pub fn steps(core: &Core, mut id: ExprId) -> (Vec<ExprId>, ExprId) {
    let mut steps = Vec::new();
    while let Expr::Con(_, fields) = core.expr(id)
        && let Some(&last) = fields.last()
    {
        steps.push(std::mem::replace(&mut id, last));
    }
    (steps, id)
}

/// All but the rest, of one of those constructors.
pub fn leading_fields(core: &Core, step: ExprId) -> &[ExprId] {
    if let Expr::Con(_, fields) = core.expr(step) { &fields[..fields.len() - 1] } else { &[] }
}

/// One of those constructors, with the end in place of its rest.
pub fn step_of(core: &mut Core, step: ExprId) -> ExprId {
    let (Expr::Con(con, mut fields), span) = core.exprs[step.index()].clone() else { return step };
    fields.pop();
    fields.push(core.add(Expr::Con(end_of(core, con), SmallVec::new()), span));
    core.add(Expr::Con(con, fields), span)
}

/// What is left of an expression after each `seq` at its start, and the subjects of those.
fn after_seq(core: &Core, mut id: ExprId) -> (ExprId, Vec<ExprId>) {
    let mut subjects = Vec::new();
    while let Expr::Case { subject, alts, default: Some(body), .. } = core.expr(id)
        && alts.is_empty()
    {
        subjects.push(*subject);
        id = *body;
    }
    (id, subjects)
}

/// For a *shift*, `\t -> x (C ys t)`, the variables that `C` evaluates since its fields are strict. The call may come
/// after some `seq`, and `C` must be of a type that has an end.
pub fn shift(core: &Core, lambda: ExprId) -> Option<Vec<LocalId>> {
    let Expr::Lam { params, body, .. } = core.expr(lambda) else { return None };
    let Expr::App(_, args) = core.expr(after_seq(core, *body).0) else { return None };
    let (time, strict) = after_seq(core, *args.last()?);
    let (steps, end) = steps(core, time);
    let has_end = |&step: &ExprId| matches!(core.expr(step), Expr::Con(con, _) if end_of(core, *con) != ConId::UNIT);
    let variable = |id: &ExprId| if let Expr::Local(local) = core.expr(*id) { Some(*local) } else { None };
    let is_time = |id: &ExprId| variable(id) == params.last().copied();
    let is_shift = !steps.is_empty()
        && steps.iter().all(has_end)
        && is_time(&end)
        && nodes(core, *body).into_iter().filter(is_time).count() == 1;
    is_shift.then(|| strict.iter().map(variable).collect())?
}

/// In a copy of the body of a shift, turns each `seq` of a strict field into a name for it.
pub fn assume_evaluated(core: &mut Core, body: ExprId) {
    let call = after_seq(core, body).0;
    let Expr::App(callee, mut args) = core.expr(call).clone() else { return };
    let mut names = Vec::new();
    while let Some(time) = args.last_mut()
        && let Expr::Case { subject, binder, default: Some(rest), .. } = *core.expr(*time)
    {
        names.push((binder, subject));
        *time = rest;
    }
    let span = core.span(call);
    let lazy = core.add(Expr::App(callee, args), span);
    let named = names.into_iter().rfold(lazy, |body, (name, value)| core.add(Expr::Let(name, value, body), span));
    core.exprs[call.index()].0 = core.expr(named).clone();
}

/// For a function that may be from a time to a time, such as one that makes it run faster, the constructor that it
/// both matches and gives. What is applied to its result has to see that, so the two cannot be aged apart.
pub fn rebuilt_step(core: &Core, lambda: ExprId) -> Option<ConId> {
    let Expr::Lam { params, body, .. } = core.expr(lambda) else { return None };
    let cons = constructors_matched(core, *body, params[params.len() - 1]);
    let arms = |id| if let Expr::Case { alts, .. } = core.expr(id) { &alts[..] } else { &[] };
    nodes(core, *body).into_iter().flat_map(arms).find_map(|alt| match core.expr(alt.body) {
        Expr::Con(con, _) if cons.contains(con) => Some(*con),
        _ => None,
    })
}

/// A text that is equal for expressions which differ only in the names of variables, and the free ones in its order.
pub fn canonical(core: &Core, root: ExprId) -> (String, Vec<LocalId>) {
    let (mut text, mut numbers, mut bound, mut free) = (String::new(), HashMap::new(), HashSet::new(), Vec::new());
    for id in nodes(core, root) {
        let mut expr = core.expr(id).clone();
        children(&mut expr).into_iter().for_each(|child| *child = ExprId(0));
        bound.extend(binders(&mut expr).into_iter().map(|local| *local));
        let mut number = |local: &mut LocalId| {
            let next = LocalId(numbers.len() as u32);
            free.extend(Some(*local).filter(|local| !bound.contains(local) && !numbers.contains_key(local)));
            *local = *numbers.entry(*local).or_insert(next);
        };
        match &mut expr {
            Expr::Local(local) => number(local),
            other => binders(other).into_iter().for_each(number),
        }
        let _ = write!(text, "{expr:?}{:?}", core.span(id));
    }
    (text, free)
}
