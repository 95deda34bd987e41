//! What is compiled, when, and for how long it is kept.

use crate::agreement::{SUM, agreed, interpreted, load, options, show};
use lsm::{Options, Sharing};

#[test]
fn a_function_has_a_version_for_each_type_and_reuses_them() {
    let source = "grow x n = if n == 0 then x else let y = x + x - x in y `seq` grow y (n - 1)";
    let mut session = load(source, options(Sharing::Lazy, 500));
    let mut versions_after = |expression, expected| {
        assert_eq!(show(&mut session, expression).unwrap(), expected);
        (session.stats().compiled_functions, session.stats().compiled_versions)
    };
    let (functions, versions) = versions_after("grow 3 100000", "3");
    assert!(versions > 0);
    assert_eq!(versions_after("grow 1.5 100000", "1.5"), (functions, versions + 1));
    let time = session.stats().compile_time;
    assert_eq!(show(&mut session, "grow 4 100000").unwrap(), "4");
    assert_eq!(session.stats().compile_time, time);
}

#[test]
fn nothing_is_compiled_when_it_is_off_or_cold() {
    for (options, expression) in [(interpreted(), "total 1 100000 0"), (Options::default(), "total 1 10 0")] {
        let mut session = load(SUM, options);
        show(&mut session, expression).unwrap();
        assert_eq!((session.stats().compiled_versions, session.stats().native_exits), (0, 0));
    }
}

#[test]
fn a_very_long_block_becomes_machine_code() {
    let term = |piece: u32| format!("let s{} = s{piece} + sqrt (x * {piece}.5) in s{0} `seq`", piece + 1);
    let terms = Vec::from_iter((0..300).map(term)).join("\n  ");
    let source = &format!("area x = let s0 = 0.0 in {terms} s300\nareas n = round (sum (map area [1 .. n]))");
    assert!(agreed(source, "areas 300").parse::<u64>().is_ok());
    let allocated = |expression| {
        let mut session = load(source, options(Sharing::Bounded, 100));
        show(&mut session, expression).unwrap();
        session.stats().allocated_bytes
    };
    // The interpreter would box 900 doubles for each area.
    assert!(allocated("areas 6000") - allocated("areas 3000") < 3000 * 900);
}

#[test]
fn compiling_part_of_a_guest_does_not_keep_the_rest_from_being_specialized() {
    let reductions = |expression| {
        let mut session = load(include_str!("../../programs/interpreters/functions.lz"), Options::default());
        assert_eq!(show(&mut session, expression).unwrap(), "2054");
        session.stats().reductions
    };
    let (interpreted, hand) = (reductions("result 1000"), reductions("hand 1000"));
    assert!(interpreted < 2 * hand, "{interpreted} against {hand}");
}

#[test]
fn code_is_dropped_with_its_blocks_and_its_memory_is_reused() {
    let mut session = load("", options(Sharing::Lazy, 0));
    // Together these take more pages than one generation of machine code has.
    for round in 0..1200 {
        let expression = format!("sum (map (\\x -> x * {round}) (filter (\\x -> x > {round}) (take 2 [{round} ..])))");
        assert_eq!(show(&mut session, &expression).unwrap(), (round * (round + 1)).to_string());
    }
    assert!(session.stats().compiled_versions > 3000, "{:?}", session.stats());
}
