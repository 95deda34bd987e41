//! Side exits, and the guards that lead to them.

use super::Translator;
use super::state::{Frame, FrameKind, State, Val};
use crate::code::BlockRef;
use crate::native::abi::{Cause, Destination, REGISTER_ARGUMENTS, Service, SideExit, Slot};
use cranelift_codegen::ir::types::I64;
use cranelift_codegen::ir::{self, InstBuilder};
use std::cell::Cell;

/// A block shares the restart of those before it while they have had no operation. If there are this many values to
/// hand over, it does so for this many operations, although that keeps old values alive.
const MANY_VALUES: usize = 5;
const REPEATED_OPERATIONS: usize = 8;

/// A point from which the interpreter can take over, and the exits made for it so far.
struct Restart {
    destination: Destination,
    state: State,
    /// Hands over the values, to the exit whose address it is given.
    handover: Option<ir::Block>,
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

fn handed_over(state: &State, with_registers: bool) -> impl Iterator<Item = Val> {
    state.values().skip(if with_registers { 0 } else { state.registers.len() })
}

impl Translator<'_, '_> {
    /// Marks the start of a block, whose parameters are the registers.
    pub(super) fn mark_restart(&mut self, state: &mut State, destination: Destination) {
        (state.restart, state.repeated, state.has_updated) = (Some(self.exits.restarts.len()), 0, false);
        self.exits.restarts.push(Restart { destination, state: state.clone(), handover: None, exits: Vec::new() });
    }

    /// Whether the interpreter had better take over from the last restart than from here. Exits are most of the
    /// code, and so of the time that compiling takes.
    pub(super) fn shares_restart(&self, state: &State) -> bool {
        state.restart.is_some()
            && !state.has_updated
            && (state.repeated == 0 || state.repeated <= REPEATED_OPERATIONS && state.values().count() >= MANY_VALUES)
    }

    /// Leaves the current block to the interpreter, which runs it from its restart.
    pub(super) fn restart(&mut self, state: &State, cause: Cause) -> ir::Block {
        let index = state.restart.expect("guards are within a block");
        let Restart { destination, state, handover, exits } = &self.exits.restarts[index];
        if let Some(made) = exits.iter().find(|made| made.0 == cause) {
            return made.1;
        }
        let (destination, state, handover) = (destination.clone(), state.clone(), *handover);
        let handover = handover.unwrap_or_else(|| self.handover(&state, true));
        let exit = self.exit_through(handover, &state, Some((destination, cause)));
        self.exits.restarts[index].handover = Some(handover);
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

    /// Moves to a catch, if anything goes there.
    pub(super) fn open_catch(&mut self, catch: usize) -> bool {
        self.exits.catches[catch].inspect(|&block| self.switch_to(block)).is_some()
    }

    /// Ends the path, and leaves a block whose parameters are the registers to the interpreter.
    pub(super) fn leave(&mut self, state: &State, block: BlockRef, cause: Cause) {
        let exit = if cause == Cause::Cold && self.shares_restart(state) {
            self.restart(state, cause)
        } else {
            self.side_exit(state, Some((block, cause)))
        };
        self.at.ins().jump(exit, &[]);
    }

    /// Code that hands over the frames, and with `resume` the registers too.
    pub(super) fn side_exit(&mut self, state: &State, resume: Option<(BlockRef, Cause)>) -> ir::Block {
        let handover = self.handover(state, resume.is_some());
        self.exit_through(handover, state, resume.map(|(block, cause)| (Destination::Block(block), cause)))
    }

    /// Code that passes the values of a state to the side exit in its parameter.
    fn handover(&mut self, state: &State, with_registers: bool) -> ir::Block {
        let (before, door, start) = (self.here(), self.door(), self.cold_block());
        self.switch_to(start);
        let mut passed = vec![state.fuel, self.add_param(start, I64)];
        let held = |value| match value {
            Val::Word(word, _) | Val::Wide(word, ..) => Some(word),
            Val::Double(double, _) => Some(self.double_bits(double)),
            _ => None,
        };
        let args: Vec<_> = handed_over(state, with_registers).filter_map(held).collect();
        passed.extend(self.pass(&args));
        passed.resize(2 + REGISTER_ARGUMENTS, passed[1]);
        self.jump_with(door, &passed);
        self.switch_to(before);
        start
    }

    fn exit_through(&mut self, handover: ir::Block, state: &State, resume: Option<(Destination, Cause)>) -> ir::Block {
        let slots = handed_over(state, resume.is_some()).map(|value| match value {
            Val::Immediate(word) => Slot::Immediate(word),
            Val::Constant(_, address) => Slot::Constant(address),
            Val::Word(..) | Val::Double(..) | Val::Wide(..) => Slot::Held(value.known_type()),
            Val::Postponed(_) => unreachable!("a postponed thunk is settled before its call"),
            Val::Virtual(_) => unreachable!("a virtual object passes no exit"),
        });
        let destination = |frame: &Frame| match frame.kind {
            FrameKind::Arm(rest) => self.rests.destination(rest),
            _ => Destination::Block(frame.block),
        };
        let exit = Box::new(SideExit {
            slots: slots.collect(),
            entry: self.job.entry,
            resume,
            frames: state.frames.iter().rev().map(destination).collect(),
            owed: state.owed,
            used: state.used,
            taken: Cell::new(0),
        });
        for destination in exit.frames.iter().chain(exit.resume.iter().map(|resume| &resume.0)) {
            // Arms that share their code are among its sources.
            if let Destination::Block(block) = destination {
                self.code.mentions.push(*block);
            }
        }
        let (before, start) = (self.here(), self.cold_block());
        self.switch_to(start);
        let address = self.int(std::ptr::from_ref::<SideExit>(&exit) as i64);
        self.jump_with(handover, &[address]);
        self.code.exits.push(exit);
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
