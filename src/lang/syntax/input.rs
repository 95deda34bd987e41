//! Tells what kind of text was typed at a prompt.

use super::ast::Trees;
use super::parser::ENDS_EARLY;
use super::token::Kind;
use super::{lexer, parse_expression, parse_module};
use crate::lang::source::{Diagnostic, Dialect, SourceFile};
use std::borrow::Cow;

/// What interactive text is, as far as its syntax tells.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Input {
    /// Declarations or imports, not an expression. Text that is neither counts as the one that parses further,
    /// since that gives the more useful error.
    pub is_declarations: bool,
    /// It stops short, as `f x =`, `(1 +` and a lone type signature do.
    pub is_unfinished: bool,
    /// An indented line could add to it, as one can to a definition or a `do` block.
    pub is_extensible: bool,
}

/// The syntax of Haskell takes in that of `.lz`.
fn file_of(text: &str) -> SourceFile {
    SourceFile::scratch(text, Dialect::Typed)
}

/// How far the parser got.
fn reach(error: &Diagnostic) -> (bool, Option<u32>) {
    (error.message.ends_with(ENDS_EARLY), error.span.map(|span| span.start))
}

impl Input {
    /// Classifies text.
    pub fn of(text: &str) -> Input {
        let file = file_of(&Input::without_let(text));
        let Ok(lexed) = lexer::lex(&file) else {
            let is_unfinished = text.matches("{-").count() > text.matches("-}").count();
            return Input { is_declarations: false, is_unfinished, is_extensible: false };
        };
        let tokens: Vec<_> = lexed.tokens.iter().filter(|token| token.kind != Kind::End).collect();
        let nodes = Trees::default();
        let (is_declarations, error) = match (parse_expression(&file, &nodes), parse_module(&file, &nodes)) {
            (Ok(_), _) => (false, None),
            (Err(_), Ok(_)) => (true, None),
            (Err(as_expression), Err(as_module)) => {
                let further = reach(&as_module) > reach(&as_expression);
                let is_declarations = further || as_module.message.contains("not supported");
                (is_declarations, Some(if is_declarations { as_module } else { as_expression }))
            }
        };
        let opens_block = |kind| matches!(kind, Kind::Do | Kind::Of | Kind::Where | Kind::Let);
        let is_signature = matches!(tokens[..], [name, colons, ..] if name.kind == Kind::Variable && colons.kind == Kind::HasType)
            && tokens.iter().all(|token| token.kind != Kind::Equals);
        Input {
            is_declarations,
            is_unfinished: is_signature
                || tokens.last().is_some_and(|last| opens_block(last.kind))
                || error.is_some_and(|error| error.message.ends_with(ENDS_EARLY)),
            is_extensible: is_declarations || tokens.iter().any(|token| matches!(token.kind, Kind::Do | Kind::Of)),
        }
    }

    /// Blanks the keyword of a `let` that has no `in`, which leaves its declarations in their columns.
    pub(crate) fn without_let(text: &str) -> Cow<'_, str> {
        let Some(rest) = text.strip_prefix("let").filter(|rest| rest.starts_with(char::is_whitespace)) else {
            return text.into();
        };
        let blanked = format!("   {rest}");
        if parse_module(&file_of(&blanked), &Trees::default()).is_ok() { blanked.into() } else { text.into() }
    }
}
