//! Making two types equal, assuming that they are, and matching one against another.

use super::store::{Level, MAX_SIZE, Node, Solution, Store, Substitution, Type, Unknown, Variable};

/// Why two types cannot be made equal.
#[derive(Clone, Copy)]
pub enum Clash {
    /// These parts of them differ.
    Differ(Type, Type),
    Infinite,
    /// The variable would be known outside the place that introduces it.
    Escape(Variable),
    /// An unknown from outside a match on a GADT would be solved inside it.
    Untouchable,
    Polymorphic,
}

/// What stands in the way of a match. With neither, it is one.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Obstacles {
    pub unknown: bool,
    pub variable: bool,
}

impl Obstacles {
    pub const NONE: Obstacles = Obstacles { unknown: false, variable: false };
}

/// Pairs of types that wait to be compared.
struct Pairs {
    pending: Vec<(Type, Type)>,
    taken: usize,
}

impl Pairs {
    fn of(pairs: impl IntoIterator<Item = (Type, Type)>) -> Pairs {
        Pairs { pending: pairs.into_iter().collect(), taken: 0 }
    }

    fn pop(&mut self, store: &mut Store) -> Option<(Type, Type)> {
        self.taken += 1;
        store.has_overflowed |= self.taken > MAX_SIZE;
        self.pending.pop().filter(|_| !store.has_overflowed)
    }
}

impl Store {
    pub fn unify(&mut self, first: Type, second: Type) -> Result<(), Clash> {
        let (mut pairs, mut outcome) = (Pairs::of([(first, second)]), Ok(()));
        while let Some((first, second)) = pairs.pop(self) {
            let ((a, left), (b, right)) = (self.resolve(first), self.resolve(second));
            match (left, right) {
                _ if left == right => {}
                (Node::Unknown(x), Node::Unknown(y)) if self.is_touchable(x) || self.is_touchable(y) => {
                    self.unknowns.union(x, y)
                }
                (Node::Unknown(unknown), _) if self.is_touchable(unknown) => self.solve(unknown, second)?,
                (_, Node::Unknown(unknown)) if self.is_touchable(unknown) => self.solve(unknown, first)?,
                (Node::Unknown(_), _) | (_, Node::Unknown(_)) => outcome = Err(Clash::Untouchable),
                (Node::Apply(f, x), Node::Apply(g, y)) => pairs.pending.extend([(x, y), (f, g)]),
                _ => pairs.pending.extend(self.paired_schemes(a, b).ok_or(Clash::Differ(first, second))?),
            }
        }
        outcome
    }

    /// The parts of two `forall`s, over the same new variables.
    fn paired_schemes(&mut self, first: Type, second: Type) -> Option<Vec<(Type, Type)>> {
        let (a, b) = self.scheme(first).zip(self.scheme(second))?;
        (a.variables.len() == b.variables.len() && a.context.len() == b.context.len()).then_some(())?;
        let left = self.rigid_copies(&a.variables, Level::INNERMOST);
        let right = Vec::from_iter(b.variables.iter().zip(&left).map(|(&variable, copy)| (variable, copy.1)));
        let parts = a.context.iter().zip(&b.context).chain([(&a.body, &b.body)]);
        Some(parts.map(|(&x, &y)| (self.substitute(x, &left), self.substitute(y, &right))).collect())
    }

    fn is_touchable(&mut self, unknown: Unknown) -> bool {
        self.touchable.is_none_or(|least| self.level(unknown) >= least)
    }

    fn solve(&mut self, unknown: Unknown, ty: Type) -> Result<(), Clash> {
        let level = self.level(unknown);
        for leaf in self.leaves(&[ty]) {
            match leaf {
                Node::Unknown(other) if other == unknown => return Err(Clash::Infinite),
                Node::Unknown(other) => self.lower(other, level),
                Node::Variable(it) if self.variables[it.index()].level > level => return Err(Clash::Escape(it)),
                Node::Forall(_) => return Err(Clash::Polymorphic),
                _ => {}
            }
        }
        if !self.has_overflowed {
            self.unknowns.union_value(unknown, Solution::Known(ty));
        }
        Ok(())
    }

    pub fn lower(&mut self, unknown: Unknown, level: Level) {
        self.unknowns.union_value(unknown, Solution::Open(level));
    }

    /// Takes two types to be equal at a level, and says whether that tells anything about the outside. A variable of that
    /// level stays solved. One from outside is added to `refined`, to be forgotten on leaving.
    pub fn assume(&mut self, first: Type, second: Type, level: Level, refined: &mut Vec<Variable>) -> bool {
        let (mut pairs, mut tells) = (Pairs::of([(first, second)]), false);
        while let Some((first, second)) = pairs.pop(self) {
            let (left, right) = (self.view(first), self.view(second));
            let depth =
                |node| if let Node::Variable(it) = node { Some(self.variables[it.index()].level) } else { None };
            let (deeper, other) = if depth(left) > depth(right) { (left, second) } else { (right, first) };
            match (left, right, deeper) {
                _ if left == right => {}
                (Node::Apply(f, x), Node::Apply(g, y), _) => pairs.pending.extend([(x, y), (f, g)]),
                (.., Node::Variable(variable)) if !self.mentions(other, variable) => {
                    let info = &mut self.variables[variable.index()];
                    info.equal = Some(other);
                    if info.level < level {
                        refined.push(variable);
                        tells = true;
                    }
                }
                _ => tells = true,
            }
        }
        tells
    }

    /// Matches patterns, whose variables are those of `found`, against types. None if they can never match.
    pub fn fit(
        &mut self,
        patterns: &[Type],
        types: &[Type],
        found: &mut [(Variable, Option<Type>)],
    ) -> Option<Obstacles> {
        let (mut pairs, mut obstacles) =
            (Pairs::of(patterns.iter().copied().zip(types.iter().copied())), Obstacles::NONE);
        while let Some((pattern, ty)) = pairs.pop(self) {
            match (self.view(pattern), self.view(ty)) {
                (Node::Variable(variable), _) if let Some(entry) = found.iter_mut().find(|it| it.0 == variable) => {
                    let Some(earlier) = entry.1.replace(ty) else { continue };
                    let more = self.fit(&[earlier], &[ty], &mut [])?;
                    obstacles = Obstacles {
                        unknown: obstacles.unknown | more.unknown,
                        variable: obstacles.variable | more.variable,
                    };
                }
                (Node::Apply(f, x), Node::Apply(g, y)) => pairs.pending.extend([(x, y), (f, g)]),
                (left, right) if left == right => {}
                (Node::Unknown(_), _) | (_, Node::Unknown(_)) => obstacles.unknown = true,
                (Node::Variable(_), _) | (_, Node::Variable(_)) => obstacles.variable = true,
                _ => return None,
            }
        }
        Some(obstacles)
    }

    /// The same, with what the variables stand for. Those that the match leaves free are new unknowns.
    pub fn matching(
        &mut self,
        variables: &[Variable],
        patterns: &[Type],
        types: &[Type],
        level: Level,
    ) -> Option<Substitution> {
        let mut found = Vec::from_iter(variables.iter().map(|&variable| (variable, None)));
        self.fit(patterns, types, &mut found).filter(|&obstacles| obstacles == Obstacles::NONE)?;
        Some(found.into_iter().map(|(variable, ty)| (variable, ty.unwrap_or_else(|| self.unknown(level)))).collect())
    }

    pub fn obstacles(&mut self, variables: &[Variable], patterns: &[Type], types: &[Type]) -> Option<Obstacles> {
        self.fit(patterns, types, &mut Vec::from_iter(variables.iter().map(|&variable| (variable, None))))
    }

    pub fn are_equal(&mut self, first: &[Type], second: &[Type]) -> bool {
        self.fit(first, second, &mut []) == Some(Obstacles::NONE)
    }
}
