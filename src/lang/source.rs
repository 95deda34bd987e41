//! Source files, and the messages that point into them.

use super::core::Span;
use codespan_reporting::diagnostic::{Diagnostic as Report, Label};
use codespan_reporting::files::SimpleFile;
use codespan_reporting::term::{self, Config, DisplayStyle};
use std::fs::File;
use std::io::Read;
use std::path::Path;
use std::rc::Rc;

const MAX_TOTAL_BYTES: usize = 1 << 30;
/// Of a longer line, a message shows only an excerpt.
const MAX_SHOWN_LINE_BYTES: usize = 400;
const EXCERPT_CHARS: usize = 60;

/// An error, with its place in the source if it has one.
#[derive(Clone, Debug)]
pub struct Diagnostic {
    pub message: String,
    pub span: Option<Span>,
    pub notes: Vec<String>,
    /// The errors that were found along with it.
    pub(super) others: Vec<Diagnostic>,
    /// The name, if it is about one that is not in scope.
    pub(super) missing: Option<Box<str>>,
}

pub(super) type Result<T> = std::result::Result<T, Diagnostic>;

impl Diagnostic {
    pub fn new(message: impl Into<String>, span: Option<Span>) -> Diagnostic {
        Diagnostic { message: message.into(), span, notes: Vec::new(), others: Vec::new(), missing: None }
    }

    pub fn with_note(mut self, note: impl Into<String>) -> Diagnostic {
        self.notes.push(note.into());
        self
    }

    pub fn with_notes(mut self, notes: impl IntoIterator<Item = String>) -> Diagnostic {
        self.notes.extend(notes);
        self
    }

    /// The first few of some errors, in the order of the source, as one.
    pub(super) fn all(mut errors: Vec<Diagnostic>, most: usize) -> Option<Diagnostic> {
        errors.sort_by_key(|error| error.span.map(|span| span.start));
        errors.dedup_by(|a, b| a.span.map(|span| span.start) == b.span.map(|span| span.start));
        let mut shown = errors.into_iter().take(most);
        shown.next().map(|first| Diagnostic { others: shown.collect(), ..first })
    }

    pub(super) fn at(span: Span, message: impl Into<String>) -> Diagnostic {
        Diagnostic::new(message, Some(span))
    }
}

impl Span {
    /// From the start of this span to the end of a later one.
    pub(super) fn to(self, last: Span) -> Span {
        Span { start: self.start, end: last.end.max(self.end) }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Dialect {
    Untyped,
    /// Haskell.
    Typed,
}

fn has_ending(path: &Path, ending: &str) -> bool {
    path.extension().is_some_and(|it| it.eq_ignore_ascii_case(ending))
}

impl Dialect {
    pub(super) fn of(path: &Path) -> Dialect {
        if has_ending(path, "hs") || has_ending(path, "lhs") { Dialect::Typed } else { Dialect::Untyped }
    }
}

#[derive(Clone, Debug)]
pub(super) struct SourceFile {
    pub name: Rc<str>,
    /// Without its byte order mark.
    pub text: Rc<str>,
    /// The position of its first byte, which is never 0.
    pub start: u32,
    pub is_library: bool,
    pub dialect: Dialect,
    /// The place of all of it, if it is text that lsm has written.
    pub stands_for: Option<Span>,
}

impl SourceFile {
    /// A text that no message will point into.
    pub fn scratch(text: &str, dialect: Dialect) -> SourceFile {
        SourceFile { name: "".into(), text: text.into(), start: 1, is_library: false, dialect, stands_for: None }
    }

    pub fn is_typed(&self) -> bool {
        self.dialect == Dialect::Typed
    }

    pub fn span(&self, from: usize, to: usize) -> Span {
        self.stands_for.unwrap_or(Span { start: self.start + from as u32, end: self.start + to as u32 })
    }

    pub fn text_at(&self, span: Span) -> &str {
        &self.text[self.offset(span.start)..self.offset(span.end)]
    }

    pub fn offset(&self, position: u32) -> usize {
        self.text.floor_char_boundary(position.saturating_sub(self.start) as usize)
    }
}

/// The code of literate Haskell, in the same lines and columns.
fn without_prose(text: &str) -> String {
    let (mut code, mut is_in_block) = (String::new(), false);
    for line in text.lines().flat_map(|line| line.split('\r')) {
        is_in_block &= !line.starts_with("\\end{code}");
        match line.strip_prefix('>') {
            _ if is_in_block => code += line,
            Some(rest) => code.extend([" ", rest]),
            None => {}
        }
        code.push('\n');
        is_in_block |= line.starts_with("\\begin{code}");
    }
    code
}

/// Every text that a program has read.
#[derive(Debug, Default)]
pub struct Sources {
    files: Vec<SourceFile>,
    /// The most bytes in one of the user's texts, if memory is limited.
    pub max_file_bytes: Option<usize>,
}

impl Sources {
    pub(super) fn add(&mut self, name: &str, text: &str, is_library: bool, dialect: Dialect) -> Result<SourceFile> {
        if !is_library {
            self.check_size(name, text.len())?;
        }
        let text = text.strip_prefix('\u{feff}').unwrap_or(text);
        let text: Rc<str> = if has_ending(Path::new(name), "lhs") { without_prose(text).into() } else { text.into() };
        // The gap of one byte gives the end of each file a position of its own.
        let start = self.files.last().map_or(0, |last| last.start as usize + last.text.len()) + 1;
        if start + text.len() >= MAX_TOTAL_BYTES {
            return Err(Diagnostic::new(format!("{name} is too large: all source must fit in 1 GiB"), None));
        }
        let file = SourceFile { name: name.into(), text, start: start as u32, is_library, dialect, stands_for: None };
        self.files.push(file.clone());
        Ok(file)
    }

    fn check_size(&self, name: &str, bytes: usize) -> Result<()> {
        let Some(limit) = self.max_file_bytes.filter(|&limit| bytes > limit) else { return Ok(()) };
        Err(Diagnostic::new(format!("{name} is too large: --max-memory allows a source file of {limit} bytes"), None))
    }

    pub(super) fn read(&mut self, path: &Path) -> Result<SourceFile> {
        let (name, mut bytes) = (path.display().to_string(), Vec::with_capacity(1 << 14));
        let limit = self.max_file_bytes.unwrap_or(usize::MAX).min(MAX_TOTAL_BYTES);
        File::open(path)
            .and_then(|file| file.take(limit as u64 + 1).read_to_end(&mut bytes))
            .map_err(|error| Diagnostic::new(format!("cannot read {name}: {error}"), None))?;
        self.check_size(&name, bytes.len())?;
        let problem = match std::str::from_utf8(&bytes) {
            Ok(text) => return self.add(&name, text, false, Dialect::of(path)),
            Err(_) if bytes.starts_with(&[0xff, 0xfe]) || bytes.starts_with(&[0xfe, 0xff]) => {
                format!("{name} is not UTF-8: it starts with the byte order mark of UTF-16")
            }
            Err(error) => {
                let line = bytes[..error.valid_up_to()].iter().filter(|&&byte| byte == b'\n').count() + 1;
                format!("{name}:{line}: this line is not UTF-8")
            }
        };
        Err(Diagnostic::new(problem, None).with_note("save the file as UTF-8"))
    }

    fn file(&self, span: Span) -> Option<&SourceFile> {
        self.files[..self.files.partition_point(|file| file.start <= span.start)].last()
    }

    /// Whether the span lies in the embedded library.
    pub fn is_library(&self, span: Span) -> bool {
        self.file(span).is_some_and(|file| file.is_library)
    }

    pub fn is_users(&self, span: Span) -> bool {
        span != Span::default() && !self.is_library(span)
    }

    /// Whether the span lies in a text that was read as Haskell.
    pub fn is_typed(&self, span: Span) -> bool {
        self.file(span).is_some_and(SourceFile::is_typed)
    }

    /// The file's name and the line, from 1. A span that is no place gives `("", 0)`.
    pub fn locate(&self, span: Span) -> (&str, usize) {
        self.file(span).map_or(("", 0), |file| {
            (&file.name, file.text[..file.offset(span.start)].bytes().filter(|&byte| byte == b'\n').count() + 1)
        })
    }

    /// The start of a span's text, on one line.
    pub fn excerpt(&self, span: Span) -> String {
        let text = self.file(span).map_or("", |file| file.text_at(span));
        let mut excerpt: String = text.lines().next().unwrap_or("").chars().take(EXCERPT_CHARS).collect();
        if excerpt.len() < text.len() {
            excerpt.push_str(" ...");
        }
        excerpt
    }

    /// The messages as a user sees them, ending in a newline.
    pub fn render(&self, diagnostic: &Diagnostic) -> String {
        Vec::from_iter([diagnostic].into_iter().chain(&diagnostic.others).map(|it| self.render_one(it))).join("\n")
    }

    fn render_one(&self, diagnostic: &Diagnostic) -> String {
        let mut report = Report::error().with_message(&diagnostic.message).with_notes(diagnostic.notes.clone());
        let mut config = Config::default();
        let mut shown = SimpleFile::new("", "");
        if let Some((span, file)) = diagnostic.span.and_then(|span| Some((span, self.file(span)?))) {
            let (text, start) = (&*file.text, file.offset(span.start));
            let line_start = text[..start].rfind('\n').map_or(0, |newline| newline + 1);
            let line_end = text[start..].find(['\r', '\n']).map_or(text.len(), |length| start + length);
            report.labels.push(Label::primary((), start..file.offset(span.end).clamp(start, line_end)));
            if line_end - line_start > MAX_SHOWN_LINE_BYTES {
                config.display_style = DisplayStyle::Medium;
                let excerpt: String = text[start..line_end].chars().take(EXCERPT_CHARS).collect();
                report.notes.insert(0, format!("at: {excerpt}"));
            }
            shown = SimpleFile::new(&*file.name, text);
        }
        match term::emit_into_string(&config, &shown, &report) {
            Ok(rendered) => format!("{}\n", rendered.trim_end()),
            Err(_) => format!("error: {}\n", diagnostic.message),
        }
    }
}
