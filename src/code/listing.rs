//! Code as one line a block, for `-vvv`.

use super::block::{BlockRef, Body};
use super::op::{Exit, Op, Operand, Reg};
use crate::gc::Header;
use std::fmt::{self, Display, Formatter};

impl fmt::Debug for Operand {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        let word = self.word().resolved();
        if word.is_pointer() { write!(f, "<{}>", shape(word.header())) } else { write!(f, "{word:?}") }
    }
}

fn shape(header: Header) -> String {
    match BlockRef::of(header) {
        Some(code) => format!("{:?} {code:?}", header.kind()),
        None => format!("{:?} {}", header.kind(), header.payload()),
    }
}

impl Display for Body {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        for op in &self.ops {
            match op {
                Op::Prim { dst: Reg(dst), prim, args, .. } => write!(f, "%{dst} = {prim:?} {args:?}; ")?,
                Op::Access { dst: Reg(dst), access, args, .. } => write!(f, "%{dst} = {access:?} {args:?}; ")?,
                Op::Move { dst: Reg(dst), value } => write!(f, "%{dst} = {value:?}; ")?,
                Op::Update { thunk, value } => write!(f, "{thunk:?} := {value:?}; ")?,
                Op::Alloc(_) | Op::Knot(_) => {
                    for alloc in op.allocs() {
                        write!(f, "%{} = {} {:?}; ", alloc.dst.0, shape(alloc.header), alloc.parts)?;
                    }
                }
            }
        }
        match &self.exit {
            Exit::Return(value) => write!(f, "return {value:?}"),
            Exit::Eval { value, .. } => write!(f, "eval {value:?}"),
            Exit::Call { callee, args, .. } => write!(f, "call {callee:?} {args:?}"),
            Exit::Invoke { block, args, .. } => write!(f, "invoke {block:?} {args:?}"),
            Exit::Goto(block) => write!(f, "goto {block:?}"),
            Exit::Compare { prim, args, .. } => write!(f, "{prim:?} {args:?}"),
            Exit::Switch { subject, arms, default, .. } => {
                let arms: Vec<_> = arms.iter().map(|arm| (arm.tag.0, arm.block)).collect();
                write!(f, "switch {subject:?} {arms:?} else {default:?}")
            }
            Exit::Match { checks, hit, miss } => write!(f, "match {checks:?} {:?} else {:?}", hit.get(), miss.get()),
            Exit::Fail { message, .. } => write!(f, "fail {message:?}"),
        }?;
        self.exit.then().map_or(Ok(()), |then| write!(f, " then {then:?}"))
    }
}
