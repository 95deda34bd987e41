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

fn numbered(count: usize, separator: &str, item: impl Fn(usize) -> String) -> String {
    (0..count).map(item).collect::<Vec<_>>().join(separator)
}

#[test]
fn a_long_block_may_use_all_its_variables_at_its_end() {
    let binds = numbered(5_000, "", |n| format!("  x{n} <- pure (dynamic {n}, ())\n  let (y{n}, _) = x{n}\n"));
    let (all, firsts) = (numbered(5_000, ", ", |n| format!("y{n}")), numbered(5_000, ", ", |n| format!("fst x{n}")));
    let end = format!("  let ring = [{all}] : ring\n  print (ring !! 2 == [0 .. 4999], [{firsts}] == head ring)\n");
    write("large.lz", &format!("import Lsm\nblock _ = do\n{binds}{end}main = mapM_ block [1 .. 3]\n"));
    for sharing in ["lazy", "bounded"] {
        let run = lsm(&["eval", "large.lz", "--max-memory", "64M", "--sharing", sharing]);
        assert_eq!(run.output(), "(True,True)\n".repeat(3));
    }
}

#[test]
fn a_record_may_be_wide_up_to_a_stated_limit() {
    let record = |width| format!("data R = R {{ {} }}\n", numbered(width, ", ", |n| format!("f{n} :: Int")));
    let (values, selections) = (numbered(3_000, " ", |n| n.to_string()), numbered(3_000, ", ", |n| format!("f{n} r")));
    let source =
        format!("{}r = (R {values}) {{ f0 = 7 }}\nmain = print ([{selections}] == 7 : [1 .. 2999])", record(3_000));
    assert_eq!(eval(&source).output(), "True\n");
    eval(&record(40_000)).assert_fails(1, &["large.lz:1", "limit is 32000"]);
    eval(&format!("main = ({})", numbered(40_000, ",", |_| "0".into()))).assert_fails(1, &["limit is 32000"]);
}
