//! Keys from the terminal on standard input, as they are pressed.

mod names;
#[cfg(unix)]
mod terminal;

#[cfg(not(unix))]
mod terminal {
    use std::io;

    pub fn acquire() -> io::Result<()> {
        Err(io::Error::other("that takes a Unix terminal; give the keys with --keys"))
    }

    pub fn release() {}

    pub fn read_waiting(_: &mut [u8]) -> io::Result<usize> {
        Ok(0)
    }
}

pub use names::{NAMED_KEYS, is_key};
use std::io;
pub use terminal::release;

/// While this lives, the terminal neither echoes nor waits for a line.
pub struct Keyboard {
    /// The first bytes of a key whose rest may be on its way.
    unfinished: Vec<u8>,
}

impl Keyboard {
    pub fn open() -> io::Result<Keyboard> {
        terminal::acquire().map(|()| Keyboard { unfinished: Vec::new() })
    }

    /// The names of the keys since the last call. It does not wait.
    pub fn pressed(&mut self) -> io::Result<Vec<String>> {
        let mut buffer = [0; 1024];
        let length = terminal::read_waiting(&mut buffer)?;
        self.unfinished.extend(&buffer[..length]);
        Ok(names::take_keys(&mut self.unfinished, length == 0))
    }
}

impl Drop for Keyboard {
    fn drop(&mut self) {
        release();
    }
}
