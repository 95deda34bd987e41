//! Patterns. Their variables, and what their constructors let one assume, stay in scope afterwards.

use super::evidence::Fill;
use super::solve::Cause;
use super::{Checker, Local};
use crate::lang::core::{Literal, Span};
use crate::lang::names::declare::CONTEXT_LABEL;
use crate::lang::syntax::ast::{Clause, Fixity, Form, Name, Node, TypeText};
use crate::lang::types::Constructor;
use crate::lang::types::store::{Node as TypeNode, Type};
use crate::lang::types::written::Scoped;
use crate::lang::with_stack;
use crate::lang::wording::count;

/// A pattern, as far as it has been checked.
pub struct Matched<'a> {
    pub node: Node<'a>,
    pub variables: Vec<(Name<'a>, Type)>,
    pub may_fail: bool,
    /// Whether this part is matched only when its variables are needed.
    is_lazy: bool,
}

impl<'a> Checker<'a, '_> {
    pub(super) fn whole_pattern(&mut self, node: Node<'a>, ty: Type) -> Matched<'a> {
        self.pattern_of(if self.home.scope.extensions.is_strict { self.strictly(node) } else { node }, ty, false)
    }

    /// What a pattern means under the extension `Strict`.
    pub(super) fn strictly(&self, node: Node<'a>) -> Node<'a> {
        if let Form::Lazy(inner) = node.form { inner } else { self.node(Form::Bang(node), node.span) }
    }

    pub(super) fn pattern_of(&mut self, node: Node<'a>, ty: Type, is_lazy: bool) -> Matched<'a> {
        let mut matched = Matched { node, variables: Vec::new(), may_fail: false, is_lazy };
        matched.node = self.pattern(node, ty, &mut matched);
        matched
    }

    fn pattern(&mut self, node: Node<'a>, ty: Type, all: &mut Matched<'a>) -> Node<'a> {
        with_stack(|| self.pattern_here(node, ty, all))
    }

    fn bind_variable(&mut self, name: Name<'a>, ty: Type, all: &mut Matched<'a>) {
        self.locals.bind(name.text, Local { ty, fixity: Fixity::default(), abstraction: None, is_closed: false });
        all.variables.push((name, ty));
    }

    fn pattern_here(&mut self, node: Node<'a>, ty: Type, all: &mut Matched<'a>) -> Node<'a> {
        let span = node.span;
        let form = match &node.form {
            Form::Wildcard => return node,
            Form::Variable(name) => {
                self.bind_variable(*name, ty, all);
                return node;
            }
            Form::As(name, inner) => {
                self.bind_variable(*name, ty, all);
                Form::As(*name, self.pattern(inner, ty, all))
            }
            Form::Bang(inner) => Form::Bang(self.pattern(inner, ty, all)),
            Form::Lazy(inner) => {
                let outer = (all.may_fail, std::mem::replace(&mut all.is_lazy, true));
                let inner = self.pattern(inner, ty, all);
                (all.may_fail, all.is_lazy) = outer;
                Form::Lazy(inner)
            }
            Form::Annotated(inner, text) => {
                let written = self.pattern_signature(*text);
                self.expect_for(span, ty, written, Cause::Pattern);
                return self.pattern(inner, written, all);
            }
            // `(id -> p)` chooses the types and the dictionaries of a polymorphic value.
            _ if self.types.store.scheme(ty).is_some() && !matches!(node.form, Form::View(..)) => {
                let body = self.node(Form::Variable(Name { text: "whole", span }), span);
                let identity = self.node(Form::Function(vec![Clause { patterns: vec![body], body }]), span);
                return self.pattern(self.node(Form::View(identity, node), span), ty, all);
            }
            Form::Literal(_) | Form::Negate(crate::lang::syntax::ast::Expr { form: Form::Literal(_), .. }) => {
                all.may_fail = true;
                return self.literal_pattern(node, ty);
            }
            Form::View(function, inner) => {
                let result = self.unknown();
                let view = self.types.store.function(&[ty], result);
                Form::View(self.check(function, view), self.pattern(inner, result, all))
            }
            Form::List(items) => {
                all.may_fail = true;
                let element = self.element(ty, span, Cause::Pattern);
                Form::List(items.iter().map(|item| self.pattern(item, element, all)).collect())
            }
            Form::Tuple(parts) if parts.iter().all(Option::is_some) => {
                self.tuple_pattern(parts.iter().flatten().copied().collect(), ty, span, all)
            }
            Form::Operators(terms) => {
                return self.grouped(terms).map_or(node, |grouped| self.pattern(grouped, ty, all));
            }
            _ if let Some(view) = self.home.scope.viewed(node, self.trees) => return self.pattern(view, ty, all),
            Form::Apply(head, args)
                if let (Form::Variable(Name { text: "+", .. }), &[variable, least]) = (&head.form, &args[..])
                    && matches!(
                        (&variable.form, &least.form),
                        (Form::Variable(_), Form::Literal(Literal::Integer(_)))
                    ) =>
            {
                let view = self.apply(self.builtin("lessAtLeast", span), vec![least], span);
                return self.pattern(
                    self.node(Form::View(view, self.node(Form::List(vec![variable]), span)), span),
                    ty,
                    all,
                );
            }
            Form::Constructor(name) => return self.positional_pattern(node, *name, &[], ty, span, all),
            Form::Apply(head, args) if let Form::Constructor(name) = head.form => {
                return self.positional_pattern(head, name, args, ty, span, all);
            }
            Form::Apply(head, args) if matches!(&head.form, Form::Tuple(commas) if commas.len() == args.len()) => {
                self.tuple_pattern(args.clone(), ty, span, all)
            }
            Form::Record { subject, fields, wildcard } if let Form::Constructor(name) = subject.form => {
                let Some(constructor) = self.constructor(name) else { return node };
                let (types, dictionaries) = self.match_constructor(&constructor, ty, span, all);
                let mut checked = Vec::from_iter(
                    dictionaries
                        .filter(|_| !fields.is_empty() || *wildcard)
                        .map(|it| (Name { text: CONTEXT_LABEL, span }, it)),
                );
                if let (Some(dictionaries), true) = (dictionaries, checked.is_empty()) {
                    let args = types.iter().map(|_| self.node(Form::Wildcard, span)).chain([dictionaries]).collect();
                    return self.apply(subject, args, span);
                }
                for (label, field) in self.with_puns(subject, fields, *wildcard, |_, _| true) {
                    let ty = self.field_position(&constructor, label).map_or_else(|| self.unknown(), |at| types[at]);
                    checked.push((label, self.pattern(field, ty, all)));
                }
                Form::Record { subject, fields: checked, wildcard: false }
            }
            _ => {
                self.error(span, "syntax error: this is not a valid pattern");
                return node;
            }
        };
        self.node(form, span)
    }

    /// Its variables that are not in scope name whatever types they meet.
    pub(super) fn pattern_signature(&mut self, text: TypeText) -> Type {
        let (level, mut reader) = (self.level(), self.reader());
        let ty = reader.parse(text).and_then(|written| {
            for name in reader.free([&written]) {
                let (ty, kind) = (reader.types.store.unknown(level), reader.types.store.unknown_kind());
                reader.scoped.push(Scoped { name: name.into(), ty, kind });
            }
            reader.read(&written, Type::STAR)
        });
        self.noted(ty).unwrap_or_else(|| self.unknown())
    }

    fn literal_pattern(&mut self, node: Node<'a>, ty: Type) -> Node<'a> {
        let found = match node.form {
            Form::Literal(Literal::Char(_)) => self.types.builtin_type("Char"),
            Form::Literal(Literal::Text(_)) if !self.home.scope.extensions.overloads_strings => self.text_type(),
            _ if self.is_plain_pattern(node, ty) => return node,
            _ => {
                let (literal, equality) = (self.check(node, ty), self.want_class("Eq", ty, node.span, "this pattern"));
                let test = self.method("isEqualTo", equality, node.span);
                return self.defer(Fill::Test(node, ty, self.apply(test, vec![literal], node.span)), node.span);
            }
        };
        self.expect_for(node.span, ty, found, Cause::Pattern);
        node
    }

    fn tuple_pattern(&mut self, parts: Vec<Node<'a>>, ty: Type, span: Span, all: &mut Matched<'a>) -> Form<'a> {
        let types = Vec::from_iter(parts.iter().map(|_| self.unknown()));
        let tuple = self.types.tuple(&types);
        self.expect_for(span, ty, tuple, Cause::Pattern);
        Form::Tuple(parts.into_iter().zip(types).map(|(part, ty)| Some(self.pattern(part, ty, all))).collect())
    }

    fn positional_pattern(
        &mut self,
        head: Node<'a>,
        name: Name,
        args: &[Node<'a>],
        ty: Type,
        span: Span,
        all: &mut Matched<'a>,
    ) -> Node<'a> {
        let constructor = self.constructor(name);
        let (mut types, dictionaries) =
            constructor.as_ref().map(|it| self.match_constructor(it, ty, span, all)).unwrap_or_default();
        if constructor.is_some() && types.len() != args.len() {
            let has = count(types.len(), "field");
            self.error(
                name.span,
                format!("the constructor `{}` has {has}, but this pattern gives it {}", name.text, args.len()),
            );
        }
        types.resize_with(args.len(), || self.unknown());
        let mut fields = Vec::from_iter(args.iter().zip(types).map(|(arg, ty)| self.pattern(arg, ty, all)));
        fields.extend(dictionaries);
        self.apply(head, fields, span)
    }

    /// The types of its fields, and the pattern for its dictionaries if it has any.
    fn match_constructor(
        &mut self,
        constructor: &Constructor,
        ty: Type,
        span: Span,
        all: &mut Matched<'a>,
    ) -> (Vec<Type>, Option<Node<'a>>) {
        all.may_fail |= !constructor.is_alone;
        let (head, results) = self.types.store.spine(constructor.scheme.body);
        let (head, args) = (self.types.store.add(head), Vec::from_iter(results.iter().map(|_| self.unknown())));
        let found = self.types.store.apply(head, args.iter().copied());
        self.expect_for(span, ty, found, Cause::Pattern);
        let (mut substitution, mut equations) = (Vec::new(), Vec::new());
        for (result, arg) in results.into_iter().zip(args) {
            match self.types.store.view(result) {
                TypeNode::Variable(it) if substitution.iter().all(|&(earlier, _)| earlier != it) => {
                    substitution.push((it, arg))
                }
                _ => equations.push((arg, result)),
            }
        }
        let mut dictionaries = None;
        if !constructor.is_plain {
            let hidden = Vec::from_iter(
                constructor
                    .scheme
                    .variables
                    .iter()
                    .copied()
                    .filter(|&it| substitution.iter().all(|entry| entry.0 != it)),
            );
            if all.is_lazy && !(hidden.is_empty() && equations.is_empty()) {
                self.error(span, "this constructor hides or fixes a type, so it must be matched by `case` or a function, and not lazily");
            }
            substitution.extend(self.rigid(&hidden, false));
            for (arg, result) in equations {
                let result = self.types.store.substitute(result, &substitution);
                self.assume_equal(arg, result);
            }
            let context = self.types.store.substitute_all(&constructor.scheme.context, &substitution);
            let mut parameter = |constraint| {
                if all.is_lazy {
                    self.node(Form::Wildcard, span)
                } else {
                    let given = self.assume(constraint);
                    self.parameter(given, span)
                }
            };
            let parameters = context.into_iter().map(&mut parameter).collect();
            dictionaries = constructor.has_dictionaries().then(|| self.bundle(parameters, span));
        }
        (self.types.store.substitute_all(&constructor.fields, &substitution), dictionaries)
    }
}
