//! Runs each file of a directory as a case.

use crate::command::{Run, command, without_source};
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

pub type Verdict = Result<(), String>;

/// Checks every `tests/DIRECTORY/*.EXTENSION`, and reports all that fail.
pub fn check_each(directory: &str, extension: &str, check: impl Fn(&Path) -> Verdict) {
    // Cargo runs tests in the project's root.
    let entries = fs::read_dir(Path::new("tests").join(directory)).unwrap().map(|entry| entry.unwrap().path());
    let mut cases: Vec<PathBuf> = entries.filter(|path| path.extension() == Some(extension.as_ref())).collect();
    assert!(!cases.is_empty(), "tests/{directory} has no cases");
    cases.sort();
    let failures: Vec<_> =
        cases.iter().filter_map(|case| check(case).err().map(|why| format!("{}: {why}", case.display()))).collect();
    assert!(failures.is_empty(), "{} of {} cases failed\n\n{}", failures.len(), cases.len(), failures.join("\n\n"));
}

/// What follows `key` on a line of the case.
pub fn header(case: &Path, key: &str) -> Option<String> {
    String::from_utf8_lossy(&fs::read(case).unwrap()).lines().find_map(|line| line.strip_prefix(key)).map(String::from)
}

/// What its `.out` file has.
pub fn expect_own_output(case: &Path, run: &Run) -> Verdict {
    expect_output(run, &fs::read_to_string(case.with_extension("out")).map_err(|why| format!("no .out file: {why}"))?)
}

/// What its `-- error:` line lists.
pub fn expect_own_failure(case: &Path, run: &Run) -> Verdict {
    expect_failure(run, header(case, "-- error: ").ok_or("no `-- error:` line")?.split(" | "))
}

/// Runs lsm in the project's root, with the case's `.in` file as its input if there is one.
pub fn run(case: &Path, args: &[&str]) -> Run {
    run_command(case, command(args))
}

pub fn run_command(case: &Path, mut command: Command) -> Run {
    let input = File::open(case.with_extension("in")).map_or(Stdio::null(), Stdio::from);
    let output = command.current_dir(env!("CARGO_MANIFEST_DIR")).stdin(input).output().unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    Run { status: output.status.code(), out: text(output.stdout), err: text(output.stderr) }
}

pub fn expect_output(run: &Run, wanted: &str) -> Verdict {
    if run.status != Some(0) {
        return Err(format!("status {:?}\n{}", run.status, run.err));
    }
    if run.out == wanted {
        return Ok(());
    }
    let same = run.out.split('\n').zip(wanted.split('\n')).take_while(|(found, wanted)| found == wanted).count();
    let (found, wanted) = (run.out.split('\n').nth(same), wanted.split('\n').nth(same));
    Err(format!("line {} is {found:?}, and should be {wanted:?}", same + 1))
}

/// An orderly failure, which a panic (101) or a signal is not, whose message holds each of `wanted`.
pub fn expect_failure<'a>(run: &Run, mut wanted: impl Iterator<Item = &'a str>) -> Verdict {
    if !matches!(run.status, Some(1..100)) {
        return Err(format!("status {:?}\n{}", run.status, run.err));
    }
    let message = without_source(&run.err);
    wanted.find(|text| !message.contains(text)).map_or(Ok(()), |text| Err(format!("no {text:?} in\n{}", run.err)))
}
