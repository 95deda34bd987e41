//! The machine's rules, on values that may be unknown. Where a rule does not apply, `emit` writes it as code.

use super::compare::starts_many_numbers;
use super::graph::{Graph, Words};
use super::ledger::STEP_COST;
use super::registers::Registers;
use super::speculate::{Sought, Speculation};
use super::watch::Watch;
use crate::code::{
    Arm, BlockRef, Body, Builder, Exit, Frame, Hoisting, Object, Op, Operand, Reason, Reg, Role, Signature, Trail,
    Unfolding, Unit,
};
use crate::gc::{Header, Kind, Tag, Word};
use crate::lang::core::{ConId, Span};
use crate::lang::prim::Prim;
use crate::machine::primitives::{NIL, tag, verdict};
use crate::machine::{Machine, Sharing, number};
use std::ops::Range;
use std::rc::Rc;

/// The most steps in one hole under complete sharing, between which the machine can stop the run.
const COMPLETE_STEPS: u64 = 10_000;
/// The longest block that is unfolded, and how many budgets of specialized operations one hole may run. Without
/// these, each unit of a chain could be twice the last.
const MAX_COPIED_OPS: usize = 1_000;
const COPIED_BUDGETS: u64 = 5;
/// The most digits of an integer that is worked on ahead of demand, or bits that one is shifted by.
const MAX_DIGITS: usize = 64;

/// Buffers that outlive one hole.
#[derive(Default)]
pub struct Workspace {
    graph: Graph,
    registers: Registers,
    spare_registers: Registers,
    entered: Vec<(Word, Object)>,
}

pub enum Step {
    /// Runs a block, whose parameters are loaded.
    Run(BlockRef),
    Return(Word),
    /// The code being written has ended.
    Done,
    /// Something must be written as code, where that is not allowed.
    Stuck,
}

pub struct Evaluator<'m> {
    pub machine: &'m mut Machine,
    pub unit: Rc<Unit>,
    pub graph: Graph,
    pub registers: Registers,
    pub spare_registers: Registers,
    pub stack: Vec<Frame>,
    pub out: Builder,
    pub speculation: Option<Speculation>,
    /// The thunks that it has made black holes of, as they were.
    pub entered: Vec<(Word, Object)>,
    pub sought: Option<Sought>,
    /// Whether thunks that were given up on are tried again.
    pub insists: bool,
    /// Set while a sample has found no loop yet: it gives up at this step, or at the first need to write code.
    pub trial_ends: Option<u64>,
    /// The black holes of the real stack that a trial has updated, with their headers.
    pub early_updates: Vec<(Word, Header)>,
    pub watch: Watch,
    pub site: Span,
    pub signature: Signature,
    pub trail: Option<Rc<Trail>>,
    pub unfolding: Vec<Unfolding>,
    /// The selectors that are not in the heap yet.
    pub selectors: Vec<Word>,
    /// Whether the last branch taken was on something closed.
    pub chosen_by_known: bool,
    /// The last known integer that was compared with an unknown.
    pub tested: Option<i64>,
    pub steps: u64,
    copied: u64,
    /// The reductions of source code that the work so far stands for.
    pub weight: u32,
    /// What the work so far has cost, apart from its steps.
    pub cost: i64,
    funds: i64,
}

impl<'m> Evaluator<'m> {
    /// An evaluator that writes the body of `entry`.
    pub fn new(machine: &'m mut Machine, unit: Rc<Unit>, entry: BlockRef) -> Self {
        let Workspace { graph, registers, spare_registers, entered } =
            machine.specializer.workspaces.pop().unwrap_or_default();
        let first_free = entry.params().iter().map(|reg| reg.0 + 1).max().unwrap_or(0);
        Evaluator {
            funds: machine.ledger.funds(&unit.origin, machine.work()),
            machine,
            unit,
            graph,
            registers,
            spare_registers,
            stack: Vec::new(),
            out: Builder::new(entry, Reg(first_free)),
            speculation: None,
            entered,
            sought: None,
            insists: false,
            trial_ends: None,
            early_updates: Vec::new(),
            watch: Watch::default(),
            site: Span::default(),
            signature: Signature::default(),
            trail: None,
            unfolding: Vec::new(),
            selectors: Vec::new(),
            chosen_by_known: false,
            tested: None,
            steps: 0,
            copied: 0,
            weight: 0,
            cost: 0,
        }
    }

    /// Pays for the work, and gives up the code written.
    pub fn retire(mut self) -> (&'m mut Machine, Builder) {
        self.machine.ledger.charge(&self.unit.origin, self.cost + STEP_COST * self.steps as i64);

        self.unit.size.set(self.unit.size.get() + self.out.size());
        self.graph.clear();
        let Evaluator { graph, registers, spare_registers, entered, .. } = self;
        self.machine.specializer.workspaces.push(Workspace { graph, registers, spare_registers, entered });
        (self.machine, self.out)
    }

    #[inline]
    pub fn is_complete(&self) -> bool {
        self.machine.options.sharing == Sharing::Complete
    }

    /// budget: whether the unit is as large as it may be, or has run out of funds.
    #[inline]
    pub fn is_spent(&self) -> bool {
        let budget = self.machine.options.tuning.budget;
        !self.is_complete()
            && self.trial_ends.is_none()
            && (self.unit.size.get() + self.out.size() > budget
                || self.copied > COPIED_BUDGETS * u64::from(budget)
                || self.cost + STEP_COST * self.steps as i64 > self.funds)
    }

    #[inline]
    pub fn may_emit(&self) -> bool {
        self.speculation.is_none() && self.trial_ends.is_none()
    }

    /// Runs until the code ends, or in a speculation until its thunk has a value.
    pub fn drive(&mut self, mut step: Step) -> Step {
        let base = self.speculation.as_ref().map_or(0, |speculation| speculation.base);
        loop {
            step = match step {
                Step::Run(block) => self.run(block),
                Step::Return(value) if self.stack.len() > base => self.resume(value),
                Step::Return(value) if self.may_emit() => self.emit_return(value),
                last => return last,
            }
        }
    }

    #[inline(always)]
    pub fn read(&self, operand: &Operand) -> Word {
        self.graph.resolve(operand.reg().map_or(operand.word(), |reg| self.registers[reg]))
    }

    #[inline(always)]
    fn read_all(&self, operands: &[Operand]) -> Words {
        let mut words = Words::new();
        operands.iter().for_each(|operand| words.push(self.read(operand)));
        words
    }

    #[inline(always)]
    fn store_all(&mut self, operands: &[Operand]) -> Range<u32> {
        let start = self.graph.words.len() as u32;
        for operand in operands {
            let word = self.read(operand);
            self.graph.words.push(word);
        }
        start..self.graph.words.len() as u32
    }

    #[inline(always)]
    pub fn write(&mut self, reg: Reg, word: Word) {
        self.registers.set(reg, word);
    }

    #[inline]
    pub fn load(&mut self, block: BlockRef, words: &[Word]) -> Step {
        self.registers.set_all(block.params(), words);
        Step::Run(block)
    }

    #[inline]
    pub fn frame(&mut self, block: BlockRef, words: impl IntoIterator<Item = Word>) -> Frame {
        Frame { block, words: self.graph.store(words), id: self.machine.specializer.frame_id(), site: self.site }
    }

    pub fn loaded(&self, params: &[Reg]) -> Words {
        params.iter().map(|&reg| self.registers[reg]).collect()
    }

    #[inline]
    pub fn push(&mut self, block: BlockRef, saved: impl IntoIterator<Item = Word>) {
        let frame = self.frame(block, saved);
        self.stack.push(frame);
    }

    #[inline(always)]
    fn save(&mut self, then: Option<BlockRef>) {
        if let Some(block) = then {
            let words = self.graph.store(block.params()[1..].iter().map(|&reg| self.registers[reg]));
            self.stack.push(Frame { block, words, id: self.machine.specializer.frame_id(), site: self.site });
        }
    }

    /// Runs the top frame as the block to run next: the counterpart of pushing a block with all its parameters.
    pub fn proceed(&mut self) -> Step {
        let frame = self.stack.pop().expect("a state has a block to run");
        self.site = frame.site;
        self.registers.set_all(frame.block.params(), self.graph.slice(&frame.words));
        Step::Run(frame.block)
    }

    /// The thunk that a frame updates, if it is such a frame.
    #[inline]
    pub fn updated_by(&self, frame: &Frame) -> Option<Word> {
        (frame.block == self.machine.stubs.update).then(|| self.graph.resolve(self.graph.slice(&frame.words)[0]))
    }

    #[inline(always)]
    fn resume(&mut self, value: Word) -> Step {
        let frame = self.stack.pop().expect("checked by `drive`");
        if let Some(thunk) = self.updated_by(&frame) {
            return if self.update(thunk, value) { Step::Return(value) } else { Step::Stuck };
        }
        self.site = frame.site;
        // A curried function is still being unfolded while its result takes more arguments.
        let depth = self.stack.len() as u32;
        if self.speculation.is_none()
            && self.unfolding.iter().any(|call| call.depth > depth)
            && !self.machine.stubs.is_applier(frame.block)
        {
            self.unfolding.retain(|call| call.depth <= depth);
        }
        self.registers.set_all(&frame.block.params()[1..], self.graph.slice(&frame.words));
        self.deliver(value, Some(frame.block))
    }

    fn update(&mut self, thunk: Word, value: Word) -> bool {
        if self.graph.virtual_object(thunk).is_some_and(|object| object.home.is_none()) {
            self.graph.link(thunk, value);
        } else if self.may_emit() {
            self.emit_update(thunk, value);
        } else {
            return self.update_in_heap(thunk, value);
        }
        true
    }

    #[inline(always)]
    fn run(&mut self, block: BlockRef) -> Step {
        self.steps += 1;
        if let Some(end) = self.speculation.as_ref().map(|speculation| speculation.end).or(self.trial_ends) {
            if self.steps > end {
                return Step::Stuck;
            }
        } else if self.is_spent() {
            return self.leave(block, Reason::Budget);
        } else if self.is_complete() && self.steps > COMPLETE_STEPS {
            return self.pause(block);
        }
        let Some(body) = block.body() else { return self.enter_hole(block) };
        if body.ops.len() > MAX_COPIED_OPS {
            return self.leave(block, Reason::Budget);
        }
        self.steps += body.ops.len() as u64 / 2;
        self.copied += if block.unit.is_some() { body.ops.len() as u64 } else { 0 };
        self.machine.fuel -= i64::from(body.cost);
        // A thunk of the heap is evaluated once in any case, so doing it here saves nothing.
        if !self.in_heap_thunk() {
            self.weight = self.weight.saturating_add(body.cost).saturating_add(body.saved);
        }
        if body.saved > 0 && self.speculation.is_none() {
            self.machine.ledger.credit(block, body.saved);
        }
        for op in &body.ops {
            if let Some(step) = self.execute(op) {
                return step;
            }
        }
        self.exit(block, body)
    }

    /// Gives a step only if the block cannot go on.
    #[inline(always)]
    fn execute(&mut self, op: &Op) -> Option<Step> {
        match op {
            Op::Alloc(alloc) => {
                let parts = self.store_all(&alloc.parts);
                let object = self.make_from_stored(alloc.header, parts);
                self.write(alloc.dst, object);
            }
            Op::Knot(allocs) => self.make_knot(allocs),
            Op::Move { dst, value } => self.write(*dst, self.read(value)),
            Op::Update { thunk, value } => {
                return (!self.update(self.read(thunk), self.read(value))).then_some(Step::Stuck);
            }
            Op::Prim { dst, prim, args, span, .. } => {
                let args = [self.read(&args[0]), self.read(&args[1])];
                let result = match self.fold_primitive(*prim, args) {
                    Some(result) => result,
                    None if self.may_emit() => self.emit_primitive(*prim, args, *span),
                    None => return Some(self.blocked_by(&args)),
                };
                if *prim == Prim::Error {
                    return Some(self.emit_return(result));
                }
                self.write(*dst, result);
            }
        }
        None
    }

    /// `p v1 v2 = v`, unless it fails, has an effect or could take long.
    fn fold_primitive(&mut self, prim: Prim, [a, b]: [Word; 2]) -> Option<Word> {
        let header = self.graph.header(a);
        let is_large = |word: Word| word.kind() == Some(Kind::BigInt) && word.header().size() > MAX_DIGITS;
        let con = header
            .filter(|header| header.kind() == Kind::Con)
            .map(|header| Word::nullary(Tag(header.payload() as u32)));
        match prim {
            Prim::Error | Prim::Trace | Prim::ReadInput | Prim::Dynamic => None,
            Prim::ShiftLeft if b.as_int().is_none_or(|bits| bits > 64 * MAX_DIGITS as i64) => None,
            Prim::Memo if b.is_number() && self.graph.is_closed(a) && self.unit.hoisting.get() > Hoisting::Nothing => {
                let cell = self.hoist(a)?;
                Some(self.machine.memo(cell, b))
            }
            Prim::Memo => None,
            Prim::Specialize => {
                let known = self.hoist_if_closed(a);
                if known.is_closure() {
                    self.machine.specialize_on_request(known);
                }
                known.as_placeholder().is_none().then_some(known)
            }
            Prim::Kind if header.is_some_and(|header| header.kind() == Kind::Closure) => Some(Word::small(4)),
            Prim::Fields if con.is_some() => {
                let cons = Header::con(tag(ConId::CONS), 2);
                Some(self.graph.parts(a).into_iter().rfold(NIL, |rest, field| self.make(cons, &[field, rest])))
            }
            Prim::Kind | Prim::ConName | Prim::ConLabels | Prim::ConInfix | Prim::ConIndex | Prim::ConSiblings
                if con.is_some() =>
            {
                self.machine.pure_primitive(prim, con?, con?).ok()
            }
            _ if [a, b].iter().any(|&word| word.as_placeholder().is_some() || is_large(word)) => None,
            _ => self.machine.pure_primitive(prim, a, b).ok(),
        }
    }

    #[inline(always)]
    fn exit(&mut self, block: BlockRef, body: &Body) -> Step {
        match &body.exit {
            Exit::Return(value) => Step::Return(self.read(value)),
            Exit::Goto(target) => Step::Run(*target),
            Exit::Eval { value, then } => match self.read(value) {
                value if self.graph.is_value(value) => self.deliver(value, *then),
                thunk => {
                    self.save(*then);
                    self.force(thunk)
                }
            },
            Exit::Switch { subject, arms, default, span } => {
                self.switch(block, self.read(subject), arms, *default, *span)
            }
            Exit::Compare { prim, args, then, span } => {
                let [a, b] = [self.read(&args[0]), self.read(&args[1])];
                if let Some(order) = number::order_of_immediates(a, b) {
                    return self.deliver(verdict(*prim, Some(order)), *then);
                }
                let decided = match (self.tag_of(a), self.tag_of(b)) {
                    (Some(x), Some(y)) if x == y && a.as_nullary().is_none() => {
                        self.save(*then);
                        return self.call(self.machine.globals.structural(*prim), Words::from_slice(&[a, b]), *span);
                    }
                    (Some(x), Some(y)) => self.machine.compare_tags(*prim, x, y),
                    _ if a.as_placeholder().or(b.as_placeholder()).is_some() => None,
                    _ => self.machine.compare(*prim, a, b, *span).ok().flatten(),
                };
                if let Some(value) = decided {
                    return self.deliver(value, *then);
                }
                self.save(*then);
                self.emit_compare(*prim, [a, b], *span)
            }
            Exit::Call { callee, args, then, span } => {
                self.save(*then);
                self.call(self.read(callee), self.read_all(args), *span)
            }
            Exit::Invoke { block, args, then } => {
                self.save(*then);
                self.invoke(*block, self.read_all(args))
            }
            Exit::Fail { .. } if !self.may_emit() => Step::Stuck,
            Exit::Fail { message, span } => {
                self.out.end(Exit::Fail { message: message.clone(), span: self.blame(*span) });
                Step::Done
            }
        }
    }

    #[inline(always)]
    fn deliver(&mut self, value: Word, then: Option<BlockRef>) -> Step {
        let Some(then) = then else { return Step::Return(value) };
        self.write(then.params()[0], value);
        Step::Run(then)
    }

    #[inline(always)]
    fn tag_of(&self, value: Word) -> Option<Tag> {
        let boxed = self.graph.header(value).filter(|header| header.kind() == Kind::Con);
        value.as_nullary().or(boxed.map(|header| Tag(header.payload() as u32)))
    }

    /// `case C xs of { .. C ys -> e .. } = e[xs/ys]`
    #[inline(always)]
    fn switch(&mut self, block: BlockRef, subject: Word, arms: &[Arm], default: Option<BlockRef>, span: Span) -> Step {
        let tag = self.tag_of(subject);
        let arm = arms.iter().find(|arm| Some(arm.tag) == tag);
        let target = arm.map(|arm| arm.block).or(default).filter(|_| !self.graph.is_unknown(subject));
        let Some(target) = target else { return self.emit_switch(subject, arms, default, span) };
        self.chosen_by_known = self.graph.is_closed(subject);
        if let Some(arm) = arm.filter(|arm| !arm.fields.is_empty()) {
            arm.fields.iter().for_each(|&(index, reg)| self.registers.set(reg, self.graph.field(subject, index)));
            if let Some(speculation) = &mut self.speculation {
                speculation.consumed = speculation.consumed || !starts_many_numbers(subject);
            }
        }
        // A thunk of the heap is evaluated only the first time that a path is taken, so it says nothing of the path.
        if !self.in_heap_thunk() {
            let decision = (block.address().0 ^ target.address().0.rotate_left(32)) as u64;
            self.signature.mix(decision);
            self.watch.decisions.add(decision);
        }
        Step::Run(target)
    }

    /// Evaluates something that is not known to be a value, for the top of the stack.
    pub fn force(&mut self, thunk: Word) -> Step {
        match self.graph.header(thunk).and_then(BlockRef::of) {
            Some(_) if self.speculation.is_none() && thunk.is_pointer() => self.force_hoisted(thunk),
            Some(_) if self.graph.is_closed(thunk) && self.hoists_work() => self.force_closed(thunk),
            Some(code) if self.may_enter_thunk(thunk, code) => self.enter_thunk(thunk, code),
            _ if self.speculation.is_some() => self.stuck_on(thunk),
            _ => self.emit_eval(thunk),
        }
    }

    pub fn enter_thunk(&mut self, thunk: Word, code: BlockRef) -> Step {
        let mut params = code.params().iter();
        self.graph
            .for_each_part(thunk, |part| params.next().into_iter().for_each(|&reg| self.registers.set(reg, part)));
        self.note_site(code.span);
        let waiting = self.stack.last().and_then(|top| self.updated_by(top));
        self.note_entered(thunk);
        match waiting.filter(|&waiting| self.speculation.is_none() && self.graph.virtual_object(waiting).is_some()) {
            Some(waiting) => self.graph.link(thunk, waiting),
            None => {
                if thunk.as_placeholder().is_some() {
                    let object = self.graph.object_mut(thunk);
                    (object.header, object.parts, object.closed) = (code.blackhole, 0..0, false);
                }
                self.push(self.machine.stubs.update, [thunk]);
            }
        }
        Step::Run(code)
    }

    #[inline]
    pub fn note_site(&mut self, span: Span) {
        if self.machine.is_user_source(span) {
            self.site = span;
        }
    }

    /// Where to place a failure of the code at `span`.
    pub fn blame(&self, span: Span) -> Span {
        if self.site == Span::default() || self.machine.is_user_source(span) { span } else { self.site }
    }

    pub fn block(&mut self, role: Role, span: Span) -> BlockRef {
        self.machine.store.block(role, self.blame(span), self.unit.origin.clone(), Some(self.unit.clone()))
    }
}
