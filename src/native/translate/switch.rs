//! Branches on a constructor: by tests in the order of their heat, or through a table.

use super::Translator;
use super::state::{State, Val};
use crate::code::{Arm, BlockRef};
use crate::gc::{Header, Word};
use crate::native::abi::Cause;
use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::{I32, I64};
use cranelift_codegen::ir::{self, InstBuilder, JumpTableData};
use std::cmp::Reverse;

/// A table has at most this many entries for each arm.
pub const SPARSENESS: usize = 16;

/// A function cannot hold more arms than this in the usual way. Among literals, up to so many are found by halves, since
/// processors predict those branches better than a computed jump.
pub const MANY_ARMS: usize = 256;

/// Each arm, with the code that it starts in.
type Taken<'a> = Vec<(&'a Arm, ir::Block)>;

impl Translator<'_, '_> {
    pub(super) fn switch(&mut self, mut state: State, subject: Val, arms: &[Arm], default: Option<BlockRef>) {
        let word = self.word(&mut state, subject);
        if let Some(arm) = Arm::find(arms, state.facts.constructor_of(word)) {
            return self.take_arm(state, word, arm);
        }
        // An arm that has never run needs a test only to keep its values from the default.
        let default = default.filter(|&block| self.is_warm(block));
        let mut arms: Vec<_> = arms.iter().filter(|arm| default.is_some() || self.is_warm(arm.block)).collect();
        arms.sort_by_key(|arm| Reverse(arm.block.runs.get()));
        let unmatched = self.new_block();
        let taken = self.look_up(word, &arms, unmatched).unwrap_or_else(|| self.test_each(word, &arms, unmatched));
        let is_table = taken.len() > MANY_ARMS;
        for (arm, code) in taken {
            self.switch_to(code);
            let mut state = state.clone();
            state.facts.note_constructor(word, arm.tag);
            let take = |this: &mut Self, state| this.take_arm(state, word, arm);
            if is_table { self.as_arm_of_table(state, arm.block, take) } else { take(self, state) }
        }
        self.switch_to(unmatched);
        if let Some(default) = default {
            return self.go_to(state, default, false);
        }
        self.at.func.layout.set_cold(unmatched);
        let exit = if state.trial.is_some() { self.misguess(&state) } else { self.restart(&state, Cause::Cold) };
        self.at.ins().jump(exit, &[]);
    }

    fn take_arm(&mut self, mut state: State, word: ir::Value, arm: &Arm) {
        for &(index, reg) in &arm.fields {
            let field = self.field(&mut state, word, index);
            state.set(reg, field);
        }
        self.go_to(state, arm.block, false);
    }

    fn look_up<'a>(&mut self, word: ir::Value, arms: &[&'a Arm], unmatched: ir::Block) -> Option<Taken<'a>> {
        let tags = || arms.iter().map(|arm| arm.tag.0);
        let (least, most) = tags().min().zip(tags().max()).filter(|_| arms.len() > Arm::FEW)?;
        let size = Some((most - least) as usize + 1).filter(|&size| size <= SPARSENESS * arms.len())?;
        let (differs, found) = (self.tag_differs(word, Word::CON_TAG), self.new_block());
        let plain = self.branch(differs);
        let header = self.header(word, Word::CON_TAG);
        let tag = self.at.ins().ushr_imm_s(header, Header::PAYLOAD_SHIFT as i64);
        self.jump_with(found, &[tag]);
        self.switch_to(plain);
        let differs = self.byte_differs(word, Word::NULLARY_BYTE);
        self.forbid(differs, unmatched);
        let tag = self.at.ins().ushr_imm_s(word, Word::PAYLOAD_SHIFT as i64);
        self.jump_with(found, &[tag]);
        self.switch_to(found);
        let tag = self.add_param(found, I64);
        let offset = self.at.ins().iadd_imm_s(tag, -i64::from(least));
        let taken = Vec::from_iter(arms.iter().map(|&arm| (arm, self.new_block())));
        let mut targets = vec![unmatched; size];
        taken.iter().for_each(|(arm, code)| targets[(arm.tag.0 - least) as usize] = *code);
        self.jump_through_table(offset, &targets, unmatched);
        Some(taken)
    }

    /// Goes to the target at the low half of `index`, if there is one.
    pub(super) fn jump_through_table(&mut self, index: ir::Value, targets: &[ir::Block], otherwise: ir::Block) {
        let index = self.at.ins().ireduce(I32, index);
        let mut call = |&target: &ir::Block| self.at.func.dfg.block_call(target, &[]);
        let table = JumpTableData::new(call(&otherwise), &Vec::from_iter(targets.iter().map(call)));
        let table = self.at.func.create_jump_table(table);
        self.at.ins().br_table(index, table);
    }

    /// The hottest arm comes first.
    fn test_each<'a>(&mut self, word: ir::Value, arms: &[&'a Arm], unmatched: ir::Block) -> Taken<'a> {
        let constructors = &self.job.surroundings.core.constructors;
        let (mut plain, mut compound): (Vec<&Arm>, Vec<&Arm>) =
            arms.iter().partition(|arm| constructors[arm.tag.0 as usize].arity == 0);
        let hottest = |arms: &[&Arm]| arms.first().map(|arm| arm.block.runs.get());
        let late = if hottest(&plain) > hottest(&compound) { Vec::new() } else { std::mem::take(&mut plain) };
        let mut taken = Vec::new();
        self.test_plain(word, &plain, &mut taken);
        if !compound.is_empty() {
            let (differs, other) = (self.tag_differs(word, Word::CON_TAG), self.new_block());
            self.forbid(differs, other);
            let mark = self.mark_of(word);
            for arm in compound.drain(..) {
                taken.push((arm, self.branch_if_equal(mark, self.mark(arm.tag))));
            }
            self.at.ins().jump(unmatched, &[]);
            self.switch_to(other);
        }
        self.test_plain(word, &late, &mut taken);
        self.at.ins().jump(unmatched, &[]);
        taken
    }

    fn test_plain<'a>(&mut self, word: ir::Value, arms: &[&'a Arm], taken: &mut Taken<'a>) {
        for &arm in arms {
            taken.push((arm, self.branch_if_equal(word, Word::nullary(arm.tag).bits() as i64)));
        }
    }

    /// Goes on if they differ, and gives the block for the other case, which is the likelier.
    fn branch_if_equal(&mut self, value: ir::Value, constant: i64) -> ir::Block {
        let (differs, other, equal) =
            (self.compare_with(IntCC::NotEqual, value, constant), self.new_block(), self.new_block());
        self.at.ins().brif(differs, other, &[], equal, &[]);
        self.switch_to(other);
        equal
    }
}
