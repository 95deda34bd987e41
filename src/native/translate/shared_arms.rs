//! The code that [like arms](super::like_arms) share, and the table of their constants.

use super::Translator;
use super::like_arms::{Class, Member, Sequel, Step, Term};
use super::plans::{Plan, choose};
use super::state::{FrameKind, State, Val};
use crate::code::{BlockRef, Operand};
use crate::gc::Word;
use crate::lang::core::Span;
use crate::native::abi::Type;
use crate::native::backend::TRUSTED;
use crate::runtime::primitives::truth;
use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::I64;
use cranelift_codegen::ir::{self, InstBuilder, Value};

/// A constant that is not the same in all arms of a class.
struct Column {
    constant: usize,
    /// If so, the table has the address of each operand, which the collector keeps up to date as its object moves.
    has_objects: bool,
    holds: Type,
}

impl Column {
    fn all_of(class: &Class) -> Vec<Column> {
        let column = |constant: usize| {
            let words = || class.members.iter().map(|member| member.constants[constant].word());
            let first = words().next()?;
            let holds = match first {
                _ if first.is_lazy() => Type::Any,
                _ if words().all(|word| word.as_int().is_some()) => Type::Int,
                _ => Type::Evaluated,
            };
            words().any(|word| word != first).then(|| Column {
                constant,
                has_objects: words().any(Word::is_pointer),
                holds,
            })
        };
        (0..class.members[0].constants.len()).filter_map(column).collect()
    }

    fn entry(&self, member: &Member) -> u64 {
        let operand: &Operand = member.constants[self.constant];
        if self.has_objects { std::ptr::from_ref(operand) as u64 } else { operand.word().bits() }
    }
}

/// The values of the terms on one path.
#[derive(Clone)]
struct Terms {
    constants: Vec<Val>,
    results: Vec<Option<Val>>,
}

impl Terms {
    fn get(&self, state: &State, term: Term) -> Val {
        match term {
            Term::Given(reg) => state.get(reg),
            Term::Result(step) => self.results[step].expect("it is on this path"),
            Term::Constant(index) => self.constants[index],
        }
    }

    fn all(&self, state: &State, terms: &[Term]) -> Vec<Val> {
        terms.iter().map(|&term| self.get(state, term)).collect()
    }

    /// Loads the parameters of a sequel. Terms mean nothing after that.
    fn leave_for(&self, state: &mut State, sequel: Option<&Sequel>) -> Option<BlockRef> {
        let Sequel { block, params } = sequel?;
        state.registers = params.iter().map(|&(reg, term)| (reg, self.get(state, term))).collect();
        Some(*block)
    }
}

impl Translator<'_, '_> {
    /// A row has the number of its class, if there are several, and then its columns. One of a single word is its own entry.
    pub(super) fn look_up_constants(&mut self, state: &State, subject: Value, classes: &[Class], missed: ir::Block) {
        let (columns, is_numbered) = (Vec::from_iter(classes.iter().map(Column::all_of)), classes.len() > 1);
        let is_direct = !is_numbered && columns[0].len() == 1;
        let (mut rows, mut starts) = (Vec::new(), Vec::new());
        for ((class, columns), number) in classes.iter().zip(&columns).zip(0..) {
            for member in &class.members {
                starts.push((member.key, rows.len()));
                rows.extend(is_numbered.then_some(number).into_iter().chain(columns.iter().map(|it| it.entry(member))));
                self.code.sources.extend(member.origins.iter().map(|origin| origin.0));
            }
        }
        let rows: Box<[u64]> = rows.into();
        let entry = |start: usize| if is_direct { rows[start] } else { rows[start..].as_ptr() as u64 };
        let row = self.probe(starts.into_iter().map(|(key, start)| (key, entry(start))).collect(), subject, missed);
        self.code.tables.push(rows);
        let word_at = |this: &mut Self, index: usize| match is_direct {
            true => row,
            false => this.at.ins().load(I64, TRUSTED, row, (size_of::<u64>() * index) as i32),
        };
        let found = is_numbered.then(|| word_at(self, 0));
        for (number, (class, columns)) in classes.iter().zip(columns).enumerate() {
            let others = found.filter(|_| number + 1 < classes.len()).map(|found| {
                let differs = self.compare_with(IntCC::NotEqual, found, number as i64);
                self.branch(differs)
            });
            let mut constants = Vec::from_iter(class.members[0].constants.iter().map(|it| self.constant(it)));
            for (column, index) in columns.iter().zip(usize::from(is_numbered)..) {
                let entry = word_at(self, index);
                let word = if column.has_objects { self.at.ins().load(I64, TRUSTED, entry, 0) } else { entry };
                constants[column.constant] = Val::Word(word, column.holds);
            }
            let tests = class.members.iter().map(|it| i64::from(it.outcome.cost)).sum::<i64>();
            let state = State { owed: state.owed + tests / class.members.len() as i64, ..state.clone() };
            self.size += class.shape.steps.len() as u32;
            self.steps(state, class, 0, Terms { constants, results: vec![None; class.shape.steps.len()] });
            others.into_iter().for_each(|others| self.switch_to(others));
        }
    }

    /// Translates the paths from a step on, and gives the index after their last.
    fn steps(&mut self, mut state: State, class: &Class, mut index: usize, mut terms: Terms) -> usize {
        loop {
            let (step, site) = (&class.shape.steps[index], class.members[0].origins[index].0);
            terms.results[index] = match step {
                Step::Cost(cost) => {
                    state.owed += i64::from(*cost);
                    None
                }
                Step::Primitive(prim, args) | Step::Ahead(prim, args) => {
                    let (args, seen) = (args.map(|arg| terms.get(&state, arg)), class.sorts(index));
                    if matches!(step, Step::Ahead(..)) && !choose(&state, *prim, args, seen).exact {
                        let never = self.int(0);
                        self.guard(&state, never);
                    }
                    Some(self.primitive(&mut state, *prim, args, seen))
                }
                Step::Comparison(prim, args) => {
                    let args = args.map(|arg| terms.get(&state, arg));
                    let plan = choose(&state, *prim, args, class.sorts(index)).quick.first().copied();
                    // With no plan of its own, the guards of any other send it to the interpreter.
                    let plan = plan.unwrap_or(Plan::Ints);
                    let operands = self.operands(&mut state, plan, args);
                    Some(self.verdict(*prim, plan, operands))
                }
                Step::Construct(header, parts) => {
                    let parts = terms.all(&state, parts);
                    Some(self.allocate(&mut state, *header, &parts))
                }
                Step::Value(term) => {
                    let value = terms.get(&state, *term);
                    Some(self.expect_value(&mut state, value))
                }
                Step::If(term) => {
                    let value = terms.get(&state, *term);
                    let word = self.word(&mut state, value);
                    let is_other = self.compare_with(IntCC::NotEqual, word, truth(true).bits() as i64);
                    let other = self.branch(is_other);
                    index = self.steps(state.clone(), class, index + 1, terms.clone());
                    self.switch_to(other);
                    let is_false = self.compare_with(IntCC::Equal, word, truth(false).bits() as i64);
                    self.guard(&state, is_false);
                    continue;
                }
                last => {
                    self.last_step(state, last, site, &terms);
                    return index + 1;
                }
            };
            index += 1;
        }
    }

    fn expect_value(&mut self, state: &mut State, value: Val) -> Val {
        if value.is_evaluated() {
            return value;
        }
        let (word, lazy) = (self.word(state, value), self.misguess(state));
        let result = Val::Word(self.peek(word, lazy), Type::Evaluated);
        state.learn(value, result);
        result
    }

    fn last_step(&mut self, mut state: State, step: &Step, site: BlockRef, terms: &Terms) {
        match step {
            Step::Return(value) => {
                let value = terms.get(&state, *value);
                self.deliver(state, value, None, true);
            }
            Step::Evaluate(value, sequel) => {
                let value = terms.get(&state, *value);
                let then = terms.leave_for(&mut state, sequel.as_ref());
                self.evaluate(state, site, value, then);
            }
            Step::Call(_, callee, args, sequel) => {
                let (callee, args) = (terms.get(&state, *callee), terms.all(&state, args));
                let then = terms.leave_for(&mut state, sequel.as_ref());
                state.push(then, FrameKind::Then);
                self.call(state, site, callee, args, Span::default());
            }
            Step::Goto(sequel) => {
                terms.leave_for(&mut state, Some(sequel));
                self.go_to(state, sequel.block, true);
            }
            Step::Leave => {
                let exit = self.misguess(&state);
                self.at.ins().jump(exit, &[]);
            }
            _ => unreachable!("a path goes on after any other"),
        }
    }
}
