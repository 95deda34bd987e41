//! The specializer's decisions, for `--explain`.

use super::generalize::difference::Loss;
use crate::code::Origin;
use crate::gc::Tag;
use crate::lang::core::Span;
use hashbrown::HashMap;
use std::rc::Rc;

/// Why a call was left in specialized code.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Reason {
    /// The function is not known.
    Unknown,
    /// It is being unfolded already, and the call tells nothing new.
    Repeat,
    /// Its own code may be copied from this unit.
    Acyclic,
    /// Too many holes wait on each other, or too many frames.
    Depth,
    /// The unit is as large as it may be, or has cost as much.
    Budget,
    /// The unit is large, and its copies have removed little.
    Plain,
    /// The function is a behavior that others may share.
    Aged,
    /// It is a `case` of an unknown on very many literals.
    Lookup,
    /// It is the library's work on a `Map` that is not known.
    Table,
    /// The closure is one lap of a loop that call-by-need has unrolled.
    Lap,
    /// The function is passed a guest, and the machine may open the call.
    Opening,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Decision {
    Specialized,
    /// A closure must be called more often first, since those before it have not paid.
    Refused,
    TookOver,
    /// The closures of this lambda move a function of time on, and are replaced by what it becomes.
    Aged,
    Evicted,
    Kept(Reason),
    Forgot(Loss),
    /// A guard was written for a value with this constructor.
    Promoted(Tag),
    /// The guards of a place failed so often that it has gone back to its plain branch.
    WentBack,
    /// A structure with this constructor at its top was allocated as a pack.
    Packed(Tag),
    /// The rule with this index fired.
    Rewrote(usize),
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Entry {
    /// The name and place of the function whose unit it was for.
    pub function: (Rc<str>, Span),
    pub place: Span,
    pub decision: Decision,
}

/// How often each decision was taken, if anyone has asked to know.
#[derive(Default)]
pub struct Record(Option<HashMap<Entry, u64>>);

impl Record {
    pub fn start(&mut self) {
        self.0 = Some(HashMap::new());
    }

    pub fn finish(&mut self) -> HashMap<Entry, u64> {
        self.0.take().unwrap_or_default()
    }

    #[inline]
    pub fn add(&mut self, origin: &Origin, place: Span, decision: Decision) {
        tracing::debug!(function = %origin.name, ?decision);
        if let Some(entries) = &mut self.0 {
            *entries.entry(Entry { function: (origin.name.clone(), origin.span), place, decision }).or_default() += 1;
        }
    }
}
