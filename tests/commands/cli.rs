//! What the commands share: help, flags, statuses, signals and pipes.

use crate::command::{assert_has, command, lsm, write};
use std::io::{BufRead, BufReader};

#[test]
fn every_command_has_examples() {
    let help = lsm(&["--help"]).output();
    assert_has(&help, &["Examples:"]);
    let listed =
        help.lines().skip_while(|line| *line != "Commands:").skip(1).map_while(|line| line.split_whitespace().next());
    let names: Vec<_> = listed.filter(|&name| name != "help").collect();
    assert!(names.len() >= 5, "{help}");
    for name in names {
        assert_has(&lsm(&[name, "--help"]).output(), &["Examples:", &format!("lsm {name}")]);
    }
}

#[test]
fn completions_know_the_flags() {
    for shell in ["bash", "zsh", "fish"] {
        assert_has(&lsm(&["completions", shell]).output(), &["normalize", "max-memory"]);
    }
}

#[test]
fn bad_flags_give_status_2() {
    lsm(&["eval"]).assert_fails(2, &["FILE"]);
    lsm(&["evil"]).assert_fails(2, &["eval"]);
    lsm(&["eval", "-e", "1", "--fast"]).assert_fails(2, &["--fast"]);
    lsm(&["eval", "-e", "1", "--sharing", "some"]).assert_fails(2, &["bounded"]);
    lsm(&["eval", "-e", "1", "--max-memory", "lots"]).assert_fails(2, &["--max-memory"]);
    lsm(&["eval", "-e", "1", "--max-steps", "1.5"]).assert_fails(2, &["--max-steps"]);
    lsm(&["completions", "dos"]).assert_fails(2, &["bash"]);
}

#[test]
fn a_missing_file_is_named() {
    for name in ["eval", "sample", "normalize"] {
        lsm(&[name, "absent.lz"]).assert_fails(1, &["cannot read absent.lz"]);
    }
}

#[test]
fn a_program_gets_its_arguments_and_chooses_its_status() {
    write(
        "p.lz",
        "import System.Environment\nimport System.Exit\nmain = getArgs >>= print >> exitWith (ExitFailure 3)\n",
    );
    let run = lsm(&["eval", "p.lz", "--", "a b", "--stats"]);
    assert_eq!((run.status, &*run.out, &*run.err), (Some(3), "[\"a b\",\"--stats\"]\n", ""));
}

#[test]
fn stats_are_the_last_line_as_json() {
    let run = lsm(&["eval", "--stats=json", "--explain", "-e", "sum [1 .. 1000]"]);
    let object = run.err.lines().last().unwrap().strip_prefix('{').unwrap().strip_suffix('}').unwrap();
    let members = object.split(',').map(|member| member.split_once(':').unwrap());
    let members: std::collections::HashMap<_, f64> =
        members.map(|(key, value)| (key, value.parse().unwrap())).collect();
    for key in ["reductions", "allocated_bytes", "peak_live_bytes", "collections"] {
        assert!(members[&*format!("\"{key}\"")] > 0.0, "{object}");
    }
    assert_eq!(run.output(), "500500\n");
}

#[test]
fn a_closed_pipe_ends_a_run_quietly() {
    write("b.lz", "import FRP\nmain = time\n");
    write("terms.lam", &"a_long_name a_long_name a_long_name\n".repeat(10_000));
    let runs: [&[&str]; 3] = [
        &["eval", "-e", "mapM_ print [1 ..]"],
        &["sample", "b.lz", "--frames", "1000000000"],
        &["normalize", "--each-line", "terms.lam"],
    ];
    for args in runs {
        let mut child = command(args).spawn().unwrap();
        BufReader::new(child.stdout.take().unwrap()).lines().next().unwrap().unwrap();
        let output = child.wait_with_output().unwrap();
        assert_eq!((output.status.code(), &*String::from_utf8_lossy(&output.stderr)), (Some(0), ""), "{args:?}");
    }
}

#[test]
fn no_failure_becomes_success() {
    for (status, wanted) in [("255", 255), ("256", 255), ("(2 ^ 32)", 255), ("(-256)", 255), ("0", 1)] {
        write("p.lz", &format!("import System.Exit\nmain = exitWith (ExitFailure {status})\n"));
        assert_eq!(lsm(&["eval", "p.lz"]).status, Some(wanted), "{status}");
    }
}

#[test]
fn a_program_sees_its_name_and_environment() {
    write(
        "p.lz",
        "import System.Environment\nmain = getProgName >>= putStrLn >> mapM lookupEnv [\"SET\", \"UNSET\"] >>= print",
    );
    let output = command(&["eval", "./p.lz"]).env("SET", "a=b").env_remove("UNSET").output().unwrap();
    assert_eq!(String::from_utf8_lossy(&output.stdout), "p.lz\n[Just \"a=b\",Nothing]\n");
}
