//! A specialized function holds only what it can still reach.

use crate::measure::session;
use lsm::{Session, Sharing, Value};

const STREAMS: &str = "
data Nat = Zero | Succ Nat
cons x xs n = case n of { Zero -> x; Succ m -> xs m }
tail s = \\n -> s (Succ n)
zeros n = 0
stream first = tail (cons first (cons 2 zeros))
";

const LARGE_BYTES: usize = 400_000;

fn call(session: &mut Session, function: &Value, args: &[&str]) -> String {
    let args: Vec<_> = args.iter().map(|arg| session.expression(arg).unwrap()).collect();
    let result = session.apply(function, &args).unwrap();
    session.show(&result).unwrap()
}

/// The bytes freed by using `tail (cons large (cons 2 zeros))`, which stays alive and correct.
fn freed_by_use(sharing: Sharing) -> usize {
    let mut session = session(STREAMS, sharing);
    let stream = {
        let (make, large) = (session.get("stream").unwrap(), session.string(&"x".repeat(LARGE_BYTES / 8)));
        session.apply(&make, &[large]).unwrap()
    };
    let before = session.live_bytes();
    assert!(before > LARGE_BYTES, "only {before} bytes are live");
    for _ in 0..5 {
        assert_eq!(call(&mut session, &stream, &["Zero"]), "2");
    }
    let after = session.live_bytes();
    assert_eq!(call(&mut session, &stream, &["Succ Zero"]), "0");
    before.saturating_sub(after)
}

#[test]
fn the_tail_of_a_stream_forgets_its_head() {
    let freed = freed_by_use(Sharing::Bounded);
    assert!(freed > LARGE_BYTES, "only {freed} bytes were freed");
}

#[test]
fn call_by_need_keeps_the_head() {
    let freed = freed_by_use(Sharing::Lazy);
    assert!(freed < LARGE_BYTES / 10, "{freed} bytes were freed");
}

#[test]
fn fix_stays_the_same_size() {
    let source = "
fix f = f (fix f)
count = fix (\\go n total -> if n == 0 then total else total `seq` go (n - 1) (total + 1))
";
    let mut session = session(source, Sharing::Bounded);
    let count = session.get("count").unwrap();
    let [early, late] = ["10000", "1000000"].map(|steps| {
        for _ in 0..3 {
            assert_eq!(call(&mut session, &count, &[steps, "0"]), steps);
        }
        session.live_bytes()
    });
    assert!(late <= early + early / 10, "{early} bytes after short runs, {late} after long ones");
}
