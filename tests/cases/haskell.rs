//! `tests/haskell/NAME.hs` prints `NAME.out`. `tests/type-errors/NAME.hs` is refused, and its line `-- error: A | B`
//! lists texts that the message holds. GHC agrees with both.

use crate::files::{Verdict, check_each, expect_own_failure, expect_own_output, run, run_command};
use std::path::Path;
use std::process::Command;

fn check_programs(check: impl Fn(&Path) -> Verdict) {
    ["hs", "lhs"].into_iter().for_each(|extension| check_each("haskell", extension, &check));
}

fn check_with(flags: &[&str]) {
    check_programs(|case| expect_own_output(case, &run(case, &[&["eval", case.to_str().unwrap()], flags].concat())));
}

#[test]
fn specialized_and_compiled() {
    check_with(&[]);
}

#[test]
fn lazy_and_interpreted() {
    check_with(&["--sharing", "lazy", "--no-jit"]);
}

#[test]
fn ill_typed_programs_are_refused() {
    check_each("type-errors", "hs", |case| expect_own_failure(case, &run(case, &["check", case.to_str().unwrap()])));
}

#[test]
#[ignore = "needs GHC, with mtl"]
fn ghc_agrees() {
    let ghc = |case: &Path, program: &str, flag: &str| {
        let mut command = Command::new(program);
        command.args([flag, case.to_str().unwrap()]);
        run_command(case, command)
    };
    check_programs(|case| expect_own_output(case, &ghc(case, "runghc", "-itests/haskell")));
    check_each("type-errors", "hs", |case| match ghc(case, "ghc", "-fno-code").status {
        Some(1) => Ok(()),
        status => Err(format!("GHC's status is {status:?}")),
    });
}
