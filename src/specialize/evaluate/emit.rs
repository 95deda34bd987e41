//! Writes code for what is stuck on an unknown, and allocates the objects that escape into that code.

use super::contents::may_have_effects;
use super::graph::{Nodes, Snapshot};
use super::speculate::Purpose;
use super::{Evaluator, Step};
use crate::code::{Alloc, Arm, BlockRef, Exit, Op, Operand, Reg, Role};
use crate::gc::{Header, Kind, Tag, Word};
use crate::lang::core::Span;
use crate::lang::prim::Prim;
use crate::lang::with_stack;
use crate::specialize::generalize::evidence::{Witness, plain};
use crate::specialize::generalize::shapes::Source;
use crate::specialize::policy::{FEW, HOLE, MAX_NODES, STEP};
use crate::specialize::record::Reason;
use crate::specialize::state::{Frame, Node, Object, Path, Sort, Start, State, Unknown, Words};
use crate::specialize::unit::{Notes, Specialized, is_root};
use smallvec::SmallVec;

/// Gives the operands for some words, with or without knowing what else is live.
pub type Escape<E> = fn(&mut E, &[Word]) -> Words;

fn to_operands(words: &[Word]) -> Box<[Operand]> {
    words.iter().map(|&word| word.into()).collect()
}

/// Whether a thunk's code is too plain to gain from a copy: a few blocks, with no call and no allocation.
fn is_plain(code: BlockRef) -> bool {
    let mut pending = Vec::from([code]);
    for _ in 0..FEW {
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

/// The registers that the arms of a branch read, apart from their fields.
fn live_past_branch(arms: &[Arm], default: Option<BlockRef>) -> SmallVec<[Reg; 16]> {
    let is_field = |reg: Reg| arms.iter().any(|arm| arm.fields.iter().any(|field| field.1 == reg));
    let mut live = SmallVec::new();
    for block in arms.iter().map(|arm| arm.block).chain(default) {
        live.extend(block.params().iter().copied().filter(|&reg| !is_field(reg)));
    }
    live.sort_unstable();
    live.dedup();
    live
}

impl Evaluator<'_> {
    /// The registers and constants that hold these words from here on.
    pub fn operands(&mut self, words: &[Word]) -> Words {
        self.prepare(words, Purpose::Escape);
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
        let Some(node) = self.graph.node(word) else { return plain(word) };
        if let Some(reg) = node.register() {
            return reg.word();
        }
        let (dst, parts) = (self.out.fresh(), self.graph.parts(word));
        let object = self.graph.object_mut(word);
        let header = object.header;
        if object.is_unique() && header.kind() != Kind::Blackhole {
            // Anyone may now evaluate or age it, so nothing more is known of it.
            self.graph.replace(word, Node::Unknown(Unknown::new(dst, header.pointer_tag() != Word::THUNK_TAG)));
            self.outdate_rescue();
        } else {
            object.home = Some(dst);
        }
        let (header, parts) =
            with_stack(|| match BlockRef::of(header).filter(|&code| self.gains_from_copy(header, code, &parts)) {
                Some(code) => self.abstraction(code, &parts, allocs),
                None => (header, parts.iter().map(|&part| self.operand(part, allocs)).collect()),
            });
        self.meter.cost += STEP * (2 + parts.len() as i64);
        self.note_stored(header, &parts);
        allocs.push(Alloc { dst, header, parts: to_operands(&parts) });
        dst.word()
    }

    fn gains_from_copy(&self, header: Header, code: BlockRef, parts: &[Word]) -> bool {
        let is_cut = || self.is_spent() || self.stays_plain(parts);
        if header.kind() == Kind::Selector || is_cut() || !self.may_copy(code) || self.serves_aging(code) {
            return false;
        }
        let parts = || parts.iter().map(|&part| self.graph.resolve(part));
        let opaque =
            |word: Word| self.graph.is_unknown(word) || self.graph.virtual_object(word).is_some_and(|o| o.learned);
        let is_trivial = header.kind() == Kind::Thunk
            && parts().all(|part| opaque(part) || plain(part).is_number())
            && is_plain(code);
        !(is_trivial || code.is_specialized() && parts().all(opaque))
    }

    /// The header and captures of a new closure or thunk, whose code is a hole that knows all that `parts` say.
    fn abstraction(&mut self, code: BlockRef, parts: &[Word], allocs: &mut Vec<Alloc>) -> (Header, Words) {
        // Values can be copied into the hole, but a cell or a thunk that others hold is shared with the outside.
        let owned = if code.role == Role::Thunk { self.thunks_owned_by(parts) } else { Nodes::new() };
        let held =
            Words::from_iter(owned.iter().flat_map(|&thunk| self.graph.parts(thunk)).chain(parts.iter().copied()));
        let (nodes, _) = self.graph.reach(&held, |object| !object.is_unique() && !object.learned);
        if nodes.len() > MAX_NODES {
            return (code.header(), parts.iter().map(|&part| self.operand(part, allocs)).collect());
        }
        for node in nodes.into_iter().filter(|node| !owned.contains(node)) {
            if self.graph.virtual_object(node).is_some_and(Object::is_unique) {
                self.operand(node, allocs);
            }
        }
        let args: Words = (0..code.arity()).map(|_| self.graph.unknown(self.out.fresh(), false)).collect();
        let frame = self.frame(code, args.iter().chain(parts).copied());
        let mut state = self.snapshot(&[frame], true).state;
        state.path = self.path.clone();
        state.path.unfolding.iter_mut().for_each(|call| call.depth = 0);
        // An opening may be an action, which starts only when it is run.
        if self.is_at_start_of_opening() && code.arity() > 0 {
            state.start = Start::Run(None);
        }
        // The arguments are the first nodes of the state, and so the first parameters.
        let captures = state.renumber().into_iter().skip(code.arity()).map(Reg::word).collect();
        let hole = self.runtime.store.block(
            code.role,
            self.blame(code.span),
            code.origin.clone(),
            Some(Notes::blank(self.unit.clone())),
        );
        hole.hides.set(code.hides.get());
        self.attach(hole, None, state);
        (hole.header(), captures)
    }

    /// What `frames` would go on to do.
    pub fn snapshot(&mut self, frames: &[Frame], nested: bool) -> Snapshot {
        let owned: Words = frames.iter().filter_map(|frame| self.updated_by(frame)).collect();
        let owns = |blackhole| owned.contains(&blackhole);
        let snapshot = self.graph.snapshot(frames, nested, owns, &mut self.unit.evidence.borrow_mut());
        self.meter.cost += STEP * (snapshot.state.nodes.len() + frames.len()) as i64;
        snapshot
    }

    /// What the top `count` frames would go on to do.
    pub fn snapshot_top(&mut self, count: usize) -> Snapshot {
        let (passes_contents, stack) = (self.passes_contents(count), std::mem::take(&mut self.stack));
        let top = &stack[stack.len() - count..];
        let snapshot = if passes_contents { self.snapshot_with_contents(top) } else { self.snapshot(top, false) };
        self.stack = stack;
        snapshot
    }

    /// The contents are copied as one frame more.
    pub fn snapshot_with_contents(&mut self, frames: &[Frame]) -> Snapshot {
        let contents = Frame { words: self.contents.clone(), block: self.runtime.stubs.force, ..frames[0] };
        let mut snapshot = self.snapshot(&[frames, &[contents]].concat(), false);
        let mut copies = std::mem::take(&mut snapshot.state.frames).into_vec();
        (snapshot.state.contents, snapshot.state.frames) = (copies.remove(frames.len()).words, copies.into());
        snapshot
    }

    pub fn block(&mut self, role: Role, span: Span) -> BlockRef {
        let notes = Notes::blank(self.unit.clone());
        self.runtime.store.block(role, self.blame(span), self.unit.origin.clone(), Some(notes))
    }

    /// Makes a new block the hole for a state.
    pub fn attach(&mut self, hole: BlockRef, result: Option<Reg>, mut state: State) {
        state.set_place(self.place);
        self.meter.cost += HOLE;
        self.unit.size.set(self.unit.size.get() + 1);
        let mut params = Vec::from_iter(result.into_iter().chain(state.registers().filter(|&reg| Some(reg) != result)));
        // A rescue may be older than the state, and read a thunk whose value the state has in another register.
        for reg in hole.rescue.get().iter().flat_map(|rescue| &rescue.params()[1..]) {
            if !params.contains(reg) {
                params.push(*reg);
            }
        }
        hole.set_params(params.into());
        let store = &mut self.runtime.store;
        store.registers = hole.params().iter().fold(store.registers, |most, reg| most.max(reg.index() + 1));
        hole.set_state(Some(self.specializer.register_state(self.runtime, state)));
    }

    /// The state that runs `block` on `words`, with the stack as it is.
    pub fn state_before(&mut self, block: BlockRef, words: Words, start: Start) -> State {
        self.push(block, words);
        let state = self.snapshot_top(self.stack.len()).state;
        self.stack.pop();
        State { path: Path { since_seam: self.since_seam(), ..self.path.clone() }, start, ..state }
    }

    /// A hole for such a state.
    pub fn continuation(&mut self, role: Role, block: BlockRef, words: Words) -> BlockRef {
        let (state, hole) = (self.state_before(block, words, Start::Compare), self.block(role, block.span));
        self.attach(hole, None, state);
        hole
    }

    /// The same for one side of a guard.
    pub fn guarded_hole(&mut self, block: BlockRef, words: Words, start: Start, span: Span) -> BlockRef {
        let (state, hole) = (self.state_before(block, words, start), self.block(Role::Inner, span));
        self.attach(hole, None, state);
        hole
    }

    /// Ends the code with a hole that runs `block` on `words`.
    pub fn leave_rest(&mut self, block: BlockRef, words: &[Word], start: Start) -> Step {
        let state = self.state_before(block, words.into(), start);
        if let Some((then, result)) = self.out.leave_unwritten().filter(|it| it.0.rescue.get().is_none()) {
            self.attach(then, Some(result), state);
        } else {
            let hole = self.block(Role::Inner, block.span);
            self.attach(hole, None, state);
            self.out.end(Exit::Goto(hole));
        }
        Step::Done
    }

    /// Leaves the rest to a hole, so that the machine gets a turn.
    pub fn pause(&mut self, block: BlockRef) -> Step {
        let hole = self.continuation(Role::Variant, block, self.loaded(block.params()));
        let args = hole.params().iter().map(|reg| reg.word().into()).collect();
        self.out.end(Exit::Invoke { block: hole, args, then: None });
        Step::Done
    }

    /// Has the machine evaluate a thunk of the heap, and goes on in a hole, where its value is known.
    pub fn suspend(&mut self, thunk: Word) -> Step {
        if !self.may_emit() {
            return Step::Stuck;
        }
        self.take_over_thunk(thunk);
        thunk.flag();
        self.release_selectors(thunk);
        let (result, force) = (self.out.fresh(), self.runtime.stubs.force);
        let hole = (!self.stack_is_dead()).then(|| {
            let state = self.state_before(force, Words::from_slice(&[thunk]), Start::Compare);
            let hole = self.block(Role::Then, force.span);
            hole.rescue.set(self.pad());
            self.attach(hole, Some(result), state);
            hole
        });
        self.out.end(Exit::Eval { value: thunk.into(), then: hole });
        Step::Done
    }

    /// The frames but for the updates of thunks that nothing else can see, innermost first.
    fn live_frames(&self) -> impl Iterator<Item = &Frame> {
        let is_private = |thunk| self.graph.virtual_object(thunk).is_some_and(|object| object.home.is_none());
        self.stack.iter().rev().filter(move |frame| !self.updated_by(frame).is_some_and(is_private))
    }

    /// Whether no live frame waits, and no store.
    pub fn stack_is_dead(&self) -> bool {
        self.live_frames().next().is_none() && !self.has_pending_stores()
    }

    /// The one frame that waits, if it is idempotent. A copy of it would be pushed at each lap of a loop.
    fn lone_idempotent_frame(&self) -> Option<BlockRef> {
        let mut blocks = self.live_frames().map(|frame| frame.block);
        let block = blocks.next().filter(|block| block.is_idempotent.get())?;
        let is_alone = blocks.all(|other| other == block) && !self.has_pending_stores() && !self.is_under_handler();
        (is_alone && self.specializer.reading.is_none()).then_some(block)
    }

    /// Puts selectors of unknowns in the heap before other code runs, since only there can the collector take the
    /// field and let the rest of the subject die.
    fn release_selectors(&mut self, evaluating: Word) {
        for selector in std::mem::take(&mut self.ahead.selectors) {
            if self.graph.is_still(selector, Kind::Selector) {
                let subject = self.graph.resolve(self.graph.parts(selector)[0]);
                if self.graph.virtual_object(subject).is_some_and(Object::is_lazy) || subject == evaluating {
                    self.ahead.selectors.push(selector);
                } else {
                    self.operands(&[selector]);
                }
            }
        }
    }

    /// Ends the block with an exit that has a result, and goes on with that result in `result`.
    pub fn call_out(&mut self, result: Reg, span: Span, exit: impl FnOnce(Option<BlockRef>) -> Exit) -> Step {
        let lone = self.lone_idempotent_frame();
        if lone.is_some() || self.stack_is_dead() {
            self.out.end(exit(lone));
            return Step::Done;
        }
        let then = self.block(Role::Then, span);
        then.rescue.set(self.pad());
        self.out.end(exit(Some(then)));
        self.out.start(then, Some(result));
        Step::Return(self.graph.unknown(result, true))
    }

    pub fn emit_return(&mut self, value: Word) -> Step {
        self.write_stores(|_| true);
        self.prepare(&[value], Purpose::Escape);
        self.flatten_data(&[value], None);
        self.pack_within(&[value]);
        self.note_shape(value, Source::Result(self.path.variant));
        self.hoist_constant_data(value);
        let value = self.last_operands(&[value])[0].into();
        self.out.end(Exit::Return(value));
        Step::Done
    }

    pub fn emit_update(&mut self, thunk: Word, value: Word, escape: Escape<Self>) {
        self.prepare(&[thunk, value], Purpose::Escape);
        let operands = escape(self, &[thunk, value]);
        self.out.push(Op::Update { thunk: operands[0].into(), value: operands[1].into() });
        if thunk.as_placeholder().is_some() && self.graph.resolve(value) != thunk {
            self.graph.link(thunk, value);
        }
    }

    pub fn emit_primitive(&mut self, prim: Prim, args: [Word; 2], span: Span) -> Word {
        if matches!(prim, Prim::Copy | Prim::Freeze | Prim::Error | Prim::Raise) {
            self.write_stores(|_| true);
        }
        let (sort, args) = (Sort::after(prim, args.map(|word| self.graph.sort(word))), self.operands(&args));
        if prim.is_effect() {
            self.unit.has_effects.set(true);
            self.outdate_rescue();
        }
        if prim != Prim::Kind {
            self.guard_failures();
        }
        let reg = self.out.prim(prim, [args[0], args[1]], self.blame(span));
        if prim.is_effect() {
            self.end_block_after_effect();
        }
        self.graph.add(Node::Unknown(Unknown { sort, ..Unknown::new(reg, true) }))
    }

    pub fn emit_compare(&mut self, prim: Prim, args: [Word; 2], span: Span) -> Step {
        if !self.may_emit() {
            return self.blocked_by(&args);
        }
        let (args, span, result) = (self.operands(&args), self.blame(span), self.out.fresh());
        self.call_out(result, span, |then| Exit::Compare { prim, args: [args[0].into(), args[1].into()], then, span })
    }

    pub fn emit_eval(&mut self, thunk: Word) -> Step {
        if !self.may_emit() {
            return Step::Stuck;
        }
        self.release_selectors(thunk);
        if let Some(step) = self.unpack(self.graph.resolve(thunk)) {
            return step;
        }
        let value = self.operands_as_they_are(&[thunk])[0];
        let thunk = self.graph.resolve(thunk);
        let unknown = if let Some(&Node::Unknown(unknown)) = self.graph.node(thunk) { Some(unknown) } else { None };
        // A frame does not save the register of its result, which a rescue may need.
        let result = unknown.filter(|_| self.pad().is_none()).map_or_else(|| self.out.fresh(), |unknown| unknown.reg);
        match self.call_out(result, self.site, |then| Exit::Eval { value: value.into(), then }) {
            Step::Return(_) if let Some(unknown) = unknown => {
                self.graph.replace(thunk, Node::Unknown(Unknown { reg: result, evaluated: true, ..unknown }));
                Step::Return(thunk)
            }
            other => other,
        }
    }

    pub fn emit_call(&mut self, callee: Word, mut args: Words, span: Span, reason: Reason) -> Step {
        if !self.may_emit() {
            return self.blocked_by(&[callee]);
        }
        let (span, result) = (self.blame(span), self.out.fresh());
        self.note_kept(span, reason);
        self.release_selectors(Word::ZERO);
        if args.contains(&self.runtime.effects.world) {
            self.forget_contents(|_| true);
        }
        args.insert(0, callee);
        self.prepare(&args, Purpose::Escape);
        if reason == Reason::Unknown {
            self.pack_within(&args);
            (0..).zip(&args).for_each(|(at, &arg)| self.note_shape(arg, Source::Argument(self.path.variant, Reg(at))));
        }
        let words = self.last_operands(&args);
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
        self.calls_itself(block);
        let passes_world = args.contains(&self.runtime.effects.world);
        // A spent unit can do nothing with its contents but hand them from one rescue to the next.
        if passes_world || may_have_effects(block) && !is_root(block) || self.is_spent() {
            self.forget_contents(|_| true);
        }
        self.prepare(&args, Purpose::Escape);
        let args = self.last_operands(&args);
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
    pub fn forget(&mut self, word: Word) -> Word {
        let (value, dst) = (self.operands_as_they_are(&[word])[0].into(), self.out.fresh());
        self.out.push(Op::Move { dst, value });
        self.graph.unknown(dst, self.graph.is_value(self.graph.resolve(word)))
    }

    /// Does before a branch what its arms would each do. Past a size, the state is allocated and forgotten.
    pub fn prepare_state(&mut self, live: &[Reg], subject: Option<Word>) {
        let frames = self.stack.iter().filter(|frame| self.updated_by(frame).is_none());
        let saved: SmallVec<[usize; 32]> = frames.flat_map(|frame| frame.words.clone()).map(|at| at as usize).collect();
        let mut roots = Nodes::from_iter(saved.iter().map(|&at| self.graph.words[at]));
        roots.extend(live.iter().map(|&reg| self.registers[reg]));
        roots.extend_from_slice(self.graph.slice(&self.contents));
        self.prepare(&roots, Purpose::State);
        self.flatten_data(&roots, subject);
        if self.graph.len() > MAX_NODES && self.graph.reach(&roots, |_| true).0.len() > MAX_NODES {
            self.forget_contents(|_| true);
            saved.into_iter().for_each(|at| self.graph.words[at] = self.forget(self.graph.words[at]));
            for &reg in live {
                let unknown = self.forget(self.registers[reg]);
                self.write(reg, unknown);
            }
        }
    }

    /// keep pace: in a chain of units, how many frames are above one that has yet to come to this same branch.
    ///
    /// In `f (a (C t)) (b (C t))`, `b` has not taken its step when `a` branches on `t`. Moved into the arms, which are
    /// left to the next unit of the chain, it would fall one step further behind with each.
    fn frames_above_laggard(&mut self, subject: Word, arms: &[Arm]) -> Option<usize> {
        let wraps = |graph: &super::graph::Graph, object: &Object| {
            arms.iter().any(|arm| object.header == Header::con(arm.tag, object.header.slots()))
                && graph.slice(&object.parts).iter().any(|&part| graph.resolve(part) == subject)
        };
        if !self.unit.link.get().succeeds_own_kind || !self.graph.objects().any(|object| wraps(&self.graph, object)) {
            return None;
        }
        (0..self.stack.len()).find(|&above| {
            let saved = self.graph.slice(&self.stack[self.stack.len() - 1 - above].words).to_vec();
            let (nodes, _) = self.graph.reach(&saved, |_| true);
            nodes.iter().filter_map(|&node| self.graph.virtual_object(node)).any(|object| wraps(&self.graph, object))
        })
    }

    /// table: whether the library branches on a `Map` of which nothing is known. Its paths and rotations would each get a
    /// copy of all that follows, which gains nothing by knowing the shape of one map.
    fn walks_unknown_map(&self, block: BlockRef, arms: &[Arm]) -> bool {
        let is_of_library = !block.is_specialized() && !self.runtime.is_user_source(block.origin.span);
        // A function of any value, such as `compare`, has an arm for maps among many.
        let is_on_map = arms.len() <= 2 && arms.iter().any(|arm| arm.tag == self.runtime.map_node);
        is_of_library && is_on_map && self.passes_checks()
    }

    /// `K[case x of { C ys -> e }] = case x of { C ys -> K[e][C ys/x] }`, where each right side is a hole.
    pub fn emit_switch(
        &mut self,
        block: BlockRef,
        subject: Word,
        arms: &[Arm],
        default: Option<BlockRef>,
        span: Span,
    ) -> Step {
        if !self.may_emit() {
            return self.blocked_by(&[subject]);
        }
        let (operand, span) = (self.operands(&[subject])[0], self.blame(span));
        let Some(&Node::Unknown(before)) = self.graph.node(self.graph.resolve(subject)) else {
            self.guard_failures();
            self.out.end(Exit::Switch { subject: operand.into(), arms: Box::default(), default: None, span });
            return Step::Done;
        };
        let only_arm = self.only_arm(arms, default);
        if only_arm.is_none() {
            self.prepare_state(&live_past_branch(arms, default), Some(self.graph.resolve(subject)));
        }
        if let Some(step) = default.is_none().then(|| self.emit_check(subject, operand, arms, span)).flatten() {
            return step;
        }
        // A block that does nothing but branch can be run again.
        if block.body().is_some_and(|body| body.ops.is_empty()) {
            if let Some(above) = self.frames_above_laggard(subject, arms) {
                self.push(block, self.loaded(block.params()));
                return self.split(above + 1);
            }
            if let Some(step) = self.promote(block, subject, arms, default) {
                return step;
            }
            if self.walks_unknown_map(block, arms) {
                return self.leave(block, Reason::Table);
            }
        }
        let unmatched = default.is_none().then(|| self.arm_for_no_match(subject, span)).flatten();
        if let Some(arm) = only_arm.filter(|_| unmatched.is_none()) {
            return self.take_apart(subject, before, arm, span);
        }
        let several = arms.len() + default.iter().len() > 1;
        let arms = arms.iter().map(|arm| {
            let (regs, fields) = self.learn_constructor(subject, before, arm.tag);
            let outside = self.loaded_except(arm, &fields);
            let block = self.continuation(Role::Inner, arm.block, outside);
            block.notes().into_iter().for_each(|notes| notes.peels.set(several && !fields.is_empty()));
            self.graph.replace(subject, Node::Unknown(before));
            Arm { tag: arm.tag, fields: regs, block }
        });
        let arms = arms.collect();
        let default = default.map(|block| self.continuation(Role::Inner, block, self.loaded(block.params())));
        self.out.end(Exit::Switch { subject: operand.into(), arms, default: default.or(unmatched), span });
        Step::Done
    }

    /// Makes an unknown a constructor of new unknowns. Gives their registers, as an arm has them, and their words.
    pub fn learn_constructor(&mut self, subject: Word, before: Unknown, tag: Tag) -> (Box<[(usize, Reg)]>, Words) {
        let arity = self.runtime.program.core.constructors[tag.0 as usize].arity;
        let regs: Box<[_]> = (0..arity).map(|index| (index, self.out.fresh())).collect();
        let field = |&(_, reg): &(usize, Reg)| Node::Unknown(Unknown { past: before.past, ..Unknown::new(reg, false) });
        let fields: Words = regs.iter().map(|it| self.graph.add(field(it))).collect();
        if arity == 0 {
            self.graph.link(subject, Word::nullary(tag));
        } else {
            let made = Object::new(Header::con(tag, arity), self.graph.store(fields.iter().copied()));
            let object = Object { home: Some(before.reg), learned: true, witness: Witness::DECIDED, ..made };
            self.graph.replace(subject, Node::Object(object));
        }
        (regs, fields)
    }

    /// The parameters of an arm: its fields, and the registers for the rest.
    pub fn loaded_except(&self, arm: &Arm, fields: &[Word]) -> Words {
        let field = |reg: &Reg| arm.fields.iter().find(|field| field.1 == *reg).map(|field| fields[field.0]);
        arm.block.params().iter().map(|reg| field(reg).unwrap_or_else(|| self.registers[*reg])).collect()
    }
}
