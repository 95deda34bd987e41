//! Parses expressions, and so patterns.

use super::ast::{Clause, Form, Name, Node, Statement, Term, split_qualifier};
use super::data::check_width;
use super::parser::Parser;
use super::token::Kind;
use crate::lang::core::Span;
use crate::lang::source::{Diagnostic, Result};

impl<'a> Parser<'a> {
    pub fn whole_expression(&mut self) -> Result<Node<'a>> {
        let expression = self.expression()?;
        let expression = self.with_where(expression)?;
        self.expect(Kind::End, "the end of the expression")?;
        Ok(expression)
    }

    pub fn expression(&mut self) -> Result<Node<'a>> {
        let expression = self.operators()?;
        self.annotated(expression)
    }

    pub fn annotated(&mut self, expression: Node<'a>) -> Result<Node<'a>> {
        if !self.eat(Kind::HasType) {
            return Ok(expression);
        }
        let text = self.type_text()?;
        let is_kept = self.file.is_typed();
        Ok(if is_kept { self.node(expression.extent.get(), Form::Annotated(expression, text)) } else { expression })
    }

    /// The view pattern whose function this is, if an arrow comes next.
    fn viewed(&mut self, function: Node<'a>) -> Result<Node<'a>> {
        if self.peek() != Kind::RightArrow {
            return Ok(function);
        }
        if !self.file.is_typed() {
            return Err(self.unsupported("view patterns"));
        }
        self.advance();
        let pattern = self.nested(Self::component)?;
        Ok(self.node(function.extent.get(), Form::View(function, pattern)))
    }

    fn component(&mut self) -> Result<Node<'a>> {
        self.expression().and_then(|first| self.viewed(first))
    }

    /// An expression without an annotation.
    pub fn operators(&mut self) -> Result<Node<'a>> {
        Ok(crate::lang::with_stack(|| self.operators_or_section(false))?.0)
    }

    /// If `in_parens`, an operator may come last, and is returned beside the rest.
    fn operators_or_section(&mut self, in_parens: bool) -> Result<(Node<'a>, Option<Name<'a>>)> {
        let mut terms = smallvec::SmallVec::<[_; 5]>::new();
        loop {
            if self.at_word("-") {
                terms.push(Term::Minus(self.advance().span));
            }
            let operand = self.application()?;
            match self.operator()? {
                Some(operator) if !(in_parens && self.peek() == Kind::CloseParen) => {
                    terms.extend([Term::Operand(operand), Term::Operator(operator)]);
                }
                trailing if terms.is_empty() => return Ok((operand, trailing)),
                trailing => {
                    terms.push(Term::Operand(operand));
                    return Ok((self.chain(&terms), trailing));
                }
            }
        }
    }

    /// The node for one or more terms.
    pub fn chain(&self, terms: &[Term<'a>]) -> Node<'a> {
        let span = |term: Term| match term {
            Term::Operand(operand) => operand.extent.get(),
            Term::Operator(name) => name.span,
            Term::Minus(span) => span,
        };
        match terms {
            [Term::Operand(only)] => only,
            _ => self.node_at(span(terms[0]).to(span(terms[terms.len() - 1])), Form::Operators(terms.to_vec())),
        }
    }

    fn application(&mut self) -> Result<Node<'a>> {
        if let Some(expression) = self.keyword_expression()? {
            return Ok(expression);
        }
        let start = self.token().span;
        let function = self.atom()?;
        let mut args = Vec::new();
        loop {
            if self.at_atom() {
                args.push(self.atom()?);
            } else if self.eat(Kind::PrefixAt) {
                let text = self.text_of(Self::skip_type_atom)?;
                args.extend(self.file.is_typed().then(|| self.node_at(text.0, Form::TypeArgument(text))));
            } else {
                args.extend(self.keyword_expression()?);
                return Ok(if args.is_empty() { function } else { self.node(start, Form::Apply(function, args)) });
            }
        }
    }

    fn keyword_expression(&mut self) -> Result<Option<Node<'a>>> {
        let parse = match self.peek() {
            Kind::Backslash => Self::lambda,
            Kind::Let => Self::let_in,
            Kind::If => Self::conditional,
            Kind::Case => Self::case,
            Kind::Do => Self::do_block,
            _ => return Ok(None),
        };
        let start = self.advance().span;
        let form = parse(self, start)?;
        Ok(Some(self.node(start, form)))
    }

    fn lambda(&mut self, start: Span) -> Result<Form<'a>> {
        if self.eat(Kind::Case) {
            return Ok(Form::Function(self.alternatives(start)?));
        }
        let mut patterns = Vec::new();
        while self.at_atom() {
            patterns.push(self.atom()?);
        }
        if patterns.is_empty() {
            return Err(self.unexpected("a parameter"));
        }
        self.expect(Kind::RightArrow, "`->`")?;
        Ok(Form::Function(vec![Clause { patterns, body: self.expression()? }]))
    }

    fn let_in(&mut self, _: Span) -> Result<Form<'a>> {
        let bindings = self.bindings()?;
        self.expect(Kind::In, "`in`")?;
        Ok(Form::Let(bindings, self.expression()?))
    }

    fn conditional(&mut self, _: Span) -> Result<Form<'a>> {
        if self.peek() == Kind::Bar {
            return self.guards(Kind::RightArrow, self.token().column);
        }
        let condition = self.expression()?;
        let consequent = self.branch(Kind::Then, "`then`")?;
        Ok(Form::If(condition, consequent, self.branch(Kind::Else, "`else`")?))
    }

    /// In a `do` block, `then` and `else` may line up with their `if`.
    fn branch(&mut self, keyword: Kind, wanted: &str) -> Result<Node<'a>> {
        if self.ahead(usize::from(self.peek() == Kind::Semicolon)).kind == keyword {
            self.eat_separator();
        }
        self.expect(keyword, wanted)?;
        self.expression()
    }

    fn case(&mut self, start: Span) -> Result<Form<'a>> {
        let subject = self.expression()?;
        self.expect(Kind::Of, "`of`")?;
        if (self.token().kind, self.ahead(1).kind) == (Kind::OpenBrace, Kind::CloseBrace) {
            return self.braced("`}`", |_| Ok(Form::Case(subject, Vec::new())));
        }
        Ok(Form::Case(subject, self.alternatives(start)?))
    }

    fn alternatives(&mut self, start: Span) -> Result<Vec<Clause<'a>>> {
        let mut clauses = Vec::new();
        self.block(|parser| {
            let patterns = vec![parser.operators()?];
            clauses.push(Clause { patterns, body: parser.right_side(Kind::RightArrow)? });
            Ok(())
        })?;
        if clauses.is_empty() {
            return Err(Diagnostic::at(start, "syntax error: this `case` has no alternatives")
                .with_note("they must be indented further than the block around them"));
        }
        Ok(clauses)
    }

    /// What follows the patterns of a clause or alternative. `separator` is `=` or `->`.
    pub fn right_side(&mut self, separator: Kind) -> Result<Node<'a>> {
        let start = self.token().span;
        let body = if self.peek() == Kind::Bar {
            let guards = self.guards(separator, 0)?;
            self.node(start, guards)
        } else {
            self.body_after(separator)?
        };
        self.with_where(body)
    }

    fn body_after(&mut self, separator: Kind) -> Result<Node<'a>> {
        self.expect(separator, if separator == Kind::Equals { "`=`" } else { "`->`" })?;
        self.expression()
    }

    fn with_where(&mut self, body: Node<'a>) -> Result<Node<'a>> {
        if !self.eat(Kind::Where) {
            return Ok(body);
        }
        let bindings = self.bindings()?;
        Ok(self.node_at(body.span, Form::Let(bindings, body)))
    }

    /// Guards that start left of `column` belong to something further out.
    fn guards(&mut self, separator: Kind, column: u32) -> Result<Form<'a>> {
        let mut guards = Vec::new();
        while self.token().column >= column && self.eat(Kind::Bar) {
            guards.push((self.comma_separated(Self::statement)?, self.body_after(separator)?));
        }
        Ok(Form::Guarded(guards))
    }

    fn do_block(&mut self, start: Span) -> Result<Form<'a>> {
        let (mut statements, mut last_start) = (Vec::new(), start);
        self.statement_block(|parser| {
            last_start = parser.token().span;
            statements.push(parser.statement()?);
            Ok(())
        })?;
        match statements.pop() {
            Some(Statement::Plain(last)) => Ok(Form::Do(statements, last)),
            Some(_) => Err(Diagnostic::at(last_start, "syntax error: a `do` block must end with an expression")),
            None => Err(Diagnostic::at(start, "syntax error: this `do` block is empty")
                .with_note("its statements must be indented at least as far as the block around it")),
        }
    }

    fn statement(&mut self) -> Result<Statement<'a>> {
        let start = self.token().span;
        if self.eat(Kind::Let) {
            let bindings = self.bindings()?;
            if self.token().kind == Kind::In {
                self.eat(Kind::NextItem);
            }
            if !self.eat(Kind::In) {
                return Ok(Statement::Let(bindings));
            }
            let body = self.expression()?;
            return Ok(Statement::Plain(self.node(start, Form::Let(bindings, body))));
        }
        let first = self.expression()?;
        Ok(if self.eat(Kind::LeftArrow) { Statement::Bind(first, self.expression()?) } else { Statement::Plain(first) })
    }

    fn at_atom(&self) -> bool {
        use Kind::*;
        matches!(self.peek(), Variable | Constructor | Literal(_) | Underscore | OpenParen | OpenBracket | Bang | Tilde)
    }

    fn reference(&self, name: Name<'a>) -> Node<'a> {
        self.node_at(name.span, if name.is_constructor() { Form::Constructor(name) } else { Form::Variable(name) })
    }

    fn atom(&mut self) -> Result<Node<'a>> {
        if !self.at_atom() {
            return Err(self.unexpected("an expression"));
        }
        let start = self.token().span;
        let mut atom = match (self.parenthesized_operator(), self.token().kind) {
            (Some(operator), _) => self.reference(operator),
            (None, Kind::OpenParen) => self.nested(Self::parenthesized)?,
            (None, kind) => {
                let name = self.advance();
                let form = match kind {
                    Kind::Variable if self.eat(Kind::At) => Form::As(name, self.nested(Self::atom)?),
                    Kind::Variable => Form::Variable(name),
                    Kind::Constructor => Form::Constructor(name),
                    Kind::Literal(index) => Form::Literal(self.lexed.literals[index as usize].clone()),
                    Kind::OpenBracket => self.nested(Self::bracketed)?,
                    Kind::Bang => Form::Bang(self.atom()?),
                    Kind::Tilde => Form::Lazy(self.atom()?),
                    _ => Form::Wildcard,
                };
                self.node(start, form)
            }
        };
        while self.peek() == Kind::OpenBrace {
            let record = self.braced("`,` or `}`", |parser| parser.record(atom))?;
            atom = self.node(start, record);
        }
        Ok(atom)
    }

    fn record(&mut self, subject: Node<'a>) -> Result<Form<'a>> {
        let (mut fields, mut wildcard) = (Vec::new(), false);
        while self.peek() != Kind::CloseBrace {
            if self.eat(Kind::DotDot) {
                wildcard = true;
                break;
            }
            let label = self.prefix_name(Kind::Variable, "a field's name")?;
            let pun = Name { text: split_qualifier(label.text).1, ..label };
            fields.push((label, if self.eat(Kind::Equals) { self.component()? } else { self.reference(pun) }));
            if !self.eat(Kind::Comma) {
                break;
            }
        }
        Ok(Form::Record { subject, fields, wildcard })
    }

    fn parenthesized(&mut self) -> Result<Node<'a>> {
        let start = self.advance().span;
        if self.eat(Kind::CloseParen) {
            return Ok(self.node(start, Form::Tuple(Vec::new())));
        }
        if !self.at_word("-")
            && let Some(operator) = self.operator()?
        {
            let operand = self.operators()?;
            self.expect(Kind::CloseParen, "`)`")?;
            return Ok(self.node(start, Form::RightSection(self.reference(operator), operand)));
        }
        let mut first = None;
        if self.peek() != Kind::Comma {
            let (operand, trailing) = self.operators_or_section(true)?;
            if let Some(operator) = trailing {
                self.advance();
                return Ok(self.node(start, Form::Apply(self.reference(operator), vec![operand])));
            }
            let operand = self.annotated(operand).and_then(|operand| self.viewed(operand))?;
            if self.peek() == Kind::CloseParen {
                operand.extent.set(start.to(self.advance().span));
                return Ok(operand);
            }
            first = Some(operand);
        }
        let mut components = vec![first];
        while self.eat(Kind::Comma) {
            let is_missing = matches!(self.peek(), Kind::Comma | Kind::CloseParen);
            components.push(if is_missing { None } else { Some(self.component()?) });
        }
        self.expect(Kind::CloseParen, "`)`")?;
        check_width(components.len(), start)?;
        Ok(self.node(start, Form::Tuple(components)))
    }

    fn bracketed(&mut self) -> Result<Form<'a>> {
        if self.eat(Kind::CloseBracket) {
            return Ok(Form::List(Vec::new()));
        }
        let items = self.comma_separated(Self::expression)?;
        let form = if items.len() <= 2 && self.eat(Kind::DotDot) {
            let to = if self.peek() == Kind::CloseBracket { None } else { Some(self.expression()?) };
            Form::Range { from: items[0], then: items.get(1).copied(), to }
        } else if items.len() == 1 && self.eat(Kind::Bar) {
            let statements = self.comma_separated(Self::statement)?;
            if self.peek() == Kind::Bar {
                return Err(self.unsupported("parallel comprehensions"));
            }
            Form::Comprehension(items[0], statements)
        } else {
            Form::List(items)
        };
        self.expect(Kind::CloseBracket, "`]`")?;
        Ok(form)
    }
}
