//! A guest loses its interpreter whatever the program has done before it.

use crate::measure::{Case, assert_none};
use lsm::{Options, Session};

/// `prologue` is ordinary work, on which searches, takeovers and closures all lose.
const DEFINITIONS: &str = "
lateSort [] = []
lateSort (p : xs) = lateSort [x | x <- xs, x < p] ++ p : lateSort [x | x <- xs, x >= p]
lateNumbers = take 10000 (iterate (\\x -> (x * 1103515245 + 12345) `mod` 2147483648) 7)
lateWords = words (unwords (map (show . (`mod` 997)) lateNumbers))
lateApply [] !total = total
lateApply ((f, n) : rest) !total = lateApply rest (total + f n)
prologue = sum (lateSort lateNumbers) + sum (map read (lateSort lateWords))
";

/// Runs a case at its largest size with another `main`, in which `lateMain` is the old one.
fn reductions(path: &str, variant: &str, main: &str) -> u64 {
    let mut case = Case::read(path);
    case.source = format!("{}{DEFINITIONS}main = {main}\n", case.source.replace("\nmain ", "\nlateMain "));
    let mut options = Options::default();
    options.max_steps = Some(5_000_000_000);
    case.run(Some(variant), &case.all_sizes().last().unwrap(), options).reductions
}

fn shortfall(path: &str, variant: &str, before: &str) -> Option<String> {
    let [alone, late] = ["lateMain", &format!("({before}) `seq` lateMain")].map(|main| reductions(path, variant, main));
    (2 * late > 3 * alone).then(|| format!("{path} after `{before}`: {late} reductions, against {alone}"))
}

fn untuned(names: [&str; 3], before: &str) {
    assert_none(
        names
            .map(|name| shortfall(&format!("tests/promises/untuned/{name}.lz"), "general", before))
            .into_iter()
            .flatten(),
    );
}

#[test]
fn a_guest_may_follow_ordinary_work() {
    untuned(["register-hanoi", "secd-pipeline", "objects"], "prologue");
}

#[test]
fn a_tower_may_follow_ordinary_work() {
    assert_none(shortfall("tower-tests/tower.lz", "10", "prologue"));
}

/// No function here is passed a number, so nothing is scouted.
#[test]
fn a_tower_with_no_opening_may_follow_ordinary_work() {
    let levels = "let { levels [_] = eval; levels (_ : more) = levels more self () } in";
    let tower = format!("getArgs >>= \\[h, n] -> {levels} print (levels (replicate (read h) ()) program () (read n))");
    let alone = reductions("tower-tests/tower.lz", "10", &tower);
    for count in [10, 100, 300, 1_000, 7_000] {
        let main = format!("sum (lateSort (take {count} lateNumbers)) `seq` ({tower})");
        let late = reductions("tower-tests/tower.lz", "10", &main);
        assert!(2 * late < 3 * alone, "after sorting {count}: {late} reductions, against {alone}");
    }
}

#[test]
fn a_closure_that_waits_for_a_short_run_to_grow_keeps_its_turn() {
    let run = |calls: u32| {
        let adder = "adder n = \\y -> sum (map read (lateSort (take n lateWords))) + y";
        let total = format!("length (show (lateSort (take 9 lateWords))) `seq` sum (map (adder 100) [1 .. {calls}])");
        let source = format!("{DEFINITIONS}{adder}\ntotal = {total}");
        let mut session = Session::from_source("turn.lz", &source, Options::default()).unwrap();
        session.get("total").and_then(|total| session.show(&total)).unwrap();
        session.stats().reductions
    };
    let (once, often) = (run(1), run(1_000));
    assert!(often < 300 * once, "{often} reductions for a thousand calls, against {once} for one");
}

#[test]
fn a_guest_may_be_tried_on_a_small_input_first() {
    untuned(["cek-search-tree", "lox-scopes-fib", "objects"], "general 2");
}

#[test]
fn an_interpreter_may_be_tried_on_a_tiny_guest_first() {
    let path = "tests/promises/untuned/cek-search-tree.lz";
    let with = "(\\with -> with (Lit 1) 0 `seq` (getArgs >>= \\[_, size] -> print (with guest (read size))))";
    let main = format!("{with} (\\term n -> case run (Eval term [(\"n\", I n)] Halt) of I v -> v)");
    let [alone, late] = ["lateMain", &main].map(|main| reductions(path, "general", main));
    assert!(2 * late < 3 * alone, "{late} reductions, against {alone}");
}

#[test]
fn machine_code_may_make_the_first_call() {
    let calls = "concat (replicate 5000 [(abs, 0), (negate, 0)]) ++ [(general, read size)]";
    let main = format!("getArgs >>= \\[_, size] -> print (lateApply ({calls}) 0)");
    let [alone, late] =
        ["lateMain", &main].map(|main| reductions("tests/promises/untuned/objects.lz", "general", main));
    assert!(2 * late < 3 * alone, "{late} reductions, against {alone}");
}

#[test]
fn a_loop_may_run_one_guest_after_another() {
    let path = "tests/promises/untuned/method-frames.lz";
    let alone = reductions(path, "general", "lateMain");
    let results = "map (uncurry run) [(guest, 2), (guest, 3), (guest, read size), (guest, read size)]";
    let looped = reductions(path, "general", &format!("getArgs >>= \\[_, size] -> print (maximum ({results}))"));
    assert!(looped < 3 * alone, "{looped} reductions for two, against {alone} for one");
}
