//! The roots of a collection, and when to make it a full one. A young collection keeps all code, and all that new
//! code mentions. A full one collects code too, and clears weak references.

use super::Machine;
use crate::code::BlockRef;
use crate::gc::{Collector, Generations};
use crate::specialize::{CodeTracer, Scene};
use std::cell::Cell;
use std::time::Instant;

/// How much may be retained beyond the live data before a full collection, at least.
const MIN_GROWTH: usize = 4 << 20;
const MIN_DRAG: usize = 512 << 10;

#[derive(Default)]
pub struct Schedule {
    /// What the last full collection found alive.
    live: usize,
    /// The part of that which is hoisted work. Call-by-need would not have it, so it earns the heap no growth.
    hoisted: usize,
    /// The young data that the last collection copied.
    copied: usize,
}

impl Machine {
    /// Heap, stack and code; exact just after a full collection, and otherwise too high.
    pub fn live_bytes(&self) -> usize {
        self.runtime.heap.retained_bytes() + self.stack.bytes() + self.runtime.store.bytes
    }

    /// The code that is there before anything has run is not worth a collection.
    pub fn note_loaded(&mut self) {
        if self.reductions() == 0 {
            self.schedule.live = self.live_bytes();
        }
    }

    pub(super) fn full_collection_is_due(&self) -> bool {
        let (live, limit) = (self.schedule.live, self.runtime.options.max_memory);
        // What has overrun eden is a large array, which a young collection would only copy once more.
        // Near the limit the heap grows by less, so that both copies of it together stay within twice the limit.
        let growth = (2 * live.saturating_sub(self.schedule.hoisted)).max(MIN_GROWTH);
        self.live_bytes() + self.runtime.heap.overrun() > (live + growth).min(limit.max(live + live / 8))
            || self.native.is_overgrown()
    }

    /// Collects, keeping the parameters of the block that is about to run.
    pub(super) fn collect(&mut self, running: Option<BlockRef>) {
        let stress = self.runtime.options.tuning.collect_always;
        // An old object that has died keeps alive all that it was updated with, such as the rest of a lazy list. So
        // once a young collection copies nearly as much as a full one would, it may be copying garbage.
        let is_dragging = self.schedule.copied > self.schedule.live.max(MIN_DRAG) / 2;
        let full = self.full_collection_is_due() || is_dragging || stress && self.runtime.heap.collections() % 4 == 3;
        self.collect_generations(running, if full { Generations::All } else { Generations::Young }, None);
        if !full && self.live_bytes() > self.runtime.options.max_memory {
            self.collect_generations(running, Generations::All, None);
        }
    }

    /// A full collection between evaluations.
    pub fn collect_all(&mut self) {
        self.collect_generations(None, Generations::All, None);
    }

    /// A full collection that finds what only a scene can reach, and keeps that too.
    pub(super) fn collect_around(&mut self, scene: &mut Scene) {
        self.collect_generations(None, Generations::All, Some(scene));
    }

    fn collect_generations(
        &mut self,
        running: Option<BlockRef>,
        generations: Generations,
        mut scene: Option<&mut Scene>,
    ) {
        if generations == Generations::All {
            self.runtime.write_all();
        }
        let (surroundings, code) = scene.as_mut().map(|scene| scene.stake_claim()).unwrap_or_default();
        let (start, full, mark) =
            (Instant::now(), generations == Generations::All, self.runtime.heap.collections() + 1);
        let mut collector = Collector::new(&mut self.runtime.heap, generations);
        for reg in running.iter().flat_map(|block| block.params()) {
            collector.root(Cell::from_mut(&mut self.runtime.registers[reg.index()]));
        }
        surroundings.into_iter().for_each(|word| _ = collector.keep(word));
        let young_stack = self.stack.young_bytes();
        self.stack.trace(full, |word| {
            let word = collector.keep(word);
            (word, collector.is_young(word))
        });
        self.runtime.roots.retain(|root| root.upgrade().inspect(|root| collector.root(root)).is_some());
        if self.runtime.globals.retained || !full {
            self.runtime.globals.objects.values_mut().for_each(|object| *object = collector.keep(*object));
        }
        self.runtime.globals.trace_constants(|constant| {
            *constant = collector.keep(*constant);
            collector.is_young(*constant)
        });
        let mut evictions = 0;
        if full {
            let (hoist_cap, cell) = (self.runtime.options.tuning.hoist_cap, self.runtime.stubs.aging.cell);
            let mut tracer = CodeTracer::new(&mut collector, mark, hoist_cap, cell);
            let frames = self.stack.frames().map(|frame| frame.0);
            frames
                .chain(running)
                .chain(code)
                .chain(self.runtime.stubs.blocks())
                .chain(self.runtime.effects.blocks())
                .for_each(|block| tracer.reach(block));
            let hoisted = tracer.finish(&mut self.specializer.record);
            (evictions, self.schedule.hoisted) = (hoisted.evictions, hoisted.kept_bytes);
            scene.into_iter().for_each(|scene| scene.settle_claim(&mut collector));
            self.runtime
                .globals
                .objects
                .retain(|_, object| collector.survivor(*object).map(|moved| *object = moved).is_some());
            self.runtime.store.young = self.runtime.store.blocks().to_vec();
            self.specializer.sweep(&collector, mark);
            self.census.iter_mut().for_each(|census| census.count_dead(&self.runtime.store, mark));
            self.native.sweep(self.runtime.store.blocks(), mark);
            self.runtime.store.sweep(mark);
            self.runtime.store.bytes += self.specializer.bytes();
        } else {
            self.specializer.trace_young(&mut collector);
        }
        self.runtime.store.young.retain(|block| {
            let mut young = false;
            block.body().into_iter().for_each(|body| {
                body.for_each_operand(|operand| {
                    collector.root(&operand.0);
                    young |= collector.is_young(operand.word());
                });
            });
            young
        });
        collector.scan();
        self.schedule.copied = collector.finish(young_stack, self.schedule.hoisted);

        self.stats.evictions += evictions;
        if full {
            self.schedule.live = self.live_bytes();
            self.stats.peak_live_bytes = self.stats.peak_live_bytes.max(self.schedule.live as u64);
        }
        if self.runtime.options.tuning.collect_always {
            self.runtime.heap.verify(full);
            self.stack.frames().flat_map(|frame| frame.1).for_each(|&word| self.runtime.heap.verify_word(word));
        }
        self.stats.collect_time += start.elapsed();
        tracing::debug!(?generations, retained = self.live_bytes(), evictions, time = ?start.elapsed(), "collected");
    }
}
