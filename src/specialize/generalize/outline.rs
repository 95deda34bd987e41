//! The *outline* of a real value that no shape fits: the constants in it, and the constructors that lead to those.
//!
//! A constant is a name or a piece of syntax that has decided something, or whatever the guest's code has stored as one.
//! There are only so many of those, so an outline comes again. It serves for a closure that was kept in a reference, a
//! frame that general code has pushed, and a row of a table. One that differs a little from the last is widened.

use super::compare::{Care, Question};
use super::shapes::{Source, root, says_much};
use super::structure::{constants_in, forks, is_box, is_key_data, object};
use crate::code::Reg;
use crate::gc::{Header, Kind, Tag, Word};
use crate::lang::core::ConId;
use crate::specialize::evaluate::Evaluator;
use crate::specialize::policy::{FEW, MANY, ROOM, STEP};
use crate::specialize::state::{Node, Object, State, Unknown, Words};
use hashbrown::{HashMap, HashSet};
use std::cell::Cell;
use std::rc::Rc;

/// What a guest's code puts in the objects that it allocates.
#[derive(Default)]
pub struct Stored {
    /// Weak. Each has those of one hole for its words.
    pub constants: Vec<Rc<State>>,
    /// For each field, whether it has only been given known integers, as the size of a scope is.
    is_fixed: HashMap<(Tag, usize), bool>,
}

/// Whether an object is small and evaluated, and has no number. Numbers are what rows differ in.
fn may_be_name(word: Word) -> bool {
    (1..).zip(constants_in(word)).all(|(count, word)| count < MANY && !word.is_number() && !word.is_lazy())
}

fn fields(value: Word) -> impl Iterator<Item = Word> {
    value.parts().map(Word::resolved)
}

/// The constructor of an outline and the constants nearest its top, which tell what it is the outline of.
fn head(outline: &State) -> Option<(Header, Words)> {
    let top = object(outline, root(outline))?;
    let below = |level: &Words| {
        let objects = level.iter().filter_map(|&word| object(outline, word));
        Some(objects.flat_map(|it| outline.words_in(&it.parts)).take(MANY).collect())
    };
    let mut levels = std::iter::successors(Some(outline.words_in(&top.parts).collect()), below).take(FEW);
    let constants = |level: Words| Words::from_iter(level.into_iter().map(Word::resolved).filter(|it| it.is_pointer()));
    levels.find_map(|level| Some(constants(level)).filter(|it| !it.is_empty())).map(|it| (top.header, it))
}

struct Outliner<'a, 'b> {
    evaluator: &'a Evaluator<'b>,
    stored: HashSet<Word>,
    nodes: Vec<Node>,
    words: Vec<Word>,
    /// The real object of each node.
    objects: Vec<Word>,
    /// The objects around the present one.
    path: Vec<Word>,
    /// How many more objects it may look into. This bounds the recursion.
    room: usize,
}

impl Outliner<'_, '_> {
    fn is_constant(&self, word: Word) -> bool {
        let is_object = word.is_pointer() && !word.is_lazy() && !word.is_number() && !is_box(word);
        is_object
            && (self.stored.contains(&word) && !self.evaluator.is_constant_data(word)
                || is_key_data(word) && (may_be_name(word) || self.evaluator.is_code(word, &[]))
                // A running loop has not seen its syntax stored, and may not have read it all.
                || self.evaluator.unit.guest.is_none() && self.evaluator.is_like_syntax(word))
    }

    fn is_fixed_number(&self, holder: Word, index: usize) -> bool {
        let is_fixed = |tag| Some(*self.evaluator.unit.guest.as_ref()?.stored.borrow().is_fixed.get(&(tag, index))?);
        holder.slot(index).resolved().as_int().is_some()
            && !is_box(holder)
            && holder.tag().and_then(is_fixed) == Some(true)
    }

    /// Whether two objects stand for one place in the guest, as the frames of a recursion do.
    fn is_same_place(&self, one: Word, other: Word) -> bool {
        let constants = || fields(one).zip(fields(other)).filter(|pair| self.is_constant(pair.0));
        one.tag() == other.tag() && constants().next().is_some() && constants().all(|(a, b)| a == b)
    }

    /// Whether a cell binds a name. The rest of a scope is read with it, and that of a stack or a table is not.
    fn is_binding(&self, cell: Word) -> bool {
        let is_users = |word: Word| word.tag().is_some_and(|tag| self.evaluator.is_users(tag));
        let is_name = |word: Word| word.has_fields() && may_be_name(word) && !constants_in(word).any(is_users);
        let first = cell.slot(0).resolved();
        is_name(first) || first.has_fields() && is_name(first.slot(0).resolved())
    }

    fn add(&mut self, node: Node, object: Word) -> Word {
        self.nodes.push(node);
        self.objects.push(object);
        Word::placeholder(self.nodes.len() as u32 - 1)
    }

    /// None if it leads to no constant.
    fn part(&mut self, value: Word) -> Option<Word> {
        if self.is_constant(value) {
            return Some(value);
        }
        let tag = value.tag().filter(|_| value.has_fields())?;
        if let Some(at) = self.objects.iter().position(|&it| it == value) {
            return Some(Word::placeholder(at as u32));
        }
        // Without a guest that makes them, the parts of a tree only look alike.
        let is_table = forks(value) && self.evaluator.unit.guest.is_none();
        (!is_table && !self.path.iter().any(|&outer| self.is_same_place(outer, value))).then_some(())?;
        self.room = self.room.checked_sub(1)?;
        let (count, start, slots) = (self.nodes.len(), self.words.len(), value.parts().len());
        self.words.resize(start + slots, Word::ZERO);
        let object = Object::new(value.header().unflagged(), start as u32..(start + slots) as u32);
        let word = self.add(Node::Object(object), value);
        let leaves_rest = self.path.is_empty() && !forks(value) && !self.is_binding(value);
        let own = self.evaluator.constructors_of(tag);
        self.path.push(value);
        let mut has_constant = false;
        for (index, field) in fields(value).enumerate() {
            let is_own = |it: Tag| it == tag || own.contains(&ConId(it.0)) || index + 1 == slots && !field.has_fields();
            let is_left = leaves_rest && field.tag().is_some_and(is_own);
            let part = if is_left { None } else { self.part(field) };
            has_constant |= part.is_some() && !self.path.contains(&field);
            let is_end = !is_left && field.as_nullary().is_some_and(|it| !self.evaluator.is_guests_value(it));
            self.words[start + index] = match part {
                Some(part) => part,
                None if is_end || self.is_fixed_number(value, index) => field,
                None => self.add(Node::Unknown(Unknown::new(Reg(self.nodes.len() as u32), false)), Word::ZERO),
            };
        }
        self.path.pop();
        if !has_constant {
            self.nodes.truncate(count);
            self.objects.truncate(count);
            self.words.truncate(start);
        }
        has_constant.then_some(word)
    }
}

impl Evaluator<'_> {
    /// Notes the operands that code puts in a new object.
    pub fn note_stored(&mut self, header: Header, parts: &[Word]) {
        let Some(guest) = self.unit.guest.as_ref().filter(|_| header.kind() != Kind::Closure) else { return };
        self.stored.extend(parts.iter().filter(|it| it.is_pointer()));
        let is_fixed = &mut guest.stored.borrow_mut().is_fixed;
        for (field, part) in header.tag().into_iter().flat_map(|tag| (0..).map(move |index| (tag, index)).zip(parts)) {
            *is_fixed.entry(field).or_insert(true) &= part.as_int().is_some();
        }
    }

    /// Hands the guest the constants that the code of this hole stores.
    pub fn keep_stored(&mut self) {
        if let Some(guest) = self.unit.guest.as_ref().filter(|_| !self.stored.is_empty()) {
            let words = self.stored.drain(..).map(Cell::new).collect();
            let constants = self.specializer.register_state(self.runtime, State { words, ..State::default() });
            guest.stored.borrow_mut().constants.push(constants);
        }
    }

    /// Makes the outline of a value one of the unit's shapes, if it has one.
    pub fn outline(&mut self, value: Word) -> Option<Rc<State>> {
        let mut outline = self.draw(value)?;
        let (own, mut shapes) = (head(&outline), self.unit.shapes.borrow_mut());
        let older = shapes.all().find(|it| it.0 == Source::Outline && own.is_some() && head(&it.1) == own);
        if let Some(older) = older.map(|it| it.1.clone()) {
            let evidence = &self.unit.evidence.borrow();
            let question = Question { old: &older, new: &outline, frames: 1, evidence, untried: true };
            let wider = (question.compare(Care::UntilHard).distance.hard == 0).then(|| question.generalize().state);
            if let Some(wider) = wider.filter(|it| says_much(it, root(it))) {
                shapes.remove(&older);
                outline = wider;
            }
        }
        self.trace("outline", &outline);
        let outline = self.specializer.register_state(self.runtime, outline);
        shapes.add(Source::Outline, outline.clone());
        Some(outline)
    }

    /// None for a value that is too large, since what fits of it would only unroll the loop that reads it.
    fn draw(&mut self, value: Word) -> Option<State> {
        let mut stored = HashSet::new();
        for guest in self.unit.guest.iter() {
            let all = &guest.stored.borrow().constants;
            stored.extend(all.iter().flat_map(|it| &it.words).map(|word| word.get().resolved()));
        }
        let (nodes, words, objects, path) = (Vec::new(), vec![Word::ZERO], Vec::new(), Vec::new());
        let mut outliner = Outliner { evaluator: self, stored, nodes, words, objects, path, room: ROOM };
        let top = outliner.part(value);
        let Outliner { stored, nodes, mut words, room, .. } = outliner;
        self.meter.cost += STEP * (ROOM - room + stored.len() / FEW) as i64;
        words[0] = top.filter(|_| room > 0)?;
        Some(self.new_shape(nodes, words))
    }
}
