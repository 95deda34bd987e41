//! How many versions one place may have. An opening starts with all its data known, and gives fewer as its funds go, so
//! that it comes to its loops while it may still unfold calls. One that ran out would keep its interpreter.

use super::{FEW, MANY};

/// By how much the versions differ.
#[derive(Clone, Copy)]
pub struct Tolerance {
    pub near: usize,
    pub far: usize,
    /// However much. With none, there is no limit.
    pub any: Option<usize>,
}

impl Tolerance {
    /// `has_spent` says whether one in so many parts of the unit's budget is gone. Plain code gains little from
    /// its versions.
    pub fn of(has_spent: impl Fn(u32) -> bool, is_plain: bool, is_opening: bool) -> Tolerance {
        let halvings = [8, 4, 2].into_iter().take_while(|&parts| is_opening && has_spent(parts)).count();
        let far = if is_plain { FEW / 2 } else { (MANY >> (2 * halvings)).max(2) };
        Tolerance { near: FEW >> halvings, far, any: has_spent(2).then_some(MANY) }
    }
}
