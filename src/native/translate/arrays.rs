//! Loads and stores. An access that would fail is left to the interpreter.

use super::Translator;
use super::facts::Range;
use super::state::{State, Val};
use crate::code::{Access, Sorts};
use crate::gc::{Header, Storage, Tag, Word};
use crate::native::abi::{Service, Type};
use crate::native::backend::TRUSTED;
use crate::runtime::primitives::UNIT;
use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::{F64, I64};
use cranelift_codegen::ir::{InstBuilder, Value};

/// From a pointer to an array to its first element.
const FIRST: i32 = 8 - Word::BOX_TAG as i32;

impl Translator<'_, '_> {
    pub(super) fn access(&mut self, state: &mut State, access: Access, storage: Storage, args: [Val; 3]) -> Val {
        if access == Access::New {
            let storage = Val::Immediate(Word::small(storage as i64));
            return self.call_out_of_line(state, Service::NewArray, 0, &[args[0], storage, args[2]]);
        }
        let (array, index, address, offset) = self.locate(state, storage, args[0], args[1]);
        if access != Access::Store {
            return match storage {
                Storage::Words => Val::Word(self.at.ins().load(I64, TRUSTED, address, offset), Type::Any),
                Storage::Doubles => Val::Double(self.at.ins().load(F64, TRUSTED, address, offset), None),
                Storage::Bits => {
                    let (byte, shift) =
                        (self.at.ins().uload8(I64, TRUSTED, address, offset), self.place_in_byte(index));
                    let low = self.at.ins().ushr(byte, shift);
                    let tag = self.at.ins().band_imm_s(low, 1);
                    let shifted = self.at.ins().ishl_imm_s(tag, Word::PAYLOAD_SHIFT as i64);
                    Val::Word(self.at.ins().iadd_imm_s(shifted, Word::NULLARY_BYTE as i64), Type::Evaluated)
                }
            };
        }
        match storage {
            Storage::Words => self.store_word(state, [array, index], address, offset, [args[0], args[2]]),
            Storage::Doubles => {
                self.refuse_if(state, args[2].known_type() == Type::Int);
                let double = self.expect_number(state, args[2], Sorts::DOUBLE);
                self.at.ins().store(TRUSTED, double, address, offset);
            }
            Storage::Bits => {
                let word = self.word(state, args[2]);
                if !args[2].constant().is_some_and(|value| storage.can_hold(value)) {
                    let rest = self.at.ins().band_imm_s(word, !(1 << Word::PAYLOAD_SHIFT));
                    let fits = self.compare_with(IntCC::Equal, rest, Word::NULLARY_BYTE as i64);
                    self.guard(state, fits);
                }
                let (byte, shift) = (self.at.ins().uload8(I64, TRUSTED, address, offset), self.place_in_byte(index));
                let one = self.int(1);
                let bit = self.at.ins().ishl(one, shift);
                let changed = match args[2].constant().and_then(Word::as_nullary) {
                    Some(Tag(0)) => self.without(byte, bit),
                    Some(_) => self.at.ins().bor(byte, bit),
                    None => {
                        let (rest, tag) =
                            (self.without(byte, bit), self.at.ins().ushr_imm_s(word, Word::PAYLOAD_SHIFT as i64));
                        let bit = self.at.ins().ishl(tag, shift);
                        self.at.ins().bor(rest, bit)
                    }
                };
                self.at.ins().istore8(TRUSTED, changed, address, offset);
            }
        }
        state.restart = None;
        Val::Immediate(UNIT)
    }

    fn without(&mut self, bits: Value, unwanted: Value) -> Value {
        let wanted = self.at.ins().bxor_imm_s(unwanted, -1);
        self.at.ins().band(bits, wanted)
    }

    fn place_in_byte(&mut self, tagged_index: Value) -> Value {
        let position = self.untag(tagged_index);
        self.at.ins().band_imm_s(position, 7)
    }

    fn refuse_if(&mut self, state: &State, is_wrong: bool) {
        if is_wrong {
            let never = self.int(0);
            self.guard(state, never);
        }
    }

    /// Checks an array and an index. Gives both as words, then the address of the element and an offset from that.
    fn locate(&mut self, state: &mut State, storage: Storage, subject: Val, index: Val) -> (Value, Value, Value, i32) {
        let known = subject.constant().and_then(Word::as_array).filter(|array| array.storage() == storage);
        let (array, tagged) = (self.word(state, subject), self.expect_int(state, index));
        let position = known.zip(index.constant()).and_then(|(array, index)| array.position(storage, index));
        if let Some(offset) =
            position.and_then(|at| i32::try_from(storage.bytes(at + 1) - storage.bytes(1) + FIRST as usize).ok())
        {
            return (array, tagged, array, offset);
        }
        match known {
            Some(known) => self.check_index(state, tagged, known.length()),
            None => self.check_array(state, storage, array, tagged),
        }
        let (distance, offset) = match storage {
            Storage::Bits => (self.at.ins().ushr_imm_s(tagged, 4), FIRST),
            _ => (self.at.ins().ishl_imm_s(tagged, 2), FIRST - 4),
        };
        (array, tagged, self.at.ins().iadd(array, distance), offset)
    }

    fn check_index(&mut self, state: &State, tagged: Value, length: usize) {
        let Range(least, most) = self.range(state, tagged);
        if least < 0 || most >= length as i128 {
            // A tagged index is less than twice the length if the index is less than the length, and not negative.
            let fits = self.compare_with(IntCC::UnsignedLessThan, tagged, 2 * length as i64);
            self.guard(state, fits);
        }
    }

    /// Checks that a word is an array with this storage and such an index.
    fn check_array(&mut self, state: &mut State, storage: Storage, array: Value, tagged: Value) {
        let is_tested = state.facts.has_tested_array(array, storage);
        if !is_tested {
            let differs = self.tag_differs(array, Word::BOX_TAG);
            self.guard_not(state, differs);
        }
        let header = self.header(array, Word::BOX_TAG);
        if !is_tested {
            let kind = self.at.ins().band_imm_s(header, Header::KIND_MASK as i64);
            let is_right = self.compare_with(IntCC::Equal, kind, storage.kind() as i64);
            self.guard(state, is_right);
        }
        let (length, position) = (self.at.ins().ushr_imm_s(header, Header::PAYLOAD_SHIFT as i64), self.untag(tagged));
        let fits = self.at.ins().icmp(IntCC::UnsignedLessThan, position, length);
        self.guard(state, fits);
    }

    /// Goes to `otherwise` unless a word points to a young object.
    fn require_young(&mut self, word: Value, otherwise: cranelift_codegen::ir::Block) {
        let is_int = self.at.ins().band_imm_s(word, 1);
        self.forbid(is_int, otherwise);
        let is_young =
            self.compare_with(IntCC::UnsignedGreaterThanOrEqual, word, self.job.surroundings.young_start as i64);
        self.require(is_young, otherwise);
    }

    /// The machine has to remember a slot of an old array that gets a young object, unless it had one.
    fn store_word(
        &mut self,
        state: &mut State,
        [array, index]: [Value; 2],
        address: Value,
        offset: i32,
        [subject, value]: [Val; 2],
    ) {
        let word = self.word(state, value);
        if matches!(value, Val::Immediate(_) | Val::Word(_, Type::Int)) {
            self.at.ins().store(TRUSTED, word, address, offset);
            return;
        }
        self.commit_heap(state);
        let (plain, remember, done) = (self.new_block(), self.cold_block(), self.new_block());
        self.require_young(word, plain);
        // What is old stays so.
        let young_start = self.job.surroundings.young_start as u64;
        if subject.constant().is_none_or(|known| known.bits() >= young_start) {
            let is_old = self.compare_with(IntCC::UnsignedLessThan, array, young_start as i64);
            self.require(is_old, plain);
        }
        let before = self.at.ins().load(I64, TRUSTED, address, offset);
        self.require_young(before, remember);
        self.at.ins().jump(plain, &[]);
        self.switch_to(remember);
        let (target, signature) = (self.service(Service::Store), self.signature(2));
        self.at.ins().call_indirect(signature, target, &[state.fuel, array, index, word]);
        self.at.ins().jump(done, &[]);
        self.switch_to(plain);
        self.at.ins().store(TRUSTED, word, address, offset);
        self.at.ins().jump(done, &[]);
        self.switch_to(done);
    }
}
