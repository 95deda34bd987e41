//! Checks a program of one of the `families/` against call-by-need.
//!
//! Its grammar's rule `program` defines `result n`, a value or an action whose work grows with `n`, and perhaps `main`.

use crate::grammar::{Grammar, Phrase};
use crate::random::Random;
use crate::settings::{self, Mode};
use crate::{Coverage, supervise};
use lsm::{Error, Options, ResidualOptions, Session, Stats};
use std::cell::RefCell;
use std::io::{self, Write};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::rc::Rc;

/// The laps of the run that tells what a lap costs.
const TRIAL_LAPS: u64 = 24;

/// The most reductions, by call-by-need, of a query that is run with the hostile collector or complete sharing.
const HOSTILE_WORK: u64 = 8_000;
const COMPLETE_WORK: u64 = 30_000;

/// The most reductions of any query. One that takes more is left out.
const MAX_WORK: u64 = 3_000_000;

/// The failures that the grammars mean to have. Any other is a mistake in a grammar, which would hide its programs.
const INTENDED_FAILURES: [&str; 4] = ["oops", "Oops", "divide by zero", "outside the bounds"];

#[derive(Clone, Copy)]
enum Query {
    Main,
    /// `result n`, with the argument in the code.
    Written(u64),
    /// `result n`, with the argument from outside.
    Applied(u64),
}

#[derive(PartialEq)]
struct Answer {
    output: String,
    /// Without its place, since a residual's errors point into another file.
    failure: Option<String>,
}

struct Expectation {
    query: Query,
    answer: Answer,
    work: u64,
}

#[derive(Clone, Default)]
struct Capture(Rc<RefCell<Vec<u8>>>);

impl Write for Capture {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.borrow_mut().write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl Query {
    fn text(self) -> String {
        match self {
            Query::Main => "main".into(),
            Query::Written(laps) | Query::Applied(laps) => format!("result {laps}"),
        }
    }

    fn ask(self, session: &mut Session) -> Result<Answer, Error> {
        let capture = Capture::default();
        session.set_output(capture.clone());
        let outcome = match self {
            Query::Applied(laps) => {
                let (function, laps) = (session.get("result")?, session.integer(laps));
                session.apply(&function, &[laps]).and_then(|value| session.run(value, &[]))
            }
            // Until a value is handed out, code is written only as it is needed.
            _ => session.run_expression(&self.text(), &[]),
        };
        let failure = match outcome {
            Ok(()) => None,
            Err(Error::Runtime(message)) => Some(without_place(&message).into()),
            Err(other) => return Err(other),
        };
        Ok(Answer { output: String::from_utf8(capture.0.take()).unwrap(), failure })
    }
}

impl Answer {
    /// What it has from shortly before it departs from `other`.
    fn where_unlike(&self, other: &Answer) -> String {
        let same = self.output.chars().zip(other.output.chars()).take_while(|(a, b)| a == b).count();
        let from = same.saturating_sub(40);
        let excerpt: String = self.output.chars().skip(from).take(200).collect();
        format!("{excerpt:?} from character {from}, with the failure {:?}", self.failure)
    }
}

fn without_place(message: &str) -> &str {
    let first = message.lines().next().unwrap_or_default();
    first.split_once("error: ").map_or(first, |(_, words)| words)
}

fn load(source: &str, options: &Options) -> Result<Session, String> {
    Session::from_source("random.lz", source, options.clone()).map_err(|error| error.to_string())
}

struct Oracle(Session);

impl Oracle {
    fn new(source: &str) -> Result<Oracle, String> {
        let mut options = settings::call_by_need();
        options.max_steps = Some(MAX_WORK);
        supervise::announce(&format!("{options:?}\n{source}"));
        load(source, &options).map(Oracle)
    }

    fn expect(&mut self, query: Query) -> Result<Option<Expectation>, String> {
        let before = self.0.stats().reductions;
        match query.ask(&mut self.0) {
            Ok(Answer { failure: Some(why), .. }) if !INTENDED_FAILURES.iter().any(|words| why.contains(words)) => {
                Err(format!("{} fails by call-by-need with {why}", query.text()))
            }
            Ok(answer) => Ok(Some(Expectation { query, answer, work: self.0.stats().reductions - before })),
            Err(Error::Limit(_)) => Ok(None),
            Err(error) => Err(error.to_string()),
        }
    }
}

/// A long run and two short ones. The order is random, so that a branch may be new late in the long one.
fn plan(source: &str, random: &mut Random) -> Result<Vec<Expectation>, String> {
    let mut oracle = Oracle::new(source)?;
    let Some(trial) = oracle.expect(Query::Applied(TRIAL_LAPS))? else { return Ok(Vec::new()) };
    let affordable =
        random.pick(&[60_000, 120_000, 120_000, 250_000, 250_000, 1_000_000]) * TRIAL_LAPS / trial.work.max(1);
    // Few sizes, so that a seed keeps its size when the count of reductions changes a little.
    let laps = [6_000, 3_000, 2_000, 1_000, 500, 200].into_iter().find(|&laps| laps <= affordable).unwrap_or(60);
    let (long, short) = (random.pick(&[Query::Written(laps), Query::Applied(laps)]), random.below(8) as u64);
    let (has_main, mut expected) = (oracle.0.get("main").is_ok(), vec![trial]);
    for query in [long, Query::Written(short)].into_iter().chain(has_main.then_some(Query::Main)) {
        let place = random.below(expected.len() + 1);
        expected.splice(place..place, oracle.expect(query)?);
    }
    Ok(expected)
}

fn suits(mode: Mode, expectation: &Expectation) -> bool {
    match mode {
        Mode::Hostile => expectation.work <= HOSTILE_WORK,
        Mode::Complete => expectation.work <= COMPLETE_WORK,
        Mode::Residual => !matches!(expectation.query, Query::Main),
        _ => true,
    }
}

/// Asks all in one session, so that later queries meet what earlier ones and their failures left behind.
fn compare(source: &str, expected: &[&Expectation], options: &Options) -> Result<Stats, String> {
    let mut session = load(source, options)?;
    for Expectation { query, answer: wanted, .. } in expected {
        let found = query.ask(&mut session).map_err(|error| format!("{} ends with {error}", query.text()))?;
        if found != *wanted {
            let (wanted, found) = (wanted.where_unlike(&found), found.where_unlike(wanted));
            return Err(format!("{} should print {wanted}\nbut prints {found}", query.text()));
        }
    }
    session.live_bytes();
    Ok(session.stats())
}

fn compare_residual(source: &str, expected: &[&Expectation], options: &Options) -> Result<Stats, String> {
    let residual = load(source, options)?.residual("result", &ResidualOptions::default());
    let residual = residual.map_err(|error| format!("`result` has no residual: {error}"))?;
    compare(&residual, expected, &settings::call_by_need()).map_err(|why| format!("in the residual, {why}"))
}

fn heading(expected: &[&Expectation], mode: Mode, options: &Options) -> String {
    let queries: Vec<_> = expected.iter().map(|expectation| expectation.query.text()).collect();
    format!("{mode:?} mode, on {}\n{options:?}", queries.join(", then "))
}

fn run(source: &str, expected: &[&Expectation], mode: Mode, options: &Options) -> Result<Stats, String> {
    supervise::announce(&format!("{}\n{source}", heading(expected, mode, options)));
    let compare = if mode == Mode::Residual { compare_residual } else { compare };
    catch_unwind(AssertUnwindSafe(|| compare(source, expected, options))).unwrap_or_else(|_| Err("lsm panicked".into()))
}

/// As `run`, but a problem is described, on the smallest program that has one.
fn run_or_shrink(program: &Phrase, expected: &[&Expectation], mode: Mode, options: &Options) -> Result<Stats, String> {
    let problem = |source: &str| {
        let mut oracle = Oracle::new(source).ok()?;
        let again: Option<Vec<_>> = expected.iter().map(|old| oracle.expect(old.query).ok()?).collect();
        run(source, &again?.iter().collect::<Vec<_>>(), mode, options).err()
    };
    run(&program.source(), expected, mode, options).map_err(|first| {
        let (mut small, in_time) = (program.clone(), supervise::shrinking_time());
        small.shrink(&|source| in_time() && problem(source).is_some());
        let source = small.source();
        format!("{}\n{}\n{source}", problem(&source).unwrap_or(first), heading(expected, mode, options))
    })
}

pub fn check(family: &str, seed: u64, in_every_mode: bool) -> Result<Coverage, String> {
    let mut random = Random(seed);
    let program = Grammar::of_family(family).phrase("program", random.pick(&[3, 6, 10, 16]), &mut random);
    let source = program.source();
    let expected = plan(&source, &mut random).map_err(|why| format!("{why}\n{source}"))?;
    let mut coverage = Coverage::default();
    for (mode, options) in settings::draw(seed, in_every_mode) {
        let suitable: Vec<_> = expected.iter().filter(|expectation| suits(mode, expectation)).collect();
        if suitable.is_empty() {
            continue;
        }
        let stats = run_or_shrink(&program, &suitable, mode, &options)?;
        if mode == Mode::Default {
            coverage = Coverage::of(&stats, expected.iter().any(|expectation| expectation.answer.failure.is_some()));
        }
    }
    Ok(coverage)
}
