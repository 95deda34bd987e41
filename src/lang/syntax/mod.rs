//! From text to a syntax tree.

pub(super) mod ast;
mod classes;
mod data;
mod declarations;
mod expressions;
pub(super) mod extensions;
mod input;
mod lexer;
mod literals;
mod module;
mod parser;
mod token;
pub(super) mod types;

pub use input::Input;
pub(super) use token::Token;

use super::core::Span;
use super::source::{Result, SourceFile};
use ast::{Bindings, Module, Node, Trees};
use parser::Parser;

/// Those of a file that has been parsed.
pub(super) fn tokens(file: &SourceFile) -> Vec<Token<'_>> {
    lexer::lex(file).map(|lexed| lexed.tokens).unwrap_or_default()
}

pub(super) fn parse_module<'a>(file: &'a SourceFile, trees: &'a Trees<'a>) -> Result<Module<'a>> {
    if file.is_typed() {
        extensions::refuse_unsupported(file)?;
    }
    let mut parser = Parser::new(file, lexer::lex(file)?, Some(trees));
    parser.skims = file.is_library;
    parser.module()
}

/// The bindings in a part of a file that has been parsed.
pub(super) fn parse_again<'a>(file: &'a SourceFile, span: Span, trees: &'a Trees<'a>) -> Result<Bindings<'a>> {
    Parser::new(file, lexer::lex_span(file, span)?, Some(trees)).bindings()
}

pub(super) fn parse_expression<'a>(file: &'a SourceFile, trees: &'a Trees<'a>) -> Result<Node<'a>> {
    Parser::new(file, lexer::lex(file)?, Some(trees)).whole_expression()
}
