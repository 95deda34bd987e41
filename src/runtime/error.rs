//! Run-time failures, and where in the user's source to blame them.

use super::Runtime;
use crate::code::blackhole_span;
use crate::gc::{Kind, Word};
use crate::lang::core::{ConId, Span};

#[derive(Debug)]
pub enum Fault {
    /// The program is wrong, or has called `error`.
    Error {
        message: String,
        span: Span,
    },
    /// The program has passed `max_steps` or `max_memory`.
    Limit {
        message: String,
        span: Span,
    },
    Interrupted,
}

pub type Outcome<T> = Result<T, Box<Fault>>;

impl Fault {
    #[cold]
    pub fn error(message: impl Into<String>, span: Span) -> Box<Fault> {
        Box::new(Fault::Error { message: message.into(), span })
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
            _ => "a function".into(),
        }
    }

    #[cold]
    pub fn not_a_function(&self, value: Word, span: Span) -> Box<Fault> {
        Fault::error(format!("{} is applied to an argument, but is not a function", self.describe(value)), span)
    }

    #[cold]
    pub fn no_match(&self, value: Word, span: Span) -> Box<Fault> {
        Fault::error(format!("no pattern matches {}", self.describe(value)), span)
    }

    #[cold]
    pub fn needs_itself(&self, blackhole: Word) -> Box<Fault> {
        Fault::error("this value depends on itself", blackhole_span(blackhole.header()))
    }

    pub fn out_of_memory(&self, span: Span) -> Box<Fault> {
        let megabytes = self.options.max_memory as f64 / f64::from(1 << 20);
        let message = format!("out of memory: more than {megabytes:.0} MB is live, the limit of --max-memory");
        Box::new(Fault::Limit { message, span })
    }

    pub fn is_user_source(&self, span: Span) -> bool {
        span != Span::default() && !self.program.sources.is_library(span)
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
