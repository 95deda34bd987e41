//! Which calls unfold. Most do: loops are found later, at their branches. The rest stay calls, for a [`Reason`].

use super::contents::Content;
use super::speculate::Purpose;
use super::{Evaluator, Step};
use crate::code::{Access, BlockRef, Body, Exit, Op, Reg, Role};
use crate::gc::{Kind, Word};
use crate::lang::core::Span;
use crate::specialize::generalize::laps::is_lap;
use crate::specialize::generalize::structure::is_key_data;
use crate::specialize::generalize::takeover::Search;
use crate::specialize::policy::{FEW, MANY, ROOM, STEP};
use crate::specialize::record::Reason;
use crate::specialize::state::{Node, Start, State, Unfolding, Words};
use crate::specialize::unit::{Link, Specialized, Subject, Unit, is_root, original};
use std::rc::Rc;

/// curry: whether specialized code does nothing but return a new closure, as `\x -> \y -> e` does. Running it needs
/// no call, and lets one call pass all the arguments.
fn only_curries(code: BlockRef) -> bool {
    code.is_specialized()
        && matches!(code.body(), Some(Body { ops, exit: Exit::Return(result), .. })
            if matches!(&ops[..], [Op::Alloc(made)] if made.header.kind() == Kind::Closure && result.reg() == Some(made.dst)))
}

/// The parameters that code evaluates before it does anything else, in order.
fn demands(code: BlockRef) -> impl Iterator<Item = Reg> {
    let mut block = code;
    std::iter::from_fn(move || {
        let Body { ops, exit: Exit::Eval { value, then: Some(then) }, .. } = block.body()? else { return None };
        let reg =
            value.reg().filter(|&reg| ops.is_empty() && reg == then.params()[0] && code.params().contains(&reg))?;
        block = *then;
        Some(reg)
    })
}

impl Evaluator<'_> {
    /// acyclic: a unit copies code only from the source and from older units. An opening is older than the units which
    /// set up its guest, so it may copy those too, unless they have removed an interpreter themselves.
    #[inline]
    pub fn may_copy(&self, code: BlockRef) -> bool {
        let sets_up = |unit: &Unit| !(unit.account.runs_once || unit.knows_captures() && unit.collapses());
        let older = code
            .unit()
            .is_none_or(|unit| unit.serial < self.unit.serial || self.unit.is_opening.get() && sets_up(unit));
        // A residual program names the library's actions, and does not show their insides.
        let has_effects = || code.origin.effectful.get() || code.unit().is_some_and(|unit| unit.has_effects.get());
        older && !(self.specializer.reading.is_some() && has_effects()) || self.in_heap_thunk()
    }

    pub fn call(&mut self, callee: Word, mut args: Words, span: Span) -> Step {
        self.note_site(span);
        self.decide(callee);
        let Some(header) = self.graph.header(callee).filter(|header| header.kind() == Kind::Closure) else {
            return self
                .promote_callee(callee, &args, span)
                .unwrap_or_else(|| self.emit_call(callee, args, span, Reason::Unknown));
        };
        let mut code = BlockRef::of(header).expect("a closure has code");
        self.runtime.write(code);
        self.note_called(code);
        if self.is_sought(callee, &args) {
            return Step::Stuck;
        }
        if let Some(step) = self.rewrite(callee, &args) {
            return step;
        }
        if let Some(step) = self.call_aged(callee, code, &args, span) {
            return step;
        }
        if args.len() < code.arity() {
            let adapter = self.runtime.adapter(code, args.len());
            args.insert(0, callee);
            return Step::Return(self.make(adapter.header(), &args));
        }
        if self.hoists_work()
            && !code.hides.get()
            && !args.contains(&self.runtime.effects.world)
            && args.iter().chain([&callee]).all(|&word| self.graph.is_closed(word))
        {
            args.insert(0, callee);
            let header = self.runtime.caller(args.len() - 1, span).header();
            let thunk = self.make(header, &args);
            return self.force_closed(thunk);
        }
        if code.runs_guests.get() && self.awaits_guest(code, &args[..code.arity()]) {
            return self.emit_call(callee, args, span, Reason::Opening);
        }
        if callee.is_pointer() && is_lap(callee) && self.leaves_laps() {
            return self.emit_call(callee, args, span, Reason::Lap);
        }
        if args.len() > code.arity() {
            // f xs ys = (f xs) ys
            let applier = self.runtime.applier(args.len() - code.arity(), span);
            self.push(applier, args.drain(code.arity()..));
        }
        // The code of a closure serves other closures' units, as one level of a tower serves the next. For any other
        // caller it would be a debt that shows only when the machine gets there.
        let builds_on_it = self.unit.knows_captures()
            || code.unit().is_some_and(|unit| unit.knows_captures())
            || callee.is_pointer() && callee.parts().len() == 0;
        if callee.is_pointer() && self.search.is_none() && builds_on_it {
            code = self.specializer.count_call(self.runtime, callee);
        } else if callee.is_pointer() && callee.slot(0) == Word::ZERO {
            callee.init_slot(0, Word::small(1));
            self.search.iter_mut().for_each(|search| search.called.push(callee));
        }
        if is_root(code) {
            return self.invoke_root(code, args, Some((callee, span)));
        }
        let is_private = self.graph.virtual_object(callee).is_some_and(|closure| closure.home.is_none());
        match self.obstacle(code, &args).filter(|_| !only_curries(code)) {
            Some(Reason::Acyclic) if is_private && code.is_specialized() && self.may_emit() => {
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
                self.unit.closures_removed.update(|count| count + u64::from(is_private && self.may_emit()));
                self.graph.for_each_part(callee, |capture| args.push(capture));
                self.unfold(code, &args)
            }
        }
    }

    /// lap: an opening or a takeover is one unit for all the laps, and may have a large guest whose statements are alike.
    fn leaves_laps(&self) -> bool {
        !(self.unit.account.runs_once || self.unit.is_prized.get() || self.search.is_some() || self.in_heap_thunk())
    }

    /// Whether to unfold the source of another unit in place of its code. A function with no captures knows nothing
    /// that this unit cannot find itself, and code for any arguments would hide from a running loop what that knows.
    fn looks_past(&self, unit: &Unit) -> bool {
        match unit.subject {
            // An opening has found its loops from their start, which no search can.
            _ if unit.is_opening.get() && self.unit.subject == Subject::Takeover => false,
            Subject::Function => !(unit.is_prized.get() && self.unit.subject == Subject::Takeover),
            Subject::Closure => {
                self.unit.subject == Subject::Takeover
                    && !unit.is_guest_function
                    && !unit.is_prized.get()
                    && unit.account.stream.get().is_none()
            }
            Subject::Takeover => false,
        }
    }

    #[inline(always)]
    fn obstacle(&self, code: BlockRef, args: &[Word]) -> Option<Reason> {
        match () {
            () if !self.may_copy(code) => Some(Reason::Acyclic),
            () if self.ahead.speculation.is_some() => None,
            () if self.is_spent() => Some(Reason::Budget),
            () if self.stack.len() > ROOM => Some(Reason::Depth),
            () if self.stays_plain(args) => Some(Reason::Plain),
            () => None,
        }
    }

    /// plain: whether code on these words is better left as it is. A running loop still copies what is passed a constant
    /// that has decided something, as `eval` is passed syntax.
    pub fn stays_plain(&self, words: &[Word]) -> bool {
        let is_free = self.is_complete() || self.specializer.reading.is_some() || self.search.is_some();
        self.unit.is_large_and_plain(self.out.size(), self.meter.weight())
            && !is_free
            && !(self.unit.subject == Subject::Takeover && words.iter().any(|&it| is_key_data(self.graph.resolve(it))))
    }

    #[inline(always)]
    fn unfold(&mut self, code: BlockRef, words: &[Word]) -> Step {
        if self.ahead.speculation.is_none() && !self.is_complete() && self.may_be_loop(code) {
            self.push(code, words.iter().copied());
            return self.watch_call().unwrap_or_else(|| self.proceed());
        }
        self.load(code, words)
    }

    /// Runs a block on all its parameters. For the entry of a unit, that is a call of its closure.
    #[inline]
    pub fn invoke(&mut self, block: BlockRef, args: Words) -> Step {
        let unit = block.unit();
        if unit.is_some_and(|unit| unit.root.get() == Some(block)) {
            return self.invoke_root(block, args, None);
        }
        let source = unit.filter(|unit| self.looks_past(unit)).and_then(|unit| match block.role {
            Role::Variant => block.state(),
            _ => (self.unit.subject == Subject::Takeover).then(|| unit.versions.borrow().state_of(block))?,
        });
        match (self.obstacle(block, &args), source) {
            (Some(reason), _) => self.emit_invoke(block, args, reason),
            (None, Some(state)) if !self.in_heap_thunk() => {
                self.load(block, &args);
                self.adopt(&state)
            }
            (None, _) => self.unfold(block, &args),
        }
    }

    /// `called` is the closure and the place of its call, unless specialized code names the root itself.
    fn invoke_root(&mut self, block: BlockRef, mut args: Words, called: Option<(Word, Span)>) -> Step {
        let unit = block.unit().expect("a root has a unit");
        if self.ahead.speculation.is_some() && !self.in_heap_thunk() && self.is_guests_recursion(unit) {
            let reached = self.graph.reach(&args, |_| true).0;
            return self.blocked_by(&reached);
        }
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
        let prefers_source = self.looks_past(unit) || !self.may_copy(block);
        let source = prefers_source.then(|| original(block)).flatten().filter(|(code, _)| self.may_copy(*code));
        let code = source.as_ref().map_or(block, |source| source.0);
        if let Some(reason) = self.obstacle(code, &args) {
            return self.emit_invoke(block, args, reason);
        }
        if source.is_none() && unit.knows_captures() && self.unit.knows_captures() && unit.maker == self.unit.maker {
            self.succeed(unit);
        }
        if self.ahead.speculation.is_none() && !self.is_unfolding(block) {
            self.note_unfolding(Some(block));
        }
        source.iter().for_each(|(_, captures)| args.extend_from_slice(captures));
        self.unfold(code, &args)
    }

    /// Makes this unit the next link of an older one's chain, unless it has a longer one.
    fn succeed(&self, older: &Unit) {
        let (own, theirs) = (self.unit.link.get(), older.link.get());
        let succeeds_own_kind =
            own.succeeds_own_kind || theirs.succeeds_own_kind || Rc::ptr_eq(&older.origin, &self.unit.origin);
        let is_longer = self.writes_entry && (theirs.generation, theirs.merit) > (own.generation, own.merit);
        // A stream's code stays as it is, while what that stands for grows with each link.
        let earlier_size = older.size.get();
        let is_stalled = earlier_size > theirs.earlier_size
            && older.weight.get() < u64::from(theirs.generation) * u64::from(earlier_size);
        let link = if is_longer { Link { is_stalled, earlier_size, ..theirs } } else { own };
        self.unit.link.set(Link { succeeds_own_kind, ..link });
    }

    /// strict: the next of these words that `code` evaluates before it does anything else, if one of those that it
    /// so evaluates is a thunk that has yet to be allocated.
    fn first_demand(&self, code: BlockRef, words: &[Word]) -> Option<Word> {
        if self.is_spent() || self.specializer.reading.is_some() || self.stack.len() > ROOM {
            return None;
        }
        let mut first = None;
        for reg in demands(code) {
            let word = self.graph.resolve(words[code.params().iter().position(|&param| param == reg)?]);
            match self.graph.node(word) {
                _ if self.graph.is_value(word) => {}
                Some(Node::Unknown(_)) => first = first.or(Some(word)),
                Some(Node::Object(object)) if object.is_thunk() => return first.or(Some(word)),
                _ => return None,
            }
        }
        None
    }

    /// `f xs = case x of _ -> f xs`
    fn force_before_call(&mut self, thunk: Word, callee: Word, args: &[Word], span: Span) -> Step {
        let resumer = self.runtime.resumer(args.len(), span);
        self.push(resumer, [callee].into_iter().chain(args.iter().copied()));
        self.force(thunk)
    }

    fn is_unfolding(&self, root: BlockRef) -> bool {
        self.path.unfolding.iter().any(|call| call.root == Some(root))
    }

    pub fn note_unfolding(&mut self, root: Option<BlockRef>) {
        let waiting = self.stack.iter().rposition(|frame| !self.runtime.stubs.is_applier(frame.block));
        self.path.unfolding.push(Unfolding { root, depth: waiting.map_or(0, |index| index as u32 + 1) });
    }

    /// repeat: whether a call of a specialized closure is better left to the closure's own code.
    ///
    /// A closure that specialized code made is a function of some guest language. Its recursion stays a call, so
    /// that its code has each of its branches once, and a tower's levels do not grow with their height.
    fn repeats(&mut self, root: BlockRef, args: &[Word]) -> bool {
        let unit = root.unit().expect("a root has a unit");
        let is_own = unit.serial == self.unit.serial;
        let recurs = is_own || self.is_unfolding(root);
        let crowds = !unit.knows_captures() && unit.size.get() as usize > MANY && self.unit.size.get() as usize > ROOM;
        let is_guest = unit.is_guest_function || self.specializer.reading.is_some();
        if self.is_complete() || !(recurs && is_guest || crowds || is_own && !self.stack_is_dead()) {
            return false;
        }
        if self.is_guests_recursion(unit) {
            return true;
        }
        // To miss the syntax in an argument would leave a whole interpreter in the code.
        let fuel = self.runtime.options.tuning.fuel * if is_guest { FEW as u32 / 2 } else { 1 };
        self.prepare_on(args, Purpose::Escape, fuel, 0);
        let mut tells = |&arg: &Word| if is_guest { self.holds_known_data(arg) } else { self.has_known_shape(arg) };
        !args.iter().any(&mut tells)
    }

    /// Whether a call of this unit is one of a guest's function by itself. That always stays, so it ends a speculation too.
    fn is_guests_recursion(&self, unit: &Unit) -> bool {
        unit.is_guest_function && unit.serial == self.unit.serial && !self.is_complete()
    }

    fn has_known_shape(&self, word: Word) -> bool {
        let word = self.graph.resolve(word);
        self.graph.is_closed(word)
            || self.graph.virtual_object(word).is_some_and(|object| !object.is_lazy() && !object.learned)
    }

    fn holds_known_data(&mut self, word: Word) -> bool {
        let (nodes, _) = self.graph.reach(&[word], |object| !object.is_lazy() && !object.learned);
        let built = nodes.into_iter().filter(|&node| self.has_known_shape(node));
        let mut parts = built.flat_map(|node| self.graph.parts(node)).chain([word]);
        parts.any(|part| self.graph.is_closed(part))
    }

    /// Meets a hole of another unit, whose parameters are loaded.
    ///
    /// defer: at first, a unit that needs it takes its state and leaves it a hole. Were it filled, a stream would fill
    /// holes through all its dead ancestors. In the end it is filled, so that the levels of a tower share their work:
    /// at the second demand if known data chose it, as a guest's syntax does, and after a few if it only peels a
    /// constructor off an open argument, as each frame of a stream does.
    pub fn enter_hole(&mut self, hole: BlockRef) -> Step {
        if !hole.is_specialized() {
            self.runtime.write(hole);
            return Step::Run(hole);
        }
        let filling = &self.specializer.filling;
        if filling.contains(&hole) || filling.len() >= ROOM {
            return self.leave(hole, Reason::Depth);
        }
        let (notes, state) = hole.notes().zip(hole.state()).expect("a hole has a state");
        // Its state has the interpreter, which is no sign that the code does.
        if notes.unit.is_opening.get() && self.search.as_ref().is_some_and(Search::finds_opening_whole) {
            return Step::Stuck;
        }
        if let Some(search) = self.search.as_mut().filter(|_| notes.unit.is_guest_function) {
            search.is_in_guest_code = true;
        }
        // What it guards on is for the values that really arrive to choose.
        if matches!(state.start, Start::Dispatch(_)) && !self.in_heap_thunk() {
            return self.adopt(&state);
        }
        // Filled now, it would take for unknown the thunks whose values only this search has.
        if self.search.as_ref().is_some_and(Search::is_ahead_of_heap) {
            return if self.in_heap_thunk() { Step::Stuck } else { self.adopt(&state) };
        }
        let demand = if notes.peels.get() && !self.chosen_by_known { 1 } else { FEW as u8 / 2 };
        notes.demand.update(|before| before.saturating_add(demand));
        if usize::from(notes.demand.get()) >= FEW || self.in_heap_thunk() {
            self.specializer.fill(self.runtime, hole, false);
            return Step::Run(hole);
        }
        self.adopt(&state)
    }

    /// Runs the state of another unit's block, whose parameters are loaded.
    fn adopt(&mut self, state: &State) -> Step {
        self.meter.cost += STEP * state.nodes.len() as i64;
        let site = self.site;
        self.rescue.copied = None;
        let below = self.stack.len();
        let contents = self.graph.load(state, Some(&self.registers), &mut self.stack);
        for frame in &mut self.stack[below..] {
            frame.id = self.specializer.frame_id();
            frame.site = if frame.site == Span::default() { site } else { frame.site };
        }
        let pending = Content::all_in(self.graph.slice(&contents)).filter(|it| it.is_pending);
        for Content { array, position, value, .. } in Vec::from_iter(pending) {
            let args = [array.word(), Word::small(position as i64), self.graph.resolve(value)];
            if self.access(Access::Store, array.storage(), args, Span::default()).is_none() {
                return Step::Stuck;
            }
        }
        self.proceed()
    }
}
