//! `lsm repl`, on scripts.

use crate::command::{Run, assert_has, assert_says, command, lsm_with_input, write};
use std::io::{BufRead, BufReader, Write};

fn repl(script: &str) -> Run {
    lsm_with_input(&["repl"], script)
}

#[test]
fn definitions_shadow_older_ones() {
    let script = "x = 1\nf y = x + y\nlet x = 10\nf x\nlet z = 2 in z\nimport qualified Data.Map as M\nM.size M.empty\n\
                  data T = A | B Int\n-- a comment\n[A, B 1]\nputStrLn \"hi\"\n:quit\n0\n";
    assert_eq!(repl(script).output(), "11\n2\n0\n[A,B 1]\nhi\n");
    assert_eq!(lsm_with_input(&[], "\u{feff}1 + 1\r\n").output(), "2\n");
}

#[test]
fn entries_of_several_lines() {
    let script = "fac :: Int -> Int\nfac 0 = 1\nfac n = n * fac (n - 1)\nfac 5\n\
                  (1 +\n  2)\n\
                  g x = y where\n  y = z\n  z = x\n\ng 4\n\
                  :{\nh 0 = 'a'\n\nh _ = 'b'\n:}\nmap h [0, 1]\n\
                  do\n  print 5\n  print 6";
    let run = repl(script);
    assert_eq!((&*run.out, &*run.err), ("120\n3\n4\n\"ab\"\n5\n6\n", ""));
}

#[test]
fn the_program_reads_only_its_own_lines() {
    assert_eq!(repl("getLine >>= putStrLn . reverse\nabc\ngetLine\nd\n1\n").output(), "cba\n\"d\"\n1\n");
}

#[test]
fn a_reference_outlives_its_entry_and_a_raise() {
    let script = "import Control.Exception\nimport Data.IORef\nimport System.IO.Unsafe\n\
                  r = unsafePerformIO (newIORef 1)\nmodifyIORef r (* 2) >> throwIO Overflow\nreadIORef r\n\
                  try (evaluate (1 `div` 0))\n";
    let run = repl(script);
    assert_says(&run.err, &["arithmetic overflow"]);
    assert_eq!(run.out, "2\nLeft divide by zero\n");
}

#[test]
fn errors_leave_definitions_usable() {
    let script = "xs = map (100 `div`) [1, 0, 4]\nxs !! 1\nxs !! 1\nxs !! 2\nxs = nope\n1 +* 2\n)\n:what\n:load\n\
                  ns = [1 ..]\nlength ns\nsum [1 .. 300000]\nhead ns\n";
    let run = lsm_with_input(&["repl", "--max-memory", "20M"], script);
    assert_eq!(run.err.matches("by zero").count(), 2, "{}", run.err);
    assert_says(
        &run.err,
        &["`nope`", "`+*`", "syntax error", "unknown command `:what`", "usage: :load FILE", "--max-memory"],
    );
    assert_eq!(run.output(), "25\n45000150000\n1\n");
}

#[test]
fn a_value_is_kept_through_an_error_that_does_not_spoil_it() {
    let run = repl("import Debug.Trace\nx = trace \"computed\" 5\nx\nx `div` 0\nx\n");
    assert_eq!(run.err.matches("computed\n").count(), 1, "{}", run.err);
    assert_eq!(run.output(), "5\n5\n");
}

#[test]
fn load_and_reload() {
    write("my file.lz", "x = 1\n");
    let script = ":reload\n:l my file.lz\nx\nwriteFile \"my file.lz\" \"x = (\"\n:r\nx\n\
                  writeFile \"my file.lz\" \"x = 2\"\n:r\nx\n:stats\n:help\n";
    let run = repl(script);
    assert_says(&run.err, &["no file has been loaded", "my file.lz:1"]);
    assert_has(&run.out, &["loaded my file.lz\n1\n1\nloaded my file.lz\n2\nreductions", ":reload"]);
    assert_eq!(lsm_with_input(&["repl", "my file.lz"], "x").output(), "loaded my file.lz\n2\n");
}

#[cfg(unix)]
#[test]
fn ctrl_c_stops_only_the_evaluation() {
    let mut child = command(&["repl"]).spawn().unwrap();
    let script = "import Debug.Trace\nspin n = if n < 0 then 0 else spin (n + 1)\nxs = [trace \"started\" (spin 0), 7]\n\
                  head xs\nhead xs\nlet idle = putStr \"\" >> idle in trace \"started\" idle\nlast xs\n";
    child.stdin.take().unwrap().write_all(script.as_bytes()).unwrap();
    let mut errors = BufReader::new(child.stderr.take().unwrap()).lines().map(Result::unwrap);
    for _ in 0..3 {
        assert_eq!(errors.next().unwrap(), "started");
        crate::command::interrupt(&child);
        assert_eq!(errors.next().unwrap(), "interrupted");
    }
    let output = child.wait_with_output().unwrap();
    assert_eq!((output.status.code(), &output.stdout[..]), (Some(0), &b"7\n"[..]));
}

#[cfg(unix)]
#[test]
fn ctrl_c_stops_a_wait_for_input() {
    let mut child = command(&["repl"]).spawn().unwrap();
    let mut input = child.stdin.take().unwrap();
    let mut errors = BufReader::new(child.stderr.take().unwrap()).lines().map(Result::unwrap);
    for action in ["getLine", "getChar", "interact id"] {
        writeln!(input, "import Debug.Trace\ntrace \"started\" ({action})").unwrap();
        assert_eq!(errors.next().unwrap(), "started");
        crate::command::interrupt(&child);
        assert_eq!(errors.next().unwrap(), "interrupted");
    }
    writeln!(input, "7").unwrap();
    drop(input);
    assert_eq!(child.wait_with_output().unwrap().stdout, b"7\n");
}

#[test]
fn show_evaluates_nothing() {
    let run = repl("xs = map (* 2) [1, 2, error \"forced\"]\n:show xs\nxs !! 1\n:show xs\n:show nope\n");
    assert_says(&run.err, &["`nope`"]);
    assert_eq!(run.output(), "_\n4\n_ : 4 : _\n");
}

#[test]
fn a_function_can_be_watched_as_it_specializes() {
    let power = "power n x = if n == 1 then x else x * power (n - 1) x\ncube = power 3\n";
    assert_eq!(repl(&format!("{power}:specialize cube\ncube 2\n")).output(), "cube x = x * (x * x)\n8\n");
    let out = repl(&format!("{power}:show cube\ncube 2\ncube 3\ncube 4\n:show cube\n")).output();
    assert!(out.starts_with("_\n8\n27\n64\n") && out.contains("x * (x * x)"), "{out}");
}
