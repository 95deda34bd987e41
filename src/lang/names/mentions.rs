//! Which variables a pattern binds, and which a binding mentions. Types are inferred in the order that this gives.

use super::declare::CONTEXT_LABEL;
use super::locals::Locals;
use super::scope::Scope;
use crate::lang::core::Core;
use crate::lang::syntax::ast::{Binding, Bindings, Clause, Form, Name, Node, Statement, Term, Trees};
use crate::lang::with_stack;

/// What it takes to know the labels that `..` stands for.
#[derive(Clone, Copy)]
pub struct Surroundings<'a, 's> {
    pub trees: &'a Trees<'a>,
    pub core: &'s Core,
    pub scope: &'s Scope,
}

impl<'a> Surroundings<'a, '_> {
    /// The labels of a constructor that these fields do not give.
    pub fn unnamed_labels(self, subject: Node, fields: &[(Name, Node)]) -> Vec<Name<'a>> {
        let Form::Constructor(name) = subject.form else { return Vec::new() };
        let labels =
            self.scope.constructor(name.text).into_iter().flat_map(|it| &self.core.constructors[it.index()].labels);
        let is_given = |label: &str| fields.iter().any(|field| field.0.unqualified() == label);
        labels
            .filter(|label| !is_given(label) && &***label != CONTEXT_LABEL)
            .map(|label| self.trees.name(label, name.span))
            .collect()
    }

    /// The variables of a pattern, from left to right, and the functions of its views.
    fn parts(self, pattern: Node<'a>) -> (Vec<Name<'a>>, Vec<Node<'a>>) {
        let (mut variables, mut views, mut pending) = (Vec::new(), Vec::new(), vec![pattern]);
        while let Some(node) = pending.pop() {
            match &node.form {
                Form::Variable(name) | Form::As(name, _) => variables.push(*name),
                Form::Record { subject, fields, wildcard: true } => {
                    variables.extend(self.unnamed_labels(subject, fields))
                }
                _ => {}
            }
            match &node.form {
                Form::View(function, inner) => {
                    views.push(*function);
                    pending.push(inner);
                }
                Form::Apply(_, args) => pending.extend(args.iter().rev()),
                _ => pending.extend(children(node).into_iter().rev()),
            }
        }
        (variables, views)
    }

    pub fn variables(self, binding: &Binding<'a>) -> Vec<Name<'a>> {
        match binding {
            Binding::Function(name, _) => vec![*name],
            Binding::Pattern(pattern, _) => self.parts(pattern).0,
        }
    }

    /// The variables that a binding mentions and does not bind, with repeats.
    pub fn mentions(self, binding: &Binding<'a>) -> Vec<&'a str> {
        let mut walk = Walk { around: self, bound: Locals::default(), found: Vec::new() };
        walk.binding(binding);
        walk.found
    }
}

/// The parts of a form that binds nothing.
fn children<'a>(node: Node<'a>) -> Vec<Node<'a>> {
    match &node.form {
        Form::Apply(function, args) => [*function].into_iter().chain(args.iter().copied()).collect(),
        Form::Operators(terms) => {
            terms.iter().filter_map(|it| if let Term::Operand(node) = it { Some(*node) } else { None }).collect()
        }
        Form::Negate(inner)
        | Form::As(_, inner)
        | Form::Lazy(inner)
        | Form::Bang(inner)
        | Form::Annotated(inner, _) => vec![inner],
        Form::RightSection(first, second) => vec![first, second],
        Form::If(first, second, third) => vec![first, second, third],
        Form::Tuple(parts) => parts.iter().flatten().copied().collect(),
        Form::List(items) => items.clone(),
        Form::Range { from, then, to } => [Some(*from), *then, *to].into_iter().flatten().collect(),
        Form::Record { subject, fields, .. } => [*subject].into_iter().chain(fields.iter().map(|it| it.1)).collect(),
        _ => Vec::new(),
    }
}

struct Walk<'a, 's> {
    around: Surroundings<'a, 's>,
    bound: Locals<'a, ()>,
    found: Vec<&'a str>,
}

impl<'a> Walk<'a, '_> {
    fn scoped(&mut self, walk: impl FnOnce(&mut Self)) {
        let mark = self.bound.mark();
        with_stack(|| walk(self));
        self.bound.restore(mark);
    }

    fn mention(&mut self, name: Name<'a>) {
        self.found.extend(self.bound.get(name.text).is_none().then_some(name.text));
    }

    fn bind(&mut self, pattern: Node<'a>) {
        let (variables, views) = self.around.parts(pattern);
        views.into_iter().for_each(|view| self.expression(view));
        variables.into_iter().for_each(|name| self.bound.bind(name.text, ()));
    }

    fn binding(&mut self, binding: &Binding<'a>) {
        match binding {
            Binding::Function(_, clauses) => self.clauses(clauses),
            Binding::Pattern(pattern, body) => {
                self.scoped(|this| this.bind(pattern));
                self.expression(body);
            }
        }
    }

    fn bindings(&mut self, group: &Bindings<'a>) {
        for name in group.bindings.iter().flat_map(|binding| self.around.variables(binding)) {
            self.bound.bind(name.text, ());
        }
        group.bindings.iter().for_each(|binding| self.binding(binding));
    }

    fn clauses(&mut self, clauses: &[Clause<'a>]) {
        for clause in clauses {
            self.scoped(|this| {
                clause.patterns.iter().for_each(|pattern| this.bind(pattern));
                this.expression(clause.body);
            });
        }
    }

    fn statements(&mut self, statements: &[Statement<'a>], last: Node<'a>) {
        self.scoped(|this| {
            for statement in statements {
                match statement {
                    Statement::Bind(pattern, value) => {
                        this.expression(value);
                        this.bind(pattern);
                    }
                    Statement::Let(group) => this.bindings(group),
                    Statement::Plain(value) => this.expression(value),
                }
            }
            this.expression(last);
        });
    }

    fn expression(&mut self, node: Node<'a>) {
        match &node.form {
            Form::Variable(name) => self.mention(*name),
            Form::Operators(terms) => {
                terms.iter().for_each(|term| {
                    if let Term::Operator(name) = term {
                        self.mention(*name)
                    }
                });
            }
            Form::Function(clauses) => self.clauses(clauses),
            Form::Let(group, body) => self.scoped(|this| {
                this.bindings(group);
                this.expression(body);
            }),
            Form::Guarded(guards) => guards.iter().for_each(|(guard, body)| self.statements(guard, body)),
            Form::Case(subject, clauses) => {
                self.scoped(|this| this.expression(subject));
                self.clauses(clauses);
            }
            Form::Do(statements, last) | Form::Comprehension(last, statements) => self.statements(statements, last),
            Form::Record { subject, fields, wildcard: true } => {
                self.around.unnamed_labels(subject, fields).into_iter().for_each(|label| self.mention(label));
            }
            _ => {}
        }
        children(node).into_iter().for_each(|child| with_stack(|| self.expression(child)));
    }
}
