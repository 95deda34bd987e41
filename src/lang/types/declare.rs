//! Declares the types, synonyms and classes of a module. Those that mention each other have their kinds inferred together.

use super::store::{Level, Node, Scheme, Type, Variable};
use super::written::{Reader, Scoped};
use super::{Class, Constructor, Data, Definition, Home, Job, Method, Synonym, Types, Typing, Work};
use crate::lang::core::{self, Core, Span, TypeId};
use crate::lang::graph::components;
use crate::lang::names::constructors::{Constructors, Declaration};
use crate::lang::names::declare::Declared;
use crate::lang::names::scope::{Meaning, TypeName, Variant};
use crate::lang::source::{Diagnostic, Result};
use crate::lang::syntax::ast::{
    Binding, ClassDeclaration, ConstructorDeclaration, DataDeclaration, Module, Name, TypeText,
};
use crate::lang::syntax::types::{TypeExpr, parse_quantifier, parse_type};
use hashbrown::HashSet;
use std::rc::Rc;

#[derive(Clone, Copy)]
enum Source<'m, 'a> {
    Data(&'m DataDeclaration<'a>, &'m [Variant]),
    Synonym(TypeText),
    Class(&'m ClassDeclaration<'a>),
}

struct Entry<'m, 'a> {
    id: TypeName,
    name: Name<'a>,
    head: TypeExpr<'m>,
    source: Source<'m, 'a>,
}

/// What the head of a declaration binds.
struct Head {
    params: Vec<Variable>,
    scoped: Vec<Scoped>,
    /// The kind of the name, applied to them all.
    result: Type,
}

pub struct Declaring<'d> {
    pub types: &'d mut Types,
    pub core: &'d mut Core,
    pub constructors: &'d mut Constructors,
    pub home: &'d Rc<Home>,
}

impl Declaring<'_> {
    /// Gives the errors, at most one for each declaration.
    pub fn declare(&mut self, module: &Module, declared: &Declared) -> Vec<Diagnostic> {
        let data = module
            .types
            .iter()
            .zip(&declared.variants)
            .map(|(it, variants)| (it.name, it.head, Source::Data(it, variants)));
        let synonyms = module.synonyms.iter().map(|it| (it.name, it.head, Source::Synonym(it.body)));
        let classes = module.classes.iter().map(|it| (it.name, it.head, Source::Class(it)));
        let (home, all) = (self.home, Vec::from_iter(data.chain(synonyms).chain(classes)));
        let ids = Vec::from_iter(all.iter().map(|it| self.types.add_name(it.0.text, Type::STAR, home.file.is_library)));
        let entry = |((name, head, source), id)| Ok(Entry { id, name, head: parse_type(&home.file, head)?, source });
        let entries = all.into_iter().zip(ids).map(entry).collect::<Result<Vec<_>>>();
        entries.and_then(|entries| self.declare_all(&entries)).unwrap_or_else(|error| vec![error])
    }

    fn declare_all(&mut self, entries: &[Entry]) -> Result<Vec<Diagnostic>> {
        let (mut edges, mut ordered) = (Vec::new(), Vec::new());
        for (index, entry) in entries.iter().enumerate() {
            let (head, mut all) = self.mentions(entry, entries)?;
            all.extend(head.iter().filter(|&&other| other != index));
            // A synonym must be known before its use, and a superclass before its subclass.
            let is_synonym = |at: &&usize| matches!(entries[**at].source, Source::Synonym(_));
            ordered.push(match entry.source {
                Source::Synonym(_) => all.iter().filter(is_synonym).copied().collect(),
                _ => head
                    .into_iter()
                    .filter(|&other| other != index && matches!(entries[other].source, Source::Class(_)))
                    .collect(),
            });
            edges.push(all);
        }
        let mut ranks = vec![0; entries.len()];
        for (rank, component) in components(&ordered).into_iter().enumerate() {
            let name = entries[component.members[0]].name;
            if component.is_cyclic {
                return Err(Diagnostic::at(name.span, format!("`{}` is defined in terms of itself", name.text)));
            }
            ranks[component.members[0]] = rank;
        }
        let mut errors = Vec::new();
        for mut component in components(&edges) {
            component.members.sort_by_key(|&at| (!matches!(entries[at].source, Source::Synonym(_)), ranks[at]));
            let group = Vec::from_iter(component.members.iter().map(|&at| &entries[at]));
            let heads = group.iter().map(|entry| self.head(entry)).collect::<Result<Vec<_>>>()?;
            errors.extend(group.iter().zip(heads).filter_map(|(entry, head)| self.define(entry, head).err()));
            self.generalize_kinds(&group);
        }
        Ok(errors)
    }

    /// The positions of the declarations that its head mentions, and of those that the rest does.
    fn mentions(&self, entry: &Entry, entries: &[Entry]) -> Result<(Vec<usize>, Vec<usize>)> {
        let file = &self.home.file;
        let (texts, prefixes): (Vec<TypeText>, Vec<TypeText>) = match entry.source {
            Source::Synonym(body) => (vec![body], Vec::new()),
            Source::Class(class) => (class.body.values.signatures.iter().map(|it| it.text).collect(), Vec::new()),
            Source::Data(data, _) => (
                data.constructors
                    .iter()
                    .flat_map(|it| it.fields.iter().map(|field| field.text).chain(it.result))
                    .collect(),
                data.constructors.iter().filter_map(|it| it.prefix.text).collect(),
            ),
        };
        let mut parts: Vec<_> = texts.into_iter().map(|text| parse_type(file, text)).collect::<Result<_>>()?;
        for prefix in prefixes {
            parts.extend(parse_quantifier(file, prefix)?.context);
        }
        let positions = |parts: &[TypeExpr]| {
            let mut found = Vec::new();
            let position = |name: Name| {
                self.home.own.types.get(name.unqualified())?.id?.index().checked_sub(entries[0].id.index())
            };
            parts.iter().for_each(|part| part.each_name(&mut |name| found.extend(position(name))));
            found
        };
        Ok((positions(std::slice::from_ref(&entry.head)), positions(&parts)))
    }

    fn head(&mut self, entry: &Entry) -> Result<Head> {
        let mut scoped = Vec::new();
        let mut reader = Reader::new(self.types, self.home, &mut scoped);
        let params = reader.binders(entry.head.declared()?.1)?;
        let result = match (entry.head.unkinded().1, entry.source) {
            (Some(kind), _) => reader.kind(kind)?,
            (_, Source::Data(..)) => Type::STAR,
            (_, Source::Class(_)) => Type::CONSTRAINT,
            (_, Source::Synonym(_)) => self.types.store.unknown_kind(),
        };
        let kinds = Vec::from_iter(params.iter().map(|param| self.types.store.variables[param.index()].kind));
        self.types.names[entry.id.index()].kind = self.types.store.function(&kinds, result);
        Ok(Head { params, scoped, result })
    }

    fn generalize_kinds(&mut self, group: &[&Entry]) {
        let (store, names) = (&mut self.types.store, &mut self.types.names);
        let unknowns = store.unknowns_in(&Vec::from_iter(group.iter().map(|entry| names[entry.id.index()].kind)));
        let variables = store.quantify(&unknowns, Level::TOP);
        for named in group.iter().map(|entry| entry.id.index()) {
            let body = names[named].kind;
            let variables = variables.iter().copied().filter(|&variable| store.mentions(body, variable)).collect();
            names[named].kind = store.forall(Scheme { variables, context: Vec::new(), body, is_explicit: false });
        }
    }

    fn define(&mut self, entry: &Entry, mut head: Head) -> Result<()> {
        let definition = match entry.source {
            Source::Synonym(body) => {
                let mut reader = Reader::new(self.types, self.home, &mut head.scoped);
                let meaning = reader.read(&reader.parse(body)?, head.result)?;
                Definition::Synonym(Rc::new(Synonym { params: head.params, meaning }))
            }
            Source::Data(data, variants) => Definition::Data(Rc::new(self.data(entry, data, variants, head)?)),
            Source::Class(class) => Definition::Class(Rc::new(self.class(entry, class, head)?)),
        };
        self.types.names[entry.id.index()].definition = definition;
        Ok(())
    }

    /// The name, applied to its parameters.
    fn applied(&mut self, name: TypeName, params: &[Variable]) -> Type {
        let args = Vec::from_iter(params.iter().map(|&param| self.types.store.add(Node::Variable(param))));
        self.types.store.apply(self.types.names[name.index()].ty, args)
    }

    fn data(&mut self, entry: &Entry, data: &DataDeclaration, variants: &[Variant], mut head: Head) -> Result<Data> {
        while let Some((param, result)) = self.types.store.as_function(head.result) {
            head.params
                .push(self.types.store.variable(super::display::letter(head.params.len()).into(), param, Level::TOP).0);
            head.result = result;
        }
        let (whole, mut constructors) = (self.applied(entry.id, &head.params), Vec::new());
        for (written, variant) in data.constructors.iter().zip(variants) {
            let (scheme, fields) = self.constructor(written, &head, whole)?;
            let (name, args) = self.types.store.spine(scheme.body);
            if let Some(result) = written.result.filter(|_| name != Node::Name(entry.id)) {
                return Err(Diagnostic::at(
                    result.0,
                    format!("a constructor of `{0}` must give a `{0}`", entry.name.text),
                ));
            }
            let universal =
                HashSet::<Variable>::from_iter(args.iter().filter_map(|&arg| {
                    if let Node::Variable(it) = self.types.store.view(arg) { Some(it) } else { None }
                }));
            let is_plain =
                !written.prefix.has_context && universal.len() == args.len() && scheme.variables.len() == args.len();
            if data.is_newtype && !is_plain {
                return Err(Diagnostic::at(
                    written.name.span,
                    "the constructor of a `newtype` cannot hide, fix or constrain a type",
                ));
            }
            let precedence = self.home.own.entities[written.name.text].fixity.precedence;
            let (variant, is_alone) = (variant.clone(), variants.len() == 1);
            let constructor = Rc::new(Constructor { variant, precedence, scheme, fields, is_plain, is_alone });
            self.labels(&constructor, &written.labels)?;
            self.types.constructors.insert(constructor.variant.key(), constructor.clone());
            constructors.push(constructor);
        }
        Ok(Data { params: head.params, constructors, is_newtype: data.is_newtype })
    }

    /// Its scheme, whose body is its result, and its fields.
    fn constructor(
        &mut self,
        written: &ConstructorDeclaration,
        head: &Head,
        whole: Type,
    ) -> Result<(Scheme, Vec<Type>)> {
        let file = &self.home.file;
        let quantifier = written.prefix.text.map(|text| parse_quantifier(file, text)).transpose()?.unwrap_or_default();
        let fields: Vec<_> = written.fields.iter().map(|field| parse_type(file, field.text)).collect::<Result<_>>()?;
        let result = written.result.map(|text| parse_type(file, text)).transpose()?;
        let mut scoped = if result.is_some() { Vec::new() } else { head.scoped.clone() };
        let mut reader = Reader::new(self.types, self.home, &mut scoped);
        let first = match &result {
            None => head.params.clone(),
            Some(_) if quantifier.binders.is_some() => Vec::new(),
            Some(result) => reader.bind_free(quantifier.context.iter().chain(&fields).chain([result])),
        };
        let mut scheme = reader.quantifier(&quantifier)?;
        scheme.variables.splice(0..0, first);
        let fields = fields.iter().map(|field| reader.read(field, Type::STAR)).collect::<Result<_>>()?;
        scheme.body = result.map_or(Ok(whole), |result| reader.read(&result, Type::STAR))?;
        Ok((scheme, fields))
    }

    fn labels(&mut self, constructor: &Constructor, labels: &[Name]) -> Result<()> {
        let (store, result) = (&mut self.types.store, constructor.scheme.body);
        let (variables, hidden): (Vec<_>, Vec<_>) =
            constructor.scheme.variables.iter().partition(|&&it| store.mentions(result, it));
        for (label, &field) in labels.iter().zip(&constructor.fields) {
            let body = store.function(&[result], field);
            let ty =
                store.forall(Scheme { variables: variables.clone(), context: Vec::new(), body, is_explicit: false });
            let entity = &self.home.own.entities[label.text];
            let Meaning::Label(global, owners) = &entity.meaning else { unreachable!("it is a label") };
            let typing = match () {
                () if owners.iter().any(|it| it.owner != owners[0].owner) => {
                    if !self.home.scope.extensions.allows_duplicate_fields && owners[0].id != constructor.variant.id {
                        return Err(Diagnostic::at(label.span, format!("another type has a field `{}`", label.text))
                            .with_note("rename one, or turn on `DuplicateRecordFields`"));
                    }
                    Typing::Unusable("several types have this field")
                }
                () if hidden.iter().any(|&it| store.mentions(field, it)) => {
                    Typing::Unusable("this field's type is hidden in its constructor")
                }
                () => Typing::Known(ty),
            };
            if let Some(Typing::Known(earlier)) = self.types.values.insert(*global, typing)
                && store.unify(earlier, ty).is_err()
            {
                return Err(Diagnostic::at(
                    label.span,
                    format!("the field `{}` is declared with two different types", label.text),
                ));
            }
        }
        Ok(())
    }

    fn class(&mut self, entry: &Entry, class: &ClassDeclaration, mut head: Head) -> Result<Class> {
        let (whole, name) = (self.applied(entry.id, &head.params), class.name);
        let position = |variable: &Name| {
            let found =
                head.params.iter().position(|it| &*self.types.store.variables[it.index()].name == variable.text);
            found.ok_or_else(|| {
                Diagnostic::at(variable.span, format!("`{}` is not a parameter of this class", variable.text))
            })
        };
        let side = |names: &[Name]| names.iter().map(position).collect::<Result<Vec<_>>>();
        let dependencies =
            class.dependencies.iter().map(|[from, to]| Ok([side(from)?, side(to)?])).collect::<Result<_>>()?;
        let superclasses =
            Reader::new(self.types, self.home, &mut head.scoped).context(&entry.head.unquantified().0.context)?;
        let mut selectors = Vec::from_iter(
            superclasses.iter().map(|_| self.core.declare_global("superclass", &self.home.name, name.span)),
        );
        let mut methods = Vec::new();
        for signature in &class.body.values.signatures {
            let ty = Reader::new(self.types, self.home, &mut head.scoped).signature(signature.text)?;
            let scheme = Scheme { variables: head.params.clone(), context: vec![whole], body: ty, is_explicit: false };
            if class.dependencies.is_empty() {
                Reader::new(self.types, self.home, &mut head.scoped).check_ambiguity(&scheme, signature.text.0)?;
            }
            let selector = self.home.own.entities[signature.name.text].global().expect("a method has a selector");
            self.types.values.insert(selector, Typing::Known(self.types.store.forall(scheme)));
            selectors.push(selector);
            methods.push(Method { name: signature.name.text.into(), ty, default: None });
        }
        for (binding, &extent) in class.body.values.bindings.iter().zip(&class.body.extents) {
            let (method, written) = method_of(binding, &methods, name.text)?;
            let global = self.core.declare_global(written.text, &self.home.name, written.span);
            if methods[method].default.replace(global).is_some() {
                return Err(Diagnostic::at(written.span, format!("`{}` is defined more than once", written.text)));
            }
            if self.home.file.is_library {
                self.types.jobs.insert(
                    global,
                    Job { home: self.home.clone(), work: Work::Default { class: entry.id, method, extent } },
                );
            }
        }
        for (field, &selector) in selectors.iter().enumerate() {
            self.types
                .jobs
                .insert(selector, Job { home: self.home.clone(), work: Work::Selector { class: entry.id, field } });
        }
        let constructor = (selectors.len() != 1).then(|| self.dictionary_constructor(name, selectors.len()));
        Ok(Class { params: head.params, superclasses, methods, selectors, constructor, dependencies })
    }

    fn dictionary_constructor(&mut self, class: Name, arity: usize) -> core::ConId {
        let name: Rc<str> =
            format!("{}'Dictionary", if class.text.starts_with(char::is_alphabetic) { class.text } else { "Class" })
                .into();
        let constructors = vec![(core::Constructor::plain(&name, arity), None)];
        let (module, span, first_of_module) =
            (self.home.name.clone(), class.span, TypeId(self.core.types.len() as u32));
        let declaration =
            Declaration { name, module, span, constructors, first_of_module, is_typed: true, is_library: false };
        self.constructors.declare(self.core, declaration)[0]
    }
}

/// The position and the name of the method that a binding in a class or instance defines.
pub fn method_of<'a>(binding: &Binding<'a>, methods: &[Method], class: &str) -> Result<(usize, Name<'a>)> {
    let refuse = |span: Span, message: String| Err(Diagnostic::at(span, message));
    match binding {
        Binding::Pattern(pattern, _) => refuse(pattern.span, "a method cannot be defined by a pattern".into()),
        Binding::Function(name, _) => match methods.iter().position(|method| &*method.name == name.text) {
            Some(position) => Ok((position, *name)),
            None => refuse(name.span, format!("`{}` is not a method of the class `{class}`", name.text)),
        },
    }
}
