//! Raising: a failure unwinds the stack to the nearest frame that catches.
//!
//! ```text
//! raise f  with  update t : K  =  t := raise f;  raise f  with  K
//! raise f  with  handler : K   =  return f  with  K
//! raise f  with  k : K         =  return f  with  rescue(k) : K,  if k has one
//! ```

use super::Machine;
use super::interpret::Next;
use crate::code::BlockRef;
use crate::gc::Word;
use crate::lang::core::Span;
use crate::runtime::primitives::{read_list, read_text};
use crate::runtime::{Failure, Fault, Outcome};

impl Machine {
    /// Gives a failure in the middle of a block, whose parameters are still loaded, a frame that catches it if the
    /// block has a rescue.
    #[cold]
    pub(super) fn fail_in(&mut self, block: BlockRef, fault: Box<Fault>) -> Box<Fault> {
        if block.rescue.get().is_some() {
            self.save(block.rescue.get());
            self.stack.push(self.runtime.effects.handler, std::iter::empty());
        }
        fault
    }

    /// Unwinds to a handler. With none, and for a limit, the stack stays as it is.
    #[cold]
    pub(super) fn catch(&mut self, mut fault: Box<Fault>) -> Outcome<Next> {
        let effects = &self.runtime.effects;
        let is_final = matches!(*fault, Fault::Limit { .. } | Fault::Exit(_) | Fault::Output(_));
        if is_final
            || !self.runtime.program.has_handlers()
            || !self.stack.frames().any(|frame| effects.catches(frame.0))
        {
            return Err(fault);
        }
        self.blame(&mut fault);
        let raised = self.raise_of(*fault);
        let mut again = None;
        while let Some((block, saved)) = self.stack.top() {
            let (count, thunk) = (saved.len(), saved.first().copied());
            if let Some(rescue) = block.rescue.get() {
                block.params()[1..]
                    .iter()
                    .zip(saved)
                    .for_each(|(reg, &word)| self.runtime.registers[reg.index()] = word);
                self.stack.pop(count);
                self.save(Some(rescue));
                break;
            }
            self.stack.pop(count);
            if block == self.runtime.effects.handler {
                break;
            }
            if let Some(thunk) = thunk.filter(|_| block == self.runtime.stubs.update) {
                let header = self.runtime.effects.raise_later.header();
                let again = *again.get_or_insert_with(|| self.runtime.heap.object(header, [raised]));
                self.runtime.heap.update(thunk, again);
            }
        }
        Ok(Next::Return(raised))
    }

    fn raise_of(&mut self, fault: Fault) -> Word {
        match fault {
            Fault::Raised(raised) => raised.get(),
            Fault::Error { kind, message, span, notes } => {
                let notes: Vec<_> = notes.iter().map(|note| self.runtime.text(note)).collect();
                let (message, notes) = (self.runtime.text(&message), self.runtime.list(notes.into_iter()));
                let fields = [Word::small(kind as i64), Word::small(span.to_site()), message, notes];
                self.runtime.heap.object(self.runtime.effects.failure, fields)
            }
            _ => self.runtime.effects.interrupt,
        }
    }

    /// What a raise that nothing has caught means for the run. The library words it, which may fail in turn.
    #[cold]
    pub fn conclude(&mut self, raised: Word) -> Box<Fault> {
        let function = self.runtime.program.io_global("conclude");
        let function = self.runtime.global(function);
        let raised = match self.apply(function, &[raised]) {
            Ok(raised) => raised,
            Err(fault) => return fault,
        };
        let number = |index| raised.slot(index).resolved().as_int().unwrap_or(i64::MAX);
        if raised.tag() == Some(self.runtime.effects.exit) {
            return Box::new(Fault::Exit(number(0).clamp(i32::MIN.into(), i32::MAX.into()) as i32));
        }
        if raised == self.runtime.effects.interrupt {
            // The thunks that it has passed would raise it again, in a later evaluation too.
            self.runtime.forget_globals();
            self.specializer.forget();
            return Box::new(Fault::Interrupted);
        }
        if raised.tag() != self.runtime.effects.failure.tag() {
            return Fault::error(format!("an action gave {}", self.runtime.describe(raised)), Span::default());
        }
        let (message, notes) = (read_text(raised.slot(2)), read_list(raised.slot(3)).map(read_text).collect());
        Box::new(Fault::Error { kind: Failure::Call, message, span: Span::from_site(number(1)), notes })
    }
}
