//! `tests/programs/NAME.lz` prints `NAME.out`, given `NAME.in` if there is one.

use crate::files::{check_each, expect_own_output, run};

fn check_with(flags: &[&str]) {
    check_each("programs", "lz", |case| {
        expect_own_output(case, &run(case, &[&["eval", case.to_str().unwrap()], flags].concat()))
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
