//! What is sure to be needed takes no thunk, and nothing else shows that it was evaluated early.

use crate::measure::{counting, evaluate, shown};
use lsm::{Session, Sharing};

const SOURCE: &str = "
digits n = if n < 10 then 1 else 1 + digits (n `div` 10)
total n sofar = if n == 0 then sofar else total (n - 1) (sofar + digits n)
ping n sofar = if n == 0 then sofar else pong (n - 1) (sofar + digits n)
pong n sofar = ping n (sofar + 1)
after a b = a `seq` b
countDown n = if n == 0 then 0 else after (digits n) (countDown (n - 1))
report xs n = sum xs + n
halves n = case splitAt n [1 .. n + 5] of ~(front, back) -> report front (length back)
parts n = let (front, back) = splitAt n [1 .. n + 5] in sum front + length back + sum back";

/// The value, once it has been checked to take little space with no other optimization.
fn in_constant_space(expression: &str) -> String {
    let (value, stats) = evaluate(SOURCE, expression, Sharing::Lazy);
    assert!(stats.peak_live_bytes < 1 << 20, "{expression}: {} live bytes", stats.peak_live_bytes);
    value
}

#[test]
fn an_accumulator_builds_no_chain() {
    assert_eq!(in_constant_space("total 300000 0"), "1688895");
    assert_eq!(in_constant_space("ping 300000 0"), "1988895");
}

#[test]
fn a_loop_through_an_argument_stays_a_loop() {
    assert_eq!(in_constant_space("countDown 600000"), "0");
}

#[test]
fn the_consumers_of_a_list_keep_their_order() {
    assert_eq!(in_constant_space("halves 600000"), "180000300005");
    assert_eq!(in_constant_space("parts 600000"), "180003300020");
}

#[test]
fn an_overloaded_accumulator_builds_no_chain() {
    let source = "
total :: (Num a, Integral n) => n -> a -> a
total n sofar = if n == 0 then sofar else total (n - 1) (sofar + fromIntegral n)";
    let mut session = Session::from_source("test.hs", source, counting(Sharing::Lazy)).unwrap();
    assert_eq!(shown(&mut session, "total (300000 :: Int) (0 :: Double)"), "4.500015e10");
    assert!(session.stats().peak_live_bytes < 1 << 20, "{:?}", session.stats());
}

#[test]
fn a_pipeline_on_a_range_allocates_nothing_for_an_element() {
    let source = "f n = sum (map (* 2) [a * b | a <- [1 .. 3], b <- filter odd [1 .. n], b > a])";
    let allocated = |n: u32| evaluate(source, &format!("f {n}"), Sharing::Lazy).1.allocated_bytes;
    assert_eq!(evaluate(source, "f 7", Sharing::Lazy).0, "162");
    assert!(allocated(20_000) < allocated(10_000) + 1_000);
}
