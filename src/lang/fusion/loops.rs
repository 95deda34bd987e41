//! Writes the loops of a pipeline. Each stage's code is placed once, so nothing is copied.

use super::stages::{Consumer, Generator, Numbered, Producer, Step};
use super::writer::Writer;
use crate::lang::aging::keep_unfused;
use crate::lang::core::{Alt, ConId, Expr, ExprId, Literal, LocalId};
use crate::lang::prim::Prim;
use crate::lang::with_stack;
use smallvec::{SmallVec, smallvec};

/// The rest of a pipeline, which takes one element.
#[derive(Clone, Copy)]
enum Sink<'a> {
    List,
    Consumer(Consumer),
    Step(Step, &'a Sink<'a>),
    Qualifiers(Generator, &'a Sink<'a>),
}

/// What is done after an element. It may be written any number of times.
#[derive(Clone, Copy)]
enum Next {
    /// The result is the total if there is one, and else this constructor.
    End(ConId),
    /// `go rest`
    Walk { go: LocalId, rest: LocalId },
    /// `go (counter + 1) rest`
    Number { go: LocalId, counter: LocalId, rest: LocalId },
    /// `go (counter + step)`
    Count { go: LocalId, counter: LocalId, step: Option<LocalId> },
}

/// Where the pipeline is.
#[derive(Clone, Copy)]
struct Place {
    next: Next,
    /// What a fold has so far. It is the last parameter of every loop.
    total: Option<LocalId>,
}

/// The variables of a range. A step that is absent is 1, a base 0, and a limit is never passed.
#[derive(Clone, Copy)]
struct Counter {
    first: LocalId,
    step: Option<LocalId>,
    base: Option<LocalId>,
    limit: Option<LocalId>,
}

impl Writer<'_> {
    /// Replaces an expression by its loops, if it is the end of a pipeline.
    pub fn rewrite(&mut self, id: ExprId) {
        let loops = if let Some((consumer, list)) = self.stages().consumer(id) {
            keep_unfused(self.core, id);
            self.consume(consumer, list)
        } else if let Some(Producer::Generator(_) | Producer::Numbered(_) | Producer::Through(..)) =
            self.stages().producer(id)
        {
            self.each(id, &Sink::List, Place { next: Next::End(ConId::NIL), total: None })
        } else {
            return;
        };
        self.core.exprs.swap(id.index(), loops.index());
        self.core.exprs[id.index()].1 = self.core.span(loops);
    }

    fn consume(&mut self, mut consumer: Consumer, list: ExprId) -> ExprId {
        let (function, start, end) = match &mut consumer {
            Consumer::Fold { function, start } => (Some(function), Some(*start), ConId::UNIT),
            Consumer::Sum | Consumer::Length => (None, Some(self.integer(0)), ConId::UNIT),
            Consumer::Until { test, stop: ConId::TRUE } => (test.as_mut(), None, ConId::FALSE),
            Consumer::Until { test, .. } => (test.as_mut(), None, ConId::TRUE),
        };
        let shared = function.and_then(|function| self.share(function));
        let total = start.map(|_| self.fresh("total"));
        let loops = self.each(list, &Sink::Consumer(consumer), Place { next: Next::End(end), total });
        let loops = total.zip(start).map_or(loops, |(total, start)| self.force(total, start, loops));
        self.within(shared, loops)
    }

    /// Gives each element of a list to `sink`, and then goes on at `after`.
    fn each(&mut self, list: ExprId, sink: &Sink, after: Place) -> ExprId {
        let outer = std::mem::replace(&mut self.span, self.core.span(list));
        let loops = with_stack(|| match self.stages().producer(list) {
            Some(Producer::Integers { from, second, to }) => self.integers(from, second, to, sink, after),
            Some(Producer::Endless(from)) => {
                let (first, from) = (self.fresh("first"), self.integer(from));
                let loops = self.count(Counter { first, step: None, base: None, limit: None }, sink, after);
                self.force(first, from, loops)
            }
            Some(Producer::Numbers { from, to }) => self.numbers(from, to, sink, after),
            Some(Producer::Generator(generator)) => self.generate(generator, sink, after),
            Some(Producer::Numbered(numbered)) => self.number(numbered, sink, after),
            Some(Producer::Through(mut step, list)) => {
                let shared = match &mut step {
                    Step::Map(function) | Step::Filter(function) | Step::Flatten(Some(function)) => {
                        self.share(function)
                    }
                    Step::Flatten(None) => None,
                };
                let loops = self.each(list, &Sink::Step(step, sink), after);
                self.within(shared, loops)
            }
            None if let Expr::Let(local, value, body) = *self.core.expr(list) => {
                let loops = self.each(body, sink, after);
                self.add(Expr::Let(local, value, loops))
            }
            None => {
                self.span = outer;
                self.walk(list, sink, after)
            }
        });
        self.span = outer;
        loops
    }

    fn generate(&mut self, generator: Generator, sink: &Sink, after: Place) -> ExprId {
        let shared = self.box_invariant_list(generator);
        let loops = self.each(generator.source, &Sink::Qualifiers(generator, sink), after);
        self.within(shared, loops)
    }

    /// `let go cursors total = step in go starts total`
    fn repeat<const N: usize>(
        &mut self,
        starts: [ExprId; N],
        after: Place,
        step: impl FnOnce(&mut Self, LocalId, [LocalId; N], Place) -> ExprId,
    ) -> ExprId {
        let (go, total) = (self.fresh("go"), after.total.map(|_| self.fresh("total")));
        let cursors = starts.map(|_| self.fresh("i"));
        let body = step(self, go, cursors, Place { total, ..after });
        let params = cursors.into_iter().chain(total).collect();
        let lambda = self.add(Expr::Lam { name: self.name.clone(), params, body });
        let first = self.lap(go, starts, after.total);
        self.add(Expr::LetRec(vec![(go, lambda)], first))
    }

    /// `case list of { [] -> after; x : rest -> step x rest }`
    fn uncons(
        &mut self,
        list: LocalId,
        after: Place,
        step: impl FnOnce(&mut Self, ExprId, LocalId) -> ExprId,
    ) -> ExprId {
        let [head, rest, binder] = ["x", "rest", "v"].map(|name| self.fresh(name));
        let (subject, element) = (self.local(list), self.local(head));
        let body = step(self, element, rest);
        let alts = vec![
            Alt::new(ConId::NIL, SmallVec::new(), self.go_on(after)),
            Alt::new(ConId::CONS, smallvec![head, rest], body),
        ];
        self.add(Expr::Case { subject, binder, alts, default: None })
    }

    /// `go list = case list of { [] -> after; x : rest -> sink x (go rest) }`
    fn walk(&mut self, list: ExprId, sink: &Sink, after: Place) -> ExprId {
        self.repeat([list], after, |this, go, [cursor], after| {
            this.uncons(cursor, after, |this, element, rest| {
                this.give(element, sink, Place { next: Next::Walk { go, rest }, ..after })
            })
        })
    }

    /// `go !i list = case list of { [] -> after; x : rest -> sink (function i x) (go (i + 1) rest) }`
    fn number(&mut self, numbered: Numbered, sink: &Sink, after: Place) -> ExprId {
        let Numbered { mut function, first, list, is_number_last } = numbered;
        let (shared, first) = (function.as_mut().and_then(|function| self.share(function)), self.integer(first));
        let loops = self.repeat([first, list], after, |this, go, [index, cursor], after| {
            let (counter, index) = (this.fresh("i"), this.local(index));
            let lap = this.uncons(cursor, after, |this, element, rest| {
                let number = this.local(counter);
                let parts = if is_number_last { smallvec![element, number] } else { smallvec![number, element] };
                let item = match function {
                    Some(function) => this.apply(function, parts),
                    None => this.add(Expr::Con(ConId::PAIR, parts)),
                };
                this.give(item, sink, Place { next: Next::Number { go, counter, rest }, ..after })
            });
            this.force(counter, index, lap)
        });
        self.within(shared, loops)
    }

    /// `go i = let x = base + i in if x <= limit then sink x (go (i + step)) else after`, with `>=` for a negative step.
    fn count(&mut self, Counter { first, step, base, limit }: Counter, sink: &Sink, after: Place) -> ExprId {
        let start = self.local(first);
        self.repeat([start], after, |this, go, [counter], after| {
            let name = if base.is_some() || limit.is_none() { this.fresh("x") } else { counter };
            this.numbers.insert(name);
            let element = this.local(name);
            let body = this.give(element, sink, Place { next: Next::Count { go, counter, step }, ..after });
            let Some(limit) = limit else {
                let counter = this.local(counter);
                return this.force(name, counter, body);
            };
            let mut is_within = this.on_locals(Prim::Le, [name, limit]);
            if let Some(step) = step {
                let (rises, is_above) = (this.against_zero(Prim::Ge, step), this.on_locals(Prim::Ge, [name, limit]));
                is_within = this.branch(rises, is_within, is_above);
            }
            let end = this.go_on(after);
            let lap = this.branch(is_within, body, end);
            let value = base.map(|base| this.on_locals(Prim::Add, [base, counter]));
            value.map_or(lap, |value| this.force(name, value, lap))
        })
    }

    fn integers(&mut self, from: ExprId, second: Option<ExprId>, to: ExprId, sink: &Sink, after: Place) -> ExprId {
        let (first, step, limit) = (self.fresh("first"), second.map(|_| self.fresh("step")), self.fresh("limit"));
        let loops = self.count(Counter { first, step, base: None, limit: Some(limit) }, sink, after);
        let mut loops = self.force(limit, to, loops);
        if let Some((step, second)) = step.zip(second) {
            let operands = smallvec![second, self.local(first)];
            let difference = self.add(Expr::Prim(Prim::Sub, operands));
            loops = self.force(step, difference, loops);
        }
        self.force(first, from, loops)
    }

    /// `[a .. c]` counts to `c` if both are integers, and else in doubles to `c + 0.5`. Each is computed from `a`, so that
    /// rounding errors do not add up. A small literal has none, and is counted from directly.
    fn numbers(&mut self, from: ExprId, to: ExprId, sink: &Sink, after: Place) -> ExprId {
        let small: Option<i32> = self.stages().literal(from);
        let [start, end, is_whole, first, limit] = ["start", "end", "isWhole", "i", "limit"].map(|it| self.fresh(it));
        let base = small.is_none().then_some(start);
        let mut loops = self.count(Counter { first, step: None, base, limit: Some(limit) }, sink, after);
        let operands = smallvec![self.local(end), self.double(0.5)];
        let limits = [self.local(end), self.add(Expr::Prim(Prim::Add, operands))];
        let firsts = [self.integer(small.unwrap_or(0)), self.double(small.unwrap_or(0).into())];
        for (local, [whole, fractional]) in [(limit, limits), (first, firsts)] {
            let condition = self.local(is_whole);
            let value = self.branch(condition, whole, fractional);
            loops = self.force(local, value, loops);
        }
        let mut test = self.is_integer(end);
        if base.is_some() {
            let (starts_whole, no) = (self.is_integer(start), self.add(Expr::Con(ConId::FALSE, SmallVec::new())));
            test = self.branch(starts_whole, test, no);
        }
        [(is_whole, test), (end, to), (start, from)].into_iter().fold(loops, |body, it| self.force(it.0, it.1, body))
    }

    /// Gives one element, unevaluated, to the rest of the pipeline.
    fn give(&mut self, element: ExprId, sink: &Sink, place: Place) -> ExprId {
        with_stack(|| match *sink {
            Sink::List => {
                let fields = smallvec![element, self.go_on(place)];
                self.add(Expr::Con(ConId::CONS, fields))
            }
            Sink::Consumer(consumer) => self.take_in(element, consumer, place),
            Sink::Step(Step::Map(function), then) => {
                let mapped = self.apply(function, smallvec![element]);
                self.give(mapped, then, place)
            }
            Sink::Step(Step::Filter(test), then) => {
                let name = self.fresh("x");
                let [tested, kept] = [(); 2].map(|()| self.local(name));
                let (passes, body, skip) =
                    (self.apply(test, smallvec![tested]), self.give(kept, then, place), self.go_on(place));
                let choice = self.branch(passes, body, skip);
                self.add(Expr::Let(name, element, choice))
            }
            Sink::Step(Step::Flatten(function), then) => {
                let list = function.map_or(element, |function| self.apply(function, smallvec![element]));
                self.each(list, then, place)
            }
            Sink::Qualifiers(generator, then) => {
                if self.stages().is_number(element) {
                    self.numbers.insert(generator.head);
                }
                self.qualify(generator.body, then, place);
                self.add(Expr::Let(generator.head, element, generator.body))
            }
        })
    }

    fn take_in(&mut self, element: ExprId, consumer: Consumer, place: Place) -> ExprId {
        let so_far = |this: &mut Self| this.local(place.total.expect("a fold has a total"));
        let value = match consumer {
            Consumer::Fold { function, .. } => {
                let args = smallvec![so_far(self), element];
                self.apply(function, args)
            }
            Consumer::Sum | Consumer::Length => {
                let operands =
                    smallvec![so_far(self), if let Consumer::Sum = consumer { element } else { self.integer(1) }];
                self.add(Expr::Prim(Prim::Add, operands))
            }
            Consumer::Until { test, stop } => {
                let verdict = test.map_or(element, |test| self.apply(test, smallvec![element]));
                let (result, later) = (self.add(Expr::Con(stop, SmallVec::new())), self.go_on(place));
                let (if_true, if_false) = if stop == ConId::TRUE { (result, later) } else { (later, result) };
                return self.branch(verdict, if_true, if_false);
            }
        };
        let total = self.fresh("total");
        let later = self.go_on(Place { total: Some(total), ..place });
        self.force(total, value, later)
    }

    /// Makes each result of a generator's body give its item to `sink`, or go on at `place`.
    fn qualify(&mut self, body: ExprId, sink: &Sink, place: Place) {
        let mut pending = vec![body];
        while let Some(id) = pending.pop() {
            let outer = std::mem::replace(&mut self.span, self.core.span(id));
            let replacement = match self.core.expr(id) {
                Expr::App(..) => Some(self.go_on(place)),
                Expr::Con(_, fields) => Some(self.give(fields[0], sink, place)),
                Expr::LetRec(..) if let Some(inner) = self.stages().generator(id) => {
                    Some(self.generate(inner, sink, place))
                }
                other => {
                    other.for_each_result(|result| pending.push(result));
                    None
                }
            };
            replacement.into_iter().for_each(|new| self.core.exprs.swap(id.index(), new.index()));
            self.span = outer;
        }
    }

    fn go_on(&mut self, Place { next, total }: Place) -> ExprId {
        match next {
            Next::End(con) => self.add(total.map_or(Expr::Con(con, SmallVec::new()), Expr::Local)),
            Next::Walk { go, rest } => {
                let rest = self.local(rest);
                self.lap(go, [rest], total)
            }
            Next::Number { go, counter, rest } => {
                let cursors = [self.advance(counter, None), self.local(rest)];
                self.lap(go, cursors, total)
            }
            Next::Count { go, counter, step } => {
                let later = self.advance(counter, step);
                self.lap(go, [later], total)
            }
        }
    }

    fn advance(&mut self, counter: LocalId, step: Option<LocalId>) -> ExprId {
        let step = self.add(step.map_or(Expr::Literal(Literal::Integer(1.into())), Expr::Local));
        let operands = smallvec![self.local(counter), step];
        self.add(Expr::Prim(Prim::Add, operands))
    }

    fn lap<const N: usize>(&mut self, go: LocalId, cursors: [ExprId; N], total: Option<LocalId>) -> ExprId {
        let (callee, total) = (self.local(go), total.map(|total| self.local(total)));
        self.add(Expr::App(callee, cursors.into_iter().chain(total).collect()))
    }
}
