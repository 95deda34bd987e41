//! A state as one line, for `-vvv`. A `!` marks what has decided something, and `@` what is in the heap.

use super::generalize::evidence::{Evidence, has_decided, plain};
use super::policy::MANY;
use super::state::{Node, State};
use crate::code::BlockRef;
use crate::gc::{Header, Kind, Word};
use crate::lang::core::Core;
use std::fmt::{self, Display, Formatter};

pub struct Listing<'a> {
    pub state: &'a State,
    pub core: &'a Core,
    pub evidence: &'a Evidence,
}

impl Listing<'_> {
    fn name(&self, header: Header) -> String {
        match (header.kind(), BlockRef::of(header)) {
            (Kind::Con, _) => self.core.constructors[header.payload() as usize].name.to_string(),
            (kind, Some(code)) => format!("{kind:?}:{code:?}"),
            (kind, None) => format!("{kind:?}"),
        }
    }

    /// Writes no more than so many objects, which bounds its depth too, and `^` for one that it has written.
    fn word(&self, f: &mut Formatter, word: Word, written: &mut Vec<Word>) -> fmt::Result {
        let (word, mark) = (word.resolved(), |decided: bool| if decided { "!" } else { "" });
        let node = self.state.node(word);
        let decided = mark(node.is_some_and(|node| self.evidence.is_decided(node.witness())));
        match node {
            Some(Node::Unknown(it)) => write!(f, " {}{}{decided}", ['%', '$', '&'][it.past as usize], it.reg.0),
            Some(Node::Object(_)) if written.contains(&word) => write!(f, " ^"),
            Some(Node::Object(_)) if written.len() == MANY => write!(f, " .."),
            Some(Node::Object(object)) => {
                written.push(word);
                write!(f, " ({}{decided}", self.name(object.header))?;
                self.state.words_in(&object.parts).try_for_each(|part| self.word(f, part, written))?;
                write!(f, ")")
            }
            None if word.is_pointer() => write!(f, " @{}{}", self.name(word.header()), mark(has_decided(word))),
            None => match word.as_nullary() {
                Some(tag) => write!(f, " {}", self.core.constructors[tag.0 as usize].name),
                None => write!(f, " {:?}{}", plain(word), mark(self.evidence.is_key(word))),
            },
        }
    }
}

impl Display for Listing<'_> {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        let mut written = Vec::new();
        self.state.frames.iter().rev().take(MANY).try_for_each(|frame| {
            write!(f, "[{:?}", frame.block)?;
            self.state.words_in(&frame.words).try_for_each(|word| self.word(f, word, &mut written))?;
            write!(f, "] ")
        })
    }
}
