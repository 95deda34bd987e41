//! Tells from the heap alone that a closure may be a function of some guest.

use super::ROOM;
use crate::gc::Word;
use crate::runtime::code_of;
use std::rc::Rc;

/// Whether the data that a closure has captured holds a closure of the same lambda, as a guest function's scope does.
pub fn has_kin_in_scope(closure: Word) -> bool {
    let data_in = |object: Word| object.parts().map(Word::resolved).filter(|part| part.has_fields());
    let is_kin = |part: Word| part.is_closure() && Rc::ptr_eq(&code_of(part).origin, &code_of(closure).origin);
    let mut nearest = Vec::from_iter(data_in(closure));
    for next in 0..ROOM {
        let Some(&data) = nearest.get(next) else { break };
        if data.parts().map(Word::resolved).any(is_kin) {
            return true;
        }
        nearest.extend(data_in(data));
    }
    false
}
