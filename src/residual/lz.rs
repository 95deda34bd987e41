//! Prints a tree as `.lz` source.

use super::declarations;
use super::layout::Layout;
use super::names::{APPLICATION, ATOM, Fixity, Names, PRELUDE, Precedence, Spelling};
use super::names::{infix, is_identifier, is_operator, prefix, quoted, spelling};
use super::term::{Alternative, Binding, Term, TermId, Tree, VarId};
use crate::lang::core::{ConId, Constructor, Core};
use crate::lang::prim::Prim;
use crate::lang::{Program, with_stack};
use crate::runtime::number::show_double;
use hashbrown::{HashMap, HashSet};
use std::collections::{BTreeMap, BTreeSet};

const INDENT: usize = 2;
const ATOMS_IN_A_ROW: usize = 10;
/// The precedence of what extends as far to the right as it can.
const OPEN: Precedence = 0;
/// What stands before a keyword, and so may be anything but an open form.
const CLOSED: Precedence = 1;
const NEGATION: Precedence = 6;
const CONS: Fixity = Fixity(5, 6, 5);
/// Brackets enough for an operator of any fixity.
const ANY_FIXITY: Fixity = Fixity(OPEN, APPLICATION, APPLICATION);

/// A whole program, which defines `name`.
pub fn program(tree: &Tree, program: &Program, name: &str) -> String {
    let core = &program.core;
    let types = declarations::needed(tree, program);
    let labels = declarations::constructors(core, &types).flat_map(|con| &con.labels);
    // A copy of `map` under that name would hide the library's from whoever uses the residual.
    let library = core.globals.iter().filter(|global| program.sources.is_library(global.span));
    let avoided = library.map(|global| &*global.name).collect();
    let mut printer = Printer::new(tree, core, name, labels.map(|label| label.to_string()).collect(), &avoided);
    for &definition in &tree.definitions {
        printer.out.hard_break(0);
        printer.top_level(definition);
        printer.out.hard_break(0);
    }
    let import = |(module, names): (&&str, &BTreeSet<&str>)| {
        format!("import {module} ({})", names.iter().map(|name| prefix(name)).collect::<Vec<_>>().join(", "))
    };
    let mut imports: Vec<String> = printer.imports.iter().filter(|entry| *entry.0 != PRELUDE).map(import).collect();
    let outside = tree.all().into_iter().filter_map(|term| match &tree[term] {
        Term::Outside(name) => qualifier(name).map(|module| format!("import qualified {module}")),
        _ => None,
    });
    imports.extend(printer.uses_down.then(|| "import Data.Ord (Down (..))".into()));
    imports.extend(outside.collect::<BTreeSet<_>>());
    let sections = [imports.join("\n"), declarations::lines(core, &types).join("\n"), printer.out.finish()];
    let sections: Vec<&str> = sections.iter().map(|text| text.trim()).filter(|text| !text.is_empty()).collect();
    sections.join("\n\n") + "\n"
}

/// The first definition as an expression, with the others under a `where`.
pub fn expression(tree: &Tree, core: &Core) -> String {
    let (root, body) = tree.definitions[0];
    let name = tree.variables[root.index()].name.as_deref().unwrap_or("it");
    let mut printer = Printer::new(tree, core, name, Vec::new(), &HashSet::new());
    if printer.uses[root.index()] > 0 {
        printer.top_level((root, body));
    } else {
        printer.name_locals(body);
        printer.term(body, OPEN);
    }
    if tree.definitions.len() > 1 {
        printer.out.hard_break(INDENT);
        printer.out.text("where");
    }
    for &definition in &tree.definitions[1..] {
        printer.out.hard_break(2 * INDENT);
        printer.top_level(definition);
    }
    printer.out.finish()
}

struct Printer<'t> {
    tree: &'t Tree,
    core: &'t Core,
    uses: Vec<usize>,
    names: HashMap<VarId, String>,
    /// Every name that a definition may mention.
    top_level: Names,
    /// The top-level names that cannot be changed, and so hide the library's.
    fixed: Vec<String>,
    imports: BTreeMap<&'static str, BTreeSet<&'static str>>,
    uses_down: bool,
    out: Layout,
}

impl<'t> Printer<'t> {
    fn new(tree: &'t Tree, core: &'t Core, name: &str, mut fixed: Vec<String>, avoided: &HashSet<&str>) -> Printer<'t> {
        fixed.push(name.into());
        let mut top_level = Names::default();
        fixed.iter().map(String::as_str).chain(["seq", "error", "main"]).for_each(|name| top_level.reserve(name));
        for term in tree.all() {
            match &tree[term] {
                Term::Outside(name) => top_level.reserve(&**name),
                Term::Prim(prim, _) => top_level.reserve(spelling(*prim).name),
                _ => {}
            }
        }
        let mut names = HashMap::from([(tree.definitions[0].0, prefix(name))]);
        for &(var, _) in &tree.definitions[1..] {
            names.insert(var, top_level.fresh(stem(tree, var).unwrap_or("function"), |name| avoided.contains(name)));
        }
        Printer {
            tree,
            core,
            uses: tree.uses(),
            names,
            top_level,
            fixed,
            imports: BTreeMap::new(),
            uses_down: false,
            out: Layout::default(),
        }
    }

    fn name_locals(&mut self, body: TermId) {
        let mut locals = Names::default();
        for term in self.tree.below(body) {
            let invented = if let Term::Lambda(..) | Term::Case(..) = self.tree[term] { "x" } else { "v" };
            for var in self.tree[term].binders() {
                let name = match self.uses[var.index()] {
                    0 => "_".into(),
                    _ => locals.fresh(stem(self.tree, var).unwrap_or(invented), |name| self.top_level.has(name)),
                };
                self.names.insert(var, name);
            }
        }
    }

    fn top_level(&mut self, definition: Binding) {
        self.name_locals(definition.1);
        self.binding(definition, false);
    }

    /// A name of the library, qualified if the program hides it.
    fn library(&mut self, module: &str, name: &str) -> String {
        if self.fixed.iter().any(|own| own == name) { format!("{module}.{name}") } else { name.into() }
    }

    /// The library's `Down` cannot be declared again, so it is imported, and qualified if the program has its own.
    fn constructor(&mut self, con: ConId) -> String {
        let Constructor { name, types, .. } = &self.core.constructors[con.index()];
        let is_down = types.iter().any(|id| self.core.types[id.index()].is_reversing());
        self.uses_down |= is_down;
        let is_hidden = is_down && self.core.constructors.iter().filter(|other| other.name == *name).count() > 1;
        if is_hidden { format!("Data.Ord.{name}") } else { name.to_string() }
    }

    fn spaced(&self, vars: &[VarId]) -> String {
        vars.iter().map(|var| format!(" {}", self.names[var])).collect()
    }

    fn group(&mut self, print: impl FnOnce(&mut Self)) {
        self.out.open();
        print(self);
        self.out.close();
    }

    /// A form of this precedence, in brackets if its context needs more.
    fn form(&mut self, precedence: Precedence, context: Precedence, print: impl FnOnce(&mut Self)) {
        let (open, close) = if precedence < context { ("(", ")") } else { ("", "") };
        self.out.text(open);
        self.group(print);
        self.out.text(close);
    }

    /// Some text, and a term after it or below it.
    fn hang(&mut self, head: String, body: TermId) {
        self.group(|this| {
            this.out.text(head);
            this.out.soft_break(INDENT);
            this.term(body, OPEN);
        });
    }

    fn binding(&mut self, (var, bound): Binding, is_strict: bool) {
        let name = &self.names[&var];
        match &self.tree[bound] {
            _ if is_strict => self.hang(format!("!{name} ="), bound),
            Term::Lambda(params, body) if name != "_" => self.hang(format!("{name}{} =", self.spaced(params)), *body),
            _ => self.hang(format!("{name} ="), bound),
        }
    }

    fn term(&mut self, term: TermId, context: Precedence) {
        let tree = self.tree;
        with_stack(|| match &tree[term] {
            Term::Value(var) | Term::Lazy(var) => self.out.text(&self.names[var]),
            Term::Integer(value) => self.number(value.to_string(), context),
            Term::Double(value) if value.is_finite() => self.number(show_double(*value), context),
            Term::Double(value) => {
                let (dividend, divide) =
                    (if value.is_nan() { 0.0 } else { value.signum() }, self.library(PRELUDE, "/"));
                self.out.text(format!("({dividend:?} {divide} 0.0)"));
            }
            Term::Char(char) => self.out.text(quoted(&char.to_string(), '\'')),
            Term::Outside(name) => {
                let name = self.library(PRELUDE, name);
                self.out.text(prefix(&name));
            }
            Term::Gap(mark) => self.out.text(*mark),
            Term::Con(ConId::CONS, _) => self.list(term, context),
            Term::Con(con, fields) => match &*self.constructor(*con) {
                name if name.starts_with("(,") => self.enclosed("(", fields, ")"),
                name => self.call(|this| this.out.text(prefix(name)), fields, context),
            },
            Term::Lambda(params, body) if params.is_empty() => self.term(*body, context),
            Term::Lambda(params, body) => {
                let head = format!("\\{} ->", self.spaced(params).trim_start());
                self.form(OPEN, context, |this| this.hang(head, *body));
            }
            Term::Apply(function, args) if args.is_empty() => self.term(*function, context),
            Term::Apply(function, args)
                if let (Term::Outside(name), 2) = (&tree[*function], args.len())
                    && is_operator(name) =>
            {
                let fixity = if &**name == "++" { CONS } else { ANY_FIXITY };
                let name = self.library(PRELUDE, name);
                self.operator(&name, fixity, args, context);
            }
            Term::Apply(function, args) => self.call(|this| this.term(*function, APPLICATION), args, context),
            Term::Prim(prim, operands) => self.primitive(*prim, operands, context),
            Term::Force(var, value, body) if self.uses[var.index()] == 0 => self.form(OPEN, context, |this| {
                this.term(*value, CLOSED);
                let seq = this.library(PRELUDE, "seq");
                this.out.text(format!(" `{seq}`"));
                this.out.soft_break(0);
                this.term(*body, OPEN);
            }),
            Term::Let(..) | Term::Force(..) => self.form(OPEN, context, |this| this.let_in(term)),
            Term::Case(..) if self.as_if(term).is_some() => self.form(OPEN, context, |this| this.conditional(term)),
            Term::Case(subject, alts) => self.form(OPEN, context, |this| this.case(*subject, alts)),
            Term::Fail(message) => {
                let call = format!("{} {}", self.library(PRELUDE, "error"), quoted(message, '"'));
                self.form(APPLICATION, context, |this| this.out.text(call));
            }
        });
    }

    fn number(&mut self, digits: String, context: Precedence) {
        let precedence = if digits.starts_with('-') { NEGATION - 1 } else { ATOM };
        self.form(precedence, context, |this| this.out.text(digits));
    }

    fn call(&mut self, function: impl FnOnce(&mut Self), args: &[TermId], context: Precedence) {
        self.form(if args.is_empty() { ATOM } else { APPLICATION }, context, |this| {
            function(this);
            for &arg in args {
                this.out.soft_break(INDENT);
                this.term(arg, ATOM);
            }
        });
    }

    fn primitive(&mut self, prim: Prim, operands: &[TermId], context: Precedence) {
        let Spelling { module, name, fixity } = spelling(prim);
        self.imports.entry(module).or_default().insert(name);
        let name = self.library(module, name);
        match fixity {
            Some(fixity) => self.operator(&infix(&name), fixity, operands, context),
            None => self.call(|this| this.out.text(name), operands, context),
        }
    }

    /// Two or more operands, grouped to the right.
    fn operator(&mut self, name: &str, Fixity(own, left, right): Fixity, operands: &[TermId], context: Precedence) {
        let are_atoms = self.are_atoms(operands);
        self.form(own, context, |this| {
            for (index, &operand) in operands.iter().enumerate() {
                if index > 0 {
                    if index % ATOMS_IN_A_ROW > 0 && are_atoms {
                        this.out.text(" ")
                    } else {
                        this.out.soft_break(0)
                    }
                    this.out.text(format!("{name} "));
                }
                this.term(operand, if index + 1 < operands.len() { left } else { right });
            }
        });
    }

    fn list(&mut self, term: TermId, context: Precedence) {
        match (self.tree.text(term), self.tree.list(term)) {
            (Some(text), _) => self.out.text(quoted(&text, '"')),
            (None, (items, None)) => self.enclosed("[", &items, "]"),
            (None, (items, Some(end))) if let Some(text) = self.tree.characters(&items).filter(|_| items.len() > 1) => {
                let start = format!("{} {}", quoted(&text, '"'), self.library(PRELUDE, "++"));
                self.form(CONS.0, context, |this| {
                    this.out.text(start);
                    this.out.soft_break(INDENT);
                    this.term(end, CONS.2);
                });
            }
            (None, (mut items, end)) => {
                items.extend(end);
                self.operator(":", CONS, &items, context);
            }
        }
    }

    fn are_atoms(&self, terms: &[TermId]) -> bool {
        terms.iter().all(|&term| self.tree[term].children().is_empty())
    }

    fn enclosed(&mut self, open: &str, items: &[TermId], close: &str) {
        let are_atoms = self.are_atoms(items);
        self.out.text(open);
        self.group(|this| {
            for (index, &item) in items.iter().enumerate() {
                match index {
                    0 => {}
                    _ if are_atoms && index % ATOMS_IN_A_ROW > 0 => this.out.text(", "),
                    _ => {
                        this.out.text(",");
                        this.out.soft_break(0);
                    }
                }
                this.term(item, if index + 1 < items.len() { CLOSED } else { OPEN });
            }
        });
        self.out.text(close);
    }

    /// Names are distinct and strict bindings are evaluated in order, so a run of bindings can share one `let`.
    fn let_in(&mut self, mut term: TermId) {
        let mut bindings = Vec::new();
        loop {
            term = match &self.tree[term] {
                Term::Let(group, body) => {
                    bindings.extend(group.iter().map(|&binding| (binding, false)));
                    *body
                }
                Term::Force(var, value, body) if self.uses[var.index()] > 0 => {
                    bindings.push(((*var, *value), true));
                    *body
                }
                _ => break,
            }
        }
        self.out.text("let ");
        self.out.punctuation("{ ");
        for (index, (binding, is_strict)) in bindings.into_iter().enumerate() {
            if index > 0 {
                self.out.punctuation(";");
                self.out.hard_break("let ".len());
            }
            self.binding(binding, is_strict);
        }
        self.out.punctuation(" }");
        self.out.soft_break(0);
        self.out.text("in ");
        self.term(term, OPEN);
    }

    /// The parts of a `Case` that does just what an `if` does.
    fn as_if(&self, term: TermId) -> Option<[TermId; 3]> {
        let Term::Case(subject, alts) = &self.tree[term] else { return None };
        let is_truth =
            matches!(self.tree[*subject], Term::Prim(prim, _) if prim.structural().is_some() && prim != Prim::Compare);
        let branch = |con| alts.iter().find(|alt| alt.con == Some(con) || is_truth && alt.con.is_none());
        Some([*subject, branch(ConId::TRUE)?.body, branch(ConId::FALSE)?.body]).filter(|_| alts.len() == 2)
    }

    fn conditional(&mut self, mut term: TermId) {
        let mut keyword = "if ";
        while let Some([condition, if_true, if_false]) = self.as_if(term) {
            self.group(|this| {
                this.out.text(keyword);
                this.term(condition, CLOSED);
                this.out.text(" then");
                this.out.soft_break(INDENT);
                this.term(if_true, OPEN);
            });
            self.out.soft_break(0);
            (keyword, term) = ("else if ", if_false);
        }
        self.hang("else".into(), term);
    }

    fn case(&mut self, subject: TermId, alts: &[Alternative]) {
        self.out.text("case ");
        self.term(subject, CLOSED);
        self.out.text(if alts.is_empty() { " of {}" } else { " of" });
        for (index, alt) in alts.iter().enumerate() {
            self.out.punctuation(if index == 0 { " {" } else { ";" });
            self.out.hard_break(INDENT);
            let pattern = self.pattern(alt);
            self.hang(format!("{pattern} ->"), alt.body);
        }
        self.out.punctuation(if alts.is_empty() { "" } else { " }" });
    }

    fn pattern(&mut self, alt: &Alternative) -> String {
        let Some(name) = alt.con.map(|con| self.constructor(con)) else { return "_".into() };
        let fields: Vec<&str> = alt.fields.iter().map(|field| &*self.names[field]).collect();
        match &*name {
            ":" => fields.join(" : "),
            name if name.starts_with("(,") => format!("({})", fields.join(", ")),
            name => prefix(name) + &self.spaced(&alt.fields),
        }
    }
}

/// A variable's name in the source, if a binding can have it.
fn stem(tree: &Tree, var: VarId) -> Option<&str> {
    tree.variables[var.index()].name.as_deref().filter(|name| is_identifier(name))
}

/// The module of a qualified name.
fn qualifier(name: &str) -> Option<&str> {
    let is_module = |part: &&str| part.starts_with(char::is_uppercase) && part.ends_with('.');
    let length: usize = name.split_inclusive('.').take_while(is_module).map(str::len).sum();
    name.get(..length.checked_sub(1)?)
}
