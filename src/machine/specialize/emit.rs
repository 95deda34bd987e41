//! Writes code for what is stuck on an unknown, and allocates the objects that escape into that code.

use super::evaluate::{Evaluator, Step};
use super::graph::{Graph, Words};
use super::ledger::{HOLE_COST, STEP_COST};
use crate::code::{Alloc, Arm, BlockRef, Builder, Exit, Frame, Node, Object, Op, Operand, Reason, Reg, Role, State};
use crate::gc::{Header, Kind, Word};
use crate::lang::core::{ConId, Span};
use crate::lang::prim::Prim;
use crate::lang::with_stack;
use crate::machine::primitives::tag;

/// The most nodes in a state. Past that, its objects are allocated and forgotten.
const MAX_NODES: usize = 2_000;
/// The most calls for which a unit remembers why they stayed.
const MAX_KEPT: usize = 64;

fn to_operands(words: &[Word]) -> Box<[Operand]> {
    words.iter().map(|&word| word.into()).collect()
}

/// Whether a thunk's code is too plain to gain from a copy: a few blocks, with no call and no allocation.
fn is_plain(code: BlockRef) -> bool {
    let mut pending = Vec::from([code]);
    for _ in 0..8 {
        let Some(block) = pending.pop() else { return true };
        let Some(body) = block.body() else { return false };
        if matches!(body.exit, Exit::Call { .. } | Exit::Invoke { .. })
            || body.ops.iter().any(|op| !op.allocs().is_empty())
        {
            return false;
        }
        body.exit.for_each_block(|next| pending.push(next));
    }
    false
}

impl Evaluator<'_> {
    /// The registers and constants that hold these words from here on.
    pub fn operands(&mut self, words: &[Word]) -> Words {
        self.prepare(words);
        self.operands_as_they_are(words)
    }

    pub fn operands_as_they_are(&mut self, words: &[Word]) -> Words {
        let (first, mut allocs) = (self.out.next_reg(), Vec::new());
        let operands = words.iter().map(|&word| self.operand(word, &mut allocs)).collect();
        // Registers are taken on the way down and filled on the way up, so a cycle shows as an unfilled one.
        let mut filled = vec![false; (self.out.next_reg().0 - first.0) as usize];
        let looks_ahead = allocs.iter().any(|alloc: &Alloc| {
            let unfilled = |reg: Reg| reg >= first && !filled[(reg.0 - first.0) as usize];
            let found = alloc.parts.iter().filter_map(Operand::reg).any(unfilled);
            filled[(alloc.dst.0 - first.0) as usize] = true;
            found
        });
        if looks_ahead {
            self.out.push(Op::Knot(allocs.into()));
        } else {
            allocs.into_iter().for_each(|alloc| self.out.push(Op::Alloc(alloc)));
        }
        operands
    }

    fn operand(&mut self, word: Word, allocs: &mut Vec<Alloc>) -> Word {
        let word = self.graph.resolve(word);
        let Some(node) = self.graph.node(word) else { return word };
        if let Some(reg) = node.register() {
            return reg.word();
        }
        let (dst, parts) = (self.out.fresh(), self.graph.parts(word));
        let object = self.graph.object_mut(word);
        let header = object.header;
        if object.is_thunk() {
            // Anyone may now evaluate it, so nothing more is known of it.
            self.graph.replace(word, Node::Unknown { reg: dst, evaluated: false });
        } else {
            object.home = Some(dst);
        }
        let (header, parts) =
            with_stack(|| match BlockRef::of(header).filter(|&code| self.gains_from_copy(header, code, &parts)) {
                Some(code) => self.abstraction(code, &parts, allocs),
                None => (header, parts.iter().map(|&part| self.operand(part, allocs)).collect()),
            });
        self.cost += STEP_COST * (2 + parts.len() as i64);
        allocs.push(Alloc { dst, header, parts: to_operands(&parts) });
        dst.word()
    }

    fn gains_from_copy(&self, header: Header, code: BlockRef, parts: &[Word]) -> bool {
        if header.kind() == Kind::Selector || self.is_spent() || !self.may_copy(code) {
            return false;
        }
        let parts = || parts.iter().map(|&part| self.graph.resolve(part));
        let opaque =
            |word: Word| self.graph.is_unknown(word) || self.graph.virtual_object(word).is_some_and(|o| o.learned);
        let plain =
            header.kind() == Kind::Thunk && parts().all(|part| opaque(part) || part.is_number()) && is_plain(code);
        !(plain || code.unit.is_some() && parts().all(opaque))
    }

    /// The header and captures of a new closure or thunk, whose code is a hole that knows all that `parts` say.
    fn abstraction(&mut self, code: BlockRef, parts: &[Word], allocs: &mut Vec<Alloc>) -> (Header, Words) {
        // Values can be copied into the hole, but a thunk is shared with the outside.
        let (nodes, _) = self.graph.reach(parts, |object| !object.is_lazy() && !object.learned);
        if nodes.len() > MAX_NODES {
            return (code.header(), parts.iter().map(|&part| self.operand(part, allocs)).collect());
        }
        for node in nodes {
            if self.graph.virtual_object(node).is_some_and(Object::is_lazy) {
                self.operand(node, allocs);
            }
        }
        let args: Words = (0..code.arity()).map(|_| self.graph.unknown(self.out.fresh(), false)).collect();
        let frame = self.frame(code, args.iter().chain(parts).copied());
        let mut state = self.state(&[frame], true);
        state.unfolding.iter_mut().for_each(|call| call.depth = 0);
        // The arguments are the first nodes of the state, and so the first parameters.
        let captures = state.renumber().into_iter().skip(code.arity()).map(Reg::word).collect();
        let hole =
            self.machine.store.block(code.role, self.blame(code.span), code.origin.clone(), Some(self.unit.clone()));
        hole.hides.set(code.hides.get());
        self.attach(hole, None, state);
        (hole.header(), captures)
    }

    /// What `frames` would go on to do.
    pub fn state(&mut self, frames: &[Frame], nested: bool) -> State {
        let owned: Words = frames.iter().filter_map(|frame| self.updated_by(frame)).collect();
        let state = self.graph.snapshot(frames, nested, |blackhole| owned.contains(&blackhole));
        self.cost += STEP_COST * state.nodes.len() as i64;
        State {
            signature: self.signature,
            tested: self.tested,
            trail: self.trail.clone(),
            unfolding: self.unfolding[..].into(),
            ..state
        }
    }

    /// Makes a new block the hole for a state.
    pub fn attach(&mut self, hole: BlockRef, result: Option<Reg>, state: State) {
        self.cost += HOLE_COST;
        self.unit.size.set(self.unit.size.get() + 1);
        hole.set_params(result.into_iter().chain(state.registers()).collect());
        let store = &mut self.machine.store;
        store.registers = hole.params().iter().fold(store.registers, |most, reg| most.max(reg.index() + 1));
        hole.state.replace(Some(self.machine.register_state(state)));
    }

    /// A hole that runs `block` on `words`, with the stack as it is.
    fn continuation(&mut self, role: Role, result: Option<Reg>, block: BlockRef, words: Words) -> BlockRef {
        self.push(block, words);
        let stack = std::mem::take(&mut self.stack);
        let (state, hole) = (self.state(&stack, false), self.block(role, block.span));
        self.stack = stack;
        self.stack.pop();
        self.attach(hole, result, state);
        hole
    }

    /// Leaves the rest to a hole, so that the machine gets a turn.
    pub fn pause(&mut self, block: BlockRef) -> Step {
        let hole = self.continuation(Role::Variant, None, block, self.loaded(block.params()));
        let args = hole.params().iter().map(|reg| reg.word().into()).collect();
        self.out.end(Exit::Invoke { block: hole, args, then: None });
        Step::Done
    }

    /// Has the machine evaluate a thunk of the heap, and goes on in a hole, where its value is known.
    pub fn suspend(&mut self, thunk: Word) -> Step {
        if !self.may_emit() {
            return Step::Stuck;
        }
        thunk.flag();
        self.release_selectors(thunk);
        let (result, force) = (self.out.fresh(), self.machine.stubs.force);
        let hole = (!self.stack_is_dead())
            .then(|| self.continuation(Role::Then, Some(result), force, Words::from_slice(&[thunk])));
        self.out.end(Exit::Eval { value: thunk.into(), then: hole });
        Step::Done
    }

    /// Whether all that waits on the stack is the update of thunks that nothing else can see.
    pub fn stack_is_dead(&self) -> bool {
        let is_private = |thunk| self.graph.virtual_object(thunk).is_some_and(|object| object.home.is_none());
        self.stack.iter().rev().all(|frame| self.updated_by(frame).is_some_and(is_private))
    }

    /// Puts selectors of unknowns in the heap before other code runs, since only there can the collector take the
    /// field and let the rest of the subject die.
    fn release_selectors(&mut self, evaluating: Word) {
        for selector in std::mem::take(&mut self.selectors) {
            if self.graph.resolve(selector) == selector && self.graph.kind(selector) == Some(Kind::Selector) {
                let subject = self.graph.resolve(self.graph.parts(selector)[0]);
                if self.graph.virtual_object(subject).is_some_and(Object::is_lazy) || subject == evaluating {
                    self.selectors.push(selector);
                } else {
                    self.operands(&[selector]);
                }
            }
        }
    }

    /// Ends the block with an exit that has a result, and goes on with that result in `result`.
    pub fn call_out(&mut self, result: Reg, span: Span, exit: impl FnOnce(Option<BlockRef>) -> Exit) -> Step {
        if self.stack_is_dead() {
            self.out.end(exit(None));
            return Step::Done;
        }
        let then = self.block(Role::Then, span);
        self.out.end(exit(Some(then)));
        self.out.start(then, Some(result));
        Step::Return(self.graph.unknown(result, true))
    }

    pub fn emit_return(&mut self, value: Word) -> Step {
        let value = self.operands(&[value])[0].into();
        self.out.end(Exit::Return(value));
        Step::Done
    }

    pub fn emit_update(&mut self, thunk: Word, value: Word) {
        let operands = self.operands(&[thunk, value]);
        self.out.push(Op::Update { thunk: operands[0].into(), value: operands[1].into() });
        if thunk.as_placeholder().is_some() && self.graph.resolve(value) != thunk {
            self.graph.link(thunk, value);
        }
    }

    pub fn emit_primitive(&mut self, prim: Prim, args: [Word; 2], span: Span) -> Word {
        let args = self.operands(&args);
        let reg = self.out.prim(prim, [args[0], args[1]], self.blame(span));
        self.graph.unknown(reg, true)
    }

    pub fn emit_compare(&mut self, prim: Prim, args: [Word; 2], span: Span) -> Step {
        if !self.may_emit() {
            return self.blocked_by(&args);
        }
        self.tested = args.iter().find_map(|arg| arg.as_int());
        let (args, span, result) = (self.operands(&args), self.blame(span), self.out.fresh());
        self.call_out(result, span, |then| Exit::Compare { prim, args: [args[0].into(), args[1].into()], then, span })
    }

    pub fn emit_eval(&mut self, thunk: Word) -> Step {
        if !self.may_emit() {
            return Step::Stuck;
        }
        self.release_selectors(thunk);
        let value = self.operands_as_they_are(&[thunk])[0];
        let thunk = self.graph.resolve(thunk);
        let unknown = self.graph.node(thunk).and_then(Node::register).filter(|_| self.graph.is_unknown(thunk));
        let result = unknown.unwrap_or_else(|| self.out.fresh());
        match self.call_out(result, self.site, |then| Exit::Eval { value: value.into(), then }) {
            Step::Return(_) if unknown.is_some() => {
                self.graph.replace(thunk, Node::Unknown { reg: result, evaluated: true });
                Step::Return(thunk)
            }
            other => other,
        }
    }

    fn note_kept(&mut self, span: Span, reason: Reason) {
        let mut kept = self.unit.kept.borrow_mut();
        if kept.len() < MAX_KEPT && !kept.contains(&(span, reason)) {
            kept.push((span, reason));
        }
    }

    pub fn emit_call(&mut self, callee: Word, mut args: Words, span: Span, reason: Reason) -> Step {
        if !self.may_emit() {
            return self.blocked_by(&[callee]);
        }
        let (span, result) = (self.blame(span), self.out.fresh());
        self.note_kept(span, reason);
        self.release_selectors(Word::ZERO);
        args.insert(0, callee);
        let words = self.operands(&args);
        self.call_out(result, span, |then| Exit::Call {
            callee: words[0].into(),
            args: to_operands(&words[1..]),
            then,
            span,
        })
    }

    pub fn emit_invoke(&mut self, block: BlockRef, args: Words, reason: Reason) -> Step {
        if !self.may_emit() {
            return Step::Stuck;
        }
        self.note_kept(self.site, reason);
        let args = self.operands(&args);
        self.emit_jump(block, &args)
    }

    /// Invokes a block on operands.
    pub fn emit_jump(&mut self, block: BlockRef, args: &[Word]) -> Step {
        if !self.stack.is_empty() {
            self.release_selectors(Word::ZERO);
        }
        let result = self.out.fresh();
        self.call_out(result, self.site, |then| Exit::Invoke { block, args: to_operands(args), then })
    }

    /// Leaves a block whose parameters are loaded to run as it is.
    pub fn leave(&mut self, block: BlockRef, reason: Reason) -> Step {
        self.emit_invoke(block, self.loaded(block.params()), reason)
    }

    /// A new unknown that holds the value of `word`.
    pub fn forget(&mut self, word: Word, evaluated: bool) -> Word {
        let (value, dst) = (self.operands_as_they_are(&[word])[0].into(), self.out.fresh());
        self.out.push(Op::Move { dst, value });
        self.graph.unknown(dst, evaluated && self.graph.is_value(self.graph.resolve(word)))
    }

    /// Does before a branch what its arms would each do. Past a size, the state is allocated and forgotten.
    fn prepare_state(&mut self, live: &[Reg]) {
        let frames = self.stack.iter().filter(|frame| self.updated_by(frame).is_none());
        let saved: Vec<usize> = frames.flat_map(|frame| frame.words.clone()).map(|at| at as usize).collect();
        let roots: Vec<Word> = saved.iter().map(|&at| self.graph.words[at]).chain(self.loaded(live)).collect();
        self.prepare(&roots);
        if self.graph.len() > MAX_NODES && self.graph.reach(&roots, |_| true).0.len() > MAX_NODES {
            saved.into_iter().for_each(|at| self.graph.words[at] = self.forget(self.graph.words[at], true));
            for &reg in live {
                let unknown = self.forget(self.registers[reg], true);
                self.write(reg, unknown);
            }
        }
    }

    /// How many frames are above the topmost one that holds `subject` inside a constructor of these arms.
    fn frames_above_wrapper(&mut self, subject: Word, arms: &[Arm]) -> Option<usize> {
        let is_matched = |header: Header| arms.iter().any(|arm| header == Header::con(arm.tag, header.slots()));
        let constructors = &self.machine.program.core.constructors;
        let counts =
            arms.iter().filter(|arm| constructors[arm.tag.0 as usize].arity > 0).count() == 1 && arms.len() == 2;
        let wraps = |graph: &Graph, object: &Object| {
            let parts = graph.slice(&object.parts);
            // A guest's stack, a parser's input and a tree that is being taken apart all gain from their continuation.
            is_matched(object.header)
                && parts.last().is_some_and(|&part| graph.resolve(part) == subject)
                && (counts || !object.learned && arms.len() > 1)
                && (object.header != Header::con(tag(ConId::CONS), 2) || graph.is_closed(parts[0]))
        };
        if !self.graph.objects().any(|object| wraps(&self.graph, object)) {
            return None;
        }
        (0..self.stack.len()).find(|&above| {
            let saved = self.graph.slice(&self.stack[self.stack.len() - 1 - above].words).to_vec();
            let (nodes, _) = self.graph.reach(&saved, |_| true);
            nodes.iter().filter_map(|&node| self.graph.virtual_object(node)).any(|object| wraps(&self.graph, object))
        })
    }

    /// `K[case x of { C ys -> e }] = case x of { C ys -> K[e][C ys/x] }`, where each right side is a hole.
    pub fn emit_switch(&mut self, subject: Word, arms: &[Arm], default: Option<BlockRef>, span: Span) -> Step {
        if !self.may_emit() {
            return self.blocked_by(&[subject]);
        }
        let (operand, span) = (self.operands(&[subject])[0], self.blame(span));
        let Some(before @ Node::Unknown { reg, .. }) = self.graph.node(self.graph.resolve(subject)).cloned() else {
            self.out.end(Exit::Switch { subject: operand.into(), arms: Box::default(), default: None, span });
            return Step::Done;
        };
        let is_field = |reg: &Reg| arms.iter().any(|arm| arm.fields.iter().any(|field| field.1 == *reg));
        let blocks = arms.iter().map(|arm| arm.block).chain(default);
        let mut live: Vec<Reg> =
            blocks.flat_map(|block| block.params().to_vec()).filter(|reg| !is_field(reg)).collect();
        live.sort_unstable();
        live.dedup();
        self.prepare_state(&live);
        // keep pace: in `f (a (Next dt t)) (b (Next dt t))`, `b` has yet to take its step when `a` branches on `t`.
        // Inside the arms it would take that step again in each, and fall one further behind with every frame.
        if let Some(above) = self.frames_above_wrapper(subject, arms) {
            let block = self.branch_alone(arms, default, span, &live);
            self.push(block, [subject].into_iter().chain(self.loaded(&live)));
            return self.call_variant(above + 1, false, false);
        }
        let several = arms.len() + default.iter().len() > 1;
        let arms = arms.iter().map(|arm| {
            let arity = self.machine.program.core.constructors[arm.tag.0 as usize].arity;
            let regs: Vec<Reg> = (0..arity).map(|_| self.out.fresh()).collect();
            let fields: Words = regs.iter().map(|&reg| self.graph.unknown(reg, false)).collect();
            if arity == 0 {
                self.graph.link(subject, Word::nullary(arm.tag));
            } else {
                let (header, parts) = (Header::con(arm.tag, arity), self.graph.store(fields.iter().copied()));
                let object = Object { home: Some(reg), learned: true, ..Object::new(header, parts) };
                self.graph.replace(subject, Node::Object(object));
            }
            let outside = self.loaded_except(arm, &fields);
            let block = self.continuation(Role::Inner, None, arm.block, outside);
            block.peels.set(several && arity > 0);
            self.graph.replace(subject, before.clone());
            Arm { tag: arm.tag, fields: regs.into_iter().enumerate().collect(), block }
        });
        let arms = arms.collect();
        let default = default.map(|block| self.continuation(Role::Inner, None, block, self.loaded(block.params())));
        self.out.end(Exit::Switch { subject: operand.into(), arms, default, span });
        Step::Done
    }

    /// A block that is only this branch. Its parameters are the subject, and then `live`.
    fn branch_alone(&mut self, arms: &[Arm], default: Option<BlockRef>, span: Span, live: &[Reg]) -> BlockRef {
        let fields = arms.iter().flat_map(|arm| arm.fields.iter().map(|field| field.1));
        let subject = Reg(fields.chain(live.iter().copied()).map(|reg| reg.0 + 1).max().unwrap_or(0));
        let block = self.machine.store.block(Role::Variant, span, self.unit.origin.clone(), None);
        block.set_params([subject].into_iter().chain(live.iter().copied()).collect());
        let mut builder = Builder::new(block, Reg(subject.0 + 1));
        builder.end(Exit::Switch { subject: subject.word().into(), arms: arms.into(), default, span });
        builder.finish(&mut self.machine.store, 0);
        block
    }

    /// The parameters of an arm: its fields, and the registers for the rest.
    fn loaded_except(&self, arm: &Arm, fields: &[Word]) -> Words {
        let field = |reg: &Reg| arm.fields.iter().find(|field| field.1 == *reg).map(|field| fields[field.0]);
        arm.block.params().iter().map(|reg| field(reg).unwrap_or_else(|| self.registers[*reg])).collect()
    }
}
