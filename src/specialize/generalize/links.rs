//! Which structures are *chains*, as a stack or a scope is, whatever type the interpreter has chosen for it.
//!
//! A field is *recursive* if it has held its constructor's own type, and never another. A constructor with just one
//! such field is a cell of a chain, and that field is its *link*.

use crate::gc::{Tag, Word};
use crate::lang::core::TypeId;
use crate::specialize::evaluate::Evaluator;
use crate::specialize::policy::ROOM;
use hashbrown::HashMap;

/// What a field has held. A greater one overrules a lesser.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Held {
    Unseen,
    OwnType,
    Other,
}

/// For each field of each constructor.
#[derive(Default)]
pub struct Links(HashMap<Tag, Box<[Held]>>);

impl Evaluator<'_> {
    pub fn type_of(&self, tag: Tag) -> Option<TypeId> {
        self.runtime.program.core.constructors[tag.0 as usize].types.last().copied()
    }

    /// That of a resolved constructor which the code has made.
    pub fn built_tag(&self, word: Word) -> Option<Tag> {
        self.graph.virtual_object(word).filter(|it| !it.learned)?.header.tag()
    }

    /// Notes what the fields of a resolved constructor hold, and gives its link.
    pub fn learn_link(&self, word: Word) -> Option<usize> {
        let (guest, header) = self.unit.guest.as_ref().zip(self.graph.header(word))?;
        let (tag, links) = (header.tag()?, &mut guest.links.borrow_mut().0);
        let fields = links.entry(tag).or_insert_with(|| vec![Held::Unseen; header.slots()].into());
        for (index, held) in fields.iter_mut().enumerate().filter(|it| *it.1 != Held::Other) {
            let field = self.graph.resolve(self.graph.field(word, index));
            *held = (*held).max(match self.tag_of(field) {
                Some(inner) if self.type_of(inner) == self.type_of(tag) => Held::OwnType,
                _ if self.graph.is_unknown(field) || !self.graph.is_value(field) => Held::Unseen,
                _ => Held::Other,
            });
        }
        let mut recursive = (0..fields.len()).filter(|&index| fields[index] == Held::OwnType);
        recursive.next().filter(|_| recursive.next().is_none())
    }

    /// A resolved word and what its links lead to, as far as the code has made that.
    pub fn chain(&self, word: Word) -> impl Iterator<Item = Word> {
        let rest = |&cell: &Word| {
            let link = self.built_tag(cell).and_then(|_| self.learn_link(cell))?;
            Some(self.graph.resolve(self.graph.field(cell, link)))
        };
        std::iter::successors(Some(word), rest).take(ROOM)
    }

    /// Whether a chain that the code has made goes on with an unknown. Its length may then be any.
    pub fn is_open_ended(&self, word: Word) -> bool {
        self.chain(word).skip(1).any(|it| it.as_placeholder().is_some() && self.built_tag(it).is_none())
    }
}
