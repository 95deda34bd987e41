//! The core language: all that the machine knows of a program.
//!
//! A [`Core`] only grows, so ids stay valid while a session adds definitions to it.

use super::prim::Prim;
use hashbrown::HashMap;
use num_bigint::BigInt;
use smallvec::SmallVec;
use std::rc::Rc;

/// Declares a `u32` index that cannot be mixed with another kind.
macro_rules! index_type {
    ($(#[$doc:meta])* $name:ident) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub struct $name(pub u32);

        impl $name {
            #[allow(dead_code, reason = "some kinds are only compared")]
            pub const fn index(self) -> usize {
                self.0 as usize
            }
        }
    };
}
pub(crate) use index_type;

index_type!(/** A node of [`Core::exprs`]. Each has one parent. */ ExprId);
index_type!(/** A variable. Each is bound in exactly one place. */ LocalId);
index_type!(/** A top-level definition. */ GlobalId);
index_type!(/** A constructor. Several declarations may share one. */ ConId);
index_type!(/** A `data` or `newtype` declaration. */ TypeId);
index_type!(/** A join point. Each is bound in exactly one place. */ LabelId);

/// Nearly all nodes have so few parts that they need no memory of their own.
pub type Exprs = SmallVec<[ExprId; 4]>;
pub type Binders = SmallVec<[LocalId; 4]>;

/// Constructors that exist before any source is read, in the order of their ids.
impl ConId {
    pub const FALSE: ConId = ConId(0);
    pub const TRUE: ConId = ConId(1);
    pub const NIL: ConId = ConId(2);
    pub const CONS: ConId = ConId(3);
    pub const UNIT: ConId = ConId(4);
    pub const LT: ConId = ConId(5);
    pub const EQ: ConId = ConId(6);
    pub const GT: ConId = ConId(7);
    pub const PAIR: ConId = ConId(8);
    /// An inert variable, and an inert value applied to an argument. No program can name them.
    pub const FREE: ConId = ConId(9);
    pub const STUCK: ConId = ConId(10);
    /// The tuple of [`PACK_SIZE`] components.
    pub const PACK: ConId = ConId(11);
    /// A box whose one field may at any time become `LOST`. Only [fusion](super::fusion) writes them.
    pub const WEAK: ConId = ConId(12);
    pub const LOST: ConId = ConId(13);
}

/// How many variables a closure can capture as one.
pub const PACK_SIZE: usize = 16;

/// A range of bytes in the concatenation of all source files, which stays under 1 GiB.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Span {
    pub start: u32,
    pub end: u32,
}

impl Span {
    /// The span as the integer that a `HasCallStack` function receives.
    pub fn to_site(self) -> i64 {
        i64::from(self.start) << 32 | i64::from(self.end)
    }

    pub fn from_site(site: i64) -> Span {
        Span { start: (site >> 32) as u32, end: site as u32 }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum Literal {
    Integer(BigInt),
    Double(f64),
    Char(char),
    /// A list of characters.
    Text(Rc<str>),
}

#[derive(Clone, Debug)]
pub enum Expr {
    Local(LocalId),
    Global(GlobalId),
    Literal(Literal),
    /// At least one parameter. `name` is that of the binding, or of the nearest one around.
    Lam {
        name: Rc<str>,
        params: Binders,
        body: ExprId,
    },
    /// At least one argument. All are lazy.
    App(ExprId, Exprs),
    /// Saturated, with lazy fields: a strict field is a `Case` around this.
    Con(ConId, Exprs),
    /// A literal list, flat so that a long one is not deep.
    List(Exprs),
    /// Saturated. Evaluates its operands from left to right.
    Prim(Prim, Exprs),
    /// One lazy binding that does not mention itself.
    Let(LocalId, ExprId, ExprId),
    /// One strongly connected group of lazy bindings.
    LetRec(Vec<(LocalId, ExprId)>, ExprId),
    /// Evaluates `subject`, names its value `binder`, and takes the alternative of its constructor, or else
    /// `default`. With no alternatives this is `seq`. A value that nothing matches is a run-time error.
    Case {
        subject: ExprId,
        binder: LocalId,
        alts: Vec<Alt>,
        default: Option<ExprId>,
    },
    /// Runs `body`, in whose tail positions (never under a lambda or a lazy binding) `Jump(label)` runs `target`.
    Join {
        label: LabelId,
        target: ExprId,
        body: ExprId,
    },
    Jump(LabelId),
    /// A run-time error with this message, such as a failed pattern match.
    Fail(Rc<str>),
}

impl Expr {
    /// Whether it needs no new thunk.
    pub fn is_immediate(&self) -> bool {
        use Expr::*;
        matches!(self, Local(_) | Global(_) | Literal(_) | Con(..) | List(_) | Lam { .. })
    }

    /// The children whose value is its own.
    pub fn for_each_result(&self, mut visit: impl FnMut(ExprId)) {
        match self {
            Expr::Let(_, _, body) | Expr::LetRec(_, body) => visit(*body),
            Expr::Join { target, body, .. } => [*target, *body].into_iter().for_each(visit),
            Expr::Case { alts, default, .. } => alts.iter().map(|alt| alt.body).chain(*default).for_each(visit),
            _ => {}
        }
    }

    pub fn for_each_child(&self, mut visit: impl FnMut(ExprId)) {
        match self {
            Expr::Local(_) | Expr::Global(_) | Expr::Literal(_) | Expr::Jump(_) | Expr::Fail(_) => {}
            Expr::Lam { body, .. } => visit(*body),
            Expr::App(callee, args) => [callee].into_iter().chain(args).copied().for_each(visit),
            Expr::Con(_, parts) | Expr::List(parts) | Expr::Prim(_, parts) => parts.iter().copied().for_each(visit),
            Expr::Let(_, first, second) | Expr::Join { target: first, body: second, .. } => {
                [*first, *second].into_iter().for_each(visit);
            }
            Expr::LetRec(bindings, body) => bindings.iter().map(|it| it.1).chain([*body]).for_each(visit),
            Expr::Case { subject, alts, default, .. } => {
                [*subject].into_iter().chain(alts.iter().map(|alt| alt.body)).chain(*default).for_each(visit);
            }
        }
    }
}

#[derive(Clone, Debug)]
pub struct Alt {
    pub con: ConId,
    /// The variables stand for successive fields, after this many. So a selector's size is not that of its record.
    pub skipped: usize,
    pub fields: Binders,
    pub body: ExprId,
}

impl Alt {
    pub fn new(con: ConId, fields: Binders, body: ExprId) -> Alt {
        Alt { con, skipped: 0, fields, body }
    }
}

#[derive(Clone, Debug)]
pub struct Global {
    pub name: Rc<str>,
    /// The name of the defining module.
    pub module: Rc<str>,
    pub span: Span,
    /// Closed but for globals.
    pub body: ExprId,
}

impl Global {
    /// The module of those that [`aging`](super::aging) adds while the program runs.
    pub const DERIVED: &str = "<derived>";
}

#[derive(Clone, Debug)]
pub struct Constructor {
    /// As it is written: `Just`, `:+`, `:`, `[]`, `()`, `(,)`.
    pub name: Rc<str>,
    pub arity: usize,
    /// Record labels; empty if it has none.
    pub labels: Vec<Rc<str>>,
    /// Its precedence, if it was declared between its two fields.
    pub infix: Option<u8>,
    /// Every declaration that lists it, oldest first.
    pub types: Vec<TypeId>,
    /// Whether it stands for its one field, as that of a Haskell `newtype` does.
    pub is_erased: bool,
}

#[derive(Clone, Debug)]
pub struct DataType {
    pub name: Rc<str>,
    pub module: Rc<str>,
    /// Of its name. A built-in type has none.
    pub span: Span,
    /// In the order of `compare`.
    pub constructors: Vec<ConId>,
}

/// `{-# RULES "name" forall params. lhs = rhs #-}`
#[derive(Clone, Debug)]
pub struct Rule {
    pub name: Rc<str>,
    pub span: Span,
    pub arity: usize,
    /// The function at the head of the left side, and the patterns of its arguments.
    pub head: GlobalId,
    pub args: Vec<RulePattern>,
    /// The right side: a function of the parameters, or a constant if there are none.
    pub rhs: GlobalId,
}

#[derive(Clone, Debug)]
pub enum RulePattern {
    /// A parameter, by position. Each occurs at least once in a left side.
    Param(usize),
    Literal(Literal),
    Con(ConId, Vec<RulePattern>),
    /// A global, applied to zero or more arguments.
    Call(GlobalId, Vec<RulePattern>),
}

#[derive(Debug, Default)]
pub struct Core {
    pub exprs: Vec<(Expr, Span)>,
    /// The source name of each variable, or a short invented one.
    pub locals: Vec<Rc<str>>,
    pub globals: Vec<Global>,
    pub constructors: Vec<Constructor>,
    pub types: Vec<DataType>,
    pub rules: Vec<Rule>,
    /// What each pattern match of the source is part of, such as "the definition of `f`".
    pub matches: HashMap<Span, Rc<str>>,
    /// What each fold was before it was [fused](super::fusion) with its list. A loop with a total has no transition.
    pub unfused: HashMap<ExprId, ExprId>,
}

impl Core {
    pub fn expr(&self, id: ExprId) -> &Expr {
        &self.exprs[id.index()].0
    }

    pub fn span(&self, id: ExprId) -> Span {
        self.exprs[id.index()].1
    }

    /// Whether no constructor of the type has fields.
    pub fn is_enumeration(&self, id: TypeId) -> bool {
        self.types[id.index()].constructors.iter().all(|con| self.constructors[con.index()].arity == 0)
    }

    pub fn add(&mut self, expr: Expr, span: Span) -> ExprId {
        self.exprs.push((expr, span));
        ExprId(self.exprs.len() as u32 - 1)
    }

    /// A global that fails until the simplifier gives it its body, which it never does if its module has an error.
    pub fn declare_global(&mut self, name: &str, module: &Rc<str>, span: Span) -> GlobalId {
        let body = self.add(Expr::Fail("this definition did not load".into()), span);
        self.globals.push(Global { name: name.into(), module: module.clone(), span, body });
        GlobalId(self.globals.len() as u32 - 1)
    }

    pub fn fresh_local(&mut self, name: Rc<str>) -> LocalId {
        self.locals.push(name);
        LocalId(self.locals.len() as u32 - 1)
    }
}

/// The name of the hidden parameter that takes the place of a call. No source can spell it.
pub const SITE_PARAMETER: &str = "<site>";

/// The name of the constant that code with effects is called on. The library spells it out at each such call.
pub const WORLD: &str = "IO'World";
