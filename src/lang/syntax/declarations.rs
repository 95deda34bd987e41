//! Parses the declarations that may be local: bindings, signatures and fixities.

use super::ast::{Associativity, Binding, Bindings, Body, Clause, Fixity, Form, Name, Node, Signature, Term};
use super::parser::Parser;
use super::token::Kind;
use crate::lang::core::Literal;
use crate::lang::source::{Diagnostic, Result};
use crate::lang::wording::count;

impl<'a> Parser<'a> {
    pub fn bindings(&mut self) -> Result<Bindings<'a>> {
        let mut group = Bindings::default();
        let skims = std::mem::take(&mut self.skims);
        self.block(|parser| parser.declaration(&mut group))?;
        self.skims = skims;
        Ok(group)
    }

    /// A declaration, with a note of where its binding is written.
    pub fn member(&mut self, body: &mut Body<'a>) -> Result<()> {
        let others = |group: &Bindings| group.signatures.len() + group.fixities.len();
        let (start, before) = (self.token().span, others(&body.values));
        self.declaration(&mut body.values)?;
        if body.extents.len() < body.values.bindings.len() {
            body.extents.push(self.since(start));
        } else if let Some(last) = body.extents.last_mut().filter(|_| others(&body.values) == before) {
            *last = self.since(*last);
        }
        Ok(())
    }

    fn declaration(&mut self, group: &mut Bindings<'a>) -> Result<()> {
        if self.peek() == Kind::Infix {
            return self.fixity(group);
        }
        let (first, mut left) = (*self.token(), self.operators()?);
        if let (Form::Variable(name), Kind::Comma | Kind::HasType) = (&left.form, self.peek()) {
            let mut names = vec![*name];
            while self.eat(Kind::Comma) {
                names.push(self.prefix_name(Kind::Variable, "a name")?);
            }
            self.expect(Kind::HasType, "`::`")?;
            let has_call_stack = self.ahead(usize::from(self.peek() == Kind::OpenParen)).text == "HasCallStack";
            let text = self.type_text()?;
            group.signatures.extend(names.into_iter().map(|name| Signature { name, has_call_stack, text }));
            if self.peek() != Kind::Equals {
                return Ok(());
            }
        } else {
            left = self.annotated(left)?;
        }
        let head = self.function_head(left);
        let is_skimmed = self.skims && head.is_some() && first.starts_line;
        while is_skimmed && !(self.token().starts_line && self.token().column <= first.column) {
            self.advance();
        }
        let body = if is_skimmed { left } else { self.right_side(Kind::Equals)? };
        match head {
            Some((name, patterns)) => add_clause(group, name, Clause { patterns, body })?,
            None => group.bindings.push(Binding::Pattern(left, body)),
        }
        Ok(())
    }

    /// The function that a left side defines, with its patterns, unless the left side is itself a pattern.
    fn function_head(&self, mut left: Node<'a>) -> Option<(Name<'a>, Vec<Node<'a>>)> {
        let mut patterns = Vec::new();
        while let Form::Apply(function, args) = &left.form {
            patterns.extend(args.iter().rev());
            left = function;
        }
        let name = match &left.form {
            Form::Variable(name) => *name,
            Form::Operators(terms) => {
                let (index, name) = terms.iter().enumerate().find_map(|(index, term)| match term {
                    Term::Operator(name) if !name.is_constructor() => Some((index, *name)),
                    _ => None,
                })?;
                patterns.extend([self.chain(&terms[index + 1..]), self.chain(&terms[..index])]);
                name
            }
            _ => return None,
        };
        patterns.reverse();
        Some((name, patterns))
    }

    fn fixity(&mut self, group: &mut Bindings<'a>) -> Result<()> {
        let associativity = match self.advance().text {
            "infixl" => Associativity::Left,
            "infixr" => Associativity::Right,
            _ => Associativity::Neither,
        };
        let mut precedence = 9;
        if let Some(Literal::Integer(level)) = self.peek_literal() {
            let level = u8::try_from(level).ok().filter(|&level| level <= 9);
            precedence = level.ok_or_else(|| self.unexpected("a precedence from 0 to 9"))?;
            self.advance();
        }
        for name in self.comma_separated(|parser| parser.operator()?.ok_or_else(|| parser.unexpected("an operator")))? {
            if group.fixities.iter().any(|(declared, _)| declared.text == name.text) {
                return Err(Diagnostic::at(name.span, format!("the fixity of `{}` is declared twice", name.text)));
            }
            group.fixities.push((name, Fixity { associativity, precedence }));
        }
        Ok(())
    }
}

fn add_clause<'a>(group: &mut Bindings<'a>, name: Name<'a>, clause: Clause<'a>) -> Result<()> {
    match group.bindings.last_mut() {
        Some(Binding::Function(last, clauses)) if last.text == name.text && !clauses[0].patterns.is_empty() => {
            let (first, this) = (clauses[0].patterns.len(), clause.patterns.len());
            if first != this {
                let arguments = count(this, "argument");
                let message = format!("this clause of `{}` has {arguments}, but the first has {first}", name.text);
                return Err(Diagnostic::at(name.span, message));
            }
            clauses.push(clause);
        }
        _ => group.bindings.push(Binding::Function(name, vec![clause])),
    }
    Ok(())
}
