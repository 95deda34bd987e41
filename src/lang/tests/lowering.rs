//! Layout, lexing, modules, and the shape of the core that comes out.

use super::{core_of, directory, outline};
use crate::lang::{Input, Program};

#[test]
fn layout_means_the_same_as_braces() {
    for (laid_out, braced) in [
        ("f = let a = 1\n        b = 2\n    in (a, b)", "f = let { a = 1; b = 2 } in (a, b)"),
        ("f x = (case x of [] -> 1; _ -> 2, 3)", "f x = (case x of { [] -> 1; _ -> 2 }, 3)"),
        ("f = do\n  a\n  a\n  where a = print 1", "f = do { a; a } where { a = print 1 }"),
        ("f c = do\n  if c\n  then f 1\n  else f 2\n  f 3", "f c = do { if c then f 1 else f 2; f 3 }"),
        ("f x = [y | let y = x, y]", "f x = [y | let { y = x }, y]"),
        ("f = g where\ng = 1", "{ f = g where {}; g = 1 }"),
        ("\u{feff}f = do\r\n\tf\r\n        f\r\n", "f = do { f; f }"),
        ("f a = if | a -> if | f 1 -> 1\n         | f 2 -> 2", "f a = if | a -> (if | f 1 -> 1) | f 2 -> 2"),
        ("f = do\n  f\n  f\n  `f` 1", "f = do { f; f } `f` 1"),
    ] {
        assert_eq!(core_of(laid_out), core_of(braced), "{laid_out}");
    }
}

#[test]
fn literals() {
    assert_eq!(core_of("f = [0xFf, 0o17, 0b11, 1_000, 1e3, 2.5e-1, -3]"), "(list 255 15 3 1000 1000.0 0.25 -3)");
    assert_eq!(core_of("f = \"\\SOH\\SO\\&H\\^A\\65\\x42\\o103\\  \n \\!\""), "\"\\u{1}\\u{e}H\\u{1}ABC!\"");
}

#[test]
fn the_core_has_no_needless_thunks() {
    for (source, expected) in [
        ("f x y = negate $ x + y * 2", "fn x y -> (Negate (Add x (Mul y 2)))"),
        ("f x = \\y -> x", "fn x -> fn y -> x"),
        ("f x = let y = f x in \\z -> y", "fn x -> let y = (call f x) in fn z -> y"),
        ("f x = let y = f x in y `seq` Just y", "fn x -> case (call f x) {y -> (Just y)}"),
        ("f x | x = 1 | otherwise = 2", "fn x -> case x {True -> 1} {False -> 2}"),
        ("f [] = 0\nf (x : _) = x", "fn a -> case a {[] -> 0} {: x a -> x}"),
        (
            "f (Just 1) = f\nf _ = f 0",
            "fn a -> join (call f 0) in case a {Just a -> case (Eq a 1) {True -> f} {False -> jump}} {a -> jump}",
        ),
        (
            "f a b = if a && b then 1 else f b",
            "fn a b -> join (call f b) in case a {True -> case b {True -> 1} {False -> jump}} {False -> jump}",
        ),
        ("f a b = case (a, b) of { ([], _) -> 1; (_, []) -> 2 }", "fn a b -> case a {[] -> 1} {a -> case b {[] -> 2}}"),
        ("f = a where { a = 1 : b; b = 2 : b }", "rec b = (: 2 b) in (: 1 b)"),
        ("f = 1 +++ 2 +++ 3 where { infixr 5 +++; (+++) = f }", "(call f 1 (call f 2 3))"),
        ("data P = P !Int Int\nf x = P (f x) x", "fn x -> case (call f x) {v -> (P v x)}"),
        ("newtype N = N Int\nf (N x) = Just x", "fn a -> (Just case a {N x -> x})"),
        ("data A = C\ndata B = C Int\nf C = C 1", "fn a -> case a {C -> (C 1)}"),
        ("data R = R { p, q :: Int }\nf R {..} = R { p = q, .. }", "fn a -> case a {R p q -> (R q q)}"),
        ("data T a where\n  K :: Show a => a -> [a] -> T a\nf = K", "fn x x -> (K x x)"),
    ] {
        assert_eq!(core_of(source), expected);
    }
}

#[test]
fn rules_are_recorded() {
    let mut program = Program::new().unwrap();
    let before = program.core.rules.len();
    let source = "{-# RULES\n\"a\" [1] forall f g (xs :: [a]). map f (map g xs) = map (f . g) xs\n\
                  \"b\" forall x. reverse [x] = [x]\n #-}";
    let scope = program.load_source("test.lz", source).unwrap();
    let rules: Vec<_> = program.core.rules[before..].iter().map(|it| (&*it.name, it.arity, Some(it.head))).collect();
    assert_eq!(rules, [("a", 3, scope.global("map")), ("b", 1, scope.global("reverse"))]);
}

#[test]
fn loading_a_file_again_rereads_its_imports() {
    let files = directory(&[("main.lz", b"import qualified A as B"), ("A.lz", b"module A (x) where\nx = 1\ny = 2")]);
    let mut program = Program::new().unwrap();
    for expected in ["1", "3"] {
        let scope = program.load_file(&files.path().join("main.lz")).unwrap();
        assert_eq!(outline(&program.core, program.core.globals[scope.global("B.x").unwrap().index()].body), expected);
        assert_eq!((scope.global("x"), scope.global("B.y")), (None, None));
        std::fs::write(files.path().join("A.lz"), "x = 3").unwrap();
    }
}

#[test]
fn a_scope_can_be_extended_after_an_error() {
    let mut program = Program::new().unwrap();
    let first = program.default_scope(crate::lang::Dialect::Untyped).unwrap();
    assert!(program.extend(&first, "input", "sort = missing").is_err());
    let second = program.extend(&first, "input", "sort = 1").unwrap();
    assert_ne!(first.global("sort").unwrap(), second.global("sort").unwrap());
    assert!(program.expression(&second, "input", "toUpper 'a'", crate::lang::Purpose::Value).is_ok());
    let is_declaration = |text| Input::of(text).is_declarations;
    assert!(["x = 1", "import Data.Map", "data T = A", "f x = (1", "class C a"].into_iter().all(is_declaration));
    assert!(!["x == 1", "let x = 1 in x", "1 :: Int", "f (1"].into_iter().any(is_declaration));
}

#[test]
fn lambda_terms() {
    let files = directory(&[("t.lam", "-- two terms\n\\x.λy x z\n\nlet a = a; b = a; in b\n".as_bytes())]);
    let mut program = Program::new().unwrap();
    let terms = program.lambda_terms(&files.path().join("t.lam"), true).unwrap();
    let bodies = terms.iter().map(|term| outline(&program.core, program.core.globals[term.global.index()].body));
    assert_eq!(bodies.collect::<Vec<_>>(), ["fn z -> fn x y -> (call x z)", "rec a = a in let b = a in b"]);
    assert_eq!(terms[0].free, ["z".into()]);
}
