//! What each register is for. Machine code saves none for its caller.

use super::encode::Register;
use cranelift_codegen::ir::AbiParam;
use cranelift_codegen::isa::CallConv;

/// These hold no value from one step to the next.
pub const SCRATCH: Register = Register(11);
pub const DOUBLE_SCRATCH: Register = Register::xmm(15);
/// The address of the context. Blocks and entries mostly lie within an offset of it too.
pub const BASE: Register = Register(14);
pub const PINNED: Register = Register(15);
/// The address that a call goes to.
pub const TARGET: Register = Register(12);
/// The stack pointer, during a call of Rust.
pub const UNALIGNED_STACK: Register = Register::RBP;
pub const SAVED_FOR_HOST: [Register; 6] = [Register::RBX, Register::RBP, TARGET, Register(13), BASE, PINNED];

const FUEL: Register = Register::RBX;
const ARGUMENTS: [Register; 6] = [FUEL, Register::RDI, Register::RSI, Register(8), Register(9), Register(10)];
const RESULTS: [Register; 2] = [Register::RAX, FUEL];
const HOST_ARGUMENTS: [Register; 3] = [Register::RDI, Register::RSI, Register::RDX];

/// Those for values, starting with the ones that calls have the least use for.
pub fn allocatable(is_double: bool) -> &'static [Register] {
    const WORDS: [Register; 12] = {
        let [fuel, subject, first, second, third, fourth] = ARGUMENTS;
        let [rax, rcx, rdx, rbp] = [Register::RAX, Register::RCX, Register::RDX, Register::RBP];
        [rcx, rbp, Register(13), rdx, rax, TARGET, fourth, third, second, first, subject, fuel]
    };
    const DOUBLES: [Register; 15] = {
        let (mut registers, mut index) = ([DOUBLE_SCRATCH; 15], 0);
        while index < registers.len() {
            registers[index] = Register::xmm(index as u8);
            index += 1;
        }
        registers
    };
    if is_double { &DOUBLES } else { &WORDS }
}

fn assign(params: &[AbiParam], words: &'static [Register]) -> impl Iterator<Item = Register> {
    let mut free = [words.iter(), allocatable(true).iter()];
    params.iter().map(move |it| *free[usize::from(it.value_type.is_float())].next().expect("all go in registers"))
}

pub fn arguments(convention: CallConv, params: &[AbiParam]) -> impl Iterator<Item = Register> {
    assign(params, if convention == CallConv::Tail { &ARGUMENTS } else { &HOST_ARGUMENTS })
}

pub fn results(returns: &[AbiParam]) -> impl Iterator<Item = Register> {
    assign(returns, &RESULTS)
}
