//! Primitives at their edges, and what a path knows of their operands.

use crate::agreement::{OPERANDS, SUM, agreed};

#[test]
fn the_greater_of_two_numbers_is_one_of_them_as_it_was() {
    let with_wide = "([2 ^ 63 - 1, -(2 ^ 63)] ++ integers ++ [2 ^ 64 - 1])";
    for operands in ["small", "integers", with_wide, "[0.0, -0.0, 0 / 0, 1.5, -1 / 0, 0.5]", "(numbers ++ [-0.0, 1.0])"]
    {
        let choices = "(\\a b -> [max (a * 1) b, min (a * 1) b, max a 1, min 0.0 b, max (min (a + 0) 9) (-9) * 2])";
        let expression = format!("pairs {choices} {operands}");
        assert!(agreed(OPERANDS, &expression).starts_with('['), "{expression} fails");
    }
    assert!(agreed(OPERANDS, "pairs (\\a b -> min (a + 1) b) (small ++ ['x'])").contains("cannot compare"));
}

#[test]
fn overflow_goes_on_with_big_integers() {
    assert_eq!(agreed(SUM, "total (2 ^ 50) 10000 0"), "11258999068426240000");
    assert_eq!(agreed(SUM, "total (-(2 ^ 50)) 10000 0"), "-11258999068426240000");
    assert_eq!(agreed(SUM, "total (-(2 ^ 50)) 10000 (10000 * 2 ^ 50)"), "0");
    assert_eq!(agreed("", "product [1 .. 200] `div` product [1 .. 198]"), "39800");
}

#[test]
fn primitives_agree_at_the_edges() {
    let agree = |expression: &str| assert!(agreed(OPERANDS, expression).starts_with('['), "{expression} fails");
    agree("pairs (\\a b -> [a + b, a - b, a * b, a .&. b, a .|. b, xor a b]) integers");
    agree("pairs (\\a b -> if b == 0 then [] else [div a b, mod a b, quot a b, rem a b]) integers");
    agree("[[shiftL a n, shiftR a n] | a <- integers, n <- [0, 1, 31, 62, 63, 64, 70]]");
    agree("map (\\a -> [negate a, abs a, a + 1, a - 1, 1 - a, 3 * a, a * (-1)]) integers");
    agree("map (\\a -> let m = mod a 1009 in [m * m - 7, div (m - 500) 3, rem (rem a 9 * m) 4, quot m 8]) integers");
    for divisor in ["1", "2", "3", "7", "8", "1009", "4294967297", "2305843009213693952", "4611686018427387903"] {
        agree(&"map (\\a -> [div a D, mod a D, quot a D, rem a D]) integers".replace('D', divisor));
    }
    agree("pairs (\\a b -> [a + b, a - b, a * b, a / b, negate a, abs b, sqrt a, sin b]) numbers");
    agree("pairs (\\a b -> (a < b, a <= b, a == b, a /= b, compare a b)) (numbers ++ [0 / 0] ++ edges)");
    agree("map (\\a -> [floor a, ceiling a, round a, truncate a]) (dropWhile (/= -0.5) numbers)");
    agree("pairs (\\a b -> (a < b, a == b, chr (ord a + 1))) \"az\\955\\57344 019AZ\"");
    agree("pairs (\\a b -> (a == b, a /= [], a < b)) [[], [], [1], [1, 2], [2], [], [1]]");
}

#[test]
fn a_common_divisor_may_be_of_zero_or_too_large_to_be_small() {
    for operands in ["small", "integers", "(small ++ [-(2 ^ 62)])"] {
        assert!(agreed(OPERANDS, &format!("pairs gcd {operands}")).starts_with("[1009,1,1,"), "{operands}");
    }
    assert_eq!(agreed("", "maximum [gcd 0 (n * 2 ^ 52) | n <- [0, -1 .. -1024]]"), (1u64 << 62).to_string());
}

#[test]
fn characters_are_classed_alike_within_the_table_and_beyond_it() {
    for text in ["['\\0' .. '\\1200']", "['\\1200', '\\1199' .. '\\0']", "take 900 (cycle \"aÿµZĀ λ7\")"] {
        let classes = "(toUpper c, toLower c, isAlpha c, isUpper c, isPunctuation c, isAlpha (toUpper c))";
        assert!(agreed(OPERANDS, &format!("[{classes} | c <- {text}]")).starts_with('['), "{text} fails");
    }
    assert_eq!(agreed(OPERANDS, "drop 900 (map (ord . toUpper) (replicate 900 'a' ++ \"aÿµ\"))"), "[65,376,924]");
    assert!(!agreed(OPERANDS, "map toUpper (replicate 900 'a' ++ [7])").starts_with('"'));
}

#[test]
fn what_a_test_has_shown_holds_only_on_its_own_path() {
    let tests = ["<", "<=", "==", "/=", ">=", ">"];
    for (outer, inner) in tests.into_iter().zip(tests.into_iter().cycle().skip(2)) {
        let leaf = "[a + 1, b - 1, a * b, a - b, div a 8, rem a 8, mod b 7]";
        let nested = format!("if a {inner} 0 then {leaf} else if b {outer} a then {leaf} else [a + 1, quot b 2]");
        let body = format!("if a {outer} b then if b {inner} 8 then {nested} else {leaf} else {nested}");
        assert!(agreed(OPERANDS, &format!("pairs (\\a b -> {body}) integers")).starts_with("[["));
    }
}

#[test]
fn an_index_is_checked_unless_its_tests_have_put_it_in_range() {
    let source = |most: u32| {
        format!(
            "import Data.Array
table = listArray (0, 9) [3, 1, 4, 1, 5, 9, 2, 6, 5, 3]
at i = if i < 0 then 0 else if i > {most} then 0 else table ! i"
        )
    };
    let total = "sum [at (mod i 12 - 2) | i <- [0 .. 1199]] + at 10";
    assert_eq!(agreed(&source(9), total), "3900");
    assert!(agreed(&source(10), total).contains("index"));
}

#[test]
fn a_loop_may_change_what_its_first_laps_left_alone() {
    let source = "
walk p@(a, b) k i !total
  | i == 3000 = total
  | mod i 700 == 699 = walk (b, a + 1) k (i + 1) total
  | mod i 1100 == 1099 = walk (a, b) (k + 1) (i + 1) total
  | otherwise = walk p k (i + 1) (total + a * k + b * b + i)";
    let lap = |(a, b, k, total): (i64, i64, i64, i64), i: i64| match () {
        () if i % 700 == 699 => (b, a + 1, k, total),
        () if i % 1100 == 1099 => (a, b, k + 1, total),
        () => (a, b, k, total + a * k + b * b + i),
    };
    assert_eq!(agreed(source, "walk (2, 3) 5 0 0"), (0..3000).fold((2, 3, 5, 0), lap).3.to_string());
}

#[test]
fn one_operation_may_meet_every_sort_of_operand() {
    let source = "
import Data.Ord (Down (..))
rounds = concat . replicate 40
operands = rounds [1, 2.5, 2 ^ 70, -3, 0.25, 2 ^ 61]
orders xs = [(compare a b, a == b, a <= b) | a <- xs, b <- take 4 xs]";
    agreed(source, "[(a + b, a * b, a / b, a < b, floor a) | a <- operands, b <- take 6 operands]");
    agreed(
        source,
        "rounds [0] >> orders \"ab\" ++ orders [1, 0.5] ++ orders [\"ab\", \"\", \"a\"] \
         ++ orders [(1, 'a'), (1, 'b')] ++ orders [Just (Down 1), Nothing, Just (Down 2)]",
    );
    assert!(agreed(source, "orders (rounds [Just 1, Just 2]) ++ orders [Just 1, Just id]").contains("cannot compare"));
}
