//! Recognizes the stages of a pipeline in simplified core.

use crate::lang::core::{Alt, ConId, Core, Expr, ExprId, GlobalId, Literal, LocalId};
use crate::lang::draft::GENERATOR;
use crate::lang::library;
use crate::lang::prim::Prim;
use crate::lang::source::Sources;
use hashbrown::HashSet;
use num_bigint::BigInt;

/// How many stages back the start of a pipeline is looked for, which keeps the pass linear.
const MAX_STAGES: usize = 16;

/// What makes a list.
#[derive(Clone, Copy)]
pub enum Producer {
    /// `[from, second .. to]` of integers.
    Integers {
        from: ExprId,
        second: Option<ExprId>,
        to: ExprId,
    },
    /// `[first ..]`
    Endless(i32),
    /// An untyped `[from .. to]` that plainly starts at a number. It has doubles if either bound is one.
    Numbers {
        from: ExprId,
        to: ExprId,
    },
    Generator(Generator),
    Numbered(Numbered),
    Through(Step, ExprId),
}

/// `zipWith function [first ..] list`, or with the lists the other way round. With no function it is `zip`.
#[derive(Clone, Copy)]
pub struct Numbered {
    pub function: Option<ExprId>,
    pub first: i32,
    pub list: ExprId,
    pub is_number_last: bool,
}

/// `[.. | head <- source, ..]`, where `body` has the later qualifiers and the item.
#[derive(Clone, Copy)]
pub struct Generator {
    pub head: LocalId,
    pub source: ExprId,
    pub body: ExprId,
    /// What follows its items: `[]`, or the next lap of the generator around it.
    end: ExprId,
}

/// What is done to each element of another list, and by which function.
#[derive(Clone, Copy)]
pub enum Step {
    Map(ExprId),
    Filter(ExprId),
    Flatten(Option<ExprId>),
}

/// What takes a list apart.
#[derive(Clone, Copy)]
pub enum Consumer {
    Fold {
        function: ExprId,
        start: ExprId,
    },
    Sum,
    Length,
    /// `any` stops at `True` and `all` at `False`. With no test, the elements are the truth values.
    Until {
        test: Option<ExprId>,
        stop: ConId,
    },
}

#[derive(Clone, Copy)]
pub struct Stages<'a> {
    pub core: &'a Core,
    pub sources: &'a Sources,
    /// The functions that a rule looks for, which must stay calls.
    pub ruled: &'a [GlobalId],
    /// The variables that are known to hold numbers, since a range counts in them.
    pub numbers: &'a HashSet<LocalId>,
}

impl<'a> Stages<'a> {
    /// The name and arguments of a call of the library's functions on lists.
    fn library_call(self, id: ExprId) -> Option<(&'a str, &'a [ExprId])> {
        let Expr::App(callee, args) = self.core.expr(id) else { return None };
        let Expr::Global(id) = self.core.expr(*callee) else { return None };
        let global = &self.core.globals[id.index()];
        let is_ours = [library::BASE, library::LIST].contains(&&*global.module) && !self.sources.is_users(global.span);
        (is_ours && !self.ruled.contains(id)).then_some((&global.name, args))
    }

    /// A consumer of a producer, and that producer.
    pub fn consumer(self, id: ExprId) -> Option<(Consumer, ExprId)> {
        let found = match self.library_call(id)? {
            ("foldl'", &[function, start, list]) => (Consumer::Fold { function, start }, list),
            ("sum", &[list]) => (Consumer::Sum, list),
            ("length", &[list]) => (Consumer::Length, list),
            ("any", &[test, list]) => (Consumer::Until { test: Some(test), stop: ConId::TRUE }, list),
            ("all", &[test, list]) => (Consumer::Until { test: Some(test), stop: ConId::FALSE }, list),
            ("or", &[list]) => (Consumer::Until { test: None, stop: ConId::TRUE }, list),
            ("and", &[list]) => (Consumer::Until { test: None, stop: ConId::FALSE }, list),
            _ => return None,
        };
        self.producer(found.1).map(|_| found)
    }

    /// Only a pipeline that starts at a range, a comprehension or a list that is written out. The specializer fuses the others.
    pub fn producer(self, id: ExprId) -> Option<Producer> {
        let earlier = |stage: &Producer| if let Producer::Through(_, list) = stage { self.stage(*list) } else { None };
        let last = self.stage(id)?;
        match std::iter::successors(Some(last), earlier).take(MAX_STAGES).last()? {
            Producer::Through(_, list) if !matches!(self.core.expr(list), Expr::List(_)) => None,
            Producer::Generator(generator) if !self.is_whole(generator) => None,
            _ => Some(last),
        }
    }

    fn stage(self, id: ExprId) -> Option<Producer> {
        let Some(call) = self.library_call(id) else { return self.generator(id).map(Producer::Generator) };
        Some(match call {
            _ if let Some(first) = self.counts_from(id) => Producer::Endless(first),
            ("integersFromTo", &[from, to]) => Producer::Integers { from, second: None, to },
            ("integersFromThenTo", &[from, second, to]) => Producer::Integers { from, second: Some(second), to },
            ("enumFromTo", &[from, to]) if self.is_number(from) => Producer::Numbers { from, to },
            ("zip", &[left, right]) => Producer::Numbered(self.numbered(None, left, right)?),
            ("zipWith", &[function, left, right]) => Producer::Numbered(self.numbered(Some(function), left, right)?),
            ("map", &[function, list]) => Producer::Through(Step::Map(function), list),
            ("filter", &[test, list]) => Producer::Through(Step::Filter(test), list),
            ("concatMap", &[function, list]) => Producer::Through(Step::Flatten(Some(function)), list),
            ("concat", &[lists]) => Producer::Through(Step::Flatten(None), lists),
            _ => return None,
        })
    }

    fn numbered(self, function: Option<ExprId>, left: ExprId, right: ExprId) -> Option<Numbered> {
        [(left, right, false), (right, left, true)].into_iter().find_map(|(range, list, is_number_last)| {
            Some(Numbered { function, first: self.counts_from(range)?, list, is_number_last })
        })
    }

    /// The start of `[first ..]`, if that is a small literal. No run counts from there to the last `Int`.
    fn counts_from(self, range: ExprId) -> Option<i32> {
        match self.library_call(range)? {
            ("enumFrom", &[first]) => self.literal(first),
            ("integersFrom", &[first, step]) if self.literal(step) == Some(1) => self.literal(first),
            ("integersFromTo", &[first, last]) if self.literal(last) == Some(i64::MAX) => self.literal(first),
            _ => None,
        }
    }

    pub fn literal<T: for<'b> TryFrom<&'b BigInt>>(self, id: ExprId) -> Option<T> {
        if let Expr::Literal(Literal::Integer(value)) = self.core.expr(id) { value.try_into().ok() } else { None }
    }

    pub fn is_number(self, id: ExprId) -> bool {
        use Prim::*;
        match self.core.expr(id) {
            Expr::Local(local) => self.numbers.contains(local),
            other => matches!(other, Expr::Literal(Literal::Integer(_)) | Expr::Prim(Add | Sub | Mul | Div | Quot, _)),
        }
    }

    fn is_generator(self, local: LocalId) -> bool {
        &*self.core.locals[local.index()] == GENERATOR
    }

    /// `let go list = case list of { [] -> end; head : rest -> body } in go source`, as lowering writes it.
    pub fn generator(self, id: ExprId) -> Option<Generator> {
        let Expr::LetRec(bindings, start) = self.core.expr(id) else { return None };
        let &[(_, lambda)] = &bindings[..] else { return None };
        let (Expr::Lam { body, .. }, source) = (self.core.expr(lambda), self.next_lap(*start)?) else { return None };
        let Expr::Case { alts, .. } = self.core.expr(*body) else { return None };
        let [Alt { body: end, .. }, Alt { fields, body, .. }] = &alts[..] else { return None };
        self.is_generator(bindings[0].0).then(|| Generator { head: fields[0], source, body: *body, end: *end })
    }

    /// The argument of a call of a generator's loop.
    pub fn next_lap(self, id: ExprId) -> Option<ExprId> {
        let Expr::App(callee, args) = self.core.expr(id) else { return None };
        let is_loop = matches!(self.core.expr(*callee), &Expr::Local(local) if self.is_generator(local));
        (is_loop && args.len() == 1).then(|| args[0])
    }

    /// Whether it is a whole comprehension, each of whose results still yields the item, goes on or fails.
    fn is_whole(self, generator: Generator) -> bool {
        let (mut pending, mut items) = (vec![generator.body], 0);
        while let Some(id) = pending.pop() {
            match self.core.expr(id) {
                Expr::Fail(_) | Expr::Jump(_) => {}
                Expr::App(..) if self.next_lap(id).is_some() => {}
                Expr::Con(ConId::CONS, fields) if self.next_lap(fields[1]).is_some() => items += 1,
                Expr::LetRec(..) if let Some(inner) = self.generator(id) => pending.push(inner.body),
                expr @ (Expr::Let(..) | Expr::LetRec(..) | Expr::Join { .. } | Expr::Case { .. }) => {
                    expr.for_each_result(|result| pending.push(result));
                }
                _ => return false,
            }
        }
        items == 1 && matches!(self.core.expr(generator.end), Expr::Con(ConId::NIL, _))
    }
}
