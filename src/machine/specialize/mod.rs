//! The specializer.

use super::Machine;
use crate::code::BlockRef;
use crate::gc::{Collector, Word};

#[derive(Default)]
pub struct Ledger;

impl Ledger {
    pub fn credit(&mut self, _block: BlockRef, _saved: u32) {}
}

#[derive(Default)]
pub struct Specializer;

impl Specializer {
    pub fn forget(&mut self) {}
    pub fn sweep(&mut self, _collector: &Collector, _mark: u64) {}
    pub fn trace_young(&mut self, _collector: &mut Collector) {}
    pub fn bytes(&self) -> usize {
        0
    }
}

impl Machine {
    /// Gives a hole its body. Never collects, fails or changes a register.
    pub fn fill(&mut self, _hole: BlockRef) {}

    /// Decides whether to specialize a closure whose calls have reached the patience of its code.
    pub fn review(&mut self, closure: Word, _calls: i64) {
        super::code_of(closure).patience.set(i64::MAX);
    }

    pub fn specialize_on_request(&mut self, _closure: Word) {}

    pub fn sample(&mut self, block: BlockRef) -> BlockRef {
        block
    }

    pub fn next_sample(&self) -> u64 {
        u64::MAX
    }
}
