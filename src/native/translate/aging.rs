//! `Later` on a cell that has been aged by this very step, or that is young and has been sampled.

use super::Translator;
use super::state::{State, Val};
use crate::code::{Block, Feedback};
use crate::gc::{Header, Kind, Word};
use crate::native::abi::Type;
use crate::native::backend::TRUSTED;
use crate::runtime::cell::{self, slot};
use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::I64;
use cranelift_codegen::ir::{self, BlockArg, InstBuilder, Value};
use std::mem::offset_of;

const SHORTCUT: i32 = (offset_of!(Block, feedback) + offset_of!(Feedback, shortcut)) as i32;

impl Translator<'_, '_> {
    /// Gives the paths that have the next cell, and goes on where neither case holds.
    pub(super) fn later(&mut self, state: &mut State, args: [Val; 2]) -> Vec<(ir::Block, State, Val)> {
        let [behavior, step] = args.map(|arg| self.word(state, arg));
        self.commit_heap(state);
        let thunk = self.check_heap(state);
        let (blocks, other) = (&self.job.surroundings.stubs.aging, self.cold_block());
        let (cell_header, value_header) = (blocks.cell_header, blocks.value.header());
        let (behavior, header) = self.boxed(behavior, other);
        let is_cell = self.compare_with(IntCC::Equal, header, cell_header.bits() as i64);
        self.require(is_cell, other);
        let known = self.slot(behavior, Word::BOX_TAG, slot(cell::STEP));
        let differs = self.at.ins().icmp(IntCC::NotEqual, known, step);
        let remembered = self.new_block();
        self.require(differs, remembered);

        let is_new = self.compare_with(IntCC::Equal, known, cell::NOTHING.bits() as i64);
        self.require(is_new, other);
        // An old cell needs the write barrier.
        let young_start = self.job.surroundings.young_start as i64;
        let is_young = self.compare_with(IntCC::UnsignedGreaterThanOrEqual, behavior, young_start);
        self.require(is_young, other);
        let is_indirect = self.tag_differs(step, Word::CON_TAG);
        self.forbid(is_indirect, other);
        let function = self.slot(behavior, Word::BOX_TAG, slot(cell::FUNCTION));
        let mut fresh = state.clone();
        fresh.heap = Some(self.transition(function, step, thunk, other));
        let step_header = self.header(step, Word::CON_TAG);
        let last = self.past_slots(step, step_header);
        let end = Val::Word(self.at.ins().load(I64, TRUSTED, last, -(Word::CON_TAG as i32)), Type::Evaluated);
        let (thunk, nothing) = (Val::Word(thunk, Type::Any), Val::Immediate(cell::NOTHING));
        let value = self.allocate(&mut fresh, value_header, &[thunk, end]);
        let next = self.allocate(&mut fresh, cell_header, &[thunk, end, value, nothing, nothing]);
        for (index, word) in [(cell::STEP, step), (cell::NEXT, self.word(&mut fresh, next))] {
            self.at.ins().store(TRUSTED, word, behavior, 8 + 8 * slot(index) as i32 - Word::BOX_TAG as i32);
        }
        let made = (self.here(), fresh, next);

        self.switch_to(remembered);
        let next = Val::Word(self.slot(behavior, Word::BOX_TAG, slot(cell::NEXT)), Type::Evaluated);
        let paths = vec![made, (self.here(), state.clone(), next)];
        self.switch_to(other);
        paths
    }

    /// Goes on if a word has been evaluated to a closure or a boxed number, and gives that and its header.
    fn boxed(&mut self, word: Value, otherwise: ir::Block) -> (Value, Value) {
        let value = self.peek(word, otherwise);
        let differs = self.tag_differs(value, Word::BOX_TAG);
        self.forbid(differs, otherwise);
        (value, self.header(value, Word::BOX_TAG))
    }

    /// An address, moved on by as many words as a header has slots.
    fn past_slots(&mut self, address: Value, header: Value) -> Value {
        let shifted = self.at.ins().ushr_imm_s(header, Header::SLOTS_SHIFT as i64 - 3);
        let bytes = self.at.ins().band_imm_s(shifted, 8 * Header::MAX_SLOTS as i64);
        self.at.ins().iadd(address, bytes)
    }

    /// Writes at `thunk` the transition of a function, which captures what that does and the step. Gives its end.
    fn transition(&mut self, function: Value, step: Value, thunk: Value, otherwise: ir::Block) -> Value {
        let (function, header) = self.boxed(function, otherwise);
        let kind = self.at.ins().band_imm_s(header, Header::KIND_MASK as i64);
        let is_closure = self.compare_with(IntCC::Equal, kind, Kind::Closure as i64);
        self.require(is_closure, otherwise);
        let code = self.block_of(header);
        let thunk_header = self.at.ins().load(I64, TRUSTED, code, SHORTCUT);
        self.require(thunk_header, otherwise);
        // The closure has its count of calls first, so each capture moves down a word. The count lands on the header.
        let (last, distance) = (self.past_slots(thunk, header), self.at.ins().isub(function, thunk));
        let (copying, copied) = (self.new_block(), self.new_block());
        self.jump_with(copying, &[thunk]);
        self.switch_to(copying);
        let place = self.add_param(copying, I64);
        let source = self.at.ins().iadd(place, distance);
        let part = self.at.ins().load(I64, TRUSTED, source, 8 - Word::BOX_TAG as i32);
        self.at.ins().store(TRUSTED, part, place, 0);
        let next = self.at.ins().iadd_imm_s(place, 8);
        let has_more = self.at.ins().icmp(IntCC::UnsignedLessThan, next, last);
        self.at.ins().brif(has_more, copying, &[BlockArg::Value(next)], copied, &[]);
        self.switch_to(copied);
        self.at.ins().store(TRUSTED, thunk_header, thunk, 0);
        self.at.ins().store(TRUSTED, step, last, 0);
        self.at.ins().iadd_imm_s(last, 8)
    }
}
