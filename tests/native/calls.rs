//! Calls and thunks.

use crate::agreement::{agreed, agreed_under, compiled, load, options, show};
use lsm::{Options, Sharing};

#[test]
fn a_call_that_mostly_goes_to_one_function_still_reaches_the_others() {
    let source = "pick n | n `mod` 50 == 0 = \\x -> x - 7 | n `mod` 75 == 0 = max 3 | otherwise = \\x -> x + n
total (f : fs) !acc = total fs (f acc)
total [] acc = acc";
    let step = |acc: i64, n: i64| match () {
        () if n % 50 == 0 => acc - 7,
        () if n % 75 == 0 => acc.max(3),
        () => acc + n,
    };
    let late = [Sharing::Lazy, Sharing::Bounded].map(|sharing| options(sharing, 2_000));
    let total = agreed_under(compiled().chain(late), source, "total (map pick [1 .. 50000]) 0");
    assert_eq!(total, (1..=50_000).fold(0, step).to_string());
}

#[test]
fn a_call_may_have_too_few_or_too_many_arguments() {
    let source = "
three a b c = a * 100 + b * 10 + c
one a = if a > 4 then three a else \\b -> if b > 4 then three a b else \\c -> a - b - c
other a = if a > 0 then one (a - 1) else three 0
two a b = if a == b then negate else three a b
steps f n = let g = f (n `mod` 9) in g `seq` g (n `mod` 7) 1 + g 2 3
whole f n = f (n `mod` 9) (n `mod` 7) 1
total use functions = sum (zipWith use functions [1 .. 3000])";
    for functions in [
        "repeat three",
        "repeat one",
        "cycle [one, other]",
        "replicate 1000 one ++ replicate 1000 two ++ cycle [three, one, two]",
    ] {
        let totals = agreed(source, &format!("(total steps ({functions}), total whole ({functions}))"));
        assert!(totals.starts_with('('), "{totals}");
    }
    assert!(agreed(source, "total whole (replicate 2000 one ++ [const 1])").contains("is not a function"));
}

#[test]
fn a_thunk_may_come_where_only_values_came() {
    let source = "
add acc list = case list of { [] -> acc; x : rest -> let s = acc + x in s `seq` add s rest }
forced xs = add 0 xs `seq` xs
values = replicate 3000 1
slow n = if n == 0 then 1 else slow (n - 1)";
    assert_eq!(agreed(source, "add 0 (values ++ forced (map slow [1 .. 500]) ++ map slow [1 .. 500])"), "4000");
    assert!(agreed(source, "add 0 (values ++ [error \"late\"])").starts_with("error: late"));
}

#[test]
fn a_guests_lazy_accumulator_is_kept_evaluated() {
    let mut session = load(include_str!("../../programs/interpreters/map-store.lz"), Options::default());
    assert_eq!(show(&mut session, "result 2000000").unwrap(), show(&mut session, "hand 2000000").unwrap());
    assert!(session.stats().allocated_bytes < 4 << 20, "{:?}", session.stats());
}

#[test]
fn a_million_calls_may_wait() {
    let source = "depth n = if n == 0 then 0 else 1 + depth (n - 1)";
    assert_eq!(agreed(source, "depth 1000000"), "1000000");
    assert_eq!(agreed("", "foldr (+) 0 [1 .. 1000000]"), "500000500000");
}

#[test]
fn tail_calls_and_tail_thunks_take_no_space() {
    let source = "
ping f n = if n == 0 then 0 else f ping (n - 1)
pong f n = f pong n
skip n = if n == 0 then 0 else head [skip (n - 1)]
curried n = if n == 0 then id else \\x -> curried (n - 1) x";
    for mut options in compiled() {
        options.max_memory = 16 << 20;
        let mut session = load(source, options);
        assert_eq!(show(&mut session, "(ping pong 2000000, skip 2000000, curried 2000000 0)").unwrap(), "(0,0,0)");
    }
}

#[test]
fn eagerness_changes_no_outcome() {
    let source = "
loop n = loop n
spare n risky = if n == 0 then 7 else (if n == 500 then risky else 0) + spare (n - 1) (1000 `div` (n - 3))
unused n x = if n == 0 then 1 else unused (n - 1) (x + 1)
first n a b = if n < 0 then 0 else if n == 0 then b + a else first (n - 1) (a + 1) (b + 1)";
    assert_eq!(agreed(source, "spare 3000 0"), "9");
    assert_eq!(agreed(source, "(unused 3000 (loop 0), unused 3000 undefined, unused 3000 'x')"), "(1,1,1)");
    assert!(agreed(source, "first 3000 (error \"left\") (error \"right\")").starts_with("error: right"));
}
