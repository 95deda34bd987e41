//! Takes invariant work out of small loops. The first lap finds which values do not change, and some [facts](super::facts)
//! about those. A copy of the loop, its *steady* form, starts with those facts and runs for as long as the values stay.

use super::Translator;
use super::state::{State, Val};
use crate::code::BlockRef;
use crate::native::abi::Type;
use cranelift_codegen::ir::types::I64;
use cranelift_codegen::ir::{self, Value};
use std::rc::Rc;

/// A longer function is not given another copy of a loop.
const MAX_SIZE: u32 = 160;
/// The facts that make a copy worth its code.
const MIN_FACTS: usize = 2;

/// The start of the code that a path has run since it last came to a label.
pub struct Lap {
    pub label: usize,
    /// The values that it started with. A steady lap has only those that it takes for invariant.
    pub values: Vec<Option<Value>>,
    pub steady: Option<ir::Block>,
}

impl Lap {
    pub fn first(label: usize, state: &State) -> Rc<Lap> {
        Rc::new(Lap { label, values: state.values().map(Val::register).collect(), steady: None })
    }

    /// For each value of a state, the one that the lap started with if it is still that.
    fn kept_in(&self, state: &State) -> Vec<Option<Value>> {
        state.values().zip(&self.values).map(|(now, &then)| then.filter(|_| now.register() == then)).collect()
    }
}

impl Translator<'_, '_> {
    /// Ends a lap of the loop at `block`, whose label takes these types, by going on in its steady form. Gives the state back
    /// if it cannot. All that is owed beyond the label's share has been paid.
    pub(super) fn go_on_steadily(
        &mut self,
        mut state: State,
        block: BlockRef,
        label: usize,
        types: &[Type],
    ) -> Option<State> {
        let Some(lap) = state.lap.clone().filter(|lap| lap.label == label) else { return Some(state) };
        let kept = lap.kept_in(&state);
        let facts = match lap.steady {
            Some(_) if kept == lap.values => None,
            None if self.size <= MAX_SIZE && !self.graph.steadied.contains(&label) => {
                let facts = state.facts.about(kept.iter().flatten().copied());
                if facts.count() < MIN_FACTS {
                    return Some(state);
                }
                Some(facts)
            }
            _ => return Some(state),
        };
        let (code, before) = (lap.steady.unwrap_or_else(|| self.new_block()), state.clone());
        let changing = before.values().zip(types).zip(&kept).filter(|it| it.1.is_none());
        let mut args = vec![state.fuel];
        args.extend(changing.map(|((value, &held), _)| self.held_as(&mut state, value, held)));
        self.commit_heap(&mut state);
        self.jump_with(code, &args);

        let facts = facts?;
        self.graph.steadied.push(label);
        self.switch_to(code);
        let State { registers, frames, owed, .. } = before;
        let mut state =
            State { registers, frames, facts, owed, owed_before: owed, ..State::new(self.add_param(code, I64)) };
        for ((value, &held), _) in state.values_mut().zip(types).zip(&kept).filter(|it| it.1.is_none()) {
            *value = self.parameter(code, held);
        }
        state.lap = Some(Rc::new(Lap { label, values: kept, steady: Some(code) }));
        self.block(state, block);
        None
    }
}
