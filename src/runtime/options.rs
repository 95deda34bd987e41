//! How to run, and what a run took.

use std::path::PathBuf;
use std::time::Duration;

/// How much evaluation is shared. All three give the same value, output and failure.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum Sharing {
    /// Plain call-by-need: nothing is specialized.
    Lazy,
    /// Every closure is specialized at its first call and unfolded without limit, whatever that costs.
    Complete,
    /// Hot closures are specialized, as far as that pays.
    #[default]
    Bounded,
}

/// The settings of a [`Session`](crate::Session).
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Options {
    /// How much evaluation is shared.
    pub sharing: Sharing,
    /// Whether hot code is compiled to machine code, where the platform allows.
    pub jit: bool,
    /// Whether machine code is named in `/tmp/perf-PID.map`, where Linux's `perf` looks.
    pub perf_map: bool,
    /// The most reductions that one evaluation may take.
    pub max_steps: Option<u64>,
    /// The most bytes of live data, stack and code.
    pub max_memory: usize,
    /// Where modules are looked for, after the folder of the program.
    pub module_folders: Vec<PathBuf>,
    #[doc(hidden)]
    pub tuning: Tuning,
}

impl Default for Options {
    fn default() -> Options {
        Options {
            sharing: Sharing::default(),
            jit: true,
            perf_map: false,
            max_steps: None,
            max_memory: 2 << 30,
            module_folders: Vec::new(),
            tuning: Tuning::default(),
        }
    }
}

/// Thresholds that tests push to extremes. No setting changes a result.
#[derive(Clone, Debug)]
pub struct Tuning {
    /// The call at which a closure is specialized.
    pub heat: i64,
    /// The steps that one speculation may take.
    pub fuel: u32,
    /// The operations that one unit may hold.
    pub budget: u32,
    /// The reductions before the first search for a running loop.
    pub sample_after: u64,
    /// Searches, specializes and compiles whenever that is due, even if it has taken longer than the run.
    pub spends_eagerly: bool,
    /// The bytes that one specialization may keep alive by itself.
    pub hoist_cap: usize,
    /// The runs after which a block is compiled.
    pub compile_after: u32,
    /// Has Cranelift make the machine code, as it does for every processor but x86-64.
    pub portable_code: bool,
    /// Collects at every chance, and checks the heap each time.
    pub collect_always: bool,
}

impl Default for Tuning {
    fn default() -> Tuning {
        Tuning {
            heat: 2,
            fuel: 500,
            budget: 20_000,
            sample_after: 10_000,
            spends_eagerly: false,
            hoist_cap: 2 << 20,
            compile_after: 400,
            portable_code: false,
            collect_always: false,
        }
    }
}

/// What a session has done so far.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Stats {
    /// Calls entered, branches chosen and primitives computed, those of the specializer included.
    pub reductions: u64,
    /// Closures and running loops specialized.
    pub units: u64,
    /// Specializations dropped because they kept too much alive.
    pub evictions: u64,
    /// All that was allocated in the heap.
    pub allocated_bytes: u64,
    /// The most heap, stack and code that a full collection found alive.
    pub peak_live_bytes: u64,
    /// Young and full collections.
    pub collections: u64,
    /// The time in the collector.
    pub collect_time: Duration,
    /// The functions, thunks and loops that were compiled to machine code.
    pub compiled_functions: u64,
    /// Their versions, one for each combination of argument types.
    pub compiled_versions: u64,
    /// The time in the compiler.
    pub compile_time: Duration,
    /// How often machine code handed its work back to the interpreter.
    pub native_exits: u64,
}
