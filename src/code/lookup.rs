//! Recognizes a `case` on literals, which in code is a tree of tests of one register against constants.

use super::block::{BlockRef, Body};
use super::op::{Arm, Exit, Reg};
use crate::gc::{Tag, Word};
use crate::lang::core::ConId;
use crate::lang::prim::Prim;
use hashbrown::HashSet;
use std::ops::Range;

/// Where a value ends up, and the reductions of the tests after the first that lead there.
#[derive(Clone, Copy)]
pub struct Outcome {
    pub block: BlockRef,
    pub cost: u32,
}

/// What the tests do with a small integer, or if their constants are characters, with one of those.
pub struct Lookup {
    /// The constants that are tested for equality, each once.
    pub keys: Vec<(Word, Outcome)>,
    /// For all other values: each outcome in order, with the least [rank] that has it.
    pub gaps: Vec<(i64, Outcome)>,
}

/// Small integers are in the order of their ranks, and so are characters.
fn rank(word: Word) -> i64 {
    word.bits() as i64
}

/// `if subject < constant then yes else no`, or the same with `==`.
#[derive(Clone, Copy)]
struct Test {
    is_equality: bool,
    subject: Reg,
    constant: Word,
    yes: BlockRef,
    no: BlockRef,
    /// Of the branch.
    cost: u32,
}

impl Test {
    fn ending(body: &Body) -> Option<Test> {
        let Exit::Compare { prim: prim @ (Prim::Eq | Prim::Lt), args: [a, b], then: Some(then), .. } = &body.exit
        else {
            return None;
        };
        let constant = Some(b.word()).filter(|word| word.as_int().is_some() || word.as_char().is_some())?;
        let Body { ops, exit: Exit::Switch { subject, arms, default, .. }, cost, .. } = then.body()? else {
            return None;
        };
        let result = subject.reg().filter(|&reg| ops.is_empty() && reg == then.params()[0])?;
        let arm = |con: ConId| {
            let block = Arm::find(arms, Some(Tag(con.0))).map(|arm| arm.block).or(*default);
            block.filter(|block| !block.params().contains(&result))
        };
        let (yes, no) = (arm(ConId::TRUE)?, arm(ConId::FALSE)?);
        Some(Test { is_equality: *prim == Prim::Eq, subject: a.reg()?, constant, yes, no, cost: *cost })
    }

    fn goes_on(&self, first: &Test) -> bool {
        self.subject == first.subject && self.constant.as_int().is_some() == first.constant.as_int().is_some()
    }
}

impl Outcome {
    /// Past the blocks that only jump.
    fn direct(mut self) -> Outcome {
        while let Some(Body { ops, exit: Exit::Goto(block), cost, .. }) = self.block.body()
            && ops.is_empty()
            && !self.block.is_seam.get()
        {
            self = Outcome { block: *block, cost: self.cost + cost };
        }
        self
    }
}

impl Lookup {
    /// Whether the tests that start with the exit of this body have more keys than `count`. It looks no further.
    pub fn is_larger(body: &Body, count: usize) -> bool {
        Lookup::read(body, count + 1).is_some_and(|lookup| lookup.keys.len() > count)
    }

    /// The tests that start with the exit of this body, if they have more keys than `count`.
    pub fn larger(body: &Body, count: usize) -> Option<Lookup> {
        Lookup::read(body, usize::MAX).filter(|lookup| lookup.keys.len() > count)
    }

    fn read(body: &Body, max_keys: usize) -> Option<Lookup> {
        let first = Test::ending(body)?;
        let (mut lookup, mut met) = (Lookup { keys: Vec::new(), gaps: Vec::new() }, HashSet::new());
        // What is left to read, lowest last. No ranks overlap, so a key that has been met is taken before it comes here.
        let mut work: Vec<(Range<i128>, Outcome)> = Vec::new();
        let mut next = Some((first, i128::from(i64::MIN)..i128::from(i64::MAX) + 1, 0));
        while lookup.keys.len() < max_keys {
            if let Some((test, ranks, before)) = next.take() {
                let [yes, no] = [test.yes, test.no].map(|block| Outcome { block, cost: before + test.cost });
                let split = i128::from(rank(test.constant));
                if !test.is_equality {
                    work.extend([(split.max(ranks.start)..ranks.end, no), (ranks.start..split.min(ranks.end), yes)]);
                    continue;
                }
                if ranks.contains(&split) && met.insert(test.constant) {
                    lookup.keys.push((test.constant, yes.direct()));
                }
                work.push((ranks, no));
            }
            let Some((ranks, outcome)) = work.pop() else { break };
            let outcome = outcome.direct();
            let body = outcome.block.body().filter(|body| body.ops.is_empty() && !outcome.block.is_seam.get());
            match body.and_then(|body| Some((body.cost, Test::ending(body).filter(|test| test.goes_on(&first))?))) {
                _ if ranks.is_empty() => {}
                Some((cost, test)) => next = Some((test, ranks, outcome.cost + cost)),
                None => lookup.gaps.push((ranks.start as i64, outcome)),
            }
        }
        Some(lookup)
    }
}
