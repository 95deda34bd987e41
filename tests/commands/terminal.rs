//! `lsm sample --animate` at a terminal: it gets keys as they are typed, and leaves the mode as it found it.

use crate::command::{command, command_after, write};
use nix::libc::{self, SIGCONT, SIGHUP, SIGINT, SIGTERM, SIGTSTP};
use nix::sys::termios::{LocalFlags, Termios, tcgetattr};
use std::fs::File;
use std::io::{BufRead, BufReader, Write};
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::{Child, ChildStdout, Command, ExitStatus};

const PROGRAM: &str = "import FRP\nimport FRP.Event (Interactive (..))\n\
    spin n = if n < 0 then \"\" else spin (n + 1)\n\
    react \"e\" = error \"asked for\"\nreact \"s\" = spin 0\nreact key = key\n\
    main = Interactive (lift1 (\\keys -> unlines (\"frame\" : map react keys)))\n";
const ANIMATE: [&str; 5] = ["sample", "p.lz", "--animate", "--dt", "0.005"];
/// A key or a change of mode that has not come after this many frames or pauses never will.
const PATIENCE: usize = 10_000;

struct Game {
    child: Child,
    pictures: BufReader<ChildStdout>,
    keyboard: File,
    terminal: File,
    original: Termios,
}

impl Game {
    /// Waits for the first frame.
    fn start(mut command: Command) -> Game {
        write("p.lz", PROGRAM);
        let pty = nix::pty::openpty(None, None).unwrap();
        let (keyboard, terminal) = (File::from(pty.master), File::from(pty.slave));
        let original = tcgetattr(&terminal).unwrap();
        // SAFETY: neither call takes a pointer.
        let control = || match unsafe { libc::setsid() >= 0 && libc::ioctl(0, libc::TIOCSCTTY, 0) == 0 } {
            true => Ok(()),
            false => Err(std::io::Error::last_os_error()),
        };
        // SAFETY: both are plain system calls, which may come between the fork and the exec.
        let mut child = unsafe { command.pre_exec(control) }.stdin(terminal.try_clone().unwrap()).spawn().unwrap();
        let pictures = BufReader::new(child.stdout.take().unwrap());
        let mut game = Game { child, pictures, keyboard, terminal, original };
        assert_eq!(game.line(), "frame");
        game
    }

    fn line(&mut self) -> String {
        (&mut self.pictures).lines().next().expect("another frame").unwrap()
    }

    fn next_key(&mut self) -> String {
        (0..PATIENCE).map(|_| self.line()).find(|line| line != "frame").expect("a key")
    }

    fn press(&mut self, bytes: &str) {
        self.keyboard.write_all(bytes.as_bytes()).unwrap();
    }

    fn signal(&self, signal: i32) {
        // SAFETY: the call takes no pointer, and the child has not been waited for, so the id is still its own.
        assert_eq!(unsafe { libc::kill(self.child.id() as i32, signal) }, 0);
    }

    fn is_restored(&self) -> bool {
        tcgetattr(&self.terminal).unwrap() == self.original
    }

    fn await_game_mode(&self) {
        let pause = || std::thread::sleep(std::time::Duration::from_millis(5));
        assert!((0..PATIENCE).inspect(|_| pause()).any(|_| !self.is_restored()));
    }

    fn end(mut self) -> ExitStatus {
        let status = self.child.wait().unwrap();
        assert!(self.is_restored(), "the terminal's mode is changed after {status}");
        status
    }
}

/// An animation at a terminal has no end, so a failed test would leave it running.
impl Drop for Game {
    fn drop(&mut self) {
        let _ = self.child.kill().and_then(|()| self.child.wait());
    }
}

#[test]
fn keys_arrive_without_enter_or_echo_until_ctrl_c() {
    let mut game = Game::start(command(&ANIMATE));
    assert!(!tcgetattr(&game.terminal).unwrap().local_flags.contains(LocalFlags::ECHO));
    for (bytes, name) in [("a", "a"), ("\x1b[D", "left"), ("\r", "enter"), ("\x1b", "escape"), ("é", "é")] {
        game.press(bytes);
        assert_eq!(game.next_key(), name);
    }
    game.press("\x03");
    assert_eq!(game.end().signal(), Some(SIGINT));
}

#[test]
fn the_mode_is_restored_after_the_last_frame_an_error_or_a_limit() {
    assert_eq!(Game::start(command(&[&ANIMATE[..], &["--frames", "3"]].concat())).end().code(), Some(0));
    for key in ["e", "s"] {
        let mut game = Game::start(command(&[&ANIMATE[..], &["--max-steps", "100000"]].concat()));
        game.press(key);
        assert_eq!(game.end().code(), Some(1));
    }
}

#[test]
fn the_mode_is_restored_after_a_signal() {
    for signal in [SIGINT, SIGTERM, SIGHUP] {
        let game = Game::start(command(&ANIMATE));
        assert!(!game.is_restored());
        game.signal(signal);
        assert_eq!(game.end().signal(), Some(signal));
    }
}

#[test]
fn a_stopped_game_lends_the_terminal_back() {
    let mut game = Game::start(command(&ANIMATE));
    game.signal(SIGTSTP);
    let mut status = 0;
    // SAFETY: the pointer is to a live integer.
    unsafe { libc::waitpid(game.child.id() as i32, &mut status, libc::WUNTRACED) };
    assert!(libc::WIFSTOPPED(status) && game.is_restored());
    game.signal(SIGCONT);
    game.await_game_mode();
    game.press("a");
    assert_eq!(game.next_key(), "a");
    game.signal(SIGTERM);
    game.end();
}

#[test]
fn an_inherited_ignore_holds() {
    let mut game = Game::start(command_after("trap '' HUP", &ANIMATE));
    game.signal(SIGHUP);
    game.press("a");
    assert_eq!(game.next_key(), "a");
    game.signal(SIGTERM);
    assert_eq!(game.end().signal(), Some(SIGTERM));
}
