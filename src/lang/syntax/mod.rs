//! From text to a syntax tree.

pub(super) mod ast;
mod data;
mod declarations;
mod expressions;
mod input;
mod lexer;
mod literals;
mod module;
mod parser;
mod token;

pub use input::Input;
pub(super) use token::Token;

use super::source::{Result, SourceFile};
use ast::{Module, Node, Nodes};
use parser::Parser;

/// Those of a file that has been parsed.
pub(super) fn tokens(file: &SourceFile) -> Vec<Token<'_>> {
    lexer::lex(file).map(|lexed| lexed.tokens).unwrap_or_default()
}

pub(super) fn parse_module<'a>(file: &'a SourceFile, nodes: &'a Nodes<'a>) -> Result<Module<'a>> {
    Parser::new(lexer::lex(file)?, nodes).module()
}

pub(super) fn parse_expression<'a>(file: &'a SourceFile, nodes: &'a Nodes<'a>) -> Result<Node<'a>> {
    Parser::new(lexer::lex(file)?, nodes).whole_expression()
}
