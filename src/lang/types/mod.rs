//! Haskell's types. Checking *elaborates* a tree into another that has none, and passes dictionaries for classes.
//!
//! | file | job |
//! |---|---|
//! | `store`, `unify`, `display` | types themselves |
//! | `written` | from a type as it is written, with its kind checked |
//! | `declare`, `instances`, `derive` | what a module adds to the tables here |
//! | `check` | expressions, and the constraints that they give rise to |
//! | `describe` | answers to `:info` |
//!
//! The library's definitions all have signatures, so each is left as a [`Job`] until a program reaches it.

mod check;
mod declare;
mod derive;
mod describe;
mod display;
mod instances;
mod store;
mod unify;
mod written;

pub use check::{Checker, Code, Elaborated, MAX_ERRORS, Purpose};
pub use declare::Declaring;

use super::core::{ConId, GlobalId, Span};
use super::draft::Inlining;
use super::names::scope::{Entity, Meaning, Namespace, Scope, TypeEntity, TypeName, Variant};
use super::source::{Result, SourceFile};
use super::syntax::ast::{Associativity, Fixity, Name, TypeText};
use hashbrown::HashMap;
use instances::{InstanceId, Instances};
use std::rc::Rc;
use store::{Node, Scheme, Store, Type, Variable};
use written::Reader;

/// The module that a definition is checked in.
#[derive(Debug)]
pub struct Home {
    pub name: Rc<str>,
    pub file: SourceFile,
    pub scope: Scope,
    /// What it defines.
    pub own: Rc<Namespace>,
}

#[derive(Debug)]
struct Named {
    name: Rc<str>,
    ty: Type,
    kind: Type,
    is_library: bool,
    definition: Definition,
}

#[derive(Clone, Debug)]
enum Definition {
    /// Built in, or still being declared.
    Opaque,
    Data(Rc<Data>),
    Synonym(Rc<Synonym>),
    Class(Rc<Class>),
}

#[derive(Debug)]
struct Data {
    params: Vec<Variable>,
    constructors: Vec<Rc<Constructor>>,
    is_newtype: bool,
}

#[derive(Debug)]
struct Constructor {
    variant: Variant,
    precedence: u8,
    /// Its body is the result.
    scheme: Scheme,
    fields: Vec<Type>,
    /// Whether matching it tells nothing about types.
    is_plain: bool,
    /// Whether it is the only one of its type.
    is_alone: bool,
}

impl Constructor {
    /// Whether a last field holds the dictionaries of its context.
    fn has_dictionaries(&self) -> bool {
        self.variant.strict.len() > self.fields.len()
    }
}

#[derive(Debug)]
struct Synonym {
    params: Vec<Variable>,
    meaning: Type,
}

#[derive(Debug)]
struct Class {
    params: Vec<Variable>,
    superclasses: Vec<Type>,
    methods: Vec<Method>,
    /// One for each field of a dictionary: the superclasses, and then the methods.
    selectors: Vec<GlobalId>,
    /// None if there is just one field, which then is the dictionary.
    constructor: Option<ConId>,
    /// In each, the parameters at the first positions determine those at the second.
    dependencies: Vec<[Vec<usize>; 2]>,
}

#[derive(Debug)]
struct Method {
    name: Rc<str>,
    /// With the parameters of the class free in it.
    ty: Type,
    default: Option<GlobalId>,
}

#[derive(Clone, Debug)]
enum Typing {
    Known(Type),
    /// A signature of the library that nothing has needed yet.
    Written(Rc<Home>, TypeText),
    /// A label that is no function, and why.
    Unusable(&'static str),
}

/// How to define a global, once a program reaches it.
#[derive(Clone, Debug)]
pub struct Job {
    pub home: Rc<Home>,
    work: Work,
}

#[derive(Clone, Debug)]
enum Work {
    Function {
        extent: Span,
        inlining: Inlining,
    },
    /// It is this untyped function.
    Alias(GlobalId),
    /// The default of a method, by its position.
    Default {
        class: TypeName,
        method: usize,
        extent: Span,
    },
    Selector {
        class: TypeName,
        field: usize,
    },
    /// With where its methods are written, if any are.
    Instance(InstanceId, Option<Span>),
    /// The dictionary of `Typeable` for a name.
    Representation(TypeName),
}

/// All that is known of the types of what has been loaded.
#[derive(Debug)]
pub struct Types {
    store: Store,
    names: Vec<Named>,
    tuples: HashMap<usize, TypeName>,
    constructors: HashMap<(ConId, Option<TypeName>), Rc<Constructor>>,
    values: HashMap<GlobalId, Typing>,
    instances: Instances,
    representations: HashMap<TypeName, GlobalId>,
    pub jobs: HashMap<GlobalId, Job>,
    /// `Lsm.Builtin`, which has all that the checker refers to by name. It is loaded before any expression is checked.
    pub builtin: Option<Rc<Home>>,
}

impl Job {
    pub fn function(home: &Rc<Home>, extent: Span, inlining: Inlining) -> Job {
        Job { home: home.clone(), work: Work::Function { extent, inlining } }
    }

    /// Where its function is written and whether that is inlined, if there is nothing to check.
    pub fn untyped(&self) -> Option<(Span, Inlining)> {
        let Work::Function { extent, inlining } = self.work else { return None };
        (!self.home.file.is_typed()).then_some((extent, inlining))
    }
}

impl Types {
    /// Adds the names of the built-in types to `builtins`.
    pub fn new(builtins: &mut Namespace) -> Types {
        let (store, names, tuples, constructors, values, instances, representations, jobs, builtin) =
            Default::default();
        let mut types = Types { store, names, tuples, constructors, values, instances, representations, jobs, builtin };
        // In the order of the constants of `Type`.
        for (name, key) in [("->", "->"), ("[]", "[]"), ("*", "*"), ("Constraint", "Kind'Constraint"), ("~", "~")] {
            let (id, members) =
                (types.add_name(name, Type::STAR, true), builtins.types.get(key).map(|it| it.members.clone()));
            let fixity = Fixity { associativity: Associativity::Neither, precedence: 4 };
            builtins
                .types
                .insert(key.into(), TypeEntity { members: members.unwrap_or_default(), id: Some(id), fixity });
        }
        let store = &mut types.store;
        let (variable, any) = store.variable("a".into(), Type::STAR, store::Level::TOP);
        let scheme = |body| Scheme { variables: vec![variable], context: Vec::new(), body, is_explicit: false };
        let (relation, list) = (store.function(&[any, any], Type::CONSTRAINT), store.apply(Type::LIST, [any]));
        types.names[Type::EQUAL.index()].kind = store.forall(scheme(relation));
        types.names[Type::ARROW.index()].kind = store.function(&[Type::STAR; 2], Type::STAR);
        types.names[Type::LIST.index()].kind = store.function(&[Type::STAR], Type::STAR);
        let (variant, fields) = (Variant::lazy(ConId::CONS, 2), vec![any, list]);
        let cons =
            Constructor { variant, precedence: 5, scheme: scheme(list), fields, is_plain: true, is_alone: false };
        types.constructors.insert(cons.variant.key(), Rc::new(cons));
        types
    }

    pub fn next_name(&self) -> TypeName {
        TypeName(self.names.len() as u32)
    }

    fn add_name(&mut self, name: &str, kind: Type, is_library: bool) -> TypeName {
        let id = self.next_name();
        let ty = self.store.add(Node::Name(id));
        self.names.push(Named { name: name.into(), ty, kind, is_library, definition: Definition::Opaque });
        id
    }

    fn tuple_constructor(&mut self, size: usize) -> TypeName {
        if let Some(&known) = self.tuples.get(&size) {
            return known;
        }
        let kind = self.store.function(&vec![Type::STAR; size], Type::STAR);
        let name = self.add_name(&format!("({})", ",".repeat(size.saturating_sub(1))), kind, true);
        self.tuples.insert(size, name);
        name
    }

    fn tuple(&mut self, components: &[Type]) -> Type {
        let name = self.tuple_constructor(components.len());
        self.store.apply(self.names[name.index()].ty, components.iter().copied())
    }

    /// Its components, if it is a tuple.
    fn components(&mut self, ty: Type) -> Option<Vec<Type>> {
        let (head, args) = self.store.spine(ty);
        (head == Node::Name(*self.tuples.get(&args.len())?)).then_some(args)
    }

    fn class(&self, name: TypeName) -> Option<Rc<Class>> {
        if let Definition::Class(class) = &self.names[name.index()].definition { Some(class.clone()) } else { None }
    }

    fn data(&self, name: TypeName) -> Option<Rc<Data>> {
        if let Definition::Data(data) = &self.names[name.index()].definition { Some(data.clone()) } else { None }
    }

    /// None for one that is untyped.
    fn constructor_of(&self, entity: &Entity) -> Option<Rc<Constructor>> {
        let Meaning::Constructor(variants) = &entity.meaning else { return None };
        self.constructors.get(&variants[0].key()).cloned()
    }

    /// The class of a constraint, and its arguments.
    fn class_of(&mut self, constraint: Type) -> Option<(TypeName, Rc<Class>, Vec<Type>)> {
        let (Node::Name(name), args) = self.store.spine(constraint) else { return None };
        Some((name, self.class(name)?, args))
    }

    /// Its name, if it is the library's, and else nothing.
    fn standard_name(&self, name: TypeName) -> &str {
        let named = &self.names[name.index()];
        if named.is_library { &named.name } else { "" }
    }

    fn builtin_scope(&self) -> &Scope {
        &self.builtin.as_ref().expect("it is loaded before any expression is checked").scope
    }

    fn builtin_type(&self, text: &str) -> Type {
        let found = self.builtin_scope().resolve_type(Name { text, span: Span::default() });
        self.names[found.expect("Lsm.Builtin has it in scope").0.index()].ty
    }

    fn builtin_global(&self, name: &str) -> GlobalId {
        self.builtin_scope().global(name).expect("Lsm.Builtin has it in scope")
    }

    /// None for a global that is untyped, or has no type to give.
    fn type_of(&mut self, global: GlobalId) -> Result<Option<Type>> {
        Ok(match self.values.get(&global).cloned() {
            Some(Typing::Known(ty)) => Some(ty),
            Some(Typing::Written(home, text)) => {
                let ty = Reader::new(self, &home, &mut Vec::new()).signature(text)?;
                self.values.insert(global, Typing::Known(ty));
                Some(ty)
            }
            Some(Typing::Unusable(_)) | None => None,
        })
    }

    /// Whether a global takes or gives a function of dictionaries, which untyped code cannot supply.
    pub fn is_overloaded(&mut self, global: GlobalId) -> bool {
        let Ok(Some(mut ty)) = self.type_of(global) else { return false };
        let mut pending = Vec::new();
        loop {
            match (self.store.scheme(ty), self.store.as_function(ty)) {
                (Some(scheme), _) if !scheme.context.is_empty() => return true,
                (Some(scheme), _) => pending.push(scheme.body),
                (_, Some((param, result))) => pending.extend([param, result]),
                _ => {}
            }
            let Some(next) = pending.pop() else { return false };
            ty = next;
        }
    }

    pub fn instance_count(&self) -> usize {
        self.instances.count()
    }

    /// Forgets the instances of a module that did not load.
    pub fn keep_instances(&mut self, count: usize) {
        self.instances.truncate(count);
        self.store.has_overflowed = false;
    }

    /// Takes the job that defines a global, if it is still to be done.
    pub fn take_job(&mut self, global: GlobalId, core: &super::core::Core) -> Option<Job> {
        let job = self.jobs.remove(&global)?;
        Some(if let Work::Instance(id, None) = job.work { self.write_methods(id, core).unwrap_or(job) } else { job })
    }
}
