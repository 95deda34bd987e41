//! The settings that a program is run under. Only `options` knows the fields of `Tuning`.

use crate::random::Random;
use lsm::{Options, Sharing};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Mode {
    Lazy,
    Default,
    NoJit,
    Complete,
    /// Call-by-need, compiled from the first run on.
    Compiled,
    Extreme,
    /// Extreme thresholds, and a collection at every chance. Only small runs can afford it.
    Hostile,
    /// The printed residual stands in for the program.
    Residual,
}

/// A mode is here as often as it should be drawn.
const OTHER_MODES: &[Mode] = {
    use Mode::*;
    &[NoJit, NoJit, Complete, Compiled, Extreme, Extreme, Extreme, Extreme, Hostile, Residual, Residual]
};

enum Thresholds<'a> {
    Usual,
    CompileAtOnce,
    /// A residual has every branch until the budget is spent, which is too slow for most programs.
    MostlySmallBudget(&'a mut Random),
    Extreme(&'a mut Random),
}

fn options(sharing: Sharing, jit: bool, thresholds: Thresholds, collect_always: bool) -> Options {
    let mut options = Options::default();
    (options.sharing, options.jit) = (sharing, jit);
    (options.max_steps, options.max_memory) = (Some(30_000_000), 512 << 20);
    let tuning = &mut options.tuning;
    tuning.collect_always = collect_always;
    tuning.spends_eagerly = !matches!(thresholds, Thresholds::Usual);
    match thresholds {
        Thresholds::CompileAtOnce => tuning.compile_after = 0,
        Thresholds::MostlySmallBudget(random) => {
            let small = random.pick(&[60, 300, 600, 1_500]);
            tuning.budget = if random.below(40) == 0 { tuning.budget } else { small };
        }
        Thresholds::Extreme(random) => {
            tuning.heat = random.pick(&[1, 1, 2, 3]);
            tuning.fuel = random.pick(&[0, 1, 5, 30, 500, 500]);
            tuning.budget = random.pick(&[1, 10, 60, 500, 20_000, 20_000]);
            tuning.sample_after = random.pick(&[1, 7, 50, 400, 10_000]);
            tuning.hoist_cap = random.pick(&[0, 200, 10_000, 2 << 20]);
            tuning.compile_after = random.pick(&[0, 3, 40, 40, 300, 300]);
            tuning.portable_code = random.below(4) == 0;
        }
        Thresholds::Usual => {}
    }
    options
}

pub fn plain(sharing: Sharing, jit: bool) -> Options {
    options(sharing, jit, Thresholds::Usual, false)
}

pub fn call_by_need() -> Options {
    plain(Sharing::Lazy, false)
}

/// Call-by-need, with machine code for what has run so often.
pub fn compiled_after(runs: u32) -> Options {
    let mut options = options(Sharing::Lazy, true, Thresholds::CompileAtOnce, false);
    options.tuning.compile_after = runs;
    options
}

pub fn always_collecting(sharing: Sharing) -> Options {
    options(sharing, false, Thresholds::Usual, true)
}

/// The default, then every other mode or just one.
pub fn draw(seed: u64, every_mode: bool) -> Vec<(Mode, Options)> {
    let mut random = Random(!seed);
    let mut modes = if every_mode { OTHER_MODES.to_vec() } else { vec![random.pick(OTHER_MODES)] };
    modes.dedup();
    // One draw of thresholds says little.
    modes.extend(every_mode.then_some(Mode::Extreme));
    modes.insert(0, Mode::Default);
    let with_options = |mode| {
        let jit = random.below(2) == 0;
        let options = match mode {
            Mode::Lazy => call_by_need(),
            Mode::Default => plain(Sharing::Bounded, true),
            Mode::Residual => options(Sharing::Bounded, true, Thresholds::MostlySmallBudget(&mut random), false),
            Mode::NoJit => plain(Sharing::Bounded, false),
            Mode::Complete => plain(Sharing::Complete, jit),
            Mode::Compiled => options(Sharing::Lazy, true, Thresholds::CompileAtOnce, false),
            Mode::Extreme => options(Sharing::Bounded, jit, Thresholds::Extreme(&mut random), false),
            Mode::Hostile => options(Sharing::Bounded, jit, Thresholds::Extreme(&mut random), true),
        };
        (mode, options)
    };
    modes.into_iter().map(with_options).collect()
}
