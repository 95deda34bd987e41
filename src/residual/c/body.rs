//! Writes the statements of one C function. A local function is a label, and a tail call is a jump.

use super::Refusal;
use super::demand::Demand;
use super::reserved::is_reserved;
use super::text::{self, Code, Level, identifier, type_name};
use super::types::{Type, Types};
use crate::lang::core::ConId;
use crate::lang::prim::Prim;
use crate::lang::with_stack;
use crate::residual::names::Names;
use crate::residual::term::{Alternative, Binding, Term, TermId, VarId};
use hashbrown::{HashMap, HashSet};
use num_traits::ToPrimitive;

/// A delayed value is written out at each use, so nested ones can multiply. This bounds the terms written.
const MAX_TERMS: usize = 2_000_000;
/// A longer expression gets a variable, since compilers limit nesting.
const MAX_EXPRESSION_BYTES: usize = 160;

type Written<T = ()> = Result<T, Refusal>;

/// What all the functions of a file share.
pub struct File<'a> {
    pub types: &'a Types<'a>,
    pub name: String,
    pub demand: Demand,
    pub functions: HashMap<VarId, String>,
    pub taken: Names,
    /// The functions that some body calls, in the order of their first calls.
    pub called: Vec<VarId>,
}

/// Where the value of a term goes.
#[derive(Clone)]
struct Sink {
    of: Type,
    /// Absent if it is returned.
    variable: Option<String>,
    /// Where to go afterwards, if not to the next statement.
    label: Option<String>,
}

pub struct Body<'f, 'a> {
    file: &'f mut File<'a>,
    types: &'a Types<'a>,
    /// Not yet indented.
    lines: Vec<String>,
    taken: Names,
    names: HashMap<VarId, String>,
    labels: HashMap<VarId, String>,
    /// For each binding that is evaluated on first use, the flag that says whether it has been.
    delayed: HashMap<VarId, String>,
    /// The function whose `for` is innermost.
    looping: Option<VarId>,
    written: usize,
}

impl<'f, 'a> Body<'f, 'a> {
    /// The names of a function's parameters, and its statements.
    pub fn write(file: &'f mut File<'a>, function: VarId) -> Written<(Vec<String>, Vec<String>)> {
        let (types, (lines, taken, names, labels, delayed)) = (file.types, Default::default());
        let mut body = Body { file, types, lines, taken, names, labels, delayed, looping: None, written: 0 };
        let params: Vec<String> = body.params(function).iter().map(|&param| body.name(param)).collect();
        // Functions that reach each other by tail calls share one C function, so that the stack does not grow.
        let mut cycle = tail_callees(types, function);
        cycle.retain(|&other| other != function && tail_callees(types, other).contains(&function));
        cycle.iter().for_each(|&other| body.declare_section(other));
        body.label(function);
        let sink = Sink { of: types.of_var(function), variable: None, label: None };
        [function].into_iter().chain(cycle).try_for_each(|section| body.section(section, &sink))?;
        Ok((params, body.lines))
    }

    fn params(&self, function: VarId) -> &'a [VarId] {
        self.types.definition(function).map_or(&[], |definition| definition.0)
    }

    fn fresh(&mut self, stem: &str) -> String {
        self.taken.fresh(&identifier(stem), |name| self.file.taken.has(name) || is_reserved(name))
    }

    fn name(&mut self, var: VarId) -> String {
        let name = self.fresh(self.types.tree.variables[var.index()].name.as_deref().unwrap_or("v"));
        self.names.insert(var, name.clone());
        name
    }

    fn label(&mut self, function: VarId) {
        let label = self.fresh(if self.types.tree.is_join(function) { "next" } else { "start" });
        self.labels.insert(function, label);
    }

    fn declare(&mut self, of: Type, name: &str, value: &str) {
        let value = if value == "0" && self.types.record(of).is_some() { "{0}" } else { value };
        self.lines.push(format!("{} {name} = {value};", type_name(of, &self.file.name)));
    }

    fn construct(&self, of: Type, fields: &[Code]) -> Code {
        let fields: Vec<&str> = fields.iter().map(|field| &*field.text).collect();
        Code::atom(format!("({}){{{}}}", type_name(of, &self.file.name), fields.join(", ")))
    }

    fn fields(&mut self, value: &Code, of: Type) -> Vec<(Code, Type)> {
        let is_name = words(&value.text).eq([&*value.text]);
        let whole = if is_name { value.text.clone() } else { self.temporary(of, &value.text) };
        let fields = self.types.record(of).into_iter().flat_map(|record| &record.fields);
        fields.enumerate().map(|(index, &field)| (Code::atom(format!("{whole}._{index}")), field)).collect()
    }

    fn convert(&mut self, value: Code, from: Type, to: Type) -> Code {
        let Some(record) = self.types.record(to).filter(|_| from != to) else { return value.convert(from, to) };
        if from == Type::Never {
            self.discard(&value);
            return self.construct(to, &[Code::integer(0)]);
        }
        let fields = self.fields(&value, from).into_iter().zip(&record.fields);
        let fields: Vec<Code> = fields.map(|((field, from), &to)| self.convert(field, from, to)).collect();
        self.construct(to, &fields)
    }

    fn temporary(&mut self, of: Type, value: &str) -> String {
        let name = self.fresh("t");
        self.declare(of, &name, value);
        name
    }

    fn declare_section(&mut self, function: VarId) {
        self.label(function);
        for &param in self.params(function) {
            let name = self.name(param);
            self.declare(self.types.of_var(param), &name, "0");
        }
    }

    fn place_label(&mut self, label: &str) {
        self.lines.pop_if(|line| *line == format!("goto {label};"));
        self.lines.push(format!("{label}:;"));
    }

    fn section(&mut self, function: VarId, sink: &Sink) -> Written {
        let Some((_, body)) = self.types.definition(function) else { return Ok(()) };
        self.place_label(&self.labels[&function].clone());
        if !tail_calls(self.types, body).contains(&function) {
            return self.deliver(body, sink);
        }
        let outer = self.looping.replace(function);
        self.lines.push("for (;;) {".into());
        self.deliver(body, sink)?;
        self.lines.pop_if(|line| line == "continue;");
        self.lines.push("}".into());
        self.looping = outer;
        Ok(())
    }

    fn give(&mut self, value: Code, from: Type, sink: &Sink) {
        let value = self.convert(value, from, sink.of).text;
        self.lines.push(sink.variable.as_ref().map_or(format!("return {value};"), |name| format!("{name} = {value};")));
        self.lines.extend(sink.label.iter().map(|label| format!("goto {label};")));
    }

    fn deliver(&mut self, term: TermId, sink: &Sink) -> Written {
        let (types, tree) = (self.types, self.types.tree);
        with_stack(|| {
            match &tree[term] {
                _ if types.is_failure(term) => {}
                Term::Let(group, body) if group.iter().any(|binding| tree.is_join(binding.0)) => {
                    return self.joins(group, *body, sink);
                }
                Term::Let(_, body) | Term::Force(_, _, body) => {
                    self.bind(term)?;
                    return self.deliver(*body, sink);
                }
                Term::Case(subject, alts) => return self.branch(*subject, alts, sink),
                Term::Apply(function, args) => {
                    let is_jump =
                        |var: &VarId| tree.is_join(*var) || sink.variable.is_none() && self.labels.contains_key(var);
                    if let Some(target) = tree[*function].variable().filter(is_jump) {
                        return self.jump(target, args);
                    }
                }
                _ => {}
            }
            let value = self.value(term)?;
            self.give(value, types.of(term), sink);
            Ok(())
        })
    }

    fn joins(&mut self, group: &[Binding], body: TermId, sink: &Sink) -> Written {
        let runs = |&var: &VarId| self.types.definition(var).is_some_and(|found| self.types.runs(found.1));
        let joins: Vec<VarId> = group.iter().map(|binding| binding.0).filter(runs).collect();
        let done = (sink.variable.is_some() && sink.label.is_none()).then(|| self.fresh("done"));
        let sink = Sink { label: done.clone().or(sink.label.clone()), ..sink.clone() };
        joins.iter().for_each(|&join| self.declare_section(join));
        self.deliver(body, &sink)?;
        joins.iter().try_for_each(|&join| self.section(join, &sink))?;
        done.iter().for_each(|done| self.place_label(done));
        Ok(())
    }

    fn jump(&mut self, target: VarId, args: &[TermId]) -> Written {
        let values = self.arguments(target, args)?;
        let names = self.params(target).iter().map(|param| self.names[param].clone());
        let moves: Vec<_> =
            names.zip(values).zip(self.params(target)).filter(|((name, value), _)| *name != value.text).collect();
        let mut last = Vec::new();
        for (index, ((name, value), param)) in moves.iter().enumerate() {
            if moves[index + 1..].iter().any(|((_, later), _)| words(&later.text).any(|word| word == name)) {
                last.push(format!("{name} = {};", self.temporary(self.types.of_var(**param), &value.text)));
            } else {
                self.lines.push(format!("{name} = {};", value.text));
            }
        }
        self.lines.extend(last);
        let is_innermost = self.looping == Some(target);
        self.lines.push(if is_innermost { "continue;".into() } else { format!("goto {};", self.labels[&target]) });
        Ok(())
    }

    fn arguments(&mut self, function: VarId, args: &[TermId]) -> Written<Vec<Code>> {
        let params = self.params(function);
        let argument = |(param, &arg): (&VarId, &TermId)| {
            if !self.file.demand.needed.contains(param) && !self.file.demand.harmless.contains(&arg) {
                return Err(self.types.refusal("a lazy argument that may fail or loop and is not always needed", arg));
            }
            let value = self.value(arg)?;
            Ok(self.convert(value, self.types.of(arg), self.types.of_var(*param)))
        };
        params.iter().zip(args).map(argument).collect()
    }

    fn discard(&mut self, value: &Code) {
        if words(&value.text).any(|word| word.starts_with(char::is_alphabetic)) {
            self.lines.push(format!("(void){};", value.at(Level::Unary)));
        }
    }

    /// The test for each alternative that can be taken. If one always is, the last has none.
    fn tests(&mut self, subject: TermId, alts: &'a [Alternative]) -> Written<Vec<(Option<Code>, TermId)>> {
        let ((live, is_complete), of) = (self.types.live(subject, alts), self.types.of(subject));
        let mut value = self.value(subject)?;
        match live.len() - usize::from(is_complete && !live.is_empty()) {
            0 if is_complete && self.types.record(of).is_some() => {
                for ((field, of), &var) in self.fields(&value, of).into_iter().zip(&live[0].fields) {
                    let name = self.name(var);
                    self.declare(of, &name, &field.text);
                }
            }
            0 if self.file.demand.harmless.contains(&subject) => {}
            0 => self.discard(&value),
            1 => {}
            _ => value = Code::atom(self.temporary(of, &value.text)),
        }
        let test = |con| match con {
            ConId::TRUE if of.is_bool() => value.clone(),
            ConId::FALSE if of.is_bool() => Code::unary("!", &value),
            _ => text::primitive(Prim::Eq, vec![(value.clone(), of), (text::constructor(con), of)], Type::Bool),
        };
        let mut tests: Vec<_> = live.iter().map(|alt| (alt.con.map(test), alt.body)).collect();
        tests.last_mut().filter(|_| is_complete).into_iter().for_each(|last| last.0 = None);
        Ok(tests)
    }

    fn branch(&mut self, subject: TermId, alts: &'a [Alternative], sink: &Sink) -> Written {
        let falls_through = sink.variable.is_some() && sink.label.is_none();
        let mut tests = self.tests(subject, alts)?;
        let otherwise = tests.pop_if(|last| last.0.is_none());
        for (test, body) in &tests {
            self.lines.extend(test.iter().map(|test| format!("if ({}) {{", test.text)));
            self.deliver(*body, sink)?;
            self.lines.push(if falls_through { "} else {" } else { "}" }.into());
        }
        match otherwise {
            Some((_, body)) => self.deliver(body, sink)?,
            None => {
                let nothing = self.fail("no pattern matches");
                self.give(nothing, Type::Never, sink);
            }
        }
        self.lines.extend(tests.iter().filter(|_| falls_through).map(|_| "}".into()));
        Ok(())
    }

    /// Writes the bindings of a `Force`, or of a `Let` of values.
    fn bind(&mut self, term: TermId) -> Written {
        let types = self.types;
        let (group, is_strict) = match &types.tree[term] {
            Term::Force(var, value, _) => (vec![(*var, *value)], true),
            Term::Let(group, _) => (group.clone(), false),
            _ => return Ok(()),
        };
        let is_alone = group.len() == 1;
        for (var, bound) in group.into_iter().filter(|binding| types.runs(binding.1)) {
            let Demand { needed, harmless } = &self.file.demand;
            let is_data = types.tree[bound].is_value();
            if is_data && !is_alone {
                return Err(types.refusal("a value that is defined by itself", bound));
            } else if is_strict || is_data || is_alone && (needed.contains(&var) || harmless.contains(&bound)) {
                let (value, name) = (self.value(bound)?, self.name(var));
                self.declare(types.of(bound), &name, &value.text);
            } else {
                let name = self.name(var);
                let flag = self.fresh(&format!("has_{name}"));
                self.declare(types.of(bound), &name, "0");
                self.declare(Type::Bool, &flag, "0");
                self.delayed.insert(var, flag);
            }
        }
        Ok(())
    }

    fn fail(&mut self, message: &str) -> Code {
        self.lines.push(format!("LSM_FAIL({});", text::string(if message.is_empty() { "error" } else { message })));
        Code::atom("0")
    }

    fn call(&mut self, function: VarId, args: &[TermId]) -> Written<Code> {
        if !self.file.called.contains(&function) {
            self.file.called.push(function);
        }
        let args = self.arguments(function, args)?;
        Ok(Code::call(&self.file.functions[&function], &args))
    }

    /// An expression for a term, after any statements that it needs.
    fn value(&mut self, term: TermId) -> Written<Code> {
        self.written += 1;
        if self.written > MAX_TERMS {
            return Err(self.types.refusal("this many lazy values inside each other", term));
        }
        let value = with_stack(|| self.value_here(term))?;
        let is_long = value.text.len() > MAX_EXPRESSION_BYTES;
        Ok(if is_long { Code::atom(self.temporary(self.types.of(term), &value.text)) } else { value })
    }

    fn value_here(&mut self, term: TermId) -> Written<Code> {
        let (types, tree, of) = (self.types, self.types.tree, self.types.of(term));
        Ok(match &tree[term] {
            _ if types.is_failure(term) => self.fail(&types.message(term).unwrap_or_default()),
            Term::Value(var) | Term::Lazy(var) if self.file.functions.contains_key(var) => self.call(*var, &[])?,
            Term::Lazy(var) if self.delayed.contains_key(var) => {
                let (name, flag) = (self.names[var].clone(), self.delayed[var].clone());
                self.lines.extend([format!("if (!{flag}) {{"), format!("{flag} = 1;")]);
                self.deliver(types.bound[var], &Sink { of, variable: Some(name.clone()), label: None })?;
                self.lines.push("}".into());
                Code::atom(name)
            }
            Term::Value(var) | Term::Lazy(var) => Code::atom(&self.names[var]),
            Term::Integer(value) => Code::integer(value.to_i64().unwrap_or_default()),
            Term::Double(value) => Code::double(*value),
            Term::Con(con, fields) if fields.is_empty() => text::constructor(*con),
            Term::Con(..) if !self.file.demand.harmless.contains(&term) => {
                return Err(types.refusal("a tuple or constructor with a lazy field that may fail or loop", term));
            }
            Term::Con(_, fields) => {
                let fields = fields.iter().map(|&field| self.value(field)).collect::<Written<Vec<_>>>()?;
                self.construct(of, &fields)
            }
            Term::Apply(function, args) => match tree[*function].variable() {
                Some(function) if !tree.is_join(function) => self.call(function, args)?,
                _ => return Err(types.refusal("this call", term)),
            },
            Term::Prim(prim, operands) => {
                let operands = operands.iter().map(|&operand| Ok((self.value(operand)?, types.of(operand))));
                let operands = operands.collect::<Written<Vec<_>>>()?;
                if let (Type::Never, _) | (_, Prim::Kind) = (of, prim) {
                    let may_fail = !self.file.demand.harmless.contains(&term);
                    operands.iter().filter(|_| may_fail).for_each(|operand| self.discard(&operand.0));
                    return Ok(Code::integer(if let Type::Exactly(kind) = of { kind } else { 0 }));
                }
                text::primitive(*prim, operands, of)
            }
            Term::Case(subject, alts) if is_expression(types, &self.delayed, term) => {
                let tests = self.tests(*subject, alts)?;
                let mut result = Code::atom("0");
                for (test, body) in tests.into_iter().rev() {
                    let value = self.value(body)?;
                    let value = self.convert(value, types.of(body), of);
                    let choice = |test: Code| {
                        format!("{} ? {} : {}", test.at(Level::Comparison), value.at(Level::Comparison), result.text)
                    };
                    result = test.map(choice).map_or(value.clone(), |text| Code { text, level: Level::Conditional });
                }
                result
            }
            Term::Force(_, _, body) | Term::Let(_, body)
                if !tree[term].binders().iter().any(|&var| tree.is_join(var)) =>
            {
                self.bind(term)?;
                self.value(*body)?
            }
            Term::Case(..) | Term::Let(..) => {
                let name = self.temporary(of, "0");
                self.deliver(term, &Sink { of, variable: Some(name.clone()), label: None })?;
                Code::atom(name)
            }
            _ => return Err(types.refusal("this value", term)),
        })
    }
}

/// Whether a choice is between small, harmless expressions, so that any statement which they need may run first.
fn is_expression(types: &Types, delayed: &HashMap<VarId, String>, choice: TermId) -> bool {
    const MAX_PARTS: usize = 16;
    let Term::Case(subject, alts) = &types.tree[choice] else { return false };
    let (live, is_complete) = types.live(*subject, alts);
    let mut waiting: Vec<TermId> = live.iter().map(|alt| alt.body).collect();
    for _ in 0..MAX_PARTS {
        let Some(part) = waiting.pop() else { return is_complete };
        match &types.tree[part] {
            _ if types.of(part) == Type::Never => return false,
            Term::Lazy(var) if delayed.contains_key(var) => return false,
            Term::Value(var) | Term::Lazy(var) if types.tree.definitions.iter().any(|top| top.0 == *var) => {
                return false;
            }
            Term::Prim(prim, operands) if super::demand::cannot_fail(*prim, types.of(operands[operands.len() - 1])) => {
                waiting.extend(operands);
            }
            atom if atom.children().is_empty() => {}
            _ => return false,
        }
    }
    false
}

/// The functions that a term calls in its tail positions, those of its local functions included.
fn tail_calls(types: &Types, term: TermId) -> Vec<VarId> {
    let (tree, mut called, mut waiting) = (types.tree, Vec::new(), vec![term]);
    while let Some(term) = waiting.pop() {
        match &tree[term] {
            _ if !types.runs(term) || types.is_failure(term) => {}
            Term::Apply(function, _) => called.extend(tree[*function].variable()),
            Term::Let(group, body) => {
                let joins = group.iter().filter(|binding| tree.is_join(binding.0));
                waiting.extend(joins.flat_map(|binding| tree[binding.1].children()).chain([*body]));
            }
            Term::Force(_, _, body) => waiting.push(*body),
            Term::Case(_, alts) => waiting.extend(alts.iter().map(|alt| alt.body)),
            _ => {}
        }
    }
    called
}

/// The top-level functions that one reaches by tail calls alone.
fn tail_callees(types: &Types, function: VarId) -> Vec<VarId> {
    let (mut reached, mut seen, mut waiting) = (Vec::new(), HashSet::new(), vec![function]);
    while let Some((_, body)) = waiting.pop().and_then(|caller| types.definition(caller)) {
        for callee in tail_calls(types, body).into_iter().filter(|&var| !types.tree.is_join(var) && seen.insert(var)) {
            reached.push(callee);
            waiting.push(callee);
        }
    }
    reached
}

/// The names and numbers in some C.
pub fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|char: char| !char.is_ascii_alphanumeric() && char != '_').filter(|word| !word.is_empty())
}
