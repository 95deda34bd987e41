//! The machine's side of the native tier: entering machine code, and the services that it calls on.

use super::Machine;
use super::host::Handle;
use super::interpret::Next;
use super::unwinding::Pending;
use crate::code::{Access, BlockRef, Role};
use crate::gc::{Storage, Word};
use crate::lang::core::Span;
use crate::lang::prim::Prim;
use crate::native::abi::{Context, Entry, MAX_WORDS, NO_HANDLE, Service, SideExit, Type, UNWINDING};
use crate::native::{Probes, Surroundings};
use crate::runtime::{Outcome, code_of};
use crate::specialize::{Specializer, WarmUp};
use smallvec::SmallVec;

/// The most C stack that native frames take, and what is left below them for the services.
const NATIVE_STACK: usize = 2 << 20;
const SERVICE_STACK: usize = 256 << 10;

/// The attempts to catch up with an argument just after an exit.
const BRIEF_CATCH_UP: u32 = 32;
/// The attempts before a compilation and before its first run, when the interpreter has been making thunks for a long time.
const LONG_CATCH_UP: u32 = 1 << 17;

/// # Safety
/// Only the stub of `service` may call this, within [`Machine::run_code`].
pub(super) unsafe extern "C" fn serve(context: *const Context, service: Service, subject: u64) -> u64 {
    // SAFETY: `run_code` has lent the machine to the context, and does not touch it until the code returns.
    let machine = unsafe { &mut *(*context).machine.get().cast::<Machine>() };
    machine.take_context();
    let (first, second) = (machine.native.context.word(0), machine.native.context.word(1));
    let (object, span) = (Word::from_bits(subject), Span::from_site(machine.native.context.site.get()));
    let result = match service {
        // SAFETY: machine code passes the address of an entry or an exit that lives as long as that code.
        Service::Enter => machine.serve_enter(unsafe { &*(subject as *const Entry) }),
        // SAFETY: as above.
        Service::Exit => machine.serve_exit(unsafe { &*(subject as *const SideExit) }),
        Service::Force => machine.serve_force(object),
        Service::Apply => machine.serve_apply_in_context(object, span),
        Service::Compare => machine.serve_compare(Prim::ALL[subject as usize], first, second, span),
        Service::Primitive => match Prim::ALL[subject as usize] {
            prim @ (Prim::Later | Prim::Transition) => Specializer::age(&mut machine.runtime, prim, first, second),
            Prim::Host => machine.answer_at_hand(first, second).unwrap_or(UNWINDING),
            prim if prim.is_effect() => machine.primitive(prim, first, second, span).unwrap_or(UNWINDING),
            prim => machine.runtime.pure_primitive(prim, first, second).unwrap_or(UNWINDING),
        },
        Service::NewArray => {
            let (storage, args) =
                (Storage::ALL[second.bits() as usize >> 1], [first, Word::ZERO, machine.native.context.word(2)]);
            machine.runtime.access(Access::New, storage, args, span).unwrap_or(UNWINDING)
        }
        Service::Store => {
            machine.runtime.access(Access::Store, Storage::Words, [object, first, second], span).unwrap_or(object)
        }
        Service::Update => {
            machine.runtime.heap.update(object, first);
            first
        }
    };
    let result = if result == UNWINDING { machine.nest() } else { result };
    machine.give_context();
    result.bits()
}

/// Roughly the stack pointer.
#[inline(always)]
fn stack_position() -> usize {
    let marker = 0u8;
    std::ptr::from_ref(&marker) as usize
}

impl Machine {
    #[inline]
    fn give_context(&mut self) {
        self.native.context.heap_next.set(self.runtime.heap.next);
        self.native.context.fuel.set(self.fuel);
    }

    #[inline]
    fn take_context(&mut self) {
        self.runtime.heap.next = self.native.context.heap_next.get();
        self.fuel = self.native.context.fuel.get();
        if self.native.context.printed_bytes.get() > 0 {
            self.take_printed();
        }
    }

    /// After a failure machine code asks the machine for the next character, and so learns of it.
    #[inline(never)]
    fn take_printed(&mut self) {
        let context = &self.native.context;
        let printed = &context.printed[..context.printed_bytes.take() / size_of::<Word>()];
        let chars = printed.iter().filter_map(|word| word.get().as_char());
        if !self.host.print(Handle::of(context.printed_handle.get()), chars) {
            context.printed_handle.set(NO_HANDLE);
        }
    }

    /// Has all machine code made anew. It may collect.
    pub(super) fn change_probes(&mut self, change: impl FnOnce(&mut Probes)) {
        self.native.change_probes(change);
        if self.native.is_overgrown() {
            self.collect_all();
        }
    }

    /// Runs a hot block, whose parameters are loaded, as machine code if it has or deserves any.
    #[inline(never)]
    pub(super) fn run_native(&mut self, block: BlockRef) -> Outcome<Next> {
        let Some((code, entry)) = self.load_version(block) else { return Ok(Next::Interpret(block)) };
        self.call_from_interpreter(code, entry)
    }

    /// Evaluates and updates a thunk as machine code would, if it has or deserves code and no poll is due.
    pub(super) fn force_natively(&mut self, thunk: Word) -> Option<Outcome<Next>> {
        let code = self.object_code(code_of(thunk)).filter(|_| self.fuel >= 0 && !self.runtime.heap.is_full())?;
        Some(self.call_from_interpreter(code, thunk.bits()))
    }

    #[inline]
    fn call_from_interpreter(&mut self, code: usize, subject: u64) -> Outcome<Next> {
        // A machine that polls at every chance has no fuel, so it borrows a little, and a different amount each time.
        let loan = if self.runtime.options.tuning.collect_always {
            1 + (self.runtime.heap.collections() % 61) as i64
        } else {
            0
        };
        self.fuel += loan;
        self.native.context.heap_limit.set(self.runtime.heap.limit);
        self.start_native_stretch();
        let result = if self.is_nested() {
            self.run_code(code, subject)
        } else {
            stacker::maybe_grow(2 * SERVICE_STACK, NATIVE_STACK, || {
                let room = stacker::remaining_stack().unwrap_or(0).saturating_sub(SERVICE_STACK);
                self.native.context.stack_limit.set(stack_position() - room.min(NATIVE_STACK));
                self.run_code(code, subject)
            })
        };
        self.fuel -= loan;
        self.after_native(result)
    }

    /// Finds code for a block whose parameters are loaded, and makes them its arguments. Gives its subject too.
    #[inline]
    fn load_version(&mut self, block: BlockRef) -> Option<(usize, u64)> {
        let params = Some(block.params()).filter(|params| params.len() <= MAX_WORDS)?;
        if self.unwinding.aftermath > 0 && !matches!(block.role, Role::Then | Role::Thunk) {
            self.unwinding.aftermath -= 1;
            self.catch_up_with(block, BRIEF_CATCH_UP);
        }
        let mut types = SmallVec::<[Type; 16]>::new();
        for reg in params {
            let word = &mut self.runtime.registers[reg.index()];
            *word = word.resolved();
            types.push(Type::of(*word));
        }
        let entry = self.native.version(block, &types)?;
        let is_new = !entry.is_compiled();
        if is_new && entry.misses.get() == 0 {
            self.catch_up_with(block, LONG_CATCH_UP);
        }
        let code = self.code_for(&entry)?;
        if is_new {
            self.catch_up_with(block, LONG_CATCH_UP);
        }
        for ((reg, &wanted), argument) in params.iter().zip(entry.types()).zip(&self.native.context.words) {
            let word = self.runtime.registers[reg.index()];
            argument.set(if wanted == Type::Double { word.slot(0) } else { word }.bits());
        }
        Some((code, std::ptr::from_ref::<Entry>(&entry) as u64))
    }

    #[inline]
    fn code_for(&mut self, entry: &Entry) -> Option<usize> {
        if !entry.is_compiled() && self.native.is_due(entry) {
            let surroundings = Surroundings {
                core: &self.runtime.program.core,
                store: &mut self.runtime.store,
                stubs: &self.runtime.stubs,
                structural: &|prim| code_of(self.runtime.globals.structural(prim)),
                young_start: self.runtime.heap.young_start,
            };
            let size = self.native.compile(entry, surroundings);
            self.specializer.note_warm_up(entry.block, WarmUp::Compiled { operations: size });
        }
        entry.is_compiled().then(|| entry.target.get())
    }

    fn object_code(&mut self, block: BlockRef) -> Option<usize> {
        match block.feedback.code.get() {
            0 => self.native.object(block).and_then(|entry| self.code_for(&entry)),
            code => Some(code),
        }
    }

    /// Runs machine code on the arguments in the context.
    #[inline]
    fn run_code(&mut self, code: usize, subject: u64) -> Word {
        self.give_context();
        let (trampoline, context) = (self.native.trampoline(), std::ptr::from_ref::<Context>(&self.native.context));
        // SAFETY: the trampoline has this signature. `code` was compiled for these arguments, and `Native::sweep`
        // drops code before anything that it points at.
        let result = unsafe {
            (*context).machine.set(std::ptr::from_mut(self).cast());
            std::mem::transmute::<usize, extern "C" fn(usize, u64) -> u64>(trampoline)(code, subject)
        };
        self.take_context();
        Word::from_bits(result)
    }

    /// Whether machine code that is called from here will start, and not come straight back.
    #[inline]
    pub(super) fn has_room(&self) -> bool {
        const MARGIN: usize = 64 << 10;
        self.fuel >= 0 && stack_position() > self.native.context.stack_limit.get() + MARGIN
    }

    #[inline(never)]
    fn serve_enter(&mut self, entry: &Entry) -> Word {
        if let Some(code) = self.code_for(entry).filter(|_| self.has_room()) {
            return self.run_code(code, std::ptr::from_ref(entry) as u64);
        }
        for (index, (reg, &held)) in entry.block.params().iter().zip(entry.types()).enumerate() {
            let bits = self.native.context.words[index].get();
            self.runtime.registers[reg.index()] = held.word(bits, &mut self.runtime.heap);
        }
        self.unwind_to(entry.block)
    }

    #[inline(never)]
    fn serve_force(&mut self, word: Word) -> Word {
        let thunk = word.resolved();
        if !thunk.is_lazy() {
            return thunk;
        }
        match BlockRef::of(thunk.header()).and_then(|block| self.object_code(block)) {
            Some(code) if self.has_room() => self.run_code(code, thunk.bits()),
            _ => self.unwind(Pending::Thunk(thunk)),
        }
    }

    #[inline(never)]
    fn serve_apply_in_context(&mut self, callee: Word, span: Span) -> Word {
        let (context, mut args) = (&self.native.context, SmallVec::<[Word; 8]>::new());
        (0..context.count.get()).for_each(|index| args.push(context.word(index)));
        self.serve_apply(callee, &args, span)
    }

    fn serve_apply(&mut self, mut callee: Word, mut args: &[Word], span: Span) -> Word {
        loop {
            if !callee.is_closure() {
                let stuck = self.apply_inert(callee, args, span);
                return stuck.unwrap_or_else(|fault| self.unwind(Pending::Fault(fault)));
            }
            let Some((given, extra)) = args.split_at_checked(code_of(callee).arity()) else {
                return self.runtime.apply_partially(callee, args);
            };
            let result = self.call_exactly(callee, given);
            if extra.is_empty() {
                return result;
            }
            if result == UNWINDING {
                let applier = self.runtime.applier(extra.len(), span);
                self.unwinding.frames.extend(extra.iter().copied().chain([applier.frame_word()]));
                return UNWINDING;
            }
            (callee, args) = (result, extra);
        }
    }

    fn call_exactly(&mut self, closure: Word, args: &[Word]) -> Word {
        let block = self.count_native_call(closure, args);
        // The code counts the call again, and would come back here if that made a review due.
        let calls = closure.calls();
        if calls < block.patience.get()
            && let Some(code) = self.object_code(block).filter(|_| self.has_room())
        {
            closure.init_slot(0, Word::small(calls - 1));
            args.iter().zip(&self.native.context.words).for_each(|(arg, argument)| argument.set(arg.bits()));
            return self.run_code(code, closure.bits());
        }
        let values = args.iter().copied().chain(closure.parts());
        block.params().iter().zip(values).for_each(|(reg, value)| self.runtime.registers[reg.index()] = value);
        self.unwind_to(block)
    }

    #[inline(never)]
    fn serve_compare(&mut self, prim: Prim, a: Word, b: Word, span: Span) -> Word {
        match self.runtime.compare(prim, a, b, span) {
            Ok(Some(verdict)) => verdict,
            Ok(None) => self.serve_apply(self.runtime.globals.structural(prim), &[a, b], span),
            Err(fault) => self.unwind(Pending::Fault(fault)),
        }
    }
}
