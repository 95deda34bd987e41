//! The arms of a wide `case` that differ only in their constants. One piece of code can serve them all, with a table.

use super::flow::{MAX_MISGUESSES, successors};
use crate::code::{Arm, BlockRef, Body, CheapRoom, Exit, Laziness, Op, Operand, Outcome, Reg, Sorts};
use crate::gc::{Header, Kind, Tag, Word};
use crate::lang::core::ConId;
use crate::lang::prim::Prim;
use crate::runtime::code_of;
use hashbrown::{DefaultHashBuilder, HashMap, HashSet};
use indexmap::IndexMap;
use std::cmp::Reverse;
use typed_arena::Arena;

/// The most steps of an arm that shares its code.
const MAX_STEPS: usize = 32;
const UNSEEN: [Sorts; 2] = [Sorts::NONE; 2];

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Term {
    /// A register as it is at the start of the arm.
    Given(Reg),
    /// A parameter of the block that has last waited for a result.
    Resumed(usize),
    /// The result of the step at this index.
    Result(usize),
    /// The arm's constant at this index.
    Constant(usize),
}

/// A block outside the arms, with a term for each parameter but a result.
#[derive(PartialEq, Eq, Hash)]
pub struct Sequel {
    pub block: BlockRef,
    pub params: Vec<(Reg, Term)>,
}

/// What waits for the result of a call or an evaluation.
#[derive(PartialEq, Eq, Hash)]
pub enum Waiting {
    Caller,
    Outside(Sequel),
    /// The steps that come next, whose block saves these terms.
    Rest(Vec<Term>),
}

/// No step has an effect but by a call, or needs a place of its own. So whatever is unusual, a failure included, can be
/// left to the interpreter from before the tests or from after the last call, and that runs the arm which is meant.
#[derive(PartialEq, Eq, Hash)]
pub enum Step {
    /// Takes so many reductions.
    Cost(u32),
    Primitive(Prim, [Term; 2]),
    /// The same for a thunk that is computed in place of being allocated. It may never be needed, so it must be quick.
    Ahead(Prim, [Term; 2]),
    Comparison(Prim, [Term; 2]),
    Construct(Header, Vec<Term>),
    /// The value of a term that is no thunk any more.
    Value(Term),
    /// The steps for `True` come next, and then those for `False`.
    If(Term),
    Evaluate(Term, Waiting),
    /// Of a closure that is the same in all arms, on as many arguments as it takes.
    Call(Word, Term, Vec<Term>, Waiting),
    Return(Term),
    Goto(Sequel),
    /// Stands for a branch that has never run, and that has no shape.
    Leave,
}

impl Step {
    pub fn has_rest(&self) -> bool {
        matches!(self, Step::Evaluate(_, Waiting::Rest(_)) | Step::Call(.., Waiting::Rest(_)))
    }

    fn ends_path(&self) -> bool {
        let leaves =
            matches!(self, Step::Evaluate(..) | Step::Call(..) | Step::Return(_) | Step::Goto(_) | Step::Leave);
        leaves && !self.has_rest()
    }
}

/// Where the steps for `False` start, for the `If` at this index.
pub fn else_of(steps: &[Step], branch: usize) -> usize {
    let (mut paths, mut index) = (1, branch + 1);
    while paths > 0 {
        paths += i32::from(matches!(steps[index], Step::If(_))) - i32::from(steps[index].ends_path());
        index += 1;
    }
    index
}

/// All that like arms have in common.
#[derive(Default, PartialEq, Eq, Hash)]
pub struct Shape {
    pub steps: Vec<Step>,
    /// For each constant, whether it is lazy.
    laziness: Vec<bool>,
}

pub struct Member<'a> {
    pub key: Word,
    pub outcome: Outcome,
    pub constants: Vec<&'a Operand>,
    /// For each step, the block that it is from, and the sorts of operand that it has seen.
    pub origins: Vec<(BlockRef, [Sorts; 2])>,
}

pub struct Class<'a> {
    pub shape: Shape,
    /// The hottest is first.
    pub members: Vec<Member<'a>>,
}

impl Class<'_> {
    /// Whether its code could only guess, and has no slow path.
    pub fn guesses(&self) -> bool {
        let guesses = |step| matches!(step, &Step::Value(_) | Step::Ahead(..) | Step::Comparison(..) | Step::If(_));
        self.shape.steps.iter().any(guesses)
    }

    /// Whether guesses about the arms have kept failing after their calls.
    pub fn is_wary(&self) -> bool {
        let rests = self.shape.steps.iter().enumerate().filter(|(_, step)| step.has_rest());
        let blocks = rests.flat_map(|(index, _)| self.members.iter().map(move |member| member.origins[index + 1].0));
        blocks.fold(0u8, |all, block| all.saturating_add(block.feedback.misguesses.get())) >= MAX_MISGUESSES
    }

    /// Whether any arm has met a thunk where the shape has a value.
    pub fn has_met_thunk(&self) -> bool {
        let values = self.shape.steps.iter().enumerate().filter(|(_, step)| matches!(step, Step::Value(_)));
        values.into_iter().any(|(index, _)| self.members.iter().any(|member| has_met_thunk(member.origins[index].0)))
    }

    /// What any of the arms has seen at a step.
    pub fn sorts(&self, step: usize) -> [Sorts; 2] {
        [0, 1].map(|side| self.members.iter().fold(Sorts::NONE, |all, member| all.with(member.origins[step].1[side])))
    }
}

/// Sorts the arms that have a shape by it, the largest class first.
pub fn classes<'a>(keys: &'a [(Word, Outcome)], blocks: &'a Arena<BlockRef>) -> Vec<Class<'a>> {
    let (shared, mut found) = (shared_blocks(keys), IndexMap::<_, Vec<_>, DefaultHashBuilder>::default());
    for (key, outcome) in keys {
        let member = Member { key: *key, outcome: *outcome, constants: Vec::new(), origins: Vec::new() };
        let mut reader = Reader { blocks, shared: &shared, shape: Shape::default(), member, bound: Vec::new() };
        if reader.read(&outcome.block).is_some() {
            found.entry(reader.shape).or_default().push(reader.member);
        }
    }
    let mut classes = Vec::from_iter(found.into_iter().map(|(shape, members)| Class { shape, members }));
    classes.iter_mut().for_each(|class| class.members.sort_by_key(|it| Reverse(it.outcome.block.runs.get())));
    classes.sort_by_key(|class| Reverse(class.members.len()));
    classes
}

/// The blocks near the starts of the arms that more than one of those leads to.
fn shared_blocks(keys: &[(Word, Outcome)]) -> HashSet<BlockRef> {
    let (mut first_arms, mut shared, mut pending) = (HashMap::new(), HashSet::new(), Vec::new());
    for arm in keys.iter().map(|key| key.1.block) {
        pending.splice(.., [arm]);
        for _ in 0..MAX_STEPS {
            let Some(block) = pending.pop() else { break };
            if *first_arms.entry(block).or_insert(arm) != arm {
                shared.insert(block);
            } else if let Some(body) = block.body() {
                successors(body, |next| pending.push(next));
            }
        }
    }
    shared
}

fn has_met_thunk(block: BlockRef) -> bool {
    block.feedback.laziness.get() == Laziness::Thunk
}

fn plain_body(block: &BlockRef) -> Option<&Body> {
    block.body().filter(|_| block.rescue.get().is_none() && !block.is_seam.get())
}

struct Reader<'a, 's> {
    /// Holds those that only a header names, so that their operands can be borrowed.
    blocks: &'a Arena<BlockRef>,
    shared: &'s HashSet<BlockRef>,
    shape: Shape,
    member: Member<'a>,
    /// The registers that the path has written. A later one hides an earlier.
    bound: Vec<(Reg, Term)>,
}

impl<'a> Reader<'a, '_> {
    fn register(&self, reg: Reg) -> Term {
        self.bound.iter().rfind(|binding| binding.0 == reg).map_or(Term::Given(reg), |binding| binding.1)
    }

    fn term(&mut self, operand: &'a Operand) -> Term {
        operand.reg().map(|reg| self.register(reg)).unwrap_or_else(|| {
            self.shape.laziness.push(operand.word().is_lazy());
            self.member.constants.push(operand);
            Term::Constant(self.member.constants.len() - 1)
        })
    }

    fn terms(&mut self, operands: &'a [Operand]) -> Vec<Term> {
        operands.iter().map(|operand| self.term(operand)).collect()
    }

    fn add(&mut self, step: Step, from: BlockRef, sorts: [Sorts; 2]) -> Option<Term> {
        self.shape.steps.push(step);
        self.member.origins.push((from, sorts));
        (self.shape.steps.len() <= MAX_STEPS).then_some(Term::Result(self.shape.steps.len() - 1))
    }

    fn sequel(&self, block: BlockRef, results: usize) -> Sequel {
        Sequel { block, params: block.params()[results..].iter().map(|&reg| (reg, self.register(reg))).collect() }
    }

    fn is_own(&self, then: &Option<BlockRef>) -> bool {
        then.is_some_and(|then| !self.shared.contains(&then))
    }

    /// Adds a step that `then` waits for, and reads on if that is part of the arm.
    fn wait(&mut self, step: impl FnOnce(Waiting) -> Step, then: &'a Option<BlockRef>, from: BlockRef) -> Option<()> {
        let Some(rest) = then.as_ref().filter(|_| self.is_own(then)) else {
            let waiting = then.map_or(Waiting::Caller, |then| Waiting::Outside(self.sequel(then, 1)));
            return self.add(step(waiting), from, UNSEEN).map(drop);
        };
        let saved = rest.params()[1..].iter().map(|&reg| self.register(reg)).collect();
        self.add(step(Waiting::Rest(saved)), from, UNSEEN)?;
        self.bound.extend(rest.params().iter().copied().zip((0..).map(Term::Resumed)));
        self.read(rest)
    }

    fn go_to(&mut self, block: &'a BlockRef, from: BlockRef) -> Option<()> {
        if self.shared.contains(block) {
            return self.add(Step::Goto(self.sequel(*block, 0)), from, UNSEEN).map(drop);
        }
        self.read(block)
    }

    fn branch(&mut self, block: &'a BlockRef, from: BlockRef) -> Option<()> {
        let (bound, steps, constants) = (self.bound.len(), self.shape.steps.len(), self.member.constants.len());
        let is_read = self.go_to(block, from).is_some();
        self.bound.truncate(bound);
        if !is_read {
            (block.runs.get() == 0).then_some(())?;
            self.shape.steps.truncate(steps);
            self.member.origins.truncate(steps);
            self.shape.laziness.truncate(constants);
            self.member.constants.truncate(constants);
            self.add(Step::Leave, from, UNSEEN)?;
        }
        Some(())
    }

    fn deliver(&mut self, value: Term, then: &'a Option<BlockRef>, from: BlockRef) -> Option<()> {
        let Some(then) = then else { return self.add(Step::Return(value), from, UNSEEN).map(drop) };
        self.bound.push((then.params()[0], value));
        self.go_to(then, from)
    }

    fn read(&mut self, block: &'a BlockRef) -> Option<()> {
        let body = plain_body(block)?;
        self.add(Step::Cost(body.cost), *block, UNSEEN)?;
        body.ops.iter().try_for_each(|op| self.operation(*block, op, Step::Primitive))?;
        match &body.exit {
            Exit::Goto(next) => self.go_to(next, *block),
            Exit::Return(value) => {
                let value = self.term(value);
                self.deliver(value, &None, *block)
            }
            Exit::Eval { value, then } => {
                let value = self.term(value);
                if has_met_thunk(*block) || !self.is_own(then) {
                    return self.wait(|waiting| Step::Evaluate(value, waiting), then, *block);
                }
                let value = self.add(Step::Value(value), *block, UNSEEN)?;
                self.deliver(value, then, *block)
            }
            Exit::Compare { prim, args, then, .. } => {
                let step = Step::Comparison(*prim, args.each_ref().map(|arg| self.term(arg)));
                let verdict = self.add(step, *block, block.feedback.compared.sorts())?;
                self.deliver(verdict, then, *block)
            }
            Exit::Switch { subject, arms, default, .. } => {
                let arm = |con: ConId| Arm::find(arms, Some(Tag(con.0))).map(|arm| &arm.block).or(default.as_ref());
                arms.iter().all(|arm| [ConId::TRUE.0, ConId::FALSE.0].contains(&arm.tag.0)).then_some(())?;
                let step = Step::If(self.term(subject));
                self.add(step, *block, UNSEEN)?;
                [ConId::TRUE, ConId::FALSE].into_iter().try_for_each(|con| self.branch(arm(con)?, *block))
            }
            Exit::Call { callee, args, then, .. } => {
                let closure = Some(callee.word()).filter(|&it| it.is_closure() && code_of(it).arity() == args.len())?;
                let (callee, args) = (self.term(callee), self.terms(args));
                self.wait(|waiting| Step::Call(closure, callee, args, waiting), then, *block)
            }
            Exit::Invoke { .. } | Exit::Match { .. } | Exit::Fail { .. } => None,
        }
    }

    fn operation(&mut self, block: BlockRef, op: &'a Op, primitive: fn(Prim, [Term; 2]) -> Step) -> Option<()> {
        let binding = match op {
            Op::Move { dst, value } => (*dst, self.term(value)),
            Op::Prim { dst, prim, args, seen, .. } if prim.is_quick() => {
                let step = primitive(*prim, args.each_ref().map(|arg| self.term(arg)));
                (*dst, self.add(step, block, seen.sorts())?)
            }
            Op::Alloc(alloc) if alloc.header.kind() == Kind::Con && alloc.header != Header::WEAK => {
                let step = Step::Construct(alloc.header, self.terms(&alloc.parts));
                (alloc.dst, self.add(step, block, UNSEEN)?)
            }
            Op::Alloc(alloc) if alloc.header.kind() == Kind::Thunk => {
                let (code, captures) = (BlockRef::of(alloc.header)?, self.terms(&alloc.parts));
                let outside = self.bound.len();
                self.bound.extend(code.params().iter().copied().zip(captures));
                let value = self.thunk(code, CheapRoom::WHOLE)?;
                self.bound.truncate(outside);
                (alloc.dst, value)
            }
            _ => return None,
        };
        self.bound.push(binding);
        Some(())
    }

    /// The value of a cheap thunk that has no branch.
    fn thunk(&mut self, block: BlockRef, mut room: CheapRoom) -> Option<Term> {
        let body = plain_body(self.blocks.alloc(block))?;
        room.admit(body)?;
        self.add(Step::Cost(body.cost), block, UNSEEN)?;
        body.ops.iter().try_for_each(|op| self.operation(block, op, Step::Ahead))?;
        match &body.exit {
            Exit::Return(value) | Exit::Eval { value, then: None } => Some(self.term(value)),
            Exit::Eval { value, then: Some(then) } => {
                let step = Step::Value(self.term(value));
                let value = self.add(step, block, UNSEEN)?;
                self.bound.push((then.params()[0], value));
                self.thunk(*then, room)
            }
            _ => None,
        }
    }
}
