//! A `case` on many literals.

use crate::agreement::{agreed, agreed_under, compiled, load, options, show};
use lsm::{Options, Sharing};

/// `f k x` by clauses or by guards, with one key twice and a default.
fn wide_case(keys: &[String], arm: fn(usize) -> String, by_guards: bool) -> String {
    let row = |(index, key)| match by_guards {
        true => format!("  | k == {key} = {}\n", arm(index)),
        false => format!("f {key} x = {}\n", arm(index)),
    };
    let rows: String = keys.iter().chain(&keys[3..4]).enumerate().map(row).collect();
    if by_guards { format!("f k x\n{rows}  | otherwise = 7\n") } else { format!("{rows}f _ x = 7\n") }
}

#[test]
fn a_table_of_literals_finds_each_key_and_no_other() {
    type Key = fn(i64) -> String;
    let kinds: [(Key, &str); 4] = [
        (|n| format!("({})", 2 * n - 40), "[-50 .. 600] ++ [2 ^ 32, 2 ^ 32 + 2, -(2 ^ 62)]"),
        (|n| format!("({})", n * n * n - 900), "[n * n * n - d | n <- [0 .. 310], d <- [900, 901]]"),
        (|n| format!("({})", (n - 150) << 54), "[n * 2 ^ 53 | n <- [-310 .. 310]]"),
        (|n| format!("'\\{}'", 40 + 3 * n), "['\\0' .. '\\999']"),
    ];
    let arms: [fn(usize) -> String; 3] =
        [|n| format!("{}", n * n % 101), |n| format!("{n}.5"), |n| format!("x {} {n}", ["+", "*", "-"][n % 3])];
    for (index, (key, subjects)) in kinds.into_iter().enumerate() {
        for (count, arm) in [(20, arms[0]), (300, arms[0]), (20, arms[1]), (300, arms[2])] {
            let source = wide_case(&Vec::from_iter((0..count).map(key)), arm, index == 1);
            let results = format!("[f k x | x <- [1 .. 6], k <- {subjects}]");
            agreed(&source, &format!("sum (zipWith (*) [1 ..] {results})"));
        }
    }
}

#[test]
fn a_table_of_literals_outlasts_a_collection_and_a_subject_of_another_sort() {
    let arms: String = (0..40).map(|n| format!("{n} -> {:?}; ", "ab".repeat(n))).collect();
    let source = format!("size k = length (case k of {{ {arms}_ -> \"c\" }})");
    let total = "sum (map size (reverse (map (`mod` 50) [1 .. 100000]) ++ [3.0, 3.5]))";
    assert_eq!(agreed(&source, total), (2_000 * (40 * 39 + 10) + 6 + 1).to_string());
}

#[test]
fn a_table_of_literals_keeps_apart_defaults_that_have_not_run() {
    let arms = |first: i64| String::from_iter((first..first + 10).map(|key| format!("{key} -> {}; ", key % 7)));
    let (low, high) = (arms(0), arms(100));
    let source = format!(
        "f k = let j = k + 1 in if j < 100 then (case j of {{ {low}_ -> 1000 }}) else (case j of {{ {high}_ -> 2000 }})"
    );
    let defaults = "filter (> 999) (map f (take 20000 (cycle ([-1 .. 8] ++ [99 .. 108])) ++ [500, 50]))";
    let late = [options(Sharing::Lazy, 400)];
    assert_eq!(agreed_under(compiled().chain(late), &source, defaults), "[2000,1000]");
}

#[test]
fn a_case_of_thousands_of_hot_arms_is_one_function() {
    let literals = wide_case(&Vec::from_iter((0..3_000).map(|n| n.to_string())), |n| format!("x + {n}"), false);
    let mut session = load(&literals, Options::default());
    assert_eq!(show(&mut session, "sum [f (n `mod` 3000) 1 | n <- [1 .. 300000]]").unwrap(), "450150000");
    assert!(session.stats().compiled_functions < 20, "{:?}", session.stats());
}
