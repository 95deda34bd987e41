//! `lsm normalize`

use super::machine::MachineFlags;
use clap::Args;
use lsm::{Error, Session};
use std::io::{self, Write};
use std::path::PathBuf;

const EXAMPLES: &str = "Examples:
  lsm normalize church.lam
  lsm normalize --each-line --max-steps 1000000 terms.lam";

/// Print the beta normal form of a pure lambda term
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Normalize {
    /// A term, such as `let id = \x.x in id id`
    file: PathBuf,
    /// Read a term from each line that has one
    #[arg(long)]
    each_line: bool,
    #[command(flatten)]
    machine: MachineFlags,
}

impl Normalize {
    pub fn run(self) -> Result<(), Error> {
        let mut session = Session::new(self.machine.options())?;
        let mut forms = session.normalize(&self.file, self.each_line)?;
        forms.try_for_each(|form| writeln!(io::stdout(), "{}", form?).map_err(Error::Output))
    }
}
