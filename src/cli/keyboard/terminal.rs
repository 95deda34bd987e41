//! The terminal's mode, which is put back however the process ends or stops. Ctrl-C and its kin remain signals.

use nix::libc::{self, c_int};
use nix::sys::termios::{self, FlushArg, LocalFlags, SetArg, SpecialCharacterIndices, Termios};
use signal_hook::consts::{SIGHUP, SIGQUIT, SIGTERM, SIGTSTP};
use signal_hook::iterator::Signals;
use std::io::{self, stdin};
use std::sync::{Mutex, MutexGuard, PoisonError};

/// The mode that the terminal had, while it is in ours.
fn original() -> MutexGuard<'static, Option<Termios>> {
    static ORIGINAL: Mutex<Option<Termios>> = Mutex::new(None);
    ORIGINAL.lock().unwrap_or_else(PoisonError::into_inner)
}

pub fn acquire() -> io::Result<()> {
    // Ctrl-C has its handler already, which calls `release`.
    let mut signals =
        Signals::new([SIGHUP, SIGQUIT, SIGTERM, SIGTSTP].into_iter().filter(|&signal| is_heeded(signal)))?;
    std::thread::Builder::new().spawn(move || signals.forever().for_each(yield_to))?;
    enter(&mut original())
}

pub fn release() {
    leave(&mut original());
}

/// Gives what has been typed, without waiting.
pub fn read_waiting(buffer: &mut [u8]) -> io::Result<usize> {
    // A read would wait if a signal changed the mode just before it.
    let _mode = original();
    match nix::unistd::read(stdin(), buffer) {
        Err(nix::Error::EINTR | nix::Error::EAGAIN) => Ok(0),
        outcome => Ok(outcome?),
    }
}

fn enter(original: &mut Option<Termios>) -> io::Result<()> {
    let mut mode = original.insert(termios::tcgetattr(stdin())?).clone();
    mode.local_flags.remove(LocalFlags::ICANON | LocalFlags::ECHO);
    mode.control_chars[SpecialCharacterIndices::VMIN as usize] = 0;
    mode.control_chars[SpecialCharacterIndices::VTIME as usize] = 0;
    Ok(termios::tcsetattr(stdin(), SetArg::TCSANOW, &mode)?)
}

/// Tells whether the terminal was in our mode. One that has hung up cannot be restored, and need not be.
fn leave(original: &mut Option<Termios>) -> bool {
    let Some(mode) = original.take() else { return false };
    // Keys that were meant for the program must not reach the shell.
    let _ = termios::tcflush(stdin(), FlushArg::TCIFLUSH);
    let _ = termios::tcsetattr(stdin(), SetArg::TCSANOW, &mode);
    true
}

/// Lets a signal end or stop the process, with the terminal as it was found.
fn yield_to(signal: c_int) {
    let mut original = original();
    let was_entered = leave(&mut original);
    let _ = signal_hook::low_level::emulate_default_handler(signal);
    if was_entered {
        // If the terminal has gone in the meantime, the next read says so.
        let _ = enter(&mut original);
    }
}

/// A signal that lsm starts with ignored stays ignored.
fn is_heeded(signal: c_int) -> bool {
    // SAFETY: all zeros is a valid `sigaction`, and without a new action the call only writes the old one there.
    unsafe {
        let mut action: libc::sigaction = std::mem::zeroed();
        libc::sigaction(signal, std::ptr::null(), &mut action) == 0 && action.sa_sigaction != libc::SIG_IGN
    }
}
