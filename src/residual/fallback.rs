//! The branches on which the library asks what type a value has. Haskell settles those at compile time, so a reader
//! expects no code for them: where the value is unknown, the residual calls the function instead.

use super::graph::Outsider;
use crate::code::{BlockRef, Exit, Op, Reg};
use crate::gc::Word;
use crate::lang::core::ConId;
use crate::lang::prim::Prim;
use crate::runtime::code_of;
use crate::runtime::primitives::tag;
use crate::specialize::original;
use hashbrown::HashMap;
use std::rc::Rc;

/// The functions of which no one type is the usual one.
const FOR_MANY_TYPES: [&str; 12] = [
    ">>=",
    ">>",
    "fmap",
    "mapM",
    "<>",
    "Control.Applicative.<|>",
    "maximum",
    "minimum",
    "showsPrec",
    "Lsm.Base.describe",
    "Lsm.Base.toList",
    "Lsm.List.containerSize",
];
/// Those that usually get integers.
const FOR_INTEGERS: [&str; 6] = ["enumFrom", "enumFromThen", "enumFromTo", "enumFromThenTo", "succ", "pred"];

/// An arm that has all the arguments of its function at hand, and is reached with no work but tests of them.
#[derive(Clone, Copy)]
pub struct Fallback {
    pub function: Word,
    /// Whether the call takes the place of the other arms too.
    pub replaces_branch: bool,
}

#[derive(Default)]
pub struct Fallbacks {
    /// By the block of the source.
    pub arms: HashMap<BlockRef, Fallback>,
    /// For each such function, its arity and the parameters that it evaluates before all else, in order.
    pub leading: HashMap<Rc<str>, (usize, Vec<usize>)>,
}

impl Fallbacks {
    pub fn among(library: &HashMap<Word, Outsider>) -> Fallbacks {
        let mut found = Fallbacks::default();
        library.iter().for_each(|(&function, outsider)| _ = found.add(function, outsider));
        found
    }

    fn add(&mut self, function: Word, outsider: &Outsider) -> Option<()> {
        let code = original(code_of(function)).map_or(code_of(function), |source| source.0);
        let replaces_branch = FOR_MANY_TYPES.contains(&&*outsider.name);
        let mut next = Some(code);
        while let Some((asks_kind, Exit::Switch { arms, default, .. })) = next.as_ref().and_then(next_branch) {
            let arm = |con| arms.iter().find(|arm| arm.tag == tag(con)).map(|arm| arm.block);
            let is_fold = arms.len() == 2 && arm(ConId::NIL).and(arm(ConId::CONS)).is_some();
            let wants_integer = asks_kind && FOR_INTEGERS.contains(&&*outsider.name);
            let rare = default.or(arm(ConId::FALSE)).filter(|_| replaces_branch || is_fold || wants_integer)?;
            (0..code.arity() as u32).all(|index| rare.params().contains(&Reg(index))).then_some(())?;
            self.arms.insert(rare, Fallback { function, replaces_branch });
            self.leading.insert(outsider.name.clone(), leading(code, usize::from(outsider.takes_site)));
            next = arm(ConId::TRUE).filter(|_| wants_integer);
        }
        Some(())
    }
}

/// The exit that a block comes to with no call on the way, and whether it has asked the kind of a value.
fn next_branch(mut block: &BlockRef) -> Option<(bool, &Exit)> {
    let mut asks_kind = false;
    loop {
        let body = block.body()?;
        asks_kind |= body.ops.iter().any(|op| matches!(op, Op::Prim { prim: Prim::Kind, .. }));
        match &body.exit {
            Exit::Eval { then: Some(then), .. } | Exit::Compare { then: Some(then), .. } => block = then,
            exit => return Some((asks_kind, exit)),
        }
    }
}

/// The first `hidden` parameters are not counted.
fn leading(code: BlockRef, hidden: usize) -> (usize, Vec<usize>) {
    let evaluation = |block: BlockRef| {
        let body = block.body().filter(|body| body.ops.iter().all(|op| !op.allocs().is_empty()))?;
        let Exit::Eval { value, then: Some(then) } = &body.exit else { return None };
        let param = value.reg().map(|reg| reg.index()).filter(|&index| index < code.arity())?;
        Some((param.checked_sub(hidden)?, *then))
    };
    let params = std::iter::successors(evaluation(code), |last| evaluation(last.1)).map(|step| step.0);
    (code.arity() - hidden, params.collect())
}
