//! Brings a time that is used under an inner lambda, as in `map (\b -> b t) bs`, to the last argument of a call:
//!
//! ```text
//! g (\x -> e) ys               = letrec h zs = body of g, with e for the calls of its parameter in h ys
//! letrec h zs = e[t] in h ys   = letrec h zs t = e[t] in h ys t
//! ```
//!
//! Then `h ys` is a behavior like any other. Both rules rewrite a copy in place, and leave it spoilt if they fail.

use super::copy::Copier;
use crate::lang::core::{Core, Expr, ExprId, Exprs, GlobalId, LocalId};
use crate::lang::tree;

pub fn lift(core: &mut Core, root: ExprId, time: LocalId) -> Option<()> {
    for id in tree::nodes(core, root) {
        if let Expr::App(callee, args) = core.expr(id).clone()
            && let Expr::Global(global) = *core.expr(callee)
            && let Some(at) = args.iter().position(|&arg| is_lambda_on(core, arg, time))
        {
            core.exprs[id.index()].0 = fix_argument(core, global, args, at)?;
        }
        let (name, lambda) = match core.expr(id) {
            Expr::LetRec(bindings, _) if bindings.len() == 1 => bindings[0],
            Expr::Let(name, value, _) => (*name, *value),
            _ => continue,
        };
        if is_lambda_on(core, lambda, time) {
            pass_time(core, id, name, lambda, time)?;
        }
    }
    Some(())
}

fn is_lambda_on(core: &Core, id: ExprId, time: LocalId) -> bool {
    matches!(core.expr(id), Expr::Lam { .. }) && tree::mentions(core, id, |local| local == time)
}

fn is_local(core: &Core, id: ExprId, sought: LocalId) -> bool {
    matches!(core.expr(id), Expr::Local(local) if *local == sought)
}

/// The first rule, for a function that only calls that parameter, and passes it on unchanged to itself.
fn fix_argument(core: &mut Core, global: GlobalId, mut args: Exprs, at: usize) -> Option<Expr> {
    let (lambda, copy) = (args.remove(at), Copier::within(core, core.globals[global.index()].body)?);
    let (Expr::Lam { name, mut params, body }, span) = core.exprs[copy.index()].clone() else { return None };
    (at < params.len() && params.len() > 1).then_some(())?;
    let (fixed, itself) = (params.remove(at), core.fresh_local(name.clone()));
    // Innermost first, so that the arguments of a call are done before they are moved.
    for id in tree::nodes(core, body).into_iter().rev() {
        let Expr::App(callee, mut passed) = core.expr(id).clone() else { continue };
        if is_local(core, callee, fixed) {
            let unfolding = Copier::within(core, lambda)?;
            let Expr::Lam { params, body, .. } = core.expr(unfolding).clone() else { return None };
            (params.len() == passed.len()).then_some(())?;
            let bind = |body, (param, arg)| core.add(Expr::Let(param, arg, body), span);
            let bound = params.into_iter().zip(passed).rfold(body, bind);
            core.exprs[id.index()].0 = core.expr(bound).clone();
        } else if matches!(core.expr(callee), Expr::Global(it) if *it == global)
            && passed.len() > params.len()
            && is_local(core, passed.remove(at), fixed)
        {
            core.exprs[callee.index()].0 = Expr::Local(itself);
            core.exprs[id.index()].0 = Expr::App(callee, passed);
        }
    }
    (!tree::mentions(core, body, |local| local == fixed) && !args.is_empty()).then_some(())?;
    let (function, callee) = (core.add(Expr::Lam { name, params, body }, span), core.add(Expr::Local(itself), span));
    Some(Expr::LetRec(vec![(itself, function)], core.add(Expr::App(callee, args), span)))
}

/// The second rule, for a function that is only ever called.
fn pass_time(core: &mut Core, binding: ExprId, name: LocalId, lambda: ExprId, time: LocalId) -> Option<()> {
    let own = tree::twin(core, time);
    let Expr::Lam { params, .. } = &mut core.exprs[lambda.index()].0 else { return None };
    let arity = params.len();
    params.push(own);
    let nodes = tree::nodes(core, binding);
    let mut uses = nodes.iter().filter(|&&id| is_local(core, id, name)).count();
    for id in nodes {
        if let (Expr::App(callee, mut args), span) = core.exprs[id.index()].clone()
            && is_local(core, callee, name)
            && args.len() >= arity
        {
            args.insert(arity, core.add(Expr::Local(time), span));
            core.exprs[id.index()].0 = Expr::App(callee, args);
            uses -= 1;
        }
    }
    for id in tree::nodes(core, lambda) {
        if is_local(core, id, time) {
            core.exprs[id.index()].0 = Expr::Local(own);
        }
    }
    (uses == 0).then_some(())
}
