//! The specializer's record in the user's terms: what it forgot, what it got back, and which calls it kept.

use super::{Report, figure, listing};
use crate::gc::Tag;
use crate::lang::core::{ConId, Span};
use crate::specialize::record::{Decision, Reason};
use crate::specialize::{Cause, Loss, Part};
use std::collections::{BTreeMap, BTreeSet};

fn describe(reason: Reason) -> &'static str {
    match reason {
        Reason::Unknown => "unknown: the function is not known until the code runs",
        Reason::Repeat => "repeat: it is being unfolded already, so this is a loop or a recursion",
        Reason::Acyclic => "acyclic: its own code may be copied from this unit",
        Reason::Depth => "depth: too many specializations wait on each other",
        Reason::Plain => "plain: the copies made so far have removed little",
        Reason::Aged => "aged: it is a function of time, whose frames others may share",
        Reason::Lookup => "lookup: a `case` on so many literals is quicker as one table than as a copy of each arm",
        Reason::Table => {
            "table: the `Map` is not known until the code runs, so a copy of its functions would gain nothing"
        }
        Reason::Lap => "lap: it is one lap of a loop of actions, which all share the code for its body",
        Reason::Opening => "opening: it is passed a program to run, and each such call gets code of its own",
        Reason::Budget => "budget: the unit is as large, or has cost as much, as it may",
    }
}

/// What happens to a part, and what to try if its work should have gone. A number is meant to be a parameter.
fn story(loss: Loss) -> Option<(&'static str, &'static str)> {
    match (loss.cause, loss.part) {
        (Cause::Counts, _) | (_, Part::Number | Part::Other) => None,
        (Cause::Grows, _) => Some((
            "gains an entry at each call",
            "drop entries when they go out of scope, so that each call finds the same ones",
        )),
        (Cause::Varies, Part::Function) => {
            Some(("is another at each call", "make it once, outside the loop, and pass what changes as an argument"))
        }
        (Cause::Varies, _) => {
            Some(("has another shape at each call", "keep what is fixed, such as names, apart from what changes"))
        }
        (Cause::Stored, _) => Some((
            "is passed on unread, and changes",
            "nothing, unless it is inspected above: pass it to the function that reads it, and not through data",
        )),
    }
}

impl Report<'_> {
    /// The decisions for the units of one function, with their places: the user's own first, and in order.
    fn decisions(&self, function: Span) -> Vec<(Span, Decision)> {
        let entries = self.census.decisions.keys().filter(|entry| entry.function.1 == function);
        let place = |span: Span| if span == Span::default() { function } else { span };
        let mut found: Vec<_> = entries.map(|entry| (place(entry.place), entry.decision)).collect();
        found.sort_by_key(|&(span, _)| (!self.session.machine.runtime.is_user_source(span), span.start, span.end));
        found
    }

    /// The rows for the specialized code of a function.
    pub(super) fn specialized_rows(&self, function: Span) -> Vec<String> {
        let decisions = self.decisions(function);
        [self.losses(&decisions), self.packs(&decisions), self.guards(&decisions), self.kept_calls(&decisions)].concat()
    }

    /// The rows for a function that ran as written.
    pub(super) fn source_rows(&self, function: Span) -> Vec<String> {
        let decisions = self.decisions(function);
        let has = |wanted: Decision| decisions.iter().any(|found| found.1 == wanted);
        let reasons = [
            (Decision::Refused, "its closures are called too seldom to pay for code of their own; try `specialize`"),
            (Decision::Aged, "its closures form a stream, so each is aged from the last"),
            (Decision::Evicted, "its specialized code kept too much alive, and was dropped"),
        ];
        listing("because", reasons.into_iter().filter(|it| has(it.0)).map(|it| it.1.into()).collect())
    }

    fn type_name(&self, tag: Tag) -> String {
        let constructor = &self.core.constructors[tag.0 as usize];
        match constructor.types.last() {
            _ if [ConId::NIL, ConId::CONS].contains(&ConId(tag.0)) => "list".into(),
            Some(data) if !constructor.name.starts_with('(') => format!("`{}`", self.core.types[data.0 as usize].name),
            _ => "tuple".into(),
        }
    }

    fn subject(&self, loss: Loss) -> String {
        let part = if let Part::Data(tag) = loss.part { self.type_name(tag) } else { "function".into() };
        match loss.holder.map(|holder| (holder, self.type_name(holder))) {
            Some((_, holder)) if holder == part => format!("the {part}"),
            Some((_, holder)) if !holder.starts_with('`') => format!("the {part} in a {holder}"),
            Some((holder, _)) => format!("the {part} in {}", self.constructor(holder)),
            None => format!("the {part}"),
        }
    }

    /// What has grown comes first, since that is what most often keeps an interpreter in the code.
    fn losses(&self, decisions: &[(Span, Decision)]) -> Vec<String> {
        let mut stories = BTreeMap::new();
        for &(place, decision) in decisions {
            if let Decision::Forgot(loss) = decision
                && let Some(story) = story(loss)
            {
                stories.entry((loss.cause, loss.holder.is_none(), self.subject(loss), story)).or_insert(place);
            }
        }
        let advice = stories.keys().next().map(|(.., story)| story.1.into());
        let rows = stories
            .iter()
            .map(|((_, _, subject, story), &place)| format!("{subject} {}, at {}", story.0, self.session.place(place)));
        [listing("forgets", rows.collect()), listing("try", Vec::from_iter(advice))].concat()
    }

    fn packs(&self, decisions: &[(Span, Decision)]) -> Vec<String> {
        let packed = |&(_, decision): &(Span, Decision)| match decision {
            Decision::Packed(tag) => Some(format!("a {} as one thunk", self.type_name(tag))),
            _ => None,
        };
        listing("packs", Vec::from_iter(BTreeSet::from_iter(decisions.iter().filter_map(packed))))
    }

    fn guards(&self, decisions: &[(Span, Decision)]) -> Vec<String> {
        let mut places = BTreeMap::<String, BTreeSet<String>>::new();
        for &(place, decision) in decisions {
            if let Decision::Promoted(tag) = decision {
                places.entry(self.session.place(place)).or_default().insert(self.constructor(tag));
            }
        }
        let row = |(place, names)| format!("{} at {place}", Vec::from_iter(names).join(" "));
        let dropped = decisions.iter().filter(|it| it.1 == Decision::WentBack).map(|it| self.session.place(it.0));
        let dropped =
            BTreeSet::from_iter(dropped).into_iter().map(|place| format!("the guards at {place}, which seldom passed"));
        [listing("guards on", places.into_iter().map(row).collect()), listing("gave up", dropped.collect())].concat()
    }

    fn kept_calls(&self, decisions: &[(Span, Decision)]) -> Vec<String> {
        let sources = &self.session.machine.runtime.program.sources;
        let mut calls: Vec<_> = decisions
            .iter()
            .filter_map(|&(span, decision)| if let Decision::Kept(why) = decision { Some((span, why)) } else { None })
            .collect();
        calls.chunk_by_mut(|a, b| a.0 == b.0).for_each(|same| same.sort_by_key(|call| call.1 as u8));
        calls.dedup();
        let row =
            |(span, why)| format!("`{}` at {}; {}", sources.excerpt(span), self.session.place(span), describe(why));
        listing("calls", calls.into_iter().map(row).collect())
    }

    pub(super) fn rules(&self) -> Vec<String> {
        let mut fired = BTreeMap::new();
        for (entry, count) in &self.census.decisions {
            if let Decision::Rewrote(index) = entry.decision {
                fired.entry(index).or_insert((&self.core.rules[index].name, 0)).1 += count;
            }
        }
        let heading = (!fired.is_empty()).then(|| "RULES that fired:".into());
        heading
            .into_iter()
            .chain(fired.values().map(|(name, count)| format!("  {} × {name:?}", figure(*count))))
            .collect()
    }
}
