//! Ctrl-C, for the commands that it ends.

use crate::command::{command, command_after, directory, interrupt, take, write};
use std::io::{BufRead, BufReader, Write};
use std::os::unix::process::ExitStatusExt;
use std::process::{Child, Command};

const SIGINT: i32 = 2;
const PROGRAM: &str = "import Control.Exception\nimport Debug.Trace\nimport FRP\n\
    spin n = if n < 0 then 0 else spin (n + 1)\nstarted = trace \"started\"\n\
    stalling = lift1 (\\t -> if t < 0.25 then t else started (spin 0)) time\n";

/// Interrupts a run once it has written a line to standard error.
fn interrupted(mut command: Command) -> Child {
    write("p.lz", PROGRAM);
    let mut child = command.spawn().unwrap();
    assert_eq!(BufReader::new(child.stderr.as_mut().unwrap()).lines().next().unwrap().unwrap(), "started");
    interrupt(&child);
    child
}

/// The output of a run that the signal must end.
fn last_words(mut child: Child) -> String {
    let _open = child.stdin.take();
    let output = child.wait_with_output().unwrap();
    assert_eq!(output.status.signal(), Some(SIGINT));
    String::from_utf8(output.stdout).unwrap()
}

#[test]
fn a_run_dies_by_the_signal() {
    for flags in [&[][..], &["--explain"]] {
        for expression in ["started (spin 0)", "started getLine"] {
            last_words(interrupted(command(&[&["eval", "p.lz", "-e", expression], flags].concat())));
        }
    }
}

#[test]
fn the_signal_passes_handlers_and_runs_finalizers() {
    for wait in ["print (started (spin 0))", "started getLine"] {
        let action =
            format!("({wait} `catch` \\_ -> putStr \"caught \") `finally` putStr \"cleaned\" >> putStr \" on\"");
        assert_eq!(last_words(interrupted(command(&["eval", "p.lz", "-e", &action]))), "cleaned");
    }
}

#[test]
fn what_was_printed_is_not_lost() {
    // Writing to standard error would flush, so the program tells of its progress through a file.
    write("p.lz", &format!("{PROGRAM}main = putStr \"kept\" >> writeFile \"ready\" \"\" >> print (spin 0)\n"));
    for flags in [&[][..], &["--explain"]] {
        let child = command(&[&["eval", "p.lz"], flags].concat()).spawn().unwrap();
        while std::fs::remove_file(directory().join("ready")).is_err() {
            std::thread::sleep(std::time::Duration::from_millis(5));
        }
        interrupt(&child);
        assert_eq!(last_words(child), "kept");
    }
}

#[test]
fn an_inherited_ignore_holds() {
    let mut child = interrupted(command_after("trap '' INT", &["eval", "p.lz", "-e", "started getLine >>= putStr"]));
    child.stdin.take().unwrap().write_all(b"alive\n").unwrap();
    let output = child.wait_with_output().unwrap();
    assert_eq!((output.status.code(), &output.stdout[..]), (Some(0), &b"alive"[..]));
}

#[test]
fn an_unfinished_plot_leaves_the_old_one_and_its_rows() {
    write("old.svg", "old");
    for plot in ["old.svg", "new.svg"] {
        let child = interrupted(command(&["sample", "p.lz", "stalling", "--dt", "0.125", "--svg", plot]));
        assert_eq!(last_words(child), "time,value\n0.0,0.0\n0.125,0.125\n");
    }
    assert_eq!(take("old.svg"), "old");
    assert!(!directory().join("new.svg").exists());
}
