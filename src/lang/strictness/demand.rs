//! What evaluating an expression, or calling a function, is sure to do.

use crate::lang::core::LocalId;
use smallvec::SmallVec;
use std::rc::Rc;

/// Any more are dropped, which keeps the analysis linear.
const MAX_DEMANDS: usize = 12;

/// How many recursive groups lie around one.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Nesting(pub u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Subject {
    Local(LocalId),
    Parameter(u32),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Demand {
    pub subject: Subject,
    /// Whether it may come after a call, or be the result itself.
    pub is_late: bool,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Summary {
    /// In the order of the first path.
    pub demands: SmallVec<[Demand; 4]>,
    /// Whether no path has a result. It then counts as demanding anything.
    pub diverges: bool,
    /// Whether some path raises an error with a message.
    pub raises: bool,
    /// Whether some path has an effect or raises an error of the user's. Nothing is moved before that.
    pub is_fence: bool,
    pub calls: bool,
    /// Whether a path ends by calling an unknown function, which may be the rest of a loop.
    pub ends_in_unknown: bool,
    /// The outermost group around it whose functions it names.
    pub recurs: Option<Nesting>,
    /// That of its value, if that is a known function.
    pub function: Option<Rc<Signature>>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Signature {
    pub arity: u32,
    pub body: Summary,
}

impl Summary {
    pub fn of_variable(local: LocalId) -> Summary {
        let mut summary = Summary::default();
        summary.demands.push(Demand { subject: Subject::Local(local), is_late: true });
        summary
    }

    pub fn divergent() -> Summary {
        Summary { diverges: true, ..Summary::default() }
    }

    /// The same for an expression whose value is waited for, and so is not the result.
    pub fn awaited(mut self) -> Summary {
        self.demands.iter_mut().for_each(|demand| demand.is_late &= self.calls);
        self
    }

    pub fn demand(&self, subject: Subject) -> Option<Demand> {
        self.demands.iter().copied().find(|demand| demand.subject == subject)
    }

    /// For a variable that goes out of scope.
    pub fn unbind(&mut self, local: LocalId) {
        self.demands.retain(|demand| demand.subject != Subject::Local(local));
        if let Some(function) = self.function.as_mut().filter(|it| it.body.demand(Subject::Local(local)).is_some()) {
            Rc::make_mut(function).body.unbind(local);
        }
    }

    /// Notes a part that may never be evaluated.
    pub fn mention(&mut self, part: &Summary) {
        self.recurs = self.recurs.into_iter().chain(part.recurs).min();
    }

    /// This and then `next`, whose result it has.
    pub fn then(mut self, next: Summary) -> Summary {
        self.mention(&next);
        if !self.is_fence {
            for demand in next.demands {
                if self.demands.len() < MAX_DEMANDS && self.demand(demand.subject).is_none() {
                    self.demands.push(Demand { is_late: demand.is_late || self.calls, ..demand });
                }
            }
            self.diverges |= next.diverges;
        }
        Summary {
            raises: self.raises || next.raises,
            is_fence: self.is_fence || next.is_fence,
            calls: self.calls || next.calls,
            ends_in_unknown: next.ends_in_unknown,
            function: next.function,
            ..self
        }
    }

    /// Either of the two.
    pub fn or(mut self, mut other: Summary) -> Summary {
        if self.diverges && !other.diverges {
            std::mem::swap(&mut self, &mut other);
        }
        self.mention(&other);
        self.demands.retain(|demand| {
            let theirs = other.demand(demand.subject);
            demand.is_late |= theirs.is_some_and(|theirs| theirs.is_late);
            theirs.is_some() || other.diverges
        });
        Summary {
            raises: self.raises || other.raises,
            is_fence: self.is_fence || other.is_fence,
            calls: self.calls || other.calls && !other.diverges,
            ends_in_unknown: self.ends_in_unknown || other.ends_in_unknown,
            function: self.function.filter(|_| other.diverges),
            ..self
        }
    }
}

impl Signature {
    pub fn new(params: &[LocalId], mut body: Summary) -> Signature {
        for Demand { subject, .. } in &mut body.demands {
            if let Some(position) = params.iter().position(|&param| Subject::Local(param) == *subject) {
                *subject = Subject::Parameter(position as u32);
            }
        }
        Signature { arity: params.len() as u32, body }
    }

    /// What a recursive function is first taken to do.
    pub fn hopeful(arity: usize) -> Signature {
        let demand = |position| Demand { subject: Subject::Parameter(position as u32), is_late: false };
        let demands = (0..arity.min(MAX_DEMANDS)).map(demand).collect();
        Signature { arity: arity as u32, body: Summary { demands, ..Summary::divergent() } }
    }

    pub fn all_late(&self) -> Signature {
        let mut late = self.clone();
        late.body.demands.iter_mut().for_each(|demand| demand.is_late = true);
        late
    }

    /// Whether the two differ at most in the order of their demands.
    pub fn agrees_with(&self, other: &Signature) -> bool {
        let (ours, theirs) = (&self.body.demands, &other.body.demands);
        ours.len() == theirs.len()
            && ours.iter().all(|demand| theirs.contains(demand))
            && *other == Signature { body: Summary { demands: theirs.clone(), ..self.body.clone() }, ..*self }
    }

    /// That of a partial application. It says nothing of variables, since it may leave their scope.
    pub fn after(&self, arguments: u32) -> Signature {
        let mut body = self.body.clone();
        body.demands.retain(|demand| match demand.subject {
            Subject::Parameter(position) if position >= arguments => {
                demand.subject = Subject::Parameter(position - arguments);
                true
            }
            _ => false,
        });
        Signature { arity: self.arity - arguments, body }
    }
}
