//! Frames as CSV on standard output.

use lsm::Part;
use std::io::{self, Stdout};
use std::time::{Duration, Instant};

/// Rows wait in the buffer no longer than this, or than one frame takes.
const PATIENCE: Duration = Duration::from_millis(50);
/// A spreadsheet runs a cell that starts with one of these as a formula.
const FORMULA_STARTS: [char; 6] = ['=', '+', '-', '@', '\t', '\r'];

pub struct Table {
    writer: csv::Writer<Stdout>,
    /// Absent until the header is written.
    flushed: Option<Instant>,
}

impl Table {
    pub fn new() -> Table {
        Table { writer: csv::Writer::from_writer(io::stdout()), flushed: None }
    }

    pub fn add(&mut self, time: f64, parts: &[Part]) -> io::Result<()> {
        if self.flushed.is_none() {
            self.row("time".into(), super::column_names(parts.len()))?;
        }
        self.row(format!("{time:?}"), parts.iter().map(cell))?;
        if self.flushed.is_none_or(|last| last.elapsed() > PATIENCE) {
            self.writer.flush()?;
            self.flushed = Some(Instant::now());
        }
        Ok(())
    }

    fn row(&mut self, first: String, rest: impl IntoIterator<Item = String>) -> io::Result<()> {
        self.writer.write_record([first].into_iter().chain(rest)).map_err(|error| match error.kind() {
            csv::ErrorKind::Io(why) => io::Error::new(why.kind(), error),
            _ => error.into(),
        })
    }

    pub fn finish(mut self) -> io::Result<()> {
        self.writer.flush()
    }
}

fn cell(part: &Part) -> String {
    match part {
        Part::Integer(value) => value.to_string(),
        Part::Double(value) => format!("{value:?}"),
        Part::Text(text) | Part::Shown(text) if text.starts_with(FORMULA_STARTS) => format!("'{text}"),
        Part::Text(text) | Part::Shown(text) => text.clone(),
    }
}
