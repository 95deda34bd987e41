//! The public interface: a loaded program, and values in its heap.

mod driver;
mod error;
mod explain;
mod interactive;
mod normalize;
mod profile;
mod residual;
mod sample;
mod value;

pub use error::Error;
pub use residual::{CType, Emit, ResidualOptions};
pub use sample::{Part, Sampler};
pub use value::{Data, Value};

use crate::lang::core::GlobalId;
use crate::lang::{Diagnostic, Dialect, Program, Purpose, Scope};
use crate::machine::Machine;
use crate::runtime::primitives::CELL_BYTES;
use crate::runtime::{Fault, Options, Outcome, Stats};
use std::io::{BufReader, Read, Write};
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

/// A source file may be as long as a string in the heap, and under any limit this long.
const ANY_SOURCE_BYTES: usize = 512 << 10;

/// A program and the machine that runs it.
pub struct Session {
    pub(crate) machine: Box<Machine>,
    pub(crate) scope: Scope,
    /// What to call the program in a message.
    name: String,
    /// Tells this session's values from another's.
    identity: std::rc::Rc<()>,
    /// How many values were held when a full collection last left no room for another.
    full_with: Option<usize>,
}

/// Machine code needs room on the stack, and would otherwise map some at each entry.
fn with_native_stack<T>(evaluation: impl FnOnce() -> T) -> T {
    stacker::maybe_grow(1 << 20, 8 << 20, evaluation)
}

impl Session {
    /// Loads a program from a file. It is Haskell if its name ends in `.hs` or `.lhs`, and else untyped. Its imports
    /// are found beside it.
    pub fn load(path: impl AsRef<Path>, options: Options) -> Result<Session, Error> {
        let path = path.as_ref();
        Session::start(&path.display().to_string(), options, |program| program.load_file(path))
    }

    /// Loads a program from text, which messages call `name`. That tells its dialect, as a file's name does.
    pub fn from_source(name: &str, text: &str, options: Options) -> Result<Session, Error> {
        Session::start(name, options, |program| program.load_source(name, text))
    }

    /// A session with only the Prelude and the everyday modules in scope.
    pub fn new(options: Options) -> Result<Session, Error> {
        Session::start("the session", options, |program| program.default_scope(Dialect::Untyped))
    }

    /// The same for Haskell.
    pub fn typed(options: Options) -> Result<Session, Error> {
        Session::start("the session", options, |program| program.default_scope(Dialect::Typed))
    }

    fn start(
        name: &str,
        options: Options,
        load: impl FnOnce(&mut Program) -> Result<Scope, Diagnostic>,
    ) -> Result<Session, Error> {
        let mut program = Program::new().map_err(|diagnostic| Error::Source(diagnostic.message))?;
        program.sources.max_file_bytes = Some((options.max_memory / CELL_BYTES).max(ANY_SOURCE_BYTES));
        program.module_folders = options.module_folders.clone();
        let scope = load(&mut program).map_err(|diagnostic| Error::Source(program.sources.render(&diagnostic)))?;
        let refusal = |why| Error::Limit(format!("error: cannot reserve address space for the heap: {why}"));
        let mut machine = Box::new(Machine::new(program, options).map_err(refusal)?);
        machine.runtime.options.max_memory =
            machine.runtime.heap.cramped_to().unwrap_or(machine.runtime.options.max_memory);
        Ok(Session { machine, scope, name: name.into(), identity: std::rc::Rc::default(), full_with: None })
    }

    /// The value of a top-level name, not yet evaluated. One with a class in its type is taken at its default type.
    pub fn get(&mut self, name: &str) -> Result<Value, Error> {
        let global = self.find(name)?;
        self.machine.runtime.stop_postponing();
        if !self.machine.runtime.program.is_ready(global) {
            return self.expression(&format!("({name})"));
        }
        Ok(self.link(global))
    }

    fn link(&mut self, global: GlobalId) -> Value {
        self.machine.recover();
        let word = self.machine.runtime.global(global);
        self.value(word)
    }

    pub(crate) fn find(&self, name: &str) -> Result<GlobalId, Error> {
        self.scope.global(name).ok_or_else(|| Error::Source(format!("error: {} does not define `{name}`", self.name)))
    }

    /// The value of an expression in the program's scope, not yet evaluated.
    pub fn expression(&mut self, text: &str) -> Result<Value, Error> {
        self.machine.runtime.stop_postponing();
        self.compile(text, Purpose::Value)
    }

    fn compile(&mut self, text: &str, purpose: Purpose) -> Result<Value, Error> {
        let global = self.machine.runtime.program.expression(&self.scope, "<expression>", text, purpose);
        let global = global.map_err(|diagnostic| self.source_error(&diagnostic))?;
        self.machine.recover();
        self.attempt(Machine::make_room)?;
        let word = self.machine.runtime.global(global);
        self.machine.runtime.forget_global(global);
        Ok(self.value(word))
    }

    /// Applies a function, and evaluates the result to its outermost constructor.
    pub fn apply(&mut self, function: &Value, args: &[Value]) -> Result<Value, Error> {
        self.check_made([function].into_iter().chain(args))?;
        let function = self.word(function);
        let args: Vec<_> = args.iter().map(|arg| self.word(arg)).collect();
        let result =
            self.attempt(
                |machine| if args.is_empty() { machine.force(function) } else { machine.apply(function, &args) },
            )?;
        Ok(self.value(result))
    }

    /// Runs an IO action, or prints any other value. `args` is what `getArgs` gives.
    pub fn run(&mut self, action: Value, args: &[String]) -> Result<(), Error> {
        self.perform(action, args).map(drop)
    }

    /// The same for an expression. In Haskell, a value is then printed by its instance of `Show`.
    pub fn run_expression(&mut self, text: &str, args: &[String]) -> Result<(), Error> {
        self.compile(text, Purpose::Action).and_then(|action| self.run(action, args))
    }

    /// As `run`, but gives the action's result.
    fn perform(&mut self, action: Value, args: &[String]) -> Result<Value, Error> {
        self.check_made([&action])?;
        let word = self.word(&action);
        drop(action);
        self.begin_evaluation();
        let outcome = with_native_stack(|| driver::run(self, word, args));
        let flushed = self.machine.host.flush_all();
        let result = self.value(outcome?);
        flushed.map(|()| result).map_err(Error::Output)
    }

    /// Runs `main`.
    pub fn run_main(&mut self, args: &[String]) -> Result<(), Error> {
        let global = self.find("main")?;
        let main = if self.machine.runtime.program.is_ready(global) {
            self.link(global)
        } else {
            self.compile("main", Purpose::Action)?
        };
        self.run(main, args)
    }

    /// Replaces the program's standard input.
    pub fn set_input(&mut self, input: impl Read + 'static) {
        self.machine.host.input = BufReader::new(Box::new(input));
    }

    /// Replaces the program's standard output.
    pub fn set_output(&mut self, output: impl Write + 'static) {
        self.machine.host.output = Box::new(output);
    }

    /// A flag that stops the current evaluation with [`Error::Interrupted`] when any thread sets it.
    pub fn interrupt_flag(&self) -> Arc<AtomicBool> {
        self.machine.interrupt.clone()
    }

    /// What the session has done so far.
    pub fn stats(&self) -> Stats {
        self.machine.stats()
    }

    /// Collects now, and gives the bytes of heap and code that are alive.
    pub fn live_bytes(&mut self) -> usize {
        self.machine.collect_all();
        self.machine.live_bytes()
    }

    fn begin_evaluation(&mut self) {
        self.machine.note_loaded();
        self.machine.reset_steps();
        self.full_with = None;
    }

    /// Does one evaluation, with all of `max_steps` for it.
    pub(crate) fn attempt<T>(&mut self, work: impl FnOnce(&mut Machine) -> Outcome<T>) -> Result<T, Error> {
        self.begin_evaluation();
        with_native_stack(|| work(&mut self.machine)).map_err(|fault| self.failure(*fault))
    }

    pub(crate) fn source_error(&self, diagnostic: &Diagnostic) -> Error {
        Error::Source(self.machine.runtime.program.sources.render(diagnostic))
    }

    pub(crate) fn failure(&self, fault: Fault) -> Error {
        let render = |message, span, notes| {
            let span = Some(span).filter(|&span| span != Default::default());
            self.machine.runtime.program.sources.render(&Diagnostic::new(message, span).with_notes(notes))
        };
        match fault {
            Fault::Error { message, span, notes, .. } => Error::Runtime(render(message, span, notes)),
            Fault::Limit { message, span } => Error::Limit(render(message, span, Vec::new())),
            Fault::Interrupted => Error::Interrupted,
            Fault::Raised(_) => Error::Runtime(render("uncaught exception".into(), Default::default(), Vec::new())),
            Fault::Exit(status) => Error::Exit(status),
            Fault::Output(why) => Error::Output(why),
        }
    }
}
