//! Gives each top-level name of a module its global, constructor or type.

use super::check_binders;
use super::constructors::{Constructors, Declaration};
use super::mentions::Surroundings;
use super::scope::{Entity, Meaning, Namespace, Opening, Scope, TypeEntity, TypeName, Variant};
use crate::lang::core::{Constructor, Core, GlobalId, TypeId};
use crate::lang::library;
use crate::lang::source::{Diagnostic, Result, SourceFile};
use crate::lang::syntax::ast::{DataDeclaration, Module, Name, Trees};
use hashbrown::{HashMap, HashSet};
use std::rc::Rc;

/// The label of the last field of a constructor with a context, which holds its dictionaries.
pub const CONTEXT_LABEL: &str = "context''";

/// Names with the constructors that they stand for or select from, in order of declaration.
#[derive(Default)]
struct Variants<'a> {
    entries: Vec<(Name<'a>, Vec<Variant>)>,
    positions: HashMap<&'a str, usize>,
}

impl<'a> Variants<'a> {
    /// Two declarations of one constructor are as lazy as either.
    fn add(&mut self, name: Name<'a>, new: &Variant) {
        let position = *self.positions.entry(name.text).or_insert_with(|| {
            self.entries.push((name, Vec::new()));
            self.entries.len() - 1
        });
        let variants = &mut self.entries[position].1;
        match variants.iter_mut().find(|old| old.id == new.id) {
            Some(old) => {
                old.strict = old.strict.iter().zip(new.strict.iter()).map(|(old, new)| old & new).collect();
                old.is_newtype &= new.is_newtype;
            }
            None => variants.push(new.clone()),
        }
    }
}

/// What a module defines.
#[derive(Default)]
pub struct Declared<'a> {
    pub names: Namespace,
    pub labels: Vec<Name<'a>>,
    /// For each `data` declaration, its constructors.
    pub variants: Vec<Vec<Variant>>,
    /// In the typed library, each signature with no definition, and the untyped function that it gives a type.
    pub aliases: Vec<(GlobalId, GlobalId)>,
}

pub struct Declarer<'a, 'p> {
    pub core: &'p mut Core,
    pub constructors: &'p mut Constructors,
    pub trees: &'a Trees<'a>,
    pub module: &'a Module<'a>,
    pub name: Rc<str>,
    pub file: &'a SourceFile,
    pub imported: &'p Scope,
    /// The first of those that the module's types, synonyms and classes take, in that order.
    pub next_type: TypeName,
}

impl<'a> Declarer<'a, '_> {
    pub fn declare(mut self) -> Result<Declared<'a>> {
        let mut declared = Declared::default();
        self.declare_types(&mut declared)?;
        let methods = if self.file.is_typed() { self.declare_classes(&mut declared.names)? } else { Vec::new() };

        // A pattern binding needs the module's constructors in order to tell which variables it binds.
        let (mut scope, values) = (self.imported.clone(), &self.module.body.values);
        scope.push(vec![Opening::whole(&self.name, Rc::new(declared.names.clone()))]);
        let around = Surroundings { trees: self.trees, core: self.core, scope: &scope };
        let variables = Vec::from_iter(values.bindings.iter().flat_map(|binding| around.variables(binding)));
        check_binders(declared.labels.iter().chain(&methods).chain(&variables).copied(), "is defined more than once")?;
        let with_site = values.signatures.iter().filter(|signature| self.file.is_library && signature.has_call_stack);
        let with_site: HashSet<_> = with_site.map(|signature| signature.name.text).collect();
        for name in variables {
            self.declare_value(name, with_site.contains(name.text), &mut declared.names);
        }
        if self.file.is_library && self.file.is_typed() {
            self.declare_aliases(&mut declared);
        }
        self.declare_patterns(&mut declared.names)?;
        Ok(declared)
    }

    fn add(&self, name: Name, meaning: Meaning, names: &mut Namespace) {
        names.entities.insert(name.text.into(), Entity { meaning, fixity: self.module.body.values.fixity(name.text) });
    }

    fn declare_value(&mut self, name: Name, takes_site: bool, names: &mut Namespace) -> GlobalId {
        let global = self.core.declare_global(name.text, &self.name, name.span);
        self.add(name, Meaning::Value { global, takes_site, is_library: self.file.is_library }, names);
        global
    }

    fn declare_aliases(&mut self, declared: &mut Declared) {
        for signature in &self.module.body.values.signatures {
            if !declared.names.entities.contains_key(signature.name.text)
                && let Some(original) = self.imported.entity(&format!("{}.{}", library::UNTYPED, signature.name.text))
                && let Meaning::Value { global, takes_site, .. } = original.meaning
            {
                declared.aliases.push((self.declare_value(signature.name, takes_site, &mut declared.names), global));
                declared.names.entities.entry_ref(signature.name.text).and_modify(|it| it.fixity = original.fixity);
            }
        }
    }

    fn declare_patterns(&mut self, names: &mut Namespace) -> Result<()> {
        for pattern in &self.module.patterns {
            let [build, view] = pattern.functions.map(|name| names.entities.get(name.text).and_then(Entity::global));
            if let Some(owner) = self.imported.type_entity(pattern.owner.text) {
                names.types.entry(pattern.owner.text.into()).or_insert_with(|| owner.clone());
            }
            let found = build.zip(view).zip(names.types.get_mut(pattern.owner.text));
            let ((build, view), owner) =
                found.ok_or_else(|| Diagnostic::at(pattern.name.span, "this names something unknown"))?;
            owner.members = owner.members.iter().cloned().chain([pattern.name.text.into()]).collect();
            self.add(pattern.name, Meaning::Synonym { build, view }, names);
        }
        Ok(())
    }

    fn declare_type_name(&mut self, name: Name, members: Vec<Name>, names: &mut Namespace) {
        let (id, fixity) = (self.file.is_typed().then_some(self.next_type), self.module.body.values.fixity(name.text));
        self.next_type.0 += 1;
        names.types.insert(
            name.text.into(),
            TypeEntity { members: members.iter().map(|it| it.text.into()).collect(), id, fixity },
        );
    }

    /// Declares the synonyms too, and gives the methods.
    fn declare_classes(&mut self, names: &mut Namespace) -> Result<Vec<Name<'a>>> {
        let Module { types, synonyms, classes, .. } = self.module;
        let heads = types.iter().map(|it| it.name).chain(synonyms.iter().map(|it| it.name));
        check_binders(heads.chain(classes.iter().map(|it| it.name)), "is declared more than once")?;
        check_binders(types.iter().flat_map(|it| &it.constructors).map(|it| it.name), "is declared more than once")?;
        synonyms.iter().for_each(|synonym| self.declare_type_name(synonym.name, Vec::new(), names));
        let mut all = Vec::new();
        for class in classes {
            let methods = Vec::from_iter(class.body.values.signatures.iter().map(|signature| signature.name));
            for &method in &methods {
                self.declare_value(method, false, names);
            }
            for (name, fixity) in &class.body.values.fixities {
                names.entities.entry_ref(name.text).and_modify(|entity| entity.fixity = *fixity);
            }
            all.extend(&methods);
            self.declare_type_name(class.name, methods, names);
        }
        Ok(all)
    }

    fn declare_types(&mut self, declared: &mut Declared<'a>) -> Result<()> {
        let (mut constructors, mut labels) = (Variants::default(), Variants::default());
        let first = TypeId(self.core.types.len() as u32);
        for data in &self.module.types {
            let (variants, mut members) = (self.declare_type(data, first)?, Vec::new());
            for (written, variant) in data.constructors.iter().zip(&variants) {
                constructors.add(written.name, variant);
                written.labels.iter().for_each(|&label| labels.add(label, variant));
                members.extend([&written.name].into_iter().chain(&written.labels));
            }
            self.declare_type_name(data.name, members, &mut declared.names);
            declared.variants.push(variants);
        }
        for (name, variants) in constructors.entries {
            self.add(name, Meaning::Constructor(variants.into()), &mut declared.names);
        }
        for (label, owners) in labels.entries {
            let global = self.core.declare_global(label.text, &self.name, label.span);
            self.add(label, Meaning::Label(global, owners.into()), &mut declared.names);
            declared.labels.push(label);
        }
        Ok(())
    }

    fn declare_type(&mut self, data: &DataDeclaration, first_of_module: TypeId) -> Result<Vec<Variant>> {
        check_binders(data.constructors.iter().map(|declared| declared.name), "is declared twice in one type")?;
        let (mut constructors, mut strictness, is_typed) = (Vec::new(), Vec::new(), self.file.is_typed());
        for declared in &data.constructors {
            check_binders(declared.labels.iter().copied(), "is declared twice in one constructor")?;
            let (name, has_context) = (declared.name.text, is_typed && declared.prefix.has_context);
            // With a strict field and lazy matching, a `newtype` is exactly as defined as what it wraps.
            let strict = declared.fields.iter().map(|field| field.is_strict | data.is_newtype);
            let strict = Rc::<[bool]>::from_iter(strict.chain(has_context.then_some(false)));
            let context = (has_context && !declared.labels.is_empty()).then_some(CONTEXT_LABEL);
            // In the syntax of a GADT, only a declared fixity tells.
            let has_fixity = || self.module.body.values.fixities.iter().any(|it| it.0.text == name);
            let is_operator = name.starts_with(':') && declared.fields.len() == 2 && declared.labels.is_empty();
            let is_infix = declared.is_infix || is_typed && declared.result.is_some() && is_operator && has_fixity();
            let constructor = Constructor {
                name: name.into(),
                arity: strict.len(),
                labels: declared.labels.iter().map(|label| label.text).chain(context).map(Rc::from).collect(),
                infix: is_infix.then(|| self.module.body.values.fixity(name).precedence),
                types: Vec::new(),
                // Untyped, every exception is a `SomeException` with nothing around it.
                is_erased: if is_typed { data.is_newtype } else { self.file.is_library && name == "SomeException" },
            };
            constructors.push((constructor, self.imported.imported_constructor(name)));
            strictness.push(strict);
        }
        let (name, module, span, is_library) =
            (data.name.text.into(), self.name.clone(), data.name.span, self.file.is_library);
        let declaration = Declaration { name, module, span, constructors, first_of_module, is_typed, is_library };
        let ids = self.constructors.declare(self.core, declaration).into_iter().zip(strictness);
        Ok(ids
            .map(|(id, strict)| Variant {
                id,
                strict,
                is_newtype: data.is_newtype,
                owner: is_typed.then_some(self.next_type),
            })
            .collect())
    }
}
