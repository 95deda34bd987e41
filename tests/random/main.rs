//! Random programs mean to lsm, under every setting, what they mean to a reference evaluator.
//!
//! `LSM_SEEDS=1000..9000 cargo test --release --test random -- --nocapture` runs other seeds, and prints the costs of
//! each. A program that fails is shrunk, and printed with its settings. One that crashes or hangs the test is left in
//! `target/tmp/last-random.lz`.

mod generate;
mod reference;
mod shrink;
mod term;

use generate::Random;
use lsm::{Data, Error, Options, Session, Sharing, Stats};
use reference::Outcome;
use std::ops::Range;
use std::panic::{AssertUnwindSafe, catch_unwind};
use term::Term;

const SEEDS: Range<u64> = 0..40;

/// Programs of at most this many reference steps are also run with a collection at every chance.
const SMALL: u64 = 8_000;

/// The default's cost is at most `factor` times that of call-by-need, plus `allowance`.
struct Bound {
    factor: u64,
    allowance: u64,
}

const REDUCTIONS: Bound = Bound { factor: 2, allowance: 20_000 };
const LIVE_BYTES: Bound = Bound { factor: 2, allowance: 64 << 10 };

impl Bound {
    fn check(&self, what: &str, lazy: u64, default: u64) -> Result<(), String> {
        let holds = default <= self.factor * lazy + self.allowance;
        if holds { Ok(()) } else { Err(format!("{default} {what} by default, against {lazy} by call-by-need")) }
    }
}

fn options(sharing: Sharing, jit: bool, collect_always: bool) -> Options {
    let mut options = Options::default();
    (options.sharing, options.jit, options.tuning.collect_always) = (sharing, jit, collect_always);
    options.max_steps = Some(30_000_000);
    options.max_memory = 512 << 20;
    options
}

/// Settings other than the default and plain call-by-need.
fn settings(seed: u64, is_small: bool) -> Vec<Options> {
    let mut random = Random(!seed);
    let mut all = vec![options(Sharing::Complete, false, false), options(Sharing::Lazy, true, is_small)];
    all[1].tuning.compile_after = 0;
    for (jit, stress) in [(false, false), (false, false), (false, true), (true, false), (true, false), (true, true)] {
        let mut tuned = options(Sharing::Bounded, jit, stress && is_small);
        tuned.tuning.heat = random.pick(&[1, 1, 2, 3]);
        tuned.tuning.fuel = random.pick(&[0, 1, 5, 30, 500, 500]);
        tuned.tuning.budget = random.pick(&[1, 10, 60, 500, 20_000, 20_000]);
        tuned.tuning.sample_after = random.pick(&[1, 7, 50, 400, 10_000]);
        tuned.tuning.hoist_cap = random.pick(&[0, 200, 10_000, 2 << 20]);
        tuned.tuning.compile_after = random.pick(&[0, 0, 3, 40]);
        all.push(tuned);
    }
    all
}

/// All of a value, as the reference renders it.
fn render(session: &mut Session, name: &str, max_len: usize) -> Result<String, Error> {
    let (mut text, mut pending) = (String::new(), vec![session.get(name)?]);
    while let Some(value) = pending.pop().filter(|_| text.len() <= max_len) {
        text += &match session.force(&value)? {
            Data::Integer(value) => format!("{value} "),
            Data::Double(value) => format!("{value:?} "),
            Data::Constructor(name, fields) => {
                pending.extend(fields.into_iter().rev());
                name + " "
            }
            _ => "function ".into(),
        };
    }
    Ok(text)
}

enum Problem {
    Refused(Error),
    Wrong(String),
}

/// Runs all the results in one session, so that later ones meet what earlier ones and their failures left behind.
fn run(program: &Term, expected: &[(String, Outcome)], options: &Options) -> Result<Stats, Problem> {
    let attempt = || {
        let mut session =
            Session::from_source("random.lz", &program.source(), options.clone()).map_err(Problem::Refused)?;
        for (name, wanted) in expected {
            match (wanted, render(&mut session, name, 1 << 24)) {
                (Ok(wanted), Ok(found)) if *wanted == found => {}
                (Err(words), Err(Error::Runtime(found))) if found.lines().next().unwrap().contains(words) => {}
                (_, found) => {
                    let (wanted, found) = (format!("{wanted:?}"), format!("{found:?}"));
                    return Err(Problem::Wrong(format!("{name} should be {wanted:.300}\nbut is {found:.300}")));
                }
            }
        }
        session.live_bytes();
        Ok(session.stats())
    };
    catch_unwind(AssertUnwindSafe(attempt)).unwrap_or_else(|_| Err(Problem::Wrong("lsm panicked".into())))
}

/// As `run`, but a problem is described, on the smallest program that has one.
fn run_or_shrink(program: &Term, expected: &[(String, Outcome)], options: &Options) -> Result<Stats, String> {
    let problem = |program: &Term| run(program, &reference::run(program).0, options).err();
    let trace = concat!(env!("CARGO_TARGET_TMPDIR"), "/last-random.lz");
    std::fs::write(trace, format!("-- {options:?}\n{}", program.source())).unwrap();
    run(program, expected, options).map_err(|first| {
        let small = shrink::shrink(program.clone(), |program| matches!(problem(program), Some(Problem::Wrong(_))));
        let description = match problem(&small).unwrap_or(first) {
            Problem::Refused(error) => error.to_string(),
            Problem::Wrong(description) => description,
        };
        format!("{description}\n{options:?}\n{}", small.source())
    })
}

/// Gives the default's statistics.
fn check(seed: u64) -> Result<Stats, String> {
    let program = generate::program(seed);
    let (expected, steps) = reference::run(&program);
    let run = |options: Options| run_or_shrink(&program, &expected, &options);
    let (lazy, default) = (run(options(Sharing::Lazy, false, false))?, run(options(Sharing::Bounded, true, false))?);
    // Only full collections measure the peak, and a small program has none unless they are forced.
    let peak = |sharing, stats: &Stats| match steps <= SMALL {
        true => run(options(sharing, false, true)).map(|stats| stats.peak_live_bytes),
        false => Ok(stats.peak_live_bytes),
    };
    let (lazy_peak, peak) = (peak(Sharing::Lazy, &lazy)?, peak(Sharing::Bounded, &default)?);
    let failures = expected.iter().filter(|(_, outcome)| outcome.is_err()).count();
    println!(
        "seed {seed}: results {} failures {failures} units {} reductions {} {} bytes {lazy_peak} {peak}",
        expected.len(),
        default.units,
        lazy.reductions,
        default.reductions
    );
    settings(seed, steps <= SMALL).into_iter().try_for_each(|options| run(options).map(drop))?;
    REDUCTIONS.check("reductions", lazy.reductions, default.reductions)?;
    LIVE_BYTES.check("live bytes", lazy_peak, peak)?;
    Ok(default)
}

fn seeds() -> Range<u64> {
    let Ok(text) = std::env::var("LSM_SEEDS") else { return SEEDS };
    let parse = || text.split_once("..").and_then(|(from, to)| Some(from.parse().ok()?..to.parse().ok()?));
    parse().expect("LSM_SEEDS is a range, such as 0..5000")
}

#[test]
fn random_programs_agree_with_the_reference_at_a_bounded_cost() {
    let check_all = || {
        let (mut failed, mut specialized) = (Vec::new(), 0);
        for seed in seeds() {
            match check(seed) {
                Ok(stats) => specialized += usize::from(stats.units > 0),
                Err(description) => {
                    println!("FAILED seed {seed}: {description}");
                    failed.push(seed);
                }
            }
        }
        assert!(failed.is_empty(), "these seeds failed: {failed:?}");
        assert!(specialized >= seeds().count() / 2, "only {specialized} programs got hot enough to be specialized");
    };
    // The reference recurses as deep as the programs do.
    std::thread::Builder::new().stack_size(1 << 30).spawn(check_all).unwrap().join().unwrap();
}
