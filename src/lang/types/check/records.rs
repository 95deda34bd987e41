//! Building and updating records.

use super::Checker;
use super::evidence::Fill;
use super::solve::Cause;
use crate::lang::core::Span;
use crate::lang::names::declare::CONTEXT_LABEL;
use crate::lang::names::mentions::Surroundings;
use crate::lang::names::scope::Meaning;
use crate::lang::syntax::ast::{Form, Name, Node};
use crate::lang::types::Constructor;
use crate::lang::types::store::Type;

type Field<'a> = (Name<'a>, Node<'a>);

impl<'a> Checker<'a, '_> {
    pub(super) fn surroundings(&self) -> Surroundings<'a, '_> {
        Surroundings { trees: self.trees, core: self.core, scope: &self.home.scope }
    }

    /// The fields, and those that `..` stands for which pass a test.
    pub(super) fn with_puns(
        &self,
        subject: Node,
        fields: &[Field<'a>],
        wildcard: bool,
        passes: fn(&Self, &str) -> bool,
    ) -> Vec<Field<'a>> {
        let labels = if wildcard { self.surroundings().unnamed_labels(subject, fields) } else { Vec::new() };
        let puns = labels
            .into_iter()
            .filter(|label| passes(self, label.text))
            .map(|label| (label, self.node(Form::Variable(label), label.span)));
        fields.iter().copied().chain(puns).collect()
    }

    fn position(&self, constructor: &Constructor, label: Name) -> Option<usize> {
        self.core.constructors[constructor.variant.id.index()].labels.iter().position(|it| &**it == label.unqualified())
    }

    pub(super) fn field_position(&mut self, constructor: &Constructor, label: Name) -> Option<usize> {
        self.position(constructor, label).or_else(|| {
            let name = &self.core.constructors[constructor.variant.id.index()].name;
            self.error(label.span, format!("the constructor `{name}` has no field `{}`", label.text));
            None
        })
    }

    fn check_fields(&mut self, constructor: &Constructor, fields: &[Field<'a>], types: &[Type]) -> Vec<Field<'a>> {
        let check = |&(label, value): &Field<'a>| {
            let ty = self.field_position(constructor, label).map_or_else(|| self.unknown(), |at| types[at]);
            (label, self.check_polymorphic(value, ty, false))
        };
        fields.iter().map(check).collect()
    }

    pub(super) fn record(
        &mut self,
        subject: Node<'a>,
        fields: &[Field<'a>],
        wildcard: bool,
        expected: Type,
        span: Span,
    ) -> Node<'a> {
        let Form::Constructor(name) = subject.form else {
            return self.update(subject, fields, expected, span).unwrap_or(subject);
        };
        let Some(constructor) = self.constructor(name) else { return subject };
        let (level, store) = (self.level(), &mut self.types.store);
        let substitution = store.instantiation(&constructor.scheme.variables, level);
        let (result, types) = (
            store.substitute(constructor.scheme.body, &substitution),
            store.substitute_all(&constructor.fields, &substitution),
        );
        self.expect(span, expected, result);
        let fields = self.with_puns(subject, fields, wildcard, |this, label| this.locals.get(label).is_some());
        let mut fields = self.check_fields(&constructor, &fields, &types);
        if constructor.has_dictionaries() {
            let context = self.types.store.substitute_all(&constructor.scheme.context, &substitution);
            let wanted = Vec::from_iter(
                context.into_iter().map(|constraint| self.want(constraint, span, Cause::Use(name.text))),
            );
            let dictionaries = wanted.into_iter().map(|id| self.defer(Fill::Dictionary(id), span)).collect();
            fields.push((Name { text: CONTEXT_LABEL, span }, self.bundle(dictionaries, span)));
        }
        self.node(Form::Record { subject, fields, wildcard: false }, span)
    }

    /// It may change the type variables that only the new fields mention.
    fn update(&mut self, subject: Node<'a>, fields: &[Field<'a>], expected: Type, span: Span) -> Option<Node<'a>> {
        let Some(&(label, _)) = fields.first() else {
            self.error(span, "a record update must name the fields that it changes");
            return None;
        };
        let Meaning::Label(_, variants) = &self.noted(self.entity(label))?.meaning else {
            self.error(label.span, format!("`{}` is not a record field", label.text));
            return None;
        };
        let all =
            Vec::from_iter(variants.iter().filter_map(|variant| self.types.constructors.get(&variant.key()).cloned()));
        let mut owners =
            Vec::from_iter(all.iter().filter(|it| fields.iter().all(|field| self.position(it, field.0).is_some())));
        if owners.is_empty() {
            owners.push(all.first()?);
        }
        let (before, level, mut types) = (self.unknown(), self.level(), Vec::new());
        for owner in owners.iter().rev() {
            let changed = Vec::from_iter(fields.iter().filter_map(|field| self.position(owner, field.0)));
            let kept = (0..owner.fields.len()).filter(|at| !changed.contains(at)).map(|at| owner.fields[at]);
            let (kept, store) =
                (Vec::from_iter(kept.chain(owner.scheme.context.iter().copied())), &mut self.types.store);
            let (old, mut new) = (store.instantiation(&owner.scheme.variables, level), Vec::new());
            for &(variable, ty) in &old {
                let is_kept = kept.iter().any(|&it| store.mentions(it, variable));
                let is_hidden = !store.mentions(owner.scheme.body, variable);
                new.extend(match (is_kept, is_hidden) {
                    (true, true) => store.rigid_copies(&[variable], level),
                    (true, false) => vec![(variable, ty)],
                    (false, _) => store.instantiation(&[variable], level),
                });
            }
            let [from, to] = [&old, &new].map(|substitution| store.substitute(owner.scheme.body, substitution));
            types = store.substitute_all(&owner.fields, &new);
            self.expect(subject.span, before, from);
            self.expect(span, expected, to);
        }
        let (subject, fields) = (self.check(subject, before), self.check_fields(owners[0], fields, &types));
        Some(self.node(Form::Record { subject, fields, wildcard: false }, span))
    }
}
