//! Residual programs as expression trees. Terms live in one arena, so a deep tree is walked and dropped in a loop.

use crate::lang::core::{ConId, Span, index_type};
use crate::lang::prim::Prim;
use hashbrown::{HashMap, HashSet};
use num_bigint::BigInt;
use std::ops::{Index, IndexMut};
use std::rc::Rc;

index_type!(/** A node of a [`Tree`]. Each has one parent. */ TermId);
index_type!(/** A variable, local or top-level. Each is bound in exactly one place. */ VarId);

pub type Binding = (VarId, TermId);

#[derive(Clone, Debug)]
pub enum Term {
    /// A variable that is evaluated by the time this is, so that evaluating it here does nothing.
    Value(VarId),
    /// A variable that may still be a thunk.
    Lazy(VarId),
    Integer(BigInt),
    Double(f64),
    Char(char),
    /// A function that is defined elsewhere under this name.
    Outside(Rc<str>),
    /// In a snapshot, the mark for something that is not shown.
    Gap(&'static str),
    Con(ConId, Vec<TermId>),
    /// With no parameters, it runs when it is applied to no arguments.
    Lambda(Vec<VarId>, TermId),
    Apply(TermId, Vec<TermId>),
    /// Evaluates its operands from left to right. `Error` has only its message.
    Prim(Prim, Vec<TermId>),
    /// Lazy bindings, which may mention each other.
    Let(Vec<Binding>, TermId),
    /// Evaluates the first term, names its value, and goes on with the second.
    Force(VarId, TermId, TermId),
    Case(TermId, Vec<Alternative>),
    Fail(Rc<str>),
}

#[derive(Clone, Debug)]
pub struct Alternative {
    /// Absent in the default, which comes last.
    pub con: Option<ConId>,
    pub fields: Vec<VarId>,
    pub body: TermId,
}

impl Term {
    pub fn variable(&self) -> Option<VarId> {
        if let Term::Value(var) | Term::Lazy(var) = *self { Some(var) } else { None }
    }

    /// Whether evaluating it does nothing.
    pub fn is_value(&self) -> bool {
        match self {
            Term::Value(_) | Term::Integer(_) | Term::Double(_) | Term::Char(_) | Term::Outside(_) => true,
            Term::Con(..) => true,
            Term::Lambda(params, _) => !params.is_empty(),
            _ => false,
        }
    }

    pub fn is_failure(&self) -> bool {
        matches!(self, Term::Fail(_) | Term::Prim(Prim::Error, _))
    }

    pub fn children(&self) -> Vec<TermId> {
        match self {
            Term::Con(_, parts) | Term::Prim(_, parts) => parts.clone(),
            Term::Lambda(_, body) => vec![*body],
            Term::Apply(function, args) => [function].into_iter().chain(args).copied().collect(),
            Term::Let(bindings, body) => bindings.iter().map(|binding| binding.1).chain([*body]).collect(),
            Term::Force(_, value, body) => vec![*value, *body],
            Term::Case(subject, alts) => [*subject].into_iter().chain(alts.iter().map(|alt| alt.body)).collect(),
            _ => Vec::new(),
        }
    }

    pub fn binders(&self) -> Vec<VarId> {
        match self {
            Term::Lambda(params, _) => params.clone(),
            Term::Let(bindings, _) => bindings.iter().map(|binding| binding.0).collect(),
            Term::Force(var, ..) => vec![*var],
            Term::Case(_, alts) => alts.iter().flat_map(|alt| &alt.fields).copied().collect(),
            _ => Vec::new(),
        }
    }
}

#[derive(Default)]
pub struct Variable {
    /// What the source calls it.
    pub name: Option<Rc<str>>,
    /// Whether it is a local function that is only called in the tail positions of its `Let`.
    pub is_join: bool,
}

#[derive(Default)]
pub struct Tree {
    terms: Vec<Term>,
    /// For each term, the nearest place in the user's source.
    spans: Vec<Span>,
    pub variables: Vec<Variable>,
    /// The top level. The first is the one that was asked for.
    pub definitions: Vec<Binding>,
}

impl Tree {
    pub fn add(&mut self, term: Term, span: Span) -> TermId {
        self.terms.push(term);
        self.spans.push(span);
        TermId(self.terms.len() as u32 - 1)
    }

    pub fn fresh(&mut self, name: Option<Rc<str>>) -> VarId {
        self.variables.push(Variable { name, is_join: false });
        VarId(self.variables.len() as u32 - 1)
    }

    pub fn span(&self, term: TermId) -> Span {
        self.spans[term.index()]
    }

    /// The parameters of the first definition.
    pub fn params(&self) -> &[VarId] {
        if let Term::Lambda(params, _) = &self[self.definitions[0].1] { params } else { &[] }
    }

    pub fn is_join(&self, var: VarId) -> bool {
        self.variables[var.index()].is_join
    }

    /// Gives a variable a name, unless it has one.
    pub fn suggest(&mut self, var: VarId, name: Option<Rc<str>>) {
        let known = &mut self.variables[var.index()].name;
        *known = known.take().or(name);
    }

    /// Puts the term `from` in the place of `to`.
    pub fn replace(&mut self, to: TermId, from: TermId) {
        self[to] = self[from].clone();
        self.spans[to.index()] = self.span(from);
    }

    /// A term and all below it, parents first.
    pub fn below(&self, root: TermId) -> Vec<TermId> {
        let (mut order, mut waiting) = (Vec::new(), vec![root]);
        while let Some(term) = waiting.pop() {
            order.push(term);
            waiting.extend(self[term].children().into_iter().rev());
        }
        order
    }

    /// Every term, parents first.
    pub fn all(&self) -> Vec<TermId> {
        self.definitions.iter().flat_map(|definition| self.below(definition.1)).collect()
    }

    /// How often each variable occurs.
    pub fn uses(&self) -> Vec<usize> {
        let mut uses = vec![0; self.variables.len()];
        self.all().into_iter().filter_map(|term| self[term].variable()).for_each(|var| uses[var.index()] += 1);
        uses
    }

    /// What the top level and every `Let` bind.
    pub fn bindings(&self) -> Vec<Binding> {
        let mut bindings = self.definitions.clone();
        for term in self.all() {
            if let Term::Let(group, _) = &self[term] {
                bindings.extend(group);
            }
        }
        bindings
    }

    /// Replaces variables by others, which may be replaced in turn.
    pub fn rename(&mut self, renaming: &HashMap<VarId, VarId>) {
        for term in self.all() {
            if let Term::Value(var) | Term::Lazy(var) = &mut self[term] {
                while let Some(&other) = renaming.get(var) {
                    *var = other;
                }
            }
        }
    }

    /// Keeps the definitions that the first one needs, in the order in which it comes to need them.
    pub fn prune(&mut self) {
        let bodies: HashMap<VarId, TermId> = self.definitions.iter().copied().collect();
        self.definitions.truncate(1);
        let mut kept: HashSet<VarId> = self.definitions.iter().map(|definition| definition.0).collect();
        let mut done = 0;
        while let Some(&(_, body)) = self.definitions.get(done) {
            done += 1;
            for term in self.below(body) {
                let definition = self[term].variable().and_then(|var| Some((var, *bodies.get(&var)?)));
                self.definitions.extend(definition.filter(|definition| kept.insert(definition.0)));
            }
        }
    }

    /// The elements of a chain of `:`, and what ends it unless that is `[]`.
    pub fn list(&self, mut term: TermId) -> (Vec<TermId>, Option<TermId>) {
        let mut items = Vec::new();
        while let Term::Con(ConId::CONS, cell) = &self[term] {
            items.push(cell[0]);
            term = cell[1];
        }
        (items, Some(term).filter(|&end| !matches!(self[end], Term::Con(ConId::NIL, _))))
    }

    /// The text of a literal string that is not empty.
    pub fn text(&self, term: TermId) -> Option<String> {
        let (items, end) = self.list(term);
        self.characters(&items).filter(|text| end.is_none() && !text.is_empty())
    }

    /// The text that these terms spell, if each is a character.
    pub fn characters(&self, items: &[TermId]) -> Option<String> {
        items.iter().map(|&item| if let Term::Char(char) = self[item] { Some(char) } else { None }).collect()
    }
}

impl Index<TermId> for Tree {
    type Output = Term;

    fn index(&self, term: TermId) -> &Term {
        &self.terms[term.index()]
    }
}

impl IndexMut<TermId> for Tree {
    fn index_mut(&mut self, term: TermId) -> &mut Term {
        &mut self.terms[term.index()]
    }
}
