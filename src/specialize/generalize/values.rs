//! The guest's own values, which its program would not know either if it were written by hand.
//!
//! An interpreter branches on them as it does on syntax, so they seem to be keys. But code for each value of a count, or
//! for each shape of a tree, grows until the funds end, and the interpreter then stays. So an opening forgets
//!
//! - a *count*: a number that comes from a literal of the guest, and has moved and been tested on two laps;
//! - *data* inside data. That is a constructor of the type that boxes the guest's numbers, unless it leads to code.
//!
//! A takeover does neither. It may be in the middle of a tower, where one guest's values are the next one's syntax.

use super::shapes::Source;
use super::structure::constants_in;
use crate::code::BlockRef;
use crate::gc::{Header, Kind, Tag, Word};
use crate::lang::core::ConId;
use crate::specialize::evaluate::{Evaluator, Step};
use crate::specialize::policy::ROOM;
use crate::specialize::state::Words;
use std::num::NonZeroU8;
use std::ops::Range;

/// The tests of a number that comes from a literal of the guest, and of those that it was computed from.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Tests {
    laps: u8,
    last: Option<SyntaxClock>,
    has_moved: bool,
}

/// How often syntax has been read, as far as it takes to tell whether any has been since.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct SyntaxClock(NonZeroU8);

impl Default for SyntaxClock {
    fn default() -> SyntaxClock {
        SyntaxClock(NonZeroU8::MIN)
    }
}

impl SyntaxClock {
    pub fn next(self) -> SyntaxClock {
        self.0.checked_add(1).map_or_else(SyntaxClock::default, SyntaxClock)
    }
}

impl Tests {
    pub fn moved(self) -> Tests {
        Tests { has_moved: true, ..self }
    }

    /// Notes another test, and says whether that shows a count. The host's own, such as that of `!!`, read no syntax.
    pub fn add(&mut self, now: SyntaxClock) -> bool {
        let has_lapped = self.has_moved && self.last.is_some_and(|last| last != now);
        *self = Tests { laps: self.laps.saturating_add(has_lapped.into()), last: Some(now), has_moved: false };
        has_lapped && self.laps > 1
    }
}

impl Evaluator<'_> {
    /// Notes a comparison of known numbers. A count among them is forgotten before the next block that may write code.
    #[inline]
    pub fn look_for_count(&mut self, operands: [Word; 2]) {
        if self.unit.guest.is_none() {
            return;
        }
        for operand in operands {
            if self.unit.evidence.borrow_mut().shows_count(operand) {
                self.forget_soon(operand);
            }
        }
    }

    /// Has a count forgotten before the next block that may be written.
    pub fn forget_soon(&mut self, count: Word) {
        self.watch.count = Some(count);
        self.meter.look_now();
    }

    /// Runs a block, whose parameters are loaded, with an unknown for a count.
    pub fn forget_count(&mut self, count: Word, block: BlockRef) -> Step {
        self.push(block, self.loaded(block.params()));
        let objects = self.graph.reach(&self.live_words(self.stack.len()), |_| true).0;
        self.forget_slots(&objects, self.slots_where(&objects, |value| value == count));
        self.proceed()
    }

    /// Whether a field is a function, syntax or a list of that. A constant of its holder's `own` type is so if it is a tree.
    pub fn is_code(&self, word: Word, own: &[ConId]) -> bool {
        let is_syntax = |word: Word, tag: Tag| match own.contains(&ConId(tag.0)) {
            true => word.has_fields() && self.holds_kin(word),
            false => self.may_be_syntax(tag),
        };
        match word.tag() {
            None => self.graph.kind(word) == Some(Kind::Closure),
            Some(_) if !word.has_fields() => false,
            Some(tag) if self.is_users(tag) => is_syntax(word, tag),
            // Code may be compiled or parsed as it is needed.
            Some(_) if word.slot(0).resolved().is_lazy() => true,
            Some(_) => word.slot(0).resolved().tag().is_some_and(|tag| is_syntax(word.slot(0).resolved(), tag)),
        }
    }

    /// For a resolved word, the constructors of its type if it is data. A box on a number or a thunk is none.
    pub fn type_of_data(&self, word: Word) -> Option<&[ConId]> {
        let own = self.constructors_of(self.graph.header(word)?.tag().filter(|&tag| self.boxes_numbers(tag))?);
        let fields = self.graph.parts(word).into_iter().map(|field| self.graph.resolve(field));
        let is_box =
            fields.len() == 1 && fields.clone().all(|it| self.graph.header(it).and_then(Header::tag).is_none());
        (!is_box && !fields.into_iter().any(|field| self.is_code(field, own))).then_some(own)
    }

    /// Whether a constant is or holds values of the guest, and no code. It is one of any number like it.
    pub fn is_constant_data(&self, word: Word) -> bool {
        if !word.has_fields() || self.unit.guest.is_none() {
            return false;
        }
        let inside = Words::from_iter(constants_in(word));
        let is_code = |&part: &Word| part.is_closure() || self.unit.evidence.borrow().syntax.holds(part);
        inside.iter().filter_map(|it| it.tag()).any(|tag| self.boxes_numbers(tag)) && !inside.iter().any(is_code)
    }

    /// Where data of this type holds more of it, or what may prove to be: in these fields, or in their lists and tuples.
    /// The rest of a chain that may have any length is data too.
    fn inner_slots(&self, fields: Range<u32>, own: &[ConId], subject: Option<Word>) -> Vec<usize> {
        let (mut pending, mut slots) = (Vec::from_iter(fields.clone()), Vec::new());
        for _ in 0..ROOM {
            let Some(at) = pending.pop().map(|at| at as usize) else { break };
            let word = self.graph.resolve(self.graph.words[at]);
            let object = self.graph.virtual_object(word);
            let is_end = word.as_nullary().is_some_and(|tag| own.contains(&ConId(tag.0)));
            if is_end
                || !fields.contains(&(at as u32)) && self.is_open_ended(word)
                || Some(word) == subject
                || object.is_some_and(|it| it.is_thunk())
                || self.type_of_data(word) == Some(own)
            {
                slots.push(at);
            } else if let Some(wrapper) = object.filter(|it| it.header.tag().is_some_and(|tag| !self.is_users(tag))) {
                pending.extend(wrapper.parts.clone());
            }
        }
        slots
    }

    /// As a scope does that is made of the guest's own pairs.
    fn leads_to_code(&mut self, word: Word) -> bool {
        self.graph.reach(&[word], |object| !object.is_lazy()).0.into_iter().any(|object| {
            let holds_code = |tag| {
                let own = self.constructors_of(tag);
                self.graph.parts(object).into_iter().any(|part| self.is_code(self.graph.resolve(part), own))
            };
            self.graph.header(object).and_then(Header::tag).is_some_and(holds_code)
        })
    }

    /// `C (D xs) = let y = D xs in C y`, with `y` unknown, for all the data that `roots` reach. The same goes for the
    /// `subject` of a branch that is about to be written, or else its holder would learn what it is.
    pub fn flatten_data(&mut self, roots: &[Word], subject: Option<Word>) {
        if self.unit.guest.is_none() || !self.unit.account.has_guest.get() || self.is_spent() {
            return;
        }
        let (objects, _) = self.graph.reach(roots, |_| true);
        let (mut data, mut slots) = (Vec::new(), Vec::new());
        for (object, own) in objects.iter().filter_map(|&it| self.graph.virtual_object(it).zip(self.type_of_data(it))) {
            if !object.learned {
                data.push(object.parts.clone());
                slots.extend(self.inner_slots(object.parts.clone(), own, subject));
            }
        }
        if slots.is_empty() {
            return;
        }
        // What the rest of the state holds too may yet be used up without being allocated.
        let (_, outside) = self.graph.reach(roots, |object| !data.contains(&object.parts));
        slots.retain(|&at| {
            let word = self.graph.resolve(self.graph.words[at]);
            !self.graph.met(word, outside) || self.graph.node(word).is_some_and(|node| node.register().is_some())
        });
        slots.retain(|&at| !self.leads_to_code(self.graph.words[at]));
        for at in slots.into_iter().rev() {
            self.pack_within(&[self.graph.words[at]]);
            self.note_shape(self.graph.words[at], Source::Result(None));
            self.graph.words[at] = self.forget(self.graph.words[at]);
        }
        self.graph.open_up(&objects);
    }
}
