//! Lowers a module's own declarations, and brings them into its scope.

use super::Lowerer;
use super::bindings::Member;
use super::names::check_binders;
use crate::lang::constructors::Declaration;
use crate::lang::core::{Constructor, Expr, ExprId, GlobalId, SITE_PARAMETER, TypeId};
use crate::lang::scope::{Entity, Meaning, Namespace, Opening, Variant};
use crate::lang::source::Result;
use crate::lang::syntax::ast::{Bindings, DataDeclaration, Module, Name, Node};
use hashbrown::HashSet;
use std::rc::Rc;

/// Names with the constructors that they stand for or select from, in order of declaration.
#[derive(Default)]
struct Variants<'a> {
    entries: Vec<(Name<'a>, Vec<Variant>)>,
    positions: hashbrown::HashMap<&'a str, usize>,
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

impl<'a> Lowerer<'a, '_> {
    /// Lowers everything but imports and exports, and gives the names that the module defines.
    pub fn declarations(&mut self, module: &'a Module<'a>) -> Result<Rc<Namespace>> {
        let mut names = Namespace::default();
        let labels = self.declare_types(module, &mut names)?;

        // Pattern bindings need the module's constructors in order to tell which variables they bind.
        let imported = self.module.scope.clone();
        self.module.scope.push(vec![Opening::whole(&self.module.name, Rc::new(names.clone()))]);
        let members = self.members(&module.values, &labels)?;
        let globals = self.declare_values(&module.values, &members, &mut names);
        let names = Rc::new(names);
        self.module.scope = imported;
        self.module.scope.push(vec![Opening::whole(&self.module.name, names.clone())]);

        let mut parts = Vec::new();
        for (member, &global) in members.iter().zip(&globals) {
            let meaning = names.entities.get(member.name.text).map(|entity| &entity.meaning);
            let takes_site = matches!(meaning, Some(Meaning::Value { takes_site: true, .. }));
            self.site = takes_site.then(|| self.draft.fresh_local(SITE_PARAMETER));
            let body = self.member_value(member, &mut parts, |whole| Expr::Global(globals[whole]))?;
            let body = self.abstract_site(member.name, body);
            self.define(global, body, self.module.is_library && module.pragmas.inline.contains(&member.name.text));
        }
        module.rules.iter().try_for_each(|rule| self.rule(rule))?;
        Ok(names)
    }

    /// Defines a global, in no scope, as this expression.
    pub fn anonymous(&mut self, name: &str, node: Node<'a>) -> Result<GlobalId> {
        let body = self.with_owner(name, |this| this.expression(node))?;
        let global = self.declare_global(name, node.span);
        self.define(global, body, false);
        Ok(global)
    }

    /// Makes the hidden parameter, if there is one, the first of a definition.
    fn abstract_site(&mut self, name: Name, body: ExprId) -> ExprId {
        let Some(site) = self.site.take() else { return body };
        if let Expr::Lam { params, .. } = &mut self.draft.exprs[body.index()].0 {
            params.insert(0, site);
            return body;
        }
        self.with_owner(name.text, |this| this.lambda(vec![site], body, name.span))
    }

    fn declare_values(&mut self, group: &Bindings, members: &[Member], names: &mut Namespace) -> Vec<GlobalId> {
        let is_library = self.module.is_library;
        let with_site = group.signatures.iter().filter(|signature| is_library && signature.has_call_stack);
        let with_site: HashSet<_> = with_site.map(|signature| signature.name.text).collect();
        let declare = |member: &Member| {
            let Name { text, span } = member.name;
            if member.is_hidden() {
                return self.declare_global("pattern", span);
            }
            let global = self.declare_global(text, span);
            let meaning = Meaning::Value { global, takes_site: with_site.contains(text), is_library };
            names.entities.insert(text.into(), Entity { meaning, fixity: group.fixity(text) });
            global
        };
        members.iter().map(declare).collect()
    }

    /// Declares the constructors and defines the selectors. Gives the record labels.
    fn declare_types(&mut self, module: &'a Module<'a>, names: &mut Namespace) -> Result<Vec<Name<'a>>> {
        let (mut constructors, mut labels) = (Variants::default(), Variants::default());
        let first = TypeId(self.core.types.len() as u32);
        for data in &module.types {
            let variants = self.declare_type(data, &module.values, first)?;
            let mut members = Vec::new();
            for (declared, variant) in data.constructors.iter().zip(&variants) {
                constructors.add(declared.name, variant);
                declared.labels.iter().for_each(|&label| labels.add(label, variant));
                members.extend([&declared.name].into_iter().chain(&declared.labels).map(|name| Rc::from(name.text)));
            }
            names.types.insert(data.name.text.into(), members.into());
        }
        let mut add = |name: Name, meaning| {
            names.entities.insert(name.text.into(), Entity { meaning, fixity: module.values.fixity(name.text) });
        };
        for (name, variants) in constructors.entries {
            add(name, Meaning::Constructor(variants.into()));
        }
        for (label, owners) in &labels.entries {
            let (global, body) = (self.declare_global(label.text, label.span), self.selector(*label, owners));
            self.define(global, body, true);
            add(*label, Meaning::Label(global, owners[..].into()));
        }
        Ok(labels.entries.into_iter().map(|(label, _)| label).collect())
    }

    fn declare_type(
        &mut self,
        data: &DataDeclaration,
        fixities: &Bindings,
        first_of_module: TypeId,
    ) -> Result<Vec<Variant>> {
        check_binders(data.constructors.iter().map(|declared| declared.name), "is declared twice in one type")?;
        let mut constructors = Vec::new();
        for declared in &data.constructors {
            check_binders(declared.labels.iter().copied(), "is declared twice in one constructor")?;
            let name = declared.name.text;
            let constructor = Constructor {
                name: name.into(),
                arity: declared.strict.len(),
                labels: declared.labels.iter().map(|label| label.text.into()).collect(),
                infix: declared.is_infix.then(|| fixities.fixity(name).precedence),
                types: Vec::new(),
            };
            constructors.push((constructor, self.module.scope.imported_constructor(name)));
        }
        let (name, module, span) = (data.name.text.into(), self.module.name.clone(), data.name.span);
        let ids =
            self.constructors.declare(self.core, Declaration { name, module, span, constructors, first_of_module });
        let variants = data.constructors.iter().zip(ids).map(|(declared, id)| {
            // With a strict field and lazy matching, a `newtype` is exactly as defined as what it wraps.
            let strict = declared.strict.iter().map(|strict| strict | data.is_newtype).collect();
            Variant { id, strict, is_newtype: data.is_newtype }
        });
        Ok(variants.collect())
    }
}
