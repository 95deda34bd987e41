//! `lsm sample`, and the sampler behind it.

use crate::command::{Run, assert_has, lsm, take, write};
use lsm::{Options, Session};

fn sample(behavior: &str, flags: &[&str]) -> Run {
    write("b.lz", &format!("import FRP\nmain = {behavior}\nother = constant 7\n"));
    lsm(&[&["sample", "b.lz"], flags].concat())
}

#[test]
fn a_row_for_each_frame() {
    let rows = sample("integral 1.0 (constant 10.0)", &["--dt", "0.1", "--frames", "4"]).output();
    assert_eq!(rows, "time,value\n0.0,1.0\n0.1,2.0\n0.2,3.0\n0.3,4.0\n");
    assert_eq!(sample("time", &["other", "--frames", "1"]).output(), "time,value\n0.0,7\n");
}

#[test]
fn hot_frames_agree_in_every_tier() {
    let tiers = [&[][..], &["--no-jit"], &["--sharing", "lazy"], &["--sharing", "lazy", "--no-jit"]];
    let behavior = "integral 0.0 (lift1 (\\t -> sum [t * k | k <- [1 .. 100]]) time)";
    let rows = tiers.map(|flags| sample(behavior, &[&["--dt", "1", "--frames", "200"], flags].concat()).output());
    assert_eq!(rows[0].lines().count(), 201);
    assert!(rows.iter().all(|other| *other == rows[0]));
}

#[test]
fn tuples_are_flattened_and_text_stays_text() {
    let value = r#"constant ((-1, "a,\"b\"\n"), ("=1+1", ('@', "")), Just [1, 2], "-3")"#;
    let rows = sample(value, &["--frames", "1"]).output();
    let (header, row) = rows.split_once('\n').unwrap();
    assert_eq!(header, "time,value1,value2,value3,value4,value5,value6,value7");
    assert_eq!(row, "0.0,-1,\"a,\"\"b\"\"\n\",'=1+1,'@,,\"Just [1,2]\",'-3\n");
}

#[test]
fn a_program_may_declare_time_itself() {
    write("own.lz", "data Time = Zero | Next Double Time\nmain Zero = 0.0\nmain (Next dt t) = dt + main t\n");
    assert_eq!(lsm(&["sample", "own.lz", "--dt", "2", "--frames", "2"]).output(), "time,value\n0.0,0.0\n2.0,2.0\n");
}

#[test]
fn mistakes_are_named() {
    for dt in ["0", "-1", "nan", "inf", "soon"] {
        sample("time", &["--dt", dt]).assert_fails(2, &["--dt", "expected seconds"]);
    }
    sample("time", &["--frames", "0"]).assert_fails(2, &["--frames"]);
    sample("time", &["missing"]).assert_fails(1, &["does not define `missing`"]);
    sample("print 1", &[]).assert_fails(1, &["an IO action, not a behavior", "b.lz:2"]);
    sample("time", &["--animate"]).assert_fails(1, &["strings"]);
    sample("constant 'a'", &["--svg", "a.svg"]).assert_fails(1, &["a number"]);
    sample("time", &["--svg", "no/such.svg"]).assert_fails(1, &["no/such.svg"]);
    sample("lift1 (\\t -> if t > 0 then (1, 2) else 1) time", &[]).assert_fails(1, &["from 1 to 2"]);
    sample("constant (let p = (1, p) in p)", &[]).assert_fails(1, &["at most"]);
    sample("constant (let s = 'a' : s in s)", &["--max-memory", "4M"]).assert_fails(1, &["--max-memory"]);
}

#[test]
fn rows_before_a_failure_are_written() {
    let run = sample("lift1 (\\t -> if t > 1 then error \"late\" else t) time", &["--dt", "1"]);
    run.assert_fails(1, &["late", "b.lz:2"]);
    assert_eq!(run.out, "time,value\n0.0,0.0\n1.0,1.0\n");
}

#[test]
fn an_animation_is_its_pictures() {
    let pictures =
        sample("lift1 (\\t -> show (t > 0) ++ \"\\n-\") time", &["--animate", "--dt", "0.01", "--frames", "2"]);
    assert_eq!(pictures.output(), "False\n-\nTrue\n-\n");
}

#[test]
fn a_plot_keeps_its_title_as_text_and_copes_with_any_number() {
    for value in ["constant 3", "constant (0 / 0, 1 / 0)", "lift1 (\\t -> (1.0e308 * t, 1.0e-300 * t, 'a')) time"] {
        write("<a&b>.lz", &format!("import FRP\nmain = {value}\n"));
        for frames in ["1", "50"] {
            lsm(&["sample", "<a&b>.lz", "--svg", "plot.svg", "--frames", frames]).output();
            assert_has(&take("plot.svg"), &["<svg", "&lt;a&amp;b&gt;.lz: main", "</svg>"]);
        }
    }
}

#[test]
fn a_long_plot_is_thinned_but_keeps_its_peaks() {
    let spike = "lift1 (\\t -> if t == 12345 then 900 else sin t) time";
    sample(spike, &["--dt", "1", "--frames", "20000", "--svg", "plot.svg"]).output();
    let svg = take("plot.svg");
    assert_has(&svg, &["\n900\n"]);
    assert!(svg.len() < 60_000, "{} bytes", svg.len());
}

fn assert_constant_space(demo: &str) {
    let path = format!("{}/programs/frp/{demo}.lz", env!("CARGO_MANIFEST_DIR"));
    let mut session = Session::load(path, Options::default()).unwrap();
    let mut sampler = session.sampler("main", 0.02).unwrap();
    // What a demo holds depends on its phase, so this takes the most over a stretch of frames.
    let mut live_after = |frames: u32| {
        let mut most = 0;
        for left in (0..frames).rev() {
            let before = session.stats().reductions;
            sampler.next_frame(&mut session).unwrap();
            let taken = session.stats().reductions - before;
            assert!(taken < 100_000, "a frame took {taken} reductions");
            // A leak is reported as soon as it shows, since it would make the remaining frames very slow.
            if left % if left < 1_000 { 20 } else { 2_000 } == 0 {
                let live = session.live_bytes();
                assert!(live < 1 << 20, "{live} bytes are live with {left} of {frames} frames to go");
                most = most.max(if left < 500 { live } else { 0 });
            }
        }
        most
    };
    let (early, late) = (live_after(1_000), live_after(99_000));
    assert!(late <= early + early / 10, "{early} bytes at 10^3 frames, {late} at 10^5");
}

#[test]
fn the_ball_runs_in_constant_space() {
    assert_constant_space("ball");
}

#[test]
fn the_spring_runs_in_constant_space() {
    assert_constant_space("spring");
}

#[test]
fn the_orbit_runs_in_constant_space() {
    assert_constant_space("orbit");
}

#[test]
fn switching_runs_in_constant_space() {
    assert_constant_space("switching");
}

#[test]
fn the_picture_of_the_waves_is_what_the_program_draws() {
    let root = env!("CARGO_MANIFEST_DIR");
    let drawn = lsm(&["eval", &format!("{root}/programs/frp/waves.lz"), "-e", "putStr (poster 90)"]).output();
    let kept = std::fs::read_to_string(format!("{root}/docs/images/waves.svg")).unwrap();
    assert!(drawn.lines().eq(kept.lines()), "{drawn}");
}
