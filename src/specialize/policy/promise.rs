//! Tells from the heap alone that a closure may be a function of some guest.

use super::ROOM;
use crate::gc::Word;
use crate::runtime::code_of;
use std::rc::Rc;

/// Whether something else that a closure has captured holds a closure of the same lambda, as a guest function's scope
/// does. That may be data or a function.
pub fn has_kin_in_scope(closure: Word) -> bool {
    let is_kin = |part: Word| part.is_closure() && Rc::ptr_eq(&code_of(part).origin, &code_of(closure).origin);
    let may_be_scope = |part: &Word| part.has_fields() || part.is_closure() && !is_kin(*part);
    let scopes_in = |object: Word| object.parts().map(Word::resolved).filter(may_be_scope);
    let mut nearest = Vec::from_iter(scopes_in(closure));
    for next in 0..ROOM {
        let Some(&scope) = nearest.get(next) else { break };
        if scope.parts().map(Word::resolved).any(is_kin) {
            return true;
        }
        nearest.extend(scopes_in(scope));
    }
    false
}
