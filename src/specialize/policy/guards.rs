//! Going back to general code. A guard that fails is work that call-by-need would not have done, so the guards of a
//! place must pay for those values that fail them all.

use super::MANY;
use crate::code::{BlockRef, Body, Check, Exit};
use std::cell::Cell;

pub struct Guard<'b> {
    pub checks: &'b [Check],
    pub hit: &'b Cell<BlockRef>,
    pub miss: &'b Cell<BlockRef>,
}

/// A block that ends in a guard does nothing else.
pub fn guard(body: &Body) -> Option<Guard<'_>> {
    if let Exit::Match { checks, hit, miss } = &body.exit { Some(Guard { checks, hit, miss }) } else { None }
}

/// That of a block which may be skipped.
fn lone_guard(block: &BlockRef) -> Option<Guard<'_>> {
    block.body().filter(|body| body.ops.is_empty()).and_then(guard)
}

/// Makes a guard that fails go straight to the plain branch, if the guards between have cost more than they can have
/// saved, at [`MANY`] reductions for each value that has passed one. Says whether it has.
pub fn drop_losing(first: BlockRef) -> bool {
    let Some(Guard { miss: link, .. }) = lone_guard(&first) else { return false };
    let (mut plain, mut guards, mut hits) = (link.get(), 0, 0);
    while let Some((hit, miss)) = lone_guard(&plain).map(|it| (it.hit.get(), it.miss.get())) {
        (plain, guards, hits) = (miss, guards + 1, hits + u64::from(hit.runs.get()));
    }
    let has_lost = guards * u64::from(plain.runs.get()) > MANY as u64 * hits;
    if has_lost {
        link.set(plain);
    }
    has_lost
}
