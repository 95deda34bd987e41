//! The limits of the flags and of the system, where input is large or endless.

use crate::command::{Run, command_after, lsm, lsm_with_input, write};

/// Runs in an address space of this many kilobytes, so that a run which ignores its limit fails and harms nothing.
fn within(kilobytes: u32, setup: &str, args: &[&str]) -> Run {
    let output = command_after(&format!("ulimit -v {kilobytes} && {setup}"), args).output().unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    Run { status: output.status.code(), out: text(output.stdout), err: text(output.stderr) }
}

#[test]
fn a_small_address_space_lowers_the_memory_limit() {
    for kilobytes in [4_000_000, 600_000] {
        assert_eq!(within(kilobytes, ":", &["eval", "-e", "length (reverse [1 .. 200000])"]).output(), "200000\n");
    }
    for endless in ["length (reverse [1 ..])", "foldr (+) 0 [1 ..]"] {
        within(600_000, ":", &["eval", "-e", endless]).assert_fails(1, &["out of memory", "address space"]);
    }
}

#[test]
fn specializing_leaves_the_program_its_memory() {
    let function = |at: usize| format!("f{at} n = if n == 0 then {at} else f{} (n - 1)\n", (at + 1) % 3000);
    write("p.lz", &((0..3000).map(function).collect::<String>() + "main = print (f0 100000)\n"));
    assert_eq!(lsm(&["eval", "--max-memory", "20M", "p.lz"]).output(), "1000\n");
}

#[test]
fn endless_input_meets_the_memory_limit() {
    let runs: [&[&str]; 4] = [
        &["eval", "-e", "getLine"],
        &["eval", "-e", "readFile \"/dev/zero\" >>= putStr . reverse"],
        &["eval", "/dev/zero"],
        &["normalize", "/dev/zero"],
    ];
    for args in runs {
        within(2_000_000, "exec </dev/zero", &[args, &["--max-memory", "8M"]].concat())
            .assert_fails(1, &["--max-memory"]);
    }
}

#[test]
fn lazy_input_streams_a_line_longer_than_the_limit() {
    let args = ["eval", "--max-memory", "4M", "-e", "getContents >>= print . length . filter (== '€')"];
    assert_eq!(lsm_with_input(&args, &"€".repeat(400_000)).output(), "400000\n");
}

#[test]
fn a_large_file_is_read_in_little_memory() {
    write("large.txt", &"0123456789".repeat(600_000));
    let whole = "readFile \"large.txt\" >>= print . length";
    assert_eq!(lsm(&["eval", "--max-memory", "4M", "-e", whole]).output(), "6000000\n");
    // As a list, the line would take 144 MB.
    let line =
        within(4_000_000, "exec <large.txt", &["eval", "--max-memory", "20M", "-e", "getLine >>= print . length"]);
    assert_eq!(line.output(), "6000000\n");
}

#[test]
fn the_digits_of_an_integer_count_as_memory() {
    lsm(&["eval", "--max-memory", "4M", "-e", "2 ^ 3000000"]).assert_fails(1, &["--max-memory"]);
}

#[test]
fn a_small_stack_runs_deep_recursion_as_machine_code() {
    write("p.lz", "depth n = if n == 0 then 0 else 1 + depth (n - 1)\nmain = print (depth 1000000)\n");
    assert_eq!(within(4_000_000, "ulimit -s 256", &["eval", "p.lz"]).output(), "1000000\n");
}

#[test]
fn work_ahead_stops_short_of_the_limits_and_leaves_nothing_to_print() {
    write("p.lz", "g = let xs = [1 ..] in print (sum xs + length xs)\nbig = [1 .. 9000000]\nh x = x + length big\n");
    for (name, wanted) in [("g", "integersFrom"), ("h", "9000000")] {
        for limit in [["--max-memory", "50M"], ["--max-steps", "100000"]] {
            let text = within(1_000_000, ":", &[&["specialize", "p.lz", name], &limit[..]].concat()).output();
            assert!(text.contains(wanted) && text.len() < 10_000, "{name} {limit:?}:\n{text}");
        }
    }
}

#[test]
fn a_residual_that_needs_more_than_a_limit_is_an_error() {
    let items: Vec<String> = (0..20_000).map(|item| format!("({item}, x)")).collect();
    write("p.lz", &format!("x = \"abc\"\ntable = [{}]\nf n = sum [1 .. 5000] + n\n", items.join(", ")));
    lsm(&["specialize", "p.lz", "table", "--max-memory", "12M"]).assert_fails(1, &["--max-memory"]);
    lsm(&["specialize", "p.lz", "f", "--max-steps", "3"]).assert_fails(1, &["--max-steps"]);
}

#[test]
fn the_heap_takes_little_more_than_twice_the_limit() {
    let program = "\
peak = do
  status <- readFile \"/proc/self/status\"
  return $! head [read size `div` 1024 | [\"VmHWM:\", size, _] <- map words (lines status)]
main = do
  before <- peak
  mapM_ (\\n -> return $! length (reverse [1 .. n])) [1000000 .. 1000002]
  after <- peak
  print (after - before)\n";
    write("p.lz", program);
    let grown = lsm(&["eval", "p.lz", "--max-memory", "32M", "--sharing", "lazy"]).output();
    assert!((24..80).contains(&grown.trim().parse::<u32>().unwrap()), "{grown} MB");
}

#[test]
fn thousands_of_functions_may_call_each_other() {
    let link = |at: usize| format!("    f{at} n = if n == 0 then k + {at} else f{} (n - 1)\n", (at + 1) % 3_000);
    write("p.lz", &format!("main = print (g 1)\ng k = f0 10000\n  where\n{}", String::from_iter((0..3_000).map(link))));
    assert_eq!(lsm(&["eval", "p.lz", "--max-memory", "20M"]).output(), "1001\n");
}
