//! A file that a flag names, which is written at the end of a run and until then stays as it was.

use lsm::Error;
use std::fmt::Display;
use std::fs::{self, File};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

pub struct ReportFile {
    path: PathBuf,
    /// Kept open, since the reader of a named pipe would take its closing for the end.
    existing: Option<File>,
}

impl ReportFile {
    /// Fails now if the path cannot be written.
    pub fn open(path: &Path) -> Result<ReportFile, Error> {
        let existing = match File::options().write(true).open(path) {
            Err(why) if why.kind() == ErrorKind::NotFound => {
                File::create(path).and_then(|_| fs::remove_file(fs::canonicalize(path)?)).map(|()| None)
            }
            opened => opened.map(Some),
        };
        Ok(ReportFile { path: path.into(), existing: existing.map_err(|why| unwritable(path, why))? })
    }

    pub fn write(&self, text: &str) -> Result<(), Error> {
        let written = match &self.existing {
            Some(file) if file.metadata().is_ok_and(|found| !found.is_file()) => { file }.write_all(text.as_bytes()),
            _ => fs::write(&self.path, text),
        };
        written.map_err(|why| self.failure(why))
    }

    pub fn failure(&self, why: impl Display) -> Error {
        unwritable(&self.path, why)
    }
}

fn unwritable(path: &Path, why: impl Display) -> Error {
    Error::Output(io::Error::other(format!("{}: {why}", path.display())))
}
