//! Random networks of behaviors, with switches, feedback and shared nodes, agree bit for bit with a model in Rust.

mod model;
mod network;
mod source;

use crate::random::Random;
use crate::settings::{self, Mode};
use crate::{Coverage, supervise};
use lsm::{Error, Options, Session, Stats};
use model::Moment;
use network::Network;
use std::ops::Range;

const QUICK_SEEDS: Range<u64> = 0..36;

const BY_HAND: &str = include_str!("forms/by-hand.lz");
const COMMON: &str = include_str!("forms/common.lz");

/// The step of every function of `Nat`, and of a peek.
const TICK: f64 = 0.01;
/// An integral grows at most as e^t, so with steps this short the longest run stays finite.
const STEPS: &[&[f64]] = &[&[TICK], &[0.02], &[TICK, 0.02, 0.02], &[0.003, TICK, 0.017, 0.0, TICK, 0.02, 0.001]];
const PARAMETER: f64 = 0.5;

/// Without the JIT, a run may take this many reductions to start, and then this many for each node in each frame.
const REDUCTIONS: (u64, u64) = (1_000_000, 400);
/// Low, so that a network which keeps its past fails soon.
const MAX_MEMORY: usize = 64 << 20;

#[derive(Clone, Copy, PartialEq)]
enum Form {
    Library,
    Time,
    Nat,
}

struct Case {
    form: Form,
    network: Network,
    /// They repeat.
    steps: &'static [f64],
    /// A function of `common.lz`.
    sampling: &'static str,
    frames: usize,
}

impl Case {
    fn draw(seed: u64) -> Case {
        let random = &mut Random(seed);
        let form = [Form::Library, Form::Time, Form::Nat][seed as usize % 3];
        let (size, frames) = random.pick(&[(4, 20_000), (8, 5_000), (12, 2_000), (20, 600), (40, 200)]);
        let (nesting, sampling) = (random.pick(&[0, 1, 1, 2]), random.pick(&["lazily", "strictly", "peeking"]));
        let steps = if form == Form::Nat { STEPS[0] } else { random.pick(STEPS) };
        Case { form, network: Network::draw(random, size, nesting), steps, sampling, frames }
    }

    fn program(&self, frames: usize) -> String {
        let definitions = match self.form {
            Form::Library => include_str!("forms/library.lz").into(),
            Form::Time => [include_str!("forms/time.lz"), BY_HAND].join("\n"),
            Form::Nat => [include_str!("forms/nat.lz"), BY_HAND].join("\n"),
        };
        let Case { steps, sampling, .. } = self;
        let (network, period) = (source::define("network", &self.network), steps.len());
        format!(
            "{definitions}\n{COMMON}\ntick = {TICK:?}\nstepAt k = {steps:?} !! (k `mod` {period})\n{network}\
             main = {sampling} {frames} (network {PARAMETER:?} (lift1 (\\t -> sin (9.0 * t)) time))\n"
        )
    }

    /// The value of each frame, and how many nodes ran in all.
    fn expected(&self, frames: usize) -> (Vec<f64>, u64) {
        let input = |time: f64| (9.0 * time).sin();
        let (mut time, mut moment) = (0.0, Moment::start(&self.network, PARAMETER, input(0.0)));
        let (mut values, mut nodes) = (Vec::new(), 0);
        for &dt in self.steps.iter().cycle().take(frames) {
            let peek = (self.sampling == "peeking").then(|| moment.later(TICK, input(time + TICK)));
            values.push(peek.as_ref().unwrap_or(&moment).value());
            nodes += peek.iter().chain([&moment]).map(Moment::size).sum::<usize>() as u64;
            time += dt;
            moment = moment.later(dt, input(time));
        }
        assert!(values.iter().all(|value| value.is_finite()), "the model overflowed");
        (values, nodes)
    }

    fn frames_in(&self, mode: Mode) -> Option<usize> {
        match mode {
            Mode::Default | Mode::NoJit => Some(self.frames),
            Mode::Extreme | Mode::Complete => Some(self.frames / 10),
            Mode::Hostile => Some(8),
            // Feedback takes exponential time by call-by-need, and a list of samples has no residual to speak of.
            Mode::Lazy | Mode::Compiled | Mode::Residual => None,
        }
    }

    fn check(&self, mode: Mode, mut options: Options, frames: usize) -> Result<Stats, String> {
        options.max_memory = MAX_MEMORY;
        let program = self.program(frames);
        let description = format!("{mode:?}, {options:?}\n{program}");
        supervise::announce(&description);
        let (found, stats) = run(&program, options).map_err(|error| format!("{error}\n{description}"))?;
        let (wanted, nodes) = self.expected(frames);
        let bits = |values: &[f64], frame: usize| values.get(frame).map(|value| value.to_bits());
        if let Some(frame) = (0..=frames).find(|&frame| bits(&found, frame) != bits(&wanted, frame)) {
            return Err(format!("frame {frame} is {:?}, not {:?}\n{description}", found.get(frame), wanted.get(frame)));
        }
        if mode == Mode::NoJit && stats.reductions > REDUCTIONS.0 + REDUCTIONS.1 * nodes {
            return Err(format!("{} reductions for {nodes} steps of a node\n{description}", stats.reductions));
        }
        Ok(stats)
    }
}

fn run(program: &str, options: Options) -> Result<(Vec<f64>, Stats), Error> {
    let mut session = Session::from_source("network.lz", program, options)?;
    let main = session.get("main")?;
    let shown = session.show(&main)?;
    Ok((shown.trim_matches(['[', ']']).split(',').map(|value| value.parse().unwrap()).collect(), session.stats()))
}

fn check(seed: u64) -> Result<Coverage, String> {
    let (case, mut coverage) = (Case::draw(seed), Coverage::default());
    for (mode, options) in settings::draw(seed, QUICK_SEEDS.contains(&seed)) {
        let Some(frames) = case.frames_in(mode) else { continue };
        let stats = case.check(mode, options, frames)?;
        if mode == Mode::Default {
            coverage = Coverage::of(&stats, false);
        }
    }
    Ok(coverage)
}

#[test]
fn random_networks_agree_with_the_model() {
    let seeds = crate::seeds_or(QUICK_SEEDS);
    if supervise::is_child() {
        return seeds.for_each(|seed| supervise::give_verdict(seed, check(seed)));
    }
    let verdicts = supervise::verdicts("networks::random_networks_agree_with_the_model", seeds.clone());
    let failed: Vec<_> = seeds.zip(&verdicts).filter(|(_, verdict)| verdict.is_none()).map(|(seed, _)| seed).collect();
    assert!(failed.is_empty(), "these seeds failed: {failed:?}");
    let compiled: usize = verdicts.iter().flatten().map(|coverage| coverage.compiled).sum();
    assert!(compiled >= verdicts.len() / 2, "only {compiled} networks got hot enough to be compiled");
}
