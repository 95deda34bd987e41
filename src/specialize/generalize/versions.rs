//! Looks for code that the unit has already. A state with the key of an earlier one is
//!
//! - a *join point*, if that was met on another path;
//! - a *loop*, if it was met on the way here with the same stack;
//! - a *recursion*, if it was met on the way here and the stack has grown under it.
//!
//! Where the two differ, the jump goes to a *variant*: new code for their generalization.

use super::compare::{Care, Comparison, Generalization, Question};
use super::difference::{Distance, Loss};
use super::index::Index;
use super::shapes::Source;
use super::structure::{differ_plainly, go_on_alike, is_key_data, lies_in_table};
use crate::code::{BlockRef, Body, Exit, Reg, Role};
use crate::gc::{Collector, Heap, Word};
use crate::lang::core::index_type;
use crate::specialize::evaluate::graph::Snapshot;
use crate::specialize::evaluate::speculate::Purpose;
use crate::specialize::evaluate::{Evaluator, Step};
use crate::specialize::policy::tolerance::Tolerance;
use crate::specialize::policy::{FEW, MANY, ROOM, STEP};
use crate::specialize::record::Decision;
use crate::specialize::state::{Frame, Node, Object, Past, Path, Start, State, Trail, Unfolding, Words};
use crate::specialize::unit::Specialized;
use hashbrown::HashMap;
use std::rc::Rc;

index_type!(/** A version of one unit. Later ones have larger numbers. */ VersionId);

/// A state that the unit has been in, and the block that does what it does.
#[derive(Clone)]
pub struct Version {
    pub id: VersionId,
    pub state: Rc<State>,
    pub block: BlockRef,
    /// Whether it is a variant, and so has forgotten only what was seen to change.
    pub is_general: bool,
}

/// All weak.
#[derive(Default)]
pub struct Versions {
    /// By the block that they run next.
    by_block: HashMap<BlockRef, Vec<Version>>,
    indices: HashMap<BlockRef, Index>,
    count: u32,
    /// Whether any is a variant, or the unit calls itself in another way. Only then is anything forgotten.
    pub has_calls: bool,
    /// Whether any starts with a call.
    pub has_loop_heads: bool,
}

impl Versions {
    pub fn forget(&mut self) {
        self.by_block.clear();
        self.indices.clear();
    }

    pub fn has_any_at(&self, block: BlockRef) -> bool {
        self.by_block.contains_key(&block)
    }

    /// Newest first.
    pub fn at(&self, block: BlockRef) -> Vec<Version> {
        self.by_block.get(&block).into_iter().flat_map(|found| found.iter().rev().take(ROOM)).cloned().collect()
    }

    /// The same for a large guest: only those that may be at one of these places.
    fn at_places(
        &mut self,
        block: BlockRef,
        places: &Words,
        places_of: impl Fn(&State) -> Words,
        heap: &Heap,
    ) -> Vec<Version> {
        let Some(all) = self.by_block.get(&block) else { return Vec::new() };
        let index = self.indices.entry(block).or_default();
        if index.young_at.is_some_and(|then| then != heap.collections()) {
            *index = Index::default();
        }
        for places in all[index.len..].iter().map(|version| places_of(&version.state)) {
            index.young_at = index.young_at.or(places.iter().any(|&it| heap.is_young(it)).then(|| heap.collections()));
            index.file(&places);
        }
        index.find(places, MANY).into_iter().take(ROOM).map(|number| all[number].clone()).collect()
    }

    /// The state of the version that a block is the code of.
    pub fn state_of(&self, block: BlockRef) -> Option<Rc<State>> {
        self.by_block.values().flatten().find(|version| version.block == block).map(|version| version.state.clone())
    }

    fn next_id(&mut self) -> VersionId {
        self.count += 1;
        VersionId(self.count)
    }

    fn add(&mut self, version: Version) {
        let next = version.state.frames.last().expect("a state has a block").block;
        self.has_calls |= version.is_general;
        self.by_block.entry(next).or_default().push(version);
    }

    pub fn sweep(&mut self, collector: &Collector, is_live: impl Fn(BlockRef) -> bool) {
        self.indices.clear();
        self.by_block.retain(|_, versions| {
            versions.retain(|version| is_live(version.block) && version.state.survives(collector, &is_live));
            !versions.is_empty()
        });
    }
}

/// Whether the top `count` frames of both run the same blocks.
fn same_blocks(old: &[Frame], new: &[Frame], count: usize) -> bool {
    count <= old.len().min(new.len())
        && old.iter().rev().zip(new.iter().rev()).take(count).all(|(a, b)| a.block == b.block)
}

/// How the top `frames` frames go on by other code than their own.
struct Fold {
    old: Version,
    frames: usize,
    on_trail: bool,
    /// Whether `old` is general enough as it is, and needs no variant.
    fits: bool,
}

/// The versions that are like the present state, and the nearest of them.
#[derive(Default)]
struct Likes {
    near: usize,
    far: usize,
    all: usize,
    /// Those on the way here with the same keys but for the addresses in a growing store, of which
    /// the present state is only a larger form.
    outgrown: usize,
    nearest: Option<(Distance, Fold)>,
}

impl Likes {
    fn add(&mut self, distance: Distance, fold: Fold) {
        self.all += 1;
        self.far += usize::from(distance.hard == 0);
        self.near += usize::from(distance.hard + distance.far == 0);
        // Of those that differ in something that has decided, the oldest shows best what keeps changing.
        let rank = |it: Distance| if it.is_same_key() { it } else { Distance { near: it.near.min(1), free: 0, ..it } };
        if self.nearest.as_ref().is_none_or(|nearest| rank(distance) <= rank(nearest.0)) {
            self.nearest = Some((distance, fold));
        }
    }

    /// generalize: at once for the same key, and otherwise once there are too many that differ no more than this.
    fn are_one_place(&self, tolerance: Tolerance) -> bool {
        self.nearest.as_ref().is_some_and(|nearest| nearest.0.is_same_key())
            || self.near.max(self.outgrown) >= tolerance.near
            || self.far >= tolerance.far
            || tolerance.any.is_some_and(|most| self.all >= most)
    }
}

impl Evaluator<'_> {
    pub fn ask<T>(&self, old: &State, new: &State, frames: usize, answer: impl FnOnce(Question) -> T) -> T {
        answer(Question { old, new, frames, evidence: &self.unit.evidence.borrow(), untried: false })
    }

    /// Compares the top `frames` frames of both, and pays for it.
    pub fn compare(&mut self, old: &State, new: &State, frames: usize, care: Care) -> Comparison {
        let found = self.ask(old, new, frames, |it| it.compare(care));
        self.meter.cost += STEP * (1 + found.work as i64);
        found
    }

    /// Ends or calls out of the code of a hole, if its state is like one that was met before. If not, gives the state
    /// as the version that it has become.
    pub fn reuse_version(&mut self, hole: BlockRef) -> Result<Step, Option<Rc<State>>> {
        // A jump to code that only evaluates its parameter would cost a thunk, and save nothing.
        let only_evaluates = |body: &Body| body.ops.is_empty() && matches!(body.exit, Exit::Eval { then: None, .. });
        if self.stack.len() == 1 && self.stack[0].block.body().is_some_and(only_evaluates) {
            return Err(None);
        }
        self.tidy(self.stack.len());
        let mut now = self.snapshot_top(self.stack.len()).state;
        if let Some(step) = self.fold(&now, hole.role) {
            return Ok(step);
        }
        if self.out.size() > 0 {
            return Err(None);
        }
        let id = self.unit.versions.borrow_mut().next_id();
        (now.path, now.start) = (self.path.clone(), Start::Run(Some(id)));
        now.set_place(self.place);
        self.trace("version", &now);
        let state = self.specializer.register_state(self.runtime, now);
        self.unit.versions.borrow_mut().add(Version { id, state: state.clone(), block: hole, is_general: false });
        self.descend(id);
        Err(Some(state))
    }

    /// Brings the top `count` frames to the form in which they are compared.
    pub fn tidy(&mut self, count: usize) {
        let roots = self.live_words(count);
        self.prepare(&roots, Purpose::State);
        if count < self.stack.len() || self.search.as_ref().is_some_and(|search| !search.stores.is_empty()) {
            return;
        }
        if self.stack.iter().all(|frame| frame.block != self.runtime.stubs.update) {
            return;
        }
        let (_, reached) = self.graph.reach(&roots, |_| true);
        let mut stack = std::mem::take(&mut self.stack);
        stack.retain(|frame| {
            let is_private = |thunk| self.graph.virtual_object(thunk).is_some_and(|object| object.home.is_none());
            !self.updated_by(frame).is_some_and(|thunk| is_private(thunk) && !self.graph.met(thunk, reached))
        });
        self.stack = stack;
    }

    /// What the top `count` frames can read.
    pub fn live_words(&self, count: usize) -> Vec<Word> {
        let mut words = self.saved_words(&self.stack[self.stack.len() - count..], false);
        words.extend(self.graph.slice(&self.contents));
        words
    }

    pub fn saved_words(&self, frames: &[Frame], with_updates: bool) -> Vec<Word> {
        let frames = frames.iter().filter(|frame| with_updates || self.updated_by(frame).is_none());
        frames.flat_map(|frame| self.graph.slice(&frame.words)).copied().collect()
    }

    pub fn descend(&mut self, version: VersionId) {
        self.path.trail = Some(Rc::new(Trail { version, up: self.path.trail.take() }));
    }

    /// Notes a call that stays, in case it is of this unit's own code.
    pub fn calls_itself(&self, callee: BlockRef) {
        self.unit.versions.borrow_mut().has_calls |= callee.unit().is_some_and(|unit| Rc::ptr_eq(unit, &self.unit));
    }

    /// The versions that run the same block next, and may be like the top `count` frames.
    pub fn candidates(&mut self, count: usize) -> Vec<Version> {
        let Some(block) = self.stack.last().map(|frame| frame.block) else { return Vec::new() };
        if !self.unit.has_large_guest() {
            return self.unit.versions.borrow().at(block);
        }
        let roots = self.live_words(count);
        let objects = self.graph.reach(&roots, |_| true).0.into_iter().filter(|&node| !self.graph.is_unknown(node));
        let words = objects.flat_map(|object| self.graph.parts(object)).chain(roots);
        let places = self.places_among(words.map(|word| self.graph.resolve(word)));
        let places_of = |state: &State| self.places_among(state.words.iter().map(|word| word.get()));
        self.unit.versions.borrow_mut().at_places(block, &places, places_of, &self.runtime.heap)
    }

    /// A rule that loops must not become a loop.
    pub fn has_rewritten_since(&self, old: &State) -> bool {
        let rewrites = |calls: &[Unfolding]| calls.iter().filter(|call| call.root.is_none()).count();
        rewrites(&old.path.unfolding) < rewrites(&self.path.unfolding)
    }

    pub fn note_losses(&mut self, losses: Vec<Loss>) {
        losses.into_iter().for_each(|loss| self.record(self.site, Decision::Forgot(loss)));
    }

    fn tolerance(&self) -> Tolerance {
        let is_opening = self.unit.is_opening.get();
        // A takeover may be halfway through a long lap, which its funds must not cut short.
        let has_spent = |parts| if is_opening { self.has_spent_a_part(parts) } else { self.has_filled_a_part(parts) };
        Tolerance::of(has_spent, self.is_plain(), is_opening)
    }

    fn fold(&mut self, now: &State, role: Role) -> Option<Step> {
        let Fold { old, frames, on_trail, fits } = self.find_fold(now, role)?;
        if fits { self.enter_version(&old, on_trail) } else { Some(self.generalize(&old.state, frames, on_trail)) }
    }

    /// The state of the code that an arm which runs the whole stack would jump to at once.
    pub fn fate(&mut self) -> Option<Rc<State>> {
        let now = self.snapshot_top(self.stack.len()).state;
        let Fold { old, frames, fits, .. } = self.find_fold(&now, Role::Inner)?;
        let variant = || self.ask(&old.state, &now, frames, |it| it.generalize()).state.into();
        (frames == now.frames.len()).then(|| if fits { old.state.clone() } else { variant() })
    }

    fn find_fold(&mut self, now: &State, role: Role) -> Option<Fold> {
        let (mut likes, mut trail) = (Likes::default(), self.path.trail.clone());
        let candidates = self.candidates(self.stack.len());
        if !candidates.is_empty() {
            self.review_syntax();
        }
        let tolerance = self.tolerance();
        let care = match () {
            () if tolerance.any.is_some() => Care::All,
            () if candidates.len() >= tolerance.far => Care::UntilHard,
            () => Care::UntilOtherKey,
        };
        let mut is_past_variant = false;
        for version in candidates {
            if self.is_spent() {
                return None;
            }
            while let Some(later) = trail.take_if(|step| step.version > version.id) {
                trail = later.up.clone();
            }
            let on_trail = trail.as_ref().is_some_and(|step| step.version == version.id);
            // The code of a small thunk is better copied than jumped to.
            if !on_trail && matches!(role, Role::Thunk | Role::Function { .. })
                || self.has_rewritten_since(&version.state)
            {
                continue;
            }
            let Some(frames) = self.frames_to_compare(&version, on_trail) else { continue };
            if self.unit.guest.is_some() && !go_on_alike(&version.state, now, frames) {
                continue;
            }
            if care == Care::UntilOtherKey && self.is_plainly_elsewhere(&version.state, now) {
                likes.all += usize::from(!self.is_elsewhere(&version.state));
                continue;
            }
            let found = self.compare(&version.state, now, frames, care);
            // A variant stands for the laps that were unrolled before it, so those use up none of the versions after it.
            if is_past_variant && found.lacks_key {
                continue;
            }
            is_past_variant |= version.is_general && found.distance.hard + found.distance.far == 0;
            // Each place in the guest has its own versions of the interpreter's code.
            if !found.distance.is_same_key() && self.is_elsewhere(&version.state) {
                continue;
            }
            let mut distance = found.distance;
            // What one lap has allocated, the next need not. A residual is for reading, so it peels no laps.
            distance.near += u32::from(on_trail && found.has_allocated && self.specializer.reading.is_none());
            let has_same_keys = distance.hard == 0 && (found.other_keys == 0 || found.has_grown_bush);
            let is_outgrown = on_trail && has_same_keys && version.state.nodes.len() < now.nodes.len();
            likes.outgrown += usize::from(is_outgrown);
            let fits = found.bindings.is_some() && distance.is_same_key() && frames == version.state.frames.len();
            let fold = Fold { old: version, frames, on_trail, fits };
            if fits {
                return Some(fold);
            }
            likes.add(distance, fold);
        }
        let is_early = likes.all < FEW;
        let (_, fold) = likes.are_one_place(tolerance).then_some(likes.nearest)??;
        // A state that would lose nothing is its own generalization.
        let keeps_all = is_early
            && fold.frames == now.frames.len()
            && self.ask(&fold.old.state, now, fold.frames, |it| it.generalize()).keeps_all(now);
        (!keeps_all).then_some(fold)
    }

    /// Whether the block that runs next is at another piece of syntax. Most versions are ruled out by such a glance.
    fn is_plainly_elsewhere(&mut self, old: &State, new: &State) -> bool {
        let Some((before, now)) = old.frames.last().zip(new.frames.last()) else { return false };
        let mut pairs = old.words_in(&before.words).map(Word::resolved).zip(new.words_in(&now.words));
        let Some((old, new)) = pairs.find(|&(old, new)| old != new && is_key_data(old) && new.has_fields()) else {
            return false;
        };
        let mut work = 2;
        let is_elsewhere = differ_plainly(old, new, &mut work) && !lies_in_table(new, old, &mut work);
        self.meter.cost += STEP * if is_elsewhere { work as i64 } else { 0 };
        is_elsewhere
    }

    /// All the frames for a loop or a join. For a recursion, those that the earlier state has since used up. A variant
    /// can be called from anywhere.
    fn frames_to_compare(&self, old: &Version, on_trail: bool) -> Option<usize> {
        let frames = &old.state.frames;
        let shared = frames.iter().zip(&self.stack).take_while(|(a, b)| a.id == b.id).count();
        let count = match self.stack.len().checked_sub(frames.len())? {
            0 => frames.len(),
            _ if on_trail => frames.len() - shared,
            _ => old.is_general.then_some(frames.len())?,
        };
        (count > 0 && same_blocks(frames, &self.stack, count)).then_some(count)
    }

    /// The top `count` frames, once the thunks that they share with the rest are allocated, so that the two can part.
    fn separate(&mut self, count: usize) -> Snapshot {
        let (below, above) = self.stack.split_at(self.stack.len() - count);
        if !below.is_empty() {
            let (mut below, mut above) = (self.saved_words(below, true), self.saved_words(above, true));
            (if self.passes_contents(count) { &mut above } else { &mut below })
                .extend(self.graph.slice(&self.contents));
            let (mut shared, _) = self.graph.reach(&above, |_| true);
            let (_, from_below) = self.graph.reach(&below, |_| true);
            shared.retain(|&mut node| {
                self.graph.met(node, from_below) && self.graph.virtual_object(node).is_some_and(Object::is_unique)
            });
            self.operands_as_they_are(&shared);
        }
        self.snapshot_top(count)
    }

    /// The operands for these words of a snapshot, as the parameters of `target`. None if that has written a store or
    /// allocated a thunk of the snapshot: it is then another state, and must be compared again.
    fn pass(&mut self, now: &Snapshot, arguments: &[(Reg, Word)], target: &State, id: VersionId) -> Option<Words> {
        if !now.state.contents.is_empty() && self.write_stores_for(target) {
            return None;
        }
        let mut words: Words = arguments.iter().map(|argument| now.origin(argument.1)).collect();
        for (&(reg, _), word) in arguments.iter().zip(&mut words) {
            self.hoist_if_closed(*word);
            let own = |(index, node): (u32, &Node)| match node {
                Node::Unknown(it) if it.reg == reg => Some((Word::placeholder(index), it.past)),
                _ => None,
            };
            let parameter = (0..).zip(&target.nodes).find_map(own);
            *word = parameter.map_or(*word, |(node, _)| self.pack_stack(*word, target, node));
            self.pack_within(&[*word]);
            if parameter.is_some_and(|(_, past)| past != Past::Data || self.wraps_key(*word)) {
                self.note_shape(*word, Source::Argument(Some(id), reg));
            }
        }
        let operands = self.last_operands(&words);
        let is_as_it_was = |(node, &word): (&Node, &Word)| match node {
            Node::Object(before) if before.is_unique() => {
                self.graph.resolve(word) == word
                    && self.graph.virtual_object(word).is_some_and(|it| it.home == before.home)
            }
            _ => true,
        };
        now.state.nodes.iter().zip(&now.origins).all(is_as_it_was).then_some(operands)
    }

    /// Runs the top frames by the code of a version, unless allocating its arguments spoils the likeness.
    pub fn enter_version(&mut self, version: &Version, is_call: bool) -> Option<Step> {
        let count = version.state.frames.len();
        loop {
            let now = self.separate(count);
            let bindings = self.compare(&version.state, &now.state, count, Care::All).bindings?;
            if let Some(operands) = self.pass(&now, &bindings, &version.state, version.id) {
                let argument =
                    |reg| bindings.iter().position(|pair| pair.0 == reg).map_or(Word::ZERO, |at| operands[at]);
                let args: Words = version.block.params().iter().copied().map(argument).collect();
                return Some(self.hand_over(version.block, &args, count, is_call));
            }
        }
    }

    fn hand_over(&mut self, block: BlockRef, args: &[Word], count: usize, is_call: bool) -> Step {
        if self.passes_contents(count) {
            self.contents = 0..0;
        }
        self.stack.truncate(self.stack.len() - count);
        if is_call && !matches!(block.role, Role::Function { .. }) {
            self.out.count_call();
        }
        self.calls_itself(block);
        self.emit_jump(block, args)
    }

    /// variant: runs the top `count` frames by code for what they have in common with `old`.
    pub fn generalize(&mut self, old: &State, count: usize, is_call: bool) -> Step {
        loop {
            let now = self.separate(count);
            let Generalization { mut state, arguments, losses, .. } =
                self.ask(old, &now.state, count, |it| it.generalize());
            [("earlier", old), ("present", &now.state), ("general", &state)]
                .iter()
                .for_each(|it| self.trace(it.0, it.1));
            self.note_losses(losses);
            self.admit_packs(&mut state, |reg| now.origin(arguments[reg.index()]));
            for known in self.candidates(count) {
                if known.state.frames.len() == count && same_blocks(&known.state.frames, &self.stack, count) {
                    let Comparison { bindings, distance, .. } =
                        self.compare(&known.state, &state, count, Care::UntilOtherKey);
                    if bindings.is_some()
                        && distance.is_same_key()
                        && let Some(step) = self.enter_version(&known, is_call)
                    {
                        return step;
                    }
                }
            }
            let id = self.unit.versions.borrow_mut().next_id();
            let arguments: Vec<_> = (0..).map(Reg).zip(arguments).collect();
            if let Some(operands) = self.pass(&now, &arguments, &state, id) {
                self.unit.evidence.borrow_mut().watch_all(&mut state);
                return self.call_variant(id, state, &operands, true, is_call);
            }
        }
    }

    /// Runs the top `count` frames by a new block of their own, which knows all that is known here.
    pub fn split(&mut self, count: usize) -> Step {
        let mut state = self.separate(count).state;
        let args: Words = state.renumber().into_iter().map(Reg::word).collect();
        let id = self.unit.versions.borrow_mut().next_id();
        self.call_variant(id, state, &args, false, false)
    }

    fn call_variant(
        &mut self,
        id: VersionId,
        mut state: State,
        args: &[Word],
        is_general: bool,
        is_call: bool,
    ) -> Step {
        let count = state.frames.len();
        let below = (self.stack.len() - count) as u32;
        let variant = if below > 0 { Some(id) } else { self.path.variant };
        (state.path, state.start) = (Path { variant, ..self.path.clone() }, Start::Run(Some(id)));
        state.path.unfolding.iter_mut().for_each(|call| call.depth = call.depth.saturating_sub(below));
        let block = self.block(Role::Variant, state.frames[count - 1].block.span);
        block.is_seam.set(self.out.entry().is_seam.get());
        self.attach(block, None, state);
        let state = block.state().expect("just attached");
        self.unit.versions.borrow_mut().add(Version { id, state, block, is_general });
        let has_calls = self.unit.versions.borrow().has_calls;
        let step = self.hand_over(block, args, count, is_call);
        self.unit.versions.borrow_mut().has_calls = has_calls;
        step
    }
}
