//! An interpreter applied to a program does the work of that program written by hand.

use crate::measure::{Case, assert_none, counting, evaluate};
use lsm::{Options, Sharing};

const FOLDER: &str = "programs/interpreters";

/// These may take 1.1 times the hand-written reductions, and every other style 1.5 times, or what its file says.
const PLAIN_STYLES: [&str; 10] = [
    "bytecode",
    "first-order",
    "functions",
    "fusion",
    "higher-order",
    "nested-loops",
    "power",
    "shared-work",
    "stack-calls",
    "while",
];

fn shortfall(case: Case) -> Option<String> {
    let bound = if PLAIN_STYLES.contains(&case.name.as_str()) { 1.1 } else { case.limit().unwrap_or(1.5) };
    let worst = case.variants().map(|variant| case.marginal_reductions(variant)).fold(0.0, f64::max);
    let ratio = worst / case.marginal_reductions("hand");
    (ratio > bound).then(|| format!("{}: {ratio:.2} times the hand-written reductions, above {bound}", case.name))
}

#[test]
fn every_interpreter_is_within_its_bound() {
    assert_none(Case::all_in(FOLDER).into_iter().filter_map(shortfall));
}

/// These were written with no thought of lsm.
const UNTUNED: &str = "tests/promises/untuned";

#[test]
fn every_untuned_interpreter_is_within_its_limit() {
    assert_none(Case::all_in(UNTUNED).into_iter().filter_map(shortfall));
}

/// Its guards meet fields that were thunks, which machine code must pass as the interpreter does.
#[test]
fn guards_keep_to_machine_code() {
    let case = Case::read(format!("{UNTUNED}/objects.lz"));
    let stats = case.run(Some("general"), &case.all_sizes().last().unwrap(), Options::default());
    assert!(stats.native_exits < stats.reductions / 200, "{stats:?}");
}

/// Each frame and each object is many constructors, of which only the leaves are allocated.
#[test]
fn what_a_guest_knows_is_not_allocated() {
    assert_none(["cek-search-tree", "objects", "leftist-heap"].into_iter().filter_map(|name| {
        let case = Case::read(format!("{UNTUNED}/{name}.lz"));
        let [general, hand] = ["general", "hand"].map(|variant| {
            let [small, large] = case.sizes().map(|size| case.run(Some(variant), &size, counting(Sharing::Bounded)));
            large.allocated_bytes - small.allocated_bytes
        });
        (general > 5 * hand).then(|| format!("{name}: {general} bytes, against {hand}"))
    }));
}

/// Searches come only in a long run. They must neither replace the opening nor evaluate its packs.
#[test]
fn a_long_run_keeps_its_opening() {
    assert_none(["method-frames", "secd-pipeline", "objects"].into_iter().filter_map(|name| {
        let case = Case::read(format!("{UNTUNED}/{name}.lz"));
        let size = case.all_sizes().last().unwrap();
        let [general, hand] = ["general", "hand"].map(|it| case.run(Some(it), &size, Options::default()).reductions);
        (general > 3 * hand).then(|| format!("{name}: {general} reductions, against {hand}"))
    }));
}

/// Its inner loop is first unrolled, and then meets each row with a part that is not evaluated yet.
#[test]
fn the_rows_of_a_join_are_not_allocated() {
    let case = Case::read(format!("{UNTUNED}/query-push.lz"));
    let [small, large] =
        case.sizes().map(|size| case.run(Some("general"), &size, counting(Sharing::Bounded)).allocated_bytes);
    // The sizes are 4,000 rows of the outer table apart, and each of those is allocated once.
    assert!(large - small < 4_000 * 200, "{small} and {large} bytes");
}

/// Each has hundreds of hot statements, in one loop.
#[test]
fn a_large_guest_loses_its_interpreter() {
    assert_none(Case::all_in("tests/promises/large").into_iter().filter_map(|case| {
        let [small, large] = case.sizes().map(|size| case.run(None, &size, counting(Sharing::Bounded)).reductions);
        let [size, _] = case.sizes();
        case.run(None, &size, Options::default());
        // The larger size is twice the smaller.
        let lazy = 10 * case.run(None, &size.tenth(), counting(Sharing::Lazy)).reductions;
        (20 * (large - small) > lazy).then(|| format!("{}: {} reductions, against {lazy}", case.name, large - small))
    }));
}

/// Their dictionaries go with the rest. Dual numbers keep their arithmetic on zeros, which a NaN could show.
#[test]
fn classes_leave_no_work() {
    let cases = Case::all_in("benchmarks/programs/abstraction");
    assert_none(cases.into_iter().filter_map(shortfall));
}

#[test]
fn reductions_are_the_same_at_every_run() {
    for case in Case::all_in(UNTUNED) {
        let [size, _] = case.sizes();
        let [first, second] = [(); 2].map(|()| case.run(Some("general"), &size, counting(Sharing::Bounded)).reductions);
        assert_eq!(first, second, "{}", case.name);
    }
}

#[test]
fn no_annotation_is_needed() {
    assert_none(["bytecode", "first-order", "while"].into_iter().filter_map(|name| {
        let mut case = Case::read(format!("{FOLDER}/{name}.lz"));
        case.source = case.source.replace("import Lsm (specialize)", "").replace("= specialize ", "= ");
        assert!(!case.source.contains("specialize"), "{name} is still annotated");
        shortfall(case)
    }));
}

/// No type of the user's shows this guest, and a search would find its loop only from some places.
#[test]
fn a_guest_of_characters_is_opened() {
    let case = Case::read(format!("{UNTUNED}/playfield.lz"));
    let stats = case.run(Some("general"), &case.all_sizes().last().unwrap(), Options::default());
    assert!(stats.allocated_bytes < 1 << 20, "{stats:?}");
}

/// Its first laps need no input, so each leaves another constant.
#[test]
fn a_store_that_starts_as_a_constant_is_not_allocated() {
    let case = Case::read(format!("{UNTUNED}/dataflow-registers.lz"));
    let [_, size] = case.sizes();
    let stats = case.run(Some("general"), &size, counting(Sharing::Bounded));
    assert!(stats.allocated_bytes < 4 << 20, "{stats:?}");
}

/// Their code is long and saves few reductions, since what it removes is closures.
#[test]
fn nested_loops_in_a_monad_make_no_actions() {
    let case = Case::read("tests/promises/matrix-chain.hs");
    let [small, large] = case.sizes().map(|size| case.run(None, &size, Options::default()).allocated_bytes);
    assert!(large < small + (1 << 20), "{small} and {large} bytes");
}

/// The rules `choice`, `table` and `lap`. Without its rule, each of these takes about twice the pieces of machine code.
#[test]
fn what_follows_a_branch_is_not_copied_in_vain() {
    for (name, most) in [("clamps.lz", 28), ("agenda.hs", 28), ("repeated-action.hs", 85)] {
        let case = Case::read(format!("tests/promises/{name}"));
        let [_, size] = case.sizes();
        let stats = case.run(None, &size, Options::default());
        assert!(stats.compiled_versions <= most, "{name}: {stats:?}");
    }
}

/// Each lap is called on a constant that the last one has computed, and that has the type of the guest's syntax.
#[test]
fn a_guests_stack_is_not_taken_for_its_syntax() {
    let source = r#"
import Lsm (dynamic, specialize)

data Value = Number n | Symbol s | Nil | Pair a b

step (Number n) stack = Pair (Number n) stack
step (Symbol "pop") (Pair _ rest) = rest
step (Symbol "dup") (Pair a rest) = Pair a (Pair a rest)
step (Symbol "swap") (Pair a (Pair b rest)) = Pair b (Pair a rest)
step (Symbol "dec") (Pair (Number n) rest) = let !less = n - 1 in Pair (Number less) rest
step (Symbol "sum") (Pair (Number n) (Pair top (Pair (Number total) rest))) =
  let !more = total + n in Pair top (Pair (Number more) rest)

run Nil stack = stack
run (Pair word rest) stack = let !after = step word stack in run rest after

idle = [Symbol "swap", Number 1, Symbol "pop", Symbol "swap"]
body = foldr Pair Nil (concat (replicate 10 idle) ++ map Symbol ["dup", "sum", "dec"])
lap = specialize (\stack -> run body (run (Pair (Number 1) (Pair (Symbol "pop") Nil)) stack))
loop stack@(Pair (Number n) (Pair (Number total) _)) = if n == 0 then total else loop (dynamic lap stack)
result n = let !count = Number n in loop (Pair count (Pair (Number 0) Nil))
"#;
    let [(few, short), (many, long)] =
        [5, 45].map(|laps| evaluate(source, &format!("result {laps}"), Sharing::Bounded));
    assert_eq!([few, many], ["15", "1035"]);
    assert!(long.reductions < short.reductions + 40 * 50, "{} reductions, then {}", short.reductions, long.reductions);
}
