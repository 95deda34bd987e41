//! Machine code for x86-64, in one pass over the translator's function. Most runs are short, and Cranelift takes many
//! times as long to give code that is no faster.
//!
//! | file | job |
//! |---|---|
//! | `order`, `select`, `steps` | the order of the blocks, and the steps that stand for their instructions |
//! | `liveness` | which values are still needed |
//! | `write` | the instructions for each step |
//! | `places`, `edges`, `moves` | registers within a block, and between blocks |
//! | `convention`, `encode`, `memory` | the processor |

mod convention;
mod edges;
mod encode;
mod liveness;
mod memory;
mod moves;
mod order;
mod places;
mod select;
mod steps;
mod write;

use cranelift_codegen::entity::SecondaryMap;
use cranelift_codegen::ir::{Function, Value};
use edges::{Detour, Layout, label_of};
use encode::Encoder;
use liveness::Liveness;
use memory::Memory;
use places::Places;
use std::ops::Range;
use steps::{Hint, Steps};

const LOOP_ALIGNMENT: usize = 16;
/// A frame must fit well within the stack that is kept for the services.
const MAX_FRAME_BYTES: usize = 64 << 10;

pub fn is_supported() -> bool {
    #[cfg(all(target_arch = "x86_64", unix))]
    return std::arch::is_x86_feature_detected!("sse4.1");
    #[cfg(not(all(target_arch = "x86_64", unix)))]
    false
}

pub struct Generator {
    memory: Memory,
    /// The address that [`convention::BASE`] holds.
    base: i64,
}

impl Generator {
    pub fn new(base: i64, room: usize) -> Option<Generator> {
        Memory::reserve(room).ok().map(|memory| Generator { memory, base })
    }

    /// Gives the addresses of the code.
    pub fn compile(&mut self, function: &Function) -> Result<Range<usize>, String> {
        let (mut steps, origin) = (select::select(function), self.memory.next());
        let writer = Writer {
            function,
            hints: std::mem::take(&mut steps.hints),
            steps: &steps,
            liveness: &Liveness::of(&steps, function),
            base: self.base,
            code: Encoder::new(origin, steps.stretches.len()),
            places: Places::default(),
            layouts: vec![None; steps.stretches.len()],
            detours: Vec::new(),
            stretch: 0,
            inputs: 0..0,
            now: 0,
        };
        let code = writer.function()?;
        self.memory.append(&code).map(|()| origin..origin + code.len())
    }
}

struct Writer<'w> {
    function: &'w Function,
    steps: &'w Steps,
    liveness: &'w Liveness,
    hints: SecondaryMap<Value, Hint>,
    base: i64,
    code: Encoder,
    places: Places,
    layouts: Vec<Option<Layout>>,
    detours: Vec<Detour>,
    stretch: usize,
    /// Those of the current step, until they are released, and their end.
    inputs: Range<usize>,
    now: usize,
}

impl Writer<'_> {
    fn function(mut self) -> Result<Vec<u8>, String> {
        self.enter();
        for (number, stretch) in self.steps.stretches.iter().enumerate() {
            if let Some(layout) = &self.layouts[number] {
                self.places.clear();
                layout.iter().for_each(|&(value, place)| self.places.set(value, place));
            }
            if self.liveness.starts_loop[number] {
                self.code.align(LOOP_ALIGNMENT);
            }
            self.stretch = number;
            self.code.bind(label_of(number));
            self.steps.steps[stretch.steps.clone()].iter().rev().for_each(|step| self.step(step));
        }
        self.write_detours();
        match size_of::<u64>() * self.places.slots_used() {
            bytes @ ..=MAX_FRAME_BYTES => Ok(self.code.finish(bytes as i32)),
            _ => Err("its frame is too large".into()),
        }
    }
}
