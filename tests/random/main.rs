//! Random programs mean the same under every setting. `docs/testing.md` tells how to run more of them.

mod family;
mod generate;
mod grammar;
mod networks;
mod random;
mod reference;
mod settings;
mod shrink;
mod supervise;
mod term;
mod typed;
mod wide;

use lsm::Stats;
use std::collections::BTreeMap;
use std::ops::Range;

/// These run by default, each in every mode. Other seeds run in two, to get through more programs, unless
/// `LSM_EVERY_MODE` is set.
const QUICK_SEEDS: Range<u64> = 0..130;

/// The families of `generate`, which have no grammar.
const TYPED: &str = "typed";
const TYPED_ACTIONS: &str = "typed_actions";

/// How many programs reached each thing that the test is for, under the default settings.
#[derive(Default)]
struct Coverage {
    specialized: usize,
    compiled: usize,
    failing: usize,
}

impl Coverage {
    fn of(stats: &Stats, fails: bool) -> Coverage {
        let (specialized, compiled) = (stats.units > 0, stats.compiled_functions > 0);
        Coverage { specialized: specialized.into(), compiled: compiled.into(), failing: fails.into() }
    }
}

fn seeds() -> Range<u64> {
    seeds_or(QUICK_SEEDS)
}

fn seeds_or(default: Range<u64>) -> Range<u64> {
    let Ok(text) = std::env::var("LSM_SEEDS") else { return default };
    let parse = || text.split_once("..").and_then(|(from, to)| Some(from.parse().ok()?..to.parse().ok()?));
    parse().expect("LSM_SEEDS is a range, such as 0..5000")
}

/// The families take turns, unless `LSM_FAMILY` names one.
fn family_of(seed: u64) -> &'static str {
    let mut families: Vec<_> = grammar::FAMILIES.files().filter_map(|file| file.path().file_stem()?.to_str()).collect();
    families.sort_unstable();
    // Its programs vary the most, so it has more turns.
    families.extend([TYPED, TYPED, TYPED_ACTIONS]);
    match std::env::var("LSM_FAMILY") {
        Ok(name) => families.iter().find(|&&family| family == name).expect("LSM_FAMILY is the name of a family"),
        Err(_) => families[seed as usize % families.len()],
    }
}

fn check_each_seed() {
    for seed in seeds() {
        let family = family_of(seed);
        let in_every_mode = QUICK_SEEDS.contains(&seed) || std::env::var_os("LSM_EVERY_MODE").is_some();
        supervise::announce("before the program's first run");
        let outcome = match family {
            TYPED | TYPED_ACTIONS => typed::check(seed, family == TYPED_ACTIONS, in_every_mode),
            _ => family::check(family, seed, in_every_mode),
        };
        supervise::give_verdict(seed, outcome.map_err(|description| format!("family {family}: {description}")));
    }
}

#[test]
fn random_programs_agree_in_every_mode() {
    if supervise::is_child() {
        // The reference recurses as deep as the programs do.
        return std::thread::Builder::new().stack_size(1 << 30).spawn(check_each_seed).unwrap().join().unwrap();
    }
    let (mut failed, mut passed) = (Vec::new(), BTreeMap::<_, Vec<Coverage>>::new());
    for (seed, verdict) in seeds().zip(supervise::verdicts("random_programs_agree_in_every_mode", seeds())) {
        match verdict {
            Some(coverage) => passed.entry(family_of(seed)).or_default().push(coverage),
            None => failed.push(seed),
        }
    }
    let mut cold: Vec<&str> = Vec::new();
    for (family, all) in &passed {
        let total = |count: fn(&Coverage) -> usize| all.iter().map(count).sum::<usize>();
        let (programs, specialized) = (all.len(), total(|one| one.specialized));
        let (compiled, failing) = (total(|one| one.compiled), total(|one| one.failing));
        println!(
            "{family:13} {programs} passed: {specialized} specialized, {compiled} compiled, {failing} with an error"
        );
        cold.extend((specialized < programs / 2).then_some(*family));
    }
    assert!(failed.is_empty(), "these seeds failed: {failed:?}");
    assert!(cold.is_empty(), "most programs of {cold:?} did not get hot enough to be specialized");
}
