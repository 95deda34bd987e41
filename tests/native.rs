//! Machine code gives what the interpreter gives, and keeps the machine's promises.

#![cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]

use lsm::{Error, Options, Session, Sharing};
use std::cell::RefCell;
use std::io::{self, Read, Write};
use std::rc::Rc;
use std::sync::atomic::Ordering;
use std::time::Duration;

fn options(sharing: Sharing, compile_after: u32) -> Options {
    let mut options = Options::default();
    options.sharing = sharing;
    (options.tuning.compile_after, options.tuning.spends_eagerly) = (compile_after, true);
    options
}

fn interpreted() -> Options {
    let mut options = options(Sharing::Lazy, 0);
    options.jit = false;
    options
}

/// Compiling before anything has run, and after a little has, with and without specialization, and by Cranelift.
fn compiled() -> impl Iterator<Item = Options> {
    let mut portable = options(Sharing::Lazy, 3);
    portable.tuning.portable_code = true;
    [(Sharing::Lazy, 0), (Sharing::Lazy, 16), (Sharing::Bounded, 0), (Sharing::Bounded, 16)]
        .into_iter()
        .map(|(sharing, after)| options(sharing, after))
        .chain([portable])
}

fn load(source: &str, options: Options) -> Session {
    let mut session = Session::from_source("test.lz", source, options).unwrap();
    session.retain_definitions();
    session
}

fn show(session: &mut Session, expression: &str) -> Result<String, Error> {
    session.expression(expression).and_then(|value| session.show(&value))
}

/// The value or the message, which must be the same however the program is run.
fn agreed_under(settings: impl Iterator<Item = Options>, source: &str, expression: &str) -> String {
    let outcome = |session: &mut Session| show(session, expression).unwrap_or_else(|error| error.to_string());
    let expected = outcome(&mut load(source, interpreted()));
    for options in settings {
        let mut session = load(source, options.clone());
        assert_eq!(outcome(&mut session), expected, "{expression} under {options:?}");
        assert!(session.stats().compiled_versions > 0, "{expression} compiled nothing under {options:?}");
    }
    expected
}

fn agreed(source: &str, expression: &str) -> String {
    agreed_under(compiled(), source, expression)
}

const SUM: &str = "total step n acc = if n == 0 then acc else total step (n - 1) $! acc + step";

#[test]
fn a_function_has_a_version_for_each_type_and_reuses_them() {
    let source = "grow x n = if n == 0 then x else let y = x + x - x in y `seq` grow y (n - 1)";
    let mut session = load(source, options(Sharing::Lazy, 500));
    let mut versions_after = |expression, expected| {
        assert_eq!(show(&mut session, expression).unwrap(), expected);
        (session.stats().compiled_functions, session.stats().compiled_versions)
    };
    let (functions, versions) = versions_after("grow 3 100000", "3");
    assert!(versions > 0);
    assert_eq!(versions_after("grow 1.5 100000", "1.5"), (functions, versions + 1));
    let time = session.stats().compile_time;
    assert_eq!(show(&mut session, "grow 4 100000").unwrap(), "4");
    assert_eq!(session.stats().compile_time, time);
}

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

#[test]
fn nothing_is_compiled_when_it_is_off_or_cold() {
    for (options, expression) in [(interpreted(), "total 1 100000 0"), (Options::default(), "total 1 10 0")] {
        let mut session = load(SUM, options);
        show(&mut session, expression).unwrap();
        assert_eq!((session.stats().compiled_versions, session.stats().native_exits), (0, 0));
    }
}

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

/// Takes so many bytes, and refuses the rest.
#[derive(Clone)]
struct Sheet(Rc<RefCell<Vec<u8>>>, usize);

impl Write for Sheet {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let room = self.1 - self.0.borrow().len();
        self.0.borrow_mut().write(&bytes[..bytes.len().min(room)])
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

fn printed(main: &str, room: usize, options: Options) -> (String, Result<(), Error>) {
    let (mut session, sheet) = (load(&format!("main = {main}"), options), Sheet(Rc::default(), room));
    session.set_output(sheet.clone());
    let outcome = session.run_main(&[]).map(drop);
    (String::from_utf8(sheet.0.take()).unwrap(), outcome)
}

#[test]
fn all_that_machine_code_prints_comes_out_before_an_error() {
    for options in compiled() {
        let (text, outcome) = printed("putStr (take 3001 (cycle \"a\\955\") ++ [7])", usize::MAX, options);
        assert_eq!(text, "aλ".repeat(1500) + "a");
        assert!(outcome.unwrap_err().to_string().contains("a list with the integer 7 in it"));
    }
}

#[test]
fn output_that_cannot_be_written_ends_the_run() {
    for options in compiled() {
        for main in ["putStr (repeat 'a')", "putStr (replicate 5001 'a')", "mapM_ (putStr . show) [1 ..]"] {
            let (text, outcome) = printed(main, 5000, options.clone());
            assert!(text.len() == 5000 && outcome.is_err(), "{main} gives {outcome:?}");
        }
    }
}

/// Gives at most so many bytes at a time.
struct Trickle(io::Cursor<Vec<u8>>, u64);

impl Read for Trickle {
    fn read(&mut self, room: &mut [u8]) -> io::Result<usize> {
        (&mut self.0).take(self.1).read(room)
    }
}

#[test]
fn machine_code_reads_each_character_once_however_the_input_comes() {
    let lines = (0..900).map(|n| format!("{n}{}\r\n", "aλ€".repeat(if n % 300 == 299 { 1500 } else { n % 5 })));
    let text = lines.collect::<String>() + "last";
    // The sum outgrows a small integer just after a read.
    let echo = "let go !n = isEOF >>= \\e -> if e then return () else COPY >> go (n + 2 ^ 53) in go 0";
    let programs = [
        (echo.replace("COPY", "(getChar >>= putChar)"), text.clone()),
        (echo.replace("COPY", "(getLine >>= putStrLn)"), text.replace('\r', "") + "\n"),
        ("interact id".into(), text.clone()),
    ];
    for (options, portion) in compiled().flat_map(|options| [7, 8192].map(|portion| (options.clone(), portion))) {
        for (main, expected) in &programs {
            let run = |input: Vec<u8>| {
                let mut session = load(&format!("import System.IO\nmain = {main}"), options.clone());
                let sheet = Sheet(Rc::default(), usize::MAX);
                session.set_input(Trickle(io::Cursor::new(input), portion));
                session.set_output(sheet.clone());
                (session.run_main(&[]).map(drop), String::from_utf8(sheet.0.take()).unwrap())
            };
            let (outcome, output) = run(text.clone().into());
            assert!(outcome.is_ok() && output == *expected, "{main} by {portion} under {options:?}");
            let (outcome, output) = run([&b"ab\n".repeat(600)[..], b"\xff\nab\nab\n"].concat());
            assert!(outcome.unwrap_err().to_string().contains("not valid UTF-8") && output == "ab\n".repeat(600));
        }
    }
}

#[test]
fn input_that_is_at_hand_needs_no_exit() {
    let mut session = load("main = getContents >>= \\text -> length text `seq` return ()", options(Sharing::Lazy, 16));
    session.set_input(io::Cursor::new("line\n".repeat(50_000)));
    session.run_main(&[]).unwrap();
    assert!(session.stats().native_exits < 5_000, "{:?}", session.stats());
}

#[test]
fn overflow_goes_on_with_big_integers() {
    assert_eq!(agreed(SUM, "total (2 ^ 50) 10000 0"), "11258999068426240000");
    assert_eq!(agreed(SUM, "total (-(2 ^ 50)) 10000 0"), "-11258999068426240000");
    assert_eq!(agreed(SUM, "total (-(2 ^ 50)) 10000 (10000 * 2 ^ 50)"), "0");
    assert_eq!(agreed("", "product [1 .. 200] `div` product [1 .. 198]"), "39800");
}

const OPERANDS: &str = "
import Data.Bits
import Data.Char
small = [-1009, -8, -7, -2, -1, 0, 1, 2, 3, 7, 8, 1008, 1009]
edges = [s * (2 ^ e + d) | e <- [31, 32, 61, 62], d <- [-1, 0, 1], s <- [1, -1]]
integers = small ++ small ++ edges
numbers = small ++ [0.0, -0.5, 0.5, 1.5, 2.5, -2.5, 1e18, 4.7e18, -1e30] ++ small
pairs f xs = [f a b | a <- xs, b <- xs]
";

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
fn a_very_long_block_becomes_machine_code() {
    let term = |piece: u32| format!("let s{} = s{piece} + sqrt (x * {piece}.5) in s{0} `seq`", piece + 1);
    let terms = Vec::from_iter((0..300).map(term)).join("\n  ");
    let source = &format!("area x = let s0 = 0.0 in {terms} s300\nareas n = round (sum (map area [1 .. n]))");
    assert!(agreed(source, "areas 300").parse::<u64>().is_ok());
    let allocated = |expression| {
        let mut session = load(source, options(Sharing::Bounded, 100));
        show(&mut session, expression).unwrap();
        session.stats().allocated_bytes
    };
    // The interpreter would box 900 doubles for each area.
    assert!(allocated("areas 6000") - allocated("areas 3000") < 3000 * 900);
}

#[test]
fn compiling_part_of_a_guest_does_not_keep_the_rest_from_being_specialized() {
    let reductions = |expression| {
        let mut session = load(include_str!("../programs/interpreters/functions.lz"), Options::default());
        assert_eq!(show(&mut session, expression).unwrap(), "2054");
        session.stats().reductions
    };
    let (interpreted, hand) = (reductions("result 1000"), reductions("hand 1000"));
    assert!(interpreted < 2 * hand, "{interpreted} against {hand}");
}

#[test]
fn a_guests_lazy_accumulator_is_kept_evaluated() {
    let mut session = load(include_str!("../programs/interpreters/map-store.lz"), Options::default());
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
fn errors_keep_their_message_and_line() {
    let source = "
import Data.List (foldl')
divide n = if n < 0 then 0 else
  100 `div` n + divide (n - 1)
heads n = foldl' (\\acc x -> x `seq` acc) 0
  [head (drop (k `div` n) [k]) | k <- [1 ..]]
pick n = case (if n == 0 then Nothing else Just n) of
  Just k -> pick (k - 1)
call n = (if n == 0 then 5 else call) (n - 1)
circle n = let x = if n == 0 then x + 1 else n in x + circle (n - 1)
mixed n = (if n == 0 then 'a' else n) * 2 + mixed (n - 1)";
    for (function, wanted) in [
        ("divide", "test.lz:4"),
        ("heads", "test.lz:6"),
        ("pick", "test.lz:7"),
        ("call", "is not a function"),
        ("circle", "depends on itself"),
        ("mixed", "the character 'a'"),
    ] {
        let message = agreed(source, &format!("{function} 3000"));
        assert!(message.contains(wanted), "{message}");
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

#[test]
fn the_heap_is_sound_at_every_collection() {
    let source = "
import Data.List (sort)
import qualified Data.Map as Map
mean xs = sum xs / fromIntegral (length xs)
result = (sum (take 9 (sort [x * 37 `mod` 101 | x <- [1 .. 60]])), mean (map (* 0.5) [1 .. 40]),
  Map.size (Map.fromList (zip (cycle [1 .. 9]) [1 .. 30])))";
    let stressed = compiled().map(|mut options| {
        options.tuning.collect_always = true;
        options
    });
    assert!(agreed_under(stressed, source, "result").ends_with(",10.25,9)"));
}

#[test]
fn limits_stop_machine_code() {
    let source = "spin n = spin (n + 1)\nidle x = idle x\nhoard n xs = hoard (n + 1) (n : xs)\nsink n = 1 + sink n";
    let stops = |options, expression, wanted| {
        let outcome = show(&mut load(source, options), expression);
        assert!(matches!(&outcome, Err(Error::Limit(text)) if text.contains(wanted)), "{expression}: {outcome:?}");
    };
    for after in [0, 16] {
        let (mut steps, mut memory) = (options(Sharing::Lazy, after), options(Sharing::Bounded, after));
        (steps.max_steps, memory.max_memory) = (Some(1_000_000), 16 << 20);
        stops(steps.clone(), "spin 0", "--max-steps");
        stops(steps, "idle 0", "--max-steps");
        stops(memory, "sink 0", "--max-memory");
    }
    let mut memory = options(Sharing::Lazy, 16);
    memory.max_memory = 16 << 20;
    stops(memory, "hoard 0 []", "--max-memory");
}

#[test]
fn machine_code_counts_reductions() {
    let reductions = |options| {
        let mut session = load("fib n = if n < 2 then n else fib (n - 1) + fib (n - 2)", options);
        assert_eq!(show(&mut session, "fib 25").unwrap(), "75025");
        session.stats().reductions
    };
    let (native, plain) = (reductions(options(Sharing::Lazy, 16)), reductions(interpreted()));
    assert!(native.abs_diff(plain) < plain / 100, "{native} against {plain}");
}

#[test]
fn an_interrupt_stops_machine_code_and_the_session_goes_on() {
    let mut session = load("spin n = if n < 0 then 0 else spin (n + 1)", options(Sharing::Bounded, 0));
    let flag = session.interrupt_flag();
    let interrupter = std::thread::spawn(move || {
        std::thread::sleep(Duration::from_millis(100));
        flag.store(true, Ordering::Relaxed);
    });
    assert!(matches!(show(&mut session, "spin 0"), Err(Error::Interrupted)));
    interrupter.join().unwrap();
    assert_eq!(show(&mut session, "spin (-1) + sum [1 .. 100]").unwrap(), "5050");
}

#[test]
fn code_is_dropped_with_its_blocks_and_its_memory_is_reused() {
    let mut session = load("", options(Sharing::Lazy, 0));
    // Together these take more pages than one generation of machine code has.
    for round in 0..1200 {
        let expression = format!("sum (map (\\x -> x * {round}) (filter (\\x -> x > {round}) (take 2 [{round} ..])))");
        assert_eq!(show(&mut session, &expression).unwrap(), (round * (round + 1)).to_string());
    }
    assert!(session.stats().compiled_versions > 3000, "{:?}", session.stats());
}
