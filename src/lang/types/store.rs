//! Types and kinds. They are nodes of one arena, so a deep one is dropped without recursion.

use crate::lang::core::index_type;
use crate::lang::names::scope::TypeName;
use crate::lang::with_stack;
use ena::unify::{InPlaceUnificationTable, NoError, UnifyKey, UnifyValue};
use std::rc::Rc;

/// The most parts that a type may have, written out in full.
pub const MAX_SIZE: usize = 100_000;

index_type!(Type);
index_type!(/** One that a `forall` binds, or that stands for any type while a definition is checked. */ Variable);
index_type!(/** A type that is yet to be inferred. */ Unknown);
index_type!(SchemeId);
index_type!(/** How many sets of assumptions lie around a place. */ Level);

impl Level {
    pub const TOP: Level = Level(0);
    /// That of an unknown kind, which may be solved anywhere, and of a variable that no unknown may take.
    pub const INNERMOST: Level = Level(u32::MAX);
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Node {
    Name(TypeName),
    Apply(Type, Type),
    Variable(Variable),
    Unknown(Unknown),
    Forall(SchemeId),
    /// A use of a synonym, kept for messages.
    Alias {
        written: Type,
        meaning: Type,
    },
}

/// `forall variables. context => body`
#[derive(Clone, Debug)]
pub struct Scheme {
    pub variables: Vec<Variable>,
    pub context: Vec<Type>,
    pub body: Type,
    /// Whether the `forall` is written, so that its variables scope over a definition.
    pub is_explicit: bool,
}

#[derive(Clone, Debug)]
pub struct VariableInfo {
    pub name: Rc<str>,
    pub kind: Type,
    pub level: Level,
    /// Whether no source names it, so that `@` passes it over.
    pub is_inferred: bool,
    /// What a match on a GADT has shown it to be, at the place being checked.
    pub equal: Option<Type>,
}

#[derive(Clone, Copy, Debug)]
pub enum Solution {
    /// It may take only variables of this level or of outer ones.
    Open(Level),
    Known(Type),
}

impl UnifyKey for Unknown {
    type Value = Solution;

    fn index(&self) -> u32 {
        self.0
    }

    fn from_index(index: u32) -> Unknown {
        Unknown(index)
    }

    fn tag() -> &'static str {
        "Unknown"
    }
}

impl UnifyValue for Solution {
    type Error = NoError;

    fn unify_values(first: &Solution, second: &Solution) -> Result<Solution, NoError> {
        Ok(match (*first, *second) {
            (Solution::Open(a), Solution::Open(b)) => Solution::Open(a.min(b)),
            (Solution::Open(_), known) | (known, _) => known,
        })
    }
}

pub type Substitution = Vec<(Variable, Type)>;

#[derive(Debug, Default)]
pub struct Store {
    nodes: Vec<Node>,
    schemes: Vec<Rc<Scheme>>,
    pub variables: Vec<VariableInfo>,
    pub(super) unknowns: InPlaceUnificationTable<Unknown>,
    /// The node of each unknown.
    unknown_nodes: Vec<Type>,
    /// Unknowns of outer levels than this must be solved outside: an equation that holds here does not hold there.
    pub touchable: Option<Level>,
    /// Whether a type has passed [`MAX_SIZE`]. Nothing is then walked, unified or to be believed.
    pub has_overflowed: bool,
}

/// The first names, whose nodes have the same numbers.
impl Type {
    pub const ARROW: Type = Type(0);
    pub const LIST: Type = Type(1);
    /// The kind of the types that have values.
    pub const STAR: Type = Type(2);
    pub const CONSTRAINT: Type = Type(3);
    pub const EQUAL: Type = Type(4);
}

impl Store {
    pub fn add(&mut self, node: Node) -> Type {
        self.nodes.push(node);
        Type(self.nodes.len() as u32 - 1)
    }

    pub fn apply(&mut self, head: Type, args: impl IntoIterator<Item = Type>) -> Type {
        args.into_iter().fold(head, |head, arg| self.add(Node::Apply(head, arg)))
    }

    pub fn function(&mut self, params: &[Type], result: Type) -> Type {
        params.iter().rfold(result, |result, &param| self.apply(Type::ARROW, [param, result]))
    }

    pub fn unknown(&mut self, level: Level) -> Type {
        let unknown = self.unknowns.new_key(Solution::Open(level));
        let ty = self.add(Node::Unknown(unknown));
        self.unknown_nodes.push(ty);
        ty
    }

    pub fn unknown_kind(&mut self) -> Type {
        self.unknown(Level::INNERMOST)
    }

    pub fn variable(&mut self, name: Rc<str>, kind: Type, level: Level) -> (Variable, Type) {
        let variable = Variable(self.variables.len() as u32);
        self.variables.push(VariableInfo { name, kind, level, is_inferred: false, equal: None });
        (variable, self.add(Node::Variable(variable)))
    }

    /// Only the body, if nothing is quantified or assumed.
    pub fn forall(&mut self, scheme: Scheme) -> Type {
        if scheme.variables.is_empty() && scheme.context.is_empty() {
            return scheme.body;
        }
        self.schemes.push(Rc::new(scheme));
        self.add(Node::Forall(SchemeId(self.schemes.len() as u32 - 1)))
    }

    pub fn scheme(&mut self, ty: Type) -> Option<Rc<Scheme>> {
        if let Node::Forall(id) = self.view(ty) { Some(self.schemes[id.index()].clone()) } else { None }
    }

    pub fn level(&mut self, unknown: Unknown) -> Level {
        if let Solution::Open(level) = self.unknowns.probe_value(unknown) { level } else { Level::TOP }
    }

    /// The node as it was written, once the unknowns that have been solved are seen through.
    pub fn shallow(&mut self, mut ty: Type) -> (Type, Node) {
        while let Node::Unknown(unknown) = self.nodes[ty.index()] {
            let root = self.unknowns.find(unknown);
            match self.unknowns.probe_value(root) {
                Solution::Known(known) => ty = known,
                Solution::Open(_) => return (self.unknown_nodes[root.index()], Node::Unknown(root)),
            }
        }
        (ty, self.nodes[ty.index()])
    }

    /// The same, with synonyms and equations seen through too.
    pub fn resolve(&mut self, mut ty: Type) -> (Type, Node) {
        loop {
            ty = match self.shallow(ty) {
                (_, Node::Alias { meaning, .. }) => meaning,
                (_, Node::Variable(variable)) if let Some(equal) = self.variables[variable.index()].equal => equal,
                found => return found,
            };
        }
    }

    pub fn view(&mut self, ty: Type) -> Node {
        self.resolve(ty).1
    }

    /// Its head and its arguments.
    pub fn spine(&mut self, mut ty: Type) -> (Node, Vec<Type>) {
        let mut args = Vec::new();
        while let Node::Apply(head, arg) = self.view(ty) {
            args.push(arg);
            ty = head;
        }
        args.reverse();
        (self.view(ty), args)
    }

    pub fn head(&mut self, mut ty: Type) -> Node {
        while let Node::Apply(head, _) = self.view(ty) {
            ty = head;
        }
        self.view(ty)
    }

    pub fn as_function(&mut self, ty: Type) -> Option<(Type, Type)> {
        self.as_binary(Type::ARROW, ty)
    }

    fn as_binary(&mut self, operator: Type, ty: Type) -> Option<(Type, Type)> {
        let Node::Apply(head, result) = self.view(ty) else { return None };
        let Node::Apply(arrow, param) = self.view(head) else { return None };
        (self.view(arrow) == self.nodes[operator.index()]).then_some((param, result))
    }

    pub fn as_equation(&mut self, constraint: Type) -> Option<(Type, Type)> {
        self.as_binary(Type::EQUAL, constraint)
    }

    /// The variables, unknowns and `forall`s in some types, from left to right and with repeats.
    pub fn leaves(&mut self, types: &[Type]) -> Vec<Node> {
        let (mut found, mut pending, mut size) = (Vec::new(), Vec::from_iter(types.iter().rev().copied()), 0);
        while let Some(ty) = pending.pop().filter(|_| !self.has_overflowed) {
            size += 1;
            self.has_overflowed = size > MAX_SIZE + types.len();
            match self.view(ty) {
                Node::Apply(head, arg) => pending.extend([arg, head]),
                Node::Name(_) => {}
                leaf => {
                    found.push(leaf);
                    pending.extend(self.scheme(ty).iter().flat_map(|it| it.context.iter().chain([&it.body])));
                }
            }
        }
        found
    }

    pub fn unknowns_in(&mut self, types: &[Type]) -> Vec<Unknown> {
        self.leaves(types)
            .into_iter()
            .filter_map(|leaf| if let Node::Unknown(it) = leaf { Some(it) } else { None })
            .collect()
    }

    pub fn mentions(&mut self, ty: Type, variable: Variable) -> bool {
        self.leaves(&[ty]).contains(&Node::Variable(variable))
    }

    pub fn substitute(&mut self, ty: Type, substitution: &[(Variable, Type)]) -> Type {
        if substitution.is_empty() { ty } else { self.substitute_within(ty, substitution, &mut 0) }
    }

    pub fn substitute_all(&mut self, types: &[Type], substitution: &[(Variable, Type)]) -> Vec<Type> {
        types.iter().map(|&ty| self.substitute(ty, substitution)).collect()
    }

    fn substitute_within(&mut self, ty: Type, substitution: &[(Variable, Type)], size: &mut usize) -> Type {
        *size += 1;
        self.has_overflowed |= *size > MAX_SIZE;
        let (ty, node) = self.shallow(ty);
        let mut within = |this: &mut Self, part| with_stack(|| this.substitute_within(part, substitution, size));
        let new = match node {
            _ if self.has_overflowed => node,
            Node::Variable(variable) => return substitution.iter().find(|it| it.0 == variable).map_or(ty, |it| it.1),
            Node::Apply(head, arg) => Node::Apply(within(self, head), within(self, arg)),
            Node::Alias { written, meaning } => {
                Node::Alias { written: within(self, written), meaning: within(self, meaning) }
            }
            Node::Forall(id) => {
                let mut scheme = Scheme::clone(&self.schemes[id.index()]);
                let free = Vec::from_iter(substitution.iter().copied().filter(|it| !scheme.variables.contains(&it.0)));
                for part in scheme.context.iter_mut().chain([&mut scheme.body]) {
                    *part = with_stack(|| self.substitute_within(*part, &free, size));
                }
                return self.forall(scheme);
            }
            Node::Name(_) | Node::Unknown(_) => node,
        };
        if new == node { ty } else { self.add(new) }
    }

    /// A new unknown for each variable.
    pub fn instantiation(&mut self, variables: &[Variable], level: Level) -> Substitution {
        variables.iter().map(|&variable| (variable, self.unknown(level))).collect()
    }

    /// A new variable for each, which stands for any type.
    pub fn rigid_copies(&mut self, variables: &[Variable], level: Level) -> Substitution {
        let copy = |&variable: &Variable| {
            let VariableInfo { name, kind, .. } = self.variables[variable.index()].clone();
            (variable, self.variable(name, kind, level).1)
        };
        variables.iter().map(copy).collect()
    }

    /// Solves each of these unknowns that is still open as a variable of its own.
    pub fn quantify(&mut self, unknowns: &[Unknown], level: Level) -> Vec<Variable> {
        let mut variables = Vec::new();
        for &unknown in unknowns {
            if let Solution::Open(_) = self.unknowns.probe_value(unknown) {
                let kind = self.unknown_kind();
                let (variable, ty) = self.variable(super::display::letter(variables.len()).into(), kind, level);
                self.variables[variable.index()].is_inferred = true;
                self.unknowns.union_value(unknown, Solution::Known(ty));
                variables.push(variable);
            }
        }
        variables
    }
}
