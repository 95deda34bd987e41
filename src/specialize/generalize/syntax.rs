//! Large guests. Many statements in a row look like a walk along data, and a lap of them is too long for the watch.
//!
//! What tells them apart is that syntax is read again and again, lasts, and is never made. A search notes which types are used
//! so. A unit that trusts them takes any two of their constants for different places, however alike they are. It finds
//! its versions by those places, and cuts its code into pieces at some of them, so its cost is linear in the guest.

use super::evidence::{has_decided, is_computed, plain};
use super::takeover::Search;
use crate::code::{BlockRef, Exit, Role};
use crate::gc::{Header, Kind, Tag, Word};
use crate::lang::core::{ConId, Span, TypeId};
use crate::runtime::Runtime;
use crate::specialize::evaluate::graph::Nodes;
use crate::specialize::evaluate::{Evaluator, Step};
use crate::specialize::policy::{FEW, MANY, ROOM};
use crate::specialize::state::{Start, Words};
use crate::specialize::unit::Unit;
use hashbrown::{HashMap, HashSet};

/// The heap starts at a multiple of this.
const PAGE_BYTES: usize = 4_096;

/// A type that the user has declared, or a lambda.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Family {
    Type(TypeId),
    Lambda(Span),
}

pub fn family(runtime: &Runtime, header: Header) -> Option<Family> {
    let core = &runtime.program.core;
    match header.tag() {
        Some(tag) => {
            let declared = core.constructors[tag.0 as usize].types.last();
            declared.copied().filter(|it| runtime.is_user_source(core.types[it.index()].span)).map(Family::Type)
        }
        None => lambda(header).map(Family::Lambda),
    }
}

/// Those of its type, if that is the user's.
pub fn constructors_of(runtime: &Runtime, tag: Tag) -> &[ConId] {
    let Some(Family::Type(of)) = family(runtime, Header::con(tag, 0)) else { return &[] };
    &runtime.program.core.types[of.index()].constructors
}

fn lambda(header: Header) -> Option<Span> {
    BlockRef::of(header).filter(|_| header.kind() == Kind::Closure).map(|code| code.origin.span)
}

/// Whether a value passes a test, or one does that it wraps, up to this many small constructors down.
fn starts_with(word: Word, depth: usize, test: &impl Fn(Word) -> bool) -> bool {
    let is_wrapper = || depth > 0 && word.has_fields() && word.header().slots() <= 2;
    let wrapped = || word.parts().map(Word::resolved).filter(|part| part.tag() != word.tag());
    test(word) || is_wrapper() && wrapped().any(|part| starts_with(part, depth - 1, test))
}

/// How the objects of one family have decided things.
#[derive(Default)]
pub struct Use {
    /// How often one of the heap has, and one that the search has made.
    read: usize,
    made: usize,
    /// How many of the heap have, how many of those had before the search, and how many have more than once in all.
    met: usize,
    known: usize,
    pub recurring: usize,
    /// How many of them are known or old. Data may be read again and again too, but it is new each time that one looks.
    lasting: usize,
    /// Whether one holds another. To scouting a function is one too, since a coroutine's next step is behind one.
    is_nested: bool,
    /// Whether one was fetched from an array.
    is_fetched: bool,
    /// The constructors that they have had.
    tags: HashSet<Tag>,
    /// Whether they move a function of time on.
    pub shifts: bool,
}

impl Use {
    /// Whether it is a tree or a set of instructions.
    pub fn looks_like_code(&self) -> bool {
        self.is_nested || self.tags.len() >= FEW / 2
    }

    /// The same, with more sorts of them than a list or a time has.
    pub fn looks_like_syntax(&self) -> bool {
        self.looks_like_code() && self.tags.len() > 2
    }

    /// The same for hundreds of objects. So many that are flat, and in no array, are the cells of a table.
    fn looks_like_much_code(&self) -> bool {
        self.looks_like_code() && (self.is_nested || self.is_fetched)
    }
}

/// What a search has branched on and called.
#[derive(Default)]
pub struct Readings {
    /// Whether a constructor of the heap has decided twice, an array has been used, or a function has been called
    /// that has captures or was not named.
    pub may_hold_key: bool,
    pub families: HashMap<Family, Use>,
    /// How often a constructor with fields has decided, of any type, and how often it was a constant that had before.
    branches: usize,
    rereadings: usize,
    /// The literals by which the user's code has chosen an alternative. They are instructions that have no type.
    literals: HashSet<Word>,
    /// Each object of the heap and each index of an array, and whether it has recurred.
    met: HashMap<Word, bool>,
    /// How often each integer has been the result of arithmetic, and how often any has.
    results: HashMap<Word, usize>,
    all_results: usize,
}

impl Readings {
    fn trusted(&self) -> impl Iterator<Item = (&Family, &Use)> {
        self.families.iter().filter(|(_, it)| it.recurring >= FEW && it.read > it.made && 2 * it.lasting >= it.met)
    }

    fn recurring(&self) -> usize {
        self.trusted().map(|it| it.1.recurring).sum()
    }

    pub fn note_result(&mut self, result: Word) {
        if !result.is_pointer() {
            *self.results.entry(plain(result)).or_default() += 1;
            self.all_results += 1;
        }
    }

    /// Whether a number is the guest's own. The interpreter's, such as the sizes in its maps, are the same again and again.
    /// In a long search any small number comes back, so it is its share of the results that tells.
    fn varies(&self, number: Word) -> bool {
        let often = FEW.max(self.all_results / ROOM);
        is_computed(number) && self.results.get(&plain(number)).is_none_or(|&count| count < often)
    }

    /// Whether more syntax has been read again than a unit of this budget has room for.
    pub fn show_large_guest(&self, budget: u32) -> bool {
        self.recurring() * MANY >= budget as usize && self.trusted().any(|it| it.1.looks_like_much_code())
    }

    /// Whether as much has been read that may prove to be syntax, once it is read again.
    pub fn hint_at_large_guest(&self) -> bool {
        self.families.values().any(|it| it.read >= ROOM && it.read > it.made && it.looks_like_much_code())
    }

    /// Whether an opening's code still reads the syntax of its guest, or calls its combinators. What that code makes itself
    /// is data, unless it has removed nothing: then the guest was built from the input.
    pub fn show_syntax_of(&self, opening: &Unit) -> bool {
        let is_data = |&tag: &Tag| opening.guest.as_ref().is_some_and(|it| it.makes(tag)) && !opening.runs_plain();
        self.trusted().any(|(family, used)| match family {
            Family::Type(_) => used.looks_like_syntax() && !used.tags.iter().any(is_data),
            Family::Lambda(_) => used.looks_like_code(),
        })
    }

    /// How many objects of the user's types it has read.
    pub fn constants_met(&self) -> usize {
        self.families.iter().filter(|it| matches!(it.0, Family::Type(_))).map(|it| it.1.met).sum()
    }

    /// Whether data says what to do, as rules do: it chooses among many literals, as instructions do, or is constant
    /// and read again. Any program reads some lists and tuples again, so those count only if they take most branches.
    pub fn show_rules(&self) -> bool {
        self.literals.len() > FEW
            || self.families.iter().any(|(family, used)| matches!(family, Family::Type(_)) && used.recurring > 0)
            || self.rereadings > ROOM && 2 * self.rereadings > self.branches
    }

    pub fn objects_met(&self) -> usize {
        self.met.len()
    }

    /// Whether earlier searches had met most of the syntax. A lap is then no longer than twice all those were.
    pub fn were_mostly_known(&self) -> bool {
        2 * self.trusted().map(|it| it.1.known).sum::<usize>() >= self.trusted().map(|it| it.1.met).sum()
    }

    pub fn syntax(&self, runtime: &Runtime) -> Syntax {
        let families = HashSet::from_iter(self.trusted().map(|it| *it.0));
        let types = families.iter().filter_map(|family| if let Family::Type(of) = family { Some(of) } else { None });
        let constructors = types.flat_map(|of| &runtime.program.core.types[of.index()].constructors);
        Syntax { tags: constructors.map(|con| Tag(con.0)).collect(), families, objects: self.recurring() }
    }
}

/// What a unit's guest is made of. It is empty unless the guest is large, or is that of an opening.
#[derive(Default)]
pub struct Syntax {
    /// Only for a large guest.
    families: HashSet<Family>,
    /// The constructors of its types.
    pub tags: HashSet<Tag>,
    /// How many of its objects the search has seen recur, and how many old ones the unit was the first to read.
    pub objects: usize,
}

impl Syntax {
    pub fn is_large(&self) -> bool {
        !self.families.is_empty()
    }

    /// Whether a word is a constant that stands for a place in the guest.
    pub fn holds(&self, word: Word) -> bool {
        let is_lambda =
            |word: Word| lambda(word.header()).is_some_and(|it| self.families.contains(&Family::Lambda(it)));
        let is_syntax =
            |word: Word| word.tag().map_or(word.is_pointer() && is_lambda(word), |it| self.tags.contains(&it));
        (self.is_large() || !self.tags.is_empty()) && word.is_pointer() && starts_with(word, FEW / 2, &is_syntax)
    }
}

impl Evaluator<'_> {
    /// Notes an object that is about to decide something.
    #[inline(always)]
    pub fn note_reading(&mut self, word: Word) {
        if let Some(tag) = word.has_fields().then(|| word.tag()).flatten()
            && self.unit.evidence.borrow_mut().note_constant(tag, || self.may_be_syntax(tag))
            && self.is_guests(tag)
        {
            self.unit.has_read_syntax.set(true);
            self.unit.account.has_guest.set(true);
        }
        if self.unit.guest.is_some() {
            self.tally(word);
        }
        if self.search.is_some() {
            self.count_reading(word);
        } else if word.is_pointer() && self.unit.has_large_guest() {
            self.count_fresh_syntax(word);
            self.look_for_seam(word);
        }
    }

    /// Whether a constructor is like syntax or has such a field, as a guest's closure does.
    pub fn holds_syntax(&self, value: Word) -> bool {
        value.has_fields()
            && [value].into_iter().chain(value.parts().map(Word::resolved)).any(|it| self.is_like_syntax(it))
    }

    pub fn is_like_syntax(&self, value: Word) -> bool {
        value.has_fields() && value.tag().is_some_and(|tag| self.is_guests(tag)) && self.holds_kin(value)
    }

    /// Whether a constructor is of a type of the user's, of which this unit has branched on constants of more sorts
    /// than a list or a tree has.
    pub fn is_guests(&self, tag: Tag) -> bool {
        let evidence = self.unit.evidence.borrow();
        self.constructors_of(tag).iter().filter(|con| evidence.has_read_constant(Tag(con.0))).count() > 2
    }

    /// Whether it could come to be so.
    pub fn may_be_syntax(&self, tag: Tag) -> bool {
        self.constructors_of(tag).len() > 2
    }

    pub fn constructors_of(&self, tag: Tag) -> &[ConId] {
        constructors_of(self.runtime, tag)
    }

    pub fn is_users(&self, tag: Tag) -> bool {
        family(self.runtime, Header::con(tag, 0)).is_some()
    }

    fn count_reading(&mut self, word: Word) {
        let Some((search, header)) = self.search.as_mut().zip(self.graph.header(word)) else { return };
        search.readings.may_hold_key |=
            if header.kind() == Kind::Closure { header.slots() > 1 } else { has_decided(word) };
        search.readings.branches += usize::from(header.kind() == Kind::Con);
        search.readings.rereadings += usize::from(header.kind() == Kind::Con && has_decided(word));
        let Some(own) = family(self.runtime, header) else { return };
        let is_undecided = |it: &Use| !it.is_nested && it.read + it.made < ROOM;
        let may_nest = search.readings.families.get(&own).is_none_or(is_undecided);
        let is_function = |part: Word| self.graph.kind(self.graph.resolve(part)) == Some(Kind::Closure);
        let goes_on =
            || self.is_scouting() && header.tag().is_some() && self.graph.parts(word).into_iter().any(is_function);
        let is_nested = may_nest && (self.holds_kin(word) || goes_on());
        let Some(Search { readings: Readings { families, met, .. }, .. }) = &mut self.search else { return };
        let used = families.entry(own).or_default();
        used.is_nested |= is_nested;
        used.tags.extend(header.tag());
        used.shifts = BlockRef::of(header).is_some_and(|code| code.origin.shifts.get());
        if !word.is_pointer() {
            return used.made += 1;
        }
        let recurs = has_decided(word);
        let before = met.insert(word, recurs);
        used.read += 1;
        used.met += usize::from(before.is_none());
        used.known += usize::from(before.is_none() && recurs);
        used.lasting += usize::from(before.is_none() && (recurs || !self.runtime.heap.is_young(word)));
        used.recurring += usize::from(before != Some(true) && recurs);
    }

    /// Whether an object has another of its family close below it.
    pub fn holds_kin(&self, object: Word) -> bool {
        let Some(own) = self.graph.header(object).and_then(|header| family(self.runtime, header)) else { return false };
        let is_kin = |header: Header| match own {
            Family::Type(of) => header.tag().is_some_and(|tag| self.type_of(tag) == Some(of)),
            Family::Lambda(span) => lambda(header) == Some(span),
        };
        let (mut objects, mut next, mut has_kin) = (Nodes::from_slice(&[object]), 0, false);
        for _ in 0..FEW / 2 {
            let level = std::mem::replace(&mut next, objects.len())..objects.len();
            for index in level {
                self.graph.for_each_part(objects[index], |part| {
                    let part = self.graph.resolve(part);
                    let header = self.graph.header(part).filter(|it| matches!(it.kind(), Kind::Con | Kind::Closure));
                    if let Some(header) = header.filter(|_| part != object && objects.len() < next + 2 * FEW) {
                        has_kin |= is_kin(header);
                        objects.push(part);
                    }
                });
                if has_kin {
                    return true;
                }
            }
        }
        false
    }

    /// Notes that a value was found equal to a literal of the code at `span`. Any count comes to some literal in the end.
    #[inline]
    pub fn note_matched(&mut self, value: Word, span: Span) {
        if let Some(search) = self.search.as_mut().filter(|_| !is_computed(value) && self.runtime.is_user_source(span))
        {
            search.readings.literals.insert(plain(value));
        }
    }

    pub fn note_fetched(&mut self, element: Word, position: usize) {
        let Some((search, tag)) = self.search.as_mut().zip(element.tag()) else { return };
        if let Some(own) = family(self.runtime, Header::con(tag, 0)) {
            let used = search.readings.families.entry(own).or_default();
            used.read += 1;
            used.is_fetched = true;
            used.tags.insert(tag);
            // Equal instructions may be one object, so the places in the array count too.
            let before = search.readings.met.entry(Word::small(position as i64)).and_modify(|recurs| {
                used.recurring += usize::from(!std::mem::replace(recurs, true));
            });
            before.or_insert(false);
        }
    }

    /// A search sees only a part of a large guest. The rest shows as its code is written.
    fn count_fresh_syntax(&mut self, word: Word) {
        let syntax = &mut self.unit.evidence.borrow_mut().syntax;
        syntax.objects += usize::from(!has_decided(word) && !self.runtime.heap.is_young(word) && syntax.holds(word));
    }

    /// A piece of code ends at a *seam*, which is chosen by the syntax alone, so that each lap finds the same ones.
    /// Only the place of an object within its page is the same in every run.
    fn look_for_seam(&mut self, word: Word) {
        let (size, budget) = (self.since_seam() as usize, self.runtime.options.tuning.budget as usize);
        let is_chosen = word.bits() as usize % PAGE_BYTES < size_of::<[Word; 4]>();
        let is_seam = size > budget / FEW || size > budget / ROOM && is_chosen;
        // A speculation takes no step, so the state after it would be taken for the one before, and loop for ever.
        if is_seam && self.ahead.speculation.is_none() && self.unit.evidence.borrow().syntax.holds(word) {
            self.is_at_seam = true;
            self.meter.look_now();
        }
    }

    pub fn since_seam(&self) -> u32 {
        self.path.since_seam.saturating_add(self.out.size())
    }

    /// Ends the code with a hole for `block`, whose parameters are loaded.
    pub fn leave_at_seam(&mut self, block: BlockRef) -> Step {
        let mut state = self.state_before(block, self.loaded(block.params()), Start::Compare);
        state.path.since_seam = 0;
        let hole = self.block(Role::Inner, block.span);
        hole.is_seam.set(true);
        self.attach(hole, None, state);
        self.out.end(Exit::Goto(hole));
        Step::Done
    }

    /// The constants and key numbers among these words that tell places apart.
    pub fn places_among(&self, words: impl Iterator<Item = Word>) -> Words {
        let evidence = self.unit.evidence.borrow();
        let is_place = |&word: &Word| evidence.is_key(word) || evidence.syntax.holds(word);
        words.map(Word::resolved).filter(is_place).map(plain).collect()
    }

    /// Ends a search, whose top frame is the block to run, by forgetting the guest's numbers. Its
    /// loop is then found at its branches and seams.
    pub fn take_over_guest(&mut self) -> Step {
        let objects = self.graph.reach(&self.live_words(self.stack.len()), |_| true).0;
        let numbers =
            self.slots_where(&objects, |value| self.search.as_ref().is_some_and(|it| it.readings.varies(value)));
        self.search.iter_mut().for_each(|search| search.lacks_ownership = false);
        if !self.end_search(true, false) {
            return Step::Stuck;
        }
        self.proceed_without(&objects, numbers)
    }
}
