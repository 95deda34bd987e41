//! Chooses the closure to specialize, among those that are the same function as the one asked for.

use super::explore::FIRST_STEPS;
use crate::code::{BlockRef, Exit, Op, Operand, Reg};
use crate::gc::Word;
use crate::runtime::code_of;
use crate::specialize::{Reader, original};
use hashbrown::HashMap;

/// The most blocks looked through on the way to a call, and the most times that is done.
const MAX_BLOCKS: usize = 32;
const MAX_REDUCTIONS: usize = 8;

/// A closure that is not specialized yet, and is the same function.
pub fn afresh(reader: &mut Reader, closure: Word) -> Option<Word> {
    let (code, captures) = original(code_of(closure))?;
    Some(reader.runtime.heap.object(code.header(), captures))
}

/// Takes `\x -> g known x` to the value of `g known`. Specializing the former would copy the start of the latter,
/// which then could not be its own recursive call.
pub fn eta_reduce(reader: &mut Reader, mut function: Word) -> Word {
    for _ in 0..MAX_REDUCTIONS {
        let Some(inner) = wrapped(reader, function) else { break };
        function = inner;
    }
    function
}

fn wrapped(reader: &mut Reader, closure: Word) -> Option<Word> {
    let arity = Some(closure).filter(|word| word.is_closure()).map(code_of)?.arity();
    let unknowns: Vec<Word> = (0..arity as u32).map(Word::placeholder).collect();
    let is_known = |word: &Word| word.as_placeholder().is_none();
    let (mut block, mut registers) = enter(closure, &unknowns);
    for _ in 0..MAX_BLOCKS {
        let read = |registers: &HashMap<Reg, Word>, operand: &Operand| {
            operand.reg().map_or(operand.word(), |reg| registers[&reg]).resolved()
        };
        let body = block.body()?;
        for op in &body.ops {
            let Op::Alloc(alloc) = op else { return None };
            let parts = alloc.parts.iter().map(|part| Some(read(&registers, part)).filter(is_known));
            let object = reader.runtime.heap.object(alloc.header, parts.collect::<Option<Vec<_>>>()?);
            registers.insert(alloc.dst, object);
        }
        match &body.exit {
            &Exit::Eval { ref value, then: Some(then) } => {
                let value = Some(read(&registers, value)).filter(is_known)?;
                registers.insert(then.params()[0], reader.evaluate(value, FIRST_STEPS)?);
                block = then;
            }
            Exit::Call { callee, args, then: None, span } => {
                let callee = Some(read(&registers, callee)).filter(|word| word.is_closure())?;
                let args: Vec<Word> = args.iter().map(|arg| read(&registers, arg)).collect();
                let known = args.strip_suffix(&unknowns[..]).filter(|known| known.iter().all(is_known))?;
                if known.len() >= code_of(callee).arity() {
                    let header = reader.runtime.caller(known.len(), *span).header();
                    let call = reader.runtime.heap.object(header, [callee].into_iter().chain(known.iter().copied()));
                    let is_alike = |inner: &Word| inner.is_closure() && code_of(*inner).arity() == arity;
                    return reader.evaluate(call, FIRST_STEPS).filter(is_alike);
                }
                (block, registers) = (args.len() == code_of(callee).arity()).then(|| enter(callee, &args))?;
            }
            _ => return None,
        }
    }
    None
}

fn enter(closure: Word, args: &[Word]) -> (BlockRef, HashMap<Reg, Word>) {
    let (code, captures) = original(code_of(closure)).unwrap_or_else(|| (code_of(closure), closure.parts().collect()));
    (code, code.params().iter().copied().zip(args.iter().copied().chain(captures)).collect())
}
