//! The standard streams, as a program shares them with the prompt and with Ctrl-C.

use std::io::{self, BufRead, BufReader, BufWriter, Read, Stdin, Stdout, Write};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, LazyLock, Mutex, MutexGuard, PoisonError};

fn output() -> MutexGuard<'static, BufWriter<Stdout>> {
    static OUTPUT: LazyLock<Mutex<BufWriter<Stdout>>> = LazyLock::new(|| Mutex::new(BufWriter::new(io::stdout())));
    OUTPUT.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Standard output, with a buffer that another thread can flush.
pub struct SharedOutput;

impl Write for SharedOutput {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        output().write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        output().flush()
    }
}

/// Writes out all that has been printed, and lets nothing be added before the end.
pub fn flush_and_then(end: fn() -> !) -> ! {
    let mut output = output();
    let _ = output.flush();
    end()
}

/// Reads this large bypass the buffer of `Stdin`, so this one knows whether a read would wait.
pub fn input() -> MutexGuard<'static, BufReader<Stdin>> {
    static INPUT: LazyLock<Mutex<BufReader<Stdin>>> =
        LazyLock::new(|| Mutex::new(BufReader::with_capacity(64 << 10, io::stdin())));
    INPUT.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Standard input for the program.
pub struct SharedInput {
    /// Makes a wait fail.
    pub interrupt: Arc<AtomicBool>,
    /// Whether to give a line at a time, so as not to take lines meant for the prompt.
    pub is_by_line: bool,
}

impl Read for SharedInput {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let mut input = input();
        while input.buffer().is_empty() && is_silent(input.get_ref()) {
            if self.interrupt.load(Ordering::Relaxed) {
                return Err(io::Error::other("interrupted"));
            }
        }
        let ends_piece = |&byte: &u8| self.is_by_line && byte == b'\n';
        let mut piece = input.fill_buf()?.split_inclusive(ends_piece).next().unwrap_or_default();
        let length = piece.read(buffer)?;
        input.consume(length);
        Ok(length)
    }
}

/// Whether a moment passes with nothing to read.
#[cfg(unix)]
fn is_silent(input: &Stdin) -> bool {
    use nix::poll::{PollFd, PollFlags, poll};
    use std::os::fd::AsFd;
    const MILLISECONDS: u16 = 50;
    matches!(poll(&mut [PollFd::new(input.as_fd(), PollFlags::POLLIN)], MILLISECONDS), Ok(0) | Err(nix::Error::EINTR))
}

#[cfg(not(unix))]
fn is_silent(_: &Stdin) -> bool {
    false
}
