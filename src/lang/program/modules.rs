//! Finds modules, and loads each after those that it imports.

use super::{DEFAULT_MODULE_NAME, Program};
use crate::lang::core::Span;
use crate::lang::library;
use crate::lang::lower::Arenas;
use crate::lang::names::scope::{Namespace, Opening, Scope};
use crate::lang::source::{Diagnostic, Dialect, Result, SourceFile};
use crate::lang::syntax::ast::{Module, Name};
use crate::lang::syntax::parse_module;
use crate::lang::types::Home;
use crate::lang::wording::nearest;
use hashbrown::HashMap;
use std::path::{Path, PathBuf};
use std::rc::Rc;

/// The starts of the names of modules that need what lsm does not have.
const REFUSED: [(&str, &str); 9] = [
    ("Control.Concurrent", "threads are"),
    ("Control.Parallel", "threads are"),
    ("Control.Monad.STM", "threads are"),
    ("Data.Data", "generics are"),
    ("Foreign", "the FFI is"),
    ("GHC.Generics", "generics are"),
    ("GHC.Prim", "`MagicHash` is"),
    ("GHC.TypeLits", "`DataKinds` is"),
    ("Language.Haskell.TH", "Template Haskell is"),
];

/// The state of one request to load something.
#[derive(Default)]
pub struct Loading {
    /// Where the user's modules are. Empty for the current directory.
    directory: PathBuf,
    /// The exports of the user's modules, which each request reads afresh.
    loaded: HashMap<PathBuf, Rc<Namespace>>,
    /// Where each module was found that the user's have imported.
    places: HashMap<(String, Dialect), Place>,
    /// The modules being loaded, outermost first.
    importers: Vec<(String, Place)>,
}

impl From<&Path> for Loading {
    fn from(directory: &Path) -> Loading {
        Loading { directory: directory.into(), ..Loading::default() }
    }
}

#[derive(Clone, PartialEq)]
enum Place {
    File(PathBuf),
    Library(Dialect),
}

impl Program {
    /// Loads what the user has asked for, on top of `outer` if that is given.
    pub(super) fn load_root(
        &mut self,
        file: &SourceFile,
        outer: Option<&Scope>,
        mut loading: Loading,
    ) -> Result<Scope> {
        let loaded = self.load(file, None, outer, &mut loading);
        loaded.map(|(home, _)| home.scope.clone()).map_err(|error| with_imports_suggested(error, file.dialect))
    }

    pub(super) fn library_module(&mut self, text: &str, dialect: Dialect) -> Result<Rc<Namespace>> {
        self.import(Name { text, span: Span::default() }, Place::Library(dialect), &mut Loading::default())
    }

    /// Loads what checking a user's text needs.
    pub(super) fn prepare_for(&mut self, dialect: Dialect) -> Result<()> {
        if dialect == Dialect::Typed { self.library_module(library::BUILTIN, dialect).map(drop) } else { Ok(()) }
    }

    /// The user's own file in the importer's dialect comes first, then the library, and then a file in the other.
    fn find<'n>(&self, name: Name<'n>, importer: &SourceFile, loading: &mut Loading) -> Result<(Name<'n>, Place)> {
        if importer.is_library {
            return Ok(match name.text.strip_prefix(library::UNTYPED).and_then(|rest| rest.strip_prefix('.')) {
                Some(text) => (Name { text, ..name }, Place::Library(Dialect::Untyped)),
                None => (name, Place::Library(importer.dialect)),
            });
        }
        if let Some(place) = loading.places.get(&(name.text.to_string(), importer.dialect)) {
            return Ok((name, place.clone()));
        }
        let paths = |endings: &'static [&str]| {
            let folders = [&loading.directory].into_iter().chain(&self.module_folders);
            folders.flat_map(move |folder| {
                endings.iter().map(move |ending| folder.join(format!("{}.{ending}", name.text.replace('.', "/"))))
            })
        };
        let (own, other): (&[&str], &[&str]) =
            if importer.is_typed() { (&["hs", "lhs"], &["lz"]) } else { (&["lz"], &["hs", "lhs"]) };
        let place = match (paths(own).find(|path| path.is_file()), library::source(name.text, importer.dialect)) {
            (Some(path), _) => Place::File(path),
            (_, Some(_)) => Place::Library(importer.dialect),
            _ => match paths(other).find(|path| path.is_file()) {
                Some(path) if !importer.is_typed() => Place::File(path),
                Some(path) => {
                    return Err(Diagnostic::at(
                        name.span,
                        format!("Haskell cannot import {}, which has no types", path.display()),
                    ));
                }
                None => return Err(missing_module(name, &paths(own).next().unwrap_or_default(), importer.dialect)),
            },
        };
        loading.places.insert((name.text.to_string(), importer.dialect), place.clone());
        Ok((name, place))
    }

    /// The exports of a module, which is loaded if need be.
    fn import(&mut self, name: Name, place: Place, loading: &mut Loading) -> Result<Rc<Namespace>> {
        let known = match &place {
            Place::File(path) => loading.loaded.get(path),
            Place::Library(dialect) => self.library.get(&(name.text.to_string(), *dialect)),
        };
        if let Some(exports) = known {
            return Ok(exports.clone());
        }
        let key = (name.text.to_string(), place.clone());
        if let Some(start) = loading.importers.iter().position(|importer| *importer == key) {
            let cycle: Vec<_> = loading.importers[start..].iter().chain([&key]).map(|(name, _)| &**name).collect();
            return Err(Diagnostic::at(name.span, format!("imports form a cycle: {}", cycle.join(" imports "))));
        }
        let file = match &place {
            Place::File(path) => self.sources.read(path)?,
            &Place::Library(dialect) => {
                let (path, text) =
                    library::source(name.text, dialect).ok_or_else(|| missing_module(name, Path::new(""), dialect))?;
                self.sources.add(&format!("<library>/{path}"), &text, true, dialect)?
            }
        };
        loading.importers.push(key);
        let (home, exports) = crate::lang::with_stack(|| self.load(&file, Some(name.text), None, loading))?;
        loading.importers.pop();
        match (&place, name.text) {
            (Place::Library(Dialect::Untyped), library::BASE) => self.base = Some(home.scope.clone()),
            (Place::Library(_), library::BUILTIN) => self.types.builtin = Some(home),
            (Place::Library(_), library::UNSAFE) => {
                (self.has_hidden_effects, self.strictness.is_order_visible) = (true, true)
            }
            _ => {}
        }
        match place {
            Place::File(path) => loading.loaded.insert(path, exports.clone()),
            Place::Library(dialect) => self.library.insert((name.text.into(), dialect), exports.clone()),
        };
        Ok(exports)
    }

    /// Loads a module, on top of `outer` if that is given. Gives it and its exports.
    fn load(
        &mut self,
        file: &SourceFile,
        imported_as: Option<&str>,
        outer: Option<&Scope>,
        loading: &mut Loading,
    ) -> Result<(Rc<Home>, Rc<Namespace>)> {
        let (home, arenas) = (std::cell::OnceCell::new(), Arenas::default());
        let module = &*arenas.modules.alloc(parse_module(file, &arenas.trees)?);
        let name = module.name.map(|name| name.text).or(imported_as).unwrap_or(DEFAULT_MODULE_NAME);
        if !file.is_library {
            self.prepare_for(file.dialect)?;
        }
        let scope = self.open_imports(module, file, outer, loading)?;
        let (made, declared) = self.declare(module, name, file, scope, &arenas)?;
        let home = home.get_or_init(|| Rc::new(made));
        self.define(module, &declared, home, outer.is_some(), &arenas)?;
        let exports =
            module.exports.as_ref().map_or(Ok(home.own.clone()), |items| home.scope.export(items).map(Rc::new))?;
        Ok((home.clone(), exports))
    }

    /// The prelude is a layer of its own, so that other imports shadow it.
    fn open_imports(
        &mut self,
        module: &Module,
        file: &SourceFile,
        outer: Option<&Scope>,
        loading: &mut Loading,
    ) -> Result<Scope> {
        let (mut prelude, mut others) = (Vec::new(), Vec::new());
        for import in &module.imports {
            let (name, place) = self.find(import.module, file, loading)?;
            let opening = Opening::import(import, self.import(name, place, loading)?, file.dialect)?;
            (if import.module.text == library::PRELUDE { &mut prelude } else { &mut others }).push(opening);
        }
        if prelude.is_empty() && outer.is_none() && !module.pragmas.extensions.contains(&"NoImplicitPrelude") {
            let name = Name { text: library::PRELUDE, span: module.name.map(|name| name.span).unwrap_or_default() };
            prelude.push(Opening::whole(library::PRELUDE, self.import(name, Place::Library(file.dialect), loading)?));
        }
        let mut scope = outer.cloned().unwrap_or_else(|| Scope::new(self.builtins.clone(), file.dialect));
        (scope.directory, scope.extensions) =
            (loading.directory.as_path().into(), scope.extensions.with(&module.pragmas));
        scope.push(prelude);
        scope.push(others);
        Ok(scope)
    }
}

fn public_modules(dialect: Dialect) -> Vec<String> {
    library::modules(dialect).into_iter().filter(|module| !library::is_internal(module)).collect()
}

/// Searches a program of its own, so that the user's gains no modules that nobody imported.
pub fn with_imports_suggested(mut error: Diagnostic, dialect: Dialect) -> Diagnostic {
    let mut scratch = None;
    let mut suggest = |error: &mut Diagnostic| {
        let (name, mut modules) = (error.missing.take()?, public_modules(dialect));
        let scratch = scratch.get_or_insert_with(Program::new).as_mut().ok()?;
        let has = |exports: Rc<Namespace>| {
            exports.entities.contains_key(&*name) || dialect == Dialect::Typed && exports.types.contains_key(&*name)
        };
        modules.retain(|module| scratch.library_module(module, dialect).is_ok_and(has));
        modules.sort_by_key(|module| !library::INTERACTIVE.contains(&module.as_str()));
        (!modules.is_empty())
            .then(|| error.notes.push(format!("`{name}` can be imported from {}", modules.join(" or "))))
    };
    suggest(&mut error);
    error.others.iter_mut().for_each(|other| _ = suggest(other));
    error
}

fn missing_module(name: Name, path: &Path, dialect: Dialect) -> Diagnostic {
    if let Some((_, subject)) = REFUSED.iter().find(|(start, _)| name.text.starts_with(start)) {
        return Diagnostic::at(name.span, format!("{subject} not supported, so there is no module `{}`", name.text));
    }
    let error = Diagnostic::at(name.span, format!("unknown module `{}`", name.text));
    if library::source(name.text, Dialect::Typed).is_some() {
        return error.with_note("it needs type classes: to make this program Haskell, give its name the ending .hs");
    }
    let (all, root) = (public_modules(dialect), name.text.split('.').next());
    let near = nearest(name.text, all.iter().map(String::as_str)).map(|near| format!("did you mean `{near}`?"));
    let kin =
        Vec::from_iter(all.iter().filter(|it| it.split('.').next() == root && it.split('.').count() < 3).cloned());
    error
        .with_note(format!("there is no file {}, and the library has no such module", path.display()))
        .with_notes(near)
        .with_notes((!kin.is_empty()).then(|| format!("the library has {}", kin.join(", "))))
}
