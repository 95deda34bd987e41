//! What is known at one point of one path.

use super::Translator;
use super::facts::Facts;
use super::laps::Lap;
use super::results::VirtualId;
use super::shared_arms::RestId;
use crate::code::{BlockRef, Op, Operand, Reg};
use crate::gc::{Header, Word};
use crate::native::abi::{Sign, Type};
use cranelift_codegen::ir::types::I64;
use cranelift_codegen::ir::{InstBuilder, MemFlagsData, Value};
use std::rc::Rc;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Val {
    Immediate(Word),
    /// A pointer, as it is now, and the address of the operand in which the collector keeps it.
    Constant(Word, usize),
    Word(Value, Type),
    /// A double in a register, and its box if it has one.
    Double(Value, Option<Value>),
    /// An integer of 64 bits, untagged, and its word if it has one.
    Wide(Value, Sign, Option<Value>),
    /// A thunk that is only an argument of the block's exit, and that may never be allocated.
    Postponed(usize),
    /// A result that may never be allocated.
    Virtual(VirtualId),
}

impl Val {
    /// The value in a register that holds this type.
    pub fn held_in(register: Value, held: Type) -> Val {
        match held {
            Type::Double => Val::Double(register, None),
            Type::Wide(sign) => Val::Wide(register, sign, None),
            _ => Val::Word(register, held),
        }
    }

    pub fn known_type(self) -> Type {
        match self {
            Val::Immediate(word) | Val::Constant(word, _) if word.is_lazy() => Type::Any,
            Val::Immediate(word) | Val::Constant(word, _) => {
                Some(Type::of(word)).filter(|it| it.is_number()).unwrap_or(Type::Evaluated)
            }
            Val::Word(_, known) => known,
            Val::Double(..) => Type::Double,
            Val::Wide(_, sign, _) => Type::Wide(sign),
            Val::Virtual(_) => Type::Evaluated,
            Val::Postponed(_) => Type::Any,
        }
    }

    /// The value of the machine code that a word or a number is in.
    pub fn register(self) -> Option<Value> {
        if let Val::Word(value, _) | Val::Double(value, _) | Val::Wide(value, ..) = self { Some(value) } else { None }
    }

    pub fn is_evaluated(self) -> bool {
        self.known_type() != Type::Any
    }

    pub fn constant(self) -> Option<Word> {
        if let Val::Immediate(word) | Val::Constant(word, _) = self { Some(word) } else { None }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FrameKind {
    /// Waits for a call that was inlined.
    Then,
    /// The rest of a callee that starts by evaluating an argument. Returning to it is calling it.
    Callee,
    Update,
    /// The update of a thunk that was never allocated. Its block is that thunk's code.
    Phantom,
    /// Waits in arms that share their code. Its block is that of one of them, and it first saves the row of the right one.
    Arm(RestId),
}

#[derive(Clone)]
pub struct Frame {
    pub block: BlockRef,
    pub saved: Vec<Val>,
    pub kind: FrameKind,
}

#[derive(Clone)]
pub struct State {
    /// A later binding of a register hides an earlier one.
    pub registers: Vec<(Reg, Val)>,
    pub facts: Facts,
    pub lap: Option<Rc<Lap>>,
    /// The virtual objects that have been allocated after all.
    pub made: Vec<(Val, Val)>,
    /// Outermost first.
    pub frames: Vec<Frame>,
    pub fuel: Value,
    /// The reductions not yet taken from `fuel`.
    pub owed: i64,
    /// What was owed at the last label.
    pub owed_before: i64,
    /// The heap pointer, if it has been read, and the bytes allocated since.
    pub heap: Option<Value>,
    pub used: usize,
    pub heap_checked: bool,
    /// The start of this block or an earlier one, from which the interpreter can run the path again.
    pub restart: Option<usize>,
    /// The operations since then.
    pub repeated: usize,
    /// Whether one of those was an update, which a later block must not have run again.
    pub has_updated: bool,
    /// Where a failed guess goes instead of the interpreter.
    pub catch: Option<usize>,
    /// The speculation that this path is part of.
    pub trial: Option<usize>,
    /// Whether guesses about the current block have kept failing.
    pub wary: bool,
    /// How often the interpreter has run the current block.
    pub runs: u32,
}

impl State {
    pub fn new(fuel: Value) -> State {
        State {
            registers: Vec::new(),
            lap: None,
            facts: Facts::default(),
            made: Vec::new(),
            frames: Vec::new(),
            fuel,
            owed: 0,
            owed_before: 0,
            heap: None,
            used: 0,
            heap_checked: false,
            restart: None,
            repeated: 0,
            has_updated: false,
            catch: None,
            trial: None,
            wary: false,
            runs: u32::MAX,
        }
    }

    pub fn get(&self, reg: Reg) -> Val {
        self.registers.iter().rfind(|binding| binding.0 == reg).expect("a block reads only its parameters").1
    }

    pub fn set(&mut self, reg: Reg, value: Val) {
        self.registers.push((reg, value));
    }

    pub fn bind(&mut self, block: BlockRef, values: impl IntoIterator<Item = Val>) {
        self.registers = block.params().iter().copied().zip(values).collect();
    }

    pub fn has_virtuals(&self) -> bool {
        self.registers.iter().any(|binding| matches!(binding.1, Val::Virtual(_)))
    }

    /// Forgets all but the parameters of `block`, and puts those in order.
    pub fn narrow(&mut self, block: BlockRef) {
        self.registers = block.params().iter().map(|&reg| (reg, self.get(reg))).collect();
    }

    /// Makes `then` wait for a result, if there is one.
    pub fn push(&mut self, then: Option<BlockRef>, kind: FrameKind) {
        if let Some(block) = then {
            let saved = block.params()[1..].iter().map(|&reg| self.get(reg)).collect();
            self.frames.push(Frame { block, saved, kind });
        }
    }

    /// The registers, then what each frame saves, innermost first.
    pub fn values(&self) -> impl Iterator<Item = Val> + '_ {
        let saved = self.frames.iter().rev().flat_map(|frame| frame.saved.iter().copied());
        self.registers.iter().map(|binding| binding.1).chain(saved)
    }

    pub fn values_mut(&mut self) -> impl Iterator<Item = &mut Val> {
        let saved = self.frames.iter_mut().rev().flat_map(|frame| &mut frame.saved);
        self.registers.iter_mut().map(|binding| &mut binding.1).chain(saved)
    }

    /// Records that `old` has turned out to be `new`.
    pub fn learn(&mut self, old: Val, new: Val) {
        let is_same = |value: Val| match (value, old) {
            (Val::Word(a, _), Val::Word(b, _)) => a == b,
            _ => value == old,
        };
        let updated = self.frames.iter_mut().filter(|frame| frame.kind != FrameKind::Update);
        let values =
            self.registers.iter_mut().map(|binding| &mut binding.1).chain(updated.flat_map(|it| &mut it.saved));
        values.chain(self.facts.fields_mut()).filter(|value| is_same(**value)).for_each(|value| *value = new);
    }
}

impl Translator<'_, '_> {
    pub(super) fn read(&mut self, state: &State, operand: &Operand) -> Val {
        operand.reg().map_or_else(|| self.constant(operand), |reg| state.get(reg))
    }

    /// An operand of a block that is among the sources.
    pub(super) fn constant(&mut self, operand: &Operand) -> Val {
        match operand.word() {
            word if word.is_pointer() => Val::Constant(word, std::ptr::from_ref(operand) as usize),
            word => Val::Immediate(word),
        }
    }

    /// Counts a run of a block, and makes it a source of the code.
    pub(super) fn pass_through(&mut self, state: &mut State, block: BlockRef) {
        self.adopt(block);
        state.owed += block.body().map_or(0, |body| i64::from(body.cost));
        self.tally(block, |tally| &tally.runs);
    }

    /// Makes a block a source of the code, and shortens its constants that have been evaluated since it was written.
    fn adopt(&mut self, block: BlockRef) {
        let Some(body) = block.body() else { return };
        self.code.sources.push(block);
        let mut changed = false;
        // The thunk of an update is meant as an object, and not as its value.
        if !body.ops.iter().any(|op| matches!(op, Op::Update { .. })) {
            body.for_each_operand(|operand| {
                let value = operand.word().resolved();
                changed |= !value.is_lazy() && operand.0.replace(value) != value;
            });
        }
        self.job.surroundings.store.young.extend(changed.then_some(block));
    }

    /// A value as it is kept in the heap. It may allocate.
    pub(super) fn word(&mut self, state: &mut State, value: Val) -> Value {
        match value {
            Val::Immediate(word) => self.int(word.bits() as i64),
            Val::Constant(_, address) => self.load_at(address),
            Val::Word(word, _) | Val::Double(_, Some(word)) | Val::Wide(.., Some(word)) => word,
            Val::Wide(bits, sign, None) => {
                let word = self.narrow_or_box(state, bits, sign);
                state.learn(value, Val::Wide(bits, sign, Some(word)));
                word
            }
            Val::Double(double, None) => {
                let boxed = self.box_bits(state, Header::DOUBLE, None, double);
                state.learn(value, Val::Double(double, Some(boxed)));
                boxed
            }
            Val::Virtual(_) => {
                let object = self.real(state, value);
                self.word(state, object)
            }
            Val::Postponed(_) => unreachable!("a postponed thunk is settled before its call"),
        }
    }

    /// A value of type `Double`, unboxed.
    pub(super) fn double(&mut self, value: Val) -> Value {
        match (value, value.constant().and_then(Word::as_double)) {
            (Val::Double(double, _), _) => double,
            (_, Some(double)) => self.at.ins().f64const(double),
            _ => unreachable!("{value:?} is no double"),
        }
    }

    /// A value as a label of this type takes it.
    pub(super) fn held_as(&mut self, state: &mut State, value: Val, held: Type) -> Value {
        match held {
            Type::Double => self.double(value),
            Type::Wide(sign) => self.expect_wide(state, value, Some(sign)),
            _ => self.word(state, value),
        }
    }

    pub(super) fn double_bits(&mut self, double: Value) -> Value {
        self.at.ins().bitcast(I64, MemFlagsData::new(), double)
    }

    /// The fuel, less all that is owed but `unpaid`.
    pub(super) fn fuel(&mut self, state: &State, unpaid: i64) -> Value {
        if state.owed == unpaid {
            return state.fuel;
        }
        // Cranelift would fold a chain of additions into its first operand, and so keep that alive.
        let paid = self.int(state.owed - unpaid);
        self.at.ins().isub(state.fuel, paid)
    }
}
