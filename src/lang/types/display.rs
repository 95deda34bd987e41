//! Types as a user would write them.

use super::Types;
use super::store::{Node, Type};
use crate::lang::syntax::ast::is_capital;

/// The most parts of one type that a message shows.
const MAX_SHOWN: usize = 200;

#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Place {
    Whole,
    Parameter,
    Operand,
    Argument,
}

/// `a` to `z`, then `a1` and so on.
pub fn letter(index: usize) -> String {
    let number = Some(index / 26).filter(|&round| round > 0).map(|round| round.to_string());
    format!("{}{}", char::from(b'a' + (index % 26) as u8), number.unwrap_or_default())
}

/// Shows the types of one message, with a name of its own for each variable and unknown.
pub struct Display<'t> {
    types: &'t mut Types,
    names: Vec<(Node, String)>,
    shown: usize,
}

impl<'t> Display<'t> {
    /// The user's variables in `all` have the first choice of names.
    pub fn new(types: &'t mut Types, all: &[Type]) -> Display<'t> {
        let leaves = types.store.leaves(all);
        let mut display = Display { types, names: Vec::new(), shown: 0 };
        for leaf in leaves.into_iter().take(MAX_SHOWN) {
            if matches!(leaf, Node::Variable(it) if !display.types.store.variables[it.index()].is_inferred) {
                display.name(leaf);
            }
        }
        display
    }

    pub fn show(&mut self, ty: Type) -> String {
        self.shown = 0;
        self.at(ty, Place::Whole)
    }

    pub fn show_argument(&mut self, ty: Type) -> String {
        self.shown = 0;
        self.at(ty, Place::Argument)
    }

    /// With its arrow, or else nothing.
    pub fn context(&mut self, context: &[Type]) -> String {
        match &Vec::from_iter(context.iter().map(|&it| self.at(it, Place::Whole)))[..] {
            [] => String::new(),
            [only] => format!("{only} => "),
            all => format!("({}) => ", all.join(", ")),
        }
    }

    pub fn name(&mut self, leaf: Node) -> String {
        if let Some(known) = self.names.iter().find(|it| it.0 == leaf) {
            return known.1.clone();
        }
        let info = if let Node::Variable(it) = leaf { Some(&self.types.store.variables[it.index()]) } else { None };
        let candidate = |index: usize| match info.filter(|info| !info.is_inferred) {
            Some(info) if index == 0 => info.name.to_string(),
            Some(info) => format!("{}{index}", info.name),
            None => letter(index),
        };
        let name = (0..).map(candidate).find(|name| self.names.iter().all(|it| it.1 != *name)).unwrap_or_default();
        self.names.push((leaf, name.clone()));
        name
    }

    fn at(&mut self, ty: Type, place: Place) -> String {
        self.shown += 1;
        if self.shown > MAX_SHOWN {
            return "...".into();
        }
        let (mut head, mut args) = (self.types.store.shallow(ty), Vec::new());
        while let Node::Apply(inner, _) | Node::Alias { written: inner, .. } = head.1 {
            args.extend(if let Node::Apply(_, arg) = head.1 { Some(arg) } else { None });
            head = self.types.store.shallow(inner);
        }
        args.reverse();
        let (text, own) = self.application(head, &args, place);
        if own < place { format!("({text})") } else { text }
    }

    fn application(&mut self, (head, node): (Type, Node), args: &[Type], place: Place) -> (String, Place) {
        let name = match node {
            Node::Name(name) => self.types.names[name.index()].name.to_string(),
            _ if let Some(scheme) = self.types.store.scheme(head) => {
                let names = Vec::from_iter(scheme.variables.iter().map(|&it| self.name(Node::Variable(it))));
                let is_implied = self.shown == 1 && place == Place::Whole || names.is_empty();
                let quantifier = if is_implied { String::new() } else { format!("forall {}. ", names.join(" ")) };
                return (
                    quantifier + &self.context(&scheme.context) + &self.at(scheme.body, Place::Whole),
                    Place::Whole,
                );
            }
            leaf => self.name(leaf),
        };
        let is_operator = !name.starts_with(|c: char| is_capital(c) || c.is_alphabetic() || "([_*".contains(c));
        let mut all = |place| Vec::from_iter(args.iter().map(|&arg| self.at(arg, place)));
        match *args {
            [_] if head == Type::LIST => match &all(Place::Whole)[0][..] {
                "Char" => ("String".into(), Place::Argument),
                element => (format!("[{element}]"), Place::Argument),
            },
            [param, result] if head == Type::ARROW => {
                (format!("{} -> {}", self.at(param, Place::Parameter), self.at(result, Place::Whole)), Place::Whole)
            }
            [_, _] if is_operator => (all(Place::Operand).join(&format!(" {name} ")), Place::Parameter),
            _ if name.starts_with("(,") && name.len() == args.len() + 1 => {
                (format!("({})", all(Place::Whole).join(", ")), Place::Argument)
            }
            _ => {
                let words = [vec![if is_operator { format!("({name})") } else { name }], all(Place::Argument)].concat();
                (words.join(" "), if args.is_empty() { Place::Argument } else { Place::Operand })
            }
        }
    }
}

impl Types {
    pub fn show(&mut self, ty: Type) -> String {
        Display::new(self, &[ty]).show(ty)
    }
}
