//! Runs a program in the interpreter and as machine code, and compares the outcomes.

use lsm::{Error, Options, Session, Sharing};

pub fn options(sharing: Sharing, compile_after: u32) -> Options {
    let mut options = Options::default();
    options.sharing = sharing;
    (options.tuning.compile_after, options.tuning.spends_eagerly) = (compile_after, true);
    options
}

pub fn interpreted() -> Options {
    let mut options = options(Sharing::Lazy, 0);
    options.jit = false;
    options
}

/// Compiling before anything has run, and after a little has, with and without specialization, and by Cranelift.
pub fn compiled() -> impl Iterator<Item = Options> {
    let mut portable = options(Sharing::Lazy, 3);
    portable.tuning.portable_code = true;
    [(Sharing::Lazy, 0), (Sharing::Lazy, 16), (Sharing::Bounded, 0), (Sharing::Bounded, 16)]
        .into_iter()
        .map(|(sharing, after)| options(sharing, after))
        .chain([portable])
}

pub fn load(source: &str, options: Options) -> Session {
    let mut session = Session::from_source("test.lz", source, options).unwrap();
    session.retain_definitions();
    session
}

pub fn show(session: &mut Session, expression: &str) -> Result<String, Error> {
    session.expression(expression).and_then(|value| session.show(&value))
}

/// The value or the message, which must be the same however the program is run.
pub fn agreed_under(settings: impl Iterator<Item = Options>, source: &str, expression: &str) -> String {
    let outcome = |session: &mut Session| show(session, expression).unwrap_or_else(|error| error.to_string());
    let expected = outcome(&mut load(source, interpreted()));
    for options in settings {
        let mut session = load(source, options.clone());
        assert_eq!(outcome(&mut session), expected, "{expression} under {options:?}");
        assert!(session.stats().compiled_versions > 0, "{expression} compiled nothing under {options:?}");
    }
    expected
}

pub fn agreed(source: &str, expression: &str) -> String {
    agreed_under(compiled(), source, expression)
}

pub const SUM: &str = "total step n acc = if n == 0 then acc else total step (n - 1) $! acc + step";

pub const OPERANDS: &str = "
import Data.Bits
import Data.Char
small = [-1009, -8, -7, -2, -1, 0, 1, 2, 3, 7, 8, 1008, 1009]
edges = [s * (2 ^ e + d) | e <- [31, 32, 61, 62], d <- [-1, 0, 1], s <- [1, -1]]
integers = small ++ small ++ edges
numbers = small ++ [0.0, -0.5, 0.5, 1.5, 2.5, -2.5, 1e18, 4.7e18, -1e30] ++ small
pairs f xs = [f a b | a <- xs, b <- xs]
";
