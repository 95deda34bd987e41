//! [`Prim::Max`] and [`Prim::Min`]. Each gives one of its operands as it is, so an integer stays one beside a double.

use super::Translator;
use super::facts::Range;
use super::plans::Plan;
use super::state::{State, Val};
use crate::code::Sorts;
use crate::lang::prim::Prim;
use crate::native::abi::Type;
use cranelift_codegen::ir::InstBuilder;
use cranelift_codegen::ir::types::F64;

impl Translator<'_, '_> {
    pub(super) fn choice(&mut self, state: &mut State, prim: Prim, plan: Plan, args: [Val; 2]) -> Val {
        let operands = self.operands(state, plan, args);
        let (yes, no) = if prim == Prim::Max { (1, 0) } else { (0, 1) };
        let is_ordered = self.test(Prim::Le, plan, operands, false);
        match plan {
            Plan::Ints => {
                let chosen = self.at.ins().select(is_ordered, operands[yes], operands[no]);
                let range = Range::of(prim, self.range(state, operands[0]), self.range(state, operands[1]));
                self.ranges.extend(range.map(|range| (chosen, range)));
                Val::Word(chosen, Type::Int)
            }
            Plan::Wide(sign) => Val::Wide(self.at.ins().select(is_ordered, operands[yes], operands[no]), sign, None),
            Plan::Doubles([Sorts::DOUBLE, Sorts::DOUBLE]) => {
                let done = self.new_block();
                self.at.ins().brif(is_ordered, done, &[operands[yes].into()], done, &[operands[no].into()]);
                self.switch_to(done);
                Val::Double(self.add_param(done, F64), None)
            }
            _ => {
                let words = args.map(|arg| self.word(state, arg));
                Val::Word(self.at.ins().select(is_ordered, words[yes], words[no]), Type::Evaluated)
            }
        }
    }
}
