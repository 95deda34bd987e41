//! What a guest's code knows of a value goes with it when it escapes.
//!
//! A scope, a frame of the guest's stack or the fields of its object are many constructors around a few unknowns. Such a
//! structure is allocated as one *pack*: a thunk that would build it, with those unknowns for captures.
//!
//! `C (D k x) y = let p = \x y -> C (D k x) y in p x y`
//!
//! Any code can evaluate that. The guest's own code [tests for it](unpack) instead, and so knows the structure again
//! without allocating or reading it.
//!
//! | file | job |
//! |---|---|
//! | `mod` | what is packed |
//! | `forms` | the code of a pack, which like structures share |
//! | `laziness` | where a pack may stand |
//! | `unpack` | the test |

mod forms;
mod laziness;
mod unpack;

pub use unpack::code_of_pack;

use super::shapes::Source;
use super::structure::is_value;
use crate::code::Reg;
use crate::gc::{Kind, Word};
use crate::lang::core::TypeId;
use crate::lang::with_stack;
use crate::specialize::evaluate::Evaluator;
use crate::specialize::evaluate::graph::Nodes;
use crate::specialize::policy::{MANY, ROOM};
use crate::specialize::record::Decision;
use crate::specialize::state::{Node, State, Unknown, Words};
use hashbrown::{HashMap, HashSet};
use laziness::may_be_thunk;
use std::rc::Rc;

#[derive(Default)]
pub struct Packs {
    /// Weak. The frame of each has its code.
    pub forms: Vec<Rc<State>>,
    /// The types of what has been packed, and those of the user's that have been frames.
    types: HashSet<TypeId>,
    frames: HashSet<TypeId>,
}

/// The objects that one escape has looked at, each with its pack if it has one.
type Packed = HashMap<Word, Option<Word>>;

impl Evaluator<'_> {
    fn makes_packs(&self) -> bool {
        self.unit.guest.is_some() && self.unit.account.has_guest.get() && !self.is_spent()
    }

    fn built_type(&self, word: Word) -> Option<TypeId> {
        self.type_of(self.built_tag(word)?)
    }

    /// What one cell of a chain holds, outermost first, without the insides of other chains. A closure holds syntax too,
    /// but a chain of the guest's values is a scope, so those count only inside a constructor of the user's.
    fn frame_parts(&self, cell: Word) -> impl Iterator<Item = Word> {
        let mut found = Vec::from([(cell, false)]);
        (0..MANY).map_while(move |next| {
            let (word, is_inside) = *found.get(next)?;
            if let Some(tag) = self.built_tag(word).filter(|&tag| is_inside || !self.is_guests_value(tag)) {
                let link = self.learn_link(word);
                let fields =
                    (0..).zip(self.graph.parts(word)).filter(|it| link.is_none_or(|link| next == 0 && it.0 != link));
                found.extend(fields.map(|it| (self.graph.resolve(it.1), is_inside || self.is_users(tag))));
            }
            Some(word)
        })
    }

    /// The outermost type of the user's in a cell, unless it is that of the guest's values.
    fn type_of_frame(&self, cell: Word) -> Option<TypeId> {
        let mut tags = self.frame_parts(cell).filter_map(|part| part.tag().or(self.built_tag(part)));
        self.type_of(tags.find(|&tag| self.is_users(tag)).filter(|&tag| !self.is_guests_value(tag))?)
    }

    /// Whether a cell says where the guest goes on, or is of a type whose frames have.
    fn is_frame(&self, cell: Word) -> bool {
        let Some((guest, tag)) = self.unit.guest.as_ref().zip(self.built_tag(cell)) else { return false };
        let evidence = self.unit.evidence.borrow();
        (self.learn_link(cell).is_some() || self.is_users(tag))
            && (self.frame_parts(cell).any(|part| evidence.is_key(part) || evidence.syntax.holds(part))
                || self.type_of_frame(cell).is_some_and(|of| guest.packs.borrow().frames.contains(&of)))
    }

    /// Whether it is a stack of the guest's, with a top that the code has made.
    fn is_stack(&self, word: Word) -> bool {
        self.makes_packs() && self.chain(self.graph.resolve(word)).take(MANY).any(|cell| self.is_frame(cell))
    }

    /// Has a new variant take a thunk for each parameter that is passed a stack, if its code can.
    pub fn admit_packs(&mut self, variant: &mut State, argument: impl Fn(Reg) -> Word) {
        for index in 0..variant.nodes.len() {
            if let Node::Unknown(parameter) = variant.nodes[index]
                && parameter.evaluated
                && self.is_stack(argument(parameter.reg))
                && may_be_thunk(self.runtime, variant, Word::placeholder(index as u32))
            {
                variant.nodes[index] = Node::Unknown(Unknown { evaluated: false, ..parameter });
            }
        }
    }

    /// What to pass for a word as this node of a version. Each frame of a stack is a pack of its own, so that forms recur.
    pub fn pack_stack(&mut self, word: Word, version: &State, node: Word) -> Word {
        let word = self.graph.resolve(word);
        let takes_pack = !is_value(version, node) && self.is_stack(word) && may_be_thunk(self.runtime, version, node);
        takes_pack.then(|| self.pack_frames(word, &mut Packed::new())).flatten().unwrap_or(word)
    }

    fn pack_frames(&mut self, word: Word, packed: &mut Packed) -> Option<Word> {
        self.is_stack(word).then_some(())?;
        let of = self.type_of_frame(word);
        self.unit.guest.as_ref()?.packs.borrow_mut().frames.extend(of);
        self.emit_pack(word, true, packed)
    }

    /// What to store in a reference for a word.
    pub fn pack_stored(&mut self, word: Word) -> Word {
        let (word, mut packed) = (self.graph.resolve(word), Packed::new());
        self.makes_packs().then(|| self.pack_structure(word, &mut packed)).flatten().unwrap_or_else(|| {
            self.pack_within(&[word]);
            word
        })
    }

    /// Packs what it can of the fields of these words, which are about to be allocated.
    pub fn pack_within(&mut self, words: &[Word]) {
        if self.makes_packs() {
            self.pack_fields(words, &mut Packed::new());
        }
    }

    /// Only the user's constructors and arrays take packs. The library's primitives may count on its own fields.
    fn pack_fields(&mut self, words: &[Word], packed: &mut Packed) {
        let mut pending = Nodes::from_slice(words);
        while let Some(word) = pending.pop().map(|it| self.graph.resolve(it)).filter(|_| packed.len() < ROOM) {
            let is_new = |kind| matches!(kind, Kind::Con | Kind::Array) && !packed.contains_key(&word);
            let object = self.graph.virtual_object(word).filter(|it| it.home.is_none() && is_new(it.header.kind()));
            let Some((tag, parts)) = object.map(|it| (it.header.tag(), it.parts.clone())) else { continue };
            packed.insert(word, None);
            for at in parts.map(|at| at as usize) {
                let field = self.graph.resolve(self.graph.words[at]);
                if let Some(name) = self.shared_name(field, &mut { MANY }) {
                    self.graph.words[at] = name;
                    continue;
                }
                let takes_pack =
                    tag.is_none_or(|tag| self.is_users(tag) && self.built_type(field) != self.type_of(tag));
                match takes_pack.then(|| self.pack_structure(field, packed)).flatten() {
                    Some(pack) => {
                        self.graph.words[at] = pack;
                        self.graph.open_up(&[word]);
                    }
                    None => pending.push(field),
                }
            }
        }
    }

    /// The one object for a name in the heap, since a parser makes a new one for each mention. `room` bounds its size.
    fn shared_name(&mut self, word: Word, room: &mut usize) -> Option<Word> {
        *room = room.checked_sub(1)?;
        word.tag().filter(|&tag| word.has_fields() && !self.is_users(tag))?;
        let mut parts = Words::new();
        for part in word.parts() {
            let part = self.evaluate_ahead(part, self.runtime.options.tuning.fuel);
            let is_letter = !part.is_pointer() && !part.is_number() && !part.tag().is_some_and(|it| self.is_users(it));
            parts.push(if is_letter { part } else { self.shared_name(part, room)? });
        }
        Some(self.intern(word.header().unflagged(), &parts))
    }

    /// A value of the guest's stays a constructor, since the interpreter evaluates those without looking at them.
    fn pack_structure(&mut self, word: Word, packed: &mut Packed) -> Option<Word> {
        if let Some(&Some(pack)) = packed.get(&word) {
            return Some(pack);
        }
        let tag = self.built_tag(word)?;
        let is_wrapper = !self.is_users(tag) && self.graph.parts(word).len() == 1;
        (!self.is_guests_value(tag) && !is_wrapper && !self.is_open_ended(word)).then_some(())?;
        self.emit_pack(word, false, packed)
    }

    /// Gives the unknown for it, unless there is nothing to gain.
    fn emit_pack(&mut self, word: Word, is_frame: bool, packed: &mut Packed) -> Option<Word> {
        let (tag, rest) = (self.built_tag(word)?, self.learn_link(word).filter(|_| is_frame));
        let (code, mut leaves) = self.form_for(word, rest, if is_frame { 1 } else { 2 })?;
        packed.insert(word, None);
        with_stack(|| {
            if let Some(rest) =
                rest.map(|at| self.graph.resolve(self.graph.field(word, at))).filter(|it| !packed.contains_key(it))
                && let Some(pack) = self.pack_frames(rest, packed)
            {
                leaves.iter_mut().filter(|leaf| **leaf == rest).for_each(|leaf| *leaf = pack);
            }
            self.pack_fields(&leaves, packed);
        });
        leaves.iter().for_each(|&leaf| self.note_shape(leaf, Source::Result(None)));
        let operands = self.operands_as_they_are(&leaves);
        self.note_stored(code.header(), &operands);
        let pack = self.out.alloc(code.header(), operands);
        let pack = self.graph.unknown(pack, false);
        packed.insert(word, Some(pack));
        self.unit.guest.as_ref()?.packs.borrow_mut().types.extend(self.type_of(tag));
        self.record(self.site, Decision::Packed(tag));
        Some(pack)
    }
}
