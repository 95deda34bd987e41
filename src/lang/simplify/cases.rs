//! Simplifies cases and join points.

use super::occurrences::Usage;
use super::output::is_atom;
use super::{Call, Destination, Lets, Pass, Replacement};
use crate::lang::core::{Alt, ConId, Expr, ExprId, LabelId, LocalId, Span};

impl Pass<'_> {
    pub(super) fn join(&mut self, label: LabelId, target: ExprId, body: ExprId, span: Span, call: Call) -> ExprId {
        let joined = match self.occurrences.of_label(label) {
            Usage::Never => return self.applied(body, call),
            Usage::Once => {
                self.destinations[label.index()] = Destination::Waiting(target);
                self.value(body)
            }
            Usage::Many => {
                let renamed = self.output.fresh_label();
                self.destinations[label.index()] = Destination::Label(renamed);
                let body = self.value(body);
                if self.output.is_jumped_to(renamed) {
                    let target = self.value(target);
                    self.output.join(renamed, target, body, span)
                } else {
                    body
                }
            }
        };
        self.apply(joined, call)
    }

    pub(super) fn case(
        &mut self,
        subject: ExprId,
        binder: LocalId,
        alts: Vec<Alt>,
        default: Option<ExprId>,
        span: Span,
        call: Call,
    ) -> ExprId {
        let subject = self.value(subject);
        let mut lets = Lets::new();
        let chosen = if alts.is_empty() {
            default.filter(|_| self.output.is_value(subject)).inspect(|_| self.bind_ready(binder, subject, &mut lets))
        } else {
            self.choose(subject, &alts, default, &mut lets)
        };
        if let Some(body) = chosen {
            return self.within(lets, body, call);
        }
        let case = self.undecided(subject, binder, alts, default, span);
        self.apply(case, call)
    }

    fn bind_ready(&mut self, local: LocalId, value: ExprId, lets: &mut Lets) {
        match self.occurrences.of_local(local) {
            Usage::Never => drop(self.output.take(value)),
            Usage::Once if !is_atom(self.output.core.expr(value)) => {
                self.replacements[local.index()] = Replacement::Ready(value);
            }
            _ => self.share(local, value, lets),
        }
    }

    /// If the subject's constructor is known, the branch that it takes, whose fields this binds.
    fn choose(&mut self, subject: ExprId, alts: &[Alt], default: Option<ExprId>, lets: &mut Lets) -> Option<ExprId> {
        let (con, atoms) = match *self.output.core.expr(subject) {
            Expr::Con(con, _) => (con, None),
            Expr::Local(local) => self.output.facts(local).shape.clone().map(|(con, atoms)| (con, Some(atoms)))?,
            _ => return None,
        };
        let alt = alts.iter().find(|alt| alt.con == con);
        let body = alt.map(|alt| alt.body).or(default)?;
        let (skipped, fields) = alt.map_or((0, &[][..]), |alt| (alt.skipped, &alt.fields));
        if let (Expr::Con(_, values), _) = self.output.take(subject) {
            fields.iter().zip(&values[skipped..]).for_each(|(&field, &value)| self.bind_ready(field, value, lets));
        }
        for (field, atom) in fields.iter().zip(atoms.iter().flat_map(|atoms| &atoms[skipped..])) {
            self.replacements[field.index()] = Replacement::Atom(atom.clone());
        }
        Some(body)
    }

    /// Within the branches, a variable that is the subject gives way to the binder, whose constructor is known.
    fn undecided(
        &mut self,
        subject: ExprId,
        binder: LocalId,
        mut alts: Vec<Alt>,
        default: Option<ExprId>,
        span: Span,
    ) -> ExprId {
        let binder = self.rename(binder);
        self.output.facts(binder).is_evaluated = true;
        let variable = if let Expr::Local(local) = *self.output.core.expr(subject) { Some(local) } else { None };
        let mut outer_name = None;
        if let Some(local) = variable {
            self.output.core.locals[binder.index()] = self.output.core.locals[local.index()].clone();
            outer_name = self.output.facts(local).value.replace(binder);
        }
        for alt in &mut alts {
            alt.fields = self.rename_all(std::mem::take(&mut alt.fields));
            let names_all = alt.fields.len() == self.output.core.constructors[alt.con.index()].arity;
            // Only in place of a variable is the binder used.
            self.output.facts(binder).shape = (names_all && variable.is_some())
                .then(|| (alt.con, alt.fields.iter().copied().map(Expr::Local).collect()));
            alt.body = self.value(alt.body);
        }
        self.output.facts(binder).shape = None;
        let default = default.map(|body| self.value(body));
        if let Some(local) = variable {
            self.output.facts(local).value = outer_name;
        }
        match (&alts[..], default) {
            ([], Some(body)) => self.output.force(binder, subject, body, span),
            ([yes @ Alt { con: ConId::TRUE, .. }, no @ Alt { con: ConId::FALSE, .. }], None)
                if self.output.is_connective(subject) =>
            {
                let (if_true, if_false) = (self.output.fresh_label(), self.output.fresh_label());
                self.output.redirect(subject, if_true, if_false, span);
                let inner = self.output.join(if_true, yes.body, subject, span);
                self.output.join(if_false, no.body, inner, span)
            }
            _ => self.output.add(Expr::Case { subject, binder, alts, default }, span),
        }
    }
}
