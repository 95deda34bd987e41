//! When to search for a running loop, and for how long.

use super::ledger::Ticks;
use super::{ALLOWANCE, GUEST_SHARE, SEARCH_STEPS, SHARE, STEP};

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
    /// The steps that searches have been given beyond their share.
    extended: u64,
    pub ownership: Ownership,
    /// Whether the last search found that the running loop has effects which no search can do.
    pub has_met_effect: bool,
    /// Whether the last search has met a large guest, but has yet to see most of it.
    pub is_closing_in: bool,
    /// Whether a stream has advanced since the machine last asked.
    pub streaming: bool,
}

impl Schedule {
    pub fn due(&self, first: u64) -> u64 {
        self.due.unwrap_or(first)
    }

    /// The steps that a search may take now, if one is due. Code that has taken over is only looked in on, to notice
    /// soon when the machine has left it.
    pub fn steps(&mut self, reductions: u64, now: Ticks, has_taken_over: bool, is_afforded: bool) -> Option<u64> {
        let waited = reductions - self.searched;
        // A loop over a stream would wrap many frames at once, each before the last is specialized.
        if std::mem::take(&mut self.streaming) || !is_afforded || has_taken_over && waited < self.long_rest {
            self.due = Some(reductions + self.rest.max(waited / SHARE as u64));
            return None;
        }
        let earned = ((now - self.searched_at) / if self.is_closing_in { GUEST_SHARE } else { SHARE }).0 / STEP.0;
        Some((earned as u64).max(if has_taken_over { 0 } else { waited.min(SEARCH_STEPS) }))
    }

    /// More steps for a search that promises, for as long as all those are within the allowance.
    pub fn extension(&mut self) -> Option<u64> {
        self.extended += SEARCH_STEPS;
        (STEP * self.extended as i64 <= ALLOWANCE).then_some(SEARCH_STEPS)
    }

    pub fn has_rested_long(&self, reductions: u64) -> bool {
        reductions - self.searched >= self.long_rest
    }

    /// For a search that came at once to the end of its frames. It leaves what it had earned to the next.
    pub fn postpone(&mut self, reductions: u64, first: u64) {
        self.rest = 2 * self.rest.max(first);
        self.due = Some(reductions + if self.ownership == Ownership::Wanted { first } else { self.rest });
    }

    /// The wait doubles with each search that finds nothing.
    pub fn rest(&mut self, reductions: u64, now: Ticks, first: u64, found: bool) {
        self.rest = if found { first } else { 2 * self.rest.max(first) };
        self.long_rest = 2 * self.long_rest.max(SHARE as u64 * SEARCH_STEPS * STEP.0 as u64);
        self.long_rest = self.long_rest.min(reductions.max(SHARE as u64 * SEARCH_STEPS * STEP.0 as u64));
        let wait = if self.ownership == Ownership::Wanted { first } else { self.rest };
        self.due = Some(reductions + wait);
        if self.ownership != Ownership::Wanted {
            (self.searched, self.searched_at) = (reductions, now);
        }
    }
}
