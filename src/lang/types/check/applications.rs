//! Names, and what they are applied to.

use super::Checker;
use super::evidence::{AbstractionId, EvidenceId, Fill};
use super::solve::Cause;
use crate::lang::core::{GlobalId, Span};
use crate::lang::names::fixity::group_operators;
use crate::lang::names::scope::Entity;
use crate::lang::names::{CALL_SITE, PRIMITIVE_PREFIX};
use crate::lang::source::Result;
use crate::lang::syntax::ast::{Clause, Form, Name, Node, Term, TypeText};
use crate::lang::types::store::{Scheme, Type};
use crate::lang::types::{Constructor, Typing};
use std::rc::Rc;

/// A function, before it is given its dictionaries.
struct Head<'a> {
    node: Node<'a>,
    ty: Type,
    abstraction: Option<AbstractionId>,
    cause: Cause<'a>,
}

impl<'a> Checker<'a, '_> {
    pub(super) fn entity(&self, name: Name) -> Result<&'a Entity> {
        self.home.scope.resolve(name, self.locals.names())
    }

    pub(super) fn grouped(&mut self, terms: &[Term<'a>]) -> Option<Node<'a>> {
        let fixity = |name: Name| {
            self.locals.get(name.text).map_or_else(|| Ok(self.entity(name)?.fixity), |local| Ok(local.fixity))
        };
        self.noted(group_operators(terms, self.trees, fixity))
    }

    /// None after an error, and for one of the untyped library.
    pub(super) fn constructor(&mut self, name: Name) -> Option<Rc<Constructor>> {
        self.noted(self.entity(name)).and_then(|entity| self.types.constructor_of(entity))
    }

    fn is_dollar(&self, node: Node) -> bool {
        matches!(node.form, Form::Variable(name) if name.unqualified() == "$" && self.locals.get(name.text).is_none()
            && self.home.scope.global(name.text) == Some(self.types.builtin_global("$")))
    }

    /// The function and all its arguments. `f $ x` is `f x`, so that `f` may want a polymorphic argument.
    fn spine(&mut self, mut node: Node<'a>) -> (Option<Node<'a>>, Vec<Node<'a>>) {
        let mut args = Vec::new();
        loop {
            match &node.form {
                Form::Apply(function, operands) if operands.len() == 2 && self.is_dollar(function) => {
                    args.push(operands[1]);
                    node = operands[0];
                }
                Form::Apply(function, more) => {
                    self.check_section(function, more[0], true);
                    args.extend(more.iter().rev());
                    node = function;
                }
                Form::Operators(terms) => match self.grouped(terms) {
                    Some(grouped) => node = grouped,
                    None => return (None, Vec::new()),
                },
                _ => return (Some(node), args.into_iter().rev().collect()),
            }
        }
    }

    /// `(a + b *)` would be `(a + b * x)`, in which `*` does not take all of `a + b`.
    pub(super) fn check_section(&mut self, operator: Node<'a>, operand: Node<'a>, is_left: bool) -> Option<()> {
        let (Form::Variable(name) | Form::Constructor(name), Form::Operators(terms)) = (&operator.form, &operand.form)
        else {
            return None;
        };
        (operand.extent.get() == operand.span).then_some(())?;
        let (own, missing) = ([Term::Operator(*name)], [Term::Operand(operator)]);
        let whole = if is_left { [&terms[..], &own, &missing] } else { [&missing[..], &own, terms] };
        if !matches!(self.grouped(&whole.concat())?.form, Form::Apply(root, _) if root.span == name.span) {
            self.error(operand.span, format!("this operand of the section of `{}` needs parentheses", name.text));
        }
        Some(())
    }

    /// The library may give any type to what is untyped.
    fn global_type(&mut self, global: GlobalId, span: Span) -> Type {
        let found = self.types.type_of(global);
        if let Some(&Typing::Unusable(why)) = self.types.values.get(&global) {
            self.error(span, format!("{why}, so only a pattern can take it out"));
        }
        self.noted(found).flatten().unwrap_or_else(|| self.unknown())
    }

    fn head(&mut self, node: Node<'a>) -> Head<'a> {
        let (span, is_library) = (node.span, self.home.file.is_library);
        let plain = |(node, ty)| Head { node, ty, abstraction: None, cause: Cause::Phrase("this expression") };
        match node.form {
            Form::Variable(name) if let Some(local) = self.locals.get(name.text) => {
                Head { node, ty: local.ty, abstraction: local.abstraction, cause: Cause::Use(name.text) }
            }
            Form::Variable(name)
                if is_library && (name.text.starts_with(PRIMITIVE_PREFIX) || name.text == CALL_SITE) =>
            {
                plain((node, self.unknown()))
            }
            Form::Variable(name) => match self.noted(self.entity(name)).and_then(Entity::global) {
                Some(global) => Head {
                    node,
                    ty: self.global_type(global, span),
                    abstraction: self.inferring.get(&global).copied(),
                    cause: Cause::Use(name.text),
                },
                None => plain((node, self.unknown())),
            },
            Form::Global(global) => {
                Head { cause: Cause::Global(global), ..plain((node, self.global_type(global, span))) }
            }
            Form::Constructor(name) if let Some([build, _]) = self.home.scope.synonym(name.text) => {
                self.head(self.node(Form::Global(build), span))
            }
            Form::Constructor(name) => {
                Head { cause: Cause::Use(name.text), ..plain(self.constructor_function(name, node)) }
            }
            Form::Annotated(inner, text) => match self.signature(text) {
                Some(ty) => plain((self.check_polymorphic(inner, ty, true), ty)),
                None => plain(self.infer(inner)),
            },
            _ => {
                let ty = if let Form::Function(clauses) = &node.form { self.outline(clauses) } else { self.unknown() };
                plain((self.check(node, ty), ty))
            }
        }
    }

    /// `C = \ds xs -> C xs ds`, if it has a context.
    fn constructor_function(&mut self, name: Name<'a>, node: Node<'a>) -> (Node<'a>, Type) {
        let Some(constructor) = self.constructor(name) else { return (node, self.unknown()) };
        let body = self.types.store.function(&constructor.fields, constructor.scheme.body);
        let (ty, span) = (self.types.store.forall(Scheme { body, ..constructor.scheme.clone() }), node.span);
        if !constructor.has_dictionaries() {
            return (node, ty);
        }
        let variable = |index| self.node(Form::Variable(self.trees.name(&format!("x{index}"), span)), span);
        let patterns = Vec::from_iter((0..constructor.scheme.context.len() + constructor.fields.len()).map(variable));
        let (dictionaries, fields) = patterns.split_at(constructor.scheme.context.len());
        let body = self.apply(node, [fields, &[self.bundle(dictionaries.to_vec(), span)]].concat(), span);
        (self.node(Form::Overloaded(Vec::new(), vec![Clause { patterns, body }]), span), ty)
    }

    /// Gives each quantified variable an unknown, and wants the contexts.
    fn instantiate(&mut self, head: &mut Head<'a>, mut wanted: Vec<EvidenceId>, span: Span) {
        while let Some(scheme) = self.types.store.scheme(head.ty) {
            head.ty = self.instantiate_scheme(&scheme, Vec::new(), &mut wanted, head);
        }
        self.note_overflow(span);
        let abstraction = head.abstraction.take();
        let fill = |dictionaries| Fill::Use { function: head.node, dictionaries, abstraction };
        match abstraction.map(|id| &mut self.abstractions[id.index()]) {
            Some(own) if own.is_inferring => head.node = self.defer(fill(None), head.node.span),
            _ if wanted.is_empty() => {}
            own => {
                own.into_iter().for_each(|own| own.uses.push(wanted.clone()));
                head.node = self.defer(fill(Some(wanted)), head.node.span);
            }
        }
    }

    /// `given` are the types for the first of those of its variables that have names.
    fn instantiate_scheme(
        &mut self,
        scheme: &Scheme,
        given: Vec<Type>,
        wanted: &mut Vec<EvidenceId>,
        head: &Head<'a>,
    ) -> Type {
        let (level, store, mut given) = (self.level(), &mut self.types.store, given.into_iter());
        let choose = |&variable: &crate::lang::types::store::Variable| {
            let chosen = if store.variables[variable.index()].is_inferred { None } else { given.next() };
            (variable, chosen.unwrap_or_else(|| store.unknown(level)))
        };
        let substitution = Vec::from_iter(scheme.variables.iter().map(choose));
        for constraint in self.types.store.substitute_all(&scheme.context, &substitution) {
            wanted.push(self.want(constraint, head.node.span, head.cause));
        }
        self.types.store.substitute(scheme.body, &substitution)
    }

    /// Instantiates with the arguments `@T` that come first, and gives the others.
    fn instantiate_at<'n>(&mut self, head: &mut Head<'a>, mut args: &'n [Node<'a>], span: Span) -> &'n [Node<'a>] {
        let mut wanted = Vec::new();
        let text = |arg: &Node| if let Form::TypeArgument(text) = arg.form { Some(text) } else { None };
        while let Some(first) = args.first().and_then(text) {
            let Some(scheme) = self.types.store.scheme(head.ty) else {
                self.error(first.0, "there is no type variable left for this to stand for");
                args = &args[1..];
                continue;
            };
            let named =
                scheme.variables.iter().map(|it| &self.types.store.variables[it.index()]).filter(|it| !it.is_inferred);
            let texts = Vec::from_iter(args.iter().map_while(text).zip(named.map(|it| it.kind)));
            args = &args[texts.len()..];
            let given = texts.into_iter().map(|(text, kind)| self.type_argument(text, kind)).collect();
            head.ty = self.instantiate_scheme(&scheme, given, &mut wanted, head);
        }
        self.instantiate(head, wanted, span);
        args
    }

    fn type_argument(&mut self, text: TypeText, kind: Type) -> Type {
        // A kind that is not yet settled may be another at each use.
        let store = &mut self.types.store;
        let kind = if store.leaves(&[kind]).is_empty() { kind } else { store.unknown_kind() };
        let (level, mut reader) = (self.level(), self.reader());
        reader.wildcards = Some(level);
        let ty = reader.parse(text).and_then(|written| reader.read(&written, kind));
        self.noted(ty).unwrap_or_else(|| self.unknown())
    }

    /// What is expected of the result is taken in before the arguments are checked.
    pub(super) fn application(&mut self, node: Node<'a>, expected: Option<Type>) -> (Node<'a>, Type) {
        let (Some(function), all) = self.spine(node) else { return (node, self.unknown()) };
        let (mut head, mut args, mut checks) = (self.head(function), &all[..], Vec::new());
        let mut reached = function.extent.get();
        loop {
            args = self.instantiate_at(&mut head, args, node.span);
            let mut operands = Vec::new();
            while let [arg, rest @ ..] = args
                && !matches!(arg.form, Form::TypeArgument(_))
                && self.types.store.scheme(head.ty).is_none()
            {
                let (param, operand) =
                    (self.split_function(head.ty, reached, Cause::Argument), self.placeholder(arg.span));
                (head.ty, args, reached) =
                    (param.1, rest, Span { start: reached.start.min(arg.span.start), ..reached }.to(arg.extent.get()));
                checks.push((*arg, param.0, operand));
                operands.push(operand);
            }
            head.node = self.apply(head.node, operands, node.span);
            if args.is_empty() && self.types.store.scheme(head.ty).is_none() {
                break;
            }
        }
        expected.into_iter().for_each(|expected| self.expect(node.span, expected, head.ty));
        for (arg, param, operand) in checks {
            operand.settle(self.check_polymorphic(arg, param, false));
        }
        (head.node, head.ty)
    }

    /// Checks a call of a function of `Lsm.Builtin`.
    pub(super) fn call_builtin(&mut self, name: &str, args: Vec<Node<'a>>, expected: Type, span: Span) -> Node<'a> {
        self.check(self.apply(self.builtin(name, span), args, span), expected)
    }
}
