//! The code that ages a function of time: transitions, lowered when first needed, and the few blocks that every cell
//! shares. [`crate::specialize::aging`] has the rules.

use super::Runtime;
use super::lower::Lowering;
use super::primitives::tag;
use crate::code::{Arm, BlockRef, Builder, Check, Derived, Exit, Expect, Lambda, Operand, Origin, Reg, Role, Store};
use crate::gc::{Header, Tag, Word};
use crate::lang::aging::{Derivation, rebuilt_step};
use crate::lang::core::{ConId, Span};
use crate::lang::prim::Prim;
use hashbrown::HashMap;
use std::rc::Rc;

/// The captures of a *cell*: a function of time that remembers its value now and what it becomes, as a list does.
pub mod cell {
    use super::{ConId, Tag, Word};

    /// The function that it stands for, which may be unevaluated.
    pub const FUNCTION: usize = 0;
    /// The end of time, and the function applied to that.
    pub const END: usize = 1;
    pub const VALUE: usize = 2;
    /// A step and the cell after it; or [`NOTHING`]; or [`SEVERAL`] and a list of such pairs.
    pub const STEP: usize = 3;
    pub const NEXT: usize = 4;

    /// Where a closure has this capture.
    pub const fn slot(capture: usize) -> usize {
        1 + capture
    }

    /// These constructors have fields, so no value of a program is either word.
    pub const NOTHING: Word = Word::nullary(Tag(ConId::FREE.0));
    pub const SEVERAL: Word = Word::nullary(Tag(ConId::STUCK.0));
}

pub struct Blocks {
    /// `\t -> if t is end then value else function t`
    pub cell: BlockRef,
    pub cell_header: Header,
    /// `\t -> f t`: what a closure is overwritten with once it has a cell.
    pub alias: BlockRef,
    /// The same, but with no transition.
    pub opaque: BlockRef,
    /// The thunk `f end`.
    pub value: BlockRef,
    /// The thunk ``b `seq` Later b step``.
    pub later: BlockRef,
    /// The thunk ``f `seq` fst (Transition f step)``.
    pub transition: BlockRef,
    /// `\u -> f (C xs u)`, for a function that has no transition.
    shifts: HashMap<Tag, BlockRef>,
}

/// Writes one of these blocks.
struct Writer<'s> {
    store: &'s mut Store,
    entry: BlockRef,
    out: Builder,
}

impl<'s> Writer<'s> {
    fn new(store: &'s mut Store, role: Role, params: usize) -> Writer<'s> {
        Writer::of(Origin::new("later".into(), Span::default()), store, role, params)
    }

    fn of(origin: Rc<Origin>, store: &'s mut Store, role: Role, params: usize) -> Writer<'s> {
        let entry = store.block(role, Span::default(), origin, None);
        entry.set_params((0..params as u32).map(Reg).collect());
        Writer { store, entry, out: Builder::new(entry, Reg(params as u32)) }
    }

    fn block(&mut self, role: Role) -> BlockRef {
        self.store.block(role, Span::default(), self.entry.origin.clone(), None)
    }

    fn evaluate(&mut self, value: Word) -> Word {
        let (then, result) = (self.block(Role::Then), self.out.fresh());
        self.out.end(Exit::Eval { value: value.into(), then: Some(then) });
        self.out.start(then, Some(result));
        result.word()
    }

    fn finish(mut self, exit: Exit) -> BlockRef {
        self.out.end(exit);
        self.out.finish(self.store, 0);
        self.entry
    }

    fn apply(mut self, function: Word, argument: Word) -> BlockRef {
        let callee = self.evaluate(function).into();
        self.finish(Exit::Call { callee, args: [argument.into()].into(), then: None, span: Span::default() })
    }
}

const FUNCTION: Role = Role::Function { arity: 1 };

fn param(index: usize) -> Word {
    Reg(index as u32).word()
}

fn never_specialized(code: BlockRef) -> BlockRef {
    code.patience.set(i64::MAX);
    code
}

impl Blocks {
    pub fn new(store: &mut Store) -> Blocks {
        let mut cell = Writer::new(store, FUNCTION, 2 + cell::NEXT);
        let [hit, miss] = [Role::Inner; 2].map(|role| cell.block(role));
        let checks = [Check { reg: Reg(0), expect: Expect::Same(Reg(1 + cell::END as u32)) }].into();
        cell.out.end(Exit::Match { checks, hit: hit.into(), miss: miss.into() });
        cell.out.start(hit, None);
        cell.out.end(Exit::Eval { value: param(1 + cell::VALUE).into(), then: None });
        cell.out.start(miss, None);
        let cell = never_specialized(cell.apply(param(1 + cell::FUNCTION), param(0)));
        cell.remembers.set(true);

        let mut later = Writer::new(store, Role::Thunk, 2);
        let behavior = later.evaluate(param(0));
        let next = later.out.prim(Prim::Later, [behavior, param(1)], Span::default());
        let later = later.finish(Exit::Return(next.word().into()));

        let mut transition = Writer::new(store, Role::Thunk, 2);
        let function = transition.evaluate(param(0));
        let pair = transition.out.prim(Prim::Transition, [function, param(1)], Span::default());
        let (block, first) = (transition.block(Role::Inner), transition.out.fresh());
        let arms = [Arm { tag: tag(ConId::PAIR), fields: [(0, first)].into(), block }].into();
        transition.out.end(Exit::Switch { subject: pair.word().into(), arms, default: None, span: Span::default() });
        transition.out.start(block, None);
        let transition = transition.finish(Exit::Eval { value: first.word().into(), then: None });

        let alias = never_specialized(Writer::of(cell.origin.clone(), store, FUNCTION, 2).apply(param(1), param(0)));
        let opaque = Writer::new(store, FUNCTION, 2).apply(param(1), param(0));
        let value = Writer::new(store, Role::Thunk, 2).apply(param(0), param(1));
        Blocks { cell, cell_header: cell.header(), alias, opaque, value, later, transition, shifts: HashMap::new() }
    }

    pub fn all(&self) -> impl Iterator<Item = BlockRef> {
        self.shifts.values().copied().chain(self.shared())
    }

    /// Whether this is the code of a cell or an alias. They alone have its origin.
    #[inline]
    pub fn forwards(&self, code: BlockRef) -> bool {
        Rc::ptr_eq(&code.origin, &self.cell.origin)
    }

    /// Whether this is code that [`Runtime::shift`] has made.
    pub fn stands_in_for_transition(&self, code: BlockRef) -> bool {
        self.shifts.values().any(|&shift| shift == code)
    }

    fn shared(&self) -> [BlockRef; 6] {
        [self.cell, self.alias, self.opaque, self.value, self.later, self.transition]
    }

    pub fn is_shared(&self, code: BlockRef) -> bool {
        self.shared().contains(&code)
    }
}

/// The function that the code of an alias names, if it does not capture it.
#[inline]
pub fn constant_of(alias: BlockRef) -> Option<Word> {
    match &alias.body().filter(|_| alias.params().len() == 1)?.exit {
        Exit::Eval { value, .. } => Some(value.word()),
        _ => None,
    }
}

impl Runtime {
    /// The code `\u -> f (C xs u)`, which captures `f` and `xs`, for the constructor with this header.
    pub fn shift(&mut self, step: Header) -> BlockRef {
        let tag = step.tag().expect("a step is a constructor");
        let block = *self.stubs.aging.shifts.entry(tag).or_insert_with(|| {
            let mut shift = Writer::new(&mut self.store, FUNCTION, 1 + step.slots());
            let time = shift.out.alloc(step, (2..=step.slots()).chain([0]).map(param));
            let args: Box<[Operand]> = [time.word().into()].into();
            shift.finish(Exit::Call { callee: param(1).into(), args, then: None, span: Span::default() })
        });
        self.grow_registers();
        block
    }

    /// The code `\t -> f t` for a closure that has no room to capture `f`.
    pub fn constant_alias(&mut self, function: Word) -> BlockRef {
        let origin = self.stubs.aging.cell.origin.clone();
        let block = never_specialized(Writer::of(origin, &mut self.store, FUNCTION, 1).apply(function, param(0)));
        self.grow_registers();
        block
    }

    /// The thunk's code that is derived from the code of a source lambda, if there is any.
    #[inline]
    pub fn derived(&mut self, code: BlockRef, what: Derivation) -> Option<BlockRef> {
        let lambda = code.lambda.get()?;
        let slot = if what == Derivation::Transition { &lambda.transition } else { &lambda.opening };
        if slot.get() == Derived::Untried {
            slot.set(self.derive(code, what).map_or(Derived::Impossible, Derived::Code));
        }
        slot.get().code()
    }

    /// See [`rebuilt_step`].
    pub fn rebuilds(&self, code: BlockRef, step: Header) -> bool {
        let rebuilt = |it: &Lambda| *it.rebuilt_step.get_or_init(|| rebuilt_step(&self.program.core, it.expr));
        code.lambda.get().and_then(|lambda| rebuilt(lambda)).map(tag) == step.tag()
    }

    #[cold]
    fn derive(&mut self, code: BlockRef, what: Derivation) -> Option<BlockRef> {
        self.write(code);
        let lambda = code.lambda.get().filter(|_| !code.origin.effectful.get())?;
        let derived = self.program.aging.derive(&mut self.program.core, lambda.expr, &lambda.captures, what);
        tracing::info!(function = %code.origin.name, ?what, found = derived.is_some(), "derived");
        let derived = derived?;
        code.origin.is_aged.update(|is_aged| is_aged || what == Derivation::Transition);
        let entry = self.store.block(Role::Thunk, code.span, code.origin.clone(), None);
        self.link_with(|runtime, core| Lowering::new(runtime, core).define_thunk_of(entry, derived));
        Some(entry)
    }
}
