//! A function of time costs about what its list of samples does, in work and in live data.

use crate::measure::{Case, assert_none, counting, evaluate, session, shown};
use lsm::{Options, Sharing};

const BEHAVIORS: &str = "
data Time = Zero | Next Double Time
later dt b t = b (Next dt t)
lift1 f a t = f (a t)
lift2 f a b t = f (a t) (b t)
clock now t = case t of { Zero -> now; Next dt u -> let !next = now + dt in clock next u }
integral x b t = case t of { Zero -> x; Next dt u -> let !y = x + dt * b Zero in integral y (later dt b) u }
spring k = p where { p = integral 1.0 v; v = integral 0.0 (lift1 (\\x -> negate (k * x)) p) }
springs count = foldr1 (lift2 (+)) (map spring (take count [1.0, 1.5 ..]))
readTwice stages b = iterate (\\input -> lift2 (\\x y -> (x + y) / 2) input input) b !! stages
walk dt frames total b = if frames == 0 then total else let !more = total + b Zero in walk dt (frames - 1) more (later dt b)
sample frames b = walk 0.001 frames 0.0 b
start = springs 20
";

/// What 1,000 more frames add, for each frame.
fn reductions_a_frame(behavior: &str) -> u64 {
    let [short, long] =
        [1_000, 2_000].map(|frames| evaluate(BEHAVIORS, &format!("sample {frames} ({behavior})"), Sharing::Bounded).1);
    long.reductions.saturating_sub(short.reductions) / 1_000
}

#[test]
fn a_frame_is_within_a_few_times_a_list_cell() {
    assert_none(Case::all_in("benchmarks/programs/frames").iter().filter_map(|case| {
        let ratio = case.marginal_reductions("general") / case.marginal_reductions("hand");
        (ratio > 5.0).then(|| format!("{}: {ratio:.1} times the reductions of its lists", case.name))
    }));
}

#[test]
fn a_small_network_allocates_nothing_for_a_frame() {
    let mut options = counting(Sharing::Bounded);
    options.jit = true;
    let [small, large] = ["200000", "2000000"].map(|frames| {
        let mut session = lsm::Session::from_source("test.lz", BEHAVIORS, options.clone()).unwrap();
        shown(&mut session, &format!("sample {frames} (springs 2)"));
        session.stats().allocated_bytes
    });
    assert!(large < small + 100_000, "{small} bytes, then {large}");
}

#[test]
fn work_is_linear_in_the_size_of_a_network() {
    // Both are too large to become one loop.
    let [small, large] = [200, 600].map(|count| reductions_a_frame(&format!("springs {count}")));
    assert!((5 * small / 2..7 * small / 2).contains(&large), "{small} reductions a frame, then {large}");
}

#[test]
fn a_behavior_that_is_read_twice_is_aged_once() {
    let reductions = reductions_a_frame("readTwice 300 (spring 1.0)");
    assert!(reductions < 300 * 30, "{reductions} reductions a frame");
}

#[test]
fn feedback_stays_shared_through_any_function() {
    let sums = ["sum (map (\\b -> b t) bs)", "sum [b t | b <- bs]", "foldl (\\sofar b -> sofar + b t) 0.0 bs"];
    assert_none(sums.into_iter().filter_map(|sum| {
        let network =
            format!("let {{ p = integral 1.0 v; v = integral 0.0 (\\t -> let bs = [p, v] in - {sum}) }} in p");
        let reductions = reductions_a_frame(&network);
        (reductions > 200).then(|| format!("{sum}: {reductions} reductions a frame"))
    }));
}

#[test]
fn a_fold_that_is_fused_with_its_list_still_has_a_transition() {
    let behavior = "let bs = [clock 0.0, clock 1.0] in \\t -> sum [(bs !! i) t | i <- [0 .. 1]]";
    let units = evaluate(BEHAVIORS, &format!("sample 1000 ({behavior})"), Sharing::Bounded).1.units;
    assert!(units < 100, "{units} closures were specialized in 1,000 frames");
}

#[test]
fn a_shift_may_be_written_in_any_way() {
    let forms = ["\\t -> b (Next dt t)", "b . Next dt", "(. Next (2 * dt)) b", "b . Next dt . Next dt"];
    assert_none(forms.into_iter().filter_map(|form| {
        let source = BEHAVIORS.replace("later dt b t = b (Next dt t)", &format!("later dt b = {form}"));
        let units = evaluate(&source, "sample 1000 (clock 0.0)", Sharing::Bounded).1.units;
        (units > 100).then(|| format!("{form}: {units} closures were specialized in 1,000 frames"))
    }));
}

#[test]
fn feedback_stays_shared_at_two_rates() {
    let source = format!(
        "{BEHAVIORS}
both frames a b = if frames == 0 then () else a Zero `seq` b Zero `seq` both (frames - 1) (later 0.01 a) (later 0.02 b)"
    );
    let [short, long] = [100, 1_000]
        .map(|frames| evaluate(&source, &format!("both {frames} start start"), Sharing::Bounded).1.reductions);
    assert!(long < 11 * short, "{short} reductions, then {long}");
}

#[test]
fn holding_the_start_does_not_hold_the_frames() {
    let mut session = session(BEHAVIORS, Sharing::Bounded);
    let start = session.get("start").unwrap();
    let [first, again] = [(); 2].map(|()| shown(&mut session, "sample 5000 start"));
    let live = session.live_bytes();
    assert_eq!(first, again);
    assert!(live < 2 * Options::default().tuning.hoist_cap, "{live} bytes are live");
    drop(start);
}

/// One lap of its network costs a little more than a first takeover may.
#[test]
fn a_takeover_that_ran_out_of_funds_is_tried_with_more() {
    let case = Case::read("benchmarks/programs/frames/swarm.lz");
    let size = case.all_sizes().last().unwrap();
    let [general, hand] = ["general", "hand"].map(|it| case.run(Some(it), &size, Options::default()).reductions);
    assert!(2 * general < 3 * hand, "{general} reductions, against {hand}");
}
