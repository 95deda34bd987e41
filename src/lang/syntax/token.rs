//! Tokens.

use crate::lang::core::Span;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Variable,
    Constructor,
    Operator,
    /// An index into the file's literals.
    Literal(u32),
    Case,
    Class,
    Data,
    Default,
    Deriving,
    Do,
    Else,
    Foreign,
    If,
    Import,
    In,
    /// `infix`, `infixl` or `infixr`.
    Infix,
    Instance,
    Let,
    Module,
    Newtype,
    Of,
    Then,
    Type,
    Where,
    Underscore,
    DotDot,
    HasType,
    Equals,
    Backslash,
    Bar,
    LeftArrow,
    RightArrow,
    Context,
    /// The `@` of an as-pattern.
    At,
    /// `@`, `!` and `~` with space before and none after.
    PrefixAt,
    Bang,
    Tilde,
    OpenParen,
    CloseParen,
    OpenBracket,
    CloseBracket,
    OpenBrace,
    CloseBrace,
    Comma,
    Semicolon,
    Backtick,
    OpenRules,
    CloseRules,
    End,
    /// Made by layout: a line that starts at the indentation of the current block.
    NextItem,
    /// Made by layout: a line that starts to the left of the current block.
    BlockEnd,
}

#[derive(Clone, Copy)]
pub struct Token<'a> {
    pub kind: Kind,
    pub text: &'a str,
    pub span: Span,
    /// From 1, with tab stops every 8 columns. The end of the file has column 0.
    pub column: u32,
    pub starts_line: bool,
}

pub fn keyword(word: &str) -> Option<Kind> {
    Some(match word {
        "case" => Kind::Case,
        "class" => Kind::Class,
        "data" => Kind::Data,
        "default" => Kind::Default,
        "deriving" => Kind::Deriving,
        "do" => Kind::Do,
        "else" => Kind::Else,
        "foreign" => Kind::Foreign,
        "if" => Kind::If,
        "import" => Kind::Import,
        "in" => Kind::In,
        "infix" | "infixl" | "infixr" => Kind::Infix,
        "instance" => Kind::Instance,
        "let" => Kind::Let,
        "module" => Kind::Module,
        "newtype" => Kind::Newtype,
        "of" => Kind::Of,
        "then" => Kind::Then,
        "type" => Kind::Type,
        "where" => Kind::Where,
        "_" => Kind::Underscore,
        _ => return None,
    })
}

/// `is_prefix` says that the symbol has space or an opening bracket before it and a term right after it.
pub fn symbol(text: &str, is_prefix: bool) -> Kind {
    match text {
        ".." => Kind::DotDot,
        "::" | "∷" => Kind::HasType,
        "=" => Kind::Equals,
        "\\" => Kind::Backslash,
        "|" => Kind::Bar,
        "<-" | "←" => Kind::LeftArrow,
        "->" | "→" => Kind::RightArrow,
        "=>" | "⇒" => Kind::Context,
        "@" if is_prefix => Kind::PrefixAt,
        "@" => Kind::At,
        "!" if is_prefix => Kind::Bang,
        "~" if is_prefix => Kind::Tilde,
        _ => Kind::Operator,
    }
}
