//! A `case` on many literals gives the same result or the same error, at the same place, when it becomes tables.

use crate::random::Random;
use crate::settings::{self, Mode};
use lsm::{Options, Session, Stats};
use std::fmt::Write;

/// Each `#` is a constant of its own. All give a number, unless they fail.
const ARMS: [&str; 24] = [
    "#",
    "x",
    "x + #",
    "# - x",
    "x * #.5",
    "(x * # + #) `mod` 1009",
    "x `div` (x - 40# * 7)",
    "x * 46116860184273879#",
    "if x > 9# then x - # else #",
    "if x == 77# then error \"oops #\" else # + x",
    "max x #",
    "near # x",
    "choose # (x * #) (# `div` (x - 50#))",
    "1 + near # x",
    "near 2# x * 46116860184273879# + near 1# x",
    "# `div` (near # x - 4000) + x",
    "if near # x > 9# then near 1# x - # else total [x, #] + #",
    "deep (x `mod` 1#) + x * #",
    "first (x + #, #)",
    "total [x, #, #]",
    "length \"a#\"",
    "later",
    "near later #",
    "orElse (if x < 5# then Nothing else Just #)",
];

const DEFINITIONS: &str = "
near a b = if a > 200 then near (a - 1) b else a + b
choose a b c = if a > 200 then choose (a - 1) b c else if a > 90 then c else if a > 30 then b else a
deep n = if n < 1 then length [n, n] else head [1] + deep (n - 1)
first (a, _) = a
total = foldr (\\a b -> a + b) 0
orElse = maybe 0 id
later = length [1 .. 9]
";

/// The second argument at lap `i`: a value, a thunk, or late in the run something else.
const ARGUMENTS: [&str; 6] = [
    "i",
    "i",
    "(near 201 i)",
    "(if i > 5000 then 0.5 else i)",
    "(if i == 5555 then 'x' else i)",
    "(if i > 4000 then i * 2 ^ 70 else i)",
];

fn with_constants(arm: &str, random: &mut Random) -> String {
    arm.chars().map(|it| if it == '#' { random.below(100).to_string() } else { it.into() }).collect()
}

fn program(random: &mut Random) -> String {
    let (count, step) = (random.pick(&[20, 60, 300, 300]), random.pick(&[1, 1, 3, 1_000_003]));
    let kinds = Vec::from_iter((0..random.pick(&[1, 1, 2, 4])).map(|_| random.pick(&ARMS)));
    // In one program of three, the result is not returned but used.
    let mut text = format!("f k x = {}(case k of\n", random.pick(&["", "", "x - "]));
    for key in 0..count {
        let arm = if count > 256 && random.below(20) == 0 { random.pick(&ARMS) } else { random.pick(&kinds) };
        let guard = if random.below(4 * count) == 0 { " | x > 3000" } else { "" };
        writeln!(text, "  {}{guard} -> {}", key * step, with_constants(arm, random)).unwrap();
    }
    let (default, argument) = (with_constants(random.pick(&ARMS), random), random.pick(&ARGUMENTS));
    let keys = random.pick(&[count, count, count / 2, count + 9]);
    let lap = format!("f (i * 7919 `mod` {keys} * {step}) {argument}");
    let go = format!("go !sum !i = if i == 6000 then sum else go (sum + {lap}) (i + 1)");
    format!("{text}  _ -> {default})\n{DEFINITIONS}{go}\n")
}

fn outcome(source: &str, options: Options) -> (String, Stats) {
    let mut session = Session::from_source("wide.lz", source, options).unwrap();
    let shown = session.expression("go 0 0").and_then(|value| session.show(&value));
    // The message and its place. Notes tell of the frames, which differ from mode to mode.
    (shown.unwrap_or_else(|error| error.to_string().lines().take(2).collect()), session.stats())
}

#[test]
fn random_wide_cases_agree_in_every_mode() {
    let (seeds, mut compiled) = (crate::seeds_or(0..60), 0);
    for seed in seeds.clone() {
        let source = program(&mut Random(seed));
        let (expected, _) = outcome(&source, settings::call_by_need());
        let drawn = settings::draw(seed, false).into_iter().filter(|it| it.0 != Mode::Hostile).map(|it| it.1);
        for options in [0, 40, 400].map(settings::compiled_after).into_iter().chain(drawn) {
            let (found, stats) = outcome(&source, options.clone());
            assert_eq!(found, expected, "seed {seed} under {options:?}\n{source}");
            compiled += u64::from(stats.compiled_versions > 0);
        }
    }
    assert!(compiled >= 2 * (seeds.end - seeds.start), "only {compiled} runs were compiled");
}
