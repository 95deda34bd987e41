//! Groups a chain of operators by their fixities.

use crate::lang::source::{Diagnostic, Result};
use crate::lang::syntax::ast::{Associativity, Fixity, Form, Name, Node, Term, Trees};

const NEGATION: Fixity = Fixity { associativity: Associativity::Left, precedence: 6 };

/// An operator that waits for the end of its right operand.
struct Pending<'a, T> {
    /// None for negation.
    left: Option<T>,
    name: Name<'a>,
    fixity: Fixity,
}

impl<T> Pending<'_, T> {
    fn describe(&self) -> String {
        let keyword = match self.fixity.associativity {
            Associativity::Left => "infixl",
            Associativity::Right => "infixr",
            Associativity::Neither => "infix",
        };
        let prefix = if self.left.is_none() { "prefix " } else { "" };
        format!("{prefix}`{}` ({keyword} {})", self.name.text, self.fixity.precedence)
    }

    fn clash(&self, next: &Pending<T>) -> Diagnostic {
        let message = format!("cannot mix {} and {} without parentheses", self.describe(), next.describe());
        Diagnostic::at(next.name.span, message)
    }
}

/// `apply` joins an operator to its operands, of which negation has no left one.
pub fn group<'a, T>(
    terms: impl IntoIterator<Item = Term<'a, T>>,
    fixity: impl Fn(Name<'a>) -> Result<Fixity>,
    mut apply: impl FnMut(Option<T>, Name<'a>, T) -> T,
) -> Result<T> {
    let mut pending: Vec<Pending<'a, T>> = Vec::new();
    let mut operand = None;
    for term in terms {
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
                let mut next = Pending { left: operand.take(), name, fixity: fixity(name)? };
                let Fixity { associativity, precedence } = next.fixity;
                while let Some(last) = pending.pop_if(|last| last.fixity.precedence >= precedence) {
                    let is_tie = last.fixity.precedence == precedence;
                    if is_tie && (last.fixity.associativity != associativity || associativity == Associativity::Neither)
                    {
                        return Err(last.clash(&next));
                    }
                    if is_tie && associativity == Associativity::Right {
                        pending.push(last);
                        break;
                    }
                    next.left = next.left.map(|right| apply(last.left, last.name, right));
                }
                pending.push(next);
            }
        }
    }
    let last = operand.expect("the parser ends a chain with an operand");
    Ok(pending.into_iter().rev().fold(last, |right, operator| apply(operator.left, operator.name, right)))
}

/// A chain of an expression, as nested applications and negations.
pub fn group_operators<'a>(
    terms: &[Term<'a>],
    trees: &'a Trees<'a>,
    fixity: impl Fn(Name<'a>) -> Result<Fixity>,
) -> Result<Node<'a>> {
    group(terms.iter().copied(), fixity, |left, name, right| {
        let Some(left) = left else { return trees.node(Form::Negate(right), name.span.to(right.extent.get())) };
        let operator = if name.is_constructor() { Form::Constructor(name) } else { Form::Variable(name) };
        let call = Form::Apply(trees.node(operator, name.span), vec![left, right]);
        trees.node(call, left.extent.get().to(right.extent.get()))
    })
}
