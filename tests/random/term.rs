//! The syntax tree of a random program: read from S-expressions, and printed as `.lz`.

use num_bigint::BigInt;
use std::fmt::{self, Display, Formatter};

const PRIMITIVES: &str = "+ - * / div mod quot rem == /= < <= > >= compare seq negate specialize dynamic";

/// What `actions.lz` defines. Their operands are lazy.
const ACTIONS: &str = "perform done andThen count newCell readCell writeCell newBoxes readBox writeBox readFrozen \
    raise raisePurely force rescue recover ensure";

const PREAMBLE: &str = "data Tree a = Leaf | Node (Tree a) a (Tree a)
data Guest = Lit Int | Ref Int | Op (Int -> Int -> Int) Guest Guest | Bind Guest Guest | IfPos Guest Guest Guest
  | Times Guest Guest Guest
";

#[derive(Clone)]
pub struct Term {
    pub form: Form,
    pub parts: Vec<Term>,
}

#[derive(Clone)]
pub enum Form {
    Integer(BigInt),
    Double(f64),
    Variable(String),
    Error(String),
    Constructor(String),
    Primitive(String),
    Action(String),
    /// The part is the body.
    Lambda(Vec<String>),
    /// The parts are the function, then its arguments.
    Apply,
    /// Recursive. The parts are a value for each name, then the body.
    Let(Vec<String>),
    /// The parts are the subject, then an arm for each pattern.
    Case(Vec<Pattern>),
}

#[derive(Clone)]
pub enum Pattern {
    Variable(String),
    Integer(BigInt),
    Constructor(String, Vec<Pattern>),
    Lazy(Box<Pattern>),
}

/// An atom has no items, and a list no text.
struct Sexp {
    text: String,
    items: Vec<Sexp>,
}

impl Sexp {
    fn read_all<'a>(tokens: &mut impl Iterator<Item = &'a str>) -> Vec<Sexp> {
        std::iter::from_fn(|| match tokens.next()? {
            ")" => None,
            "(" => Some(Sexp { text: String::new(), items: Sexp::read_all(tokens) }),
            atom => Some(Sexp { text: atom.into(), items: Vec::new() }),
        })
        .collect()
    }

    fn head_and_rest(&self) -> (&str, &[Sexp]) {
        self.items.split_first().map_or((&self.text, &[]), |(head, rest)| (&head.text, rest))
    }

    fn pattern(&self) -> Pattern {
        match self.head_and_rest() {
            ("~", [inner]) => Pattern::Lazy(Box::new(inner.pattern())),
            (name, fields) if is_constructor(name) => {
                Pattern::Constructor(name.into(), fields.iter().map(Sexp::pattern).collect())
            }
            (atom, _) => atom.parse().map_or_else(|_| Pattern::Variable(atom.into()), Pattern::Integer),
        }
    }

    fn term(&self) -> Term {
        let terms = |items: &[Sexp]| items.iter().map(Sexp::term).collect();
        let (form, parts) = match self.head_and_rest() {
            ("fn", [names, body]) => {
                (Form::Lambda(names.items.iter().map(|name| name.text.clone()).collect()), vec![body.term()])
            }
            ("let", [bindings @ .., body]) => (
                Form::Let(bindings.iter().map(|binding| binding.items[0].text.clone()).collect()),
                bindings.iter().map(|binding| &binding.items[1]).chain([body]).map(Sexp::term).collect(),
            ),
            ("case", [subject, arms @ ..]) => (
                Form::Case(arms.iter().map(|arm| arm.items[0].pattern()).collect()),
                [subject].into_iter().chain(arms.iter().map(|arm| &arm.items[1])).map(Sexp::term).collect(),
            ),
            ("if", parts) => (
                Form::Case(["True", "False"].map(|name| Pattern::Constructor(name.into(), vec![])).into()),
                terms(parts),
            ),
            ("error", [message]) => (Form::Error(message.text.clone()), vec![]),
            (name, parts) if is_constructor(name) => (Form::Constructor(name.into()), terms(parts)),
            (name, parts) if PRIMITIVES.split(' ').any(|known| known == name) => {
                (Form::Primitive(name.into()), terms(parts))
            }
            (name, parts) if ACTIONS.split_whitespace().any(|known| known == name) => {
                (Form::Action(name.into()), terms(parts))
            }
            _ if !self.items.is_empty() => (Form::Apply, terms(&self.items)),
            (atom, _) => {
                let number = atom.parse().map(Form::Integer).or_else(|_| atom.parse().map(Form::Double));
                (number.unwrap_or_else(|_| Form::Variable(atom.into())), vec![])
            }
        };
        Term { form, parts }
    }
}

fn is_constructor(name: &str) -> bool {
    name.starts_with(char::is_uppercase)
}

impl Term {
    pub fn parse(text: &str) -> Term {
        Sexp::read_all(&mut text.replace('(', " ( ").replace(')', " ) ").split_whitespace())[0].term()
    }

    /// The top-level definitions of a program, which is a `let`.
    pub fn definitions(&self) -> impl Iterator<Item = (&String, &Term)> {
        let Form::Let(names) = &self.form else { panic!("a program is a `let`") };
        names.iter().zip(&self.parts)
    }

    pub fn source(&self) -> String {
        let definitions = join(self.definitions().map(|(name, value)| format!("{name} = {value}\n")), "");
        let has_actions = ["(perform ", "(raisePurely "].iter().any(|call| definitions.contains(call));
        format!("import Lsm\n{}{PREAMBLE}{definitions}", if has_actions { include_str!("actions.lz") } else { "" })
    }
}

/// A constructor's name as lsm reports it.
pub fn spelling(constructor: &str) -> &str {
    match constructor {
        "Nil" => "[]",
        "Cons" => ":",
        "Pair" => "(,)",
        name => name,
    }
}

fn join(items: impl IntoIterator<Item = impl Display>, separator: &str) -> String {
    items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(separator)
}

fn write_application(f: &mut Formatter, name: &str, args: &[impl Display]) -> fmt::Result {
    match (spelling(name), args) {
        (name, []) => f.write_str(name),
        ("(,)", [a, b]) => write!(f, "({a}, {b})"),
        (name, [a, b]) if !name.starts_with(char::is_alphabetic) => write!(f, "({a} {name} {b})"),
        (name, _) => write!(f, "({name} {})", join(args, " ")),
    }
}

fn write_number(f: &mut Formatter, digits: String) -> fmt::Result {
    if digits.starts_with('-') { write!(f, "({digits})") } else { f.write_str(&digits) }
}

impl Display for Pattern {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        match self {
            Pattern::Variable(name) => f.write_str(name),
            Pattern::Integer(value) => write_number(f, value.to_string()),
            Pattern::Constructor(name, fields) => write_application(f, name, fields),
            Pattern::Lazy(inner) => write!(f, "(~{inner})"),
        }
    }
}

impl Display for Term {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        let parts = &self.parts;
        match &self.form {
            Form::Integer(value) => write_number(f, value.to_string()),
            Form::Double(value) => write_number(f, format!("{value:?}")),
            Form::Variable(name) => f.write_str(name),
            Form::Error(message) => write!(f, "(error {message:?})"),
            Form::Constructor(name) | Form::Primitive(name) | Form::Action(name) => write_application(f, name, parts),
            Form::Lambda(names) => write!(f, "(\\{} -> {})", names.join(" "), parts[0]),
            Form::Apply => write!(f, "({})", join(parts, " ")),
            Form::Let(names) => {
                let bindings = self.definitions().map(|(name, value)| format!("{name} = {value}"));
                write!(f, "(let {{ {} }} in {})", join(bindings, "; "), parts[names.len()])
            }
            Form::Case(patterns) => {
                let arms = patterns.iter().zip(&parts[1..]).map(|(pattern, arm)| format!("{pattern} -> {arm}"));
                write!(f, "(case {} of {{ {} }})", parts[0], join(arms, "; "))
            }
        }
    }
}
