//! Random networks of behaviors whose values are doubles.

use crate::random::Random;

/// A function as source text and in Rust. None gives more than its arguments' size or 1, so no loop overflows.
pub type Unary = (&'static str, fn(f64) -> f64);
pub type Binary = (&'static str, fn(f64, f64) -> f64);

pub fn squash(x: f64) -> f64 {
    x / (1.0 + x.abs())
}

const UNARY: &[Unary] = &[
    ("negate", |x| -x),
    ("negate", |x| -x),
    ("squash", squash),
    ("(\\x -> 0.25 - 0.75 * x)", |x| 0.25 - 0.75 * x),
    ("(\\x -> if x > 0 then -1.0 else 0.5)", |x| if x > 0.0 { -1.0 } else { 0.5 }),
    ("(\\x -> sin (3.0 * x))", |x| (3.0 * x).sin()),
];

const BINARY: &[Binary] = &[
    ("(\\x y -> 0.5 * (x + y))", |x, y| 0.5 * (x + y)),
    ("(\\x y -> 0.3 * x - 0.7 * y)", |x, y| 0.3 * x - 0.7 * y),
    ("(\\x y -> x * squash y)", |x, y| x * squash(y)),
    ("(\\x y -> if x < y then x else 0.5 * y)", |x, y| if x < y { x } else { 0.5 * y }),
];

/// A `usize` is the index of a node in the same network.
pub enum Node {
    /// The behavior that the network is given.
    Input,
    /// The number that the network is given.
    Parameter,
    Time,
    Lift1(Unary, usize),
    Lift2(Binary, usize, usize),
    IntegralAhead(f64, usize),
    /// A state whose value now depends on no value now, so that it may close a loop.
    Delayed(f64, Update),
    /// Goes round its phases for ever.
    Switch(Vec<Phase>, usize),
    /// Copies of a network that come and go.
    Swarm {
        lifetime: f64,
        member: Network,
        input: usize,
    },
}

pub enum Update {
    Integral(usize),
    Previous(usize),
    Smooth(usize),
    SampleAndHold { trigger: usize, source: usize },
}

pub struct Phase {
    pub lifetime: f64,
    pub ceiling: f64,
    pub network: Network,
}

/// The last node is the result. Only a `Delayed` node reads any node; the others read earlier or `Delayed` ones.
pub struct Network(pub Vec<Node>);

fn number(random: &mut Random) -> f64 {
    (random.below(41) as f64 - 20.0) / 10.0
}

impl Network {
    /// `nesting` is how many levels of networks it may hold.
    pub fn draw(random: &mut Random, size: usize, nesting: u32) -> Network {
        let is_delayed: Vec<bool> = (0..size).map(|index| index > 0 && random.below(5) < 2).collect();
        let mut nodes = vec![Node::Input];
        for index in 1..size {
            let readable: Vec<_> = (0..size).filter(|&other| other < index || is_delayed[other]).collect();
            nodes.push(match is_delayed[index] {
                true => Node::Delayed(number(random), draw_update(random, size)),
                false => draw_immediate(random, &readable, nesting),
            });
        }
        // Most of the nodes should count in the result.
        for read in (1..size - 1).filter(|_| random.below(3) > 0) {
            nodes.push(Node::Lift2(BINARY[1], read, nodes.len() - 1));
        }
        Network(nodes)
    }
}

fn draw_update(random: &mut Random, size: usize) -> Update {
    let source = random.below(size);
    match random.below(6) {
        0 => Update::Previous(source),
        1 => Update::Smooth(source),
        2 => Update::SampleAndHold { trigger: random.below(size), source },
        _ => Update::Integral(source),
    }
}

fn draw_immediate(random: &mut Random, readable: &[usize], nesting: u32) -> Node {
    let input = random.pick(readable);
    let inner = |random: &mut Random| {
        let size = 2 + random.below(5);
        Network::draw(random, size, nesting - 1)
    };
    let lifetime = |random: &mut Random| random.pick(&[0.001, 0.05, 0.3, 2.0, 15.0]);
    match random.below(if nesting > 0 { 14 } else { 11 }) {
        0 => Node::Parameter,
        1 => Node::Time,
        2 => Node::IntegralAhead(number(random), input),
        3..7 => Node::Lift1(random.pick(UNARY), input),
        7..11 => Node::Lift2(random.pick(BINARY), input, random.pick(readable)),
        11 => Node::Swarm { lifetime: f64::min(lifetime(random), 0.3), member: inner(random), input },
        _ => {
            let count = 1 + random.below(3);
            let phase = |_| Phase { lifetime: lifetime(random), ceiling: 1.0 + number(random), network: inner(random) };
            Node::Switch((0..count).map(phase).collect(), input)
        }
    }
}
