//! Local variables in scope, and the resolution of every kind of name.

use super::Lowerer;
use crate::lang::core::{Expr, ExprId, Literal, LocalId, Span};
use crate::lang::scope::{Entity, Lookup, Meaning, Variant};
use crate::lang::source::{Diagnostic, Result};
use crate::lang::syntax::ast::{Fixity, Name, split_qualifier};
use crate::lang::wording::{count, nearest};
use hashbrown::{HashMap, HashSet};

/// In the library, the hidden parameter of a function with `HasCallStack`.
const CALL_SITE: &str = "callSite'";

#[derive(Clone, Copy)]
pub struct Local {
    pub id: LocalId,
    pub fixity: Fixity,
    /// If a `let` binds it: the index of its group in [`Locals::groups`], and its own in the group.
    pub member: Option<(usize, usize)>,
}

/// Which bindings of one `let` mention which.
pub struct Group {
    pub mentions: Vec<Vec<usize>>,
    /// The binding being lowered.
    pub current: Option<usize>,
}

#[derive(Default)]
pub struct Locals<'a> {
    visible: HashMap<&'a str, Local>,
    /// Each name bound, with what it shadowed.
    trail: Vec<(&'a str, Option<Local>)>,
    pub groups: Vec<Group>,
}

impl<'a> Locals<'a> {
    pub fn bind_member(&mut self, name: &'a str, local: Local) {
        self.trail.push((name, self.visible.insert(name, local)));
    }

    pub fn bind(&mut self, name: &'a str, id: LocalId) {
        self.bind_member(name, Local { id, fixity: Fixity::default(), member: None });
    }

    pub fn get(&self, name: &str) -> Option<&Local> {
        self.visible.get(name)
    }

    fn mention(&mut self, name: &str) -> Option<LocalId> {
        let local = self.visible.get(name)?;
        if let Some((group, member)) = local.member
            && let Some(current) = self.groups[group].current
        {
            self.groups[group].mentions[current].push(member);
        }
        Some(local.id)
    }
}

/// Refuses a repeated or qualified name among some that are bound together.
pub fn check_binders<'a>(names: impl IntoIterator<Item = Name<'a>>, problem: &str) -> Result<()> {
    let mut seen = HashSet::new();
    for name in names {
        if split_qualifier(name.text).0.is_some() {
            return Err(Diagnostic::at(name.span, format!("the qualified name `{}` cannot be bound", name.text)));
        }
        if !seen.insert(name.text) {
            return Err(Diagnostic::at(name.span, format!("`{}` {problem}", name.text)));
        }
    }
    Ok(())
}

impl<'a> Lowerer<'a, '_> {
    /// Forgets afterwards the variables that `lower` binds.
    pub(super) fn scoped<T>(&mut self, lower: impl FnOnce(&mut Self) -> T) -> T {
        let mark = self.locals.trail.len();
        let result = lower(self);
        for (name, shadowed) in self.locals.trail.drain(mark..).rev() {
            match shadowed {
                Some(local) => self.locals.visible.insert(name, local),
                None => self.locals.visible.remove(name),
            };
        }
        result
    }

    pub(super) fn entity(&mut self, name: Name) -> Result<Entity> {
        match self.module.scope.lookup(name.text) {
            Lookup::Found(entity) => Ok(entity.clone()),
            Lookup::Ambiguous(first, second) => {
                let message = format!("`{}` is ambiguous: both `{first}` and `{second}` export it", name.text);
                Err(Diagnostic::at(name.span, message).with_note("qualify the name, or hide it in one import"))
            }
            Lookup::Missing => Err(self.unknown(name)),
        }
    }

    fn unknown(&mut self, name: Name) -> Diagnostic {
        let kind = if name.is_constructor() { "constructor" } else { "name" };
        let error = Diagnostic::at(name.span, format!("unknown {kind} `{}`", name.text));
        self.lowered.unknown_name = Some(name.text.to_string());
        if let (Some(qualifier), _) = split_qualifier(name.text)
            && !self.module.scope.has_qualifier(qualifier)
        {
            return error.with_note(format!("no module is imported as `{qualifier}`"));
        }
        let top_level = self.module.scope.names();
        match nearest(name.text, self.locals.visible.keys().copied().chain(top_level.iter().map(String::as_str))) {
            Some(near) => error.with_note(format!("did you mean `{near}`?")),
            None => error,
        }
    }

    pub(super) fn variable(&mut self, name: Name) -> Result<ExprId> {
        if let Some(local) = self.locals.mention(name.text).or(self.site.filter(|_| name.text == CALL_SITE)) {
            return Ok(self.draft.local(local, name.span));
        }
        let entity = self.entity(name)?;
        self.reference(&entity, name)
    }

    fn reference(&mut self, entity: &Entity, name: Name) -> Result<ExprId> {
        let global = entity.global().ok_or_else(|| self.unknown(name))?;
        if let Some(maker) = self.array_maker(global, name.span) {
            return Ok(maker);
        }
        let function = self.draft.add(Expr::Global(global), name.span);
        if !matches!(entity.meaning, Meaning::Value { takes_site: true, .. }) {
            return Ok(function);
        }
        let site = self.site_of(name.span);
        Ok(self.draft.add(Expr::App(function, vec![site]), name.span))
    }

    /// The site that an error at `span` reports.
    pub(super) fn site_of(&mut self, span: Span) -> ExprId {
        let site = self.site.map_or_else(|| Expr::Literal(Literal::Integer(span.to_site().into())), Expr::Local);
        self.draft.add(site, span)
    }

    /// Calls a function of `Lsm.Base`, whatever is in scope.
    pub(super) fn call_base(&mut self, text: &str, args: Vec<ExprId>, span: Span) -> Result<ExprId> {
        let name = Name { text, span };
        let entity = self.module.base.unwrap_or(&self.module.scope).entity(text).cloned();
        let entity = entity.ok_or_else(|| self.unknown(name))?;
        let function = self.reference(&entity, name)?;
        Ok(self.draft.add(Expr::App(function, args), span))
    }

    /// The one declaration of a constructor that fits its use, or its only declaration even if it does not fit.
    pub(super) fn variant(&mut self, name: Name, fits: impl Fn(&Self, &Variant) -> bool) -> Result<Variant> {
        let Meaning::Constructor(variants) = self.entity(name)?.meaning else {
            return Err(self.unknown(name));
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
