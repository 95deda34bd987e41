//! Writes blocks forwards, then works backwards to find what is live in each and to drop unused allocations.

use super::block::{BlockRef, Body, Role, Store};
use super::feedback::Seen;
use super::op::{Alloc, Arm, Exit, Expect, Op, Operand, Reg};
use crate::gc::{Header, Word};
use crate::lang::core::Span;
use crate::lang::prim::Prim;

/// A specialized block counts at least one reduction for each operation past this many.
const FREE_OPS: usize = 64;

struct Draft {
    block: BlockRef,
    /// Where a `Then` receives its result.
    result: Option<Reg>,
    /// Where its operations start among those of all.
    first_op: usize,
    exit: Exit,
    cost: u32,
}

/// A block must be ended before any that it leads to, unless that one has its parameters already.
pub struct Builder {
    ended: Vec<Draft>,
    current: (BlockRef, Option<Reg>),
    ops: Vec<Op>,
    /// Where those of the current block start.
    first_op: usize,
    cost: u32,
    next_reg: u32,
    size: u32,
}

impl Builder {
    /// Starts on `entry`, with the registers below `first_free` taken.
    pub fn new(entry: BlockRef, first_free: Reg) -> Builder {
        let (ended, ops) = (Vec::new(), Vec::new());
        Builder { ended, current: (entry, None), ops, first_op: 0, cost: 0, next_reg: first_free.0, size: 0 }
    }

    pub fn fresh(&mut self) -> Reg {
        self.next_reg += 1;
        Reg(self.next_reg - 1)
    }

    /// What `fresh` would give.
    pub fn next_reg(&self) -> Reg {
        Reg(self.next_reg)
    }

    pub fn start(&mut self, block: BlockRef, result: Option<Reg>) {
        debug_assert_eq!(result.is_some(), block.role == Role::Then);
        self.current = (block, result);
    }

    pub fn current(&self) -> BlockRef {
        self.current.0
    }

    /// Whether the current block is an inner one of which nothing has been fixed yet.
    pub fn is_blank(&self) -> bool {
        self.pending_ops() == 0 && self.current.0.role == Role::Inner && !self.current.0.has_params()
    }

    pub fn entry(&self) -> BlockRef {
        self.ended.first().map_or(self.current.0, |draft| draft.block)
    }

    /// Ends with the current block still a hole, if it has only been started to receive a result.
    pub fn leave_unwritten(&mut self) -> Option<(BlockRef, Reg)> {
        let (block, result) = self.current;
        result.filter(|_| self.pending_ops() == 0 && self.cost == 0).map(|result| (block, result))
    }

    /// Makes the current block count as a call entered.
    pub fn count_call(&mut self) {
        self.cost += 1;
    }

    pub fn push(&mut self, op: Op) {
        self.cost += u32::from(matches!(op, Op::Prim { .. } | Op::Access { .. }));
        self.size += 1;
        self.ops.push(op);
    }

    pub fn alloc(&mut self, header: Header, parts: impl IntoIterator<Item = Word>) -> Reg {
        let dst = self.fresh();
        self.push(Op::Alloc(Alloc { dst, header, parts: parts.into_iter().map(Operand::from).collect() }));
        dst
    }

    pub fn prim(&mut self, prim: Prim, args: [Word; 2], span: Span) -> Reg {
        let dst = self.fresh();
        self.push(Op::Prim { dst, prim, args: args.map(Operand::from), span, seen: Seen::default() });
        dst
    }

    /// How many operations and exits have been written.
    pub fn size(&self) -> u32 {
        self.size
    }

    /// How many operations the current block has so far.
    pub fn pending_ops(&self) -> usize {
        self.ops.len() - self.first_op
    }

    /// Takes back the operations after the first `keep`, which are all single allocations.
    pub fn take_allocs(&mut self, keep: usize) -> Vec<Alloc> {
        let alloc = |op| if let Op::Alloc(alloc) = op { alloc } else { unreachable!("{op:?} is no allocation") };
        self.ops.drain(self.first_op + keep..).map(alloc).collect()
    }

    pub fn end(&mut self, mut exit: Exit) {
        self.size += 1;
        if let Exit::Switch { arms, .. } = &mut exit
            && arms.len() > Arm::FEW
        {
            arms.sort_by_key(|arm| arm.tag.0);
        }
        let branches = match &exit {
            Exit::Match { checks, .. } => !checks[0].evaluates(),
            exit => matches!(exit, Exit::Switch { .. } | Exit::Compare { .. }),
        };
        let (block, result) = self.current;
        // A loop that only allocates must still come to `max_steps`, however far it is unrolled.
        let unrolled = if block.is_specialized() { self.pending_ops().saturating_sub(FREE_OPS) as u32 } else { 0 };
        let cost = (std::mem::take(&mut self.cost) + u32::from(branches)).max(unrolled);
        let first_op = std::mem::replace(&mut self.first_op, self.ops.len());
        self.ended.push(Draft { block, result, first_op, exit, cost });
    }

    /// Gives each block its body. The entry stands for `weight` reductions of the source, and is credited with
    /// those that it no longer takes.
    pub fn finish(&mut self, store: &mut Store, weight: u32) {
        store.registers = store.registers.max(self.next_reg as usize);
        let saved = weight.saturating_sub(self.ended.iter().map(|draft| draft.cost).sum());
        let mut live = Live { present: vec![false; self.next_reg as usize], added: Vec::with_capacity(16) };
        self.ops.truncate(self.first_op);
        while let Some(Draft { block, result, first_op, mut exit, cost }) = self.ended.pop() {
            live.before_exit(&mut exit);
            let mut ops = Vec::with_capacity(self.ops.len() - first_op);
            if self.ops.len() > first_op {
                ops.extend(self.ops.drain(first_op..).rev().filter(|op| live.before_op(op)));
                ops.reverse();
            }
            block.rescue.get().iter().for_each(|rescue| rescue.params()[1..].iter().for_each(|&reg| live.add(reg)));
            result.into_iter().for_each(|result| _ = live.remove(result));
            live.empty_into(|params| {
                if block.has_params() {
                    debug_assert!(params.iter().all(|reg| block.params().contains(reg)), "{block:?} reads {params:?}");
                } else {
                    params.sort_unstable();
                    block.set_params([result.as_slice(), params].concat().into());
                }
            });
            let saved = if self.ended.is_empty() { saved } else { 0 };
            store.fill(block, Body { ops: ops.into(), exit, cost, saved });
        }
    }
}

/// A set of registers.
struct Live {
    present: Vec<bool>,
    added: Vec<Reg>,
}

impl Live {
    fn add(&mut self, reg: Reg) {
        if !std::mem::replace(&mut self.present[reg.index()], true) {
            self.added.push(reg);
        }
    }

    fn read(&mut self, operand: &Operand) {
        operand.reg().into_iter().for_each(|reg| self.add(reg));
    }

    fn remove(&mut self, reg: Reg) -> bool {
        std::mem::take(&mut self.present[reg.index()])
    }

    fn empty_into(&mut self, take: impl FnOnce(&mut [Reg])) {
        self.added.retain(|reg| std::mem::take(&mut self.present[reg.index()]));
        take(&mut self.added);
        self.added.clear();
    }

    fn before_exit(&mut self, exit: &mut Exit) {
        match exit {
            Exit::Goto(block) => block.params().iter().for_each(|&reg| self.add(reg)),
            Exit::Match { checks, hit, miss } => {
                hit.get().params().iter().chain(miss.get().params()).for_each(|&reg| self.add(reg));
                for check in checks.iter().rev() {
                    match &check.expect {
                        Expect::Constructor(_, parts) | Expect::Thunk(_, parts) => {
                            parts.iter().for_each(|&reg| _ = self.remove(reg))
                        }
                        Expect::Same(other) => self.add(*other),
                        Expect::Constant(_) | Expect::Value => {}
                    }
                    self.add(check.reg);
                }
            }
            Exit::Switch { arms, default, .. } => {
                default.iter().flat_map(|block| block.params()).for_each(|&reg| self.add(reg));
                for arm in arms {
                    arm.block.params().iter().for_each(|&reg| self.add(reg));
                    let mut fields = std::mem::take(&mut arm.fields).into_vec();
                    fields.retain(|&(_, reg)| self.remove(reg));
                    arm.fields = fields.into();
                }
            }
            _ => exit.then().iter().flat_map(|then| &then.params()[1..]).for_each(|&reg| self.add(reg)),
        }
        exit.for_each_operand(|operand| self.read(operand));
    }

    /// Says whether the operation is needed.
    fn before_op(&mut self, op: &Op) -> bool {
        let needed = match op {
            Op::Alloc(_) | Op::Knot(_) => op.allocs().iter().any(|alloc| self.present[alloc.dst.index()]),
            Op::Move { dst, .. } | Op::Prim { dst, prim: Prim::Kind, .. } => self.remove(*dst),
            // Any other primitive may fail, even if its result is unused.
            Op::Prim { dst, .. } | Op::Access { dst, .. } => self.remove(*dst) | true,
            Op::Update { .. } => true,
        };
        if needed {
            op.for_each_operand(|operand| self.read(operand));
            op.allocs().iter().for_each(|alloc| _ = self.remove(alloc.dst));
        }
        needed
    }
}
