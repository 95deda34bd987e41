//! The native tier: decides what to compile, and keeps machine code from outliving the blocks it was made from.
//!
//! The C stack is only a cache of the machine's own. For a collection, an error or anything rare, every native frame
//! writes itself as a frame of the interpreter, so machine code never runs during a collection and needs no stack maps.

pub mod abi;
mod backend;
mod translate;

use crate::code::{BlockRef, Role, Store};
use crate::lang::core::Core;
use crate::lang::prim::Prim;
use crate::runtime::{Options, Stubs};
use abi::{Cause, Context, Convention, Entry, Server, Service, Shapes, SideExit, Type};
use backend::{Backend, Kind};
use slotmap::{DefaultKey, SlotMap};
use std::cell::{Cell, RefCell};
use std::rc::Rc;
use std::time::{Duration, Instant};

/// The versions of one block. The last takes any arguments.
const MAX_VERSIONS: usize = 4;
/// From this compilation of an entry on, arms that have never run are compiled too.
const THOROUGH_FROM: u32 = 4;
const MAX_COMPILATIONS: u32 = 16;
/// Thunks and returns get hot together with the function around them, whose code will take them in. So they wait this
/// many times as long.
const PART_PATIENCE: u32 = 3;
/// Starting the compiler and its first work take as long as this many reductions. In a run that has had fewer, code must
/// be so many times as hot as usual.
const START_COST: u64 = 100_000;
const FIRST_PATIENCE: u32 = 8;
const LARGE: u32 = 150;
/// The more has been compiled, the hotter code must be: by one step for each so many operations, up to a limit.
const OPERATIONS_PER_STEP: u32 = 15_000;
const MAX_STEPS: u32 = 16;
/// Past this many operations, little is inlined.
const FRUGAL_FROM: u32 = 1_200;
/// All machine code is dropped once it takes this much memory, at first. The limit may grow to a part of all memory.
const FIRST_CODE_BYTES: usize = 12 << 20;
const CODE_IN_MEMORY: usize = 16;
/// Any jump within machine code stays short.
const MOST_CODE_BYTES: usize = 256 << 20;
const COMPILER_STACK: usize = 4 << 20;

#[derive(Clone, Copy, Default)]
pub struct Counts {
    pub functions: u64,
    pub versions: u64,
    pub exits: u64,
    pub reductions: u64,
    pub compile_time: Duration,
}

/// What machine code does on the side, for the tools.
#[derive(Clone, Copy, Default)]
pub struct Probes {
    /// It polls at every block, so that a sample lands where the work is.
    pub polls: bool,
    /// It keeps each block's tally.
    pub tallies: bool,
}

/// The entries of every block that has any.
#[derive(Default)]
struct Table {
    blocks: SlotMap<DefaultKey, (BlockRef, Vec<Rc<Entry>>)>,
    /// The target of an entry with no code.
    missing: usize,
}

impl Table {
    #[inline]
    fn entries(&self, block: BlockRef) -> &[Rc<Entry>] {
        block.feedback.compiled.get().map_or(&[], |key| &self.blocks[key].1)
    }

    fn object(&mut self, block: BlockRef) -> Rc<Entry> {
        let found = self.entries(block).iter().find(|entry| entry.convention == Convention::Object).cloned();
        found.unwrap_or_else(|| self.add(block, Convention::Object, Shapes::default()))
    }

    /// The shapes that a version of this block returns already.
    fn results(&self, block: BlockRef) -> Option<Shapes> {
        self.entries(block).iter().find(|entry| !entry.results.is_empty()).map(|entry| entry.results.clone())
    }

    /// The version to call with arguments of these types. It has these shapes or none.
    fn version(&mut self, block: BlockRef, types: &[Type], results: Shapes) -> Rc<Entry> {
        let results = Some(results).filter(|it| self.results(block).is_none_or(|own| own == *it)).unwrap_or_default();
        let entries = self.entries(block).iter().filter(|entry| entry.results == results);
        let is_full =
            entries.clone().filter(|entry| entry.convention != Convention::Object).count() + 1 >= MAX_VERSIONS;
        // A large function is not compiled again only to save some tests of integers.
        let unboxes = |(&held, &given): (&Type, &Type)| held == given || !given.is_raw();
        let will_do = |entry: &&Rc<Entry>| {
            entry.admits(types)
                && (is_full
                    || entry.types() == types
                    || entry.size.get() > LARGE && entry.types().iter().zip(types).all(unboxes))
        };
        let found = entries.filter(will_do).max_by_key(|entry| entry.precision).cloned();
        found.unwrap_or_else(|| {
            let types = types.iter().map(|&given| if is_full { Type::Any } else { given });
            self.add(block, Convention::Version(types.collect()), results)
        })
    }

    fn add(&mut self, block: BlockRef, convention: Convention, results: Shapes) -> Rc<Entry> {
        let types = if let Convention::Version(types) = &convention { &types[..] } else { &[] };
        let precision = types.iter().filter(|it| it.is_number()).count();
        let entry = Rc::new(Entry {
            target: Cell::new(self.missing),
            block,
            convention,
            results,
            precision,
            misses: Cell::new(0),
            compilations: Cell::new(0),
            size: Cell::new(0),
            code: RefCell::new(None),
            retired: RefCell::default(),
        });
        let key = block.feedback.compiled.get().unwrap_or_else(|| self.blocks.insert((block, Vec::new())));
        block.feedback.compiled.set(Some(key));
        self.blocks[key].1.push(entry.clone());
        entry
    }

    fn retire(&self, entry: &Entry) {
        entry.retired.borrow_mut().extend(entry.code.take());
        entry.target.set(self.missing);
        if entry.convention == Convention::Object {
            entry.block.feedback.code.set(0);
            entry.block.feedback.arity.set(0);
        }
    }
}

impl Entry {
    pub fn types(&self) -> &[Type] {
        if let Convention::Version(types) = &self.convention { types } else { &[] }
    }

    #[inline]
    fn admits(&self, given: &[Type]) -> bool {
        let Convention::Version(types) = &self.convention else { return false };
        types.iter().zip(given).all(|(&wanted, &given)| wanted == Type::Any || wanted == given)
    }

    #[inline]
    pub fn is_compiled(&self) -> bool {
        self.code.borrow().is_some()
    }

    fn name(&self) -> String {
        let role = match self.block.role {
            Role::Function { .. } => "",
            Role::Thunk => ":thunk",
            Role::Then => ":return",
            Role::Inner | Role::Variant => ":loop",
        };
        let letter = |it: &Type| format!("{it:?}").remove(0);
        let types: String = self.types().iter().map(letter).collect();
        let specialized = if self.block.is_specialized() { "*" } else { "" };
        let unpacks = if self.results.is_empty() { "" } else { "#" };
        format!("{}{specialized}{role}[{types}]{unpacks}", self.block.origin.name)
    }
}

/// What the compiler needs of the machine.
pub struct Surroundings<'m> {
    pub core: &'m Core,
    pub store: &'m mut Store,
    pub stubs: &'m Stubs,
    /// The code of the library's function that finishes a comparison. It has no captures.
    pub structural: &'m dyn Fn(Prim) -> BlockRef,
    pub young_start: usize,
}

pub struct Native {
    pub context: Box<Context>,
    /// A block is offered to this tier once its `entries` are above this.
    pub threshold: u32,
    /// The same once the compiler has started, or the run has been long enough to pay for that.
    later_threshold: u32,
    pub counts: Counts,
    kind: Kind,
    server: Server,
    perf_map: bool,
    probes: Probes,
    /// Whether there is code that was compiled with other probes.
    is_stale: bool,
    /// The operations compiled so far.
    work: u32,
    /// The same when machine code was last dropped.
    dropped_work: u32,
    /// The bytes of machine code at which that is done next, and the most that they may grow to.
    code_limit: usize,
    max_code_limit: usize,
    backend: Option<Backend>,
    table: Table,
}

impl Native {
    pub fn new(options: &Options, server: Server) -> Native {
        let kind = Kind::choose(options.tuning.portable_code).filter(|_| options.jit);
        let later_threshold = kind.map_or(u32::MAX, |it| options.tuning.compile_after.saturating_mul(it.slowness()));
        Native {
            context: Context::new(),
            threshold: later_threshold.saturating_mul(if options.tuning.spends_eagerly { 1 } else { FIRST_PATIENCE }),
            later_threshold,
            kind: kind.unwrap_or(Kind::Cranelift),
            counts: Counts::default(),
            server,
            perf_map: options.perf_map,
            probes: Probes::default(),
            is_stale: false,
            work: 0,
            dropped_work: 0,
            code_limit: FIRST_CODE_BYTES,
            max_code_limit: (options.max_memory / CODE_IN_MEMORY).clamp(FIRST_CODE_BYTES, MOST_CODE_BYTES),
            backend: None,
            table: Table::default(),
        }
    }

    pub fn is_on(&self) -> bool {
        self.threshold != u32::MAX
    }

    /// Gives the count of reductions at which it wants to be told again.
    pub fn note_reductions(&mut self, reductions: u64) -> u64 {
        if reductions < START_COST {
            return START_COST;
        }
        self.threshold = self.later_threshold;
        u64::MAX
    }

    /// The next full collection drops the code that there is.
    pub fn change_probes(&mut self, change: impl FnOnce(&mut Probes)) {
        change(&mut self.probes);
        self.is_stale = self.backend.is_some();
    }

    /// No block is offered any more, so no machine code runs.
    fn turn_off(&mut self) {
        (self.threshold, self.later_threshold) = (u32::MAX, u32::MAX);
    }

    /// Says whether there is a backend, after trying to make one.
    fn start(&mut self) -> bool {
        if self.backend.is_none() {
            let start = Instant::now();
            self.backend = stacker::maybe_grow(COMPILER_STACK, COMPILER_STACK, || {
                Backend::new(self.kind, 3 * self.code_limit, &self.context, self.server, self.perf_map)
            });
            match &self.backend {
                Some(backend) => {
                    (self.table.missing, self.threshold) = (backend.stubs.service(Service::Enter), self.later_threshold)
                }
                None => self.turn_off(),
            }
            self.counts.compile_time += start.elapsed();
        }
        self.backend.is_some()
    }

    /// The address of `extern "C" fn(code, subject) -> result`, which runs machine code on the context.
    pub fn trampoline(&self) -> usize {
        self.backend.as_ref().expect("there is machine code to run").stubs.trampoline
    }

    /// The version that the interpreter should use for parameters of these types, compiled or not.
    #[inline]
    pub fn version(&mut self, block: BlockRef, types: &[Type]) -> Option<Rc<Entry>> {
        let fits = |entry: &&Rc<Entry>| entry.is_compiled() && entry.results.is_empty() && entry.admits(types);
        if let Some(entry) = self.table.entries(block).iter().filter(fits).max_by_key(|entry| entry.precision) {
            return Some(entry.clone());
        }
        let patience = if matches!(block.role, Role::Thunk | Role::Then) { PART_PATIENCE } else { 1 };
        let hot = block.feedback.entries.get() >= self.threshold.saturating_mul(patience);
        (hot && self.start()).then(|| self.table.version(block, types, Shapes::default()))
    }

    /// Whether the interpreter should leave thunks of this code to [`Native::object`].
    #[inline]
    pub fn wants_thunks(&self, code: BlockRef) -> bool {
        let patience = if code.feedback.code.get() == 0 { PART_PATIENCE } else { 1 };
        code.feedback.entries.get() > self.threshold.saturating_mul(patience)
    }

    /// The entry for closures or thunks of this code, if it has run enough to be worth one.
    pub fn object(&mut self, block: BlockRef) -> Option<Rc<Entry>> {
        (block.runs.get() >= self.runs_needed(block)).then(|| self.table.object(block))
    }

    /// The runs before a block is compiled. A specialized closure has taken the place of code that may be compiled
    /// already, and until it has its own, each call from machine code is an exit.
    fn runs_needed(&self, block: BlockRef) -> u32 {
        self.threshold / if block.is_specialized() && block.arity() > 0 { 16 } else { 2 }
    }

    /// Counts a call of an entry with no code, and says whether to compile it now.
    pub fn is_due(&self, entry: &Entry) -> bool {
        entry.misses.update(|misses| misses.saturating_add(1));
        entry.misses.get() > self.threshold / 8 * (1 + self.work / OPERATIONS_PER_STEP).min(MAX_STEPS)
            && entry.block.runs.get() >= self.runs_needed(entry.block)
            && entry.compilations.get() < MAX_COMPILATIONS
            && entry.block.body().is_some()
            && self.backend.as_ref().is_some_and(|backend| backend.bytes < 2 * self.code_limit)
    }

    /// Gives the size of what was compiled, in operations.
    pub fn compile(&mut self, entry: &Entry, surroundings: Surroundings) -> u32 {
        let Some(backend) = &mut self.backend else { return 0 };
        let (start, block) = (Instant::now(), entry.block);
        let is_first = self.table.entries(block).iter().all(|entry| entry.compilations.get() == 0);
        entry.compilations.update(|count| count + 1);
        let job = translate::Job {
            entry,
            surroundings,
            table: &mut self.table,
            context: &self.context,
            stubs: backend.stubs,
            probes: self.probes,
            thorough: self.threshold == 0 || entry.compilations.get() >= THOROUGH_FROM,
            frugal: self.work > FRUGAL_FROM && self.threshold > 0,
            last: entry.compilations.get() == MAX_COMPILATIONS,
        };
        let arguments = if entry.convention == Convention::Object { block.arity() } else { block.params().len() };
        let mut translated = None;
        let address = stacker::maybe_grow(COMPILER_STACK, COMPILER_STACK, || {
            backend.define(
                || entry.name(),
                backend::signature(arguments),
                |function, itself| {
                    translated = job.translate(function, itself);
                    translated.is_some()
                },
            )
        });
        self.counts.compile_time += start.elapsed();
        let Some((address, (code, size))) = address.zip(translated) else {
            entry.compilations.set(MAX_COMPILATIONS);
            return 0;
        };
        tracing::debug!(entry = entry.name(), ?block, size, round = entry.compilations.get(), time = ?start.elapsed(), "compiled");
        entry.size.set(size);
        self.work = self.work.saturating_add(size);
        entry.target.set(address);
        entry.code.replace(Some(code));
        if entry.convention == Convention::Object {
            block.feedback.code.set(address);
            block.feedback.arity.set(block.arity() as u32);
        }
        self.counts.functions += u64::from(is_first);
        self.counts.versions += u64::from(entry.compilations.get() == 1);
        size
    }

    /// Counts a side exit. One that is taken often has its entry compiled again, with what has been learnt since.
    pub fn note_exit(&mut self, exit: &SideExit, entry: &Entry, block: BlockRef, cause: Cause) {
        if !matches!(cause, Cause::Cold | Cause::Guess) {
            return;
        }
        exit.taken.update(|taken| taken.saturating_add(1));
        let compilations = entry.compilations.get();
        // The arms of a table get warm one by one, and each time all are compiled again.
        let arms = entry.code.borrow().as_ref().map_or(0, |code| code.arms);
        let patience = ((1 + self.threshold / 16) << compilations.min(10)) + 2 * arms;
        let is_current = |code: &abi::Code| code.exits.iter().any(|own| std::ptr::eq(&**own, exit));
        if exit.taken.get() == patience
            && compilations < MAX_COMPILATIONS
            && entry.code.borrow().as_ref().is_some_and(is_current)
        {
            tracing::debug!(entry = entry.name(), ?block, ?cause, "left too often");
            // Where the interpreter has met new sorts of operand, the next guess will be another.
            let has_learnt = |code: &abi::Code| code.sorts_seen() > code.sorts_known;
            let is_misguess = cause == Cause::Guess && !entry.code.borrow().as_ref().is_some_and(has_learnt);
            block.feedback.misguesses.update(|count| count.saturating_add(u8::from(is_misguess)));
            self.table.retire(entry);
            entry.misses.set(u32::MAX);
        }
    }

    /// Whether all machine code should go.
    pub fn is_overgrown(&self) -> bool {
        self.is_stale || self.backend.as_ref().is_some_and(|backend| backend.bytes > self.code_limit)
    }

    /// Code that is still in use would only be compiled again, and dropped again, for ever.
    fn grow_if_mostly_live(&mut self) {
        let entries = self.table.blocks.values().flat_map(|(_, entries)| entries);
        let live: u32 = entries.filter(|entry| entry.is_compiled()).map(|entry| entry.size.get()).sum();
        if live > (self.work - self.dropped_work) / 2 {
            self.code_limit = (2 * self.code_limit).min(self.max_code_limit);
        }
    }

    /// Drops all that points at a block without this mark, or into an evicted body. No machine code may be running.
    pub fn sweep(&mut self, blocks: &[BlockRef], mark: u64) {
        let lives = |block: &BlockRef| block.mark.get() == mark;
        for block in blocks {
            block.feedback.callee.update(|callee| callee.filter(lives));
            block.feedback.usual_callee.update(|callee| callee.filter(lives));
        }
        let overgrown = self.is_overgrown();
        self.table.blocks.retain(|_, (block, _)| lives(block));
        if overgrown && !self.is_stale {
            self.grow_if_mostly_live();
        }
        for entry in self.table.blocks.values().flat_map(|(_, entries)| entries) {
            let is_sound = |code: &abi::Code| {
                code.mentions.iter().all(lives) && code.sources.iter().all(|it| lives(it) && it.body().is_some())
            };
            if overgrown || !entry.code.borrow().as_ref().is_none_or(is_sound) {
                self.table.retire(entry);
                entry.misses.set(0);
                entry.compilations.update(|count| count.min(THOROUGH_FROM));
            }
            entry.retired.take();
        }
        if overgrown {
            for (_, (block, _)) in self.table.blocks.drain() {
                block.feedback.compiled.set(None);
                block.feedback.entries.set(0);
            }
            (self.backend, self.is_stale, self.dropped_work) = (None, false, self.work);
        }
    }
}
