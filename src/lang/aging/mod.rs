//! What a function of time does with one step, as ordinary code.
//!
//! A *time* is any data whose last field is the rest of it, such as `Nat` or `Time`. A *step* is one constructor of
//! it, with the type's end for a rest: `Next dt Zero`. Writing `s·u` for the step `s` followed by `u`, the *transition*
//! of a function `f` is the function `f/s`, for which
//!
//! ```text
//! (f/s) u = f (s·u)
//! ```
//!
//! It is the body of `f` in head normal form under `\u`, worked out once for all captures:
//!
//! | body | transition |
//! |---|---|
//! | `case t of { C xs r -> e }` | `case s of { C xs _ -> e[u/r]/s }` |
//! | `case x of { p -> e }`, `let y = x in e` | `case x of { p -> e/s }`, `let y = x in e/s` |
//! | `x u` | `x` |
//! | `x t` | `Later x s` |
//! | any other `E[e1, .., en]` | `let { p1 = e1/s; .. } in \u -> E[p1 u, .., pn u]` |
//!
//! Here `x` is any expression that needs no time. Equal lambdas `\u` are one, so a function has finitely many
//! transitions. One that uses its time in another way, by storing it for instance, has none.

mod copy;
mod lift;
mod times;

use super::core::{Alt, ConId, Core, Expr, ExprId, Global, GlobalId, LabelId, LocalId, Span};
use super::prim::Prim;
use super::{tree, with_stack};
pub use copy::Copier;
use copy::Known;
use hashbrown::{HashMap, HashSet};
use smallvec::{SmallVec, smallvec};
use std::rc::Rc;

pub use times::{rebuilt_step, shift};

/// The most nodes of a lambda that has a transition, and of the transition. Each node is walked once for each above it.
const MAX_SIZE: usize = 4_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Derivation {
    /// From the other parameters, the captures and a step, to the function after that step.
    Transition,
    /// For a *shift*, `\t -> x (C ys t)`: from the other parameters and the captures, to `Later x (C ys end)`.
    /// It is right only if the fields that are strict have been evaluated.
    Opening,
}

#[derive(Debug, Default)]
pub struct Aging {
    /// The variables that no closure captures, since they are bound to these closed values.
    pub constants: HashMap<LocalId, ExprId>,
    /// For each lambda `\u` so far, by its text, the function that closes it over its free variables.
    remainders: HashMap<String, GlobalId>,
}

impl Aging {
    /// A closed lambda that does `what` for the closures of `lambda`, which capture these variables.
    pub fn derive(
        &mut self,
        core: &mut Core,
        lambda: ExprId,
        captures: &[LocalId],
        what: Derivation,
    ) -> Option<ExprId> {
        let (Expr::Lam { name, params, mut body }, span) = core.exprs[lambda.index()].clone() else { return None };
        let (&time, others) = params.split_last()?;
        if what == Derivation::Opening {
            body = Copier::within(core, body)?;
            times::assume_evaluated(core, body);
        }
        (tree::nodes(core, body).len() <= MAX_SIZE).then_some(())?;
        let outer: Vec<LocalId> = others.iter().chain(captures).copied().collect();
        let mut params: Vec<LocalId> = outer.iter().map(|&local| tree::twin(core, local)).collect();
        let [whole, rest, step] = ["t", "u", "step"].map(|name| core.fresh_local(name.into()));
        let own_time = if what == Derivation::Opening { rest } else { whole };
        let names = outer.into_iter().zip(params.iter().copied()).chain([(time, own_time)]).collect();
        let matched = if what == Derivation::Opening { Vec::new() } else { times::matched(core, body, time) };
        let mut pass = Pass { core, aging: self, name: name.clone(), whole, rest, step, joins: Vec::new() };
        let default = pass.body(body, &names, None)?;
        let mut alts = Vec::new();
        for (con, fields) in matched {
            let aged = pass.body(body, &names, Some(Known { con, fields: fields.clone() }))?;
            alts.push(Alt::new(con, fields.into(), aged));
        }
        let body = if alts.is_empty() {
            default
        } else {
            let (subject, binder) = (core.add(Expr::Local(step), span), core.fresh_local("step".into()));
            core.add(Expr::Case { subject, binder, alts, default: Some(default) }, span)
        };
        params.extend((what == Derivation::Transition).then_some(step));
        Some(core.add(Expr::Lam { name, params: params.into(), body }, span))
    }
}

/// Keeps the text of an expression that is about to be fused, unless it is too large to be part of a transition.
pub fn keep_unfused(core: &mut Core, id: ExprId) {
    if let Some(copy) = Copier::within(core, id) {
        core.unfused.insert(id, copy);
    }
}

/// The constructor without fields that ends a time made of this one.
pub fn end_of(core: &Core, step: ConId) -> ConId {
    let types = core.constructors[step.index()].types.iter().rev();
    let mut siblings = types.flat_map(|id| &core.types[id.index()].constructors).copied();
    siblings.find(|con| core.constructors[con.index()].arity == 0).unwrap_or(ConId::UNIT)
}

/// Rewrites a copy of a body, in which no `case` on the whole time is left.
struct Pass<'a> {
    core: &'a mut Core,
    aging: &'a mut Aging,
    name: Rc<str>,
    /// `whole = step·rest`
    whole: LocalId,
    rest: LocalId,
    step: LocalId,
    /// Copies of the join points around the head, outermost first.
    joins: Vec<(LabelId, ExprId)>,
}

/// The lambda `\u` that is being made.
#[derive(Default)]
struct Remainder {
    /// The variables bound inside it.
    inner: HashSet<LocalId>,
    /// The bindings that go around it, outermost first.
    lifted: Vec<(LocalId, ExprId)>,
}

impl Pass<'_> {
    /// The transition of a body, for one constructor of the step.
    fn body(&mut self, body: ExprId, names: &HashMap<LocalId, LocalId>, known: Option<Known>) -> Option<ExprId> {
        let mut copier = Copier::new(self.core, &self.aging.constants, names.clone());
        copier.resolve(self.whole, self.rest, self.step, known);
        let copy = copier.copy(body)?;
        self.head(copy).or_else(|| {
            let lifted = Copier::within(self.core, copy)?;
            lift::lift(self.core, lifted, self.whole)?;
            self.head(lifted)
        })
    }

    fn needs_time(&self, id: ExprId) -> bool {
        tree::mentions(self.core, id, |local| local == self.whole || local == self.rest)
    }

    /// For steps followed by the whole time or the rest, those steps, first to last.
    fn steps_of(&self, id: ExprId) -> Option<Vec<ExprId>> {
        let (steps, end) = times::steps(self.core, id);
        let is_time = matches!(self.core.expr(end), Expr::Local(local) if [self.whole, self.rest].contains(local));
        let is_free = |&step: &ExprId| times::leading_fields(self.core, step).iter().all(|&it| !self.needs_time(it));
        (is_time && steps.iter().all(is_free)).then_some(steps)
    }

    /// In a call of something that needs no time, the position of the first argument that does, if that is a time.
    fn time_argument(&self, id: ExprId) -> Option<usize> {
        let Expr::App(callee, args) = self.core.expr(id) else { return None };
        let position = args.iter().position(|&arg| self.needs_time(arg))?;
        let builds_time = |global: &GlobalId| rebuilt_step(self.core, self.core.globals[global.index()].body).is_some();
        let is_plain =
            !self.needs_time(*callee) && !matches!(self.core.expr(*callee), Expr::Global(it) if builds_time(it));
        (is_plain && self.steps_of(args[position]).is_some()).then_some(position)
    }

    /// Whether `head` has a rule for it other than the last.
    fn advances(&self, id: ExprId) -> bool {
        match self.core.expr(id) {
            Expr::Let(_, first, _) | Expr::Case { subject: first, .. } => !self.needs_time(*first),
            Expr::LetRec(bindings, _) => bindings.iter().all(|binding| !self.needs_time(binding.1)),
            Expr::App(_, args) => self.time_argument(id) == Some(args.len() - 1),
            _ => false,
        }
    }

    /// `e/s`
    fn head(&mut self, id: ExprId) -> Option<ExprId> {
        let (mut expr, span) = self.core.exprs[id.index()].clone();
        let is_open = self.needs_time(id) || !tree::free_labels(self.core, id).is_empty();
        with_stack(|| {
            match &mut expr {
                Expr::Fail(_) | Expr::Jump(_) => {}
                Expr::Join { label, body, .. } if !tree::free_labels(self.core, *body).contains(label) => {
                    return self.head(*body);
                }
                Expr::Join { label, target, body } if is_open => {
                    self.joins.push((*label, *target));
                    let aged = self.head(*body);
                    self.joins.pop();
                    *body = aged?;
                    *target = self.head(*target)?;
                }
                _ if !is_open || !self.advances(id) => return self.remainder(id),
                Expr::App(callee, args) => {
                    let time = args.pop()?;
                    let function = if args.is_empty() { *callee } else { self.core.add(expr, span) };
                    return self.age(function, time, span);
                }
                Expr::Case { alts, default, .. } => {
                    for body in alts.iter_mut().map(|alt| &mut alt.body).chain(default) {
                        *body = self.head(*body)?;
                    }
                }
                Expr::Let(_, _, body) | Expr::LetRec(_, body) => *body = self.head(*body)?,
                _ => unreachable!("nothing else advances"),
            }
            Some(self.core.add(expr, span))
        })
    }

    /// `x (s1·s2·u) = ((x/s1)/s2) u`
    fn age(&mut self, function: ExprId, time: ExprId, span: Span) -> Option<ExprId> {
        let mut steps = Vec::from_iter(self.steps_of(time)?.into_iter().map(|it| times::step_of(self.core, it)));
        if tree::mentions(self.core, time, |local| local == self.whole) {
            steps.push(self.core.add(Expr::Local(self.step), span));
        }
        Some(
            steps
                .into_iter()
                .fold(function, |it, step| self.core.add(Expr::Prim(Prim::Later, smallvec![it, step]), span)),
        )
    }

    /// The last rule: all that is left goes under `\u`.
    fn remainder(&mut self, mut id: ExprId) -> Option<ExprId> {
        let span = self.core.span(id);
        for (label, target) in self.joins.clone().into_iter().rev() {
            if tree::free_labels(self.core, id).contains(&label) {
                let target = Copier::within(self.core, target)?;
                id = self.core.add(Expr::Join { label, target, body: id }, span);
            }
        }
        let (mut remainder, joins) = (Remainder::default(), std::mem::take(&mut self.joins));
        let body = self.parts(id, &mut remainder);
        self.joins = joins;
        let lambda =
            self.core.add(Expr::Lam { name: self.name.clone(), params: smallvec![self.rest], body: body? }, span);
        let closure = self.close(lambda)?;
        let bind = |body, (local, value)| self.core.add(Expr::Let(local, value, body), span);
        Some(remainder.lifted.into_iter().rfold(closure, bind))
    }

    /// Takes the step in each largest part that can, and leaves `p u` there.
    fn part(&mut self, id: ExprId, remainder: &mut Remainder) -> Option<ExprId> {
        if !tree::mentions(self.core, id, |local| local == self.whole) {
            return Some(id);
        }
        if !self.advances(id) || !self.is_outer(id, remainder) {
            return self.parts(id, remainder);
        }
        let (aged, span) = (self.core.fresh_local("aged".into()), self.core.span(id));
        remainder.lifted.push((aged, self.head(id)?));
        let [callee, rest] = [aged, self.rest].map(|local| self.core.add(Expr::Local(local), span));
        Some(self.core.add(Expr::App(callee, smallvec![rest]), span))
    }

    fn is_outer(&self, id: ExprId, remainder: &Remainder) -> bool {
        !tree::mentions(self.core, id, |local| remainder.inner.contains(&local))
            && tree::free_labels(self.core, id).is_empty()
    }

    fn parts(&mut self, id: ExprId, remainder: &mut Remainder) -> Option<ExprId> {
        let (mut expr, span) = self.core.exprs[id.index()].clone();
        with_stack(|| {
            match &mut expr {
                Expr::Local(local) if *local == self.whole => return None,
                Expr::Let(local, value, body) if !self.needs_time(*value) && self.is_outer(*value, remainder) => {
                    remainder.lifted.push((*local, *value));
                    return self.part(*body, remainder);
                }
                // x t ys = (x t) ys
                Expr::App(callee, args) if let Some(at) = self.time_argument(id).filter(|at| at + 1 < args.len()) => {
                    *callee = self.core.add(Expr::App(*callee, args.drain(..=at).collect()), span);
                }
                _ => {}
            }
            remainder.inner.extend(tree::binders(&mut expr).into_iter().map(|local| *local));
            for child in tree::children(&mut expr) {
                *child = self.part(*child, remainder)?;
            }
            Some(self.core.add(expr, span))
        })
    }

    /// A call that makes a closure of this lambda, or of an equal one that was met before.
    fn close(&mut self, lambda: ExprId) -> Option<ExprId> {
        let ((text, free), span) = (times::canonical(self.core, lambda), self.core.span(lambda));
        let global = match self.aging.remainders.get(&text) {
            Some(&global) => global,
            None => {
                let name = self.name.clone();
                let maker = Expr::Lam { name: name.clone(), params: free[..].into(), body: lambda };
                let maker = if free.is_empty() { lambda } else { self.core.add(maker, span) };
                let body = Copier::within(self.core, maker)?;
                self.core.globals.push(Global { name, module: Global::DERIVED.into(), span: Span::default(), body });
                *self.aging.remainders.entry(text).or_insert(GlobalId(self.core.globals.len() as u32 - 1))
            }
        };
        let maker = self.core.add(Expr::Global(global), span);
        let args = SmallVec::from_iter(free.into_iter().map(|local| self.core.add(Expr::Local(local), span)));
        Some(if args.is_empty() { maker } else { self.core.add(Expr::App(maker, args), span) })
    }
}
