//! Which known parts have *decided* something. Those are the key of the code, and the rest may become its parameters.
//!
//! | part | has decided something once it is | and that is noted in |
//! |---|---|---|
//! | a node | branched on, called, evaluated, loaded from or hoisted | its witness |
//! | a constructor of the heap | branched on | the flag of its header |
//! | a closure of the heap | called | its count of calls |
//! | an integer | found equal to another, itself or after additions | its witness |
//!
//! A lookup by a program counter or an address ends by finding it equal to something. The test of a loop's counter
//! only ever finds it unequal, until the loop is over.

use super::syntax::Syntax;
use super::values::{SyntaxClock, Tests};
use crate::gc::{Kind, Tag, Word};
use crate::specialize::state::State;

/// A place in a unit's evidence. A state shares its witnesses with all that follows it, and so learns its future.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Witness(u32);

impl Witness {
    /// For what has decided nothing, and is in no state.
    pub const NONE: Witness = Witness(0);
    pub const DECIDED: Witness = Witness(1);
}

/// A small known integer with its witness, as one word: 32 bits of value, whether it was computed, and the witness.
/// It is an immediate to all that only moves it, and must be made [`plain`] before it reaches the heap or code.
#[derive(Clone, Copy)]
struct Traced(u64);

impl Traced {
    const BYTE: u64 = 0x1e;
    const COMPUTED: u64 = 1 << 31;
    const WITNESSES: usize = 1 << 23;

    #[inline]
    fn of(word: Word) -> Option<Traced> {
        (word.bits() & 0xff == Traced::BYTE).then_some(Traced(word.bits()))
    }

    fn witness(self) -> Witness {
        Witness((self.0 & (Traced::COMPUTED - 1)) as u32 >> Word::PAYLOAD_SHIFT)
    }
}

/// A word without its witness.
#[inline]
pub fn plain(word: Word) -> Word {
    Traced::of(word).map_or(word, |traced| Word::small(traced.0 as i64 >> 32))
}

/// Whether this is a number that may have come from arithmetic, and so may take any number of values. One that the
/// program spells out has only so many.
#[inline]
pub fn is_computed(word: Word) -> bool {
    match (Traced::of(word), word.as_int()) {
        (Some(traced), _) => traced.0 & Traced::COMPUTED != 0,
        (_, Some(int)) => i32::try_from(int).is_err(),
        _ => word.is_number(),
    }
}

/// Whether an object of the heap has decided something.
pub fn has_decided(object: Word) -> bool {
    match object.kind() {
        Some(Kind::Con) => object.is_flagged(),
        Some(Kind::Closure) => object.slot(0) != Word::ZERO,
        _ => false,
    }
}

#[derive(Clone, Copy)]
struct Entry {
    decided: bool,
    /// The terms of a sum or difference.
    terms: [Witness; 2],
    /// Whether it is a fixed step from its first term.
    steps: bool,
    /// Whether a test has found it unequal to another.
    differed: bool,
    /// Whether it was computed, and code tests it against an unknown, as a loop does its counter.
    counts: bool,
    /// Whether it counts, or was computed from one that does.
    follows_counter: bool,
    /// Present if it comes from a literal of the guest.
    tests: Option<Tests>,
}

const FRESH: Entry = Entry {
    decided: false,
    terms: [Witness::NONE; 2],
    steps: false,
    differed: false,
    counts: false,
    follows_counter: false,
    tests: None,
};

/// What a unit has seen of one constructor.
#[derive(Clone, Copy, Default)]
struct Constants {
    /// Whether one in the heap has decided something, and if so whether its type could be syntax.
    has_constant: bool,
    may_be_syntax: bool,
}

#[derive(Default)]
pub struct Evidence {
    entries: Vec<Entry>,
    pub syntax: Syntax,
    /// By constructor.
    seen: Vec<Constants>,
    clock: SyntaxClock,
}

impl Evidence {
    fn add(&mut self, entry: Entry) -> Witness {
        if self.entries.is_empty() {
            self.entries.reserve(32);
            self.entries.extend([FRESH, Entry { decided: true, ..FRESH }]);
        }
        if self.entries.len() == Traced::WITNESSES {
            return Witness::DECIDED;
        }
        self.entries.push(entry);
        Witness(self.entries.len() as u32 - 1)
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&self.entries[..]) + size_of_val(&self.seen[..])
    }

    #[inline]
    fn seen_mut(&mut self, Tag(tag): Tag) -> &mut Constants {
        if self.seen.len() <= tag as usize {
            self.seen.resize(tag as usize + 1, Constants::default());
        }
        &mut self.seen[tag as usize]
    }

    /// Says whether it is the first with this constructor.
    #[inline(always)]
    pub fn note_constant(&mut self, tag: Tag, may_be_syntax: impl FnOnce() -> bool) -> bool {
        let seen = self.seen_mut(tag);
        let is_first = !std::mem::replace(&mut seen.has_constant, true);
        seen.may_be_syntax |= is_first && may_be_syntax();
        if seen.may_be_syntax {
            self.clock = self.clock.next();
        }
        is_first
    }

    pub fn has_read_constant(&self, Tag(tag): Tag) -> bool {
        self.seen.get(tag as usize).is_some_and(|seen| seen.has_constant)
    }

    /// Traces a plain integer that is read from an object.
    pub fn trace_field(&mut self, number: Word, Tag(holder): Tag) -> Word {
        let is_literal = self.seen.get(holder as usize).is_some_and(|seen| seen.may_be_syntax);
        self.traced(number, 0, Entry { tests: is_literal.then(Tests::default), ..FRESH })
    }

    /// Whether an integer was computed from a literal of the guest.
    pub fn is_guests_number(&self, word: Word) -> bool {
        is_computed(word) && Traced::of(word).is_some_and(|it| self.entries[it.witness().0 as usize].tests.is_some())
    }

    /// Notes a test of an integer, and says whether that shows it to be a [count](super::values).
    pub fn shows_count(&mut self, word: Word) -> bool {
        let tests = Traced::of(word).and_then(|traced| self.entries[traced.witness().0 as usize].tests.as_mut());
        tests.is_some_and(|tests| tests.add(self.clock)) && !self.is_key(word)
    }

    /// Makes sure that what a node decides from now on is noted.
    #[inline]
    pub fn watch(&mut self, witness: &mut Witness) {
        if *witness == Witness::NONE {
            *witness = self.add(FRESH);
        }
    }

    /// The same for every part of a state.
    pub fn watch_all(&mut self, state: &mut State) {
        state.nodes.iter_mut().for_each(|node| self.watch(node.witness_mut()));
        state.words.iter().for_each(|word| word.set(self.trace(word.get())));
    }

    fn traced(&mut self, word: Word, computed: u64, entry: Entry) -> Word {
        let Some(value) = word.as_int().and_then(|int| i32::try_from(int).ok()) else { return word };
        let witness = u64::from(self.add(entry).0) << Word::PAYLOAD_SHIFT;
        Word::from_bits((value as u64) << 32 | computed | witness | Traced::BYTE)
    }

    /// Gives a plain integer a witness. Any other word stays as it is.
    #[inline]
    pub fn trace(&mut self, word: Word) -> Word {
        if word.as_int().is_some() { self.traced(word, 0, FRESH) } else { word }
    }

    /// Traces the result of arithmetic. A sum or difference is given its terms, since it and they fix each other.
    pub fn compute(&mut self, result: Word, operands: [Word; 2], is_sum: bool) -> Word {
        let operands = operands.map(|operand| Traced::of(operand).map_or(Witness::NONE, Traced::witness));
        let entries = || operands.iter().filter_map(|it| self.entries.get(it.0 as usize));
        let follows_counter = entries().any(|entry| entry.follows_counter);
        let tests = entries().filter(|it| !it.decided).filter_map(|entry| entry.tests).max().map(Tests::moved);
        let terms = if is_sum { operands } else { [Witness::NONE; 2] };
        let steps = terms[1] == Witness::NONE;
        self.traced(result, Traced::COMPUTED, Entry { terms, steps, follows_counter, tests, ..FRESH })
    }

    /// Traces an integer that was fetched by an index, which it pins if it is pinned, as an opcode is.
    pub fn fetch(&mut self, element: Word, index: Word) -> Word {
        let terms = [Traced::of(index).map_or(Witness::NONE, Traced::witness), Witness::NONE];
        self.traced(element, 0, Entry { terms, ..FRESH })
    }

    pub fn is_decided(&self, witness: Witness) -> bool {
        witness == Witness::DECIDED || self.entries.get(witness.0 as usize).is_some_and(|entry| entry.decided)
    }

    pub fn decide(&mut self, mut witness: Witness) {
        let mut pending = Vec::new();
        loop {
            let entry = self.entries.get_mut(witness.0 as usize).filter(|it| witness != Witness::NONE && !it.decided);
            let [first, second] = entry.map_or([Witness::NONE; 2], |entry| {
                entry.decided = true;
                entry.terms
            });
            pending.extend((second != Witness::NONE).then_some(second));
            let Some(next) = (first != Witness::NONE).then_some(first).or_else(|| pending.pop()) else { return };
            witness = next;
        }
    }

    /// Notes that the very value of an integer has mattered.
    #[inline]
    pub fn pin(&mut self, word: Word) {
        Traced::of(word).into_iter().for_each(|traced| self.decide(traced.witness()));
    }

    /// Notes a test of two integers for equality. A count down by the guest's own step ends by such a test, as a walk
    /// down a list does by the host's. But the count was tested before, and found equal to nothing.
    #[inline(always)]
    pub fn test(&mut self, operands: [Word; 2], is_equal: bool) {
        for operand in operands {
            let Some(witness) = Traced::of(operand).map(Traced::witness) else { continue };
            let entry = &mut self.entries[witness.0 as usize];
            entry.differed |= !is_equal;
            if is_equal {
                let Entry { terms: [Witness(from), _], steps, .. } = *entry;
                let from = &self.entries[from as usize];
                if steps || !from.differed || from.decided {
                    self.decide(witness);
                }
            }
        }
    }

    /// Notes that an integer is compared with an unknown.
    pub fn bound(&mut self, word: Word) {
        if let Some(traced) = Traced::of(word).filter(|_| is_computed(word)) {
            let entry = &mut self.entries[traced.witness().0 as usize];
            (entry.counts, entry.follows_counter) = (true, true);
        }
    }

    /// Whether an integer is a loop's counter, or was computed from one.
    pub fn follows_counter(&self, word: Word) -> bool {
        Traced::of(word).is_some_and(|traced| self.entries[traced.witness().0 as usize].follows_counter)
    }

    /// Whether an integer is pinned, or is one step from one that is, as a return address is.
    pub fn is_key(&self, word: Word) -> bool {
        let entry = Traced::of(word).map(|traced| self.entries[traced.witness().0 as usize]);
        entry.filter(|entry| !entry.counts).is_some_and(|entry| {
            let from = self.entries[entry.terms[0].0 as usize];
            entry.decided || entry.steps && from.decided && !from.counts
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn step(evidence: &mut Evidence, from: Word) -> Word {
        evidence.compute(Word::small(plain(from).as_int().unwrap() + 1), [from, Word::small(1)], true)
    }

    #[test]
    fn a_traced_integer_is_an_immediate_with_its_value() {
        let mut evidence = Evidence::default();
        for value in [0, -1, 7, i64::from(i32::MIN), i64::from(i32::MAX), 1 << 40] {
            let traced = evidence.trace(Word::small(value));
            assert_eq!(plain(traced), Word::small(value));
            assert!(!traced.is_pointer() && traced.as_placeholder().is_none());
        }
    }

    #[test]
    fn a_pin_goes_back_all_the_way_and_forward_one_step() {
        let mut evidence = Evidence::default();
        let mut numbers = vec![evidence.trace(Word::small(0))];
        (0..4).for_each(|at| numbers.push(step(&mut evidence, numbers[at])));
        evidence.pin(numbers[2]);
        assert_eq!(Vec::from_iter(numbers.iter().map(|&it| evidence.is_key(it))), [true, true, true, true, false]);
    }

    #[test]
    fn a_computed_number_that_meets_an_unknown_is_no_key() {
        let mut evidence = Evidence::default();
        let start = evidence.trace(Word::small(0));
        let next = step(&mut evidence, start);
        evidence.pin(next);
        assert!(evidence.is_key(next));
        evidence.bound(next);
        assert!(!evidence.is_key(next));
    }
}
