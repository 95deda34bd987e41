//! Finds the arguments and bindings whose values are sure to be needed, so that they take no thunk:
//!
//! `f e = case e of x -> f x`, if every call of `f` that has a result evaluates its parameter.
//!
//! It only marks expressions, and lowering acts on the marks. Nothing moves before an effect, or an `error` of the
//! user's that known calls lead to. Of what is needed after a call, only arithmetic and *accumulators* move: to run one
//! consumer of a list before another could keep the list.

mod demand;

use super::core::{Core, Expr, ExprId, GlobalId, LabelId, LocalId, Span, WORLD};
use super::graph::components;
use super::prim::Prim;
use super::source::Sources;
use super::with_stack;
use demand::{Demand, Nesting, Signature, Subject, Summary};
use hashbrown::HashMap;
use smallvec::SmallVec;
use std::rc::Rc;

/// A recursive group that has not settled by then is taken to demand nothing.
const MAX_ROUNDS: usize = 6;

/// The place of an argument among those that are evaluated before their call.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Turn(u8);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Name {
    Global(GlobalId),
    Local(LocalId),
}

#[derive(Debug, Default)]
pub struct Strictness {
    /// By expression.
    turns: Vec<Option<Turn>>,
    signatures: HashMap<Name, Rc<Signature>>,
    /// Those of recursive functions, for other callers. One that evaluated an argument of a loop would take the first lap
    /// under another frame than the rest, and the specializer would write the loop twice.
    from_outside: HashMap<Name, Rc<Signature>>,
    /// Whether `trace` or `unsafePerformIO` could show the order of evaluation.
    pub is_order_visible: bool,
}

impl Strictness {
    /// Some if this argument or bound expression is to be evaluated at once.
    pub fn turn(&self, expr: ExprId) -> Option<Turn> {
        self.turns.get(expr.index()).copied().flatten().filter(|_| !self.is_order_visible)
    }

    /// Marks the bodies of globals that name only each other and older ones.
    pub fn analyse(&mut self, core: &Core, sources: &Sources, globals: &[GlobalId]) {
        self.turns.resize(core.exprs.len(), None);
        let positions: HashMap<GlobalId, usize> = globals.iter().copied().zip(0..).collect();
        let body = |global: GlobalId| core.globals[global.index()].body;
        let named = |&global: &GlobalId| {
            globals_in(core, body(global)).iter().filter_map(|other| positions.get(other).copied()).collect()
        };
        let (open, targets) = Default::default();
        let mut pass = Pass { found: self, core, sources, open, nesting: Nesting::default(), targets };
        for component in components(&Vec::from_iter(globals.iter().map(named))) {
            let members = component.members.iter().map(|&member| globals[member]);
            let group = Vec::from_iter(members.map(|global| (Name::Global(global), body(global))));
            if component.is_cyclic {
                pass.recursive(&group);
            } else {
                pass.bind(group[0].0, group[0].1);
            }
        }
    }
}

fn globals_in(core: &Core, root: ExprId) -> Vec<GlobalId> {
    let (mut pending, mut found) = (vec![root], Vec::new());
    while let Some(expr) = pending.pop().map(|id| core.expr(id)) {
        found.extend(if let Expr::Global(global) = expr { Some(global) } else { None });
        expr.for_each_child(|child| pending.push(child));
    }
    found
}

struct Pass<'a> {
    found: &'a mut Strictness,
    core: &'a Core,
    sources: &'a Sources,
    /// The members of the recursive groups around the present expression.
    open: HashMap<Name, Nesting>,
    nesting: Nesting,
    targets: HashMap<LabelId, Summary>,
}

impl Pass<'_> {
    /// The summary of evaluating an expression to its outermost constructor.
    fn visit(&mut self, expr: ExprId) -> Summary {
        let span = self.core.span(expr);
        match self.core.expr(expr) {
            Expr::Local(local) => self.name(Name::Local(*local), Summary::of_variable(*local)),
            Expr::Global(global) => self.name(Name::Global(*global), Summary::default()),
            Expr::Literal(_) => Summary::default(),
            Expr::Fail(_) => Summary::divergent(),
            Expr::Jump(label) => self.targets[label].clone(),
            other => with_stack(|| self.compound(other, span)),
        }
    }

    fn name(&self, name: Name, summary: Summary) -> Summary {
        let from_outside = self.found.from_outside.get(&name).filter(|_| !self.open.contains_key(&name));
        let function = from_outside.or_else(|| self.found.signatures.get(&name)).cloned();
        let through = function.as_ref().and_then(|it| it.body.recurs).filter(|&group| group < self.nesting);
        Summary { recurs: self.open.get(&name).copied().or(through), function, ..summary }
    }

    fn compound(&mut self, expr: &Expr, span: Span) -> Summary {
        match expr {
            Expr::Lam { params, body, .. } => {
                let mut body = self.visit(*body);
                body.function = body.function.map(|result| Rc::new(result.after(0)));
                let recurs = body.recurs;
                Summary { recurs, function: Some(Rc::new(Signature::new(params, body))), ..Summary::default() }
            }
            Expr::App(callee, args) => self.call(*callee, args, span),
            Expr::Prim(prim, operands) => self.primitive(*prim, operands, span),
            Expr::Let(local, bound, body) => {
                let (value, mut body) = (self.bind(Name::Local(*local), *bound), self.visit(*body));
                let demand = body.demand(Subject::Local(*local));
                body.unbind(*local);
                body.mention(&value);
                let is_early = !self.core.expr(*bound).is_immediate()
                    && demand.is_some_and(|demand| !demand.is_late || self.is_arithmetic(*bound, &value));
                self.found.turns[bound.index()] = is_early.then_some(Turn(0));
                if is_early { value.awaited().then(body) } else { body }
            }
            Expr::LetRec(bindings, body) => {
                let group = Vec::from_iter(bindings.iter().map(|&(local, bound)| (Name::Local(local), bound)));
                let mut summary = self.recursive(&group).then(self.visit(*body));
                bindings.iter().for_each(|binding| summary.unbind(binding.0));
                summary
            }
            Expr::Case { subject, binder, alts, default } => {
                let subject = self.visit(*subject).awaited();
                let arms = alts.iter().map(|alt| (alt.body, &alt.fields[..])).chain(default.map(|it| (it, &[][..])));
                let arms = arms.map(|(body, fields)| {
                    let mut arm = self.visit(body);
                    fields.iter().chain([binder]).for_each(|&local| arm.unbind(local));
                    arm
                });
                subject.then(arms.reduce(Summary::or).unwrap_or_else(Summary::divergent))
            }
            Expr::Join { label, target, body } => {
                let target = self.visit(*target);
                self.targets.insert(*label, target);
                self.visit(*body)
            }
            _ => {
                let mut summary = Summary::default();
                expr.for_each_child(|part| summary.mention(&self.visit(part)));
                summary
            }
        }
    }

    /// Notes the signature of a value, and gives its summary. A rule must find the arguments of its function unevaluated.
    fn bind(&mut self, name: Name, value: ExprId) -> Summary {
        let summary = self.visit(value);
        match summary.function.clone().filter(|_| !self.has_rule(name)) {
            Some(signature) => self.found.signatures.insert(name, signature),
            None => self.found.signatures.remove(&name),
        };
        summary
    }

    fn has_rule(&self, name: Name) -> bool {
        self.core.rules.iter().any(|rule| Name::Global(rule.head) == name)
    }

    /// Finds signatures that hold if they hold for the calls within. A group that is met again starts from its last ones.
    fn recursive(&mut self, group: &[(Name, ExprId)]) -> Summary {
        for &(name, value) in group {
            self.open.insert(name, self.nesting);
            if let Expr::Lam { params, .. } = self.core.expr(value)
                && !self.has_rule(name)
            {
                self.found.signatures.entry(name).or_insert_with(|| Rc::new(Signature::hopeful(params.len())));
            }
        }
        let own = self.nesting;
        self.nesting.0 += 1;
        let mut mentions = Summary::default();
        let is_settled = (0..MAX_ROUNDS).any(|_| {
            group.iter().fold(true, |is_settled, &(name, value)| {
                let before = self.found.signatures.get(&name).cloned();
                mentions.mention(&self.bind(name, value));
                let after = self.found.signatures.get_mut(&name).map(Rc::make_mut);
                is_settled
                    & after.map_or(before.is_none(), |after| {
                        after.body.recurs.take_if(|group| *group >= own);
                        before.is_some_and(|before| before.agrees_with(after))
                    })
            })
        });
        if !is_settled {
            group.iter().for_each(|member| _ = self.found.signatures.remove(&member.0));
            group.iter().for_each(|member| _ = self.visit(member.1));
        }
        for &(name, _) in group {
            match self.found.signatures.get(&name) {
                Some(signature) => self.found.from_outside.insert(name, Rc::new(signature.all_late())),
                None => self.found.from_outside.remove(&name),
            };
        }
        self.nesting = own;
        group.iter().for_each(|member| _ = self.open.remove(&member.0));
        Summary { recurs: mentions.recurs.filter(|&group| group < own), ..Summary::default() }
    }

    /// The user's own error is what the user expects to see, so nothing else may fail in its place.
    fn fence_error(&self, summary: Summary, span: Span) -> Summary {
        let is_users_error = summary.diverges && summary.raises && self.sources.is_users(span);
        if is_users_error { Summary { diverges: false, is_fence: true, ..summary } } else { summary }
    }

    fn call(&mut self, callee: ExprId, args: &[ExprId], span: Span) -> Summary {
        let has_effect = args.iter().any(|&arg| self.is_world(arg));
        let mut summary = self.visit(callee).awaited();
        let is_recursive = summary.recurs.is_some();
        let mut values = SmallVec::<[Summary; 4]>::from_iter(args.iter().map(|&arg| self.visit(arg)));
        values.iter().for_each(|value| summary.mention(value));
        let (mut given, mut early, mut has_called) = (0, SmallVec::<[ExprId; 4]>::new(), false);
        while given < args.len() {
            let (left, unknown) = ((args.len() - given) as u32, Summary { calls: true, ..Summary::default() });
            let signature = match summary.function.take() {
                Some(signature) if signature.arity <= left => signature,
                Some(signature) => {
                    summary.function = Some(Rc::new(signature.after(left)));
                    break;
                }
                None => {
                    summary = summary.then(Summary { is_fence: has_effect, ends_in_unknown: true, ..unknown });
                    break;
                }
            };
            let (args, values) = (&args[given..], &mut values[given..]);
            for demand in signature.body.demands.iter().map(|&it| Demand { is_late: it.is_late || has_called, ..it }) {
                let value = match demand.subject {
                    Subject::Local(local) => Summary::of_variable(local),
                    Subject::Parameter(position) => {
                        let (arg, value) = (args[position as usize], std::mem::take(&mut values[position as usize]));
                        // One that goes on with the loop would turn it into a deep recursion.
                        let is_accumulator = is_recursive && value.recurs.is_none() && !value.ends_in_unknown;
                        let may_be_late =
                            !self.core.expr(arg).is_immediate() && is_accumulator || self.is_arithmetic(arg, &value);
                        early.extend((!summary.is_fence && (!demand.is_late || may_be_late)).then_some(arg));
                        value
                    }
                };
                let mut value = value.awaited();
                value.demands.iter_mut().for_each(|inner| inner.is_late |= demand.is_late);
                summary = summary.then(value);
            }
            let is_fence = signature.body.is_fence || has_effect;
            let body =
                Summary { demands: SmallVec::new(), recurs: None, calls: true, is_fence, ..signature.body.clone() };
            has_called |= signature.body.calls;
            (summary, given) = (summary.then(self.fence_error(body, span)), given + signature.arity as usize);
        }
        self.give_turns(args, &early);
        summary
    }

    /// A variable is evaluated by the caller only to keep its place before an argument that is.
    fn give_turns(&mut self, args: &[ExprId], early: &[ExprId]) {
        args.iter().for_each(|arg| self.found.turns[arg.index()] = None);
        let count = early.iter().rposition(|&arg| !self.core.expr(arg).is_immediate()).map_or(0, |last| last + 1);
        early[..count].iter().zip(0..=u8::MAX).for_each(|(arg, turn)| self.found.turns[arg.index()] = Some(Turn(turn)));
    }

    fn is_arithmetic(&self, expr: ExprId, value: &Summary) -> bool {
        matches!(self.core.expr(expr), Expr::Prim(..)) && !value.calls
    }

    fn is_world(&self, arg: ExprId) -> bool {
        matches!(self.core.expr(arg), Expr::Con(con, _) if &*self.core.constructors[con.index()].name == WORLD)
    }

    fn primitive(&mut self, prim: Prim, operands: &[ExprId], span: Span) -> Summary {
        let is_fence = prim.is_effect() || matches!(prim, Prim::Later | Prim::Transition);
        let first = Summary { is_fence, ..Summary::default() };
        let summary = operands.iter().fold(first, |summary, &operand| summary.then(self.visit(operand).awaited()));
        let raises = matches!(prim, Prim::Error | Prim::Raise);
        summary.then(self.fence_error(Summary { raises, diverges: raises, ..Summary::default() }, span))
    }
}
