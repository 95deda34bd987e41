//! Checks a well-typed term of `generate` against the reference evaluator, and the default's cost on it.

use crate::reference::{self, Outcome};
use crate::settings::{self, Mode};
use crate::term::Term;
use crate::{Coverage, generate, shrink, supervise};
use lsm::{Data, Error, Options, ResidualOptions, Session, Sharing, Stats};
use std::panic::{AssertUnwindSafe, catch_unwind};

/// Programs of at most this many reference steps are also run with a collection at every chance.
const SMALL: u64 = 8_000;

/// The default's cost is at most `factor` times that of call-by-need, plus `allowance`.
struct Bound {
    factor: u64,
    allowance: u64,
}

const REDUCTIONS: Bound = Bound { factor: 2, allowance: 50_000 };
const LIVE_BYTES: Bound = Bound { factor: 2, allowance: 512 << 10 };

impl Bound {
    fn check(&self, what: &str, lazy: u64, default: u64) -> Result<(), String> {
        let holds = default <= self.factor * lazy + self.allowance;
        if holds { Ok(()) } else { Err(format!("{default} {what} by default, against {lazy} by call-by-need\n")) }
    }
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

fn load(program: &Term, options: &Options) -> Result<Session, Problem> {
    Session::from_source("random.lz", &program.source(), options.clone()).map_err(Problem::Refused)
}

/// The program by call-by-need, with its last function replaced by the residual of that.
fn load_with_residual(program: &Term, options: &Options) -> Result<Session, Problem> {
    let functions = program.definitions().map(|(name, _)| name).filter(|name| name.starts_with("function"));
    let Some(function) = functions.last() else { return load(program, options) };
    let wrong = |error| Problem::Wrong(format!("in the residual of {function}, {error}"));
    let residual = load(program, options)?.residual(function, &ResidualOptions::default()).map_err(wrong)?;
    let source = program.source();
    let others = source.lines().filter(|line| !line.starts_with(&format!("{function} = ")));
    let caller = others.fold(format!("import Residual ({function})\n"), |text, line| text + line + "\n");
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("Residual.lz"), residual).unwrap();
    std::fs::write(folder.path().join("random.lz"), caller).unwrap();
    Session::load(folder.path().join("random.lz"), settings::call_by_need()).map_err(wrong)
}

/// Runs all the results in one session, so that later ones meet what earlier ones and their failures left behind.
fn run(program: &Term, expected: &[(String, Outcome)], mode: Mode, options: &Options) -> Result<Stats, Problem> {
    let attempt = || {
        let mut session = if mode == Mode::Residual { load_with_residual } else { load }(program, options)?;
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
fn run_or_shrink(
    program: &Term,
    expected: &[(String, Outcome)],
    mode: Mode,
    options: &Options,
) -> Result<Stats, String> {
    let problem = |program: &Term| run(program, &reference::run(program).0, mode, options).err();
    supervise::announce(&format!("{mode:?} mode\n{options:?}\n{}", program.source()));
    run(program, expected, mode, options).map_err(|first| {
        let in_time = supervise::shrinking_time();
        let fails = |program: &Term| in_time() && matches!(problem(program), Some(Problem::Wrong(_)));
        let small = shrink::shrink(program.clone(), fails);
        let description = match problem(&small).unwrap_or(first) {
            Problem::Refused(error) => error.to_string(),
            Problem::Wrong(description) => description,
        };
        format!("{description}\n{mode:?} mode\n{options:?}\n{}", small.source())
    })
}

/// Describes the smallest program that takes too many reductions.
fn shrink_costly(program: &Term, first: String) -> String {
    let excess = |program: &Term| {
        let expected = reference::run(program).0;
        let cost = |mode, options| Some(run(program, &expected, mode, &options).ok()?.reductions);
        let default = cost(Mode::Default, settings::plain(Sharing::Bounded, true))?;
        REDUCTIONS.check("reductions", cost(Mode::Lazy, settings::call_by_need())?, default).err()
    };
    let in_time = supervise::shrinking_time();
    let small = shrink::shrink(program.clone(), |program| in_time() && excess(program).is_some());
    excess(&small).unwrap_or(first) + &small.source()
}

pub fn check(seed: u64, has_actions: bool, in_every_mode: bool) -> Result<Coverage, String> {
    let program = generate::program(seed, has_actions);
    let (expected, steps) = reference::run(&program);
    let run = |mode, options: Options| run_or_shrink(&program, &expected, mode, &options);
    let lazy = run(Mode::Lazy, settings::call_by_need())?;
    let default = run(Mode::Default, settings::plain(Sharing::Bounded, true))?;
    REDUCTIONS.check("reductions", lazy.reductions, default.reductions).map_err(|why| shrink_costly(&program, why))?;
    for (mode, options) in settings::draw(seed, in_every_mode) {
        if mode != Mode::Default && (mode != Mode::Hostile || steps <= SMALL) {
            run(mode, options)?;
        }
    }
    // Only full collections measure the peak, and a small program has none unless they are forced.
    let peak = |sharing, stats: &Stats| match steps <= SMALL {
        true => run(Mode::Hostile, settings::always_collecting(sharing)).map(|stats| stats.peak_live_bytes),
        false => Ok(stats.peak_live_bytes),
    };
    let (lazy_peak, peak) = (peak(Sharing::Lazy, &lazy)?, peak(Sharing::Bounded, &default)?);
    LIVE_BYTES.check("live bytes", lazy_peak, peak).map_err(|why| why + &program.source())?;
    Ok(Coverage::of(&default, expected.iter().any(|(_, outcome)| outcome.is_err())))
}
