//! The values of the specializer. A word is either *known*, a real word of the heap, or the placeholder of a node.

use super::registers::Registers;
use crate::code::{BlockRef, Reg};
use crate::gc::{Header, Kind, Word};
use crate::specialize::generalize::evidence::{Evidence, Witness, is_computed, plain};
use crate::specialize::policy::ROOM;
use crate::specialize::state::{Blocker, Frame, Node, Object, Sort, State, Unknown, Words};
use smallvec::SmallVec;
use std::cell::Cell;
use std::ops::Range;

pub type Nodes = SmallVec<[Word; 32]>;

struct Slot {
    /// Its own placeholder, or the word that it has turned out to be, as an evaluated thunk has.
    link: Word,
    /// Out of date if it links to another word.
    node: Node,
    /// The last traversal that met it, and a number that the traversal gave it.
    met: Traversal,
    number: u32,
}

#[derive(Default)]
pub struct Graph {
    slots: Vec<Slot>,
    /// The parts of all objects and frames.
    pub words: Vec<Word>,
    traversals: u32,
    /// A buffer for the words that a traversal has yet to visit.
    pending: Vec<Word>,
    /// Buffers for a snapshot: where in `words` each of its words comes from, those words, and its nodes.
    spare: (Vec<u32>, Vec<Cell<Word>>, Vec<Node>),
}

pub struct Snapshot {
    pub state: State,
    /// The word of the graph for each of its nodes.
    pub origins: Nodes,
}

impl Snapshot {
    /// The word of the graph for a word of the state.
    pub fn origin(&self, word: Word) -> Word {
        word.as_placeholder().map_or(word, |index| self.origins[index as usize])
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Traversal(u32);

fn index(word: Word) -> usize {
    word.as_placeholder().expect("a node") as usize
}

#[inline]
fn may_be_closed(header: Header) -> bool {
    !matches!(header.kind(), Kind::Blackhole | Kind::Array) && BlockRef::of(header).is_none_or(|code| !code.hides.get())
}

impl Graph {
    pub fn clear(&mut self) {
        self.slots.clear();
        self.words.clear();
        self.traversals = 0;
    }

    pub fn len(&self) -> usize {
        self.slots.len()
    }

    fn objects_with_words(&self) -> impl Iterator<Item = (Word, &Object)> {
        (0..).map(Word::placeholder).zip(&self.slots).filter_map(|(word, slot)| match &slot.node {
            Node::Object(object) if slot.link == word => Some((word, object)),
            _ => None,
        })
    }

    pub fn objects(&self) -> impl Iterator<Item = &Object> {
        self.objects_with_words().map(|pair| pair.1)
    }

    pub fn of_kind(&self, kind: Kind) -> impl Iterator<Item = Word> {
        self.objects_with_words().filter(move |pair| pair.1.header.kind() == kind).map(|pair| pair.0)
    }

    #[inline(always)]
    pub fn add(&mut self, node: Node) -> Word {
        let link = Word::placeholder(self.slots.len() as u32);
        self.slots.push(Slot { link, node, met: Traversal(0), number: 0 });
        link
    }

    pub fn unknown(&mut self, reg: Reg, evaluated: bool) -> Word {
        self.add(Node::Unknown(Unknown::new(reg, evaluated)))
    }

    #[inline]
    pub fn store(&mut self, words: impl IntoIterator<Item = Word>) -> Range<u32> {
        let start = self.words.len() as u32;
        self.words.extend(words);
        start..self.words.len() as u32
    }

    /// An object whose parts are stored already.
    #[inline]
    pub fn object(&mut self, header: Header, parts: Range<u32>, lookahead: u8) -> Word {
        let closed = self.slice(&parts).iter().all(|&part| self.is_closed(part)) && may_be_closed(header);
        self.add(Node::Object(Object { closed, lookahead, ..Object::new(header, parts) }))
    }

    /// Brings an object's flags up to date with its parts.
    pub fn review(&mut self, word: Word) {
        let word = self.resolve(word);
        let Some(object) = self.virtual_object(word) else { return };
        let (mut are_closed, mut varies) = (true, false);
        for &part in self.slice(&object.parts) {
            let part = self.resolve(part);
            match self.node(part) {
                Some(Node::Object(inner)) => (are_closed, varies) = (are_closed & inner.closed, varies | inner.varies),
                Some(Node::Unknown(_)) => are_closed = false,
                None => varies |= is_computed(part),
            }
        }
        let object = self.object_mut(word);
        object.closed |= are_closed && may_be_closed(object.header);
        object.varies = varies && !object.is_lazy();
    }

    /// Notes that these nodes may have been given unknowns for parts.
    pub fn open_up(&mut self, nodes: &[Word]) {
        for &node in nodes {
            if let Node::Object(object) = &mut self.slots[index(node)].node {
                object.closed = false;
            }
        }
    }

    /// Notes that a resolved word has been branched on, called or evaluated.
    #[inline(always)]
    pub fn decide(&mut self, word: Word, evidence: &std::cell::RefCell<Evidence>) {
        if let Some(node) = word.as_placeholder().map(|at| &mut self.slots[at as usize].node) {
            let witness = std::mem::replace(node.witness_mut(), Witness::DECIDED);
            if witness != Witness::NONE && witness != Witness::DECIDED {
                evidence.borrow_mut().decide(witness);
            }
        } else if word.has_fields() {
            word.flag();
        }
    }

    #[inline]
    pub fn resolve(&self, mut word: Word) -> Word {
        while let Some(at) = word.as_placeholder() {
            match self.slots[at as usize].link {
                link if link == word => return word,
                link => word = link,
            }
        }
        word.resolved()
    }

    /// The node that a resolved word stands for, unless it is known.
    #[inline]
    pub fn node(&self, word: Word) -> Option<&Node> {
        let slot = &self.slots[word.as_placeholder()? as usize];
        debug_assert!(slot.link == word, "the word is resolved");
        Some(&slot.node)
    }

    #[inline]
    pub fn virtual_object(&self, word: Word) -> Option<&Object> {
        if let Node::Object(object) = self.node(word)? { Some(object) } else { None }
    }

    #[inline]
    pub fn object_mut(&mut self, word: Word) -> &mut Object {
        let Node::Object(object) = &mut self.slots[index(word)].node else { unreachable!("an object") };
        object
    }

    pub fn set_part(&mut self, word: Word, index: usize, value: Word) {
        let is_closed = self.is_closed(value);
        let object = self.object_mut(word);
        object.closed &= is_closed;
        let at = object.parts.start as usize + index;
        self.words[at] = value;
    }

    pub fn replace(&mut self, word: Word, node: Node) {
        let slot = &mut self.slots[index(word)];
        (slot.link, slot.node) = (word, node);
    }

    #[inline]
    pub fn link(&mut self, word: Word, target: Word) {
        self.slots[index(word)].link = target;
    }

    #[inline]
    pub fn slice(&self, range: &Range<u32>) -> &[Word] {
        &self.words[range.start as usize..range.end as usize]
    }

    /// The header of a resolved word, in the heap or not.
    #[inline]
    pub fn header(&self, word: Word) -> Option<Header> {
        if word.is_pointer() { Some(word.header().unflagged()) } else { Some(self.virtual_object(word)?.header) }
    }

    pub fn kind(&self, word: Word) -> Option<Kind> {
        self.header(word).map(Header::kind)
    }

    /// Whether a node is an object of this kind, and has not turned out to be another word.
    #[inline]
    pub fn is_still(&self, node: Word, kind: Kind) -> bool {
        let slot = &self.slots[index(node)];
        slot.link == node && matches!(&slot.node, Node::Object(object) if object.header.kind() == kind)
    }

    /// The fields or captures of a resolved word that has a header.
    pub fn parts(&self, word: Word) -> Words {
        let mut parts = Words::new();
        self.for_each_part(word, |part| parts.push(part));
        parts
    }

    #[inline]
    pub fn for_each_part(&self, word: Word, visit: impl FnMut(Word)) {
        match self.virtual_object(word) {
            Some(object) => self.slice(&object.parts).iter().copied().for_each(visit),
            None => word.parts().for_each(visit),
        }
    }

    /// One field of a resolved constructor.
    #[inline]
    pub fn field(&self, word: Word, index: usize) -> Word {
        self.virtual_object(word).map_or_else(|| word.slot(index), |object| self.slice(&object.parts)[index])
    }

    /// Whether speculating a resolved thunk would only stop where it stopped before.
    pub fn is_blocked(&self, mut thunk: Word) -> bool {
        // Blockers form no cycle as they are noted, but links may have made one since.
        for _ in 0..ROOM {
            let Some(blocker) = self.virtual_object(thunk).and_then(|object| object.blocker) else { return false };
            thunk = self.resolve(Word::placeholder(blocker.node));
            match self.node(thunk) {
                Some(Node::Unknown(unknown)) => return unknown.evaluated == blocker.evaluated,
                Some(Node::Object(object)) if object.is_thunk() => {}
                _ => return false,
            }
        }
        false
    }

    #[inline]
    pub fn is_value(&self, word: Word) -> bool {
        match self.node(word) {
            Some(Node::Unknown(unknown)) => unknown.evaluated,
            Some(Node::Object(object)) => !object.is_lazy(),
            None => !word.is_lazy(),
        }
    }

    #[inline]
    pub fn is_unknown(&self, word: Word) -> bool {
        matches!(self.node(word), Some(Node::Unknown(_)))
    }

    /// That of a resolved word.
    #[inline]
    pub fn sort(&self, word: Word) -> Sort {
        match self.node(word) {
            Some(Node::Unknown(unknown)) => unknown.sort,
            None if plain(word).as_int().is_some() => Sort::Integer,
            _ => Sort::Any,
        }
    }

    /// Whether it is sure to mention no unknown.
    #[inline]
    pub fn is_closed(&self, word: Word) -> bool {
        self.node(self.resolve(word)).is_none_or(|node| matches!(node, Node::Object(object) if object.closed))
    }

    pub fn traversal(&mut self) -> Traversal {
        self.traversals += 1;
        Traversal(self.traversals)
    }

    /// Marks a node, and says whether this traversal had not met it yet.
    #[inline]
    pub fn meet(&mut self, word: Word, traversal: Traversal) -> bool {
        std::mem::replace(&mut self.slots[index(word)].met, traversal) != traversal
    }

    pub fn met(&self, word: Word, traversal: Traversal) -> bool {
        word.as_placeholder().is_some_and(|at| self.slots[at as usize].met == traversal)
    }

    /// The nodes that `roots` reach, passing only through the objects that `enter` allows.
    pub fn reach(&mut self, roots: &[Word], enter: impl Fn(&Object) -> bool) -> (Nodes, Traversal) {
        let (traversal, mut found) = (self.traversal(), Nodes::new());
        let mut pending = std::mem::take(&mut self.pending);
        pending.extend(roots);
        while let Some(word) = pending.pop() {
            let word = self.resolve(word);
            if word.as_placeholder().is_some() && self.meet(word, traversal) {
                found.push(word);
                if let Some(object) = self.virtual_object(word).filter(|object| enter(object)) {
                    pending.extend(self.slice(&object.parts).iter().filter(|part| part.as_placeholder().is_some()));
                }
            }
        }
        self.pending = pending;
        (found, traversal)
    }

    /// Copies what `frames` reach into a state, and gives it witnesses that the graph shares. `owns` says whether a
    /// black hole's update frame is among them. A `nested` state is for a thunk or closure: it takes an object as a
    /// register or as parts, never both.
    pub fn snapshot(
        &mut self,
        frames: &[Frame],
        nested: bool,
        owns: impl Fn(Word) -> bool,
        evidence: &mut Evidence,
    ) -> Snapshot {
        let traversal = self.traversal();
        let ((mut places, mut words, mut nodes), mut origins) = (std::mem::take(&mut self.spare), Nodes::new());
        let append = |places: &mut Vec<u32>, parts: &Range<u32>| {
            places.extend(parts.clone());
            (places.len() - parts.len()) as u32..places.len() as u32
        };
        let frames = frames.iter().map(|frame| Frame { words: append(&mut places, &frame.words), ..*frame }).collect();
        while let Some(&place) = places.get(words.len()) {
            let mut word = self.resolve(self.words[place as usize]);
            if word.as_int().is_some() {
                word = evidence.trace(word);
                self.words[place as usize] = word;
            } else if word.as_placeholder().is_some() {
                if self.meet(word, traversal) {
                    self.slots[index(word)].number = nodes.len() as u32;
                    let is_foreign = !owns(word);
                    let node = &mut self.slots[index(word)].node;
                    evidence.watch(node.witness_mut());
                    origins.push(word);
                    nodes.push(match &*node {
                        Node::Object(object @ Object { home: Some(reg), .. })
                            if nested && object.learned || object.header.kind() == Kind::Blackhole && is_foreign =>
                        {
                            Node::Unknown(Unknown::new(*reg, !object.is_lazy()))
                        }
                        Node::Object(object) => Node::Object(Object {
                            parts: append(&mut places, &object.parts),
                            home: object.home.filter(|_| !nested),
                            ..*object
                        }),
                        unknown => unknown.clone(),
                    });
                }
                word = Word::placeholder(self.slots[index(word)].number);
            }
            words.push(Cell::new(word));
        }
        let keeps_sorts = nodes.iter().any(Node::is_cell);
        for node in &mut nodes {
            if let Node::Unknown(unknown) = node {
                unknown.sort = match unknown.sort {
                    _ if !keeps_sorts => Sort::Any,
                    Sort::Integer => Sort::Number,
                    sort => sort,
                };
            } else if let Node::Object(Object { blocker: kept @ Some(_), .. }) = node {
                *kept = kept.and_then(|blocker| {
                    let word = self.resolve(Word::placeholder(blocker.node));
                    self.met(word, traversal).then(|| Blocker { node: self.slots[index(word)].number, ..blocker })
                });
            }
        }
        let state = State { nodes: nodes[..].into(), words: words[..].into(), frames, ..State::default() };
        places.clear();
        words.clear();
        nodes.clear();
        self.spare = (places, words, nodes);
        Snapshot { state, origins }
    }

    /// Copies a state in, puts its frames on `stack` and gives its contents. With `registers`, it is another unit's state: what
    /// its own registers hold is given there, and its witnesses mean nothing here.
    pub fn load(&mut self, state: &State, registers: Option<&Registers>, stack: &mut Vec<Frame>) -> Range<u32> {
        let (first_node, first_word) = (self.slots.len() as u32, self.words.len() as u32);
        let shift = |range: &Range<u32>| range.start + first_word..range.end + first_word;
        let known = |word: Word| if registers.is_some() { plain(word) } else { word };
        let moved =
            |word: Word| word.as_placeholder().map_or_else(|| known(word), |at| Word::placeholder(first_node + at));
        self.words.extend(state.words.iter().map(|word| moved(word.get())));
        for node in &state.nodes {
            let word = self.add(match node {
                Node::Object(object) => Node::Object(Object {
                    parts: shift(&object.parts),
                    witness: if registers.is_some() { Witness::NONE } else { object.witness },
                    blocker: object.blocker.map(|blocker| Blocker { node: first_node + blocker.node, ..blocker }),
                    ..*object
                }),
                unknown => unknown.clone(),
            });
            if let (Some(registers), Some(reg)) = (registers, node.register()) {
                self.link(word, registers[reg]);
            }
        }
        stack.extend(state.frames.iter().map(|frame| Frame { words: shift(&frame.words), ..*frame }));
        shift(&state.contents)
    }
}
