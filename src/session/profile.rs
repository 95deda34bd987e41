//! Profiles, as folded stacks.

use super::Session;
use crate::lang::core::Span;
use hashbrown::HashMap;
use std::collections::BTreeMap;

impl Session {
    /// Samples the stack from now on: about every thousand reductions at first, and less often in a long run.
    pub fn start_profile(&mut self) {
        self.machine.start_profile();
    }

    /// Stops sampling, and gives a line for each stack: its source functions from the outermost, with `;` between
    /// them, then a space and its reductions. Flame graph tools read this form.
    pub fn finish_profile(&mut self) -> String {
        let (mut labels, mut lines) = (HashMap::new(), BTreeMap::<String, u64>::new());
        for (sample, reductions) in self.machine.finish_profile().stacks {
            let mut line = String::from(if sample.is_cut { "...;" } else { "" });
            for (name, span) in sample.functions.iter().rev() {
                let label =
                    || format!("{name} ({})", self.place(*span)).replace(|c: char| c == ';' || c.is_control(), "_");
                line.push_str(labels.entry((name.clone(), *span)).or_insert_with(label));
                line.push(';');
            }
            line.pop();
            *lines.entry(line).or_default() += reductions;
        }
        lines.iter().map(|(line, reductions)| format!("{line} {reductions}\n")).collect()
    }

    /// `file:line`
    pub(super) fn place(&self, span: Span) -> String {
        match self.machine.runtime.program.sources.locate(span) {
            (_, 0) => "built in".into(),
            (file, line) => format!("{file}:{line}"),
        }
    }
}
