//! Local variables in scope, and the uses of every kind of name.

use super::Lowerer;
use crate::lang::core::{Expr, ExprId, Exprs, Literal, LocalId, Span};
use crate::lang::names::CALL_SITE;
use crate::lang::names::fixity::group_operators;
use crate::lang::names::scope::{Entity, Meaning, Variant};
use crate::lang::source::{Diagnostic, Result};
use crate::lang::syntax::ast::{Fixity, Name, Node, Term};
use crate::lang::wording::count;
use hashbrown::hash_map::Entry;
use smallvec::smallvec;

#[derive(Clone, Copy)]
pub struct Local {
    pub id: LocalId,
    pub fixity: Fixity,
    /// If a `let` binds it: the index of its group in [`Lowerer::groups`], and its own in the group.
    pub member: Option<(usize, usize)>,
}

/// Which bindings of one `let` mention which.
pub struct Group {
    pub mentions: Vec<Vec<usize>>,
    /// The binding being lowered.
    pub current: Option<usize>,
}

impl<'a, 'p> Lowerer<'a, 'p> {
    pub(super) fn bind(&mut self, name: &'a str, id: LocalId) {
        self.locals.bind(name, Local { id, fixity: Fixity::default(), member: None });
    }

    fn mention(&mut self, name: &str) -> Option<LocalId> {
        let local = self.locals.get(name)?;
        if let Some((group, member)) = local.member
            && let Some(current) = self.groups[group].current
        {
            self.groups[group].mentions[current].push(member);
        }
        Some(local.id)
    }

    /// Forgets afterwards the variables that `lower` binds.
    pub(super) fn scoped<T>(&mut self, lower: impl FnOnce(&mut Self) -> T) -> T {
        let mark = self.locals.mark();
        let result = lower(self);
        self.locals.restore(mark);
        result
    }

    pub(super) fn entity(&self, name: Name<'a>) -> Result<&'p Entity> {
        match self.entities.borrow_mut().entry(name.text) {
            Entry::Occupied(known) => Ok(known.get()),
            Entry::Vacant(new) => Ok(new.insert(self.module.scope.resolve(name, self.locals.names())?)),
        }
    }

    pub(super) fn group_operators(&self, terms: &[Term<'a>]) -> Result<Node<'a>> {
        group_operators(terms, self.trees, |name| match self.locals.get(name.text) {
            Some(local) => Ok(local.fixity),
            None => Ok(self.entity(name)?.fixity),
        })
    }

    pub(super) fn variable(&mut self, name: Name<'a>) -> Result<ExprId> {
        if let Some(local) = self.mention(name.text).or(self.site.filter(|_| name.text == CALL_SITE)) {
            return Ok(self.draft.local(local, name.span));
        }
        self.reference(self.entity(name)?, name)
    }

    fn reference(&mut self, entity: &Entity, name: Name) -> Result<ExprId> {
        let global = entity.global().ok_or_else(|| self.module.scope.unknown(name, []))?;
        if let Some(maker) = self.array_maker(global, name.span) {
            return Ok(maker);
        }
        let function = self.draft.add(Expr::Global(global), name.span);
        if !matches!(entity.meaning, Meaning::Value { takes_site: true, .. }) {
            return Ok(function);
        }
        let site = self.site_of(name.span);
        Ok(self.draft.add(Expr::App(function, smallvec![site]), name.span))
    }

    /// The site that an error at `span` reports.
    pub(super) fn site_of(&mut self, span: Span) -> ExprId {
        let site = self.site.map_or_else(|| Expr::Literal(Literal::Integer(span.to_site().into())), Expr::Local);
        self.draft.add(site, span)
    }

    /// Calls a function of `Lsm.Base`, whatever is in scope.
    pub(super) fn call_base(&mut self, text: &str, args: Exprs, span: Span) -> Result<ExprId> {
        let name = Name { text, span };
        let entity = self.module.base.unwrap_or(self.module.scope).resolve(name, [])?.clone();
        let function = self.reference(&entity, name)?;
        Ok(self.draft.add(Expr::App(function, args), span))
    }

    /// The one declaration of a constructor that fits its use, or its only declaration even if it does not fit.
    pub(super) fn variant(&mut self, name: Name<'a>, fits: impl Fn(&Self, &Variant) -> bool) -> Result<Variant> {
        let Meaning::Constructor(variants) = &self.entity(name)?.meaning else {
            return Err(self.module.scope.unknown(name, []));
        };
        let mut fitting = variants.iter().filter(|variant| variants.len() == 1 || fits(self, variant));
        if let (Some(only), None) = (fitting.next(), fitting.next()) {
            return Ok(only.clone());
        }
        let shapes: Vec<_> = variants.iter().map(|variant| count(variant.strict.len(), "field")).collect();
        let message = format!("`{}` is ambiguous: it is declared with {}", name.text, shapes.join(" and with "));
        Err(Diagnostic::at(name.span, message)
            .with_note("give it exactly the fields of one declaration, or rename one"))
    }
}
