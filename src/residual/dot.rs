//! Draws a tree for Graphviz. A use of a variable is an edge to what it names, so sharing and recursion show.

use super::names::{quoted, spelling};
use super::term::{Term, TermId, Tree, VarId};
use crate::lang::core::{ConId, Core};
use crate::runtime::number::show_double;
use hashbrown::HashMap;

struct Drawing<'t> {
    tree: &'t Tree,
    core: &'t Core,
    /// The terms that variables name. The rest, parameters and fields, are nodes of their own.
    bound: HashMap<VarId, TermId>,
    nodes: Vec<String>,
    edges: Vec<String>,
}

pub fn graph(tree: &Tree, core: &Core, name: &str) -> String {
    let mut bound: HashMap<VarId, TermId> = tree.bindings().into_iter().collect();
    for term in tree.all() {
        if let Term::Force(var, value, _) = tree[term] {
            bound.insert(var, value);
        }
    }
    let mut drawing = Drawing { tree, core, bound, nodes: Vec::new(), edges: Vec::new() };
    for (index, &(var, body)) in tree.definitions.iter().enumerate() {
        let label = string(if index == 0 { name } else { drawing.name(var) });
        drawing.nodes.push(format!("subgraph cluster_{index} {{ label={label};"));
        tree.below(body).into_iter().for_each(|term| drawing.draw(term));
        drawing.nodes.push("}".into());
    }
    let lines: String = drawing.nodes.iter().chain(&drawing.edges).map(|line| format!("  {line}\n")).collect();
    format!("digraph {} {{\n  node [shape=box, style=rounded];\n{lines}}}\n", string(name))
}

/// Text that Graphviz shows as it is.
fn string(text: &str) -> String {
    format!("\"{}\"", text.replace('\\', "\\\\").replace('"', "\\\"").replace('&', "&amp;"))
}

impl<'t> Drawing<'t> {
    fn name(&self, var: VarId) -> &'t str {
        self.tree.variables[var.index()].name.as_deref().unwrap_or("x")
    }

    /// The node that stands for a term. A `Let` has none, and neither has a cycle of variables.
    fn node(&self, mut term: TermId) -> String {
        for _ in 0..=self.bound.len() {
            match &self.tree[term] {
                Term::Let(_, body) => term = *body,
                Term::Value(var) | Term::Lazy(var) => match self.bound.get(var) {
                    Some(&bound) => term = bound,
                    None => return format!("v{}", var.0),
                },
                _ => break,
            }
        }
        format!("t{}", term.0)
    }

    fn draw(&mut self, term: TermId) {
        let tree = self.tree;
        let constructor = |con: ConId| self.core.constructors[con.index()].name.to_string();
        let children = tree[term].children();
        let numbers = (1..=children.len()).map(|at| if children.len() > 1 { at.to_string() } else { String::new() });
        let mut roles: Vec<String> = numbers.collect();
        let label = match &tree[term] {
            Term::Value(_) | Term::Lazy(_) | Term::Let(..) => return,
            Term::Integer(value) => value.to_string(),
            Term::Double(value) => show_double(*value),
            Term::Char(char) => quoted(&char.to_string(), '\''),
            Term::Outside(name) => name.to_string(),
            Term::Gap(mark) => mark.to_string(),
            Term::Con(con, _) => constructor(*con),
            Term::Lambda(..) => "λ".into(),
            Term::Apply(..) => {
                roles.insert(0, "function".into());
                "call".into()
            }
            Term::Prim(prim, _) => spelling(*prim).name.into(),
            Term::Force(..) => {
                roles = vec!["first".into(), "then".into()];
                "seq".into()
            }
            Term::Case(_, alts) => {
                roles = [String::new()]
                    .into_iter()
                    .chain(alts.iter().map(|alt| alt.con.map_or("_".into(), constructor)))
                    .collect();
                "case".into()
            }
            Term::Fail(message) => format!("error {}", quoted(message, '"')),
        };
        self.nodes.push(format!("  t{} [label={}];", term.0, string(&label)));
        for var in tree[term].binders().into_iter().filter(|var| !self.bound.contains_key(var)) {
            self.nodes.push(format!("  v{} [label={}, shape=ellipse];", var.0, string(self.name(var))));
            self.edges.push(format!("t{} -> v{} [style=dotted, arrowhead=none];", term.0, var.0));
        }
        for (child, role) in children.into_iter().zip(roles) {
            self.edges.push(format!("t{} -> {} [label={}];", term.0, self.node(child), string(&role)));
        }
    }
}
