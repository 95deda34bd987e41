//! A *wrapper* is a lambda that only puts constructors round its parameter, as `Succ` and `Next dt` do. It holds no
//! work, so each call of one is replaced, under a lambda too: `b . Next dt = \t -> b (Next dt t)`.

use super::output::{Output, is_atom};
use crate::lang::core::{Expr, ExprId, LocalId};

/// The most constructors and strict fields in one.
const MAX_DEPTH: usize = 8;

impl Output<'_> {
    pub fn is_wrapper(&self, lambda: ExprId) -> bool {
        let Expr::Lam { params, body, .. } = self.core.expr(lambda) else { return false };
        let is_param = |id: ExprId| matches!(self.core.expr(id), Expr::Local(local) if [*local] == params[..]);
        let is_other = |&id: &ExprId| is_atom(self.core.expr(id)) && !is_param(id);
        let inner = |&id: &ExprId| match self.core.expr(id) {
            Expr::Con(_, fields) => {
                fields.split_last().filter(|(_, others)| others.iter().all(is_other)).map(|it| *it.0)
            }
            Expr::Case { subject, alts, default, .. } if alts.is_empty() && is_other(subject) => *default,
            _ => None,
        };
        std::iter::successors(Some(*body), inner).take(MAX_DEPTH).skip(1).any(is_param)
    }

    /// The body of a wrapper, round this argument.
    pub fn wrap(&mut self, wrapper: ExprId, argument: ExprId) -> ExprId {
        let Expr::Lam { body, .. } = *self.core.expr(wrapper) else { unreachable!("a wrapper is a lambda") };
        self.copy_round(body, argument, &mut Vec::new())
    }

    fn copy_round(&mut self, id: ExprId, argument: ExprId, names: &mut Vec<(LocalId, LocalId)>) -> ExprId {
        let (mut expr, span) = self.core.exprs[id.index()].clone();
        match &mut expr {
            Expr::Con(_, fields) => {
                let (rest, others) = fields.split_last_mut().expect("a wrapper ends in its parameter");
                others.iter_mut().for_each(|field| *field = self.copy_atom(*field, names));
                *rest = self.copy_round(*rest, argument, names);
            }
            Expr::Case { subject, binder, default: Some(body), .. } => {
                *subject = self.copy_atom(*subject, names);
                let fresh = self.fresh_local("v".into());
                names.push((std::mem::replace(binder, fresh), fresh));
                *body = self.copy_round(*body, argument, names);
            }
            _ => return argument,
        }
        self.add(expr, span)
    }

    fn copy_atom(&mut self, id: ExprId, names: &[(LocalId, LocalId)]) -> ExprId {
        let (mut atom, span) = self.core.exprs[id.index()].clone();
        if let Expr::Local(local) = &mut atom {
            *local = names.iter().find(|pair| pair.0 == *local).map_or(*local, |pair| pair.1);
        }
        self.add(atom, span)
    }
}
