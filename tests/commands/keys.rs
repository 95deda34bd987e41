//! Interactive behaviors, with keys from a file or through the sampler.

use crate::command::{Run, assert_has, lsm, write};
use lsm::{Options, Part, Session};

const INVADERS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/programs/frp/invaders");
const IMPORTS: &str = "import FRP\nimport FRP.Event (Interactive (..))\nimport qualified FRP.Event as E\n";

fn replay(main: &str, keys: &str, flags: &[&str]) -> Run {
    write("b.lz", &format!("{IMPORTS}main = {main}\n"));
    write("b.keys", keys);
    lsm(&[&["sample", "b.lz", "--keys", "b.keys", "--dt", "0.1", "--frames", "5"], flags].concat())
}

const ECHO: &str = "Interactive (lift1 unwords)";

#[test]
fn a_key_occurs_in_the_first_step_that_reaches_its_time() {
    let keys = "0.3 up é -- a comment\n\n0 a\n0.25 space -\n9 z\n";
    let wanted = "time,value\n0.0,\n0.1,a\n0.2,\n0.3,space - up é\n0.4,\n";
    for flags in [&[][..], &["--no-jit"], &["--sharing", "lazy"], &["--sharing", "complete"]] {
        assert_eq!(replay(ECHO, keys, flags).output(), wanted);
    }
    assert_eq!(replay(ECHO, &format!("\u{feff}{}", keys.replace('\n', "\r\n")), &[]).output(), wanted);
}

#[test]
fn a_step_may_have_any_number_of_keys() {
    let keys = format!("0.1{}\n0.2 a", " left".repeat(5_000));
    let rows = replay("Interactive (lift1 length)", &keys, &[]).output();
    assert_eq!(rows, "time,value\n0.0,0\n0.1,5000\n0.2,1\n0.3,0\n0.4,0\n");
}

#[test]
fn without_a_terminal_or_a_file_no_key_is_pressed() {
    write("b.lz", &format!("{IMPORTS}main = Interactive (lift1 show)\n"));
    assert_eq!(lsm(&["sample", "b.lz", "--animate", "--dt", "0.001"]).output(), "[]\n".repeat(300));
}

#[test]
fn mistakes_are_named() {
    replay(ECHO, "0 a\nsoon b\n", &[]).assert_fails(1, &["b.keys:2", "expected a time", "soon"]);
    replay(ECHO, "-1 a\n", &[]).assert_fails(1, &["b.keys:1", "expected a time"]);
    replay(ECHO, "1 lfet\n", &[]).assert_fails(1, &["b.keys:1", "lfet", "left"]);
    lsm(&["sample", "b.lz", "--keys", "absent.keys"]).assert_fails(1, &["cannot read absent.keys"]);
    replay("time", "", &[]).assert_fails(1, &["--keys needs an `Interactive` behavior"]);
    replay("Interactive (const 3)", "", &[]).assert_fails(1, &["not a behavior", "b.lz:4"]);
    replay("Interactive (later 1.0)", "", &[]).assert_fails(1, &["looks ahead"]);
    replay("E.every 0", "", &[]).assert_fails(1, &["must be positive", "b.lz:4"]);
}

#[test]
fn the_recorded_game_is_scored_lost_and_started_again() {
    let (program, keys) = (format!("{INVADERS}.lz"), format!("{INVADERS}.keys"));
    let rows = lsm(&["sample", &program, "--keys", &keys, "--frames", "600"]).output();
    let mut captions: Vec<_> = rows.lines().filter(|line| line.starts_with("score")).collect();
    captions.dedup();
    let scores: Vec<_> = captions.iter().map(|caption| caption.split(' ').nth(1).unwrap()).collect();
    assert_eq!(scores, ["0", "1", "2", "3", "3", "0"]);
    assert_has(captions[4], &["landed"]);
}

/// The most live bytes in each of several rounds of the same keys.
fn live_by_round(mut session: Session, keys: &[&str]) -> Vec<usize> {
    let mut sampler = session.sampler("main", 0.05).unwrap();
    assert!(sampler.is_interactive());
    let mut live_after = |key: &&str| {
        sampler.press(key);
        for _ in 0..20 {
            assert!(matches!(sampler.next_frame(&mut session).unwrap()[..], [Part::Text(_)]));
        }
        session.live_bytes()
    };
    (0..10).map(|_| keys.iter().cycle().take(50).map(&mut live_after).max().unwrap()).collect()
}

#[test]
fn neither_a_game_nor_unread_keys_keep_the_past() {
    let game = Session::load(format!("{INVADERS}.lz"), Options::default());
    let deaf =
        Session::from_source("b.lz", &format!("{IMPORTS}main = Interactive (\\_ _ -> \"\")"), Options::default());
    for session in [game, deaf] {
        let live = live_by_round(session.unwrap(), &["enter", "left", "space", "space", "right", "space", "left"]);
        assert!(live[9] <= live[4] + live[4] / 10, "{live:?}");
    }
}
