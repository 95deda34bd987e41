//! Counts how the variables and labels of a draft expression are used.

use crate::lang::core::{Expr, ExprId, LabelId, LocalId};
use crate::lang::draft::Draft;
use crate::lang::with_stack;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Usage {
    #[default]
    Never,
    /// In one place, with no lambda between it and the binder.
    Once,
    Many,
}

impl Usage {
    fn add(&mut self, under_lambda: bool) {
        *self = if *self == Usage::Never && !under_lambda { Usage::Once } else { Usage::Many };
    }
}

#[derive(Debug, Default)]
pub struct Occurrences {
    /// With the number of lambdas around each binder.
    locals: Vec<(Usage, u32)>,
    labels: Vec<Usage>,
}

impl Occurrences {
    pub fn of_local(&self, local: LocalId) -> Usage {
        self.locals[local.index()].0
    }

    pub fn of_label(&self, label: LabelId) -> Usage {
        self.labels[label.index()]
    }

    /// Counts the uses in a closed expression. Those in dead bindings do not count.
    pub fn count(&mut self, draft: &Draft, root: ExprId) {
        self.locals.resize(draft.locals.len(), Default::default());
        self.labels.resize(draft.label_count as usize, Usage::Never);
        self.visit(draft, root, 0);
    }

    fn bind(&mut self, locals: &[LocalId], depth: u32) {
        locals.iter().for_each(|local| self.locals[local.index()] = (Usage::Never, depth));
    }

    fn visit(&mut self, draft: &Draft, id: ExprId, depth: u32) {
        match draft.expr(id) {
            Expr::Global(_) | Expr::Literal(_) | Expr::Fail(_) => {}
            Expr::Local(local) => {
                let (usage, bound_at) = &mut self.locals[local.index()];
                usage.add(*bound_at != depth);
            }
            Expr::Jump(label) => self.labels[label.index()].add(false),
            other => with_stack(|| self.visit_parts(draft, other, depth)),
        }
    }

    fn visit_parts(&mut self, draft: &Draft, expr: &Expr, depth: u32) {
        match expr {
            Expr::Lam { params, body, .. } => {
                self.bind(params, depth + 1);
                self.visit(draft, *body, depth + 1);
            }
            Expr::Let(local, value, body) => {
                self.bind(&[*local], depth);
                self.visit(draft, *body, depth);
                if self.of_local(*local) != Usage::Never {
                    self.visit(draft, *value, depth);
                }
            }
            Expr::LetRec(bindings, body) => {
                bindings.iter().for_each(|&(local, _)| self.bind(&[local], depth));
                self.visit(draft, *body, depth);
                if bindings.iter().any(|&(local, _)| self.of_local(local) != Usage::Never) {
                    bindings.iter().for_each(|&(_, value)| self.visit(draft, value, depth));
                }
            }
            Expr::Case { subject, binder, alts, default } => {
                self.bind(&[*binder], depth);
                self.visit(draft, *subject, depth);
                for alt in alts {
                    self.bind(&alt.fields, depth);
                    self.visit(draft, alt.body, depth);
                }
                default.iter().for_each(|&body| self.visit(draft, body, depth));
            }
            Expr::Join { label, target, body } => {
                self.labels[label.index()] = Usage::Never;
                self.visit(draft, *body, depth);
                if self.of_label(*label) != Usage::Never {
                    self.visit(draft, *target, depth);
                }
            }
            _ => expr.for_each_child(|part| self.visit(draft, part, depth)),
        }
    }
}
