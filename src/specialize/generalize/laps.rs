//! An action such as `replicateM_ 200 step` stays in the heap once it has run: `step >>= \_ -> rest`, 200 deep. That looks like
//! the statements of a guest, but it is a loop that call-by-need has unrolled. Code for one of its *laps* gains little over
//! the code for `step`, and would copy all the laps after it, once for each way through those before.

use super::structure::open_in_heap;
use crate::gc::Word;
use crate::runtime::code_of;
use crate::specialize::policy::{FEW, MANY, ROOM};
use crate::specialize::state::Words;
use hashbrown::DefaultHashBuilder;
use indexmap::IndexSet;

/// The functions whose closures may be laps. A store, a stream or a tower is a row of like closures too, but one that grows
/// at its head, and that only a unit for the whole can keep from growing.
const SEQUENCERS: [&str; 4] = [">>=", ">>", "*>", "<*>"];
/// So few that it never comes due.
const CALLS_OF_LAP: i64 = -(1 << 50);

pub fn is_lap(closure: Word) -> bool {
    closure.calls() < 0
}

/// The lap that comes after two others, if those differ in nothing else but numbers.
fn lap_after(first: Word, second: Word) -> Option<Word> {
    let (mut pending, mut third) = (Vec::from([(first, second)]), None);
    for _ in 0..ROOM {
        let Some((one, other)) = pending.pop() else { return third };
        let ((header, parts), (other_header, other_parts)) = (open_in_heap(one)?, open_in_heap(other)?);
        (header == other_header).then_some(())?;
        for (one, other) in parts.map(Word::resolved).zip(other_parts.map(Word::resolved)) {
            match () {
                () if one == second => third = other.is_closure().then_some(other),
                () if one == other || one.is_number() && other.is_number() => {}
                () if one.is_lazy() && other.is_lazy() && one.header().unflagged() == other.header().unflagged() => {}
                () => pending.push((one, other)),
            }
        }
    }
    None
}

/// Marks the laps from a closure on, if it is the first of several. Says whether it was.
pub fn mark_laps(closure: Word) -> bool {
    if !SEQUENCERS.contains(&&*code_of(closure).origin.name) {
        return false;
    }
    let (mut nearest, code) = (Words::from_slice(&[closure]), open_in_heap(closure).map(|it| it.0));
    for next in 0..MANY {
        let Some(&object) = nearest.get(next) else { break };
        let Some((header, parts)) = open_in_heap(object) else { continue };
        if Some(header) == code && object != closure {
            let mut row = IndexSet::<_, DefaultHashBuilder>::from_iter([closure, object]);
            while lap_after(row[row.len() - 2], row[row.len() - 1]).is_some_and(|lap| row.insert(lap)) {}
            if row.len() > FEW / 2 {
                row.iter().for_each(|lap| lap.init_slot(0, Word::small(CALLS_OF_LAP)));
                return true;
            }
        }
        nearest.extend(parts.map(Word::resolved).filter(|part| part.is_closure()));
    }
    false
}
