//! The first call of a function of the user's may be the whole run, as `run program input` is.
//!
//! A search would meet it halfway, with its numbers known and its state in the heap, and what it found would depend on
//! where. So a first call that is passed a number is [scouted](super::scouting). If it is long and has a guest, it is
//! specialized from its start, with only its numbers unknown. That unit is an *opening*.

use super::guest::Guest;
use super::ownership::Scene;
use super::scouting::{Finding, Report};
use crate::code::BlockRef;
use crate::gc::Word;
use crate::lang::core::Span;
use crate::runtime::{Runtime, Sharing, code_of};
use crate::specialize::Specializer;
use crate::specialize::evaluate::Evaluator;
use crate::specialize::policy::ledger::Account;
use crate::specialize::record::{Decision, Reason};
use crate::specialize::unit::Specialized;
use std::rc::Rc;

impl Specializer {
    /// The code for this call, if it is an opening.
    pub(in crate::specialize) fn open(
        &mut self,
        runtime: &mut Runtime,
        closure: Word,
        args: &[Word],
    ) -> Option<BlockRef> {
        let code = code_of(closure);
        let is_first = code.runs.get() == 0 && !code.is_specialized() && runtime.is_user_source(code.origin.span);
        (is_first && runtime.options.sharing == Sharing::Bounded).then_some(())?;
        let own = self.ledger.account(&code.origin);
        self.schedule.may_scout(&self.ledger, &own).then_some(())?;
        let fuel = runtime.options.tuning.fuel;
        let args = Vec::from_iter(args.iter().map(|&arg| self.evaluate_ahead(runtime, arg, fuel)));
        // Work ahead of the call may call the closure too, and so specialize it.
        let is_intact = || code_of(closure) == code;
        (args.iter().any(|arg| arg.is_number()) && is_intact()).then_some(())?;
        let params = args.iter().copied().chain(closure.parts()).collect();
        let scene = Scene { block: code, params, frames: Vec::new(), owned: Vec::new() };
        own.was_scouted.set(true);
        let Report { finding, keys, constants } = self.scout(runtime, &scene)?;
        let unless_input = |(&arg, is_key): (&Word, bool)| (is_key || !arg.is_number()).then_some(arg);
        let known = Vec::from_iter(args.iter().zip(keys).map(unless_input));
        (matches!(finding, Finding::Rules | Finding::Syntax) && known.contains(&None) && is_intact()).then_some(())?;
        let account = Account::for_one_run(finding == Finding::Syntax);
        self.ledger.add_opening(&account);
        let guest = Rc::new(Guest::new(constants));
        self.inventory.guests.push(Rc::downgrade(&guest));
        let root = self.start_unit(runtime, closure, &known, account, Some(guest));
        root.unit().expect("a root has a unit").is_opening.set(true);
        if known.iter().all(Option::is_none) {
            closure.set_header(root.header());
        }
        Some(root)
    }
}

impl Evaluator<'_> {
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
