//! What the checker can be asked to check: a module, a job or an expression.

use super::report::MAX_ERRORS;
use super::solve::Cause;
use super::{Checker, Elaborated};
use crate::lang::core::{GlobalId, Literal, Span};
use crate::lang::draft::{Inlining, Role};
use crate::lang::names::declare::Declared;
use crate::lang::source::{Diagnostic, Result};
use crate::lang::syntax::ast::{Binding, Bindings, Form, Module, Name, Node};
use crate::lang::syntax::parse_again;
use crate::lang::syntax::types::TypeForm;
use crate::lang::types::declare::method_of;
use crate::lang::types::instances::Choice;
use crate::lang::types::store::{MAX_SIZE, Node as TypeNode, Type};
use crate::lang::types::{Job, Typing, Work};
use typed_arena::Arena;

/// What an expression is for.
#[derive(Clone, Copy, PartialEq)]
pub enum Purpose {
    Value,
    /// To be run if it is an action, and else printed.
    Action,
    /// The same, and the result of an action is printed too, if it can be and is not `()`.
    Entry,
}

impl<'a> Checker<'a, '_> {
    /// A module whose types and classes have been declared.
    pub fn module(mut self, module: &'a Module<'a>, declared: &Declared, is_entry: bool) -> Result<Elaborated<'a>> {
        let instances = self.declare_instances(module);
        if self.home.file.is_library {
            self.postpone_values(module, declared);
            return self.finish(&[], false);
        }
        self.output.values = self.bindings(&module.body.values, true);
        for class in &module.classes {
            let name = self.home.own.types[class.name.text].id.expect("it is typed");
            let methods = self.types.class(name).expect("it has been declared");
            for binding in &class.body.values.bindings {
                let position = method_of(binding, &methods.methods, class.name.text)?.0;
                self.solving(true, |this| this.default_method(name, position, binding));
            }
        }
        for (id, body) in instances {
            self.solving(true, |this| this.instance(id, body));
        }
        if !is_entry && &*self.home.name == "Main" {
            self.check_main();
        }
        let defaults = match module.defaults {
            Some(text) => {
                let mut reader = self.reader();
                let written = reader.parse(text)?;
                let all = if let TypeForm::Tuple(all) = written.form { all } else { vec![written] };
                all.iter().map(|ty| reader.read(ty, Type::STAR)).collect::<Result<_>>()?
            }
            None => self.standard_defaults(is_entry),
        };
        self.finish(&defaults, is_entry)
    }

    fn check_main(&mut self) -> Option<()> {
        let global = self.home.own.entities.get("main")?.global()?;
        let (span, result) = (self.core.globals[global.index()].span, self.unknown());
        let action = self.types.store.apply(self.types.builtin_type("IO"), [result]);
        self.check(self.node(Form::Variable(Name { text: "main", span }), span), action);
        Some(())
    }

    fn postpone_values(&mut self, module: &Module, declared: &Declared) {
        let (home, values) = (self.home, &module.body.values);
        let global = |name: Name| home.own.entities.get(name.text).and_then(|entity| entity.global());
        for signature in &values.signatures {
            match global(signature.name) {
                Some(global) => _ = self.types.values.insert(global, Typing::Written(home.clone(), signature.text)),
                None => self.error(signature.name.span, "this signature has no definition, here or among the untyped"),
            }
        }
        for (binding, &extent) in values.bindings.iter().zip(&module.body.extents) {
            let name = if let Binding::Function(name, _) = binding { Some(*name) } else { None };
            match name.and_then(global).filter(|global| self.types.values.contains_key(global)).zip(name) {
                Some((global, name)) => {
                    let inlining =
                        if module.pragmas.inline.contains(&name.text) { Inlining::Always } else { Inlining::IfSmall };
                    self.types.jobs.insert(global, Job::function(home, extent, inlining));
                }
                None => self.error(extent, "each definition of the typed library needs a signature"),
            }
        }
        for &(alias, original) in &declared.aliases {
            self.types.jobs.insert(alias, Job { home: home.clone(), work: Work::Alias(original) });
        }
    }

    /// `groups` holds what is parsed for it.
    pub fn job(mut self, global: GlobalId, job: &Job, groups: &'a Arena<Bindings<'a>>) -> Result<Elaborated<'a>> {
        let (file, trees, span) = (&self.home.file, self.trees, self.core.globals[global.index()].span);
        let parse = |extent: Option<Span>| {
            extent.map_or(Ok(Bindings::default()), |it| parse_again(file, it, trees)).map(|it| &*groups.alloc(it))
        };
        match job.work {
            Work::Function { extent, inlining } => {
                let [Binding::Function(name, clauses)] = &parse(Some(extent))?.bindings[..] else {
                    unreachable!("it was one function")
                };
                let (ty, abstraction) =
                    (self.types.type_of(global)?.expect("it has a signature"), self.add_abstraction(Vec::new(), None));
                let body = self.signed(*name, clauses, ty, abstraction);
                self.output.values.bindings.push(self.definition(*name, body, false));
                // Only a function of dictionaries gains from knowing its arguments early, and a mere name is free.
                let is_plain =
                    self.abstractions[abstraction.index()].givens.is_empty() && !clauses[0].patterns.is_empty();
                self.output.inlining = Some(inlining).filter(|&it| it == Inlining::Always || !is_plain);
            }
            Work::Alias(original) => {
                self.types.type_of(global)?;
                self.generate(global, self.node(Form::Global(original), span), Inlining::Always, Role::Plain);
            }
            Work::Default { class, method, extent } => {
                _ = self.default_method(class, method, &parse(Some(extent))?.bindings[0])
            }
            Work::Selector { class, field } => self.selector(global, class, field),
            Work::Instance(id, extent) => _ = self.instance(id, parse(extent)?),
            Work::Representation(name) => {
                let parts =
                    [Literal::Integer(name.0.into()), Literal::Text(self.types.names[name.index()].name.clone())];
                let call = self.apply(
                    self.builtin("namedType", span),
                    parts.map(|part| self.node(Form::Literal(part), span)).into(),
                    span,
                );
                self.generate(global, call, Inlining::Never, Role::Instance { arity: 0, fields: [].into() });
            }
        }
        let defaults = self.standard_defaults(false);
        self.finish(&defaults, false)
    }

    pub fn expression(mut self, global: GlobalId, node: Node<'a>, purpose: Purpose) -> Result<Elaborated<'a>> {
        let ((mut checked, ty), span) = (self.solving(true, |this| this.infer(node)), node.span);
        if purpose != Purpose::Value {
            let (io, is_entry) = (self.types.builtin_type("IO"), purpose == Purpose::Entry);
            let shown = match self.types.store.view(ty) {
                TypeNode::Apply(monad, result)
                    if self.may_be_io(monad) && self.types.store.unify(monad, io).is_ok() =>
                {
                    (is_entry && self.is_worth_printing(result)).then_some(("printResult", result))
                }
                _ => Some(("print", ty)),
            };
            if let Some((function, ty)) = shown {
                let constraint = self.types.store.apply(self.types.builtin_type("Show"), [ty]);
                let dictionary = self.want(constraint, span, Cause::Phrase("printing this"));
                let function = self.method(function, dictionary, span);
                checked = self.apply(function, vec![checked], span);
            }
        }
        self.generate(global, checked, Inlining::Never, Role::Plain);
        let defaults = self.standard_defaults(true);
        self.finish(&defaults, true)
    }

    /// Whether `IO` has an instance of each class that is wanted of a type.
    fn may_be_io(&mut self, monad: Type) -> bool {
        let (io, level) = (self.types.builtin_type("IO"), self.level());
        self.wanted.iter().all(|wanted| match self.types.class_of(wanted.constraint) {
            Some((class, _, args)) if self.types.store.are_equal(&args, &[monad]) && args.len() == 1 => {
                matches!(self.types.choose_instance(class, &[io], level), Choice::One(..))
            }
            _ => true,
        })
    }

    fn is_worth_printing(&mut self, result: Type) -> bool {
        let constraint = self.types.store.apply(self.types.builtin_type("Show"), [result]);
        let others = std::mem::take(&mut self.wanted);
        let is_open = matches!(self.types.store.view(result), TypeNode::Unknown(_)) && others.is_empty();
        self.want(constraint, Span::default(), Cause::Expression);
        let trial = std::mem::replace(&mut self.wanted, others);
        let can_show = self.solve(trial).iter().all(|it| {
            self.types
                .store
                .spine(it.constraint)
                .1
                .iter()
                .all(|&arg| matches!(self.types.store.view(arg), TypeNode::Unknown(_)))
        });
        can_show && !is_open && self.types.components(result).is_none_or(|parts| !parts.is_empty())
    }

    /// The most general type of an expression.
    pub fn type_of(mut self, node: Node<'a>) -> Result<String> {
        let named = if let Form::Variable(name) = node.form { self.home.scope.global(name.text) } else { None };
        if let Some(ty) = named.map(|global| self.types.type_of(global)).transpose()?.flatten() {
            return Ok(self.types.show(ty));
        }
        let (outer, abstraction) = (self.place, self.add_abstraction(Vec::new(), None));
        self.open_place();
        let ty = self.infer(node).1;
        let general = self.generalize(&[ty], outer, 0, abstraction, false)[0];
        let (shown, defaults) = (self.types.show(general), self.standard_defaults(true));
        self.finish(&defaults, true).map(|_| shown)
    }

    fn standard_defaults(&mut self, is_extended: bool) -> Vec<Type> {
        let is_extended = is_extended || self.home.scope.extensions.extends_defaulting;
        let first = if is_extended { vec![self.types.tuple(&[]), Type::LIST] } else { Vec::new() };
        [first, ["Integer", "Double"].map(|name| self.types.builtin_type(name)).into()].concat()
    }

    fn finish(mut self, defaults: &[Type], is_extended: bool) -> Result<Elaborated<'a>> {
        let stuck = self.solve_with_defaults(defaults, is_extended || self.home.scope.extensions.extends_defaulting);
        if std::mem::take(&mut self.types.store.has_overflowed) {
            return Err(Diagnostic::new(
                format!("a type here has grown past the limit of {MAX_SIZE} parts"),
                self.overflow,
            ));
        }
        self.report(&stuck);
        if let Some(error) = Diagnostic::all(std::mem::take(&mut self.errors), MAX_ERRORS) {
            return Err(error);
        }
        self.fill_all();
        Ok(self.output)
    }
}
