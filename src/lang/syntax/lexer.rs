//! Splits text into tokens, and notes what layout needs to know of each.

use super::ast::{Overlap, Pragmas, is_capital};
use super::literals;
use super::token::{self, Kind, Token};
use crate::lang::core::{Literal, Span};
use crate::lang::source::{Diagnostic, Result, SourceFile};

const TAB_WIDTH: u32 = 8;

pub struct Lexed<'a> {
    /// The last one is `End`.
    pub tokens: Vec<Token<'a>>,
    pub literals: Vec<Literal>,
    pub pragmas: Pragmas<'a>,
    /// Each pragma about overlap, with the index of the token after it.
    pub overlaps: Vec<(usize, Overlap)>,
}

struct Lexer<'a> {
    file: &'a SourceFile,
    offset: usize,
    end: usize,
    column: u32,
    starts_line: bool,
    in_rules: bool,
    lexed: Lexed<'a>,
}

pub fn lex(file: &SourceFile) -> Result<Lexed<'_>> {
    lex_between(file, 0, file.text.len(), 1)
}

/// A part of a file that has been lexed before.
pub fn lex_span(file: &SourceFile, span: Span) -> Result<Lexed<'_>> {
    let offset = file.offset(span.start);
    // Only the library's layout is read again, and that has short lines and no tabs.
    let before = if file.is_library { file.text[..offset].bytes().rev().position(|byte| byte == b'\n') } else { None };
    lex_between(file, offset, file.offset(span.end), before.unwrap_or(0) as u32 + 1)
}

fn lex_between(file: &SourceFile, offset: usize, end: usize, column: u32) -> Result<Lexed<'_>> {
    let tokens = Vec::with_capacity((end - offset) / 3 + 8);
    let lexed = Lexed { tokens, literals: Vec::new(), pragmas: Pragmas::default(), overlaps: Vec::new() };
    let mut lexer = Lexer { file, offset, end, column, starts_line: true, in_rules: false, lexed };
    if lexer.rest().starts_with("#!") {
        lexer.skip_line();
    }
    while let Some(first) = lexer.rest().chars().next() {
        lexer.step(first)?;
    }
    (lexer.column, lexer.starts_line) = (0, true);
    lexer.emit(Kind::End, 0);
    Ok(lexer.lexed)
}

fn continues_name(c: char) -> bool {
    c.is_alphanumeric() || c == '_' || c == '\'' || (!c.is_ascii() && unicode_ident::is_xid_continue(c))
}

fn is_symbol(c: char) -> bool {
    match c {
        '!' | '#'..='&' | '*' | '+' | '-'..='/' | ':' | '<'..='@' | '\\' | '^' | '|' | '~' => true,
        '\0'..='\x7f' | '‘'..='‟' | '\u{200b}'..='\u{200f}' | '\u{feff}' => false,
        _ => !c.is_alphanumeric() && !c.is_whitespace() && !c.is_control(),
    }
}

/// Most runs end in ASCII, and so need no decoding.
#[inline]
fn run_length(text: &str, belongs: impl Fn(char) -> bool) -> usize {
    match text.bytes().position(|byte| !(byte.is_ascii() && belongs(byte.into()))) {
        Some(end) if text.as_bytes()[end].is_ascii() => end,
        _ => text.find(|c| !belongs(c)).unwrap_or(text.len()),
    }
}

impl<'a> Lexer<'a> {
    fn rest(&self) -> &'a str {
        &self.file.text[self.offset..self.end]
    }

    fn error(&self, from: usize, to: usize, message: impl Into<String>) -> Diagnostic {
        Diagnostic::at(self.file.span(self.offset + from, self.offset + to), message)
    }

    fn skip(&mut self, length: usize) {
        for byte in self.rest()[..length].bytes() {
            match byte {
                b'\n' | b'\r' | b'\x0c' => (self.column, self.starts_line) = (1, true),
                b'\t' => self.column += TAB_WIDTH - (self.column - 1) % TAB_WIDTH,
                0x80..=0xbf => {}
                _ => self.column += 1,
            }
        }
        self.offset += length;
    }

    /// The same for bytes that take one column each.
    fn skip_plain(&mut self, length: usize) {
        self.offset += length;
        self.column += length as u32;
    }

    fn skip_line(&mut self) {
        self.offset += self.rest().bytes().take_while(|byte| !matches!(byte, b'\n' | b'\r')).count();
    }

    #[inline]
    fn emit(&mut self, kind: Kind, length: usize) {
        let span = self.file.span(self.offset, self.offset + length);
        let text = &self.file.text[self.offset..self.offset + length];
        self.lexed.tokens.push(Token { kind, text, span, column: self.column, starts_line: self.starts_line });
        if matches!(kind, Kind::Literal(_) | Kind::OpenRules) || !text.is_ascii() {
            self.skip(length);
        } else {
            self.skip_plain(length);
        }
        self.starts_line = false;
    }

    fn step(&mut self, first: char) -> Result<()> {
        let rest = self.rest();
        match first {
            ' ' => self.skip_plain(run_length(rest, |c| c == ' ')),
            _ if first.is_whitespace() => self.skip(run_length(rest, char::is_whitespace)),
            '{' if rest.starts_with("{-") => self.comment_or_pragma()?,
            '#' if self.in_rules && rest.starts_with("#-}") => {
                self.in_rules = false;
                self.emit(Kind::CloseRules, 3);
            }
            '(' => self.emit(Kind::OpenParen, 1),
            ')' => self.emit(Kind::CloseParen, 1),
            '[' => self.emit(Kind::OpenBracket, 1),
            ']' => self.emit(Kind::CloseBracket, 1),
            '{' => self.emit(Kind::OpenBrace, 1),
            '}' => self.emit(Kind::CloseBrace, 1),
            ',' => self.emit(Kind::Comma, 1),
            ';' => self.emit(Kind::Semicolon, 1),
            '`' => self.emit(Kind::Backtick, 1),
            '0'..='9' | '"' | '\'' => {
                let (literal, length) =
                    literals::scan(rest).map_err(|flaw| self.error(flaw.offset, flaw.offset + 1, flaw.message))?;
                self.emit(Kind::Literal(self.lexed.literals.len() as u32), length);
                self.lexed.literals.push(literal);
            }
            _ if is_capital(first) => self.capitalized(),
            _ if first.is_alphabetic() || first == '_' => {
                let length = run_length(rest, continues_name);
                self.emit(token::keyword(&rest[..length]).unwrap_or(Kind::Variable), length);
            }
            _ if is_symbol(first) => self.symbol_or_comment(),
            _ => {
                let message = format!("unexpected character {first:?} (U+{:04X})", u32::from(first));
                let error = self.error(0, first.len_utf8(), message);
                return Err(match first {
                    '\0' => error.with_note("source must be UTF-8 text, and UTF-16 is full of this character"),
                    '‘'..='‟' => error.with_note("literals take the plain quotes ' and \""),
                    _ => error,
                });
            }
        }
        Ok(())
    }

    /// A constructor, a module's name, or any qualified name.
    fn capitalized(&mut self) {
        let rest = self.rest();
        let mut length = run_length(rest, continues_name);
        while let Some(after) = rest[length..].strip_prefix('.') {
            let word = &after[..run_length(after, continues_name)];
            if word.starts_with(is_capital) {
                length += 1 + word.len();
            } else if word.starts_with(|c: char| c.is_alphabetic() || c == '_') && token::keyword(word).is_none() {
                return self.emit(Kind::Variable, length + 1 + word.len());
            } else if after.starts_with(is_symbol) {
                return self.emit(Kind::Operator, length + 1 + run_length(after, is_symbol));
            } else {
                break;
            }
        }
        self.emit(Kind::Constructor, length);
    }

    fn symbol_or_comment(&mut self) {
        let (text, after) = self.rest().split_at(run_length(self.rest(), is_symbol));
        if text.len() >= 2 && text.bytes().all(|byte| byte == b'-') {
            return self.skip_line();
        }
        let before = &self.file.text[..self.offset];
        let follows_term =
            before.ends_with(|c| continues_name(c) || matches!(c, ')' | ']' | '}' | '"')) && !before.ends_with("-}");
        let precedes_term = after.starts_with(|c| continues_name(c) || matches!(c, '(' | '[' | '"'));
        self.emit(token::symbol(text, !follows_term && precedes_term), text.len());
    }

    fn comment_or_pragma(&mut self) -> Result<()> {
        let rest = self.rest();
        let pragma = rest.strip_prefix("{-#").unwrap_or_default().trim_start();
        let keyword = &pragma[..run_length(pragma, continues_name)];
        if keyword.eq_ignore_ascii_case("RULES") && !self.file.is_typed() {
            self.in_rules = true;
            self.emit(Kind::OpenRules, rest.len() - pragma.len() + keyword.len());
            return Ok(());
        }
        let length = comment_length(rest).ok_or_else(|| self.error(0, 2, "this comment is never closed"))?;
        let mut words = rest[..length].trim_end_matches("#-}").split([' ', '\t', '\r', '\n', ',', '(', ')']);
        match keyword {
            "LANGUAGE" | "language" => {
                let is_extension = |word: &&str| word.starts_with(is_capital) && *word != keyword;
                self.lexed.pragmas.extensions.extend(words.filter(is_extension));
            }
            _ if let Some(overlap) = Overlap::named(keyword) => {
                self.lexed.overlaps.push((self.lexed.tokens.len(), overlap));
            }
            "INLINE" => self.lexed.pragmas.inline.extend(words.rfind(|word| !word.is_empty())),
            _ => {}
        }
        self.skip(length);
        Ok(())
    }
}

/// The length of the nested comment that `text` starts with.
fn comment_length(text: &str) -> Option<usize> {
    let (mut depth, mut offset) = (0usize, 0);
    loop {
        match text.as_bytes().get(offset..offset + 2)? {
            b"{-" => (depth, offset) = (depth + 1, offset + 2),
            b"-}" if depth == 1 => return Some(offset + 2),
            b"-}" => (depth, offset) = (depth - 1, offset + 2),
            _ => offset += 1,
        }
    }
}
