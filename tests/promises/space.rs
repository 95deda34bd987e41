//! Ten times the size takes the same live bytes, and the same work for each unit of size.

use crate::measure::{Case, assert_none, counting};
use lsm::{Options, Sharing, Stats};

/// Live bytes are only seen at full collections, and a specialization may rightly keep this much as a cache.
fn allowance() -> u64 {
    Options::default().tuning.hoist_cap as u64
}

fn runs(case: &Case, options: &Options) -> [Stats; 2] {
    let [size, _] = case.sizes();
    [size.tenth(), size].map(|size| case.run(None, &size, options.clone()))
}

fn leak(case: &Case, [small, large]: &[Stats; 2]) -> Option<String> {
    let (small, large) = (small.peak_live_bytes, large.peak_live_bytes);
    (large > small + small / 4 + allowance()).then(|| format!("{}: {small} live bytes, then {large}", case.name))
}

fn slowdown(case: &Case, [small, large]: &[Stats; 2]) -> Option<String> {
    let (small, large) = (small.reductions, large.reductions);
    (large > 11 * small).then(|| format!("{}: {small} reductions, then {large}", case.name))
}

#[test]
fn space_and_work_are_flat() {
    assert_none(Case::all_in("tests/promises/space").iter().flat_map(|case| {
        let runs = runs(case, &counting(Sharing::Bounded));
        leak(case, &runs).into_iter().chain(slowdown(case, &runs))
    }));
}

#[test]
fn space_is_flat_in_native_code() {
    let mut options = counting(Sharing::Bounded);
    options.jit = true;
    assert_none(Case::all_in("tests/promises/space").iter().filter_map(|case| leak(case, &runs(case, &options))));
}
