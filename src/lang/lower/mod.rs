//! From the syntax tree to draft core: resolves names and removes all sugar.

mod bindings;
mod boxing;
mod expressions;
mod fixity;
mod matching;
mod names;
mod patterns;
mod records;
mod rules;
mod statements;
mod top_level;

use super::constructors::Constructors;
use super::core::{Core, Expr, ExprId, Global, GlobalId, LocalId, Rule, Span};
use super::draft::Draft;
use super::scope::Scope;
use super::source::SourceFile;
use super::syntax::Token;
use super::syntax::ast::{Module, Nodes};
use names::Locals;
use patterns::Pattern;
use std::rc::Rc;

/// The trees of one module.
#[derive(Default)]
pub struct Arenas<'a> {
    pub modules: typed_arena::Arena<Module<'a>>,
    pub nodes: Nodes<'a>,
    patterns: typed_arena::Arena<Pattern<'a>>,
    /// The text of names that the source leaves implicit.
    labels: typed_arena::Arena<u8>,
}

/// The parts of the program that lowering adds to.
pub struct Target<'a> {
    pub core: &'a mut Core,
    pub constructors: &'a mut Constructors,
    pub draft: &'a mut Draft,
}

pub struct Definition {
    pub global: GlobalId,
    /// In the draft.
    pub body: ExprId,
    pub inline: bool,
}

#[derive(Default)]
pub struct Lowered {
    pub definitions: Vec<Definition>,
    pub rules: Vec<Rule>,
    /// The name, if lowering failed because it was not in scope.
    pub unknown_name: Option<String>,
}

/// The module being lowered.
pub struct Setting<'a> {
    pub name: Rc<str>,
    pub is_library: bool,
    pub file: &'a SourceFile,
    pub scope: Scope,
    /// The scope of `Lsm.Base`, once it is loaded.
    pub base: Option<&'a Scope>,
}

pub struct Lowerer<'a, 'p> {
    core: &'p mut Core,
    constructors: &'p mut Constructors,
    draft: &'p mut Draft,
    arenas: &'a Arenas<'a>,
    module: Setting<'p>,
    locals: Locals<'a>,
    /// The name of the nearest binding around.
    owner: Rc<str>,
    /// The hidden parameter, inside a function with `HasCallStack`.
    site: Option<LocalId>,
    /// Those of the file, once an array is made.
    tokens: Option<Vec<Token<'p>>>,
    lowered: Lowered,
}

impl<'a, 'p> Lowerer<'a, 'p> {
    pub fn new(target: Target<'p>, arenas: &'a Arenas<'a>, module: Setting<'p>) -> Self {
        let Target { core, constructors, draft } = target;
        let (locals, lowered, owner) = (Locals::default(), Lowered::default(), module.name.clone());
        Lowerer { core, constructors, draft, arenas, module, locals, owner, site: None, tokens: None, lowered }
    }

    pub fn finish(self) -> (Scope, Lowered) {
        (self.module.scope, self.lowered)
    }

    /// A global that fails until the simplifier gives it its body, which it never does if the module has an error.
    fn declare_global(&mut self, name: &str, span: Span) -> GlobalId {
        let body = self.core.add(Expr::Fail("this definition did not load".into()), span);
        self.core.globals.push(Global { name: name.into(), module: self.module.name.clone(), span, body });
        GlobalId(self.core.globals.len() as u32 - 1)
    }

    fn define(&mut self, global: GlobalId, body: ExprId, inline: bool) {
        self.lowered.definitions.push(Definition { global, body, inline });
    }

    /// `body` itself if there are no parameters.
    fn lambda(&mut self, params: Vec<LocalId>, body: ExprId, span: Span) -> ExprId {
        if params.is_empty() {
            body
        } else {
            self.draft.add(Expr::Lam { name: self.owner.clone(), params, body }, span)
        }
    }

    fn with_owner<T>(&mut self, name: &str, lower: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.owner, name.into());
        let result = lower(self);
        self.owner = outer;
        result
    }
}
