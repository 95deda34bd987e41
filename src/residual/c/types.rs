//! Finds the C type of every term that can run, from the types of the parameters, or the reason why it has none.

use super::{CType, Refusal};
use crate::lang::core::{ConId, Core};
use crate::lang::prim::Prim;
use crate::lang::with_stack;
use crate::residual::names::spelling;
use crate::residual::term::{Alternative, Term, TermId, Tree, VarId};
use hashbrown::{HashMap, HashSet};
use num_traits::ToPrimitive;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Type {
    /// It gives no value.
    #[default]
    Never,
    /// This very integer. Constants are followed so that a test of what kind a number is can be decided.
    Exactly(i64),
    Integer,
    Double,
    /// An integer or a double, held as a double.
    Mixed,
    Truth(bool),
    Bool,
    /// Any other constructor without fields, held as its number.
    Symbol,
    /// Always one constructor with fields, held as a `struct`: an index of [`Types::records`].
    Record(usize),
}

/// Data that nests deeper than this is taken to be recursive.
const MAX_NESTING: usize = 8;

#[derive(Clone, PartialEq)]
pub struct Record {
    con: ConId,
    pub fields: Vec<Type>,
    nesting: usize,
}

impl Type {
    pub fn is_integer(self) -> bool {
        matches!(self, Type::Exactly(_) | Type::Integer)
    }

    pub fn is_floating(self) -> bool {
        matches!(self, Type::Double | Type::Mixed)
    }

    pub fn is_bool(self) -> bool {
        matches!(self, Type::Truth(_) | Type::Bool)
    }

    pub fn is_number(self) -> bool {
        self.is_integer() || self.is_floating()
    }
}

pub struct Types<'t> {
    pub tree: &'t Tree,
    core: &'t Core,
    pub bound: HashMap<VarId, TermId>,
    /// Each comes after those in its fields.
    pub records: Vec<Record>,
    /// Absent for what never runs. A function's is that of its result.
    terms: HashMap<TermId, Type>,
    vars: HashMap<VarId, Type>,
    /// Terms that C cannot express but that only lead to a failure, such as the making of its message.
    failures: HashSet<TermId>,
    returning: HashSet<TermId>,
    visited: HashSet<VarId>,
    evaluating: HashSet<VarId>,
    changed: bool,
}

impl<'t> Types<'t> {
    pub fn infer(tree: &'t Tree, core: &'t Core, params: &[CType]) -> Result<Types<'t>, Refusal> {
        let bound: HashMap<_, _> = tree.bindings().into_iter().collect();
        let returning = returning(tree, &bound);
        let (terms, vars, failures, visited, evaluating) = Default::default();
        let mut types = Types {
            tree,
            core,
            records: Vec::new(),
            bound,
            terms,
            vars,
            failures,
            returning,
            visited,
            evaluating,
            changed: true,
        };
        let (root, lambda) = tree.definitions[0];
        let given = params.iter().map(|param| match param {
            CType::Double => Type::Double,
            CType::Int64 => Type::Integer,
        });
        let given: Vec<Type> = given.collect();
        while std::mem::take(&mut types.changed) {
            let failures = types.failures.len();
            types.visited.clear();
            types.call(root, &given, lambda)?;
            if types.failures.len() > failures {
                (types.terms, types.vars, types.changed) = (HashMap::new(), HashMap::new(), true);
            }
        }
        Ok(types)
    }

    pub fn of(&self, term: TermId) -> Type {
        self.terms.get(&term).copied().unwrap_or_default()
    }

    pub fn of_var(&self, var: VarId) -> Type {
        self.vars.get(&var).copied().unwrap_or_default()
    }

    pub fn runs(&self, term: TermId) -> bool {
        self.terms.contains_key(&term)
    }

    pub fn is_failure(&self, term: TermId) -> bool {
        self.failures.contains(&term) || self.tree[term].is_failure()
    }

    /// The parameters and body of a function, or of a lazy binding, which has none.
    pub fn definition(&self, var: VarId) -> Option<(&'t [VarId], TermId)> {
        let bound = *self.bound.get(&var)?;
        Some(if let Term::Lambda(params, body) = &self.tree[bound] { (params, *body) } else { (&[], bound) })
    }

    /// The alternatives that can be taken, and whether one always is.
    pub fn live(&self, subject: TermId, alts: &'t [Alternative]) -> (Vec<&'t Alternative>, bool) {
        let possible: &[ConId] = match (self.of(subject), &self.tree[subject]) {
            (Type::Never, _) => &[],
            (Type::Record(index), _) => std::slice::from_ref(&self.records[index].con),
            (Type::Truth(true), _) => &[ConId::TRUE],
            (Type::Truth(false), _) => &[ConId::FALSE],
            (Type::Bool, _) => &[ConId::TRUE, ConId::FALSE],
            (_, Term::Prim(Prim::Compare, _)) => &[ConId::LT, ConId::EQ, ConId::GT],
            (of, _) => {
                let is_plain = |con: ConId| of == Type::Symbol && self.core.constructors[con.index()].arity == 0;
                let live: Vec<_> = alts.iter().filter(|alt| alt.con.is_none_or(is_plain)).collect();
                let is_complete = live.last().is_some_and(|alt| alt.con.is_none());
                return (live, is_complete);
            }
        };
        let taken = |&con: &ConId| alts.iter().position(|alt| alt.con.is_none_or(|own| own == con));
        let taken: Vec<_> = possible.iter().map(taken).collect();
        let live = alts.iter().enumerate().filter(|(index, _)| taken.contains(&Some(*index)));
        (live.map(|(_, alt)| alt).collect(), !taken.contains(&None))
    }

    /// The message of a failure that a term leads to, which is empty unless it is a literal.
    pub fn message(&self, term: TermId) -> Option<String> {
        let (mut waiting, mut seen) = (vec![term], HashSet::new());
        while let Some(term) = waiting.pop() {
            let named = |term: TermId| self.tree[term].variable().and_then(|var| self.bound.get(&var).copied());
            match &self.tree[term] {
                Term::Fail(message) => return Some(message.to_string()),
                Term::Prim(Prim::Error, message) => {
                    return Some(self.tree.text(named(message[0]).unwrap_or(message[0])).unwrap_or_default());
                }
                other => {
                    waiting.extend(other.children().into_iter().chain(named(term)).filter(|&next| seen.insert(next)))
                }
            }
        }
        None
    }

    pub fn record(&self, of: Type) -> Option<&Record> {
        if let Type::Record(index) = of { Some(&self.records[index]) } else { None }
    }

    fn intern(&mut self, con: ConId, mut fields: Vec<Type>) -> Result<Type, String> {
        fields.iter_mut().filter(|of| of.is_integer()).for_each(|of| *of = Type::Integer);
        fields.iter_mut().filter(|of| of.is_bool()).for_each(|of| *of = Type::Bool);
        let nesting = 1 + fields.iter().filter_map(|&of| Some(self.record(of)?.nesting)).max().unwrap_or(0);
        if nesting > MAX_NESTING {
            return Err(self.describe(con));
        }
        let record = Record { con, fields, nesting };
        Ok(Type::Record(self.records.iter().position(|known| *known == record).unwrap_or_else(|| {
            self.records.push(record);
            self.records.len() - 1
        })))
    }

    fn join(&mut self, a: Type, b: Type) -> Result<Type, String> {
        Ok(match (a, b, self.record(a).cloned(), self.record(b).cloned()) {
            (Type::Never, any, ..) | (any, Type::Never, ..) => any,
            _ if a == b => a,
            _ if a.is_integer() && b.is_integer() => Type::Integer,
            _ if a.is_number() && b.is_number() => Type::Mixed,
            _ if a.is_bool() && b.is_bool() => Type::Bool,
            (.., Some(x), Some(y)) if x.con == y.con => {
                let fields =
                    x.fields.into_iter().zip(y.fields).map(|(a, b)| self.join(a, b)).collect::<Result<_, _>>()?;
                self.intern(x.con, fields)?
            }
            (.., Some(record), _) | (.., Some(record)) => {
                return Err(format!("a value that is only sometimes {}", self.describe(record.con)));
            }
            _ => return Err("a value that is not always of one type".into()),
        })
    }

    fn widen(&mut self, var: VarId, with: Type, place: TermId) -> Result<Type, Refusal> {
        let wider = self.join(self.of_var(var), with).map_err(|what| self.refusal(what, place))?;
        self.changed |= self.vars.insert(var, wider) != Some(wider);
        Ok(wider)
    }

    pub fn refusal(&self, what: impl Into<String>, place: TermId) -> Refusal {
        Refusal { what: what.into(), span: self.tree.span(place) }
    }

    fn call(&mut self, function: VarId, args: &[Type], place: TermId) -> Result<Type, Refusal> {
        let Some((params, body)) = self.definition(function).filter(|found| found.0.len() == args.len()) else {
            let what = match args {
                [] => "a function as a value",
                _ => "a call of a function that is not known, or not with as many arguments as it takes",
            };
            return Err(self.refusal(what, place));
        };
        for (&param, &arg) in params.iter().zip(args) {
            self.widen(param, arg, place)?;
        }
        if self.visited.insert(function) {
            let result = self.term(body)?;
            self.widen(function, result, body)?;
        }
        Ok(self.of_var(function))
    }

    fn term(&mut self, term: TermId) -> Result<Type, Refusal> {
        let found = match with_stack(|| self.term_here(term)) {
            Err(_) if !self.returning.contains(&term) && self.message(term).is_some() => {
                self.failures.insert(term);
                Type::Never
            }
            outcome => outcome?,
        };
        self.terms.insert(term, found);
        Ok(found)
    }

    fn terms(&mut self, terms: &[TermId]) -> Result<Vec<Type>, Refusal> {
        terms.iter().map(|&term| self.term(term)).collect()
    }

    fn term_here(&mut self, term: TermId) -> Result<Type, Refusal> {
        let tree = self.tree;
        let what = match &tree[term] {
            _ if self.is_failure(term) => return Ok(Type::Never),
            Term::Value(var) | Term::Lazy(var) if !self.bound.contains_key(var) => return Ok(self.of_var(*var)),
            Term::Value(var) | Term::Lazy(var) if self.evaluating.insert(*var) => {
                let outcome = self.call(*var, &[], term);
                self.evaluating.remove(var);
                return outcome;
            }
            Term::Value(_) | Term::Lazy(_) => "a value that is defined by itself".into(),
            Term::Integer(value) => match value.to_i64() {
                Some(value) => return Ok(Type::Exactly(value)),
                None => "an integer of more than 64 bits".into(),
            },
            Term::Double(_) => return Ok(Type::Double),
            Term::Char(_) => "a character".into(),
            Term::Con(con @ (ConId::TRUE | ConId::FALSE), _) => return Ok(Type::Truth(*con == ConId::TRUE)),
            Term::Con(ConId::CONS | ConId::NIL, _) => "a list".into(),
            Term::Con(_, fields) if fields.is_empty() => return Ok(Type::Symbol),
            Term::Con(con, fields) => {
                let fields = self.terms(fields).map_err(|_| self.refusal(self.describe(*con), term))?;
                return self.intern(*con, fields).map_err(|what| self.refusal(what, term));
            }
            Term::Lambda(..) | Term::Outside(_) | Term::Gap(_) | Term::Fail(_) => "a function as a value".into(),
            Term::Apply(function, args) => match tree[*function].variable() {
                Some(var) if tree.is_join(var) || tree.definitions.iter().any(|top| top.0 == var) => {
                    let args = self.terms(args)?;
                    return self.call(var, &args, term);
                }
                _ => "a call of a function that is only known at run time".into(),
            },
            Term::Prim(prim, operands) => match primitive(*prim, &self.terms(operands)?) {
                Ok(result) => return Ok(result),
                Err(what) => what,
            },
            Term::Let(_, body) => return self.term(*body),
            Term::Force(var, value, body) => {
                let value = self.term(*value)?;
                self.widen(*var, value, term)?;
                return self.term(*body);
            }
            Term::Case(subject, alts) => match (self.term(*subject)?.is_number(), alts.first().and_then(|alt| alt.con))
            {
                (true, Some(con)) => format!("a match of a number against {}", self.describe(con)),
                _ => {
                    let mut result = Type::Never;
                    for alt in self.live(*subject, alts).0 {
                        if let (Some(record), Some(_)) = (self.record(self.of(*subject)).cloned(), alt.con) {
                            for (&field, of) in alt.fields.iter().zip(record.fields) {
                                self.widen(field, of, term)?;
                            }
                        }
                        let given = self.term(alt.body)?;
                        result = self.join(result, given).map_err(|what| self.refusal(what, term))?;
                    }
                    return Ok(result);
                }
            },
        };
        Err(self.refusal(what, term))
    }

    fn describe(&self, con: ConId) -> String {
        match &*self.core.constructors[con.index()].name {
            ":" | "[]" => "a list".into(),
            name if name.starts_with("(,") => "a tuple".into(),
            name => format!("the constructor `{name}`"),
        }
    }
}

fn primitive(prim: Prim, operands: &[Type]) -> Result<Type, String> {
    use Prim::*;
    let (a, b, name) = (operands[0], operands[operands.len() - 1], spelling(prim).name);
    let (numbers, integers) = (a.is_number() && b.is_number(), a.is_integer() && b.is_integer());
    Ok(match (prim, a, b) {
        (_, Type::Never, _) | (_, _, Type::Never) => Type::Never,
        (Specialize | Dynamic, ..) => a,
        (Kind, Type::Mixed, _) => return Err("a test of whether a number is an integer, when it may be either".into()),
        (Kind, ..) => Type::Exactly(if a.is_number() { i64::from(a == Type::Double) } else { 3 }),
        (Eq | Ne, Type::Exactly(x), Type::Exactly(y)) => Type::Truth((x == y) == (prim == Eq)),
        (Eq | Ne, Type::Symbol, Type::Symbol) => Type::Bool,
        (Eq | Ne | Lt | Le | Gt | Ge, ..) if numbers || a.is_bool() && b.is_bool() => Type::Bool,
        (Compare, ..) if numbers => Type::Symbol,
        (Add | Sub | Mul | Negate | Abs, ..) if integers => Type::Integer,
        (Add | Sub | Mul | Negate | Abs, ..) if numbers && operands.contains(&Type::Double) => Type::Double,
        (Add | Sub | Mul | Negate | Abs, ..) if numbers => Type::Mixed,
        (
            Div | Mod | Quot | Rem | BitAnd | BitOr | BitXor | ShiftLeft | ShiftRight | Wrap | Unsigned | WrapAdd
            | WrapSub | WrapMul,
            ..,
        ) if numbers => match integers {
            true => Type::Integer,
            false => return Err(format!("`{name}` of a double (a parameter is one unless --types says int64_t)")),
        },
        (Floor | Ceiling | Round | Truncate, ..) if numbers => Type::Integer,
        (Divide | Pow | Atan2 | ToDouble | Sqrt | Exp | Log, ..) if numbers => Type::Double,
        (Sin | Cos | Tan | Asin | Acos | Atan | Sinh | Cosh | Tanh, ..) if numbers => Type::Double,
        (Asinh | Acosh | Atanh | Log1p | Expm1, ..) if numbers => Type::Double,
        (Trace, ..) => return Err("`trace`".into()),
        _ if numbers => return Err(format!("`{name}`")),
        _ => return Err(format!("`{name}` of something that is not a number")),
    })
}

/// The terms that may give a value.
fn returning(tree: &Tree, bound: &HashMap<VarId, TermId>) -> HashSet<TermId> {
    least_set(tree, |term, known| {
        let named = |term: TermId| bound.get(&tree[term].variable()?).map(|&bound| (bound, &tree[bound]));
        match &tree[term] {
            Term::Fail(_) | Term::Prim(Prim::Error, _) => false,
            Term::Lazy(_) => named(term).is_none_or(|(bound, _)| known.contains(&bound)),
            Term::Apply(function, args) => match named(*function) {
                Some((_, Term::Lambda(params, body))) if params.len() <= args.len() => known.contains(body),
                _ => true,
            },
            Term::Let(_, body) => known.contains(body),
            Term::Case(subject, alts) => known.contains(subject) && alts.iter().any(|alt| known.contains(&alt.body)),
            whole @ (Term::Prim(..) | Term::Force(..)) => whole.children().iter().all(|part| known.contains(part)),
            _ => true,
        }
    })
}

/// The smallest set of terms that is closed under a rule.
pub fn least_set(tree: &Tree, belongs: impl Fn(TermId, &HashSet<TermId>) -> bool) -> HashSet<TermId> {
    let (mut outside, mut members) = (tree.all(), HashSet::new());
    outside.reverse();
    loop {
        let before = members.len();
        outside.retain(|&term| !(belongs(term, &members) && members.insert(term)));
        if members.len() == before {
            return members;
        }
    }
}
