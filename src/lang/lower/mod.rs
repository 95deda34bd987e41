//! Desugaring: from the syntax tree, as it was parsed or as the type checker has elaborated it, to draft core.

mod bindings;
mod boxing;
mod expressions;
mod matching;
mod names;
mod patterns;
mod records;
mod rules;
mod statements;
mod top_level;

use super::core::{Binders, Core, Expr, ExprId, GlobalId, LocalId, Span};
use super::draft::{Definition, Draft, Inlining, Role};
use super::names::constructors::Constructors;
use super::names::locals::Locals;
use super::names::scope::{Entity, Scope};
use super::source::SourceFile;
use super::syntax::Token;
use super::syntax::ast::{Bindings, Module, Trees};
use hashbrown::HashMap;
use names::{Group, Local};
use patterns::Pattern;
use std::cell::RefCell;
use std::rc::Rc;

/// The trees of one module.
#[derive(Default)]
pub struct Arenas<'a> {
    pub modules: typed_arena::Arena<Module<'a>>,
    pub groups: typed_arena::Arena<Bindings<'a>>,
    pub trees: Trees<'a>,
    patterns: typed_arena::Arena<Pattern<'a>>,
}

/// The parts of the program that lowering adds to.
pub struct Target<'a> {
    pub core: &'a mut Core,
    pub constructors: &'a mut Constructors,
    pub draft: &'a mut Draft,
}

/// The module being lowered.
pub struct Setting<'a> {
    pub name: Rc<str>,
    pub file: &'a SourceFile,
    pub scope: &'a Scope,
    /// The scope of `Lsm.Base`, once it is loaded.
    pub base: Option<&'a Scope>,
}

pub struct Lowerer<'a, 'p> {
    core: &'p mut Core,
    constructors: &'p mut Constructors,
    draft: &'p mut Draft,
    arenas: &'a Arenas<'a>,
    trees: &'a Trees<'a>,
    module: Setting<'p>,
    locals: Locals<'a, Local>,
    /// What each name of the top level has been found to mean. To find out takes a look in every import.
    entities: RefCell<HashMap<&'a str, &'p Entity>>,
    /// The `let`s around, outermost first.
    groups: Vec<Group>,
    /// The name of the nearest binding around.
    owner: Rc<str>,
    /// The hidden parameter, inside a function with `HasCallStack`.
    site: Option<LocalId>,
    /// Those of the file, once an array is made.
    tokens: Option<Vec<Token<'p>>>,
}

impl<'a, 'p> Lowerer<'a, 'p> {
    pub fn new(target: Target<'p>, arenas: &'a Arenas<'a>, module: Setting<'p>) -> Self {
        let Target { core, constructors, draft } = target;
        let (locals, entities, groups, site, tokens) = Default::default();
        let (owner, trees) = (module.name.clone(), &arenas.trees);
        Lowerer { core, constructors, draft, arenas, trees, module, locals, entities, groups, owner, site, tokens }
    }

    fn declare_global(&mut self, name: &str, span: Span) -> GlobalId {
        self.core.declare_global(name, &self.module.name, span)
    }

    fn define(&mut self, global: GlobalId, body: ExprId, inlining: Inlining, role: Role) {
        self.draft.definitions.push(Definition { global, body, inlining, role });
    }

    /// `body` itself if there are no parameters.
    fn lambda(&mut self, params: Binders, body: ExprId, span: Span) -> ExprId {
        if params.is_empty() {
            body
        } else {
            self.draft.add(Expr::Lam { name: self.owner.clone(), params, body }, span)
        }
    }

    /// The same, but a function takes them before its own.
    fn with_first_parameters(&mut self, first: Binders, body: ExprId, span: Span) -> ExprId {
        let Expr::Lam { params, .. } = &mut self.draft.exprs[body.index()].0 else {
            return self.lambda(first, body, span);
        };
        params.insert_from_slice(0, &first);
        body
    }

    fn with_owner<T>(&mut self, name: &str, lower: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.owner, name.into());
        let result = lower(self);
        self.owner = outer;
        result
    }
}
