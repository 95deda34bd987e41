//! Runs programs and counts what they take.

use lsm::{Options, Session, Sharing, Stats};
use std::cell::RefCell;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::rc::Rc;

/// Only the interpreter counts every reduction. The limits turn a broken promise into a quick failure.
pub fn counting(sharing: Sharing) -> Options {
    let mut options = Options::default();
    options.sharing = sharing;
    options.jit = false;
    options.max_steps = Some(500_000_000);
    options.max_memory = 512 << 20;
    options
}

pub fn session(source: &str, sharing: Sharing) -> Session {
    Session::from_source("test.lz", source, counting(sharing)).unwrap()
}

/// An expression's value in the scope of a session, as `show` writes it.
pub fn shown(session: &mut Session, expression: &str) -> String {
    let value = session.expression(expression).unwrap();
    session.show(&value).unwrap()
}

/// An expression's value in a fresh session, and what that took.
pub fn evaluate(source: &str, expression: &str, sharing: Sharing) -> (String, Stats) {
    let mut session = session(source, sharing);
    (shown(&mut session, expression), session.stats())
}

#[derive(Clone, Default)]
struct Output(Rc<RefCell<Vec<u8>>>);

impl Write for Output {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.borrow_mut().write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// A program whose last argument is a size, with its results in lines of the form `-- expect SIZE: VALUE`.
pub struct Case {
    pub name: String,
    /// That of its file, which tells its dialect.
    ending: String,
    pub source: String,
}

/// A size, and the result there if it is known.
pub struct Size {
    units: u64,
    value: Option<String>,
}

impl Size {
    pub fn tenth(&self) -> Size {
        Size { units: self.units / 10, value: None }
    }
}

fn in_project(path: impl AsRef<Path>) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

impl Case {
    pub fn read(path: impl AsRef<Path>) -> Case {
        let name = path.as_ref().file_stem().unwrap().to_str().unwrap().into();
        let ending = path.as_ref().extension().unwrap().to_str().unwrap().into();
        Case { name, ending, source: std::fs::read_to_string(in_project(path)).unwrap() }
    }

    pub fn all_in(folder: &str) -> Vec<Case> {
        let mut paths: Vec<_> = in_project(folder).read_dir().unwrap().map(|entry| entry.unwrap().path()).collect();
        paths.retain(|path| path.extension().is_some_and(|extension| extension == "lz" || extension == "hs"));
        paths.sort();
        assert!(!paths.is_empty(), "{folder} has no programs");
        paths.into_iter().map(Case::read).collect()
    }

    /// From the smallest.
    pub fn all_sizes(&self) -> impl Iterator<Item = Size> {
        let lines = self.source.lines().filter_map(|line| line.strip_prefix("-- expect ")?.split_once(": "));
        lines.map(|(units, value)| Size { units: units.parse().unwrap(), value: Some(value.into()) })
    }

    /// The two smallest.
    pub fn sizes(&self) -> [Size; 2] {
        let mut sizes = self.all_sizes();
        [(); 2].map(|()| sizes.next().expect("two sizes"))
    }

    /// The first arguments that run the interpreter, which a `-- variants:` line may list.
    pub fn variants(&self) -> impl Iterator<Item = &str> {
        let listed = self.source.lines().find_map(|line| line.strip_prefix("-- variants: "));
        listed.unwrap_or("general").split_whitespace()
    }

    /// The most times the hand-written reductions that it may take, if a `-- limit:` line says.
    pub fn limit(&self) -> Option<f64> {
        self.source.lines().find_map(|line| line.strip_prefix("-- limit: ")).map(|limit| limit.parse().unwrap())
    }

    /// Runs `main`, and checks what it prints.
    pub fn run(&self, variant: Option<&str>, size: &Size, options: Options) -> Stats {
        let args: Vec<_> = variant.map(String::from).into_iter().chain([size.units.to_string()]).collect();
        let output = Output::default();
        let mut session =
            Session::from_source(&format!("{}.{}", self.name, self.ending), &self.source, options).unwrap();
        session.set_output(output.clone());
        session.run_main(&args).unwrap_or_else(|error| panic!("{} {args:?}: {error}", self.name));
        if let Some(value) = &size.value {
            assert_eq!(String::from_utf8(output.0.take()).unwrap().trim(), value, "{} {args:?}", self.name);
        }
        // A short run may have had no full collection to measure its live data.
        session.live_bytes();
        session.stats()
    }

    /// The reductions that the larger size adds to the smaller, which leaves out start-up.
    pub fn marginal_reductions(&self, variant: &str) -> f64 {
        let [small, large] =
            self.sizes().map(|size| self.run(Some(variant), &size, counting(Sharing::Bounded)).reductions);
        assert!(large > small, "{} {variant}: reductions do not grow with the size", self.name);
        (large - small) as f64
    }
}

/// Fails with every case that falls short, not only the first.
pub fn assert_none(shortfalls: impl IntoIterator<Item = String>) {
    let shortfalls = Vec::from_iter(shortfalls);
    assert!(shortfalls.is_empty(), "\n{}", shortfalls.join("\n"));
}
