//! How often a closure must be called before it is specialized.

use super::account::Account;
use super::promise::has_kin_in_scope;
use super::{FEW, MANY, ROOM};
use crate::gc::Word;
use crate::runtime::{Runtime, Sharing, code_of};
use crate::specialize::Specializer;
use crate::specialize::aging::age_of;
use crate::specialize::unit::{Maker, Specialized};

impl Specializer {
    /// `i64::MAX` stands for never. The caller is the machine, or else the specializer itself.
    pub(in crate::specialize) fn calls_needed(&mut self, runtime: &Runtime, closure: Word, by_machine: bool) -> i64 {
        let code = code_of(closure);
        match runtime.options.sharing {
            _ if code.origin.is_aged.get() && code.arity() == 1 => i64::MAX,
            Sharing::Lazy => i64::MAX,
            Sharing::Complete => 1,
            Sharing::Bounded => {
                let account = self.ledger.account(&code.origin);
                let is_level = !by_machine && (account.has_guest.get() || self.is_writing_opening());
                let rent = self.ledger.rent(&account, is_level);
                match self.admit_frame(runtime, closure, &account, rent) {
                    true => 1,
                    false => self.calls_to_pay(runtime, closure, &account, rent),
                }
            }
        }
    }

    /// What an opening calls may be the first level of a tower, which never recovers if that has to wait.
    fn is_writing_opening(&self) -> bool {
        self.filling.iter().filter_map(|hole| hole.unit()).any(|unit| unit.is_opening.get())
    }

    /// Notes a frame of a stream, and says whether the closure is one. Waiting would have each frame run the last one's
    /// code for an unknown step.
    fn admit_frame(&mut self, runtime: &Runtime, closure: Word, account: &Account, rent: i64) -> bool {
        let maker = Maker::of(code_of(closure));
        // Closures that lose and stay young, as those of a search do, are no stream.
        let Some(age) = age_of(runtime, closure).filter(|&age| rent == 0 || age >= MANY) else {
            return rent == 0 && account.stream.get() == Some(maker);
        };
        if age >= MANY {
            self.ledger.forgive(account);
        }
        account.stream.set(Some(maker));
        true
    }

    fn calls_to_pay(&self, runtime: &Runtime, closure: Word, account: &Account, rent: i64) -> i64 {
        let (calls, heat, has_captures) = (closure.calls(), runtime.options.tuning.heat, closure.parts().len() > 0);
        match () {
            // Code must not take the memory that the program needs.
            () if runtime.store.bytes > runtime.options.max_memory / 2 || account.is_barren() => 2 * calls,
            // Its unit would hold the code of every level that it builds, and so none could be copied into the next.
            () if account.sets_up_guest.get() && !has_captures => heat + rent.max(ROOM as i64),
            // If this is the first level of a tower, those that are built on it while it waits never recover.
            () if calls >= FEW as i64 && !account.is_tried.get() && has_kin_in_scope(closure) => calls,
            () if runtime.options.tuning.spends_eagerly => heat + rent,
            () => {
                let early_rent = self.ledger.early_rent(account, has_captures);
                let knows_something = has_captures && runtime.is_user_source(code_of(closure).origin.span);
                let is_put_off = rent == 0 && early_rent > 0 && calls >= heat && knows_something;
                account.keeps_turn.update(|keeps| keeps || is_put_off);
                heat + rent.max(early_rent)
            }
        }
    }
}
