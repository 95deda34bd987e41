//! What is done once, what is never done, and how a user says otherwise.

use crate::measure::{Case, assert_none, evaluate, session, shown};
use lsm::Sharing;

#[test]
fn expensive_work_with_a_small_result_stays_shared() {
    // Each `sum` builds a list far larger than a specialization may keep, and the collector runs between calls.
    let mut session = session("offset n = \\x -> x + sum [1 .. n]", Sharing::Bounded);
    let function = session.expression("offset 300000").unwrap();
    let costs: Vec<_> = (0..20_u64)
        .map(|x| {
            let (before, argument) = (session.stats().reductions, session.integer(x));
            let result = session.apply(&function, &[argument]).unwrap();
            let cost = session.stats().reductions - before;
            assert_eq!(session.show(&result).unwrap(), (45_000_150_000 + x).to_string());
            session.live_bytes();
            cost
        })
        .collect();
    assert!(costs[0] > 300_000 && costs[4..].iter().all(|&cost| cost < 20), "the calls took {costs:?}");
}

#[test]
fn a_fold_pipeline_allocates_nothing_for_an_element() {
    let source = Case::read("programs/fusion/pipeline.lz").source;
    // Each has about 100,000 elements at its first size, and a million at its second.
    let pipelines =
        [("oddTriples 1", [450, 1_400]), ("evensAndOdds", [100_000, 1_000_000]), ("neighbours", [100_000, 1_000_000])];
    assert_none(pipelines.into_iter().filter_map(|(pipeline, sizes)| {
        let [small, large] = sizes.map(|size| evaluate(&source, &format!("{pipeline} {size}"), Sharing::Bounded));
        assert_eq!(small.0, evaluate(&source, &format!("{pipeline} {}", sizes[0]), Sharing::Lazy).0);
        // The smallest object has 16 bytes, so this is less than one for every hundred elements.
        let more = large.1.allocated_bytes.saturating_sub(small.1.allocated_bytes);
        (more > 100_000).then(|| format!("{pipeline}: {more} more bytes for 900,000 more elements"))
    }));
}

#[test]
fn a_short_list_is_made_once_for_the_generator_around_it() {
    let source = "
divisors n k = if k > n then [] else if n `mod` k == 0 then k : divisors n (k + 1) else divisors n (k + 1)
weigh n = sum [x * y | x <- [1 .. 50], y <- divisors n 1]
";
    let [lazy, default] =
        [Sharing::Lazy, Sharing::Bounded].map(|sharing| evaluate(source, "sum (map weigh [400 .. 600])", sharing));
    assert_eq!(lazy.0, default.0);
    assert!(10 * default.1.reductions < lazy.1.reductions, "{:?} against {:?}", default.1, lazy.1);
}

#[test]
fn numbering_a_list_makes_no_list_of_numbers() {
    let source = "weigh xs = sum [i * x | (i, x) <- zip [0 ..] xs]";
    let residual = session(source, Sharing::Bounded).residual("weigh", &Default::default()).unwrap();
    assert!(!residual.contains("From") && residual.lines().count() < 20, "{residual}");
}

#[test]
fn dynamic_hides_a_value() {
    let source = "
import Lsm (dynamic, specialize)
power n x = if n == 0 then 1 else x * power (n - 1) x
known = specialize (\\x -> power 20 x)
hidden = specialize (\\x -> power (dynamic 20) x)
";
    let [known, hidden] = ["known", "hidden"].map(|function| {
        let mut session = session(source, Sharing::Bounded);
        assert_eq!(shown(&mut session, &format!("sum (map {function} (replicate 10000 2))")), "10485760000");
        session.stats().reductions / 10_000
    });
    // Unrolled, a level is its multiplication. Otherwise it also has a comparison, a branch and a subtraction.
    assert!(known < 2 * 20 && hidden >= 4 * 20, "a call takes {known} reductions, and {hidden} with `dynamic`");
}

/// `slow` takes far more reductions than the rest of each example, and about as many in every mode.
const COMPLETE_LAZINESS: &str = "
slow n = if n < 2 then n else slow (n - 1) + slow (n - 2)
f x y = slow x + y
costly w = slow 22 `seq` w
";

/// How many times an expression does the work of `slow 22`.
fn times_slow(expression: &str, sharing: Sharing) -> u64 {
    let [once, all] = ["slow 22", expression].map(|it| evaluate(COMPLETE_LAZINESS, it, sharing).1.reductions);
    (all + once / 2) / once
}

#[test]
fn work_on_the_first_argument_is_shared_under_the_lambda() {
    let times = |calls: &str, sharing| times_slow(&format!("let g = f 22 in ({calls})"), sharing);
    assert_eq!(times("g 1, g 2", Sharing::Complete), 1);
    // The first call runs the closure as it is.
    assert_eq!(times("g 1, g 2, g 3, g 4, g 5", Sharing::Bounded), 2);
    assert_eq!(times("g 1, g 2, g 3, g 4, g 5", Sharing::Lazy), 5);
}

#[test]
fn an_argument_is_not_copied_before_its_function_is_known() {
    for sharing in [Sharing::Lazy, Sharing::Bounded, Sharing::Complete] {
        // The outer `id` is one that takes long. Applied to itself, the inner one is `id` again.
        assert_eq!(times_slow("(\\x -> x costly) (\\y -> (\\z -> z z) (y id)) ()", sharing), 1, "{sharing:?}");
    }
}

/// Each link of the chain keeps the code of all before it, so specializing them all would take quadratic space.
#[test]
fn a_chain_that_forgets_nothing_is_given_up() {
    let source = "
sieve n k composite
  | k > n = 0
  | composite k = sieve n (k + 1) composite
  | otherwise = 1 + sieve n (k + 1) (\\x -> composite x || x `mod` k == 0)
";
    let (primes, stats) = evaluate(source, "sieve 6000 2 (const False)", Sharing::Bounded);
    assert_eq!(primes, "783");
    assert!(stats.peak_live_bytes < 16 << 20, "{stats:?}");
}

/// The result is kept, so no loop consumes it as it comes.
#[test]
fn a_chain_of_producers_allocates_as_one() {
    let source = "
chain xs ys = map (\\(x, y) -> x + y) (filter (\\(x, _) -> x > 0) (zip xs ys))
direct (x : xs) (y : ys) = if x > 0 then x + y : direct xs ys else direct xs ys
direct _ _ = []
total f n = sum [let ys = f [1 .. i `mod` 200 + 1] [i ..] in last ys + length ys | i <- [1 .. n]]";
    let [chain, direct] = ["chain", "direct"].map(|function| {
        let [short, long] =
            [2_000, 4_000].map(|n| evaluate(source, &format!("total {function} {n}"), Sharing::Bounded));
        (long.0, long.1.allocated_bytes - short.1.allocated_bytes)
    });
    assert_eq!(chain.0, direct.0);
    assert!(2 * chain.1 < 3 * direct.1, "{chain:?} against {direct:?}");
}
