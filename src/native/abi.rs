//! What machine code and the machine agree on.
//!
//! All machine code is called as `(fuel, subject, a0, .. a3) -> (result, fuel)`, with the heap pointer in the pinned
//! register and any further arguments in [`Context::words`]. An argument is a word, unless its [`Type`] is raw.
//! A result of [`UNWINDING`] tells the caller to write itself as a frame of the interpreter, and to return the same.
//! An entry that has [`Shapes`] may return the marker of one in place of an object, with its leaves in the context.

use crate::code::{BlockRef, Op, Seen};
use crate::gc::{Header, Heap, Word};
use crate::runtime::words;
use hashbrown::HashMap;
use std::cell::{Cell, RefCell};
use std::rc::Rc;

/// No word, since it would be a thunk at address zero.
pub const UNWINDING: Word = Word::from_bits(0);
pub const REGISTER_ARGUMENTS: usize = 4;
/// The most arguments of a call, and values of a side exit.
pub const MAX_WORDS: usize = 1024;

/// The most characters that machine code prints before the machine takes them.
pub const MAX_PRINTED: usize = 256;

/// A tree of constructors, each before its fields. It may be just a double.
pub type Shape = Vec<Part>;
pub type Shapes = Rc<[Shape]>;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Part {
    Object(Header),
    Immediate(Word),
    Leaf,
    /// A leaf that is the bits of a double.
    Double,
}

/// No result either, since it would be a thunk.
pub fn shape_marker(index: usize) -> i64 {
    (size_of::<Word>() * (index + 1)) as i64
}

pub const NO_HANDLE: Word = UNWINDING;

/// The machine's state while machine code runs. It never moves.
#[repr(C)]
pub struct Context {
    /// These two are in registers, and are written here whenever Rust is called or returned to.
    pub heap_next: Cell<usize>,
    pub fuel: Cell<i64>,
    pub heap_limit: Cell<usize>,
    pub stack_limit: Cell<usize>,
    /// For [`Service::Apply`], the number of arguments; for it and [`Service::Compare`], a `Span::to_site`.
    pub count: Cell<usize>,
    pub site: Cell<i64>,
    pub machine: Cell<*mut ()>,
    /// How many bytes of `printed` are in use. The machine empties it whenever it takes over.
    pub printed_bytes: Cell<usize>,
    /// The handle that the machine last wrote to, while that is sure to be open, or else [`NO_HANDLE`].
    pub printed_handle: Cell<Word>,
    pub words: [Cell<u64>; MAX_WORDS],
    /// Characters for that handle.
    pub printed: [Cell<Word>; MAX_PRINTED],
}

impl Context {
    pub fn new() -> Box<Context> {
        Box::new(Context {
            heap_next: Cell::new(0),
            fuel: Cell::new(0),
            heap_limit: Cell::new(0),
            stack_limit: Cell::new(0),
            count: Cell::new(0),
            site: Cell::new(0),
            machine: Cell::new(std::ptr::null_mut()),
            words: [const { Cell::new(0) }; MAX_WORDS],
            printed_bytes: Cell::new(0),
            printed_handle: Cell::new(NO_HANDLE),
            printed: [const { Cell::new(Word::ZERO) }; MAX_PRINTED],
        })
    }

    pub fn word(&self, index: usize) -> Word {
        Word::from_bits(self.words[index].get())
    }
}

/// What machine code asks of the machine. Each is called like any other machine code.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(usize)]
pub enum Service {
    /// Runs the [`Entry`] at the subject, which has no code or cannot start now.
    Enter,
    /// Evaluates the subject.
    Force,
    /// Applies the subject to the arguments.
    Apply,
    /// Compares two values. The subject is the primitive.
    Compare,
    /// A primitive. It never unwinds: [`UNWINDING`] means that it failed, and did nothing.
    Primitive,
    /// The same for a new array, given its length, the number of its storage and its element.
    NewArray,
    /// Stores a young object in the old array that is the subject, at an index that has been checked.
    Store,
    /// Updates the old thunk in the subject, and gives the value.
    Update,
    /// Takes the [`SideExit`] at the subject.
    Exit,
}

impl Service {
    pub const ALL: [Service; 9] = {
        use Service::*;
        [Enter, Force, Apply, Compare, Primitive, NewArray, Store, Update, Exit]
    };
}

/// Performs a service on a subject, with all the arguments in the context.
pub type Server = unsafe extern "C" fn(*const Context, Service, u64) -> u64;

/// What is known of a value, and so how it is held.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Type {
    Int,
    Double,
    /// An integer of 64 bits. Only machine code knows that of a value.
    Wide(Sign),
    Evaluated,
    Any,
}

impl Type {
    /// The type of an argument. Versions do not tell `Evaluated` from `Any`, or there would be too many.
    #[inline]
    pub fn of(word: Word) -> Type {
        match word {
            _ if word.as_int().is_some() => Type::Int,
            _ if word.as_double().is_some() => Type::Double,
            _ => Type::Any,
        }
    }

    pub fn is_number(self) -> bool {
        self == Type::Int || self.is_raw()
    }

    /// Whether it is held as plain bits, so that making a word of it allocates.
    pub fn is_raw(self) -> bool {
        matches!(self, Type::Double | Type::Wide(_))
    }

    /// The word for a value that is held so.
    pub fn word(self, bits: u64, heap: &mut Heap) -> Word {
        match self {
            Type::Double => heap.double(f64::from_bits(bits)),
            Type::Wide(Sign::Signed) => words::integer(heap, bits.cast_signed().into()),
            Type::Wide(Sign::Unsigned) => words::integer(heap, bits.into()),
            _ => Word::from_bits(bits),
        }
    }

    /// The least type that includes both.
    pub fn join(self, other: Type) -> Type {
        match (self, other) {
            _ if self == other => self,
            (Type::Any, _) | (_, Type::Any) => Type::Any,
            (Type::Int, wide @ Type::Wide(Sign::Signed)) | (wide @ Type::Wide(Sign::Signed), Type::Int) => wide,
            _ => Type::Evaluated,
        }
    }
}

#[derive(Debug, PartialEq, Eq)]
pub enum Convention {
    /// The subject is a closure or thunk of the block. A closure's call is counted, and a thunk is updated.
    Object,
    /// The subject is the entry, and the arguments are the block's parameters.
    Version(Box<[Type]>),
}

/// One way into a block. It stays in place for as long as the block lives, and callers jump through it.
#[repr(C)]
pub struct Entry {
    /// Its machine code, or else [`Service::Enter`].
    pub target: Cell<usize>,
    pub block: BlockRef,
    pub convention: Convention,
    /// Those that it may return unallocated. Only machine code calls an entry that has any.
    pub results: Shapes,
    /// How many of its arguments are known to be numbers.
    pub precision: usize,
    /// How often it was wanted while it had no code.
    pub misses: Cell<u32>,
    pub compilations: Cell<u32>,
    /// The operations in its code.
    pub size: Cell<u32>,
    pub code: RefCell<Option<Code>>,
    /// Code that was dropped while it may have been running.
    pub retired: RefCell<Vec<Code>>,
}

/// What a piece of machine code points at.
#[derive(Default)]
pub struct Code {
    /// The blocks whose bodies it was made from, and those that it only names. It keeps neither alive.
    pub sources: Vec<BlockRef>,
    pub mentions: Vec<BlockRef>,
    #[expect(clippy::vec_box, reason = "machine code holds their addresses")]
    pub exits: Vec<Box<SideExit>>,
    /// The rows of its tables of literals.
    pub tables: Vec<Box<[u64]>>,
    /// How many arms its jump tables have.
    pub arms: u32,
    /// What [`Code::sorts_seen`] was when it was made.
    pub sorts_known: u32,
}

impl Code {
    /// Counts the sorts of operand that the interpreter has met in the sources.
    pub fn sorts_seen(&self) -> u32 {
        let ops = self.sources.iter().filter_map(|block| block.body()).flat_map(|body| &body.ops);
        let computed = ops.filter_map(|op| if let Op::Prim { seen, .. } = op { Some(seen) } else { None });
        computed.chain(self.sources.iter().map(|block| &block.feedback.compared)).map(Seen::count).sum()
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cause {
    /// The fuel ran out.
    Poll,
    /// The block needs the interpreter: the heap is full, a closure is due for review, or it has an effect.
    Routine,
    /// The block, or the arm that it takes, had never run, or had never met a thunk.
    Cold,
    /// A guess about the block's values failed.
    Guess,
}

/// How the 64 bits of an untagged integer are read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sign {
    Signed,
    Unsigned,
}

/// Where a side exit finds a value.
#[derive(Clone, Copy)]
pub enum Slot {
    /// In the next argument.
    Held(Type),
    Immediate(Word),
    /// In the operand at this address.
    Constant(usize),
}

/// Where the interpreter goes on.
#[derive(Clone)]
pub enum Destination {
    Block(BlockRef),
    /// In one of the arms that share their code. A slot with the address of its row comes before its own.
    Arm(Rc<HashMap<u64, BlockRef>>),
}

/// How to turn a native frame into frames of the interpreter.
pub struct SideExit {
    pub entry: *const Entry,
    /// The block to run, unless a callee is unwinding.
    pub resume: Option<(Destination, Cause)>,
    /// Innermost first. The code of a thunk stands for the update of one that was never allocated.
    pub frames: Box<[Destination]>,
    /// The parameters of `resume`, then what each frame saves.
    pub slots: Box<[Slot]>,
    /// The reductions not yet taken from the fuel, and the bytes not yet added to the heap pointer.
    pub owed: i64,
    pub used: usize,
    pub taken: Cell<u32>,
}
