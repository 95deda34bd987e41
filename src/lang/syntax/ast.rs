//! The syntax tree. Nodes live in an arena, so dropping a deep tree does not recurse.
//!
//! Patterns are parsed as expressions, and told apart when they are lowered.

use crate::lang::core::{Literal, Span};
use std::cell::Cell;
use unicode_general_category::{GeneralCategory, get_general_category};

pub type Nodes<'a> = typed_arena::Arena<Expr<'a>>;
pub type Node<'a> = &'a Expr<'a>;

/// A name as it is written, with its qualifier if it has one.
#[derive(Clone, Copy, Debug)]
pub struct Name<'a> {
    pub text: &'a str,
    pub span: Span,
}

impl Name<'_> {
    pub fn is_constructor(self) -> bool {
        split_qualifier(self.text).1.starts_with(|first: char| first == ':' || is_capital(first))
    }
}

/// Whether a constructor can start with this letter.
pub fn is_capital(letter: char) -> bool {
    letter.is_uppercase() || !letter.is_ascii() && get_general_category(letter) == GeneralCategory::TitlecaseLetter
}

/// Splits `Data.Map.!` into `Data.Map` and `!`.
pub fn split_qualifier(name: &str) -> (Option<&str>, &str) {
    let mut base = name;
    while base.starts_with(is_capital)
        && let Some((_, rest)) = base.split_once('.')
    {
        base = rest;
    }
    ((base.len() < name.len()).then(|| &name[..name.len() - base.len() - 1]), base)
}

pub struct Expr<'a> {
    pub form: Form<'a>,
    pub span: Span,
    /// With the parentheses around it, which belong to the span of any larger expression.
    pub extent: Cell<Span>,
}

impl<'a> Expr<'a> {
    pub fn new(form: Form<'a>, span: Span) -> Expr<'a> {
        Expr { form, span, extent: Cell::new(span) }
    }
}

pub enum Form<'a> {
    Variable(Name<'a>),
    Constructor(Name<'a>),
    Literal(Literal),
    Apply(Node<'a>, Vec<Node<'a>>),
    /// A chain of operators, before fixity groups it.
    Operators(Vec<Term<'a>>),
    Negate(Node<'a>),
    /// `(operator operand)`
    RightSection(Node<'a>, Node<'a>),
    /// A function by clauses: a lambda or a `\case`.
    Function(Vec<Clause<'a>>),
    /// Also a `where`, around the guards that it scopes over.
    Let(Bindings<'a>, Node<'a>),
    If(Node<'a>, Node<'a>, Node<'a>),
    /// A right-hand side that falls through when no guard holds.
    Guarded(Vec<(Vec<Statement<'a>>, Node<'a>)>),
    Case(Node<'a>, Vec<Clause<'a>>),
    Do(Vec<Statement<'a>>, Node<'a>),
    /// `()`, a tuple, or a tuple section if components are missing.
    Tuple(Vec<Option<Node<'a>>>),
    List(Vec<Node<'a>>),
    Range {
        from: Node<'a>,
        then: Option<Node<'a>>,
        to: Option<Node<'a>>,
    },
    Comprehension(Node<'a>, Vec<Statement<'a>>),
    /// A construction or pattern if `subject` is a constructor, and otherwise an update.
    Record {
        subject: Node<'a>,
        fields: Vec<(Name<'a>, Node<'a>)>,
        wildcard: bool,
    },
    Wildcard,
    As(Name<'a>, Node<'a>),
    Lazy(Node<'a>),
    Bang(Node<'a>),
}

#[derive(Clone, Copy)]
pub enum Term<'a> {
    Operand(Node<'a>),
    Operator(Name<'a>),
    Minus(Span),
}

pub enum Statement<'a> {
    Bind(Node<'a>, Node<'a>),
    Let(Bindings<'a>),
    Plain(Node<'a>),
}

pub struct Clause<'a> {
    pub patterns: Vec<Node<'a>>,
    pub body: Node<'a>,
}

pub enum Binding<'a> {
    /// At least one clause, all of one arity. Without parameters there is exactly one.
    Function(Name<'a>, Vec<Clause<'a>>),
    Pattern(Node<'a>, Node<'a>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Associativity {
    Left,
    Right,
    Neither,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Fixity {
    pub associativity: Associativity,
    pub precedence: u8,
}

impl Default for Fixity {
    fn default() -> Fixity {
        Fixity { associativity: Associativity::Left, precedence: 9 }
    }
}

pub struct Signature<'a> {
    pub name: Name<'a>,
    pub has_call_stack: bool,
}

/// The declarations of one `let`, `where` or module.
#[derive(Default)]
pub struct Bindings<'a> {
    pub bindings: Vec<Binding<'a>>,
    pub fixities: Vec<(Name<'a>, Fixity)>,
    pub signatures: Vec<Signature<'a>>,
}

impl Bindings<'_> {
    pub fn fixity(&self, name: &str) -> Fixity {
        self.fixities.iter().find(|(declared, _)| declared.text == name).map(|&(_, fixity)| fixity).unwrap_or_default()
    }
}

pub struct DataDeclaration<'a> {
    pub name: Name<'a>,
    pub is_newtype: bool,
    pub constructors: Vec<ConstructorDeclaration<'a>>,
}

pub struct ConstructorDeclaration<'a> {
    pub name: Name<'a>,
    /// For each field, whether it is strict.
    pub strict: Vec<bool>,
    pub labels: Vec<Name<'a>>,
    pub is_infix: bool,
}

pub struct RuleDeclaration<'a> {
    pub name: std::rc::Rc<str>,
    pub span: Span,
    pub params: Vec<Name<'a>>,
    pub lhs: Node<'a>,
    pub rhs: Node<'a>,
}

/// An entry of an import or export list.
pub enum Item<'a> {
    Value(Name<'a>),
    /// `T`, `T(a, B)`, or with `all`, `T(..)`.
    Type {
        name: Name<'a>,
        members: Vec<Name<'a>>,
        all: bool,
    },
    Module(Name<'a>),
}

pub struct Import<'a> {
    pub module: Name<'a>,
    pub qualified: bool,
    pub alias: Option<Name<'a>>,
    pub hiding: bool,
    pub items: Option<Vec<Item<'a>>>,
}

#[derive(Default)]
pub struct Pragmas<'a> {
    /// The words of all `LANGUAGE` pragmas.
    pub extensions: Vec<&'a str>,
    pub inline: Vec<&'a str>,
}

#[derive(Default)]
pub struct Module<'a> {
    pub name: Option<Name<'a>>,
    pub exports: Option<Vec<Item<'a>>>,
    pub imports: Vec<Import<'a>>,
    pub types: Vec<DataDeclaration<'a>>,
    pub values: Bindings<'a>,
    pub rules: Vec<RuleDeclaration<'a>>,
    pub pragmas: Pragmas<'a>,
}
