//! The dictionaries that solve constraints, and the nodes that wait for them.

use super::Checker;
use crate::lang::core::{ConId, GlobalId, Literal, Span, index_type};
use crate::lang::syntax::ast::{Binding, Bindings, Clause, Form, Name, Node};
use crate::lang::types::store::{Level, Node as TypeNode, Type};
use crate::lang::with_stack;
use num_bigint::BigInt;
use num_traits::ToPrimitive;
use std::cell::OnceCell;

index_type!(EvidenceId);
index_type!(AbstractionId);

/// How many parts of two dictionaries are compared, and how many `let`s may wait on one another to lose theirs.
const PATIENCE: usize = 64;

#[derive(Clone)]
pub enum Evidence {
    Unsolved,
    /// A parameter, which is bound at this level.
    Given(Level),
    Same(EvidenceId),
    /// One that this is part of.
    Enclosing(EvidenceId),
    /// An instance, or the selector of a superclass.
    Call(GlobalId, Vec<EvidenceId>),
    /// That of a tuple of constraints, and that of one in such a tuple of so many.
    Tuple(Vec<EvidenceId>),
    Component {
        whole: EvidenceId,
        index: usize,
        size: usize,
    },
    /// That of an equation.
    Nothing,
}

/// The dictionaries that a definition takes, or that a group of them all do.
#[derive(Default)]
pub struct Abstraction {
    pub givens: Vec<EvidenceId>,
    /// The level of the `let`, if it is local.
    pub level: Option<Level>,
    pub uses: Vec<Vec<EvidenceId>>,
    /// Whether its type is being inferred, so that a use passes on its own dictionaries.
    pub is_inferring: bool,
    is_dropped: bool,
}

pub enum Fill<'a> {
    /// A function, applied to dictionaries. With none given, to the abstraction's own.
    Use {
        function: Node<'a>,
        dictionaries: Option<Vec<EvidenceId>>,
        abstraction: Option<AbstractionId>,
    },
    Definition(AbstractionId, Vec<Clause<'a>>),
    Dictionary(EvidenceId),
    /// A number, with its type and the dictionary that converts it.
    Number(Node<'a>, Type, EvidenceId),
    /// The pattern for a literal of this type, and the function that tests for it.
    Test(Node<'a>, Type, Node<'a>),
}

impl<'a> Checker<'a, '_> {
    pub(super) fn add_evidence(&mut self, evidence: Evidence) -> EvidenceId {
        self.evidence.push(evidence);
        EvidenceId(self.evidence.len() as u32 - 1)
    }

    pub(super) fn add_abstraction(&mut self, givens: Vec<EvidenceId>, level: Option<Level>) -> AbstractionId {
        self.abstractions.push(Abstraction { givens, level, ..Abstraction::default() });
        AbstractionId(self.abstractions.len() as u32 - 1)
    }

    pub(super) fn placeholder(&self, span: Span) -> Node<'a> {
        self.node(Form::Deferred(OnceCell::new()), span)
    }

    pub(super) fn defer(&mut self, fill: Fill<'a>, span: Span) -> Node<'a> {
        let node = self.placeholder(span);
        self.fills.push((node, fill));
        node
    }

    pub(super) fn apply(&self, function: Node<'a>, args: Vec<Node<'a>>, span: Span) -> Node<'a> {
        if args.is_empty() { function } else { self.node(Form::Apply(function, args), span) }
    }

    /// A function of `Lsm.Builtin`, on one dictionary.
    pub(super) fn method(&mut self, name: &str, dictionary: EvidenceId, span: Span) -> Node<'a> {
        let args = vec![self.defer(Fill::Dictionary(dictionary), span)];
        self.apply(self.builtin(name, span), args, span)
    }

    pub(super) fn builtin(&self, name: &str, span: Span) -> Node<'a> {
        self.node(Form::Global(self.types.builtin_global(name)), span)
    }

    fn dictionary_name(&self, id: EvidenceId, span: Span) -> Name<'a> {
        self.trees.name(&format!("dictionary'{}'", id.0), span)
    }

    /// The variable for a given, as an expression or a pattern.
    pub(super) fn parameter(&self, id: EvidenceId, span: Span) -> Node<'a> {
        self.node(Form::Variable(self.dictionary_name(id, span)), span)
    }

    pub(super) fn overloaded(&self, givens: &[EvidenceId], clauses: Vec<Clause<'a>>, span: Span) -> Node<'a> {
        self.node(
            Form::Overloaded(givens.iter().map(|&given| self.dictionary_name(given, span)).collect(), clauses),
            span,
        )
    }

    /// The one field in which a constructor holds its dictionaries.
    pub(super) fn bundle(&self, mut parts: Vec<Node<'a>>, span: Span) -> Node<'a> {
        if parts.len() == 1 {
            parts.remove(0)
        } else {
            self.node(Form::Tuple(parts.into_iter().map(Some).collect()), span)
        }
    }

    fn settled(&self, mut id: EvidenceId) -> EvidenceId {
        while let Evidence::Same(other) = self.evidence[id.index()] {
            id = other;
        }
        id
    }

    /// Whether two lists of dictionaries are the same, and can be made outside a `let` of this level.
    fn are_same_outside(&self, first: &[EvidenceId], second: &[EvidenceId], level: Level) -> bool {
        let mut pending = Vec::from_iter(first.iter().copied().zip(second.iter().copied()));
        for _ in 0..PATIENCE {
            let Some((a, b)) = pending.pop().map(|(a, b)| (self.settled(a), self.settled(b))) else { return true };
            match (&self.evidence[a.index()], &self.evidence[b.index()]) {
                (Evidence::Call(f, xs), Evidence::Call(g, ys)) if f == g => {
                    pending.extend(xs.iter().copied().zip(ys.iter().copied()))
                }
                (Evidence::Given(bound), _) if a == b && *bound <= level => {}
                (Evidence::Nothing, Evidence::Nothing) => {}
                _ => return false,
            }
        }
        false
    }

    /// `let f d = e in .. f D .. f D ..  =  let f = e[D/d] in .. f .. f ..`, so that a local loop knows its instances.
    fn drop_abstraction(&mut self, index: usize) -> Option<()> {
        let Abstraction { givens, level, uses, is_dropped, .. } = &self.abstractions[index];
        let level = level.filter(|_| !is_dropped && !givens.is_empty())?;
        let outer =
            || uses.iter().filter(|passed| !passed.iter().map(|&it| self.settled(it)).eq(givens.iter().copied()));
        let first = outer().next()?.clone();
        outer()
            .all(|passed| passed.len() == givens.len() && self.are_same_outside(&first, passed, level))
            .then_some(())?;
        for (given, passed) in givens.clone().into_iter().zip(first) {
            self.evidence[given.index()] = Evidence::Same(passed);
        }
        self.abstractions[index].is_dropped = true;
        Some(())
    }

    /// Gives each deferred node its meaning, once every constraint is solved.
    pub(super) fn fill_all(&mut self) {
        for _ in 0..PATIENCE {
            if (0..self.abstractions.len()).rev().filter_map(|index| self.drop_abstraction(index)).count() == 0 {
                break;
            }
        }
        for (node, fill) in std::mem::take(&mut self.fills) {
            node.settle(self.filled(fill, node.span));
        }
    }

    fn filled(&mut self, fill: Fill<'a>, span: Span) -> Node<'a> {
        let givens = |this: &Self, id: AbstractionId| {
            Some(&this.abstractions[id.index()]).filter(|it| !it.is_dropped).map(|it| it.givens.clone())
        };
        match fill {
            Fill::Use { function, dictionaries, abstraction } => {
                let passed =
                    abstraction.map_or(Some(Vec::new()), |id| givens(self, id)).map(|own| dictionaries.unwrap_or(own));
                self.apply(
                    function,
                    passed.into_iter().flatten().map(|id| self.dictionary(id, &mut Vec::new(), span)).collect(),
                    span,
                )
            }
            Fill::Definition(id, clauses) => self.overloaded(&givens(self, id).unwrap_or_default(), clauses, span),
            Fill::Dictionary(id) => self.dictionary(id, &mut Vec::new(), span),
            Fill::Number(literal, ty, dictionary) => self.plain_number(literal, ty).unwrap_or_else(|| {
                let dictionary = self.dictionary(dictionary, &mut Vec::new(), span);
                let (method, args) = match literal.form {
                    Form::Literal(Literal::Double(_)) => {
                        ("from'Decimal", vec![dictionary, literal, self.exact(literal)])
                    }
                    _ => ("fromInteger", vec![dictionary, literal]),
                };
                self.apply(self.builtin(method, span), args, span)
            }),
            Fill::Test(literal, ty, _) if self.is_plain_pattern(literal, ty) => literal,
            Fill::Test(_, _, test) => {
                self.node(Form::View(test, self.node(Form::Construct(ConId::TRUE, Vec::new()), span)), span)
            }
        }
    }

    /// `knots` gains each enclosing dictionary that this one mentions.
    fn dictionary(&self, id: EvidenceId, knots: &mut Vec<EvidenceId>, span: Span) -> Node<'a> {
        let id = self.settled(id);
        match &self.evidence[id.index()] {
            Evidence::Call(global, args) => {
                let args = args.iter().map(|&arg| with_stack(|| self.dictionary(arg, knots, span))).collect();
                let call = self.apply(self.node(Form::Global(*global), span), args, span);
                if !knots.contains(&id) {
                    return call;
                }
                let itself = Binding::Function(
                    self.dictionary_name(id, span),
                    vec![Clause { patterns: Vec::new(), body: call }],
                );
                self.node(
                    Form::Let(Bindings { bindings: vec![itself], ..Bindings::default() }, self.parameter(id, span)),
                    span,
                )
            }
            Evidence::Enclosing(outer) => {
                knots.push(*outer);
                self.parameter(*outer, span)
            }
            Evidence::Given(_) => self.parameter(id, span),
            Evidence::Tuple(parts) => {
                self.bundle(parts.iter().map(|&part| with_stack(|| self.dictionary(part, knots, span))).collect(), span)
            }
            &Evidence::Component { whole, index, size } => {
                let (body, other) = (self.parameter(id, span), self.node(Form::Wildcard, span));
                let pattern = self.bundle((0..size).map(|at| if at == index { body } else { other }).collect(), span);
                let subject = with_stack(|| self.dictionary(whole, knots, span));
                self.node(Form::Case(subject, vec![Clause { patterns: vec![pattern], body }]), span)
            }
            _ => self.node(Form::Tuple(Vec::new()), span),
        }
    }

    fn standard_type(&mut self, ty: Type) -> &str {
        if let TypeNode::Name(name) = self.types.store.view(ty) { self.types.standard_name(name) } else { "" }
    }

    /// A literal as the machine holds it, if its type is one of the machine's own.
    pub(super) fn plain_number(&mut self, literal: Node<'a>, ty: Type) -> Option<Node<'a>> {
        let digits = || self.home.file.text_at(literal.span).replace('_', "");
        let single =
            if let Form::Literal(Literal::Double(_)) = literal.form { digits().parse::<f32>().ok() } else { None };
        let value = match (&literal.form, self.standard_type(ty)) {
            (Form::Literal(Literal::Integer(_)), "Integer") | (Form::Literal(Literal::Double(_)), "Double") => {
                return Some(literal);
            }
            (Form::Literal(Literal::Integer(value)), "Int") => return value.to_i64().map(|_| literal),
            (Form::Literal(Literal::Integer(value)), "Double") => value.to_f64()?,
            (Form::Literal(Literal::Integer(value)), "Float") => value.to_f32()?.into(),
            (_, "Float") => single?.into(),
            _ => return None,
        };
        Some(self.node(Form::Literal(Literal::Double(value)), literal.span))
    }

    pub(super) fn is_plain_pattern(&mut self, pattern: Node<'a>, ty: Type) -> bool {
        let literal = if let Form::Negate(inner) = pattern.form { inner } else { pattern };
        if let Form::Literal(Literal::Text(_)) = literal.form {
            let text = self.text_type();
            return self.types.store.are_equal(&[text], &[ty]);
        }
        self.standard_type(ty) != "Float" && self.plain_number(literal, ty).is_some()
    }

    /// The `Rational` that a decimal literal stands for.
    fn exact(&self, literal: Node<'a>) -> Node<'a> {
        let text = self.home.file.text_at(literal.span).replace('_', "");
        let (mantissa, exponent) = text.split_once(['e', 'E']).unwrap_or((&text, "0"));
        let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
        let number = |digits: &str| digits.parse::<BigInt>().unwrap_or_default();
        let parts = [number(&format!("{whole}{fraction}")), number(exponent) - fraction.len()];
        let args = parts.map(|part| self.node(Form::Literal(Literal::Integer(part)), literal.span));
        self.apply(self.builtin("decimal", literal.span), args.into(), literal.span)
    }
}
