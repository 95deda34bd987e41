//! What the machine does once an evaluation has failed.

use super::Machine;
use crate::code::{Builder, Exit, Origin, Reg, Role, blackhole_span};
use crate::gc::Word;
use crate::lang::core::Span;
use crate::runtime::Fault;
use std::rc::Rc;

impl Machine {
    /// Moves the blame from the library to the innermost computation of the user's that waits on the stack. For a
    /// failed match of the user's own, that computation is the call to name.
    pub(super) fn blame(&mut self, fault: &mut Fault) {
        let waiting = self.stack.frames().map(|(block, saved)| self.runtime.frame_span(block, saved));
        let mut waiting = waiting.filter(|&span| self.runtime.is_user_source(span));
        match fault {
            Fault::Error { span, .. } | Fault::Limit { span, .. } if !self.runtime.is_user_source(*span) => {
                *span = waiting.next().unwrap_or(*span);
            }
            Fault::Error { span, notes, .. } if self.runtime.program.core.matches.contains_key(span) => {
                let (sources, matches) = (&self.runtime.program.sources, &self.runtime.program.core.matches);
                notes.extend(waiting.find(|call| !matches.contains_key(call)).map(|call| {
                    let (file, line) = sources.locate(call);
                    format!("reached from `{}` at {file}:{line}", sources.excerpt(call))
                }));
            }
            _ => {}
        }
    }

    /// Empties the stack after a failure. The thunks under evaluation have dropped their captures and cannot start
    /// again, so they now fail, and globals are made afresh when next named, or for retained ones as `recover` decides.
    pub(super) fn abandon_stack(&mut self, fault: &Fault) {
        let updates = self.stack.frames().filter(|frame| frame.0 == self.runtime.stubs.update);
        let waiting: Vec<Word> = updates.map(|(_, saved)| saved[0]).collect();
        self.stack.clear();
        let span = waiting.last().map_or_else(Span::default, |outermost| blackhole_span(outermost.header()));
        let origin = Origin::new("failed".into(), span);
        if self.runtime.globals.retained {
            self.runtime.globals.failures.push(Rc::downgrade(&origin));
        } else {
            self.runtime.forget_globals();
        }
        self.specializer.forget();
        let failing = self.runtime.store.block(Role::Thunk, span, origin, None);
        let mut builder = Builder::new(failing, Reg(0));
        let (message, span) = match fault {
            Fault::Error { message, span, .. } => (message.as_str().into(), *span),
            _ => ("an earlier evaluation of this value did not finish".into(), span),
        };
        builder.end(Exit::Fail { message, span });
        builder.finish(&mut self.runtime.store, 0);
        waiting.into_iter().for_each(|blackhole| blackhole.set_header(failing.header()));
    }

    /// Drops retained globals, to be made afresh, if a failure has spoiled any: if they lead to a thunk that it left
    /// unfinished, or hold most of the memory allowed. It may collect.
    pub fn recover(&mut self) {
        let failures = std::mem::take(&mut self.runtime.globals.failures);
        if !failures.is_empty() {
            self.collect_all();
            if failures.iter().any(|code| code.strong_count() > 0)
                || self.live_bytes() > self.runtime.options.max_memory / 2
            {
                self.runtime.forget_globals();
            }
        }
    }
}
