//! Solves constraints: from what is assumed, by instances, by dependencies, and last by defaults.

use super::evidence::{Evidence, EvidenceId};
use super::{Checker, PlaceId};
use crate::lang::core::{GlobalId, Span};
use crate::lang::names::scope::TypeName;
use crate::lang::source::Diagnostic;
use crate::lang::types::instances::Choice;
use crate::lang::types::store::{Node, Type, Unknown};
use crate::lang::types::unify::Obstacles;
use crate::lang::types::{Job, Work};
use hashbrown::{HashMap, HashSet};
use std::collections::VecDeque;
use std::rc::Rc;

/// The most instances that may lead from one to the next for a constraint, and the most that it may take in all.
const MAX_DEPTH: usize = 200;
const MAX_STEPS: usize = 20_000;

/// Why something is wanted.
#[derive(Clone, Copy)]
pub enum Cause<'a> {
    /// Equations: for the type of an expression or pattern, or for a type to be a function's.
    Expression,
    Pattern,
    Argument,
    Parameter,
    /// Constraints of classes.
    Use(&'a str),
    Global(GlobalId),
    Phrase(&'static str),
}

/// A constraint that is solved by an instance, and so needs others.
pub struct Goal {
    pub constraint: Type,
    evidence: EvidenceId,
    pub parent: Option<Rc<Goal>>,
    /// How many instances have been used for the first constraint of its chain.
    steps: Rc<std::cell::Cell<usize>>,
}

#[derive(Clone)]
pub struct Wanted<'a> {
    /// Of a class, or an equation.
    pub constraint: Type,
    pub evidence: EvidenceId,
    pub place: PlaceId,
    pub span: Span,
    pub cause: Cause<'a>,
    pub goal: Option<Rc<Goal>>,
}

impl Wanted<'_> {
    pub fn goals(&self) -> impl Iterator<Item = &Goal> {
        std::iter::successors(self.goal.as_deref(), |goal| goal.parent.as_deref())
    }
}

impl<'a> Checker<'a, '_> {
    pub(super) fn want(&mut self, constraint: Type, span: Span, cause: Cause<'a>) -> EvidenceId {
        let evidence = self.add_evidence(Evidence::Unsolved);
        self.wanted.push(Wanted { constraint, evidence, place: self.place, span, cause, goal: None });
        evidence
    }

    /// Wants a class of `Lsm.Builtin`.
    pub(super) fn want_class(&mut self, class: &str, ty: Type, span: Span, cause: &'static str) -> EvidenceId {
        let constraint = self.types.store.apply(self.types.builtin_type(class), [ty]);
        self.want(constraint, span, Cause::Phrase(cause))
    }

    /// Gives those that are left.
    pub(super) fn solve(&mut self, wanted: Vec<Wanted<'a>>) -> Vec<Wanted<'a>> {
        let (home, mut pending) = (self.place, VecDeque::from(wanted));
        loop {
            let (mut stuck, mut has_learned) = (Vec::new(), false);
            while let Some(wanted) = pending.pop_front() {
                self.enter(wanted.place);
                let solution = match self.types.store.as_equation(wanted.constraint) {
                    Some((first, second)) => self
                        .types
                        .store
                        .unify(first, second)
                        .ok()
                        .map(|()| Evidence::Nothing)
                        .inspect(|_| has_learned = true),
                    None => self.solution(&wanted, &mut pending).or_else(|| {
                        self.improve(wanted.constraint).then(|| has_learned = true)?;
                        self.solution(&wanted, &mut pending)
                    }),
                };
                self.note_overflow(wanted.span);
                match solution {
                    Some(evidence) => self.evidence[wanted.evidence.index()] = evidence,
                    None => stuck.push(wanted),
                }
            }
            has_learned |= self.improve_together(&stuck);
            if !has_learned || stuck.is_empty() || self.overflow.is_some() {
                self.enter(home);
                return stuck;
            }
            self.refine();
            pending = stuck.into();
        }
    }

    pub(super) fn givens(&self) -> Vec<(Type, EvidenceId)> {
        let places =
            std::iter::successors(Some(&self.places[self.place.index()]), |it| Some(&self.places[it.parent?.index()]));
        places.flat_map(|place| &place.givens).copied().collect()
    }

    /// What it needs in turn goes into `pending`.
    fn solution(&mut self, wanted: &Wanted<'a>, pending: &mut VecDeque<Wanted<'a>>) -> Option<Evidence> {
        let mut may_be_given = false;
        for (given, evidence) in self.givens() {
            match self.types.store.fit(&[given], &[wanted.constraint], &mut []) {
                Some(Obstacles::NONE) => return Some(Evidence::Same(evidence)),
                Some(obstacles) => may_be_given |= !obstacles.variable,
                None => {}
            }
        }
        if let Some(parts) = self.types.components(wanted.constraint) {
            return Some(Evidence::Tuple(self.want_next(parts, wanted, pending)));
        }
        let (class, _, args) = self.types.class_of(wanted.constraint).filter(|_| !may_be_given)?;
        if let ("Typeable", &[only]) = (self.types.standard_name(class), &args[..])
            && let Node::Name(name) = self.types.store.view(only)
        {
            return Some(Evidence::Call(self.representation(name), Vec::new()));
        }
        if let ("Coercible", &[first, second]) = (self.types.standard_name(class), &args[..]) {
            return self.is_coercible(first, second).then_some(Evidence::Nothing);
        }
        if let Some(outer) =
            wanted.goals().find(|goal| self.types.store.are_equal(&[goal.constraint], &[wanted.constraint]))
        {
            return Some(Evidence::Enclosing(outer.evidence));
        }
        let level = self.level();
        let Choice::One(instance, found) = self.types.choose_instance(class, &args, level) else { return None };
        if instance.scheme.context.is_empty() {
            return Some(Evidence::Call(instance.global, Vec::new()));
        }
        let steps = wanted.goal.as_ref().map_or_else(Rc::default, |goal| goal.steps.clone());
        steps.update(|steps| steps + 1);
        if wanted.goals().count() >= MAX_DEPTH || steps.get() > MAX_STEPS {
            if steps.replace(2 * MAX_STEPS) < 2 * MAX_STEPS {
                let first = self.types.show(wanted.goals().last().map_or(wanted.constraint, |goal| goal.constraint));
                let note = format!("it stops {MAX_DEPTH} instances deep, or after {MAX_STEPS} in all");
                self.errors.push(
                    Diagnostic::at(wanted.span, format!("the search for an instance `{first}` does not end"))
                        .with_note(note),
                );
            }
            return Some(Evidence::Nothing);
        }
        let goal = Some(Rc::new(Goal {
            constraint: wanted.constraint,
            evidence: wanted.evidence,
            parent: wanted.goal.clone(),
            steps,
        }));
        let context = self.types.store.substitute_all(&instance.scheme.context, &found);
        Some(Evidence::Call(instance.global, self.want_next(context, &Wanted { goal, ..*wanted }, pending)))
    }

    /// Wants these before all that is pending, for the same reason as `model`.
    fn want_next(&mut self, all: Vec<Type>, model: &Wanted<'a>, pending: &mut VecDeque<Wanted<'a>>) -> Vec<EvidenceId> {
        let ids = Vec::from_iter(all.iter().map(|_| self.add_evidence(Evidence::Unsolved)));
        for (constraint, &evidence) in all.into_iter().zip(&ids).rev() {
            pending.push_front(Wanted { constraint, evidence, ..model.clone() });
        }
        ids
    }

    /// Whether two types are known to be the same, once their newtypes are unwrapped.
    fn is_coercible(&mut self, first: Type, second: Type) -> bool {
        let (mut pending, mut seen, givens) = (vec![[first, second]], Vec::<[Type; 2]>::new(), self.givens());
        let assumed = givens.into_iter().filter_map(|given| {
            let (class, _, args) = self.types.class_of(given.0)?;
            (self.types.standard_name(class) == "Coercible").then(|| [[args[0], args[1]], [args[1], args[0]]])
        });
        seen.extend(assumed.flatten());
        while let Some(pair @ [a, b]) = pending.pop() {
            if self.types.store.are_equal(&[a], &[b]) || seen.iter().any(|it| self.types.store.are_equal(it, &pair)) {
                continue;
            }
            seen.push(pair);
            let [(left, xs), (right, ys)] = pair.map(|ty| self.types.store.spine(ty));
            let mut inner =
                |head, args| if let Node::Name(name) = head { self.types.representation(name, args) } else { None };
            match (inner(left, &xs), inner(right, &ys)) {
                _ if seen.len() > MAX_DEPTH => return false,
                (Some(inner), _) => pending.push([inner, b]),
                (_, Some(inner)) => pending.push([a, inner]),
                _ if left == right && matches!(left, Node::Name(_)) => {
                    pending.extend(xs.into_iter().zip(ys).map(<[_; 2]>::from))
                }
                _ => return false,
            }
        }
        true
    }

    fn representation(&mut self, name: TypeName) -> GlobalId {
        *self.types.representations.entry(name).or_insert_with(|| {
            let global = self.core.declare_global("typeRep", &self.home.name, Span::default());
            self.types.jobs.insert(global, Job { home: self.home.clone(), work: Work::Representation(name) });
            global
        })
    }

    /// Makes the determined arguments of two constraints equal, if the others are. Says whether that is news.
    fn agree(&mut self, first: &[Type], second: &[Type], [from, to]: &[Vec<usize>; 2]) -> bool {
        let store = &mut self.types.store;
        from.iter().all(|&at| store.are_equal(&[first[at]], &[second[at]]))
            && to
                .iter()
                .filter(|&&at| {
                    !store.are_equal(&[first[at]], &[second[at]]) && store.unify(first[at], second[at]).is_ok()
                })
                .count()
                > 0
    }

    /// Learns what the dependencies of its class say, given an assumption or an instance.
    fn improve(&mut self, constraint: Type) -> bool {
        let Some((name, class, args)) = self.types.class_of(constraint) else { return false };
        let (mut has_learned, level) = (false, self.level());
        for dependency in &class.dependencies {
            let pick = |args: &[Type], side: usize| Vec::from_iter(dependency[side].iter().map(|&at| args[at]));
            for (given, _) in self.givens() {
                if let Some((_, _, given)) = self.types.class_of(given).filter(|it| it.0 == name) {
                    has_learned |= self.agree(&given, &args, dependency);
                }
            }
            let is_indexed = dependency[0].contains(&(args.len() - 1));
            for instance in self.types.candidates(name, if is_indexed { &args } else { &[] }) {
                let (store, variables) = (&mut self.types.store, &instance.scheme.variables);
                if let Some(found) = store.matching(variables, &pick(&instance.args, 0), &pick(&args, 0), level)
                    && store.obstacles(variables, &instance.args, &args).is_some_and(|it| it.unknown && !it.variable)
                {
                    let (theirs, before) = (store.substitute_all(&instance.args, &found), store.unknowns_in(&args));
                    self.agree(&theirs, &args, dependency);
                    let store = &mut self.types.store;
                    has_learned |= store.unknowns_in(&args) != before
                        && store.obstacles(variables, &instance.args, &args) == Some(Obstacles::NONE);
                }
            }
        }
        has_learned
    }

    /// The same for pairs of constraints that are both wanted.
    fn improve_together(&mut self, stuck: &[Wanted<'a>]) -> bool {
        let (mut distinct, mut has_learned) = (HashMap::<TypeName, Vec<Vec<Type>>>::new(), false);
        for wanted in stuck {
            let Some((name, class, args)) =
                self.types.class_of(wanted.constraint).filter(|it| !it.1.dependencies.is_empty())
            else {
                continue;
            };
            self.enter(wanted.place);
            let earlier = distinct.entry(name).or_default();
            for other in earlier.iter() {
                class.dependencies.iter().for_each(|dependency| has_learned |= self.agree(other, &args, dependency));
            }
            if !earlier.iter().any(|other| self.types.store.are_equal(other, &args)) {
                earlier.push(args);
            }
        }
        has_learned
    }

    /// Solves all that can be, taking the first of `defaults` that will do for each unknown that only standard classes
    /// constrain. With `is_extended`, as at a prompt, any class may.
    pub(super) fn solve_with_defaults(&mut self, defaults: &[Type], is_extended: bool) -> Vec<Wanted<'a>> {
        let mut stuck = std::mem::take(&mut self.wanted);
        loop {
            stuck = self.solve(stuck);
            let (mut order, mut classes, mut barred) =
                (Vec::new(), HashMap::<Unknown, (Type, Vec<TypeName>)>::new(), HashSet::new());
            for wanted in &stuck {
                match self.types.class_of(wanted.constraint) {
                    Some((class, _, args))
                        if let [only] = args[..]
                            && let Node::Unknown(unknown) = self.types.store.view(only) =>
                    {
                        classes.entry(unknown).or_insert_with(|| (only, Vec::new())).1.push(class);
                        order.push(unknown);
                    }
                    _ if is_extended => {}
                    _ => barred.extend(self.types.store.unknowns_in(&[wanted.constraint])),
                }
            }
            let open = order
                .into_iter()
                .filter(|unknown| !barred.contains(unknown))
                .filter_map(|unknown| classes.remove(&unknown));
            if open.filter_map(|(ty, classes)| self.take_default(ty, &classes, defaults, is_extended)).count() == 0 {
                return stuck;
            }
        }
    }

    fn take_default(&mut self, ty: Type, classes: &[TypeName], defaults: &[Type], is_extended: bool) -> Option<()> {
        const NUMERIC: [&str; 8] =
            ["Num", "Real", "Integral", "Fractional", "Floating", "RealFrac", "RealFloat", "IsString"];
        const INTERACTIVE: [&str; 5] = ["Show", "Eq", "Ord", "Foldable", "Traversable"];
        const STANDARD: [&str; 4] = ["Enum", "Bounded", "Read", "Ix"];
        let names = Vec::from_iter(classes.iter().map(|&class| self.types.standard_name(class)));
        let calls = names.iter().any(|name| NUMERIC.contains(name) || is_extended && INTERACTIVE.contains(name));
        let is_standard = |name: &&str| [&NUMERIC[..], &INTERACTIVE, &STANDARD].iter().any(|all| all.contains(name));
        (calls && (is_extended || names.iter().all(is_standard))).then_some(())?;
        let level = self.level();
        let has_all = |default: &&Type| {
            classes
                .iter()
                .all(|&class| matches!(self.types.choose_instance(class, &[**default], level), Choice::One(..)))
        };
        let default = *defaults.iter().find(has_all)?;
        self.types.store.unify(ty, default).ok()
    }
}
