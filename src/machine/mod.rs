//! The machine. Its state is a block to run, the registers that the block names, a stack of frames and a heap.
//!
//! | exit of the block | transition |
//! |---|---|
//! | `Return v` | update the thunks on top of the stack with `v`, and give it to the next frame |
//! | `Eval x`, a thunk | push a frame to update it, and run its code on its captures |
//! | `Call f xs` | count the call, and run the code of `f` on `xs` and its captures |
//! | `Switch v` | load the fields of `v`, and run its arm |
//!
//! That alone is call-by-need. Specialization adds two transitions, both in [`specialize`]: a closure called often
//! enough is overwritten with a *hole*, and a hole that is reached gets its code by evaluating under the lambda.

mod catch_up;
pub mod census;
mod collect;
mod digits;
mod error;
mod evict;
mod host;
mod interpret;
mod link;
mod lower;
mod normalize;
pub mod number;
mod options;
mod poll;
pub mod primitives;
mod profile;
pub mod specialize;
mod stack;
mod stubs;
mod tier;

pub use error::{Fault, Outcome};
pub use host::Host;
pub use options::{Options, Sharing, Stats};
pub use stubs::Stubs;

use crate::code::{BlockRef, Store};
use crate::gc::{Heap, Word};
use crate::lang::Program;
use crate::lang::core::Span;
use crate::native::Native;
use interpret::Next;
use std::cell::Cell;
use std::io;
use std::rc::{Rc, Weak};
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

/// A word that stays valid across collections.
#[derive(Clone)]
pub struct Root(Rc<Cell<Word>>);

impl Root {
    pub fn get(&self) -> Word {
        self.0.get().resolved()
    }

    pub fn set(&self, word: Word) {
        self.0.set(word);
    }
}

pub struct Machine {
    pub heap: Heap,
    /// The reductions left before the next poll.
    fuel: i64,
    registers: Vec<Word>,
    /// The arguments of a call, between reading them and loading them.
    arguments: Vec<Word>,
    stack: stack::Stack,
    pub store: Store,
    pub stubs: stubs::Stubs,
    globals: link::Globals,
    roots: Vec<Weak<Cell<Word>>>,
    pub program: Program,
    pub options: Options,
    pub host: Host,
    /// Set from any thread to stop the run.
    pub interrupt: Arc<AtomicBool>,
    pub profile: Option<profile::Profile>,
    census: Option<census::Census>,
    clock: poll::Clock,
    schedule: collect::Schedule,
    ledger: specialize::Ledger,
    specializer: specialize::Specializer,
    native: Native,
    unwinding: tier::Unwinding,
    stats: Stats,
}

/// The code of a closure or thunk.
#[inline(always)]
pub fn code_of(object: Word) -> BlockRef {
    BlockRef::of(object.header()).expect("only closures and thunks have code")
}

impl Machine {
    pub fn new(program: Program, options: Options) -> io::Result<Machine> {
        let mut store = Store::default();
        let mut machine = Machine {
            heap: Heap::new(options.max_memory)?,
            native: Native::new(options.jit.then_some(options.tuning.compile_after), tier::serve, options.perf_map),
            unwinding: tier::Unwinding::default(),
            fuel: 0,
            registers: Vec::new(),
            arguments: Vec::new(),
            stack: stack::Stack::default(),
            stubs: stubs::Stubs::new(&mut store),
            store,
            globals: link::Globals::default(),
            roots: Vec::new(),
            program,
            options,
            host: Host::standard(),
            interrupt: Arc::default(),
            profile: None,
            census: None,
            clock: poll::Clock::default(),
            schedule: collect::Schedule::default(),
            ledger: specialize::Ledger::default(),
            specializer: specialize::Specializer::default(),
            stats: Stats::default(),
        };
        machine.link_structural();
        Ok(machine)
    }

    pub fn root(&mut self, word: Word) -> Root {
        let root = Rc::new(Cell::new(word));
        if self.roots.len() == self.roots.capacity() {
            self.roots.retain(|root| root.strong_count() > 0);
            self.roots.reserve(self.roots.len());
        }
        self.roots.push(Rc::downgrade(&root));
        Root(root)
    }

    /// Evaluates to weak head normal form. Like `apply`, it may collect: only roots stay valid.
    #[inline]
    pub fn force(&mut self, word: Word) -> Outcome<Word> {
        match word.resolved() {
            thunk if thunk.is_lazy() => {
                let outcome = self.evaluate(thunk).and_then(|next| self.run(next));
                self.settle(outcome)
            }
            value => Ok(value),
        }
    }

    /// Evaluates a function applied to at least one argument.
    pub fn apply(&mut self, function: Word, args: &[Word]) -> Outcome<Word> {
        let applier = self.applier(args.len(), Span::default());
        self.stack.push(applier, args.iter().copied());
        let start = match function.resolved() {
            thunk if thunk.is_lazy() => self.enter_thunk(thunk).map(Next::Enter),
            value => Ok(Next::Return(value)),
        };
        let outcome = start.and_then(|next| self.run(next));
        self.settle(outcome)
    }

    /// After a failure, places the blame and leaves the machine fit to run again.
    fn settle(&mut self, mut outcome: Outcome<Word>) -> Outcome<Word> {
        if let Err(fault) = &mut outcome {
            self.blame(fault);
            self.abandon_stack();
        }
        outcome
    }

    fn grow_registers(&mut self) {
        self.registers.resize(self.store.registers, Word::ZERO);
    }

    pub fn stats(&self) -> Stats {
        Stats {
            reductions: self.reductions(),
            allocated_bytes: self.heap.allocated_bytes(),
            collections: self.heap.collections(),
            compiled_functions: self.native.counts.functions,
            compiled_versions: self.native.counts.versions,
            compile_time: self.native.counts.compile_time,
            native_exits: self.native.counts.exits,
            ..self.stats.clone()
        }
    }
}
