//! Numbers and results that are never allocated.

use crate::agreement::{agreed, load, options, show};
use lsm::Sharing;

#[test]
fn numbers_in_loops_are_not_allocated() {
    let source = "orbit x y n = if n == 0 then x + y else orbit (x * 0.5 + y) (y * 0.5) (n - 1)";
    let mut session = load(source, options(Sharing::Lazy, 500));
    assert_eq!(show(&mut session, "orbit 1.0 1.0 10000000").unwrap(), "0.0");
    assert!(session.stats().allocated_bytes < 1 << 20, "{:?}", session.stats());
}

#[test]
fn a_hash_of_64_bits_is_not_allocated() {
    let source = "import Lsm.Primitive\nmix !h n = if n == 0 then h else mix (h *# 31 +# n) (n - 1)";
    let hash = (1..=1_000_000).rfold(7i64, |hash, n| hash.wrapping_mul(31).wrapping_add(n));
    let mut session = load(source, options(Sharing::Lazy, 500));
    assert_eq!(show(&mut session, "mix 7 1000000").unwrap(), hash.to_string());
    assert!(session.stats().allocated_bytes < 1 << 20, "{:?}", session.stats());
}

#[test]
fn results_that_are_taken_apart_at_once_are_not_allocated() {
    let source = "
calls n = if n < 2 then Right (n, 1) else if n > 99 then Left n else case calls (n - 1) of
  Left e -> Left e
  Right (a, i) -> case calls (n - 2) of
    Left e -> Left e
    Right (b, j) -> let { !c = a + b; !k = i + j + 1 } in Right (c, k)
";
    assert_eq!(agreed(source, "(calls 15, calls 100)"), "(Right (610,1973),Left 100)");
    let mut session = load(source, options(Sharing::Lazy, 500));
    assert_eq!(show(&mut session, "calls 30").unwrap(), "Right (832040,2692537)");
    assert!(session.stats().allocated_bytes < 1 << 20, "{:?}", session.stats());
}

#[test]
fn doubles_come_back_from_calls_with_no_box() {
    let source = "
area a b n = if n == 0 then (b - a) * a else let m = (a + b) / 2 in area a m (n - 1) + area m b (n - 1)
moments !x n = if n == 0 then let { !a = x * 1.0; !b = x * x } in (a, b) else case moments x (n - 1) of
  (a, b) -> case moments (x + 1.0) (n - 1) of (c, d) -> let { !e = a + c; !f = b + d } in (e, f)
";
    for (expression, expected) in
        [("area 0.0 4.0 20", "7.999992370605469"), ("moments 0.0 19", "(4980736.0,4.980736e7)")]
    {
        let mut session = load(source, options(Sharing::Lazy, 500));
        assert_eq!(show(&mut session, expression).unwrap(), expected);
        assert!(session.stats().allocated_bytes < 1 << 20, "{:?}", session.stats());
    }
}

#[test]
fn a_function_of_doubles_may_return_anything_else() {
    let source = "
leaf i other = if i `mod` 997 == 996 then other else i * 0.5
tree i n other = if n == 0 then leaf i other else tree (2 * i) (n - 1) other + tree (2 * i + 1) (n - 1) other
";
    for other in ["1.5", "3", "(2 ^ 70)", "'x'", "(error \"late\")"] {
        agreed(source, &format!("tree 0 12 {other}"));
    }
}
