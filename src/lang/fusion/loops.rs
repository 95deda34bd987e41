//! Writes the loops of a pipeline. Each stage's code is placed once, so nothing is copied.

use super::stages::{Consumer, Generator, Producer, Stages, Step};
use crate::lang::core::{Alt, ConId, Core, Expr, ExprId, GlobalId, Literal, LocalId, Span};
use crate::lang::draft::boolean_alts;
use crate::lang::prim::Prim;
use crate::lang::source::Sources;
use crate::lang::with_stack;
use std::rc::Rc;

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
    /// `go (counter + step)`, where a step that is absent is 1.
    Count { go: LocalId, counter: LocalId, step: Option<LocalId> },
}

/// Where the pipeline is.
#[derive(Clone, Copy)]
struct Place {
    next: Next,
    /// What a fold has so far. It is the last parameter of every loop.
    total: Option<LocalId>,
}

pub struct Writer<'a> {
    pub core: &'a mut Core,
    pub sources: &'a Sources,
    pub ruled: &'a [GlobalId],
    pub name: Rc<str>,
    pub span: Span,
}

impl Writer<'_> {
    fn stages(&self) -> Stages<'_> {
        Stages { core: self.core, sources: self.sources, ruled: self.ruled }
    }

    /// Replaces an expression by its loops, if it is the end of a pipeline.
    pub fn rewrite(&mut self, id: ExprId) {
        let loops = match (self.stages().consumer(id), self.stages().producer(id)) {
            (Some((consumer, list)), _) => self.consume(consumer, list),
            (_, Some(Producer::Generator(_) | Producer::Through(..))) => {
                self.each(id, &Sink::List, Place { next: Next::End(ConId::NIL), total: None })
            }
            _ => return,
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
            Some(Producer::Numbers { from, to }) => self.numbers(from, to, sink, after),
            Some(Producer::Generator(generator)) => self.generate(generator, sink, after),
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
        self.each(generator.source, &Sink::Qualifiers(generator, sink), after)
    }

    /// `let go cursor total = step in go start total`
    fn repeat(
        &mut self,
        start: ExprId,
        after: Place,
        step: impl FnOnce(&mut Self, [LocalId; 2], Place) -> ExprId,
    ) -> ExprId {
        let (go, cursor, total) = (self.fresh("go"), self.fresh("cursor"), after.total.map(|_| self.fresh("total")));
        let body = step(self, [go, cursor], Place { total, ..after });
        let params = [cursor].into_iter().chain(total).collect();
        let lambda = self.add(Expr::Lam { name: self.name.clone(), params, body });
        let first = self.lap(go, start, after.total);
        self.add(Expr::LetRec(vec![(go, lambda)], first))
    }

    /// `go list = case list of { [] -> after; x : rest -> sink x (go rest) }`
    fn walk(&mut self, list: ExprId, sink: &Sink, after: Place) -> ExprId {
        self.repeat(list, after, |this, [go, cursor], after| {
            let [head, rest, binder] = ["x", "rest", "v"].map(|name| this.fresh(name));
            let (subject, element) = (this.local(cursor), this.local(head));
            let body = this.give(element, sink, Place { next: Next::Walk { go, rest }, ..after });
            let alts = vec![
                Alt::new(ConId::NIL, Vec::new(), this.go_on(after)),
                Alt::new(ConId::CONS, vec![head, rest], body),
            ];
            this.add(Expr::Case { subject, binder, alts, default: None })
        })
    }

    /// `go i = if i <= limit then sink i (go (i + step)) else after`, with `>=` for a step that is negative.
    fn count(&mut self, start: ExprId, step: Option<LocalId>, limit: LocalId, sink: &Sink, after: Place) -> ExprId {
        self.repeat(start, after, |this, [go, counter], after| {
            let mut is_within = this.on_locals(Prim::Le, [counter, limit]);
            if let Some(step) = step {
                let operands = vec![this.local(step), this.integer(0)];
                let (rises, is_above) =
                    (this.add(Expr::Prim(Prim::Ge, operands)), this.on_locals(Prim::Ge, [counter, limit]));
                is_within = this.branch(rises, is_within, is_above);
            }
            let element = this.local(counter);
            let body = this.give(element, sink, Place { next: Next::Count { go, counter, step }, ..after });
            let end = this.go_on(after);
            this.branch(is_within, body, end)
        })
    }

    fn integers(&mut self, from: ExprId, second: Option<ExprId>, to: ExprId, sink: &Sink, after: Place) -> ExprId {
        let (first, step, limit) = (self.fresh("first"), second.map(|_| self.fresh("step")), self.fresh("limit"));
        let start = self.local(first);
        let loops = self.count(start, step, limit, sink, after);
        let mut loops = self.force(limit, to, loops);
        if let Some((step, second)) = step.zip(second) {
            let operands = vec![second, self.local(first)];
            let difference = self.add(Expr::Prim(Prim::Sub, operands));
            loops = self.force(step, difference, loops);
        }
        self.force(first, from, loops)
    }

    /// `[a .. c] = if isInteger c then [a .. c] else [toDouble a .. c + 0.5]`, counted in steps of 1.
    fn numbers(&mut self, from: i32, to: ExprId, sink: &Sink, after: Place) -> ExprId {
        let [end, is_whole, first, limit] = ["end", "isWhole", "first", "limit"].map(|name| self.fresh(name));
        let start = self.local(first);
        let mut loops = self.count(start, None, limit, sink, after);
        let operands = vec![self.local(end), self.add(Expr::Literal(Literal::Double(0.5)))];
        let limits = [self.local(end), self.add(Expr::Prim(Prim::Add, operands))];
        let firsts = [self.integer(from), self.add(Expr::Literal(Literal::Double(from.into())))];
        for (local, [whole, fractional]) in [(limit, limits), (first, firsts)] {
            let condition = self.local(is_whole);
            let value = self.branch(condition, whole, fractional);
            loops = self.force(local, value, loops);
        }
        let operands = vec![self.on_locals(Prim::Kind, [end]), self.integer(0)];
        let test = self.add(Expr::Prim(Prim::Eq, operands));
        let loops = self.force(is_whole, test, loops);
        self.force(end, to, loops)
    }

    /// Gives one element, unevaluated, to the rest of the pipeline.
    fn give(&mut self, element: ExprId, sink: &Sink, place: Place) -> ExprId {
        with_stack(|| match *sink {
            Sink::List => {
                let fields = vec![element, self.go_on(place)];
                self.add(Expr::Con(ConId::CONS, fields))
            }
            Sink::Consumer(consumer) => self.take_in(element, consumer, place),
            Sink::Step(Step::Map(function), then) => {
                let mapped = self.apply(function, vec![element]);
                self.give(mapped, then, place)
            }
            Sink::Step(Step::Filter(test), then) => {
                let name = self.fresh("x");
                let [tested, kept] = [(); 2].map(|()| self.local(name));
                let (passes, body, skip) =
                    (self.apply(test, vec![tested]), self.give(kept, then, place), self.go_on(place));
                let choice = self.branch(passes, body, skip);
                self.add(Expr::Let(name, element, choice))
            }
            Sink::Step(Step::Flatten(function), then) => {
                let list = function.map_or(element, |function| self.apply(function, vec![element]));
                self.each(list, then, place)
            }
            Sink::Qualifiers(generator, then) => {
                self.qualify(generator.body, then, place);
                self.add(Expr::Let(generator.head, element, generator.body))
            }
        })
    }

    fn take_in(&mut self, element: ExprId, consumer: Consumer, place: Place) -> ExprId {
        let so_far = |this: &mut Self| this.local(place.total.expect("a fold has a total"));
        let value = match consumer {
            Consumer::Fold { function, .. } => {
                let args = vec![so_far(self), element];
                self.apply(function, args)
            }
            Consumer::Sum | Consumer::Length => {
                let operands = vec![so_far(self), if let Consumer::Sum = consumer { element } else { self.integer(1) }];
                self.add(Expr::Prim(Prim::Add, operands))
            }
            Consumer::Until { test, stop } => {
                let verdict = test.map_or(element, |test| self.apply(test, vec![element]));
                let (result, later) = (self.add(Expr::Con(stop, Vec::new())), self.go_on(place));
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
            Next::End(con) => self.add(total.map_or(Expr::Con(con, Vec::new()), Expr::Local)),
            Next::Walk { go, rest } => {
                let rest = self.local(rest);
                self.lap(go, rest, total)
            }
            Next::Count { go, counter, step } => {
                let step = self.add(step.map_or(Expr::Literal(Literal::Integer(1.into())), Expr::Local));
                let operands = vec![self.local(counter), step];
                let later = self.add(Expr::Prim(Prim::Add, operands));
                self.lap(go, later, total)
            }
        }
    }

    fn lap(&mut self, go: LocalId, cursor: ExprId, total: Option<LocalId>) -> ExprId {
        let (callee, total) = (self.local(go), total.map(|total| self.local(total)));
        self.add(Expr::App(callee, [cursor].into_iter().chain(total).collect()))
    }

    /// Gives a function a name, unless to move it into a loop repeats no work.
    fn share(&mut self, function: &mut ExprId) -> Option<(LocalId, ExprId)> {
        (!self.core.expr(*function).is_immediate()).then(|| {
            let name = self.fresh("f");
            (name, std::mem::replace(function, self.local(name)))
        })
    }

    fn within(&mut self, binding: Option<(LocalId, ExprId)>, body: ExprId) -> ExprId {
        binding.map_or(body, |(local, value)| self.add(Expr::Let(local, value, body)))
    }

    /// `(\xs -> e) ys = let xs = ys in e`
    fn apply(&mut self, function: ExprId, args: Vec<ExprId>) -> ExprId {
        match self.core.expr(function) {
            Expr::Lam { params, body, .. } if params.len() == args.len() => {
                let (params, body) = (params.clone(), *body);
                params.into_iter().zip(args).rfold(body, |body, (param, arg)| self.add(Expr::Let(param, arg, body)))
            }
            _ => self.add(Expr::App(function, args)),
        }
    }

    fn add(&mut self, expr: Expr) -> ExprId {
        self.core.add(expr, self.span)
    }

    fn fresh(&mut self, name: &str) -> LocalId {
        self.core.fresh_local(name.into())
    }

    fn local(&mut self, local: LocalId) -> ExprId {
        self.add(Expr::Local(local))
    }

    fn integer(&mut self, value: i32) -> ExprId {
        self.add(Expr::Literal(Literal::Integer(value.into())))
    }

    fn on_locals<const N: usize>(&mut self, prim: Prim, operands: [LocalId; N]) -> ExprId {
        let operands = operands.map(|local| self.local(local)).into();
        self.add(Expr::Prim(prim, operands))
    }

    fn force(&mut self, binder: LocalId, subject: ExprId, body: ExprId) -> ExprId {
        self.add(Expr::Case { subject, binder, alts: Vec::new(), default: Some(body) })
    }

    fn branch(&mut self, subject: ExprId, if_true: ExprId, if_false: ExprId) -> ExprId {
        let binder = self.fresh("v");
        self.add(Expr::Case { subject, binder, alts: boolean_alts(if_true, if_false), default: None })
    }
}
