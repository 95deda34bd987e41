//! The bytes of x86-64 instructions. No load, store or move changes the flags.

use crate::lang::core::index_type;

/// The sixteen general registers, then the sixteen for doubles.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Register(pub u8);

impl Register {
    pub const COUNT: usize = 32;
    pub const RAX: Register = Register(0);
    pub const RCX: Register = Register(1);
    pub const RDX: Register = Register(2);
    pub const RBX: Register = Register(3);
    pub const RSP: Register = Register(4);
    pub const RBP: Register = Register(5);
    pub const RSI: Register = Register(6);
    pub const RDI: Register = Register(7);

    pub const fn xmm(number: u8) -> Register {
        Register(16 + number)
    }

    pub fn is_double(self) -> bool {
        self.0 >= 16
    }

    pub fn index(self) -> usize {
        self.0.into()
    }
}

index_type!(/** A place in the code, which may be named before it is written. */ Label);

/// What the `ModRM` byte of an instruction names beside a register.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operand {
    Register(Register),
    /// `base + (index << scale) + offset`
    Memory {
        base: Register,
        index: Option<(Register, u8)>,
        offset: i32,
    },
    /// Only for an instruction with no immediate.
    Code(Label),
}

impl Operand {
    pub fn at(base: Register, offset: i32) -> Operand {
        Operand::Memory { base, index: None, offset }
    }
}

impl From<Register> for Operand {
    fn from(register: Register) -> Operand {
        Operand::Register(register)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Opcode {
    prefix: Option<u8>,
    is_wide: bool,
    /// Whether it reads the low byte of a register that may need a prefix for that.
    is_byte: bool,
    bytes: &'static [u8],
}

const fn narrow(bytes: &'static [u8]) -> Opcode {
    Opcode { prefix: None, is_wide: false, is_byte: false, bytes }
}

const fn wide(bytes: &'static [u8]) -> Opcode {
    Opcode { is_wide: true, ..narrow(bytes) }
}

const fn prefixed(prefix: u8, opcode: Opcode) -> Opcode {
    Opcode { prefix: Some(prefix), ..opcode }
}

const fn scalar(bytes: &'static [u8]) -> Opcode {
    prefixed(0xf2, narrow(bytes))
}

impl Opcode {
    pub const LOAD: Opcode = wide(&[0x8b]);
    pub const LOAD_32: Opcode = narrow(&[0x8b]);
    pub const LOAD_SIGNED_32: Opcode = wide(&[0x63]);
    pub const LOAD_BYTE: Opcode = narrow(&[0x0f, 0xb6]);
    pub const LOAD_DOUBLE: Opcode = scalar(&[0x0f, 0x10]);
    pub const STORE: Opcode = wide(&[0x89]);
    pub const STORE_BYTE: Opcode = Opcode { is_byte: true, ..narrow(&[0x88]) };
    pub const STORE_DOUBLE: Opcode = scalar(&[0x0f, 0x11]);
    pub const LEA: Opcode = wide(&[0x8d]);
    pub const IMUL: Opcode = wide(&[0x0f, 0xaf]);
    /// Compares the other operand with the register.
    pub const COMPARE_WITH: Opcode = wide(&[0x39]);
    pub const TEST: Opcode = wide(&[0x85]);
    pub const ADDSD: Opcode = scalar(&[0x0f, 0x58]);
    pub const MULSD: Opcode = scalar(&[0x0f, 0x59]);
    pub const SUBSD: Opcode = scalar(&[0x0f, 0x5c]);
    pub const DIVSD: Opcode = scalar(&[0x0f, 0x5e]);
    pub const SQRTSD: Opcode = scalar(&[0x0f, 0x51]);
    pub const CMPSD: Opcode = scalar(&[0x0f, 0xc2]);
    pub const UCOMISD: Opcode = prefixed(0x66, narrow(&[0x0f, 0x2e]));
    pub const ROUNDSD: Opcode = prefixed(0x66, narrow(&[0x0f, 0x3a, 0x0b]));
    pub const ANDPS: Opcode = narrow(&[0x0f, 0x54]);
    pub const XORPS: Opcode = narrow(&[0x0f, 0x57]);
    pub const CVTSD2SS: Opcode = scalar(&[0x0f, 0x5a]);
    pub const CVTSS2SD: Opcode = prefixed(0xf3, narrow(&[0x0f, 0x5a]));
    pub const CVTSI2SD: Opcode = prefixed(0xf2, wide(&[0x0f, 0x2a]));
    pub const CVTTSD2SI: Opcode = prefixed(0xf2, wide(&[0x0f, 0x2c]));
    const MOVAPS: Opcode = narrow(&[0x0f, 0x28]);
    const MOVQ_IN: Opcode = prefixed(0x66, wide(&[0x0f, 0x6e]));
    const MOVQ_OUT: Opcode = prefixed(0x66, wide(&[0x0f, 0x7e]));
}

/// These set the flags. Each has the number by which the processor knows it, as do the next three types.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Arithmetic {
    Add = 0,
    Or = 1,
    And = 4,
    Subtract = 5,
    Xor = 6,
    Compare = 7,
}

impl Arithmetic {
    pub fn opcode(self) -> Opcode {
        const OPCODES: [u8; 8] = [0x03, 0x0b, 0x13, 0x1b, 0x23, 0x2b, 0x33, 0x3b];
        wide(&OPCODES[self as usize..][..1])
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shift {
    Left = 4,
    Right = 5,
    RightSigned = 7,
}

/// These work on `rdx:rax`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Long {
    Multiply = 4,
    Divide = 6,
    DivideSigned = 7,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Condition(u8);

impl Condition {
    pub const OVERFLOW: Condition = Condition(0);
    pub const BELOW: Condition = Condition(2);
    pub const EQUAL: Condition = Condition(4);
    pub const ABOVE: Condition = Condition(7);
    pub const LESS: Condition = Condition(12);
    pub const GREATER: Condition = Condition(15);
}

impl std::ops::Not for Condition {
    type Output = Condition;

    fn not(self) -> Condition {
        Condition(self.0 ^ 1)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Transfer {
    Call = 2,
    Jump = 4,
}

/// One instruction that does nothing, for each length.
const NOPS: [&[u8]; 9] = [
    &[],
    &[0x90],
    &[0x66, 0x90],
    &[0x0f, 0x1f, 0],
    &[0x0f, 0x1f, 0x40, 0],
    &[0x0f, 0x1f, 0x44, 0, 0],
    &[0x66, 0x0f, 0x1f, 0x44, 0, 0],
    &[0x0f, 0x1f, 0x80, 0, 0, 0, 0],
    &[0x0f, 0x1f, 0x84, 0, 0, 0, 0, 0],
];

pub struct Encoder {
    /// The address at which the code will run.
    origin: usize,
    bytes: Vec<u8>,
    labels: Vec<Option<usize>>,
    /// The ends of the distances that are yet to be written, each from its own end to a label.
    distances: Vec<(usize, Label)>,
    /// The starts of the instructions that add or subtract the size of the frame.
    frame_changes: Vec<(usize, Arithmetic)>,
    doubles: Vec<(Label, i64)>,
}

impl Encoder {
    const FRAME_CHANGE_LENGTH: usize = 7;

    /// The labels below `labels` exist from the start.
    pub fn new(origin: usize, labels: usize) -> Encoder {
        let (distances, frame_changes, doubles) = Default::default();
        Encoder {
            origin,
            bytes: Vec::with_capacity(4096),
            labels: vec![None; labels],
            distances,
            frame_changes,
            doubles,
        }
    }

    pub fn label(&mut self) -> Label {
        self.labels.push(None);
        Label(self.labels.len() as u32 - 1)
    }

    pub fn bind(&mut self, label: Label) {
        self.labels[label.index()] = Some(self.bytes.len());
    }

    pub fn byte(&mut self, byte: u8) {
        self.bytes.push(byte);
    }

    fn immediate(&mut self, value: i32) {
        self.bytes.extend(value.to_le_bytes());
    }

    /// The distance from the end of these four bytes to a label.
    pub fn distance(&mut self, label: Label) {
        self.immediate(0);
        self.distances.push((self.bytes.len(), label));
    }

    pub fn align(&mut self, alignment: usize) {
        while let missing @ 1.. = self.bytes.len().next_multiple_of(alignment) - self.bytes.len() {
            self.bytes.extend(NOPS[missing.min(NOPS.len() - 1)]);
        }
    }

    pub fn instruction(&mut self, opcode: Opcode, register: Register, operand: impl Into<Operand>) {
        self.encode(opcode, register.0 & 15, operand.into());
    }

    /// `field` is a register, or more of the opcode.
    fn encode(&mut self, opcode: Opcode, field: u8, operand: Operand) {
        let (base, index) = match operand {
            Operand::Register(register) => (register.0, 0),
            Operand::Memory { base, index, .. } => (base.0, index.map_or(0, |index| index.0.0)),
            Operand::Code(_) => (0, 0),
        };
        let extension = u8::from(opcode.is_wide) << 3 | (field & 8) >> 1 | (index & 8) >> 2 | (base & 8) >> 3;
        self.bytes.extend(opcode.prefix);
        if extension != 0 || opcode.is_byte {
            self.byte(0x40 | extension);
        }
        opcode.bytes.iter().for_each(|&byte| self.byte(byte));
        let (field, base) = ((field & 7) << 3, base & 7);
        match operand {
            Operand::Register(_) => self.byte(0xc0 | field | base),
            Operand::Code(label) => {
                self.byte(field | 5);
                self.distance(label);
            }
            Operand::Memory { index, offset, .. } => {
                // With no offset `rbp` would mean the code, and `rsp` always means that one more byte follows.
                let length = match i8::try_from(offset) {
                    Ok(0) if base != Register::RBP.0 => 0,
                    Ok(_) => 1,
                    Err(_) => 4,
                };
                let mode = length.min(2) << 6 | field;
                match index.or((base == Register::RSP.0).then_some((Register::RSP, 0))) {
                    Some((index, scale)) => self.bytes.extend([mode | 4, scale << 6 | (index.0 & 7) << 3 | base]),
                    None => self.byte(mode | base),
                }
                offset.to_le_bytes()[..length.into()].iter().for_each(|&byte| self.byte(byte));
            }
        }
    }

    pub fn load(&mut self, to: Register, from: impl Into<Operand>) {
        match (to.is_double(), from.into()) {
            (_, Operand::Register(from)) if from == to => {}
            (true, Operand::Register(from)) if from.is_double() => self.instruction(Opcode::MOVAPS, to, from),
            (true, Operand::Register(from)) => self.instruction(Opcode::MOVQ_IN, to, from),
            (false, Operand::Register(from)) if from.is_double() => self.instruction(Opcode::MOVQ_OUT, from, to),
            (true, from) => self.instruction(Opcode::LOAD_DOUBLE, to, from),
            (false, from) => self.instruction(Opcode::LOAD, to, from),
        }
    }

    pub fn store(&mut self, to: Operand, from: Register) {
        self.instruction(if from.is_double() { Opcode::STORE_DOUBLE } else { Opcode::STORE }, from, to);
    }

    pub fn store_constant(&mut self, to: Operand, value: i32) {
        self.encode(wide(&[0xc7]), 0, to);
        self.immediate(value);
    }

    /// A place after the code that holds these bits.
    pub fn double(&mut self, bits: i64) -> Operand {
        let label = self.label();
        self.doubles.push((label, bits));
        Operand::Code(label)
    }

    pub fn load_constant(&mut self, to: Register, bits: i64) {
        if to.is_double() {
            let place = self.double(bits);
            self.load(to, place);
        } else if let Ok(short) = u32::try_from(bits) {
            self.with_register(0xb8, to);
            self.immediate(short.cast_signed());
        } else if let Ok(short) = i32::try_from(bits) {
            self.store_constant(to.into(), short);
        } else {
            self.bytes.extend([0x48 | to.0 >> 3, 0xb8 | to.0 & 7]);
            self.bytes.extend(bits.to_le_bytes());
        }
    }

    fn with_register(&mut self, opcode: u8, register: Register) {
        self.bytes.extend((register.0 >= 8).then_some(0x41));
        self.byte(opcode | register.0 & 7);
    }

    pub fn push(&mut self, register: Register) {
        self.with_register(0x50, register);
    }

    pub fn pop(&mut self, register: Register) {
        self.with_register(0x58, register);
    }

    pub fn arithmetic_with_constant(&mut self, kind: Arithmetic, to: impl Into<Operand>, value: i32) {
        if let Ok(short) = i8::try_from(value) {
            self.encode(wide(&[0x83]), kind as u8, to.into());
            self.byte(short.cast_unsigned());
        } else {
            self.encode(wide(&[0x81]), kind as u8, to.into());
            self.immediate(value);
        }
    }

    pub fn compare_half(&mut self, operand: Operand, value: i32) {
        self.encode(narrow(&[0x81]), Arithmetic::Compare as u8, operand);
        self.immediate(value);
    }

    pub fn multiply_by_constant(&mut self, to: Register, from: Operand, value: i32) {
        self.instruction(wide(&[0x69]), to, from);
        self.immediate(value);
    }

    /// Sets the flags by whether the register has any of these bits.
    pub fn test_bits(&mut self, register: Register, bits: i32) {
        if let Ok(byte) = u8::try_from(bits) {
            self.encode(Opcode { is_byte: register.0 > Register::RBX.0, ..narrow(&[0xf6]) }, 0, register.into());
            self.byte(byte);
        } else {
            self.encode(wide(&[0xf7]), 0, register.into());
            self.immediate(bits);
        }
    }

    /// With no distance, that in `rcx`.
    pub fn shift(&mut self, kind: Shift, register: Register, distance: Option<u8>) {
        self.encode(wide(if distance.is_some() { &[0xc1] } else { &[0xd3] }), kind as u8, register.into());
        self.bytes.extend(distance);
    }

    pub fn long(&mut self, kind: Long, is_wide: bool, by: Register) {
        match kind {
            Long::Multiply => {}
            Long::Divide => self.load_constant(Register::RDX, 0),
            Long::DivideSigned => self.bytes.extend(&[0x48, 0x99][usize::from(!is_wide)..]),
        }
        self.encode(Opcode { is_wide, ..narrow(&[0xf7]) }, kind as u8, by.into());
    }

    pub fn move_if(&mut self, condition: Condition, to: Register, from: Operand) {
        const OPCODES: [[u8; 2]; 16] = {
            let (mut opcodes, mut index) = ([[0x0f, 0x40]; 16], 0);
            while index < opcodes.len() {
                opcodes[index][1] += index as u8;
                index += 1;
            }
            opcodes
        };
        self.instruction(wide(&OPCODES[usize::from(condition.0)]), to, from);
    }

    pub fn jump(&mut self, condition: Option<Condition>, label: Label) {
        let back = self.labels[label.index()].map(|target| target as isize - self.bytes.len() as isize - 2);
        match (condition, back.and_then(|back| i8::try_from(back).ok())) {
            (_, Some(back)) => self.bytes.extend([condition.map_or(0xeb, |it| 0x70 | it.0), back.cast_unsigned()]),
            (Some(condition), None) => {
                self.bytes.extend([0x0f, 0x80 | condition.0]);
                self.distance(label);
            }
            (None, None) => {
                self.byte(0xe9);
                self.distance(label);
            }
        }
    }

    pub fn transfer(&mut self, kind: Transfer, target: Register) {
        self.encode(narrow(&[0xff]), kind as u8, target.into());
    }

    /// Goes by way of `scratch` if the address is far away.
    pub fn transfer_to(&mut self, kind: Transfer, address: i64, scratch: Register) {
        if let Ok(distance) = i32::try_from(address - (self.origin + self.bytes.len() + 5) as i64) {
            self.byte(if kind == Transfer::Call { 0xe8 } else { 0xe9 });
            self.immediate(distance);
        } else {
            self.load_constant(scratch, address);
            self.transfer(kind, scratch);
        }
    }

    pub fn origin(&self) -> i64 {
        self.origin as i64
    }

    pub fn ret(&mut self) {
        self.byte(0xc3);
    }

    /// Moves the stack pointer by the size that `finish` is given.
    pub fn change_frame(&mut self, kind: Arithmetic) {
        self.frame_changes.push((self.bytes.len(), kind));
        self.bytes.extend(NOPS[Encoder::FRAME_CHANGE_LENGTH]);
    }

    pub fn finish(mut self, frame_bytes: i32) -> Vec<u8> {
        self.align(size_of::<f64>());
        for (label, bits) in std::mem::take(&mut self.doubles) {
            self.bind(label);
            self.bytes.extend(bits.to_le_bytes());
        }
        for &(end, label) in &self.distances {
            let target = self.labels[label.index()].expect("each label that is named is bound");
            self.bytes[end - 4..end].copy_from_slice(&(target as i32 - end as i32).to_le_bytes());
        }
        for &(start, kind) in self.frame_changes.iter().filter(|_| frame_bytes > 0) {
            let [a, b, c, d] = frame_bytes.to_le_bytes();
            let instruction = [0x48, 0x81, 0xc0 | (kind as u8) << 3 | Register::RSP.0, a, b, c, d];
            self.bytes[start..][..Encoder::FRAME_CHANGE_LENGTH].copy_from_slice(&instruction);
        }
        self.bytes
    }
}
