//! `tests/errors/NAME.lz` fails. Its line `-- error: A | B` lists texts that the message holds, and `-- flags: …` gives
//! flags for `lsm eval`.

use crate::command::{lsm, write};
use crate::files::{check_each, expect_own_failure, header, run};

fn check_with(flags: &[&str]) {
    check_each("errors", "lz", |case| {
        let own = header(case, "-- flags: ").unwrap_or_default();
        let args = [&["eval", case.to_str().unwrap()], flags, &Vec::from_iter(own.split_whitespace())].concat();
        expect_own_failure(case, &run(case, &args))
    });
}

#[test]
fn specialized_and_compiled() {
    check_with(&[]);
}

#[test]
fn specialized_and_interpreted() {
    check_with(&["--no-jit"]);
}

#[test]
fn lazy_and_compiled() {
    check_with(&["--sharing", "lazy"]);
}

#[test]
fn a_span_takes_in_the_parentheses_of_its_operands() {
    for expression in ["1 + (id True)", "((id True)) * 2", "- (id True)"] {
        let marks = lsm(&["eval", "-e", expression]).err.matches('^').count();
        assert_eq!(marks, expression.len(), "{expression}");
    }
}

#[test]
fn strict_maps_evaluate_every_value_that_they_store() {
    let makers = [
        "fromAscList [(1, bad)]",
        "fromDistinctAscList [(1, bad)]",
        "fromDescListWith (\\_ _ -> bad) [(1, 1), (1, 2)]",
        "fromSet (const bad) (keysSet m)",
        "mapMaybeWithKey (\\_ _ -> Just bad) m",
        "mapKeysWith (\\_ _ -> bad) (const 0) m",
        "differenceWith (\\_ _ -> Just bad) m m",
        "updateMin (\\_ -> Just bad) m",
        "snd (mapAccum (\\s _ -> (s, bad)) 0 m)",
        "fst (mapEither (\\_ -> Left bad) m)",
    ];
    for maker in makers {
        let size = |module: &str| {
            let values = "m = fromList [(1, 1), (2, 2)]\nbad = error \"forced\"";
            write("p.lz", &format!("import {module}\n{values}\nmain = print (size ({maker}) > 0)\n"));
            lsm(&["eval", "p.lz"])
        };
        assert_eq!(size("Data.Map").output(), "True\n", "{maker}");
        size("Data.Map.Strict").assert_fails(1, &["forced"]);
    }
}
