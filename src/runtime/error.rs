//! Run-time failures, and where in the user's source to blame them.

mod sketch;

use super::{Root, Runtime};
use crate::code::blackhole_span;
use crate::gc::{Kind, Word};
use crate::lang::core::{ConId, Constructor, Span, TypeId};

/// Which exception a handler is given for an error. The library has the same numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Failure {
    Call,
    Match,
    DivideByZero,
    Loop,
}

#[derive(Debug)]
pub enum Fault {
    /// The program is wrong, or has called `error`.
    Error {
        kind: Failure,
        message: String,
        span: Span,
        notes: Vec<String>,
    },
    /// The program has passed `max_steps` or `max_memory`.
    Limit {
        message: String,
        span: Span,
    },
    Interrupted,
    /// Pure code has made this raise. Only the machine sees it, and [concludes](crate::machine::Machine::conclude) it.
    Raised(Root),
    Exit(i32),
    /// A standard stream could not be written.
    Output(std::io::Error),
}

pub type Outcome<T> = Result<T, Box<Fault>>;

impl Fault {
    #[cold]
    pub fn error(message: impl Into<String>, span: Span) -> Box<Fault> {
        Fault::of_kind(Failure::Call, message, span)
    }

    #[cold]
    pub fn of_kind(kind: Failure, message: impl Into<String>, span: Span) -> Box<Fault> {
        Box::new(Fault::Error { kind, message: message.into(), span, notes: Vec::new() })
    }
}

impl Runtime {
    /// A value in a few words, without evaluating any of it.
    pub fn describe(&self, value: Word) -> String {
        if let Some(tag) = value.tag() {
            return match ConId(tag.0) {
                ConId::NIL => "an empty list".into(),
                ConId::CONS if value.slot(0).resolved().as_char().is_some() => "a string".into(),
                ConId::CONS => "a list".into(),
                con => match &*self.program.core.constructors[con.index()].name {
                    name if name.starts_with("(,") => "a tuple".into(),
                    "IO'Pure" => "the result of `return` or `pure`, whose monad is unknown".into(),
                    "Map'Tip" | "Map'Bin" => "a Map".into(),
                    "Set'Of" => "a Set".into(),
                    "Ratio'Of" => "a Rational".into(),
                    "Array'Of" | "Array'Mutable" => "an array".into(),
                    "Ref'Of" => "a reference".into(),
                    name if name.starts_with("IO'") => "an IO action".into(),
                    name if value.has_fields() => format!("a `{name}` value"),
                    name => format!("`{name}`"),
                },
            };
        }
        match (value.as_int(), value.as_double(), value.as_char(), value.kind()) {
            (Some(int), ..) => format!("the integer {int}"),
            (_, Some(double), ..) => format!("the double {}", super::number::show_double(double)),
            (_, _, Some(char), _) => format!("the character {char:?}"),
            (.., Some(Kind::BigInt)) => "a large integer".into(),
            _ if value.as_array().is_some() => "a reference or a mutable array".into(),
            _ => "a function".into(),
        }
    }

    #[cold]
    pub fn not_a_function(&self, value: Word, span: Span) -> Box<Fault> {
        Fault::error(format!("{} is applied to an argument, but is not a function", self.describe(value)), span)
    }

    #[cold]
    pub fn no_match(&self, value: Word, span: Span) -> Box<Fault> {
        let core = &self.program.core;
        let mut notes = Vec::from_iter(core.matches.get(&span).map(|place| format!("in {place}")));
        if let Some(constructor) = value.tag().map(|tag| &core.constructors[tag.0 as usize]) {
            let is_namesake = |other: &&Constructor| other.name == constructor.name;
            if &*constructor.name == "IO'Pure" {
                notes.push("with no bind around it, write `Just x`, `Right x` or `[x]` in place of `return x`".into());
                notes.push("a monad of your own needs its own `return`, as well as (>>=) and (>>)".into());
            } else if core.constructors.iter().filter(is_namesake).count() > 1 {
                let origin = |&id| format!("this `{}` belongs to {}", constructor.name, self.describe_type(id));
                notes.extend(constructor.types.first().map(origin));
            }
        }
        Box::new(Fault::Error { kind: Failure::Match, message: self.mismatch(value), span, notes })
    }

    pub(super) fn mismatch(&self, value: Word) -> String {
        let shown = sketch::of(&self.program.core, value);
        format!("no pattern matches {}", shown.map_or_else(|| self.describe(value), |text| format!("`{text}`")))
    }

    /// A type and the place of its declaration.
    pub(super) fn describe_type(&self, id: TypeId) -> String {
        let data = &self.program.core.types[id.index()];
        match self.program.sources.locate(data.span) {
            _ if data.is_standard() => format!("the Prelude's `{}`", data.name),
            (file, line) => format!("`{}` ({file}:{line})", data.name),
        }
    }

    #[cold]
    pub fn needs_itself(&self, blackhole: Word) -> Box<Fault> {
        Fault::of_kind(Failure::Loop, "this value depends on itself", blackhole_span(blackhole.header()))
    }

    pub(super) fn memory_limit(&self) -> String {
        format!("{}, the limit of --max-memory{}", self.megabytes(), self.lowered())
    }

    fn megabytes(&self) -> String {
        format!("{:.0} MB", self.options.max_memory as f64 / f64::from(1 << 20))
    }

    fn lowered(&self) -> &str {
        if self.heap.cramped_to().is_some() { ", as lowered to fit the address space" } else { "" }
    }

    pub fn out_of_memory(&self, span: Span) -> Box<Fault> {
        let (megabytes, lowered) = (self.megabytes(), self.lowered());
        let message = format!("out of memory: more than {megabytes} is live, the limit of --max-memory{lowered}");
        Box::new(Fault::Limit { message, span })
    }

    #[cold]
    pub fn out_of_steps(&self, span: Span) -> Box<Fault> {
        let limit = self.options.max_steps.unwrap_or(u64::MAX);
        Box::new(Fault::Limit { message: format!("stopped after {limit} reductions, the limit of --max-steps"), span })
    }

    pub fn is_user_source(&self, span: Span) -> bool {
        self.program.sources.is_users(span)
    }

    /// Gives `home` the blame, unless the user's source has it already.
    pub fn blame_otherwise(&self, mut fault: Box<Fault>, home: Span) -> Box<Fault> {
        if let Fault::Error { span, .. } | Fault::Limit { span, .. } = &mut *fault
            && !self.is_user_source(*span)
            && home != Span::default()
        {
            *span = home;
        }
        fault
    }
}
