//! Errors, collections, limits and interrupts.

use crate::agreement::{agreed, agreed_under, compiled, interpreted, load, options, show};
use lsm::{Error, Sharing};
use std::sync::atomic::Ordering;
use std::time::Duration;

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
