//! Going back to general code. A guard that fails is work that call-by-need would not have done, so the guards of a
//! place must pay for those values that fail them all.

use super::MANY;
use crate::code::{BlockRef, Exit};
use std::cell::Cell;

/// Where the guard that a block ends in leads when it passes, and when it fails.
fn sides(block: &BlockRef) -> Option<(BlockRef, &Cell<BlockRef>)> {
    if let Exit::Match { hit, miss, .. } = &block.body().filter(|body| body.ops.is_empty())?.exit {
        Some((hit.get(), miss))
    } else {
        None
    }
}

/// Makes a guard that fails go straight to the plain branch, if the guards between have cost more than they can have
/// saved, at [`MANY`] reductions for each value that has passed one. Says whether it has.
pub fn drop_losing(first: BlockRef) -> bool {
    let Some((_, link)) = sides(&first) else { return false };
    let (mut plain, mut guards, mut hits) = (link.get(), 0, 0);
    while let Some((hit, miss)) = sides(&plain).map(|(hit, miss)| (hit, miss.get())) {
        (plain, guards, hits) = (miss, guards + 1, hits + u64::from(hit.runs.get()));
    }
    let has_lost = guards * u64::from(plain.runs.get()) > MANY as u64 * hits;
    if has_lost {
        link.set(plain);
    }
    has_lost
}
