//! Looks ahead into a call, to see whether it is long and has a guest. It is a search that is never kept, and that
//! leaves the heap as it finds it: a tower is specialized level by level only as the machine builds it.

use super::evidence::plain;
use super::syntax::{Family, Use};
use super::takeover::Search;
use super::watch::Watch;
use super::wrapping::Wrapping;
use crate::code::BlockRef;
use crate::gc::{Kind, Word};
use crate::runtime::{Runtime, code_of};
use crate::specialize::Specializer;
use crate::specialize::evaluate::{Evaluator, Step};
use crate::specialize::policy::{MAX_SYNTAX, ROOM, SEARCH_STEPS};
use crate::specialize::state::Words;
use crate::specialize::unit::Subject;
use hashbrown::HashSet;

#[derive(Default)]
pub struct Scouting {
    /// The numbers that the call was passed, until one of them is used.
    unused: Vec<Word>,
    /// The code of each closure with captures that has been called.
    called: HashSet<BlockRef>,
}

/// What a call has shown of a guest. A greater one overrules a lesser.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Finding {
    None,
    /// A tree of the user's closures, or data that [says what to do](super::syntax::Readings::show_rules).
    Rules,
    /// A tree or a set of instructions, of a type of the user's; or long work before any input is used, as parsing is.
    Syntax,
    /// A stream or very much syntax. A loop knows those best once they are in the heap.
    ForSearches,
}

pub struct Report {
    pub finding: Finding,
    /// It is not if the call ends soon, or comes to something that no search can do.
    pub is_long: bool,
    /// Whether it ends too soon to show a guest, and so has cost next to nothing.
    pub is_brief: bool,
    /// For each parameter, and then each wrapped number, whether it is a key number, such as the height of a tower.
    pub keys: Vec<bool>,
    /// How many objects of the user's types the call has read.
    pub constants: usize,
}

impl Specializer {
    /// The closure is in source form.
    pub(super) fn scout(&mut self, runtime: &mut Runtime, closure: Word, args: &[Word], wrapping: &Wrapping) -> Report {
        let (state, wrapped) = self.state_of_call(closure, args.iter().copied(), Vec::new(), wrapping);
        // A call is long if a search would meet it.
        let steps = runtime.options.tuning.sample_after.min(SEARCH_STEPS);
        let mut evaluator = self.scratch_evaluator(runtime, Subject::Takeover);
        evaluator.search = Some(Search::scouting(steps));
        evaluator.watch = Watch::after(SEARCH_STEPS);
        evaluator.load_state(&state);
        evaluator.inherit_numbers();
        let mut params = Words::from_slice(evaluator.graph.slice(&state.frames[0].words));
        params.extend(wrapped.iter().map(|&at| evaluator.graph.words[at]));
        let first = evaluator.proceed();
        // A function among the arguments may be a continuation, and so the long work may be no set-up.
        let may_set_up = !args.iter().any(|arg| arg.is_closure());
        let numbers = params.iter().copied().filter(|&param| may_set_up && plain(param).is_number());
        evaluator.scouting().into_iter().for_each(|it| it.unused = numbers.clone().collect());
        evaluator.drive_through_result(first);
        let keys = params.iter().map(|&param| evaluator.unit.evidence.borrow().is_key(param)).collect();
        let is_long = evaluator.search.as_ref().is_some_and(|search| evaluator.meter.steps > search.end);
        let finding = evaluator.finding(is_long);
        let (taken, search) = (evaluator.meter.steps, evaluator.search.take().expect("never kept"));
        search.undo();
        evaluator.specializer.ledger.charge_scouting(evaluator.meter.spent());
        evaluator.pay_for_search();
        evaluator.retire();
        self.schedule.note_scouted(self.ledger.now, taken, self.next_search(runtime) + self.reductions);
        tracing::debug!(function = %code_of(closure).origin.name, taken, ?finding, "scouted");
        if is_long && finding >= Finding::Rules {
            let called = search.scouting.iter().flat_map(|it| &it.called);
            for code in called.filter(|code| runtime.is_user_source(code.origin.span)) {
                self.ledger.account(&code.origin).is_on_guests_path.set(true);
            }
        }
        Report { finding, is_long, is_brief: taken < ROOM as u64, keys, constants: search.readings.constants_met() }
    }
}

impl Evaluator<'_> {
    #[inline]
    fn scouting(&mut self) -> Option<&mut Scouting> {
        self.search.as_mut()?.scouting.as_mut()
    }

    #[inline]
    pub fn is_scouting(&self) -> bool {
        self.search.as_ref().is_some_and(|search| search.scouting.is_some())
    }

    /// Runs a call, and then the thunks in its result, since a lazy call may leave all its work to those. A result that is an
    /// action is run too, as far as a search can.
    fn drive_through_result(&mut self, mut step: Step) {
        let (mut pending, mut met) = (Vec::new(), HashSet::new());
        while let Step::Return(value) = self.drive(step) {
            let value = self.graph.resolve(value);
            if self.graph.header(value) == Some(self.runtime.effects.run) && met.is_empty() {
                met.insert(value);
                let applier = self.runtime.applier(1, self.site);
                self.push(applier, [self.runtime.effects.world]);
                pending.push(self.graph.field(value, 0));
            }
            let is_new_data = self.graph.virtual_object(value).is_some_and(|it| it.header.kind() == Kind::Con);
            if is_new_data && met.insert(value) {
                pending.extend(self.graph.parts(value).into_iter().rev());
            }
            let Some(next) = pending.pop().map(|next| self.graph.resolve(next)) else { return };
            step = if self.graph.is_value(next) { Step::Return(next) } else { self.force(next) };
        }
    }

    #[inline]
    pub fn note_called(&mut self, code: BlockRef) {
        if let Some(scouting) = self.scouting().filter(|_| code.params().len() > code.arity()) {
            scouting.called.insert(code);
        }
    }

    /// Notes the operands of a primitive.
    #[inline]
    pub fn note_used(&mut self, operands: [Word; 2]) {
        if let Some(scouting) = self.scouting().filter(|it| operands.iter().any(|word| it.unused.contains(word))) {
            scouting.unused.clear();
        }
    }

    fn finding(&self, is_long: bool) -> Finding {
        let Some((search, scouting)) = self.search.as_ref().and_then(|it| Some((it, it.scouting.as_ref()?))) else {
            return Finding::None;
        };
        // A continuation may have the form of a shift.
        let has_syntax = search.readings.families.values().any(Use::looks_like_syntax);
        let shown = |(&family, used): (&Family, &Use)| match family {
            Family::Type(_) if used.looks_like_code() => Finding::Syntax,
            Family::Lambda(_) if used.looks_like_code() && used.shifts && !has_syntax => Finding::ForSearches,
            Family::Lambda(span) if used.looks_like_code() && self.runtime.is_user_source(span) => Finding::Rules,
            _ => Finding::None,
        };
        match search.readings.objects_met() > MAX_SYNTAX {
            true => Finding::ForSearches,
            false if is_long && !scouting.unused.is_empty() => Finding::Syntax,
            false => {
                let rules = if search.readings.show_rules() { Finding::Rules } else { Finding::None };
                search.readings.families.iter().map(shown).fold(rules, Finding::max)
            }
        }
    }
}
