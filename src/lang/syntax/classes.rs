//! Parses classes and instances.

use super::ast::{Body, ClassDeclaration, Deriving, InstanceDeclaration, Name};
use super::parser::Parser;
use super::token::Kind;
use crate::lang::source::Result;

impl<'a> Parser<'a> {
    pub fn class(&mut self) -> Result<ClassDeclaration<'a>> {
        self.advance();
        let (name, head) = self.type_head()?;
        let dependencies = if self.eat(Kind::Bar) { self.comma_separated(Self::dependency)? } else { Vec::new() };
        Ok(ClassDeclaration { name, head, dependencies, body: self.methods()? })
    }

    fn dependency(&mut self) -> Result<[Vec<Name<'a>>; 2]> {
        let variables = |parser: &mut Self| {
            Vec::from_iter(std::iter::from_fn(|| (parser.peek() == Kind::Variable).then(|| parser.advance())))
        };
        let from = variables(self);
        self.expect(Kind::RightArrow, "`->`")?;
        Ok([from, variables(self)])
    }

    /// An `instance`, or a `deriving instance`.
    pub fn instance(&mut self) -> Result<InstanceDeclaration<'a>> {
        let is_derived = self.eat(Kind::Deriving);
        let (strategy, via) = (self.strategy(), self.via()?);
        self.expect(Kind::Instance, "`instance`")?;
        let overlaps = &self.lexed.overlaps;
        let overlap = overlaps.binary_search_by_key(&self.position, |it| it.0).ok().map(|at| overlaps[at].1);
        let head = self.type_text()?;
        let deriving = is_derived.then_some(Deriving { strategy, classes: head, via });
        Ok(InstanceDeclaration { head, overlap, body: self.methods()?, deriving })
    }

    fn methods(&mut self) -> Result<Body<'a>> {
        let mut body = Body::default();
        if self.eat(Kind::Where) {
            self.block(|parser| match parser.peek() {
                Kind::Type | Kind::Data => Err(parser.unsupported("type families")),
                Kind::Default => Err(parser.unsupported("default signatures")),
                _ => parser.member(&mut body),
            })?;
        }
        Ok(body)
    }
}
