//! What *cheap eagerness* may compute before it is needed: a short stretch of code with no effect and no long step.
//!
//! Machine code, the code that like arms share and the machine as it catches up each run such a thunk in their own way.
//! Each gives up where a value is lazy or an operation would fail, so only the time taken can differ.

use super::{Access, Body, Op};

/// What is left of the blocks and operations that one thunk may have.
#[derive(Clone, Copy)]
pub struct CheapRoom(u32);

impl CheapRoom {
    pub const WHOLE: CheapRoom = CheapRoom(40);

    /// Takes a block out of it, if that is harmless and fits.
    pub fn admit(&mut self, body: &Body) -> Option<()> {
        self.0 = self.0.checked_sub(1 + body.ops.len() as u32)?;
        body.ops.iter().all(is_harmless).then_some(())
    }
}

fn is_harmless(op: &Op) -> bool {
    match op {
        Op::Prim { prim, .. } => prim.is_quick(),
        Op::Access { access, .. } => *access == Access::Index,
        Op::Alloc(_) | Op::Move { .. } => !op.is_effect(),
        Op::Knot(_) | Op::Update { .. } => false,
    }
}
