//! The machine. Its state is a block to run, the registers that the block names, a stack of frames and a heap.
//!
//! | exit of the block | transition |
//! |---|---|
//! | `Return v` | update the thunks on top of the stack with `v`, and give it to the next frame |
//! | `Eval x`, a thunk | push a frame to update it, and run its code on its captures |
//! | `Call f xs` | count the call, and run the code of `f` on `xs` and its captures |
//! | `Switch v` | load the fields of `v`, and run its arm |
//! | a failure | [unwind](raise) to a handler |
//!
//! That alone is call-by-need. Specialization adds two transitions, both in [`crate::specialize`]: a closure called often
//! enough is overwritten with a *hole*, and a hole that is reached gets its code by evaluating under the lambda.

mod catch_up;
pub mod census;
mod collect;
mod effects;
mod failure;
mod host;
mod interpret;
mod normalize;
mod poll;
mod profile;
mod raise;
mod specializing;
mod stack;
mod tier;
mod unwinding;

pub use host::Host;

use crate::gc::Word;
use crate::lang::Program;
use crate::lang::core::Span;
use crate::native::Native;
use crate::runtime::{Fault, Options, Outcome, Runtime, Stats};
use crate::specialize::Specializer;
use interpret::Next;
use std::io;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

pub struct Machine {
    pub runtime: Runtime,
    /// The reductions left before the next poll.
    fuel: i64,
    /// The arguments of a call, between reading them and loading them.
    arguments: Vec<Word>,
    stack: stack::Stack,
    pub host: Host,
    /// Set from any thread to stop the run.
    pub interrupt: Arc<AtomicBool>,
    profile: Option<profile::Profile>,
    census: Option<census::Census>,
    clock: poll::Clock,
    schedule: collect::Schedule,
    pub specializer: Specializer,
    native: Native,
    unwinding: unwinding::Unwinding,
    stats: Stats,
}

impl Machine {
    pub fn new(program: Program, options: Options) -> io::Result<Machine> {
        Ok(Machine {
            native: Native::new(&options, tier::serve),
            runtime: Runtime::new(program, options)?,
            unwinding: unwinding::Unwinding::default(),
            fuel: 0,
            arguments: Vec::new(),
            stack: stack::Stack::default(),
            host: Host::standard(),
            interrupt: Arc::default(),
            profile: None,
            census: None,
            clock: poll::Clock::default(),
            schedule: collect::Schedule::default(),
            specializer: Specializer::default(),
            stats: Stats::default(),
        })
    }

    /// Evaluates to weak head normal form. Like `apply`, it may collect: only roots stay valid.
    #[inline]
    pub fn force(&mut self, word: Word) -> Outcome<Word> {
        match word.resolved() {
            thunk if thunk.is_lazy() => {
                let outcome = self.evaluate(thunk);
                self.finish(outcome)
            }
            value => Ok(value),
        }
    }

    /// Evaluates a function applied to at least one argument.
    pub fn apply(&mut self, function: Word, args: &[Word]) -> Outcome<Word> {
        let applier = self.runtime.applier(args.len(), Span::default());
        self.stack.push(applier, args.iter().copied());
        let start = match function.resolved() {
            thunk if thunk.is_lazy() => self.enter_thunk(thunk).map(Next::Enter),
            value => Ok(Next::Return(value)),
        };
        self.finish(start)
    }

    /// Runs to the end. After a failure that nothing catches, it places the blame and leaves the machine fit to run.
    #[inline]
    fn finish(&mut self, mut next: Outcome<Next>) -> Outcome<Word> {
        let mut fault = loop {
            match next.and_then(|next| self.run(next)).map_err(|fault| self.catch(fault)) {
                Ok(value) => return Ok(value),
                Err(Ok(caught)) => next = Ok(caught),
                Err(Err(fault)) => break fault,
            }
        };
        self.blame(&mut fault);
        self.abandon_stack(&fault);
        Err(if let Fault::Raised(raised) = *fault { self.conclude(raised.get()) } else { fault })
    }

    pub fn stats(&self) -> Stats {
        Stats {
            reductions: self.reductions(),
            units: self.specializer.units_made(),
            allocated_bytes: self.runtime.heap.allocated_bytes(),
            collections: self.runtime.heap.collections(),
            compiled_functions: self.native.counts.functions,
            compiled_versions: self.native.counts.versions,
            compile_time: self.native.counts.compile_time,
            native_exits: self.native.counts.exits,
            ..self.stats.clone()
        }
    }
}
