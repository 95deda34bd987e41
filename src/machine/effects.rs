//! The primitives that only the interpreter performs.

use super::Machine;
use crate::gc::Word;
use crate::lang::core::Span;
use crate::lang::prim::Prim;
use crate::runtime::primitives::{UNIT, read_text};
use crate::runtime::{Fault, Outcome, Sharing};
use crate::specialize::Specializer;
use std::io::Write;

impl Machine {
    /// Any primitive but a comparison.
    #[inline(never)]
    pub fn primitive(&mut self, prim: Prim, a: Word, b: Word, span: Span) -> Outcome<Word> {
        match prim {
            Prim::Error => Err(Fault::error(read_text(b), Span::from_site(a.as_int().unwrap_or(0)))),
            Prim::Trace => {
                let _ = self.host.output.flush();
                let _ = writeln!(self.host.errors, "{}", read_text(a));
                Ok(UNIT)
            }
            Prim::ReadInput => {
                let piece = self.host.read_piece().map_err(|why| self.unreadable_input(why, span))?;
                Ok(self.runtime.text(&piece))
            }
            Prim::Specialize => {
                if self.runtime.options.sharing != Sharing::Lazy && a.is_closure() {
                    self.specializer.request(&mut self.runtime, a);
                }
                Ok(a)
            }
            Prim::Dynamic => Ok(a),
            Prim::Later | Prim::Transition => Ok(Specializer::age(&mut self.runtime, prim, a, b)),
            _ => self.runtime.pure_primitive(prim, a, b).map_err(|problem| self.runtime.explain(problem, span)),
        }
    }
}
