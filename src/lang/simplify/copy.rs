//! Copies a closed expression from one draft to another, with fresh variables and labels.

use crate::lang::core::{Expr, ExprId, GlobalId, LabelId, LocalId, Span};
use crate::lang::draft::Draft;
use crate::lang::with_stack;

/// Keeps its tables between copies. Their old entries do no harm, since a binder is visited before its uses.
#[derive(Debug, Default)]
pub struct Copier {
    locals: Vec<LocalId>,
    labels: Vec<LabelId>,
    /// Those that the last copy mentions.
    pub globals: Vec<GlobalId>,
}

impl Copier {
    /// Every node of the copy takes `span`, if it is given.
    pub fn copy(&mut self, from: &Draft, mut root: ExprId, to: &mut Draft, span: Option<Span>) -> ExprId {
        self.globals.clear();
        self.locals.resize(self.locals.len().max(from.locals.len()), LocalId(0));
        self.labels.resize(self.labels.len().max(from.label_count as usize), LabelId(0));
        Copying { tables: self, from, to, span }.replace(&mut root);
        root
    }
}

struct Copying<'a> {
    tables: &'a mut Copier,
    from: &'a Draft,
    to: &'a mut Draft,
    span: Option<Span>,
}

impl Copying<'_> {
    fn rename(&mut self, local: &mut LocalId) {
        let fresh = self.to.fresh_local(self.from.locals[local.index()].clone());
        self.tables.locals[std::mem::replace(local, fresh).index()] = fresh;
    }

    fn replace(&mut self, id: &mut ExprId) {
        let (mut expr, own_span) = self.from.exprs[id.index()].clone();
        with_stack(|| match &mut expr {
            Expr::Literal(_) | Expr::Fail(_) => {}
            Expr::Global(global) => self.tables.globals.push(*global),
            Expr::Local(local) => *local = self.tables.locals[local.index()],
            Expr::Jump(label) => *label = self.tables.labels[label.index()],
            Expr::Lam { params, body, .. } => {
                params.iter_mut().for_each(|param| self.rename(param));
                self.replace(body);
            }
            Expr::App(function, args) => [function].into_iter().chain(args).for_each(|part| self.replace(part)),
            Expr::Con(_, parts) | Expr::List(parts) | Expr::Prim(_, parts) => {
                parts.iter_mut().for_each(|part| self.replace(part));
            }
            Expr::Let(local, value, body) => {
                self.rename(local);
                [value, body].into_iter().for_each(|part| self.replace(part));
            }
            Expr::LetRec(bindings, body) => {
                bindings.iter_mut().for_each(|(local, _)| self.rename(local));
                bindings.iter_mut().for_each(|(_, value)| self.replace(value));
                self.replace(body);
            }
            Expr::Case { subject, binder, alts, default } => {
                self.rename(binder);
                alts.iter_mut().flat_map(|alt| &mut alt.fields).for_each(|field| self.rename(field));
                let bodies = alts.iter_mut().map(|alt| &mut alt.body).chain(default);
                [subject].into_iter().chain(bodies).for_each(|part| self.replace(part));
            }
            Expr::Join { label, target, body } => {
                let fresh = self.to.fresh_label();
                self.tables.labels[std::mem::replace(label, fresh).index()] = fresh;
                [target, body].into_iter().for_each(|part| self.replace(part));
            }
        });
        *id = self.to.add(expr, self.span.unwrap_or(own_span));
    }
}
