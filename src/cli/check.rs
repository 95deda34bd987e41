//! `lsm check`

use clap::Args;
use lsm::{Error, Options, Session};
use std::path::PathBuf;

const EXAMPLES: &str = "Examples:
  lsm check Main.hs
  lsm check -i modules program.lz";

/// Report a program's errors, and run nothing
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Check {
    /// The program; only Haskell has its types checked
    file: PathBuf,
    /// Look for modules in this folder too; may be repeated
    #[arg(short = 'i', long = "import-dir", value_name = "DIR")]
    module_folders: Vec<PathBuf>,
}

impl Check {
    pub fn run(self) -> Result<(), Error> {
        let mut options = Options::default();
        options.module_folders = self.module_folders;
        Session::load(self.file, options).map(drop)
    }
}
