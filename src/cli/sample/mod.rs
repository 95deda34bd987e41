//! `lsm sample`

mod animation;
mod key_file;
mod plot;
mod table;

use super::keyboard::Keyboard;
use super::machine::MachineFlags;
use animation::Animation;
use clap::Args;
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use key_file::KeyFile;
use lsm::{Error, Session};
use plot::Plot;
use std::io::{self, ErrorKind, IsTerminal};
use std::path::PathBuf;
use table::Table;

const EXAMPLES: &str = "Examples:
  lsm sample programs/frp/spring.lz --dt 0.02 --frames 500 > spring.csv
  lsm sample programs/frp/ball.lz --dt 0.01 --frames 1000 --svg ball.svg
  lsm sample programs/frp/pong.lz --frames 900 --animate
  lsm sample programs/frp/invaders.lz --animate";

const DEFAULT_FRAMES: u64 = 300;

/// Age a behavior frame by frame, and write its values as CSV
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Sample {
    /// The program
    file: PathBuf,
    /// The behavior: a function of `Time`
    #[arg(default_value = "main")]
    name: String,
    /// The time between frames
    #[arg(long, value_name = "SECONDS", default_value = "0.033", value_parser = parse_dt, allow_negative_numbers = true)]
    dt: f64,
    /// How many frames to take, the first at time zero [default: 300, or no end at the keyboard]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(1..))]
    frames: Option<u64>,
    /// Plot the numeric columns against time; the CSV is then written only if it is redirected
    #[arg(long, value_name = "OUT")]
    svg: Option<PathBuf>,
    /// Redraw a behavior of strings in real time, in place of the CSV
    #[arg(long, conflicts_with = "svg")]
    animate: bool,
    /// Take an interactive behavior's keys from lines such as `1.5 left space`, not from the keyboard
    #[arg(long, value_name = "FILE")]
    keys: Option<PathBuf>,
    #[command(flatten)]
    machine: MachineFlags,
}

fn parse_dt(text: &str) -> Result<f64, &'static str> {
    text.parse().ok().filter(|dt| (1e-12..=1e12).contains(dt)).ok_or("expected seconds, from 1e-12 to 1e12")
}

/// The names of the columns after `time`.
fn column_names(count: usize) -> Vec<String> {
    if count == 1 { vec!["value".into()] } else { (1..=count).map(|number| format!("value{number}")).collect() }
}

impl Sample {
    pub fn run(self) -> Result<(), Error> {
        let mut session = Session::load(&self.file, self.machine.options())?;
        let mut sampler = session.sampler(&self.name, self.dt)?;
        if !self.animate {
            // The rows so far are then written out, as after any failure.
            super::interrupt::divert_once(session.interrupt_flag());
        }
        if self.keys.is_some() && !sampler.is_interactive() {
            let message = format!("error: --keys needs an `Interactive` behavior, and `{}` is not one", self.name);
            return Err(Error::Runtime(message));
        }
        let mut key_file = self.keys.as_deref().map(KeyFile::read).transpose()?;
        let is_played = self.animate && sampler.is_interactive() && key_file.is_none() && io::stdin().is_terminal();
        let mut keyboard = is_played.then(Keyboard::open).transpose().map_err(unreadable_keyboard)?;
        let count = self.frames.unwrap_or(if is_played { u64::MAX } else { DEFAULT_FRAMES });
        let mut frames = (0..count).map(|frame| {
            let time = self.time(frame);
            if let Some(file) = &mut key_file {
                file.due(time).for_each(|key| sampler.press(&key));
            }
            if let Some(keyboard) = &mut keyboard {
                keyboard.pressed().map_err(unreadable_keyboard)?.iter().for_each(|key| sampler.press(key));
            }
            Ok((time, sampler.next_frame(&mut session)?))
        });
        if self.animate {
            let mut animation = Animation::new();
            return frames.try_for_each(|frame| frame.and_then(|(time, parts)| animation.draw(time, &parts)));
        }
        let on_terminal = io::stdout().is_terminal();
        let progress = if on_terminal && self.svg.is_none() { ProgressBar::hidden() } else { progress_bar(count) };
        let mut table = (!on_terminal || self.svg.is_none()).then(Table::new);
        let mut plot = None;
        for frame in frames {
            let (time, parts) = frame?;
            if let (Some(path), None) = (&self.svg, &plot) {
                plot = Some(Plot::create(path, &parts)?);
            }
            plot.iter_mut().for_each(|plot| plot.add(time, &parts));
            match table.as_mut().map_or(Ok(()), |table| table.add(time, &parts)) {
                // The plot is wanted even if nothing reads the rest of the table.
                Err(why) if why.kind() == ErrorKind::BrokenPipe && plot.is_some() => table = None,
                written => written.map_err(Error::Output)?,
            }
            progress.inc(1);
        }
        let title = format!("{}: {}", self.file.file_name().unwrap_or_default().display(), self.name);
        plot.map_or(Ok(()), |plot| plot.finish(&title))?;
        table.map_or(Ok(()), Table::finish).map_err(Error::Output)
    }

    /// Rounded to 15 digits, so that three steps of 0.1 make 0.3.
    fn time(&self, frame: u64) -> f64 {
        let time = frame as f64 * self.dt;
        format!("{time:.14e}").parse().unwrap_or(time)
    }
}

fn unreadable_keyboard(why: io::Error) -> Error {
    Error::Runtime(format!("error: cannot read the keyboard: {why}"))
}

/// Draws only if standard error is a terminal.
fn progress_bar(frames: u64) -> ProgressBar {
    let style = ProgressStyle::with_template("{wide_bar} {human_pos}/{human_len} frames, {eta} left");
    ProgressBar::new(frames).with_style(style.expect("a valid template")).with_finish(ProgressFinish::AndClear)
}
