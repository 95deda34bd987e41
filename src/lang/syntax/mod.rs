//! From text to a syntax tree.

pub(super) mod ast;
mod data;
mod declarations;
mod expressions;
mod lexer;
mod literals;
mod module;
mod parser;
mod token;

use super::source::{Result, SourceFile};
use ast::{Module, Node, Nodes};
use parser::Parser;

pub(super) fn parse_module<'a>(file: &'a SourceFile, nodes: &'a Nodes<'a>) -> Result<Module<'a>> {
    Parser::new(lexer::lex(file)?, nodes).module()
}

pub(super) fn parse_expression<'a>(file: &'a SourceFile, nodes: &'a Nodes<'a>) -> Result<Node<'a>> {
    Parser::new(lexer::lex(file)?, nodes).whole_expression()
}

/// Whether interactive input holds declarations or imports rather than an expression. Input that is neither counts
/// as the one that parses further, since that gives the more useful error.
pub fn is_declaration(text: &str) -> bool {
    let file = SourceFile { name: "".into(), text: text.into(), start: 1, is_library: false };
    let nodes = Nodes::new();
    match (parse_expression(&file, &nodes), parse_module(&file, &nodes)) {
        (Ok(_), _) => false,
        (Err(_), Ok(_)) => true,
        (Err(as_expression), Err(as_module)) => {
            let reach = |span: Option<super::core::Span>| span.map(|span| span.start);
            reach(as_module.span) > reach(as_expression.span) || as_module.message.contains("not supported")
        }
    }
}
