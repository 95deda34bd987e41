//! From a type as it is written to one that can be compared. Its kind is inferred and checked on the way.

use super::display::Display;
use super::store::{Level, Node, Scheme, Type, Variable};
use super::{Definition, Home, Types};
use crate::lang::core::Span;
use crate::lang::names::fixity::group;
use crate::lang::names::{check_binders, scope::TypeName};
use crate::lang::source::{Diagnostic, Result};
use crate::lang::syntax::ast::{Name, Term, TypeText};
use crate::lang::syntax::types::{Quantifier, TypeExpr, TypeForm, parse_type};
use crate::lang::with_stack;
use crate::lang::wording::count;
use std::rc::Rc;

/// Grouping nests them, and a written type is a plain tree.
const MAX_OPERATORS: usize = 1000;

/// A type variable in scope.
#[derive(Clone)]
pub struct Scoped {
    pub name: Rc<str>,
    pub ty: Type,
    pub kind: Type,
}

pub struct Reader<'r> {
    pub types: &'r mut Types,
    home: &'r Home,
    pub scoped: &'r mut Vec<Scoped>,
    /// The level of the unknown that `_` stands for, where that is allowed.
    pub wildcards: Option<Level>,
    /// Whether a kind is being read, where a new variable stands for any kind.
    is_in_kind: bool,
}

impl<'r> Reader<'r> {
    pub fn new(types: &'r mut Types, home: &'r Home, scoped: &'r mut Vec<Scoped>) -> Reader<'r> {
        Reader { types, home, scoped, wildcards: None, is_in_kind: false }
    }

    pub fn parse(&self, text: TypeText) -> Result<TypeExpr<'r>> {
        parse_type(&self.home.file, text)
    }

    /// Forgets afterwards the variables that `read` binds.
    pub fn scoped<T>(&mut self, read: impl FnOnce(&mut Self) -> T) -> T {
        let mark = self.scoped.len();
        let result = read(self);
        self.scoped.truncate(mark);
        result
    }

    /// A type of any kind, which may mention these variables.
    pub fn within(&mut self, variables: &[Variable], text: TypeText) -> Result<Type> {
        self.scoped(|this| {
            this.bring_into_scope(variables);
            let kind = this.types.store.unknown_kind();
            this.read(&this.parse(text)?, kind)
        })
    }

    pub fn bring_into_scope(&mut self, variables: &[Variable]) {
        for &variable in variables {
            let (ty, info) =
                (self.types.store.add(Node::Variable(variable)), &self.types.store.variables[variable.index()]);
            self.scoped.push(Scoped { name: info.name.clone(), ty, kind: info.kind });
        }
    }

    pub fn signature(&mut self, text: TypeText) -> Result<Type> {
        let scheme = self.scheme(&self.parse(text)?, Type::STAR)?;
        self.check_ambiguity(&scheme, text.0)?;
        Ok(self.types.store.forall(scheme))
    }

    /// A type whose free variables are quantified, unless it has a `forall` of its own.
    pub fn scheme(&mut self, whole: &TypeExpr, kind: Type) -> Result<Scheme> {
        let (quantifier, body) = whole.unquantified();
        self.scoped(|this| {
            let implicit = if quantifier.binders.is_none() { this.bind_free([whole]) } else { Vec::new() };
            let mut scheme = this.quantifier(&quantifier)?;
            scheme.variables.extend(implicit);
            Ok(Scheme { body: this.read(body, kind)?, ..scheme })
        })
    }

    /// Binds its variables, and gives a scheme that has no body yet.
    pub fn quantifier(&mut self, quantifier: &Quantifier) -> Result<Scheme> {
        let variables = self.binders(quantifier.binders.iter().flatten())?;
        let context = self.context(&quantifier.context)?;
        Ok(Scheme { variables, context, body: Type::STAR, is_explicit: quantifier.binders.is_some() })
    }

    /// The variables of these types that are not in scope, each once.
    pub fn free<'a: 'e, 'e>(&self, all: impl IntoIterator<Item = &'e TypeExpr<'a>>) -> Vec<&'a str> {
        let mut names = Vec::new();
        for written in all {
            written.each_name(&mut |name| {
                let is_variable =
                    name.text.starts_with(|c: char| c.is_alphabetic() || c == '_') && !name.is_constructor();
                if is_variable && self.lookup(name.text).is_none() && !names.contains(&name.text) {
                    names.push(name.text);
                }
            });
        }
        names
    }

    pub fn bind_free<'a: 'e, 'e>(&mut self, all: impl IntoIterator<Item = &'e TypeExpr<'a>>) -> Vec<Variable> {
        self.free(all).into_iter().map(|name| self.bind(name, None)).collect()
    }

    pub fn bind(&mut self, name: &str, kind: Option<Type>) -> Variable {
        let (name, kind) = (Rc::<str>::from(name), kind.unwrap_or_else(|| self.types.store.unknown_kind()));
        let (variable, ty) = self.types.store.variable(name.clone(), kind, Level::TOP);
        self.scoped.push(Scoped { name, ty, kind });
        variable
    }

    pub fn binders<'a: 'e, 'e>(
        &mut self,
        binders: impl IntoIterator<Item = &'e TypeExpr<'a>>,
    ) -> Result<Vec<Variable>> {
        let binders: Vec<_> = binders.into_iter().map(TypeExpr::binder).collect::<Result<_>>()?;
        check_binders(binders.iter().map(|it| it.0), "is bound twice in one type")?;
        let bind = |(name, kind): (Name, Option<&TypeExpr>)| {
            let kind = kind.map(|kind| self.kind(kind)).transpose()?;
            Ok(self.bind(name.text, kind))
        };
        binders.into_iter().map(bind).collect()
    }

    pub fn kind(&mut self, written: &TypeExpr) -> Result<Type> {
        let outer = std::mem::replace(&mut self.is_in_kind, true);
        let kind = self.read(written.unquantified().1, Type::STAR);
        self.is_in_kind = outer;
        kind
    }

    /// With tuples and synonyms taken apart.
    pub fn context(&mut self, written: &[TypeExpr]) -> Result<Vec<Type>> {
        let mut pending: Vec<Type> =
            written.iter().rev().map(|it| self.read(it, Type::CONSTRAINT)).collect::<Result<_>>()?;
        let mut constraints = Vec::new();
        while let Some(constraint) = pending.pop() {
            match self.types.components(constraint) {
                Some(parts) => pending.extend(parts.into_iter().rev()),
                None => constraints.push(constraint),
            }
        }
        Ok(constraints)
    }

    /// Refuses a constraint on a variable that no use could settle.
    pub fn check_ambiguity(&mut self, scheme: &Scheme, span: Span) -> Result<()> {
        if scheme.context.is_empty() || self.home.file.is_library || self.home.scope.extensions.allows_ambiguous_types {
            return Ok(());
        }
        let mut open = scheme.variables.clone();
        open.retain(|&variable| !self.types.store.mentions(scheme.body, variable));
        for &constraint in scheme.context.iter().cycle().take(scheme.context.len() * open.len()) {
            let (args, either_way) =
                (self.types.store.spine(constraint).1, vec![[vec![0], vec![1]], [vec![1], vec![0]]]);
            let is_equation = self.types.store.as_equation(constraint).is_some();
            let dependencies = self.types.class_of(constraint).map(|it| it.1.dependencies.clone());
            for [from, to] in dependencies.or(is_equation.then_some(either_way)).unwrap_or_default() {
                let mut occurs =
                    |at: &[usize], variable| at.iter().any(|&at| self.types.store.mentions(args[at], variable));
                if !open.iter().any(|&variable| occurs(&from, variable)) {
                    open.retain(|&variable| !occurs(&to, variable));
                }
            }
        }
        let store = &mut self.types.store;
        let Some(variable) = open.into_iter().find(|&it| scheme.context.iter().any(|&ty| store.mentions(ty, it)))
        else {
            return Ok(());
        };
        let message = format!(
            "this type is ambiguous: no use could tell which type `{}` is",
            store.variables[variable.index()].name
        );
        Err(Diagnostic::at(span, message).with_note("to give it with `@` at each use, turn on `AllowAmbiguousTypes`"))
    }

    fn lookup(&self, name: &str) -> Option<&Scoped> {
        self.scoped.iter().rfind(|it| &*it.name == name)
    }

    pub fn read(&mut self, written: &TypeExpr, kind: Type) -> Result<Type> {
        with_stack(|| {
            let (ty, found) = self.infer(written, kind)?;
            self.expect_kind(written.span, kind, found).map(|()| ty)
        })
    }

    fn read_all(&mut self, written: &[TypeExpr], kind: Type) -> Result<Vec<Type>> {
        written.iter().map(|it| self.read(it, kind)).collect()
    }

    fn expect_kind(&mut self, span: Span, expected: Type, found: Type) -> Result<()> {
        if self.types.store.unify(expected, found).is_ok() {
            return Ok(());
        }
        let (store, text) = (&mut self.types.store, self.home.file.text_at(span));
        let mut arity = |kind| std::iter::successors(Some(kind), |&it| store.as_function(it).map(|it| it.1)).count();
        let missing = arity(found).saturating_sub(arity(expected));
        let message = match [expected, found].map(|kind| store.resolve(kind).0) {
            _ if missing > 0 => format!("`{text}` needs {} more here", count(missing, "type argument")),
            [Type::STAR, Type::CONSTRAINT] => format!("expected a type, but `{text}` is a constraint"),
            [Type::CONSTRAINT, Type::STAR] => format!("expected a constraint, but `{text}` is a type"),
            _ => format!("`{text}` is the wrong kind of type for this place"),
        };
        let mut display = Display::new(self.types, &[]);
        let note = format!("expected the kind `{}`, but found `{}`", display.show(expected), display.show(found));
        Err(Diagnostic::at(span, message).with_note(note))
    }

    /// A type and its kind. `hint` tells a tuple of constraints from one of types.
    pub fn infer(&mut self, written: &TypeExpr, hint: Type) -> Result<(Type, Type)> {
        let span = written.span;
        Ok(match &written.form {
            TypeForm::Variable(name) => match self.lookup(name.text) {
                Some(scoped) => (scoped.ty, scoped.kind),
                None if self.is_in_kind => {
                    let ty = self.types.store.unknown_kind();
                    self.scoped.push(Scoped { name: name.text.into(), ty, kind: Type::STAR });
                    (ty, Type::STAR)
                }
                None => return Err(Diagnostic::at(span, format!("unknown type variable `{}`", name.text))),
            },
            TypeForm::Wildcard => {
                let level = self.wildcards.ok_or_else(|| Diagnostic::at(span, "`_` cannot stand for a type here"))?;
                (self.types.store.unknown(level), self.types.store.unknown_kind())
            }
            TypeForm::Constructor(_) | TypeForm::TupleConstructor(_) | TypeForm::Apply(..) => {
                self.application(written)?
            }
            TypeForm::Tuple(parts) => {
                let kind = if parts.is_empty() { hint } else { self.types.store.unknown_kind() };
                let is_settled = !matches!(self.types.store.view(hint), Node::Unknown(_));
                let kind = if is_settled { self.tuple_kind(hint) } else { kind };
                let components = self.read_all(parts, kind)?;
                let own = self.tuple_kind(kind);
                self.expect_kind(span, own, kind)?;
                (self.types.tuple(&components), own)
            }
            TypeForm::Function(parts) => {
                let parts = self.read_all(parts, Type::STAR)?;
                (self.types.store.function(&parts[..parts.len() - 1], parts[parts.len() - 1]), Type::STAR)
            }
            TypeForm::Operators(operands, names) => self.infer(&self.grouped(operands, names, span)?, hint)?,
            TypeForm::Quantified(quantifier, body) => self.scoped(|this| {
                let scheme = Scheme { body: Type::STAR, ..this.quantifier(quantifier)? };
                let body = this.read(body, Type::STAR)?;
                Ok((this.types.store.forall(Scheme { body, ..scheme }), Type::STAR))
            })?,
            TypeForm::Kinded(parts) => {
                let kind = self.kind(&parts[1])?;
                (self.read(&parts[0], kind)?, kind)
            }
        })
    }

    fn tuple_kind(&mut self, kind: Type) -> Type {
        if self.types.store.resolve(kind).0 == Type::CONSTRAINT { Type::CONSTRAINT } else { Type::STAR }
    }

    fn grouped<'a>(&self, operands: &[TypeExpr<'a>], names: &[Name<'a>], span: Span) -> Result<TypeExpr<'a>> {
        if names.len() > MAX_OPERATORS {
            return Err(Diagnostic::at(span, format!("a type may have at most {MAX_OPERATORS} operators in a row")));
        }
        let later = names
            .iter()
            .zip(&operands[1..])
            .flat_map(|(&name, operand)| [Term::Operator(name), Term::Operand(operand.clone())]);
        let fixity = |name: Name| {
            Ok(if self.lookup(name.text).is_some() {
                Default::default()
            } else {
                self.home.scope.resolve_type(name)?.1
            })
        };
        group([Term::Operand(operands[0].clone())].into_iter().chain(later), fixity, |left, name, right| {
            let form =
                if self.lookup(name.text).is_some() { TypeForm::Variable(name) } else { TypeForm::Constructor(name) };
            let span = left.as_ref().map_or(name.span, |left| left.span).to(right.span);
            TypeExpr {
                form: TypeForm::Apply(
                    Box::new(TypeExpr { form, span: name.span }),
                    left.into_iter().chain([right]).collect(),
                ),
                span,
            }
        })
    }

    fn named(&mut self, name: TypeName) -> (Type, Type) {
        let (store, named) = (&mut self.types.store, &self.types.names[name.index()]);
        let Some(scheme) = store.scheme(named.kind) else { return (named.ty, named.kind) };
        let kinds = store.instantiation(&scheme.variables, Level::INNERMOST);
        (named.ty, store.substitute(scheme.body, &kinds))
    }

    fn application(&mut self, written: &TypeExpr) -> Result<(Type, Type)> {
        let (mut head, mut all) = (written, Vec::new());
        while let TypeForm::Apply(inner, args) = &head.form {
            all.extend(args.iter().rev());
            head = inner;
        }
        let name = match head.form {
            TypeForm::Constructor(name) => Some(self.home.scope.resolve_type(name)?.0),
            TypeForm::TupleConstructor(size) => Some(self.types.tuple_constructor(size)),
            _ => None,
        };
        let (ty, mut kind) = if let Some(name) = name { self.named(name) } else { self.infer(head, Type::STAR)? };
        let mut args = Vec::new();
        for arg in all.iter().rev() {
            let store = &mut self.types.store;
            let (param, result) =
                store.as_function(kind).unwrap_or_else(|| (store.unknown_kind(), store.unknown_kind()));
            if store.as_function(kind).is_none() && {
                let wanted = store.function(&[param], result);
                store.unify(kind, wanted).is_err()
            } {
                let (text, takes) = (self.home.file.text_at(head.span), count(args.len(), "type argument"));
                return Err(Diagnostic::at(
                    written.span,
                    format!("`{text}` takes {takes}, but is given {}", all.len()),
                ));
            }
            args.push(self.read(arg, param)?);
            kind = result;
        }
        let store = &mut self.types.store;
        let Some(Definition::Synonym(synonym)) = name.map(|name| &self.types.names[name.index()].definition) else {
            return Ok((store.apply(ty, args), kind));
        };
        let Some((own, more)) = args.split_at_checked(synonym.params.len()) else {
            let (text, needs) = (self.home.file.text_at(head.span), count(synonym.params.len(), "type argument"));
            return Err(Diagnostic::at(
                written.span,
                format!("the synonym `{text}` needs {needs}, but is given {}", args.len()),
            ));
        };
        let meaning =
            store.substitute(synonym.meaning, &Vec::from_iter(synonym.params.iter().copied().zip(own.iter().copied())));
        let alias = Node::Alias { written: store.apply(ty, own.iter().copied()), meaning };
        let alias = store.add(alias);
        Ok((store.apply(alias, more.iter().copied()), kind))
    }
}
