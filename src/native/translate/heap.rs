//! Allocation and update.

use super::Translator;
use super::state::{State, Val};
use crate::code::Alloc;
use crate::gc::{Header, Kind, Tag, Word};
use crate::native::abi::{Cause, Context, Service, Type};
use crate::native::backend::TRUSTED;
use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::I64;
use cranelift_codegen::ir::{InstBuilder, MemFlagsData, Value};
use std::mem::offset_of;

/// The bytes before the one in which the payload of a header starts. They hold its flag.
const MARK_OFFSET: i32 = Header::PAYLOAD_SHIFT as i32 / 8;

/// An object whose slots are not filled yet.
#[derive(Clone, Copy)]
struct Reserved {
    base: Value,
    offset: i32,
    header: Header,
}

impl Translator<'_, '_> {
    pub(super) fn header(&mut self, object: Value, tag: u64) -> Value {
        self.at.ins().load(I64, TRUSTED, object, -(tag as i32))
    }

    /// The four bytes of a constructor's header that tell it from all others. They can be compared where they lie.
    pub(super) fn mark_of(&mut self, constructor: Value) -> Value {
        self.at.ins().uload32(MemFlagsData::new().with_notrap(), constructor, MARK_OFFSET - Word::CON_TAG as i32)
    }

    /// What `mark_of` gives for this constructor.
    pub(super) fn mark(&self, tag: Tag) -> i64 {
        let header = Header::con(tag, self.job.surroundings.core.constructors[tag.0 as usize].arity);
        i64::from((header.bits() >> (8 * MARK_OFFSET)) as u32)
    }

    pub(super) fn slot(&mut self, object: Value, tag: u64, index: usize) -> Value {
        self.at.ins().load(I64, TRUSTED, object, 8 + 8 * index as i32 - tag as i32)
    }

    /// Is zero if the word has this tag.
    pub(super) fn tag_differs(&mut self, word: Value, tag: u64) -> Value {
        let untagged = if tag == 0 { word } else { self.at.ins().iadd_imm_s(word, -(tag as i64)) };
        self.at.ins().band_imm_s(untagged, Word::TAG_MASK as i64)
    }

    /// Leaves for a collection if one is due. Allocation may overrun the limit, so one test serves a whole path.
    pub(super) fn check_heap(&mut self, state: &mut State) -> Value {
        let base = *state.heap.get_or_insert_with(|| self.at.ins().get_pinned_reg(I64));
        if !state.heap_checked && state.restart.is_some() {
            let limit = self.context(offset_of!(Context, heap_limit));
            let has_room = self.at.ins().icmp(IntCC::UnsignedLessThanOrEqual, base, limit);
            let full = self.restart(state, Cause::Routine);
            self.require(has_room, full);
            state.heap_checked = true;
        }
        base
    }

    /// Brings the heap pointer up to date, for code that may move it.
    pub(super) fn commit_heap(&mut self, state: &mut State) {
        if let Some(base) = state.heap.take().filter(|_| state.used > 0) {
            let next = self.at.ins().iadd_imm_s(base, std::mem::take(&mut state.used) as i64);
            self.at.ins().set_pinned_reg(next);
        }
    }

    fn reserve(&mut self, state: &mut State, header: Header) -> Reserved {
        let object = Reserved { base: self.check_heap(state), offset: state.used as i32, header };
        state.used += 8 * header.size();
        let header = self.int(header.bits() as i64);
        self.at.ins().store(TRUSTED, header, object.base, object.offset);
        object
    }

    fn pointer(&mut self, object: Reserved) -> Val {
        let tag = object.header.pointer_tag();
        let pointer = self.at.ins().iadd_imm_s(object.base, i64::from(object.offset) + tag as i64);
        Val::Word(pointer, if tag == Word::THUNK_TAG { Type::Any } else { Type::Evaluated })
    }

    fn fill(&mut self, state: &mut State, object: Reserved, parts: &[Val]) {
        let counted = object.header.kind() == Kind::Closure;
        let first = (counted || parts.is_empty()).then_some(Val::Immediate(Word::ZERO));
        for (index, part) in first.into_iter().chain(parts.iter().copied()).enumerate() {
            let word = self.word(state, part);
            self.at.ins().store(TRUSTED, word, object.base, object.offset + 8 + 8 * index as i32);
        }
    }

    pub(super) fn allocate(&mut self, state: &mut State, header: Header, parts: &[Val]) -> Val {
        let object = self.reserve(state, header);
        self.fill(state, object, parts);
        self.pointer(object)
    }

    pub(super) fn allocate_knot(&mut self, state: &mut State, allocs: &[Alloc]) {
        let objects: Vec<_> = allocs.iter().map(|alloc| self.reserve(state, alloc.header)).collect();
        for (alloc, &object) in allocs.iter().zip(&objects) {
            state.set(alloc.dst, self.pointer(object));
        }
        for (alloc, &object) in allocs.iter().zip(&objects) {
            let parts: Vec<_> = alloc.parts.iter().map(|part| self.read(state, part)).collect();
            self.fill(state, object, &parts);
        }
    }

    /// An object with one slot that is not a word, whose header may have more bits set.
    pub(super) fn box_bits(&mut self, state: &mut State, header: Header, more: Option<Value>, bits: Value) -> Value {
        let object = self.reserve(state, header);
        if let Some(more) = more {
            let header = self.at.ins().bor_imm_s(more, header.bits() as i64);
            self.at.ins().store(TRUSTED, header, object.base, object.offset);
        }
        self.at.ins().store(TRUSTED, bits, object.base, object.offset + 8);
        self.at.ins().iadd_imm_s(object.base, i64::from(object.offset) + Word::BOX_TAG as i64)
    }

    /// Overwrites a thunk with its value. With `returns`, the function then returns that value.
    pub(super) fn update(&mut self, state: &mut State, thunk: Val, value: Val, returns: bool) {
        let (thunk, word) = (self.word(state, thunk), self.word(state, value));
        self.commit_heap(state);
        let fuel = if returns { self.fuel(state, 0) } else { state.fuel };
        let done = (!returns).then(|| self.new_block());
        if !matches!(value, Val::Immediate(_) | Val::Word(_, Type::Int)) {
            let (before, old) = (self.here(), self.cold_block());
            self.switch_to(old);
            let (target, signature) = (self.service(Service::Update), self.signature(1));
            if let Some(done) = done {
                self.at.ins().call_indirect(signature, target, &[fuel, thunk, word]);
                self.at.ins().jump(done, &[]);
            } else {
                self.at.ins().return_call_indirect(signature, target, &[fuel, thunk, word]);
            }
            self.switch_to(before);
            let young_start = self.job.surroundings.young_start as i64;
            let is_young = self.compare_with(IntCC::UnsignedGreaterThanOrEqual, thunk, young_start);
            self.require(is_young, old);
        }
        let header = self.int(Header::INDIRECTION.bits() as i64);
        self.at.ins().store(TRUSTED, header, thunk, 0);
        self.at.ins().store(TRUSTED, word, thunk, 8);
        match done {
            Some(done) => {
                self.at.ins().jump(done, &[]);
                self.switch_to(done);
            }
            None => _ = self.at.ins().return_(&[word, fuel]),
        }
    }
}
