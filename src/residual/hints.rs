//! Code has no variable names, but it has places in the source. This finds the names from those.

use crate::code::Origin;
use crate::lang::Program;
use crate::lang::core::{Alt, ConId, Core, Expr, LocalId, Span};
use hashbrown::{HashMap, HashSet};
use std::rc::Rc;

pub struct Hints<'p> {
    core: &'p Core,
    values: HashMap<Span, LocalId>,
    params: HashMap<Span, &'p [LocalId]>,
    fields: HashMap<(Span, ConId), &'p Alt>,
}

impl<'p> Hints<'p> {
    pub fn new(program: &'p Program) -> Hints<'p> {
        let core = &program.core;
        let (mut values, mut params, mut fields) = (HashMap::new(), HashMap::new(), HashMap::new());
        // Inlining leaves variables whose names the user never wrote, at the place of the whole call.
        let is_spelled =
            |local: LocalId, span: Span| core.locals[local.index()].len() == (span.end - span.start) as usize;
        let written = core.exprs.iter().filter_map(|(expr, span)| match expr {
            Expr::Local(local) if is_spelled(*local, *span) => Some(*local),
            _ => None,
        });
        let written: HashSet<LocalId> = written.collect();
        for (expr, span) in &core.exprs {
            let named = match expr {
                Expr::Local(local) if is_spelled(*local, *span) => vec![(*span, *local)],
                Expr::Let(local, bound, _) | Expr::Case { binder: local, subject: bound, .. } => {
                    vec![(core.span(*bound), *local)]
                }
                Expr::LetRec(group, _) => group.iter().map(|&(local, bound)| (core.span(bound), local)).collect(),
                _ => Vec::new(),
            };
            values.extend(named.into_iter().filter(|(_, local)| written.contains(local)));
            match expr {
                Expr::Lam { params: locals, .. } => _ = params.insert(*span, &locals[..]),
                Expr::Case { alts, .. } => fields.extend(alts.iter().map(|alt| ((*span, alt.con), alt))),
                _ => {}
            }
        }
        for global in &core.globals {
            if let Expr::Lam { params: locals, .. } = core.expr(global.body) {
                params.insert(global.span, &locals[..]);
            }
        }
        Hints { core, values, params, fields }
    }

    fn name(&self, local: Option<&LocalId>) -> Option<Rc<str>> {
        self.core.locals.get(local?.index()).cloned()
    }

    /// The variable that stands for the expression at this place.
    pub fn value(&self, span: Span) -> Option<Rc<str>> {
        self.name(self.values.get(&span))
    }

    /// A parameter of a function of which `arity` parameters remain.
    pub fn param(&self, origin: &Origin, arity: usize, index: usize) -> Option<Rc<str>> {
        let params = self.params.get(&origin.span)?;
        self.name(params.get(params.len().saturating_sub(arity) + index))
    }

    pub fn field(&self, case: Span, con: ConId, index: usize) -> Option<Rc<str>> {
        let alt = self.fields.get(&(case, con))?;
        self.name(alt.fields.get(index.checked_sub(alt.skipped)?))
    }
}
