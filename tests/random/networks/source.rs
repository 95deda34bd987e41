//! A network as the text of a function of its parameter and its input. The files of `forms/` define what it uses.

use super::network::{Network, Node, Phase, Update};

/// Defines `name`, and the inner networks under names that start with it.
pub fn define(name: &str, network: &Network) -> String {
    let (mut text, mut inner) =
        (format!("{name} parameter input = n{}\n  where\n", network.0.len() - 1), String::new());
    for (index, node) in network.0.iter().enumerate() {
        text += &format!("    n{index} = {}\n", expression(node, &format!("{name}_{index}"), &mut inner));
    }
    text + &inner
}

fn expression(node: &Node, name: &str, definitions: &mut String) -> String {
    match node {
        Node::Input => "input".into(),
        Node::Parameter => "constant parameter".into(),
        Node::Time => "time".into(),
        Node::Lift1((f, _), a) => format!("lift1 {f} n{a}"),
        Node::Lift2((f, _), a, b) => format!("lift2 {f} n{a} n{b}"),
        Node::IntegralAhead(start, rate) => format!("integralAhead ({start:?}) n{rate}"),
        Node::Delayed(start, Update::Integral(rate)) => format!("integral ({start:?}) n{rate}"),
        Node::Delayed(start, Update::Previous(source)) => format!("previous ({start:?}) n{source}"),
        Node::Delayed(start, Update::Smooth(source)) => format!("accumulate smooth ({start:?}) n{source}"),
        Node::Delayed(start, Update::SampleAndHold { trigger, source }) => {
            format!("sampleAndHold ({start:?}) (lift1 (> 0) n{trigger}) n{source}")
        }
        Node::Switch(phases, input) => {
            for (at, Phase { lifetime, ceiling, network }) in phases.iter().enumerate() {
                let (body, next) = (format!("{name}_body{at}"), (at + 1) % phases.len());
                let phase = format!("phase {lifetime:?} ({ceiling:?}) ({body} x input) input {name}_phase{next}");
                *definitions += &format!("{name}_phase{at} x input = {phase}\n");
                *definitions += &define(&body, network);
            }
            format!("valueOf ({name}_phase0 parameter n{input})")
        }
        Node::Swarm { lifetime, member, input } => {
            *definitions += &define(name, member);
            format!("swarm {lifetime:?} {name} n{input}")
        }
    }
}
