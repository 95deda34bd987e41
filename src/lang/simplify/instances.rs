//! An overloaded function has a copy for each set of constant dictionaries that it is called on:
//!
//! `f = \d xs -> e` gives `f D = f'`, where `f' = \xs -> e[D/d]`.
//!
//! So its methods are known before [strictness](crate::lang::strictness) is worked out, which the specializer comes too
//! late for.

use super::Pass;
use super::copy::Copier;
use crate::lang::core::{Expr, ExprId, GlobalId};
use crate::lang::draft::{DICTIONARY_PARAMETER, Definition, Draft, Role};
use hashbrown::HashMap;
use std::ops::Range;

/// A function may call itself at ever larger types. Past this many copies, it takes its dictionaries as arguments.
const MAX_COPIES: usize = 32;

#[derive(Debug)]
struct Overloaded {
    /// In the draft that the simplifier keeps.
    lambda: ExprId,
    /// Which of its parameters are dictionaries.
    dictionaries: Range<usize>,
    copies: usize,
}

/// A copy that has yet to be given its body.
#[derive(Debug)]
pub struct Order {
    pub global: GlobalId,
    lambda: ExprId,
    first: usize,
    dictionaries: Vec<GlobalId>,
}

#[derive(Debug, Default)]
pub struct Instances {
    overloaded: HashMap<GlobalId, Overloaded>,
    pub orders: Vec<Order>,
}

impl Instances {
    /// A dictionary itself is not copied, since that would copy all its methods.
    pub fn add(&mut self, draft: &Draft, definition: &Definition, kept: &mut Draft, copier: &mut Copier) {
        let (Expr::Lam { params, .. }, Role::Plain) = (draft.expr(definition.body), &definition.role) else { return };
        let is_dictionary = |at: &usize| &*draft.locals[params[*at].index()] == DICTIONARY_PARAMETER;
        if let Some(first) = (0..params.len()).find(is_dictionary) {
            let dictionaries = first..first + (first..params.len()).take_while(is_dictionary).count();
            let lambda = copier.copy(draft, definition.body, kept, None);
            self.overloaded.insert(definition.global, Overloaded { lambda, dictionaries, copies: 0 });
        }
    }

    /// Where an overloaded function takes its dictionaries.
    pub fn dictionaries_of(&self, function: GlobalId) -> Option<Range<usize>> {
        self.overloaded.get(&function).map(|it| it.dictionaries.clone())
    }

    /// Has `global` made a copy of an overloaded function, unless that has too many.
    pub fn order(&mut self, global: GlobalId, function: GlobalId, dictionaries: &[GlobalId]) -> Option<()> {
        let original = self.overloaded.get_mut(&function).filter(|it| it.copies < MAX_COPIES)?;
        let Overloaded { lambda, dictionaries: Range { start: first, .. }, .. } = *original;
        original.copies += 1;
        self.orders.push(Order { global, lambda, first, dictionaries: dictionaries.to_vec() });
        Some(())
    }
}

impl Pass<'_> {
    /// The draft of a copy.
    pub(super) fn instantiate(&mut self, Order { lambda, first, dictionaries, .. }: &Order) -> ExprId {
        let copy = self.copier.copy(self.kept, *lambda, self.draft, None);
        let (Expr::Lam { name, mut params, mut body }, span) = self.draft.exprs[copy.index()].clone() else {
            unreachable!("it has parameters")
        };
        for (param, &dictionary) in params.drain(*first..first + dictionaries.len()).zip(dictionaries) {
            let value = self.draft.add(Expr::Global(dictionary), span);
            body = self.draft.add(Expr::Let(param, value, body), span);
        }
        if params.is_empty() { body } else { self.draft.add(Expr::Lam { name, params, body }, span) }
    }
}
