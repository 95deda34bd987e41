//! The library is checked and lowered only as far as a program reaches it, so here all of it is.

use super::outline;
use crate::lang::Program;

#[test]
fn the_whole_library_loads_and_is_well_formed() {
    let mut program = Program::new().unwrap();
    program.check_library().unwrap_or_else(|error| panic!("{}", program.sources.render(&error)));
    program.core.globals.iter().for_each(|global| _ = outline(&program.core, global.body));
}
