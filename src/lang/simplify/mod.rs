//! Copies draft expressions into the program, removing the thunks and calls that lowering leaves behind.
//!
//! It is one pass that consumes each draft node once. A binding used once waits unsimplified until its use is
//! reached, and an inlined function is first copied, so every draft variable has a single meaning throughout.
//! No work moves under a lambda, and lambdas are neither merged nor split.

mod cases;
mod copy;
mod dictionaries;
mod instances;
mod occurrences;
mod output;
mod ranges;
mod unfoldings;
mod wrappers;

use super::core::{Alt, Binders, Core, Expr, ExprId, Exprs, GlobalId, LabelId, LocalId, Span};
use super::draft::{Definition, Draft};
use super::with_stack;
use copy::Copier;
use dictionaries::Dictionaries;
use hashbrown::HashMap;
use instances::Instances;
use occurrences::{Occurrences, Usage};
use output::{Ledger, Output, is_atom};
use ranges::Fusions;
use smallvec::SmallVec;

/// What a draft variable stands for.
#[derive(Clone, Debug)]
enum Replacement {
    /// A draft expression, for the variable's only use.
    Waiting(ExprId),
    /// A simplified expression, for the variable's only use.
    Ready(ExprId),
    Atom(Expr),
}

/// What a draft label stands for.
#[derive(Clone, Copy, Debug)]
enum Destination {
    /// A draft expression, for the label's only use.
    Waiting(ExprId),
    Label(LabelId),
}

/// Draft arguments that wait for their function, last first.
#[derive(Default)]
struct Call {
    args: Exprs,
    span: Span,
}

/// Simplified bindings that wait for their body, outermost first.
type Lets = Vec<(LocalId, ExprId)>;

#[derive(Debug, Default)]
pub struct Simplifier {
    /// The text of the functions that later ones may copy.
    kept: Draft,
    /// Where each function to inline is in that.
    unfoldings: HashMap<GlobalId, ExprId>,
    /// For each draft node, how many unfoldings have led to it.
    depths: Vec<u8>,
    dictionaries: Dictionaries,
    instances: Instances,
    pub fusions: Fusions,
    copier: Copier,
    occurrences: Occurrences,
    replacements: Vec<Replacement>,
    destinations: Vec<Destination>,
    ledger: Ledger,
}

impl Simplifier {
    /// Gives the globals that the draft defines their bodies, and empties it.
    pub fn define(&mut self, core: &mut Core, draft: &mut Draft) {
        let definitions = std::mem::take(&mut draft.definitions);
        definitions.iter().for_each(|definition| self.dictionaries.add(definition.global, &definition.role));
        definitions.iter().for_each(|definition| self.fusions.note_arity(draft, definition));
        let Simplifier { kept, copier, dictionaries, instances, .. } = self;
        definitions.iter().for_each(|definition| instances.add(draft, definition, kept, copier));
        self.unfoldings.extend(unfoldings::choose(draft, kept, copier, dictionaries, &definitions));
        for &Definition { global, body, .. } in &definitions {
            self.give_body(core, draft, global, |_| body);
        }
        while let Some(order) = self.instances.orders.pop() {
            self.give_body(core, draft, order.global, |pass| pass.instantiate(&order));
        }
        core.rules.append(&mut draft.rules);
        draft.clear();
        self.depths.clear();
    }

    /// Consumes the draft that `root` gives, and drops all that is added to the draft meanwhile.
    fn give_body(
        &mut self,
        core: &mut Core,
        draft: &mut Draft,
        global: GlobalId,
        root: impl FnOnce(&mut Pass) -> ExprId,
    ) {
        let before = draft.size();
        let mut pass = Pass {
            draft,
            output: Output { core, ledger: &mut self.ledger },
            kept: &self.kept,
            unfoldings: &self.unfoldings,
            depths: &mut self.depths,
            depth: 0,
            dictionaries: &mut self.dictionaries,
            instances: &mut self.instances,
            fusions: &self.fusions,
            copier: &mut self.copier,
            occurrences: &mut self.occurrences,
            replacements: &mut self.replacements,
            destinations: &mut self.destinations,
        };
        let root = root(&mut pass);
        pass.prepare(root);
        core.globals[global.index()].body = pass.value(root);
        self.depths.truncate(before.exprs);
        draft.truncate(before);
    }
}

struct Pass<'a> {
    draft: &'a mut Draft,
    output: Output<'a>,
    kept: &'a Draft,
    unfoldings: &'a HashMap<GlobalId, ExprId>,
    depths: &'a mut Vec<u8>,
    /// That of the node being simplified.
    depth: u8,
    dictionaries: &'a mut Dictionaries,
    instances: &'a mut Instances,
    fusions: &'a Fusions,
    copier: &'a mut Copier,
    occurrences: &'a mut Occurrences,
    replacements: &'a mut Vec<Replacement>,
    destinations: &'a mut Vec<Destination>,
}

impl Pass<'_> {
    /// Readies a closed expression. The fillers are never read, since a binder is reached before its uses.
    fn prepare(&mut self, root: ExprId) {
        self.occurrences.count(self.draft, root);
        self.replacements.resize(self.draft.locals.len(), Replacement::Waiting(root));
        self.destinations.resize(self.draft.label_count as usize, Destination::Waiting(root));
    }

    fn value(&mut self, id: ExprId) -> ExprId {
        self.applied(id, Call::default())
    }

    fn values(&mut self, mut ids: Exprs) -> Exprs {
        ids.iter_mut().for_each(|id| *id = self.value(*id));
        ids
    }

    fn applied(&mut self, id: ExprId, call: Call) -> ExprId {
        let (expr, span) = &mut self.draft.exprs[id.index()];
        let (expr, span) = (std::mem::replace(expr, Expr::List(SmallVec::new())), *span);
        self.depth = self.depths.get(id.index()).copied().unwrap_or(0);
        with_stack(|| self.simplify(expr, span, call))
    }

    fn simplify(&mut self, expr: Expr, span: Span, mut call: Call) -> ExprId {
        let simplified = match expr {
            Expr::Local(local) => match self.replacements[local.index()].clone() {
                Replacement::Waiting(value) => return self.applied(value, call),
                Replacement::Ready(value) => return self.apply(value, call),
                Replacement::Atom(Expr::Global(global)) => return self.global(global, span, call),
                Replacement::Atom(atom) => atom,
            },
            Expr::Global(global) => return self.global(global, span, call),
            Expr::Literal(_) | Expr::Fail(_) => expr,
            Expr::App(function, args) => {
                call.span = if call.args.is_empty() { span } else { call.span };
                call.args.extend(args.into_iter().rev());
                return self.applied(function, call);
            }
            Expr::Lam { params, body, .. } if call.args.len() >= params.len() => {
                let mut lets = Lets::new();
                let args = call.args.drain(call.args.len() - params.len()..).rev();
                params.into_iter().zip(args).for_each(|(param, arg)| self.bind(param, arg, &mut lets));
                return self.within(lets, body, call);
            }
            Expr::Lam { name, params, body } => {
                Expr::Lam { name, params: self.rename_all(params), body: self.value(body) }
            }
            Expr::Con(con, fields) => Expr::Con(con, self.values(fields)),
            Expr::List(items) => Expr::List(self.values(items)),
            Expr::Prim(prim, operands) => {
                let operands = self.values(operands);
                self.output.primitive(prim, operands)
            }
            Expr::Let(local, value, body) => {
                let mut lets = Lets::new();
                self.bind(local, value, &mut lets);
                return self.within(lets, body, call);
            }
            Expr::LetRec(bindings, body) => return self.recursive(bindings, body, span, call),
            Expr::Case { subject, binder, alts, default } => {
                return self.case(subject, binder, alts, default, span, call);
            }
            Expr::Join { label, target, body } => return self.join(label, target, body, span, call),
            Expr::Jump(label) => match self.destinations[label.index()] {
                Destination::Waiting(target) => return self.applied(target, call),
                Destination::Label(label) => Expr::Jump(label),
            },
        };
        let function = self.output.add(simplified, span);
        self.apply(function, call)
    }

    /// Applies a simplified function.
    fn apply(&mut self, mut function: ExprId, call: Call) -> ExprId {
        if call.args.is_empty() {
            return function;
        }
        if let (&Expr::Local(local), &[argument]) = (self.output.core.expr(function), &call.args[..])
            && let Some(wrapper) = self.output.facts(local).wrapper
        {
            self.output.take(function);
            let argument = self.value(argument);
            return self.output.wrap(wrapper, argument);
        }
        let mut args = SmallVec::new();
        if matches!(self.output.core.expr(function), Expr::App(..))
            && let (Expr::App(inner, first), _) = self.output.take(function)
        {
            (function, args) = (inner, first);
        }
        args.extend(call.args.into_iter().rev().map(|arg| self.value(arg)));
        self.fusions.apply(&mut self.output, &mut function, &mut args);
        if self.call_copy(&mut function, &mut args).is_none() {
            self.share_dictionaries(&mut function, &mut args);
        }
        if args.is_empty() { function } else { self.output.add(Expr::App(function, args), call.span) }
    }

    fn global(&mut self, global: GlobalId, span: Span, mut call: Call) -> ExprId {
        let depth = self.depth;
        let global = self.known_field(global, span, &mut call).unwrap_or(global);
        if let Some(&unfolding) = self.unfoldings.get(&global).filter(|_| depth < unfoldings::MAX_DEPTH)
            && !matches!(self.kept.expr(unfolding), Expr::Lam { params, .. } if params.len() > call.args.len())
        {
            let place = if call.args.is_empty() { span } else { call.span };
            if let Some(prim) = unfoldings::primitive(self.kept, unfolding, call.args.len())
                && !call.args.iter().any(|&arg| self.is_shared_selection(arg))
            {
                call.args.reverse();
                return self.simplify(Expr::Prim(prim, call.args), place, Call::default());
            }
            self.depths.resize(self.draft.exprs.len(), 0);
            let copy = self.copier.copy(self.kept, unfolding, self.draft, Some(place));
            self.depths.resize(self.draft.exprs.len(), depth + 1);
            self.prepare(copy);
            return self.applied(copy, call);
        }
        let function = self.output.add(Expr::Global(global), span);
        self.apply(function, call)
    }

    fn rename(&mut self, local: LocalId) -> LocalId {
        let renamed = self.output.fresh_local(self.draft.locals[local.index()].clone());
        self.replacements[local.index()] = Replacement::Atom(Expr::Local(renamed));
        renamed
    }

    fn rename_all(&mut self, mut locals: Binders) -> Binders {
        locals.iter_mut().for_each(|local| *local = self.rename(*local));
        locals
    }

    fn bind(&mut self, local: LocalId, value: ExprId, lets: &mut Lets) {
        match self.occurrences.of_local(local) {
            Usage::Never => {}
            Usage::Once if !self.is_shared_selection(value) => {
                self.replacements[local.index()] = Replacement::Waiting(value);
            }
            _ => {
                let value = self.value(value);
                self.share(local, value, lets);
            }
        }
    }

    /// Whether it selects one of several fields from a value that has other uses. Moved into a larger thunk, it would
    /// keep the other fields alive; on its own, the collector can see through it.
    fn is_shared_selection(&self, id: ExprId) -> bool {
        let Expr::Case { subject, alts, .. } = self.draft.expr(id) else { return false };
        let has_several = |alt: &Alt| self.output.core.constructors[alt.con.index()].arity > 1;
        matches!(self.draft.expr(*subject), Expr::Local(whole) if self.occurrences.of_local(*whole) == Usage::Many)
            && matches!(&alts[..], [alt] if has_several(alt) && matches!(self.draft.expr(alt.body), Expr::Local(_)))
    }

    /// Binds a simplified value. The components of a tuple get names too, so that matching it needs no tuple.
    fn share(&mut self, local: LocalId, mut value: ExprId, lets: &mut Lets) {
        if is_atom(self.output.core.expr(value)) {
            self.replacements[local.index()] = Replacement::Atom(self.output.take(value).0);
            return;
        }
        let renamed = self.rename(local);
        if let Expr::Let(field, bound, lambda) = *self.output.core.expr(value)
            && self.output.is_wrapper(lambda)
        {
            lets.push((field, bound));
            value = lambda;
        }
        self.output.facts(renamed).wrapper = self.output.is_wrapper(value).then_some(value);
        self.output.facts(renamed).is_evaluated = self.output.is_value(value);
        if let Expr::Con(con, fields) = self.output.core.expr(value)
            && self.output.core.constructors[con.index()].name.starts_with('(')
        {
            let (con, mut fields) = (*con, fields.clone());
            for field in &mut fields {
                if !is_atom(self.output.core.expr(*field)) {
                    let name = self.output.fresh_local("x".into());
                    lets.push((name, *field));
                    *field = self.output.add(Expr::Local(name), self.output.core.span(*field));
                }
            }
            let atoms = fields.iter().map(|&field| self.output.core.expr(field).clone()).collect();
            self.output.facts(renamed).shape = Some((con, atoms));
            self.output.core.exprs[value.index()].0 = Expr::Con(con, fields);
        }
        lets.push((renamed, value));
    }

    fn within(&mut self, lets: Lets, body: ExprId, call: Call) -> ExprId {
        let body = self.applied(body, call);
        lets.into_iter().rfold(body, |body, (local, value)| self.output.bind(local, value, body))
    }

    fn recursive(&mut self, bindings: Vec<(LocalId, ExprId)>, body: ExprId, span: Span, call: Call) -> ExprId {
        if bindings.iter().all(|&(local, _)| self.occurrences.of_local(local) == Usage::Never) {
            return self.applied(body, call);
        }
        let (locals, values) = bindings.into_iter().unzip();
        let bindings = self.rename_all(locals).into_iter().zip(self.values(values)).collect();
        let body = self.applied(body, call);
        self.output.add(Expr::LetRec(bindings, body), span)
    }
}
