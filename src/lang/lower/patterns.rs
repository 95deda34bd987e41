//! Reads expressions as patterns, and reduces those to a few forms.

use super::Lowerer;
use super::expressions::negated;
use crate::lang::core::{ConId, Core, Literal};
use crate::lang::names::check_binders;
use crate::lang::names::constructors::is_exhaustive;
use crate::lang::names::scope::Meaning;
use crate::lang::names::scope::Variant;
use crate::lang::source::{Diagnostic, Result};
use crate::lang::syntax::ast::{Form, Name, Node};
use crate::lang::with_stack;
use crate::lang::wording::count;

pub type Pat<'a> = &'a Pattern<'a>;

pub enum Pattern<'a> {
    Any,
    /// An as-pattern. A variable is one around `Any`.
    Named(Name<'a>, Pat<'a>),
    Con(ConId, Vec<Pat<'a>>),
    /// All fields of a constructor, in another order than that of its declaration, with the position of each there.
    Record(ConId, Vec<usize>, Vec<Pat<'a>>),
    /// A number or a character.
    Literal(Literal),
    /// With the variables that it binds, of which there is at least one.
    Lazy(Pat<'a>, Vec<Name<'a>>),
    Bang(Pat<'a>),
    /// A function, and the pattern for what it gives.
    View(Node<'a>, Pat<'a>),
}

impl<'a> Pattern<'a> {
    /// Whether matching evaluates the subject.
    fn is_strict(&self) -> bool {
        match self {
            Pattern::Any | Pattern::Lazy(..) => false,
            Pattern::Named(_, inner) | Pattern::View(_, inner) => inner.is_strict(),
            Pattern::Con(..) | Pattern::Record(..) | Pattern::Literal(_) | Pattern::Bang(_) => true,
        }
    }

    fn has_view(&self) -> bool {
        match self {
            Pattern::Any | Pattern::Literal(_) => false,
            Pattern::Named(_, inner) | Pattern::Bang(inner) | Pattern::Lazy(inner, _) => inner.has_view(),
            Pattern::Con(_, fields) | Pattern::Record(.., fields) => {
                fields.iter().any(|it| with_stack(|| it.has_view()))
            }
            Pattern::View(..) => true,
        }
    }

    pub fn is_refutable(&self, core: &Core) -> bool {
        match self {
            Pattern::Any | Pattern::Lazy(..) => false,
            Pattern::Named(_, inner) | Pattern::Bang(inner) | Pattern::View(_, inner) => inner.is_refutable(core),
            Pattern::Con(id, fields) | Pattern::Record(id, _, fields) => {
                !is_exhaustive(core, &[*id]) || fields.iter().any(|field| with_stack(|| field.is_refutable(core)))
            }
            Pattern::Literal(_) => true,
        }
    }

    pub fn constructor(&self) -> Option<ConId> {
        if let Pattern::Con(id, _) | Pattern::Record(id, ..) = self { Some(*id) } else { None }
    }

    /// Whether it is a list that is not empty, with a pattern for each element.
    pub fn is_whole_list(&self) -> bool {
        let mut rest = self;
        while let Pattern::Con(ConId::CONS, fields) = rest {
            rest = fields[1];
        }
        self.constructor() == Some(ConId::CONS) && rest.constructor() == Some(ConId::NIL)
    }

    /// The name that it gives to the whole subject.
    pub fn name(&self) -> Option<&'a str> {
        match self {
            Pattern::Named(name, _) => Some(name.text),
            Pattern::Bang(inner) => inner.name(),
            _ => None,
        }
    }
}

impl<'a> Lowerer<'a, '_> {
    /// Patterns that are matched together, and the variables that they bind.
    pub(super) fn patterns(&mut self, nodes: &[Node<'a>]) -> Result<(Vec<Pat<'a>>, Vec<Name<'a>>)> {
        let mut variables = Vec::new();
        let patterns = self.subpatterns(nodes, &mut variables)?;
        check_binders(variables.iter().copied(), "is bound twice in one pattern")?;
        Ok((patterns, variables))
    }

    pub(super) fn pattern(&mut self, node: Node<'a>) -> Result<(Pat<'a>, Vec<Name<'a>>)> {
        self.patterns(&[node]).map(|(patterns, variables)| (patterns[0], variables))
    }

    fn subpatterns(&mut self, nodes: &[Node<'a>], variables: &mut Vec<Name<'a>>) -> Result<Vec<Pat<'a>>> {
        nodes.iter().map(|node| self.subpattern(node, variables)).collect()
    }

    fn subpattern(&mut self, node: Node<'a>, variables: &mut Vec<Name<'a>>) -> Result<Pat<'a>> {
        with_stack(|| self.subpattern_here(node, variables))
    }

    fn starts_with_synonym(&self, node: Node<'a>) -> Result<bool> {
        let head = if let Form::Apply(head, _) = node.form { head } else { node };
        let Form::Constructor(name) = head.form else { return Ok(false) };
        Ok(matches!(self.entity(name)?.meaning, Meaning::Synonym { .. }))
    }

    fn subpattern_here(&mut self, node: Node<'a>, variables: &mut Vec<Name<'a>>) -> Result<Pat<'a>> {
        let invalid = || Diagnostic::at(node.span, "syntax error: this is not a valid pattern");
        let mark = variables.len();
        let pattern = match &node.form {
            Form::Wildcard => Pattern::Any,
            Form::Variable(name) => {
                variables.push(*name);
                Pattern::Named(*name, &Pattern::Any)
            }
            Form::As(name, inner) => {
                variables.push(*name);
                Pattern::Named(*name, self.subpattern(inner, variables)?)
            }
            Form::Bang(inner) => Pattern::Bang(self.subpattern(inner, variables)?),
            Form::Lazy(inner) => lazy(self.subpattern(inner, variables)?, &variables[mark..]),
            Form::Literal(Literal::Text(text)) => {
                let letters = text.chars().map(|letter| self.allocate(Pattern::Literal(Literal::Char(letter))));
                return Ok(self.list_pattern(letters.collect()));
            }
            Form::Literal(literal) => Pattern::Literal(literal.clone()),
            Form::Negate(operand) => Pattern::Literal(negated(operand).ok_or_else(invalid)?),
            Form::List(items) => return self.subpatterns(items, variables).map(|items| self.list_pattern(items)),
            Form::Tuple(components) => {
                let components: Vec<_> = components.iter().copied().collect::<Option<_>>().ok_or_else(invalid)?;
                let id = self.constructors.tuple(self.core, components.len());
                Pattern::Con(id, self.subpatterns(&components, variables)?)
            }
            Form::Operators(terms) => return self.group_operators(terms).and_then(|it| self.subpattern(it, variables)),
            Form::Deferred(_) => return self.subpattern(node.settled(), variables),
            Form::Construct(con, fields) => Pattern::Con(*con, self.subpatterns(fields, variables)?),
            Form::View(function, inner) => Pattern::View(function, self.subpattern(inner, variables)?),
            _ if self.starts_with_synonym(node)?
                && let Some(view) = self.module.scope.viewed(node, self.trees) =>
            {
                return self.subpattern(view, variables);
            }
            Form::Constructor(name) => self.positional_pattern(*name, &[], variables)?,
            Form::Apply(head, args) => match &head.form {
                Form::Constructor(name) => self.positional_pattern(*name, args, variables)?,
                Form::Tuple(commas) if commas.len() == args.len() && commas.iter().all(Option::is_none) => {
                    Pattern::Con(self.constructors.tuple(self.core, args.len()), self.subpatterns(args, variables)?)
                }
                _ => return Err(invalid()),
            },
            Form::Record { subject, fields, wildcard } => {
                let Form::Constructor(name) = subject.form else { return Err(invalid()) };
                let (variant, given) = self.arrange_fields(name, fields)?;
                let mut patterns = Vec::new();
                for (index, field) in given.into_iter().enumerate() {
                    patterns.push(match field.or_else(|| self.pun(&variant, index, node.span).filter(|_| *wildcard)) {
                        Some(field) => self.subpattern(field, variables)?,
                        None => &Pattern::Any,
                    });
                }
                let written = fields.iter().filter_map(|(label, _)| self.label_index(variant.id, label.text));
                // A view sees the variables that are written before it.
                let has_view = self.module.file.is_typed() && patterns.iter().any(|it| it.has_view());
                let tested: Vec<_> = written.filter(|&index| has_view || patterns[index].is_strict()).collect();
                if tested.is_sorted() {
                    self.constructor_pattern(&variant, patterns, &variables[mark..])
                } else {
                    let untested = (0..patterns.len()).filter(|index| !tested.contains(index));
                    let order: Vec<_> = tested.iter().copied().chain(untested).collect();
                    let fields = order.iter().map(|&index| patterns[index]).collect();
                    Pattern::Record(variant.id, order, fields)
                }
            }
            _ => return Err(invalid()),
        };
        Ok(match pattern {
            Pattern::Con(id, fields) if self.is_erased(id) => fields[0],
            pattern => self.allocate(pattern),
        })
    }

    pub(super) fn is_erased(&self, id: ConId) -> bool {
        self.core.constructors[id.index()].is_erased
    }

    fn allocate(&self, pattern: Pattern<'a>) -> Pat<'a> {
        self.arenas.patterns.alloc(pattern)
    }

    fn list_pattern(&self, items: Vec<Pat<'a>>) -> Pat<'a> {
        let nil = self.allocate(Pattern::Con(ConId::NIL, Vec::new()));
        items.into_iter().rfold(nil, |rest, item| self.allocate(Pattern::Con(ConId::CONS, vec![item, rest])))
    }

    fn positional_pattern(
        &mut self,
        name: Name<'a>,
        args: &[Node<'a>],
        bound: &mut Vec<Name<'a>>,
    ) -> Result<Pattern<'a>> {
        let variant = self.variant(name, |_, variant| variant.strict.len() == args.len())?;
        if variant.strict.len() != args.len() {
            let (has, given) = (count(variant.strict.len(), "field"), args.len());
            let message = format!("the constructor `{}` has {has}, but this pattern gives it {given}", name.text);
            return Err(Diagnostic::at(name.span, message));
        }
        let mark = bound.len();
        let fields = self.subpatterns(args, bound)?;
        Ok(self.constructor_pattern(&variant, fields, &bound[mark..]))
    }

    /// Matching a `newtype` evaluates only as much as its inner pattern does.
    fn constructor_pattern(&self, variant: &Variant, fields: Vec<Pat<'a>>, variables: &[Name<'a>]) -> Pattern<'a> {
        if variant.is_newtype && !fields[0].is_strict() && !self.is_erased(variant.id) {
            lazy(self.allocate(Pattern::Con(variant.id, fields)), variables)
        } else {
            Pattern::Con(variant.id, fields)
        }
    }
}

fn lazy<'a>(inner: Pat<'a>, variables: &[Name<'a>]) -> Pattern<'a> {
    if variables.is_empty() { Pattern::Any } else { Pattern::Lazy(inner, variables.to_vec()) }
}
