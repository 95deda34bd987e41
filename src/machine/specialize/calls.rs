//! Which calls unfold. Most do: loops are found later, at their branches. The rest stay calls, for a [`Reason`].

use super::evaluate::{Evaluator, Step};
use super::graph::Words;
use crate::code::{BlockRef, Body, Exit, Node, Op, Reason, Unfolding};
use crate::gc::{Kind, Word};
use crate::lang::core::Span;
use std::rc::Rc;

/// depth: the most holes that may wait on each other, and the most frames that a state may have.
const MAX_WAITING_HOLES: usize = 256;
pub const MAX_FRAMES: usize = 400;
const DEMAND_TO_FILL: u8 = 16;
/// A unit this large no longer copies a function of this size for a call that tells it nothing.
const CROWDED_UNIT: u32 = 300;
const LARGE_FUNCTION: u32 = 30;

/// The code and captures that a closure had before it was specialized, if they are still kept.
pub fn original(root: BlockRef) -> Option<(BlockRef, Words)> {
    let state = root.state.borrow();
    let state = state.as_ref().filter(|_| root.is_root())?;
    let frame = state.frames.last()?;
    Some((frame.block, state.words_in(&frame.words).skip(root.arity()).collect()))
}

/// curry: whether specialized code does nothing but return a new closure, as `\x -> \y -> e` does. Running it needs
/// no call, and lets one call pass all the arguments.
fn only_curries(code: BlockRef) -> bool {
    code.unit.is_some()
        && matches!(code.body(), Some(Body { ops, exit: Exit::Return(result), .. })
            if matches!(&ops[..], [Op::Alloc(made)] if made.header.kind() == Kind::Closure && result.reg() == Some(made.dst)))
}

impl Evaluator<'_> {
    /// acyclic: a unit copies code only from the source and from older units.
    #[inline]
    pub fn may_copy(&self, code: BlockRef) -> bool {
        let older = code.unit.as_ref().is_none_or(|unit| unit.serial < self.unit.serial);
        !code.origin.effectful.get() && (older || self.in_heap_thunk())
    }

    pub fn call(&mut self, callee: Word, mut args: Words, span: Span) -> Step {
        self.note_site(span);
        let Some(header) = self.graph.header(callee).filter(|header| header.kind() == Kind::Closure) else {
            return self.emit_call(callee, args, span, Reason::Unknown);
        };
        let mut code = BlockRef::of(header).expect("a closure has code");
        if self.is_sought(callee, &args) {
            return Step::Stuck;
        }
        if let Some(step) = self.rewrite(callee, &args) {
            return step;
        }
        if args.len() < code.arity() {
            let adapter = self.machine.adapter(code, args.len());
            args.insert(0, callee);
            return Step::Return(self.make(adapter.header(), &args));
        }
        if self.hoists_work()
            && !code.hides.get()
            && args.iter().chain([&callee]).all(|&word| self.graph.is_closed(word))
        {
            args.insert(0, callee);
            let header = self.machine.caller(args.len() - 1, span).header();
            let thunk = self.make(header, &args);
            return self.force_closed(thunk);
        }
        if args.len() > code.arity() {
            // f xs ys = (f xs) ys
            let applier = self.machine.applier(args.len() - code.arity(), span);
            self.push(applier, args.drain(code.arity()..));
        }
        // A trial may be dropped, and must then have made nothing hot.
        if callee.is_pointer() && self.trial_ends.is_none() {
            code = self.machine.count_call(callee);
        }
        if code.is_root() {
            return self.invoke_root(code, args, Some((callee, span)));
        }
        let is_private = self.graph.virtual_object(callee).is_some_and(|closure| closure.home.is_none());
        match self.obstacle(code).filter(|_| !only_curries(code)) {
            Some(Reason::Acyclic) if is_private && code.unit.is_some() && self.may_emit() => {
                let mut words = args.clone();
                self.graph.for_each_part(callee, |capture| words.push(capture));
                match self.first_demand(code, &words) {
                    Some(thunk) => self.force_before_call(thunk, callee, &args, span),
                    None => self.emit_invoke(code, words, Reason::Repeat),
                }
            }
            Some(reason) => self.emit_call(callee, args, span, reason),
            // (\xs -> e) ys = e[ys/xs]
            None => {
                self.graph.for_each_part(callee, |capture| args.push(capture));
                self.unfold(code, args)
            }
        }
    }

    fn obstacle(&self, code: BlockRef) -> Option<Reason> {
        match () {
            () if !self.may_copy(code) => Some(Reason::Acyclic),
            () if self.speculation.is_some() => None,
            () if self.is_spent() => Some(Reason::Budget),
            () if self.stack.len() > MAX_FRAMES => Some(Reason::Depth),
            () => None,
        }
    }

    fn unfold(&mut self, code: BlockRef, words: Words) -> Step {
        if self.speculation.is_none() && !self.is_complete() && self.watch_wants(code) {
            self.push(code, words);
            return self.observe();
        }
        self.load(code, &words)
    }

    /// Runs a block on all its parameters. For the entry of a unit, that is a call of its closure.
    pub fn invoke(&mut self, block: BlockRef, args: Words) -> Step {
        if block.is_root() {
            return self.invoke_root(block, args, None);
        }
        match self.obstacle(block) {
            Some(reason) => self.emit_invoke(block, args, reason),
            None => self.unfold(block, args),
        }
    }

    /// `called` is the closure and the place of its call, unless specialized code names the root itself.
    fn invoke_root(&mut self, block: BlockRef, mut args: Words, called: Option<(Word, Span)>) -> Step {
        let unit = block.unit.as_ref().expect("a root has a unit");
        if self.may_emit() && self.repeats(block, &args) {
            if only_curries(block) {
                return self.load(block, &args);
            }
            return match called.zip(self.first_demand(block, &args)) {
                Some(((callee, span), thunk)) => self.force_before_call(thunk, callee, &args, span),
                None => self.emit_invoke(block, args, Reason::Repeat),
            };
        }
        // A function with no captures gains nothing from its unit that its callers cannot find themselves.
        let prefers_source = !unit.supersedes || !self.may_copy(block);
        let source = prefers_source.then(|| original(block)).flatten().filter(|(code, _)| self.may_copy(*code));
        let code = source.as_ref().map_or(block, |source| source.0);
        if let Some(reason) = self.obstacle(code) {
            return self.emit_invoke(block, args, reason);
        }
        if source.is_none() && unit.supersedes && self.unit.supersedes && unit.maker == self.unit.maker {
            let generation = unit.generation.get() + u32::from(Rc::ptr_eq(&unit.origin, &self.unit.origin));
            self.machine.ledger.inherit(&self.unit, unit, generation);
        }
        if self.speculation.is_none() && !self.is_unfolding(block) {
            self.note_unfolding(Some(block));
        }
        source.iter().for_each(|(_, captures)| args.extend_from_slice(captures));
        self.unfold(code, args)
    }

    /// strict: the next of these words that `code` evaluates before it does anything else, if one of those that it
    /// so evaluates is a thunk that has yet to be allocated.
    fn first_demand(&self, code: BlockRef, words: &[Word]) -> Option<Word> {
        if self.is_spent() || self.machine.specializer.plain || self.stack.len() > MAX_FRAMES {
            return None;
        }
        let (mut block, mut first) = (code, None);
        loop {
            let Body { ops, exit: Exit::Eval { value, then: Some(then) }, .. } = block.body()? else { return None };
            let reg = value.reg().filter(|&reg| ops.is_empty() && reg == then.params()[0])?;
            let word = self.graph.resolve(words[code.params().iter().position(|&param| param == reg)?]);
            match self.graph.node(word) {
                _ if self.graph.is_value(word) => {}
                Some(Node::Unknown { .. }) => first = first.or(Some(word)),
                Some(Node::Object(object)) if object.is_thunk() => return first.or(Some(word)),
                _ => return None,
            }
            block = *then;
        }
    }

    /// `f xs = case x of _ -> f xs`
    fn force_before_call(&mut self, thunk: Word, callee: Word, args: &[Word], span: Span) -> Step {
        let resumer = self.machine.resumer(args.len(), span);
        self.push(resumer, [callee].into_iter().chain(args.iter().copied()));
        self.force(thunk)
    }

    fn is_unfolding(&self, root: BlockRef) -> bool {
        self.unfolding.iter().any(|call| call.root == Some(root))
    }

    pub fn note_unfolding(&mut self, root: Option<BlockRef>) {
        let waiting = self.stack.iter().rposition(|frame| !self.machine.stubs.is_applier(frame.block));
        self.unfolding.push(Unfolding { root, depth: waiting.map_or(0, |index| index as u32 + 1) });
    }

    /// repeat: whether a call of a specialized closure is better left to the closure's own code.
    ///
    /// A closure that specialized code made is a function of some guest language. Its recursion stays a call, so
    /// that its code has each of its branches once, and a tower's levels do not grow with their height.
    fn repeats(&mut self, root: BlockRef, args: &[Word]) -> bool {
        let unit = root.unit.as_ref().expect("a root has a unit");
        let is_own = unit.serial == self.unit.serial;
        let recurs = is_own || self.is_unfolding(root);
        let crowds = !unit.supersedes && unit.size.get() > LARGE_FUNCTION && self.unit.size.get() > CROWDED_UNIT;
        let is_guest = unit.is_guest || self.machine.specializer.plain;
        if self.is_complete() || !(recurs && is_guest || crowds || is_own && !self.stack_is_dead()) {
            return false;
        }
        self.prepare(args);
        let tells = |&arg: &Word| if is_guest { self.holds_known_data(arg, 3) } else { self.has_known_shape(arg) };
        is_own && unit.is_guest || !args.iter().any(tells)
    }

    fn has_known_shape(&self, word: Word) -> bool {
        let word = self.graph.resolve(word);
        self.graph.is_closed(word)
            || self.graph.virtual_object(word).is_some_and(|object| !object.is_lazy() && !object.learned)
    }

    fn holds_known_data(&self, word: Word, depth: u32) -> bool {
        let word = self.graph.resolve(word);
        let inside = || self.graph.parts(word).iter().any(|&part| self.holds_known_data(part, depth - 1));
        let built = self.graph.virtual_object(word).is_some_and(|object| !object.is_lazy() && !object.learned);
        self.graph.is_closed(word) || depth > 0 && built && inside()
    }

    /// Meets a hole of another unit, whose parameters are loaded.
    ///
    /// defer: at first, a unit that needs it takes its state and leaves it a hole. Were it filled, a stream would fill
    /// holes through all its dead ancestors. In the end it is filled, so that the levels of a tower share their work:
    /// at the second demand if known data chose it, as a guest's syntax does, and much later if it only peels a
    /// constructor off an open argument, as each frame of a stream does.
    pub fn enter_hole(&mut self, hole: BlockRef) -> Step {
        let filling = &self.machine.specializer.filling;
        if filling.contains(&hole) || filling.len() >= MAX_WAITING_HOLES {
            return self.leave(hole, Reason::Depth);
        }
        let state = hole.state.borrow().clone().expect("a hole has a state");
        let demand = if hole.peels.get() && !self.chosen_by_known { 1 } else { DEMAND_TO_FILL / 2 };
        hole.demand.set(hole.demand.get().saturating_add(demand));
        if hole.demand.get() >= DEMAND_TO_FILL || self.in_heap_thunk() {
            self.machine.fill(hole);
            return Step::Run(hole);
        }
        self.cost += super::ledger::STEP_COST * state.nodes.len() as i64;
        let site = self.site;
        for mut frame in self.graph.load(&state, Some(&self.registers)) {
            frame.id = self.machine.specializer.frame_id();
            frame.site = if frame.site == Span::default() { site } else { frame.site };
            self.stack.push(frame);
        }
        self.proceed()
    }
}
