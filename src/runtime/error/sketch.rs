//! The start of a data structure as it stands, for a message. `_` is unevaluated, and `...` is left out.

use crate::gc::Word;
use crate::lang::core::{ConId, Core};
use crate::runtime::number::show_double;
use crate::runtime::primitives::{NIL, tag};

/// The most values in a sketch, which bounds the recursion too.
const MAX_VALUES: usize = 16;
const MAX_CHARACTERS: usize = 40;

/// None for what a few words describe better.
pub fn of(core: &Core, value: Word) -> Option<String> {
    let name = &core.constructors[value.tag()?.0 as usize].name;
    (value != NIL && !is_hidden(name)).then(|| Sketch { core, room: MAX_VALUES }.value(value, false))
}

/// Whether the constructor is one of the library's that programs cannot see.
fn is_hidden(name: &str) -> bool {
    ["IO'", "Map'", "Set'", "Ratio'", "Handle'", "Array'", "Ref'"].iter().any(|prefix| name.starts_with(prefix))
}

struct Sketch<'c> {
    core: &'c Core,
    room: usize,
}

impl Sketch<'_> {
    fn value(&mut self, word: Word, is_argument: bool) -> String {
        self.room = self.room.saturating_sub(1);
        let word = word.resolved();
        let (text, is_atom) = match word.tag() {
            Some(found) if found == tag(ConId::CONS) => self.list(word),
            Some(found) => self.constructed(&self.core.constructors[found.0 as usize].name, word),
            None => {
                let number = word.as_int().map(|int| int.to_string()).or_else(|| word.as_double().map(show_double));
                let text = number.or_else(|| word.as_char().map(|char| format!("{char:?}")));
                let text = text.unwrap_or_else(|| if word.is_lazy() { "_" } else { "..." }.into());
                let is_atom = !text.starts_with('-');
                (text, is_atom)
            }
        };
        if is_argument && !is_atom { format!("({text})") } else { text }
    }

    fn values(&mut self, words: impl Iterator<Item = Word>, are_arguments: bool) -> Vec<String> {
        let mut texts = Vec::new();
        for word in words {
            if self.room == 0 {
                texts.push("...".into());
                break;
            }
            texts.push(self.value(word, are_arguments));
        }
        texts
    }

    /// With whether the text can be an argument as it is.
    fn constructed(&mut self, name: &str, word: Word) -> (String, bool) {
        match name {
            _ if is_hidden(name) => ("...".into(), true),
            _ if !word.has_fields() => (name.into(), true),
            _ if name.starts_with('(') => (format!("({})", self.values(word.parts(), false).join(", ")), true),
            _ if name.starts_with(':') => (format!("({name}) {}", self.values(word.parts(), true).join(" ")), false),
            _ => (format!("{name} {}", self.values(word.parts(), true).join(" ")), false),
        }
    }

    fn list(&mut self, mut rest: Word) -> (String, bool) {
        let mut items = Vec::new();
        while rest.tag() == Some(tag(ConId::CONS)) && items.len() < MAX_CHARACTERS {
            items.push(rest.slot(0).resolved());
            rest = rest.slot(1).resolved();
        }
        match (items.iter().map(|item| item.as_char()).collect::<Option<String>>(), rest == NIL) {
            (Some(text), true) => (format!("{text:?}"), true),
            (Some(text), false) => (format!("{text:?} ++ {}", if rest.is_lazy() { "_" } else { "..." }), false),
            (None, true) => (format!("[{}]", self.values(items.into_iter(), false).join(", ")), true),
            (None, false) => (self.values(items.into_iter().chain([rest]), true).join(" : "), false),
        }
    }
}
