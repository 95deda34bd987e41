//! The code of classes and instances.
//!
//! ```text
//! instance Eq a => Eq [a] where xs == ys = e
//!
//! eqList d     = Eq'Dictionary (equal d) (unequal d)
//! equal d xs ys = e
//! unequal d    = defaultUnequal (eqList d)
//! ```

use super::evidence::{EvidenceId, Fill};
use super::report::DERIVING;
use super::solve::Cause;
use super::{Checker, Code, Generated};
use crate::lang::core::{GlobalId, Literal, Span};
use crate::lang::draft::{Inlining, Role};
use crate::lang::names::check_binders;
use crate::lang::names::scope::TypeName;
use crate::lang::source::Result;
use crate::lang::syntax::ast::{Binding, Bindings, Clause, Form, InstanceDeclaration, Module, Name, Node, Overlap};
use crate::lang::types::declare::method_of;
use crate::lang::types::derive::{Derivation, Plan};
use crate::lang::types::instances::InstanceId;
use crate::lang::types::store::{Node as TypeNode, Type};
use crate::lang::types::{Job, Work};

impl<'a> Checker<'a, '_> {
    pub(super) fn generate(&mut self, global: GlobalId, node: Node<'a>, inlining: Inlining, role: Role) {
        self.output.generated.push(Generated { global, code: Code::Expression(node), inlining, role });
    }

    /// The user's own methods are left to the specializer, like the user's functions.
    fn inlining(&self) -> Inlining {
        if self.home.file.is_library { Inlining::IfSmall } else { Inlining::Never }
    }

    /// Adds the instances of a module. Gives those whose methods are written in it, unless it is the library's.
    pub(super) fn declare_instances(&mut self, module: &'a Module<'a>) -> Vec<(InstanceId, &'a Bindings<'a>)> {
        let (mut written, mut inferred) = (Vec::new(), Vec::new());
        for data in &module.types {
            let name = self.home.own.types[data.name.text].id.expect("it is typed");
            for &clause in &data.deriving {
                let plans = self.types.plan_clause(name, clause, self.home);
                for plan in self.noted(plans).into_iter().flatten() {
                    let id = self.types.add_instance(
                        plan.scheme.clone(),
                        Overlap::default(),
                        Some(plan.derivation),
                        plan.span,
                        self.home,
                        self.core,
                    );
                    let Some(id) = self.noted(id) else { continue };
                    self.postpone(id, None);
                    inferred.extend(
                        (!self.home.file.is_library || !plan.scheme.variables.is_empty()).then_some((id, plan)),
                    );
                }
            }
        }
        for declaration in &module.instances {
            let id = self.declare_instance(declaration);
            let Some(id) = self.noted(id) else { continue };
            if !self.home.file.is_library && declaration.deriving.is_none() {
                written.push((id, &declaration.body.values));
                continue;
            }
            let extents = &declaration.body.extents;
            self.postpone(id, extents.first().zip(extents.last()).map(|(first, last)| first.to(*last)));
            self.output.due.extend((!self.home.file.is_library).then(|| self.types.instances.get(id).global));
        }
        self.infer_contexts(&inferred);
        written
    }

    fn postpone(&mut self, id: InstanceId, extent: Option<Span>) {
        self.types.jobs.insert(
            self.types.instances.get(id).global,
            Job { home: self.home.clone(), work: Work::Instance(id, extent) },
        );
    }

    fn declare_instance(&mut self, declaration: &InstanceDeclaration) -> Result<InstanceId> {
        let (mut reader, span) = (self.reader(), declaration.head.0);
        let scheme = reader.scheme(&reader.parse(declaration.head)?, Type::CONSTRAINT)?;
        reader.check_ambiguity(&scheme, span)?;
        let via =
            declaration.deriving.and_then(|it| it.via).map(|via| reader.within(&scheme.variables, via)).transpose()?;
        let plan = declaration
            .deriving
            .map(|it| self.types.plan(scheme.clone(), it.strategy, via, span, self.home))
            .transpose()?;
        let overlaps = self.home.scope.extensions.overlaps_instances;
        let overlap = declaration.overlap.unwrap_or(Overlap { wins: overlaps, yields: overlaps, is_incoherent: false });
        self.types.add_instance(scheme, overlap, plan.map(|plan| plan.derivation), span, self.home, self.core)
    }

    /// The least contexts on type variables that provide all that these instances need, of one another too.
    fn infer_contexts(&mut self, plans: &[(InstanceId, Plan)]) {
        loop {
            let (mut has_grown, mut unmet) = (false, Vec::new());
            for (id, plan) in plans {
                plan.needs.iter().for_each(|&need| _ = self.want(need, plan.span, Cause::Phrase(DERIVING)));
                let (wanted, mut context) =
                    (std::mem::take(&mut self.wanted), self.types.instances.get(*id).scheme.context.clone());
                let before = context.clone();
                for wanted in self.solve(wanted) {
                    let subject =
                        self.types.store.spine(wanted.constraint).1.pop().map(|last| self.types.store.view(last));
                    if matches!(subject, Some(TypeNode::Variable(it)) if plan.scheme.variables.contains(&it)) {
                        self.add_to_context(&mut context, wanted.constraint);
                    } else {
                        unmet.push(wanted);
                    }
                }
                has_grown |= context != before;
                self.types.instances.set_context(*id, context);
            }
            if !has_grown || !self.errors.is_empty() {
                return self.report(&unmet);
            }
        }
    }

    pub(super) fn selector(&mut self, global: GlobalId, class: TypeName, field: usize) {
        let span = self.core.globals[global.index()].span;
        let code = match self.types.class(class).and_then(|class| class.constructor) {
            Some(constructor) => Code::Field(constructor, field),
            None => {
                let body = self.node(Form::Variable(Name { text: "dictionary", span }), span);
                Code::Expression(self.node(Form::Function(vec![Clause { patterns: vec![body], body }]), span))
            }
        };
        self.output.generated.push(Generated { global, code, inlining: Inlining::Always, role: Role::Selector(field) });
    }

    pub(super) fn default_method(&mut self, name: TypeName, position: usize, binding: &'a Binding<'a>) -> Option<()> {
        let (class, Binding::Function(written, clauses)) = (self.types.class(name)?, binding) else { return None };
        let (method, scopes) = (&class.methods[position], !self.home.scope.extensions.lacks_scoped_type_variables);
        let node = self.scoped(|this| {
            let copies = this.rigid(&class.params, scopes);
            let itself = this.types.store.apply(this.types.names[name.index()].ty, copies.iter().map(|it| it.1));
            let (given, ty) = (this.assume(itself), this.types.store.substitute(method.ty, &copies));
            let abstraction = this.add_abstraction(vec![given], None);
            this.signed(*written, clauses, ty, abstraction)
        });
        self.generate(method.default?, node, self.inlining(), Role::Plain);
        Some(())
    }

    pub(super) fn instance(&mut self, id: InstanceId, body: &'a Bindings<'a>) -> Option<()> {
        let instance = self.types.instances.get(id);
        let (class, span) = (self.types.class(instance.class)?, instance.span);
        let mut written = vec![None; class.methods.len()];
        for binding in &body.bindings {
            let found = method_of(binding, &class.methods, &self.types.names[instance.class.index()].name);
            if let (Some((position, name)), Binding::Function(_, clauses)) = (self.noted(found), binding) {
                let earlier = written[position].replace((name, &clauses[..]));
                self.noted(check_binders(
                    earlier.map(|it| it.0).into_iter().chain([name]),
                    "is defined more than once",
                ));
            }
        }
        self.scoped(|this| {
            let copies =
                this.rigid(&instance.scheme.variables, !this.home.scope.extensions.lacks_scoped_type_variables);
            let context = this.types.store.substitute_all(&instance.scheme.context, &copies);
            let givens = Vec::from_iter(context.into_iter().map(|constraint| this.assume(constraint)));
            let (itself, args) = (
                this.types.store.substitute(instance.scheme.body, &copies),
                this.types.store.substitute_all(&instance.args, &copies),
            );
            let call = |this: &Self, global| {
                this.apply(
                    this.node(Form::Global(global), span),
                    givens.iter().map(|&it| this.parameter(it, span)).collect(),
                    span,
                )
            };
            let lender = match instance.derivation {
                Some(Derivation::Borrowed(constraint)) => Some(this.types.store.substitute(constraint, &copies)),
                _ => None,
            };
            let lender = lender.map(|constraint| this.want(constraint, span, Cause::Phrase(DERIVING)));
            let mut fields = Vec::new();
            for (superclass, _) in this.types.superclasses(itself) {
                let dictionary = this.want(superclass, span, Cause::Phrase("this instance, for its superclass,"));
                let dictionary = this.defer(Fill::Dictionary(dictionary), span);
                fields.push(this.glue("superclass", &givens, dictionary, span));
            }
            let substitution = Vec::from_iter(class.params.iter().copied().zip(args));
            for ((method, written), &selector) in
                class.methods.iter().zip(written).zip(&class.selectors[class.superclasses.len()..])
            {
                let global = |this: &Self, global| this.node(Form::Global(global), span);
                let (function, arg) = match (written, lender, method.default) {
                    (Some((name, clauses)), ..) => {
                        let ty = this.types.store.substitute(method.ty, &substitution);
                        fields.push(this.written_method(name, clauses, ty, &givens, body));
                        continue;
                    }
                    (_, Some(lender), _) => (global(this, selector), this.defer(Fill::Dictionary(lender), span)),
                    (.., Some(default)) => (global(this, default), call(this, instance.global)),
                    _ => {
                        let text = format!(
                            "the instance `{}` does not define `{}`",
                            this.types.show(instance.scheme.body),
                            method.name
                        );
                        (
                            this.builtin("missingMethod", span),
                            this.node(Form::Literal(Literal::Text(text.into())), span),
                        )
                    }
                };
                fields.push(this.glue(&method.name, &givens, this.apply(function, vec![arg], span), span));
            }
            let parts = Vec::from_iter(fields.iter().map(|&field| call(this, field)));
            let body =
                if let Some(con) = class.constructor { this.node(Form::Construct(con, parts), span) } else { parts[0] };
            let node = this.overloaded(&givens, vec![Clause { patterns: Vec::new(), body }], span);
            this.generate(
                instance.global,
                node,
                Inlining::Never,
                Role::Instance { arity: givens.len(), fields: fields.into() },
            );
        });
        Some(())
    }

    /// A field of a dictionary that only passes others on.
    fn glue(&mut self, name: &str, givens: &[EvidenceId], body: Node<'a>, span: Span) -> GlobalId {
        let global = self.core.declare_global(name, &self.home.name, span);
        self.generate(
            global,
            self.overloaded(givens, vec![Clause { patterns: Vec::new(), body }], span),
            Inlining::Always,
            Role::Plain,
        );
        global
    }

    fn written_method(
        &mut self,
        name: Name<'a>,
        clauses: &'a [Clause<'a>],
        ty: Type,
        givens: &[EvidenceId],
        body: &Bindings,
    ) -> GlobalId {
        let (global, abstraction) = (
            self.core.declare_global(name.text, &self.home.name, name.span),
            self.add_abstraction(givens.to_vec(), None),
        );
        let node = match body.signatures.iter().find(|signature| signature.name.text == name.text) {
            Some(signature) => {
                let annotated = self.node(
                    Form::Annotated(self.node(Form::Function(clauses.to_vec()), name.span), signature.text),
                    name.span,
                );
                let body = self.check_polymorphic(annotated, ty, false);
                self.defer(Fill::Definition(abstraction, vec![Clause { patterns: Vec::new(), body }]), name.span)
            }
            None => self.signed(name, clauses, ty, abstraction),
        };
        self.generate(global, node, self.inlining(), Role::Plain);
        global
    }
}
