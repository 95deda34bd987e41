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
    ops: Vec<Op>,
    exit: Exit,
    cost: u32,
}

/// A block must be ended before any that it leads to, unless that one has its parameters already.
pub struct Builder {
    ended: Vec<Draft>,
    current: (BlockRef, Option<Reg>),
    ops: Vec<Op>,
    cost: u32,
    next_reg: u32,
    size: u32,
}

impl Builder {
    /// Starts on `entry`, with the registers below `first_free` taken.
    pub fn new(entry: BlockRef, first_free: Reg) -> Builder {
        Builder { ended: Vec::new(), current: (entry, None), ops: Vec::new(), cost: 0, next_reg: first_free.0, size: 0 }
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
        self.ops.is_empty() && self.current.0.role == Role::Inner && !self.current.0.has_params()
    }

    pub fn entry(&self) -> BlockRef {
        self.ended.first().map_or(self.current.0, |draft| draft.block)
    }

    /// Ends with the current block still a hole, if it has only been started to receive a result.
    pub fn leave_unwritten(&mut self) -> Option<(BlockRef, Reg)> {
        let (block, result) = self.current;
        result.filter(|_| self.ops.is_empty() && self.cost == 0).map(|result| (block, result))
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
        self.ops.len()
    }

    /// Takes back the operations after the first `keep`, which are all single allocations.
    pub fn take_allocs(&mut self, keep: usize) -> Vec<Alloc> {
        let alloc = |op| if let Op::Alloc(alloc) = op { alloc } else { unreachable!("{op:?} is no allocation") };
        self.ops.drain(keep..).map(alloc).collect()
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
        let unrolled = if block.is_specialized() { self.ops.len().saturating_sub(FREE_OPS) as u32 } else { 0 };
        let cost = (std::mem::take(&mut self.cost) + u32::from(branches)).max(unrolled);
        self.ended.push(Draft { block, result, ops: std::mem::take(&mut self.ops), exit, cost });
    }

    /// Gives each block its body. The entry stands for `weight` reductions of the source, and is credited with
    /// those that it no longer takes.
    pub fn finish(self, store: &mut Store, weight: u32) {
        store.registers = store.registers.max(self.next_reg as usize);
        let saved = weight.saturating_sub(self.ended.iter().map(|draft| draft.cost).sum());
        let mut live = Live { present: vec![false; self.next_reg as usize], added: Vec::new() };
        for (index, draft) in self.ended.into_iter().enumerate().rev() {
            let Draft { block, result, mut ops, mut exit, cost } = draft;
            live.before_exit(&mut exit);
            ops.reverse();
            ops.retain(|op| live.before_op(op));
            ops.reverse();
            block.rescue.get().iter().flat_map(|rescue| &rescue.params()[1..]).for_each(|&reg| live.add(reg));
            result.into_iter().for_each(|result| _ = live.remove(result));
            let params = live.drain();
            if block.has_params() {
                debug_assert!(params.iter().all(|reg| block.params().contains(reg)), "{block:?} reads {params:?}");
            } else {
                block.set_params(result.into_iter().chain(params).collect());
            }
            store.fill(block, Body { ops: ops.into(), exit, cost, saved: if index == 0 { saved } else { 0 } });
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

    fn drain(&mut self) -> Vec<Reg> {
        let mut regs = std::mem::take(&mut self.added);
        regs.retain(|&reg| self.remove(reg));
        regs.sort_unstable();
        regs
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
                    arm.fields = arm.fields.iter().copied().filter(|&(_, reg)| self.remove(reg)).collect();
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
