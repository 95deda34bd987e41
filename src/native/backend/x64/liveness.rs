//! Which values each block needs, and where each is used next and last.

use super::steps::Steps;
use cranelift_codegen::entity::EntityRef;
use cranelift_codegen::ir::{Function, Value};
use smallvec::SmallVec;

const USUALLY_LIVE: usize = 16;

pub struct Liveness {
    /// For each stretch, what it needs beside its parameters.
    pub live_in: Vec<Vec<Value>>,
    /// For each input, whether no later step needs its value.
    pub is_last: Vec<bool>,
    /// Whether a stretch is jumped to from itself or a later one, by a path that starts at it.
    pub starts_loop: Vec<bool>,
    /// Each use, as its index among the inputs and its stretch. Those of one value are together, and in order.
    uses: Vec<(u32, u32)>,
    /// Where the uses of each value start, and after the last, end.
    starts: Vec<u32>,
}

fn loop_starts(steps: &Steps) -> Vec<bool> {
    let [mut starts, mut is_met, mut is_on_path] = [(); 3].map(|()| vec![false; steps.stretches.len()]);
    let mut path = vec![(0, 0)];
    while let Some((stretch, taken)) = path.pop() {
        let next = steps.stretches[stretch].successors.get(taken);
        (is_met[stretch], is_on_path[stretch]) = (true, next.is_some());
        if let Some(&next) = next {
            starts[next] |= is_on_path[next];
            path.push((stretch, taken + 1));
            path.extend((!is_met[next]).then_some((next, 0)));
        }
    }
    starts
}

impl Liveness {
    pub fn of(steps: &Steps, function: &Function) -> Liveness {
        let mut liveness = Liveness {
            live_in: steps.stretches.iter().map(|_| Vec::with_capacity(USUALLY_LIVE)).collect(),
            is_last: vec![false; steps.inputs.len()],
            starts_loop: loop_starts(steps),
            uses: Vec::new(),
            starts: vec![0; function.dfg.num_values() + 1],
        };
        liveness.list_uses(steps);
        liveness.spread(steps, function);
        liveness.find_last_uses(steps);
        liveness
    }

    fn list_uses(&mut self, steps: &Steps) {
        steps.inputs.iter().filter_map(|input| input.value()).for_each(|value| self.starts[value.index()] += 1);
        (1..self.starts.len()).for_each(|index| self.starts[index] += self.starts[index - 1]);
        self.uses = vec![(0, 0); self.starts[self.starts.len() - 1] as usize];
        for (number, stretch) in steps.stretches.iter().enumerate().rev() {
            for index in steps.steps[stretch.steps.start].inputs.start..steps.steps[stretch.steps.end - 1].inputs.end {
                if let Some(value) = steps.inputs[index].value() {
                    self.starts[value.index()] -= 1;
                    self.uses[self.starts[value.index()] as usize] = (index as u32, number as u32);
                }
            }
        }
    }

    fn uses_of(&self, value: Value) -> &[(u32, u32)] {
        &self.uses[self.starts[value.index()] as usize..self.starts[value.index() + 1] as usize]
    }

    /// Goes back from each use of a value to its definition.
    fn spread(&mut self, steps: &Steps, function: &Function) {
        let mut predecessors = vec![SmallVec::<[usize; 2]>::new(); steps.stretches.len()];
        for (number, stretch) in steps.stretches.iter().enumerate() {
            stretch.successors.iter().for_each(|&next| predecessors[next].push(number));
        }
        let mut pending = Vec::new();
        for (home, stretch) in steps.stretches.iter().enumerate() {
            let results = steps.steps[stretch.steps.clone()].iter().flat_map(|step| step.results).flatten();
            for value in function.dfg.block_params(stretch.block).iter().copied().chain(results) {
                pending.extend(self.uses_of(value).iter().map(|&(_, user)| user as usize).filter(|&user| user != home));
                while let Some(mut user) = pending.pop() {
                    while user != home && self.live_in[user].last() != Some(&value) {
                        self.live_in[user].push(value);
                        let Some((&first, others)) = predecessors[user].split_first() else { break };
                        others.iter().for_each(|&other| pending.push(other));
                        user = first;
                    }
                }
            }
        }
    }

    fn find_last_uses(&mut self, steps: &Steps) {
        let mut live_at = vec![usize::MAX; self.starts.len()];
        for (number, stretch) in steps.stretches.iter().enumerate() {
            stretch
                .successors
                .iter()
                .flat_map(|&next| &self.live_in[next])
                .for_each(|&value| live_at[value.index()] = number);
            for step in &steps.steps[stretch.steps.clone()] {
                let values = || step.inputs.clone().filter_map(|index| Some((index, steps.inputs[index].value()?)));
                values().for_each(|(index, value)| self.is_last[index] = live_at[value.index()] != number);
                values().for_each(|(_, value)| live_at[value.index()] = number);
            }
        }
    }

    /// The first use in the code that is not before the step whose inputs end at `now`. Later ones are less.
    pub fn next_use(&self, value: Value, now: usize) -> Option<u32> {
        let uses = self.uses_of(value);
        uses.get(uses.partition_point(|&(index, _)| index as usize >= now)).map(|&(index, _)| index)
    }
}
