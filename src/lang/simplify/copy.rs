//! Copies a closed draft expression, with fresh variables and labels.

use crate::lang::core::{Expr, ExprId, GlobalId, LabelId, LocalId, Span};
use crate::lang::draft::Draft;
use crate::lang::with_stack;
use hashbrown::HashMap;

/// Keeps its tables between copies. Their old entries do no harm, since a binder is visited before its uses.
#[derive(Debug, Default)]
pub struct Copier {
    locals: HashMap<LocalId, LocalId>,
    labels: HashMap<LabelId, LabelId>,
    /// Those that the last copy mentions.
    pub globals: Vec<GlobalId>,
}

impl Copier {
    /// Every node of the copy takes `span`, if it is given.
    pub fn copy(&mut self, draft: &mut Draft, root: ExprId, span: Option<Span>) -> ExprId {
        self.globals.clear();
        let mut copy = root;
        self.replace(draft, &mut copy, span);
        copy
    }

    fn rename(&mut self, draft: &mut Draft, local: &mut LocalId) {
        let fresh = draft.fresh_local(draft.locals[local.index()].clone());
        self.locals.insert(std::mem::replace(local, fresh), fresh);
    }

    fn replace(&mut self, draft: &mut Draft, id: &mut ExprId, span: Option<Span>) {
        let (mut expr, own_span) = draft.exprs[id.index()].clone();
        with_stack(|| match &mut expr {
            Expr::Literal(_) | Expr::Fail(_) => {}
            Expr::Global(global) => self.globals.push(*global),
            Expr::Local(local) => *local = self.locals[&*local],
            Expr::Jump(label) => *label = self.labels[&*label],
            Expr::Lam { params, body, .. } => {
                params.iter_mut().for_each(|param| self.rename(draft, param));
                self.replace(draft, body, span);
            }
            Expr::App(function, args) => {
                [function].into_iter().chain(args).for_each(|it| self.replace(draft, it, span))
            }
            Expr::Con(_, parts) | Expr::List(parts) | Expr::Prim(_, parts) => {
                parts.iter_mut().for_each(|part| self.replace(draft, part, span));
            }
            Expr::Let(local, value, body) => {
                self.rename(draft, local);
                [value, body].into_iter().for_each(|part| self.replace(draft, part, span));
            }
            Expr::LetRec(bindings, body) => {
                bindings.iter_mut().for_each(|(local, _)| self.rename(draft, local));
                bindings.iter_mut().for_each(|(_, value)| self.replace(draft, value, span));
                self.replace(draft, body, span);
            }
            Expr::Case { subject, binder, alts, default } => {
                self.rename(draft, binder);
                alts.iter_mut().flat_map(|alt| &mut alt.fields).for_each(|field| self.rename(draft, field));
                let bodies = alts.iter_mut().map(|alt| &mut alt.body).chain(default);
                [subject].into_iter().chain(bodies).for_each(|part| self.replace(draft, part, span));
            }
            Expr::Join { label, target, body } => {
                let fresh = draft.fresh_label();
                self.labels.insert(std::mem::replace(label, fresh), fresh);
                [target, body].into_iter().for_each(|part| self.replace(draft, part, span));
            }
        });
        *id = draft.add(expr, span.unwrap_or(own_span));
    }
}
