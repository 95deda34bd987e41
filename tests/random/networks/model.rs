//! What a network means: a state machine, which does the same arithmetic in the same order as the program.

use super::network::{Network, Node, Phase, Update, squash};

/// A network at one moment.
#[derive(Clone)]
pub struct Moment<'n> {
    network: &'n Network,
    parameter: f64,
    age: f64,
    values: Vec<f64>,
    memories: Vec<Memory<'n>>,
}

/// What a node has besides its value.
#[derive(Clone)]
enum Memory<'n> {
    Nothing,
    /// Whether a trigger was positive a step ago.
    Trigger(bool),
    Phase(usize, Moment<'n>),
    /// With the member that is born now, which shows from the next step on.
    Members(Vec<Moment<'n>>, Option<Moment<'n>>),
}

/// The moment before, and the step from there.
type Past<'p, 'n> = Option<(&'p Moment<'n>, f64)>;

impl<'n> Moment<'n> {
    pub fn start(network: &'n Network, parameter: f64, input: f64) -> Moment<'n> {
        Moment::compute(network, parameter, input, None)
    }

    /// `input` is the input's value after the step.
    pub fn later(&self, dt: f64, input: f64) -> Moment<'n> {
        Moment::compute(self.network, self.parameter, input, Some((self, dt)))
    }

    pub fn value(&self) -> f64 {
        self.values[self.values.len() - 1]
    }

    /// How many nodes are running.
    pub fn size(&self) -> usize {
        let inner = |memory: &Memory| match memory {
            Memory::Nothing | Memory::Trigger(_) => 0,
            Memory::Phase(_, running) => running.size(),
            Memory::Members(members, newborn) => members.iter().chain(newborn).map(Moment::size).sum(),
        };
        self.values.len() + self.memories.iter().map(inner).sum::<usize>()
    }

    fn compute(network: &'n Network, parameter: f64, input: f64, past: Past<'_, 'n>) -> Moment<'n> {
        let (count, age) = (network.0.len(), past.map_or(0.0, |(before, dt)| before.age + dt));
        let (values, memories) = (vec![f64::NAN; count], vec![Memory::Nothing; count]);
        let mut now = Moment { network, parameter, age, values, memories };
        let (delayed, immediate): (Vec<_>, Vec<_>) =
            (0..count).partition(|&index| matches!(network.0[index], Node::Delayed(..)));
        for index in delayed.into_iter().chain(immediate) {
            (now.values[index], now.memories[index]) = now.node(index, input, past);
        }
        now
    }

    fn node(&self, index: usize, input: f64, past: Past<'_, 'n>) -> (f64, Memory<'n>) {
        let value = match (&self.network.0[index], past) {
            (Node::Input, _) => input,
            (Node::Parameter, _) => self.parameter,
            (Node::Time, _) => self.age,
            (Node::Lift1((_, f), a), _) => f(self.values[*a]),
            (Node::Lift2((_, f), a, b), _) => f(self.values[*a], self.values[*b]),
            (Node::IntegralAhead(start, _) | Node::Delayed(start, _), None) => *start,
            (Node::IntegralAhead(_, rate), Some((before, dt))) => before.values[index] + dt * self.values[*rate],
            (Node::Delayed(_, update), Some((before, dt))) => return before.update(index, update, dt),
            (Node::Switch(phases, input), _) => return self.switch(index, phases, self.values[*input], past),
            (Node::Swarm { lifetime, member, input }, _) => return self.swarm(index, *lifetime, member, *input, past),
        };
        (value, Memory::Nothing)
    }

    fn update(&self, index: usize, update: &Update, dt: f64) -> (f64, Memory<'n>) {
        let own = self.values[index];
        match *update {
            Update::Integral(rate) => (own + dt * self.values[rate], Memory::Nothing),
            Update::Previous(source) => (self.values[source], Memory::Nothing),
            Update::Smooth(source) => (own + dt * (self.values[source] - own), Memory::Nothing),
            Update::SampleAndHold { trigger, source } => {
                let is_positive = self.values[trigger] > 0.0;
                let is_edge = is_positive && matches!(self.memories[index], Memory::Trigger(false));
                (if is_edge { self.values[source] } else { own }, Memory::Trigger(is_positive))
            }
        }
    }

    fn switch(&self, index: usize, phases: &'n [Phase], input: f64, past: Past<'_, 'n>) -> (f64, Memory<'n>) {
        let (mut at, mut running) = match past.map(|(before, dt)| (&before.memories[index], dt)) {
            Some((Memory::Phase(at, running), dt)) => (*at, running.later(dt, input)),
            _ => (0, Moment::start(&phases[0].network, self.parameter, input)),
        };
        if running.age >= phases[at].lifetime || running.age > 0.0 && running.value() > phases[at].ceiling {
            at = (at + 1) % phases.len();
            running = Moment::start(&phases[at].network, squash(running.value()), input);
        }
        (running.value(), Memory::Phase(at, running))
    }

    fn swarm(
        &self,
        index: usize,
        lifetime: f64,
        member: &'n Network,
        input: usize,
        past: Past<'_, 'n>,
    ) -> (f64, Memory<'n>) {
        let is = self.values[input];
        let Some((before, dt)) = past else { return (0.0, Memory::Members(Vec::new(), None)) };
        let Memory::Members(members, newborn) = &before.memories[index] else { unreachable!("a swarm stays one") };
        let aged = members.iter().chain(newborn).map(|member| member.later(dt, is));
        let members: Vec<_> = aged.filter(|member| member.age < lifetime).collect();
        let newborn = (is > 0.0 && before.values[input] <= 0.0).then(|| Moment::start(member, squash(is), is));
        (squash(members.iter().fold(0.0, |sum, member| sum + member.value())), Memory::Members(members, newborn))
    }
}
