//! The instructions.

use super::block::BlockRef;
use super::feedback::Feedback;
use super::feedback::Seen;
use crate::gc::{Header, Storage, Tag, Word};
use crate::lang::core::{Span, index_type};
use crate::lang::prim::Prim;
use std::cell::Cell;
use std::rc::Rc;

index_type!(/** A register. Each function numbers its own, and all share one register file. */ Reg);

impl Reg {
    pub fn word(self) -> Word {
        Word::placeholder(self.0)
    }
}

/// A register or a constant. The collector updates constants in place, and an operand never moves.
#[derive(Clone)]
#[repr(transparent)]
pub struct Operand(pub Cell<Word>);

impl Operand {
    #[inline]
    pub fn word(&self) -> Word {
        self.0.get()
    }

    #[inline]
    pub fn reg(&self) -> Option<Reg> {
        self.word().as_placeholder().map(Reg)
    }
}

impl From<Word> for Operand {
    fn from(word: Word) -> Operand {
        Operand(Cell::new(word))
    }
}

/// Makes a constructor, closure, thunk or black hole. The header says which, and names its code.
#[derive(Debug)]
pub struct Alloc {
    pub dst: Reg,
    pub header: Header,
    pub parts: Box<[Operand]>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Access {
    /// Makes an array. The first operand is its length, the second the site to blame or 0, and the third fills it.
    New,
    /// Gives the element of an array at an index, unevaluated.
    Load,
    /// The same for an array that no longer changes.
    Index,
    /// Makes the third operand that element. It is the last operation of its block, which ends in `Goto`.
    Store,
}

#[derive(Debug)]
pub enum Op {
    Alloc(Alloc),
    /// Allocations that may refer to each other.
    Knot(Box<[Alloc]>),
    /// Any primitive but a comparison, on values. One of a single operand has it twice.
    Prim {
        dst: Reg,
        prim: Prim,
        args: [Operand; 2],
        span: Span,
        seen: Seen,
    },
    Access {
        dst: Reg,
        access: Access,
        storage: Storage,
        args: [Operand; 3],
        span: Span,
    },
    Move {
        dst: Reg,
        value: Operand,
    },
    /// Gives a black hole its value.
    Update {
        thunk: Operand,
        value: Operand,
    },
}

#[derive(Clone, Debug)]
pub struct Arm {
    pub tag: Tag,
    /// The fields that the block reads, and where it wants them.
    pub fields: Box<[(usize, Reg)]>,
    pub block: BlockRef,
}

impl Arm {
    /// A branch with more arms than this has them in the order of their tags.
    pub const FEW: usize = 12;

    #[inline(always)]
    pub fn find(arms: &[Arm], tag: Option<Tag>) -> Option<&Arm> {
        let tag = tag?;
        if arms.len() <= Arm::FEW {
            return arms.iter().find(|arm| arm.tag == tag);
        }
        arms.binary_search_by_key(&tag.0, |arm| arm.tag.0).ok().map(|at| &arms[at])
    }
}

/// One step of a guard: what the value in a register must be.
#[derive(Debug)]
pub struct Check {
    pub reg: Reg,
    pub expect: Expect,
}

#[derive(Debug)]
pub enum Expect {
    /// Its fields go to these registers, which are free.
    Constructor(Tag, Box<[Reg]>),
    /// Weak: if the object dies, nothing passes.
    Constant(Operand),
    Same(Reg),
    /// Anything that is evaluated.
    Value,
    /// A thunk of this code that has not been entered. Its captures go to these registers, which are free.
    Thunk(BlockRef, Box<[Reg]>),
}

impl Check {
    #[inline]
    pub fn run(&self, registers: &mut [Word], feedback: &Feedback) -> bool {
        let value = feedback.note_evaluated(registers[self.reg.index()]);
        registers[self.reg.index()] = value;
        let parts = match &self.expect {
            Expect::Constructor(tag, fields) if value.tag() == Some(*tag) => fields,
            Expect::Thunk(code, captures) if value.is_lazy() && value.header().unflagged() == code.header() => captures,
            Expect::Constructor(..) | Expect::Thunk(..) => return false,
            Expect::Constant(constant) => return value == constant.word().resolved(),
            Expect::Same(other) => return value == registers[other.index()],
            Expect::Value => return !value.is_lazy(),
        };
        parts.iter().enumerate().for_each(|(index, reg)| registers[reg.index()] = value.slot(index));
        true
    }

    /// Whether it stands for the evaluation of its value, which is no reduction.
    pub fn evaluates(&self) -> bool {
        matches!(self.expect, Expect::Value | Expect::Thunk(..))
    }

    pub fn code(&self) -> Option<BlockRef> {
        if let Expect::Thunk(code, _) = self.expect { Some(code) } else { None }
    }

    pub fn constant(&self) -> Option<&Operand> {
        if let Expect::Constant(constant) = &self.expect { Some(constant) } else { None }
    }
}

/// Where there is a `then`, it gets the result in its first parameter, and its other parameters are kept for it.
/// With none, the result is returned.
#[derive(Debug)]
pub enum Exit {
    /// Returns a value.
    Return(Operand),
    Eval {
        value: Operand,
        then: Option<BlockRef>,
    },
    /// Applies a value to any number of arguments.
    Call {
        callee: Operand,
        args: Box<[Operand]>,
        then: Option<BlockRef>,
        span: Span,
    },
    /// Runs a block on one argument for each of its parameters. All loops go through this or `Call`.
    Invoke {
        block: BlockRef,
        args: Box<[Operand]>,
        then: Option<BlockRef>,
    },
    /// Goes on with the registers as they are.
    Goto(BlockRef),
    /// Compares two values, which for two of one constructor is a call.
    Compare {
        prim: Prim,
        args: [Operand; 2],
        then: Option<BlockRef>,
        span: Span,
    },
    /// Branches on a value.
    Switch {
        subject: Operand,
        arms: Box<[Arm]>,
        default: Option<BlockRef>,
        span: Span,
    },
    /// A guard. It evaluates nothing, and `miss` is right for any value, so a check may always fail.
    Match {
        checks: Box<[Check]>,
        hit: Cell<BlockRef>,
        miss: Cell<BlockRef>,
    },
    Fail {
        message: Rc<str>,
        span: Span,
    },
}

impl Op {
    pub fn is_effect(&self) -> bool {
        match self {
            Op::Prim { prim, .. } => prim.is_effect(),
            Op::Access { access, .. } => *access != Access::Index,
            _ => self.allocs().iter().any(|alloc| alloc.header.is_array()),
        }
    }

    pub fn allocs(&self) -> &[Alloc] {
        match self {
            Op::Alloc(alloc) => std::slice::from_ref(alloc),
            Op::Knot(allocs) => allocs,
            _ => &[],
        }
    }

    pub fn for_each_operand(&self, mut visit: impl FnMut(&Operand)) {
        match self {
            Op::Alloc(_) | Op::Knot(_) => self.allocs().iter().flat_map(|alloc| &alloc.parts).for_each(visit),
            Op::Prim { args, .. } => args.iter().for_each(visit),
            Op::Access { args, .. } => args.iter().for_each(visit),
            Op::Move { value, .. } => visit(value),
            Op::Update { thunk, value } => [thunk, value].into_iter().for_each(visit),
        }
    }
}

impl Exit {
    pub fn for_each_operand(&self, mut visit: impl FnMut(&Operand)) {
        match self {
            Exit::Return(value) | Exit::Eval { value, .. } | Exit::Switch { subject: value, .. } => visit(value),
            Exit::Call { callee, args, .. } => [callee].into_iter().chain(args).for_each(visit),
            Exit::Invoke { args, .. } => args.iter().for_each(visit),
            Exit::Compare { args, .. } => args.iter().for_each(visit),
            Exit::Match { checks, .. } => checks.iter().filter_map(Check::constant).for_each(visit),
            Exit::Goto(_) | Exit::Fail { .. } => {}
        }
    }

    pub fn then(&self) -> Option<BlockRef> {
        match *self {
            Exit::Eval { then, .. } | Exit::Call { then, .. } | Exit::Invoke { then, .. } => then,
            Exit::Compare { then, .. } => then,
            _ => None,
        }
    }

    pub fn for_each_block(&self, mut visit: impl FnMut(BlockRef)) {
        match self {
            Exit::Invoke { block, .. } | Exit::Goto(block) => visit(*block),
            Exit::Match { hit, miss, .. } => [hit.get(), miss.get()].into_iter().for_each(&mut visit),
            Exit::Switch { arms, default, .. } => arms.iter().map(|arm| arm.block).chain(*default).for_each(&mut visit),
            _ => {}
        }
        self.then().into_iter().for_each(visit);
    }
}
