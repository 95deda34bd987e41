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

use super::source::{Result, SourceFile};
use ast::{Module, Node, Nodes};
use parser::Parser;

pub(super) fn parse_module<'a>(file: &'a SourceFile, nodes: &'a Nodes<'a>) -> Result<Module<'a>> {
    Parser::new(lexer::lex(file)?, nodes).module()
}

pub(super) fn parse_expression<'a>(file: &'a SourceFile, nodes: &'a Nodes<'a>) -> Result<Node<'a>> {
    Parser::new(lexer::lex(file)?, nodes).whole_expression()
}
