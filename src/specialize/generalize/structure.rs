//! The objects of a state, seen alike whether they are its nodes or are in the heap.

use super::evidence::{has_decided, plain};
use crate::code::{BlockRef, Reg};
use crate::gc::{Header, Kind, Word};
use crate::runtime::number::identical;
use crate::specialize::evaluate::graph::Nodes;
use crate::specialize::policy::{FEW, MANY, ROOM};
use crate::specialize::state::{Node, Object, Sort, State, Words, is_unique};
use crate::specialize::unit::original;
use std::cell::Cell;
use std::ops::Range;

/// The parts of an object, wherever they are.
pub enum Parts<'a> {
    InState(&'a [Cell<Word>]),
    InHeap(Word, Range<usize>),
    Original(std::vec::IntoIter<Word>),
}

impl Iterator for Parts<'_> {
    type Item = Word;

    #[inline(always)]
    fn next(&mut self) -> Option<Word> {
        match self {
            Parts::InState(words) => words.split_off_first().map(Cell::get),
            Parts::InHeap(object, slots) => slots.next().map(|index| object.slot(index)),
            Parts::Original(words) => words.next(),
        }
    }

    #[inline]
    fn size_hint(&self) -> (usize, Option<usize>) {
        match self {
            Parts::InState(words) => words.iter().size_hint(),
            Parts::InHeap(_, slots) => slots.size_hint(),
            Parts::Original(words) => words.size_hint(),
        }
    }
}

impl ExactSizeIterator for Parts<'_> {}

/// The header and parts of an object that can be looked into. A closure of the heap is seen as it was made.
#[inline(always)]
pub fn open(state: &State, word: Word) -> Option<(Header, Parts<'_>)> {
    match object(state, word) {
        Some(object) => Some((object.header, Parts::InState(state.cells_in(&object.parts)))),
        None => open_in_heap(word),
    }
}

#[inline(always)]
pub fn open_in_heap(word: Word) -> Option<(Header, Parts<'static>)> {
    if word.has_fields() {
        let header = word.header().unflagged();
        return (header != Header::WEAK).then(|| (header, Parts::InHeap(word, 0..header.slots())));
    }
    (word.is_closure() && !is_unique(word.header())).then(|| open_closure(word))
}

fn open_closure(closure: Word) -> (Header, Parts<'static>) {
    match BlockRef::of(closure.header()).and_then(original) {
        Some((code, captures)) => (code.header(), Parts::Original(captures.into_vec().into_iter())),
        None => (closure.header().unflagged(), Parts::InHeap(closure, 1..closure.header().slots())),
    }
}

#[inline]
pub fn header_of(state: &State, word: Word) -> Option<Header> {
    object(state, word).map(|object| object.header).or_else(|| word.is_pointer().then(|| word.header().unflagged()))
}

pub fn object(state: &State, word: Word) -> Option<&Object> {
    if let Node::Object(object) = state.node(word)? { Some(object) } else { None }
}

pub fn is_value(state: &State, word: Word) -> bool {
    match state.node(word) {
        Some(Node::Unknown(unknown)) => unknown.evaluated,
        Some(Node::Object(object)) => !object.is_lazy(),
        None => !word.is_lazy(),
    }
}

pub fn sort_of(state: &State, word: Word) -> Sort {
    match state.node(word) {
        Some(Node::Unknown(unknown)) => unknown.sort,
        None if plain(word).is_number() => Sort::Number,
        _ => Sort::Any,
    }
}

/// Whether it is a constructor or closure that the specializer knew without branching on an unknown.
pub fn is_built(state: &State, word: Word) -> bool {
    match state.node(word) {
        Some(Node::Object(object)) => !object.is_lazy() && !object.learned,
        Some(Node::Unknown(_)) => false,
        None => word.tag().is_some() || word.is_closure(),
    }
}

/// Whether an object of the heap is only a tag on some numbers.
pub fn is_box(word: Word) -> bool {
    word.has_fields() && word.parts().all(|part| part.resolved().is_number())
}

/// Whether an object of the heap is a key by its identity: it has decided something, and is no mere box.
pub fn is_key_object(word: Word) -> bool {
    has_decided(word) && !is_box(word)
}

/// The same for a constructor alone, such as a piece of syntax.
pub fn is_key_data(word: Word) -> bool {
    word.has_fields() && is_key_object(word)
}

/// A word of the heap, and the first few that its constructors lead to.
pub fn constants_in(word: Word) -> impl Iterator<Item = Word> {
    let mut found = Words::from_slice(&[word]);
    (0..MANY).map_while(move |next| {
        let word = found.get(next)?.resolved();
        found.extend(word.has_fields().then(|| word.parts()).into_iter().flatten());
        Some(word)
    })
}

/// Whether the frames that wait, among the top `count` of two states, hold the same functions. Those of a monad's bind
/// all run one block, and it is their functions that say what comes next.
pub fn go_on_alike(old: &State, new: &State, count: usize) -> bool {
    let waiting = old.frames.iter().rev().zip(new.frames.iter().rev()).take(count).skip(1);
    let saved = waiting.flat_map(|(before, now)| old.words_in(&before.words).zip(new.words_in(&now.words)));
    let mut pending = Vec::from_iter(saved.map(|pair| (pair, FEW / 2)));
    let function = |state, word: Word| open(state, word.resolved()).filter(|it| it.0.kind() == Kind::Closure);
    let lambda = |header| BlockRef::of(header).map(|code| code.span);
    // Each transformer wraps the function once more. A continuation that grows must still come to be alike.
    while let Some(((one, other), depth)) = pending.pop() {
        if let Some((one, other)) = function(old, one).zip(function(new, other)) {
            if lambda(one.0) != lambda(other.0) {
                return false;
            }
            pending.extend(one.1.zip(other.1).map(|pair| (pair, depth - 1)).filter(|_| depth > 1));
        }
    }
    true
}

/// Whether an object has been built around the unknown in this register, as an accumulator is at each lap.
pub fn wraps(state: &State, word: Word, reg: Reg) -> bool {
    nearby(state, word).skip(1).flatten().any(|node| node.register() == Some(reg))
}

/// Whether an object leads to a cell, so that allocating it would allocate a whole network.
pub fn holds_cell(state: &State, word: Word) -> bool {
    nearby(state, word).flatten().any(Node::is_cell)
}

/// The node, if any, of a word and of the first few that it leads to.
fn nearby(state: &State, word: Word) -> impl Iterator<Item = Option<&Node>> {
    let mut found = Words::from_slice(&[word]);
    (0..MANY).map_while(move |next| {
        let node = state.node(*found.get(next)?);
        found.extend(object(state, found[next]).iter().flat_map(|object| state.words_in(&object.parts)));
        Some(node)
    })
}

/// On how many ways, up to a limit, it leads to an object with its own header, through others with that header.
pub fn spine(state: &State, word: Word) -> usize {
    let (header, mut pending, mut count) = (header_of(state, word), Nodes::from_slice(&[word]), 0);
    while let Some(word) = pending.pop().filter(|_| count < ROOM) {
        count += 1;
        let mut visit = |part: Word| {
            if header_of(state, part.resolved()) == header {
                pending.push(part.resolved());
            }
        };
        match object(state, word) {
            Some(object) => state.words_in(&object.parts).for_each(visit),
            None if word.has_fields() || word.is_closure() => word.parts().for_each(&mut visit),
            None => {}
        }
    }
    count
}

/// What two long structures of different sizes have in common is no shape, only a long way to unroll.
pub fn are_long_and_unlike(spine: usize, other: usize) -> bool {
    spine != other && spine.min(other) > 2 * FEW
}

/// Whether two constants have other constructors or immediates in more than one place, as far as a glance tells.
pub fn differ_plainly(one: Word, other: Word, work: &mut usize) -> bool {
    /// The room bounds its depth too.
    fn differences(one: Word, other: Word, room: &mut usize) -> usize {
        let mut found = 0;
        for index in 0..one.header().slots() {
            let (one, other) = (one.slot(index).resolved(), other.slot(index).resolved());
            if one != other {
                let Some(left) = room.checked_sub(1).filter(|_| found < 2) else { break };
                *room = left;
                found += match have_one_constructor(one, other) {
                    true => differences(one, other, room),
                    false => usize::from([one, other].iter().all(|it| it.has_fields() || !it.is_pointer())),
                };
            }
        }
        found
    }
    fn have_one_constructor(one: Word, other: Word) -> bool {
        one.has_fields() && other.has_fields() && one.header().unflagged() == other.header().unflagged()
    }
    let mut room = MANY;
    let differ = have_one_constructor(one, other) && differences(one, other, &mut room) >= 2;
    *work += if differ { MANY - room } else { 0 };
    differ
}

/// Whether two constants have the same constructors, and other numbers, as far as a glance tells.
pub fn differ_only_in_numbers(one: Word, other: Word) -> bool {
    let mut has_other_number = false;
    let are_alike = constants_in(one).zip(constants_in(other)).all(|(one, other)| {
        let are_numbers = one.is_number() && other.is_number();
        has_other_number |= are_numbers && !identical(one, other);
        one == other || are_numbers || one.tag().is_some() && one.tag() == other.tag()
    });
    are_alike && has_other_number
}

/// Whether a constructor of the heap has more than one field with that same constructor.
pub fn forks(word: Word) -> bool {
    word.parts().filter(|field| field.resolved().tag() == word.tag()).count() > 1
}

/// Whether `part` lies in a large *table* of the heap: a tree with one constructor, whose fields each have one too.
/// A few of its nodes count as one in `work`.
pub fn lies_in_table(part: Word, table: Word, work: &mut usize) -> bool {
    let is_node = |word: &Word| word.has_fields() && word.tag() == table.tag();
    if !is_node(&part) || !is_node(&table) || !forks(table) {
        return false;
    }
    let sort = |field: Word| field.tag().filter(|_| field.has_fields());
    let (mut nodes, mut next) = (Nodes::from_slice(&[table]), 0);
    while let Some(&node) = nodes.get(next).filter(|_| nodes.len() < ROOM) {
        next += 1;
        *work += usize::from(next % FEW == 0);
        for (field, first) in node.parts().map(Word::resolved).zip(table.parts().map(Word::resolved)) {
            if sort(field) != sort(first) && ![field, first].iter().any(|it| it.is_lazy() || it.as_nullary().is_some())
            {
                return false;
            }
            if is_node(&field) {
                nodes.push(field);
            }
        }
    }
    nodes.len() > 2 * FEW && nodes.contains(&part)
}

/// Whether a structure is large and forks. Unlike a stack, it has no top whose shape would come again.
pub fn is_bushy(state: &State, word: Word) -> bool {
    let Some((header, parts)) = open(state, word) else { return false };
    parts.filter(|part| header_of(state, part.resolved()) == Some(header)).count() > 1 && spine(state, word) > 2 * FEW
}
