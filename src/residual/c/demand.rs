//! What C may evaluate at once: a term that can neither fail nor loop, or a variable that will be needed anyway.

use super::types::{Type, Types, least_set};
use crate::lang::prim::Prim;
use crate::lang::with_stack;
use crate::residual::term::{Term, TermId, VarId};
use hashbrown::{HashMap, HashSet};
use std::collections::BTreeSet;

pub struct Demand {
    /// The lazy bindings and the parameters that their scope is sure to evaluate.
    pub needed: HashSet<VarId>,
    pub harmless: HashSet<TermId>,
}

impl Demand {
    pub fn new(types: &Types) -> Demand {
        let lets = Analysis::run(types, false).into_iter().filter(|var| types.bound.contains_key(var));
        // An argument cannot wait, so it is enough that every path which gives a result needs it.
        let params = Analysis::run(types, true).into_iter().filter(|var| !types.bound.contains_key(var));
        let needed = lets.chain(params).collect();
        let harmless = least_set(types.tree, |term, known| is_harmless(types, &needed, term, known));
        Demand { needed, harmless }
    }
}

fn is_harmless(types: &Types, needed: &HashSet<VarId>, term: TermId, known: &HashSet<TermId>) -> bool {
    let tree = types.tree;
    let all = |terms: &[TermId]| terms.iter().all(|term| known.contains(term));
    let body = |var: VarId| types.definition(var).is_none_or(|(_, body)| known.contains(&body));
    match &tree[term] {
        _ if types.of(term) == Type::Never => false,
        Term::Lazy(var) => needed.contains(var) || body(*var),
        Term::Apply(function, args) => tree[*function].variable().is_some_and(body) && all(args),
        Term::Prim(prim, operands) => all(operands) && cannot_fail(*prim, types.of(operands[operands.len() - 1])),
        Term::Let(group, rest) => {
            known.contains(rest) && group.iter().all(|&(var, _)| !needed.contains(&var) || body(var))
        }
        Term::Con(_, fields) => all(fields),
        Term::Force(_, value, rest) => all(&[*value, *rest]),
        Term::Case(subject, alts) => {
            let (live, is_complete) = types.live(*subject, alts);
            is_complete && known.contains(subject) && live.iter().all(|alt| known.contains(&alt.body))
        }
        _ => true,
    }
}

pub fn cannot_fail(prim: Prim, last_operand: Type) -> bool {
    match prim {
        Prim::Div | Prim::Mod | Prim::Quot | Prim::Rem => matches!(last_operand, Type::Exactly(by) if by != 0),
        Prim::ShiftLeft | Prim::ShiftRight => matches!(last_operand, Type::Exactly(0..)),
        Prim::Floor | Prim::Ceiling | Prim::Round | Prim::Truncate => last_operand.is_integer(),
        _ => true,
    }
}

/// The variables that a term is sure to evaluate. `None` is all of them, for a term that gives no result.
type Needs = Option<BTreeSet<VarId>>;

fn both(a: Needs, b: Needs) -> Needs {
    a.zip(b).map(|(mut a, mut b)| {
        a.append(&mut b);
        a
    })
}

fn either(a: Needs, b: Needs) -> Needs {
    match (a, b) {
        (Some(a), Some(b)) => Some(&a & &b),
        (a, b) => a.or(b),
    }
}

/// Strictness analysis. It starts by assuming that each function needs everything, and weakens that until it holds.
struct Analysis<'a> {
    types: &'a Types<'a>,
    failure_needs_all: bool,
    /// What running each function or lazy binding needs.
    summaries: HashMap<VarId, BTreeSet<VarId>>,
    needed: HashSet<VarId>,
    changed: bool,
}

impl<'a> Analysis<'a> {
    fn run(types: &'a Types<'a>, failure_needs_all: bool) -> HashSet<VarId> {
        let (summaries, needed) = Default::default();
        let mut analysis = Analysis { types, failure_needs_all, summaries, needed, changed: true };
        while std::mem::take(&mut analysis.changed) {
            analysis.needed.clear();
            types.tree.definitions.iter().rev().for_each(|definition| analysis.summarize(definition.0));
        }
        analysis.needed
    }

    fn summarize(&mut self, var: VarId) {
        let Some((params, body)) = self.types.definition(var).filter(|found| self.types.runs(found.1)) else { return };
        let needs = self.term(body);
        self.needed.extend(params.iter().filter(|param| needs.as_ref().is_none_or(|needs| needs.contains(*param))));
        if let Some(needs) = needs {
            self.changed |= self.summaries.insert(var, needs.clone()) != Some(needs);
        }
    }

    fn all(&mut self, terms: impl IntoIterator<Item = TermId>) -> Needs {
        // Every term is visited, even after one that gives no result, since each may hold bindings.
        terms.into_iter().map(|term| self.term(term)).reduce(both).unwrap_or(Some(BTreeSet::new()))
    }

    fn term(&mut self, term: TermId) -> Needs {
        let types = self.types;
        with_stack(|| match &types.tree[term] {
            _ if types.is_failure(term) => (!self.failure_needs_all).then(BTreeSet::new),
            Term::Value(var) | Term::Lazy(var) => {
                let own = Some(BTreeSet::from([*var]));
                if types.bound.contains_key(var) { both(own, self.summaries.get(var).cloned()) } else { own }
            }
            Term::Apply(function, args) => {
                let function = types.tree[*function].variable()?;
                let args: Vec<Needs> = args.iter().map(|&arg| self.term(arg)).collect();
                let mut needs = self.summaries.get(&function)?.clone();
                let passed = types.definition(function)?.0.iter().zip(args).filter(|(param, _)| needs.remove(*param));
                let passed: Vec<Needs> = passed.map(|(_, arg)| arg).collect();
                passed.into_iter().chain([Some(needs)]).reduce(both)?
            }
            Term::Prim(_, operands) => self.all(operands.iter().copied()),
            Term::Let(group, body) => {
                group.iter().for_each(|binding| self.summarize(binding.0));
                let mut needs = self.term(*body)?;
                self.needed.extend(group.iter().map(|binding| binding.0).filter(|var| needs.remove(var)));
                Some(needs)
            }
            Term::Force(var, value, body) => {
                let mut needs = self.all([*value, *body])?;
                needs.remove(var);
                Some(needs)
            }
            Term::Case(subject, alts) => {
                let (live, is_complete) = types.live(*subject, alts);
                let unmatched = (!is_complete && !self.failure_needs_all).then(BTreeSet::new);
                both(self.term(*subject), live.iter().fold(unmatched, |needs, alt| either(needs, self.term(alt.body))))
            }
            _ => Some(BTreeSet::new()),
        })
    }
}
