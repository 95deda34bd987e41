//! `tests/programs/NAME.lz` prints `NAME.out`, given `NAME.in` if there is one.

use crate::files::{check_each, expect_output, run};
use std::fs;

fn check_with(flags: &[&str]) {
    check_each("programs", "lz", |case| {
        let wanted = fs::read_to_string(case.with_extension("out")).map_err(|why| format!("no .out file: {why}"))?;
        expect_output(&run(case, &[&["eval", case.to_str().unwrap()], flags].concat()), &wanted)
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
fn lazy_and_interpreted() {
    check_with(&["--sharing", "lazy", "--no-jit"]);
}
