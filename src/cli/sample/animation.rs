//! Frames as pictures in text, each at its time.

use lsm::{Error, Part};
use std::io::{self, IsTerminal, Write};
use std::time::{Duration, Instant};

const HOME: &str = "\x1b[H";
const CLEAR_LINE: &str = "\x1b[K";
const CLEAR_BELOW: &str = "\x1b[J";
/// After a longer stall, as under Ctrl-Z, the animation goes on from where it was and does not race to catch up.
const MAX_LAG: Duration = Duration::from_millis(250);

pub struct Animation {
    start: Option<Instant>,
    /// Otherwise the pictures follow each other, with no escape codes.
    redraws: bool,
}

impl Animation {
    pub fn new() -> Animation {
        Animation { start: None, redraws: io::stdout().is_terminal() }
    }

    pub fn draw(&mut self, time: f64, parts: &[Part]) -> Result<(), Error> {
        let [Part::Text(picture)] = parts else {
            return Err(Error::Runtime("error: --animate needs a behavior whose values are strings".into()));
        };
        // Drawing over the last picture, and clearing only what is left of it, does not flicker.
        let [before, line_end, after] = if self.redraws { [HOME, CLEAR_LINE, CLEAR_BELOW] } else { [""; 3] };
        let lines: String = picture.lines().flat_map(|line| [line, line_end, "\n"]).collect();
        let due = Duration::try_from_secs_f64(time).unwrap_or(Duration::MAX);
        let start = self.start.get_or_insert_with(Instant::now);
        *start += start.elapsed().saturating_sub(due).saturating_sub(MAX_LAG);
        std::thread::sleep(due.saturating_sub(start.elapsed()));
        let mut output = io::stdout().lock();
        output
            .write_all([before, &lines, after].concat().as_bytes())
            .and_then(|()| output.flush())
            .map_err(Error::Output)
    }
}
