//! Ten times the size takes the same live bytes, and the same work for each unit of size.

use crate::measure::{Case, assert_none, counting};
use lsm::{Options, Sharing, Stats};

/// Live bytes are only seen at full collections, and a specialization may rightly keep this much as a cache.
fn allowance() -> u64 {
    Options::default().tuning.hoist_cap as u64
}

/// These specialize a function for each element, which is slow, so they run at a tenth of their sizes.
const AGEING: [&str; 4] = ["behavior", "future", "stream", "stream-lookahead"];

fn runs(case: &Case, options: &Options) -> [Stats; 2] {
    let [small, large] = case.sizes();
    let sizes = if AGEING.contains(&case.name.as_str()) { [small.tenth(), small] } else { [small, large] };
    assert_eq!(sizes[1].units, 10 * sizes[0].units, "{}", case.name);
    sizes.map(|size| case.run(None, &size, options.clone()))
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
