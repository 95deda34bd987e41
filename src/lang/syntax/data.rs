//! Parses `data` and `newtype` declarations, and skips types.

use super::ast::{ConstructorDeclaration, DataDeclaration, Name};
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
    fn at_type_atom(&self) -> bool {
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

    /// Skips a type, and says whether it mentions `HasCallStack` outside brackets.
    pub fn skip_type(&mut self) -> Result<bool> {
        let mut has_call_stack = false;
        loop {
            while self.eat_word("*") || self.eat_word("∀") || self.eat(Kind::Bang) {}
            has_call_stack |= self.ahead(usize::from(self.peek() == Kind::OpenParen)).text == "HasCallStack";
            self.skip_type_atom()?;
            if !self.eat_type_operator() && !self.at_type_atom() {
                return Ok(has_call_stack);
            }
        }
    }

    /// Skips what comes between `data` or `type` and `=`, and gives the name that it declares.
    pub fn type_head(&mut self) -> Result<Name<'a>> {
        if matches!(self.token().text, "family" | "instance") {
            return Err(self.unsupported("type families"));
        }
        self.skip_quantifier_and_context()?;
        let mut name = None;
        loop {
            if matches!(self.peek(), Kind::Constructor | Kind::Operator) {
                name = name.or(Some(self.advance()));
            } else if let Some(operator) = self.parenthesized_operator() {
                name = name.or(Some(operator));
            } else if self.at_type_atom() {
                self.skip_type_atom()?;
            } else if !(self.eat(Kind::HasType) || self.eat(Kind::RightArrow)) {
                return name.ok_or_else(|| self.unexpected("the name of a type"));
            }
        }
    }

    fn skip_quantifier_and_context(&mut self) -> Result<()> {
        if self.eat_word("forall") || self.eat_word("∀") {
            while !self.eat_word(".") {
                self.skip_type_atom()?;
            }
        }
        while self.at_context() {
            while !self.eat(Kind::Context) {
                self.skip_type_atom()?;
            }
        }
        Ok(())
    }

    /// Whether `=>` comes after the type atoms that are next.
    fn at_context(&self) -> bool {
        let mut depth = 0usize;
        let stop = (0..).map(|distance| (distance, self.ahead(distance))).find(|&(distance, token)| {
            match token.kind {
                Kind::End => return true,
                _ if depth == 0 && distance > 0 && token.starts_line => return true,
                Kind::OpenParen | Kind::OpenBracket => depth += 1,
                Kind::CloseParen | Kind::CloseBracket if depth > 0 => depth -= 1,
                Kind::Variable | Kind::Constructor => {}
                _ => return depth == 0,
            }
            false
        });
        stop.is_some_and(|(_, token)| token.kind == Kind::Context)
    }

    pub fn data(&mut self) -> Result<DataDeclaration<'a>> {
        let is_newtype = self.advance().text == "newtype";
        let name = self.type_head()?;
        let mut constructors = Vec::new();
        if self.eat(Kind::Equals) {
            constructors.push(self.constructor()?);
            while self.eat(Kind::Bar) {
                constructors.push(self.constructor()?);
            }
        } else if self.eat(Kind::Where) {
            self.block(|parser| match parser.peek() {
                Kind::Deriving => parser.skip_deriving(),
                _ => parser.constructor_signature(&mut constructors),
            })?;
        }
        self.skip_deriving()?;
        constructors.iter().try_for_each(|declared| check_width(declared.strict.len(), declared.name.span))?;
        if is_newtype && !matches!(&constructors[..], [only] if only.strict.len() == 1) {
            return Err(Diagnostic::at(name.span, "a `newtype` must have one constructor with one field"));
        }
        Ok(DataDeclaration { name, is_newtype, constructors })
    }

    fn skip_deriving(&mut self) -> Result<()> {
        while self.eat(Kind::Deriving) {
            self.eat(Kind::Newtype);
            self.skip_type()?;
        }
        Ok(())
    }

    fn eat_strictness(&mut self) -> bool {
        !self.eat(Kind::Tilde) && (self.eat(Kind::Bang) || self.eat_word("!"))
    }

    /// Skips a row of type atoms, and gives the strictness of each.
    fn fields(&mut self) -> Result<Vec<bool>> {
        let mut strict = Vec::new();
        while self.at_type_atom() || matches!(self.peek(), Kind::Bang | Kind::Tilde) || self.at_word("!") {
            strict.push(self.eat_strictness());
            self.skip_type_atom()?;
        }
        Ok(strict)
    }

    fn constructor(&mut self) -> Result<ConstructorDeclaration<'a>> {
        self.skip_quantifier_and_context()?;
        let missing = self.unexpected("a constructor");
        let prefix =
            self.parenthesized_operator().or_else(|| (self.peek() == Kind::Constructor).then(|| self.advance()));
        let mut strict = self.fields()?;
        let mut labels = Vec::new();
        let infix = self.operator()?;
        if infix.is_some() {
            let left = prefix.is_none() && strict == [true];
            strict = vec![left, self.eat_strictness()];
            self.skip_type_atom()?;
            self.fields()?;
        } else if strict.is_empty() && self.peek() == Kind::OpenBrace {
            (labels, strict) = self.labelled_fields()?;
        }
        let name = infix.or(prefix).filter(|name| name.is_constructor()).ok_or(missing)?;
        Ok(ConstructorDeclaration { name, strict, labels, is_infix: infix.is_some() })
    }

    fn labelled_fields(&mut self) -> Result<(Vec<Name<'a>>, Vec<bool>)> {
        self.braced("`,` or `}`", |parser| {
            let (mut labels, mut strict) = (Vec::new(), Vec::new());
            while parser.peek() != Kind::CloseBrace && (labels.is_empty() || parser.eat(Kind::Comma)) {
                labels.extend(parser.comma_separated(|parser| parser.prefix_name(Kind::Variable, "a field's name"))?);
                parser.expect(Kind::HasType, "`::`")?;
                strict.resize(labels.len(), parser.eat_strictness());
                parser.skip_type()?;
            }
            Ok((labels, strict))
        })
    }

    /// `A, B :: Int -> T`, in a declaration with `where`.
    fn constructor_signature(&mut self, constructors: &mut Vec<ConstructorDeclaration<'a>>) -> Result<()> {
        let names = self.comma_separated(|parser| parser.prefix_name(Kind::Constructor, "a constructor"))?;
        self.expect(Kind::HasType, "`::`")?;
        self.skip_quantifier_and_context()?;
        let (mut labels, mut strict) = (Vec::new(), Vec::new());
        if self.peek() == Kind::OpenBrace {
            (labels, strict) = self.labelled_fields()?;
            self.expect(Kind::RightArrow, "`->`")?;
            self.skip_type()?;
        } else {
            loop {
                let is_strict = self.eat_strictness();
                self.skip_type_atom()?;
                self.fields()?;
                if !self.eat(Kind::RightArrow) {
                    break;
                }
                strict.push(is_strict);
            }
        }
        for name in names {
            let (strict, labels) = (strict.clone(), labels.clone());
            constructors.push(ConstructorDeclaration { name, strict, labels, is_infix: false });
        }
        Ok(())
    }
}
