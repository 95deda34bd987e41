//! Reading and printing from machine code.

use crate::agreement::{compiled, load, options};
use lsm::{Error, Options, Sharing};
use std::cell::RefCell;
use std::io::{self, Read, Write};
use std::rc::Rc;

/// Takes so many bytes, and refuses the rest.
#[derive(Clone)]
struct Sheet(Rc<RefCell<Vec<u8>>>, usize);

impl Write for Sheet {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let room = self.1 - self.0.borrow().len();
        self.0.borrow_mut().write(&bytes[..bytes.len().min(room)])
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

fn printed(main: &str, room: usize, options: Options) -> (String, Result<(), Error>) {
    let (mut session, sheet) = (load(&format!("main = {main}"), options), Sheet(Rc::default(), room));
    session.set_output(sheet.clone());
    let outcome = session.run_main(&[]).map(drop);
    (String::from_utf8(sheet.0.take()).unwrap(), outcome)
}

#[test]
fn all_that_machine_code_prints_comes_out_before_an_error() {
    for options in compiled() {
        let (text, outcome) = printed("putStr (take 3001 (cycle \"a\\955\") ++ [7])", usize::MAX, options);
        assert_eq!(text, "aλ".repeat(1500) + "a");
        assert!(outcome.unwrap_err().to_string().contains("a list with the integer 7 in it"));
    }
}

#[test]
fn output_that_cannot_be_written_ends_the_run() {
    for options in compiled() {
        for main in ["putStr (repeat 'a')", "putStr (replicate 5001 'a')", "mapM_ (putStr . show) [1 ..]"] {
            let (text, outcome) = printed(main, 5000, options.clone());
            assert!(text.len() == 5000 && outcome.is_err(), "{main} gives {outcome:?}");
        }
    }
}

/// Gives at most so many bytes at a time.
struct Trickle(io::Cursor<Vec<u8>>, u64);

impl Read for Trickle {
    fn read(&mut self, room: &mut [u8]) -> io::Result<usize> {
        (&mut self.0).take(self.1).read(room)
    }
}

#[test]
fn machine_code_reads_each_character_once_however_the_input_comes() {
    let lines = (0..900).map(|n| format!("{n}{}\r\n", "aλ€".repeat(if n % 300 == 299 { 1500 } else { n % 5 })));
    let text = lines.collect::<String>() + "last";
    // The sum outgrows a small integer just after a read.
    let echo = "let go !n = isEOF >>= \\e -> if e then return () else COPY >> go (n + 2 ^ 53) in go 0";
    let programs = [
        (echo.replace("COPY", "(getChar >>= putChar)"), text.clone()),
        (echo.replace("COPY", "(getLine >>= putStrLn)"), text.replace('\r', "") + "\n"),
        ("interact id".into(), text.clone()),
    ];
    for (options, portion) in compiled().flat_map(|options| [7, 8192].map(|portion| (options.clone(), portion))) {
        for (main, expected) in &programs {
            let run = |input: Vec<u8>| {
                let mut session = load(&format!("import System.IO\nmain = {main}"), options.clone());
                let sheet = Sheet(Rc::default(), usize::MAX);
                session.set_input(Trickle(io::Cursor::new(input), portion));
                session.set_output(sheet.clone());
                (session.run_main(&[]).map(drop), String::from_utf8(sheet.0.take()).unwrap())
            };
            let (outcome, output) = run(text.clone().into());
            assert!(outcome.is_ok() && output == *expected, "{main} by {portion} under {options:?}");
            let (outcome, output) = run([&b"ab\n".repeat(600)[..], b"\xff\nab\nab\n"].concat());
            assert!(outcome.unwrap_err().to_string().contains("not valid UTF-8") && output == "ab\n".repeat(600));
        }
    }
}

#[test]
fn input_that_is_at_hand_needs_no_exit() {
    let mut session = load("main = getContents >>= \\text -> length text `seq` return ()", options(Sharing::Lazy, 16));
    session.set_input(io::Cursor::new("line\n".repeat(50_000)));
    session.run_main(&[]).unwrap();
    assert!(session.stats().native_exits < 5_000, "{:?}", session.stats());
}
