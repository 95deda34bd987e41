//! A guest's input may come as one of its values, or in its first scope: `eval program [("n", Number n)]`. To an
//! [opening](super::opening), the few numbers in such a *wrapping* are like those that are passed bare.

use super::syntax::constructors_of;
use crate::gc::{Kind, Tag, Word};
use crate::lang::core::ConId;
use crate::runtime::{Runtime, code_of};
use crate::specialize::Specializer;
use crate::specialize::policy::{FEW, MANY};
use crate::specialize::state::{Node, Object, is_unique};
use std::cell::Cell;

/// A part of one of the objects of a wrapping.
#[derive(Clone, Copy)]
struct Slot {
    object: usize,
    part: usize,
}

/// The objects of the heap that lead from some arguments to their inputs.
#[derive(Default)]
pub struct Wrapping {
    objects: Vec<Word>,
    inputs: Vec<Slot>,
}

impl Wrapping {
    /// Keeps those of these objects, each before its parts, that lead to a part which is an input.
    fn around(candidates: &[Word], is_input: impl Fn(Word, usize) -> bool) -> Wrapping {
        let mut wrapping = Wrapping::default();
        for &candidate in candidates.iter().rev() {
            let (object, before) = (wrapping.objects.len(), wrapping.inputs.len());
            let inputs = (0..candidate.parts().len()).filter(|&part| is_input(candidate, part));
            wrapping.inputs.extend(inputs.map(|part| Slot { object, part }));
            if wrapping.inputs.len() > before || candidate.parts().any(|it| wrapping.objects.contains(&it.resolved())) {
                wrapping.objects.push(candidate);
            }
        }
        wrapping
    }

    pub fn has_inputs(&self) -> bool {
        !self.inputs.is_empty()
    }

    /// This one without the inputs that have proved to be keys, such as the index of a variable.
    pub fn without(&self, keys: &[bool]) -> Wrapping {
        let inputs = || self.inputs.iter().zip(keys).filter(|(_, is_key)| !**is_key).map(|(slot, _)| slot);
        let is_input = |object, part| inputs().any(|slot| self.objects[slot.object] == object && slot.part == part);
        Wrapping::around(&Vec::from_iter(self.objects.iter().rev().copied()), is_input)
    }

    /// Has the words of a state mention copies in place of the objects. Gives the indices of those that are inputs.
    pub fn copy_into(&self, nodes: &mut Vec<Node>, words: &mut Vec<Cell<Word>>) -> Box<[usize]> {
        let (first, mut starts) = (nodes.len(), Vec::new());
        for object in &self.objects {
            let start = words.len();
            words.extend(object.parts().map(Word::resolved).map(Cell::new));
            nodes.push(Node::Object(Object::new(object.header().unflagged(), start as u32..words.len() as u32)));
            starts.push(start);
        }
        for word in words {
            let copy = self.objects.iter().position(|&object| object == word.get());
            word.set(copy.map_or(word.get(), |index| Word::placeholder((first + index) as u32)));
        }
        self.inputs.iter().map(|slot| starts[slot.object] + slot.part).collect()
    }
}

/// The constructors of a value's type, if that is the user's.
fn sorts_of(runtime: &Runtime, word: Word) -> &[ConId] {
    word.tag().map_or(&[], |tag| constructors_of(runtime, tag))
}

/// An argument, or its first element if it is a list.
fn sample_of(arg: Word) -> Word {
    if arg.tag() == Some(Tag(ConId::CONS.0)) { arg.slot(0).resolved() } else { arg }
}

/// Whether that is of a type of the user's with more sorts than a list or a tree has.
pub fn has_type_of_syntax(runtime: &Runtime, arg: Word) -> bool {
    sorts_of(runtime, sample_of(arg)).len() > 2
}

/// The same, or whether it takes long to make, as what is parsed does.
fn may_be_syntax(runtime: &Runtime, arg: Word) -> bool {
    sample_of(arg).is_lazy() || has_type_of_syntax(runtime, arg)
}

/// Whether values are of that many sorts of one such type.
fn show_syntax(runtime: &Runtime, values: &[Word]) -> bool {
    let is_met = |con: &&ConId| values.iter().any(|value| value.tag() == Some(Tag(con.0)));
    values.iter().any(|&value| sorts_of(runtime, value).iter().filter(is_met).count() > 2)
}

/// A name holds no number, and what has code of its own or shares work must stay one object.
fn may_wrap(word: Word) -> bool {
    let is_name = || word.tag() == Some(Tag(ConId::CONS.0)) && word.slot(0).resolved().as_char().is_some();
    let is_plain = match word.kind() {
        Some(Kind::Con) => !is_name() && word.tag() != Some(Tag::WEAK),
        Some(Kind::Closure) => !code_of(word).is_specialized(),
        _ => false,
    };
    is_plain && !is_unique(word.header()) && word.header().slots() <= MANY
}

/// A number beside other things in a constructor of the user's is rather a label, such as a line or a size.
fn is_input(runtime: &Runtime, object: Word, part: usize) -> bool {
    let mut numbers = object.parts().map(|it| it.resolved().is_number());
    if sorts_of(runtime, object).is_empty() { numbers.nth(part) == Some(true) } else { numbers.all(|it| it) }
}

impl Specializer {
    /// That of the arguments which are no guest and no data, if another may be a guest.
    pub(super) fn wrapping(&mut self, runtime: &mut Runtime, args: &[Word]) -> Wrapping {
        let guests = Vec::from_iter(args.iter().copied().filter(|&arg| may_be_syntax(runtime, arg)));
        let mut objects = Vec::new();
        for &arg in args.iter().filter(|&&arg| guests.iter().any(|&guest| guest != arg)) {
            for object in self.wrappers_in(runtime, arg).unwrap_or_default() {
                objects.extend((!objects.contains(&object)).then_some(object));
            }
        }
        let wrapping = Wrapping::around(&objects, |object, part| is_input(runtime, object, part));
        if guests.iter().all(|guest| wrapping.objects.contains(guest)) { Wrapping::default() } else { wrapping }
    }

    /// The nearest objects, unless those show syntax, many numbers, or long work that is still to be done.
    fn wrappers_in(&mut self, runtime: &mut Runtime, arg: Word) -> Option<Vec<Word>> {
        let (mut pending, mut values, mut objects) = (vec![arg], Vec::new(), Vec::new());
        while let Some(&next) = pending.get(values.len()).filter(|_| values.len() < MANY) {
            let value = self.evaluate_ahead(runtime, next, runtime.options.tuning.fuel);
            values.push(value);
            (!value.is_lazy() && values.iter().filter(|it| it.is_number()).count() <= FEW).then_some(())?;
            if may_wrap(value) && !objects.contains(&value) {
                objects.push(value);
                pending.extend(value.parts());
            }
        }
        (!show_syntax(runtime, &values)).then_some(objects)
    }
}
