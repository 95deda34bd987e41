//! Parses types. They nest no deeper than brackets may, so they are plain trees.

use super::ast::{Name, TypeText};
use super::lexer::lex_span;
use super::parser::Parser;
use super::token::Kind;
use crate::lang::core::Span;
use crate::lang::source::{Diagnostic, Result, SourceFile};
use crate::lang::with_stack;

#[derive(Clone)]
pub struct TypeExpr<'a> {
    pub form: TypeForm<'a>,
    pub span: Span,
}

#[derive(Clone)]
pub enum TypeForm<'a> {
    Variable(Name<'a>),
    /// Also `->`, `[]`, `*` and `~`.
    Constructor(Name<'a>),
    /// `(,)` and its kin, by their number of components.
    TupleConstructor(usize),
    Wildcard,
    Apply(Box<TypeExpr<'a>>, Vec<TypeExpr<'a>>),
    /// Of types or of constraints.
    Tuple(Vec<TypeExpr<'a>>),
    /// The parameters, and last the result.
    Function(Vec<TypeExpr<'a>>),
    /// One more operand than operators, before fixity groups them.
    Operators(Vec<TypeExpr<'a>>, Vec<Name<'a>>),
    Quantified(Quantifier<'a>, Box<TypeExpr<'a>>),
    /// A type and its kind.
    Kinded(Box<[TypeExpr<'a>; 2]>),
}

/// `forall binders. context =>`, of which either may be missing.
#[derive(Clone, Default)]
pub struct Quantifier<'a> {
    pub binders: Option<Vec<TypeExpr<'a>>>,
    pub context: Vec<TypeExpr<'a>>,
}

pub fn parse_type(file: &SourceFile, text: TypeText) -> Result<TypeExpr<'_>> {
    parse(file, text, Parser::kinded_type)
}

pub fn parse_quantifier(file: &SourceFile, text: TypeText) -> Result<Quantifier<'_>> {
    parse(file, text, |parser| {
        let mut quantifier = Quantifier { binders: parser.binders()?, context: Vec::new() };
        while parser.peek() != Kind::End {
            quantifier.context.push(parser.type_operators()?);
            parser.expect(Kind::Context, "`=>`")?;
        }
        Ok(quantifier)
    })
}

fn parse<'a, T>(file: &'a SourceFile, text: TypeText, rule: impl FnOnce(&mut Parser<'a>) -> Result<T>) -> Result<T> {
    let mut parser = Parser::new(file, lex_span(file, text.0)?, None);
    let parsed = rule(&mut parser)?;
    parser.expect(Kind::End, "the end of the type").map(|_| parsed)
}

impl<'a> TypeExpr<'a> {
    /// Its quantifier, which may be empty, and the rest.
    pub fn unquantified(&self) -> (Quantifier<'a>, &TypeExpr<'a>) {
        match &self.form {
            TypeForm::Quantified(quantifier, rest) => (quantifier.clone(), rest),
            _ => (Quantifier::default(), self),
        }
    }

    /// Itself without its kind, and that.
    pub fn unkinded(&self) -> (&TypeExpr<'a>, Option<&TypeExpr<'a>>) {
        if let TypeForm::Kinded(parts) = &self.form { (&parts[0], Some(&parts[1])) } else { (self, None) }
    }

    /// The name and the parameters, if this is the head of a declaration.
    pub fn declared(&self) -> Result<(Name<'a>, Vec<&TypeExpr<'a>>)> {
        match &self.form {
            TypeForm::Constructor(name) => Ok((*name, Vec::new())),
            TypeForm::Operators(operands, names) if names.len() == 1 => Ok((names[0], operands.iter().collect())),
            TypeForm::Apply(head, args) => {
                head.declared().map(|(name, first)| (name, first.into_iter().chain(args).collect()))
            }
            TypeForm::Quantified(_, head) => head.declared(),
            TypeForm::Kinded(parts) => parts[0].declared(),
            _ => Err(Diagnostic::at(self.span, "syntax error: expected the name of a type, and its parameters")),
        }
    }

    /// The name and the kind, if this is a variable that is being bound.
    pub fn binder(&self) -> Result<(Name<'a>, Option<&TypeExpr<'a>>)> {
        match self.unkinded() {
            (TypeExpr { form: TypeForm::Variable(name), .. }, kind) => Ok((*name, kind)),
            _ => Err(Diagnostic::at(self.span, "syntax error: expected a type variable")),
        }
    }

    /// Visits, from left to right, each constructor and each variable that it does not bind. Kinds are left out.
    pub fn each_name(&self, visit: &mut dyn FnMut(Name<'a>)) {
        with_stack(|| match &self.form {
            TypeForm::Variable(name) | TypeForm::Constructor(name) => visit(*name),
            TypeForm::TupleConstructor(_) | TypeForm::Wildcard => {}
            TypeForm::Apply(head, args) => [&**head].into_iter().chain(args).for_each(|it| it.each_name(visit)),
            TypeForm::Tuple(parts) | TypeForm::Function(parts) => parts.iter().for_each(|it| it.each_name(visit)),
            TypeForm::Operators(operands, names) => {
                operands.iter().for_each(|it| it.each_name(visit));
                names.iter().copied().for_each(visit);
            }
            TypeForm::Quantified(Quantifier { binders, context }, body) => {
                let is_bound =
                    |name: Name| binders.iter().flatten().flat_map(TypeExpr::binder).any(|it| it.0.text == name.text);
                for part in context.iter().chain([&**body]) {
                    part.each_name(&mut |name| {
                        if !is_bound(name) {
                            visit(name)
                        }
                    });
                }
            }
            TypeForm::Kinded(parts) => parts[0].each_name(visit),
        })
    }
}

impl<'a> Parser<'a> {
    fn type_node(&self, start: Span, form: TypeForm<'a>) -> TypeExpr<'a> {
        TypeExpr { form, span: self.since(start) }
    }

    pub fn kinded_type(&mut self) -> Result<TypeExpr<'a>> {
        let whole = self.quantified_type()?;
        if !self.eat(Kind::HasType) {
            return Ok(whole);
        }
        let (start, kind) = (whole.span, self.quantified_type()?);
        Ok(self.type_node(start, TypeForm::Kinded(Box::new([whole, kind]))))
    }

    fn binders(&mut self) -> Result<Option<Vec<TypeExpr<'a>>>> {
        if !(self.eat_word("forall") || self.eat_word("∀")) {
            return Ok(None);
        }
        let mut binders = Vec::new();
        while !self.eat_word(".") {
            binders.push(self.type_atom()?);
        }
        Ok(Some(binders))
    }

    fn quantified_type(&mut self) -> Result<TypeExpr<'a>> {
        let start = self.token().span;
        let mut quantifier = Quantifier { binders: self.binders()?, context: Vec::new() };
        let body = loop {
            if self.at_word("forall") || self.at_word("∀") {
                break self.nested(Self::quantified_type)?;
            }
            let first = self.type_operators()?;
            if !self.eat(Kind::Context) {
                break self.function_type(first)?;
            }
            quantifier.context.push(first);
        };
        if quantifier.binders.is_none() && quantifier.context.is_empty() {
            return Ok(body);
        }
        Ok(self.type_node(start, TypeForm::Quantified(quantifier, Box::new(body))))
    }

    fn function_type(&mut self, first: TypeExpr<'a>) -> Result<TypeExpr<'a>> {
        if self.peek() != Kind::RightArrow {
            return Ok(first);
        }
        let (start, mut parts) = (first.span, vec![first]);
        while self.eat(Kind::RightArrow) {
            let position = self.position;
            let part = if self.at_word("forall") { None } else { Some(self.type_operators()?) };
            match part.filter(|_| self.peek() != Kind::Context) {
                Some(part) => parts.push(part),
                None => {
                    self.position = position;
                    parts.push(self.nested(Self::quantified_type)?);
                }
            }
        }
        Ok(self.type_node(start, TypeForm::Function(parts)))
    }

    fn type_operators(&mut self) -> Result<TypeExpr<'a>> {
        let first = self.type_application()?;
        let Some(operator) = self.operator()? else { return Ok(first) };
        let (start, mut operands, mut names) = (first.span, vec![first, self.type_application()?], vec![operator]);
        while let Some(operator) = self.operator()? {
            names.push(operator);
            operands.push(self.type_application()?);
        }
        Ok(self.type_node(start, TypeForm::Operators(operands, names)))
    }

    fn type_application(&mut self) -> Result<TypeExpr<'a>> {
        let (head, mut args) = (self.type_atom()?, Vec::new());
        while self.at_type_atom() {
            args.push(self.type_atom()?);
        }
        Ok(if args.is_empty() { head } else { self.type_node(head.span, TypeForm::Apply(Box::new(head), args)) })
    }

    fn type_atom(&mut self) -> Result<TypeExpr<'a>> {
        let start = self.token().span;
        let form = match self.peek() {
            _ if let Some(operator) = self.parenthesized_operator() => TypeForm::Constructor(operator),
            Kind::Variable => TypeForm::Variable(self.advance()),
            Kind::Constructor => TypeForm::Constructor(self.advance()),
            Kind::Operator if self.at_word("*") => TypeForm::Constructor(self.advance()),
            Kind::Underscore if self.eat(Kind::Underscore) => TypeForm::Wildcard,
            Kind::OpenParen => self.nested(Self::parenthesized_type)?,
            Kind::OpenBracket => self.nested(Self::list_type)?,
            Kind::Literal(_) => return Err(self.unsupported("literals in types, which need `DataKinds`,")),
            _ => return Err(self.unexpected("a type")),
        };
        Ok(self.type_node(start, form))
    }

    fn list_type(&mut self) -> Result<TypeForm<'a>> {
        let span = self.advance().span;
        let list = TypeForm::Constructor(Name { text: "[]", span });
        if self.eat(Kind::CloseBracket) {
            return Ok(list);
        }
        let element = self.kinded_type()?;
        self.expect(Kind::CloseBracket, "`]`")?;
        Ok(TypeForm::Apply(Box::new(TypeExpr { form: list, span }), vec![element]))
    }

    fn parenthesized_type(&mut self) -> Result<TypeForm<'a>> {
        let span = self.advance().span;
        let form = match self.peek() {
            Kind::CloseParen => TypeForm::Tuple(Vec::new()),
            Kind::RightArrow if self.eat(Kind::RightArrow) => TypeForm::Constructor(Name { text: "->", span }),
            Kind::Comma => {
                TypeForm::TupleConstructor(1 + std::iter::from_fn(|| self.eat(Kind::Comma).then_some(())).count())
            }
            _ => match <[_; 1]>::try_from(self.comma_separated(Self::kinded_type)?) {
                Ok([only]) => only.form,
                Err(parts) => TypeForm::Tuple(parts),
            },
        };
        self.expect(Kind::CloseParen, "`)`").map(|_| form)
    }
}
