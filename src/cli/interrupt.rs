//! Ctrl-C: it writes out what has been printed and ends the process, unless a command has asked to have a flag set.

use super::streams;
use signal_hook::consts::SIGINT;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread;
use std::time::Duration;

/// How long a run has to notice its flag, and a pipe to take the output.
const GRACE: Duration = Duration::from_millis(500);

#[derive(Clone)]
enum Response {
    Exit,
    Stop(Arc<AtomicBool>),
    StopOrExit(Arc<AtomicBool>),
}

fn response() -> MutexGuard<'static, Response> {
    static RESPONSE: Mutex<Response> = Mutex::new(Response::Exit);
    RESPONSE.lock().unwrap_or_else(PoisonError::into_inner)
}

fn respond() {
    let current = response().clone();
    match current {
        Response::Exit => {}
        Response::Stop(flag) => return flag.store(true, Ordering::Relaxed),
        Response::StopOrExit(flag) => {
            flag.store(true, Ordering::Relaxed);
            thread::sleep(GRACE);
            if !flag.load(Ordering::Relaxed) {
                return *response() = Response::Exit;
            }
        }
    }
    die()
}

/// Ends by the signal itself, which is how a shell knows to stop its loop or script too.
pub fn die() -> ! {
    fn raise() -> ! {
        super::keyboard::release();
        let _ = signal_hook::low_level::emulate_default_handler(SIGINT);
        std::process::exit(128 + SIGINT)
    }
    let _ = thread::Builder::new().spawn(|| {
        thread::sleep(GRACE);
        raise()
    });
    streams::flush_and_then(raise)
}

pub fn install() {
    // This fails if the signal is ignored, as it is for a script's background jobs, and then it stays so.
    let _ = ctrlc::try_set_handler(respond);
}

/// Clears the flag, and has Ctrl-C do no more than set it from now on.
pub fn divert(flag: Arc<AtomicBool>) {
    flag.store(false, Ordering::Relaxed);
    *response() = Response::Stop(flag);
}

/// Has the first Ctrl-C set the flag, so that `finally` runs and the command can finish what it writes.
pub fn divert_once(flag: Arc<AtomicBool>) {
    *response() = Response::StopOrExit(flag);
}
