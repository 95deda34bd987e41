//! Checks expressions against the types that are expected of them, and infers the rest.
//!
//! Equations are solved as they arise. Each constraint of a class is [wanted](solve) under the assumptions of its
//! place, and leaves a deferred node in the result, which [`evidence`] fills in at the end.

mod applications;
mod bindings;
mod classes;
mod entries;
mod evidence;
mod expressions;
mod patterns;
mod records;
mod report;
mod solve;

pub use entries::Purpose;
pub use report::MAX_ERRORS;

use super::store::{Level, Node as TypeNode, Type, Variable};
use super::written::{Reader, Scoped};
use super::{Home, Types};
use crate::lang::core::{ConId, Core, GlobalId, Span, index_type};
use crate::lang::draft::{Inlining, Role};
use crate::lang::names::locals::Locals;
use crate::lang::source::{Diagnostic, Result};
use crate::lang::syntax::ast::{Bindings, Fixity, Form, Node, Trees, TypeText};
use evidence::{Abstraction, AbstractionId, Evidence, EvidenceId, Fill};
use hashbrown::HashMap;
use solve::{Cause, Wanted};
use std::rc::Rc;

index_type!(PlaceId);

/// What is assumed in a part of the program: under a signature, a match on a GADT or an instance's context.
struct Place {
    parent: Option<PlaceId>,
    level: Level,
    givens: Vec<(Type, EvidenceId)>,
    equations: Vec<(Type, Type)>,
    /// The nearest place that has equations, which may be this one.
    refining: Option<PlaceId>,
}

#[derive(Clone, Copy)]
struct Local {
    ty: Type,
    fixity: Fixity,
    /// If a `let` binds it.
    abstraction: Option<AbstractionId>,
    /// Whether its type owes nothing to the parameters around it.
    is_closed: bool,
}

pub enum Code<'a> {
    Expression(Node<'a>),
    /// The function that takes this field from a dictionary.
    Field(ConId, usize),
}

/// A global that is in no scope.
pub struct Generated<'a> {
    pub global: GlobalId,
    pub code: Code<'a>,
    pub inlining: Inlining,
    pub role: Role,
}

/// What is left to lower.
#[derive(Default)]
pub struct Elaborated<'a> {
    pub values: Bindings<'a>,
    /// For all the values.
    pub inlining: Option<Inlining>,
    pub generated: Vec<Generated<'a>>,
    /// Globals whose jobs must be done now, since they may have errors.
    pub due: Vec<GlobalId>,
}

pub struct Checker<'a, 'p> {
    types: &'p mut Types,
    core: &'p mut Core,
    home: &'a Rc<Home>,
    trees: &'a Trees<'a>,
    locals: Locals<'a, Local>,
    type_variables: Vec<Scoped>,
    /// The globals whose types are being inferred.
    inferring: HashMap<GlobalId, AbstractionId>,
    places: Vec<Place>,
    place: PlaceId,
    /// The outer variables that the equations of this place have solved.
    refined: Vec<Variable>,
    wanted: Vec<Wanted<'a>>,
    evidence: Vec<Evidence>,
    abstractions: Vec<Abstraction>,
    fills: Vec<(Node<'a>, Fill<'a>)>,
    errors: Vec<Diagnostic>,
    /// Where a type first grew too large.
    overflow: Option<Span>,
    output: Elaborated<'a>,
}

impl<'a, 'p> Checker<'a, 'p> {
    pub fn new(types: &'p mut Types, core: &'p mut Core, home: &'a Rc<Home>, trees: &'a Trees<'a>) -> Self {
        let top = Place { parent: None, level: Level::TOP, givens: Vec::new(), equations: Vec::new(), refining: None };
        let (locals, type_variables, inferring, refined, wanted, evidence) = Default::default();
        let (abstractions, fills, errors, overflow, output) = Default::default();
        Checker {
            types,
            core,
            home,
            trees,
            locals,
            type_variables,
            inferring,
            places: vec![top],
            place: PlaceId(0),
            refined,
            wanted,
            evidence,
            abstractions,
            fills,
            errors,
            overflow,
            output,
        }
    }

    fn node(&self, form: Form<'a>, span: Span) -> Node<'a> {
        self.trees.node(form, span)
    }

    fn level(&self) -> Level {
        self.places[self.place.index()].level
    }

    fn unknown(&mut self) -> Type {
        let level = self.level();
        self.types.store.unknown(level)
    }

    fn noted<T>(&mut self, result: Result<T>) -> Option<T> {
        result.map_err(|error| self.errors.push(error)).ok()
    }

    fn error(&mut self, span: Span, message: impl Into<String>) {
        self.errors.push(Diagnostic::at(span, message));
    }

    fn reader(&mut self) -> Reader<'_> {
        Reader::new(self.types, self.home, &mut self.type_variables)
    }

    fn signature(&mut self, text: TypeText) -> Option<Type> {
        let ty = self.reader().signature(text);
        self.noted(ty)
    }

    /// Forgets afterwards the variables that `check` binds, and what it assumes.
    fn scoped<T>(&mut self, check: impl FnOnce(&mut Self) -> T) -> T {
        let (mark, type_variables, place) = (self.locals.mark(), self.type_variables.len(), self.place);
        let result = crate::lang::with_stack(|| check(self));
        self.locals.restore(mark);
        self.type_variables.truncate(type_variables);
        self.enter(place);
        result
    }

    /// Goes into a new place, one level deeper, that assumes nothing yet.
    fn open_place(&mut self) {
        let Place { level, refining, .. } = self.places[self.place.index()];
        let (parent, level) = (Some(self.place), Level(level.0 + 1));
        self.places.push(Place { parent, level, givens: Vec::new(), equations: Vec::new(), refining });
        self.place = PlaceId(self.places.len() as u32 - 1);
    }

    /// Makes the equations of a place the ones that hold.
    fn enter(&mut self, place: PlaceId) {
        let refining = |place: PlaceId| self.places[place.index()].refining;
        let is_same = refining(place) == refining(self.place);
        self.place = place;
        if !is_same {
            self.refine();
        }
    }

    fn refine(&mut self) {
        let (store, places) = (&mut self.types.store, &self.places);
        self.refined.drain(..).for_each(|variable| store.variables[variable.index()].equal = None);
        store.touchable = None;
        let outer = |inner: &PlaceId| places[places[inner.index()].parent?.index()].refining;
        for place in Vec::from_iter(std::iter::successors(places[self.place.index()].refining, outer)).into_iter().rev()
        {
            let Place { level, equations, .. } = &places[place.index()];
            for &(first, second) in equations {
                if store.assume(first, second, *level, &mut self.refined) {
                    store.touchable = Some(*level);
                }
            }
        }
    }

    fn assume_equal(&mut self, first: Type, second: Type) {
        let place = &mut self.places[self.place.index()];
        place.equations.push((first, second));
        place.refining = Some(self.place);
        self.refine();
    }

    /// Assumes a constraint here, and gives the parameter that is its dictionary.
    fn assume(&mut self, constraint: Type) -> EvidenceId {
        let given = self.add_evidence(Evidence::Given(self.level()));
        let mut pending = std::collections::VecDeque::from([(constraint, given)]);
        while let Some((constraint, evidence)) = pending.pop_front() {
            let parts = self.types.components(constraint).unwrap_or_default();
            for (index, &part) in parts.iter().enumerate() {
                pending.push_back((
                    part,
                    self.add_evidence(Evidence::Component { whole: evidence, index, size: parts.len() }),
                ));
            }
            let (store, givens) = (&mut self.types.store, &mut self.places[self.place.index()].givens);
            if let Some((first, second)) = store.as_equation(constraint) {
                self.assume_equal(first, second);
            } else if !givens.iter().any(|earlier| store.are_equal(&[earlier.0], &[constraint])) {
                givens.push((constraint, evidence));
                for (superclass, selector) in self.types.superclasses(constraint) {
                    pending.push_back((superclass, self.add_evidence(Evidence::Call(selector, vec![evidence]))));
                }
            }
        }
        given
    }

    /// Takes the `forall`s off a type: their variables stand for any type from here on, and their constraints are
    /// assumed. Gives the parameters for those, and the rest. `scopes` lets an explicit `forall` bind its names.
    fn open(&mut self, mut ty: Type, scopes: bool) -> (Vec<EvidenceId>, Type) {
        let (mut givens, mut scopes) = (Vec::new(), scopes && !self.home.scope.extensions.lacks_scoped_type_variables);
        scopes &= matches!(self.types.store.shallow(ty).1, TypeNode::Forall(_));
        while let Some(scheme) = self.types.store.scheme(ty) {
            let copies = self.rigid(&scheme.variables, std::mem::take(&mut scopes) && scheme.is_explicit);
            let context = self.types.store.substitute_all(&scheme.context, &copies);
            givens.extend(context.into_iter().map(|constraint| self.assume(constraint)));
            ty = self.types.store.substitute(scheme.body, &copies);
        }
        (givens, ty)
    }

    /// Opens a place in which copies of these variables stand for any types.
    fn rigid(&mut self, variables: &[Variable], binds_names: bool) -> Vec<(Variable, Type)> {
        self.open_place();
        let (level, store) = (self.level(), &mut self.types.store);
        let copies = store.rigid_copies(variables, level);
        for &(variable, ty) in copies.iter().filter(|_| binds_names) {
            let info = &store.variables[variable.index()];
            self.type_variables.push(Scoped { name: info.name.clone(), ty, kind: info.kind });
        }
        copies
    }

    /// Requires the type that is found at a span to be the one expected there.
    fn expect(&mut self, span: Span, expected: Type, found: Type) {
        self.expect_for(span, expected, found, Cause::Expression);
    }

    fn expect_for(&mut self, span: Span, expected: Type, found: Type, cause: Cause<'a>) {
        if self.types.store.unify(expected, found).is_err() {
            // It may yet hold, once more is known of an equation. If not, it is reported with what is known by then.
            let equation = self.types.store.apply(Type::EQUAL, [expected, found]);
            self.want(equation, span, cause);
        }
        self.note_overflow(span);
    }

    fn note_overflow(&mut self, span: Span) {
        self.overflow = self.overflow.or(self.types.store.has_overflowed.then_some(span));
    }

    /// The parameter and the result of a type that must be a function's.
    fn split_function(&mut self, ty: Type, span: Span, cause: Cause<'a>) -> (Type, Type) {
        self.types.store.as_function(ty).unwrap_or_else(|| {
            let (param, result) = (self.unknown(), self.unknown());
            let function = self.types.store.function(&[param], result);
            self.expect_for(span, ty, function, cause);
            (param, result)
        })
    }
}

impl Types {
    /// Each with the function that takes its dictionary from that of the constraint.
    fn superclasses(&mut self, constraint: Type) -> Vec<(Type, GlobalId)> {
        let Some((_, class, args)) = self.class_of(constraint) else { return Vec::new() };
        let substitution = Vec::from_iter(class.params.iter().copied().zip(args));
        self.store
            .substitute_all(&class.superclasses, &substitution)
            .into_iter()
            .zip(class.selectors.iter().copied())
            .collect()
    }
}
