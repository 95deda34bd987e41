//! Which thunks only the running code can reach. The specializer may take those out of the heap, and so fuse a lazy
//! producer with its consumer. Taking one that something else can reach would do its work, and its input, twice.

use super::evidence::has_decided;
use crate::code::BlockRef;
use crate::gc::{Collector, Kind, Tag, Word};
use crate::specialize::evaluate::{Evaluator, Step};
use crate::specialize::policy::{MANY, MAX_NODES, ROOM};
use crate::specialize::state::{Node, Object, Words, is_unique};
use crate::specialize::unit::is_root;
use hashbrown::{HashMap, HashSet};

/// The top of the machine's state, taken out of the machine.
pub struct Scene {
    pub block: BlockRef,
    pub params: Words,
    /// Innermost first.
    pub frames: Vec<(BlockRef, Words)>,
    /// Objects that nothing else can reach. Before the collection that finds them, those that might be.
    pub owned: Vec<Word>,
}

/// Whether an object could be part of a loop's state. One that has decided something is rather part of its key.
fn may_be_taken(word: Word) -> bool {
    let code = word.is_pointer().then(|| BlockRef::of(word.header())).flatten();
    match word.kind() {
        Some(Kind::Con) => !has_decided(word) && word.tag() != Some(Tag::WEAK),
        Some(Kind::Thunk | Kind::Closure) => code.is_some_and(|code| !is_root(code)),
        Some(Kind::Blackhole) => true,
        _ => false,
    }
}

impl Scene {
    fn words(&self) -> impl Iterator<Item = Word> + '_ {
        self.params.iter().chain(self.frames.iter().flat_map(|frame| &frame.1)).map(|word| word.resolved())
    }

    /// Chooses the objects to ask about, and gives all else that the scene leads to: words and code. No collection
    /// has begun.
    pub fn stake_claim(&mut self) -> (Vec<Word>, Vec<BlockRef>) {
        let (mut met, mut next): (Vec<Word>, _) = (self.words().collect(), 0);
        let (mut seen, mut outside) = (HashSet::new(), Vec::new());
        let mut room = ROOM;
        while let Some(&word) = met.get(next) {
            next += 1;
            // A network is of use only whole.
            room = if word.is_closure() && is_unique(word.header()) { MAX_NODES } else { room };
            if !seen.insert(word) {
            } else if self.owned.len() < room && may_be_taken(word) && word.header().slots() < ROOM {
                self.owned.push(word);
                met.extend(word.parts().map(Word::resolved));
            } else {
                outside.push(word);
            }
        }
        let made = self.owned.iter().filter_map(|object| BlockRef::of(object.header()));
        (outside, made.chain(self.frames.iter().map(|frame| frame.0)).chain([self.block]).collect())
    }

    /// Once all else has been kept, keeps the scene too.
    pub fn settle_claim(&mut self, collector: &mut Collector) {
        self.owned.retain(|&object| collector.unclaimed(object) == Some(object));
        let words = self.frames.iter_mut().flat_map(|frame| &mut frame.1).chain(&mut self.params);
        words.for_each(|word| *word = collector.keep(*word));
        collector.scan();
        self.owned = self.owned.iter().filter_map(|&object| collector.survivor(object)).collect();
    }

    /// The owned thunks and cells, and the owned objects that lead to them.
    fn taken(&self) -> Vec<Word> {
        let mut taken: HashSet<Word> = self.owned.iter().copied().filter(|word| is_unique(word.header())).collect();
        loop {
            let before = taken.len();
            for &object in self.owned.iter().rev() {
                if object.parts().any(|part| taken.contains(&part.resolved())) {
                    taken.insert(object);
                }
            }
            if taken.len() == before {
                return self.owned.iter().copied().filter(|object| taken.contains(object)).collect();
            }
        }
    }
}

impl Evaluator<'_> {
    /// Whether much of what the search took out of the heap is still in its state. A producer renews itself, so that
    /// is data or syntax, and is better left where it has an identity.
    pub fn has_taken_data(&mut self, taken: usize) -> bool {
        let (nodes, _) = self.graph.reach(&self.saved_words(&self.stack, false), |_| true);
        let is_taken = |node: &&Word| node.as_placeholder().is_some_and(|index| (index as usize) < taken);
        nodes.iter().filter(is_taken).count() > MANY && !self.graph.objects().any(Object::is_cell)
    }

    /// Makes a scene the present state. What it takes out of the heap becomes the first nodes of the graph.
    pub fn enter_scene(&mut self, scene: &Scene) -> Step {
        let taken = scene.taken();
        let copy =
            |&object: &Word| (object, self.graph.add(Node::Object(Object::new(object.header().unflagged(), 0..0))));
        let copies: HashMap<Word, Word> = taken.iter().map(copy).collect();
        self.search.iter_mut().for_each(|search| search.taken = taken.len());
        let copy_of = |word: Word| copies.get(&word.resolved()).copied().unwrap_or(word);
        for object in taken {
            self.graph.object_mut(copy_of(object)).parts = self.graph.store(object.parts().map(copy_of));
        }
        for (then, saved) in scene.frames.iter().rev() {
            self.note_site(self.runtime.frame_span(*then, saved));
            self.push(*then, saved.iter().copied().map(copy_of));
        }
        if copies.is_empty() {
            self.catch_up(&scene.words().collect::<Vec<_>>());
        }
        self.push(scene.block, scene.params.iter().copied().map(copy_of));
        self.inherit_numbers();
        if self.may_copy(scene.block) { self.proceed() } else { Step::Stuck }
    }
}
