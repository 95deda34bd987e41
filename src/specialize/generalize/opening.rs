//! The first call of a function of the user's may be the whole run, as `run program input` is.
//!
//! A search would meet it halfway, with its numbers known and its state in the heap, and what it found would depend on
//! where. So a first call that is passed a number is [scouted](super::scouting). If it is long and has a guest, it is
//! specialized from its start, with only its numbers unknown. That unit is an *opening*.

use super::difference::{Cause, Loss, Part};
use super::ownership::Scene;
use super::scouting::{Guest, Report};
use crate::code::BlockRef;
use crate::gc::Word;
use crate::lang::core::Span;
use crate::runtime::{Runtime, Sharing, code_of};
use crate::specialize::Specializer;
use crate::specialize::evaluate::Evaluator;
use crate::specialize::policy::ledger::Account;
use crate::specialize::record::{Decision, Reason};
use crate::specialize::unit::Specialized;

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
        self.schedule.may_scout(&self.ledger).then_some(())?;
        let fuel = runtime.options.tuning.fuel;
        let args = Vec::from_iter(args.iter().map(|&arg| self.evaluate_ahead(runtime, arg, fuel)));
        // Work ahead of the call may call the closure too, and so specialize it.
        let is_intact = || code_of(closure) == code;
        (args.iter().any(|arg| arg.is_number()) && is_intact()).then_some(())?;
        let params = args.iter().copied().chain(closure.parts()).collect();
        let scene = Scene { block: code, params, frames: Vec::new(), owned: Vec::new() };
        let Report { guest, keys } = self.scout(runtime, &scene)?;
        let unless_input = |(&arg, is_key): (&Word, bool)| (is_key || !arg.is_number()).then_some(arg);
        let known = Vec::from_iter(args.iter().zip(keys).map(unless_input));
        (matches!(guest, Guest::Combinators | Guest::Syntax) && known.contains(&None) && is_intact()).then_some(())?;
        let account = Account::for_one_run(guest == Guest::Syntax);
        self.ledger.add_takeover(&account);
        let root = self.start_unit(runtime, closure, &known, account);
        root.unit().expect("a root has a unit").is_opening.set(true);
        if known.iter().all(Option::is_none) {
            closure.set_header(root.header());
        }
        Some(root)
    }
}

/// An opening that keeps some of its interpreter is left to the searches.
impl Evaluator<'_> {
    pub fn note_kept(&mut self, place: Span, reason: Reason) {
        self.end_opening_if(matches!(reason, Reason::Budget | Reason::Plain));
        self.record(place, Decision::Kept(reason));
    }

    pub fn note_losses(&mut self, losses: Vec<Loss>) {
        for loss in losses {
            let is_syntax = matches!(loss.part, Part::Data(tag) if self.is_guests(tag));
            self.end_opening_if(is_syntax && matches!(loss.cause, Cause::Varies | Cause::Grows));
            self.record(self.site, Decision::Forgot(loss));
        }
    }

    pub fn end_opening_if(&self, falls_short: bool) {
        self.unit.is_opening.update(|is_opening| is_opening && !falls_short);
    }
}
