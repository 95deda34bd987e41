//! Checks seeds in a child process, so that a crash or a hang fails one seed, and still shows its program.

use crate::Coverage;
use std::io::{BufRead, BufReader};
use std::ops::Range;
use std::path::Path;
use std::process::{Command, Stdio};
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::time::{Duration, Instant};

/// Names the file in which a child keeps what it is running. Each parent makes its own.
const TRACE: &str = "LSM_RANDOM_TRACE";

/// Starts a child's last line on a seed. Its coverage follows if the seed passed.
const VERDICT: &str = "verdict:";

const HANG: Duration = Duration::from_secs(120);
const SHRINKING: Duration = Duration::from_secs(20);

pub fn is_child() -> bool {
    std::env::var_os(TRACE).is_some()
}

/// Leaves the settings and program of the next run where the parent finds them if there is no verdict.
pub fn announce(run: &str) {
    std::fs::write(std::env::var_os(TRACE).unwrap(), run).unwrap();
}

/// Tells whether shrinking may go on, which must end well before it looks like a hang.
pub fn shrinking_time() -> impl Fn() -> bool {
    let start = Instant::now();
    move || start.elapsed() < SHRINKING
}

pub fn give_verdict(seed: u64, outcome: Result<Coverage, String>) {
    match outcome {
        Ok(Coverage { specialized, compiled, failing }) => println!("{VERDICT} {specialized} {compiled} {failing}"),
        Err(description) => println!("FAILED seed {seed}: {description}\n{VERDICT}"),
    }
}

fn read_verdict(verdict: &str) -> Option<Coverage> {
    let mut counts = verdict.split_whitespace().map(|count| count.parse().unwrap());
    Some(Coverage { specialized: counts.next()?, compiled: counts.next()?, failing: counts.next()? })
}

/// The coverage of each seed in turn, or `None` if it failed. `test` must give the verdicts when it `is_child`.
pub fn verdicts(test: &str, seeds: Range<u64>) -> Vec<Option<Coverage>> {
    let trace = tempfile::NamedTempFile::new().unwrap();
    let mut verdicts = Vec::new();
    let remaining = |verdicts: &Vec<_>| seeds.start + verdicts.len() as u64..seeds.end;
    while !remaining(&verdicts).is_empty() {
        let ending = run_child(test, remaining(&verdicts), trace.path(), &mut verdicts);
        if let Some(seed) = remaining(&verdicts).next() {
            println!("FAILED seed {seed}: {ending}\n{}", std::fs::read_to_string(trace.path()).unwrap());
            verdicts.push(None);
        }
    }
    verdicts
}

/// Tells how the child ended.
fn run_child(test: &str, seeds: Range<u64>, trace: &Path, verdicts: &mut Vec<Option<Coverage>>) -> String {
    let mut command = Command::new(std::env::current_exe().unwrap());
    command.args(["--exact", test, "--nocapture", "--quiet"]).stdout(Stdio::piped());
    let mut child = command.env(TRACE, trace).env("LSM_SEEDS", format!("{seeds:?}")).spawn().unwrap();
    let (output, (sender, lines)) = (BufReader::new(child.stdout.take().unwrap()), channel());
    std::thread::spawn(move || output.lines().map_while(Result::ok).try_for_each(|line| sender.send(line)));
    let mut report = String::new();
    loop {
        match lines.recv_timeout(HANG) {
            Ok(line) => match line.strip_prefix(VERDICT) {
                Some(verdict) => {
                    print!("{}", std::mem::take(&mut report));
                    verdicts.push(read_verdict(verdict));
                }
                None if line.is_empty() || line == "running 1 test" => {}
                None => report += &(line + "\n"),
            },
            Err(RecvTimeoutError::Disconnected) => return format!("the process ended, {}", child.wait().unwrap()),
            Err(RecvTimeoutError::Timeout) => {
                child.kill().and_then(|()| child.wait()).unwrap();
                return format!("no verdict in {HANG:?}");
            }
        }
    }
}
