//! Groups of bindings. Those without signatures are inferred in the order of their dependencies, and generalized.

use super::evidence::{AbstractionId, Fill};
use super::solve::Wanted;
use super::{Checker, Local, PlaceId};
use crate::lang::graph::components;
use crate::lang::names::check_binders;
use crate::lang::syntax::ast::{Binding, Bindings, Clause, Form, Name, Node};
use crate::lang::types::Typing;
use crate::lang::types::store::{Level, Node as TypeNode, Scheme, Type, Unknown};
use hashbrown::{HashMap, HashSet};

/// One group, while it is checked.
struct Group<'a> {
    written: &'a Bindings<'a>,
    is_top_level: bool,
    /// None for a signature with an error.
    signatures: HashMap<&'a str, (Option<Type>, AbstractionId)>,
    /// Of each binding.
    variables: Vec<Vec<Name<'a>>>,
    checked: Vec<Option<Binding<'a>>>,
}

impl<'a> Checker<'a, '_> {
    /// Its variables stay in scope.
    pub(super) fn local_bindings(&mut self, written: &'a Bindings<'a>) -> Bindings<'a> {
        self.bindings(written, false)
    }

    pub(super) fn bindings(&mut self, written: &'a Bindings<'a>, is_top_level: bool) -> Bindings<'a> {
        let variables = Vec::from_iter(written.bindings.iter().map(|binding| self.surroundings().variables(binding)));
        let mut group = Group {
            written,
            is_top_level,
            signatures: HashMap::new(),
            variables,
            checked: vec![None; written.bindings.len()],
        };
        self.noted(check_binders(written.signatures.iter().map(|it| it.name), "has more than one signature"));
        for signature in &written.signatures {
            let (ty, abstraction) = (self.signature(signature.text), self.abstraction_in(&group));
            group.signatures.insert(signature.name.text, (ty, abstraction));
            let ty = ty.unwrap_or_else(|| self.any_type());
            let is_closed = self.type_variables.is_empty() || self.types.store.scheme(ty).is_some();
            self.declare(&group, signature.name, ty, abstraction, is_closed);
        }
        let is_signed = |binding: &Binding| matches!(binding, Binding::Function(name, _) if group.signatures.contains_key(name.text));
        let (signed, unsigned): (Vec<_>, Vec<_>) =
            (0..written.bindings.len()).partition(|&at| is_signed(&written.bindings[at]));
        let names =
            (0..unsigned.len()).flat_map(|at| group.variables[unsigned[at]].iter().map(move |name| (name.text, at)));
        let positions: HashMap<_, _> = names.filter(|it| !group.signatures.contains_key(it.0)).collect();
        let mentions = Vec::from_iter(unsigned.iter().map(|&at| self.mentions(&written.bindings[at], is_top_level)));
        let edges = mentions.iter().map(|names| names.iter().filter_map(|name| positions.get(name).copied()).collect());
        for mut component in components(&Vec::from_iter(edges)) {
            component.members.sort();
            let is_inside =
                |name: &str| positions.get(name).is_some_and(|at| component.members.binary_search(at).is_ok());
            let mut outside = component.members.iter().flat_map(|&at| &mentions[at]).filter(|name| !is_inside(name));
            let is_closed = outside.all(|name| self.locals.get(name).is_none_or(|local| local.is_closed));
            self.infer_together(
                &mut group,
                &Vec::from_iter(component.members.iter().map(|&at| unsigned[at])),
                component.is_cyclic,
                is_closed,
            );
        }
        for at in signed {
            if let Binding::Function(name, clauses) = &written.bindings[at]
                && let (Some(ty), abstraction) = group.signatures[name.text]
            {
                let body = self.solving(is_top_level, |this| this.signed(*name, clauses, ty, abstraction));
                let is_value =
                    clauses[0].patterns.is_empty() && self.abstractions[abstraction.index()].givens.is_empty();
                group.checked[at] = Some(self.definition(*name, body, is_value && !is_top_level));
            }
        }
        Bindings {
            bindings: group.checked.into_iter().flatten().collect(),
            fixities: Vec::new(),
            signatures: written.signatures.clone(),
        }
    }

    fn mentions(&self, binding: &Binding<'a>, is_top_level: bool) -> Vec<&'a str> {
        let own = |name: &'a str| name.strip_prefix(&*self.home.name)?.strip_prefix('.').filter(|_| is_top_level);
        self.surroundings().mentions(binding).into_iter().map(|name| own(name).unwrap_or(name)).collect()
    }

    fn abstraction_in(&mut self, group: &Group) -> AbstractionId {
        self.add_abstraction(Vec::new(), (!group.is_top_level).then(|| self.level()))
    }

    /// `forall a. a`, which leads to no further errors.
    fn any_type(&mut self) -> Type {
        let (variable, body) = self.types.store.variable("a".into(), Type::STAR, Level::TOP);
        self.types.store.forall(Scheme { variables: vec![variable], context: Vec::new(), body, is_explicit: false })
    }

    fn declare(&mut self, group: &Group<'a>, name: Name<'a>, ty: Type, abstraction: AbstractionId, is_closed: bool) {
        if !group.is_top_level {
            self.locals.bind(
                name.text,
                Local { ty, fixity: group.written.fixity(name.text), abstraction: Some(abstraction), is_closed },
            );
        } else if let Some(global) = self.home.own.entities.get(name.text).and_then(|entity| entity.global()) {
            self.types.values.insert(global, Typing::Known(ty));
            if self.abstractions[abstraction.index()].is_inferring {
                self.inferring.insert(global, abstraction)
            } else {
                self.inferring.remove(&global)
            };
        }
    }

    /// With `is_due`, solves at once what `check` wants, so that no round of solving is longer than one definition.
    pub(super) fn solving<T>(&mut self, is_due: bool, check: impl FnOnce(&mut Self) -> T) -> T {
        let (before, result) = (self.wanted.len(), check(self));
        if is_due {
            let own = self.wanted.split_off(before);
            let stuck = self.solve(own);
            self.wanted.extend(stuck);
        }
        result
    }

    pub(super) fn signed(
        &mut self,
        name: Name<'a>,
        clauses: &'a [Clause<'a>],
        ty: Type,
        abstraction: AbstractionId,
    ) -> Node<'a> {
        self.scoped(|this| {
            let (givens, ty) = this.open(ty, true);
            this.abstractions[abstraction.index()].givens.extend(givens);
            let clauses = this.function(clauses, ty, name.span);
            this.defer(Fill::Definition(abstraction, clauses), name.span)
        })
    }

    pub(super) fn definition(&self, name: Name<'a>, body: Node<'a>, is_local_value: bool) -> Binding<'a> {
        if is_local_value && self.home.scope.extensions.is_strict {
            return Binding::Pattern(self.strictly(self.node(Form::Variable(name), name.span)), body);
        }
        Binding::Function(name, vec![Clause { patterns: Vec::new(), body }])
    }

    fn infer_together(&mut self, group: &mut Group<'a>, members: &[usize], is_cyclic: bool, is_closed: bool) {
        let (extensions, written) = (self.home.scope.extensions, group.written);
        let is_restricted = members.iter().any(|&at| match &written.bindings[at] {
            Binding::Function(_, clauses) => {
                clauses[0].patterns.is_empty() && !extensions.lacks_monomorphism_restriction
            }
            Binding::Pattern(..) => true,
        });
        let (outer, before, abstraction) = (self.place, self.wanted.len(), self.abstraction_in(group));
        let generalizes = is_closed || !extensions.has_mono_local_binds;
        if generalizes {
            self.open_place();
        }
        self.abstractions[abstraction.index()].is_inferring = true;
        let names = Vec::from_iter(members.iter().flat_map(|&at| group.variables[at].iter().copied()));
        let mut types: HashMap<&str, Type> = names.iter().map(|name| (name.text, self.unknown())).collect();
        for name in &names {
            match group.signatures.get(name.text).and_then(|it| it.0) {
                Some(ty) if self.types.store.scheme(ty).is_none() => self.expect(name.span, ty, types[name.text]),
                Some(_) => {}
                None => self.declare(group, *name, types[name.text], abstraction, false),
            }
        }
        for &at in members {
            let is_local = !group.is_top_level;
            group.checked[at] = Some(match &written.bindings[at] {
                Binding::Function(name, clauses) => {
                    let clauses = match &clauses[..] {
                        [Clause { patterns, body }] if patterns.is_empty() && !is_cyclic => {
                            let (body, ty) = self.infer(body);
                            types.insert(name.text, ty);
                            vec![Clause { patterns: Vec::new(), body }]
                        }
                        _ if is_cyclic => self.function(clauses, types[name.text], name.span),
                        _ => {
                            let ty = self.outline(clauses);
                            types.insert(name.text, ty);
                            self.function(clauses, ty, name.span)
                        }
                    };
                    let is_value = clauses[0].patterns.is_empty() && is_restricted;
                    let body = self.defer(Fill::Definition(abstraction, clauses), name.span);
                    self.definition(*name, body, is_value && is_local)
                }
                Binding::Pattern(pattern, body) => {
                    let (ty, pattern) = (
                        self.unknown(),
                        if extensions.is_strict && is_local { self.strictly(pattern) } else { pattern },
                    );
                    let matched = self.scoped(|this| this.pattern_of(pattern, ty, true));
                    for &(name, ty) in &matched.variables {
                        // No unknown can stand for the type of a polymorphic field.
                        if is_cyclic || self.types.store.scheme(ty).is_none() {
                            self.expect(name.span, types[name.text], ty);
                        } else {
                            types.insert(name.text, ty);
                        }
                    }
                    Binding::Pattern(matched.node, self.check(body, ty))
                }
            });
        }
        self.abstractions[abstraction.index()].is_inferring = false;
        let bodies = Vec::from_iter(names.iter().map(|name| types[name.text]));
        let general =
            if generalizes { self.generalize(&bodies, outer, before, abstraction, is_restricted) } else { bodies };
        for (name, ty) in names.into_iter().zip(general) {
            self.note_overflow(name.span);
            match group.signatures.get(name.text).and_then(|it| it.0) {
                Some(signature) => self.check_pattern_signature(name, ty, signature),
                None => {
                    let is_closed = is_closed && self.types.store.unknowns_in(&[ty]).is_empty();
                    self.declare(group, name, ty, abstraction, is_closed);
                }
            }
        }
    }

    /// The variable of a pattern takes no dictionaries, but may be polymorphic.
    fn check_pattern_signature(&mut self, name: Name<'a>, inferred: Type, signature: Type) {
        self.scoped(|this| {
            let (givens, expected) = this.open(signature, false);
            if !givens.is_empty() {
                this.error(
                    name.span,
                    format!("`{}` is bound by a pattern, so its signature cannot have a context", name.text),
                );
            }
            let (level, store) = (this.level(), &mut this.types.store);
            let found = store.scheme(inferred).map_or(inferred, |scheme| {
                let substitution = store.instantiation(&scheme.variables, level);
                store.substitute(scheme.body, &substitution)
            });
            this.expect(name.span, expected, found);
        });
    }

    /// Quantifies over the unknowns that arose since `outer`, which it goes back to, and over the constraints on them
    /// that have been wanted since `before`. Under the monomorphism restriction, a constrained unknown stays one.
    pub(super) fn generalize(
        &mut self,
        bodies: &[Type],
        outer: PlaceId,
        before: usize,
        abstraction: AbstractionId,
        is_restricted: bool,
    ) -> Vec<Type> {
        let (inner, level, own) = (self.level(), self.places[outer.index()].level, self.wanted.split_off(before));
        let stuck = self.solve(own);
        let (candidates, others): (Vec<_>, Vec<_>) =
            stuck.iter().partition(|wanted| !is_restricted && self.is_quantifiable(wanted));
        let mut held = Vec::from_iter(others.iter().map(|it| it.constraint));
        held.retain(|&constraint| is_restricted || self.types.store.as_equation(constraint).is_some());
        for unknown in self.types.store.unknowns_in(&held) {
            self.types.store.lower(unknown, level);
        }
        let deep = |this: &mut Self, types: &[Type]| {
            let mut unknowns = this.types.store.unknowns_in(types);
            unknowns.retain(|&unknown| this.types.store.level(unknown) > level);
            unknowns
        };
        let mut free = deep(self, bodies);
        let (mut reached, mut context) = (HashSet::<Unknown>::from_iter(free.iter().copied()), Vec::new());
        let mut candidates =
            Vec::from_iter(candidates.into_iter().map(|it| (it.constraint, deep(self, &[it.constraint]))));
        loop {
            let connected =
                Vec::from_iter(candidates.extract_if(.., |it| it.1.iter().any(|unknown| reached.contains(unknown))));
            if connected.is_empty() {
                break;
            }
            for (constraint, unknowns) in connected {
                free.extend(unknowns.into_iter().filter(|&unknown| reached.insert(unknown)));
                self.add_to_context(&mut context, constraint);
            }
        }
        let variables = self.types.store.quantify(&free, inner);
        self.abstractions[abstraction.index()].givens =
            context.iter().map(|&constraint| self.assume(constraint)).collect();
        let stuck = if context.is_empty() { stuck } else { self.solve(stuck) };
        self.wanted.extend(stuck);
        self.enter(outer);
        let store = &mut self.types.store;
        let scheme = |&body: &Type| {
            store.forall(Scheme { variables: variables.clone(), context: context.clone(), body, is_explicit: false })
        };
        bodies.iter().map(scheme).collect()
    }

    /// Whether a constraint could be assumed here, in place of being solved where it is wanted.
    fn is_quantifiable(&mut self, wanted: &Wanted) -> bool {
        let (level, store) = (self.level(), &mut self.types.store);
        let is_visible = store
            .leaves(&[wanted.constraint])
            .into_iter()
            .all(|leaf| !matches!(leaf, TypeNode::Variable(it) if store.variables[it.index()].level > level));
        let is_open =
            store.spine(wanted.constraint).1.into_iter().any(|arg| !matches!(store.head(arg), TypeNode::Name(_)));
        let has_choice = is_open
            || self
                .types
                .class_of(wanted.constraint)
                .is_some_and(|(class, _, args)| !self.types.candidates(class, &args).is_empty());
        is_visible && has_choice && self.types.store.as_equation(wanted.constraint).is_none()
    }

    /// Keeps a context free of what its other constraints imply.
    pub(super) fn add_to_context(&mut self, context: &mut Vec<Type>, constraint: Type) {
        if !context.iter().any(|&known| self.implies(known, constraint)) {
            context.retain(|&known| !self.implies(constraint, known));
            context.push(constraint);
        }
    }

    fn implies(&mut self, premise: Type, conclusion: Type) -> bool {
        let mut pending = vec![premise];
        while let Some(constraint) = pending.pop() {
            if self.types.store.are_equal(&[constraint], &[conclusion]) {
                return true;
            }
            pending.extend(self.types.superclasses(constraint).into_iter().map(|it| it.0));
        }
        false
    }
}
