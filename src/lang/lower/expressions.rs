//! Lowers expressions.

use super::Lowerer;
use crate::lang::core::{Binders, ConId, Expr, ExprId, Exprs, Literal, Span};
use crate::lang::draft::DICTIONARY_PARAMETER;
use crate::lang::names::PRIMITIVE_PREFIX;
use crate::lang::names::scope::Meaning;
use crate::lang::names::scope::Variant;
use crate::lang::prim::Prim;
use crate::lang::source::{Diagnostic, Result};
use crate::lang::syntax::ast::{Form, Name, Node};
use crate::lang::with_stack;
use crate::lang::wording::count;
use smallvec::{SmallVec, smallvec};

/// The negation of a number literal.
pub fn negated(node: Node) -> Option<Literal> {
    match &node.form {
        Form::Literal(Literal::Integer(value)) => Some(Literal::Integer(-value)),
        Form::Literal(Literal::Double(value)) => Some(Literal::Double(-value)),
        _ => None,
    }
}

impl<'a> Lowerer<'a, '_> {
    pub(super) fn expression(&mut self, node: Node<'a>) -> Result<ExprId> {
        with_stack(|| self.expression_here(node))
    }

    fn expressions(&mut self, nodes: impl IntoIterator<Item = Node<'a>>) -> Result<Exprs> {
        nodes.into_iter().map(|node| self.expression(node)).collect()
    }

    fn expression_here(&mut self, node: Node<'a>) -> Result<ExprId> {
        let span = node.span;
        match &node.form {
            Form::Variable(name) => self.variable(*name),
            Form::Constructor(name) => self.constructor_call(*name, &[], span),
            Form::Literal(Literal::Text(text)) if text.is_empty() => Ok(self.nil(span)),
            Form::Literal(literal) => Ok(self.draft.add(Expr::Literal(literal.clone()), span)),
            Form::Apply(function, args) => self.application(function, args, span),
            Form::Operators(terms) => self.group_operators(terms).and_then(|grouped| self.expression(grouped)),
            Form::Negate(operand) => match negated(operand) {
                Some(literal) => Ok(self.draft.add(Expr::Literal(literal), span)),
                None => self.expression(operand).and_then(|operand| self.call_base("negate", smallvec![operand], span)),
            },
            Form::RightSection(operator, operand) => self.right_section(operator, operand, span),
            Form::Function(clauses) => self.function(clauses, "a lambda in", span),
            Form::Let(bindings, body) => self.let_in(bindings, |this| this.expression(body)),
            Form::If(condition, if_true, if_false) => {
                let parts = self.expressions([*condition, if_true, if_false])?;
                Ok(self.draft.branch(parts[0], parts[1], parts[2], condition.span))
            }
            Form::Guarded(_) => self.or_fail("the guards of an `if` in", span, |this, no| this.right_side(node, no)),
            Form::Case(subject, clauses) => self.case(subject, clauses, span),
            Form::Do(statements, last) => self.do_block(statements, last),
            Form::Tuple(components) => {
                let id = self.constructors.tuple(self.core, components.len());
                let fields = components.iter().map(|part| part.map(|node| self.expression(node)).transpose());
                let fields = fields.collect::<Result<_>>()?;
                Ok(self.construct_partly(&Variant::lazy(id, components.len()), fields, span))
            }
            Form::List(items) if items.is_empty() => Ok(self.nil(span)),
            Form::List(items) => {
                let items = self.expressions(items.iter().copied())?;
                Ok(self.draft.add(Expr::List(items), span))
            }
            Form::Range { from, then, to } => {
                let function = match (then, to) {
                    (None, None) => "enumFrom",
                    (Some(_), None) => "enumFromThen",
                    (None, Some(_)) => "enumFromTo",
                    (Some(_), Some(_)) => "enumFromThenTo",
                };
                let bounds = self.expressions([Some(*from), *then, *to].into_iter().flatten())?;
                self.call_base(function, bounds, span)
            }
            Form::Comprehension(item, qualifiers) => self.comprehension(item, qualifiers, None),
            Form::Record { subject, fields, wildcard } => self.record(subject, fields, *wildcard, span),
            Form::Wildcard => Err(Diagnostic::at(span, "`_` is a pattern, and cannot be used as an expression")),
            Form::Global(global) => Ok(self.draft.add(Expr::Global(*global), span)),
            Form::Construct(con, fields) => {
                let fields = self.expressions(fields.iter().copied())?;
                Ok(self.draft.add(Expr::Con(*con, fields), span))
            }
            Form::Overloaded(dictionaries, clauses) => self.scoped(|this| {
                let params =
                    SmallVec::from_iter(dictionaries.iter().map(|_| this.draft.fresh_local(DICTIONARY_PARAMETER)));
                dictionaries.iter().zip(&params).for_each(|(name, &local)| this.bind(name.text, local));
                let function = this.function(clauses, "the definition of", span)?;
                Ok(this.with_first_parameters(params, function, span))
            }),
            Form::Deferred(_) => self.expression(node.settled()),
            Form::Annotated(..) | Form::TypeArgument(_) => unreachable!("the type checker removes types"),
            Form::As(..) | Form::Lazy(_) | Form::Bang(_) | Form::View(..) => {
                Err(Diagnostic::at(span, "this is a pattern, and cannot be used as an expression")
                    .with_note("an operator `!` or `~` needs a space on both sides or on neither"))
            }
        }
    }

    pub(super) fn nil(&mut self, span: Span) -> ExprId {
        self.draft.add(Expr::Con(ConId::NIL, SmallVec::new()), span)
    }

    fn application(&mut self, function: Node<'a>, args: &[Node<'a>], span: Span) -> Result<ExprId> {
        let call = match function.form {
            Form::Constructor(name) => return self.constructor_call(name, args, span),
            Form::Variable(name) if self.module.file.is_library && name.text.starts_with(PRIMITIVE_PREFIX) => {
                let wanted = &name.text[PRIMITIVE_PREFIX.len()..];
                let prim = Prim::ALL.iter().find(|prim| prim.name() == wanted && prim.arity() == args.len());
                let unknown = || format!("there is no primitive `{wanted}` of {}", count(args.len(), "operand"));
                let prim = prim.ok_or_else(|| Diagnostic::at(span, unknown()))?;
                Expr::Prim(*prim, self.expressions(args.iter().copied())?)
            }
            _ => Expr::App(self.expression(function)?, self.expressions(args.iter().copied())?),
        };
        Ok(self.draft.add(call, span))
    }

    /// The operand is bound outside the lambda, so that all calls share it.
    fn right_section(&mut self, operator: Node<'a>, operand: Node<'a>, span: Span) -> Result<ExprId> {
        let function = match operator.form {
            Form::Constructor(name) if self.module.scope.synonym(name.text).is_none() => {
                let variant = self.variant(name, |_, variant| variant.strict.len() == 2)?;
                self.construct_partly(&variant, vec![None; variant.strict.len()], span)
            }
            _ => self.expression(operator)?,
        };
        let value = self.expression(operand)?;
        let (left, right) = (self.draft.fresh_local("x"), self.draft.fresh_local("y"));
        let args = smallvec![self.draft.local(left, span), self.draft.local(right, span)];
        let call = self.draft.add(Expr::App(function, args), span);
        let section = self.lambda(smallvec![left], call, span);
        Ok(self.draft.add(Expr::Let(right, value, section), span))
    }

    fn constructor_call(&mut self, name: Name<'a>, args: &[Node<'a>], span: Span) -> Result<ExprId> {
        if let Meaning::Synonym { build, .. } = self.entity(name)?.meaning {
            let build = self.trees.node(Form::Global(build), name.span);
            return if args.is_empty() { self.expression(build) } else { self.application(build, args, span) };
        }
        let variant = self.variant(name, |_, variant| variant.strict.len() == args.len())?;
        let arity = variant.strict.len();
        if args.len() > arity {
            let (has, given) = (count(arity, "field"), count(args.len(), "argument"));
            return Err(Diagnostic::at(
                span,
                format!("the constructor `{}` has {has}, but is given {given}", name.text),
            )
            .with_note("a constructor with all its fields is not a function"));
        }
        let mut fields: Vec<_> = self.expressions(args.iter().copied())?.into_iter().map(Some).collect();
        fields.resize(arity, None);
        Ok(self.construct_partly(&variant, fields, span))
    }

    /// The constructor as a function of its missing fields, if there are any.
    fn construct_partly(&mut self, variant: &Variant, fields: Vec<Option<ExprId>>, span: Span) -> ExprId {
        if let Some(all) = fields.iter().copied().collect() {
            return self.construct(variant, all, span);
        }
        let (mut params, mut shared, mut args) = (Binders::new(), Vec::new(), Exprs::new());
        for field in fields {
            let local = self.draft.fresh_local("x");
            match field {
                Some(value) => shared.push((local, value)),
                None => params.push(local),
            }
            args.push(self.draft.local(local, span));
        }
        let body = self.construct(variant, args, span);
        let name = self.core.constructors[variant.id.index()].name.clone();
        let function = self.draft.add(Expr::Lam { name, params, body }, span);
        shared.into_iter().rfold(function, |body, (local, value)| self.draft.add(Expr::Let(local, value, body), span))
    }

    pub(super) fn construct(&mut self, variant: &Variant, mut fields: Exprs, span: Span) -> ExprId {
        if self.is_erased(variant.id) {
            return fields[0];
        }
        let mut forced = Vec::new();
        for (field, _) in fields.iter_mut().zip(variant.strict.iter()).filter(|(_, strict)| **strict) {
            let local = self.draft.fresh_local("v");
            forced.push((local, std::mem::replace(field, self.draft.local(local, span))));
        }
        let value = self.draft.add(Expr::Con(variant.id, fields), span);
        forced.into_iter().rfold(value, |body, (local, field)| self.draft.force(local, field, body, span))
    }
}
