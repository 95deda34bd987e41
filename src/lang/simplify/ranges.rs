//! A loop over a range makes no list: `mapM_ f [a .. b] = mapM_'enumFromTo f a b`, where the library defines that.
//!
//! The specializer cannot do this, since an action may be run twice, and so would keep its list.

use super::output::Output;
use crate::lang::core::{Expr, ExprId, Exprs, GlobalId};
use crate::lang::draft::{Definition, Draft};
use crate::lang::names::scope::{Namespace, Scope};
use hashbrown::HashMap;
use std::collections::BTreeMap;

/// For a function and the range that is its last argument, the function that takes the bounds instead.
#[derive(Debug, Default)]
pub struct Fusions {
    forms: BTreeMap<(GlobalId, GlobalId), GlobalId>,
    arities: HashMap<GlobalId, usize>,
}

impl Fusions {
    /// Takes in those that a module defines.
    pub fn add(&mut self, own: &Namespace, base: &Scope) {
        self.forms.extend(own.entities.iter().filter_map(|(name, fused)| {
            let (consumer, range) = name.split_once('\'')?;
            Some(((own.entities.get(consumer)?.global()?, base.global(range)?), fused.global()?))
        }));
    }

    /// Those that a use of a function may turn into, in a fixed order.
    pub fn of(&self, consumer: GlobalId) -> impl Iterator<Item = GlobalId> {
        self.forms.range((consumer, GlobalId(0))..(GlobalId(consumer.0 + 1), GlobalId(0))).map(|it| *it.1)
    }

    pub fn note_arity(&mut self, draft: &Draft, definition: &Definition) {
        if let Expr::Lam { params, .. } = draft.expr(definition.body) {
            self.arities.insert(definition.global, params.len());
        }
    }

    /// Rewrites a simplified call, if it is such a loop.
    pub fn apply(&self, output: &mut Output, function: &mut ExprId, args: &mut Exprs) -> Option<()> {
        let global = |id: ExprId| if let Expr::Global(global) = output.core.expr(id) { Some(*global) } else { None };
        let (consumer, Expr::App(range, bounds)) = (global(*function)?, output.core.expr(*args.last()?)) else {
            return None;
        };
        let (fused, bounds) = (*self.forms.get(&(consumer, global(*range)?))?, bounds.to_vec());
        (self.arities.get(&fused)? + 1 == args.len() + bounds.len()).then_some(())?;
        output.take(args.pop()?);
        let span = output.take(*function).1;
        args.extend(bounds);
        *function = output.add(Expr::Global(fused), span);
        Some(())
    }
}
