//! A loop over a range makes no list: `mapM_ f [a .. b] = mapM_'enumFromTo f a b`, where the library defines that.
//!
//! The specializer cannot do this, since an action may be run twice, and so would keep its list.

use super::output::Output;
use crate::lang::core::{Core, Expr, ExprId, GlobalId};
use crate::lang::draft::Definition;
use crate::lang::library;
use hashbrown::HashMap;

/// For a function and the range that is its last argument, the function that takes the bounds instead.
#[derive(Debug, Default)]
pub struct Fusions(HashMap<(GlobalId, GlobalId), GlobalId>);

impl Fusions {
    /// Takes in those of a module that has been simplified.
    pub fn add(&mut self, core: &Core, definitions: &[Definition]) {
        let find = |module: &str, name: &str| {
            let at = core.globals.iter().position(|global| &*global.name == name && &*global.module == module)?;
            Some(GlobalId(at as u32))
        };
        self.0.extend(definitions.iter().filter_map(|definition| {
            let fused = Some(&core.globals[definition.global.index()]).filter(|it| &*it.module == library::MONAD)?;
            let (consumer, range) = fused.name.split_once('\'')?;
            Some(((find(&fused.module, consumer)?, find(library::BASE, range)?), definition.global))
        }));
    }

    /// Rewrites a simplified call, if it is such a loop.
    pub fn apply(&self, output: &mut Output, function: &mut ExprId, args: &mut Vec<ExprId>) -> Option<()> {
        let global = |id: ExprId| if let Expr::Global(global) = output.core.expr(id) { Some(*global) } else { None };
        let (consumer, Expr::App(range, bounds)) = (global(*function)?, output.core.expr(*args.last()?)) else {
            return None;
        };
        let (fused, bounds) = (*self.0.get(&(consumer, global(*range)?))?, bounds.to_vec());
        let body = output.core.expr(output.core.globals[fused.index()].body);
        matches!(body, Expr::Lam { params, .. } if params.len() + 1 == args.len() + bounds.len()).then_some(())?;
        output.take(args.pop()?);
        let span = output.take(*function).1;
        args.extend(bounds);
        *function = output.add(Expr::Global(fused), span);
        Some(())
    }
}
