//! The syntax tree. Nodes live in an arena, so dropping a deep tree does not recurse.
//!
//! Patterns are parsed as expressions, and told apart when they are lowered. A type is only its [`TypeText`] here.

use crate::lang::core::{ConId, GlobalId, Literal, Span};
use std::cell::{Cell, OnceCell};
use unicode_general_category::{GeneralCategory, get_general_category};

pub type Node<'a> = &'a Expr<'a>;

/// Where a type is written. It is [parsed](super::types) when it is needed, and in `.lz` never.
#[derive(Clone, Copy, Debug, Default)]
pub struct TypeText(pub Span);

/// A name as it is written, with its qualifier if it has one.
#[derive(Clone, Copy, Debug)]
pub struct Name<'a> {
    pub text: &'a str,
    pub span: Span,
}

impl<'a> Name<'a> {
    pub fn unqualified(self) -> &'a str {
        split_qualifier(self.text).1
    }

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
    /// Gives a deferred node its meaning.
    pub fn settle(&self, meaning: Node<'a>) {
        if let Form::Deferred(cell) = &self.form {
            cell.get_or_init(|| meaning);
        }
    }

    /// What it has become, if it was deferred.
    pub fn settled(&'a self) -> Node<'a> {
        match &self.form {
            Form::Deferred(cell) => cell.get().expect("the type checker settles all that it defers"),
            _ => self,
        }
    }
}

/// Where the nodes and the invented names of one tree live.
#[derive(Default)]
pub struct Trees<'a> {
    nodes: typed_arena::Arena<Expr<'a>>,
    names: typed_arena::Arena<u8>,
}

impl<'a> Trees<'a> {
    pub fn node(&'a self, form: Form<'a>, span: Span) -> Node<'a> {
        self.nodes.alloc(Expr { form, span, extent: Cell::new(span) })
    }

    pub fn name(&'a self, text: &str, span: Span) -> Name<'a> {
        Name { text: self.names.alloc_str(text), span }
    }

    /// The pattern that a synonym with this view stands for.
    pub fn view(&'a self, view: GlobalId, args: &[Node<'a>], span: Span) -> Node<'a> {
        let tuple = || self.node(Form::Tuple(args.iter().copied().map(Some).collect()), span);
        let fields = if let [only] = args { only } else { tuple() };
        self.node(Form::View(self.node(Form::Global(view), span), self.node(Form::List(vec![fields]), span)), span)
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
    /// The pattern `(function -> pattern)`.
    View(Node<'a>, Node<'a>),

    // Only the type checker reads these.
    Annotated(Node<'a>, TypeText),
    /// `@T`, among the arguments of a call.
    TypeArgument(TypeText),

    // Only the type checker writes these.
    Global(GlobalId),
    /// A constructor with all its fields, which are lazy, as an expression or a pattern.
    Construct(ConId, Vec<Node<'a>>),
    /// A definition by clauses, with dictionaries as its first parameters.
    Overloaded(Vec<Name<'a>>, Vec<Clause<'a>>),
    /// What is settled once all types are known.
    Deferred(OnceCell<Node<'a>>),
}

#[derive(Clone, Copy)]
pub enum Term<'a, T = Node<'a>> {
    Operand(T),
    Operator(Name<'a>),
    Minus(Span),
}

pub enum Statement<'a> {
    Bind(Node<'a>, Node<'a>),
    Let(Bindings<'a>),
    Plain(Node<'a>),
}

#[derive(Clone)]
pub struct Clause<'a> {
    pub patterns: Vec<Node<'a>>,
    pub body: Node<'a>,
}

#[derive(Clone)]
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

#[derive(Clone, Copy)]
pub struct Signature<'a> {
    pub name: Name<'a>,
    pub has_call_stack: bool,
    pub text: TypeText,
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
    pub head: TypeText,
    pub constructors: Vec<ConstructorDeclaration<'a>>,
    pub deriving: Vec<Deriving>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Strategy {
    Stock,
    Newtype,
    AnyClass,
}

/// A `deriving` clause or declaration.
#[derive(Clone, Copy)]
pub struct Deriving {
    pub strategy: Option<Strategy>,
    /// One class or a tuple of them; or the head of an instance.
    pub classes: TypeText,
    pub via: Option<TypeText>,
}

#[derive(Clone, Copy, Default)]
pub struct Field {
    pub is_strict: bool,
    pub text: TypeText,
}

#[derive(Clone)]
pub struct ConstructorDeclaration<'a> {
    pub name: Name<'a>,
    pub prefix: Prefix,
    pub fields: Vec<Field>,
    pub labels: Vec<Name<'a>>,
    pub is_infix: bool,
    /// In the syntax of a GADT.
    pub result: Option<TypeText>,
}

/// The `forall` and the context of a constructor.
#[derive(Clone, Copy, Default)]
pub struct Prefix {
    pub text: Option<TypeText>,
    pub has_context: bool,
}

pub struct SynonymDeclaration<'a> {
    pub name: Name<'a>,
    pub head: TypeText,
    pub body: TypeText,
}

pub struct ClassDeclaration<'a> {
    pub name: Name<'a>,
    pub head: TypeText,
    /// In each, the first variables determine the second.
    pub dependencies: Vec<[Vec<Name<'a>>; 2]>,
    pub body: Body<'a>,
}

/// Declarations of which each function can be parsed again by itself.
#[derive(Default)]
pub struct Body<'a> {
    pub values: Bindings<'a>,
    /// Where each binding is written.
    pub extents: Vec<Span>,
}

/// What an instance says of those that overlap it.
#[derive(Clone, Copy, Debug, Default)]
pub struct Overlap {
    pub wins: bool,
    pub yields: bool,
    pub is_incoherent: bool,
}

impl Overlap {
    pub fn named(pragma: &str) -> Option<Overlap> {
        let (wins, yields) = (pragma != "OVERLAPPABLE", pragma != "OVERLAPPING");
        matches!(pragma, "OVERLAPPING" | "OVERLAPPABLE" | "OVERLAPS" | "INCOHERENT").then_some(Overlap {
            wins,
            yields,
            is_incoherent: pragma == "INCOHERENT",
        })
    }
}

pub struct InstanceDeclaration<'a> {
    pub head: TypeText,
    pub overlap: Option<Overlap>,
    pub body: Body<'a>,
    pub deriving: Option<Deriving>,
}

/// The library's `pattern P of T = build, view`. The view gives a list of one tuple of fields, or of none.
pub struct PatternDeclaration<'a> {
    pub name: Name<'a>,
    pub owner: Name<'a>,
    pub functions: [Name<'a>; 2],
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
    pub synonyms: Vec<SynonymDeclaration<'a>>,
    pub classes: Vec<ClassDeclaration<'a>>,
    pub instances: Vec<InstanceDeclaration<'a>>,
    pub patterns: Vec<PatternDeclaration<'a>>,
    /// The tuple of a `default` declaration.
    pub defaults: Option<TypeText>,
    pub body: Body<'a>,
    pub rules: Vec<RuleDeclaration<'a>>,
    pub pragmas: Pragmas<'a>,
}
