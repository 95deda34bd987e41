//! Blocks, and their storage. Code is collected like data: a [`BlockRef`] may be held across a full collection
//! only in a place that the collection traces or clears. That is what makes it safe to dereference.

use super::feedback::Feedback;
use super::idempotence::is_idempotent;
use super::op::{Exit, Op, Operand, Reg};
use crate::gc::{CodeAddress, Header, Kind, Word};
use crate::lang::core::{ConId, ExprId, LocalId, Span};
use std::any::Any;
use std::cell::{Cell, OnceCell, UnsafeCell};
use std::fmt;
use std::ops::Deref;
use std::ptr::NonNull;
use std::rc::Rc;

/// The source lambda that some code stands for.
#[derive(Debug)]
pub struct Origin {
    pub name: Rc<str>,
    pub span: Span,
    /// Whether it names `IO'World` or has a primitive on arrays or the host. All other source code is pure.
    pub effectful: Cell<bool>,
    /// Whether it is `\t -> x (C ys t)` in its last parameter.
    pub shifts: Cell<bool>,
    /// Whether it has a transition that has been needed. Each of its closures is then called only in its own frame.
    pub is_aged: Cell<bool>,
}

impl Origin {
    pub fn new(name: Rc<str>, span: Span) -> Rc<Origin> {
        Rc::new(Origin { name, span, effectful: false.into(), shifts: false.into(), is_aged: false.into() })
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Derived {
    #[default]
    Untried,
    Impossible,
    Code(BlockRef),
}

impl Derived {
    #[inline]
    pub fn code(self) -> Option<BlockRef> {
        if let Derived::Code(code) = self { Some(code) } else { None }
    }
}

/// The text of a function's code, and the code that has been [derived](crate::lang::aging) from that.
pub struct Lambda {
    pub expr: ExprId,
    pub captures: Box<[LocalId]>,
    pub transition: Cell<Derived>,
    pub opening: Cell<Derived>,
    /// For a shift, which of its arguments and captures must be values before it is opened.
    pub strict: Box<[usize]>,
    pub rebuilt_step: OnceCell<Option<ConId>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// The code of closures. Its parameters are `arity` arguments, then the captures.
    Function { arity: u32 },
    /// The code of thunks. Its parameters are the captures.
    Thunk,
    /// Receives a result in its first parameter.
    Then,
    /// An arm or a join point.
    Inner,
    /// A loop or a recursive function that the specializer found, entered by `Invoke`.
    Variant,
}

#[derive(Debug)]
pub struct Body {
    pub ops: Box<[Op]>,
    pub exit: Exit,
    /// The reductions of one run.
    pub cost: u32,
    /// The reductions that one run would take in addition, had it not been specialized.
    pub saved: u32,
}

impl Body {
    pub fn for_each_operand(&self, mut visit: impl FnMut(&Operand)) {
        self.ops.iter().for_each(|op| op.for_each_operand(&mut visit));
        self.exit.for_each_operand(visit);
    }

    /// The blocks that it names, those of the closures and thunks that it makes or tests for included.
    pub fn for_each_block(&self, mut visit: impl FnMut(BlockRef)) {
        self.ops.iter().flat_map(Op::allocs).filter_map(|alloc| BlockRef::of(alloc.header)).for_each(&mut visit);
        if let Exit::Match { checks, .. } = &self.exit {
            checks.iter().filter_map(|check| check.code()).for_each(&mut visit);
        }
        self.exit.for_each_block(visit);
    }
}

/// What running it reads comes first, so that it takes few lines of the cache.
#[repr(C, align(16))]
pub struct Block {
    /// Absent in a *hole*: specialized code that nothing has needed yet.
    body: UnsafeCell<Option<Body>>,
    params: OnceCell<Box<[Reg]>>,
    /// Where a failure goes: one of its own operations', or while it is a frame, one from above. That is a `Then`,
    /// whose other parameters are among these. It stands for handlers that the specializer has left off the stack.
    pub rescue: Cell<Option<BlockRef>>,
    /// What the specializer keeps about a block that it has made. Absent in source code.
    pub notes: Option<Box<dyn Any>>,
    /// A closure of this code is offered to the specializer once its count of calls reaches this.
    pub patience: Cell<i64>,
    /// What a thunk of this code becomes while it is evaluated.
    pub blackhole: Header,
    pub role: Role,
    pub feedback: Feedback,
    /// How often the interpreter has run it.
    pub runs: Cell<u32>,
    /// Whether this function or thunk says `dynamic`, and so is never closed.
    pub hides: Cell<bool>,
    /// Whether its closures remember things, so that a copy of one would do the same work again.
    pub remembers: Cell<bool>,
    /// Whether it is a thunk's that only builds some constructors, which code may take apart without running it.
    pub is_pack: Cell<bool>,
    /// Whether a long stretch of code is best cut before it, since most paths come through it.
    pub is_seam: Cell<bool>,
    /// Whether this function is passed a guest and runs it, so that each call may get code of its own.
    pub runs_guests: Cell<bool>,
    /// Whether it is a frame that [need not be pushed on itself](super::idempotence).
    pub is_idempotent: Cell<bool>,
    /// Whether this function's [shortcut](Feedback::shortcut) is there by now, if it has one.
    pub has_sought_shortcut: Cell<bool>,
    /// The place in the source that it computes, or for a `Then` the one that it waits for.
    pub span: Span,
    pub origin: Rc<Origin>,
    /// Only for a function of the source.
    pub lambda: OnceCell<Box<Lambda>>,
    /// The last full collection that reached it.
    pub mark: Cell<u64>,
}

impl Block {
    #[inline]
    pub fn params(&self) -> &[Reg] {
        self.params.get().map_or(&[], |params| params)
    }

    #[inline]
    pub fn is_specialized(&self) -> bool {
        self.notes.is_some()
    }

    /// The blocks that it keeps alive apart from its body.
    pub fn attachments(&self) -> impl Iterator<Item = BlockRef> {
        let from_lambda = self.lambda.get().into_iter().flat_map(|it| [it.transition.get(), it.opening.get()]);
        from_lambda.filter_map(Derived::code).chain(self.feedback.shortcut()).chain(self.rescue.get())
    }

    pub fn has_params(&self) -> bool {
        self.params.get().is_some()
    }

    pub fn set_params(&self, params: Box<[Reg]>) {
        self.params.set(params).expect("parameters are set once");
    }

    /// The reference must not be held across a collection.
    #[inline]
    pub fn body(&self) -> Option<&Body> {
        // SAFETY: a body is written only while there is none, and removed only during a collection.
        unsafe { (*self.body.get()).as_ref() }
    }

    /// Makes this a hole again. Only a collection may do so.
    pub fn evict(&self) {
        // SAFETY: no reference to a body is held across a collection.
        unsafe { *self.body.get() = None }
    }

    /// How many arguments a closure of this code takes.
    #[inline]
    pub fn arity(&self) -> usize {
        if let Role::Function { arity } = self.role { arity as usize } else { 0 }
    }

    /// Roughly the memory that it takes.
    pub fn bytes(&self) -> usize {
        let body = self.body().map_or(0, |body| 32 + 64 * body.ops.len());
        size_of::<Block>() + 4 * self.params().len() + body
    }
}

const SPAN_START_BITS: u64 = 30;

/// The header of a thunk under evaluation. It holds no pointer, only the place to blame if it needs itself.
pub fn blackhole(span: Span) -> Header {
    let length = u64::from(span.end - span.start).min((1 << 14) - 1);
    Header::new(Kind::Blackhole, 0, length << SPAN_START_BITS | u64::from(span.start))
}

pub fn blackhole_span(header: Header) -> Span {
    let start = (header.payload() & ((1 << SPAN_START_BITS) - 1)) as u32;
    Span { start, end: start + (header.payload() >> SPAN_START_BITS) as u32 }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
#[repr(transparent)]
pub struct BlockRef(NonNull<Block>);

impl BlockRef {
    #[inline]
    pub fn at(code: CodeAddress) -> BlockRef {
        // SAFETY: every code address was made by `address`, from a pointer that is not null.
        BlockRef(unsafe { NonNull::new_unchecked(code.0 as *mut Block) })
    }

    #[inline]
    pub fn address(self) -> CodeAddress {
        CodeAddress(self.0.as_ptr() as usize)
    }

    /// The code of a closure or thunk.
    #[inline]
    pub fn of(header: Header) -> Option<BlockRef> {
        header.code().map(BlockRef::at)
    }

    /// The header of a closure or thunk of this code. Its parameters must be set.
    #[inline]
    pub fn header(self) -> Header {
        match self.role {
            Role::Function { .. } => {
                Header::with_code(Kind::Closure, 1 + self.params().len() - self.arity(), self.address())
            }
            _ => Header::with_code(Kind::Thunk, self.params().len(), self.address()),
        }
    }

    /// The word on top of a stack frame. To the collector it is an integer.
    #[inline]
    pub fn frame_word(self) -> Word {
        Word::from_bits(self.address().0 as u64 | 1)
    }

    #[inline]
    pub fn from_frame_word(word: Word) -> BlockRef {
        BlockRef::at(CodeAddress(word.bits() as usize & !1))
    }
}

impl Deref for BlockRef {
    type Target = Block;

    #[inline]
    fn deref(&self) -> &Block {
        // SAFETY: a block is freed only by a collection that found no reference to it, or with its store.
        unsafe { self.0.as_ref() }
    }
}

impl fmt::Debug for BlockRef {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}@{:x}", self.origin.name, self.address().0 >> 4 & 0xf_ffff)
    }
}

/// Owns every block.
#[derive(Default)]
pub struct Store {
    blocks: Vec<BlockRef>,
    /// The blocks whose constants may be young.
    pub young: Vec<BlockRef>,
    /// The size of the code that the last full collection kept, and of all made since that is not known to be gone.
    pub bytes: usize,
    /// No block names a register beyond these.
    pub registers: usize,
}

impl Store {
    /// A block with no parameters and no body yet.
    pub fn block(&mut self, role: Role, span: Span, origin: Rc<Origin>, notes: Option<Box<dyn Any>>) -> BlockRef {
        let block = Box::new(Block {
            patience: Cell::new(0),
            blackhole: blackhole(span),
            role,
            runs: Cell::new(0),
            feedback: Feedback::default(),
            params: OnceCell::new(),
            body: UnsafeCell::new(None),
            span,
            origin,
            lambda: OnceCell::new(),
            notes,
            hides: Cell::new(false),
            remembers: Cell::new(false),
            is_pack: Cell::new(false),
            is_seam: Cell::new(false),
            runs_guests: Cell::new(false),
            is_idempotent: Cell::new(false),
            has_sought_shortcut: Cell::new(false),
            rescue: Cell::new(None),
            mark: Cell::new(0),
        });
        let block = BlockRef(NonNull::from(Box::leak(block)));
        self.blocks.push(block);
        self.bytes += size_of::<Block>();
        block
    }

    pub fn fill(&mut self, block: BlockRef, body: Body) {
        assert!(block.body().is_none());
        if block.is_specialized() {
            tracing::trace!("{block:?} {:?}: {body}", block.params().iter().map(|reg| reg.word()).collect::<Vec<_>>());
        }
        block.is_idempotent.set(!block.is_specialized() && is_idempotent(&block, &body));
        let mut has_pointers = false;
        body.for_each_operand(|operand| has_pointers |= operand.word().is_pointer());
        self.young.extend(has_pointers.then_some(block));
        // SAFETY: there is no body, so there is no reference into one.
        unsafe { *block.body.get() = Some(body) };
        self.bytes += block.bytes() - size_of::<Block>();
    }

    pub fn blocks(&self) -> &[BlockRef] {
        &self.blocks
    }

    /// Frees every block that lacks this mark. All other references to them must be gone.
    pub fn sweep(&mut self, mark: u64) {
        self.young.retain(|block| block.mark.get() == mark);
        for dead in self.blocks.extract_if(.., |block| block.mark.get() != mark) {
            // SAFETY: it came from `Box::leak` in `block`, and this was the last reference.
            drop(unsafe { Box::from_raw(dead.0.as_ptr()) });
        }
        self.bytes = self.blocks.iter().map(|block| block.bytes()).sum();
    }
}

impl Drop for Store {
    fn drop(&mut self) {
        self.sweep(u64::MAX);
    }
}

#[cfg(test)]
mod tests {
    /// Code is most of the memory of a short run, and the allocator's next size is 320.
    #[test]
    fn a_block_takes_four_lines_of_the_cache() {
        assert!(size_of::<super::Block>() <= 256);
    }
}
