//! What an [opening](super::opening) learns of its guest. The units of the closures that its code makes share this, since
//! they run the same guest.
//!
//! A type is the guest's *syntax* if constants of it are read more often than objects of it are made. The last piece of
//! syntax that was read is the *place* of a state: where in the guest it is, whatever the interpreter is doing there.

use super::evidence::has_decided;
use super::links::Links;
use super::outline::Stored;
use super::packs::Packs;
use crate::code::BlockRef;
use crate::gc::{Collector, Header, Tag, Word};
use crate::lang::core::ConId;
use crate::specialize::evaluate::Evaluator;
use crate::specialize::policy::MAX_SYNTAX;
use crate::specialize::state::State;
use derive_more::Add;
use hashbrown::HashSet;
use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;

/// How the objects with one constructor, or of one type, have decided things.
#[derive(Clone, Copy, Default, Add)]
struct Tally {
    /// How often a constant has, and how often an object that the code has made.
    read: usize,
    made: usize,
    /// How many constants have.
    constants: usize,
    /// How often one that was made has had a value of the guest's for its only field.
    boxed: usize,
}

#[derive(Default)]
pub struct Guest {
    /// By constructor, for those of the user's.
    tallies: RefCell<BTreeMap<u32, Tally>>,
    /// How many objects of the user's types scouting has read.
    scouted: usize,
    /// How many objects of syntax have been read, if any type is syntax.
    size: Cell<usize>,
    pub links: RefCell<Links>,
    pub stored: RefCell<Stored>,
    pub packs: RefCell<Packs>,
}

impl Guest {
    pub fn new(scouted: usize) -> Guest {
        Guest { scouted, ..Guest::default() }
    }

    pub fn size(&self) -> usize {
        self.size.get()
    }

    /// Whether its code makes more objects with this constructor than it reads constants.
    pub fn makes(&self, Tag(tag): Tag) -> bool {
        self.tallies.borrow().get(&tag).is_some_and(|it| it.made > it.read)
    }

    pub fn sweep(&self, collector: &Collector, is_live: impl Fn(BlockRef) -> bool) {
        let survives = |state: &std::rc::Rc<State>| state.survives(collector, &is_live);
        self.stored.borrow_mut().constants.retain(survives);
        self.packs.borrow_mut().forms.retain(survives);
    }

    fn tally_of(&self, constructors: &[ConId]) -> Tally {
        let tallies = self.tallies.borrow();
        constructors.iter().filter_map(|con| tallies.get(&con.0)).fold(Tally::default(), |sum, &it| sum + it)
    }
}

impl Evaluator<'_> {
    /// Notes a resolved word that is about to decide something.
    pub fn tally(&mut self, word: Word) {
        let Some(guest) = self.unit.guest.as_ref().filter(|_| !self.in_heap_thunk()) else { return };
        self.learn_link(word);
        let Some(tag) = self.graph.header(word).and_then(Header::tag).filter(|&tag| self.is_users(tag)) else { return };
        let mut tallies = guest.tallies.borrow_mut();
        let tally = tallies.entry(tag.0).or_default();
        match self.graph.virtual_object(word) {
            Some(object) if object.learned => {}
            Some(object) => {
                tally.made += 1;
                if let &[field] = self.graph.slice(&object.parts) {
                    let field = self.graph.resolve(field);
                    let is_unknown_value = self.graph.is_unknown(field) && self.graph.is_value(field);
                    tally.boxed += usize::from(is_unknown_value || self.unit.evidence.borrow().is_guests_number(field));
                }
            }
            None => {
                tally.read += 1;
                tally.constants += usize::from(!has_decided(word));
                if self.ahead.speculation.is_none() && self.may_be_syntax(tag) {
                    self.place = Some(word);
                }
            }
        }
    }

    /// Works out anew which types are syntax, before states are compared. A type of too many constants may be data.
    pub fn review_syntax(&self) {
        let Some(guest) = &self.unit.guest else { return };
        let (mut tags, mut size) = (HashSet::new(), 0);
        for &con in guest.tallies.borrow().keys() {
            let all = self.constructors_of(Tag(con));
            let Tally { read, made, constants, .. } = guest.tally_of(all);
            let sorts_read = || all.iter().filter(|&&con| guest.tally_of(&[con]).read > 0).count();
            if !tags.contains(&Tag(con)) && read > made && constants < MAX_SYNTAX && sorts_read() > 2 {
                tags.extend(all.iter().map(|con| Tag(con.0)));
                size += constants;
            }
        }
        guest.size.set(if tags.is_empty() { 0 } else { (guest.scouted + size).min(MAX_SYNTAX) });
        self.unit.evidence.borrow_mut().syntax.tags = tags;
    }

    /// Whether it has a guest of which some syntax has been read.
    pub fn has_syntax(&self) -> bool {
        self.unit.guest.as_ref().is_some_and(|guest| guest.size() > 0)
    }

    /// Whether a state is at another place in the guest than the present one.
    pub fn is_elsewhere(&self, state: &State) -> bool {
        let is_syntax = |word: Word| self.unit.evidence.borrow().syntax.holds(word);
        state.place().zip(self.place).is_some_and(|(there, here)| there != here && is_syntax(there) && is_syntax(here))
    }

    /// Whether a constructor is of a type that boxes the guest's numbers.
    pub fn boxes_numbers(&self, tag: Tag) -> bool {
        self.unit.guest.as_ref().is_some_and(|guest| guest.tally_of(self.constructors_of(tag)).boxed > 0)
    }

    /// The same, or a truth value: what the guest computes with, as opposed to what its interpreter keeps.
    pub fn is_guests_value(&self, tag: Tag) -> bool {
        [ConId::FALSE, ConId::TRUE].contains(&ConId(tag.0)) || self.boxes_numbers(tag)
    }
}
