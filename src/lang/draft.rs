//! Core expressions as lowering writes them, before the simplifier copies them into the program.

use super::core::{Alt, ConId, Expr, ExprId, GlobalId, LabelId, LocalId, Rule, Span};
use smallvec::SmallVec;
use std::rc::Rc;

/// The name of each parameter in which an overloaded function takes a dictionary. No source can spell it.
pub const DICTIONARY_PARAMETER: &str = "<dictionary>";

/// The name of the loop of each generator in a comprehension, likewise.
pub const GENERATOR: &str = "<generator>";

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Inlining {
    Never,
    /// If it is a small function, or does no work.
    IfSmall,
    Always,
}

/// What a global is to a class.
#[derive(Clone, Debug)]
pub enum Role {
    Plain,
    /// It takes this field from a dictionary.
    Selector(usize),
    /// It makes a dictionary from `arity` others. Each field is one of these functions, called on those.
    Instance {
        arity: usize,
        fields: Rc<[GlobalId]>,
    },
}

#[derive(Debug)]
pub struct Definition {
    pub global: GlobalId,
    pub body: ExprId,
    pub inlining: Inlining,
    pub role: Role,
}

/// Its expressions, variables and labels are numbered apart from the program's.
#[derive(Debug, Default)]
pub struct Draft {
    pub exprs: Vec<(Expr, Span)>,
    pub locals: Vec<Rc<str>>,
    pub label_count: u32,
    /// That of every binder that nothing uses.
    unused_name: Option<Rc<str>>,
    /// What waits for the simplifier.
    pub definitions: Vec<Definition>,
    pub rules: Vec<Rule>,
}

#[derive(Clone, Copy, Default)]
pub struct Size {
    pub exprs: usize,
    locals: usize,
    labels: u32,
}

impl Draft {
    pub fn size(&self) -> Size {
        Size { exprs: self.exprs.len(), locals: self.locals.len(), labels: self.label_count }
    }

    pub fn truncate(&mut self, size: Size) {
        self.exprs.truncate(size.exprs);
        self.locals.truncate(size.locals);
        self.label_count = size.labels;
    }

    /// Keeps its memory for the next module.
    pub fn clear(&mut self) {
        self.truncate(Size::default());
        self.definitions.clear();
        self.rules.clear();
    }

    pub fn expr(&self, id: ExprId) -> &Expr {
        &self.exprs[id.index()].0
    }

    pub fn add(&mut self, expr: Expr, span: Span) -> ExprId {
        self.exprs.push((expr, span));
        ExprId(self.exprs.len() as u32 - 1)
    }

    pub fn fresh_local(&mut self, name: impl Into<Rc<str>>) -> LocalId {
        self.locals.push(name.into());
        LocalId(self.locals.len() as u32 - 1)
    }

    pub fn fresh_label(&mut self) -> LabelId {
        self.label_count += 1;
        LabelId(self.label_count - 1)
    }

    pub fn local(&mut self, local: LocalId, span: Span) -> ExprId {
        self.add(Expr::Local(local), span)
    }

    /// A case whose binder is unused, which the simplifier counts on wherever there are alternatives.
    pub fn case(&mut self, subject: ExprId, alts: Vec<Alt>, default: Option<ExprId>, span: Span) -> ExprId {
        let name = self.unused_name.get_or_insert_with(|| "v".into()).clone();
        let binder = self.fresh_local(name);
        self.add(Expr::Case { subject, binder, alts, default }, span)
    }

    /// Evaluates `subject` as `binder`, then `body`.
    pub fn force(&mut self, binder: LocalId, subject: ExprId, body: ExprId, span: Span) -> ExprId {
        self.add(Expr::Case { subject, binder, alts: Vec::new(), default: Some(body) }, span)
    }

    pub fn branch(&mut self, condition: ExprId, if_true: ExprId, if_false: ExprId, span: Span) -> ExprId {
        self.case(condition, boolean_alts(if_true, if_false), None, span)
    }
}

pub fn boolean_alts(if_true: ExprId, if_false: ExprId) -> Vec<Alt> {
    let alt = |con, body| Alt::new(con, SmallVec::new(), body);
    vec![alt(ConId::TRUE, if_true), alt(ConId::FALSE, if_false)]
}
