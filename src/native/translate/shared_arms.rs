//! The code that [like arms](super::like_arms) share, and the table of their constants.

use super::Translator;
use super::like_arms::{Class, Member, Sequel, Step, Term, Waiting, else_of};
use super::plans::{Plan, choose};
use super::state::{Frame, FrameKind, State, Val};
use crate::code::{BlockRef, Operand, Reg, Sorts};
use crate::gc::Word;
use crate::lang::core::Span;
use crate::native::abi::{Destination, Type};
use crate::native::backend::TRUSTED;
use crate::runtime::primitives::truth;
use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::I64;
use cranelift_codegen::ir::{self, InstBuilder, Value};
use std::rc::Rc;

/// A constant that is not the same in all arms of a class.
#[derive(Clone, Copy)]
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

enum Constant {
    Common(Val),
    /// In the row, at this index. With none, the row is nothing else, and stands in place of its address.
    Tabled(Column, Option<usize>),
}

/// What it takes to translate the steps of a class, from any of them on.
struct Shared {
    steps: Vec<Step>,
    /// For each step, the block of one arm, and what any arm has seen there.
    sites: Vec<(BlockRef, [Sorts; 2])>,
    constants: Vec<Constant>,
    /// For each step that has a rest, where the arms go on.
    rests: Vec<Option<Destination>>,
    is_wary: bool,
}

impl Shared {
    /// The entries are those of the members, in order.
    fn of(class: Class, constants: Vec<Constant>, entries: &[(Word, u64)]) -> Shared {
        let rest = |(index, step): (usize, &Step)| {
            let blocks = class.members.iter().map(|member| member.origins[index + 1].0);
            step.has_rest().then(|| Destination::Arm(Rc::new(entries.iter().map(|it| it.1).zip(blocks).collect())))
        };
        Shared {
            sites: (0..class.shape.steps.len())
                .map(|step| (class.members[0].origins[step].0, class.sorts(step)))
                .collect(),
            rests: class.shape.steps.iter().enumerate().map(rest).collect(),
            is_wary: class.is_wary(),
            steps: class.shape.steps,
            constants,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct RestId(usize);

/// The steps whose results frames wait for.
#[derive(Default)]
pub struct Rests(Vec<(Rc<Shared>, usize)>);

impl Rests {
    pub fn destination(&self, rest: RestId) -> Destination {
        let (shared, step) = &self.0[rest.0];
        shared.rests[*step].clone().expect("its step has a rest")
    }
}

/// One path through the steps, since their start or the last result that they waited for.
#[derive(Clone)]
struct Path {
    shared: Rc<Shared>,
    row: Value,
    results: Vec<Option<Val>>,
}

impl Path {
    fn new(shared: Rc<Shared>, row: Value) -> Path {
        Path { results: vec![None; shared.steps.len()], shared, row }
    }
}

impl Translator<'_, '_> {
    /// A row has the number of its class, unless that is of no use, and then its columns. A frame knows its arm by the row.
    pub(super) fn look_up_constants(&mut self, state: &State, subject: Value, classes: Vec<Class>, missed: ir::Block) {
        let (columns, count) = (Vec::from_iter(classes.iter().map(Column::all_of)), classes.len());
        let is_numbered = count > 1 || classes[0].shape.steps.iter().any(Step::has_rest);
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
        let entries = Vec::from_iter(starts.into_iter().map(|(key, start)| (key, entry(start))));
        let row = self.probe(&entries, subject, missed);
        self.code.tables.push(rows);
        let (found, mut entries) = ((count > 1).then(|| self.at.ins().load(I64, TRUSTED, row, 0)), &entries[..]);
        for (number, (class, columns)) in classes.into_iter().zip(columns).enumerate() {
            let others = found.filter(|_| number + 1 < count).map(|found| {
                let differs = self.compare_with(IntCC::NotEqual, found, number as i64);
                self.branch(differs)
            });
            let mut constants =
                Vec::from_iter(class.members[0].constants.iter().map(|it| Constant::Common(self.constant(it))));
            for (column, index) in columns.into_iter().zip(usize::from(is_numbered)..) {
                constants[column.constant] = Constant::Tabled(column, (!is_direct).then_some(index));
            }
            let tests = class.members.iter().map(|it| i64::from(it.outcome.cost)).sum::<i64>();
            let state = State { owed: state.owed + tests / class.members.len() as i64, ..state.clone() };
            let own = entries.split_off(..class.members.len()).expect("each arm has an entry");
            self.steps(state, Path::new(Rc::new(Shared::of(class, constants, own)), row), 0);
            others.into_iter().for_each(|others| self.switch_to(others));
        }
    }

    /// Goes on after a call or an evaluation. The registers are the row, and then the parameters of the arms' own blocks.
    pub(super) fn resume_arms(&mut self, mut state: State, rest: RestId, result: Val, saved: &[Val]) {
        let ((shared, step), row) = (self.rests.0[rest.0].clone(), saved[0]);
        state.registers = (0..).map(Reg).zip([row, result].into_iter().chain(saved[1..].iter().copied())).collect();
        state.wary = self.job.last || shared.is_wary;
        self.mark_restart(&mut state, self.rests.destination(rest));
        self.steps(state, Path::new(shared, row.register().expect("a row is no constant")), step + 1);
    }

    fn value_of(&mut self, state: &State, path: &Path, term: Term) -> Val {
        match term {
            Term::Given(reg) => state.get(reg),
            Term::Resumed(index) => state.registers[1 + index].1,
            Term::Result(step) => path.results[step].expect("it is on this path"),
            Term::Constant(index) => match path.shared.constants[index] {
                Constant::Common(value) => value,
                Constant::Tabled(column, index) => {
                    let offset = index.map(|index| (size_of::<u64>() * index) as i32);
                    let entry = offset.map_or(path.row, |offset| self.at.ins().load(I64, TRUSTED, path.row, offset));
                    let word = if column.has_objects { self.at.ins().load(I64, TRUSTED, entry, 0) } else { entry };
                    Val::Word(word, column.holds)
                }
            },
        }
    }

    fn values_of(&mut self, state: &State, path: &Path, terms: &[Term]) -> Vec<Val> {
        terms.iter().map(|&term| self.value_of(state, path, term)).collect()
    }

    /// Translates the paths from a step on.
    fn steps(&mut self, mut state: State, mut path: Path, first: usize) {
        let shared = path.shared.clone();
        for (index, (step, &(site, seen))) in shared.steps.iter().zip(&shared.sites).enumerate().skip(first) {
            self.size += 1;
            path.results[index] = match step {
                Step::Cost(cost) => {
                    state.owed += i64::from(*cost);
                    None
                }
                Step::Primitive(prim, args) | Step::Ahead(prim, args) => {
                    let args = args.map(|arg| self.value_of(&state, &path, arg));
                    if matches!(step, Step::Ahead(..)) && !choose(&state, *prim, args, seen).exact {
                        let never = self.int(0);
                        self.guard(&state, never);
                    }
                    Some(self.primitive(&mut state, *prim, args, seen))
                }
                Step::Comparison(prim, args) => {
                    let args = args.map(|arg| self.value_of(&state, &path, arg));
                    // With no plan of its own, the guards of any other send it to the interpreter.
                    let plan = choose(&state, *prim, args, seen).quick.first().copied().unwrap_or(Plan::Ints);
                    let operands = self.operands(&mut state, plan, args);
                    Some(self.verdict(*prim, plan, operands))
                }
                Step::Construct(header, parts) => {
                    let parts = self.values_of(&state, &path, parts);
                    Some(self.allocate(&mut state, *header, &parts))
                }
                Step::Value(term) => {
                    let value = self.value_of(&state, &path, *term);
                    Some(self.expect_value(&mut state, value, Self::misguess))
                }
                Step::If(term) => {
                    let value = self.value_of(&state, &path, *term);
                    let word = self.word(&mut state, value);
                    let is_other = self.compare_with(IntCC::NotEqual, word, truth(true).bits() as i64);
                    let other = self.branch(is_other);
                    self.steps(state.clone(), path.clone(), index + 1);
                    self.switch_to(other);
                    let is_false = self.compare_with(IntCC::Equal, word, truth(false).bits() as i64);
                    self.guard(&state, is_false);
                    return self.steps(state, path, else_of(&shared.steps, index));
                }
                Step::Evaluate(value, waiting) => {
                    let value = self.value_of(&state, &path, *value);
                    let then = self.make_wait(&mut state, &path, index, waiting);
                    return self.evaluate(state, site, value, then);
                }
                Step::Call(_, callee, args, waiting) => {
                    let (callee, args) = (self.value_of(&state, &path, *callee), self.values_of(&state, &path, args));
                    let then = self.make_wait(&mut state, &path, index, waiting);
                    state.push(then, FrameKind::Then);
                    return self.call(state, site, callee, args, Span::default());
                }
                Step::Return(value) => {
                    let value = self.value_of(&state, &path, *value);
                    return self.deliver(state, value, None, true);
                }
                Step::Goto(sequel) => {
                    self.load_sequel(&mut state, &path, sequel);
                    return self.go_to(state, sequel.block, true);
                }
                Step::Leave => {
                    let exit = self.misguess(&state);
                    self.at.ins().jump(exit, &[]);
                    return;
                }
            };
        }
    }

    /// Terms mean nothing after this.
    fn load_sequel(&mut self, state: &mut State, path: &Path, sequel: &Sequel) {
        state.registers = sequel.params.iter().map(|&(reg, term)| (reg, self.value_of(state, path, term))).collect();
    }

    /// Pushes the frame that waits for a step, or else gives the block that does, with its parameters loaded.
    fn make_wait(&mut self, state: &mut State, path: &Path, step: usize, waiting: &Waiting) -> Option<BlockRef> {
        match waiting {
            Waiting::Caller => None,
            Waiting::Outside(sequel) => {
                self.load_sequel(state, path, sequel);
                Some(sequel.block)
            }
            Waiting::Rest(terms) => {
                // Like a small integer, the address is passed as it is. It never comes before the collector.
                let saved = [vec![Val::Word(path.row, Type::Int)], self.values_of(state, path, terms)].concat();
                let kind = FrameKind::Arm(RestId(self.rests.0.len()));
                self.rests.0.push((path.shared.clone(), step));
                state.frames.push(Frame { block: path.shared.sites[step + 1].0, saved, kind });
                None
            }
        }
    }
}
