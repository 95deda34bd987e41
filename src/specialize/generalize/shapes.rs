//! What a unit knew of the values that it has let escape: the results of its calls, and what it passed for unknowns.
//!
//! A *shape* is a tree of constructors with constants and unknowns for leaves. It is kept as a state of one word, so
//! that shapes are compared and generalized as states are.

use super::compare::{Care, Comparison, Generalization, Question};
use super::evidence::{Evidence, has_decided, plain};
use super::structure::{is_box, is_bushy, is_key_data, is_key_object};
use super::versions::VersionId;
use crate::code::{BlockRef, Reg};
use crate::gc::{Collector, Kind, Tag, Word};
use crate::lang::core::Span;
use crate::specialize::evaluate::Evaluator;
use crate::specialize::evaluate::graph::Nodes;
use crate::specialize::policy::{FEW, MANY, ROOM, STEP};
use crate::specialize::state::{Frame, FrameId, Node, Object, Past, State, Unknown};
use crate::specialize::unit::Subject;
use std::cell::Cell;
use std::rc::Rc;

/// Where a value went. Only shapes from one source are generalized together.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Source {
    /// Out of a variant, or of the unit's entry.
    Result(Option<VersionId>),
    Argument(Option<VersionId>, Reg),
    /// Nowhere that is known: it is an [outline](super::outline).
    Outline,
}

/// All weak.
#[derive(Default)]
pub struct Shapes(Vec<(Source, Rc<State>)>);

impl Shapes {
    pub fn all(&self) -> impl Iterator<Item = &(Source, Rc<State>)> {
        self.0.iter()
    }

    pub fn add(&mut self, source: Source, shape: Rc<State>) {
        self.0.push((source, shape));
    }

    pub fn remove(&mut self, shape: &Rc<State>) {
        self.0.retain(|it| !Rc::ptr_eq(&it.1, shape));
    }

    pub fn is_outline(&self, shape: &State) -> bool {
        self.0.iter().any(|it| it.0 == Source::Outline && std::ptr::eq(&*it.1, shape))
    }

    /// The constructors of the heap that they name.
    pub fn constants(&self) -> impl Iterator<Item = Word> {
        self.0.iter().flat_map(|it| &it.1.words).map(|word| word.get().resolved()).filter(|word| word.has_fields())
    }

    pub fn mention(&self, object: Word) -> bool {
        object.has_fields() && self.constants().any(|constant| constant == object)
    }

    /// Whether one [`is_awaited`] that has one of these constructors.
    pub fn await_key(&self, evidence: &Evidence, has_tag: impl Fn(Tag) -> bool) -> bool {
        self.0.iter().any(|(source, shape)| {
            tag_of(shape, root(shape)).is_some_and(&has_tag) && is_awaited(*source, shape, evidence)
        })
    }

    pub fn sweep(&mut self, collector: &Collector, is_live: impl Fn(BlockRef) -> bool) {
        self.0.retain(|shape| shape.1.survives(collector, &is_live));
    }
}

/// The word that a shape describes.
pub fn root(shape: &State) -> Word {
    shape.words[0].get()
}

pub fn tag_of(shape: &State, part: Word) -> Option<Tag> {
    match shape.node(part) {
        Some(Node::Object(object)) => Some(Tag(object.header.payload() as u32)),
        _ => part.tag(),
    }
}

/// Whether a part of a shape says more than a branch on it would.
pub fn says_much(shape: &State, part: Word) -> bool {
    match shape.node(part) {
        Some(Node::Object(object)) => {
            shape.words_in(&object.parts).any(|it| !matches!(shape.node(it), Some(Node::Unknown(_))))
        }
        _ => part.has_fields(),
    }
}

/// Whether a part of a shape has in it a constant or a number that has decided something.
pub fn holds_key(shape: &State, part: Word, evidence: &Evidence) -> bool {
    let mut pending = vec![part];
    for _ in 0..shape.words.len() {
        match pending.pop().map(|word| (word, shape.node(word))) {
            Some((_, Some(Node::Object(object)))) => pending.extend(shape.words_in(&object.parts)),
            Some((word, _)) if is_key_object(word) || evidence.is_key(word) => return true,
            _ => {}
        }
    }
    false
}

/// Whether a shape is of something with a key that was passed on, and so may come back.
pub fn is_awaited(source: Source, shape: &State, evidence: &Evidence) -> bool {
    matches!(source, Source::Argument(..)) && holds_key(shape, root(shape), evidence)
}

impl Evaluator<'_> {
    /// The shape of a word, with the word of the graph for each of its nodes.
    fn shape_of(&mut self, word: Word) -> (State, Nodes) {
        let (mut words, mut nodes, mut origins) = (vec![word], Vec::new(), Nodes::new());
        let (mut next, mut tails, is_takeover) = (0, Nodes::new(), self.unit.subject == Subject::Takeover);
        while let Some(&word) = words.get(next) {
            let word = self.unit.evidence.borrow_mut().trace(self.graph.resolve(word));
            // A tag on numbers is another object each time, as a boxed number is.
            let word = if is_box(word) { self.unboxed(word) } else { word };
            let object = self.graph.virtual_object(word);
            let object = object.filter(|it| it.header.kind() == Kind::Con && !it.learned && nodes.len() < MANY);
            let is_constant = word.as_placeholder().is_none() && !(word.is_pointer() && word.is_number());
            // The rest of a stack that a takeover has found in the heap is met only once.
            let is_constant = is_constant && !(is_takeover && tails.contains(&word) && !has_decided(word));
            words[next] = match origins.iter().position(|&origin| origin == word) {
                _ if is_constant => word,
                Some(index) if matches!(nodes[index], Node::Object(_)) => Word::placeholder(index as u32),
                _ => {
                    let start = words.len() as u32;
                    words.extend(object.iter().flat_map(|object| self.graph.slice(&object.parts)));
                    let header = object.map(|it| it.header);
                    let parts = words[start as usize..].iter().map(|&part| self.graph.resolve(part));
                    tails.extend(parts.filter(|&part| part.is_pointer() && self.graph.header(part) == header));
                    let past = if let Some(Node::Unknown(it)) = self.graph.node(word) { it.past } else { Past::Open };
                    let leaf = Node::Unknown(Unknown { past, ..Unknown::new(Reg(nodes.len() as u32), false) });
                    nodes.push(
                        object.map_or(leaf, |it| Node::Object(Object::new(it.header, start..words.len() as u32))),
                    );
                    origins.push(word);
                    Word::placeholder(nodes.len() as u32 - 1)
                }
            };
            next += 1;
        }
        self.meter.cost += STEP * nodes.len() as i64;
        (self.new_shape(nodes, words), origins)
    }

    /// The state with one frame, which holds the first of these words.
    pub fn new_shape(&self, nodes: Vec<Node>, words: Vec<Word>) -> State {
        let frame = Frame { block: self.runtime.stubs.force, words: 0..1, id: FrameId(0), site: Span::default() };
        let words = words.into_iter().map(Cell::new).collect();
        State { frames: Box::new([frame]), nodes: nodes.into(), words, ..State::default() }
    }

    pub fn unboxed(&mut self, object: Word) -> Word {
        let parts = self.graph.store(object.parts());
        self.graph.object(object.header().unflagged(), parts, 0)
    }

    /// Whether it is a new constructor with a field that has decided something, as a frame of a guest's stack is.
    pub fn wraps_key(&self, word: Word) -> bool {
        let object = self.graph.virtual_object(self.graph.resolve(word));
        let fields =
            object.filter(|it| it.header.kind() == Kind::Con && !it.learned).map(|it| self.graph.slice(&it.parts));
        fields.is_some_and(|fields| fields.iter().any(|&field| is_key_data(self.graph.resolve(field))))
    }

    /// Remembers what is known of a value that is about to escape.
    pub fn note_shape(&mut self, word: Word, source: Source) {
        let mut pending = Nodes::from_slice(&[word]);
        for _ in 0..MANY {
            let Some(word) = pending.pop().map(|word| self.graph.resolve(word)) else { return };
            // What a running loop passes on of the old heap, it will meet only once more.
            let is_passing =
                word.is_pointer() && self.unit.subject == Subject::Takeover && !matches!(source, Source::Result(_));
            if self.graph.kind(word) != Some(Kind::Con) || is_passing || self.is_complete() {
                continue;
            }
            let (shape, origins) = self.shape_of(word);
            if says_much(&shape, root(&shape)) && !is_bushy(&shape, root(&shape)) {
                // What a wider shape leaves open can be found again by a shape of its own.
                let open = self.add_shape(shape, source).into_iter().filter_map(Word::as_placeholder);
                pending.extend(open.map(|index| origins[index as usize]).filter(|&part| part != word));
            }
        }
    }

    /// Gives the parts of the shape that are lost, if it is merged with another.
    fn add_shape(&mut self, mut shape: State, source: Source) -> Vec<Word> {
        let (evidence, mut shapes) = (self.unit.evidence.borrow(), self.unit.shapes.borrow_mut());
        let (mut near, mut nearest, mut lost) = (0, None, Vec::new());
        // One result may be another's, and a number that differs in one does so in all.
        let is_kin = |from: Source| from == source || matches!((from, source), (Source::Result(_), Source::Result(_)));
        let is_mere = |shape: &State, word: Word| {
            matches!(shape.node(word), Some(Node::Unknown(_))) || plain(word).is_number() && !evidence.is_key(word)
        };
        for (index, (from, old)) in shapes.0.iter().enumerate().filter(|(_, old)| is_kin(old.0)) {
            let question = Question { old, new: &shape, frames: 1, evidence: &evidence, untried: true };
            let Comparison { distance, bindings, is_longer, work, .. } = question.compare(Care::UntilHard);
            self.meter.cost += STEP * (1 + work as i64);
            if let Some(bindings) =
                bindings.filter(|lost| *from == source || lost.iter().all(|it| is_mere(&shape, it.1)))
            {
                return bindings.into_iter().map(|binding| plain(binding.1)).collect();
            }
            if *from == source && distance.hard + distance.far == 0 {
                near += 1;
                if distance.is_same_key() || is_longer || near >= FEW {
                    nearest = nearest.or(Some(index));
                }
            }
        }
        if let Some(index) = nearest {
            let (_, old) = shapes.0.remove(index);
            let question = Question { old: &old, new: &shape, frames: 1, evidence: &evidence, untried: true };
            let Generalization { state, arguments, .. } = question.generalize();
            (shape, lost) = (state, arguments.to_vec());
        }
        let covers = |other: &State| {
            Question { old: &shape, new: other, frames: 1, evidence: &evidence, untried: true }.compare(Care::UntilHard)
        };
        shapes.0.retain(|(from, other)| {
            let is_lost =
                |word| if *from == source { holds_key(other, word, &evidence) } else { !is_mere(other, word) };
            !is_kin(*from) || covers(other).bindings.is_none_or(|lost| lost.iter().any(|it| is_lost(it.1)))
        });
        if shapes.0.len() < ROOM && says_much(&shape, root(&shape)) {
            self.trace("shape", &shape);
            shapes.add(source, self.specializer.register_state(self.runtime, shape));
        }
        lost
    }
}
