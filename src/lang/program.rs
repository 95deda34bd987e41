//! Loads modules and their imports into one growing program.

use super::constructors::Constructors;
use super::core::{ConId, Core, GlobalId, Span};
use super::draft::Draft;
use super::lambda::{self, LambdaTerm};
use super::library;
use super::lower::{Arenas, Lowerer, Setting, Target};
use super::scope::{Namespace, Opening, Scope};
use super::simplify::Simplifier;
use super::source::{Diagnostic, Result, SourceFile, Sources};
use super::syntax::ast::{Module, Name, split_qualifier};
use super::syntax::{parse_expression, parse_module};
use super::wording::nearest;
use hashbrown::HashMap;
use std::path::{Path, PathBuf};
use std::rc::Rc;

const DEFAULT_MODULE_NAME: &str = "Main";

/// Everything loaded so far. It only grows, and stays usable after an error.
#[derive(Debug)]
pub struct Program {
    pub core: Core,
    pub sources: Sources,
    pub aging: super::aging::Aging,
    constructors: Constructors,
    draft: Draft,
    simplifier: Simplifier,
    builtins: Rc<Namespace>,
    /// The exports of each library module that has been loaded.
    library: HashMap<String, Rc<Namespace>>,
    base: Option<Scope>,
}

/// The state of one request to load something.
#[derive(Default)]
struct Loading {
    /// Where the user's modules are. Empty for the current directory.
    directory: PathBuf,
    /// The exports of the user's modules, which each request reads afresh.
    loaded: HashMap<String, Rc<Namespace>>,
    /// The modules being loaded, outermost first, and whether each is the library's.
    importers: Vec<(String, bool)>,
}

impl Program {
    /// A program with the prelude loaded.
    pub fn new() -> Result<Program> {
        let (mut core, mut constructors) = (Core::default(), Constructors::default());
        let builtins = Rc::new(constructors.declare_builtins(&mut core));
        let (sources, draft, simplifier, library) = Default::default();
        let mut program = Program {
            aging: Default::default(),
            core,
            sources,
            constructors,
            draft,
            simplifier,
            builtins,
            library,
            base: None,
        };
        for module in [library::BASE, library::PRELUDE] {
            // The caller has no sources to render this with.
            program.library_module(module).map_err(|error| {
                Diagnostic::new("the embedded library does not load", None).with_note(program.sources.render(&error))
            })?;
        }
        Ok(program)
    }

    /// Reads a module and the user's modules that it imports, even if they have been read before.
    pub fn load_file(&mut self, path: &Path) -> Result<Scope> {
        let file = self.sources.read(path)?;
        let directory = path.parent().map(Path::to_path_buf).unwrap_or_default();
        Ok(self.load(&file, None, None, &mut Loading { directory, ..Loading::default() })?.0)
    }

    /// Loads a module whose imports lie in the current directory. `name` is what messages call the text.
    pub fn load_source(&mut self, name: &str, text: &str) -> Result<Scope> {
        let file = self.sources.add(name, text, false)?;
        Ok(self.load(&file, None, None, &mut Loading::default())?.0)
    }

    /// The scope of interactive input: the prelude, and the everyday modules of the library.
    pub fn default_scope(&mut self) -> Result<Scope> {
        let mut scope = Scope::new(self.builtins.clone());
        for module in library::INTERACTIVE.into_iter().chain([library::PRELUDE]) {
            scope.push(vec![Opening::whole(module, self.library_module(module)?)]);
        }
        Ok(scope)
    }

    /// A scope with more declarations or imports, which shadow older ones.
    pub fn extend(&mut self, scope: &Scope, name: &str, text: &str) -> Result<Scope> {
        let file = self.sources.add(name, text, false)?;
        let mut loading = Loading { directory: scope.directory.to_path_buf(), ..Loading::default() };
        Ok(self.load(&file, None, Some(scope), &mut loading)?.0)
    }

    /// A new global, in no scope, whose value is the expression.
    pub fn expression(&mut self, scope: &Scope, name: &str, text: &str) -> Result<GlobalId> {
        let file = self.sources.add(name, text, false)?;
        let arenas = Arenas::default();
        let node = parse_expression(&file, &arenas.nodes)?;
        Ok(self.compile(&file, DEFAULT_MODULE_NAME, scope.clone(), &arenas, |lowerer| lowerer.anonymous("it", node))?.1)
    }

    /// The pure lambda terms of a `.lam` file: one, or one for each line that is not blank.
    pub fn lambda_terms(&mut self, path: &Path, each_line: bool) -> Result<Vec<LambdaTerm>> {
        lambda::read(&mut self.core, &self.sources.read(path)?, each_line)
    }

    /// A top-level definition of `Lsm.Base`, exported or not.
    pub fn base_global(&self, name: &str) -> Option<GlobalId> {
        self.base.as_ref()?.global(name)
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
        self.library.contains_key(library::UNSAFE)
    }

    /// An export of a library module, which is loaded if need be.
    pub fn library_global(&mut self, module: &str, name: &str) -> Option<GlobalId> {
        self.library_module(module).ok()?.entities.get(name)?.global()
    }

    fn library_module(&mut self, text: &str) -> Result<Rc<Namespace>> {
        self.import(Name { text, span: Span::default() }, true, &mut Loading::default())
    }

    /// The exports of a module, which is loaded if need be.
    fn import(&mut self, name: Name, library_only: bool, loading: &mut Loading) -> Result<Rc<Namespace>> {
        let relative = library::relative_path(name.text);
        let path = loading.directory.join(&relative);
        let is_library = library_only || !path.is_file();
        if let Some(exports) = (if is_library { &self.library } else { &loading.loaded }).get(name.text) {
            return Ok(exports.clone());
        }
        let key = (name.text.to_string(), is_library);
        if let Some(start) = loading.importers.iter().position(|importer| *importer == key) {
            let cycle: Vec<_> = loading.importers[start..].iter().chain([&key]).map(|(name, _)| &**name).collect();
            return Err(Diagnostic::at(name.span, format!("imports form a cycle: {}", cycle.join(" imports "))));
        }
        let file = if is_library {
            let text = library::source(name.text).ok_or_else(|| missing_module(name, &path))?;
            self.sources.add(&format!("<library>/{}", relative.display()), text, true)?
        } else {
            self.sources.read(&path)?
        };
        loading.importers.push(key);
        let (scope, exports) = super::with_stack(|| self.load(&file, Some(name.text), None, loading))?;
        loading.importers.pop();
        if is_library && name.text == library::BASE {
            self.base = Some(scope);
        }
        (if is_library { &mut self.library } else { &mut loading.loaded }).insert(name.text.into(), exports.clone());
        Ok(exports)
    }

    /// Loads a module, on top of `outer` if that is given. Gives its scope and its exports.
    fn load(
        &mut self,
        file: &SourceFile,
        imported_as: Option<&str>,
        outer: Option<&Scope>,
        loading: &mut Loading,
    ) -> Result<(Scope, Rc<Namespace>)> {
        let arenas = Arenas::default();
        let module = &*arenas.modules.alloc(parse_module(file, &arenas.nodes)?);
        let name = module.name.map(|name| name.text).or(imported_as).unwrap_or(DEFAULT_MODULE_NAME);
        let scope = self.open_imports(module, file.is_library, outer, loading)?;
        let (scope, defined) = self.compile(file, name, scope, &arenas, |lowerer| lowerer.declarations(module))?;
        let exports = module.exports.as_ref().map_or(Ok(defined), |items| scope.export(items).map(Rc::new))?;
        Ok((scope, exports))
    }

    /// The prelude is a layer of its own, so that other imports shadow it.
    fn open_imports(
        &mut self,
        module: &Module,
        is_library: bool,
        outer: Option<&Scope>,
        loading: &mut Loading,
    ) -> Result<Scope> {
        let (mut prelude, mut others) = (Vec::new(), Vec::new());
        for import in &module.imports {
            let opening = Opening::import(import, self.import(import.module, is_library, loading)?)?;
            (if import.module.text == library::PRELUDE { &mut prelude } else { &mut others }).push(opening);
        }
        if prelude.is_empty() && outer.is_none() && !module.pragmas.extensions.contains(&"NoImplicitPrelude") {
            let name = Name { text: library::PRELUDE, span: module.name.map(|name| name.span).unwrap_or_default() };
            prelude.push(Opening::whole(library::PRELUDE, self.import(name, true, loading)?));
        }
        let mut scope = outer.cloned().unwrap_or_else(|| Scope::new(self.builtins.clone()));
        scope.directory = loading.directory.as_path().into();
        scope.push(prelude);
        scope.push(others);
        Ok(scope)
    }

    /// Runs `lower`, and simplifies what it defines into the program.
    fn compile<'a, T>(
        &mut self,
        file: &SourceFile,
        name: &str,
        scope: Scope,
        arenas: &'a Arenas<'a>,
        lower: impl FnOnce(&mut Lowerer<'a, '_>) -> Result<T>,
    ) -> Result<(Scope, T)> {
        let target = Target { core: &mut self.core, constructors: &mut self.constructors, draft: &mut self.draft };
        let setting = Setting { name: name.into(), is_library: file.is_library, file, scope, base: self.base.as_ref() };
        let mut lowerer = Lowerer::new(target, arenas, setting);
        let outcome = lower(&mut lowerer);
        let (scope, lowered) = lowerer.finish();
        let result = outcome.map_err(|mut error| {
            let unknown = lowered.unknown_name.filter(|_| !file.is_library);
            error.notes.extend(unknown.and_then(|name| suggest_import(&name)));
            error
        })?;
        self.simplifier.define(&mut self.core, &mut self.draft, &lowered.definitions);
        self.core.rules.extend(lowered.rules);
        Ok((scope, result))
    }
}

/// Searches a program of its own, so that the user's gains no modules that nobody imported.
fn suggest_import(name: &str) -> Option<String> {
    let (name, mut scratch) = (split_qualifier(name).1, Program::new().ok()?);
    let mut modules = library::modules();
    modules.retain(|module| {
        !library::is_internal(module)
            && scratch.library_module(module).is_ok_and(|exports| exports.entities.contains_key(name))
    });
    (!modules.is_empty()).then(|| format!("`{name}` can be imported from {}", modules.join(" or ")))
}

fn missing_module(name: Name, path: &Path) -> Diagnostic {
    let error = Diagnostic::at(name.span, format!("unknown module `{}`", name.text))
        .with_note(format!("there is no file {}, and the library has no such module", path.display()));
    let mut modules = library::modules();
    modules.retain(|module| !library::is_internal(module));
    let listing = format!("the library has {}", modules.join(", "));
    match nearest(name.text, modules.iter().map(String::as_str)) {
        Some(near) => error.with_note(format!("did you mean `{near}`?")).with_note(listing),
        None => error.with_note(listing),
    }
}
