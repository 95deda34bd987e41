//! The shapes of values that a unit did not make, such as the rows of a table.
//!
//! A *schema* is guessed from one real value, and widened by each that it does not fit. It is worth a guard only while
//! it has a name that has decided something, since that turns a search by name into a field.

use super::shapes::{Source, root};
use super::structure::{forks, is_key_data, open};
use crate::code::Reg;
use crate::gc::Word;
use crate::specialize::evaluate::Evaluator;
use crate::specialize::policy::{FEW, MANY, STEP};
use crate::specialize::state::{Node, Object, State, Unknown, Words};
use std::cell::Cell;
use std::rc::Rc;

/// Whether an object is evaluated as far as can be seen at a glance, and has no number. Numbers are what rows differ in.
fn may_be_name(word: Word) -> bool {
    let mut found = Words::from_slice(&[word]);
    (0..MANY)
        .map_while(|next| {
            let word = found.get(next)?.resolved();
            found.extend(word.has_fields().then(|| word.parts()).into_iter().flatten());
            Some(word)
        })
        .all(|word| !word.is_number() && !word.is_lazy())
}

/// What a real value has in common with a part of an older schema, or with itself.
struct Common<'a> {
    older: &'a State,
    nodes: Vec<Node>,
    words: Vec<Word>,
    room: usize,
}

impl Common<'_> {
    /// None unless it has a key.
    fn of(older: &State, part: Word, value: Word) -> Option<State> {
        let mut common = Common { older, nodes: Vec::new(), words: vec![Word::ZERO], room: MANY };
        let (word, has_key) = common.object(part, value, 0);
        common.words[0] = word;
        let words = common.words.into_iter().map(Cell::new).collect();
        has_key.then(|| State { nodes: common.nodes.into(), words, ..State::default() })
    }

    fn add(&mut self, node: Node) -> Word {
        self.nodes.push(node);
        Word::placeholder(self.nodes.len() as u32 - 1)
    }

    fn unknown(&mut self) -> (Word, bool) {
        (self.add(Node::Unknown(Unknown::new(Reg(self.nodes.len() as u32), false))), false)
    }

    /// Gives the word for it, and whether that has a key. `cells` counts the objects above it with its own header.
    /// The room bounds the recursion.
    fn object(&mut self, part: Word, value: Word, cells: usize) -> (Word, bool) {
        // The parts of a tree only look alike.
        let fits = |header| value.has_fields() && header == value.header().unflagged() && !forks(value);
        let Some((header, parts)) = open(self.older, part).filter(|it| fits(it.0) && self.room > 0 && cells < 2 * FEW)
        else {
            return self.unknown();
        };
        self.room -= 1;
        let (nodes, start) = (self.nodes.len(), self.words.len());
        self.words.resize(start + parts.len(), Word::ZERO);
        let (mut has_key, mut ends) = (false, false);
        for (index, (part, field)) in
            parts.iter().map(|it| it.resolved()).zip(value.parts().map(Word::resolved)).enumerate()
        {
            let is_rest = field.tag() == value.tag();
            let is_end = index + 1 == parts.len() && field.as_nullary().is_some() && cells > 0;
            let (word, is_key) = match () {
                () if part == field && (is_end || is_key_data(field) && !is_rest) => (field, !is_end),
                // A name may have yet to be looked up. If it is data, the next value will show.
                () if part == field && !is_rest && field.has_fields() && may_be_name(field) => (field, false),
                () => self.object(part, field, if is_rest { cells + 1 } else { 0 }),
            };
            ends |= (is_end || is_rest) && !self.is_open(word);
            (self.words[start + index], has_key) = (word, has_key || is_key);
        }
        // A spine with no end in sight would only unroll the loop over it, and two names are not alike for their length.
        let is_other_name = part != value && part.is_pointer() && !has_key;
        if cells > 0 && !ends || is_other_name {
            self.nodes.truncate(nodes);
            self.words.truncate(start);
            return self.unknown();
        }
        (self.add(Node::Object(Object::new(header, start as u32..(start + parts.len()) as u32))), has_key)
    }

    fn is_open(&self, word: Word) -> bool {
        word.as_placeholder().is_some_and(|at| matches!(self.nodes[at as usize], Node::Unknown(_)))
    }
}

impl Evaluator<'_> {
    /// A schema that fits a value which no shape does.
    pub fn guess_schema(&mut self, value: Word) -> Option<Rc<State>> {
        let mut shapes = self.unit.shapes.borrow_mut();
        let older = Vec::from_iter(shapes.all().filter(|it| it.0 == Source::Guess).map(|it| it.1.clone()));
        self.meter.cost += STEP * (1 + older.len()) as i64 * FEW as i64;
        let own = Common::of(&State::default(), value, value)?;
        let widened = older.iter().find_map(|older| Some((older, Common::of(older, root(older), value)?)));
        widened.iter().for_each(|(older, _)| shapes.remove(older));
        let schema = widened.map(|pair| pair.1).or((older.len() < FEW).then_some(own))?;
        let schema = self.as_shape(schema);
        self.trace("schema", &schema);
        let schema = self.specializer.register_state(self.runtime, schema);
        shapes.add(Source::Guess, schema.clone());
        Some(schema)
    }
}
