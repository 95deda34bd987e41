//! Going from block to block. The first edge into a block decides where it finds its values, and the others move them
//! there. So the likely path, which is written first, has the fewest moves.

use super::Writer;
use super::convention::{SCRATCH, allocatable};
use super::encode::{Arithmetic, Condition, Label, Opcode, Operand, Transfer};
use super::moves::{Location, Moves, Slot, Source};
use super::places::Place;
use super::steps::{Hint, Input};
use cranelift_codegen::ir::Value;
use smallvec::SmallVec;

/// Where a block finds each value that it needs: first those that it shares with the blocks before it, then its
/// parameters.
pub type Layout = Vec<(Value, Place)>;

/// An edge that has moves of its own, which are written after all the blocks.
pub struct Detour {
    label: Label,
    moves: Moves,
    target: usize,
}

/// A stretch, and the arguments for its parameters.
pub type Edge<'a> = (usize, &'a [Input]);

pub fn label_of(stretch: usize) -> Label {
    Label(stretch as u32)
}

impl<'w> Writer<'w> {
    /// The edges that the current stretch ends with, given the inputs of its last step.
    pub fn edges(&self, mut inputs: &'w [Input]) -> SmallVec<[Edge<'w>; 2]> {
        let edge = |&target: &usize| {
            let count = self.function.dfg.num_block_params(self.steps.stretches[target].block);
            (target, inputs.split_off(..count).expect("each parameter has an argument"))
        };
        self.steps.stretches[self.stretch].successors.iter().map(edge).collect()
    }

    /// The parameters that are needed, with their arguments.
    fn bindings(&self, (target, args): Edge<'w>) -> impl Iterator<Item = (Value, Input)> + use<'w> {
        let (steps, function) = (self.steps, self.function);
        let params = function.dfg.block_params(steps.stretches[target].block).iter().copied();
        params.zip(args.iter().copied()).filter(|binding| steps.needed.contains(binding.0))
    }

    fn lay_out(&mut self, edge: Edge<'w>) -> Layout {
        let mut layout = Layout::with_capacity(self.liveness.live_in[edge.0].len() + edge.1.len());
        layout.extend(self.liveness.live_in[edge.0].iter().map(|&it| (it, self.places.get(it))));
        let (shared, mut taken) = (layout.len(), Taken::default());
        if edge.1.is_empty() {
            return layout;
        }
        layout.iter().for_each(|held| _ = taken.claim(held.1));
        for (param, arg) in self.bindings(edge) {
            // A parameter is in one place only, and for a loop in a register if there is one.
            let place = match arg.value().map(|value| self.places.get(value)) {
                Some(Place { register: register @ Some(_), .. }) => Place { register, slot: None },
                Some(place) if !self.liveness.starts_loop[edge.0] => place,
                _ => Place::default(),
            };
            layout.push((param, if taken.claim(place) { place } else { Place::default() }));
        }
        for ((param, place), (_, arg)) in layout[shared..].iter_mut().zip(self.bindings(edge)) {
            if place.locations().next().is_none() {
                let registers =
                    self.hint(*param).into_iter().chain(allocatable(self.is_double(*param)).iter().copied());
                let slots =
                    arg.value().and_then(|value| self.places.get(value).slot).into_iter().chain((0..).map(Slot));
                let mut places = (registers.map(|register| Place { register: Some(register), slot: None }))
                    .chain(slots.map(|slot| Place { register: None, slot: Some(slot) }));
                *place = places.find(|&place| taken.claim(place)).expect("there is no end of slots");
            }
            self.hints[*param] = place.register.map_or(Hint::None, Hint::In);
        }
        layout
    }

    fn moves(&mut self, edge: Edge<'w>) -> Moves {
        let is_first = self.layouts[edge.0].is_none();
        let layout = self.layouts[edge.0].take().unwrap_or_else(|| self.lay_out(edge));
        let (shared, params) = layout.split_at(self.liveness.live_in[edge.0].len());
        let mut moves = Moves::new();
        let mut bring = |input: Input, wanted: Place| {
            let held = input.value().map(|value| self.places.get(value)).unwrap_or_default();
            if let Some(register) = wanted.register.filter(|_| wanted.register != held.register) {
                moves.push((Location::Register(register), self.places.source(input)));
            }
            if let Some(slot) = wanted.slot.filter(|_| wanted.slot != held.slot) {
                moves.push((Location::Slot(slot), self.places.source(input)));
            }
        };
        if !is_first {
            shared.iter().for_each(|&(value, wanted)| bring(Input::Value(value), wanted));
        }
        params.iter().zip(self.bindings(edge)).for_each(|(&(_, wanted), (_, arg))| bring(arg, wanted));
        self.layouts[edge.0] = Some(layout);
        moves
    }

    pub fn jump(&mut self, edge: Edge<'w>) {
        let moves = self.moves(edge);
        self.code.copy_all(moves);
        if edge.0 != self.stretch + 1 {
            self.code.jump(None, label_of(edge.0));
        }
    }

    /// The code that takes an edge.
    fn entrance(&mut self, edge: Edge<'w>) -> Label {
        let moves = self.moves(edge);
        if moves.is_empty() {
            return label_of(edge.0);
        }
        let label = self.code.label();
        self.detours.push(Detour { label, moves, target: edge.0 });
        label
    }

    pub fn branch(&mut self, condition: Condition, yes: Edge<'w>, no: Edge<'w>) {
        let (condition, taken, passed) =
            if yes.0 == self.stretch + 1 { (!condition, no, yes) } else { (condition, yes, no) };
        let label = self.entrance(taken);
        self.code.jump(Some(condition), label);
        self.jump(passed);
    }

    /// Takes the edge after the first that the low half of `index` picks, and the first if there is no such edge.
    pub fn table(&mut self, index: Source, edges: &[Edge<'w>]) {
        let labels = Vec::from_iter(edges.iter().map(|&edge| self.entrance(edge)));
        let (table, borrowed) = (self.code.label(), allocatable(false)[0]);
        self.code.copy(Location::Register(SCRATCH), index);
        self.code.instruction(Opcode::LOAD_32, SCRATCH, SCRATCH);
        self.code.arithmetic_with_constant(Arithmetic::Compare, SCRATCH, labels.len() as i32 - 1);
        self.code.jump(Some(!Condition::BELOW), labels[0]);
        // Each entry is the distance from its own end.
        self.code.push(borrowed);
        self.code.instruction(Opcode::LEA, borrowed, Operand::Code(table));
        self.code.instruction(
            Opcode::LEA,
            SCRATCH,
            Operand::Memory { base: borrowed, index: Some((SCRATCH, 2)), offset: 4 },
        );
        self.code.instruction(Opcode::LOAD_SIGNED_32, borrowed, Operand::at(SCRATCH, -4));
        self.code.instruction(Arithmetic::Add.opcode(), SCRATCH, borrowed);
        self.code.pop(borrowed);
        self.code.transfer(Transfer::Jump, SCRATCH);
        self.code.bind(table);
        labels[1..].iter().for_each(|&label| self.code.distance(label));
    }

    pub fn write_detours(&mut self) {
        for Detour { label, moves, target } in std::mem::take(&mut self.detours) {
            self.code.bind(label);
            self.code.copy_all(moves);
            self.code.jump(None, label_of(target));
        }
    }
}

/// The places of a layout so far.
#[derive(Default)]
struct Taken {
    registers: u32,
    slots: SmallVec<[bool; 32]>,
}

impl Taken {
    /// Says whether all of it was free.
    fn claim(&mut self, place: Place) -> bool {
        let bit = place.register.map_or(0, |register| 1 << register.0);
        let is_free = self.registers & bit == 0;
        self.registers |= bit;
        let Some(slot) = place.slot else { return is_free };
        self.slots.resize(self.slots.len().max(slot.index() + 1), false);
        !std::mem::replace(&mut self.slots[slot.index()], true) && is_free
    }
}
