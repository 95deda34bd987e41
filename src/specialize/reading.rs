//! Specializing for people to read: all the holes that calls could reach are filled, and no run waits to repay it.

use super::Specializer;
use super::policy::OVERDRAFT;
use super::policy::ledger::Ticks;
use super::unit::{Specialized, is_root};
use crate::code::BlockRef;
use crate::gc::Word;
use crate::runtime::Runtime;

/// What the next hole may cost.
#[derive(Clone, Copy)]
pub(super) struct Terms {
    pub funds: Ticks,
}

/// While one exists, recursion stays a plain call, which reads better than a peeled loop, and unfolding is bounded
/// under any sharing.
pub struct Reader<'a> {
    pub runtime: &'a mut Runtime,
    specializer: &'a mut Specializer,
    /// The operations and holes written so far. All the units together get the budget of one.
    size: u32,
}

impl<'a> Reader<'a> {
    pub fn new(runtime: &'a mut Runtime, specializer: &'a mut Specializer) -> Reader<'a> {
        specializer.reading = Some(Terms { funds: Ticks::ZERO });
        Reader { runtime, specializer, size: 0 }
    }

    pub fn specialize(&mut self, closure: Word) {
        self.specializer.request(self.runtime, closure);
    }

    /// Gives a hole its body. Unless it `unfolds`, that only runs the code as it is.
    pub fn fill(&mut self, hole: BlockRef, unfolds: bool) {
        let Some(unit) = hole.unit().filter(|_| hole.body().is_none()).cloned() else { return };
        let unfolds = unfolds && self.size <= self.runtime.options.tuning.budget;
        let funds = if unfolds { OVERDRAFT * super::policy::SHARE } else { Ticks(i64::MIN / 2) };
        self.specializer.reading = Some(Terms { funds });
        let before = unit.size.get();
        self.specializer.fill(self.runtime, hole, false);
        self.size += unit.size.get().saturating_sub(before);
    }

    /// The value of a constant, unless it fails, has an effect or takes more steps than these.
    pub fn evaluate(&mut self, word: Word, steps: u32) -> Option<Word> {
        self.specializer.reading = Some(Terms { funds: OVERDRAFT });
        self.specializer.speculate(self.runtime, word, steps);
        Some(word.resolved()).filter(|value| !value.is_lazy())
    }

    /// The blocks that wait on the stack of a hole, and the one that it runs next.
    pub fn pending(hole: BlockRef) -> Vec<BlockRef> {
        hole.state().iter().flat_map(|state| &state.frames).map(|frame| frame.block).collect()
    }

    /// The code of the specialized closure that a block is part of.
    pub fn root_of(block: BlockRef) -> Option<BlockRef> {
        block.unit()?.root.get()
    }

    /// Whether a block of `root`'s own unit could not unfold `callee` only because that is newer.
    pub fn is_too_old(root: BlockRef, block: BlockRef, callee: BlockRef) -> bool {
        let serial = |block: BlockRef| block.unit().map(|unit| unit.serial);
        is_root(root) && serial(root) == serial(block) && serial(callee) > serial(block)
    }
}

impl Drop for Reader<'_> {
    fn drop(&mut self) {
        self.specializer.reading = None;
    }
}
