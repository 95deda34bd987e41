//! The program-wide table of constructors, and those that are built in.

use super::core::{ConId, Constructor, Core, DataType, TypeId};
use super::scope::{Entity, Meaning, Namespace, Variant};
use super::syntax::ast::{Associativity, Fixity};
use hashbrown::HashMap;
use std::rc::Rc;

/// In the order of the constants of [`ConId`].
const BUILTIN_TYPES: [(&str, &[(&str, usize)]); 4] = [
    ("Bool", &[("False", 0), ("True", 0)]),
    ("[]", &[("[]", 0), (":", 2)]),
    ("()", &[("()", 0)]),
    ("Ordering", &[("LT", 0), ("EQ", 0), ("GT", 0)]),
];
const BUILTIN_MODULE: &str = "Prelude";
const CONS_FIXITY: Fixity = Fixity { associativity: Associativity::Right, precedence: 5 };

/// Name, arity and labels: what makes two declarations the same constructor.
type Identity = (Rc<str>, usize, Vec<Rc<str>>);

#[derive(Debug, Default)]
pub struct Constructors {
    ids: HashMap<Identity, ConId>,
}

impl Constructors {
    /// Declares the built-in constructors in an empty core, and gives their names.
    pub fn declare_builtins(&mut self, core: &mut Core) -> Namespace {
        let mut names = Namespace::default();
        for (type_name, declared) in BUILTIN_TYPES {
            let mut ids = Vec::new();
            for &(name, arity) in declared {
                let id = self.intern(core, name, arity, Vec::new());
                let fixity = if id == ConId::CONS { CONS_FIXITY } else { Fixity::default() };
                let meaning = Meaning::Constructor([Variant::lazy(id, arity)].into());
                names.entities.insert(name.into(), Entity { meaning, fixity });
                ids.push(id);
            }
            declare_type(core, type_name, BUILTIN_MODULE.into(), ids);
        }
        core.constructors[ConId::CONS.index()].infix = Some(CONS_FIXITY.precedence);
        let pair = self.tuple(core, 2);
        debug_assert_eq!(pair, ConId::PAIR);
        let inert = [("<free>", 1), ("<stuck>", 2)].map(|(name, arity)| self.intern(core, name, arity, Vec::new()));
        debug_assert_eq!(inert, [ConId::FREE, ConId::STUCK]);
        names
    }

    pub fn intern(&mut self, core: &mut Core, name: &str, arity: usize, labels: Vec<Rc<str>>) -> ConId {
        let name: Rc<str> = name.into();
        *self.ids.entry((name.clone(), arity, labels.clone())).or_insert_with(|| {
            core.constructors.push(Constructor { name, arity, labels, infix: None, types: Vec::new() });
            ConId(core.constructors.len() as u32 - 1)
        })
    }

    /// The constructor of tuples of this size, which is not 1.
    pub fn tuple(&mut self, core: &mut Core, size: usize) -> ConId {
        let name = format!("({})", ",".repeat(size.saturating_sub(1)));
        let id = self.intern(core, &name, size, Vec::new());
        if core.constructors[id.index()].types.is_empty() {
            declare_type(core, &name, BUILTIN_MODULE.into(), vec![id]);
        }
        id
    }
}

impl Variant {
    pub fn lazy(id: ConId, arity: usize) -> Variant {
        Variant { id, strict: vec![false; arity].into(), is_newtype: false }
    }
}

pub fn declare_type(core: &mut Core, name: &str, module: Rc<str>, constructors: Vec<ConId>) {
    for constructor in &constructors {
        core.constructors[constructor.index()].types.push(TypeId(core.types.len() as u32));
    }
    core.types.push(DataType { name: name.into(), module, constructors });
}

/// Whether these distinct constructors cover every type that has them all.
pub fn is_exhaustive(core: &Core, present: &[ConId]) -> bool {
    let types = core.constructors[present[0].index()].types.iter().map(|id| &core.types[id.index()].constructors);
    let mut candidates = types.filter(|all| present.iter().all(|id| all.contains(id))).peekable();
    candidates.peek().is_some() && candidates.all(|all| all.len() == present.len())
}
