//! A `case` on many literals, as a lookup in a table: of its results if those are constants, or else of its arms.

use super::Translator;
use super::perfect_hash::PerfectHash;
use super::plans::{Plan, choose};
use super::state::{State, Val};
use super::switch::{MANY_ARMS, SPARSENESS};
use crate::code::{BlockRef, Body, Exit, Lookup, Op, Operand, Outcome, Reg};
use crate::gc::Word;
use crate::lang::prim::Prim;
use crate::native::abi::{Cause, Type};
use crate::native::backend::TRUSTED;
use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::I64;
use cranelift_codegen::ir::{self, InstBuilder, Value};

/// Tests are as quick as a table of results for up to this many keys.
const FEW_KEYS: usize = 15;

/// A block that only gives a constant: as its result, or in a register of the block that it goes to.
struct Answer<'a> {
    value: &'a Operand,
    receiver: Option<(Reg, BlockRef)>,
}

impl Answer<'_> {
    fn of(block: &BlockRef) -> Option<Answer<'_>> {
        let Body { ops, exit, .. } = block.body()?;
        let answer = match (&ops[..], exit) {
            ([], Exit::Return(value)) => Answer { value, receiver: None },
            ([Op::Move { dst, value }], Exit::Goto(next)) => Answer { value, receiver: Some((*dst, *next)) },
            _ => return None,
        };
        (answer.value.reg().is_none() && !answer.value.word().is_lazy()).then_some(answer)
    }
}

/// The answers of all keys, if they go to one place.
fn answers(keys: &[(Word, Outcome)]) -> Option<Vec<Answer<'_>>> {
    let answers: Vec<_> = keys.iter().map(|key| Answer::of(&key.1.block)).collect::<Option<_>>()?;
    answers.iter().all(|answer| answer.receiver == answers[0].receiver).then_some(answers)
}

/// The least key and the size of the range, if the keys are integers that need no hashing.
fn dense_range(keys: &[(Word, Outcome)]) -> Option<(i64, usize)> {
    let numbers = || keys.iter().filter_map(|key| key.0.as_int());
    let (least, most) = numbers().min().zip(numbers().max())?;
    let size = most.abs_diff(least) as usize + 1;
    (size <= SPARSENESS * keys.len()).then_some((least, size))
}

impl Translator<'_, '_> {
    /// The lookup that a block ends with, if it is worth a table and its subject has had one sort.
    pub(super) fn lookup_ending(&self, state: &State, block: BlockRef, args: [Val; 2]) -> Option<(Lookup, Plan)> {
        (state.trial.is_none() && args[0].constant().is_none()).then_some(())?;
        let plans = choose(state, Prim::Eq, args, block.feedback.compared.sorts());
        let plan = plans.quick.first().filter(|plan| plans.exact && matches!(plan, Plan::Ints | Plan::Chars))?;
        let lookup = Lookup::larger(block.body()?, FEW_KEYS)?;
        (lookup.keys.len() > MANY_ARMS || answers(&lookup.keys).is_some()).then_some((lookup, *plan))
    }

    pub(super) fn look_up_literal(&mut self, mut state: State, lookup: Lookup, plan: Plan, args: [Val; 2]) {
        let [subject, _] = self.operands(&mut state, plan, args);
        let (Lookup { keys, mut gaps }, missed) = (lookup, self.new_block());
        match answers(&keys) {
            Some(answers) => self.look_up_answer(state.clone(), subject, &keys, &answers, missed),
            None => self.look_up_arm(&state, subject, &keys, missed),
        }
        self.switch_to(missed);
        gaps.dedup_by(|a, b| self.are_alike(a.1.block, b.1.block));
        self.search_gaps(state, subject, &gaps);
    }

    fn look_up_answer(
        &mut self,
        mut state: State,
        subject: Value,
        keys: &[(Word, Outcome)],
        answers: &[Answer],
        missed: ir::Block,
    ) {
        let words = || answers.iter().map(|answer| answer.value.word());
        // The collector moves an object, and keeps its operand up to date.
        let has_objects = words().any(Word::is_pointer);
        let entry =
            |it: &Answer| if has_objects { std::ptr::from_ref(it.value) as u64 } else { it.value.word().bits() };
        let entry = self.probe(keys.iter().map(|key| key.0).zip(answers.iter().map(entry)).collect(), subject, missed);
        let word = if has_objects { self.at.ins().load(I64, TRUSTED, entry, 0) } else { entry };
        let value = Val::Word(word, if words().all(|it| it.as_int().is_some()) { Type::Int } else { Type::Evaluated });
        self.code.sources.extend(keys.iter().map(|key| key.1.block));
        state.owed += keys.iter().map(|key| i64::from(key.1.cost)).sum::<i64>() / keys.len() as i64;
        let Some((reg, next)) = answers[0].receiver else { return self.deliver(state, value, None, true) };
        state.set(reg, value);
        self.go_to(state, next, true);
    }

    fn look_up_arm(&mut self, state: &State, subject: Value, keys: &[(Word, Outcome)], missed: ir::Block) {
        let cold = self.restart(state, Cause::Cold);
        let codes = Vec::from_iter(keys.iter().map(|key| self.is_warm(key.1.block).then(|| self.new_block())));
        let targets = codes.iter().map(|code| code.unwrap_or(cold));
        match dense_range(keys) {
            Some((least, size)) => {
                let mut table = vec![missed; size];
                let numbers = keys.iter().filter_map(|key| key.0.as_int());
                numbers.zip(targets).for_each(|(number, target)| table[(number - least) as usize] = target);
                let number = self.untag(subject);
                let index = self.at.ins().iadd_imm_s(number, -least);
                let is_within = self.compare_with(IntCC::UnsignedLessThan, index, size as i64);
                self.require(is_within, missed);
                self.jump_through_table(index, &table, missed);
            }
            None => {
                let index = self.probe(keys.iter().map(|key| key.0).zip(0..).collect(), subject, missed);
                self.jump_through_table(index, &Vec::from_iter(targets), missed);
            }
        }
        for (&(_, Outcome { block, cost }), code) in keys.iter().zip(codes) {
            let Some(code) = code else { continue };
            self.switch_to(code);
            let state = State { owed: state.owed + i64::from(cost), ..state.clone() };
            self.as_arm_of_table(block, |this| this.go_to(state, block, false));
        }
    }

    /// Gives the entry for a key, if there is one.
    fn probe(&mut self, entries: Vec<(Word, u64)>, key: Value, missed: ir::Block) -> Value {
        let table = PerfectHash::of(&entries);
        let [hash, bucket] = [0, 1].map(|part| {
            let product = self.at.ins().imul_imm_s(key, table.multipliers[part] as i64);
            self.at.ins().ushr_imm_s(product, i64::from(table.shift))
        });
        let start = self.int(table.rows.as_ptr() as i64);
        let row = |this: &mut Self, index| {
            let offset = this.at.ins().imul_imm_s(index, PerfectHash::ROW_BYTES);
            this.at.ins().iadd(start, offset)
        };
        let bucket = row(self, bucket);
        let displacement = self.at.ins().load(I64, TRUSTED, bucket, PerfectHash::DISPLACEMENT);
        let slot = self.at.ins().bxor(hash, displacement);
        let slot = row(self, slot);
        let [held, entry] = [PerfectHash::KEY, PerfectHash::ENTRY].map(|at| self.at.ins().load(I64, TRUSTED, slot, at));
        self.code.tables.push(table.rows);
        let is_found = self.at.ins().icmp(IntCC::Equal, held, key);
        self.require(is_found, missed);
        entry
    }

    /// Whether one piece of code will do for both blocks.
    fn are_alike(&self, a: BlockRef, b: BlockRef) -> bool {
        let same = |(a, b): (Answer, Answer)| a.value.word() == b.value.word() && a.receiver == b.receiver;
        a == b || Answer::of(&a).zip(Answer::of(&b)).is_some_and(same) || self.needs_restart(a) && self.needs_restart(b)
    }

    /// Whether a gap is left to the interpreter, from before the tests. Only then can unlike gaps share their code.
    fn needs_restart(&self, gap: BlockRef) -> bool {
        !self.is_warm(gap) && Answer::of(&gap).is_none()
    }

    /// Finds by halves where a value goes that is no key.
    fn search_gaps(&mut self, state: State, subject: Value, gaps: &[(i64, Outcome)]) {
        if let [(_, Outcome { block, cost })] = *gaps {
            if !self.needs_restart(block) {
                return self.go_to(State { owed: state.owed + i64::from(cost), ..state }, block, false);
            }
            let cold = self.restart(&state, Cause::Cold);
            self.at.ins().jump(cold, &[]);
            return;
        }
        let (low, high) = gaps.split_at(gaps.len() / 2);
        let is_high = self.compare_with(IntCC::SignedGreaterThanOrEqual, subject, high[0].0);
        let above = self.branch(is_high);
        self.search_gaps(state.clone(), subject, low);
        self.switch_to(above);
        self.search_gaps(state, subject, high);
    }
}
