//! What the units of one lambda, or one opening or takeover, have cost and saved, and what else they have shown.

use super::ledger::{Ticks, is_plain};
use super::{FEW, GUEST_OVERDRAFT, MANY};
use crate::specialize::unit::{Hoisting, Maker};
use std::cell::Cell;
use std::rc::Rc;

#[derive(Default)]
pub struct Account {
    /// Whether it is that of a takeover or an opening, and not of a lambda.
    pub runs_once: bool,
    /// What its units have saved, less what writing them has cost.
    pub(super) balance: Cell<Ticks>,
    /// What compiling them is expected to cost. That comes much later, when it is too late to write less.
    pub(super) expected: Cell<Ticks>,
    /// What waiting for machine code, leaving it and compiling it has cost in fact.
    pub(super) warm_up: Cell<Ticks>,
    /// How many entries of its units have been written, and how many of those gained nothing.
    entries: Cell<usize>,
    plain_entries: Cell<usize>,
    /// The most generations of any chain of its units.
    pub(super) longest_chain: Cell<u32>,
    /// The maker whose closures of this lambda form that chain, while it grows.
    pub stream: Cell<Option<Maker>>,
    /// Whether syntax was seen to recur in its code, a closure of it has collapsed, or the program has asked for one.
    pub has_guest: Cell<bool>,
    /// Whether it is the user's, and scouting has seen its closures called on the way through a guest.
    pub is_on_guests_path: Cell<bool>,
    /// Whether one of its closures had to wait only since the run was short. What others lose meanwhile does not then
    /// hold up its first unit, since a closure whose few calls are long could never work that off.
    pub keeps_turn: Cell<bool>,
    /// Whether any closure of it has been specialized.
    pub is_tried: Cell<bool>,
    /// Whether the unit that it last paid for [does](crate::specialize::unit::Unit::collapses).
    pub collapses: Cell<bool>,
    /// How many calls of its closures have been scouted, apart from those that were passed a guest and opened.
    pub vain_scoutings: Cell<usize>,
    /// Whether one of its calls has proved to have no guest, or no input.
    pub is_ordinary: Cell<bool>,
    /// Whether the last call that was scouted did long work on syntax, and had no input to be opened for.
    pub sets_up_guest: Cell<bool>,
    /// Whether its closures are shifts that form a stream.
    pub ages: Cell<bool>,
    /// What its new units hoist: no more than the last one that was evicted.
    pub hoisting: Cell<Hoisting>,
}

impl Account {
    pub fn for_one_run(has_guest: bool) -> Rc<Account> {
        Rc::new(Account { runs_once: true, has_guest: has_guest.into(), ..Account::default() })
    }

    /// A saving is a negative cost. Only so much is remembered that one good closure cannot pay for any number of bad.
    pub(super) fn charge(&self, cost: Ticks) {
        let most = GUEST_OVERDRAFT + self.expected.get().max(self.warm_up.get());
        self.balance.update(|balance| (balance - cost).min(most));
    }

    pub fn note_entry(&self, size: u32, weight: u32) {
        self.entries.update(|count| count + 1);
        self.plain_entries.update(|count| count + usize::from(is_plain(size, weight.into())));
    }

    /// Whether many of its closures have been tried, and nearly all in vain. Copies of one code are slower than it is.
    pub fn is_barren(&self) -> bool {
        let (all, plain) = (self.entries.get(), self.plain_entries.get());
        all >= MANY && FEW * (all - plain) < all && self.standing() < Ticks::ZERO
    }

    /// What it may lose on work that would otherwise be worth this much.
    pub(super) fn overdraft(&self, usual: Ticks) -> Ticks {
        if self.has_guest.get() { GUEST_OVERDRAFT } else { usual }
    }

    pub(super) fn standing(&self) -> Ticks {
        self.balance.get() - self.expected.get().max(self.warm_up.get())
    }
}

/// Accounts that each serve one run of some code.
#[derive(Default)]
pub(super) struct Book {
    pub(super) open: Vec<Rc<Account>>,
    /// The standing of those that are closed.
    past: Ticks,
}

impl Book {
    pub(super) fn has(&self, account: &Account) -> bool {
        self.open.iter().any(|known| std::ptr::eq(&**known, account))
    }

    pub(super) fn add(&mut self, account: &Rc<Account>) {
        if !self.has(account) {
            self.open.push(account.clone());
        }
    }

    pub(super) fn standing(&self) -> Ticks {
        self.open.iter().fold(self.past, |sum, account| sum + account.standing())
    }

    pub(super) fn close(&mut self, is_dead: impl Fn(&Rc<Account>) -> bool) {
        for closed in self.open.extract_if(.., |account| is_dead(account)) {
            self.past = (self.past + closed.standing()).min(GUEST_OVERDRAFT);
        }
    }
}
