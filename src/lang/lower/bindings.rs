//! Lowers groups of bindings. A pattern binding becomes one hidden binding, and a selection from it per variable.

use super::Lowerer;
use super::names::{Group, Local};
use super::patterns::{Pat, Pattern};
use crate::lang::core::{Alt, ConId, Expr, ExprId, Span};
use crate::lang::graph::components;
use crate::lang::names::check_binders;
use crate::lang::source::{Diagnostic, Result};
use crate::lang::syntax::ast::{Binding, Bindings, Clause, Name, Node};
use hashbrown::HashSet;
use smallvec::{SmallVec, smallvec};

const BINDING_PLACE: &str = "the binding of";

/// Where a variable of a lazy pattern lies in what [`Lowerer::destructure`] gives.
#[derive(Clone, Copy)]
pub enum Part {
    Whole,
    Field(ConId, usize),
}

/// One variable that a group binds.
pub struct Member<'a> {
    pub name: Name<'a>,
    pub source: Source<'a>,
}

pub enum Source<'a> {
    Clauses(&'a [Clause<'a>]),
    /// Hidden. The members for its variables follow it.
    Pattern {
        pattern: Pat<'a>,
        variables: Vec<Name<'a>>,
        body: Node<'a>,
    },
    /// A part of the member with this index.
    PartOf(usize),
}

impl Member<'_> {
    pub fn is_hidden(&self) -> bool {
        matches!(self.source, Source::Pattern { .. })
    }

    fn is_strict(&self) -> bool {
        matches!(self.source, Source::Pattern { pattern: Pattern::Bang(_), .. })
    }
}

impl<'a> Lowerer<'a, '_> {
    /// The variables of a group.
    pub(super) fn members(&mut self, group: &'a Bindings<'a>) -> Result<Vec<Member<'a>>> {
        let mut members = Vec::new();
        for binding in &group.bindings {
            match binding {
                Binding::Function(name, clauses) => {
                    members.push(Member { name: *name, source: Source::Clauses(clauses) })
                }
                Binding::Pattern(left, body) => {
                    let ((pattern, variables), index) = (self.pattern(left)?, members.len());
                    let name = Name { text: variables.first().map_or("_", |first| first.text), span: left.span };
                    members
                        .push(Member { name, source: Source::Pattern { pattern, variables: variables.clone(), body } });
                    members.extend(variables.into_iter().map(|name| Member { name, source: Source::PartOf(index) }));
                }
            }
        }
        let names = members.iter().filter(|member| !member.is_hidden()).map(|member| member.name);
        check_binders(names.clone(), "is defined more than once")?;
        if !group.signatures.is_empty() {
            let defined: HashSet<_> = names.map(|name| name.text).collect();
            let mut signed = group.signatures.iter().map(|signature| signature.name);
            if let Some(name) = signed.find(|name| !defined.contains(name.text)) {
                return Err(Diagnostic::at(name.span, format!("`{}` has a signature, but no definition", name.text)));
            }
        }
        Ok(members)
    }

    /// The value of one member. Members must be lowered in order, with `parts` carried along.
    pub(super) fn member_value(
        &mut self,
        member: &Member<'a>,
        parts: &mut Vec<Part>,
        reference: impl Fn(usize) -> Expr,
    ) -> Result<ExprId> {
        let span = member.name.span;
        self.with_owner(member.name.text, |this| match &member.source {
            Source::Clauses(clauses) => this.function(clauses, "the definition of", span),
            Source::Pattern { pattern, variables, body } => {
                let subject = this.or_fail(BINDING_PLACE, span, |this, failure| this.right_side(body, failure))?;
                let value;
                (value, *parts) = this.destructure(pattern, variables, subject, span)?;
                parts.reverse();
                Ok(value)
            }
            Source::PartOf(index) => Ok(this.select(reference(*index), parts.pop().unwrap_or(Part::Whole), span)),
        })
    }

    pub(super) fn let_in(
        &mut self,
        group: &'a Bindings<'a>,
        body: impl FnOnce(&mut Self) -> Result<ExprId>,
    ) -> Result<ExprId> {
        let members = self.members(group)?;
        let ids: Vec<_> = members.iter().map(|member| self.draft.fresh_local(member.name.text)).collect();
        let depth = self.groups.len();
        self.groups.push(Group { mentions: vec![Vec::new(); members.len()], current: None });
        let (mut values, mut parts) = (Vec::new(), Vec::new());
        let mut result = self.scoped(|this| {
            for (index, member) in members.iter().enumerate().filter(|(_, member)| !member.is_hidden()) {
                let local =
                    Local { id: ids[index], fixity: group.fixity(member.name.text), member: Some((depth, index)) };
                this.locals.bind(member.name.text, local);
            }
            for (index, member) in members.iter().enumerate() {
                this.groups[depth].current = Some(index);
                if let Source::PartOf(whole) = member.source {
                    this.groups[depth].mentions[index].push(whole);
                }
                values.push(this.member_value(member, &mut parts, |whole| Expr::Local(ids[whole]))?);
            }
            this.groups[depth].current = None;
            body(this)
        })?;
        let mentions = self.groups.pop().map(|group| group.mentions).unwrap_or_default();
        for component in components(&mentions).into_iter().rev() {
            let first = component.members[0];
            let span = members[first].name.span;
            result = if component.is_cyclic {
                for &strict in component.members.iter().filter(|&&index| members[index].is_strict()) {
                    let subject = self.draft.local(ids[strict], span);
                    result = self.draft.case(subject, Vec::new(), Some(result), span);
                }
                let bindings = component.members.iter().map(|&index| (ids[index], values[index])).collect();
                self.draft.add(Expr::LetRec(bindings, result), span)
            } else if members[first].is_strict() {
                self.draft.force(ids[first], values[first], result, span)
            } else {
                self.draft.add(Expr::Let(ids[first], values[first], result), span)
            };
        }
        Ok(result)
    }

    /// A value whose evaluation matches `pattern` against `subject`, and where each variable then lies in it.
    pub(super) fn destructure(
        &mut self,
        pattern: Pat<'a>,
        variables: &[Name<'a>],
        subject: ExprId,
        span: Span,
    ) -> Result<(ExprId, Vec<Part>)> {
        let is_variable = |pattern: Pat| matches!(pattern, Pattern::Named(_, Pattern::Any));
        let (bare, is_strict) = match pattern {
            Pattern::Bang(inner) => (*inner, true),
            Pattern::Lazy(inner, _) => (*inner, false),
            _ => (pattern, false),
        };
        match bare {
            _ if is_variable(bare) => return Ok((subject, vec![Part::Whole])),
            Pattern::Con(id, fields)
                if fields.iter().all(|field| is_variable(field) || matches!(field, Pattern::Any))
                    && !(is_strict && bare.is_refutable(self.core)) =>
            {
                let named = (0..fields.len()).filter(|&index| is_variable(fields[index]));
                return Ok((subject, named.map(|index| Part::Field(*id, index)).collect()));
            }
            _ => {}
        }
        // Evaluating a strict binding must not evaluate its only variable, so that one is packed too.
        let size = if variables.len() == 1 && is_strict { 2 } else { variables.len() };
        let tuple = (size != 1).then(|| self.constructors.tuple(self.core, size));
        let local = self.draft.fresh_local("a");
        let matched = self.or_fail(BINDING_PLACE, span, |this, failure| {
            this.match_one(local, pattern, failure, |this| {
                let values = variables.iter().cycle().take(size).map(|name| this.variable(*name));
                let values: SmallVec<_> = values.collect::<Result<_>>()?;
                Ok(match tuple {
                    Some(id) => this.draft.add(Expr::Con(id, values), span),
                    None => values[0],
                })
            })
        })?;
        let parts = (0..variables.len()).map(|index| tuple.map_or(Part::Whole, |id| Part::Field(id, index)));
        Ok((self.draft.add(Expr::Let(local, subject, matched), span), parts.collect()))
    }

    pub(super) fn select(&mut self, whole: Expr, part: Part, span: Span) -> ExprId {
        let whole = self.draft.add(whole, span);
        let Part::Field(con, index) = part else { return whole };
        let alt = self.field_alternative(con, index, span);
        self.name_match(BINDING_PLACE, span);
        self.draft.case(whole, vec![alt], None, span)
    }

    /// The alternative that gives one field of a constructor.
    pub(super) fn field_alternative(&mut self, con: ConId, index: usize, span: Span) -> Alt {
        let field = self.field_variable(con, index);
        Alt { con, skipped: index, fields: smallvec![field], body: self.draft.local(field, span) }
    }
}
