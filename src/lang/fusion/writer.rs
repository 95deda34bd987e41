//! Adds nodes to core.

use super::stages::Stages;
use crate::lang::core::{Core, Expr, ExprId, Exprs, GlobalId, Literal, LocalId, Span};
use crate::lang::draft::boolean_alts;
use crate::lang::prim::Prim;
use crate::lang::source::Sources;
use hashbrown::HashSet;
use smallvec::smallvec;
use std::rc::Rc;

pub struct Writer<'a> {
    pub core: &'a mut Core,
    pub sources: &'a Sources,
    pub ruled: &'a [GlobalId],
    pub numbers: &'a mut HashSet<LocalId>,
    /// The function and the place that new code is put down to.
    pub name: Rc<str>,
    pub span: Span,
}

impl Writer<'_> {
    pub fn stages(&self) -> Stages<'_> {
        Stages { core: self.core, sources: self.sources, ruled: self.ruled, numbers: self.numbers }
    }

    /// Gives a function a name, unless to move it into a loop repeats no work.
    pub fn share(&mut self, function: &mut ExprId) -> Option<(LocalId, ExprId)> {
        (!self.core.expr(*function).is_immediate()).then(|| {
            let name = self.fresh("f");
            (name, std::mem::replace(function, self.local(name)))
        })
    }

    pub fn within(&mut self, binding: Option<(LocalId, ExprId)>, body: ExprId) -> ExprId {
        binding.map_or(body, |(local, value)| self.add(Expr::Let(local, value, body)))
    }

    /// `(\xs -> e) ys = let xs = ys in e`
    pub fn apply(&mut self, function: ExprId, args: Exprs) -> ExprId {
        match self.core.expr(function) {
            Expr::Lam { params, body, .. } if params.len() == args.len() => {
                let (params, body) = (params.clone(), *body);
                params.into_iter().zip(args).rfold(body, |body, (param, arg)| self.add(Expr::Let(param, arg, body)))
            }
            _ => self.add(Expr::App(function, args)),
        }
    }

    pub fn add(&mut self, expr: Expr) -> ExprId {
        self.core.add(expr, self.span)
    }

    pub fn fresh(&mut self, name: &str) -> LocalId {
        self.core.fresh_local(name.into())
    }

    pub fn local(&mut self, local: LocalId) -> ExprId {
        self.add(Expr::Local(local))
    }

    pub fn integer(&mut self, value: i32) -> ExprId {
        self.add(Expr::Literal(Literal::Integer(value.into())))
    }

    pub fn double(&mut self, value: f64) -> ExprId {
        self.add(Expr::Literal(Literal::Double(value)))
    }

    pub fn against_zero(&mut self, prim: Prim, local: LocalId) -> ExprId {
        let operands = smallvec![self.local(local), self.integer(0)];
        self.add(Expr::Prim(prim, operands))
    }

    pub fn is_integer(&mut self, local: LocalId) -> ExprId {
        let operands = smallvec![self.on_locals(Prim::Kind, [local]), self.integer(0)];
        self.add(Expr::Prim(Prim::Eq, operands))
    }

    pub fn on_locals<const N: usize>(&mut self, prim: Prim, operands: [LocalId; N]) -> ExprId {
        let operands = operands.into_iter().map(|local| self.local(local)).collect();
        self.add(Expr::Prim(prim, operands))
    }

    pub fn force(&mut self, binder: LocalId, subject: ExprId, body: ExprId) -> ExprId {
        self.add(Expr::Case { subject, binder, alts: Vec::new(), default: Some(body) })
    }

    pub fn branch(&mut self, subject: ExprId, if_true: ExprId, if_false: ExprId) -> ExprId {
        let binder = self.fresh("v");
        self.add(Expr::Case { subject, binder, alts: boolean_alts(if_true, if_false), default: None })
    }
}
