//! A `case` on many literals, as a lookup in a table: of the constants of like arms, or else of the arms.

use super::Translator;
use super::like_arms::{Class, classes};
use super::perfect_hash::PerfectHash;
use super::plans::{Plan, choose};
use super::state::{State, Val};
use super::switch::{MANY_ARMS, SPARSENESS};
use crate::code::{Arm, BlockRef, Body, Exit, Lookup, Op, Operand, Outcome, Reg};
use crate::gc::Word;
use crate::lang::prim::Prim;
use crate::native::abi::Cause;
use crate::native::backend::TRUSTED;
use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::I64;
use cranelift_codegen::ir::{self, InstBuilder, Value};
use hashbrown::HashSet;
use typed_arena::Arena;

/// Tests are as quick as a table of constants for up to this many keys.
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

/// The least key and the size of the range, if the keys are integers that need no hashing.
fn dense_range(keys: &[(Word, Outcome)]) -> Option<(i64, usize)> {
    let numbers = || keys.iter().filter_map(|key| key.0.as_int());
    let (least, most) = numbers().min().zip(numbers().max())?;
    let size = most.abs_diff(least) as usize + 1;
    (size <= SPARSENESS * keys.len()).then_some((least, size))
}

fn lookup_ending(state: &State, block: BlockRef, args: [Val; 2]) -> Option<(Lookup, Plan)> {
    (state.trial.is_none() && args[0].constant().is_none()).then_some(())?;
    let plans = choose(state, Prim::Eq, args, block.feedback.compared.sorts());
    let plan = plans.quick.first().filter(|plan| plans.exact && matches!(plan, Plan::Ints | Plan::Chars))?;
    Some((Lookup::larger(block.body()?, FEW_KEYS)?, *plan))
}

impl Translator<'_, '_> {
    /// Ends a block by a table, if its exit starts a lookup that is worth one and whose subject has had one sort.
    /// Otherwise gives back the state.
    pub(super) fn try_lookup(&mut self, mut state: State, block: BlockRef, args: [Val; 2]) -> Option<State> {
        let Some((Lookup { keys, mut gaps }, plan)) = lookup_ending(&state, block, args) else { return Some(state) };
        let blocks = Arena::new();
        let classes = self.worth_sharing(&state, classes(&keys, &blocks), keys.len());
        if classes.is_empty() && keys.len() <= MANY_ARMS {
            return Some(state);
        }
        let [subject, _] = self.operands(&mut state, plan, args);
        let tabled = HashSet::<Word>::from_iter(classes.iter().flat_map(|it| &it.members).map(|member| member.key));
        let others = Vec::from_iter(keys.iter().copied().filter(|key| !tabled.contains(&key.0)));
        if !classes.is_empty() {
            let missed = self.new_block();
            self.look_up_constants(&state, subject, classes, missed);
            self.switch_to(missed);
        }
        if !others.is_empty() {
            let missed = self.new_block();
            self.look_up_arm(&state, subject, &others, missed);
            self.switch_to(missed);
        }
        gaps.dedup_by(|a, b| self.are_alike(a.1.block, b.1.block));
        self.search_gaps(state, subject, &gaps);
        None
    }

    /// A few large ones that have most of the keys. Among keys that tests can tell apart, only one that has them all.
    fn worth_sharing<'a>(&self, state: &State, classes: Vec<Class<'a>>, keys: usize) -> Vec<Class<'a>> {
        let (most, least_keys) = if keys > MANY_ARMS { (Arm::FEW, keys / 2) } else { (1, keys) };
        let is_fit = |class: &Class| {
            class.members.len() > FEW_KEYS
                && self.is_warm(class.members[0].outcome.block)
                && !(class.guesses() && (state.wary || class.is_wary() || class.has_met_thunk()))
        };
        let fit = Vec::from_iter(classes.into_iter().filter(is_fit).take(most));
        if fit.iter().map(|class| class.members.len()).sum::<usize>() >= least_keys { fit } else { Vec::new() }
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
                let index = self.probe(&Vec::from_iter(keys.iter().map(|key| key.0).zip(0..)), subject, missed);
                self.jump_through_table(index, &Vec::from_iter(targets), missed);
            }
        }
        for (&(_, Outcome { block, cost }), code) in keys.iter().zip(codes) {
            let Some(code) = code else { continue };
            self.switch_to(code);
            let state = State { owed: state.owed + i64::from(cost), ..state.clone() };
            self.as_arm_of_table(state, block, |this, state| this.go_to(state, block, false));
        }
    }

    /// Gives the entry for a key, if there is one.
    pub(super) fn probe(&mut self, entries: &[(Word, u64)], key: Value, missed: ir::Block) -> Value {
        let table = PerfectHash::of(entries);
        let rows = table.rows.into_flattened().into_boxed_slice();
        let [hash, bucket] = [0, 1].map(|part| {
            let product = self.at.ins().imul_imm_s(key, table.multipliers[part] as i64);
            self.at.ins().ushr_imm_s(product, i64::from(table.shift))
        });
        let start = self.int(rows.as_ptr() as i64);
        let row = |this: &mut Self, index| {
            let offset = this.at.ins().imul_imm_s(index, PerfectHash::ROW_BYTES);
            this.at.ins().iadd(start, offset)
        };
        let bucket = row(self, bucket);
        let displacement = self.at.ins().load(I64, TRUSTED, bucket, PerfectHash::DISPLACEMENT);
        let slot = self.at.ins().bxor(hash, displacement);
        let slot = row(self, slot);
        let [held, entry] = [PerfectHash::KEY, PerfectHash::ENTRY].map(|at| self.at.ins().load(I64, TRUSTED, slot, at));
        self.code.tables.push(rows);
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
