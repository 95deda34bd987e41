//! The typed library is checked only as far as a program reaches it, so here all of it is.

use crate::lang::Program;

#[test]
fn the_whole_typed_library_checks() {
    let mut program = Program::new().unwrap();
    program.check_library().unwrap_or_else(|error| panic!("{}", program.sources.render(&error)));
}
