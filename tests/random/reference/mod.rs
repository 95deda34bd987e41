//! Call-by-need, as plainly as it can be written. `evaluate` and `actions` are the whole semantics, and share nothing with lsm.

mod actions;

use crate::term::{Form, Pattern, Term, spelling};
use num_bigint::BigInt;
use num_integer::Integer;
use num_traits::{ToPrimitive, Zero};
use std::cell::{Cell, RefCell};
use std::cmp::Ordering;
use std::rc::Rc;
use typed_arena::Arena;

const MAX_STEPS: u64 = 150_000;
const MAX_INTEGER_BITS: u64 = 1_000;

/// A result's rendering, or words that its failure must hold.
pub type Outcome = Result<String, String>;

enum Stop {
    Failure(String),
    Thrown(BigInt),
    /// The program is too costly or, after shrinking, ill-typed.
    NoVerdict,
}

#[derive(Clone)]
enum Value<'a> {
    Integer(BigInt),
    Double(f64),
    Data(&'a str, Vec<Thunk<'a>>),
    Function(&'a [String], &'a Term, Scope<'a>),
    /// Its name, and its operands.
    Action(&'a str, Vec<Thunk<'a>>),
    /// A reference or an array.
    Cells(Rc<RefCell<Vec<Thunk<'a>>>>),
}

#[derive(Clone)]
enum State<'a> {
    Delayed(&'a Term, Scope<'a>),
    /// A variable of a lazy pattern.
    Selected(&'a str, &'a Pattern, Thunk<'a>),
    /// That of a frozen array at an index.
    Element(Thunk<'a>, Thunk<'a>),
    Running,
    Done(Value<'a>),
}

type Thunk<'a> = &'a RefCell<State<'a>>;
type Scope<'a> = Option<&'a Binding<'a>>;
struct Binding<'a>(&'a str, Thunk<'a>, Scope<'a>);

#[derive(Default)]
struct Evaluator<'a> {
    thunks: Arena<RefCell<State<'a>>>,
    bindings: Arena<Binding<'a>>,
    steps: Cell<u64>,
}

/// The outcome of each `result…` definition that has a verdict, and the steps that they took.
pub fn run(program: &Term) -> (Vec<(String, Outcome)>, u64) {
    let evaluator = Evaluator::default();
    let (scope, mut total) = (evaluator.define(program, None), 0);
    let names = program.definitions().map(|(name, _)| name).filter(|name| name.starts_with("result"));
    let outcomes = names.filter_map(|name| {
        evaluator.steps.set(0);
        let outcome = match find(name, scope).and_then(|thunk| evaluator.render(thunk)) {
            Ok(text) => Ok(text),
            Err(Stop::Failure(words)) => Err(words),
            Err(Stop::Thrown(_)) => Err("Oops".into()),
            Err(Stop::NoVerdict) => return None,
        };
        total += evaluator.steps.get();
        Some((name.clone(), outcome))
    });
    (outcomes.collect(), total)
}

impl<'a> Evaluator<'a> {
    fn evaluate(&'a self, term: &'a Term, scope: Scope<'a>) -> Result<Value<'a>, Stop> {
        self.step()?;
        let delay = |part| self.thunk(State::Delayed(part, scope));
        match &term.form {
            Form::Integer(value) => Ok(Value::Integer(value.clone())),
            Form::Double(value) => Ok(Value::Double(*value)),
            Form::Variable(name) => self.force(find(name, scope)?),
            Form::Error(message) => Err(Stop::Failure(message.clone())),
            Form::Constructor(name) => Ok(Value::Data(name, term.parts.iter().map(delay).collect())),
            Form::Lambda(names) => Ok(Value::Function(names, &term.parts[0], scope)),
            Form::Let(names) => self.evaluate(&term.parts[names.len()], self.define(term, scope)),
            Form::Primitive(name) => {
                let operands: Result<Vec<_>, _> = term.parts.iter().map(|part| self.evaluate(part, scope)).collect();
                self.primitive(name, &operands?)
            }
            Form::Action(name) => self.action(name, term.parts.iter().map(delay).collect()),
            Form::Apply => {
                let function = self.evaluate(&term.parts[0], scope)?;
                term.parts[1..].iter().try_fold(function, |function, arg| self.apply(function, delay(arg)))
            }
            Form::Case(patterns) => {
                let subject = delay(&term.parts[0]);
                for (pattern, arm) in patterns.iter().zip(&term.parts[1..]) {
                    let mut inner = scope;
                    if self.matches(pattern, subject, &mut inner)? {
                        return self.evaluate(arm, inner);
                    }
                }
                Err(Stop::Failure("pattern".into()))
            }
        }
    }

    fn apply(&'a self, function: Value<'a>, arg: Thunk<'a>) -> Result<Value<'a>, Stop> {
        let Value::Function([name, rest @ ..], body, captured) = function else { return Err(Stop::NoVerdict) };
        let inner = self.bind(name, arg, captured);
        if rest.is_empty() { self.evaluate(body, inner) } else { Ok(Value::Function(rest, body, inner)) }
    }

    fn force(&'a self, thunk: Thunk<'a>) -> Result<Value<'a>, Stop> {
        let state = thunk.replace(State::Running);
        let result = match state.clone() {
            State::Done(value) => Ok(value),
            State::Delayed(term, scope) => self.evaluate(term, scope),
            State::Selected(name, pattern, subject) => self.select(name, pattern, subject),
            State::Element(array, index) => {
                self.place(array, index).and_then(|(cells, at)| self.force(cells.borrow()[at]))
            }
            State::Running => Err(Stop::Failure("depends on itself".into())),
        };
        thunk.replace(result.as_ref().map_or(state, |value| State::Done(value.clone())));
        result
    }

    fn define(&'a self, term: &'a Term, scope: Scope<'a>) -> Scope<'a> {
        let thunks: Vec<_> = term.definitions().map(|pair| (pair, self.thunk(State::Running))).collect();
        let inner = thunks.iter().fold(scope, |scope, &((name, _), thunk)| self.bind(name, thunk, scope));
        for ((_, value), thunk) in thunks {
            thunk.replace(State::Delayed(value, inner));
        }
        inner
    }

    fn matches(&'a self, pattern: &'a Pattern, subject: Thunk<'a>, scope: &mut Scope<'a>) -> Result<bool, Stop> {
        match pattern {
            Pattern::Variable(name) => *scope = self.bind(name, subject, *scope),
            Pattern::Lazy(inner) => {
                for name in variables(inner) {
                    *scope = self.bind(name, self.thunk(State::Selected(name, inner, subject)), *scope);
                }
            }
            Pattern::Integer(wanted) => {
                let Value::Integer(found) = self.force(subject)? else { return Err(Stop::NoVerdict) };
                return Ok(found == *wanted);
            }
            Pattern::Constructor(wanted, patterns) => {
                let Value::Data(found, fields) = self.force(subject)? else { return Err(Stop::NoVerdict) };
                if constructor_order(found, wanted)?.is_ne() {
                    return Ok(false);
                }
                for (pattern, field) in patterns.iter().zip(fields) {
                    if !self.matches(pattern, field, scope)? {
                        return Ok(false);
                    }
                }
            }
        }
        Ok(true)
    }

    fn select(&'a self, name: &str, pattern: &'a Pattern, subject: Thunk<'a>) -> Result<Value<'a>, Stop> {
        let mut scope = None;
        match self.matches(pattern, subject, &mut scope)? {
            true => self.force(find(name, scope)?),
            false => Err(Stop::Failure("pattern".into())),
        }
    }

    fn primitive(&'a self, name: &str, operands: &[Value<'a>]) -> Result<Value<'a>, Stop> {
        let truth = |holds| Value::Data(if holds { "True" } else { "False" }, vec![]);
        Ok(match (name, operands) {
            ("seq" | "specialize" | "dynamic", [.., last]) => last.clone(),
            ("negate", [Value::Integer(a)]) => Value::Integer(-a),
            ("negate", [a]) => Value::Double(-double(a)?),
            ("==", [a, b]) => truth(self.order(a, b)?.is_some_and(Ordering::is_eq)),
            ("/=", [a, b]) => truth(!self.order(a, b)?.is_some_and(Ordering::is_eq)),
            ("<", [a, b]) => truth(self.order(a, b)?.is_some_and(Ordering::is_lt)),
            ("<=", [a, b]) => truth(self.order(a, b)?.is_some_and(Ordering::is_le)),
            (">", [a, b]) => truth(self.order(a, b)?.is_some_and(Ordering::is_gt)),
            (">=", [a, b]) => truth(self.order(a, b)?.is_some_and(Ordering::is_ge)),
            ("compare", [a, b]) => {
                let order = self.order(a, b)?.unwrap_or(Ordering::Greater);
                Value::Data(["LT", "EQ", "GT"][(order as i8 + 1) as usize], vec![])
            }
            ("/", [a, b]) => Value::Double(double(a)? / double(b)?),
            (_, [Value::Integer(a), Value::Integer(b)]) => Value::Integer(integral(name, a, b)?),
            ("+", [a, b]) => Value::Double(double(a)? + double(b)?),
            ("-", [a, b]) => Value::Double(double(a)? - double(b)?),
            ("*", [a, b]) => Value::Double(double(a)? * double(b)?),
            _ => return Err(Stop::NoVerdict),
        })
    }

    fn order(&'a self, a: &Value<'a>, b: &Value<'a>) -> Result<Option<Ordering>, Stop> {
        self.step()?;
        match (a, b) {
            (Value::Integer(a), Value::Integer(b)) => Ok(Some(a.cmp(b))),
            (Value::Data(a, left), Value::Data(b, right)) => {
                let mut order = Some(constructor_order(a, b)?);
                for (&a, &b) in left.iter().zip(right) {
                    if order == Some(Ordering::Equal) {
                        order = self.order(&self.force(a)?, &self.force(b)?)?;
                    }
                }
                Ok(order)
            }
            _ => Ok(double(a)?.partial_cmp(&double(b)?)),
        }
    }

    /// All of a value, in prefix order.
    fn render(&'a self, thunk: Thunk<'a>) -> Result<String, Stop> {
        let (mut text, mut pending) = (String::new(), vec![thunk]);
        while let Some(thunk) = pending.pop() {
            self.step()?;
            text += &match self.force(thunk)? {
                Value::Integer(value) => format!("{value} "),
                Value::Double(value) => format!("{value:?} "),
                Value::Function(..) => "function ".into(),
                Value::Action(..) | Value::Cells(_) => return Err(Stop::NoVerdict),
                Value::Data(name, fields) => {
                    pending.extend(fields.into_iter().rev());
                    format!("{} ", spelling(name))
                }
            };
        }
        Ok(text)
    }

    fn step(&self) -> Result<(), Stop> {
        self.steps.set(self.steps.get() + 1);
        if self.steps.get() > MAX_STEPS { Err(Stop::NoVerdict) } else { Ok(()) }
    }

    fn thunk(&'a self, state: State<'a>) -> Thunk<'a> {
        self.thunks.alloc(RefCell::new(state))
    }

    fn bind(&'a self, name: &'a str, thunk: Thunk<'a>, scope: Scope<'a>) -> Scope<'a> {
        Some(self.bindings.alloc(Binding(name, thunk, scope)))
    }
}

fn find<'a>(name: &str, scope: Scope<'a>) -> Result<Thunk<'a>, Stop> {
    let mut bindings = std::iter::successors(scope, |binding| binding.2);
    bindings.find(|binding| binding.0 == name).map(|binding| binding.1).ok_or(Stop::NoVerdict)
}

fn variables(pattern: &Pattern) -> Vec<&str> {
    match pattern {
        Pattern::Variable(name) => vec![name],
        Pattern::Integer(_) => vec![],
        Pattern::Constructor(_, fields) => fields.iter().flat_map(variables).collect(),
        Pattern::Lazy(inner) => variables(inner),
    }
}

fn constructor_order(a: &str, b: &str) -> Result<Ordering, Stop> {
    const TYPES: [&[&str]; 7] = [
        &["False", "True"],
        &["Nil", "Cons"],
        &["Pair"],
        &["Nothing", "Just"],
        &["Leaf", "Node"],
        &["LT", "EQ", "GT"],
        &["Lit", "Ref", "Op", "Bind", "IfPos", "Times"],
    ];
    let place = |names: &[&str], name| names.iter().position(|&other| other == name);
    TYPES.iter().find_map(|names| Some(place(names, a)?.cmp(&place(names, b)?))).ok_or(Stop::NoVerdict)
}

fn double(value: &Value) -> Result<f64, Stop> {
    match value {
        Value::Integer(value) => value.to_f64().ok_or(Stop::NoVerdict),
        Value::Double(value) => Ok(*value),
        _ => Err(Stop::NoVerdict),
    }
}

fn integral(name: &str, a: &BigInt, b: &BigInt) -> Result<BigInt, Stop> {
    Ok(match name {
        _ if a.bits() + b.bits() > MAX_INTEGER_BITS => return Err(Stop::NoVerdict),
        "+" => a + b,
        "-" => a - b,
        "*" => a * b,
        _ if b.is_zero() => return Err(Stop::Failure("divide by zero".into())),
        "div" => a.div_floor(b),
        "mod" => a.mod_floor(b),
        "quot" => a / b,
        _ => a % b,
    })
}
