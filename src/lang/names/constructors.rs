//! The program-wide table of constructors, and those that are built in.
//!
//! Values carry no type, so declarations of the same name, arity and labels share a constructor. But a constructor
//! also has an order, and a declaration that would change it for another module gets a constructor of its own.
//! So does every typed declaration, unless it is the library's, and the other dialect has its twin.

use super::scope::{Entity, Meaning, Namespace, TypeEntity, TypeName, Variant};
use crate::lang::core::{ConId, Constructor, Core, DataType, PACK_SIZE, Span, TypeId};
use crate::lang::library;
use crate::lang::syntax::ast::{Associativity, Fixity};
use hashbrown::HashMap;
use std::rc::Rc;

/// In the order of the constants of [`ConId`].
const BUILTIN_TYPES: [(&str, &[(&str, usize)]); 4] = [
    ("Bool", &[("False", 0), ("True", 0)]),
    ("[]", &[("[]", 0), (":", 2)]),
    ("()", &[("()", 0)]),
    ("Ordering", &[("LT", 0), ("EQ", 0), ("GT", 0)]),
];
const CONS_FIXITY: Fixity = Fixity { associativity: Associativity::Right, precedence: 5 };

/// Name, arity and labels.
type Identity = (Rc<str>, usize, Vec<Rc<str>>);

fn identity(constructor: &Constructor) -> Identity {
    (constructor.name.clone(), constructor.arity, constructor.labels.clone())
}

impl Constructor {
    pub(in crate::lang) fn plain(name: &str, arity: usize) -> Constructor {
        Constructor { name: name.into(), arity, labels: Vec::new(), infix: None, types: Vec::new(), is_erased: false }
    }
}

impl DataType {
    /// Whether the Prelude exports its constructors.
    pub fn is_standard(&self) -> bool {
        self.span == Span::default() && !self.constructors.contains(&ConId::WEAK)
            || &*self.module == library::BASE && ["Maybe", "Either"].contains(&&*self.name)
    }

    /// Whether it is the library's `Down`, which compares backwards, and so shares its constructor with no other type.
    pub fn is_reversing(&self) -> bool {
        &*self.module == library::BASE && &*self.name == "Down"
    }
}

/// A type that is about to be declared.
pub struct Declaration {
    pub name: Rc<str>,
    pub module: Rc<str>,
    pub span: Span,
    /// Each with the imported constructor that it shadows, if any.
    pub constructors: Vec<(Constructor, Option<ConId>)>,
    /// The first type of the same module.
    pub first_of_module: TypeId,
    pub is_typed: bool,
    pub is_library: bool,
}

/// How a declaration stands to an older one that has some of its constructors.
#[derive(Clone, Copy, PartialEq)]
enum Agreement {
    Full,
    /// Their order is the same, but only one of the two is an enumeration.
    InOrder,
    None,
}

impl Declaration {
    fn agreement(&self, positions: &HashMap<Identity, usize>, core: &Core, older: TypeId) -> Agreement {
        let data = &core.types[older.index()];
        let theirs = data.constructors.iter().map(|id| &core.constructors[id.index()]);
        let common: Vec<_> = theirs.filter_map(|con| Some((*positions.get(&identity(con))?, con.infix))).collect();
        let shows_alike = common.iter().all(|&(position, infix)| self.constructors[position].0.infix == infix);
        if data.is_reversing() || !shows_alike || !common.is_sorted() {
            return Agreement::None;
        }
        let is_same = common.len() == data.constructors.len() && common.len() == self.constructors.len();
        match (core.is_enumeration(older), self.constructors.iter().all(|(con, _)| con.arity == 0)) {
            _ if is_same => Agreement::Full,
            (false, false) => Agreement::Full,
            (true, true) => Agreement::None,
            _ => Agreement::InOrder,
        }
    }
}

#[derive(Debug, Default)]
pub struct Constructors {
    /// Oldest first.
    ids: HashMap<Identity, Vec<ConId>>,
    /// The types of the library by name, each with whether it is typed.
    library: HashMap<Rc<str>, Vec<(TypeId, bool)>>,
}

impl Constructors {
    /// Declares the built-in constructors in an empty core, and gives their names.
    pub fn declare_builtins(&mut self, core: &mut Core) -> Namespace {
        let mut names = Namespace::default();
        for (type_name, declared) in BUILTIN_TYPES {
            let mut ids = Vec::new();
            for &(name, arity) in declared {
                let id = self.add(core, Constructor::plain(name, arity));
                let fixity = if id == ConId::CONS { CONS_FIXITY } else { Fixity::default() };
                let meaning = Meaning::Constructor([Variant::lazy(id, arity)].into());
                names.entities.insert(name.into(), Entity { meaning, fixity });
                ids.push(id);
            }
            let members = declared.iter().map(|&(name, _)| name.into()).collect();
            names.types.insert(type_name.into(), TypeEntity { members, id: None, fixity: Fixity::default() });
            self.library.insert(type_name.into(), vec![(TypeId(core.types.len() as u32), false)]);
            add_builtin_type(core, type_name, ids);
        }
        core.constructors[ConId::CONS.index()].infix = Some(CONS_FIXITY.precedence);
        let pair = self.tuple(core, 2);
        let [free, stuck] =
            [("<free>", 1), ("<stuck>", 2)].map(|(name, arity)| self.add(core, Constructor::plain(name, arity)));
        let pack = self.tuple(core, PACK_SIZE);
        // No declaration may share these, or its field would be lost too.
        let [weak, lost] = [("Weak'Box", 1), ("Weak'Lost", 0)].map(|(name, arity)| {
            core.constructors.push(Constructor::plain(name, arity));
            ConId(core.constructors.len() as u32 - 1)
        });
        add_builtin_type(core, "Weak'", vec![weak, lost]);
        let expected = [ConId::PAIR, ConId::FREE, ConId::STUCK, ConId::PACK, ConId::WEAK, ConId::LOST];
        debug_assert_eq!([pair, free, stuck, pack, weak, lost], expected);
        names
    }

    fn add(&mut self, core: &mut Core, constructor: Constructor) -> ConId {
        let id = ConId(core.constructors.len() as u32);
        if !constructor.is_erased {
            self.ids.entry(identity(&constructor)).or_default().push(id);
        }
        core.constructors.push(constructor);
        id
    }

    /// The constructor of tuples of this size, which is not 1.
    pub fn tuple(&mut self, core: &mut Core, size: usize) -> ConId {
        let name = format!("({})", ",".repeat(size.saturating_sub(1)));
        let constructor = Constructor::plain(&name, size);
        if let Some(known) = self.ids.get(&identity(&constructor)) {
            return known[0];
        }
        let id = self.add(core, constructor);
        add_builtin_type(core, &name, vec![id]);
        id
    }

    /// Declares a type, and gives its constructors.
    pub fn declare(&mut self, core: &mut Core, declaration: Declaration) -> Vec<ConId> {
        if declaration.is_library {
            let namesakes = self.library.entry(declaration.name.clone()).or_default();
            let shape = |con: &Constructor| (identity(con), con.is_erased);
            let is_twin = |&&(id, is_typed): &&(TypeId, bool)| {
                let theirs =
                    core.types[id.index()].constructors.iter().map(|con| shape(&core.constructors[con.index()]));
                is_typed != declaration.is_typed && theirs.eq(declaration.constructors.iter().map(|it| shape(&it.0)))
            };
            if let Some(twin) = namesakes.iter().find(is_twin) {
                return core.types[twin.0.index()].constructors.clone();
            }
            namesakes.push((TypeId(core.types.len() as u32), declaration.is_typed));
        }
        let positions = declaration.constructors.iter().enumerate().map(|(at, (con, _))| (identity(con), at)).collect();
        let (mut agreements, mut ids) = (HashMap::new(), Vec::new());
        for (constructor, shadowed) in &declaration.constructors {
            let namesakes =
                self.ids.get(&identity(constructor)).filter(|_| !declaration.is_typed && !constructor.is_erased);
            let namesakes = namesakes.map_or(&[][..], Vec::as_slice);
            let types = |id: ConId| &core.constructors[id.index()].types;
            let own = namesakes.iter().find(|&&id| types(id).last() >= Some(&declaration.first_of_module));
            let is_shared = |&&id: &&ConId| {
                // A module that shadows `True` or `Just` may still use it with `if` and with the library.
                let is_shadowed = *shadowed == Some(id);
                is_shadowed && core.types[types(id)[0].index()].is_standard()
                    || types(id).iter().all(|&older| {
                        let found = agreements.entry(older);
                        let agreement = *found.or_insert_with(|| declaration.agreement(&positions, core, older));
                        agreement == Agreement::Full || is_shadowed && agreement == Agreement::InOrder
                    })
            };
            let shadowed_first = namesakes.iter().filter(|&&id| *shadowed == Some(id)).chain(namesakes.iter().rev());
            let shared = own.or_else(|| { shadowed_first }.find(is_shared)).copied();
            let id = shared.unwrap_or_else(|| self.add(core, constructor.clone()));
            let infix = &mut core.constructors[id.index()].infix;
            *infix = constructor.infix.or(*infix);
            ids.push(id);
        }
        let Declaration { name, module, span, .. } = declaration;
        add_type(core, DataType { name, module, span, constructors: ids.clone() });
        ids
    }
}

impl Variant {
    pub fn lazy(id: ConId, arity: usize) -> Variant {
        Variant { id, strict: vec![false; arity].into(), is_newtype: false, owner: None }
    }

    pub fn key(&self) -> (ConId, Option<TypeName>) {
        (self.id, self.owner)
    }
}

fn add_builtin_type(core: &mut Core, name: &str, constructors: Vec<ConId>) {
    add_type(
        core,
        DataType { name: name.into(), module: library::PRELUDE.into(), span: Span::default(), constructors },
    );
}

fn add_type(core: &mut Core, data: DataType) {
    for constructor in &data.constructors {
        core.constructors[constructor.index()].types.push(TypeId(core.types.len() as u32));
    }
    core.types.push(data);
}

/// Whether these distinct constructors cover every type that has them all.
pub fn is_exhaustive(core: &Core, present: &[ConId]) -> bool {
    let types = core.constructors[present[0].index()].types.iter().map(|id| &core.types[id.index()].constructors);
    let mut candidates = types.filter(|all| present.iter().all(|id| all.contains(id))).peekable();
    candidates.peek().is_some() && candidates.all(|all| all.len() == present.len())
}
