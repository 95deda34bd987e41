//! The instructions for each step.

use super::Writer;
use super::convention::{self, BASE, DOUBLE_SCRATCH, PINNED, SAVED_FOR_HOST, SCRATCH, TARGET, UNALIGNED_STACK};
use super::encode::{Arithmetic, Condition, Opcode, Operand, Register, Transfer};
use super::moves::{Location, Moves, Source};
use super::steps::{Action, Callee, Input, Step, Test};
use cranelift_codegen::ir::Value;
use cranelift_codegen::ir::condcodes::{FloatCC, IntCC};
use cranelift_codegen::isa::CallConv;

fn condition(comparison: IntCC) -> Condition {
    match comparison {
        IntCC::Equal => Condition::EQUAL,
        IntCC::NotEqual => !Condition::EQUAL,
        IntCC::SignedLessThan => Condition::LESS,
        IntCC::SignedGreaterThanOrEqual => !Condition::LESS,
        IntCC::SignedGreaterThan => Condition::GREATER,
        IntCC::SignedLessThanOrEqual => !Condition::GREATER,
        IntCC::UnsignedLessThan => Condition::BELOW,
        IntCC::UnsignedGreaterThanOrEqual => !Condition::BELOW,
        IntCC::UnsignedGreaterThan => Condition::ABOVE,
        IntCC::UnsignedLessThanOrEqual => !Condition::ABOVE,
    }
}

impl<'w> Writer<'w> {
    fn saved_for_caller(&self) -> &'static [Register] {
        if self.function.signature.call_conv == CallConv::Tail { &[] } else { &SAVED_FOR_HOST }
    }

    pub fn enter(&mut self) {
        let (signature, entry) = (&self.function.signature, self.steps.stretches[0].block);
        if let saved @ [_, ..] = self.saved_for_caller() {
            saved.iter().for_each(|&register| self.code.push(register));
            self.code.load_constant(BASE, self.base);
        }
        self.code.change_frame(Arithmetic::Subtract);
        let params = self.function.dfg.block_params(entry).iter();
        for (&param, register) in params.zip(convention::arguments(signature.call_conv, &signature.params)) {
            self.define_in(param, register);
        }
    }

    fn leave(&mut self) {
        self.code.change_frame(Arithmetic::Add);
        self.saved_for_caller().iter().rev().for_each(|&register| self.code.pop(register));
    }

    pub fn step(&mut self, step: &Step) {
        let (steps, result) = (self.steps, || step.results[0].expect("the action has a result"));
        let inputs = &steps.inputs[step.inputs.clone()];
        (self.inputs, self.now) = (step.inputs.clone(), step.inputs.end);
        match step.action {
            Action::Copy => {
                let from = self.in_register(inputs[0], !self.is_double(result()));
                let to = self.define(result());
                self.code.load(to, from);
            }
            Action::Read(from) => {
                let to = self.define(result());
                self.code.load(to, from);
            }
            Action::Pin(address) => {
                let address = self.address(address, inputs);
                self.code.instruction(Opcode::LEA, PINNED, address);
            }
            Action::Load(opcode, address) => {
                let address = self.address(address, inputs);
                let to = self.define(result());
                self.code.instruction(opcode, to, address);
            }
            Action::Store(address) => {
                let address = self.address(address, inputs);
                self.code.write(address, self.places.source(inputs[0]));
            }
            Action::StoreByte(address) => {
                let (address, from) = (self.address(address, inputs), self.in_register(inputs[0], false));
                self.code.instruction(Opcode::STORE_BYTE, from, address);
            }
            Action::Arithmetic(kind) => self.arithmetic(kind, result(), inputs),
            Action::Multiply if let Some(factor) = inputs[1].short() => {
                let from = self.in_register(inputs[0], false);
                let to = self.define(result());
                self.code.multiply_by_constant(to, from.into(), factor);
            }
            Action::Multiply => self.binary(Opcode::IMUL, result(), self.commuted(inputs)),
            Action::Shift(kind) if let Some(distance) = inputs[1].short() => {
                let to = self.define_over(result(), inputs[0]);
                self.code.shift(kind, to, Some(distance as u8));
            }
            Action::Shift(kind) => {
                self.load_fixed([inputs[0], inputs[1]], &[Register::RCX]);
                self.code.shift(kind, SCRATCH, None);
                let to = self.define(result());
                self.code.load(to, SCRATCH);
            }
            Action::Long { kind, is_wide, result: register } => {
                self.load_fixed([inputs[1], inputs[0]], &[Register::RAX, Register::RDX]);
                self.code.long(kind, is_wide, SCRATCH);
                self.define_in(result(), register);
            }
            Action::Choose(test) => {
                let condition = self.test(test, inputs);
                self.places.unlock();
                let yes = self.operand(inputs[0], false);
                let to = self.define_over(result(), inputs[1]);
                self.code.move_if(condition, to, yes);
            }
            Action::OnDoubles(opcode) => self.binary(opcode, result(), [inputs[0], inputs[1]]),
            Action::Mask(opcode) => {
                self.code.copy(Location::Register(DOUBLE_SCRATCH), self.places.source(inputs[1]));
                let to = self.define_over(result(), inputs[0]);
                self.code.instruction(opcode, to, DOUBLE_SCRATCH);
            }
            Action::OnDouble(opcode, immediate) => {
                let to = self.define_over(result(), inputs[0]);
                self.code.instruction(opcode, to, to);
                immediate.into_iter().for_each(|byte| self.code.byte(byte));
            }
            Action::ToDouble => {
                let from = self.in_register(inputs[0], false);
                let to = self.define(result());
                // The conversion keeps half of its register, and so would wait for whatever wrote that last.
                self.code.instruction(Opcode::XORPS, to, to);
                self.code.instruction(Opcode::CVTSI2SD, to, from);
            }
            Action::Truncate => {
                let from = self.in_register(inputs[0], true);
                let to = self.define(result());
                self.code.instruction(Opcode::CVTTSD2SI, to, from);
            }
            Action::Call(callee) => self.call(Transfer::Call, callee, inputs, step.results),
            Action::TailCall(callee) => self.call(Transfer::Jump, callee, inputs, step.results),
            Action::Return => {
                let registers = convention::results(&self.function.signature.returns).map(Location::Register);
                self.code.copy_all(registers.zip(inputs.iter().map(|&input| self.places.source(input))).collect());
                self.leave();
                self.code.ret();
            }
            Action::Jump => self.jump(self.edges(inputs)[0]),
            Action::Branch(test) => {
                let (condition, edges) = (self.test(test, inputs), self.edges(inputs));
                self.branch(condition, edges[0], edges[1]);
            }
            Action::Table => self.table(self.places.source(inputs[inputs.len() - 1]), &self.edges(inputs)),
        }
        self.release();
        self.places.unlock();
    }

    /// Two inputs whose order does not matter, with a constant last, or else one that dies first.
    fn commuted(&self, inputs: &[Input]) -> [Input; 2] {
        let swaps = inputs[0].value().is_none() || !self.dies(inputs[0]) && self.dies(inputs[1]);
        if swaps { [inputs[1], inputs[0]] } else { [inputs[0], inputs[1]] }
    }

    fn binary(&mut self, opcode: Opcode, result: Value, [first, second]: [Input; 2]) {
        let second = self.operand(second, self.is_double(result));
        let to = self.define_over(result, first);
        self.code.instruction(opcode, to, second);
    }

    fn arithmetic(&mut self, kind: Arithmetic, result: Value, inputs: &[Input]) {
        let [first, second] = if kind == Arithmetic::Subtract { [inputs[0], inputs[1]] } else { self.commuted(inputs) };
        if let Some(constant) = second.short() {
            let to = self.define_over(result, first);
            self.code.arithmetic_with_constant(kind, to, constant);
        } else {
            self.binary(kind.opcode(), result, [first, second]);
        }
    }

    /// Puts one input in the scratch register, and the other in the first of some that the step overwrites.
    fn load_fixed(&mut self, [aside, fixed]: [Input; 2], overwritten: &[Register]) {
        self.code.copy(Location::Register(SCRATCH), self.places.source(aside));
        self.vacate(overwritten);
        self.code.copy(Location::Register(overwritten[0]), self.places.source(fixed));
        self.release();
    }

    /// Sets the flags, by the last of these inputs, and gives the condition under which the test holds.
    fn test(&mut self, test: Test, inputs: &[Input]) -> Condition {
        let pair = || *inputs.last_chunk::<2>().expect("the test has two inputs");
        match test {
            Test::Overflow => Condition::OVERFLOW,
            Test::Overlap => {
                let [a, b] = pair();
                let a = self.in_register(a, false);
                if let Some(bits) = b.short() {
                    self.code.test_bits(a, bits);
                } else {
                    let b = self.operand(b, false);
                    self.code.instruction(Opcode::TEST, a, b);
                }
                !Condition::EQUAL
            }
            Test::Compare(comparison) => {
                let [a, b] = pair();
                let a = self.in_register(a, false);
                self.compare(a.into(), b);
                condition(comparison)
            }
            Test::CompareLoaded(comparison, address) => {
                let other = inputs[inputs.len() - 2 - usize::from(address.scale.is_some())];
                let address = self.address(address, inputs);
                self.compare(address, other);
                condition(comparison)
            }
            Test::CompareHalf(comparison, address, number) => {
                let address = self.address(address, inputs);
                self.code.compare_half(address, number);
                condition(comparison)
            }
            Test::CompareDoubles(comparison) => self.compare_doubles(comparison, pair()),
        }
    }

    fn compare(&mut self, a: Operand, b: Input) {
        if let Some(constant) = b.short() {
            self.code.arithmetic_with_constant(Arithmetic::Compare, a, constant);
        } else {
            let b = self.in_register(b, false);
            self.code.instruction(Opcode::COMPARE_WITH, b, a);
        }
    }

    /// Only `NotEqual` holds of a NaN.
    fn compare_doubles(&mut self, comparison: FloatCC, [a, b]: [Input; 2]) -> Condition {
        let (a, b) = if matches!(comparison, FloatCC::LessThan | FloatCC::LessThanOrEqual) { (b, a) } else { (a, b) };
        let (a, b) = (self.in_register(a, true), self.in_register(b, true));
        if matches!(comparison, FloatCC::Equal | FloatCC::NotEqual) {
            const EQUAL: u8 = 0;
            self.code.load(DOUBLE_SCRATCH, a);
            self.code.instruction(Opcode::CMPSD, DOUBLE_SCRATCH, b);
            self.code.byte(EQUAL);
            self.code.load(SCRATCH, DOUBLE_SCRATCH);
            self.code.instruction(Opcode::TEST, SCRATCH, SCRATCH);
        } else {
            self.code.instruction(Opcode::UCOMISD, a, b);
        }
        match comparison {
            FloatCC::Equal => !Condition::EQUAL,
            FloatCC::NotEqual => Condition::EQUAL,
            FloatCC::LessThan | FloatCC::GreaterThan => Condition::ABOVE,
            FloatCC::LessThanOrEqual | FloatCC::GreaterThanOrEqual => !Condition::BELOW,
            _ => unreachable!("the translator does not write {comparison}"),
        }
    }

    fn call(&mut self, transfer: Transfer, callee: Callee, inputs: &[Input], results: [Option<Value>; 2]) {
        let mut sources = self.spill_all(inputs);
        let (signature, target) = match callee {
            Callee::Itself => (&self.function.signature, Source::Constant(self.code.origin())),
            Callee::At(it) => (&self.function.dfg.signatures[it], sources.pop().expect("the address is an input")),
        };
        let registers = convention::arguments(signature.call_conv, &signature.params).map(Location::Register);
        let mut moves = Moves::from_iter(registers.zip(sources));
        moves.extend(matches!(target, Source::At(_)).then_some((Location::Register(TARGET), target)));
        self.code.copy_all(moves);
        self.release();
        if transfer == Transfer::Jump {
            self.leave();
        }
        // Only Rust needs its stack aligned.
        let is_host = signature.call_conv != CallConv::Tail;
        if is_host {
            self.code.load(UNALIGNED_STACK, Register::RSP);
            self.code.arithmetic_with_constant(Arithmetic::And, Register::RSP, -16);
        }
        match target {
            Source::Constant(address) => self.code.transfer_to(transfer, address, SCRATCH),
            Source::At(_) => self.code.transfer(transfer, TARGET),
        }
        if is_host {
            self.code.load(Register::RSP, UNALIGNED_STACK);
        }
        for (result, register) in results.into_iter().flatten().zip(convention::results(&signature.returns)) {
            self.define_in(result, register);
        }
    }
}
