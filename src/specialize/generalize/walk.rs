//! Tells a walk along data from a loop whose key is slow to come round, by the calls that have another key than the
//! watch's pick. A place in a guest recurs, and a place in the data does not.
//!
//! To take syntax or a program counter for data would keep the interpreter for good, so each doubt costs a longer wait.

use super::compare::Comparison;
use super::difference::Surface;
use crate::specialize::policy::FEW;
use crate::specialize::state::{Frame, FrameId};
use hashbrown::HashMap;

/// A call, by the frames under it and the one that it returns to.
#[derive(Clone, Copy)]
pub struct Call {
    height: usize,
    caller: Option<FrameId>,
}

impl Call {
    pub fn on_top_of(stack: &[Frame]) -> Call {
        let height = stack.len() - 1;
        Call { height, caller: stack[..height].last().map(|frame| frame.id) }
    }

    pub fn has_returned(self, stack: &[Frame]) -> bool {
        stack.get(..self.height).is_none_or(|under| under.last().map(|frame| frame.id) != self.caller)
    }
}

/// How poor a match a call is for the pick. The least is the same place, a lap later.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Rank {
    doubts: u32,
    surface: Surface,
    hard: u32,
}

pub enum Verdict {
    Wait,
    /// This call has the key of one that has not returned, and so is a better pick.
    Recurs,
    /// This call is the pick's place, further along the data. It is *guided* if a part of the key that is the same in
    /// both lies no deeper than their differences.
    Walks {
        is_guided: bool,
    },
}

#[derive(Default)]
pub struct Others {
    /// By the digest of the keys in which they differ.
    calls: HashMap<u64, Call>,
    best: Option<Rank>,
    /// How many have had that rank, and whether two of those had one key.
    laps: usize,
    has_repeated: bool,
    /// How many have had the pick's syntax.
    anchored: usize,
}

impl Others {
    /// Whether no two of the best calls have had one key.
    pub fn is_ever_new(&self) -> bool {
        !self.has_repeated
    }

    /// Judges the call on top of the stack, after a wait of so many times the proof of a loop.
    pub fn meet(&mut self, pick: Call, found: &Comparison, stack: &[Frame], proofs: u64) -> Verdict {
        let rank = Rank { doubts: found.doubts, surface: found.surface, hard: found.distance.hard };
        let earlier = self.calls.insert(found.other_keys, Call::on_top_of(stack)).filter(|_| found.other_keys != 0);
        if self.best.is_none_or(|best| rank < best) {
            (self.best, self.laps, self.has_repeated) = (Some(rank), 0, false);
        }
        if self.best == Some(rank) {
            self.laps += 1;
            self.has_repeated |= earlier.is_some();
        }
        let depth = found.surface.depth.0;
        let is_anchored = found.same_data.is_some_and(|same| same < depth);
        let is_guided = found.same_data.into_iter().chain(found.same_function).any(|same| same <= depth);
        self.anchored += usize::from(is_anchored);
        let needed = match () {
            // What has another shape and recurs is a place in the guest, unless the same syntax stands above it.
            () if rank.hard > 0 && !is_anchored && (self.has_repeated || !is_guided) => u64::MAX,
            () if !is_guided && self.laps < FEW => u64::MAX,
            () if rank.doubts > 0 => 3,
            // A guest's recursion over its data, whose calls return too soon for a long wait.
            () if self.anchored >= FEW / 2 && is_anchored && pick.height + 1 < stack.len() => 0,
            () if self.laps >= 2 * FEW && rank.hard == 0 && !self.has_repeated => 0,
            () => 2,
        };
        tracing::trace!(?rank, is_anchored, is_guided, self.laps, proofs, needed, "met");
        match earlier {
            _ if self.best == Some(rank) && self.laps > 1 && proofs >= needed => Verdict::Walks { is_guided },
            Some(earlier) if !earlier.has_returned(stack) => Verdict::Recurs,
            _ => Verdict::Wait,
        }
    }
}
