//! Long and deep source neither overflows the stack nor grows out of proportion.

use super::{core_of, directory, error_of};
use crate::lang::Program;

#[test]
fn long_source_loads() {
    let numbered = |line: fn(usize) -> String| (0..10_000).map(line).collect::<String>();
    for source in [
        format!("f = [{}1]", "1, ".repeat(100_000)),
        format!("f \"{0}\" = \"{0}\"", "a".repeat(10_000)),
        format!("f = do\n{}  f", " \x20x <- f\n  print x\n".repeat(5_000)),
        format!("f x = {}x", "x + ".repeat(10_000)),
        format!("f x = {}x", "x : ".repeat(10_000)),
        format!("f x = if {}x then 1 else f 2", "f x && ".repeat(10_000)),
        format!("f x = {}0", "if f x then 1 else ".repeat(10_000)),
        numbered(|n| format!("f {n} = {n}\n")),
        format!("f x0 = x10000 where\n{}", numbered(|n| format!("  x{} = x{n} * x{n}\n", n + 1))),
    ] {
        let size = core_of(&source).len();
        assert!((10_000..100 * source.len()).contains(&size), "{size} from {}", &source[..40]);
    }
}

#[test]
fn nesting_has_a_limit() {
    let nested = |depth| format!("f = {}1{}", "(".repeat(depth), ")".repeat(depth));
    assert_eq!(core_of(&nested(1000)), "1");
    let message = error_of(&nested(1001));
    assert!(
        message.contains("the limit is 1000") && message.contains("test.lz:1:") && message.len() < 400,
        "{message}"
    );
}

#[test]
fn lambda_terms_have_no_nesting_limit() {
    let term = format!("{}x{}", "\\x.x (".repeat(10_000), ")".repeat(10_000));
    let files = directory(&[("deep.lam", term.as_bytes())]);
    let terms = Program::new().unwrap().lambda_terms(&files.path().join("deep.lam"), false).unwrap();
    assert!(matches!(&terms[..], [only] if only.free.is_empty()));
}
