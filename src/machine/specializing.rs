//! The machine's side of the specializer: reaching a hole, counting a call, and handing over a running loop.

use super::Machine;
use crate::code::BlockRef;
use crate::gc::Word;
use crate::runtime::{Runtime, code_of};
use crate::specialize::{Reader, Scene, Specializer, Work};
use smallvec::SmallVec;

impl Machine {
    /// `stretch` is the reductions of machine code that has yet to be left.
    fn tell_time(&mut self, stretch: u64) {
        let (reductions, native) = (self.reductions(), self.native.counts.reductions + stretch);
        let allocated_words = self.runtime.heap.allocated_bytes() / size_of::<Word>() as u64;
        self.specializer.set_clock(Work { reductions, native, allocated_words });
    }

    fn consult<T>(&mut self, work: impl FnOnce(&mut Specializer, &mut Runtime) -> T) -> T {
        self.tell_time(0);
        self.let_work(work)
    }

    /// Counts the specializer's reductions as the machine's.
    fn let_work<T>(&mut self, work: impl FnOnce(&mut Specializer, &mut Runtime) -> T) -> T {
        let result = work(&mut self.specializer, &mut self.runtime);
        self.fuel -= self.specializer.take_reductions() as i64;
        result
    }

    /// Gives a block its body. If the machine has `arrived` there, its parameters are loaded.
    #[inline(never)]
    pub(super) fn fill(&mut self, hole: BlockRef, arrived: bool) {
        if !hole.is_specialized() {
            return self.runtime.write(hole);
        }
        self.consult(|specializer, runtime| specializer.fill(runtime, hole, arrived));
        // A stream makes much code for each byte that it allocates.
        if self.full_collection_is_due() {
            self.poll_soon();
        }
    }

    /// Counts a call of a closure by machine code, which may specialize it. Gives the code for these arguments.
    #[inline(always)]
    pub(super) fn count_native_call(&mut self, closure: Word, args: &[Word]) -> BlockRef {
        if Specializer::is_due(closure) { self.review(closure, args, self.native_stretch()) } else { code_of(closure) }
    }

    /// The same for a call by the interpreter, on `self.arguments`.
    #[inline(always)]
    pub(super) fn count_own_call(&mut self, closure: Word) -> BlockRef {
        if Specializer::is_due(closure) { self.review_own_call(closure) } else { code_of(closure) }
    }

    pub(super) fn count_call_from_new_place(&mut self, closure: Word) -> BlockRef {
        let args = SmallVec::<[Word; 8]>::from_slice(&self.arguments);
        let opening = self.consult(|specializer, runtime| specializer.open_again(runtime, closure, &args));
        opening.unwrap_or_else(|| self.count_own_call(closure))
    }

    #[cold]
    #[inline(never)]
    fn review_own_call(&mut self, closure: Word) -> BlockRef {
        self.review(closure, &SmallVec::<[Word; 8]>::from_slice(&self.arguments), 0)
    }

    #[cold]
    #[inline(never)]
    fn review(&mut self, closure: Word, args: &[Word], stretch: u64) -> BlockRef {
        self.tell_time(stretch);
        self.let_work(|specializer, runtime| specializer.review_call(runtime, closure, args))
    }

    /// Specializes for people to read. Nothing is collected meanwhile.
    pub fn with_reader<T>(&mut self, work: impl FnOnce(&mut Reader) -> T) -> T {
        self.consult(|specializer, runtime| work(&mut Reader::new(runtime, specializer)))
    }

    /// Gives the block to run in place of this one, whose parameters are loaded. It may collect.
    pub(super) fn offer_running_loop(&mut self, block: BlockRef) -> BlockRef {
        let (reductions, live_bytes) = (self.reductions(), self.live_bytes());
        if reductions < self.specializer.next_search(&self.runtime) {
            return block;
        }
        self.tell_time(0);
        let frames = self.stack.frames().map(|frame| frame.0);
        let Some(wish) = self.specializer.wish_to_search(&self.runtime, block, frames, reductions, live_bytes) else {
            return block;
        };
        let params = block.params().iter().map(|reg| self.runtime.registers[reg.index()]).collect();
        let frames = self.stack.frames().take(wish.frames).map(|(then, saved)| (then, saved.into())).collect();
        let mut scene = Scene { block, params, frames, owned: Vec::new() };
        scene.frames.iter().for_each(|(_, saved)| self.stack.pop(saved.len()));
        if wish.ownership {
            self.collect_around(&mut scene);
        }
        self.consult(|specializer, runtime| specializer.take_over(runtime, &scene, &wish, reductions)).unwrap_or_else(
            || {
                scene.frames.iter().rev().for_each(|(then, saved)| self.stack.push(*then, saved.iter().copied()));
                block
                    .params()
                    .iter()
                    .zip(scene.params)
                    .for_each(|(reg, word)| self.runtime.registers[reg.index()] = word);
                block
            },
        )
    }
}
