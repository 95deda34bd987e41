//! Steps by a constant add up: `(x + a) + b = x + (a + b)`. That holds for integers that wrap, and not for doubles.

use super::op::{Op, Reg};
use crate::gc::Word;
use crate::lang::prim::Prim;

/// How many operations back an earlier step is looked for.
const REACH: usize = 16;

/// A register plus a constant.
#[derive(Clone, Copy)]
pub struct Offset {
    pub base: Reg,
    distance: i64,
}

impl Offset {
    fn of(prim: Prim, [base, step]: [Word; 2]) -> Option<Offset> {
        let distance = match prim {
            Prim::WrapAdd => step.as_int()?,
            Prim::WrapSub => -step.as_int()?,
            _ => return None,
        };
        Some(Offset { base: Reg(base.as_placeholder()?), distance })
    }

    /// What an operation computes, and where to.
    pub fn computed_by(op: &Op) -> Option<(Reg, Offset)> {
        let Op::Prim { dst, prim, args, .. } = op else { return None };
        Some((*dst, Offset::of(*prim, args.each_ref().map(|arg| arg.word()))?))
    }
}

/// The operands of one sum for a step from the result of a recent one among `ops`. No register there is written twice.
pub fn one_step(ops: &[Op], prim: Prim, args: [Word; 2]) -> Option<[Word; 2]> {
    let last = Offset::of(prim, args)?;
    let (_, first) = ops.iter().rev().take(REACH).filter_map(Offset::computed_by).find(|it| it.0 == last.base)?;
    let distance = i32::try_from(first.distance + last.distance).ok()?;
    Some([first.base.word(), Word::small(distance.into())])
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::code::feedback::Seen;
    use crate::lang::core::Span;

    fn step(dst: u32, prim: Prim, base: u32, by: i64) -> Op {
        let args = [Reg(base).word().into(), Word::small(by).into()];
        Op::Prim { dst: Reg(dst), prim, args, span: Span::default(), seen: Seen::default() }
    }

    #[test]
    fn only_steps_that_wrap_add_up() {
        let ops = [step(1, Prim::WrapAdd, 0, 5), step(2, Prim::Add, 0, 5)];
        let after = |prim, base| one_step(&ops, prim, [Reg(base).word(), Word::small(2)]);
        assert_eq!(after(Prim::WrapSub, 1), Some([Reg(0).word(), Word::small(3)]));
        assert_eq!([after(Prim::Add, 1), after(Prim::WrapAdd, 2), after(Prim::WrapAdd, 0)], [None; 3]);
    }
}
