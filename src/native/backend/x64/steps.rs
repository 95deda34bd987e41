//! A function as a list of steps, each a few instructions of the processor, on values that have no registers yet.

use super::encode::{Arithmetic, Long, Opcode, Register, Shift};
use cranelift_codegen::entity::{EntitySet, SecondaryMap};
use cranelift_codegen::ir::condcodes::{FloatCC, IntCC};
use cranelift_codegen::ir::{Block, SigRef, Value};
use smallvec::SmallVec;
use std::ops::Range;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Input {
    Value(Value),
    /// The bits of an integer or a double.
    Constant(i64),
}

impl Input {
    pub fn value(self) -> Option<Value> {
        if let Input::Value(value) = self { Some(value) } else { None }
    }

    /// A constant that fits in an instruction.
    pub fn short(self) -> Option<i32> {
        if let Input::Constant(bits) = self { bits.try_into().ok() } else { None }
    }
}

/// `base + (index << scale) + offset`. The base, and the index if there is a scale, are the last inputs of the step.
#[derive(Clone, Copy, Debug)]
pub struct Address {
    pub scale: Option<u8>,
    pub offset: i32,
}

/// What a branch or a choice depends on. It takes the last inputs of the step.
#[derive(Clone, Copy, Debug)]
pub enum Test {
    Compare(IntCC),
    /// Compares the word at an address with the input before that.
    CompareLoaded(IntCC, Address),
    /// Whether the four bytes at an address are this number, or are not.
    CompareHalf(IntCC, Address, i32),
    CompareDoubles(FloatCC),
    /// Whether two words have a bit in common.
    Overlap,
    /// Whether the step before has overflowed.
    Overflow,
}

#[derive(Clone, Copy, Debug)]
pub enum Callee {
    Itself,
    /// At the last input.
    At(SigRef),
}

#[derive(Clone, Copy, Debug)]
pub enum Action {
    /// Into a register of either kind.
    Copy,
    Read(Register),
    /// Makes the address the heap pointer.
    Pin(Address),
    /// `LEA`, or a load.
    Load(Opcode, Address),
    Store(Address),
    StoreByte(Address),
    Arithmetic(Arithmetic),
    Multiply,
    Shift(Shift),
    Long {
        kind: Long,
        is_wide: bool,
        result: Register,
    },
    /// The first input if the test holds, and else the second.
    Choose(Test),
    OnDoubles(Opcode),
    /// The same, on the bits of a double and a constant.
    Mask(Opcode),
    /// An operation on one double, and its immediate.
    OnDouble(Opcode, Option<u8>),
    ToDouble,
    Truncate,
    Call(Callee),
    TailCall(Callee),
    Return,
    /// These three start with the arguments of their edges. A table has its default first.
    Jump,
    Branch(Test),
    Table,
}

#[derive(Debug)]
pub struct Step {
    pub action: Action,
    pub inputs: Range<usize>,
    pub results: [Option<Value>; 2],
}

/// Where a value had best be computed, so that it need not be moved later.
#[derive(Clone, Copy, Default)]
pub enum Hint {
    #[default]
    None,
    In(Register),
    Like(Value),
}

/// A block. Its number is its place in the code.
pub struct Stretch {
    pub block: Block,
    pub steps: Range<usize>,
    pub successors: SmallVec<[usize; 2]>,
}

/// Steps and inputs are listed from the end of the code to its start.
#[derive(Default)]
pub struct Steps {
    pub stretches: Vec<Stretch>,
    pub steps: Vec<Step>,
    pub inputs: Vec<Input>,
    /// The values that are an input of some step.
    pub needed: EntitySet<Value>,
    pub hints: SecondaryMap<Value, Hint>,
}
