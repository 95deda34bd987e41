//! Lowers record construction, update and selection.

use super::Lowerer;
use crate::lang::core::{Alt, ConId, Expr, ExprId, LocalId, Span};
use crate::lang::names::check_binders;
use crate::lang::names::constructors::is_exhaustive;
use crate::lang::names::scope::{Meaning, Variant};
use crate::lang::source::{Diagnostic, Result};
use crate::lang::syntax::ast::{Form, Name, Node, split_qualifier};
use smallvec::{SmallVec, smallvec};

type Fields<'a> = [(Name<'a>, Node<'a>)];

fn check_labels(fields: &Fields) -> Result<()> {
    let labels = fields.iter().map(|&(label, _)| Name { text: split_qualifier(label.text).1, ..label });
    check_binders(labels, "is given twice in one record")
}

impl<'a> Lowerer<'a, '_> {
    pub(super) fn label_index(&self, con: ConId, label: &str) -> Option<usize> {
        let label = split_qualifier(label).1;
        self.core.constructors[con.index()].labels.iter().position(|declared| &**declared == label)
    }

    fn has_labels(&self, variant: &Variant, fields: &Fields) -> bool {
        fields.iter().all(|(label, _)| self.label_index(variant.id, label.text).is_some())
    }

    pub(super) fn field_variable(&mut self, con: ConId, index: usize) -> LocalId {
        let label = self.core.constructors[con.index()].labels.get(index);
        self.draft.fresh_local(label.cloned().unwrap_or_else(|| "x".into()))
    }

    /// A constructor, and the given fields in the order of its declaration.
    pub(super) fn arrange_fields(
        &mut self,
        name: Name<'a>,
        fields: &Fields<'a>,
    ) -> Result<(Variant, Vec<Option<Node<'a>>>)> {
        check_labels(fields)?;
        let variant = self.variant(name, |this, variant| this.has_labels(variant, fields))?;
        let mut arranged = vec![None; variant.strict.len()];
        for &(label, value) in fields {
            let message = || format!("the constructor `{}` has no field `{}`", name.text, label.text);
            let index =
                self.label_index(variant.id, label.text).ok_or_else(|| Diagnostic::at(label.span, message()))?;
            arranged[index] = Some(value);
        }
        Ok((variant, arranged))
    }

    /// The variable that `..` stands for at a field.
    pub(super) fn pun(&self, variant: &Variant, index: usize, span: Span) -> Option<Node<'a>> {
        let label = self.trees.name(self.core.constructors[variant.id.index()].labels.get(index)?, span);
        Some(self.trees.node(Form::Variable(label), span))
    }

    pub(super) fn record(
        &mut self,
        subject: Node<'a>,
        fields: &Fields<'a>,
        wildcard: bool,
        span: Span,
    ) -> Result<ExprId> {
        let Form::Constructor(name) = subject.form else {
            if wildcard || fields.is_empty() {
                return Err(Diagnostic::at(span, "a record update must name the fields that it changes"));
            }
            return self.update(subject, fields, span);
        };
        let (variant, given) = self.arrange_fields(name, fields)?;
        let mut values = SmallVec::new();
        for (index, field) in given.into_iter().enumerate() {
            let is_bound =
                |pun: &Node| matches!(pun.form, Form::Variable(name) if self.locals.get(name.text).is_some());
            if let Some(field) =
                field.or_else(|| self.pun(&variant, index, span).filter(|pun| wildcard && is_bound(pun)))
            {
                values.push(self.expression(field)?);
                continue;
            }
            let label = self.core.constructors[variant.id.index()].labels.get(index);
            let field = label.map_or_else(|| format!("field {}", index + 1), |label| format!("the field `{label}`"));
            let message = format!("this `{}` is built without {field}", name.text);
            if variant.strict[index] && !variant.is_newtype {
                return Err(Diagnostic::at(span, format!("{message}, which is strict")));
            }
            values.push(self.draft.add(Expr::Fail(message.into()), span));
        }
        Ok(self.construct(&variant, values, span))
    }

    fn update(&mut self, subject: Node<'a>, fields: &Fields<'a>, span: Span) -> Result<ExprId> {
        check_labels(fields)?;
        let subject = self.expression(subject)?;
        let (mut owners, mut changes) = (Vec::new(), Vec::new());
        for &(label, value) in fields {
            let Meaning::Label(_, variants) = &self.entity(label)?.meaning else {
                return Err(Diagnostic::at(label.span, format!("`{}` is not a record field", label.text)));
            };
            owners = variants.iter().filter(|variant| self.has_labels(variant, fields)).cloned().collect();
            changes.push((label.text, self.draft.fresh_local(split_qualifier(label.text).1), self.expression(value)?));
        }
        if owners.is_empty() {
            return Err(Diagnostic::at(span, "no constructor has all the fields of this update"));
        }
        if self.is_erased(owners[0].id) {
            return Ok(changes[0].2);
        }
        let mut alts = Vec::new();
        for variant in &owners {
            let old: SmallVec<_> =
                (0..variant.strict.len()).map(|index| self.field_variable(variant.id, index)).collect();
            let mut new = old.clone();
            for &(label, local, _) in &changes {
                self.label_index(variant.id, label).into_iter().for_each(|index| new[index] = local);
            }
            let new = new.into_iter().map(|local| self.draft.local(local, span)).collect();
            alts.push(Alt::new(variant.id, old, self.construct(variant, new, span)));
        }
        let updated = self.case_on_record(subject, alts, fields[0].0.text, span);
        Ok(changes
            .into_iter()
            .rfold(updated, |body, (_, local, value)| self.draft.add(Expr::Let(local, value, body), span)))
    }

    pub(super) fn selector(&mut self, label: Name, owners: &[Variant]) -> ExprId {
        let mut alts = Vec::new();
        for owner in owners {
            let index = self.label_index(owner.id, label.text);
            alts.extend(index.map(|index| self.field_alternative(owner.id, index, label.span)));
        }
        let params = smallvec![self.draft.fresh_local("record")];
        let subject = self.draft.local(params[0], label.span);
        let body = if self.is_erased(owners[0].id) {
            subject
        } else {
            self.case_on_record(subject, alts, label.text, label.span)
        };
        self.draft.add(Expr::Lam { name: label.text.into(), params, body }, label.span)
    }

    fn case_on_record(&mut self, subject: ExprId, alts: Vec<Alt>, label: &str, span: Span) -> ExprId {
        let present: Vec<_> = alts.iter().map(|alt| alt.con).collect();
        let default = (!is_exhaustive(self.core, &present)).then(|| {
            let message = format!("no pattern matches: this value's constructor has no field `{label}`");
            self.draft.add(Expr::Fail(message.into()), span)
        });
        self.draft.case(subject, alts, default, span)
    }
}
