//! Reads pure lambda terms (`.lam` files) straight into core.

use super::core::{Binders, Core, Expr, ExprId, Global, GlobalId, LocalId, Span};
use super::source::{Diagnostic, Result, SourceFile};
use super::with_stack;
use hashbrown::HashMap;
use smallvec::SmallVec;
use std::rc::Rc;

const TERM_NAME: &str = "term";
/// More binders in a row make several lambdas, as a function has only so many variables.
const MAX_PARAMS: usize = 1 << 14;

/// A term as a closed global.
#[derive(Clone, Debug)]
pub struct LambdaTerm {
    /// The term, under one outer lambda that binds `free` if there are any.
    pub global: GlobalId,
    /// In order of first appearance.
    pub free: Vec<Rc<str>>,
}

pub(super) fn read(core: &mut Core, file: &SourceFile, each_line: bool) -> Result<Vec<LambdaTerm>> {
    let pieces = if each_line { file.text.split_inclusive('\n').collect() } else { vec![&*file.text] };
    let (mut terms, mut start) = (Vec::new(), 0);
    for piece in pieces {
        let (text, name) = (&file.text[..start + piece.len()], TERM_NAME.into());
        let (bound, free) = Default::default();
        let mut reader = Reader { core, file, text, token: "", offset: start, previous_end: start, bound, free, name };
        reader.advance();
        if !each_line || !reader.token.is_empty() {
            terms.push(reader.whole_term()?);
        }
        start += piece.len();
    }
    Ok(terms)
}

fn is_name_char(c: char) -> bool {
    (c.is_alphanumeric() && c != 'λ') || c == '_' || c == '\''
}

struct Binder {
    local: LocalId,
    is_used: bool,
}

struct Reader<'a> {
    core: &'a mut Core,
    file: &'a SourceFile,
    /// The file up to the end of this term.
    text: &'a str,
    /// A name or one other character; empty at the end.
    token: &'a str,
    /// Where `token` starts.
    offset: usize,
    previous_end: usize,
    /// The binders of each name, innermost last.
    bound: HashMap<&'a str, Vec<Binder>>,
    free: Binders,
    /// Of the nearest `let` binding around.
    name: Rc<str>,
}

impl<'a> Reader<'a> {
    fn advance(&mut self) {
        self.previous_end = self.offset + self.token.len();
        let mut rest = self.text[self.previous_end..].trim_start();
        while rest.starts_with("--") {
            rest = rest.trim_start_matches(|c| c != '\n').trim_start();
        }
        self.offset = self.text.len() - rest.len();
        self.token = match rest.find(|c| !is_name_char(c)) {
            Some(0) => &rest[..rest.ceil_char_boundary(1)],
            Some(length) => &rest[..length],
            None => rest,
        };
    }

    fn eat(&mut self, token: &str) -> bool {
        let found = self.token == token;
        if found {
            self.advance();
        }
        found
    }

    fn expect(&mut self, token: &str) -> Result<()> {
        if self.eat(token) { Ok(()) } else { Err(self.unexpected(&format!("`{token}`"))) }
    }

    fn unexpected(&self, wanted: &str) -> Diagnostic {
        let (start, found) = match self.token {
            "" => (self.previous_end, "but the term ends here".to_string()),
            token => (self.offset, format!("found `{token}`")),
        };
        let span = self.file.span(start, start + self.token.len());
        Diagnostic::at(span, format!("syntax error: expected {wanted}, {found}"))
    }

    fn span_from(&self, start: usize) -> Span {
        self.file.span(start, self.previous_end)
    }

    fn at_name(&self) -> bool {
        self.token.starts_with(is_name_char) && !matches!(self.token, "let" | "in")
    }

    fn whole_term(&mut self) -> Result<LambdaTerm> {
        let start = self.offset;
        let mut body = self.term()?;
        if !self.token.is_empty() {
            return Err(self.unexpected("the end of the term"));
        }
        let (span, name) = (self.span_from(start), self.name.clone());
        let free: Vec<_> = self.free.iter().map(|local| self.core.locals[local.index()].clone()).collect();
        if !free.is_empty() {
            body = self.core.add(Expr::Lam { name: name.clone(), params: self.free.clone(), body }, span);
        }
        self.core.globals.push(Global { name, module: self.file.name.clone(), span, body });
        Ok(LambdaTerm { global: GlobalId(self.core.globals.len() as u32 - 1), free })
    }

    fn term(&mut self) -> Result<ExprId> {
        let start = self.offset;
        let function = self.operand()?;
        let mut args = SmallVec::new();
        while self.at_name() || matches!(self.token, "(" | "\\" | "λ" | "let") {
            args.push(self.operand()?);
        }
        Ok(if args.is_empty() { function } else { self.core.add(Expr::App(function, args), self.span_from(start)) })
    }

    fn operand(&mut self) -> Result<ExprId> {
        with_stack(|| match self.token {
            "\\" | "λ" => self.lambda(),
            "let" => self.let_in(),
            "(" => {
                self.advance();
                let inner = self.term()?;
                self.expect(")").map(|()| inner)
            }
            _ if self.at_name() => Ok(self.variable()),
            _ => Err(self.unexpected("a term")),
        })
    }

    fn variable(&mut self) -> ExprId {
        let (name, start) = (self.token, self.offset);
        self.advance();
        let binders = self.bound.entry(name).or_default();
        if binders.is_empty() {
            let local = self.core.fresh_local(name.into());
            self.free.push(local);
            binders.push(Binder { local, is_used: false });
        }
        let innermost = binders.len() - 1;
        binders[innermost].is_used = true;
        let local = binders[innermost].local;
        self.core.add(Expr::Local(local), self.span_from(start))
    }

    fn bind(&mut self) -> Result<(&'a str, LocalId)> {
        if !self.at_name() {
            return Err(self.unexpected("a name"));
        }
        let (name, local) = (self.token, self.core.fresh_local(self.token.into()));
        self.bound.entry(name).or_default().push(Binder { local, is_used: false });
        self.advance();
        Ok((name, local))
    }

    fn unbind(&mut self, name: &str) {
        self.bound.get_mut(name).and_then(Vec::pop);
    }

    fn lambda(&mut self) -> Result<ExprId> {
        let (start, mut binders) = (self.offset, Vec::new());
        while self.eat("\\") || self.eat("λ") {
            binders.push(self.bind()?);
            self.eat(".");
        }
        let body = self.term()?;
        binders.iter().for_each(|(name, _)| self.unbind(name));
        let params: Vec<_> = binders.into_iter().map(|(_, local)| local).collect();
        let span = self.span_from(start);
        Ok(params.rchunks(MAX_PARAMS).fold(body, |body, params| self.abstract_over(params, body, span)))
    }

    /// Joins lambdas that only parentheses part, since each would capture all the variables of those before it.
    fn abstract_over(&mut self, outer: &[LocalId], body: ExprId, span: Span) -> ExprId {
        match &mut self.core.exprs[body.index()] {
            (Expr::Lam { params, .. }, place) if params.len() + outer.len() <= MAX_PARAMS => {
                params.insert_many(0, outer.iter().copied());
                *place = span;
                body
            }
            _ => self.core.add(Expr::Lam { name: self.name.clone(), params: outer.into(), body }, span),
        }
    }

    fn let_in(&mut self) -> Result<ExprId> {
        let (start, mut bindings) = (self.offset, Vec::new());
        self.advance();
        loop {
            let (name, local) = self.bind()?;
            self.expect("=")?;
            let outer = std::mem::replace(&mut self.name, name.into());
            let value = self.term()?;
            self.name = outer;
            bindings.push((name, local, value, self.bound[name].last().is_some_and(|binder| binder.is_used)));
            if !self.eat(";") || self.token == "in" {
                break;
            }
        }
        self.expect("in")?;
        let mut body = self.term()?;
        for (name, local, value, is_recursive) in bindings.into_iter().rev() {
            self.unbind(name);
            let expr =
                if is_recursive { Expr::LetRec(vec![(local, value)], body) } else { Expr::Let(local, value, body) };
            body = self.core.add(expr, self.span_from(start));
        }
        Ok(body)
    }
}
