//! Gives values registers as the code is written. When none is free, the one whose value is needed last is taken, and
//! that value goes to a slot of the frame.

use super::Writer;
use super::convention::{BASE, SCRATCH, allocatable};
use super::encode::{Operand, Register};
use super::moves::{Location, Slot, Source};
use super::steps::{Address, Hint, Input};
use cranelift_codegen::entity::SecondaryMap;
use cranelift_codegen::ir::Value;

/// How many hints are followed from one value to another.
const HINT_DEPTH: usize = 4;

/// A value never changes, so it may be in both.
#[derive(Clone, Copy, Debug, Default)]
pub struct Place {
    pub register: Option<Register>,
    pub slot: Option<Slot>,
}

impl Place {
    pub fn locations(self) -> impl Iterator<Item = Location> {
        self.register.map(Location::Register).into_iter().chain(self.slot.map(Location::Slot))
    }
}

/// Where each live value is, at one point of the code.
#[derive(Default)]
pub struct Places {
    of: SecondaryMap<Value, Place>,
    registers: [Option<Value>; Register::COUNT],
    slots: Vec<Option<Value>>,
    /// The registers that the current step reads or writes, one bit for each.
    locked: u32,
}

impl Places {
    pub fn get(&self, value: Value) -> Place {
        self.of[value]
    }

    pub fn set(&mut self, value: Value, place: Place) {
        self.of[value] = place;
        place.register.into_iter().for_each(|register| self.registers[register.index()] = Some(value));
        if let Some(slot) = place.slot {
            self.slots.resize(self.slots.len().max(slot.index() + 1), None);
            self.slots[slot.index()] = Some(value);
        }
    }

    fn free(&mut self, value: Value) {
        let place = std::mem::take(&mut self.of[value]);
        place.register.into_iter().for_each(|register| self.registers[register.index()] = None);
        place.slot.into_iter().for_each(|slot| self.slots[slot.index()] = None);
    }

    /// Forgets all values, but not how many slots there have been.
    pub fn clear(&mut self) {
        self.registers.fill(None);
        self.slots.fill(None);
        self.unlock();
    }

    pub fn slots_used(&self) -> usize {
        self.slots.len()
    }

    pub fn lock(&mut self, register: Register) -> Register {
        self.locked |= 1 << register.0;
        register
    }

    pub fn unlock(&mut self) {
        self.locked = 0;
    }

    fn is_locked(&self, register: Register) -> bool {
        self.locked & 1 << register.0 != 0
    }

    fn is_free(&self, register: Register) -> bool {
        self.registers[register.index()].is_none() && !self.is_locked(register)
    }

    fn free_register(&self, is_double: bool) -> Option<Register> {
        allocatable(is_double).iter().copied().find(|&register| self.is_free(register))
    }

    pub fn source(&self, input: Input) -> Source {
        match input {
            Input::Constant(bits) => Source::Constant(bits),
            Input::Value(value) => Source::At(self.of[value].locations().next().expect("a live value has a place")),
        }
    }
}

impl Writer<'_> {
    pub fn is_double(&self, value: Value) -> bool {
        self.function.dfg.value_type(value).is_float()
    }

    pub fn hint(&self, mut value: Value) -> Option<Register> {
        for _ in 0..HINT_DEPTH {
            match self.hints[value] {
                Hint::None => return None,
                Hint::In(register) => return Some(register),
                Hint::Like(other) => value = other,
            }
        }
        None
    }

    /// Whether the current step is the last to need this input.
    pub fn dies(&self, input: Input) -> bool {
        self.inputs.clone().any(|index| self.steps.inputs[index] == input && self.liveness.is_last[index])
    }

    /// Frees the places of the inputs that die here. Their registers stay locked.
    pub fn release(&mut self) {
        for index in std::mem::take(&mut self.inputs).filter(|&index| self.liveness.is_last[index]) {
            self.steps.inputs[index].value().into_iter().for_each(|value| self.places.free(value));
        }
    }

    /// Leaves the value in a register only in its slot.
    fn spill(&mut self, register: Register) {
        let Some(value) = self.places.registers[register.index()].take() else { return };
        let slot = self.places.get(value).slot.unwrap_or_else(|| {
            let slots = &self.places.slots;
            let slot = Slot(slots.iter().position(Option::is_none).unwrap_or(slots.len()) as u32);
            self.code.store(slot.into(), register);
            slot
        });
        self.places.set(value, Place { register: None, slot: Some(slot) });
    }

    /// What a register holds that a later step needs.
    fn survivor(&self, register: Register) -> Option<Value> {
        self.places.registers[register.index()].filter(|&value| !self.dies(Input::Value(value)))
    }

    /// Makes each value that outlives the current step safe from a call, and gives the sources of its inputs.
    pub fn spill_all(&mut self, inputs: &[Input]) -> smallvec::SmallVec<[Source; 8]> {
        let sources = inputs.iter().map(|&input| self.places.source(input)).collect();
        for register in (0..Register::COUNT as u8).map(Register) {
            self.survivor(register).into_iter().for_each(|_| self.spill(register));
        }
        sources
    }

    /// Lets the current step overwrite these registers.
    pub fn vacate(&mut self, registers: &[Register]) {
        registers.iter().for_each(|&register| _ = self.places.lock(register));
        for &register in registers {
            let Some(value) = self.survivor(register) else { continue };
            let Some(other) = self.places.free_register(false) else {
                self.spill(register);
                continue;
            };
            self.code.load(other, register);
            self.places.registers[register.index()] = None;
            self.places.set(value, Place { register: Some(other), ..self.places.get(value) });
        }
    }

    /// An empty register, locked.
    fn allocate(&mut self, is_double: bool, hint: Option<Register>) -> Register {
        let free = hint.filter(|&it| self.places.is_free(it)).or_else(|| self.places.free_register(is_double));
        let register = free.unwrap_or_else(|| {
            let need = |it: &Register| self.liveness.next_use(self.places.registers[it.index()]?, self.now);
            let unlocked = allocatable(is_double).iter().copied().filter(|&it| !self.places.is_locked(it));
            unlocked.min_by_key(need).expect("a step has few inputs")
        });
        self.spill(register);
        self.places.lock(register)
    }

    pub fn in_register(&mut self, input: Input, is_double: bool) -> Register {
        let source = self.places.source(input);
        if let Source::At(Location::Register(register)) = source {
            return self.places.lock(register);
        }
        let register = self.allocate(is_double, input.value().and_then(|value| self.hint(value)));
        self.code.copy(Location::Register(register), source);
        if let Some(value) = input.value() {
            self.places.set(value, Place { register: Some(register), ..self.places.get(value) });
        }
        register
    }

    /// In a register or in memory. A constant word takes the scratch register.
    pub fn operand(&mut self, input: Input, is_double: bool) -> Operand {
        match self.places.source(input) {
            Source::At(Location::Slot(slot)) if self.dies(input) => slot.into(),
            Source::At(_) => self.in_register(input, is_double).into(),
            Source::Constant(bits) if is_double => self.code.double(bits),
            Source::Constant(bits) => {
                self.code.load_constant(SCRATCH, bits);
                SCRATCH.into()
            }
        }
    }

    /// The address that these inputs end with.
    pub fn address(&mut self, Address { scale, offset }: Address, inputs: &[Input]) -> Operand {
        let index = scale.map(|scale| (self.in_register(inputs[inputs.len() - 1], false), scale));
        let base = inputs[inputs.len() - 1 - usize::from(scale.is_some())];
        if let Input::Constant(address) = base
            && let Ok(offset) = address.wrapping_add(offset.into()).wrapping_sub(self.base).try_into()
        {
            return Operand::Memory { base: BASE, index, offset };
        }
        Operand::Memory { base: self.in_register(base, false), index, offset }
    }

    pub fn define_in(&mut self, result: Value, register: Register) -> Register {
        if self.steps.needed.contains(result) {
            self.places.set(result, Place { register: Some(register), slot: None });
        }
        register
    }

    /// The register for the result of an instruction that reads all its inputs first, and reads none from a slot.
    pub fn define(&mut self, result: Value) -> Register {
        self.release();
        self.places.unlock();
        let register = self.allocate(self.is_double(result), self.hint(result));
        self.define_in(result, register)
    }

    /// The register for a result, which holds `first` to begin with. No other input is disturbed.
    pub fn define_over(&mut self, result: Value, first: Input) -> Register {
        let register = match self.places.source(first) {
            Source::At(Location::Register(register)) if self.dies(first) => register,
            source => {
                if let Source::At(Location::Register(register)) = source {
                    self.places.lock(register);
                }
                let register = self.allocate(self.is_double(result), self.hint(result));
                self.code.copy(Location::Register(register), source);
                register
            }
        };
        self.release();
        self.define_in(result, register)
    }
}
