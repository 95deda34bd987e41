//! `--profile`, `--explain` and `Debug.Trace`.

use crate::command::{assert_has, lsm, take, write};

const INTERPRETER: &str = "\
import Lsm
data Expr = Var | Lit Int | Add Expr Expr | Mul Expr Expr
data Box = Box Int
eval Var x = x
eval (Lit n) _ = n
eval (Add a b) x = eval a x + eval b x
eval (Mul a b) x = eval a x * eval b x
formula = Add (Mul Var Var) (Lit 1)
loop f n total = if n == 0 then total else let next = total + f n in next `seq` loop f (n - 1) next
unbox (Box n) = n
main = print (loop (\\n -> eval formula (unbox (dynamic (Box n)))) 50000 0)
";

/// Each stack, and its reductions.
fn profile(program: &str) -> Vec<(String, u64)> {
    write("p.lz", program);
    lsm(&["eval", "--sharing", "lazy", "--profile", "stacks", "p.lz"]).output();
    let parse = |line: &str| line.rsplit_once(' ').map(|(stack, count)| (stack.into(), count.parse().unwrap()));
    take("stacks").lines().map(|line| parse(line).unwrap()).collect()
}

#[test]
fn a_profile_charges_each_caller_its_share() {
    let stacks = profile(
        "count n = if n == 0 then 0 else 1 + count (n - 1)\n\
         light n = if n == 0 then 0 else count 100 + light (n - 1)\n\
         heavy n = if n == 0 then 0 else count 300 + heavy (n - 1)\n\
         main = print (light (read \"200\") + heavy (read \"200\"))\n",
    );
    let share = |end| stacks.iter().filter(|stack| stack.0.ends_with(end)).map(|stack| stack.1).sum::<u64>() as f64;
    let ratio = share("heavy (p.lz:3);count (p.lz:1)") / share("light (p.lz:2);count (p.lz:1)");
    assert!((2.5..3.5).contains(&ratio), "{stacks:?}");
}

#[test]
fn a_profile_charges_the_code_that_ran_and_not_the_next() {
    let stacks = profile(
        "{-# NOINLINE long #-}\nlong n = n * n + n * 3 + n * 4 + n * 5 + n * 6 + n * 7 + n * 8 + n * 9 + n * 10\n\
         loop n = if n == 0 then 0 else long n `seq` loop (n - 1)\nmain = print (loop 50000)\n",
    );
    let share = |end| stacks.iter().filter(|stack| stack.0.ends_with(end)).map(|stack| stack.1).sum::<u64>();
    assert!(share("long (p.lz:2)") > 2 * share("loop (p.lz:3)"), "{stacks:?}");
}

#[test]
fn a_deep_stack_is_cut() {
    let stacks = profile(
        "a n = if n == 0 then 0 else 1 + b (n - 1)\nb n = if n == 0 then 0 else 2 + a (n - 1)\nmain = print (a 300000)\n",
    );
    assert!(stacks.iter().any(|stack| stack.0.starts_with("...;")), "{stacks:?}");
    assert!(stacks.iter().all(|stack| stack.0.split(';').count() <= 65));
}

fn explain(flags: &[&str]) -> String {
    write("p.lz", INTERPRETER);
    let run = lsm(&[&["eval", "--explain", "p.lz"], flags].concat());
    assert_eq!(run.out, "41667916725000\n");
    run.err
}

#[test]
fn an_explanation_shows_an_interpreter_that_remains() {
    let report = explain(&["--sharing", "lazy"]);
    assert_has(
        &report,
        &["Expr  remains  250,000 inspected", "eval (p.lz:4), as written", "`Var` `Lit` `Add` `Mul` at p.lz:4"],
    );
}

#[test]
fn an_explanation_shows_an_interpreter_that_is_gone() {
    assert_has(&explain(&[]), &["Expr  gone", "Box   remains", "), specialized", "× `Box`"]);
}

#[test]
fn an_explanation_names_what_grows_and_the_syntax_around_it_goes() {
    write("p.lz", include_str!("growing-store.lz"));
    let run = lsm(&["eval", "--explain", "p.lz", "--", "general", "15000"]);
    assert_eq!(run.out, "127848\n");
    let grows = "the `Map` in `Store` gains an entry at each call, at p.lz:";
    assert_has(&run.err, &["Expr   gone", "Stmt   gone", grows, "drop entries when they go out of scope"]);
}

#[test]
fn an_explanation_names_the_guards_that_were_dropped() {
    write("p.lz", include_str!("../promises/untuned/rewrite-rules.lz"));
    let run = lsm(&["eval", "--explain", "--no-jit", "p.lz", "--", "general", "66"]);
    assert_eq!(run.out, "382851\n");
    assert_has(&run.err, &["gave up    the guards at p.lz:"]);
}

#[test]
fn an_explanation_names_the_rule_that_kept_a_call() {
    write(
        "p.lz",
        "import Lsm\nloop f n = if n == 0 then 0 else dynamic f n `seq` loop f (n - 1)\nmain = print (loop (\\_ -> ()) 90000)\n",
    );
    assert_has(&lsm(&["eval", "--explain", "p.lz"]).err, &["`dynamic f n` at p.lz:2; unknown"]);
}

#[test]
fn an_explanation_lists_the_rules_that_fired() {
    write(
        "p.lz",
        "{-# RULES \"there and back\" forall xs. back (back xs) = xs #-}\n\
         back [] = []\nback (x : xs) = back xs ++ [x]\nf xs = back (back xs)\n\
         main = print (sum [sum (f [1 .. n]) | n <- [1 .. 50]])\n",
    );
    assert_has(&lsm(&["eval", "--explain", "p.lz"]).err, &["RULES that fired:", "× \"there and back\""]);
}

#[test]
fn a_run_that_fails_still_has_its_reports() {
    write("p.lz", "spin n = spin (n + 1 :: Int) + 1\nmain = print (spin 0)\n");
    lsm(&["eval", "--explain", "--profile", "stacks", "--max-steps", "50000", "p.lz"])
        .assert_fails(1, &["--max-steps", "spin (p.lz:1)"]);
    assert_has(&take("stacks"), &["spin (p.lz:1)"]);
    lsm(&["eval", "--profile", "no/such", "p.lz"]).assert_fails(1, &["no/such"]);
}

#[test]
fn a_trace_fires_only_when_demanded() {
    write(
        "p.lz",
        "import Debug.Trace\nimport Lsm\n\
         pick k n = if n < 0 then trace \"never\" k else fst (if n == 2500 then trace \"once\" n else n, trace \"unused\" k)\n\
         main = print (sum (map (specialize (pick 1)) [1 .. 5000]))\n",
    );
    for sharing in ["lazy", "bounded", "complete"] {
        let run = lsm(&["eval", "--sharing", sharing, "p.lz"]);
        assert_eq!((&*run.out, &*run.err), ("12502500\n", "once\n"), "{sharing}");
    }
}
