//! Lowers the three uses of statements: guards, `do` blocks and comprehensions.

use super::Lowerer;
use super::matching::Failure;
use super::patterns::Pat;
use crate::lang::core::{Alt, ConId, Expr, ExprId, LocalId, Span};
use crate::lang::draft::GENERATOR;
use crate::lang::names::scope::Meaning;
use crate::lang::source::Result;
use crate::lang::syntax::ast::{Form, Name, Node, Statement};
use crate::lang::with_stack;
use smallvec::{SmallVec, smallvec};

/// What follows the items of an inner generator: the loop of the generator around it, on the rest of its list.
#[derive(Clone, Copy)]
pub struct Tail {
    function: LocalId,
    rest: LocalId,
}

impl<'a> Lowerer<'a, '_> {
    /// The body of a clause, which fails if it has guards and none holds.
    pub(super) fn right_side(&mut self, node: Node<'a>, failure: Failure) -> Result<ExprId> {
        match &node.form {
            Form::Let(bindings, body) => with_stack(|| self.let_in(bindings, |this| this.right_side(body, failure))),
            Form::Guarded(guards) => {
                self.first_of(guards.iter(), failure, |this, (guard, body), next| this.guard(guard, body, next))
            }
            _ => self.expression(node),
        }
    }

    fn guard(&mut self, statements: &'a [Statement<'a>], body: Node<'a>, failure: Failure) -> Result<ExprId> {
        let Some((first, rest)) = statements.split_first() else { return self.expression(body) };
        let lower_rest = |this: &mut Self| with_stack(|| this.guard(rest, body, failure));
        match first {
            Statement::Let(bindings) => self.let_in(bindings, lower_rest),
            Statement::Plain(test) => {
                let (condition, holds, fails) = (self.expression(test)?, lower_rest(self)?, self.jump(failure));
                Ok(self.draft.branch(condition, holds, fails, test.span))
            }
            Statement::Bind(left, right) => {
                let ((pattern, subject), value) = (self.statement_pattern(left)?, self.expression(right)?);
                let matched = self.match_one(subject, pattern, failure, lower_rest)?;
                Ok(self.draft.add(Expr::Let(subject, value, matched), left.span))
            }
        }
    }

    /// The pattern on the left of `<-`, and a variable for its subject.
    fn statement_pattern(&mut self, left: Node<'a>) -> Result<(Pat<'a>, LocalId)> {
        let (pattern, _) = self.pattern(left)?;
        Ok((pattern, self.draft.fresh_local(pattern.name().unwrap_or("a"))))
    }

    pub(super) fn do_block(&mut self, statements: &'a [Statement<'a>], last: Node<'a>) -> Result<ExprId> {
        let Some((first, rest)) = statements.split_first() else { return self.expression(last) };
        let lower_rest = |this: &mut Self| with_stack(|| this.do_block(rest, last));
        match first {
            Statement::Let(bindings) => self.let_in(bindings, lower_rest),
            Statement::Plain(action) => {
                let then = self.variable(Name { text: ">>", span: action.span })?;
                let args = smallvec![self.expression(action)?, lower_rest(self)?];
                Ok(self.draft.add(Expr::App(then, args), action.span))
            }
            Statement::Bind(left, right) => {
                let span = left.extent.get().to(right.extent.get());
                let bind = self.variable(Name { text: ">>=", span })?;
                let ((pattern, result), value) = (self.statement_pattern(left)?, self.expression(right)?);
                let action = self.draft.fresh_local("action");
                let attempt = |this: &mut Self, failure| this.match_one(result, pattern, failure, lower_rest);
                let matched = if pattern.is_refutable(self.core) && self.is_library_bind() {
                    let args = smallvec![
                        self.draft.local(action, span),
                        self.draft.local(result, span),
                        self.site_of(left.span)
                    ];
                    let failed = self.call_base("failDo'", args, left.span)?;
                    self.or_else(failed, left.span, attempt)?
                } else {
                    self.or_fail("a `do` block in", left.span, attempt)?
                };
                let args = smallvec![self.draft.local(action, span), self.lambda(smallvec![result], matched, span)];
                let call = self.draft.add(Expr::App(bind, args), span);
                Ok(self.draft.add(Expr::Let(action, value, call), span))
            }
        }
    }

    fn is_library_bind(&self) -> bool {
        let meaning = self.module.scope.entity(">>=").map(|entity| &entity.meaning);
        self.locals.get(">>=").is_none() && matches!(meaning, Some(Meaning::Value { is_library: true, .. }))
    }

    /// The items that `qualifiers` yield, followed by `tail`.
    pub(super) fn comprehension(
        &mut self,
        item: Node<'a>,
        qualifiers: &'a [Statement<'a>],
        tail: Option<Tail>,
    ) -> Result<ExprId> {
        let Some((first, rest)) = qualifiers.split_first() else {
            let fields = smallvec![self.expression(item)?, self.tail(tail, item.span)];
            return Ok(self.draft.add(Expr::Con(ConId::CONS, fields), item.span));
        };
        let lower_rest = |this: &mut Self, tail| with_stack(|| this.comprehension(item, rest, tail));
        match first {
            Statement::Let(bindings) => self.let_in(bindings, |this| lower_rest(this, tail)),
            Statement::Plain(test) => {
                let (condition, holds) = (self.expression(test)?, lower_rest(self, tail)?);
                let fails = self.tail(tail, test.span);
                Ok(self.draft.branch(condition, holds, fails, test.span))
            }
            Statement::Bind(left, right) => {
                let span = left.extent.get().to(right.extent.get());
                let ((pattern, head), source) = (self.statement_pattern(left)?, self.expression(right)?);
                let [function, list, rest] = [GENERATOR, "list", "rest"].map(|name| self.draft.fresh_local(name));
                let next = Some(Tail { function, rest });
                let skip = self.tail(next, span);
                let on_cons = self.or_else(skip, span, |this, failure| {
                    this.match_one(head, pattern, failure, |this| lower_rest(this, next))
                })?;
                let alts = vec![
                    Alt::new(ConId::NIL, SmallVec::new(), self.tail(tail, span)),
                    Alt::new(ConId::CONS, smallvec![head, rest], on_cons),
                ];
                let subject = self.draft.local(list, span);
                let step = self.draft.case(subject, alts, None, span);
                let (definition, callee) = (self.lambda(smallvec![list], step, span), self.draft.local(function, span));
                let start = self.draft.add(Expr::App(callee, smallvec![source]), span);
                Ok(self.draft.add(Expr::LetRec(vec![(function, definition)], start), span))
            }
        }
    }

    fn tail(&mut self, tail: Option<Tail>, span: Span) -> ExprId {
        let Some(Tail { function, rest }) = tail else { return self.nil(span) };
        let call = Expr::App(self.draft.local(function, span), smallvec![self.draft.local(rest, span)]);
        self.draft.add(call, span)
    }
}
