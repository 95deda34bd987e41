//! What a comparison finds: how much two states differ, and what their generalization loses.

use super::evidence::plain;
use super::structure::header_of;
use crate::gc::{Header, Kind, Tag, Word};
use crate::specialize::state::State;
use std::cmp::Reverse;

/// The differences of each kind. One of a kind outweighs any number of the next.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Distance {
    pub hard: u32,
    pub far: u32,
    pub near: u32,
    pub free: u32,
}

impl Distance {
    /// Whether the two agree on all that has decided something.
    pub fn is_same_key(self) -> bool {
        self.hard + self.far + self.near == 0
    }
}

/// The differences in the key that are nearest the top: how many objects down they are, and how many. Less is closer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Surface {
    pub depth: Reverse<u32>,
    count: u32,
}

impl Default for Surface {
    fn default() -> Surface {
        Surface { depth: Reverse(u32::MAX), count: 0 }
    }
}

impl Surface {
    pub fn add(&mut self, depth: u32) {
        if depth < self.depth.0 {
            *self = Surface { depth: Reverse(depth), count: 0 };
        }
        self.count += u32::from(depth == self.depth.0);
    }
}

/// Why a known part is forgotten.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Cause {
    /// It has grown.
    Grows,
    /// It has been one thing after another.
    Varies,
    /// It has changed without deciding anything.
    Stored,
    /// It is a number, and has changed.
    Counts,
}

/// A known part that the generalization lacks.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Loss {
    pub cause: Cause,
    pub part: Part,
    /// The constructor that it is a field of.
    pub holder: Option<Tag>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Part {
    Number,
    Data(Tag),
    Function,
    Other,
}

impl Part {
    pub fn of(state: &State, word: Word) -> Part {
        match header_of(state, word) {
            _ if plain(word).is_number() => Part::Number,
            Some(header) if header.kind() == Kind::Closure => Part::Function,
            header => header.and_then(Header::tag).or(word.as_nullary()).map_or(Part::Other, Part::Data),
        }
    }
}
