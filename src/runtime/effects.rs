//! What all tiers share of effects: the accesses to arrays, and the values and blocks that exceptions are made of.
//!
//! An action is a function that is called on the constant `IO'World`, and gives `IO'Pure x` or a *raise*, such as
//! `IO'Thrown site e`. So `throwIO` is only a return. A failure of pure code unwinds instead, to a frame of
//! [`Effects::handler`] or to a block's [rescue](crate::code::Block::rescue), and arrives there as such a value.

use super::error::{Failure, Fault, Outcome};
use super::primitives::{NIL, UNIT, tag};
use super::{Runtime, stub};
use crate::code::{Access, Alloc, BlockRef, Exit, Op, Operand, Origin, Reg, Role, Store};
use crate::gc::{Header, Storage, Tag, Word};
use crate::lang::Program;
use crate::lang::core::{Span, WORLD};
use crate::lang::prim::Prim;

pub struct Effects {
    /// The constructors of `Lsm.Base` that have these names after `IO'`.
    pub world: Word,
    pub run: Header,
    pub pure: Header,
    pub failure: Header,
    pub exit: Tag,
    pub interrupt: Word,
    /// `\action -> action IO'World`, over a frame of `handler`.
    pub attempt: BlockRef,
    /// The frame `\x -> x`, at which unwinding stops.
    pub handler: BlockRef,
    /// The frame `\r thunk -> (thunk := raise r; r)`.
    pub abandon: BlockRef,
    /// The code of the thunk `raise r`, and the frame that does the same.
    pub raise_later: BlockRef,
    pub raise_now: BlockRef,
    /// The code of the thunk that words a failed match of its capture.
    pub mismatch: BlockRef,
    /// `\site x -> raise` of that failure.
    pub unmatched: BlockRef,
}

impl Effects {
    pub fn new(store: &mut Store, program: &Program) -> Effects {
        let named = |name: &str| tag(program.base_constructor(name).expect("Lsm.Base declares it"));
        let header = |name| Header::con(named(name), program.core.constructors[named(name).0 as usize].arity);
        let (world, nowhere) = (Word::nullary(named(WORLD)), Span::default());
        let [first, second, third] = [0, 1, 2].map(|index| move || Operand::from(Reg(index).word()));
        let mut block = |name: &str, role, params, ops: Vec<Op>, exit| {
            let origin = Origin::new(name.into(), nowhere);
            origin.effectful.set(role == Role::Variant);
            stub(store, role, nowhere, origin, params, ops, exit)
        };
        let apply = |prim| {
            vec![Op::Prim { dst: Reg(0), prim, args: [first(), first()], span: nowhere, seen: Default::default() }]
        };
        let handler = block("catch", Role::Then, 1, Vec::new(), Exit::Return(first()));
        let call = Exit::Call { callee: first(), args: [world.into()].into(), then: Some(handler), span: nowhere };
        let raise_later = block("raise", Role::Thunk, 1, apply(Prim::Raise), Exit::Return(first()));
        let spoil = vec![
            Op::Alloc(Alloc { dst: Reg(2), header: raise_later.header(), parts: [first()].into() }),
            Op::Update { thunk: second(), value: third() },
        ];
        let mismatch = block("raise", Role::Thunk, 1, apply(Prim::Mismatch), Exit::Return(first()));
        let [kind, notes] = [Word::small(Failure::Match as i64), NIL].map(Operand::from);
        let mut fail = vec![
            Op::Alloc(Alloc { dst: Reg(2), header: mismatch.header(), parts: [second()].into() }),
            Op::Alloc(Alloc {
                dst: Reg(0),
                header: header("IO'Failure"),
                parts: [kind, first(), third(), notes].into(),
            }),
        ];
        fail.extend(apply(Prim::Raise));
        Effects {
            world,
            run: header("IO'Run"),
            pure: header("IO'Pure"),
            failure: header("IO'Failure"),
            exit: named("IO'Exit"),
            interrupt: Word::nullary(named("IO'Interrupt")),
            attempt: block("catch", Role::Variant, 1, Vec::new(), call),
            handler,
            abandon: block("raise", Role::Then, 2, spoil, Exit::Return(first())),
            raise_later,
            raise_now: block("raise", Role::Then, 1, apply(Prim::Raise), Exit::Return(first())),
            mismatch,
            unmatched: block("raise", Role::Inner, 2, fail, Exit::Return(first())),
        }
    }

    pub fn blocks(&self) -> [BlockRef; 7] {
        [self.attempt, self.handler, self.abandon, self.raise_later, self.raise_now, self.mismatch, self.unmatched]
    }

    /// Whether unwinding stops at a frame of this block.
    #[inline]
    pub fn catches(&self, block: BlockRef) -> bool {
        block == self.handler || block.rescue.get().is_some()
    }
}

impl Runtime {
    /// An access that fails changes nothing, so it may be tried again.
    #[inline]
    pub fn access(
        &mut self,
        access: Access,
        storage: Storage,
        [subject, index, value]: [Word; 3],
        span: Span,
    ) -> Outcome<Word> {
        if matches!(access, Access::New | Access::Store) && !storage.can_hold(value) {
            return Err(self.misfit(storage, value, span));
        }
        if access == Access::New {
            let site = index.as_int().filter(|&site| site != 0);
            return self.new_array(storage, subject, value, site.map_or(span, Span::from_site));
        }
        let place = subject.as_array().and_then(|array| Some((array, array.position(storage, index)?)));
        let (array, position) = place.ok_or_else(|| Fault::error("this is no element of an array", span))?;
        if access == Access::Store {
            self.heap.set_element(array, position, value);
            return Ok(UNIT);
        }
        Ok(self.heap.element(array, position))
    }

    #[cold]
    fn misfit(&self, storage: Storage, value: Word, span: Span) -> Box<Fault> {
        let elements = if storage == Storage::Doubles { "doubles" } else { "truth values" };
        Fault::error(format!("an unboxed array of {elements} cannot hold {}", self.describe(value)), span)
    }

    #[inline(never)]
    fn new_array(&mut self, storage: Storage, length: Word, value: Word, span: Span) -> Outcome<Word> {
        let length = length.as_int().and_then(|length| usize::try_from(length).ok()).unwrap_or(usize::MAX);
        self.check_room(storage.bytes(length), span)?;
        Ok(self.heap.array(storage, length, value).word())
    }

    /// [`Prim::Copy`]
    pub fn copy_array(&mut self, original: Word, span: Span) -> Outcome<Word> {
        let array = original.as_array().ok_or_else(|| Fault::error("this is no array", span))?;
        self.check_room(array.storage().bytes(array.length()), span)?;
        Ok(self.heap.copy_array(array).word())
    }

    /// Refuses an array before it is allocated. What is live besides is counted at the next collection.
    fn check_room(&self, bytes: usize, span: Span) -> Outcome<()> {
        if bytes.saturating_add(self.heap.overrun()) <= self.options.max_memory {
            return Ok(());
        }
        let message = format!("out of memory: this array is larger than {}", self.memory_limit());
        Err(Box::new(Fault::Limit { message, span }))
    }
}
