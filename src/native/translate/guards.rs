//! The specializer's guards on the shape of a value.

use super::Translator;
use super::state::{State, Val};
use crate::code::{BlockRef, Check, Expect};
use crate::gc::Word;
use crate::native::abi::Type;
use cranelift_codegen::ir::InstBuilder;
use cranelift_codegen::ir::condcodes::IntCC;

impl Translator<'_, '_> {
    /// An indirection fails a check here. That is rare, since the specializer writes none, and costs only time.
    pub(super) fn guard_shape(&mut self, mut state: State, checks: &[Check], hit: BlockRef, miss: BlockRef) {
        let subject = state.get(checks[0].reg);
        self.word(&mut state, subject);
        let (mut passing, failed) = (state.clone(), self.new_block());
        for Check { reg, expect } in checks {
            let value = passing.get(*reg);
            let word = self.word(&mut passing, value);
            let expected = match expect {
                Expect::Constant(constant) => self.constant(constant),
                Expect::Same(other) => passing.get(*other),
                Expect::Constructor(tag, fields) => {
                    let differs = self.tag_differs(word, Word::CON_TAG);
                    self.forbid(differs, failed);
                    let found = self.mark_of(word);
                    let same = self.compare_with(IntCC::Equal, found, self.mark(*tag));
                    self.require(same, failed);
                    passing.set(*reg, Val::Word(word, Type::Evaluated));
                    let is_read =
                        |field| hit.params().contains(field) || checks.iter().any(|check| check.reg == *field);
                    for (index, &field) in fields.iter().enumerate().filter(|field| is_read(field.1)) {
                        passing.set(field, Val::Word(self.slot(word, Word::CON_TAG, index), Type::Any));
                    }
                    continue;
                }
            };
            let expected = self.word(&mut passing, expected);
            let same = self.at.ins().icmp(IntCC::Equal, word, expected);
            self.require(same, failed);
        }
        self.go_to(passing, hit, false);
        self.switch_to(failed);
        self.go_to(state, miss, false);
    }
}
