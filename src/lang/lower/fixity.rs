//! Groups a chain of operators by their fixities.

use super::Lowerer;
use crate::lang::source::{Diagnostic, Result};
use crate::lang::syntax::ast::{Associativity, Expr, Fixity, Form, Name, Node, Term};

const NEGATION: Fixity = Fixity { associativity: Associativity::Left, precedence: 6 };

/// An operator that waits for the end of its right operand.
#[derive(Clone, Copy)]
struct Pending<'a> {
    /// None for negation.
    left: Option<Node<'a>>,
    name: Name<'a>,
    fixity: Fixity,
}

impl Pending<'_> {
    fn describe(&self) -> String {
        let keyword = match self.fixity.associativity {
            Associativity::Left => "infixl",
            Associativity::Right => "infixr",
            Associativity::Neither => "infix",
        };
        let prefix = if self.left.is_none() { "prefix " } else { "" };
        format!("{prefix}`{}` ({keyword} {})", self.name.text, self.fixity.precedence)
    }

    fn clash(&self, next: &Pending) -> Diagnostic {
        let message = format!("cannot mix {} and {} without parentheses", self.describe(), next.describe());
        Diagnostic::at(next.name.span, message)
    }
}

impl<'a> Lowerer<'a, '_> {
    /// The chain as nested applications and negations.
    pub(super) fn group_operators(&mut self, terms: &[Term<'a>]) -> Result<Node<'a>> {
        let mut pending: Vec<Pending<'a>> = Vec::new();
        let mut operand = None;
        for &term in terms {
            match term {
                Term::Operand(node) => operand = Some(node),
                Term::Minus(span) => {
                    let next = Pending { left: None, name: Name { text: "-", span }, fixity: NEGATION };
                    if let Some(last) = pending.last().filter(|last| last.fixity.precedence >= NEGATION.precedence) {
                        return Err(last.clash(&next));
                    }
                    pending.push(next);
                }
                Term::Operator(name) => {
                    let mut next = Pending { left: operand, name, fixity: self.fixity(name)? };
                    while let Some(last) = pending.pop_if(|last| last.fixity.precedence > next.fixity.precedence) {
                        next.left = next.left.map(|right| self.complete(last, right));
                    }
                    if let Some(&last) = pending.last().filter(|last| last.fixity.precedence == next.fixity.precedence)
                    {
                        match (last.fixity.associativity, next.fixity.associativity) {
                            (Associativity::Right, Associativity::Right) => {}
                            (Associativity::Left, Associativity::Left) => {
                                pending.pop();
                                next.left = next.left.map(|right| self.complete(last, right));
                            }
                            _ => return Err(last.clash(&next)),
                        }
                    }
                    pending.push(next);
                }
            }
        }
        let last = operand.expect("the parser ends a chain with an operand");
        Ok(pending.into_iter().rev().fold(last, |right, operator| self.complete(operator, right)))
    }

    fn fixity(&mut self, name: Name) -> Result<Fixity> {
        match self.locals.get(name.text) {
            Some(local) => Ok(local.fixity),
            None => Ok(self.entity(name)?.fixity),
        }
    }

    fn complete(&self, Pending { left, name, .. }: Pending<'a>, right: Node<'a>) -> Node<'a> {
        let node = |form, span| &*self.arenas.nodes.alloc(Expr::new(form, span));
        let Some(left) = left else {
            return node(Form::Negate(right), name.span.to(right.extent.get()));
        };
        let operator = if name.is_constructor() { Form::Constructor(name) } else { Form::Variable(name) };
        node(Form::Apply(node(operator, name.span), vec![left, right]), left.extent.get().to(right.extent.get()))
    }
}
