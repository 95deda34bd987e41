//! Gives each global that a program can reach its object in the heap.

use super::lower::Lowering;
use super::{Root, Runtime};
use crate::code::{BlockRef, Origin, Role};
use crate::gc::{Header, Kind, Word};
use crate::lang::core::{Core, Expr, Global, GlobalId};
use crate::lang::prim::Prim;
use hashbrown::HashMap;
use std::rc::Weak;

#[derive(Default)]
pub struct Globals {
    /// Weak, so that a constant dies with the last code that names it. One needed again is made again.
    pub objects: HashMap<GlobalId, Word>,
    /// Makes `objects` strong, for a session that may name any global at any time.
    pub retained: bool,
    /// For each failure since `recover`, the code of the thunks that it left unfinished. It dies with the last.
    pub failures: Vec<Weak<Origin>>,
    /// Made, but with no code yet.
    unwritten: Vec<(GlobalId, BlockRef)>,
    structural: Vec<(Prim, Root)>,
    /// The string literals of the present linking, during which nothing moves.
    texts: HashMap<String, Word>,
}

impl Globals {
    /// The library's function that finishes a comparison.
    pub fn structural(&self, prim: Prim) -> Word {
        self.structural.iter().find(|entry| entry.0 == prim).expect("Lsm.Base defines them all").1.get()
    }
}

impl Runtime {
    /// The object of a global, which may be unevaluated.
    pub fn global(&mut self, global: GlobalId) -> Word {
        self.link_with(|runtime, core| runtime.global_object(core, global))
    }

    /// A function of `Lsm.Base`.
    pub fn base_function(&mut self, name: &str) -> Word {
        let global = self.program.base_global(name);
        self.global(global)
    }

    /// Does some lowering, and then writes the code of each global that it has named.
    pub(super) fn link_with<T>(&mut self, lower: impl FnOnce(&mut Runtime, &Core) -> T) -> T {
        let core = std::mem::take(&mut self.program.core);
        let object = lower(self, &core);
        while let Some((global, entry)) = self.globals.unwritten.pop() {
            Lowering::new(self, &core).define(entry, core.globals[global.index()].body, Some(&Expr::Global(global)), 0);
        }
        self.globals.texts.clear();
        self.program.core = core;
        self.grow_registers();
        object
    }

    pub(super) fn global_object(&mut self, core: &Core, global: GlobalId) -> Word {
        if let Some(&object) = self.globals.objects.get(&global) {
            return object;
        }
        let definition = &core.globals[global.index()];
        let (role, kind, slots) = match core.expr(definition.body) {
            Expr::Lam { params, .. } => (Role::Function { arity: params.len() as u32 }, Kind::Closure, 1),
            _ => (Role::Thunk, Kind::Thunk, 0),
        };
        let entry =
            self.store.block(role, definition.span, Origin::new(definition.name.clone(), definition.span), None);
        // It only makes a closure, which has to stay as it is to be aged.
        entry.patience.set(if &*definition.module == Global::DERIVED { i64::MAX } else { 0 });
        let object = self.heap.object(Header::with_code(kind, slots, entry.address()), []);
        self.globals.objects.insert(global, object);
        self.globals.unwritten.push((global, entry));
        object
    }

    /// Equal literals are one object, so that a guard on a name holds for all its mentions.
    pub(super) fn literal_text(&mut self, text: &str) -> Word {
        let object = self.globals.texts.get(text).copied().unwrap_or_else(|| self.text(text));
        *self.globals.texts.entry_ref(text).or_insert(object)
    }

    /// The object of a global, if it has one now.
    pub fn linked(&self, global: GlobalId) -> Option<Word> {
        self.globals.objects.get(&global).copied()
    }

    /// Keeps every global alive, evaluated and specialized as far as it has been.
    pub fn retain_globals(&mut self) {
        self.globals.retained = true;
    }

    /// Lets go of a global that nothing will name again.
    pub fn forget_global(&mut self, global: GlobalId) {
        self.globals.objects.remove(&global);
    }

    /// The globals that have an object now.
    pub fn linked_globals(&self) -> impl Iterator<Item = (GlobalId, Word)> {
        self.globals.objects.iter().map(|(&global, &object)| (global, object))
    }

    pub(super) fn link_structural(&mut self) {
        for &prim in Prim::ALL {
            if let Some(function) = prim.structural().map(|name| self.base_function(name)) {
                let root = self.root(function);
                self.globals.structural.push((prim, root));
            }
        }
    }
}
