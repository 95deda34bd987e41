//! A tower of self-interpreters pays for its layers once.

use crate::measure::{Case, evaluate};
use lsm::{Options, Sharing};

fn tower() -> Case {
    Case::read("tower-tests/tower.lz")
}

/// The reductions for a Fibonacci number that is small, but reaches every branch.
fn start_up(height: u32, sharing: Sharing) -> u64 {
    let (value, stats) = evaluate(&tower().source, &format!("result {height} 12"), sharing);
    assert_eq!(value, "144");
    stats.reductions
}

#[test]
fn a_step_costs_what_the_hand_written_one_does_at_any_height() {
    let tower = tower();
    let hand = tower.marginal_reductions("hand");
    let ratios = ["1", "2", "3", "10", "100"].map(|height| tower.marginal_reductions(height) / hand);
    assert!(ratios.iter().all(|&ratio| ratio <= 1.1), "{ratios:?} times the hand-written reductions");
    assert!(ratios.iter().all(|&ratio| ratio <= 1.02 * ratios[1]), "{ratios:?} is not flat");
}

/// Their levels take more to specialize than ours. One that stopped halfway would cost thousands of reductions a call.
#[test]
fn other_towers_collapse_too() {
    // The guest's, at the larger size.
    let calls = 2 * 46_368;
    for case in Case::all_in("tests/promises/towers") {
        let [small, large] = case.sizes().map(|size| case.run(None, &size, Options::default()).reductions);
        assert!(large < small + 30 * calls, "{}: {small} reductions, and then {large}", case.name);
    }
}

#[test]
fn start_up_is_linear_in_the_height() {
    let [at_10, at_20, at_50, at_100] = [10, 20, 50, 100].map(|height| start_up(height, Sharing::Bounded));
    let (low_layer, high_layer) = ((at_20 - at_10) / 10, (at_100 - at_50) / 50);
    assert!(high_layer <= low_layer + low_layer / 10, "a low layer takes {low_layer}, a high one {high_layer}");
    assert!(high_layer < 15_000, "a layer takes {high_layer}");
    assert!(at_10 < 15 * high_layer, "the first ten layers take {at_10}");
}

/// The code of the levels below is more than one body may keep alive, but is not that body's work.
#[test]
fn no_level_is_evicted() {
    for height in [120, 200] {
        let (_, stats) = evaluate(&tower().source, &format!("result {height} 5"), Sharing::Bounded);
        assert_eq!(stats.evictions, 0, "at a height of {height}");
    }
}

#[test]
fn a_curried_guest_function_makes_no_closures() {
    let source = tower().source
        + "
counting = let again = app2 (var 'f') (op '-' (var 'n') (lit 1)) (var 'a') in
  letrec 'f' (lam 'n' (lam 'a' (cond (is 'n' 0) (var 'a') again))) (var 'f')";
    for height in [1, 5] {
        let allocated = |size: u32| {
            let (value, stats) = evaluate(&source, &format!("tower {height} counting () {size} 7"), Sharing::Bounded);
            assert_eq!(value, "7");
            stats.allocated_bytes
        };
        assert!(allocated(200_000) < allocated(100_000) + 10_000, "at height {height}");
    }
}

#[test]
fn call_by_need_pays_a_factor_for_each_layer() {
    let [one, two] = [1, 2].map(|height| start_up(height, Sharing::Lazy));
    assert!(two > 10 * one, "{one} reductions at height 1, {two} at height 2");
}
