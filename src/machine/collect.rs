//! The roots of a collection, and when to make it a full one. A young collection keeps all code, and all that new
//! code mentions. A full one collects code too, and clears weak references.

use super::Machine;
use super::evict::CodeTracer;
use crate::code::BlockRef;
use crate::gc::{Collector, Generations};
use std::cell::Cell;
use std::time::Instant;

/// How much may be retained beyond the live data before a full collection, at least.
const MIN_GROWTH: usize = 4 << 20;
const MIN_DRAG: usize = 512 << 10;

#[derive(Default)]
pub struct Schedule {
    /// What the last full collection found alive.
    live: usize,
    /// The young data that the last collection copied.
    copied: usize,
}

impl Machine {
    /// Heap, stack and code; exact just after a full collection, and otherwise too high.
    pub fn live_bytes(&self) -> usize {
        self.heap.retained_bytes() + self.stack.bytes() + self.store.bytes
    }

    pub(super) fn full_collection_is_due(&self) -> bool {
        let (live, limit) = (self.schedule.live, self.options.max_memory);
        // Near the limit the heap grows by less, so that both copies of it together stay within twice the limit.
        self.live_bytes() > (3 * live).max(live + MIN_GROWTH).min(limit.max(live + live / 8))
            || self.native.is_overgrown()
    }

    /// Collects, keeping the parameters of the block that is about to run.
    pub(super) fn collect(&mut self, running: Option<BlockRef>) {
        let stress = self.options.tuning.collect_always;
        // An old object that has died keeps alive all that it was updated with, such as the rest of a lazy list. So
        // once a young collection copies nearly as much as a full one would, it may be copying garbage.
        let is_dragging = self.schedule.copied > self.schedule.live.max(MIN_DRAG) / 2;
        let full = self.full_collection_is_due() || is_dragging || stress && self.heap.collections() % 4 == 3;
        self.collect_generations(running, if full { Generations::All } else { Generations::Young });
        if !full && self.live_bytes() > self.options.max_memory {
            self.collect_generations(running, Generations::All);
        }
    }

    /// A full collection between evaluations.
    pub fn collect_all(&mut self) {
        self.collect_generations(None, Generations::All);
    }

    fn collect_generations(&mut self, running: Option<BlockRef>, generations: Generations) {
        let (start, full, mark) = (Instant::now(), generations == Generations::All, self.heap.collections() + 1);
        let mut collector = Collector::new(&mut self.heap, generations);
        for reg in running.iter().flat_map(|block| block.params()) {
            collector.root(Cell::from_mut(&mut self.registers[reg.index()]));
        }
        let young_stack = self.stack.young_bytes();
        self.stack.trace(full, |word| {
            let word = collector.keep(word);
            (word, collector.is_young(word))
        });
        self.roots.retain(|root| root.upgrade().inspect(|root| collector.root(root)).is_some());
        if self.globals.retained || !full {
            self.globals.objects.values_mut().for_each(|object| *object = collector.keep(*object));
        }
        let mut evictions = 0;
        if full {
            let mut tracer = CodeTracer::new(&mut collector, mark, self.options.tuning.hoist_cap);
            let frames = self.stack.frames().map(|frame| frame.0);
            frames.chain(running).chain(self.stubs.blocks()).for_each(|block| tracer.reach(block));
            evictions = tracer.finish();
            self.globals.objects.retain(|_, object| collector.survivor(*object).map(|moved| *object = moved).is_some());
            self.store.young = self.store.blocks().to_vec();
            self.specializer.sweep(&collector, mark);
            self.census.iter_mut().for_each(|census| census.count_dead(&self.store, mark));
            self.native.sweep(self.store.blocks(), mark);
            self.store.sweep(mark);
            self.store.bytes += self.specializer.bytes();
        } else {
            self.specializer.trace_young(&mut collector);
        }
        self.store.young.retain(|block| {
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
        self.schedule.copied = collector.finish(young_stack);

        self.stats.evictions += evictions;
        if full {
            self.schedule.live = self.live_bytes();
            self.stats.peak_live_bytes = self.stats.peak_live_bytes.max(self.schedule.live as u64);
        }
        if self.options.tuning.collect_always {
            self.heap.verify(full);
            self.stack.frames().flat_map(|frame| frame.1).for_each(|&word| self.heap.verify_word(word));
        }
        self.stats.collect_time += start.elapsed();
        tracing::debug!(?generations, retained = self.live_bytes(), evictions, time = ?start.elapsed(), "collected");
    }
}
