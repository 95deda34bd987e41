//! What names mean at the top level of a module, and how imports and exports carry them.

use super::classes;
use crate::lang::core::{ConId, GlobalId, index_type};
use crate::lang::source::{Diagnostic, Dialect, Result};
use crate::lang::syntax::ast::{self, Fixity, Form, Item, Name, Node, Trees, split_qualifier};
use crate::lang::syntax::extensions::Extensions;
use crate::lang::wording::nearest;
use hashbrown::HashMap;
use std::path::Path;
use std::rc::Rc;

index_type!(/** A type, synonym or class of Haskell. */ TypeName);

/// A constructor as one declaration gives it.
#[derive(Clone, Debug)]
pub(in crate::lang) struct Variant {
    pub id: ConId,
    /// For each field, whether it is strict.
    pub strict: Rc<[bool]>,
    pub is_newtype: bool,
    /// Its type, if that is Haskell's. Two of the library may share a constructor, as their untyped twins do.
    pub owner: Option<TypeName>,
}

#[derive(Clone, Debug)]
pub(in crate::lang) enum Meaning {
    Value {
        global: GlobalId,
        takes_site: bool,
        is_library: bool,
    },
    /// A record label: its selector, and the constructors that have it.
    Label(GlobalId, Rc<[Variant]>),
    /// Several if a module declares the name with different fields.
    Constructor(Rc<[Variant]>),
    /// A pattern synonym of the library.
    Synonym {
        build: GlobalId,
        view: GlobalId,
    },
}

#[derive(Clone, Debug)]
pub(in crate::lang) struct TypeEntity {
    /// Its constructors and labels, or its methods.
    pub members: Rc<[Rc<str>]>,
    /// None if it was declared untyped.
    pub id: Option<TypeName>,
    pub fixity: Fixity,
}

#[derive(Clone, Debug)]
pub(in crate::lang) struct Entity {
    pub meaning: Meaning,
    pub fixity: Fixity,
}

impl Entity {
    pub fn global(&self) -> Option<GlobalId> {
        match self.meaning {
            Meaning::Value { global, .. } | Meaning::Label(global, _) => Some(global),
            Meaning::Synonym { build, .. } => Some(build),
            Meaning::Constructor(_) => None,
        }
    }

    fn constructor(&self) -> Option<ConId> {
        match &self.meaning {
            Meaning::Constructor(variants) => variants.last().map(|variant| variant.id),
            _ => None,
        }
    }

    fn is_same(&self, other: &Entity) -> bool {
        self.global() == other.global() && self.constructor() == other.constructor()
    }
}

/// Unqualified names: those that a module defines or exports, or that an import brings.
#[derive(Clone, Debug, Default)]
pub(in crate::lang) struct Namespace {
    pub entities: HashMap<Rc<str>, Entity>,
    pub types: HashMap<Rc<str>, TypeEntity>,
}

impl Namespace {
    fn copy_entity(&mut self, from: &Namespace, name: &str) -> bool {
        let found = from.entities.get_key_value(name);
        self.entities.extend(found.map(|(name, entity)| (name.clone(), entity.clone())));
        found.is_some()
    }

    /// The constructors and labels of a type, or else the methods of a standard class.
    fn members(&self, name: &str) -> Vec<&str> {
        match self.types.get(name) {
            Some(entity) => entity.members.iter().map(|member| &**member).collect(),
            None => classes::methods(name).collect(),
        }
    }

    /// Copies a type or class, with all its members or only those listed.
    fn copy_type(&mut self, from: &Namespace, name: &str, listed: &[Name], all: bool) {
        self.types.extend(from.types.get_key_value(name).map(|(name, members)| (name.clone(), members.clone())));
        for member in from.members(name) {
            if all || listed.iter().any(|name| name.text == member) {
                self.copy_entity(from, member);
            }
        }
    }

    fn copy_all(&mut self, from: &Namespace) {
        self.entities.extend(from.entities.iter().map(|(name, entity)| (name.clone(), entity.clone())));
        self.types.extend(from.types.iter().map(|(name, members)| (name.clone(), members.clone())));
    }
}

/// A namespace, and how it may be referred to.
#[derive(Clone, Debug)]
pub(in crate::lang) struct Opening {
    pub qualifier: Rc<str>,
    pub qualified_only: bool,
    pub names: Rc<Namespace>,
}

impl Opening {
    pub fn whole(qualifier: &str, names: Rc<Namespace>) -> Opening {
        Opening { qualifier: qualifier.into(), qualified_only: false, names }
    }

    /// What an import takes of a module's exports.
    pub fn import(import: &ast::Import, exports: Rc<Namespace>, dialect: Dialect) -> Result<Opening> {
        let names = match &import.items {
            None => exports,
            Some(items) if import.hiding => Rc::new(hide(&exports, items)),
            Some(items) => Rc::new(select(import.module, &exports, items, dialect)?),
        };
        let qualifier = import.alias.unwrap_or(import.module).text.into();
        Ok(Opening { qualifier, qualified_only: import.qualified, names })
    }

    fn answers_to(&self, qualifier: Option<&str>) -> bool {
        qualifier.map_or(!self.qualified_only, |qualifier| qualifier == &*self.qualifier)
    }
}

fn hide(exports: &Namespace, items: &[Item]) -> Namespace {
    let mut kept = exports.clone();
    for item in items {
        let (Item::Value(name) | Item::Type { name, .. } | Item::Module(name)) = item;
        kept.entities.remove(name.text);
        if let Item::Type { members, all, .. } = item {
            if exports.types.get(name.text).is_some_and(|it| it.id.is_some()) {
                kept.types.remove(name.text);
            }
            let declared = if *all { exports.members(name.text) } else { Vec::new() };
            for member in declared.into_iter().chain(members.iter().map(|member| member.text)) {
                kept.entities.remove(member);
            }
        }
    }
    kept
}

fn select(module: Name, exports: &Namespace, items: &[Item], dialect: Dialect) -> Result<Namespace> {
    let mut selected = Namespace::default();
    for item in items {
        match item {
            Item::Value(name) if selected.copy_entity(exports, name.text) => {}
            Item::Type { name, members, all }
                if dialect == Dialect::Untyped || exports.types.contains_key(name.text) =>
            {
                selected.copy_type(exports, name.text, members, *all);
                for member in members {
                    selected.copy_entity(exports, member.text);
                }
            }
            Item::Value(name) | Item::Module(name) | Item::Type { name, .. } => {
                let message = format!("module `{}` does not export `{}`", module.text, name.text);
                let near = nearest(name.text, exports.entities.keys().chain(exports.types.keys()).map(|name| &**name));
                return Err(
                    Diagnostic::at(name.span, message).with_notes(near.map(|near| format!("did you mean `{near}`?")))
                );
            }
        }
    }
    Ok(selected)
}

enum Lookup<'s, T> {
    Found(&'s T),
    /// The qualifiers of two imports that disagree.
    Ambiguous(&'s str, &'s str),
    Missing,
}

impl<'s, T> Lookup<'s, T> {
    fn or_error(self, name: Name, unknown: impl FnOnce() -> Diagnostic) -> Result<&'s T> {
        match self {
            Lookup::Found(found) => Ok(found),
            Lookup::Ambiguous(first, second) => {
                let message = format!("`{}` is ambiguous: both `{first}` and `{second}` export it", name.text);
                Err(Diagnostic::at(name.span, message).with_note("qualify the name, or hide it in one import"))
            }
            Lookup::Missing => Err(unknown()),
        }
    }
}

/// What is visible at the top level of a module. Cheap to clone.
#[derive(Clone, Debug)]
pub struct Scope {
    builtins: Rc<Namespace>,
    /// Each layer shadows those before it. Within a layer, two meanings of one name are ambiguous.
    layers: Vec<Rc<[Opening]>>,
    /// Where further imports are looked for.
    pub(in crate::lang) directory: Rc<Path>,
    /// How further text is read.
    pub(in crate::lang) dialect: Dialect,
    pub(in crate::lang) extensions: Extensions,
}

impl Scope {
    pub(in crate::lang) fn new(builtins: Rc<Namespace>, dialect: Dialect) -> Scope {
        Scope {
            builtins,
            layers: Vec::new(),
            directory: Path::new("").into(),
            dialect,
            extensions: Extensions::default(),
        }
    }

    pub fn is_typed(&self) -> bool {
        self.dialect == Dialect::Typed
    }

    pub(in crate::lang) fn push(&mut self, layer: Vec<Opening>) {
        if !layer.is_empty() {
            self.layers.push(layer.into());
        }
    }

    /// Oldest first.
    fn openings(&self) -> impl DoubleEndedIterator<Item = &Opening> {
        self.layers.iter().flat_map(|layer| layer.iter())
    }

    fn find<T>(
        &self,
        name: &str,
        table: fn(&Namespace) -> &HashMap<Rc<str>, T>,
        is_same: fn(&T, &T) -> bool,
    ) -> Lookup<'_, T> {
        let (qualifier, base) = split_qualifier(name);
        for layer in self.layers.iter().rev() {
            let mut found = layer
                .iter()
                .filter(|opening| opening.answers_to(qualifier))
                .filter_map(|opening| Some((&*opening.qualifier, table(&opening.names).get(base)?)));
            if let Some((source, entity)) = found.next() {
                return match found.find(|(_, other)| !is_same(entity, other)) {
                    Some((other_source, _)) => Lookup::Ambiguous(source, other_source),
                    None => Lookup::Found(entity),
                };
            }
        }
        table(&self.builtins).get(base).map_or(Lookup::Missing, Lookup::Found)
    }

    fn lookup(&self, name: &str) -> Lookup<'_, Entity> {
        self.find(name, |names| &names.entities, Entity::is_same)
    }

    pub(in crate::lang) fn entity(&self, name: &str) -> Option<&Entity> {
        if let Lookup::Found(entity) = self.lookup(name) { Some(entity) } else { None }
    }

    /// `locals` are the other names that a misspelt one may be.
    pub(in crate::lang) fn resolve<'l>(
        &self,
        name: Name,
        locals: impl IntoIterator<Item = &'l str>,
    ) -> Result<&Entity> {
        self.lookup(name.text).or_error(name, || self.unknown(name, locals))
    }

    fn lookup_type(&self, name: &str) -> Lookup<'_, TypeEntity> {
        self.find(name, |names| &names.types, |a, b| a.id == b.id)
    }

    pub(in crate::lang) fn type_entity(&self, name: &str) -> Option<&TypeEntity> {
        if let Lookup::Found(entity) = self.lookup_type(name) { Some(entity) } else { None }
    }

    pub(in crate::lang) fn resolve_type(&self, name: Name) -> Result<(TypeName, Fixity)> {
        let known = || self.openings().flat_map(|opening| opening.names.types.keys()).map(|it| it.to_string());
        let unknown = || self.missing("type or class", name, known().collect());
        let entity = self.lookup_type(name.text).or_error(name, unknown)?;
        Ok((entity.id.ok_or_else(unknown)?, entity.fixity))
    }

    pub(in crate::lang) fn unknown<'l>(&self, name: Name, locals: impl IntoIterator<Item = &'l str>) -> Diagnostic {
        let kind = if name.is_constructor() { "constructor" } else { "name" };
        self.missing(kind, name, locals.into_iter().map(String::from).chain(self.names()).collect())
    }

    fn missing(&self, kind: &str, name: Name, known: Vec<String>) -> Diagnostic {
        let note = match split_qualifier(name.text).0.filter(|qualifier| !self.has_qualifier(qualifier)) {
            Some(qualifier) => Some(format!("no module is imported as `{qualifier}`")),
            None => nearest(name.text, known.iter().map(String::as_str)).map(|near| format!("did you mean `{near}`?")),
        };
        let error = Diagnostic::at(name.span, format!("unknown {kind} `{}`", name.text)).with_notes(note);
        Diagnostic { missing: Some(name.unqualified().into()), ..error }
    }

    /// The functions that build and view a pattern synonym, if the name is one.
    pub(in crate::lang) fn synonym(&self, name: &str) -> Option<[GlobalId; 2]> {
        if let Meaning::Synonym { build, view } = self.entity(name)?.meaning { Some([build, view]) } else { None }
    }

    /// What a pattern stands for, if its head is a synonym.
    pub(in crate::lang) fn viewed<'a>(&self, pattern: Node<'a>, trees: &'a Trees<'a>) -> Option<Node<'a>> {
        let (head, args) =
            if let Form::Apply(head, args) = &pattern.form { (*head, &args[..]) } else { (pattern, &[][..]) };
        let Form::Constructor(name) = head.form else { return None };
        Some(trees.view(self.synonym(name.text)?[1], args, pattern.span))
    }

    /// The definition that a name, which may be qualified, refers to. That of a library function with
    /// `HasCallStack` takes a site first.
    pub fn global(&self, name: &str) -> Option<GlobalId> {
        self.entity(name)?.global()
    }

    /// The newest constructor of this name.
    pub fn constructor(&self, name: &str) -> Option<ConId> {
        self.entity(name)?.constructor()
    }

    /// The constructor that an import gives this name. The built-in ones, which are never out of scope, count only
    /// as the Prelude's.
    pub(in crate::lang) fn imported_constructor(&self, name: &str) -> Option<ConId> {
        let mut unqualified = self.openings().rev().filter(|opening| opening.answers_to(None));
        unqualified.find_map(|opening| opening.names.entities.get(name))?.constructor()
    }

    /// Every visible name, sorted, with a qualifier where it needs one.
    pub fn names(&self) -> Vec<String> {
        let mut names: Vec<String> = self.builtins.entities.keys().map(|name| name.to_string()).collect();
        for opening in self.openings() {
            let prefix = if opening.qualified_only { format!("{}.", opening.qualifier) } else { String::new() };
            names.extend(opening.names.entities.keys().map(|name| format!("{prefix}{name}")));
        }
        names.sort();
        names.dedup();
        names
    }

    pub(in crate::lang) fn has_qualifier(&self, qualifier: &str) -> bool {
        self.openings().any(|opening| &*opening.qualifier == qualifier)
    }

    /// What an export list names.
    pub(in crate::lang) fn export(&self, items: &[Item]) -> Result<Namespace> {
        let mut exports = Namespace::default();
        for item in items {
            match item {
                Item::Value(name) => {
                    let entity = self.entity(name.text).ok_or_else(|| {
                        Diagnostic::at(name.span, format!("`{}` is exported, but is undefined or ambiguous", name.text))
                    })?;
                    exports.entities.insert(split_qualifier(name.text).1.into(), entity.clone());
                }
                Item::Type { name, members, all } => {
                    let (qualifier, base) = split_qualifier(name.text);
                    let opened = || self.openings().filter(|it| it.answers_to(qualifier)).map(|it| &it.names);
                    let is_builtin = !opened().any(|names| names.types.contains_key(base));
                    if self.is_typed() {
                        self.resolve_type(*name)?;
                    }
                    for names in opened().chain(is_builtin.then_some(&self.builtins)) {
                        exports.copy_type(names, base, members, *all);
                    }
                    let listed = members.iter().filter_map(|name| Some((name.unqualified(), self.entity(name.text)?)));
                    exports.entities.extend(listed.map(|(name, entity)| (name.into(), entity.clone())));
                }
                Item::Module(name) if self.has_qualifier(name.text) => {
                    let named = |opening: &&Opening| !opening.qualified_only && &*opening.qualifier == name.text;
                    self.openings().filter(named).for_each(|opening| exports.copy_all(&opening.names));
                }
                Item::Module(name) => {
                    return Err(Diagnostic::at(name.span, format!("`{}` is exported, but not imported", name.text)));
                }
            }
        }
        Ok(exports)
    }
}
