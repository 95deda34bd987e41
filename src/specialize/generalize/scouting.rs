//! Looks ahead into a call, to see whether it is long and has a guest. It is a search that is never kept, and that
//! leaves the heap as it finds it: a tower is specialized level by level only as the machine builds it.

use super::evidence::{has_decided, plain};
use super::ownership::Scene;
use super::syntax::{Family, family};
use super::takeover::Search;
use super::watch::Watch;
use crate::code::BlockRef;
use crate::gc::{Kind, Tag, Word};
use crate::runtime::Runtime;
use crate::specialize::Specializer;
use crate::specialize::evaluate::Evaluator;
use crate::specialize::policy::{FEW, ROOM, SEARCH_STEPS};
use crate::specialize::unit::Subject;
use hashbrown::{HashMap, HashSet};

/// The objects of one family that have decided something.
#[derive(Default)]
struct Specimens {
    /// The first few. Whether they are trees shows only once their parts have been evaluated.
    first: Vec<Word>,
    tags: HashSet<Tag>,
    /// Whether one of the heap has decided twice.
    recurs: bool,
}

#[derive(Default)]
pub struct Scouting {
    specimens: HashMap<Family, Specimens>,
    pub has_met_reference: bool,
    /// The numbers that the call was passed, until one of them is used.
    unused: Vec<Word>,
}

/// What a call has shown of a guest. A greater one overrules a lesser.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Guest {
    None,
    /// A tree of the user's closures, or a constant of the user's that is read again.
    Combinators,
    /// A tree or a set of instructions, of a type of the user's; or long work before any input is used, as parsing is.
    Syntax,
    /// References, a stream or very much syntax. A loop knows those best once they are in the heap.
    ForSearches,
}

pub struct Report {
    pub guest: Guest,
    /// For each parameter, whether it is a key number, such as the height of a tower.
    pub keys: Vec<bool>,
}

impl Specializer {
    /// None if the scene ends soon, or comes to something that no search can do.
    pub(super) fn scout(&mut self, runtime: &mut Runtime, scene: &Scene) -> Option<Report> {
        // A call is long if a search would meet it.
        let steps = runtime.options.tuning.sample_after.min(SEARCH_STEPS);
        let mut evaluator = self.scratch_evaluator(runtime, Subject::Takeover);
        evaluator.search = Some(Search::scouting(steps));
        evaluator.watch = Watch::after(SEARCH_STEPS);
        let first = evaluator.enter_scene(scene);
        let params = evaluator.loaded(scene.block.params());
        // A function among the arguments may be a continuation, and so the long work may be no set-up.
        let may_set_up = !params[..scene.block.arity()].iter().any(|arg| arg.is_closure());
        let numbers = params.iter().copied().filter(|&param| may_set_up && plain(param).is_number());
        evaluator.scouting().into_iter().for_each(|it| it.unused = numbers.clone().collect());
        evaluator.drive(first);
        let keys = params.iter().map(|&param| evaluator.unit.evidence.borrow().is_key(param)).collect();
        let guest = evaluator.scouted_guest();
        let (taken, search) = (evaluator.meter.steps, evaluator.search.take().expect("never kept"));
        search.undo();
        evaluator.pay_for_search();
        evaluator.retire();
        self.schedule.note_scouted(self.ledger.now, taken, self.next_search(runtime) + self.reductions);
        tracing::debug!(function = %scene.block.origin.name, taken, ?guest, "scouted");
        (taken > search.end).then_some(Report { guest, keys })
    }
}

impl Evaluator<'_> {
    #[inline]
    pub fn scouting(&mut self) -> Option<&mut Scouting> {
        self.search.as_mut()?.scouting.as_mut()
    }

    #[inline]
    pub fn is_scouting(&self) -> bool {
        self.search.as_ref().is_some_and(|search| search.scouting.is_some())
    }

    /// Notes an object of this family that is about to decide something.
    pub(super) fn note_specimen(&mut self, object: Word, own: Family, tag: Option<Tag>) {
        let Some(scouting) = self.scouting() else { return };
        let specimens = scouting.specimens.entry(own).or_default();
        if specimens.first.len() < FEW && !specimens.first.contains(&object) {
            specimens.first.push(object);
        }
        specimens.tags.extend(tag);
        specimens.recurs |= object.has_fields() && has_decided(object);
    }

    /// Notes the operands of a primitive.
    #[inline]
    pub fn note_used(&mut self, operands: [Word; 2]) {
        if let Some(scouting) = self.scouting().filter(|it| operands.iter().any(|word| it.unused.contains(word))) {
            scouting.unused.clear();
        }
    }

    fn scouted_guest(&self) -> Guest {
        let Some((search, scouting)) = self.search.as_ref().and_then(|it| Some((it, it.scouting.as_ref()?))) else {
            return Guest::None;
        };
        let shown = |(&own, specimens): (&Family, &Specimens)| {
            let tree = specimens.first.iter().map(|&it| self.graph.resolve(it)).find(|&it| self.holds_kin(it));
            let shifts = |tree| self.graph.header(tree).and_then(BlockRef::of).is_some_and(|it| it.origin.shifts.get());
            match own {
                Family::Type(_) if tree.is_some() || specimens.tags.len() >= FEW / 2 => Guest::Syntax,
                Family::Type(_) if specimens.recurs => Guest::Combinators,
                Family::Lambda(_) if tree.is_some_and(shifts) => Guest::ForSearches,
                Family::Lambda(span) if tree.is_some() && self.runtime.is_user_source(span) => Guest::Combinators,
                _ => Guest::None,
            }
        };
        match scouting.has_met_reference || search.readings.objects_met() > 2 * ROOM {
            true => Guest::ForSearches,
            false if !scouting.unused.is_empty() => Guest::Syntax,
            false => scouting.specimens.iter().map(shown).max().unwrap_or(Guest::None),
        }
    }

    /// Whether an object has another of its family close below it.
    pub(super) fn holds_kin(&self, object: Word) -> bool {
        let family_of = |word: Word| self.graph.header(word).and_then(|header| family(self.runtime, header));
        let Some(own) = family_of(object) else { return false };
        let below = |level: &Vec<Word>| {
            let parts = level.iter().flat_map(|&word| self.graph.parts(word)).map(|part| self.graph.resolve(part));
            let is_open = |&part: &Word| matches!(self.graph.kind(part), Some(Kind::Con | Kind::Closure));
            Some(parts.filter(|&part| part != object).filter(is_open).take(2 * FEW).collect())
        };
        let levels = std::iter::successors(Some(vec![object]), below).skip(1).take(FEW / 2 - 1);
        levels.flatten().any(|part| family_of(part) == Some(own))
    }
}
