//! Expressions, clauses and statements.

use super::Checker;
use super::evidence::{EvidenceId, Fill};
use super::solve::Cause;
use crate::lang::core::{Literal, Span};
use crate::lang::syntax::ast::{Clause, Form, Name, Node, Statement};
use crate::lang::types::store::Type;
use crate::lang::with_stack;

/// A statement that has been checked, and the function for a failure of its pattern in a `do` block.
type Step<'a> = (Statement<'a>, Option<Node<'a>>);

/// What statements draw their values from.
#[derive(Clone, Copy)]
enum Source {
    Guard,
    List,
    Monad(Type),
}

/// What a parameter of a function is for.
#[derive(Clone, Copy)]
enum Parameter {
    Value(Type),
    Dictionary(EvidenceId),
}

impl<'a> Checker<'a, '_> {
    pub(super) fn infer(&mut self, node: Node<'a>) -> (Node<'a>, Type) {
        with_stack(|| self.application(node, None))
    }

    /// `expected` has no `forall` at its top.
    pub(super) fn check(&mut self, node: Node<'a>, expected: Type) -> Node<'a> {
        with_stack(|| self.check_here(node, expected))
    }

    /// The result takes the dictionaries of `expected`. `scopes` is as in [`Self::open`].
    pub(super) fn check_polymorphic(&mut self, node: Node<'a>, expected: Type, scopes: bool) -> Node<'a> {
        if self.types.store.scheme(expected).is_none() {
            return self.check(node, expected);
        }
        self.scoped(|this| {
            let (givens, ty) = this.open(expected, scopes);
            let body = this.check(node, ty);
            if givens.is_empty() {
                body
            } else {
                this.overloaded(&givens, vec![Clause { patterns: Vec::new(), body }], node.span)
            }
        })
    }

    pub(super) fn text_type(&mut self) -> Type {
        self.types.store.apply(Type::LIST, [self.types.builtin_type("Char")])
    }

    /// The type of the elements, if the other must be a list.
    pub(super) fn element(&mut self, list: Type, span: Span, cause: Cause<'a>) -> Type {
        let element = self.unknown();
        let found = self.types.store.apply(Type::LIST, [element]);
        self.expect_for(span, list, found, cause);
        element
    }

    fn check_here(&mut self, node: Node<'a>, expected: Type) -> Node<'a> {
        let span = node.span;
        let form = match &node.form {
            Form::Variable(_)
            | Form::Constructor(_)
            | Form::Global(_)
            | Form::Apply(..)
            | Form::Operators(_)
            | Form::Annotated(..) => {
                return self.application(node, Some(expected)).0;
            }
            Form::Literal(literal) => return self.literal(node, literal, expected),
            Form::Negate(operand) => return self.call_builtin("negate", vec![operand], expected, span),
            Form::Range { from, then, to } => {
                let name = format!("enumFrom{}{}", then.map_or("", |_| "Then"), to.map_or("", |_| "To"));
                return self.call_builtin(
                    &name,
                    [Some(*from), *then, *to].into_iter().flatten().collect(),
                    expected,
                    span,
                );
            }
            Form::Do(statements, last) => return self.scoped(|this| this.do_block(statements, last, expected, span)),
            Form::Record { subject, fields, wildcard } => {
                return self.record(subject, fields, *wildcard, expected, span);
            }
            Form::RightSection(operator, operand) => {
                self.check_section(operator, operand, false);
                let (function, ty) = self.infer(operator);
                let (first, rest) = self.split_function(ty, operator.span, Cause::Argument);
                let (second, result) = self.split_function(rest, operator.span, Cause::Argument);
                let section = self.types.store.function(&[first], result);
                self.expect(span, expected, section);
                Form::RightSection(function, self.check_polymorphic(operand, second, false))
            }
            Form::Function(clauses) => Form::Function(self.function(clauses, expected, span)),
            Form::Let(group, body) => {
                self.scoped(|this| Form::Let(this.local_bindings(group), this.check(body, expected)))
            }
            Form::If(condition, yes, no) => Form::If(
                self.check(condition, self.types.builtin_type("Bool")),
                self.check(yes, expected),
                self.check(no, expected),
            ),
            Form::Guarded(guards) => {
                let guard = |(guard, body): &'a (Vec<Statement<'a>>, Node<'a>)| {
                    self.scoped(|this| (this.qualifiers(guard, Source::Guard), this.check(body, expected)))
                };
                Form::Guarded(guards.iter().map(guard).collect())
            }
            Form::Case(subject, clauses) => {
                let (subject, ty) = self.infer(subject);
                Form::Case(
                    subject,
                    clauses.iter().map(|clause| self.clause(clause, &[Parameter::Value(ty)], expected)).collect(),
                )
            }
            Form::Tuple(components) => {
                let types = Vec::from_iter(components.iter().map(|_| self.unknown()));
                let missing = Vec::from_iter(components.iter().zip(&types).filter(|it| it.0.is_none()).map(|it| *it.1));
                let tuple = self.types.tuple(&types);
                let found = self.types.store.function(&missing, tuple);
                self.expect(span, expected, found);
                Form::Tuple(
                    components.iter().zip(types).map(|(part, ty)| part.map(|part| self.check(part, ty))).collect(),
                )
            }
            Form::List(items) => {
                let element = self.element(expected, span, Cause::Expression);
                Form::List(items.iter().map(|item| self.check(item, element)).collect())
            }
            Form::Comprehension(item, qualifiers) => {
                let element = self.element(expected, span, Cause::Expression);
                let (qualifiers, item) =
                    self.scoped(|this| (this.qualifiers(qualifiers, Source::List), this.check(item, element)));
                Form::Comprehension(item, qualifiers)
            }
            // The parser cannot tell the section `(!i)` from a pattern.
            Form::Bang(operand) if node.extent.get() != span => {
                let operator = self.node(Form::Variable(Name { text: "!", span }), span);
                return self.check(self.node(Form::RightSection(operator, operand), span), expected);
            }
            Form::Wildcard => {
                let message =
                    format!("`_` is a pattern: expected an expression of the type `{}`", self.types.show(expected));
                self.error(span, message);
                return node;
            }
            _ => {
                self.error(span, "this is a pattern, and cannot be used as an expression");
                return node;
            }
        };
        self.node(form, span)
    }

    fn literal(&mut self, node: Node<'a>, literal: &Literal, expected: Type) -> Node<'a> {
        let span = node.span;
        let found = match literal {
            Literal::Char(_) => self.types.builtin_type("Char"),
            Literal::Text(_) if !self.home.scope.extensions.overloads_strings => self.text_type(),
            Literal::Text(_) => {
                let dictionary = self.want_class("IsString", expected, span, "this string");
                let convert = self.method("fromString", dictionary, span);
                return self.apply(convert, vec![node], span);
            }
            _ if let Some(plain) = self.plain_number(node, expected) => return plain,
            _ => {
                let class = if let Literal::Integer(_) = literal { "Num" } else { "Fractional" };
                let dictionary = self.want_class(class, expected, span, "this number");
                return self.defer(Fill::Number(node, expected, dictionary), span);
            }
        };
        self.expect(span, expected, found);
        node
    }

    /// The type of a function that is to be inferred. No unknown can stand for that of a polymorphic parameter.
    pub(super) fn outline(&mut self, clauses: &[Clause<'a>]) -> Type {
        let param = |pattern: &Node<'a>| match pattern.form {
            Form::Annotated(_, text)
                if self.reader().parse(text).is_ok_and(|it| it.unquantified().0.binders.is_some()) =>
            {
                self.scoped(|this| this.pattern_signature(text))
            }
            _ => self.unknown(),
        };
        let (params, result) = (Vec::from_iter(clauses[0].patterns.iter().map(param)), self.unknown());
        self.types.store.function(&params, result)
    }

    /// A `forall` to the right of an arrow puts parameters for its dictionaries there.
    pub(super) fn function(&mut self, clauses: &'a [Clause<'a>], mut expected: Type, span: Span) -> Vec<Clause<'a>> {
        self.scoped(|this| {
            let mut params = Vec::new();
            for _ in &clauses[0].patterns {
                let (param, result) = this.split_function(expected, span, Cause::Parameter);
                let givens;
                (givens, expected) = this.open(result, false);
                params
                    .extend([Parameter::Value(param)].into_iter().chain(givens.into_iter().map(Parameter::Dictionary)));
            }
            clauses.iter().map(|clause| this.clause(clause, &params, expected)).collect()
        })
    }

    fn clause(&mut self, clause: &'a Clause<'a>, params: &[Parameter], expected: Type) -> Clause<'a> {
        self.scoped(|this| {
            let mut written = clause.patterns.iter();
            let pattern = |&param: &Parameter| match param {
                Parameter::Dictionary(given) => Some(this.parameter(given, clause.body.span)),
                Parameter::Value(ty) => written.next().map(|pattern| this.whole_pattern(pattern, ty).node),
            };
            let patterns = params.iter().filter_map(pattern).collect();
            Clause { patterns, body: this.check(clause.body, expected) }
        })
    }

    fn qualifiers(&mut self, statements: &'a [Statement<'a>], source: Source) -> Vec<Statement<'a>> {
        statements.iter().map(|statement| self.statement(statement, source).0).collect()
    }

    /// What it binds and assumes stays in scope.
    fn statement(&mut self, statement: &'a Statement<'a>, source: Source) -> Step<'a> {
        let mut draw = |value: Node<'a>, container: Type| {
            let element = self.unknown();
            let ty = self.types.store.apply(container, [element]);
            (self.check(value, ty), element)
        };
        match (statement, source) {
            (Statement::Let(group), _) => (Statement::Let(self.local_bindings(group)), None),
            (Statement::Plain(action), Source::Monad(monad)) => (Statement::Plain(draw(action, monad).0), None),
            (Statement::Plain(test), _) => (Statement::Plain(self.check(test, self.types.builtin_type("Bool"))), None),
            (Statement::Bind(pattern, value), _) => {
                let (value, ty) = match source {
                    Source::Guard => self.infer(value),
                    Source::List => draw(value, Type::LIST),
                    Source::Monad(monad) => draw(value, monad),
                };
                let (place, matched) = (self.place, self.whole_pattern(pattern, ty));
                let failure = match source {
                    Source::Monad(monad) if matched.may_fail => Some(self.failure(monad, place, pattern.extent.get())),
                    _ => None,
                };
                (Statement::Bind(matched.node, value), failure)
            }
        }
    }

    /// The call of `fail` for a pattern, which is outside all that the pattern assumes.
    fn failure(&mut self, monad: Type, place: super::PlaceId, span: Span) -> Node<'a> {
        let inner = self.place;
        self.enter(place);
        let dictionary = self.want_class("MonadFail", monad, span, "this pattern, since it may fail,");
        self.enter(inner);
        let (file, length) = (&self.home.file, (span.end - span.start) as usize);
        let before = &file.text[..file.offset(span.start)];
        let (line, column) =
            (before.matches('\n').count() + 1, before.chars().rev().take_while(|&c| c != '\n').count() + 1);
        let end = if length > 1 { format!("-{}", column + length - 1) } else { String::new() };
        let text = format!("Pattern match failure in do expression at {}:{line}:{column}{end}", file.name);
        let fail = self.method("fail", dictionary, span);
        self.apply(fail, vec![self.node(Form::Literal(Literal::Text(text.into())), span)], span)
    }

    /// `do { p <- m; rest } = m >>= \case { p -> do { rest }; _ -> fail ".." }`
    fn do_block(&mut self, statements: &'a [Statement<'a>], last: Node<'a>, expected: Type, span: Span) -> Node<'a> {
        let [monad, result] = [self.unknown(), self.unknown()];
        let dictionary = statements.iter().any(|it| !matches!(it, Statement::Let(_))).then(|| {
            let found = self.types.store.apply(monad, [result]);
            self.expect(span, expected, found);
            self.want_class("Monad", monad, span, "this `do` block")
        });
        let steps = Vec::from_iter(statements.iter().map(|statement| self.statement(statement, Source::Monad(monad))));
        let last = self.check(last, expected);
        steps.into_iter().rfold(last, |rest, (statement, failure)| {
            let (name, span, args) = match statement {
                Statement::Let(group) => return self.node(Form::Let(group, rest), rest.span),
                Statement::Plain(action) => (">>", action.span, vec![action, rest]),
                Statement::Bind(pattern, action) => {
                    let otherwise = failure.map(|body| (self.node(Form::Wildcard, pattern.span), body));
                    let clauses = [(pattern, rest)]
                        .into_iter()
                        .chain(otherwise)
                        .map(|(pattern, body)| Clause { patterns: vec![pattern], body });
                    let span = pattern.span.to(action.span);
                    (">>=", span, vec![action, self.node(Form::Function(clauses.collect()), span)])
                }
            };
            let bind = self.method(name, dictionary.expect("there is such a statement"), span);
            self.apply(bind, args, span)
        })
    }
}
