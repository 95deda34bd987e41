//! How far apart two states are, and their most specific generalization. Nothing here changes anything.
//!
//! Where two states differ, what matters is whether the older one's part has decided something:
//!
//! | the older part | the newer | the difference is |
//! |---|---|---|
//! | has decided nothing, or is a computed number that is no key | anything else | *free*: a parameter |
//! | the same, but evaluated | a thunk that holds a key | *near* |
//! | a large table | a part of it | *free* |
//! | a tag, flag, literal or thunk, or an unknown that was branched on | another | *near*: worth a few versions |
//! | an object that was made, or a constant | another object, or a constant of the same shape | *far*: worth many |
//! | a constant, or a key number | one of another shape, another number | *hard*: another place in the guest |
//!
//! A structure that has grown is far at most, whatever differs inside it. To forget a network of cells is far at least.

use super::difference::{Cause, Distance, Loss, Part, Surface};
use super::evidence::{Evidence, Witness, has_decided, is_computed, plain};
use super::shapes::holds_key;
use super::structure::{
    are_long_and_unlike, differ_plainly, header_of, holds_cell, is_box, is_built, is_bushy, is_key_data, is_key_object,
    is_value, lies_in_table, object, open, sort_of, spine, wraps,
};
use crate::code::{Reg, Role};
use crate::gc::{Header, Kind, Word};
use crate::lang::with_stack;
use crate::runtime::number::identical;
use crate::specialize::evaluate::contents::Content;
use crate::specialize::policy::{FEW, MANY};
use crate::specialize::state::{Frame, Node, Object, Past, Sort, State, Unknown, Words, is_unique};
use hashbrown::HashMap;
use std::cell::Cell;

/// What to compare, and how.
#[derive(Clone, Copy)]
pub struct Question<'a> {
    pub old: &'a State,
    pub new: &'a State,
    /// How many frames from the top. They run the same blocks in both.
    pub frames: usize,
    pub evidence: &'a Evidence,
    /// Whether the old state has had no chance to decide anything, so that every object counts as if it had.
    pub untried: bool,
}

#[derive(Default)]
pub struct Comparison {
    pub distance: Distance,
    /// If the code of the old state can run the new one: the word of the new for each of its registers.
    pub bindings: Option<Vec<(Reg, Word)>>,
    /// Whether a chain of objects goes on where the old one ended.
    pub is_longer: bool,
    /// Whether the new state has an unknown in place of an object that has decided something.
    pub lacks_key: bool,
    /// Whether the new state has a thunk that is not allocated yet in place of an unknown.
    pub passes_thunk: bool,
    pub surface: Surface,
    /// The least depth of a constructor of the heap, and of a closure, that has decided and is the same in both.
    pub same_data: Option<u32>,
    pub same_function: Option<u32>,
    /// A digest of the new state's constants and key numbers where they differ. Two states that have the same one
    /// against a third are likely to be one place.
    pub other_keys: u64,
    /// How many key numbers differ outside what has grown, and how many objects that have decided face other code.
    pub doubts: u32,
    /// Whether the two have in common something that has decided, and that the running function does not capture.
    pub has_key: bool,
    /// Whether something has grown that [`is_bushy`].
    pub has_grown_bush: bool,
    /// Whether the new state has an object in a register, which the old one's code would allocate again if it escaped.
    pub has_allocated: bool,
    /// The objects compared.
    pub work: usize,
    outgrown: Vec<(Word, Word)>,
}

pub struct Generalization {
    pub state: State,
    /// The word of the new state for each of its registers, in order.
    pub arguments: Words,
    pub losses: Vec<Loss>,
    /// Whether it keeps something that has decided.
    pub has_key: bool,
}

impl Generalization {
    /// Whether it has an unknown only where the new state has one.
    pub fn keeps_all(&self, new: &State) -> bool {
        let is_unknown = |node: Option<&Node>| matches!(node, Some(Node::Unknown(_)));
        let faces_own_kind =
            |node: &Node, reg: Reg| is_unknown(Some(node)) == is_unknown(new.node(self.arguments[reg.index()]));
        self.state.nodes.iter().all(|node| node.register().is_none_or(|reg| faces_own_kind(node, reg)))
    }
}

/// How much of the difference is worth measuring.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Care {
    All,
    /// Stops at the first hard difference.
    UntilHard,
    /// The same, and takes any two constants that have decided for hard, unless they are equal.
    UntilOtherKey,
}

impl Question<'_> {
    pub fn compare(self, care: Care) -> Comparison {
        Walk::new(self, care).judge()
    }

    /// The most specific state that both are instances of, but for what has grown or has decided nothing.
    pub fn generalize(self) -> Generalization {
        let mut walk = Walk::new(self, Care::All);
        walk.found.outgrown = self.compare(Care::All).outgrown;
        walk.built = Some(Built::default());
        let (frames, contents) = (walk.frames(), walk.contents());
        let Built { nodes, words, arguments, losses } = walk.built.expect("set above");
        let words = words.into_iter().map(Cell::new).collect();
        let state = State { nodes: nodes.into(), words, frames: frames.into(), contents, ..State::default() };
        Generalization { state, arguments, losses, has_key: walk.found.has_key }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Likeness {
    Equal,
    /// The same objects, with other things at the leaves.
    Alike,
    Unlike,
}

#[derive(Default)]
struct Built {
    nodes: Vec<Node>,
    words: Vec<Word>,
    arguments: Words,
    losses: Vec<Loss>,
}

impl Built {
    fn register(&mut self, argument: Word) -> Reg {
        self.arguments.push(argument);
        Reg(self.arguments.len() as u32 - 1)
    }

    fn add(&mut self, node: Node) -> Word {
        self.nodes.push(node);
        Word::placeholder(self.nodes.len() as u32 - 1)
    }

    fn reserve(&mut self, count: usize) -> std::ops::Range<u32> {
        self.words.resize(self.words.len() + count, Word::ZERO);
        (self.words.len() - count) as u32..self.words.len() as u32
    }
}

/// Where a pair of words is.
#[derive(Clone, Copy, Default)]
struct Place {
    holder: Option<Header>,
    depth: u32,
    /// Whether it is inside something that has decided nothing, and has the same shape in both.
    idle: bool,
    /// Whether it is a capture of the function that runs, which that function's own unit would know as well.
    is_capture: bool,
}

struct Walk<'a> {
    question: Question<'a>,
    care: Care,
    found: Comparison,
    covers: bool,
    /// The differences between key numbers, which are hard unless something has grown.
    keys: u32,
    /// What stands in the new state for each node of the old.
    partners: Vec<Option<Word>>,
    /// The thunks and cells of the new state that have been kept. None may be kept twice.
    kept_unique: Words,
    results: HashMap<(Word, Word), Word>,
    built: Option<Built>,
    /// Whether the new state has any, once that has been asked.
    has_cells: Option<bool>,
}

impl<'a> Walk<'a> {
    fn new(question: Question<'a>, care: Care) -> Walk<'a> {
        Walk {
            question,
            care,
            found: Comparison::default(),
            covers: true,
            keys: 0,
            partners: vec![None; question.old.nodes.len()],
            kept_unique: Words::new(),
            results: HashMap::new(),
            built: None,
            has_cells: None,
        }
    }

    fn judge(mut self) -> Comparison {
        self.frames();
        self.contents();
        let Distance { hard, far, .. } = &mut self.found.distance;
        *(if self.found.outgrown.is_empty() { hard } else { far }) += self.keys;
        let bind = |(node, partner): (&Node, &Option<Word>)| node.register().zip(*partner);
        let bindings =
            self.covers.then(|| self.question.old.nodes.iter().zip(&self.partners).filter_map(bind).collect());
        Comparison { bindings, doubts: self.found.doubts + self.keys, ..self.found }
    }

    /// From the top down, since that is where another place shows first.
    fn frames(&mut self) -> Vec<Frame> {
        let Question { old, new, frames, .. } = self.question;
        let mut general = Vec::new();
        for (before, now) in old.frames.iter().rev().zip(new.frames.iter().rev()).take(frames) {
            let words = self.built.as_mut().map(|built| built.reserve(now.words.len()));
            let mut pairs = old.words_in(&before.words).zip(new.words_in(&now.words));
            let arity = if let Role::Function { arity } = now.block.role { arity } else { now.words.len() as u32 };
            let captures = words.clone().map(|words| words.start + arity..words.end);
            self.pairs(pairs.by_ref().take(arity as usize), words.clone(), Place::default());
            self.pairs(pairs, captures, Place { is_capture: true, ..Place::default() });
            general.extend(words.map(|words| Frame { words, ..*now }));
        }
        general.reverse();
        general
    }

    /// The generalization knows the elements that both states do. A store is pending in it if it is in either.
    fn contents(&mut self) -> std::ops::Range<u32> {
        let Question { old, new, .. } = self.question;
        if old.contents.is_empty() {
            return 0..0;
        }
        let (now, mut pairs) = (Content::of(new), Vec::new());
        for before in Content::of(old) {
            let now = now.iter().find(|it| it.is_at(before.array, before.position));
            if now.is_none_or(|now| now.is_pending && !before.is_pending) {
                (self.covers, self.found.distance.free) = (false, self.found.distance.free + 1);
            }
            if let Some(&now) = now {
                let is_pending = before.is_pending || now.is_pending;
                let [before, now] = [before, now].map(|it| Content { is_pending, ..it }.words());
                pairs.extend(before.into_iter().zip(now));
            }
        }
        let into = self.built.as_mut().map(|built| built.reserve(pairs.len()));
        self.pairs(pairs.into_iter(), into.clone(), Place::default());
        into.unwrap_or(0..0)
    }

    fn pairs(&mut self, pairs: impl Iterator<Item = (Word, Word)>, into: Option<std::ops::Range<u32>>, place: Place) {
        for (index, (old, new)) in pairs.enumerate() {
            if self.has_seen_enough() {
                return;
            }
            let general = self.pair(old.resolved(), new.resolved(), place);
            if let Some((built, into)) = self.built.as_mut().zip(into.as_ref()) {
                built.words[into.start as usize + index] = general;
            }
        }
    }

    fn has_seen_enough(&self) -> bool {
        self.care != Care::All && self.found.distance.hard > 0
    }

    fn has_decided(&self, old: Word) -> bool {
        match self.question.old.node(old) {
            _ if self.question.untried => true,
            Some(node) => self.question.evidence.is_decided(node.witness()),
            None => !old.is_pointer() || has_decided(old),
        }
    }

    /// Compares one position, and gives what the generalization has there.
    fn pair(&mut self, old: Word, new: Word, place: Place) -> Word {
        let (before, now) = (self.question.old.node(old), self.question.new.node(new));
        if before.is_none() && identical(plain(old), plain(new)) {
            self.found.has_key |= has_decided(old) && !(place.is_capture && old.is_closure());
            if has_decided(old) {
                self.note_same(old.is_closure(), place);
            }
            return new;
        }
        // A register, a thunk or a cell is one thing, and can stand for only one.
        if let Some(index) = old.as_placeholder()
            && (before.and_then(Node::register).is_some()
                || object(self.question.old, old).is_some_and(Object::is_unique))
        {
            self.covers &= self.partners[index as usize].replace(new).is_none_or(|other| plain(other) == plain(new));
        }
        if let Some(&result) = self.results.get(&(old, new)) {
            return result;
        }
        self.found.work += 1;
        match (before, now) {
            (Some(Node::Unknown(unknown)), _) => {
                self.covers &= !unknown.evaluated || is_value(self.question.new, new);
                self.covers &= unknown.sort == Sort::Any || unknown.sort == sort_of(self.question.new, new);
                self.found.passes_thunk |= object(self.question.new, new).is_some_and(Object::is_thunk);
                let would_gain = unknown.past == Past::Open && !self.question.untried && self.has_decided(old);
                let gains =
                    would_gain && is_built(self.question.new, new) && !wraps(self.question.new, new, unknown.reg);
                self.found.distance.near += u32::from(gains);
                self.parameter(old, new, unknown.past)
            }
            (_, Some(Node::Unknown(unknown))) => {
                self.found.distance.free += 1;
                self.found.lacks_key |=
                    !place.idle && self.has_decided(old) && holds_key(self.question.old, old, self.question.evidence);
                self.covers = false;
                self.parameter(old, new, unknown.past)
            }
            _ if plain(old).is_number() || plain(new).is_number() => self.numbers(old, new, place),
            _ => with_stack(|| self.objects(old, new, place)),
        }
    }

    fn has_cells(&mut self) -> bool {
        *self.has_cells.get_or_insert_with(|| self.question.new.nodes.iter().any(Node::is_cell))
    }

    fn parameter(&mut self, old: Word, new: Word, past: Past) -> Word {
        if object(self.question.new, new).is_some() && self.has_cells() {
            self.found.distance.far += u32::from(holds_cell(self.question.new, new));
        }
        let keeps_sort = self.built.is_some() && self.has_cells();
        let evaluated = is_value(self.question.old, old) && is_value(self.question.new, new);
        let result = self.built.as_mut().map_or(new, |built| {
            let (reg, sorts) =
                (built.register(new), [sort_of(self.question.old, old), sort_of(self.question.new, new)]);
            let sort = if keeps_sort && sorts[0] == sorts[1] { sorts[0] } else { Sort::Any };
            built.add(Node::Unknown(Unknown { sort, past, ..Unknown::new(reg, evaluated) }))
        });
        self.results.insert((old, new), result);
        result
    }

    fn forget(&mut self, old: Word, new: Word, cause: Cause, place: Place) -> Word {
        self.covers = false;
        if let Some(built) = &mut self.built {
            let parts = [Part::of(self.question.new, new), Part::of(self.question.old, old)];
            let part = parts.into_iter().find(|&part| part != Part::Other).unwrap_or(Part::Other);
            built.losses.push(Loss { cause, part, holder: place.holder.and_then(Header::tag) });
        }
        let past = match cause {
            Cause::Grows | Cause::Counts => Past::Open,
            Cause::Stored => Past::Stored,
            Cause::Varies => Past::Data,
        };
        self.parameter(old, new, past)
    }

    fn note_same(&mut self, is_function: bool, place: Place) {
        let least = if is_function { &mut self.found.same_function } else { &mut self.found.same_data };
        *least = Some(least.map_or(place.depth, |depth| depth.min(place.depth)));
    }

    fn note_other_key(&mut self, new: Word) {
        self.found.other_keys = self.found.other_keys.rotate_left(u64::BITS / 3) ^ plain(new).bits();
    }

    fn is_key(&self, old: Word, new: Word) -> bool {
        self.question.evidence.is_key(old) || self.question.evidence.is_key(new)
    }

    /// One of the two is a number.
    fn numbers(&mut self, old: Word, new: Word, place: Place) -> Word {
        let both = plain(old).is_number() && plain(new).is_number();
        let is_lazy = !is_value(self.question.old, old) || !is_value(self.question.new, new);
        if (both || is_lazy) && self.is_key(old, new) {
            self.keys += 1;
            self.found.surface.add(place.depth);
            self.note_other_key(new);
        } else if place.idle || is_lazy || both && (is_computed(old) || is_computed(new)) {
            self.found.distance.free += 1;
        } else {
            self.found.distance.near += 1;
            self.found.surface.add(place.depth);
        }
        self.forget(old, new, Cause::Counts, place)
    }

    fn objects(&mut self, old: Word, new: Word, mut place: Place) -> Word {
        let Question { old: earlier, new: later, .. } = self.question;
        let (before, now) = (object(earlier, old), object(later, new));
        let is_open = now.map(|now| now.header.kind());
        let both_constant =
            old.is_pointer() && new.is_pointer() && !(is_box(old) && is_box(new) && old.tag() == new.tag());
        let is_top = place.holder != header_of(later, new);
        let is_lazy = now.is_some_and(Object::is_lazy);
        let has_no_shape = || {
            let (was, is) = (spine(earlier, old), spine(later, new));
            // A chain of thunks that grows is an accumulator, however short.
            are_long_and_unlike(was, is) || is_lazy && is > was && header_of(earlier, old) == header_of(later, new)
        };
        if self.built.is_some() && (self.found.outgrown.contains(&(old, new)) || is_top && has_no_shape()) {
            return self.forget(old, new, Cause::Grows, place);
        }
        if !place.idle && is_open != Some(Kind::Blackhole) && (both_constant || !self.has_decided(old)) {
            let syntax = &self.question.evidence.syntax;
            let are_places = both_constant && syntax.holds(old) && syntax.holds(new);
            let has_decided = are_places || self.has_decided(old);
            match if are_places { Likeness::Unlike } else { self.likeness(old, new, has_decided) } {
                Likeness::Equal if both_constant => return new,
                Likeness::Unlike if !has_decided => {
                    // It may be the older one, not yet evaluated. To forget it would be to allocate it at each lap.
                    let has_key = |thunk: &Object| later.words_in(&thunk.parts).any(|it| is_key_data(it.resolved()));
                    self.found.distance.near +=
                        u32::from(is_lazy && is_built(earlier, old) && now.is_some_and(has_key));
                    self.found.distance.free += 1;
                    return self.forget(old, new, Cause::Stored, place);
                }
                _ if !has_decided => place.idle = true,
                // Code for each entry would copy all that follows the lookup.
                _ if both_constant && !are_places && lies_in_table(new, old, &mut self.found.work) => {
                    self.found.distance.free += 1;
                    return self.forget(old, new, Cause::Varies, place);
                }
                likeness => {
                    let Distance { hard, far, .. } = &mut self.found.distance;
                    *(if likeness == Likeness::Unlike { hard } else { far }) += 1;
                    self.note_other_key(new);
                    self.found.surface.add(place.depth);
                    if self.has_seen_enough() && place.depth == 0 {
                        self.covers = false;
                        return new;
                    }
                    return self.forget(old, new, Cause::Varies, place);
                }
            }
        }
        match open(earlier, old).zip(open(later, new)) {
            Some(((header, old_parts), (new_header, parts)))
                if (header == new_header || [header, new_header].map(Header::kind) == [Kind::Blackhole; 2])
                    && !(is_unique(header) && self.kept_unique.contains(&new)) =>
            {
                self.kept_unique.extend(is_unique(header).then_some(new));
                if !place.idle && header.kind() == Kind::Closure {
                    self.found.has_key = true;
                    self.note_same(true, place);
                }
                self.descend([old, new], new_header, old_parts.zip(parts), place)
            }
            _ => {
                let is_dynamic = |object: &Object| object.learned || object.header.kind() == Kind::Blackhole;
                let both_made = is_built(earlier, old) && is_built(later, new);
                let is_code = is_lazy || Part::of(later, new) == Part::Function;
                self.found.doubts += u32::from(is_code && !place.idle && is_built(earlier, old));
                let distance = &mut self.found.distance;
                if place.idle || before.into_iter().chain(now).any(is_dynamic) {
                    distance.free += 1;
                } else if both_made
                    && (old.as_nullary().or(new.as_nullary()).is_none() || is_key_data(old) || is_key_data(new))
                {
                    distance.far += 1;
                    self.found.surface.add(place.depth);
                } else {
                    distance.near += 1;
                    self.found.surface.add(place.depth);
                }
                let grows =
                    old.as_nullary().is_some() && place.holder.is_some() && place.holder == header_of(later, new);
                self.found.is_longer |= grows;
                self.forget(old, new, if grows { Cause::Grows } else { Cause::Varies }, place)
            }
        }
    }

    /// Compares the parts of two objects with one header.
    fn descend(
        &mut self,
        [old, new]: [Word; 2],
        header: Header,
        parts: impl ExactSizeIterator<Item = (Word, Word)>,
        place: Place,
    ) -> Word {
        let (before, now) = (object(self.question.old, old), object(self.question.new, new));
        let [old_home, new_home] = [before, now].map(|object| object.is_none_or(|object| object.home.is_some()));
        // A black hole in a register must be updated there. A value may just as well be allocated again.
        let has_home = match header.kind() {
            Kind::Blackhole => old_home || new_home,
            _ => before.is_some() && old_home && new_home,
        };
        self.covers &= has_home == (before.is_some() && old_home);
        self.found.has_allocated |= !old_home && now.is_some_and(|it| it.home.is_some() && !it.is_unique());
        let witness = if self.has_decided(old) { Witness::DECIDED } else { Witness::NONE };
        let into = self.built.as_mut().map(|built| built.reserve(parts.len()));
        let result = self.built.as_mut().zip(into.clone()).map_or(new, |(built, parts)| {
            let home = has_home.then(|| built.register(new));
            let learned = has_home && [before, now].iter().all(|object| object.is_some_and(|object| object.learned));
            let lookahead = now.map_or(0, |object| object.lookahead);
            built.add(Node::Object(Object { home, learned, lookahead, witness, ..Object::new(header, parts) }))
        });
        self.results.insert((old, new), result);
        let (outside, keys, other_keys) = (self.found.distance, self.keys, self.found.other_keys);
        let surface = self.found.surface;
        self.pairs(parts, into, Place { holder: Some(header), depth: place.depth + 1, is_capture: false, ..place });
        let Distance { hard, far, .. } = self.found.distance;
        if (self.found.distance, self.keys) != (outside, keys) && place.holder != Some(header) && self.built.is_none() {
            let (was, is) = (spine(self.question.old, old), spine(self.question.new, new));
            self.found.work += (was + is) / FEW;
            let has_grown = is > was && (hard, far, self.keys) != (outside.hard, outside.far, keys);
            if has_grown || are_long_and_unlike(was, is) {
                (self.found.distance, self.keys) = (Distance { far: outside.far + 1, ..outside }, keys);
                (self.found.other_keys, self.found.surface) = (other_keys, surface);
                self.found.surface.add(place.depth);
                self.found.outgrown.push((old, new));
                self.found.has_grown_bush |= is_bushy(self.question.new, new);
            }
        }
        result
    }

    /// Compares two small structures. With `where_decided`, only the parts of the old one that have, and large ones
    /// are alike if they start so.
    fn likeness(&mut self, old: Word, new: Word, where_decided: bool) -> Likeness {
        let is_strict = where_decided && self.care == Care::UntilOtherKey;
        if is_strict && differ_plainly(old, new, &mut self.found.work) {
            return Likeness::Unlike;
        }
        let Question { old: earlier, new: later, .. } = self.question;
        let (mut pairs, mut next, mut likeness) =
            (smallvec::SmallVec::<[_; 16]>::from_slice(&[(old, new, true)]), 0, Likeness::Equal);
        let is_idle_function = !where_decided && Part::of(earlier, old) == Part::Function;
        let is_same = |old: Word, new: Word| old.as_placeholder().is_none() && identical(plain(old), plain(new));
        let mut room = MANY + earlier.nodes.len();
        while let Some(&(old, new, matters)) = pairs.get(next) {
            if likeness == Likeness::Alike && is_strict {
                return Likeness::Unlike;
            }
            next += 1;
            let matters = matters && (!where_decided || self.has_decided(old));
            let is_leaf = |state, word| {
                !is_built(state, word)
                    || word.as_nullary().is_some() && old.as_nullary().is_some() == new.as_nullary().is_some()
            };
            let is_top = next == 1;
            if is_top && is_same(old, new) || !matters && likeness != Likeness::Equal {
                continue;
            }
            // A local function captures what the rest of the state holds, and that has been judged there.
            if is_idle_function && !is_top && self.results.contains_key(&(old, new)) {
                likeness = Likeness::Alike;
                continue;
            }
            if !where_decided && !is_top && new.is_pointer() && is_key_object(old) {
                return Likeness::Unlike;
            }
            match open(earlier, old).zip(open(later, new)) {
                Some((before, now)) if before.0 == now.0 && (is_top || is_value(later, new)) => {
                    self.found.work += 1;
                    let Some(left) = room.checked_sub(1) else {
                        return if where_decided { Likeness::Alike } else { Likeness::Unlike };
                    };
                    room = left;
                    for (old, new) in before.1.zip(now.1).map(|(old, new)| (old.resolved(), new.resolved())) {
                        // Data of the heap is seldom a cycle, and its room ends one.
                        let may_recur = !old.has_fields() && is_built(earlier, old);
                        if is_same(old, new) || may_recur && pairs.iter().any(|it| (it.0, it.1) == (old, new)) {
                            continue;
                        }
                        pairs.push((old, new, matters));
                    }
                }
                _ if !where_decided && (is_top || plain(old).is_number() && self.is_key(old, new)) => {
                    return Likeness::Unlike;
                }
                _ if !matters || is_leaf(earlier, old) || is_leaf(later, new) => likeness = Likeness::Alike,
                _ => return Likeness::Unlike,
            }
        }
        likeness
    }
}

#[cfg(test)]
mod tests;
