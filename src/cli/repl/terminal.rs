//! Line editing, history and completion.

use super::COMMANDS;
use crate::cli::streams;
use rustyline::completion::{Completer, FilenameCompleter, Pair};
use rustyline::error::ReadlineError;
use rustyline::highlight::Highlighter;
use rustyline::hint::Hinter;
use rustyline::history::DefaultHistory;
use rustyline::validate::Validator;
use rustyline::{CompletionType, Config, Context, Editor, Helper};
use std::env;
use std::io::{self, BufRead, IsTerminal};
use std::path::PathBuf;

const HISTORY_ENTRIES: usize = 1000;

pub struct Terminal {
    editor: Editor<Completions, DefaultHistory>,
    /// Otherwise the input is a script, which gets no prompt and leaves no history.
    pub is_interactive: bool,
    history: Option<PathBuf>,
}

fn history_file() -> Option<PathBuf> {
    let state = env::var_os("XDG_STATE_HOME").map(PathBuf::from).filter(|path| path.is_absolute());
    let directory = state.or_else(|| Some(env::home_dir()?.join(".local/state")))?.join("lsm");
    std::fs::create_dir_all(&directory).ok()?;
    Some(directory.join("history"))
}

impl Terminal {
    pub fn open() -> rustyline::Result<Terminal> {
        let config = Config::builder().completion_type(CompletionType::List).check_cursor_position(true);
        let mut editor = Editor::with_config(config.max_history_size(HISTORY_ENTRIES)?.build())?;
        editor.set_helper(Some(Completions::default()));
        let is_interactive = io::stdin().is_terminal();
        let history = is_interactive.then(history_file).flatten();
        // There is none the first time, and the prompt works without it.
        history.iter().for_each(|path| _ = editor.load_history(path));
        Ok(Terminal { editor, is_interactive, history })
    }

    /// Reads up to an Enter, and completes from `names`, which are sorted.
    pub fn read(&mut self, prompt: &str, names: impl FnOnce() -> Vec<String>) -> rustyline::Result<String> {
        if !self.is_interactive {
            return Ok((&mut *streams::input()).lines().next().ok_or(ReadlineError::Eof)??);
        }
        if let Some(completions) = self.editor.helper_mut() {
            completions.names = names();
        }
        self.editor.readline(prompt)
    }

    pub fn remember(&mut self, entry: &str) {
        let _ = self.editor.add_history_entry(entry);
        self.history.iter().for_each(|path| _ = self.editor.append_history(path));
    }
}

#[derive(Default)]
struct Completions {
    names: Vec<String>,
    files: FilenameCompleter,
}

impl Completer for Completions {
    type Candidate = Pair;

    fn complete(&self, line: &str, end: usize, context: &Context) -> rustyline::Result<(usize, Vec<Pair>)> {
        let pair = |name: &str| Pair { display: name.into(), replacement: name.into() };
        let before = &line[..end];
        match before.split_once(' ') {
            None if before.starts_with(':') => {
                let names = COMMANDS.iter().map(|command| command.name);
                return Ok((0, names.filter(|name| name.starts_with(before)).map(pair).collect()));
            }
            Some((":l" | ":load", _)) => return self.files.complete(line, end, context),
            _ => {}
        }
        let mut start = before.trim_end_matches(|c: char| c.is_alphanumeric() || "_'.".contains(c)).len();
        // A dot is part of a name only after a module's.
        while let Some((first, _)) =
            before[start..].split_once('.').filter(|split| !split.0.starts_with(char::is_uppercase))
        {
            start += first.len() + 1;
        }
        let word = &before[start..];
        if word.is_empty() {
            return Ok((end, vec![pair("  ")]));
        }
        Ok((start, self.names.iter().filter(|name| name.starts_with(word)).map(|name| pair(name)).collect()))
    }
}

impl Hinter for Completions {
    type Hint = String;
}
impl Highlighter for Completions {}
impl Validator for Completions {}
impl Helper for Completions {}
