//! The parser's view of the tokens, which is where layout happens.
//!
//! The parser opens blocks itself, and [`Parser::peek`] compares the first token of each line with the innermost
//! one. A token that cannot continue a block closes it, which is Haskell's parse-error rule.

use super::ast::{Form, Name, Node, Trees};
use super::lexer::Lexed;
use super::token::{Kind, Token};
use crate::lang::core::{Literal, Span};
use crate::lang::source::{Diagnostic, Result, SourceFile};

/// The end of the message for text that more text could mend.
pub const ENDS_EARLY: &str = "but the input ends here";

/// How deep brackets and blocks may nest.
const MAX_NESTING: usize = 1000;

#[derive(Clone, Copy)]
pub enum Layout {
    /// Items start at this column.
    Indented(u32),
    /// Indentation means nothing.
    Braces,
    /// Inside a `RULES` pragma, where a string at the start of a line names the next rule.
    Rules,
}

pub struct Parser<'a> {
    pub lexed: Lexed<'a>,
    pub file: &'a SourceFile,
    /// None if only a type is parsed.
    trees: Option<&'a Trees<'a>>,
    pub position: usize,
    /// Whether a field is strict unless it is marked.
    pub has_strict_data: bool,
    /// Whether the right sides of members are passed over, to be parsed if a program reaches them.
    pub skims: bool,
    layout: Layout,
    /// The position at which an item last began, so that it yields `NextItem` only once.
    item_start: usize,
    nesting: usize,
}

impl<'a> Parser<'a> {
    pub fn new(file: &'a SourceFile, lexed: Lexed<'a>, trees: Option<&'a Trees<'a>>) -> Parser<'a> {
        let has_strict_data = file.is_typed() && lexed.pragmas.extensions.iter().any(|it| it.starts_with("Strict"));
        Parser {
            lexed,
            file,
            trees,
            has_strict_data,
            skims: false,
            position: 0,
            layout: Layout::Braces,
            item_start: 0,
            nesting: 0,
        }
    }

    /// A coming token, regardless of layout.
    pub fn ahead(&self, distance: usize) -> &Token<'a> {
        &self.lexed.tokens[(self.position + distance).min(self.lexed.tokens.len() - 1)]
    }

    pub fn token(&self) -> &Token<'a> {
        &self.lexed.tokens[self.position]
    }

    fn previous(&self) -> &Token<'a> {
        &self.lexed.tokens[self.position.saturating_sub(1)]
    }

    pub fn peek(&self) -> Kind {
        let token = self.token();
        if !token.starts_line || self.item_start == self.position {
            return token.kind;
        }
        match self.layout {
            Layout::Indented(column) if token.column < column => Kind::BlockEnd,
            Layout::Indented(column) if token.column == column => Kind::NextItem,
            Layout::Rules
                if token.text.starts_with('"') && !matches!(self.previous().kind, Kind::Equals | Kind::Operator) =>
            {
                Kind::NextItem
            }
            _ => token.kind,
        }
    }

    /// Takes the next token, which must not be one that layout made.
    pub fn advance(&mut self) -> Name<'a> {
        let Token { kind, text, span, .. } = *self.token();
        self.position += usize::from(kind != Kind::End);
        Name { text, span }
    }

    pub fn eat(&mut self, kind: Kind) -> bool {
        let found = self.peek() == kind;
        if found && kind == Kind::NextItem {
            self.item_start = self.position;
        } else if found {
            self.advance();
        }
        found
    }

    /// Whether the next token is this name or operator, which is special only in some places.
    pub fn at_word(&self, word: &str) -> bool {
        matches!(self.peek(), Kind::Variable | Kind::Operator) && self.token().text == word
    }

    pub fn eat_word(&mut self, word: &str) -> bool {
        self.at_word(word) && self.eat(self.peek())
    }

    pub fn eat_separator(&mut self) -> bool {
        self.eat(Kind::NextItem) || self.eat(Kind::Semicolon)
    }

    pub fn expect(&mut self, kind: Kind, wanted: &str) -> Result<Name<'a>> {
        if self.peek() == kind { Ok(self.advance()) } else { Err(self.unexpected(wanted)) }
    }

    pub fn peek_literal(&self) -> Option<&Literal> {
        match self.peek() {
            Kind::Literal(index) => Some(&self.lexed.literals[index as usize]),
            _ => None,
        }
    }

    pub fn unexpected(&self, wanted: &str) -> Diagnostic {
        let token = self.token();
        let found: String = token.text.chars().take(40).collect();
        if token.kind == Kind::End {
            Diagnostic::at(self.previous().span, format!("syntax error: expected {wanted}, {ENDS_EARLY}"))
        } else if self.peek() != token.kind {
            Diagnostic::at(self.previous().span, format!("syntax error: expected {wanted} after this"))
                .with_note(format!("the next line, which starts with `{found}`, is not indented enough to continue it"))
        } else {
            let error = Diagnostic::at(token.span, format!("syntax error: expected {wanted}, found `{found}`"));
            if token.starts_line && self.position > 0 {
                error.with_note("check this line's indentation")
            } else {
                error
            }
        }
    }

    pub fn unsupported(&self, what: &str) -> Diagnostic {
        Diagnostic::at(self.token().span, format!("{what} are not supported"))
    }

    /// From `start` to the last token taken.
    pub fn since(&self, start: Span) -> Span {
        start.to(self.previous().span)
    }

    pub fn node(&self, start: Span, form: Form<'a>) -> Node<'a> {
        self.node_at(self.since(start), form)
    }

    pub fn node_at(&self, span: Span, form: Form<'a>) -> Node<'a> {
        self.trees.expect("a type has no expression in it").node(form, span)
    }

    /// Parses the inside of a bracket or block.
    pub fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        // The module's own block does not count.
        if self.nesting > MAX_NESTING {
            let message = format!("brackets and blocks are nested too deeply: the limit is {MAX_NESTING}");
            return Err(Diagnostic::at(self.token().span, message));
        }
        self.nesting += 1;
        let result = crate::lang::with_stack(|| parse(self));
        self.nesting -= 1;
        result
    }

    pub fn with_layout<T>(&mut self, layout: Layout, parse: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let outer = std::mem::replace(&mut self.layout, layout);
        let result = self.nested(parse);
        self.layout = outer;
        result
    }

    /// Parses `{ inside }`, where the next token is the brace.
    pub fn braced<T>(&mut self, wanted: &str, inside: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.advance();
        self.with_layout(Layout::Braces, |parser| {
            let result = inside(parser)?;
            parser.expect(Kind::CloseBrace, wanted)?;
            Ok(result)
        })
    }

    /// Parses a block, in braces or by indentation.
    pub fn block(&mut self, item: impl FnMut(&mut Self) -> Result<()>) -> Result<()> {
        let Token { kind, column, .. } = *self.token();
        if kind == Kind::OpenBrace {
            return self.braced("`;` or `}`", |parser| parser.items(item));
        }
        if matches!(self.layout, Layout::Indented(outer) if column <= outer) {
            return Ok(());
        }
        self.with_layout(Layout::Indented(column), |parser| parser.items(item))
    }

    /// As in GHC, the statements of a `do` may stand at the column of the block around it, which they then use up.
    pub fn statement_block(&mut self, item: impl FnMut(&mut Self) -> Result<()>) -> Result<()> {
        let Token { kind, column, .. } = *self.token();
        if kind != Kind::OpenBrace && matches!(self.layout, Layout::Indented(outer) if column == outer) {
            return self.nested(|parser| parser.items(item));
        }
        self.block(item)
    }

    pub fn items(&mut self, mut item: impl FnMut(&mut Self) -> Result<()>) -> Result<()> {
        loop {
            while self.eat_separator() {}
            if self.closes_block() {
                return Ok(());
            }
            item(self)?;
            if !self.eat_separator() {
                return Ok(());
            }
        }
    }

    fn closes_block(&self) -> bool {
        use Kind::*;
        match self.peek() {
            BlockEnd | End | CloseBrace | CloseParen | CloseBracket | CloseRules | Comma | Backtick => true,
            Where | Then | Else | Of | In => true,
            Bar | Equals | LeftArrow | RightArrow | HasType | DotDot => true,
            Operator => self.token().text != "-",
            _ => false,
        }
    }

    pub fn comma_separated<T>(&mut self, mut item: impl FnMut(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        let mut items = vec![item(self)?];
        while self.eat(Kind::Comma) {
            items.push(item(self)?);
        }
        Ok(items)
    }

    /// Takes an operator in parentheses, if one is next.
    pub fn parenthesized_operator(&mut self) -> Option<Name<'a>> {
        let shape = (self.peek(), self.ahead(1).kind, self.ahead(2).kind);
        (shape == (Kind::OpenParen, Kind::Operator, Kind::CloseParen)).then(|| {
            let (open, name, close) = (self.advance(), self.advance(), self.advance());
            Name { text: name.text, span: open.span.to(close.span) }
        })
    }

    /// A name of this kind, or an operator in parentheses.
    pub fn prefix_name(&mut self, kind: Kind, wanted: &str) -> Result<Name<'a>> {
        self.parenthesized_operator().map_or_else(|| self.expect(kind, wanted), Ok)
    }

    /// Takes an operator, or a name in backticks, if one is next.
    pub fn operator(&mut self) -> Result<Option<Name<'a>>> {
        if self.peek() == Kind::Operator {
            return Ok(Some(self.advance()));
        }
        if !self.eat(Kind::Backtick) {
            return Ok(None);
        }
        if !matches!(self.peek(), Kind::Variable | Kind::Constructor) {
            return Err(self.unexpected("a name"));
        }
        let name = self.advance();
        self.expect(Kind::Backtick, "a closing backtick")?;
        Ok(Some(name))
    }
}
