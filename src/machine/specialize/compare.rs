//! Compares the present state with an earlier one, and forgets where they differ.

use super::calls::original;
use super::evaluate::Evaluator;
use super::graph::Words;
use super::ledger::STEP_COST;
use crate::code::{BlockRef, Node, Object, Reg, Signature, State};
use crate::gc::{Header, Kind, Word};
use crate::lang::core::ConId;
use crate::lang::with_stack;
use crate::machine::number::identical;
use crate::machine::primitives::tag;
use hashbrown::HashMap;
use smallvec::SmallVec;
use std::ops::Range;

/// How many pairs of objects are opened beyond those that the earlier state has outside the heap.
const ROOM: usize = 256;
/// How far two lists are followed to see whether they end together.
const SPINE: usize = 64;
/// How many cells of a list that changes length stay known, as the top of a guest's stack should.
const KEPT_CELLS: usize = 3;
/// A list of numbers with this many cells is taken for data.
const MANY_NUMBERS: usize = 8;
/// A closure of the heap counts as this many objects: its captures are seldom a loop's state.
const CLOSURE_ROOM: usize = 64;

/// How the present state stands to the earlier one.
#[derive(Clone, Copy, Default, Debug)]
pub struct Verdict {
    /// The earlier one assumes something that does not hold now, so its code cannot be used.
    pub differs: bool,
    /// Something that is known now was not then.
    pub knows_more: bool,
    /// How many numbers, thunks and other pieces of data have changed.
    pub changed: u32,
    /// One of those is a known counter under an unknown test.
    pub counts: bool,
    /// Some structure is larger.
    pub grown: bool,
    /// Other known data differs, such as the part of a guest program: this is another place.
    pub elsewhere: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Mode {
    Judge,
    /// Makes an unknown of whatever differs. That changes no value, so it is always sound.
    Generalize,
}

/// A way from the top of the stack to one word of a state, as a hash.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Position(Signature);

impl Position {
    fn below(mut self, index: usize) -> Position {
        self.0.mix(index as u64 + 1);
        self
    }
}

/// Where two states have known numbers that the other lacks.
#[derive(Default)]
pub struct Numbers {
    /// One state has an unknown there.
    pub open: SmallVec<[Position; 4]>,
    /// The other state has another number there.
    pub unequal: SmallVec<[Position; 4]>,
}

pub struct Comparison<'a, 'm> {
    evaluator: &'a mut Evaluator<'m>,
    old: &'a State,
    mode: Mode,
    verdict: Verdict,
    room: usize,
    /// What stands now for each node of the earlier state.
    partners: Vec<Option<Word>>,
    /// The thunks that are paired, each of which may stand for only one.
    paired_thunks: Words,
    results: HashMap<(Word, Word), Word>,
    /// Whether a function or tree is the same in both, outside the frames that they share.
    invariant: bool,
    in_shared_frame: bool,
    /// The header of the objects just above this position, and how many in a row have it.
    chain: (Option<Header>, usize),
    position: Position,
    numbers: Numbers,
}

pub struct Outcome {
    pub verdict: Verdict,
    /// What each register of the earlier state would hold now.
    pub registers: Vec<(Reg, Word)>,
    pub invariant: bool,
    pub numbers: Numbers,
}

impl<'m> Evaluator<'m> {
    /// Compares the top `count` frames of both, which run the same blocks.
    pub fn compare(&mut self, old: &State, count: usize, mode: Mode) -> Outcome {
        self.compare_frames(old, old.frames.len() - count..old.frames.len(), self.stack.len() - count, mode)
    }

    /// Compares these frames of `old` with those of the stack from `first` up.
    pub fn compare_frames(&mut self, old: &State, frames: Range<usize>, first: usize, mode: Mode) -> Outcome {
        self.cost += 4 * STEP_COST;
        let mut comparison = Comparison {
            evaluator: self,
            old,
            mode,
            verdict: Verdict::default(),
            room: ROOM + old.nodes.len(),
            partners: vec![None; old.nodes.len()],
            paired_thunks: Words::new(),
            results: HashMap::new(),
            invariant: false,
            in_shared_frame: false,
            chain: (None, 0),
            position: Position::default(),
            numbers: Numbers::default(),
        };
        let count = frames.len();
        for (index, frame) in old.frames[frames].iter().enumerate().rev() {
            let present = comparison.evaluator.stack[first + index].clone();
            comparison.in_shared_frame = present.id == frame.id;
            for (offset, (before, at)) in old.words_in(&frame.words).zip(present.words).enumerate() {
                comparison.position = Position::default().below(count - index).below(offset);
                let word = comparison.walk(before, comparison.evaluator.graph.words[at as usize]);
                comparison.evaluator.graph.words[at as usize] = word;
            }
        }
        let partner = |(node, partner): (&Node, &Option<Word>)| node.register().zip(*partner);
        let registers = old.nodes.iter().zip(&comparison.partners).filter_map(partner).collect();
        Outcome { verdict: comparison.verdict, registers, invariant: comparison.invariant, numbers: comparison.numbers }
    }
}

/// An object of the heap as it was made: a closure with the code and captures it had before it was specialized.
fn known_object(word: Word) -> Option<(Header, Words)> {
    let header = Some(word).filter(|word| matches!(word.kind(), Some(Kind::Con | Kind::Closure)))?.header();
    let before = BlockRef::of(header).and_then(original).map(|(code, captures)| (code.header(), captures));
    Some(before.unwrap_or_else(|| (header, word.parts().collect())))
}

fn known_header(word: Word) -> Option<Header> {
    match word.kind()? {
        Kind::Con => Some(word.header()),
        _ => Some(known_object(word)?.0),
    }
}

/// Whether `new` is one step further along a long list of numbers. Code that walks along one is a loop over data: a
/// copy of it for each element would gain little, and be too cold to compile. Opcodes would repeat.
fn is_next_number(old: Word, new: Word) -> bool {
    if !starts_many_numbers(old) || old.slot(1).resolved() != new {
        return false;
    }
    let cells = std::iter::successors(Some(old), |cell| Some(cell.slot(1).resolved()));
    let numbers: Words = cells.take(MANY_NUMBERS - 1).map(|cell| cell.slot(0).resolved()).collect();
    numbers.iter().enumerate().all(|(index, number)| !numbers[..index].contains(number))
}

/// Whether a word is a list in the heap with many numbers.
pub fn starts_many_numbers(list: Word) -> bool {
    let is_cell = |word: Word| word.has_fields() && word.header() == Header::con(tag(ConId::CONS), 2);
    if !is_cell(list) || !list.slot(0).resolved().is_number() {
        return false;
    }
    let cells = std::iter::successors(Some(list), |&cell| is_cell(cell).then(|| cell.slot(1).resolved()));
    cells.take(MANY_NUMBERS).last().is_some_and(is_cell)
}

impl Comparison<'_, '_> {
    /// Compares one position, and gives what should be there from now on.
    fn walk(&mut self, old: Word, new: Word) -> Word {
        let (old, new) = (if old.is_pointer() { old.resolved() } else { old }, self.evaluator.graph.resolve(new));
        self.evaluator.cost += 2 * STEP_COST;
        if self.mode == Mode::Judge && self.verdict.elsewhere {
            return new;
        }
        let Some(index) = old.as_placeholder().map(|index| index as usize) else {
            if identical(old, new) {
                self.invariant |= !self.in_shared_frame && (old.has_fields() || old.is_closure());
                return new;
            }
            return self.memoized(old, new, None);
        };
        if self.partners[index].is_some_and(|partner| self.evaluator.graph.resolve(partner) != new) {
            self.verdict.differs = true;
        }
        self.partners[index] = Some(new);
        match &self.old.nodes[index] {
            Node::Unknown { evaluated, .. } => {
                let graph = &self.evaluator.graph;
                self.verdict.differs |= *evaluated && !graph.is_value(new);
                self.numbers.open.extend(new.is_number().then_some(self.position));
                self.verdict.knows_more |=
                    !graph.is_unknown(new) && graph.virtual_object(new).is_none_or(|o| !o.learned);
                self.cut(old, new)
            }
            Node::Object(object) => self.memoized(old, new, Some(object)),
        }
    }

    fn memoized(&mut self, old: Word, new: Word, object: Option<&Object>) -> Word {
        if let Some(&result) = self.results.get(&(old, new)) {
            return result;
        }
        self.results.insert((old, new), new);
        let result = with_stack(|| self.objects(old, new, object));
        self.results.insert((old, new), result);
        result
    }

    /// An unknown for this pair.
    fn cut(&mut self, old: Word, new: Word) -> Word {
        if self.mode == Mode::Judge || self.evaluator.graph.kind(new) == Some(Kind::Blackhole) {
            return new;
        }
        let evaluated = match old.as_placeholder().map(|index| &self.old.nodes[index as usize]) {
            Some(&Node::Unknown { evaluated, .. }) => {
                if let Some(&result) = self.results.get(&(old, new)) {
                    return result;
                }
                evaluated
            }
            Some(Node::Object(object)) => !object.is_lazy(),
            None => !old.is_lazy(),
        };
        let unknown = self.evaluator.forget(new, evaluated);
        self.results.insert((old, new), unknown);
        unknown
    }

    fn objects(&mut self, old: Word, mut new: Word, object: Option<&Object>) -> Word {
        let old_is_lazy = object.map_or(old.is_lazy(), Object::is_lazy);
        if new.is_lazy() && !old_is_lazy {
            new = self.evaluator.evaluate_ahead(new, self.evaluator.machine.options.tuning.fuel);
        }
        self.evaluator.cost += 3 * STEP_COST;
        let graph = &self.evaluator.graph;
        let present = graph.virtual_object(new).cloned();
        let before = self.before(old);
        let now = self.now(new);
        let both_thunks = object.is_some_and(Object::is_thunk) && present.as_ref().is_some_and(Object::is_thunk);
        let both_in_heap = object.is_none() && present.is_none();
        let kept_links = if both_in_heap {
            0
        } else if graph.kind(new) == Some(Kind::Con) {
            KEPT_CELLS
        } else {
            1
        };
        if let (Some(object), Some(present)) = (object, &present)
            && object.header.kind() == Kind::Blackhole
            && present.header.kind() == Kind::Blackhole
        {
            self.verdict.differs |=
                self.paired_thunks.contains(&new) || present.home.is_some() && object.home.is_none();
            self.paired_thunks.push(new);
            return new;
        }
        if let (Some((header, old_parts)), Some((new_header, parts))) = (before, now)
            && header == new_header
            && self.room > 0
            && !(both_thunks && self.has_grown(old, new))
            && !(self.links(header) == kept_links
                && !(both_in_heap && old.is_closure())
                && self.chains_differ(old, new, header))
        {
            self.room = self.room.saturating_sub(if both_in_heap && old.is_closure() { CLOSURE_ROOM } else { 1 });
            if both_thunks {
                self.verdict.differs |= self.paired_thunks.contains(&new);
                self.paired_thunks.push(new);
            }
            return self.parts(new, header, &old_parts, parts, object.is_some_and(|object| object.home.is_some()));
        }
        self.verdict.differs = true;
        let graph = &self.evaluator.graph;
        if old.is_number() && new.is_number() {
            self.numbers.unequal.push(self.position);
        } else if old.is_number() && graph.is_unknown(new) {
            self.numbers.open.push(self.position);
        }
        let is_data = graph.is_unknown(new)
            || is_next_number(old, new)
            || old.is_number() && new.is_number()
            || !both_thunks && (old_is_lazy || !graph.is_value(new))
            || object.is_some_and(|object| object.learned)
            || present.is_some_and(|object| object.learned);
        if is_data {
            self.verdict.changed += 1;
            self.verdict.counts |= old
                .as_int()
                .zip(new.as_int())
                .is_some_and(|pair| Some(pair) == self.old.tested.zip(self.evaluator.tested));
        } else if self.has_grown(old, new) {
            self.verdict.grown = true;
        } else {
            self.verdict.elsewhere = true;
        }
        self.cut(old, new)
    }

    /// Compares the parts of two objects with one header.
    fn parts(&mut self, new: Word, header: Header, old_parts: &[Word], parts: Words, needs_home: bool) -> Word {
        let graph = &self.evaluator.graph;
        let has_home = graph.virtual_object(new).is_none_or(|object| object.home.is_some());
        self.verdict.differs |= needs_home && !has_home;
        self.invariant |= !self.in_shared_frame && header.kind() == Kind::Closure;
        let chain = (Some(header), self.links(header) + 1);
        let outer = std::mem::replace(&mut self.chain, chain);
        let (position, mut general) = (self.position, Words::new());
        for (index, (&old, &new)) in old_parts.iter().zip(&parts).enumerate() {
            self.position = position.below(index);
            general.push(self.walk(old, new));
        }
        self.chain = outer;
        let graph = &mut self.evaluator.graph;
        let unchanged = general.iter().zip(&parts).all(|(&a, &b)| graph.resolve(a) == graph.resolve(b));
        if self.mode == Mode::Judge || unchanged && (needs_home || new.is_pointer()) {
            return new;
        }
        match graph.virtual_object(graph.resolve(new)).filter(|_| graph.resolve(new) == new) {
            Some(_) => {
                let (closed, parts) = (general.iter().all(|&part| graph.is_closed(part)), graph.store(general));
                let object = graph.object_mut(new);
                (object.parts, object.closed, object.blocker) = (parts, object.closed && closed, None);
                // Unless it is a copy of what the program was given, it is better allocated only if it escapes.
                if !needs_home && !object.learned {
                    object.home = None;
                }
                new
            }
            None if new.is_pointer() => {
                let parts = graph.store(general);
                graph.object(header, parts, 0)
            }
            // A thunk that had to be allocated for another position.
            None => new,
        }
    }

    fn before(&self, old: Word) -> Option<(Header, Words)> {
        match old.as_placeholder().map(|index| &self.old.nodes[index as usize]) {
            Some(Node::Object(object)) => Some((object.header, self.old.words_in(&object.parts).collect())),
            Some(Node::Unknown { .. }) => None,
            None => known_object(old.resolved()),
        }
    }

    fn now(&self, new: Word) -> Option<(Header, Words)> {
        let graph = &self.evaluator.graph;
        let new = graph.resolve(new);
        graph.virtual_object(new).map(|object| (object.header, graph.parts(new))).or_else(|| known_object(new))
    }

    fn header_before(&self, old: Word) -> Option<Header> {
        match old.as_placeholder().map(|index| &self.old.nodes[index as usize]) {
            Some(Node::Object(object)) => Some(object.header),
            Some(Node::Unknown { .. }) => None,
            None => known_header(old.resolved()),
        }
    }

    fn header_now(&self, new: Word) -> Option<Header> {
        let new = self.evaluator.graph.resolve(new);
        self.evaluator.graph.virtual_object(new).map(|object| object.header).or_else(|| known_header(new))
    }

    fn links(&self, header: Header) -> usize {
        if self.chain.0 == Some(header) { self.chain.1 } else { 0 }
    }

    /// Whether two chains of objects with this header, such as lists, differ in length or are too long to tell.
    fn chains_differ(&mut self, mut old: Word, mut new: Word, header: Header) -> bool {
        for _ in 0..SPINE {
            self.evaluator.cost += 2 * STEP_COST;
            let (Some((_, before)), Some((_, now))) = (self.before(old), self.now(new)) else { return false };
            let is_link = |found: Option<Header>| found == Some(header);
            let links = |&(&a, &b): &(&Word, &Word)| (is_link(self.header_before(a)), is_link(self.header_now(b)));
            let Some(pair) = before.iter().zip(&now).rfind(|pair| links(pair) != (false, false)) else { return false };
            let is_open = pair.0.as_placeholder().is_some() && self.header_before(*pair.0).is_none();
            match links(&pair) {
                _ if is_open || pair.0.is_pointer() && pair.0 == pair.1 => return false,
                (true, true) => (old, new) = (*pair.0, *pair.1),
                _ => return true,
            }
        }
        old.is_pointer() || new.is_pointer() || self.has_grown(old, new)
    }

    fn has_grown(&mut self, old: Word, new: Word) -> bool {
        if new.is_pointer() {
            let holds = |word: Word| word.is_pointer() && word.parts().any(|part| part.resolved() == old);
            return old.is_pointer() && (holds(new) || new.parts().any(|part| holds(part.resolved())));
        }
        let mut seen = vec![false; self.old.nodes.len()];
        let (mut pending, mut size) = (Vec::from([old]), 0);
        while let Some(word) = pending.pop() {
            if let Some(index) = word.as_placeholder().map(|index| index as usize)
                && !std::mem::replace(&mut seen[index], true)
                && let Node::Object(object) = &self.old.nodes[index]
                && !object.learned
            {
                size += 1;
                pending.extend(self.old.words_in(&object.parts));
            }
        }
        let graph = &mut self.evaluator.graph;
        let (nodes, _) = graph.reach(&[new], |object| !object.learned);
        self.evaluator.cost += (size + nodes.len()) as i64;
        nodes.iter().filter(|&&node| graph.virtual_object(node).is_some_and(|object| !object.learned)).count() > size
    }
}
