//! Rent before you buy: what specializing has cost and saved, and what it may spend next.
//!
//! Each source lambda has an account, and so has the run. While both are in funds a closure is specialized as soon as
//! it is called again. After that it must first be called often enough to work off the debt.

use super::account::{Account, Book};
use super::{
    ALLOWANCE, COMPILE, FEW, FUNCTION_SIZE, GAIN, GUEST_OVERDRAFT, GUEST_SHARE, NATIVE_SPEEDUP, OVERDRAFT,
    PEAK_SPEEDUP, ROOM, SHARE, SHORT_WORK, SYNTAX, TOWER_OVERDRAFT,
};
use crate::code::Origin;
use crate::specialize::unit::Unit;
use derive_more::{Add, AddAssign, Div, Mul, Neg, Sub};
use hashbrown::HashMap;
use std::rc::{Rc, Weak};

/// An amount of time, counted so that runs repeat: one is a reduction in the interpreter.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Add, AddAssign, Sub, Neg, Mul, Div)]
pub struct Ticks(pub i64);

impl Ticks {
    pub const ZERO: Ticks = Ticks(0);
}

/// What compiling code of this size will cost, over what compiling the `weight` reductions that it replaces would.
pub fn compile_estimate(size: u32, weight: u64) -> Ticks {
    let size = i64::from(size);
    COMPILE * (size + FUNCTION_SIZE) * size.max(1) / (weight as i64).max(size).max(1)
}

/// What the unit of a closure with so many calls may cost, whatever others have lost. With nothing, it would be a call
/// of the general code for good.
pub fn prepaid(calls: i64) -> Ticks {
    (ALLOWANCE / FEW as i64 + Ticks(calls.saturating_mul(SHARE))).min(OVERDRAFT)
}

/// What the run has done so far.
#[derive(Clone, Copy)]
pub struct Work {
    pub reductions: u64,
    /// Those of them that machine code did.
    pub native: u64,
    pub allocated_words: u64,
}

/// See [`GAIN`].
pub fn is_plain(size: u32, weight: u64) -> bool {
    weight < GAIN * u64::from(size)
}

/// What the holes of a unit may lose. The more it has shown, the more that is. Data can look like syntax, so once enough
/// is written, only code that collapses is still taken for a guest's. That of an opening has been scouted.
fn overdraft_of(unit: &Unit) -> Ticks {
    match () {
        () if unit.is_prized.get() || !unit.is_large() => unit.account.overdraft(OVERDRAFT),
        () if unit.is_large_and_plain(0, 0) => ALLOWANCE,
        () if unit.collapses() || unit.guest.is_some() => unit.account.overdraft(OVERDRAFT),
        () => OVERDRAFT,
    }
}

/// What one run of specialized code gains over the compiled code that it replaces, in reductions of machine code.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Merit(i64);

impl Merit {
    pub fn of(weight: u32, size: u32) -> Merit {
        Merit(i64::from(weight) - NATIVE_SPEEDUP * i64::from(size))
    }
}

/// The most that the code for any closure has shown.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
enum Sign {
    #[default]
    None,
    /// It has read syntax, and has collapsed.
    Guest,
    Tower,
}

#[derive(Default)]
pub struct Ledger {
    /// The time that the run has taken, as the machine last told it.
    pub now: Ticks,
    /// The sum of the lambdas' accounts.
    overall: Account,
    /// The same without what a guest's closures have saved, which says nothing of what others would.
    ordinary: Account,
    /// These two include the next two.
    takeovers: Book,
    searches: Account,
    /// A call is scouted and opened at its start or never, so that must not depend on what loops have lost before it.
    openings: Book,
    scouting: Account,
    closures_show: Sign,
    /// By lambda. The weak reference keeps its address from being used again.
    accounts: HashMap<*const Origin, (Weak<Origin>, Rc<Account>)>,
}

impl Ledger {
    pub fn set_clock(&mut self, Work { reductions, native, allocated_words }: Work) {
        let interpreted = Ticks(reductions.saturating_sub(native) as i64);
        let now = interpreted + Ticks(native as i64) / PEAK_SPEEDUP + Ticks(allocated_words as i64) / NATIVE_SPEEDUP;
        // The specializer's own reductions may later be counted as those of machine code.
        self.now = self.now.max(now);
    }

    pub fn account(&mut self, origin: &Rc<Origin>) -> Rc<Account> {
        self.accounts.entry(Rc::as_ptr(origin)).or_insert_with(|| (Rc::downgrade(origin), Rc::default())).1.clone()
    }

    pub fn add_takeover(&mut self, account: &Rc<Account>) {
        self.takeovers.add(account);
    }

    pub fn add_opening(&mut self, account: &Rc<Account>) {
        self.takeovers.add(account);
        self.openings.add(account);
    }

    /// Whether a search or an opening has met one.
    pub fn is_running_guest(&self) -> bool {
        self.searches.has_guest.get() || self.openings.open.iter().any(|account| account.has_guest.get())
    }

    /// Notes what a unit has shown so far. It speaks for the closures of all lambdas, since a guest's function calls others.
    pub fn note_written(&mut self, unit: &Unit) {
        let is_guests = unit.knows_captures() && unit.has_read_syntax.get() && !unit.account.runs_once;
        let sign = match () {
            () if unit.is_in_tower() => Sign::Tower,
            () if is_guests && unit.collapses() => Sign::Guest,
            () => Sign::None,
        };
        self.closures_show = self.closures_show.max(sign);
    }

    pub fn charge_scouting(&mut self, cost: Ticks) {
        self.scouting.charge(cost);
    }

    /// Whether a call of the lambda with this account may be scouted. Only its first few have funds of their own.
    pub fn affords_scouting(&self, account: &Account) -> bool {
        if account.vain_scoutings.get() >= FEW {
            return self.affords_search() && self.affords_takeover(false);
        }
        let for_scouting = (ALLOWANCE * 2 + self.now / 2).min(GUEST_OVERDRAFT) + self.share();
        let for_openings = GUEST_OVERDRAFT * 2 + self.now / GUEST_SHARE;
        (self.scouting.standing() + for_scouting).min(self.openings.standing() + for_openings) >= Ticks::ZERO
    }

    pub fn charge_search(&mut self, cost: Ticks) {
        self.searches.charge(cost);
    }

    /// Searches may lose more once that for a unit on this account has met a guest.
    pub fn note_searched(&mut self, account: &Account) {
        self.searches.has_guest.update(|has| has || account.has_guest.get());
    }

    pub fn affords_search(&self) -> bool {
        self.searches.standing() + self.searches.overdraft(ALLOWANCE * 2) + self.share() >= Ticks::ZERO
    }

    /// Whether the run has been long enough for one more search in vain. Until a guest is met, searches and closures
    /// together lose less than it has taken, so a short run loses little, and a guest waits no longer than they have.
    /// Closures go first, since a loop that took over in a tower would wrap levels that are not yet specialized.
    pub fn has_rented_search(&self) -> bool {
        let lost = self.searches.standing() + self.overall.balance.get().min(Ticks::ZERO);
        self.searches.has_guest.get() || lost + self.now / 2 >= SHORT_WORK
    }

    /// Whether the loops taken over so far have lost so little that another may be.
    pub fn affords_takeover(&self, may_be_large: bool) -> bool {
        let share = if may_be_large { self.now / GUEST_SHARE } else { self.share() };
        // A guest is worth a second try at once, from another place.
        let has_guest = self.takeovers.open.last().is_some_and(|last| last.has_guest.get() && last.collapses.get());
        self.takeovers.standing() + OVERDRAFT + if has_guest { GUEST_OVERDRAFT } else { Ticks::ZERO } + share
            > Ticks::ZERO
    }

    /// What the holes of a large guest may still cost.
    fn funds_for_guest(&self) -> Ticks {
        self.takeovers.standing() + GUEST_OVERDRAFT + self.now * 2
    }

    pub fn sweep(&mut self) {
        // Those that no unit has any more. That of an opening is in both books.
        self.openings.close(|account| Rc::strong_count(account) == 2);
        self.takeovers.close(|account| Rc::strong_count(account) == 1);
        self.accounts.retain(|_, (origin, _)| origin.strong_count() > 0);
    }

    #[inline]
    fn books<'a>(&'a self, account: &'a Account) -> impl Iterator<Item = &'a Account> {
        [account].into_iter().chain((!account.runs_once).then_some(&self.overall))
    }

    #[inline]
    pub fn charge(&mut self, account: &Account, cost: Ticks) {
        self.books(account).for_each(|it| it.charge(cost));
        if !account.runs_once && (cost > Ticks::ZERO || !account.has_guest.get()) {
            self.ordinary.charge(cost);
        }
    }

    pub fn expect(&mut self, account: &Account, cost: Ticks) {
        self.books(account).for_each(|it| it.expected.update(|expected| expected + cost));
    }

    pub fn charge_warm_up(&mut self, account: &Account, cost: Ticks) {
        self.books(account).for_each(|it| it.warm_up.update(|warm_up| warm_up + cost));
    }

    /// A chain in which each unit replaces the last, and gains more than that one did, spares call-by-need a walk
    /// that grows without bound. So while its longest chain grows, a lambda owes nothing. Says whether that one did.
    pub fn extend_chain(&mut self, account: &Account, generation: u32) -> bool {
        let is_longest = account.longest_chain.replace(generation.max(account.longest_chain.get())) < generation;
        if is_longest {
            self.forgive(account);
        }
        is_longest
    }

    /// No one link is worth more than an allowance.
    pub fn forgive(&mut self, account: &Account) {
        self.charge(account, account.balance.get().clamp(-ALLOWANCE, Ticks::ZERO));
        self.expect(account, -account.expected.get().min(ALLOWANCE));
        self.charge_warm_up(account, -account.warm_up.get().min(ALLOWANCE));
    }

    fn share(&self) -> Ticks {
        self.now / SHARE
    }

    /// What the holes of a unit on this account may still cost.
    fn funds(&self, account: &Account, overdraft: Ticks) -> Ticks {
        let own = account.balance.get() - account.expected.get();
        match () {
            // Each such unit starts afresh, but for the share, which is one for them all.
            () if account.runs_once => {
                let is_counted = self.takeovers.has(account);
                let others = self.takeovers.standing() - if is_counted { account.standing() } else { Ticks::ZERO };
                own + overdraft + (self.share() + others).clamp(Ticks::ZERO, self.share())
            }
            () if own > Ticks::ZERO => own + overdraft + self.share(),
            () => own.min(self.overall.standing() + OVERDRAFT) + overdraft + self.share(),
        }
    }

    /// What the holes of a unit may still cost, all things considered.
    pub fn funds_of(&self, unit: &Unit) -> Ticks {
        // A new unit has shown nothing yet, and the first hole of a level may be its longest.
        let serves_tower = self.closures_show == Sign::Tower && unit.collapses() && !unit.account.runs_once;
        let for_tower = if serves_tower { TOWER_OVERDRAFT } else { Ticks::ZERO };
        let usual = self.funds(&unit.account, overdraft_of(unit) + for_tower);
        let syntax = unit.large_guest();
        let funds = if syntax.is_some() { usual.max(self.funds_for_guest()) } else { usual };
        let for_guest =
            SYNTAX * unit.guest.as_ref().filter(|_| !unit.is_large_and_plain(0, 0)).map_or(0, |it| it.size() as i64);
        (funds + for_guest)
            .max(unit.prepaid - unit.spent.get())
            .min(self.ceiling(syntax) + for_tower + for_guest - unit.spent.get())
    }

    /// What one unit may cost in all, if it has a large guest of so many objects. Savings are estimates, and must not
    /// keep a unit growing for ever. A guest's code is linear in its syntax, so one that costs more is unrolling data.
    fn ceiling(&self, syntax: Option<usize>) -> Ticks {
        GUEST_OVERDRAFT * 2 + syntax.map_or(self.now / GUEST_SHARE, |objects| SYNTAX / 2 * objects as i64)
    }

    pub fn has_paid(&self, account: &Account) -> bool {
        account.balance.get() > Ticks::ZERO
    }

    pub fn is_in_funds(&self, account: &Account) -> bool {
        account.balance.get() + OVERDRAFT > Ticks::ZERO
    }

    /// How many more calls than usual a closure on this account needs before it is specialized. A level of a
    /// tower may owe more: if it waited, the unit above it would have to do its work too. For the same reason, the
    /// losses of ordinary closures must not hold up those of a guest.
    pub fn rent(&self, account: &Account, is_level: bool) -> i64 {
        let own = account.standing();
        let allowance = if is_level { GUEST_OVERDRAFT } else { ALLOWANCE };
        let has_turn = account.keeps_turn.get() && !account.is_tried.get();
        let for_all = if account.has_guest.get() || has_turn { GUEST_OVERDRAFT } else { allowance } * 2;
        let for_tower = if is_level && self.closures_show == Sign::Tower { TOWER_OVERDRAFT } else { Ticks::ZERO };
        let funds = (own + allowance).min(self.overall.standing() + for_all) + for_tower + self.share();
        if own > Ticks::ZERO { 0 } else { (-funds / SHARE).0.max(0) }
    }

    /// The same for a run that is still too short to pay for what its closures have cost, which then goes to those that
    /// are called often. The estimate for compiling is left out, since a short run does not come to that.
    /// One with no captures is no function of a guest's, though it may be called by one.
    pub fn early_rent(&self, account: &Account, has_captures: bool) -> i64 {
        let is_paid = self.ordinary.balance.get() + SHORT_WORK + self.now / 2 >= Ticks::ZERO;
        let may_be_guests = has_captures && self.closures_show >= Sign::Guest;
        let serves_guest = account.has_guest.get() || account.is_on_guests_path.get() || may_be_guests;
        if is_paid || serves_guest || account.standing() > Ticks::ZERO { 0 } else { ROOM as i64 }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::lang::core::Span;
    use crate::specialize::unit::{Runs, Serial, Subject};

    fn after(reductions: u64, native: u64, allocated_words: u64) -> Ledger {
        let mut ledger = Ledger::default();
        ledger.set_clock(Work { reductions, native, allocated_words });
        ledger
    }

    #[test]
    fn machine_code_takes_less_time_unless_it_allocates() {
        let [interpreted, allocating, bare] = [after(3_200, 0, 0), after(3_200, 3_200, 3_200), after(3_200, 3_200, 0)];
        assert!(interpreted.now > allocating.now && allocating.now > bare.now);
    }

    #[test]
    fn a_unit_may_lose_more_the_more_it_has_shown() {
        let overdraft = |size: u32, gain: u64| {
            let unit = unit_on(Account::for_one_run(true), Subject::Takeover);
            unit.size.set(size);
            unit.weight.set(gain * u64::from(size));
            overdraft_of(&unit)
        };
        assert!(overdraft(1_000, 1) < overdraft(1_000, 3) && overdraft(1_000, 3) < overdraft(1_000, 30));
        assert_eq!(overdraft(10, 1), overdraft(1_000, 30));
    }

    #[test]
    fn only_its_syntax_lifts_the_ceiling_of_a_large_guest() {
        let (early, late) = (after(0, 0, 0), after(1 << 30, 0, 0));
        assert!(early.ceiling(None) < late.ceiling(None));
        assert_eq!(early.ceiling(Some(100)), late.ceiling(Some(100)));
        assert!(late.ceiling(Some(100)) < late.ceiling(None) && late.ceiling(None) < early.ceiling(Some(100_000)));
    }

    fn unit_on(account: Rc<Account>, subject: Subject) -> Unit {
        Unit::new(Serial(0), Origin::new("f".into(), Span::default()), account, subject)
    }

    #[test]
    fn a_started_unit_has_funds_whatever_others_have_lost() {
        let mut ledger = Ledger::default();
        ledger.charge(&Account::default(), GUEST_OVERDRAFT * 4);
        let unit = |prepaid| Unit { prepaid, ..unit_on(Rc::default(), Subject::Closure) };
        assert_eq!(ledger.funds_of(&unit(Ticks::ZERO)), Ticks::ZERO);
        assert!(Ticks::ZERO < ledger.funds_of(&unit(prepaid(2))));
        assert!(ledger.funds_of(&unit(prepaid(2))) < ledger.funds_of(&unit(prepaid(2_000))));
    }

    #[test]
    fn a_takeover_is_credited_only_with_its_gain_over_the_code_that_it_replaces() {
        let (unit, runs) = (unit_on(Account::for_one_run(true), Subject::Takeover), Runs { cost: 10, saved: 90 });
        assert_eq!(unit.replaced(runs), 100);
        unit.baseline.set(10);
        assert_eq!(unit.replaced(runs), runs.cost);
    }

    #[test]
    fn takeovers_have_one_share_between_them() {
        let (mut ledger, first, second) =
            (after(1 << 30, 0, 0), Account::for_one_run(false), Account::for_one_run(false));
        assert_eq!(ledger.funds(&second, OVERDRAFT), OVERDRAFT + ledger.share());
        ledger.add_takeover(&first);
        ledger.charge(&first, ledger.share() * 2);
        assert_eq!(ledger.funds(&second, OVERDRAFT), OVERDRAFT);
    }
}
