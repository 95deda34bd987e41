//! One growing program. `modules` finds and loads its parts, and `stages` takes each from text to core.

mod modules;
mod stages;

use super::core::{ConId, Core, ExprId, GlobalId};
use super::draft::Draft;
use super::lambda::{self, LambdaTerm};
use super::library;
use super::names::constructors::Constructors;
use super::names::scope::{Namespace, Opening, Scope};
use super::simplify::Simplifier;
use super::source::{Diagnostic, Dialect, Result, Sources};
use super::strictness::Strictness;
use super::types::Types;
use hashbrown::HashMap;
use modules::Loading;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::rc::Rc;

const DEFAULT_MODULE_NAME: &str = "Main";

/// Everything loaded so far. It only grows, and stays usable after an error.
#[derive(Debug)]
pub struct Program {
    pub core: Core,
    pub sources: Sources,
    pub aging: super::aging::Aging,
    pub strictness: Strictness,
    /// Where else the user's modules are, after the folder of the main one.
    pub module_folders: Vec<PathBuf>,
    constructors: Constructors,
    types: Types,
    draft: Draft,
    simplifier: Simplifier,
    builtins: Rc<Namespace>,
    /// The exports of each library module that has been loaded.
    library: HashMap<(String, Dialect), Rc<Namespace>>,
    base: Option<Scope>,
    /// The globals whose strictness is still to be found.
    unanalysed: Vec<GlobalId>,
    has_hidden_effects: bool,
    has_handlers: bool,
    says_dynamic: bool,
    /// The stretches of core, in order, that were loaded in one go and do not say `dynamic`.
    without_dynamic: Vec<Range<usize>>,
}

impl Program {
    /// A program with the untyped prelude loaded.
    pub fn new() -> Result<Program> {
        let (mut core, mut constructors) = (Core::default(), Constructors::default());
        let mut builtins = constructors.declare_builtins(&mut core);
        let (types, builtins) = (Types::new(&mut builtins), Rc::new(builtins));
        let (sources, aging, module_folders, draft, simplifier, library, base, unanalysed) = Default::default();
        let mut program = Program {
            core,
            sources,
            aging,
            strictness: Strictness::default(),
            module_folders,
            constructors,
            types,
            draft,
            simplifier,
            builtins,
            library,
            base,
            unanalysed,
            has_hidden_effects: false,
            has_handlers: false,
            says_dynamic: false,
            without_dynamic: Vec::new(),
        };
        for module in [library::BASE, library::PRELUDE] {
            // The caller has no sources to render this with.
            program.library_module(module, Dialect::Untyped).map_err(|error| {
                Diagnostic::new("the embedded library does not load", None).with_note(program.sources.render(&error))
            })?;
        }
        Ok(program)
    }

    /// Reads a module and the user's modules that it imports, even if they have been read before.
    pub fn load_file(&mut self, path: &Path) -> Result<Scope> {
        let file = self.sources.read(path)?;
        self.load_root(&file, None, Loading::from(path.parent().unwrap_or(Path::new(""))))
    }

    /// Loads a module whose imports lie in the current directory. `name` is what messages call the text, and its ending
    /// tells the dialect.
    pub fn load_source(&mut self, name: &str, text: &str) -> Result<Scope> {
        let file = self.sources.add(name, text, false, Dialect::of(Path::new(name)))?;
        self.load_root(&file, None, Loading::default())
    }

    /// The scope of interactive input: the prelude, and the everyday modules of the library.
    pub fn default_scope(&mut self, dialect: Dialect) -> Result<Scope> {
        let mut scope = Scope::new(self.builtins.clone(), dialect);
        for module in library::INTERACTIVE.into_iter().chain([library::PRELUDE]) {
            scope.push(vec![Opening::whole(module, self.library_module(module, dialect)?)]);
        }
        self.prepare_for(dialect).map(|()| scope)
    }

    /// A scope with more declarations or imports, which shadow older ones.
    pub fn extend(&mut self, scope: &Scope, name: &str, text: &str) -> Result<Scope> {
        let file = self.sources.add(name, text, false, scope.dialect)?;
        self.load_root(&file, Some(scope), Loading::from(&*scope.directory))
    }

    /// The pure lambda terms of a `.lam` file: one, or one for each line that is not blank.
    pub fn lambda_terms(&mut self, path: &Path, each_line: bool) -> Result<Vec<LambdaTerm>> {
        lambda::read(&mut self.core, &self.sources.read(path)?, each_line)
    }

    /// A top-level definition of `Lsm.Base`, exported or not.
    pub fn base_global(&mut self, name: &str) -> GlobalId {
        let global = self.base.as_ref().and_then(|base| base.global(name));
        global.and_then(|global| self.reach(global).ok()).expect("Lsm.Base defines it")
    }

    /// A constructor of `Lsm.Base`, exported or not.
    pub fn base_constructor(&self, name: &str) -> Option<ConId> {
        self.base.as_ref()?.constructor(name)
    }

    /// A function of `Lsm.IO`.
    pub fn io_global(&mut self, name: &str) -> GlobalId {
        self.library_global(library::IO, name).expect("Lsm.IO defines it")
    }

    /// Whether evaluating a thunk may change a reference that other code can see.
    pub fn has_hidden_effects(&self) -> bool {
        self.has_hidden_effects
    }

    /// Whether any code may catch a failure. Until then nothing needs a rescue.
    pub fn has_handlers(&self) -> bool {
        self.has_handlers
    }

    pub fn may_say_dynamic(&self, expr: ExprId) -> bool {
        let next = self.without_dynamic.partition_point(|stretch| stretch.end <= expr.index());
        self.says_dynamic && !self.without_dynamic.get(next).is_some_and(|stretch| stretch.contains(&expr.index()))
    }

    /// An export of an untyped library module, which is loaded if need be.
    pub fn library_global(&mut self, module: &str, name: &str) -> Option<GlobalId> {
        let global = self.library_module(module, Dialect::Untyped).ok()?.entities.get(name)?.global()?;
        self.reach(global).ok()
    }
}
