//! Bad source gets a message that names the place and the cause.

use super::{directory, error_of};
use crate::lang::Program;

#[test]
fn each_error_names_its_place_and_cause() {
    for (source, place, cause) in [
        ("a = 1\nf = (1 + ]", "2:10", "expected an expression, found `]`"),
        ("f = (1\ng = 2", "1:6", "not indented enough"),
        ("f = [1,", "1:7", "the input ends here"),
        ("f = \"abc\ng = 1", "1:5", "never closed"),
        ("f = 1 {- {- -}", "1:7", "never closed"),
        ("f = '\\q'", "1:6", "unknown escape"),
        ("f = “a”", "1:5", "plain quotes"),
        ("f = do\n  x <- f", "2:3", "must end with an expression"),
        ("instance Show T", "1:1", "not supported"),
        ("f (g -> x) = x", "1:6", "not supported"),
        ("f = lenght", "1:5", "did you mean `length`?"),
        ("f value = valeu", "1:11", "did you mean `value`?"),
        ("f = sortBy", "1:5", "imported from Data.List"),
        ("f = M.x", "1:5", "no module is imported as `M`"),
        ("import Data.Lst", "1:8", "did you mean `Data.List`?"),
        ("import Data.List (srot)", "1:19", "does not export `srot`"),
        ("import Data.Map\nimport Data.Set\nf = empty", "3:5", "ambiguous"),
        ("f = 1\ng = 2\nf = 3", "3:1", "defined more than once"),
        ("f 1 = 1\nf 1 2 = 2", "2:1", "has 2 arguments, but the first has 1"),
        ("f :: Int", "1:1", "no definition"),
        ("f x x = 1", "1:5", "bound twice"),
        ("f (Just a b) = 1", "1:4", "has 1 field, but this pattern gives it 2"),
        ("f (g x) = 1", "1:4", "not a valid pattern"),
        ("f = _", "1:5", "is a pattern"),
        ("f = 1 == 2 == 3", "1:12", "cannot mix"),
        ("f = 1 * - 2", "1:9", "cannot mix"),
        ("data A = C\ndata B = C Int Int\nf = C 1", "3:5", "ambiguous"),
        ("data R = R { a :: Int }\nf = R { b = 1 }", "2:9", "no field `b`"),
        ("{-# RULES \"r\" forall x y. id x = y #-}", "1:24", "does not occur"),
        ("f = prim'Add 1 2", "1:5", "unknown name"),
    ] {
        let message = error_of(source);
        assert!(message.contains(&format!("test.lz:{place}\n")) && message.contains(cause), "{source}\n{message}");
    }
}

#[test]
fn bad_files_are_refused() {
    let files = directory(&[
        ("latin.lz", b"a = 1\nb = '\xe9'"),
        ("wide.lz", b"\xff\xfea\0"),
        ("A.lz", b"import B"),
        ("B.lz", b"import A"),
    ]);
    let mut program = Program::new().unwrap();
    for (name, cause) in [
        ("latin.lz", "latin.lz:2: this line is not UTF-8"),
        ("wide.lz", "UTF-16"),
        ("A.lz", "B imports A imports B"),
        ("absent.lz", "cannot read"),
    ] {
        let error = program.load_file(&files.path().join(name)).unwrap_err();
        assert!(error.message.contains(cause), "{}", error.message);
    }
}

#[test]
fn a_program_cut_short_anywhere_loads_or_is_refused_with_a_place() {
    let source = "module M (f, T(..)) where\nimport Data.List as L hiding (sort)\ninfixl 5 :+\n\
                  data T a = !a :+ a | R { é :: [a] } deriving (Eq)\n{-# RULES \"r\" forall x. f x = x #-}\n\
                  f :: (Eq a) => a -> T a\nf t@(~a :+ -1) | Just b <- a, b = t { é = \"λ\\n\" }\n\
                  \x20 where (p, !q) = do { x <- [0x1, 2.5e1 ..]; [(`f` y) | y <- x, let z = '\\'' ] }\n";
    let mut program = Program::new().unwrap();
    for (end, _) in source.char_indices() {
        if let Err(error) = program.load_source("test.lz", &source[..end]) {
            assert!(program.sources.render(&error).contains("test.lz:"), "{error:?}");
        }
    }
    program.load_source("test.lz", source).unwrap();
}
