//! The library modules, which are part of the binary.

use include_dir::{Dir, include_dir};
use std::path::PathBuf;

static LIBRARY: Dir = include_dir!("$CARGO_MANIFEST_DIR/library");

pub const PRELUDE: &str = "Prelude";
/// The module that syntax is lowered to, and that the machine looks names up in.
pub const BASE: &str = "Lsm.Base";
/// The module that runs actions.
pub const IO: &str = "Lsm.IO";
/// The module of the loops over any monad.
pub const MONAD: &str = "Lsm.Monad";
/// The module that lets pure code have effects.
pub const UNSAFE: &str = "System.IO.Unsafe";
/// What interactive input sees besides the prelude.
pub const INTERACTIVE: [&str; 6] = ["Data.List", "Data.Char", "Data.Maybe", "Data.Function", "Control.Monad", "Lsm"];

/// `Foo/Bar.lz` for `Foo.Bar`.
pub fn relative_path(module: &str) -> PathBuf {
    format!("{}.lz", module.replace('.', "/")).into()
}

pub fn source(module: &str) -> Option<&'static str> {
    LIBRARY.get_file(relative_path(module))?.contents_utf8()
}

/// The names of all modules, sorted.
pub fn modules() -> Vec<String> {
    let (mut names, mut directories) = (Vec::new(), vec![&LIBRARY]);
    while let Some(directory) = directories.pop() {
        directories.extend(directory.dirs());
        let stems = directory.files().filter_map(|file| file.path().to_str()?.strip_suffix(".lz"));
        names.extend(stems.map(|stem| stem.replace('/', ".")));
    }
    names.sort();
    names
}

/// Whether the module is for the library's own use.
pub fn is_internal(module: &str) -> bool {
    module.starts_with("Lsm.")
}
