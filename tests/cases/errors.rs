//! `tests/errors/NAME.lz` fails. Its line `-- error: A | B` lists texts that the message holds, and `-- flags: …` gives
//! flags for `lsm eval`.

use crate::command::{lsm, write};
use crate::files::{check_each, expect_failure, run};
use std::fs;

fn check_with(flags: &[&str]) {
    check_each("errors", "lz", |case| {
        let bytes = fs::read(case).unwrap();
        let source = String::from_utf8_lossy(&bytes);
        let header = |key| source.lines().find_map(|line| line.strip_prefix(key));
        let mut args = [&["eval", case.to_str().unwrap()], flags].concat();
        args.extend(header("-- flags: ").unwrap_or_default().split_whitespace());
        expect_failure(&run(case, &args), header("-- error: ").ok_or("no `-- error:` line")?.split(" | "))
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
