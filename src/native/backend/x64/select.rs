//! Chooses steps for the instructions that the translator writes. It goes backwards, so an instruction is dropped if
//! nothing needs its result, or if all that do have taken it into their own steps.
//!
//! Only division and tables take integers of 32 bits, and a double that is made an integer is known to fit.

use super::convention;
use super::encode::{Arithmetic, Long, Opcode, Register, Shift};
use super::order::{Order, edges, order};
use super::steps::{Action, Address, Callee, Hint, Input, Step, Steps, Stretch, Test};
use cranelift_codegen::entity::SecondaryMap;
use cranelift_codegen::ir::condcodes::{CondCode, IntCC};
use cranelift_codegen::ir::types::I64;
use cranelift_codegen::ir::{Block, Function, Inst, InstructionData as Data, Opcode as Ir, Value};

struct Selector<'f> {
    function: &'f Function,
    out: Steps,
    is_warm: bool,
}

pub fn select(function: &Function) -> Steps {
    let Order { blocks, warm } = order(function);
    let mut numbers = SecondaryMap::with_capacity(function.dfg.num_blocks());
    blocks.iter().enumerate().for_each(|(number, &block)| numbers[block] = number);
    let mut selector = Selector { function, out: Steps::default(), is_warm: false };
    selector.out.steps.reserve(function.dfg.num_insts());
    selector.out.inputs.reserve(2 * function.dfg.num_insts());
    for (number, &block) in blocks.iter().enumerate().rev() {
        let first = selector.out.steps.len();
        selector.is_warm = number < warm;
        function.layout.block_insts(block).rev().for_each(|inst| selector.instruction(block, inst));
        let successors = edges(function, block).iter().map(|it| numbers[it.block(&function.dfg.value_lists)]).collect();
        selector.out.stretches.push(Stretch { block, steps: first..selector.out.steps.len(), successors });
    }
    selector.out.stretches.reverse();
    selector.out
}

fn has_effect(opcode: Ir) -> bool {
    let sets_flags = matches!(opcode, Ir::SaddOverflow | Ir::SsubOverflow | Ir::SmulOverflow);
    sets_flags || opcode.is_terminator() || opcode.is_call() || opcode.can_store() || opcode == Ir::SetPinnedReg
}

impl Selector<'_> {
    fn definition(&self, value: Value) -> Option<Data> {
        self.function.dfg.value_def(value).inst().map(|inst| self.function.dfg.insts[inst])
    }

    /// The same, if no step that comes later needs the value.
    fn sole_definition(&self, value: Value) -> Option<Data> {
        self.definition(value).filter(|_| !self.out.needed.contains(value))
    }

    fn input(&self, value: Value) -> Input {
        match self.definition(value) {
            Some(Data::UnaryImm { imm, .. }) => Input::Constant(imm.bits()),
            Some(Data::UnaryIeee64 { imm, .. }) => Input::Constant(imm.bits().cast_signed()),
            Some(Data::Unary { opcode: Ir::Ireduce | Ir::Uextend, arg }) => self.input(arg),
            _ => Input::Value(value),
        }
    }

    /// Makes a value the next input of the step.
    fn take(&mut self, value: Value) {
        let input = self.input(value);
        input.value().into_iter().for_each(|value| _ = self.out.needed.insert(value));
        self.out.inputs.push(input);
    }

    fn take_all(&mut self, values: &[Value]) {
        values.iter().for_each(|&value| self.take(value));
    }

    fn take_for(&mut self, value: Value, hint: Hint) {
        self.take(value);
        if self.is_warm {
            self.out.hints[value] = hint;
        }
    }

    fn take_in(&mut self, values: &[Value], registers: impl Iterator<Item = Register>) {
        values.iter().zip(registers).for_each(|(&value, register)| self.take_for(value, Hint::In(register)));
    }

    /// The instruction before this one in its block, constants apart.
    fn previous(&self, inst: Inst) -> Option<Inst> {
        let earlier = std::iter::successors(Some(inst), |&inst| self.function.layout.prev_inst(inst));
        earlier.skip(1).find(|&inst| self.function.dfg.insts[inst].opcode() != Ir::Iconst)
    }

    fn directly_precedes(&self, value: Value, user: Inst) -> bool {
        self.previous(user).is_some_and(|inst| self.function.dfg.inst_results(inst).contains(&value))
    }

    /// `value` as `index << scale`.
    fn scaled(&self, value: Value) -> (Value, u8) {
        match self.sole_definition(value) {
            Some(Data::Binary { opcode: Ir::Ishl, args: [index, by] })
                if let Some(scale @ 1..=3) = self.input(by).short() =>
            {
                (index, scale as u8)
            }
            _ => (value, 0),
        }
    }

    fn address(&mut self, base: Value, offset: i32) -> Address {
        match self.sole_definition(base) {
            Some(Data::Binary { opcode: Ir::Iadd, args }) => self.sum(args, offset),
            _ => {
                self.take(base);
                Address { scale: None, offset }
            }
        }
    }

    fn sum(&mut self, [base, term]: [Value; 2], offset: i32) -> Address {
        let constant = self.input(term).short().and_then(|constant| constant.checked_add(offset));
        let (base, index, offset) = match (constant, self.scaled(base)) {
            (Some(offset), (half, 1)) => (half, Some((half, 0)), offset),
            (Some(offset), _) => (base, None, offset),
            (None, _) => (base, Some(self.scaled(term)), offset),
        };
        self.take(base);
        index.into_iter().for_each(|index| self.take(index.0));
        Address { scale: index.map(|index| index.1), offset }
    }

    /// The test for whether `condition` is not zero, at the instruction `user`.
    fn test(&mut self, condition: Value, user: Inst) -> Test {
        let (test, args) = match self.definition(condition) {
            Some(Data::IntCompare { cond, args: [a, b], .. }) => return self.comparison(cond, [a, b], condition, user),
            Some(Data::FloatCompare { cond, args, .. }) => (Test::CompareDoubles(cond), args),
            Some(Data::Binary { opcode: Ir::Band, args }) => (Test::Overlap, args),
            Some(Data::Binary { opcode: Ir::SaddOverflow | Ir::SsubOverflow | Ir::SmulOverflow, .. })
                if self.function.dfg.value_type(condition) != I64 =>
            {
                assert!(self.directly_precedes(condition, user), "an overflow is tested at once");
                return Test::Overflow;
            }
            _ => (Test::Overlap, [condition; 2]),
        };
        self.take_all(&args);
        test
    }

    fn comparison(&mut self, cond: IntCC, [a, b]: [Value; 2], condition: Value, user: Inst) -> Test {
        let comparison = self.function.dfg.value_def(condition).unwrap_inst();
        let is_here = comparison == user || self.directly_precedes(condition, user);
        for (loaded, other, cond) in [(a, b, cond), (b, a, cond.swap_args())] {
            let load = self.sole_definition(loaded).filter(|_| is_here && self.directly_precedes(loaded, comparison));
            let Some(Data::Load { opcode, arg, offset, .. }) = load else { continue };
            match (opcode, cond, self.input(other).short()) {
                (Ir::Load, ..) => {
                    self.take(other);
                    return Test::CompareLoaded(cond, self.address(arg, offset.into()));
                }
                (Ir::Uload32, IntCC::Equal | IntCC::NotEqual, Some(number @ 0..)) => {
                    return Test::CompareHalf(cond, self.address(arg, offset.into()), number);
                }
                _ => {}
            }
        }
        self.take_all(&[a, b]);
        Test::Compare(cond)
    }

    fn take_edges(&mut self, block: Block) {
        let dfg = &self.function.dfg;
        for edge in edges(self.function, block) {
            let args = edge.args(&dfg.value_lists).filter_map(|arg| arg.as_value());
            for (arg, &param) in args.zip(dfg.block_params(edge.block(&dfg.value_lists))) {
                self.take_for(arg, Hint::Like(param));
            }
        }
    }

    fn call(&mut self, inst: Inst) -> Action {
        let (function, args) = (self.function, self.function.dfg.inst_args(inst));
        let data = function.dfg.insts[inst];
        let (callee, signature, args, target) = match data {
            Data::CallIndirect { sig_ref, .. } => {
                (Callee::At(sig_ref), &function.dfg.signatures[sig_ref], &args[1..], &args[..1])
            }
            _ => (Callee::Itself, &function.signature, args, &[][..]),
        };
        self.take_in(args, convention::arguments(signature.call_conv, &signature.params));
        self.take_in(target, [convention::TARGET].into_iter());
        if data.opcode().is_return() { Action::TailCall(callee) } else { Action::Call(callee) }
    }

    fn instruction(&mut self, block: Block, inst: Inst) {
        let (dfg, start) = (&self.function.dfg, self.out.inputs.len());
        let (data, results) = (dfg.insts[inst], dfg.inst_results(inst));
        if !results.iter().any(|&result| self.out.needed.contains(result)) && !has_effect(data.opcode()) {
            return;
        }
        let action = match data {
            Data::Binary { opcode: Ir::Iadd, args } => Action::Load(Opcode::LEA, self.sum(args, 0)),
            Data::Binary { opcode: Ir::Isub, args: [a, b] }
                if let Some(offset) = self.input(b).short().and_then(i32::checked_neg) =>
            {
                self.take(a);
                Action::Load(Opcode::LEA, Address { scale: None, offset })
            }
            Data::Binary { opcode, args } => {
                self.take_all(&args);
                binary(opcode, dfg.value_type(args[0]) == I64)
            }
            Data::Unary { opcode: Ir::SetPinnedReg, arg } => Action::Pin(self.address(arg, 0)),
            Data::Unary { opcode, arg } => {
                self.take(arg);
                self.unary(opcode)
            }
            Data::NullAry { opcode: Ir::GetPinnedReg } => Action::Read(convention::PINNED),
            Data::NullAry { opcode: Ir::GetStackPointer } => Action::Read(Register::RSP),
            Data::LoadNoOffset { opcode: Ir::Bitcast, arg, .. } => {
                self.take(arg);
                Action::Copy
            }
            Data::Load { opcode, arg, offset, .. } => {
                let opcode = match opcode {
                    Ir::Load if dfg.value_type(results[0]).is_float() => Opcode::LOAD_DOUBLE,
                    Ir::Load => Opcode::LOAD,
                    Ir::Uload32 => Opcode::LOAD_32,
                    Ir::Uload8 => Opcode::LOAD_BYTE,
                    _ => unknown(opcode),
                };
                Action::Load(opcode, self.address(arg, offset.into()))
            }
            Data::Store { opcode: opcode @ (Ir::Store | Ir::Istore8), args: [value, base], offset, .. } => {
                self.take(value);
                (if opcode == Ir::Store { Action::Store } else { Action::StoreByte })(self.address(base, offset.into()))
            }
            Data::IntCompare { .. } | Data::FloatCompare { .. } => {
                self.out.inputs.extend([1, 0].map(Input::Constant));
                Action::Choose(self.test(results[0], inst))
            }
            Data::Ternary { opcode: Ir::Select, args: [condition, yes, no] } => {
                self.take_all(&[yes, no]);
                Action::Choose(self.test(condition, inst))
            }
            Data::Call { .. } | Data::CallIndirect { .. } => self.call(inst),
            Data::MultiAry { opcode: Ir::Return, .. } => {
                self.take_in(dfg.inst_args(inst), convention::results(&self.function.signature.returns));
                Action::Return
            }
            Data::Jump { .. } => {
                self.take_edges(block);
                Action::Jump
            }
            Data::Brif { arg, .. } => {
                self.take_edges(block);
                Action::Branch(self.test(arg, inst))
            }
            Data::BranchTable { arg, .. } => {
                self.take_edges(block);
                self.take(arg);
                Action::Table
            }
            _ => unknown(data.opcode()),
        };
        let results = [0, 1].map(|index| results.get(index).copied());
        self.out.steps.push(Step { action, inputs: start..self.out.inputs.len(), results });
    }

    fn unary(&mut self, opcode: Ir) -> Action {
        let round = |mode| Action::OnDouble(Opcode::ROUNDSD, Some(mode));
        let mut mask = |opcode, bits| {
            self.out.inputs.push(Input::Constant(bits));
            Action::Mask(opcode)
        };
        match opcode {
            Ir::Fneg => mask(Opcode::XORPS, i64::MIN),
            Ir::Fabs => mask(Opcode::ANDPS, i64::MAX),
            Ir::Nearest => round(0),
            Ir::Floor => round(1),
            Ir::Ceil => round(2),
            Ir::Sqrt => Action::OnDouble(Opcode::SQRTSD, None),
            Ir::Fdemote => Action::OnDouble(Opcode::CVTSD2SS, None),
            Ir::Fpromote => Action::OnDouble(Opcode::CVTSS2SD, None),
            Ir::FcvtFromSint => Action::ToDouble,
            Ir::FcvtToSintSat => Action::Truncate,
            _ => unknown(opcode),
        }
    }
}

fn binary(opcode: Ir, is_wide: bool) -> Action {
    let long = |kind, result| Action::Long { kind, is_wide, result };
    match opcode {
        Ir::SaddOverflow => Action::Arithmetic(Arithmetic::Add),
        Ir::Isub | Ir::SsubOverflow => Action::Arithmetic(Arithmetic::Subtract),
        Ir::Band => Action::Arithmetic(Arithmetic::And),
        Ir::Bor => Action::Arithmetic(Arithmetic::Or),
        Ir::Bxor => Action::Arithmetic(Arithmetic::Xor),
        Ir::Imul | Ir::SmulOverflow => Action::Multiply,
        Ir::Ishl => Action::Shift(Shift::Left),
        Ir::Ushr => Action::Shift(Shift::Right),
        Ir::Sshr => Action::Shift(Shift::RightSigned),
        Ir::Umulhi => long(Long::Multiply, Register::RDX),
        Ir::Udiv => long(Long::Divide, Register::RAX),
        Ir::Urem => long(Long::Divide, Register::RDX),
        Ir::Sdiv => long(Long::DivideSigned, Register::RAX),
        Ir::Fadd => Action::OnDoubles(Opcode::ADDSD),
        Ir::Fsub => Action::OnDoubles(Opcode::SUBSD),
        Ir::Fmul => Action::OnDoubles(Opcode::MULSD),
        Ir::Fdiv => Action::OnDoubles(Opcode::DIVSD),
        _ => unknown(opcode),
    }
}

fn unknown(opcode: Ir) -> ! {
    unreachable!("the translator does not write {opcode}")
}
