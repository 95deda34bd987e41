//! Copies a body with new variables. On the way it decides each `case` on the time, and opens each shift that it makes.

use super::{MAX_SIZE, end_of, times};
use crate::lang::core::{Alt, ConId, Core, Expr, ExprId, LocalId, Span};
use crate::lang::prim::Prim;
use crate::lang::{tree, with_stack};
use hashbrown::HashMap;
use smallvec::smallvec;

/// The constructor of the step, and the variables that hold its fields.
pub struct Known {
    pub con: ConId,
    pub fields: Vec<LocalId>,
}

/// `whole = step·rest`
struct Time {
    whole: LocalId,
    rest: LocalId,
    step: LocalId,
    /// None if it is no constructor that the body matches.
    known: Option<Known>,
}

pub struct Copier<'a> {
    core: &'a mut Core,
    /// With these, a variable that is neither named nor constant ends the copy. Without, it stays.
    constants: Option<&'a HashMap<LocalId, ExprId>>,
    names: HashMap<LocalId, LocalId>,
    time: Option<Time>,
    room: usize,
}

impl<'a> Copier<'a> {
    pub fn new(core: &'a mut Core, constants: &'a HashMap<LocalId, ExprId>, names: HashMap<LocalId, LocalId>) -> Self {
        Copier { core, constants: Some(constants), names, time: None, room: MAX_SIZE }
    }

    /// A copy for the same scope.
    pub fn within(core: &mut Core, root: ExprId) -> Option<ExprId> {
        Copier { core, constants: None, names: HashMap::new(), time: None, room: MAX_SIZE }.copy(root)
    }

    pub fn resolve(&mut self, whole: LocalId, rest: LocalId, step: LocalId, known: Option<Known>) {
        self.time = Some(Time { whole, rest, step, known });
    }

    pub fn copy(&mut self, id: ExprId) -> Option<ExprId> {
        self.room = self.room.checked_sub(1)?;
        let id = self.core.unfused.get(&id).copied().unwrap_or(id);
        let (mut expr, span) = self.core.exprs[id.index()].clone();
        with_stack(|| {
            match &mut expr {
                Expr::Local(local) => match (self.names.get(local), self.constants) {
                    (Some(&name), _) => *local = name,
                    (None, Some(constants)) => return self.copy(*constants.get(local)?),
                    (None, None) => {}
                },
                Expr::Case { subject, binder, alts, default } if self.is_whole_time(*subject) => {
                    return self.choose(*binder, alts, *default, span);
                }
                // The list in a weak box is also written where the box is read, and must not be aged twice.
                Expr::Let(_, value, body) if matches!(self.core.expr(*value), Expr::Con(ConId::WEAK, _)) => {
                    return self.copy(*body);
                }
                Expr::Case { alts, .. } if let [Alt { con: ConId::WEAK | ConId::LOST, body, .. }] = alts[..] => {
                    return self.copy(body);
                }
                _ if let Some((params, args, call)) = self.shift_made_by(id) => return self.open(&params, &args, call),
                _ => {}
            }
            for local in tree::binders(&mut expr) {
                let twin = tree::twin(self.core, *local);
                self.names.insert(std::mem::replace(local, twin), twin);
            }
            for child in tree::children(&mut expr) {
                *child = self.copy(*child)?;
            }
            Some(self.core.add(expr, span))
        })
    }

    fn name_of(&self, id: ExprId) -> Option<LocalId> {
        if let Expr::Local(local) = self.core.expr(id) { self.names.get(local).copied() } else { None }
    }

    fn is_whole_time(&self, id: ExprId) -> bool {
        self.time.as_ref().is_some_and(|time| self.name_of(id) == Some(time.whole))
    }

    /// `case C xs u of { .. C ys r -> e .. } = e[xs/ys, u/r]`
    fn choose(&mut self, binder: LocalId, alts: &[Alt], default: Option<ExprId>, span: Span) -> Option<ExprId> {
        let Time { whole, rest, step, known } = self.time.as_ref()?;
        self.names.insert(binder, *whole);
        let chosen = known.as_ref().and_then(|known| Some((known, alts.iter().find(|alt| alt.con == known.con)?)));
        if let Some((Known { fields, .. }, alt)) = chosen {
            let values = fields[..fields.len() - 1].iter().chain([rest]).skip(alt.skipped);
            self.names.extend(alt.fields.iter().copied().zip(values.copied()));
        }
        match chosen.map(|pair| pair.1.body).or(default) {
            Some(body) => self.copy(body),
            None => {
                let (subject, binder) = (self.core.add(Expr::Local(*step), span), tree::twin(self.core, binder));
                // It fails as the original would. The subject alone needs no time, so this is in the head.
                Some(self.core.add(Expr::Case { subject, binder, alts: Vec::new(), default: None }, span))
            }
        }
    }

    /// If an expression only makes a closure `\t -> x (C ys t)` on this type of time: variables of that, their values, and its body.
    fn shift_made_by(&self, id: ExprId) -> Option<(Vec<LocalId>, Vec<ExprId>, ExprId)> {
        let end = end_of(self.core, self.time.as_ref()?.known.as_ref()?.con);
        let (mut lambda, args) = match self.core.expr(id) {
            Expr::App(callee, args) if let Expr::Global(global) = self.core.expr(*callee) => {
                (self.core.globals[global.index()].body, &args[..])
            }
            _ => (id, &[][..]),
        };
        let mut all = Vec::new();
        while let Expr::Lam { params, body, .. } = self.core.expr(lambda) {
            all.extend(params);
            if all.len() > args.len() {
                let Expr::App(_, passed) = self.core.expr(*body) else { return None };
                let Expr::Con(con, _) = self.core.expr(passed[passed.len() - 1]) else { return None };
                let is_shift = all.len() == args.len() + 1
                    && end_of(self.core, *con) == end
                    && times::shift(self.core, lambda).is_some();
                return is_shift.then(|| (all, args.to_vec(), *body));
            }
            lambda = *body;
        }
        None
    }

    /// `\t -> x (C ys t) = Later x (C ys end)`
    fn open(&mut self, params: &[LocalId], args: &[ExprId], call: ExprId) -> Option<ExprId> {
        let (Expr::App(callee, mut passed), span) = self.core.exprs[call.index()].clone() else { return None };
        let args = args.iter().map(|&arg| self.copy(arg)).collect::<Option<Vec<_>>>()?;
        let (outer, mut lets) = (self.names.clone(), Vec::new());
        for (&param, arg) in params.iter().zip(args) {
            let name = if let Expr::Local(local) = *self.core.expr(arg) {
                local
            } else {
                lets.push((tree::twin(self.core, param), arg));
                lets[lets.len() - 1].0
            };
            self.names.insert(param, name);
        }
        let (steps, _) = times::steps(self.core, passed.pop()?);
        let function = if passed.is_empty() { callee } else { self.core.add(Expr::App(callee, passed), span) };
        let mut aged = self.copy(function)?;
        for step in steps {
            let step = self.step(step)?;
            aged = self.core.add(Expr::Prim(Prim::Later, smallvec![aged, step]), span);
        }
        self.names = outer;
        Some(lets.into_iter().rfold(aged, |body, (local, value)| self.core.add(Expr::Let(local, value, body), span)))
    }

    /// The step for one constructor of a time. One that equals the transition's own is that very object.
    fn step(&mut self, id: ExprId) -> Option<ExprId> {
        let Time { step, known, .. } = self.time.as_ref()?;
        let is_own = known.as_ref().is_some_and(|known| {
            let mut pairs = times::leading_fields(self.core, id).iter().zip(&known.fields);
            matches!(self.core.expr(id), Expr::Con(con, _) if *con == known.con)
                && pairs.all(|(&field, &own)| self.name_of(field) == Some(own))
        });
        if is_own {
            return Some(self.core.add(Expr::Local(*step), self.core.span(id)));
        }
        let step = times::step_of(self.core, id);
        self.copy(step)
    }
}
