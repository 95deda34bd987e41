//! Tests of the front end alone. What programs mean is tested by running them, in `tests/programs`.

mod errors;
mod library;
mod lowering;
mod outline;
mod size;

use super::Program;
use outline::outline;

/// The outline of `f` in a module, once every definition has been checked to be well formed.
fn core_of(source: &str) -> String {
    let mut program = Program::new().unwrap();
    let scope = program.load_source("test.lz", source).unwrap_or_else(|it| panic!("{}", program.sources.render(&it)));
    let mut outlines: Vec<_> = program.core.globals.iter().map(|it| outline(&program.core, it.body)).collect();
    outlines.swap_remove(scope.global("f").unwrap().index())
}

fn error_of(source: &str) -> String {
    let mut program = Program::new().unwrap();
    let error = program.load_source("test.lz", source).err().unwrap_or_else(|| panic!("no error in:\n{source}"));
    program.sources.render(&error)
}

/// A directory of files that lasts as long as this value.
fn directory(files: &[(&str, &[u8])]) -> tempfile::TempDir {
    let directory = tempfile::tempdir().unwrap();
    files.iter().for_each(|(name, bytes)| std::fs::write(directory.path().join(name), bytes).unwrap());
    directory
}
