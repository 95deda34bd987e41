//! Puts lines together into entries.

use lsm::Input;

const OPEN: &str = ":{";
const CLOSE: &str = ":}";

/// A line that stands by itself is an entry. One that stops short starts an entry of several, which ends at a blank
/// line or where nothing could be added to it. So does all between `:{` and `:}`.
#[derive(Default)]
pub struct Gatherer {
    text: String,
    is_bracketed: bool,
}

impl Gatherer {
    pub fn is_waiting(&self) -> bool {
        self.is_bracketed || !self.text.is_empty()
    }

    /// Takes what was typed or pasted up to an Enter, and gives the entries that are now whole.
    pub fn add(&mut self, typed: &str) -> Vec<String> {
        let mut entries = Vec::new();
        let is_pasted = typed.contains('\n');
        for line in typed.split('\n') {
            self.add_line(line.trim_end(), is_pasted, &mut entries);
        }
        if is_pasted && !self.is_bracketed && !Input::of(&self.text).is_unfinished {
            entries.extend(self.finish());
        }
        entries
    }

    fn add_line(&mut self, line: &str, is_pasted: bool, entries: &mut Vec<String>) {
        if self.is_bracketed {
            return if line.trim_start() == CLOSE { entries.extend(self.finish()) } else { self.append(line) };
        }
        let is_command = line.starts_with(':') || self.text.is_empty() && line.trim_start().starts_with(':');
        if is_command || line.is_empty() && !is_pasted || self.ends_before(line) {
            entries.extend(self.finish());
        }
        if is_command {
            self.is_bracketed = line.trim_start() == OPEN;
            return entries.extend((!self.is_bracketed).then(|| line.trim_start().into()));
        }
        let is_first = self.text.is_empty();
        self.append(line);
        let input = Input::of(&self.text);
        if !input.is_unfinished && (is_first && !is_pasted || !input.is_extensible) {
            entries.extend(self.finish());
        }
    }

    /// Whether a line starts something new after an entry that could end here.
    fn ends_before(&self, line: &str) -> bool {
        if line.is_empty() || line.starts_with(char::is_whitespace) {
            return false;
        }
        let (gathered, next) = (Input::of(&self.text), Input::of(line));
        !gathered.is_unfinished && !(gathered.is_declarations && (next.is_declarations || next.is_unfinished))
    }

    fn append(&mut self, line: &str) {
        if !self.text.is_empty() {
            self.text.push('\n');
        }
        self.text.push_str(line);
    }

    /// Ends the entry as it is.
    pub fn finish(&mut self) -> Option<String> {
        Some(std::mem::take(self).text).filter(|text| !text.trim().is_empty())
    }
}
