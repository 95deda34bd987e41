//! The commands on Haskell files, and where the two dialects meet.

use crate::command::{assert_has, directory, lsm, lsm_with_input, take, write};

const POWER: &str = "\
power :: Num a => Int -> a -> a
power 0 _ = 1
power n x = x * power (n - 1) x

cube :: Double -> Double
cube = power 3

main :: IO ()
main = print (sum (map cube [1 .. 20000]))
";

#[test]
fn check_runs_nothing() {
    write("p.hs", "main = putStrLn \"ran\"\n");
    assert_eq!(lsm(&["check", "p.hs"]).output(), "");
}

#[test]
fn several_type_errors_come_at_once_and_nothing_runs() {
    write("p.hs", "a :: Int\na = 'x'\nb :: Bool\nb = \"y\"\nmain = putStrLn \"ran\"\n");
    let run = lsm(&["eval", "p.hs"]);
    run.assert_fails(1, &["expected `Int`, but found `Char`", "p.hs:2:5", "expected `Bool`", "p.hs:4:5"]);
    assert_eq!(run.out, "");
}

#[test]
fn each_dialect_points_to_the_other() {
    write("p.hs", "main = print [1, 'a', True]\n");
    lsm(&["eval", "p.hs"]).assert_fails(1, &["the ending .lz"]);
    write("p.lz", "class C a\nmain = print 1\n");
    lsm(&["eval", "p.lz"]).assert_fails(1, &["the ending .hs"]);
}

#[test]
fn what_is_not_supported_is_refused_by_name() {
    for (text, name) in [
        ("{-# LANGUAGE TemplateHaskell #-}", "TemplateHaskell"),
        ("{-# LANGUAGE DataKinds #-}", "DataKinds"),
        ("{-# LANGUAGE MagicHash #-}", "MagicHash"),
        ("{-# LANGUAGE CPP #-}\n#if 0\n#endif", "CPP"),
        ("type family F a", "type families"),
        ("foreign import ccall \"sin\" s :: Double -> Double", "foreign"),
        ("import GHC.Generics", "generics"),
        ("import Control.Concurrent", "threads"),
    ] {
        write("p.hs", &format!("{text}\nmain = print 1\n"));
        lsm(&["check", "p.hs"]).assert_fails(1, &[name, "not supported"]);
    }
}

#[test]
fn endless_searches_and_huge_types_are_refused() {
    write("p.hs", "class C a where c :: a -> Int\ninstance C [[a]] => C [a] where c _ = 1\nmain = print (c \"\")\n");
    lsm(&["check", "p.hs"]).assert_fails(1, &["does not end"]);
    let doublings = String::from_iter((1..7).map(|n| format!("f{n} x = f{0} (f{0} x)\n", n - 1)));
    write("p.hs", &format!("f0 x = (x, x)\n{doublings}main = f6 () `seq` print 1\n"));
    lsm(&["check", "p.hs"]).assert_fails(1, &["past the limit"]);
}

#[test]
fn a_file_means_the_same_however_it_is_saved() {
    write("p.hs", "\u{feff}main :: IO ()\r\nmain = do\r\n\tprint (1 :: Double)\r\n        print \"\"\r\n");
    write("Q.LHS", "\u{feff}> main = do\r\n>\tprint (1 :: Double)\r\n>\tprint \"\"\r\n\r\nProse.\r\n");
    for file in ["p.hs", "Q.LHS"] {
        assert_eq!(lsm(&["eval", file]).output(), "1.0\n\"\"\n");
    }
}

#[test]
fn untyped_code_imports_what_has_no_class() {
    std::fs::create_dir_all(directory().join("lib")).unwrap();
    write("lib/Power.hs", &format!("module Power where\n{POWER}"));
    write("p.lz", "import Power\nmain = print (cube 2.0)\n");
    lsm(&["eval", "p.lz"]).assert_fails(1, &["unknown module `Power`"]);
    assert_eq!(lsm(&["eval", "-i", "lib", "p.lz"]).output(), "8.0\n");
    lsm(&["eval", "-i", "lib", "p.lz", "-e", "power 2 3"]).assert_fails(1, &["`power` has a class in its type"]);
}

#[test]
fn untyped_code_has_the_other_containers() {
    let imports = "import qualified Data.IntMap as M\nimport qualified Data.Sequence as S\nimport Data.Foldable\n";
    write(
        "p.lz",
        &format!("{imports}main = print (M.toList (M.fromList [(2, 3), (1, 4)]), toList (S.singleton 1 S.|> 2))\n"),
    );
    assert_eq!(lsm(&["eval", "p.lz"]).output(), "([(1,4),(2,3)],[1,2])\n");
}

#[test]
fn a_residual_has_no_dictionaries() {
    write("p.hs", POWER);
    assert_eq!(lsm(&["specialize", "p.hs", "cube"]).output(), "cube x = x * (x * (x * 1.0))\n");
    assert_has(&lsm(&["specialize", "p.hs", "cube", "--emit", "c"]).output(), &["double cube(double x)"]);
}

#[test]
fn reports_name_the_source() {
    write("p.hs", POWER);
    assert_has(&lsm(&["eval", "--explain", "p.hs"]).err, &["ran specialized"]);
    lsm(&["eval", "--sharing", "lazy", "--profile", "out", "p.hs"]).output();
    assert_has(&take("out"), &["power (p.hs:2)"]);
}

#[test]
fn a_typed_behavior_is_sampled() {
    write("p.hs", "import FRP\nramp :: Behavior Double\nramp = integral 0 (pure 2)\n");
    let csv = lsm(&["sample", "p.hs", "ramp", "--dt", "0.5", "--frames", "3"]).output();
    assert_eq!(csv, "time,value\n0.0,0.0\n0.5,1.0\n1.0,2.0\n");
}

#[test]
fn the_prompt_knows_types() {
    let input = "data T = A | B deriving Show\nf x = (x, A)\n:type f\nf 1.5\n:info T\nf 1 + 1\n[]\n";
    let run = lsm_with_input(&["repl", "--typed"], input);
    assert_has(&run.out, &["f :: a -> (a, T)\n(1.5,A)\n", "instance Show T", "[]\n"]);
    assert_has(&run.err, &["there is no instance `Num ("]);
}
