//! Keys from a file, in which each line is a time in seconds and the keys that are pressed then.

use crate::cli::keyboard::{NAMED_KEYS, is_key};
use lsm::Error;
use std::fs::File;
use std::io::Read;
use std::path::Path;

/// Stops a file that has no end.
const MAX_BYTES: u64 = 16 << 20;

pub struct KeyFile {
    /// The keys to come, in order, each with its time.
    presses: std::iter::Peekable<std::vec::IntoIter<(f64, String)>>,
}

impl KeyFile {
    pub fn read(path: &Path) -> Result<KeyFile, Error> {
        let unreadable = |why: String| Error::Source(format!("error: cannot read {}: {why}", path.display()));
        let mut text = String::new();
        let read = File::open(path).and_then(|file| file.take(MAX_BYTES + 1).read_to_string(&mut text));
        if read.map_err(|why| unreadable(why.to_string()))? as u64 > MAX_BYTES {
            return Err(unreadable(format!("it is longer than {} MiB", MAX_BYTES >> 20)));
        }
        let mut presses = Vec::new();
        for (line, number) in text.trim_start_matches('\u{feff}').lines().zip(1..) {
            let mistake = |why| Error::Source(format!("error: {}:{number}: {why}", path.display()));
            presses.extend(parse_line(line).map_err(mistake)?);
        }
        presses.sort_by(|(a, _), (b, _)| a.total_cmp(b));
        Ok(KeyFile { presses: presses.into_iter().peekable() })
    }

    /// Takes the keys that have been pressed by this time.
    pub fn due(&mut self, time: f64) -> impl Iterator<Item = String> {
        std::iter::from_fn(move || self.presses.next_if(|&(at, _)| at <= time).map(|(_, key)| key))
    }
}

fn parse_line(line: &str) -> Result<Vec<(f64, String)>, String> {
    let mut words = line.split_whitespace().take_while(|word| !word.starts_with("--"));
    let Some(first) = words.next() else { return Ok(Vec::new()) };
    let time = first.parse().ok().filter(|time| (0.0..f64::INFINITY).contains(time));
    let time = time.ok_or_else(|| format!("expected a time in seconds, found {first:?}"))?;
    let press = |key: &str| match is_key(key) {
        true => Ok((time, key.into())),
        false => Err(format!("{key:?} is not a key: expected one character, or one of {}", NAMED_KEYS.join(", "))),
    };
    words.map(press).collect()
}
