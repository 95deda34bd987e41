use std::{fmt, io};

/// Why a program did not load, or did not run to its end. Each text is ready to print, source line included.
#[derive(Debug)]
#[non_exhaustive]
pub enum Error {
    /// The source cannot be read or parsed, or names something unknown.
    Source(String),
    /// The program failed as it ran.
    Runtime(String),
    /// The program passed a limit of its [`Options`](crate::Options).
    Limit(String),
    /// The [interrupt flag](crate::Session::interrupt_flag) was set.
    Interrupted,
    /// The program asked to exit with this status.
    Exit(i32),
    /// The program's output could not be written.
    Output(io::Error),
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Error::Source(text) | Error::Runtime(text) | Error::Limit(text) => f.write_str(text.trim_end()),
            Error::Interrupted => f.write_str("interrupted"),
            Error::Exit(status) => write!(f, "the program exited with status {status}"),
            Error::Output(why) => write!(f, "error: cannot write the output: {why}"),
        }
    }
}

impl std::error::Error for Error {}
