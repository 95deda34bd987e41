//! Lowers `RULES` pragmas.

use super::Lowerer;
use super::expressions::negated;
use crate::lang::core::{ConId, Literal, Rule, RulePattern, SITE_PARAMETER};
use crate::lang::draft::{Inlining, Role};
use crate::lang::names::check_binders;
use crate::lang::names::scope::Meaning;
use crate::lang::source::{Diagnostic, Result};
use crate::lang::syntax::ast::{Form, Name, Node, RuleDeclaration};
use crate::lang::wording::count;
use smallvec::SmallVec;

/// A left side is a tree that is walked and dropped by plain recursion, so it must stay small.
const MAX_LEFT_SIDE_NODES: usize = 200;

struct LeftSide<'a> {
    params: &'a [Name<'a>],
    /// Whether each parameter has occurred. Those past `params` match the hidden sites of calls.
    used: Vec<bool>,
    size: usize,
}

impl<'a> Lowerer<'a, '_> {
    pub fn rule(&mut self, rule: &'a RuleDeclaration<'a>) -> Result<()> {
        check_binders(rule.params.iter().copied(), "is bound twice in one rule")?;
        let mut left = LeftSide { params: &rule.params, used: vec![false; rule.params.len()], size: 0 };
        let mut params: SmallVec<_> = rule.params.iter().map(|name| self.draft.fresh_local(name.text)).collect();
        self.owner = rule.name.clone();
        let (pattern, body) = self.scoped(|this| {
            rule.params.iter().zip(&params).for_each(|(name, &local)| this.bind(name.text, local));
            Ok((this.rule_pattern(rule.lhs, &[], &mut left)?, this.expression(rule.rhs)?))
        })?;
        let RulePattern::Call(head, args) = pattern else {
            return Err(Diagnostic::at(rule.lhs.span, "the left side of a rule must call a top-level function"));
        };
        if let Some((name, _)) = rule.params.iter().zip(&left.used).find(|(_, used)| !**used) {
            return Err(Diagnostic::at(name.span, format!("`{}` does not occur on the left of its rule", name.text)));
        }
        params.resize_with(left.used.len(), || self.draft.fresh_local(SITE_PARAMETER));
        let (rhs, body) = (self.declare_global("rule", rule.span), self.lambda(params, body, rule.rhs.span));
        self.define(rhs, body, Inlining::Never, Role::Plain);
        self.draft.rules.push(Rule {
            name: rule.name.clone(),
            span: rule.span,
            arity: left.used.len(),
            head,
            args,
            rhs,
        });
        Ok(())
    }

    fn rule_patterns(&mut self, nodes: &[Node<'a>], left: &mut LeftSide) -> Result<Vec<RulePattern>> {
        nodes.iter().map(|node| self.rule_pattern(node, &[], left)).collect()
    }

    /// The pattern for `node` applied to `args`.
    fn rule_pattern(&mut self, node: Node<'a>, args: &[Node<'a>], left: &mut LeftSide) -> Result<RulePattern> {
        let refuse = |what: &str| Diagnostic::at(node.span, format!("the left side of a rule {what}"));
        let invalid = || refuse("may hold only its variables, literals, constructors and calls of top-level functions");
        left.size += 1;
        if left.size > MAX_LEFT_SIDE_NODES {
            return Err(refuse(&format!("may have at most {MAX_LEFT_SIDE_NODES} parts")));
        }
        Ok(match &node.form {
            Form::Apply(function, first) => self.rule_pattern(function, &[first, args].concat(), left)?,
            Form::Operators(terms) => self.group_operators(terms).and_then(|it| self.rule_pattern(it, args, left))?,
            Form::Variable(name) => match left.params.iter().position(|param| param.text == name.text) {
                Some(_) if !args.is_empty() => return Err(refuse("cannot apply one of its variables")),
                Some(index) => {
                    left.used[index] = true;
                    RulePattern::Param(index)
                }
                None => {
                    let entity = self.entity(*name)?;
                    let mut args = self.rule_patterns(args, left)?;
                    if matches!(entity.meaning, Meaning::Value { takes_site: true, .. }) {
                        args.insert(0, RulePattern::Param(left.used.len()));
                        left.used.push(true);
                    }
                    RulePattern::Call(entity.global().ok_or_else(invalid)?, args)
                }
            },
            Form::Constructor(name) => {
                let variant = self.variant(*name, |_, variant| variant.strict.len() == args.len())?;
                if variant.strict.len() != args.len() {
                    return Err(refuse(&format!(
                        "must give `{}` its {}",
                        name.text,
                        count(variant.strict.len(), "field")
                    )));
                }
                RulePattern::Con(variant.id, self.rule_patterns(args, left)?)
            }
            _ if !args.is_empty() => return Err(invalid()),
            Form::Literal(Literal::Text(text)) if text.is_empty() => RulePattern::Con(ConId::NIL, Vec::new()),
            Form::Literal(literal) => RulePattern::Literal(literal.clone()),
            Form::Negate(operand) => RulePattern::Literal(negated(operand).ok_or_else(invalid)?),
            Form::Tuple(components) => {
                let components: Vec<_> = components.iter().copied().collect::<Option<_>>().ok_or_else(invalid)?;
                let id = self.constructors.tuple(self.core, components.len());
                RulePattern::Con(id, self.rule_patterns(&components, left)?)
            }
            Form::List(items) => {
                let (items, nil) = (self.rule_patterns(items, left)?, RulePattern::Con(ConId::NIL, Vec::new()));
                items.into_iter().rfold(nil, |rest, item| RulePattern::Con(ConId::CONS, vec![item, rest]))
            }
            _ => return Err(invalid()),
        })
    }
}
