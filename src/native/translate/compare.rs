//! Comparisons, fused with the branch on their result.

use super::Translator;
use super::calls::Target;
use super::flow::shortcut;
use super::plans::{Plan, Plans, choose, sorts};
use super::state::{FrameKind, State, Val};
use crate::code::{BlockRef, Sorts};
use crate::gc::{Header, Kind, Word};
use crate::lang::core::Span;
use crate::lang::prim::Prim;
use crate::native::abi::{Context, Service, Sign, Type};
use crate::runtime::number;
use crate::runtime::primitives::{truth, verdict};
use cranelift_codegen::ir::condcodes::{CondCode, FloatCC, IntCC};
use cranelift_codegen::ir::{InstBuilder, Value};
use std::cmp::Ordering;
use std::mem::offset_of;

impl Translator<'_, '_> {
    /// Gives `then` the result of a test: as a branch, if all that it does is to branch on it.
    fn decide(&mut self, state: State, prim: Prim, plan: Plan, operands: [Value; 2], then: Option<BlockRef>) {
        let waiting = || state.frames.iter().rfind(|frame| frame.kind != FrameKind::Phantom).map(|frame| frame.block);
        let arm = |holds| {
            let block = then.or_else(waiting)?;
            shortcut(block, |reg| (reg == block.params()[0]).then(|| truth(holds)))
        };
        let Some((if_true, if_false)) = arm(true).zip(arm(false)) else {
            let result = self.verdict(prim, plan, operands);
            return self.deliver(state, result, then, false);
        };
        // The likelier case falls through.
        let negated = if_true.runs.get() > if_false.runs.get() && !matches!(plan, Plan::Doubles(_) | Plan::Mixed);
        let condition = self.test(prim, plan, operands, negated);
        let (taken, passed) = (self.branch(condition), self.here());
        for (code, holds) in [(passed, negated), (taken, !negated)] {
            let (target, other) = if holds { (if_true, if_false) } else { (if_false, if_true) };
            if target.runs.get() < other.runs.get() / 32 {
                self.at.func.layout.set_cold(code);
            }
            self.switch_to(code);
            let mut state = state.clone();
            if plan == Plan::Ints {
                self.assume(&mut state, operands, |order| verdict(prim, Some(order)) == truth(holds));
            }
            self.deliver(state, Val::Immediate(truth(holds)), then, if_true == if_false);
        }
    }

    pub(super) fn test(&mut self, prim: Prim, plan: Plan, [a, b]: [Value; 2], negated: bool) -> Value {
        let (on_words, on_doubles) = match prim {
            Prim::Eq => (IntCC::Equal, FloatCC::Equal),
            Prim::Ne => (IntCC::NotEqual, FloatCC::NotEqual),
            Prim::Lt => (IntCC::SignedLessThan, FloatCC::LessThan),
            Prim::Le => (IntCC::SignedLessThanOrEqual, FloatCC::LessThanOrEqual),
            Prim::Gt => (IntCC::SignedGreaterThan, FloatCC::GreaterThan),
            _ => (IntCC::SignedGreaterThanOrEqual, FloatCC::GreaterThanOrEqual),
        };
        let on_words = if plan == Plan::Wide(Sign::Unsigned) { on_words.unsigned() } else { on_words };
        let on_words = if negated { on_words.complement() } else { on_words };
        if let Plan::Doubles(_) | Plan::Mixed = plan {
            self.at.ins().fcmp(on_doubles, a, b)
        } else {
            self.at.ins().icmp(on_words, a, b)
        }
    }

    fn select(&mut self, condition: Value, yes: Word, no: Value) -> Value {
        let yes = self.int(yes.bits() as i64);
        self.at.ins().select(condition, yes, no)
    }

    /// The result of a comparison, as a word.
    pub(super) fn verdict(&mut self, prim: Prim, plan: Plan, operands: [Value; 2]) -> Val {
        let cases: &[_] = match prim {
            Prim::Compare => {
                &[(Prim::Lt, verdict(prim, Some(Ordering::Less))), (Prim::Eq, verdict(prim, Some(Ordering::Equal)))]
            }
            _ => &[(prim, truth(true))],
        };
        let otherwise = if prim == Prim::Compare { verdict(prim, None) } else { truth(false) };
        let mut result = self.int(otherwise.bits() as i64);
        for &(prim, word) in cases {
            let holds = self.test(prim, plan, operands, false);
            result = self.select(holds, word, result);
        }
        Val::Word(result, Type::Evaluated)
    }

    pub(super) fn comparison(
        &mut self,
        mut state: State,
        prim: Prim,
        args: [Val; 2],
        seen: [Sorts; 2],
        then: Option<BlockRef>,
        span: Span,
    ) {
        if let [Some(a), Some(b)] = args.map(|arg| arg.constant().and_then(Word::as_int)) {
            return self.deliver(state, Val::Immediate(verdict(prim, Some(a.cmp(&b)))), then, false);
        }
        if let Some(order) = self.order_against_big(&mut state, args, seen) {
            return self.deliver(state, Val::Immediate(verdict(prim, Some(order))), then, false);
        }
        let Plans { quick, exact, others } = choose(&state, prim, args, seen);
        let on_trial = state.trial.is_some();
        if on_trial && quick.is_empty() {
            return self.abandon_trial(&state);
        }
        if exact || on_trial {
            let outer = state.catch;
            state.catch = if exact { outer } else { Some(self.abandonment_catch(&state)) };
            let operands = self.operands(&mut state, quick[0], args);
            state.catch = outer;
            if let Some(known) = (quick[0] == Plan::Ints).then(|| self.known_verdict(&state, prim, operands)).flatten()
            {
                return self.deliver(state, Val::Immediate(known), then, false);
            }
            if prim == Prim::Compare {
                let result = self.verdict(prim, quick[0], operands);
                return self.deliver(state, result, then, false);
            }
            return self.decide(state, prim, quick[0], operands, then);
        }
        let (mut paths, is_open) = self.try_plans(&state, &quick, |this, state, plan| {
            let operands = this.operands(state, plan, args);
            this.verdict(prim, plan, operands)
        });
        if is_open {
            let mut slow = state.clone();
            let words = args.map(|arg| self.word(&mut slow, arg));
            slow.push(then, FrameKind::Then);
            if others {
                self.compare_fields(&slow, prim, words);
            }
            self.set_context(offset_of!(Context, site), span.to_site());
            let (target, subject) = (Target::At(self.service(Service::Compare)), self.int(prim as i64));
            // Comparing fields is a call, and the last field's must be a tail call.
            if slow.frames.is_empty() {
                self.finish_with(slow, target, subject, &words);
            } else {
                let result = self.call_and_return(&mut slow, target, subject, &words);
                paths.push((self.here(), slow, Val::Word(result, Type::Evaluated)));
            }
        }
        if !paths.is_empty() {
            let result = self.merge(&mut state, paths);
            state.restart = state.restart.filter(|_| !is_open);
            self.deliver(state, result, then, others && is_open);
        }
    }

    /// The result of comparing two tagged integers, if their ranges settle it.
    fn known_verdict(&self, state: &State, prim: Prim, [a, b]: [Value; 2]) -> Option<Word> {
        let mut verdicts = self.range(state, a).orders(self.range(state, b)).map(|order| verdict(prim, Some(order)));
        verdicts.next().filter(|&first| verdicts.all(|other| other == first))
    }

    /// Every small integer stands in the same order to a big one, such as the `minBound` that ranges look out for.
    fn order_against_big(&mut self, state: &mut State, [a, b]: [Val; 2], seen: [Sorts; 2]) -> Option<Ordering> {
        let big = b.constant().filter(|word| word.kind() == Some(Kind::BigInt))?;
        (sorts(a, seen[0]) == Sorts::INT && !state.wary).then_some(())?;
        self.expect_int(state, a);
        number::order(Word::ZERO, big).ok()?
    }

    /// Calls the library's comparison, for the frames, if both words are one constructor with fields. Otherwise goes on.
    fn compare_fields(&mut self, state: &State, prim: Prim, [a, b]: [Value; 2]) {
        let (code, other) = ((self.job.surroundings.structural)(prim), self.new_block());
        for word in [a, b] {
            let differs = self.tag_differs(word, Word::CON_TAG);
            self.forbid(differs, other);
        }
        let headers = [a, b].map(|word| self.header(word, Word::CON_TAG));
        let differences = self.at.ins().bxor(headers[0], headers[1]);
        let differs = self.at.ins().ushr_imm_s(differences, Header::PAYLOAD_SHIFT as i64);
        self.forbid(differs, other);
        self.enter(state.clone(), code, [a, b].map(|word| Val::Word(word, Type::Evaluated)).into());
        self.switch_to(other);
    }
}
