//! Random source text, from the grammars in `families/` and those in `grammars/` that they use.
//!
//! | Line | Meaning |
//! |---|---|
//! | `@use name` | The rules of `grammars/name.grammar` too |
//! | `@rule` | Each line below is a choice for `rule`. An indented line continues the one before. |
//! | `@rule more` | The same, but these are chosen only while there is size left, so they may recurse. |
//! | `@rule =` | All the lines below are one choice, and each of its blanks gets the whole size. |
//! | `-- text` | A comment |
//!
//! | In a choice | Meaning |
//! |---|---|
//! | `«rule x f:fun»` | A choice for `rule`, with `x` of sort `int` and `f` of sort `fun` in scope |
//! | `«:fun»` | A variable of that sort. With none in scope, the choice is not made. |
//! | `«3..9»`, `«a¦b¦c»` | One of these numbers, or of these texts |
//! | `§` | A number of this use of the choice, to make names with |

use crate::random::Random;
use include_dir::{Dir, include_dir};
use std::collections::HashMap;

pub static FAMILIES: Dir = include_dir!("$CARGO_MANIFEST_DIR/tests/random/families");
static SHARED: Dir = include_dir!("$CARGO_MANIFEST_DIR/tests/random/grammars");

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Ending,
    Growing,
    Block,
}

struct Choice {
    kind: Kind,
    text: String,
}

#[derive(Default)]
pub struct Grammar {
    rules: HashMap<&'static str, Vec<Choice>>,
}

/// Text that remembers how it was made, so that it can be shrunk.
#[derive(Clone, Default)]
pub struct Phrase {
    text: String,
    parts: Vec<Phrase>,
    /// Short text that is valid in the same place.
    simplest: Option<String>,
}

impl Grammar {
    pub fn of_family(name: &str) -> Grammar {
        let mut grammar = Grammar::default();
        grammar.read(&FAMILIES, name);
        grammar
    }

    fn read(&mut self, folder: &'static Dir, name: &str) {
        let file = folder.get_file(format!("{name}.grammar")).unwrap_or_else(|| panic!("no grammar is called {name}"));
        let (mut rule, mut kind) = ("", Kind::Ending);
        for line in file.contents_utf8().unwrap().lines().filter(|line| !line.is_empty() && !line.starts_with("--")) {
            if let Some(other) = line.strip_prefix("@use ") {
                self.read(&SHARED, other);
            } else if let Some(header) = line.strip_prefix('@') {
                (rule, kind) = match header.split_once(' ') {
                    None => (header, Kind::Ending),
                    Some((rule, "more")) => (rule, Kind::Growing),
                    Some((rule, "=")) => (rule, Kind::Block),
                    Some(_) => panic!("{name} has the header {line}"),
                };
                if kind == Kind::Block {
                    self.rules.entry(rule).or_default().push(Choice { kind, text: String::new() });
                }
            } else if kind == Kind::Block || line.starts_with(' ') {
                let text = &mut self.rules.get_mut(rule).unwrap().last_mut().unwrap().text;
                *text += &format!("{}{line}", if text.is_empty() { "" } else { "\n" });
            } else {
                self.rules.entry(rule).or_default().push(Choice { kind, text: line.into() });
            }
        }
    }

    pub fn phrase(&self, rule: &str, size: usize, random: &mut Random) -> Phrase {
        Writer { grammar: self, random, scope: Vec::new(), uses: 0 }.rule(rule, size)
    }
}

struct Writer<'a> {
    grammar: &'a Grammar,
    random: &'a mut Random,
    /// Each variable and its sort, the innermost last.
    scope: Vec<(String, String)>,
    uses: usize,
}

impl Writer<'_> {
    fn rule(&mut self, name: &str, size: usize) -> Phrase {
        let choices = self.grammar.rules.get(name).unwrap_or_else(|| panic!("no rule is called {name}"));
        let in_scope = |blank: &str| self.scope.iter().any(|(_, sort)| blank.starts_with(&format!("{sort}»")));
        let possible = choices.iter().filter(|choice| choice.text.split("«:").skip(1).all(in_scope));
        let (growing, others): (Vec<_>, Vec<_>) = possible.partition(|choice| choice.kind == Kind::Growing);
        let choice = self.random.pick(if size > 0 && !growing.is_empty() { &growing } else { &others });
        self.uses += 1;
        let text = choice.text.replace('§', &self.uses.to_string());
        let share = match choice.kind {
            Kind::Block => size,
            _ => size.saturating_sub(1) * 3 / (2 * text.matches('«').count()).max(3),
        };
        let pieces = text.split(['«', '»']).enumerate();
        let parts = pieces.map(|(at, piece)| if at % 2 == 0 { Phrase::word(piece) } else { self.blank(piece, share) });
        let simplest = others.iter().find(|choice| !choice.text.contains(['«', '§'])).map(|choice| choice.text.clone());
        Phrase { text: String::new(), parts: parts.collect(), simplest }
    }

    fn blank(&mut self, blank: &str, size: usize) -> Phrase {
        if blank.contains('¦') {
            return Phrase::word(self.random.pick(&blank.split('¦').collect::<Vec<_>>()));
        }
        if let Some((low, high)) = blank.split_once("..") {
            let (low, high): (usize, usize) = (low.parse().unwrap(), high.parse().unwrap());
            return Phrase::word(&(low + self.random.below(high - low + 1)).to_string());
        }
        if let Some(wanted) = blank.strip_prefix(':') {
            let names: Vec<_> = self.scope.iter().filter(|(_, sort)| sort == wanted).collect();
            let mostly_recent = self.random.below(names.len()).max(self.random.below(names.len()));
            return Phrase::word(&names[mostly_recent].0);
        }
        let (outer, mut words) = (self.scope.len(), blank.split(' '));
        let rule = words.next().unwrap();
        let variables = words.map(|word| word.split_once(':').unwrap_or((word, "int")));
        self.scope.extend(variables.map(|(name, sort)| (name.into(), sort.into())));
        let size = size - self.random.below(size / 2 + 1);
        let phrase = self.rule(rule, size);
        self.scope.truncate(outer);
        phrase
    }
}

impl Phrase {
    fn word(text: &str) -> Phrase {
        Phrase { text: text.into(), ..Phrase::default() }
    }

    pub fn source(&self) -> String {
        self.parts.iter().fold(self.text.clone(), |text, part| text + &part.source())
    }

    /// Makes each part as simple as it can be while `fails` holds of the source.
    pub fn shrink(&mut self, fails: &impl Fn(&str) -> bool) {
        let mut pending = vec![Vec::new()];
        while let Some(path) = pending.pop() {
            let part = self.part_at(&path);
            if let Some(simplest) = part.simplest.clone().filter(|text| text.len() < part.source().len()) {
                let original = std::mem::replace(part, Phrase::word(&simplest));
                if !fails(&self.source()) {
                    *self.part_at(&path) = original;
                }
            }
            pending.extend((0..self.part_at(&path).parts.len()).map(|index| [&path[..], &[index]].concat()));
        }
    }

    fn part_at(&mut self, path: &[usize]) -> &mut Phrase {
        path.iter().fold(self, |phrase, &index| &mut phrase.parts[index])
    }
}
