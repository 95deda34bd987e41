//! Parses `data` and `newtype` declarations, and finds where types end.

use super::ast::{ConstructorDeclaration, DataDeclaration, Deriving, Field, Name, Prefix, Strategy, TypeText};
use super::parser::Parser;
use super::token::Kind;
use crate::lang::core::Span;
use crate::lang::source::{Diagnostic, Result};

const MAX_FIELDS: usize = 32_000;

pub fn check_width(fields: usize, span: Span) -> Result<()> {
    if fields > MAX_FIELDS {
        return Err(Diagnostic::at(span, format!("this has {fields} fields: the limit is {MAX_FIELDS}")));
    }
    Ok(())
}

impl<'a> Parser<'a> {
    pub fn at_type_atom(&self) -> bool {
        use Kind::*;
        matches!(self.peek(), Variable | Constructor | Underscore | Literal(_) | OpenParen | OpenBracket)
    }

    pub fn skip_type_atom(&mut self) -> Result<()> {
        let (close, wanted) = match self.peek() {
            Kind::OpenParen => (Kind::CloseParen, "`)`"),
            Kind::OpenBracket => (Kind::CloseBracket, "`]`"),
            _ if self.at_type_atom() => {
                self.advance();
                return Ok(());
            }
            _ => return Err(self.unexpected("a type")),
        };
        self.advance();
        self.nested(|parser| {
            loop {
                if parser.at_type_atom() {
                    parser.skip_type_atom()?;
                } else if !(parser.eat_type_operator() || parser.eat(Kind::Comma) || parser.eat(Kind::HasType)) {
                    return parser.expect(close, wanted).map(drop);
                }
            }
        })
    }

    fn eat_type_operator(&mut self) -> bool {
        let kind = self.peek();
        matches!(kind, Kind::RightArrow | Kind::Context | Kind::Operator | Kind::Bang | Kind::Backtick)
            && self.eat(kind)
    }

    /// What a skipping function passes over.
    pub fn text_of(&mut self, skip: impl FnOnce(&mut Self) -> Result<()>) -> Result<TypeText> {
        let start = self.token().span;
        skip(self).map(|()| TypeText(self.since(start)))
    }

    pub fn type_text(&mut self) -> Result<TypeText> {
        self.text_of(Self::skip_type)
    }

    pub fn skip_type(&mut self) -> Result<()> {
        loop {
            let mut has_star = false;
            while self.at_word("*") || self.at_word("∀") || self.peek() == Kind::Bang {
                has_star = self.advance().text == "*";
            }
            if !has_star || self.at_type_atom() {
                self.skip_type_atom()?;
            }
            if !self.eat_type_operator() && !self.at_type_atom() {
                return Ok(());
            }
        }
    }

    /// Skips what comes between `data` or `type` and `=`, and gives the name that it declares.
    pub fn type_head(&mut self) -> Result<(Name<'a>, TypeText)> {
        if matches!(self.token().text, "family" | "instance") {
            return Err(self.unsupported("type families"));
        }
        let start = self.token().span;
        if self.file.is_typed() {
            let head = self.kinded_type()?;
            return Ok((head.declared()?.0, TypeText(self.since(start))));
        }
        self.prefix()?;
        let mut name = None;
        loop {
            if matches!(self.peek(), Kind::Constructor | Kind::Operator) {
                name = name.or(Some(self.advance()));
            } else if let Some(operator) = self.parenthesized_operator() {
                name = name.or(Some(operator));
            } else if self.at_type_atom() {
                self.skip_type_atom()?;
            } else if !(self.eat(Kind::HasType) || self.eat(Kind::RightArrow)) {
                return Ok((name.ok_or_else(|| self.unexpected("the name of a type"))?, TypeText(self.since(start))));
            }
        }
    }

    fn prefix(&mut self) -> Result<Prefix> {
        let (start, position) = (self.token().span, self.position);
        if self.eat_word("forall") || self.eat_word("∀") {
            while !self.eat_word(".") {
                self.skip_type_atom()?;
            }
        }
        let has_context = self.at_context();
        while self.at_context() {
            while !self.eat(Kind::Context) {
                if !self.eat(Kind::Operator) {
                    self.skip_type_atom()?;
                }
            }
        }
        Ok(Prefix { text: (self.position > position).then(|| TypeText(self.since(start))), has_context })
    }

    /// Whether `=>` comes after the type atoms that are next.
    fn at_context(&self) -> bool {
        let mut depth = 0usize;
        let stop = (0..).map(|distance| (distance, self.ahead(distance))).find(|&(distance, token)| {
            match token.kind {
                Kind::End => return true,
                _ if depth == 0 && distance > 0 && token.starts_line && token.kind != Kind::Context => return true,
                Kind::OpenParen | Kind::OpenBracket => depth += 1,
                Kind::CloseParen | Kind::CloseBracket if depth > 0 => depth -= 1,
                Kind::Variable | Kind::Constructor | Kind::Operator => {}
                _ => return depth == 0,
            }
            false
        });
        stop.is_some_and(|(_, token)| token.kind == Kind::Context)
    }

    pub fn data(&mut self) -> Result<DataDeclaration<'a>> {
        let is_newtype = self.advance().text == "newtype";
        let (name, head) = self.type_head()?;
        let (mut constructors, mut deriving) = (Vec::new(), Vec::new());
        if self.eat(Kind::Equals) {
            constructors.push(self.constructor()?);
            while self.eat(Kind::Bar) {
                constructors.push(self.constructor()?);
            }
        } else if self.eat(Kind::Where) {
            self.block(|parser| match parser.peek() {
                Kind::Deriving => parser.deriving_clauses(&mut deriving),
                _ => parser.constructor_signature(&mut constructors),
            })?;
        }
        self.deriving_clauses(&mut deriving)?;
        constructors.iter().try_for_each(|declared| check_width(declared.fields.len(), declared.name.span))?;
        if is_newtype && !matches!(&constructors[..], [only] if only.fields.len() == 1) {
            return Err(Diagnostic::at(name.span, "a `newtype` must have one constructor with one field"));
        }
        if is_newtype && self.file.is_typed() && constructors[0].fields[0].is_strict && !self.has_strict_data {
            return Err(Diagnostic::at(constructors[0].name.span, "the field of a `newtype` cannot be marked strict"));
        }
        Ok(DataDeclaration { name, is_newtype, head, constructors, deriving })
    }

    pub fn strategy(&mut self) -> Option<Strategy> {
        match () {
            () if self.eat(Kind::Newtype) => Some(Strategy::Newtype),
            () if self.eat_word("stock") => Some(Strategy::Stock),
            () => self.eat_word("anyclass").then_some(Strategy::AnyClass),
        }
    }

    pub fn via(&mut self) -> Result<Option<TypeText>> {
        self.eat_word("via").then(|| self.type_text()).transpose()
    }

    fn deriving_clauses(&mut self, clauses: &mut Vec<Deriving>) -> Result<()> {
        while self.eat(Kind::Deriving) {
            let strategy = self.strategy();
            let classes = self.text_of(if self.file.is_typed() { Self::skip_type_atom } else { Self::skip_type })?;
            clauses.push(Deriving { strategy, classes, via: self.via()? });
        }
        Ok(())
    }

    fn eat_strictness(&mut self) -> bool {
        if self.eat(Kind::Tilde) { false } else { self.eat(Kind::Bang) || self.eat_word("!") || self.has_strict_data }
    }

    /// A field whose type is what `skip` passes over.
    fn field(&mut self, skip: fn(&mut Self) -> Result<()>) -> Result<Field> {
        Ok(Field { is_strict: self.eat_strictness(), text: self.text_of(skip)? })
    }

    /// A row of type atoms.
    fn fields(&mut self) -> Result<Vec<Field>> {
        let mut fields = Vec::new();
        while self.at_type_atom() || matches!(self.peek(), Kind::Bang | Kind::Tilde) || self.at_word("!") {
            fields.push(self.field(Self::skip_type_atom)?);
        }
        Ok(fields)
    }

    fn skip_application(&mut self) -> Result<()> {
        self.skip_type_atom()?;
        self.fields().map(drop)
    }

    /// Skips a type as far as its first arrow.
    fn skip_operand(&mut self) -> Result<()> {
        self.skip_application()?;
        while self.operator()?.is_some() {
            self.skip_application()?;
        }
        Ok(())
    }

    fn constructor(&mut self) -> Result<ConstructorDeclaration<'a>> {
        let prefix = self.prefix()?;
        let (missing, start) = (self.unexpected("a constructor"), self.token().span);
        let first =
            self.parenthesized_operator().or_else(|| (self.peek() == Kind::Constructor).then(|| self.advance()));
        let (mut fields, mut labels) = (self.fields()?, Vec::new());
        let whole = Field { is_strict: self.has_strict_data, text: TypeText(self.since(start)) };
        let infix = self.operator()?;
        if infix.is_some() {
            let left = if let (None, &[only]) = (first, &fields[..]) { only } else { whole };
            fields = vec![left, self.field(Self::skip_application)?];
        } else if fields.is_empty() && self.peek() == Kind::OpenBrace {
            (labels, fields) = self.labelled_fields()?;
        }
        let name = infix.or(first).filter(|name| name.is_constructor()).ok_or(missing)?;
        Ok(ConstructorDeclaration { name, prefix, fields, labels, is_infix: infix.is_some(), result: None })
    }

    fn labelled_fields(&mut self) -> Result<(Vec<Name<'a>>, Vec<Field>)> {
        self.braced("`,` or `}`", |parser| {
            let (mut labels, mut fields) = (Vec::new(), Vec::new());
            while parser.peek() != Kind::CloseBrace && (labels.is_empty() || parser.eat(Kind::Comma)) {
                labels.extend(parser.comma_separated(|parser| parser.prefix_name(Kind::Variable, "a field's name"))?);
                parser.expect(Kind::HasType, "`::`")?;
                fields.resize(labels.len(), parser.field(Self::skip_type)?);
            }
            Ok((labels, fields))
        })
    }

    /// `A, B :: Int -> T`, in the syntax of a GADT.
    fn constructor_signature(&mut self, constructors: &mut Vec<ConstructorDeclaration<'a>>) -> Result<()> {
        let names = self.comma_separated(|parser| parser.prefix_name(Kind::Constructor, "a constructor"))?;
        self.expect(Kind::HasType, "`::`")?;
        let (prefix, mut labels, mut fields) = (self.prefix()?, Vec::new(), Vec::new());
        let result = if self.peek() == Kind::OpenBrace {
            (labels, fields) = self.labelled_fields()?;
            self.expect(Kind::RightArrow, "`->`")?;
            self.type_text()?
        } else {
            loop {
                let field = self.field(Self::skip_operand)?;
                if !self.eat(Kind::RightArrow) {
                    break field.text;
                }
                fields.push(field);
            }
        };
        let first =
            ConstructorDeclaration { name: names[0], prefix, fields, labels, is_infix: false, result: Some(result) };
        constructors.extend(names.into_iter().map(|name| ConstructorDeclaration { name, ..first.clone() }));
        Ok(())
    }
}
