//! The first call of a function of the user's may be the whole run, as `run program input` is.
//!
//! A search would meet it halfway, with its numbers known and its state in the heap, and what it found would depend on
//! where. So a first call that is passed a number, bare or [wrapped](super::wrapping), is [scouted](super::scouting). If it
//! is long and has a guest, it is specialized from its start, with only those numbers unknown. That unit is an *opening*. The
//! first call from another place is scouted too, and so is each call of a function that is passed one guest after another.

use super::guest::Guest;
use super::scouting::{Finding, Report};
use super::wrapping::{Wrapping, has_type_of_syntax};
use crate::code::BlockRef;
use crate::gc::Word;
use crate::lang::core::Span;
use crate::runtime::{Runtime, Sharing, code_of};
use crate::specialize::Specializer;
use crate::specialize::evaluate::Evaluator;
use crate::specialize::policy::FEW;
use crate::specialize::policy::account::Account;
use crate::specialize::record::{Decision, Reason};
use crate::specialize::unit::{Specialized, Subject, is_root, original};
use std::rc::Rc;

/// A call that is passed a number.
struct Call {
    closure: Word,
    /// The same [in source form](in_source_form).
    source: Word,
    /// As far as they are cheap to evaluate.
    args: Vec<Word>,
    wrapping: Wrapping,
}

/// What an opening is to know.
struct Plan {
    /// The arguments that are no input.
    known: Vec<Option<Word>>,
    wrapping: Wrapping,
    has_syntax: bool,
    /// See [`Report::constants`].
    constants: usize,
}

impl Specializer {
    /// The code for this call, if it is an opening, or one of a function that is to stay as it is for the next opening.
    pub(in crate::specialize) fn open(
        &mut self,
        runtime: &mut Runtime,
        closure: Word,
        args: &[Word],
    ) -> Option<BlockRef> {
        let code = code_of(closure);
        let is_due = self.schedule.has_passed_scouted(self.ledger.now) && code.runs_guests.take();
        let opening = (is_due || is_unused(code)).then(|| self.try_opening(runtime, closure, args)).flatten();
        opening.or_else(|| Some(code_of(closure)).filter(|code| code.runs_guests.get()))
    }

    /// The same for a later call, from a place that has not run before. A guest may have been tried on a small input first.
    pub fn open_again(&mut self, runtime: &mut Runtime, closure: Word, args: &[Word]) -> Option<BlockRef> {
        let code = code_of(closure);
        let is_final =
            code.unit().map_or(code.patience.get() == i64::MAX, |it| it.guest.is_some() || it.is_prized.get());
        (!is_unused(code) && !code.runs_guests.get() && !is_final).then(|| self.try_opening(runtime, closure, args))?
    }

    fn try_opening(&mut self, runtime: &mut Runtime, closure: Word, args: &[Word]) -> Option<BlockRef> {
        let origin = code_of(closure).origin.clone();
        (runtime.options.sharing == Sharing::Bounded && runtime.is_user_source(origin.span)).then_some(())?;
        let own = self.ledger.account(&origin);
        let may_scout = self.schedule.has_passed_scouted(self.ledger.now) && self.ledger.affords_scouting(&own);
        (may_scout && !own.is_ordinary.get()).then_some(())?;
        let call = self.call_with_input(runtime, closure, args, &own)?;
        let Plan { known, wrapping, has_syntax, constants } = self.plan_opening(runtime, &call, &own)?;
        let account = Account::for_one_run(has_syntax);
        self.ledger.add_opening(&account);
        let guest = Rc::new(Guest::new(constants));
        self.inventory.guests.push(Rc::downgrade(&guest));
        let root = self.start_unit(runtime, call.source, &known, &wrapping, account, Some(guest));
        root.unit().expect("a root has a unit").is_opening.set(true);
        if known.iter().all(Option::is_none) {
            closure.set_header(root.header());
        }
        Some(root)
    }

    /// Looks at the arguments of a call, and gives it if they hold a number.
    fn call_with_input(&mut self, runtime: &mut Runtime, closure: Word, args: &[Word], own: &Account) -> Option<Call> {
        let (before, fuel) = (code_of(closure), runtime.options.tuning.fuel);
        (!before.is_specialized() || original(before).is_some_and(|it| !it.0.is_specialized())).then_some(())?;
        let args = Vec::from_iter(args.iter().map(|&arg| self.evaluate_ahead(runtime, arg, fuel)));
        let has_number = args.iter().any(|arg| arg.is_number());
        // Within an interpreter that is running, every call is passed numbers in a scope.
        let may_unwrap = !self.ledger.is_running_guest();
        let wrapping = if may_unwrap { self.wrapping(runtime, &args) } else { Wrapping::default() };
        // A function that is passed syntax here may be passed its input at another place.
        own.is_ordinary.set(has_number || !may_unwrap || !args.iter().any(|&arg| has_type_of_syntax(runtime, arg)));
        // That work may have called the closure too, and so specialized it.
        let code = code_of(closure);
        ((has_number || wrapping.has_inputs()) && (code == before || is_root(code))).then_some(())?;
        Some(Call { closure, source: in_source_form(runtime, closure)?, args, wrapping })
    }

    /// Scouts a call, and notes what that shows of its function.
    fn plan_opening(&mut self, runtime: &mut Runtime, call: &Call, own: &Account) -> Option<Plan> {
        let (&Call { closure, source, ref args, ref wrapping }, code) = (call, code_of(call.closure));
        // Scouting takes this back if the function calls itself.
        code.runs_guests.set(source == closure && closure.parts().len() == 0);
        let Report { finding, is_long, is_brief, keys, constants } = self.scout(runtime, source, args, wrapping);
        let has_syntax = finding == Finding::Syntax;
        let has_guest = has_syntax || finding == Finding::Rules && args.iter().any(|arg| arg.is_number());
        let wrapping =
            if has_syntax { wrapping.without(&keys[code_of(source).params().len()..]) } else { Wrapping::default() };
        let unless_input = |(&arg, is_key): (&Word, bool)| (is_key || !arg.is_number()).then_some(arg);
        let known = Vec::from_iter(args.iter().zip(keys).map(unless_input));
        let has_input = known.contains(&None) || wrapping.has_inputs();
        let opens = has_guest && is_long && has_input && code_of(closure) == code;
        let runs_guests = code.runs_guests.get() && has_guest && args.iter().any(|&arg| may_be_guest(arg));
        own.is_ordinary.set(!has_guest && !is_brief);
        own.vain_scoutings.update(|count| count + usize::from(!(opens && runs_guests)));
        code.runs_guests.set(runs_guests && own.vain_scoutings.get() < FEW);
        self.schedule.has_lead |= is_long && finding >= Finding::Syntax && !opens;
        own.sets_up_guest.set(has_syntax && is_long && !opens);
        opens.then_some(Plan { known, wrapping, has_syntax, constants })
    }
}

fn may_be_guest(word: Word) -> bool {
    word.is_pointer() && !word.is_number()
}

fn is_unused(code: BlockRef) -> bool {
    code.runs.get() == 0 && !code.is_specialized()
}

/// The closure as it was before it was specialized, if that is source code and still at hand.
fn in_source_form(runtime: &mut Runtime, closure: Word) -> Option<Word> {
    if !code_of(closure).is_specialized() {
        return Some(closure);
    }
    let (code, captures) = original(code_of(closure)).filter(|(code, _)| !code.is_specialized())?;
    Some(runtime.heap.object(code.header(), captures))
}

impl Evaluator<'_> {
    /// opening: whether a call of a function that [runs guests](crate::code::Block::runs_guests) is left to the machine,
    /// which will know the guest and open it. Only a closure that knows the guest already does as well.
    #[cold]
    pub fn awaits_guest(&self, code: BlockRef, args: &[Word]) -> bool {
        code.runs_guests.update(|runs| runs && !self.is_scouting());
        let is_known =
            |&arg: &Word| may_be_guest(arg) || self.graph.virtual_object(arg).is_some_and(|it| !it.is_lazy());
        let is_better_left = self.unit.subject == Subject::Takeover || !args.iter().any(is_known);
        code.runs_guests.get() && self.specializer.reading.is_none() && is_better_left
    }

    /// Whether it writes an opening, and has come to no branch on the input yet.
    pub fn is_at_start_of_opening(&self) -> bool {
        self.unit.is_opening.get() && self.path.trail.is_none()
    }

    /// An opening that has run out of funds is left to the searches.
    pub fn note_kept(&mut self, place: Span, reason: Reason) {
        self.unit
            .is_opening
            .update(|is_opening| is_opening && !(matches!(reason, Reason::Budget | Reason::Plain) && self.is_spent()));
        self.record(place, Decision::Kept(reason));
    }
}
