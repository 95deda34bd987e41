//! When to search for a running loop, and for how long.

use super::ledger::{Ledger, Ticks};
use super::{GUEST_SHARE, OVERDRAFT, SEARCH_STEPS, SHARE, STEP};

/// The least wait for a search in code that has taken over: that which pays for a whole one.
const LONG_REST: u64 = SHARE as u64 * SEARCH_STEPS * STEP.0 as u64;

/// Whether the next search should be told which objects only the running code can reach. That takes a full collection.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Ownership {
    #[default]
    Unasked,
    Wanted,
    /// It was told, in vain, and is to make do without.
    Tried,
}

/// Counts are of reductions.
#[derive(Default)]
pub struct Schedule {
    /// When the machine next asks, unless that is the first time.
    due: Option<u64>,
    /// When the last search ended, and how long to wait after it.
    searched: u64,
    searched_at: Ticks,
    rest: u64,
    /// The same wait for a search in code that has taken over already.
    long_rest: u64,
    /// The steps that searches have been given beyond their end.
    extended: u64,
    /// The time up to which the run has been scouted.
    scouted: Ticks,
    pub ownership: Ownership,
    /// Whether there is a sign of a guest that no opening or search has followed up.
    pub has_lead: bool,
    /// Whether the last search found that the running loop has effects which no search can do.
    pub has_met_effect: bool,
    /// Whether the last search has met a large guest, but has yet to see most of it.
    pub is_closing_in: bool,
    /// The wait up to which the next search gives way to other specializing.
    patience: u64,
}

impl Schedule {
    pub fn due(&self, first: u64) -> u64 {
        self.due.unwrap_or(first)
    }

    /// The steps that a search may take now, if one is due. Code that has taken over is only looked in on, to notice
    /// soon when the machine has left it.
    pub fn steps(&mut self, reductions: u64, ledger: &Ledger, has_taken_over: bool, may_be_large: bool) -> Option<u64> {
        let (waited, now) = (reductions - self.searched, ledger.now);
        let earned = ((now - self.searched_at) / if self.is_closing_in { GUEST_SHARE } else { SHARE }).0 / STEP.0;
        let least = waited.min(SEARCH_STEPS);
        // A large guest shows only to long searches, which the wait has paid for.
        let is_prepaid = earned as u64 >= least && (may_be_large || self.is_closing_in);
        let is_afforded = ledger.affords_takeover(may_be_large) && (is_prepaid || ledger.affords_search());
        if waited < std::mem::take(&mut self.patience)
            || !is_afforded
            || !(self.has_lead || self.ownership == Ownership::Wanted || ledger.has_rented_search())
            || has_taken_over && !self.has_rested_long(reductions)
        {
            self.due = Some(reductions + self.rest.max(waited / SHARE as u64));
            return None;
        }
        self.has_lead = false;
        Some((earned as u64).max(if has_taken_over { 0 } else { least }))
    }

    /// Notes that a stream has advanced, or that code for a closure has collapsed. A loop that took over now would wrap
    /// many frames or levels at once, each before the last is specialized.
    pub fn yield_for(&mut self, wait: u64) {
        self.patience = self.patience.max(wait);
    }

    /// The calls within one that was scouted have been seen with it.
    pub fn has_passed_scouted(&self, now: Ticks) -> bool {
        now >= self.scouted
    }

    /// The reductions of scouting are no sign of a running loop, so the next search is `due` that much later.
    pub fn note_scouted(&mut self, now: Ticks, steps: u64, due: u64) {
        (self.scouted, self.due) = (now + Ticks(steps as i64), Some(due));
    }

    /// More steps for a search that promises, for as long as all those are within the overdraft.
    pub fn extension(&mut self) -> Option<u64> {
        self.extended += SEARCH_STEPS;
        (STEP * self.extended as i64 <= OVERDRAFT).then_some(SEARCH_STEPS)
    }

    pub fn has_rested_long(&self, reductions: u64) -> bool {
        reductions - self.searched >= self.long_rest.max(LONG_REST)
    }

    /// For a search that came at once to the end of its frames. It leaves what it had earned to the next.
    pub fn postpone(&mut self, reductions: u64, first: u64) {
        self.rest = 2 * self.rest.max(first);
        self.due = Some(reductions + if self.ownership == Ownership::Wanted { first } else { self.rest });
    }

    /// The wait doubles with each search that finds nothing.
    pub fn rest(&mut self, reductions: u64, now: Ticks, first: u64, found: bool) {
        self.rest = if found { first } else { 2 * self.rest.max(first) };
        self.long_rest = 2 * self.long_rest.max(LONG_REST);
        self.long_rest = self.long_rest.min(reductions.max(LONG_REST));
        let wait = if self.ownership == Ownership::Wanted { first } else { self.rest };
        self.due = Some(reductions + wait);
        if self.ownership != Ownership::Wanted {
            (self.searched, self.searched_at) = (reductions, now);
        }
    }
}
