//! `tests/systems/NAME.case` starts with `$ ` and the arguments of lsm. The rest is the exact output or, for a run that
//! fails, lines of `! ` and a text that the message holds.

use crate::files::{check_each, expect_failure, expect_output, run};
use std::fs;

#[test]
fn each_command_gives_its_output_or_its_message() {
    check_each("systems", "case", |case| {
        let text = fs::read_to_string(case).unwrap();
        let (line, wanted) = text.strip_prefix("$ ").and_then(|text| text.split_once('\n')).ok_or("no `$ ` line")?;
        let run = run(case, &line.split_whitespace().collect::<Vec<_>>());
        match wanted.starts_with("! ") {
            true => expect_failure(&run, wanted.lines().map(|line| line.trim_start_matches("! "))),
            false => expect_output(&run, wanted),
        }
    });
}
