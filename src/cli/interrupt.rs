//! Ctrl-C: it ends the process at once, unless a command has asked to have a flag set first.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

/// The status of a process that SIGINT ended.
pub const STATUS: u8 = 130;
/// How long a run has to notice its flag, which one that waits for input never does.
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
            std::thread::sleep(GRACE);
            if !flag.load(Ordering::Relaxed) {
                return *response() = Response::Exit;
            }
        }
    }
    std::process::exit(STATUS.into())
}

pub fn install() {
    // Without a handler the signal still ends the process.
    let _ = ctrlc::set_handler(respond);
}

/// Clears the flag, and has Ctrl-C do no more than set it from now on.
pub fn divert(flag: Arc<AtomicBool>) {
    flag.store(false, Ordering::Relaxed);
    *response() = Response::Stop(flag);
}

/// Has the first Ctrl-C set the flag, so that a report on the run can still be written.
pub fn divert_once(flag: Arc<AtomicBool>) {
    *response() = Response::StopOrExit(flag);
}
