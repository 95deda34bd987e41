//! Small blocks that make partial applications ordinary closures, and all stack frames ordinary blocks.

use super::Runtime;
use crate::code::{BlockRef, Builder, Exit, Op, Origin, Reg, Role, Store, blackhole_span};
use crate::gc::Word;
use crate::lang::core::Span;
use hashbrown::HashMap;
use std::rc::Rc;

/// The blocks that do nothing but apply one parameter to those after it.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Call {
    Applier,
    Resumer,
    Caller,
}

pub struct Stubs {
    /// `\value thunk -> (thunk := value; value)`
    pub update: BlockRef,
    /// `\x -> x`, evaluated.
    pub force: BlockRef,
    pub aging: super::aging::Blocks,
    calls: HashMap<(Call, usize, Span), BlockRef>,
    adapters: HashMap<(*const Origin, usize, usize), BlockRef>,
}

/// A block of a few operations.
pub fn stub(
    store: &mut Store,
    role: Role,
    span: Span,
    origin: Rc<Origin>,
    params: usize,
    ops: impl IntoIterator<Item = Op>,
    exit: Exit,
) -> BlockRef {
    let block = store.block(role, span, origin, None);
    block.set_params((0..params as u32).map(Reg).collect());
    let mut builder = Builder::new(block, Reg(params as u32 + 1));
    ops.into_iter().for_each(|op| builder.push(op));
    builder.end(exit);
    builder.finish(store, 0);
    block
}

fn tail_call(callee: usize, args: impl Iterator<Item = usize>, span: Span) -> Exit {
    let operand = |index| Reg(index as u32).word().into();
    Exit::Call { callee: operand(callee), args: args.map(operand).collect(), then: None, span }
}

impl Stubs {
    pub fn new(store: &mut Store) -> Stubs {
        let (value, nowhere) = (Reg(0).word(), Span::default());
        let op = Op::Update { thunk: Reg(1).word().into(), value: value.into() };
        let origin = Origin::new("update".into(), nowhere);
        let update = stub(store, Role::Then, nowhere, origin, 2, Some(op), Exit::Return(value.into()));
        let origin = Origin::new("force".into(), nowhere);
        let force =
            stub(store, Role::Variant, nowhere, origin, 1, None, Exit::Eval { value: value.into(), then: None });
        Stubs {
            update,
            force,
            aging: super::aging::Blocks::new(store),
            calls: HashMap::new(),
            adapters: HashMap::new(),
        }
    }

    pub fn blocks(&self) -> impl Iterator<Item = BlockRef> {
        self.calls
            .values()
            .chain(self.adapters.values())
            .copied()
            .chain([self.update, self.force])
            .chain(self.aging.all())
    }

    /// What [`Runtime::applier`] has given, if it has been asked.
    pub fn existing_applier(&self, extra: usize, span: Span) -> Option<BlockRef> {
        self.calls.get(&(Call::Applier, extra, span)).copied()
    }

    /// What [`Runtime::adapter`] has given, if it has been asked.
    pub fn existing_adapter(&self, target: BlockRef, given: usize) -> Option<BlockRef> {
        self.adapters.get(&(Rc::as_ptr(&target.origin), given, target.arity() - given)).copied()
    }

    pub fn is_applier(&self, block: BlockRef) -> bool {
        !block.is_specialized() && self.existing_applier(block.params().len() - 1, block.span) == Some(block)
    }

    /// Whether this is the code of a partial application, whose captures are a function and its first arguments.
    pub fn is_adapter(&self, block: BlockRef) -> bool {
        let given = (block.params().len() - block.arity()).wrapping_sub(1);
        self.adapters.get(&(Rc::as_ptr(&block.origin), given, block.arity())) == Some(&block)
    }
}

impl Runtime {
    fn call_stub(&mut self, call: Call, count: usize, span: Span) -> BlockRef {
        let block = *self.stubs.calls.entry((call, count, span)).or_insert_with(|| {
            let (role, callee) =
                (if call == Call::Caller { Role::Thunk } else { Role::Then }, usize::from(call == Call::Resumer));
            let exit = tail_call(callee, callee + 1..=callee + count, span);
            stub(&mut self.store, role, span, Origin::new("apply".into(), span), callee + 1 + count, None, exit)
        });
        self.grow_registers();
        block
    }

    /// The frame `\f x1 .. xn -> f x1 .. xn`, for the arguments that a function had no room for.
    pub fn applier(&mut self, extra: usize, span: Span) -> BlockRef {
        self.call_stub(Call::Applier, extra, span)
    }

    /// The frame `\_ f x1 .. xn -> f x1 .. xn`, for a call that waits while one of its arguments is evaluated.
    pub fn resumer(&mut self, count: usize, span: Span) -> BlockRef {
        self.call_stub(Call::Resumer, count, span)
    }

    /// The code of the thunk `f x1 .. xn`, which captures a value `f` and the arguments.
    pub fn caller(&mut self, count: usize, span: Span) -> BlockRef {
        self.call_stub(Call::Caller, count, span)
    }

    /// The code `\ys -> f xs ys`, which captures a function `f` of code `target` and `given` arguments `xs`.
    #[inline]
    pub fn adapter(&mut self, target: BlockRef, given: usize) -> BlockRef {
        let last = target.feedback.adapter.get().filter(|last| last.arity() + given == target.arity());
        last.unwrap_or_else(|| self.find_adapter(target, given))
    }

    /// The closure for a function and too few arguments.
    #[inline]
    pub fn apply_partially(&mut self, function: Word, args: &[Word]) -> Word {
        let code = BlockRef::of(function.header()).expect("a closure has code");
        let header = self.adapter(code, args.len()).header();
        let closure = self.heap.reserve(header);
        closure.init_slot(0, Word::ZERO);
        closure.init_slot(1, function);
        args.iter().enumerate().for_each(|(index, &arg)| closure.init_slot(2 + index, arg));
        closure
    }

    fn find_adapter(&mut self, target: BlockRef, given: usize) -> BlockRef {
        let missing = target.arity() - given;
        let block = *self.stubs.adapters.entry((Rc::as_ptr(&target.origin), given, missing)).or_insert_with(|| {
            let exit = tail_call(missing, (missing + 1..=missing + given).chain(0..missing), target.origin.span);
            let role = Role::Function { arity: missing as u32 };
            stub(&mut self.store, role, target.origin.span, target.origin.clone(), missing + 1 + given, None, exit)
        });
        target.feedback.adapter.set(Some(block));
        self.grow_registers();
        block
    }

    /// The place in the source that a frame waits for.
    pub fn frame_span(&self, block: BlockRef, saved: &[Word]) -> Span {
        if block == self.stubs.update { blackhole_span(saved[0].header()) } else { block.span }
    }
}
