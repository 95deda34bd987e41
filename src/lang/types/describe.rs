//! What `:info` says of a name.

use super::display::Display;
use super::store::{Node, Scheme, Type, Variable};
use super::{Definition, Types};
use crate::lang::core::{Core, Span};
use crate::lang::names::scope::{Scope, TypeName};
use crate::lang::source::Result;
use crate::lang::syntax::ast::{Associativity, Fixity, Name};

fn prefix(name: &str) -> String {
    if name.starts_with(|c: char| c.is_alphabetic() || c == '_') { name.into() } else { format!("({name})") }
}

impl Types {
    /// The declaration of a type or class with its instances, or else the type of a value.
    pub fn describe(&mut self, text: &str, scope: &Scope, core: &Core) -> Result<String> {
        let name = Name { text, span: Span::default() };
        if let Ok((id, _)) = scope.resolve_type(name) {
            return Ok(self.describe_type(id, core).join("\n"));
        }
        let entity = scope.resolve(name, [])?;
        let ty = match scope.entity(text).and_then(|entity| self.constructor_of(entity)) {
            Some(constructor) => {
                let body = self.store.function(&constructor.fields, constructor.scheme.body);
                Some(self.store.forall(Scheme { body, ..constructor.scheme.clone() }))
            }
            None => entity.global().map(|global| self.type_of(global)).transpose()?.flatten(),
        };
        let signature = format!("{} :: {}", prefix(text), ty.map_or("a hidden type".into(), |ty| self.show(ty)));
        let keyword = match entity.fixity.associativity {
            _ if entity.fixity == Fixity::default() => return Ok(signature),
            Associativity::Left => "infixl",
            Associativity::Right => "infixr",
            Associativity::Neither => "infix",
        };
        Ok(format!("{signature}\n{keyword} {} {text}", entity.fixity.precedence))
    }

    fn head(&mut self, name: TypeName, params: &[Variable]) -> Type {
        let args = Vec::from_iter(params.iter().map(|&param| self.store.add(Node::Variable(param))));
        self.store.apply(self.names[name.index()].ty, args)
    }

    fn describe_type(&mut self, name: TypeName, core: &Core) -> Vec<String> {
        let mut lines = Vec::new();
        match self.names[name.index()].definition.clone() {
            Definition::Opaque => lines.push(format!("data {}", self.show(self.names[name.index()].ty))),
            Definition::Synonym(synonym) => {
                let head = self.head(name, &synonym.params);
                lines.push(format!("type {} = {}", self.show(head), self.show(synonym.meaning)));
            }
            Definition::Data(data) => {
                let head = self.head(name, &data.params);
                lines.push(format!("{} {}", if data.is_newtype { "newtype" } else { "data" }, self.show(head)));
                for constructor in &data.constructors {
                    let (name, mut display) =
                        (&core.constructors[constructor.variant.id.index()].name, Display::new(self, &[]));
                    let fields = constructor
                        .fields
                        .iter()
                        .map(|&field| display.show_argument(field) + " -> ")
                        .collect::<String>();
                    let (context, result) =
                        (display.context(&constructor.scheme.context), display.show(constructor.scheme.body));
                    lines.extend(
                        (!is_private(name)).then(|| format!("  {} :: {context}{fields}{result}", prefix(name))),
                    );
                }
            }
            Definition::Class(class) => {
                let head = self.head(name, &class.params);
                lines.push(format!(
                    "class {}{}",
                    Display::new(self, &[]).context(&class.superclasses),
                    self.show(head)
                ));
                let methods = class.methods.iter().filter(|method| !is_private(&method.name));
                lines.extend(methods.map(|method| format!("  {} :: {}", prefix(&method.name), self.show(method.ty))));
            }
        }
        for instance in Vec::from_iter(self.instances.iter().cloned()) {
            if instance.class == name || instance.args.iter().any(|&arg| self.store.head(arg) == Node::Name(name)) {
                let mut display = Display::new(self, &[]);
                lines.push(format!(
                    "instance {}{}",
                    display.context(&instance.scheme.context),
                    display.show(instance.scheme.body)
                ));
            }
        }
        lines
    }
}

/// The library puts a prime inside the names that are not for programs.
fn is_private(name: &str) -> bool {
    name.trim_end_matches('\'').contains('\'')
}
