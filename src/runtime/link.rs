//! Gives each global that a program can reach its object in the heap.

use super::lower::{Lowering, Postponed};
use super::{Root, Runtime};
use crate::code::{BlockRef, Origin, Role};
use crate::gc::{Header, Kind, Word};
use crate::lang::core::{Core, Expr, Global, GlobalId};
use crate::lang::prim::Prim;
use hashbrown::{DefaultHashBuilder, HashMap};
use indexmap::IndexMap;
use std::rc::Weak;

#[derive(Default)]
pub struct Globals {
    /// Weak, so that a constant dies with the last code that names it. One needed again is made again.
    pub objects: HashMap<GlobalId, Word>,
    /// Makes `objects` strong, for a session that may name any global at any time.
    pub retained: bool,
    /// For each failure since `recover`, the code of the thunks that it left unfinished. It dies with the last.
    pub failures: Vec<Weak<Origin>>,
    /// The entries that have no body yet. They name globals and constants that no code shows, so all must be written
    /// before any of those is dropped.
    pub(super) postponed: IndexMap<BlockRef, Postponed, DefaultHashBuilder>,
    /// Whether a constant of theirs, or one of `texts`, may be young.
    has_young_constants: bool,
    /// Whether they are all written by the end of each linking.
    is_eager: bool,
    structural: Vec<(Prim, Root)>,
    /// The string literals since all entries were last written.
    texts: HashMap<String, Word>,
}

impl Globals {
    /// Keeps the constants that code which is yet to be written may name. `keep` says whether each is still young.
    pub fn trace_constants(&mut self, mut keep: impl FnMut(&mut Word) -> bool) {
        if std::mem::take(&mut self.has_young_constants) {
            let scopes = self.postponed.values_mut().flat_map(|entry| &mut entry.scope);
            for constant in scopes.map(|variable| &mut variable.word).chain(self.texts.values_mut()) {
                self.has_young_constants |= keep(constant);
            }
        }
    }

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

    pub(super) fn link_with<T>(&mut self, lower: impl FnOnce(&mut Runtime, &Core) -> T) -> T {
        let object = self.lower_with(lower);
        if self.globals.is_eager {
            self.write_all();
        }
        object
    }

    fn lower_with<T>(&mut self, lower: impl FnOnce(&mut Runtime, &Core) -> T) -> T {
        self.program.find_strictness();
        self.globals.has_young_constants = true;
        let core = std::mem::take(&mut self.program.core);
        let object = lower(self, &core);
        self.program.core = core;
        self.grow_registers();
        object
    }

    /// Gives a block of the source its body, if that was postponed. Never collects, or changes a register.
    #[inline]
    pub fn write(&mut self, block: BlockRef) {
        if block.body().is_none() && !block.is_specialized() {
            self.write_postponed(block);
        }
    }

    #[cold]
    fn write_postponed(&mut self, entry: BlockRef) {
        let Some(postponed) = self.globals.postponed.swap_remove(&entry) else { return };
        self.lower_with(|runtime, core| Lowering::new(runtime, core).write_postponed(entry, postponed));
    }

    /// Writes all the code that the globals with objects can reach.
    pub fn write_all(&mut self) {
        while let Some((&entry, _)) = self.globals.postponed.last() {
            self.write_postponed(entry);
        }
        self.globals.texts.clear();
    }

    /// For values that a caller of the library holds, since neither a snapshot nor a residual program writes any code.
    pub fn stop_postponing(&mut self) {
        self.globals.is_eager = true;
        self.write_all();
    }

    /// Has each global made afresh when it is next named. Older code keeps the older ones.
    pub fn forget_globals(&mut self) {
        self.write_all();
        self.globals.objects.clear();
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
        Lowering::new(self, core).postpone(entry, definition.body, Some(Expr::Global(global)));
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
