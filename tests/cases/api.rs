//! The library, as a Rust program uses it.

use crate::command::{assert_says, directory, take};
use lsm::{Data, Error, Options, Session, Value};
use std::fs::File;
use std::sync::atomic::Ordering;

const SOURCE: &str = "
data Shape = Circle Double | Box Double Double
area (Circle r) = 3 * r * r
area (Box w h) = w * h
share n = 1000 `div` n
spin n = n `seq` spin (n + 1)
broken = 1 + error \"no value\"
";

fn session() -> Session {
    Session::from_source("shapes.lz", SOURCE, Options::default()).unwrap()
}

fn call(session: &mut Session, function: &str, args: &[Value]) -> Result<String, Error> {
    let function = session.expression(function)?;
    let result = session.apply(&function, args)?;
    session.show(&result)
}

#[test]
fn haskell_is_checked_and_called() {
    let source = "half :: Double -> Double\nhalf x = x / 2\ntwice x = x + x";
    let mut session = Session::from_source("half.hs", source, Options::default()).unwrap();
    let three = session.double(3.0);
    assert_eq!(call(&mut session, "half . twice . half", &[three]).unwrap(), "1.5");
    assert_eq!(session.type_of("twice").unwrap(), "Num a => a -> a");
    assert!(matches!(session.expression("half 'x'"), Err(Error::Source(text)) if text.contains("found `Char`")));
}

#[test]
fn values_go_in() {
    let mut session = session();
    let (huge, half, text) = (session.integer(i128::MAX), session.double(0.5), session.string("λx"));
    let list = session.list(&[half.clone(), half.clone()]);
    let shape = session.construct("Box", &[half.clone(), half]).unwrap();
    assert_eq!(call(&mut session, "(+ 1)", &[huge]).unwrap(), (1u128 << 127).to_string());
    assert_eq!(call(&mut session, "length", &[text]).unwrap(), "2");
    assert_eq!(call(&mut session, "sum", &[list]).unwrap(), "1.0");
    assert_eq!(call(&mut session, "area", &[shape]).unwrap(), "0.25");
}

#[test]
fn values_come_out_one_layer_at_a_time() {
    let mut session = session();
    let tuple = session.expression("(2 ^ 70, 'x', area, reverse \"olleh\", broken)").unwrap();
    let Ok(Data::Constructor(name, fields)) = session.force(&tuple) else { panic!("not a constructor") };
    assert_eq!(name, "(,,,,)");
    assert!(matches!(session.force(&fields[0]), Ok(Data::Integer(value)) if value == (1u128 << 70).into()));
    assert!(matches!(session.force(&fields[1]), Ok(Data::Char('x'))));
    assert!(matches!(session.force(&fields[2]), Ok(Data::Function)));
    assert_eq!(session.text(&fields[3]).unwrap(), "hello");
    assert!(matches!(session.force(&fields[4]), Err(Error::Runtime(_))));
}

#[test]
fn a_value_outlives_collections() {
    let mut session = session();
    let kept = session.string("kept");
    let size = session.integer(500_000);
    assert_eq!(call(&mut session, "\\n -> length (reverse [1 .. n])", &[size]).unwrap(), "500000");
    assert!(session.stats().collections > 0);
    assert_eq!(session.text(&kept).unwrap(), "kept");
}

#[test]
fn mistakes_in_source_are_errors() {
    let mut session = session();
    assert!(matches!(session.get("absent"), Err(Error::Source(text)) if text.contains("`absent`")));
    assert!(matches!(session.expression("1 +"), Err(Error::Source(_))));
    assert!(matches!(session.construct("Box", &[]), Err(Error::Source(text)) if text.contains("`Box`")));
    assert_eq!(call(&mut session, "share 8", &[]).unwrap(), "125");
}

#[test]
fn a_hot_function_works_after_it_fails() {
    let mut session = session();
    let share = session.get("share").unwrap();
    for divisor in (0..10_000).map(|call| (call + 1) % 1_000) {
        let arg = session.integer(divisor);
        match session.apply(&share, &[arg]) {
            Ok(result) => assert_eq!(session.show(&result).unwrap(), (1_000 / divisor).to_string()),
            Err(error) => {
                assert_eq!(divisor, 0);
                assert_says(&error.to_string(), &["shapes.lz:5", "zero"]);
            }
        }
    }
}

#[test]
fn a_value_that_failed_fails_the_same_way_again() {
    let mut session = session();
    let held = session.get("broken").unwrap();
    for _ in 0..2 {
        assert_says(&session.show(&held).unwrap_err().to_string(), &["no value", "shapes.lz:7"]);
        assert_says(&call(&mut session, "broken", &[]).unwrap_err().to_string(), &["no value"]);
    }
}

fn session_within(max_memory: usize) -> Session {
    let mut options = Options::default();
    options.max_memory = max_memory;
    Session::from_source("shapes.lz", SOURCE, options).unwrap()
}

#[test]
fn values_that_are_dropped_are_collected_with_no_evaluation() {
    let (mut session, text) = (session_within(16 << 20), "x".repeat(1_000));
    let kept = session.string("kept");
    (0..20_000).for_each(|_| drop(session.string(&text)));
    assert_eq!(session.text(&kept).unwrap(), "kept");
}

#[test]
fn a_value_past_the_memory_limit_fails_when_it_is_used() {
    let (mut session, text) = (session_within(4 << 20), "x".repeat(1_000));
    let held: Vec<_> = (0..20_000).map(|_| session.string(&text)).collect();
    assert!(session.live_bytes() < 6 << 20);
    let list = session.list(&held[19_999..]);
    assert!(matches!(session.text(&held[19_999]), Err(Error::Limit(_))));
    assert!(matches!(session.force(&list), Err(Error::Limit(_))));
    drop(held);
    let fresh = session.string(&text);
    assert_eq!(session.text(&fresh).unwrap(), text);
}

#[test]
fn limits_stop_one_evaluation_only() {
    let mut options = Options::default();
    options.max_steps = Some(100_000);
    let mut session = Session::from_source("shapes.lz", SOURCE, options).unwrap();
    assert!(matches!(call(&mut session, "spin 0", &[]), Err(Error::Limit(_))));
    assert_eq!(call(&mut session, "sum [1 .. 100]", &[]).unwrap(), "5050");
}

#[test]
fn another_thread_can_interrupt() {
    let mut session = session();
    let flag = session.interrupt_flag();
    let interrupter = std::thread::spawn(move || flag.store(true, Ordering::Relaxed));
    assert!(matches!(call(&mut session, "spin 0", &[]), Err(Error::Interrupted)));
    interrupter.join().unwrap();
    assert_eq!(call(&mut session, "share 8", &[]).unwrap(), "125");
}

#[test]
fn input_output_and_exit_belong_to_the_caller() {
    let source = "import System.Exit\nmain = getLine >>= putStrLn . reverse >> exitWith (ExitFailure 3)";
    let mut session = Session::from_source("echo.lz", source, Options::default()).unwrap();
    session.set_input(&b"stressed\n"[..]);
    session.set_output(File::create(directory().join("output")).unwrap());
    assert!(matches!(session.run_main(&[]), Err(Error::Exit(3))));
    assert_eq!(take("output"), "desserts\n");
}
