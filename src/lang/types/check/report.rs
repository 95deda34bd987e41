//! Words the constraints that could not be solved.

use super::Checker;
use super::solve::{Cause, Wanted};
use crate::lang::source::Diagnostic;
use crate::lang::types::display::Display;
use crate::lang::types::instances::Choice;
use crate::lang::types::store::{Node, Type};
use crate::lang::types::unify::Clash;

/// Past this many, the first ones are likely the cause of the rest.
pub const MAX_ERRORS: usize = 20;
pub const DERIVING: &str = "this `deriving`";

impl<'a> Checker<'a, '_> {
    /// What is merely unknown is reported only if nothing else is wrong, since any error leaves types unknown.
    pub(super) fn report(&mut self, stuck: &[Wanted<'a>]) {
        let (mut unsettled, mut blamed, place) = (Vec::new(), Vec::new(), self.place);
        for wanted in stuck {
            if self.errors.len() > 10 * MAX_ERRORS {
                break;
            }
            self.enter(wanted.place);
            let (unknowns, level) = (self.types.store.unknowns_in(&[wanted.constraint]), self.level());
            let choice = self
                .types
                .class_of(wanted.constraint)
                .map(|(class, _, args)| self.types.choose_instance(class, &args, level));
            let is_open = self
                .types
                .store
                .spine(wanted.constraint)
                .1
                .iter()
                .any(|&arg| matches!(self.types.store.head(arg), Node::Unknown(_)));
            let error = match (self.types.store.as_equation(wanted.constraint), choice) {
                (Some((expected, found)), _) => self.mismatch(wanted, expected, found),
                (_, Some(Choice::Unsettled)) if unknowns.is_empty() && !self.has_variable_head(wanted.constraint) => {
                    self.overlap(wanted)
                }
                (_, choice) if !unknowns.is_empty() && (is_open || !matches!(choice, Some(Choice::None))) => {
                    if unsettled.len() < MAX_ERRORS && !unknowns.iter().any(|it| blamed.contains(it)) {
                        unsettled.push(self.ambiguity(wanted));
                        blamed.extend(unknowns);
                    }
                    continue;
                }
                _ => self.no_instance(wanted),
            };
            self.errors.push(error);
        }
        self.enter(place);
        if self.errors.is_empty() {
            self.errors = unsettled;
        }
    }

    fn has_variable_head(&mut self, constraint: Type) -> bool {
        let store = &mut self.types.store;
        store.spine(constraint).1.into_iter().any(|arg| matches!(store.head(arg), Node::Variable(_)))
    }

    fn cause(&self, cause: Cause) -> String {
        match cause {
            Cause::Use(name) => format!("this use of `{name}`"),
            Cause::Global(global) => format!("this use of `{}`", self.core.globals[global.index()].name),
            Cause::Phrase(phrase) => phrase.into(),
            _ => "this".into(),
        }
    }

    fn mismatch(&mut self, wanted: &Wanted, expected: Type, found: Type) -> Diagnostic {
        let (clash, cause) = (self.types.store.unify(expected, found).err(), self.cause(wanted.cause));
        let parts = if let Some(Clash::Differ(first, second)) = clash { vec![first, second] } else { Vec::new() };
        let rigid = parts.iter().map(|&part| self.types.store.view(part)).find(|it| matches!(it, Node::Variable(_)));
        let names = Vec::from_iter(parts.iter().filter_map(|&part| match self.types.store.view(part) {
            Node::Variable(it) => Some(self.types.store.variables[it.index()].name.clone()),
            _ => None,
        }));
        let lacks_argument =
            self.types.store.as_function(found).is_some() && self.types.store.as_function(expected).is_none();
        let mut display = Display::new(self.types, &[expected, found]);
        let [expected, found] = [expected, found].map(|ty| display.show(ty));
        let (message, is_whole) = match wanted.cause {
            Cause::Expression => (format!("expected `{expected}`, but found `{found}`"), true),
            Cause::Pattern => (format!("expected a pattern for `{expected}`, but found one for `{found}`"), true),
            Cause::Argument => {
                (format!("expected a function, since it is given an argument, but found `{expected}`"), false)
            }
            Cause::Parameter => {
                (format!("expected `{expected}`, but found a function: this has a parameter too many"), false)
            }
            _ => (format!("{cause} needs `{expected}` and `{found}` to be the same type"), true),
        };
        let parts = Vec::from_iter(parts.into_iter().map(|part| display.show(part)));
        let note = match clash {
            Some(Clash::Infinite) => Some("a type would have to contain itself".into()),
            Some(Clash::Polymorphic) => Some("a type with a `forall` cannot stand for a type variable".into()),
            Some(Clash::Untouchable) => {
                Some("a type from outside a match on a GADT cannot be inferred inside it: add a signature".into())
            }
            Some(Clash::Escape(variable)) => Some(format!(
                "`{}` is hidden in a constructor or bound by a `forall`, and is not known out here",
                display.name(Node::Variable(variable))
            )),
            _ if let [first, second] = &names[..]
                && first == second =>
            {
                Some(format!(
                    "each `{first}` may be any type at all; a signature shares its own only if it has a `forall`"
                ))
            }
            _ if let Some(variable) = rigid => Some(format!(
                "`{}` may be any type at all: this code does not get to choose it",
                display.name(variable)
            )),
            _ if is_whole && lacks_argument => Some("is an argument missing?".into()),
            _ => parts
                .first()
                .filter(|&first| is_whole && *first != expected)
                .map(|first| format!("`{first}` and `{}` differ", parts[1])),
        };
        Diagnostic::at(wanted.span, message).with_notes(note)
    }

    fn no_instance(&mut self, wanted: &Wanted) -> Diagnostic {
        let (cause, is_assumable) = (self.cause(wanted.cause), self.has_variable_head(wanted.constraint));
        let first = wanted.goals().last().map(|goal| goal.constraint);
        let subject = self.types.class_of(wanted.constraint).and_then(|(class, _, args)| Some((class, *args.last()?)));
        let is_function = subject.is_some_and(|it| self.types.store.as_function(it.1).is_some());
        let is_derivable = subject.is_some_and(|(class, subject)| {
            let is_own = matches!(self.types.store.head(subject), Node::Name(name) if !self.types.names[name.index()].is_library);
            is_own && ["Eq", "Ord", "Show", "Read", "Enum", "Bounded", "Functor"].contains(&self.types.standard_name(class))
        });
        let mut display = Display::new(self.types, &[wanted.constraint]);
        let shown = display.show(wanted.constraint);
        let chain = first.map(|first| format!("it is needed for `{}`", display.show(first)));
        let advice = match () {
            () if matches!(wanted.cause, Cause::Phrase(DERIVING)) && (is_assumable || is_function) => {
                is_assumable.then(|| "write `deriving instance` with this in its context".into())
            }
            () if is_assumable => Some(format!("add `{shown}` to the context of the signature or instance around it")),
            () if is_function => Some("that is a function: is an argument missing?".into()),
            () => is_derivable.then(|| {
                format!("add `deriving {}` to the type, or write an instance", shown.split(' ').next().unwrap_or(""))
            }),
        };
        Diagnostic::at(wanted.span, format!("there is no instance `{shown}`, which {cause} needs"))
            .with_notes(chain.into_iter().chain(advice))
    }

    fn overlap(&mut self, wanted: &Wanted) -> Diagnostic {
        let message = format!(
            "several instances fit `{}`, which {} needs",
            self.types.show(wanted.constraint),
            self.cause(wanted.cause)
        );
        Diagnostic::at(wanted.span, message).with_note("mark the more specific one `{-# OVERLAPPING #-}`")
    }

    fn ambiguity(&mut self, wanted: &Wanted) -> Diagnostic {
        let (cause, unknown) = (self.cause(wanted.cause), self.types.store.unknowns_in(&[wanted.constraint])[0]);
        let mut display = Display::new(self.types, &[wanted.constraint]);
        let (shown, name) = (display.show(wanted.constraint), display.name(Node::Unknown(unknown)));
        Diagnostic::at(
            wanted.span,
            format!("ambiguous type: {cause} needs an instance `{shown}`, but nothing says which type `{name}` is"),
        )
        .with_note("say which with an annotation, as in `(x :: Int)`")
    }
}
