//! `lsm specialize`: a residual program runs by itself, and does what its source does.

use crate::command::{assert_has, lsm, write};
use lsm::{Error, Options, ResidualOptions, Session};

fn path(relative: &str) -> String {
    format!("{}/{relative}", env!("CARGO_MANIFEST_DIR"))
}

fn session(source: &str) -> Session {
    Session::from_source("test.lz", source, Options::default()).unwrap_or_else(|error| panic!("{error}\n{source}"))
}

fn residual(session: &mut Session, expression: &str) -> String {
    session.residual(expression, &ResidualOptions::default()).unwrap_or_else(|error| panic!("{error}"))
}

/// The value shown, or the first line of the failure.
fn outcome(session: &mut Session, expression: &str) -> String {
    match session.expression(expression).and_then(|value| session.show(&value)) {
        Ok(shown) => shown,
        Err(Error::Runtime(message)) => message.lines().next().unwrap().into(),
        Err(other) => panic!("{expression}: {other}"),
    }
}

/// Compares `name` with its residual on some expressions, and gives the residual.
#[track_caller]
fn check(load: impl Fn() -> Session, name: &str, expressions: &[&str]) -> String {
    let text = residual(&mut load(), name);
    for expression in expressions {
        assert_eq!(outcome(&mut session(&text), expression), outcome(&mut load(), expression), "{expression}\n{text}");
    }
    text
}

fn check_file(file: &str, name: &str, expressions: &[&str]) -> String {
    check(|| Session::load(path(file), Options::default()).unwrap(), name, expressions)
}

#[test]
fn the_top_of_a_tower_is_plain_fibonacci() {
    for height in [1, 3, 100] {
        let text = lsm(&["specialize", &path("tower-tests/tower.lz"), &format!("result {height}"), "--name", "fib"]);
        assert_eq!(text.output(), "fib v = if v < 2 then v else fib (v - 1) + fib (v - 2)\n");
    }
}

#[test]
fn interpreters_disappear() {
    for case in ["bytecode", "first-order", "fusion", "power", "shared-work", "while"] {
        let calls = ["result 0", "result 1", "result 7", "result 21", "result 'x'"];
        let text = check_file(&format!("programs/interpreters/{case}.lz"), "result", &calls);
        assert!(!text.contains("data "), "{case} still has its guest's syntax:\n{text}");
    }
}

/// Code that has run has `max` and `min` as primitives.
#[test]
fn the_residual_of_a_function_that_has_run_makes_the_same_choices() {
    let source = "import Lsm\nclamp = specialize (\\x -> max 1 (min (x * 2) 10) + 1)";
    let mut warm = session(source);
    warm.retain_definitions();
    let calls = "map clamp [-3, 0.5, 3, 5.0, 9, 0 / 0]";
    let (expected, text) = (outcome(&mut warm, calls), residual(&mut warm, "clamp"));
    assert_eq!(outcome(&mut session(&text), calls), expected, "{text}");
    assert_eq!(expected, "[2,2.0,7,11.0,11,11]");
}

#[test]
fn the_work_on_a_residual_is_bounded_as_its_size_is() {
    check_file("tests/commands/wrapping-guest.lz", "result", &["result 0", "result 5", "result 20"]);
}

#[test]
fn harder_interpreters_keep_their_results() {
    let cases = ["brainfuck", "direct-style", "encoded-either", "parser-combinators", "regex", "shader"];
    for case in cases.into_iter().chain(["state-and-error", "tagged-values"]) {
        check_file(&format!("programs/interpreters/{case}.lz"), "result", &["result 1", "result 3", "result 200"]);
    }
}

#[test]
fn effects_and_arrays_stay_in_order() {
    let source = "\
import Control.Exception
import Control.Monad
import Control.Monad.ST
import Data.Array.ST
import Data.Array.Unboxed
import Data.STRef
squares = listArray (0, 4) [k * k | k <- [0 ..]] :: Array Int Int
halves = listArray (0, 2) [0.5, 1.5, 2.5] :: UArray Int Double
flags = runSTUArray (newArray (0, 9) False >>= \\a -> writeArray a 3 True >> return a)
fixed x = x + squares ! 3
table i = (squares ! i, halves ! (i `mod` 3), flags ! i)
total n = runST $ do
  r <- newSTRef 0
  forM_ [1 .. n] (\\i -> modifySTRef r (+ squares ! i) `catch` \\Overflow -> return ())
  readSTRef r
";
    assert_eq!(check(|| session(source), "fixed", &["fixed 1"]), "fixed x = x + 9\n");
    check(|| session(source), "table", &["table 0", "table 3", "table 5"]);
    check(|| session(source), "total", &["total 0", "total 4", "total 5"]);
}

#[test]
fn a_pipeline_of_folds_is_loops_over_numbers() {
    let text = check_file("programs/fusion/pipeline.lz", "oddTriples", &["oddTriples 3 90", "oddTriples (-2) 4"]);
    assert!(text.contains("loop") && !text.contains('\\') && !text.contains("Fold"), "{text}");
    check_file("programs/fusion/pipeline.lz", "evensAndOdds", &["evensAndOdds 0", "evensAndOdds 101"]);
    check_file("programs/fusion/pipeline.lz", "neighbours", &["neighbours 0", "neighbours 101"]);
}

#[test]
fn programs_keep_their_values_and_failures() {
    let cases: &[(&str, &[&str])] = &[
        ("f x y = if x > 0 then y `div` x else error \"no \\\"x\\\"\\955\\&1\"", &["f 2 9", "f 0 undefined"]),
        ("f x y = y `seq` x + y", &["f 1 2", "f (error \"x\") (error \"y\")"]),
        ("f x y = let s = x * y in (s, s + 1, \\z -> z - s)", &["case f 2 3 of (a, b, g) -> (a, b, g 1)"]),
        ("f x = let { a = x : b; b = negate x : a } in a", &["take 5 (f 2)"]),
        ("f n = take n (iterate (* 2) 1) ++ map length [\"a\", \"\"]", &["f 3", "sum (f 300)"]),
        ("f x = (x - (1 - x), -2 * x, x ** (-0.5), x * (-0.0), [1 / 0, -1 / 0, 0 / 0], 2 ^ 70)", &["f 4"]),
        ("f xs = (head xs, show xs, maximum xs, map head [xs])", &["f [3, 9, 2]", "f \"ab\"", "f []"]),
        ("f x = if x > 0 then x else spin 1\nspin n = spin (n + 1)", &["f 1"]),
        ("f x = if x > 0 then x + count 5000000 else head []\ncount n = length [1 .. n]", &["f 1", "f 0"]),
        ("f g = case g 1 of { Just (a, _) -> a; Nothing -> 0 }", &["f (\\x -> Just (x, x))", "f Left"]),
        ("f = [(n, even n) | n <- [1 .. 50]]", &["f"]),
        ("f = 1 : map (+ 1) f", &["f !! 100"]),
        (
            "import Data.Bits\nimport Data.Char\nf c = chr (ord (toUpper c) .|. 1 `shiftL` 5) : [c | isAlpha c]",
            &["f 'a'"],
        ),
        ("import qualified Data.Map as M\nf k = M.insert k 0 (M.fromList [(1, 2), (5, 6)])", &["f 3", "f 0 < f 5"]),
        (
            "infixl 6 :+\ndata T = B | A | T :+ T | T `On` T | R { abs :: Int, (<+>) :: T }\n\
             f n = if n < 0 then A :+ B else if n == 0 then B `On` A else R (Prelude.abs n) A",
            &["map f [-1, 0, 1]", "[compare (f a) (f b) | a <- [-1 .. 1], b <- [-1 .. 1]]"],
        ),
    ];
    for (source, expressions) in cases {
        check(|| session(source), "f", expressions);
    }
    check(|| session("a +++ b = a * 2 + b"), "+++", &["1 +++ 2"]);
    check(|| session("sqrt x = Prelude.sqrt x + 1"), "sqrt", &["sqrt 4"]);
    check(|| session(""), "sum", &["sum [1, 2]", "sum (Just 3)"]);
}

#[test]
fn names_and_sharing_come_from_the_source() {
    let source = "area width height = let side = width + height in side * side";
    assert_eq!(residual(&mut session(source), "area"), format!("{source}\n"));
}

#[test]
fn specializing_has_no_effects_and_the_residual_keeps_them() {
    write("trace.lz", "import Debug.Trace\nnoisy = trace \"once\" 5\nf x = if x > 0 then noisy + x else 0\n");
    let run = lsm(&["specialize", "trace.lz", "f"]);
    assert_eq!(run.err, "");
    write("residual.lz", &run.output());
    let run = lsm(&["eval", "residual.lz", "-e", "map f [0, 1, 2]"]);
    assert_eq!((&*run.out, &*run.err), ("[0,6,7]\n", "once\n"));
}

#[test]
fn a_long_constant_needs_no_deep_stack() {
    let numbers: Vec<String> = (0..20_000).map(|number| number.to_string()).collect();
    let source = format!("f x = (x, [{}])", numbers.join(", "));
    check(|| session(&source), "f", &["sum (snd (f 0))"]);
}

#[test]
fn the_graph_escapes_text() {
    write("graph.lz", "f x = if x == '\"' then '\\\\' else f x\n");
    let graph = lsm(&["specialize", "graph.lz", "f", "--emit", "dot"]).output();
    assert_has(&graph, &["digraph \"f\" {", r#"[label="'\"'"]"#, r#"[label="'\\\\'"]"#, "[label=\"True\"]"]);
}

#[test]
fn mistakes_are_reported() {
    write("small.lz", "f x = x\nbad = error \"broken\"\n");
    lsm(&["specialize", "small.lz", "g"]).assert_fails(1, &["unknown name `g`"]);
    lsm(&["specialize", "small.lz", "bad"]).assert_fails(1, &["broken", "small.lz:2"]);
    lsm(&["specialize", "small.lz", "f", "--name", "Two words"]).assert_fails(1, &["cannot be the name"]);
    lsm(&["specialize", "small.lz", "f", "--types", "int64_t"]).assert_fails(1, &["need --emit c"]);
}

#[test]
fn a_snapshot_forces_nothing() {
    let mut session = session("xs = map (* 2) [1 ..]");
    let xs = session.get("xs").unwrap();
    assert_eq!(session.snapshot(&xs), "_");
    session.force(&xs).unwrap();
    let steps = session.stats().reductions;
    assert_eq!(session.snapshot(&xs), "_ : _");
    assert_eq!(session.stats().reductions, steps);
    let long = session.expression("let ys = [1 .. 100000] in sum ys `seq` ys").unwrap();
    session.force(&long).unwrap();
    let shown = session.snapshot(&long);
    assert!(shown.starts_with("1 : 2 : 3") && shown.ends_with("...") && shown.len() < 10_000, "{shown}");
}

#[test]
fn a_snapshot_shows_holes_being_filled() {
    let mut session = session("import Lsm\nclip top x = if x > top then top else x * 2\nf = specialize (clip 9)");
    let f = session.get("f").unwrap();
    session.force(&f).unwrap();
    assert_eq!(session.snapshot(&f), "\\_ -> ?");
    let one = session.integer(1);
    session.apply(&f, &[one]).unwrap();
    assert_eq!(session.snapshot(&f), "\\x -> if x > 9 then ? else x * 2");
}

#[test]
fn a_match_that_must_fail_is_printed_so_that_it_does() {
    check(|| session("f xs = if null xs then 0 else head xs"), "f", &["f []", "f [4]", "f (Just 1)"]);
    check(|| session("f 0 = 1\nf 1 = 2"), "f", &["f 1", "f 2"]);
}

#[test]
fn the_library_s_down_stays_apart_from_the_program_s() {
    let source = "import qualified Data.Ord as Ord\ndata Move = Down Int\nf x = (Ord.Down x, Down x)";
    check(|| session(source), "f", &["fst (f 1) < fst (f 2)", "snd (f 1) < snd (f 2)"]);
}

#[test]
fn an_arm_that_no_value_takes_is_left_out() {
    let source = "count n = if n == 0 then Right 0 else count (n - 1) >>= \\k -> Right (k + 1)\n\
                  f n = case count n of { Right k -> k; Left why -> error (\"unreachable\" ++ why) }";
    let text = check(|| session(source), "f", &["f 0", "f 5", "f 'x'"]);
    assert!(!text.contains("Left") && !text.contains("unreachable") && !text.contains("kindOf"), "{text}");
}

#[test]
fn an_arm_stays_however_late_its_value_comes() {
    let cases: &[(&str, &[&str])] = &[
        (
            "g n = if n == 0 then Right 0 else g (n - 1) >>= \\k -> if k > 3 then Left k else Right (k + 1)\n\
             f n = either negate id (g n)",
            &["map f [0 .. 7]"],
        ),
        (
            "g n x = if n == 0 then [x .. 3] else g (n - 1) (if n == 5 then x + 0.5 else x)\nf n = g n 1",
            &["f 1", "f 6"],
        ),
        (
            "g n = if n == 0 then Just 1 else if n == 9 then [2] else g (n - 1) >>= \\k -> return (k + n)\nf n = g n",
            &["f 3", "f 11"],
        ),
        ("g n = if n == 0 then Nothing else g (n - 1)\nf n = case g n of Just x -> x", &["f 2"]),
        (
            "f n = let { a = Just b; b = if n > 0 then a else Nothing } in \\k -> k (maybe 0 length a)",
            &["f 1 id", "f 0 id"],
        ),
    ];
    for (source, expressions) in cases {
        check(|| session(source), "f", expressions);
    }
}

#[test]
fn the_first_lap_of_a_loop_is_not_printed_twice() {
    let source = "f n = go 0 0 where go !i !s = if i < n then go (i + 1) (s + i * 7) else s";
    let text = check(|| session(source), "f", &["f 0", "f 1", "f 10"]);
    assert_eq!(text.matches('7').count(), 1, "{text}");
}

#[test]
fn interpreters_with_top_level_helpers_are_short() {
    for case in ["direct-style", "free-monad", "higher-order", "map-store", "nested-loops", "tagged-values"] {
        let text = check_file(&format!("programs/interpreters/{case}.lz"), "result", &["map result [0, 1, 6]"]);
        assert!(text.lines().count() < 40 && !text.contains("data "), "{case}:\n{text}");
    }
}

#[test]
fn a_comprehension_over_ranges_is_nested_loops() {
    let source = "f n = length [() | a <- [1 .. n], b <- [a .. 9], (a + b) `mod` 3 == 0]";
    let text = check(|| session(source), "f", &["f 0", "f 12", "f 'x'"]);
    assert!(text.lines().count() < 60 && !text.contains("()") && !text.contains("integersFromTo"), "{text}");
}

#[test]
fn nothing_follows_a_constant_that_can_only_fail() {
    let source = "bad = error \"no\"\nslow = length [1 .. 5000000]\n\
                  f x = if x > 0 then bad * 111 else if x < 0 then slow * 222 else 0";
    let text = check(|| session(source), "f", &["f 1", "f 0", "f (-1)"]);
    assert!(!text.contains("111") && text.contains("222"), "{text}");
}

#[test]
fn a_copy_of_a_library_function_does_not_hide_it() {
    check(|| session("f xs = map (+ 1) (filter odd xs)"), "f", &["map f [[1, 2], filter (> 2) [1 .. 5]]"]);
}

#[test]
fn a_deep_nest_is_printed_in_linear_space() {
    let link = |at: usize| {
        format!("f{at} _ [] = {at}\nf{at} n (x : xs) = let {{ !a = n + x; b = a * a }} in f{} (b - b + a) xs\n", at + 1)
    };
    let source = String::from_iter((0..300).map(link)) + "f300 n _ = n";
    let text = check(|| session(&source), "f0", &["f0 0 [1 .. 20]", "f0 0 [1 .. 250]", "f0 0 [1 ..]"]);
    assert_has(&text, &["let { ", " of {\n"]);
    assert!(text.lines().all(|line| line.len() - line.trim_start().len() < 110), "{text}");
}

#[test]
fn a_machine_with_continuations_as_data_is_a_loop() {
    let source = "\
data Term = Number Int | Name Char | Minus Term Term | Times Term Term | IfZero Term Term Term | Again Term Term
data Frame = Second (Int -> Int -> Int) Term | Combine (Int -> Int -> Int) Int | Choose Term Term | Count Term | Enter Int
down t env ks = case t of
  Number n -> up n env ks
  Name x -> case lookup x env of Just n -> up n env ks
  Minus a b -> down a env (Second (-) b : ks)
  Times a b -> down a env (Second (*) b : ks)
  IfZero c a b -> down c env (Choose a b : ks)
  Again a b -> down a env (Count b : ks)
up !n _ [] = n
up n env (k : ks) = case k of
  Second op b -> down b env (Combine op n : ks)
  Combine op m -> up (op m n) env ks
  Choose a b -> down (if n == 0 then a else b) env ks
  Count b -> down b env (Enter n : ks)
  Enter m -> down body [('i', m), ('p', n)] ks
body = IfZero (Name 'i') (Name 'p') (Again (Minus (Name 'i') (Number 1)) (Times (Name 'p') (Name 'i')))
f n = down (Again (Number n) (Number 1)) [] []";
    let text = check(|| session(source), "f", &["map f [0, 1, 2, 25]", "f 'x'"]);
    assert!(text.lines().count() < 20 && !text.contains("data "), "{text}");
}

#[test]
fn stacked_handlers_of_effects_are_a_loop() {
    let source = "\
data Request = Next | Emit Int
data Process = Stop | Ask Request (Int -> Process)
numbered !_ Stop = Stop
numbered n (Ask Next k) = numbered (n + 1) (k n)
numbered n (Ask other k) = Ask other (numbered n . k)
total !sum Stop = sum
total sum (Ask (Emit x) k) = total (sum + x) (k 0)
squares top = Ask Next (\\n -> if n > top then Stop else Ask (Emit (n * n)) (\\_ -> squares top))
f top = total 0 (numbered 1 (squares top))";
    let text = check(|| session(source), "f", &["map f [0, 1, 2, 100]", "f 'x'"]);
    assert!(text.lines().count() < 20 && !text.contains("data "), "{text}");
}

#[test]
fn continuations_that_grow_stop_within_the_budget() {
    let source = "\
data Term = Number Int | Input | Less1 Term | Plus Term Term | IfBelow Term Int Term Term | Self Term
eval t x k = case t of
  Number n -> k n
  Input -> k (head x)
  Less1 a -> eval a x (\\v -> k $! v - 1)
  Plus a b -> eval a x (\\v -> eval b x (\\w -> k $! v + w))
  IfBelow a n b c -> eval a x (\\v -> if v < n then eval b x k else eval c x k)
  Self a -> eval a x (\\v -> eval body [v] k)
body = IfBelow Input 1 (Number 0) (Plus (Self (Less1 Input)) (IfBelow Input 9 (Number 1) Input))
f n = eval body [n] id";
    let lines = check(|| session(source), "f", &["map f [0, 1, 12, 3000]"]).lines().count();
    assert!(lines < 10_000, "{lines} lines");
}
