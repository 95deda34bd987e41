//! Derived instances: which way one is derived, and what its context must provide. `methods` writes their code.

mod methods;

use super::store::{Level, Node, Scheme, Type, Variable};
use super::written::Reader;
use super::{Data, Home, Types};
use crate::lang::core::Span;
use crate::lang::names::scope::TypeName;
use crate::lang::source::{Diagnostic, Result};
use crate::lang::syntax::ast::{Deriving, Strategy};
use crate::lang::syntax::types::{TypeExpr, TypeForm, parse_type};

const ON_VALUES: [&str; 7] = ["Eq", "Ord", "Enum", "Bounded", "Ix", "Show", "Read"];
const ON_CONTAINERS: [&str; 3] = ["Functor", "Foldable", "Traversable"];

#[derive(Clone, Copy, Debug)]
pub enum Derivation {
    /// Its methods are written from the constructors of this type.
    Stock(TypeName),
    /// Its methods are those of this constraint, since a `newtype` is erased.
    Borrowed(Type),
    /// Its methods are the defaults.
    Empty,
}

/// An instance to be derived.
pub struct Plan {
    pub scheme: Scheme,
    pub derivation: Derivation,
    /// What its methods and superclasses need.
    pub needs: Vec<Type>,
    pub span: Span,
}

impl Types {
    /// The instances of a `deriving` clause, whose contexts are yet to be inferred.
    pub(super) fn plan_clause(&mut self, name: TypeName, clause: Deriving, home: &Home) -> Result<Vec<Plan>> {
        let Some(data) = self.data(name) else { return Ok(Vec::new()) };
        let written = parse_type(&home.file, clause.classes)?;
        let classes = if let TypeForm::Tuple(classes) = written.form { classes } else { vec![written] };
        let plans = classes.iter().map(|class| self.plan_class(name, &data, class, clause, home));
        plans.filter_map(Result::transpose).collect()
    }

    fn plan_class(
        &mut self,
        name: TypeName,
        data: &Data,
        class: &TypeExpr,
        clause: Deriving,
        home: &Home,
    ) -> Result<Option<Plan>> {
        let (mut scoped, span) = (Vec::new(), class.span);
        let mut reader = Reader::new(self, home, &mut scoped);
        reader.bring_into_scope(&data.params);
        let params = Vec::from_iter(reader.scoped.iter().map(|it| it.ty));
        let mut variables = reader.bind_free([class]);
        let (partial, kind) = reader.infer(class, Type::STAR)?;
        let via = clause.via.map(|via| reader.within(&variables, via)).transpose()?;
        let not_a_class = || Diagnostic::at(span, "only a class that lacks its last argument can be derived");
        let (wanted, _) =
            self.store.as_function(kind).filter(|_| self.class_of(partial).is_some()).ok_or_else(not_a_class)?;
        if self.class_of(partial).is_some_and(|it| self.standard_name(it.0) == "Typeable") {
            return Ok(None);
        }
        let dropped = std::iter::successors(self.store.as_function(wanted), |it| self.store.as_function(it.1)).count();
        let kept = params
            .len()
            .checked_sub(dropped)
            .ok_or_else(|| Diagnostic::at(span, "this class is for types with more parameters"))?;
        let subject = self.store.apply(self.names[name.index()].ty, params[..kept].iter().copied());
        variables.extend(&data.params[..kept]);
        let scheme =
            Scheme { variables, context: Vec::new(), body: self.store.apply(partial, [subject]), is_explicit: false };
        let plan = self.plan(scheme, clause.strategy, via, span, home)?;
        if dropped == 0
            && matches!(plan.derivation, Derivation::Stock(_))
            && data.constructors.iter().any(|it| !it.is_plain)
        {
            let (message, shown) = ("a constructor hides, fixes or constrains a type", self.show(plan.scheme.body));
            return Err(Diagnostic::at(span, format!("cannot derive `{shown}` here: {message}"))
                .with_note(format!("write `deriving instance {shown}` as a declaration of its own")));
        }
        Ok(Some(plan))
    }

    pub(super) fn plan(
        &mut self,
        scheme: Scheme,
        strategy: Option<Strategy>,
        via: Option<Type>,
        span: Span,
        home: &Home,
    ) -> Result<Plan> {
        let shown = |this: &mut Self, why: &str| {
            Diagnostic::at(span, format!("cannot derive `{}`: {why}", this.show(scheme.body)))
        };
        let (Some((class, definition, args)), Node::Apply(partial, subject)) =
            (self.class_of(scheme.body), self.store.view(scheme.body))
        else {
            return Err(shown(self, "it is not a class, applied to a type"));
        };
        let (Node::Name(name), given) = self.store.spine(subject) else {
            return Err(shown(self, "its type is a variable"));
        };
        let (standard, extensions) = (self.standard_name(class).to_string(), home.scope.extensions);
        let is_stock = ON_VALUES.contains(&&*standard) || ON_CONTAINERS.contains(&&*standard);
        let inner = via.or_else(|| self.representation(name, &given));
        let strategy = strategy.unwrap_or(match &*standard {
            _ if via.is_some() => Strategy::Newtype,
            "Eq" | "Ord" | "Bounded" | "Ix" | "Enum" if inner.is_some() => Strategy::Newtype,
            "Functor" | "Foldable" if inner.is_some() && extensions.derives_through_newtypes => Strategy::Newtype,
            _ if is_stock => Strategy::Stock,
            _ if extensions.derives_any_class => Strategy::AnyClass,
            _ if inner.is_some() => Strategy::Newtype,
            _ => Strategy::Stock,
        });
        let (derivation, mut needs) = match (strategy, inner) {
            (Strategy::AnyClass, _) => (Derivation::Empty, Vec::new()),
            (Strategy::Newtype, Some(inner)) if standard != "Traversable" => {
                let borrowed = self.store.apply(partial, [inner]);
                let is_checked = via.is_some() && !home.file.is_library;
                let alike = is_checked.then(|| self.store.apply(self.builtin_type("Coercible"), [subject, inner]));
                (Derivation::Borrowed(borrowed), [borrowed].into_iter().chain(alike).collect())
            }
            (Strategy::Newtype, _) => {
                return Err(shown(self, "its type is not a `newtype` that can borrow this instance"));
            }
            (Strategy::Stock, _) if !is_stock => {
                return Err(shown(self, "this class has no standard derivation, so write an instance"));
            }
            (Strategy::Stock, _) => {
                let parts = self.stock_needs(&standard, name, &given).map_err(|why| shown(self, why))?;
                (Derivation::Stock(name), parts.into_iter().map(|part| self.store.apply(partial, [part])).collect())
            }
        };
        let substitution = Vec::from_iter(definition.params.iter().copied().zip(args));
        needs.extend(self.store.substitute_all(&definition.superclasses, &substitution));
        Ok(Plan { scheme, derivation, needs, span })
    }

    /// The fields of each constructor, if the type has these arguments and then new variables, which are given too.
    fn fields_at(&mut self, name: TypeName, given: &[Type]) -> Option<(Vec<Vec<Type>>, Vec<Variable>)> {
        let (data, size) = (self.data(name), self.tuples.iter().find(|it| *it.1 == name).map(|it| *it.0));
        let arity = data.as_ref().map(|data| data.params.len()).or(size)?;
        let more =
            Vec::from_iter((given.len()..arity).map(|_| self.store.variable("a".into(), Type::STAR, Level::TOP)));
        let args = Vec::from_iter(given.iter().copied().chain(more.iter().map(|it| it.1)));
        let more = more.into_iter().map(|it| it.0).collect();
        let Some(data) = data else { return Some((vec![args], more)) };
        let fields = data.constructors.iter().map(|constructor| {
            let results = self.store.spine(constructor.scheme.body).1;
            let universal =
                |(&result, &arg)| if let Node::Variable(it) = self.store.view(result) { Some((it, arg)) } else { None };
            let substitution = Vec::from_iter(results.iter().zip(&args).filter_map(universal));
            self.store.substitute_all(&constructor.fields, &substitution)
        });
        Some((fields.collect(), more))
    }

    /// What a `newtype` with these arguments wraps, less the arguments that it has yet to be given.
    pub(super) fn representation(&mut self, name: TypeName, given: &[Type]) -> Option<Type> {
        self.data(name).filter(|data| data.is_newtype)?;
        let (fields, more) = self.fields_at(name, given)?;
        more.iter().try_rfold(fields[0][0], |inner, &variable| {
            let Node::Apply(head, last) = self.store.view(inner) else { return None };
            (self.store.view(last) == Node::Variable(variable) && !self.store.mentions(head, variable)).then_some(head)
        })
    }

    /// The types that must be of the same class.
    fn stock_needs(
        &mut self,
        class: &str,
        name: TypeName,
        given: &[Type],
    ) -> std::result::Result<Vec<Type>, &'static str> {
        let (fields, more) = self.fields_at(name, given).ok_or("its type has no constructors to go by")?;
        let is_enumeration = !fields.is_empty() && fields.iter().all(Vec::is_empty);
        match (class, &more[..]) {
            ("Enum", _) if !is_enumeration => Err("a constructor has fields"),
            ("Bounded" | "Ix", _) if !is_enumeration && fields.len() != 1 => {
                Err("there are several constructors, and one has fields")
            }
            (_, []) => Ok(fields.concat()),
            (_, &[.., element]) => {
                // Each with whether it is taken, and not given.
                let (mut containers, mut pending) =
                    (Vec::new(), Vec::from_iter(fields.concat().into_iter().map(|it| (it, false))));
                while let Some((ty, is_taken)) = pending.pop() {
                    match self.shape(ty, element) {
                        Shape::Constant => {}
                        Shape::Element if !is_taken => {}
                        Shape::Tuple(parts) => pending.extend(parts.into_iter().map(|it| (it, is_taken))),
                        Shape::Function(param, result) if class == "Functor" => {
                            pending.extend([(param, !is_taken), (result, is_taken)])
                        }
                        Shape::Container(container, inner) => {
                            containers.push(container);
                            pending.push((inner, is_taken));
                        }
                        _ => return Err("its last parameter is used other than as the element of a container"),
                    }
                }
                Ok(containers)
            }
        }
    }

    fn shape(&mut self, ty: Type, element: Variable) -> Shape {
        match self.store.view(ty) {
            _ if !self.store.mentions(ty, element) => Shape::Constant,
            Node::Variable(_) => Shape::Element,
            _ if let Some(scheme) = self.store.scheme(ty) => {
                crate::lang::with_stack(|| self.shape(scheme.body, element))
            }
            _ if let Some(parts) = self.components(ty) => Shape::Tuple(parts),
            _ if let Some((param, result)) = self.store.as_function(ty) => Shape::Function(param, result),
            Node::Apply(container, inner) if !self.store.mentions(container, element) => {
                Shape::Container(container, inner)
            }
            _ => Shape::Other,
        }
    }
}

/// How the type of a field holds the last parameter.
enum Shape {
    Constant,
    Element,
    Tuple(Vec<Type>),
    Function(Type, Type),
    Container(Type, Type),
    Other,
}
