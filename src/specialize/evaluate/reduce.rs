//! The machine's rules, on values that may be unknown. Where a rule does not apply, `emit` writes it as code.

use super::emit::Escape;
use super::{Evaluator, Step};
use crate::code::{Access, Arm, BlockRef, Body, Exit, Lookup, Op, Operand, Reg};
use crate::gc::{Header, Kind, Tag, Word};
use crate::lang::core::{ConId, Span};
use crate::lang::prim::Prim;
use crate::runtime::primitives::{NIL, UNIT, kind, tag, verdict};
use crate::runtime::{Failure, number};
use crate::specialize::generalize::evidence::plain;
use crate::specialize::policy::ledger::Ticks;
use crate::specialize::policy::{FEW, MANY, MAX_NODES, ROOM, SEARCH_STEPS};
use crate::specialize::record::Reason;
use crate::specialize::state::{Frame, Node, Sort, Words};
use crate::specialize::unit::Specialized;
use std::cmp::Ordering;
use std::ops::Range;
use std::rc::Rc;

impl Evaluator<'_> {
    /// Runs until the code ends, or in a speculation until its thunk has a value.
    pub fn drive(&mut self, mut step: Step) -> Step {
        let base = self.ahead.speculation.as_ref().map_or(0, |speculation| speculation.base);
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
        for operand in operands {
            words.push(self.read(operand));
        }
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
        Frame { block, words: self.graph.store(words), id: self.specializer.frame_id(), site: self.site }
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
        let is_repeated =
            |then: &BlockRef| then.is_idempotent.get() && self.stack.last().is_some_and(|top| top.block == *then);
        if let Some(block) = then.filter(|then| !is_repeated(then)) {
            let words = self.graph.store(block.params()[1..].iter().map(|&reg| self.registers[reg]));
            self.stack.push(Frame { block, words, id: self.specializer.frame_id(), site: self.site });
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
        (frame.block == self.runtime.stubs.update).then(|| self.graph.resolve(self.graph.slice(&frame.words)[0]))
    }

    #[inline(always)]
    fn resume(&mut self, value: Word) -> Step {
        let frame = self.stack.pop().expect("checked by `drive`");
        if let Some(thunk) = self.updated_by(&frame) {
            return if self.update(thunk, value, Self::last_operands) { Step::Return(value) } else { Step::Stuck };
        }
        self.site = frame.site;
        // A curried function is still being unfolded while its result takes more arguments.
        let depth = self.stack.len() as u32;
        if self.ahead.speculation.is_none()
            && self.path.unfolding.iter().any(|call| call.depth > depth)
            && !self.runtime.stubs.is_applier(frame.block)
        {
            self.path.unfolding.retain(|call| call.depth <= depth);
        }
        self.registers.set_all(&frame.block.params()[1..], self.graph.slice(&frame.words));
        self.deliver(value, Some(frame.block))
    }

    fn update(&mut self, thunk: Word, value: Word, escape: Escape<Self>) -> bool {
        if self.graph.virtual_object(thunk).is_some_and(|object| object.home.is_none()) {
            self.decide(thunk);
            self.graph.link(thunk, value);
        } else if self.may_emit() {
            self.emit_update(thunk, value, escape);
        } else {
            return self.update_in_heap(thunk, value);
        }
        true
    }

    /// Runs blocks for as long as each leads straight to the next, which most do.
    #[inline(never)]
    fn run(&mut self, mut block: BlockRef) -> Step {
        loop {
            self.meter.steps += 1;
            if self.meter.steps >= self.meter.next_look
                && let Some(step) = self.look_at_limits(block)
            {
                return step;
            }
            let Some(body) = block.body() else { return self.enter_hole(block) };
            if !body.ops.is_empty() || block.rescue.get().is_some() {
                return self.run_operations(block, body);
            }
            self.count(block, body);
            match self.exit(block, body) {
                Step::Run(next) => block = next,
                step => return step,
            }
        }
    }

    #[inline(always)]
    fn count(&mut self, block: BlockRef, body: &Body) {
        self.meter.reductions += u64::from(body.cost);
        // A thunk of the heap is evaluated once in any case, so doing it here saves nothing.
        if !self.in_heap_thunk() {
            self.meter.weight += u64::from(body.cost) + u64::from(body.saved);
        }
        if body.saved > 0
            && self.ahead.speculation.is_none()
            && let Some(unit) = block.unit()
        {
            self.specializer.ledger.charge(&unit.account, -Ticks(body.saved.into()));
        }
    }

    /// Gives a step if evaluation must end before this block, or go on in another way.
    #[inline(never)]
    fn look_at_limits(&mut self, block: BlockRef) -> Option<Step> {
        let steps = self.meter.steps;
        if let Some(speculation) = &self.ahead.speculation {
            self.meter.next_look = speculation.end + 1;
            return (steps > speculation.end).then_some(Step::Stuck);
        }
        self.meter.next_look = steps + 2 * FEW as u64;
        let step = match self.search.as_ref().map(|search| search.end) {
            Some(_) if self.is_search_hopeless() && !self.has_found_large_guest(false) => Step::Stuck,
            Some(end) if steps > end || self.is_search_hopeless() => self.forget_drifts(block),
            Some(end) => {
                self.meter.next_look = self.meter.next_look.min(end + 1);
                return None;
            }
            None if self.is_spent() => self.leave(block, Reason::Budget),
            None if self.is_complete() && steps > SEARCH_STEPS => self.pause(block),
            None if self.is_at_seam => self.leave_at_seam(block),
            None => self.watch.count.take().map(|count| self.forget_count(count, block))?,
        };
        self.meter.look_now();
        Some(step)
    }

    /// Runs a block that has operations or a rescue.
    #[inline(never)]
    fn run_operations(&mut self, block: BlockRef, body: &Body) -> Step {
        // Or else each unit of a chain could be twice the last.
        if body.ops.len() > MAX_NODES {
            return self.leave(block, Reason::Budget);
        }
        if let Some(Op::Access { access: Access::Index, args: [array, index, _], .. }) = body.ops.first()
            && self.may_emit()
            && let Some(step) = self.promote_index(block, self.read(array), self.read(index))
        {
            return step;
        }
        self.meter.steps += body.ops.len() as u64 / 2;
        self.count(block, body);
        let rescue = block.rescue.get().filter(|_| self.ahead.speculation.is_none());
        self.rescue.copied = rescue.or(self.rescue.copied);
        let step = body.ops.iter().find_map(|op| self.execute(op)).unwrap_or_else(|| {
            // Past any other exit than these, a failure is for the frame that waits.
            self.rescue
                .copied
                .take_if(|_| rescue.is_some() && !matches!(body.exit, Exit::Switch { .. } | Exit::Fail { .. }));
            self.exit(block, body)
        });
        self.rescue.copied.take_if(|_| rescue.is_some());
        step
    }

    /// Gives a step only if the block cannot go on.
    #[inline(always)]
    fn execute(&mut self, op: &Op) -> Option<Step> {
        match op {
            Op::Alloc(alloc)
                if alloc.header.is_array() && self.ahead.speculation.is_some() && !self.makes_arrays_ahead() =>
            {
                return Some(Step::Stuck);
            }
            Op::Access { dst, access, storage, args, span } => {
                let args = args.each_ref().map(|arg| self.read(arg));
                let Some(result) = self.access(*access, *storage, args, *span) else { return Some(Step::Stuck) };
                self.write(*dst, result);
            }
            Op::Alloc(alloc) if alloc.header == Header::WEAK => {
                let object = self.make_weak(self.read(&alloc.parts[0]));
                self.write(alloc.dst, object);
            }
            Op::Alloc(alloc) => {
                let parts = self.store_all(&alloc.parts);
                let object = self.make_from_stored(alloc.header, parts);
                self.write(alloc.dst, object);
            }
            Op::Knot(allocs) => self.make_knot(allocs),
            Op::Move { dst, value } => self.write(*dst, self.read(value)),
            Op::Update { thunk, value } => {
                return (!self.update(self.read(thunk), self.read(value), Self::operands_as_they_are))
                    .then_some(Step::Stuck);
            }
            Op::Prim { dst, prim, args, span, .. } => {
                let args = [self.read(&args[0]), self.read(&args[1])];
                let caught = match (prim, plain(args[0]).as_int()) {
                    (Prim::Raise, _) => self.raise(|_| args[0]),
                    (Prim::Error, Some(site)) => self.fail(Failure::Call, Span::from_site(site), |_| args[1]),
                    _ => None,
                };
                if caught.is_some() {
                    return caught;
                }
                let result = match self.fold_primitive(*prim, args) {
                    Some(result) => result,
                    None if prim.is_effect() && !self.may_have_effect() => return Some(Step::Stuck),
                    None if self.may_emit() => self.emit_primitive(*prim, args, *span),
                    None => return Some(self.blocked_by(&args)),
                };
                if matches!(prim, Prim::Error | Prim::Raise) {
                    return Some(self.emit_return(result));
                }
                self.write(*dst, result);
            }
        }
        None
    }

    /// `p v1 v2 = v`, unless it fails, has an effect or could take long.
    fn fold_primitive(&mut self, prim: Prim, operands: [Word; 2]) -> Option<Word> {
        self.note_used(operands);
        let [a, b] = operands.map(plain);
        let header = self.graph.header(a);
        let is_large = |word: Word| word.kind() == Some(Kind::BigInt) && word.header().size() > MANY;
        let con = header.and_then(Header::tag).map(Word::nullary);
        match prim {
            Prim::Error | Prim::Raise | Prim::Trace | Prim::Host | Prim::Dynamic => None,
            Prim::PutChar => self.skips_output().then_some(UNIT),
            Prim::Freeze | Prim::Copy => self.fold_on_virtual_array(a, prim == Prim::Copy),
            Prim::ShiftLeft if b.as_int().is_none_or(|bits| bits > 64 * MANY as i64) => None,
            Prim::Later | Prim::Transition => self.age(prim, operands),
            Prim::Specialize => {
                let known = self.hoist_if_closed(a);
                if known.is_closure() {
                    self.specializer.request(self.runtime, known);
                }
                known.as_placeholder().is_none().then_some(known)
            }
            Prim::Kind if header.is_some_and(|header| header.kind() == Kind::Closure) => {
                Some(Word::small(kind::FUNCTION))
            }
            Prim::Fields if con.is_some() => {
                self.decide(a);
                let cons = Header::con(tag(ConId::CONS), 2);
                Some(self.graph.parts(a).into_iter().rfold(NIL, |rest, field| self.make(cons, &[field, rest])))
            }
            Prim::Kind | Prim::ConName | Prim::ConLabels | Prim::ConInfix | Prim::ConIndex | Prim::ConSiblings
                if con.is_some() =>
            {
                self.runtime.pure_primitive(prim, con?, con?).ok()
            }
            // 1 * x = x and 0 + x = x, as `product` and `sum` begin. The second would lose the sign of -0.0.
            Prim::Mul if a == Word::small(1) && b.as_placeholder().is_some() && self.graph.sort(b).is_number() => {
                Some(b)
            }
            Prim::Add if a == Word::ZERO && b.as_placeholder().is_some() && self.graph.sort(b) == Sort::Integer => {
                Some(b)
            }
            _ if [a, b].iter().any(|&word| word.as_placeholder().is_some() || is_large(word)) => None,
            _ if self.in_heap_thunk() => self.runtime.pure_primitive(prim, a, b).ok(),
            _ => {
                let result = self.runtime.pure_primitive(prim, a, b).ok()?;
                let terms = matches!(prim.unwrapped(), Prim::Add | Prim::Sub).then_some(operands);
                let result = self.unit.evidence.borrow_mut().compute(result, operands, terms.is_some());
                if let Some((search, terms)) = self.search.as_mut().zip(terms) {
                    search.drifts.count(terms, result, self.meter.steps.saturating_sub(search.start));
                }
                self.search.iter_mut().for_each(|search| search.readings.note_result(result));
                Some(result)
            }
        }
    }

    #[inline(always)]
    fn exit(&mut self, block: BlockRef, body: &Body) -> Step {
        match &body.exit {
            Exit::Return(value) => Step::Return(self.read(value)),
            Exit::Match { checks, hit, .. } if self.passes_own_guard(checks) => Step::Run(hit.get()),
            // A guard only finds a shorter way to what the code behind it does.
            Exit::Match { miss, .. } => Step::Run(miss.get()),
            Exit::Goto(target) => Step::Run(*target),
            Exit::Eval { value, then } => match self.read(value) {
                value if self.graph.is_value(value) => self.deliver_and_branch(value, *then),
                thunk => self.force_for(thunk, *then),
            },
            Exit::Switch { subject, arms, default, span } => {
                self.branch(block, self.read(subject), arms, *default, span)
            }
            Exit::Compare { prim, args, then, span } => {
                let operands = [self.read(&args[0]), self.read(&args[1])];
                self.note_used(operands);
                let Some(order) = number::order_of_immediates(plain(operands[0]), plain(operands[1])) else {
                    return self.compare_others(block, *prim, operands, *then, *span);
                };
                self.look_for_count(operands);
                let is_equal = order == Ordering::Equal;
                if is_equal && *prim == Prim::Eq && args[1].reg().is_none() {
                    self.note_matched(operands[0], *span);
                }
                if matches!(prim, Prim::Eq | Prim::Ne) || is_equal && *prim == Prim::Compare {
                    self.unit.evidence.borrow_mut().test(operands, is_equal);
                }
                self.deliver_and_branch(verdict(*prim, Some(order)), *then)
            }
            Exit::Call { callee, args, then, span } => self.exit_by_call(callee, args, *then, *span),
            Exit::Invoke { block, args, then } => self.exit_by_invoke(*block, args, *then),
            Exit::Fail { message, span } => self.exit_by_failure(message, *span),
        }
    }

    #[inline(never)]
    fn force_for(&mut self, thunk: Word, then: Option<BlockRef>) -> Step {
        self.save(then);
        self.force(thunk)
    }

    #[inline(never)]
    fn exit_by_call(&mut self, callee: &Operand, args: &[Operand], then: Option<BlockRef>, span: Span) -> Step {
        self.search.iter_mut().for_each(|search| search.readings.may_hold_key |= callee.reg().is_some());
        self.save(then);
        self.call(self.read(callee), self.read_all(args), span)
    }

    #[inline(never)]
    fn exit_by_invoke(&mut self, block: BlockRef, args: &[Operand], then: Option<BlockRef>) -> Step {
        self.save(then);
        self.invoke(block, self.read_all(args))
    }

    #[inline(never)]
    fn exit_by_failure(&mut self, message: &Rc<str>, span: Span) -> Step {
        match self.fail(Failure::Match, span, |this| this.runtime.text(message)) {
            Some(step) => return step,
            None if !self.may_emit() => return Step::Stuck,
            None => self.guard_failures(),
        }
        self.out.end(Exit::Fail { message: message.clone(), span: self.blame(span) });
        Step::Done
    }

    /// Compares two values that are not both small integers or characters.
    #[inline(never)]
    fn compare_others(
        &mut self,
        block: BlockRef,
        prim: Prim,
        operands: [Word; 2],
        then: Option<BlockRef>,
        span: Span,
    ) -> Step {
        let [a, b] = operands.map(plain);
        let is_other_kind = prim == Prim::Eq && b.as_int().is_some_and(|sought| sought > kind::DOUBLE);
        let decided = match (self.tag_of(a), self.tag_of(b)) {
            _ if is_other_kind && self.graph.sort(a) == Sort::KindOfNumber => Some(verdict(prim, None)),
            (Some(x), Some(y)) if x == y && a.as_nullary().is_none() => {
                self.save(then);
                return self.call(self.runtime.globals.structural(prim), Words::from_slice(&[a, b]), span);
            }
            (Some(x), Some(y)) => self.runtime.compare_tags(prim, x, y),
            _ if a.as_placeholder().or(b.as_placeholder()).is_some() => None,
            _ => self.runtime.compare(prim, a, b, span).ok().flatten(),
        };
        if let Some(value) = decided {
            return self.deliver(value, then);
        }
        if self.may_emit() {
            if let Some(body) = block.body().filter(|body| body.ops.is_empty()) {
                // lookup: a copy would end with the funds, in the middle of the tests.
                if !self.is_complete() && self.specializer.reading.is_none() && Lookup::is_larger(body, ROOM) {
                    return self.leave(block, Reason::Lookup);
                }
                if let Some(step) = self.promote_name(block, [a, b]) {
                    return step;
                }
            }
            operands.into_iter().for_each(|word| self.unit.evidence.borrow_mut().bound(word));
            if let Some(step) = self.choose(block, [a, b], span) {
                return step;
            }
        }
        self.save(then);
        self.emit_compare(prim, [a, b], span)
    }

    #[inline(always)]
    fn deliver(&mut self, value: Word, then: Option<BlockRef>) -> Step {
        let Some(then) = then else { return Step::Return(value) };
        self.write(then.params()[0], value);
        Step::Run(then)
    }

    /// The same, and if that block only branches on the value, as most do, runs it too.
    #[inline(always)]
    fn deliver_and_branch(&mut self, value: Word, then: Option<BlockRef>) -> Step {
        let Some(then) = then else { return Step::Return(value) };
        let result = then.params()[0];
        self.write(result, value);
        if let Some(body @ Body { ops, exit: Exit::Switch { subject, arms, default, span }, .. }) = then.body()
            && subject.word() == result.word()
            && ops.is_empty()
            && then.rescue.get().is_none()
            && self.meter.steps + 1 < self.meter.next_look
        {
            self.meter.steps += 1;
            self.count(then, body);
            return self.branch(then, value, arms, *default, span);
        }
        Step::Run(then)
    }

    /// Most branches are on a truth value, of which there is nothing to note.
    #[inline(always)]
    fn branch(&mut self, block: BlockRef, subject: Word, arms: &[Arm], default: Option<BlockRef>, span: &Span) -> Step {
        let Some(arm) = Arm::find(arms, subject.as_nullary()) else {
            return self.switch(block, subject, arms, default, *span);
        };
        self.chosen_by_known = true;
        self.take_arm(arm.block)
    }

    /// The constructor of a resolved word, if that is known.
    #[inline(always)]
    pub fn tag_of(&self, value: Word) -> Option<Tag> {
        value.as_nullary().or(self.graph.header(value).and_then(Header::tag))
    }

    /// `case C xs of { .. C ys -> e .. } = e[xs/ys]`
    #[inline(never)]
    fn switch(&mut self, block: BlockRef, subject: Word, arms: &[Arm], default: Option<BlockRef>, span: Span) -> Step {
        if let [Arm { tag: Tag::WEAK, fields, block: arm }] = arms
            && let [(_, field)] = fields[..]
        {
            return self.read_weak(subject, field, *arm, span);
        }
        let (tag, stored, is_closed) = match self.graph.node(subject) {
            None => (subject.tag(), None, true),
            Some(Node::Object(object)) => (object.header.tag(), Some(object.parts.start as usize), object.closed),
            Some(Node::Unknown(_)) => {
                self.decide(subject);
                return self.emit_switch(block, subject, arms, default, span);
            }
        };
        if let Some(search) = self.search.as_mut().filter(|_| subject.has_fields()) {
            search.drifts.walk(subject, self.meter.steps.saturating_sub(search.start));
        }
        self.decide(subject);
        let arm = Arm::find(arms, tag);
        let Some(target) = arm.map(|arm| arm.block).or(default) else {
            let message = |this: &mut Self| this.make(this.runtime.effects.mismatch.header(), &[subject]);
            let caught = self.fail(Failure::Match, span, message);
            return caught.unwrap_or_else(|| self.emit_switch(block, subject, arms, default, span));
        };
        self.chosen_by_known = is_closed;
        if let Some(arm) = arm.filter(|arm| !arm.fields.is_empty()) {
            for &(index, reg) in &arm.fields {
                let field = stored.map_or_else(|| subject.slot(index), |start| self.graph.words[start + index]);
                let is_traced = field.as_int().is_some() && !self.in_heap_thunk();
                let field = if is_traced { self.unit.evidence.borrow_mut().trace_field(field, arm.tag) } else { field };
                self.registers.set(reg, field);
            }
            self.note_consumed(subject);
        }
        self.take_arm(target)
    }

    #[inline(always)]
    fn take_arm(&mut self, arm: BlockRef) -> Step {
        if self.has_unpacked && self.may_emit() { self.join_after_unpacking(arm) } else { Step::Run(arm) }
    }

    /// Evaluates something that is not known to be a value, for the top of the stack.
    pub fn force(&mut self, thunk: Word) -> Step {
        match self.graph.header(thunk).and_then(BlockRef::of) {
            None if let Some(value) = self.postponed_value(thunk) => Step::Return(value),
            // The code that made it counts on finding it as it is.
            Some(code) if thunk.is_pointer() && code.is_pack.get() => self.load(code, &self.graph.parts(thunk)),
            Some(_) if self.ahead.speculation.is_none() && thunk.is_pointer() => self.force_hoisted(thunk),
            Some(_) if self.graph.is_closed(thunk) && self.hoists_work() => self.force_closed(thunk),
            Some(code) if self.may_enter_thunk(thunk, code) => self.enter_thunk(thunk, code),
            _ if self.ahead.speculation.is_some() => self.stuck_on(thunk),
            _ => self.emit_eval(thunk),
        }
    }

    pub fn enter_thunk(&mut self, thunk: Word, code: BlockRef) -> Step {
        let mut params = code.params().iter();
        self.graph
            .for_each_part(thunk, |part| params.next().into_iter().for_each(|&reg| self.registers.set(reg, part)));
        self.note_site(code.span);
        let waiting = self.stack.last().and_then(|top| self.updated_by(top));
        if self.ahead.speculation.is_none() {
            self.decide(thunk);
        }
        self.note_entered(thunk);
        let may_merge = self.ahead.speculation.is_none() && thunk.as_placeholder().is_some();
        match waiting.filter(|&waiting| may_merge && self.graph.virtual_object(waiting).is_some()) {
            Some(waiting) => self.graph.link(thunk, waiting),
            None => {
                if thunk.as_placeholder().is_some() {
                    let object = self.graph.object_mut(thunk);
                    (object.header, object.parts, object.closed) = (code.blackhole, 0..0, false);
                }
                self.push(self.runtime.stubs.update, [thunk]);
            }
        }
        Step::Run(code)
    }

    #[inline]
    pub fn note_site(&mut self, span: Span) {
        if self.runtime.is_user_source(span) {
            self.site = span;
        }
    }

    /// Where to place a failure of the code at `span`.
    pub fn blame(&self, span: Span) -> Span {
        if self.site == Span::default() || self.runtime.is_user_source(span) { span } else { self.site }
    }

    #[inline(always)]
    pub fn decide(&mut self, word: Word) {
        self.note_reading(word);
        self.graph.decide(word, &self.unit.evidence);
    }
}
