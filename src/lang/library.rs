//! The library modules, which are part of the binary.
//!
//! Those of `common` are written once, and read in whichever dialect imports them. Read untyped, `compare` and `>>=`
//! are the structural functions of the untyped Prelude, and instances are passed over.

use super::source::Dialect;
use include_dir::{Dir, DirEntry, File, include_dir};
use std::borrow::Cow;

static LIBRARY: Dir = include_dir!("$CARGO_MANIFEST_DIR/library");

pub const PRELUDE: &str = "Prelude";
/// The module that untyped syntax is lowered to, and that the machine looks names up in.
pub const BASE: &str = "Lsm.Base";
/// The typed module that has in scope all that the type checker and derived instances refer to.
pub const BUILTIN: &str = "Lsm.Builtin";
/// The module of the functions on lists.
pub const LIST: &str = "Lsm.List";
/// The module that runs actions.
pub const IO: &str = "Lsm.IO";
/// The module of the loops over any monad.
pub const MONAD: &str = "Lsm.Monad";
/// The module that lets pure code have effects.
pub const UNSAFE: &str = "System.IO.Unsafe";
/// A typed module of the library imports `Untyped.M` for the untyped `M`, whose names then have every type. A
/// signature with no definition is the type of the function that is in scope under this qualifier.
pub const UNTYPED: &str = "Untyped";
/// What interactive input sees besides the prelude.
pub const INTERACTIVE: [&str; 6] = ["Data.List", "Data.Char", "Data.Maybe", "Data.Function", "Control.Monad", "Lsm"];

/// The folders of a dialect's modules, each with the ending of their names.
fn folders(dialect: Dialect) -> [(&'static str, &'static str); 2] {
    [if dialect == Dialect::Typed { ("typed", "hs") } else { ("untyped", "lz") }, ("common", "hs")]
}

/// A monad transformer's strict module is its lazy one, without the `~` on its pairs.
fn strict_twin(module: &str) -> Option<String> {
    module.strip_suffix(".Lazy").filter(|_| module.starts_with("Control.Monad.")).map(|stem| format!("{stem}.Strict"))
}

/// `Dir::get_file` would search every folder.
fn find(path: &str) -> Option<&'static File<'static>> {
    let mut entry = None;
    for end in path.match_indices('/').map(|it| it.0).chain([path.len()]) {
        let folder = entry.map_or(Some(&LIBRARY), DirEntry::as_dir)?;
        entry = Some(folder.entries().iter().find(|it| it.path().as_os_str() == &path[..end])?);
    }
    entry?.as_file()
}

/// The path and the text of a module.
pub fn source(module: &str, dialect: Dialect) -> Option<(String, Cow<'static, str>)> {
    let file = |module: &str| {
        folders(dialect).into_iter().find_map(|(folder, ending)| {
            let path = format!("{}.{ending}", module.replace('.', "/"));
            find(&format!("{folder}/{path}"))?.contents_utf8().map(|text| (path, text))
        })
    };
    file(module).map(|(path, text)| (path, text.into())).or_else(|| {
        let lazy = module.replace(".Strict", ".Lazy");
        let (path, text) = strict_twin(&lazy).and_then(|_| file(&lazy))?;
        Some((path, text.replace("~(", "(").replace(".Lazy", ".Strict").into()))
    })
}

/// The names of all modules of a dialect, sorted.
pub fn modules(dialect: Dialect) -> Vec<String> {
    let (mut names, mut directories) =
        (Vec::new(), Vec::from_iter(folders(dialect).into_iter().filter_map(|it| LIBRARY.get_dir(it.0))));
    while let Some(directory) = directories.pop() {
        directories.extend(directory.dirs());
        let stems =
            directory.files().filter_map(|file| Some(file.path().to_str()?.split_once('/')?.1.split_once('.')?.0));
        names.extend(stems.map(|stem| stem.replace('/', ".")));
    }
    names.extend(Vec::from_iter(names.iter().filter_map(|name| strict_twin(name))));
    names.sort();
    names.dedup();
    names
}

/// Whether the module is for the library's own use.
pub fn is_internal(module: &str) -> bool {
    module.starts_with("Lsm.")
}
