//! What the interpreter, the specializer and machine code all work on: the heap, the code, the program's globals and
//! the primitives. It runs nothing.

mod aging;
pub mod characters;
mod digits;
pub mod effects;
mod error;
mod link;
mod lower;
pub mod number;
mod options;
pub mod primitives;
mod stubs;
pub mod words;

pub use aging::{cell, constant_of};
pub use error::{Failure, Fault, Outcome};
pub use options::{Options, Sharing, Stats};
pub use stubs::{Stubs, stub};

use crate::code::{BlockRef, Store};
use crate::gc::{Heap, Tag, Word};
use crate::lang::Program;
use std::cell::Cell;
use std::io;
use std::rc::{Rc, Weak};

/// A word that stays valid across collections.
#[derive(Clone, Debug)]
pub struct Root(Rc<Cell<Word>>);

impl Root {
    pub fn get(&self) -> Word {
        self.0.get().resolved()
    }

    pub fn set(&self, word: Word) {
        self.0.set(word);
    }
}

pub struct Runtime {
    pub heap: Heap,
    /// One for each that any block names.
    pub registers: Vec<Word>,
    pub store: Store,
    pub stubs: Stubs,
    pub effects: effects::Effects,
    /// The constructor of a `Map`, `Set` or `Seq` that is not empty.
    pub map_node: Tag,
    pub globals: link::Globals,
    pub roots: Vec<Weak<Cell<Word>>>,
    pub program: Program,
    pub options: Options,
}

/// The code of a closure or thunk.
#[inline(always)]
pub fn code_of(object: Word) -> BlockRef {
    BlockRef::of(object.header()).expect("only closures and thunks have code")
}

impl Runtime {
    pub fn new(program: Program, options: Options) -> io::Result<Runtime> {
        let mut store = Store::default();
        let mut runtime = Runtime {
            heap: Heap::new(options.max_memory)?,
            registers: Vec::new(),
            stubs: Stubs::new(&mut store),
            effects: effects::Effects::new(&mut store, &program),
            store,
            map_node: primitives::tag(program.base_constructor("Map'Bin").expect("Lsm.Base declares it")),
            globals: link::Globals::default(),
            roots: Vec::new(),
            program,
            options,
        };
        runtime.link_structural();
        Ok(runtime)
    }

    pub fn root(&mut self, word: Word) -> Root {
        let root = Rc::new(Cell::new(word));
        if self.roots.len() == self.roots.capacity() {
            self.roots.retain(|root| root.strong_count() > 0);
            self.roots.reserve(self.roots.len());
        }
        self.roots.push(Rc::downgrade(&root));
        Root(root)
    }

    /// To be called once blocks have been written.
    pub fn grow_registers(&mut self) {
        self.registers.resize(self.store.registers, Word::ZERO);
    }
}
