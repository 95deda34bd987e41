//! Dictionaries that are known as a program loads. All the others are left to the specializer.
//!
//! ```text
//! method (instance ds) = thatMethod ds
//! f ds                 = one constant for the whole program, if every d is a constant
//! ```
//!
//! That constant is a [copy](super::instances) of `f` if it can be, and else a partial application.

use super::output::is_atom;
use super::{Call, Pass, Replacement};
use crate::lang::core::{Expr, ExprId, Exprs, Global, GlobalId, Span};
use crate::lang::draft::Role;
use hashbrown::HashMap;
use hashbrown::hash_map::Entry;
use smallvec::{SmallVec, smallvec};
use std::rc::Rc;

/// A global, and the constant dictionaries that it is applied to.
type Application = Rc<[GlobalId]>;

#[derive(Debug, Default)]
pub struct Dictionaries {
    roles: HashMap<GlobalId, Role>,
    shared: HashMap<Application, GlobalId>,
    copies: HashMap<Application, GlobalId>,
    /// Those of the shared constants that are dictionaries themselves.
    built: HashMap<GlobalId, Application>,
}

impl Dictionaries {
    pub fn add(&mut self, global: GlobalId, role: &Role) {
        if !matches!(role, Role::Plain) {
            self.roles.insert(global, role.clone());
        }
    }

    fn arity(&self, global: GlobalId) -> Option<usize> {
        if let Role::Instance { arity, .. } = self.roles.get(&global)? { Some(*arity) } else { None }
    }

    /// Whether it is a dictionary, or makes one.
    pub fn is_instance(&self, global: GlobalId) -> bool {
        self.arity(global).is_some()
    }

    fn constant(&self, expr: &Expr) -> Option<GlobalId> {
        let &Expr::Global(global) = expr else { return None };
        (self.arity(global) == Some(0) || self.built.contains_key(&global)).then_some(global)
    }

    fn field(&self, instance: GlobalId, index: usize) -> Option<GlobalId> {
        if let Role::Instance { fields, .. } = self.roles.get(&instance)? { fields.get(index).copied() } else { None }
    }
}

impl Pass<'_> {
    /// If `global` selects from a dictionary whose instance is known, the field, which the call is then made to fit.
    pub(super) fn known_field(&mut self, global: GlobalId, span: Span, call: &mut Call) -> Option<GlobalId> {
        let &Role::Selector(index) = self.dictionaries.roles.get(&global)? else { return None };
        let dictionary = call.args.pop().map(|arg| self.value(arg))?;
        let (head, mut args) = match self.output.core.expr(dictionary) {
            Expr::App(head, args) => (self.output.core.expr(*head), args.clone()),
            other => (other, Exprs::new()),
        };
        let parts = match *head {
            Expr::Global(head) => self.dictionaries.built.get(&head).cloned().or_else(|| Some([head].into())),
            _ => None,
        };
        let field = parts.as_ref().and_then(|parts| self.dictionaries.field(parts[0], index));
        match parts.filter(|_| field.is_some()) {
            Some(parts) => args.extend(parts[1..].iter().map(|&part| self.output.add(Expr::Global(part), span))),
            None => args = smallvec![dictionary],
        }
        args.into_iter().rev().for_each(|arg| call.args.push(self.as_draft(arg, span)));
        field
    }

    /// A draft expression that stands for a simplified one.
    fn as_draft(&mut self, value: ExprId, span: Span) -> ExprId {
        let (local, is_atom) = (self.draft.fresh_local("dictionary"), is_atom(self.output.core.expr(value)));
        let replacement =
            if is_atom { Replacement::Atom(self.output.take(value).0) } else { Replacement::Ready(value) };
        self.replacements.truncate(local.index());
        self.replacements.resize(local.index() + 1, replacement);
        self.draft.local(local, span)
    }

    /// Replaces an overloaded function and its dictionaries by its [copy](super::instances) for those, if they are constant.
    pub(super) fn call_copy(&mut self, function: &mut ExprId, args: &mut Exprs) -> Option<()> {
        let core = &mut *self.output.core;
        let &Expr::Global(head) = core.expr(*function) else { return None };
        let places = self.instances.dictionaries_of(head)?;
        let constants = args.get(places.clone())?.iter().map(|&arg| self.dictionaries.constant(core.expr(arg)));
        let parts = Option::<Application>::from_iter([Some(head)].into_iter().chain(constants))?;
        let copy = match self.dictionaries.copies.entry(parts) {
            Entry::Occupied(known) => *known.get(),
            Entry::Vacant(new) => {
                let copy = GlobalId(core.globals.len() as u32);
                self.instances.order(copy, head, &new.key()[1..])?;
                core.globals.push(core.globals[head.index()].clone());
                *new.insert(copy)
            }
        };
        args.drain(places);
        *function = core.add(Expr::Global(copy), core.span(*function));
        Some(())
    }

    /// Replaces a global and the constant dictionaries that come first among its arguments by one constant.
    pub(super) fn share_dictionaries(&mut self, function: &mut ExprId, args: &mut Exprs) {
        let core = &mut *self.output.core;
        let mut constants = args.iter().map_while(|&arg| self.dictionaries.constant(core.expr(arg))).peekable();
        let (&Expr::Global(head), Some(_)) = (core.expr(*function), constants.peek()) else { return };
        let parts = Application::from_iter([head].into_iter().chain(constants));
        let arity = self.dictionaries.arity(head);
        if arity.is_some_and(|arity| arity >= parts.len()) {
            return;
        }
        let taken = SmallVec::from_iter(args.drain(..parts.len() - 1));
        let shared = *self.dictionaries.shared.entry(parts.clone()).or_insert_with(|| {
            let original = core.globals[head.index()].clone();
            let body = core.add(Expr::App(*function, taken), original.span);
            core.globals.push(Global { body, ..original });
            GlobalId(core.globals.len() as u32 - 1)
        });
        if arity.is_some() {
            self.dictionaries.built.insert(shared, parts);
        }
        *function = core.add(Expr::Global(shared), core.span(*function));
    }
}
