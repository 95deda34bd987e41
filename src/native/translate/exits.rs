//! Side exits, and the guards that lead to them.

use super::Translator;
use super::state::{State, Val};
use crate::code::BlockRef;
use crate::native::abi::{Cause, REGISTER_ARGUMENTS, Service, SideExit, Slot};
use cranelift_codegen::ir::types::I64;
use cranelift_codegen::ir::{self, InstBuilder};
use std::cell::Cell;

/// A point from which the interpreter can take over, and the exits made for it so far.
struct Restart {
    block: BlockRef,
    state: State,
    exits: Vec<(Cause, ir::Block)>,
}

#[derive(Default)]
pub struct Exits {
    restarts: Vec<Restart>,
    /// Each is made when first needed.
    catches: Vec<Option<ir::Block>>,
    /// Calls [`Service::Exit`]. All exits share it, since a tail call takes much code.
    door: Option<ir::Block>,
}

impl Translator<'_, '_> {
    /// Marks the start of a block, whose parameters are the registers.
    pub(super) fn mark_restart(&mut self, state: &mut State, block: BlockRef) {
        state.restart = Some(self.exits.restarts.len());
        self.exits.restarts.push(Restart { block, state: state.clone(), exits: Vec::new() });
    }

    /// Leaves the current block to the interpreter, which runs it from its start.
    pub(super) fn restart(&mut self, state: &State, cause: Cause) -> ir::Block {
        let index = state.restart.expect("guards are within a block");
        let Restart { block, state, exits } = &self.exits.restarts[index];
        if let Some(made) = exits.iter().find(|made| made.0 == cause) {
            return made.1;
        }
        let exit = self.side_exit(&state.clone(), Some((*block, cause)));
        self.exits.restarts[index].exits.push((cause, exit));
        exit
    }

    /// Where to go when a guess fails.
    pub(super) fn misguess(&mut self, state: &State) -> ir::Block {
        match state.catch {
            Some(catch) => self.catch(catch),
            None => self.restart(state, Cause::Guess),
        }
    }

    pub(super) fn new_catch(&mut self) -> usize {
        self.exits.catches.push(None);
        self.exits.catches.len() - 1
    }

    pub(super) fn catch(&mut self, catch: usize) -> ir::Block {
        let block = self.exits.catches[catch].unwrap_or_else(|| self.new_block());
        *self.exits.catches[catch].insert(block)
    }

    pub(super) fn has_catch(&self, catch: usize) -> bool {
        self.exits.catches[catch].is_some()
    }

    /// Moves to a catch, if anything goes there.
    pub(super) fn open_catch(&mut self, catch: usize) -> bool {
        self.exits.catches[catch].inspect(|&block| self.switch_to(block)).is_some()
    }

    /// Ends the path, and leaves a block whose parameters are the registers to the interpreter.
    pub(super) fn leave(&mut self, state: &State, block: BlockRef, cause: Cause) {
        let exit = self.side_exit(state, Some((block, cause)));
        self.at.ins().jump(exit, &[]);
    }

    /// Code that hands over the frames, and with `resume` the registers too.
    pub(super) fn side_exit(&mut self, state: &State, resume: Option<(BlockRef, Cause)>) -> ir::Block {
        let (before, start) = (self.here(), self.cold_block());
        self.switch_to(start);
        let mut args = Vec::new();
        let values = state.values().skip(if resume.is_some() { 0 } else { state.registers.len() });
        let slots = values.map(|value| match value {
            Val::Immediate(word) => Slot::Immediate(word),
            Val::Constant(_, address) => Slot::Constant(address),
            Val::Word(word, _) => {
                args.push(word);
                Slot::Word
            }
            Val::Double(double, _) => {
                args.push(self.double_bits(double));
                Slot::Double
            }
            Val::Postponed(_) => unreachable!("a postponed thunk is settled before its call"),
        });
        let exit = Box::new(SideExit {
            slots: slots.collect(),
            entry: self.job.entry,
            resume,
            frames: state.frames.iter().rev().map(|frame| frame.block).collect(),
            owed: state.owed,
            used: state.used,
            taken: Cell::new(0),
        });
        self.code.mentions.extend(exit.frames.iter().copied().chain(resume.map(|resume| resume.0)));
        let in_registers = self.pass(&args);
        let mut passed = vec![state.fuel, self.int(std::ptr::from_ref::<SideExit>(&exit) as i64)];
        passed.extend(in_registers);
        passed.resize(2 + REGISTER_ARGUMENTS, passed[1]);
        self.code.exits.push(exit);
        let door = self.door();
        self.switch_to(start);
        self.jump_with(door, &passed);
        self.switch_to(before);
        start
    }

    fn door(&mut self) -> ir::Block {
        if let Some(door) = self.exits.door {
            return door;
        }
        let door = self.cold_block();
        self.switch_to(door);
        let args: Vec<_> = (0..2 + REGISTER_ARGUMENTS).map(|_| self.add_param(door, I64)).collect();
        let (target, signature) = (self.service(Service::Exit), self.signature(REGISTER_ARGUMENTS));
        self.at.ins().return_call_indirect(signature, target, &args);
        *self.exits.door.insert(door)
    }
}
