//! What machine code does for `--profile` and `--explain`. It changes no decision of the compiler.

use super::Translator;
use super::state::State;
use crate::code::{BlockRef, Tally};
use crate::native::abi::Cause;
use crate::native::backend::TRUSTED;
use cranelift_codegen::ir::InstBuilder;
use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::I64;
use std::cell::Cell;

impl Translator<'_, '_> {
    /// The block is among the sources.
    pub(super) fn tally(&mut self, block: BlockRef, counter: fn(&Tally) -> &Cell<u64>) {
        if self.job.probes.tallies {
            let counter = counter(block.feedback.tally.get_or_init(Box::default));
            let address = self.int(counter.as_ptr() as i64);
            let before = self.at.ins().load(I64, TRUSTED, address, 0);
            let after = self.at.ins().iadd_imm_s(before, 1);
            self.at.ins().store(TRUSTED, after, address, 0);
        }
    }

    /// At the start of a block, whose parameters are the registers.
    pub(super) fn poll_for_sample(&mut self, state: &State, block: BlockRef) {
        if self.job.probes.polls {
            let fueled = self.compare_with(IntCC::SignedGreaterThanOrEqual, state.fuel, state.owed);
            let poll = self.side_exit(state, Some((block, Cause::Poll)));
            self.require(fueled, poll);
        }
    }
}
