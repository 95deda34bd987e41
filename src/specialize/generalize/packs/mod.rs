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
use crate::gc::{Header, Kind, Tag, Word};
use crate::lang::core::{ConId, TypeId};
use crate::lang::with_stack;
use crate::runtime::primitives::NIL;
use crate::specialize::evaluate::Evaluator;
use crate::specialize::evaluate::graph::Nodes;
use crate::specialize::policy::{MANY, ROOM};
use crate::specialize::record::Decision;
use crate::specialize::state::{Node, State, Unknown};
use hashbrown::{HashMap, HashSet};
use laziness::may_be_thunk;
use std::rc::Rc;

/// How many lists and tuples of a frame may lie around its place in the guest.
const WRAPPING: u32 = 2;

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

    fn type_of(&self, tag: Tag) -> Option<TypeId> {
        self.runtime.program.core.constructors[tag.0 as usize].types.last().copied()
    }

    /// That of a resolved constructor which the code has made.
    fn built_tag(&self, word: Word) -> Option<Tag> {
        self.graph.virtual_object(word).filter(|it| !it.learned)?.header.tag()
    }

    fn is_built_cons(&self, word: Word) -> bool {
        self.built_tag(word) == Some(Tag(ConId::CONS.0))
    }

    fn built_type(&self, word: Word) -> Option<TypeId> {
        self.type_of(self.built_tag(word)?)
    }

    fn resolved_field(&self, word: Word, index: usize) -> Word {
        self.graph.resolve(self.graph.field(word, index))
    }

    /// Whether a list that the code has made goes on with an unknown. Its length may then be any.
    pub fn is_open_ended(&self, word: Word) -> bool {
        let Some(of) = self.built_type(word) else { return false };
        let is_cell = |word: Word| self.built_type(word) == Some(of);
        let rest = |&cell: &Word| is_cell(cell).then(|| self.resolved_field(cell, self.graph.parts(cell).len() - 1));
        let mut spine = std::iter::successors(Some(word), rest).take(ROOM);
        let is_list = self.is_built_cons(word) || spine.clone().nth(2).is_some();
        is_list && spine.any(|it| it.as_placeholder().is_some() && self.built_tag(it).is_none())
    }

    /// Which field of a frame is the rest of the stack, if that is known.
    fn rest_of(&self, word: Word) -> Option<usize> {
        let of = self.built_type(word)?;
        let tag_of = |field: Word| field.tag().or(self.graph.header(field).and_then(Header::tag));
        let is_own = |&field: &Word| tag_of(self.graph.resolve(field)).and_then(|tag| self.type_of(tag)) == Some(of);
        if self.is_built_cons(word) { Some(1) } else { self.graph.parts(word).iter().rposition(is_own) }
    }

    /// The frame at the top of a stack: an element of a list, or the constructor itself.
    fn top_frame(&self, word: Word) -> Word {
        if self.is_built_cons(word) { self.resolved_field(word, 0) } else { word }
    }

    /// Whether a frame says where the guest goes on, or is of a type whose frames have.
    fn holds_place(&self, word: Word, wrapping: u32) -> bool {
        let evidence = self.unit.evidence.borrow();
        let is_frames = |of| self.unit.guest.as_ref().is_some_and(|guest| guest.packs.borrow().frames.contains(&of));
        let inside = |&part: &Word| self.holds_place(self.graph.resolve(part), wrapping - 1);
        evidence.is_key(word)
            || evidence.syntax.holds(word)
            || word.tag().or(self.built_tag(word)).and_then(|tag| self.type_of(tag)).is_some_and(is_frames)
            || wrapping > 0 && self.built_tag(word).is_some() && self.graph.parts(word).iter().any(inside)
    }

    /// Whether it is a stack of the guest's, with a top that the code has made.
    fn is_stack(&self, word: Word) -> bool {
        let rest = |&cell: &Word| self.rest_of(cell).map(|at| self.resolved_field(cell, at));
        let has_place = |cell: Word| {
            let (frame, is_list) = (self.top_frame(cell), self.is_built_cons(cell));
            match frame.tag().or(self.built_tag(frame)) {
                // A closure holds syntax too, but a list of those is a scope.
                Some(tag) if self.is_guests_value(tag) => false,
                Some(tag) if self.is_users(tag) => self.holds_place(frame, WRAPPING),
                _ => is_list && self.holds_place(frame, WRAPPING - 1),
            }
        };
        let cells = std::iter::successors(Some(self.graph.resolve(word)), rest);
        self.makes_packs() && cells.take(MANY).take_while(|&cell| self.built_tag(cell).is_some()).any(has_place)
    }

    /// Has a new variant take a thunk for each parameter that is passed a stack, if its code can.
    pub fn admit_packs(&self, variant: &mut State, argument: impl Fn(Reg) -> Word) {
        for index in 0..variant.nodes.len() {
            if let Node::Unknown(parameter) = variant.nodes[index]
                && parameter.evaluated
                && self.is_stack(argument(parameter.reg))
                && may_be_thunk(variant, Word::placeholder(index as u32))
            {
                variant.nodes[index] = Node::Unknown(Unknown { evaluated: false, ..parameter });
            }
        }
    }

    /// What to pass for a word as this node of a version. Each frame of a stack is a pack of its own, so that forms recur.
    pub fn pack_stack(&mut self, word: Word, version: &State, node: Word) -> Word {
        let word = self.graph.resolve(word);
        let takes_pack = !is_value(version, node) && self.is_stack(word) && may_be_thunk(version, node);
        takes_pack.then(|| self.pack_frames(word, &mut Packed::new())).flatten().unwrap_or(word)
    }

    fn pack_frames(&mut self, word: Word, packed: &mut Packed) -> Option<Word> {
        self.is_stack(word).then_some(())?;
        let of = self.built_tag(self.top_frame(word)).filter(|&tag| self.is_users(tag)).and_then(|it| self.type_of(it));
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
                if let Some(name) = self.shared_name(field) {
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

    /// The one object for a short string of the heap. A parser makes a new one for each mention of a name.
    fn shared_name(&mut self, mut word: Word) -> Option<Word> {
        let (mut cells, fuel) = (Vec::new(), self.runtime.options.tuning.fuel);
        while word.tag() == Some(Tag(ConId::CONS.0)) && cells.len() < MANY {
            let letter = Some(word.slot(0).resolved()).filter(|it| it.as_char().is_some())?;
            cells.push((word.header().unflagged(), letter));
            word = self.evaluate_ahead(word.slot(1), fuel);
        }
        (word == NIL && !cells.is_empty())
            .then(|| cells.into_iter().rfold(word, |rest, (header, letter)| self.intern(header, &[letter, rest])))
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
        let (tag, rest) = (self.built_tag(word)?, self.rest_of(word).filter(|_| is_frame));
        let (code, mut leaves) = self.form_for(word, rest, if is_frame { 1 } else { 2 })?;
        packed.insert(word, None);
        with_stack(|| {
            if let Some(rest) = rest.map(|at| self.resolved_field(word, at)).filter(|it| !packed.contains_key(it))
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
