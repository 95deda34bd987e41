//! The instances of all modules, and the choice of one.

use super::derive::Derivation;
use super::store::{Level, Node, Scheme, Substitution, Type};
use super::unify::Obstacles;
use super::{Home, Types};
use crate::lang::core::{Core, GlobalId, Span, index_type};
use crate::lang::names::scope::TypeName;
use crate::lang::source::{Diagnostic, Result};
use crate::lang::syntax::ast::Overlap;
use hashbrown::HashMap;
use std::rc::Rc;

index_type!(InstanceId);

#[derive(Clone, Debug)]
pub struct Instance {
    pub class: TypeName,
    /// Its body is the class, applied to `args`.
    pub scheme: Scheme,
    pub args: Vec<Type>,
    pub overlap: Overlap,
    /// The function from the dictionaries of its context to its own.
    pub global: GlobalId,
    pub span: Span,
    pub derivation: Option<Derivation>,
}

#[derive(Debug, Default)]
pub struct Instances {
    all: Vec<Rc<Instance>>,
    by_class: HashMap<TypeName, Vec<InstanceId>>,
    /// By the class, and the name at the head of its last argument if that has one.
    by_head: HashMap<(TypeName, Option<TypeName>), Vec<InstanceId>>,
}

impl Instances {
    pub fn get(&self, id: InstanceId) -> Rc<Instance> {
        self.all[id.index()].clone()
    }

    pub fn set_context(&mut self, id: InstanceId, context: Vec<Type>) {
        Rc::make_mut(&mut self.all[id.index()]).scheme.context = context;
    }

    pub fn of_class(&self, class: TypeName) -> &[InstanceId] {
        self.by_class.get(&class).map_or(&[], Vec::as_slice)
    }

    pub fn iter(&self) -> impl Iterator<Item = &Rc<Instance>> {
        self.all.iter()
    }

    pub fn count(&self) -> usize {
        self.all.len()
    }

    /// Forgets those of a module that did not load.
    pub fn truncate(&mut self, count: usize) {
        self.all.truncate(count);
        self.by_class.values_mut().chain(self.by_head.values_mut()).for_each(|ids| ids.retain(|id| id.index() < count));
    }
}

pub enum Choice {
    One(Rc<Instance>, Substitution),
    None,
    /// Several match, or another would once more is known.
    Unsettled,
}

impl Types {
    fn last_head(&mut self, args: &[Type]) -> Option<TypeName> {
        if let Node::Name(name) = self.store.head(*args.last()?) { Some(name) } else { None }
    }

    /// The instances that a quick look cannot rule out.
    pub(super) fn candidates(&mut self, class: TypeName, args: &[Type]) -> Vec<Rc<Instance>> {
        let (head, instances) = (self.last_head(args), &self.instances);
        let listed = |head| instances.by_head.get(&(class, head)).into_iter().flatten();
        match head {
            Some(_) => listed(head).chain(listed(None)).map(|&id| instances.get(id)).collect(),
            None => instances.of_class(class).iter().map(|&id| instances.get(id)).collect(),
        }
    }

    pub(super) fn add_instance(
        &mut self,
        scheme: Scheme,
        overlap: Overlap,
        derivation: Option<Derivation>,
        span: Span,
        home: &Home,
        core: &mut Core,
    ) -> Result<InstanceId> {
        let (class, definition, args) =
            self.class_of(scheme.body).ok_or_else(|| Diagnostic::at(span, "an instance must be of a class"))?;
        let (id, head) = (InstanceId(self.instances.all.len() as u32), self.last_head(&args));
        let name =
            instance_name(&self.names[class.index()].name, head.map_or("", |head| &self.names[head.index()].name));
        let instance = Instance {
            class,
            scheme,
            args,
            overlap,
            global: core.declare_global(&name, &home.name, span),
            span,
            derivation,
        };
        if !home.file.is_library {
            let rivals = self.candidates(class, if definition.dependencies.is_empty() { &instance.args } else { &[] });
            rivals.iter().try_for_each(|rival| self.check_rival(&instance, rival, &definition.dependencies))?;
        }
        self.instances.all.push(Rc::new(instance));
        self.instances.by_class.entry(class).or_default().push(id);
        self.instances.by_head.entry((class, head)).or_default().push(id);
        Ok(id)
    }

    /// Refuses a second instance for the same types, or one that a dependency rules out.
    fn check_rival(&mut self, new: &Instance, old: &Instance, dependencies: &[[Vec<usize>; 2]]) -> Result<()> {
        let pick =
            |instance: &Instance, positions: &[usize]| Vec::from_iter(positions.iter().map(|&at| instance.args[at]));
        let mut conflicts = |general: &Instance, special: &Instance, [from, to]: &[Vec<usize>; 2]| {
            let found =
                self.store.matching(&general.scheme.variables, &pick(general, from), &pick(special, from), Level::TOP);
            let determined = found.map(|found| self.store.substitute_all(&pick(general, to), &found));
            determined.is_some_and(|determined| self.store.fit(&determined, &pick(special, to), &mut []).is_none())
        };
        let problem = match () {
            () if dependencies.iter().any(|it| conflicts(new, old, it) || conflicts(old, new, it)) => {
                "breaks a dependency of its class, given"
            }
            () if self.covers(new, old) && self.covers(old, new) => "repeats",
            () => return Ok(()),
        };
        Err(Diagnostic::at(new.span, format!("this instance {problem} the instance `{}`", self.show(old.scheme.body))))
    }

    fn covers(&mut self, general: &Instance, special: &Instance) -> bool {
        self.store.obstacles(&general.scheme.variables, &general.args, &special.args) == Some(Obstacles::NONE)
    }

    pub(super) fn choose_instance(&mut self, class: TypeName, args: &[Type], level: Level) -> Choice {
        if matches!(args, [only] if !matches!(self.store.head(*only), Node::Name(_)))
            && !self.instances.by_head.contains_key(&(class, None))
        {
            return if self.store.unknowns_in(args).is_empty() { Choice::None } else { Choice::Unsettled };
        }
        let (mut matches, mut may_change, mut may_come) = (Vec::new(), false, false);
        for instance in self.candidates(class, args) {
            match self.store.obstacles(&instance.scheme.variables, &instance.args, args) {
                Some(Obstacles::NONE) => matches.push(instance),
                Some(obstacles) => {
                    may_change |= !instance.overlap.is_incoherent;
                    may_come |= !obstacles.variable;
                }
                None => {}
            }
        }
        let mut beats = |a: &Instance, b: &Instance| {
            (a.overlap.wins || b.overlap.yields) && self.covers(b, a) && !self.covers(a, b)
        };
        let mut best =
            Vec::from_iter(matches.iter().filter(|b| matches.len() == 1 || !matches.iter().any(|a| beats(a, b))));
        best.sort_by_key(|instance| instance.overlap.is_incoherent);
        match best[..] {
            [] if !may_come => Choice::None,
            [first, ref others @ ..]
                if others.iter().all(|it| it.overlap.is_incoherent) && (!may_change || first.overlap.is_incoherent) =>
            {
                let found = self.store.matching(&first.scheme.variables, &first.args, args, level);
                found.map_or(Choice::None, |found| Choice::One(first.clone(), found))
            }
            _ => Choice::Unsettled,
        }
    }
}

/// What a residual program calls the dictionary, such as `ordInt`.
fn instance_name(class: &str, head: &str) -> String {
    let letters = |text: &str| String::from_iter(text.chars().filter(char::is_ascii_alphanumeric));
    let class = Some(letters(class))
        .filter(|it| it.starts_with(|c: char| c.is_ascii_alphabetic()))
        .unwrap_or("Instance".into());
    format!("{}{}{}", class[..1].to_lowercase(), &class[1..], if head == "[]" { "List".into() } else { letters(head) })
}
