//! Reports what specialization removed from a run, and what it left.

mod decisions;

use super::Session;
use crate::gc::Tag;
use crate::lang::core::{ConId, Core};
use crate::machine::census::{Census, Object, Work};
use hashbrown::HashSet;
use std::cmp::Reverse;
use std::collections::BTreeMap;

const MAX_FUNCTIONS: usize = 8;
const MAX_ITEMS: usize = 5;
/// What happens less than once in this many reductions is rare, and in this many negligible.
const RARE: u64 = 100;
const NEGLIGIBLE: u64 = 1000;

impl Session {
    /// Counts what all code does from now on.
    pub fn start_explanation(&mut self) {
        self.machine.start_census();
    }

    /// Stops counting, and reports for a reader: which of the program's data types the running code still handled,
    /// the hottest code with what it inspected and allocated, what was forgotten there and which calls were not
    /// unfolded, and the `RULES` that fired.
    pub fn finish_explanation(&mut self) -> String {
        let census = self.machine.finish_census();
        // A block that machine code has left halfway is counted by both tiers.
        let counted = census.specialized.values().chain(census.source.values()).map(|work| work.reductions).sum();
        let total = self.stats().reductions.max(counted);
        let report = Report { session: self, core: &self.machine.runtime.program.core, census, total };
        let sections = [report.types(), report.shares(), report.hottest(), report.rules()];
        let sections: Vec<_> =
            sections.iter().filter(|lines| !lines.is_empty()).map(|lines| lines.join("\n")).collect();
        sections.join("\n\n")
    }
}

struct Report<'a> {
    session: &'a Session,
    core: &'a Core,
    census: Census,
    total: u64,
}

/// With commas between the thousands.
fn figure(count: u64) -> String {
    let digits: Vec<char> = count.to_string().chars().collect();
    digits.rchunks(3).rev().map(String::from_iter).collect::<Vec<_>>().join(",")
}

/// How often these constructors were inspected, and how often allocated.
fn uses<'w>(works: impl Iterator<Item = &'w Work>, constructors: &[ConId]) -> (u64, u64) {
    works.fold((0, 0), |(inspected, allocated), work| {
        let found = work.inspected.iter().filter(|((_, tag), _)| constructors.contains(&ConId(tag.0)));
        let made = constructors.iter().filter_map(|con| work.allocated.get(&Object::Constructor(con.0)));
        (inspected + found.map(|entry| entry.1).sum::<u64>(), allocated + made.sum::<u64>())
    })
}

/// A heading beside the first few items.
fn listing(heading: &str, items: Vec<String>) -> Vec<String> {
    let more = Some(items.len().saturating_sub(MAX_ITEMS)).filter(|&more| more > 0);
    let items = items.into_iter().take(MAX_ITEMS).chain(more.map(|more| format!("and {more} more")));
    items.enumerate().map(|(row, item)| format!("    {:<11}{item}", if row == 0 { heading } else { "" })).collect()
}

impl Report<'_> {
    fn percent(&self, reductions: u64) -> String {
        format!("{:.1}%", 100.0 * reductions as f64 / self.total.max(1) as f64)
    }

    fn is_rare(&self, count: u64) -> bool {
        count < self.total.div_ceil(RARE)
    }

    fn is_negligible(&self, count: u64) -> bool {
        count < self.total.div_ceil(NEGLIGIBLE)
    }

    /// An interpreter has disappeared if the type of its syntax has.
    fn types(&self) -> Vec<String> {
        let own = self.core.globals.iter().filter(|global| self.session.machine.runtime.is_user_source(global.span));
        let modules: HashSet<_> = own.map(|global| &global.module).collect();
        let types: Vec<_> = self.core.types.iter().filter(|data| modules.contains(&data.module)).collect();
        let width = types.iter().map(|data| data.name.chars().count()).max().unwrap_or(0);
        let rows = types.iter().map(|data| {
            let works = self.census.specialized.values().chain(self.census.source.values());
            let (inspected, allocated) = uses(works, &data.constructors);
            let verdict = match inspected + allocated {
                count if self.is_negligible(count) => "gone",
                count if self.is_rare(count) => "rare",
                _ => "remains",
            };
            let (inspected, allocated) = (figure(inspected), figure(allocated));
            format!("  {:<width$}  {verdict:<7}  {inspected} inspected, {allocated} allocated", data.name)
        });
        let heading = "The program's data types, in the code that ran:";
        (width > 0).then(|| heading.into()).into_iter().chain(rows).collect()
    }

    fn shares(&self) -> Vec<String> {
        let [specialized, source] = [&self.census.specialized, &self.census.source]
            .map(|works| works.values().map(|work| work.reductions).sum::<u64>());
        let rest = self.total.saturating_sub(specialized + source);
        let [specialized, source, rest, compiled] =
            [specialized, source, rest, self.census.compiled].map(|count| self.percent(count));
        let total = figure(self.total);
        vec![
            format!(
                "Of {total} reductions, {specialized} ran specialized, {source} ran as written, and {rest} went on specializing."
            ),
            format!("Machine code ran {compiled}."),
        ]
    }

    fn hottest(&self) -> Vec<String> {
        let specialized = self.census.specialized.iter().map(|entry| (entry, true));
        let mut all: Vec<_> = specialized.chain(self.census.source.iter().map(|entry| (entry, false))).collect();
        all.retain(|((_, work), _)| !self.is_rare(work.reductions));
        all.sort_by_key(|((function, work), _)| (Reverse(work.reductions), function.1.start));
        let mut lines: Vec<String> = (!all.is_empty()).then(|| "The hottest code:".into()).into_iter().collect();
        for (((name, span), work), is_specialized) in all.into_iter().take(MAX_FUNCTIONS) {
            let form = if is_specialized { "specialized" } else { "as written" };
            lines.push(format!("  {}  {name} ({}), {form}", self.percent(work.reductions), self.session.place(*span)));
            let reasons = if is_specialized { self.specialized_rows(*span) } else { self.source_rows(*span) };
            lines.extend([self.inspections(work), self.allocations(work), reasons].concat());
        }
        lines
    }

    fn constructor(&self, tag: Tag) -> String {
        format!("`{}`", self.core.constructors[tag.0 as usize].name)
    }

    /// Leaves out the branches on the result of a comparison, which is no data structure.
    fn inspections(&self, work: &Work) -> Vec<String> {
        let verdicts = [ConId::FALSE, ConId::TRUE, ConId::LT, ConId::EQ, ConId::GT];
        let mut places = BTreeMap::<String, (u64, BTreeMap<u32, String>)>::new();
        for (&(span, tag), runs) in work.inspected.iter().filter(|((_, tag), _)| !verdicts.contains(&ConId(tag.0))) {
            let (count, names) = places.entry(self.session.place(span)).or_default();
            *count += runs;
            names.insert(tag.0, self.constructor(tag));
        }
        let mut places: Vec<_> = places.into_iter().filter(|(_, (count, _))| !self.is_negligible(*count)).collect();
        places.sort_by_key(|(_, (count, _))| Reverse(*count));
        let rows = places.into_iter().map(|(place, (count, names))| {
            format!("{} × {} at {place}", figure(count), Vec::from_iter(names.into_values()).join(" "))
        });
        listing("inspects", rows.collect())
    }

    fn allocations(&self, work: &Work) -> Vec<String> {
        let mut objects: Vec<_> = work.allocated.iter().filter(|entry| !self.is_negligible(*entry.1)).collect();
        objects.sort_by_key(|&(object, count)| (Reverse(count), object));
        let rows = objects.into_iter().map(|(&object, &count)| match object {
            Object::Constructor(tag) => format!("{} × {}", figure(count), self.constructor(Tag(tag))),
            Object::Closure => format!("{} × closure", figure(count)),
            Object::Thunk => format!("{} × thunk", figure(count)),
        });
        listing("allocates", rows.collect())
    }
}
