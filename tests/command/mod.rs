//! Runs the `lsm` command in a directory of the test's own.

#![allow(dead_code, reason = "each test file uses its own part")]

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

pub struct Run {
    pub status: Option<i32>,
    pub out: String,
    pub err: String,
}

impl Run {
    /// The standard output of a run that must have succeeded.
    #[track_caller]
    pub fn output(self) -> String {
        assert_eq!(self.status, Some(0), "{}", self.err);
        self.out
    }

    #[track_caller]
    pub fn assert_fails(&self, status: i32, wanted: &[&str]) {
        assert_eq!(self.status, Some(status), "{}", self.err);
        assert_says(&self.err, wanted);
    }
}

#[track_caller]
pub fn assert_has(text: &str, wanted: &[&str]) {
    for part in wanted {
        assert!(text.contains(part), "no {part:?} in:\n{text}");
    }
}

/// A message without the source that it quotes, in which a word could be found that the message lacks.
pub fn without_source(message: &str) -> String {
    let is_quotation = |line: &str| line.trim_start_matches(|c: char| c == ' ' || c.is_ascii_digit()).starts_with('│');
    message.split_inclusive('\n').filter(|line| !is_quotation(line)).collect()
}

#[track_caller]
pub fn assert_says(message: &str, wanted: &[&str]) {
    assert_has(&without_source(message), wanted);
}

/// The directory of the running test, whose name its thread has.
pub fn directory() -> PathBuf {
    let test = std::thread::current().name().unwrap().replace(':', "-");
    let path = Path::new(env!("CARGO_TARGET_TMPDIR")).join(env!("CARGO_CRATE_NAME")).join(test);
    fs::create_dir_all(&path).unwrap();
    path
}

pub fn write(name: &str, text: &str) {
    fs::write(directory().join(name), text).unwrap();
}

/// Takes a file that a run wrote, so that a later run cannot pass on it.
pub fn take(name: &str) -> String {
    let text = fs::read_to_string(directory().join(name)).unwrap();
    fs::remove_file(directory().join(name)).unwrap();
    text
}

pub fn command(args: &[&str]) -> Command {
    prepared(Command::new(env!("CARGO_BIN_EXE_lsm")), args)
}

/// The command, in a shell that has run `setup` first.
#[cfg(unix)]
pub fn command_after(setup: &str, args: &[&str]) -> Command {
    let mut shell = Command::new("sh");
    shell.args(["-c", &format!("{setup} && exec \"$0\" \"$@\""), env!("CARGO_BIN_EXE_lsm")]);
    prepared(shell, args)
}

fn prepared(mut command: Command, args: &[&str]) -> Command {
    command.args(args).current_dir(directory()).env_remove("RUST_LOG");
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    #[cfg(unix)]
    heed_interrupts(&mut command);
    command
}

/// A shell's background jobs ignore Ctrl-C and pass that on, so a test that sends it would wait for ever.
#[cfg(unix)]
fn heed_interrupts(command: &mut Command) {
    use nix::libc::{SIG_DFL, SIG_ERR, SIGINT, signal};
    use std::os::unix::process::CommandExt;
    // SAFETY: the default action runs no code of ours.
    let reset = || match unsafe { signal(SIGINT, SIG_DFL) } {
        SIG_ERR => Err(std::io::Error::last_os_error()),
        _ => Ok(()),
    };
    // SAFETY: `signal` is async-signal-safe, and nothing else runs between the fork and the exec.
    unsafe { command.pre_exec(reset) };
}

pub fn lsm(args: &[&str]) -> Run {
    lsm_with_input(args, "")
}

pub fn lsm_with_input(args: &[&str], input: &str) -> Run {
    write("stdin", input);
    let output = command(args).stdin(File::open(directory().join("stdin")).unwrap()).output().unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    Run { status: output.status.code(), out: text(output.stdout), err: text(output.stderr) }
}

/// Sends what Ctrl-C sends.
#[cfg(unix)]
pub fn interrupt(child: &std::process::Child) {
    assert!(Command::new("sh").args(["-c", &format!("kill -INT {}", child.id())]).status().unwrap().success());
}
