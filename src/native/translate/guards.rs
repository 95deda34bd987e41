//! The specializer's guards on the shape of a value.

use super::Translator;
use super::state::{State, Val};
use crate::code::{BlockRef, Check, Expect, Laziness, Reg};
use crate::gc::{Header, Word};
use crate::native::abi::Type;
use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::{self, InstBuilder};

impl Translator<'_, '_> {
    /// It looks through indirections once the interpreter has met one at `site`. Else a value that passes there would
    /// fail here, and leave machine code each time for a `miss` that is never filled.
    pub(super) fn guard_shape(
        &mut self,
        mut state: State,
        site: BlockRef,
        checks: &[Check],
        hit: BlockRef,
        miss: BlockRef,
    ) {
        let subject = state.get(checks[0].reg);
        let is_virtual = self.virtuals.open(subject).is_some();
        if !is_virtual {
            self.word(&mut state, subject);
        }
        let (mut passing, mut failed) = (state.clone(), None);
        let go_to = |this: &mut Self, state, block| match is_virtual {
            true => this.go_to_with_virtuals(state, block),
            false => this.go_to(state, block, false),
        };
        let is_read = |field| hit.params().contains(&field) || checks.iter().any(|check| check.reg == field);
        let may_pass = checks.iter().all(|check| {
            if let Val::Word(word, Type::Any) = passing.get(check.reg)
                && check.code().is_none()
                && site.feedback.laziness.get() >= Laziness::Indirection
            {
                let failed = self.failure(&mut failed);
                passing.set(check.reg, Val::Word(self.peek(word, failed), Type::Evaluated));
            }
            self.check(&mut passing, check, is_read, &mut failed)
        });
        if may_pass {
            go_to(self, passing, hit);
        } else {
            let failed = self.failure(&mut failed);
            self.at.ins().jump(failed, &[]);
        }
        if let Some(failed) = failed {
            self.switch_to(failed);
            go_to(self, state, miss);
        }
    }

    fn failure(&mut self, failed: &mut Option<ir::Block>) -> ir::Block {
        *failed.get_or_insert_with(|| self.new_block())
    }

    /// Says whether the check can pass.
    fn check(
        &mut self,
        state: &mut State,
        Check { reg, expect }: &Check,
        is_read: impl Fn(Reg) -> bool,
        failed: &mut Option<ir::Block>,
    ) -> bool {
        let value = state.get(*reg);
        let expected = match expect {
            Expect::Constant(constant) => self.constant(constant),
            Expect::Same(other) => state.get(*other),
            Expect::Value | Expect::Thunk(..) if value.is_evaluated() => return matches!(expect, Expect::Value),
            Expect::Value => {
                let (word, failed) = (self.word(state, value), self.failure(failed));
                let differs = self.tag_differs(word, Word::THUNK_TAG);
                self.require(differs, failed);
                state.set(*reg, Val::Word(word, Type::Evaluated));
                return true;
            }
            Expect::Thunk(code, captures) => {
                let (word, failed) = (self.word(state, value), self.failure(failed));
                let differs = self.tag_differs(word, Word::THUNK_TAG);
                self.forbid(differs, failed);
                let header = self.header(word, Word::THUNK_TAG);
                let found = self.at.ins().band_imm_s(header, !Header::FLAG as i64);
                let same = self.compare_with(IntCC::Equal, found, code.header().bits() as i64);
                self.require(same, failed);
                for (index, &capture) in captures.iter().enumerate().filter(|capture| is_read(*capture.1)) {
                    state.set(capture, Val::Word(self.slot(word, Word::THUNK_TAG, index), Type::Any));
                }
                return true;
            }
            Expect::Constructor(tag, fields) if let Some((header, parts)) = self.virtuals.open(value) => {
                fields.iter().zip(parts).for_each(|(&field, &part)| state.set(field, part));
                return header.tag() == Some(*tag);
            }
            Expect::Constructor(tag, fields) => {
                let (word, failed) = (self.word(state, value), self.failure(failed));
                let differs = self.tag_differs(word, Word::CON_TAG);
                self.forbid(differs, failed);
                let found = self.mark_of(word);
                let same = self.compare_with(IntCC::Equal, found, self.mark(*tag));
                self.require(same, failed);
                state.set(*reg, Val::Word(word, Type::Evaluated));
                for (index, &field) in fields.iter().enumerate().filter(|field| is_read(*field.1)) {
                    state.set(field, Val::Word(self.slot(word, Word::CON_TAG, index), Type::Any));
                }
                return true;
            }
        };
        if value == expected || value.constant().is_some() && value.constant() == expected.constant() {
            return true;
        }
        if [value, expected].iter().any(|&it| self.virtuals.open(it).is_some()) {
            return false;
        }
        let (word, expected, failed) = (self.word(state, value), self.word(state, expected), self.failure(failed));
        let same = self.at.ins().icmp(IntCC::Equal, word, expected);
        self.require(same, failed);
        true
    }
}
