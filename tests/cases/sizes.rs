//! Programs too large to keep as files.

use crate::command::{Run, lsm, write};

fn eval(source: &str) -> Run {
    write("large.lz", source);
    lsm(&["eval", "large.lz"])
}

#[test]
fn a_list_literal_may_have_100_000_items() {
    let items: Vec<_> = (1..=100_000).map(|item| item.to_string()).collect();
    assert_eq!(eval(&format!("main = print (sum [{}])", items.join(", "))).output(), "5000050000\n");
}

#[test]
fn a_chain_of_operators_may_be_long() {
    assert_eq!(eval(&format!("main = print (0{})", " + 1".repeat(10_000))).output(), "10000\n");
}

#[test]
fn brackets_nest_up_to_a_stated_limit() {
    let nested = |depth| format!("main = {}1{}", "(".repeat(depth), ")".repeat(depth));
    assert_eq!(eval(&nested(900)).output(), "1\n");
    eval(&nested(100_000)).assert_fails(1, &["large.lz:1", "nest"]);
}
