//! Prints a first-order, numeric tree as C99 that needs no runtime.
//!
//! [`types`] decides whether it can be done, [`demand`] what need not wait, and [`body`] writes each function.

mod body;
mod demand;
mod reserved;
mod text;
mod types;

use super::names::Names;
use super::term::{Term, Tree};
use crate::lang::core::{Core, Span};
use body::{Body, File, words};
use demand::Demand;
use hashbrown::{HashMap, HashSet};
use reserved::is_reserved;
use text::{SUPPORT, identifier, type_name};
use types::{Type, Types};

/// The type of a parameter in C.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
#[non_exhaustive]
pub enum CType {
    /// A double.
    #[value(alias = "Double")]
    Double,
    /// An integer, which wraps around at 64 bits.
    #[value(name = "int64_t", aliases = ["int64", "int", "i64", "Int"])]
    Int64,
}

/// A construct that C cannot express, and its place.
pub struct Refusal {
    pub what: String,
    pub span: Span,
}

const FAILURE: &str = "/* Define LSM_FAIL(message) to handle a failure. If it returns, the result means nothing. */
#ifndef LSM_FAIL
#include <stdlib.h>
#define LSM_FAIL(message) abort()
#endif
";

pub fn file(tree: &Tree, core: &Core, name: &str, params: &[CType], qualifier: &str) -> Result<String, Refusal> {
    let types = &Types::infer(tree, core, params)?;
    let (root, definition) = tree.definitions[0];
    if matches!(types.of_var(root), Type::Symbol | Type::Record(_)) {
        return Err(types.refusal("a result that is neither a number nor a Bool", definition));
    }
    let (mut taken, mut functions) = (Names::default(), HashMap::new());
    for &(var, _) in &tree.definitions {
        let own = tree.variables[var.index()].name.as_deref().unwrap_or("helper");
        let stem = identifier(&if var == root { name.into() } else { format!("{name}_{own}") });
        functions.insert(var, taken.fresh(&stem, is_reserved));
    }
    let mut file = File {
        types,
        name: functions[&root].clone(),
        demand: Demand::new(types),
        functions,
        taken,
        called: vec![root],
    };
    let qualifier = if qualifier.is_empty() { String::new() } else { format!("{qualifier} ") };
    let (mut prototypes, mut definitions) = (String::new(), Vec::new());
    while let Some(&function) = file.called.get(definitions.len()) {
        let (names, lines) = Body::write(&mut file, function)?;
        let vars = types.definition(function).into_iter().flat_map(|found| found.0);
        let params: Vec<_> = vars
            .zip(&names)
            .map(|(&var, name)| format!("{} {name}", type_name(types.of_var(var), &file.name)))
            .collect();
        let params = if params.is_empty() { "void".into() } else { params.join(", ") };
        let (linkage, result) =
            (if function == root { "" } else { "static " }, type_name(types.of_var(function), &file.name));
        let signature = format!("{linkage}{qualifier}{result} {}({params})", file.functions[&function]);
        if function != root {
            prototypes += &format!("{signature};\n");
        }
        definitions.push(format!("{signature} {{\n{}}}\n", statements(&names, &lines)));
    }
    let definitions = definitions.join("\n");
    let support = support(&definitions, &qualifier);
    let structs = structs(types, &definitions, &file.name);
    let failure = if support.contains("LSM_FAIL") || definitions.contains("LSM_FAIL") { FAILURE } else { "" };
    let sections = ["#include <math.h>\n#include <stdint.h>\n", failure, &support, &structs, &prototypes, &definitions];
    Ok(sections.into_iter().filter(|section| !section.is_empty()).collect::<Vec<_>>().join("\n"))
}

/// How many more arguments the function takes after those that it names, if it gives a function.
pub fn further_arguments(tree: &Tree) -> Option<usize> {
    let bound: HashMap<_, _> = tree.bindings().into_iter().collect();
    let (mut waiting, mut seen) = (tree[tree.definitions[0].1].children(), HashSet::new());
    while let Some(term) = waiting.pop() {
        let named = |term| tree[term].variable().and_then(|var| bound.get(&var).copied());
        let next = match &tree[term] {
            Term::Lambda(params, _) => return Some(params.len()),
            Term::Let(_, body) | Term::Force(_, _, body) => vec![*body],
            Term::Case(_, alts) => alts.iter().map(|alt| alt.body).collect(),
            Term::Apply(function, args) => match named(*function).map(|function| &tree[function]) {
                Some(Term::Lambda(params, _)) if params.len() > args.len() => return Some(params.len() - args.len()),
                Some(Term::Lambda(params, body)) if params.len() == args.len() => vec![*body],
                _ => Vec::new(),
            },
            _ => named(term).into_iter().collect(),
        };
        waiting.extend(next.into_iter().filter(|&term| seen.insert(term)));
    }
    None
}

/// The functions of [`SUPPORT`] that some code calls. Each has a guard, so that two files can be joined.
fn support(code: &str, qualifier: &str) -> String {
    let used: HashSet<&str> = words(code).collect();
    let define = |&(signature, body): &(&str, &str)| {
        let guard = words(signature).nth(1).filter(|name| used.contains(name))?.to_uppercase();
        let body: String = body.lines().map(|line| format!("    {line}\n")).collect();
        Some(format!("#ifndef {guard}\n#define {guard}\nstatic inline {qualifier}{signature} {{\n{body}}}\n#endif\n"))
    };
    let functions: String = SUPPORT.iter().filter_map(define).collect();
    if functions.is_empty() { functions } else { format!("/* Integers wrap around at 64 bits. */\n{functions}") }
}

/// The definitions of the records that some code names, and of those inside them.
fn structs(types: &Types, code: &str, file: &str) -> String {
    let mut used: HashSet<String> = words(code).map(String::from).collect();
    let mut definitions = String::new();
    for (index, record) in types.records.iter().enumerate().rev() {
        let name = type_name(Type::Record(index), file);
        if used.contains(&name) {
            let fields: Vec<String> = record.fields.iter().map(|&of| type_name(of, file)).collect();
            let members: String = fields.iter().enumerate().map(|(at, of)| format!("{of} _{at}; ")).collect();
            definitions.insert_str(0, &format!("typedef struct {{ {members}}} {name};\n"));
            used.extend(fields);
        }
    }
    definitions
}

/// Indents a body. Compilers warn of labels and variables that nothing reads, so it drops or mentions those.
fn statements(params: &[String], lines: &[String]) -> String {
    const MAX_DEPTH: usize = 20;
    fn split(line: &str) -> (Option<&str>, &str) {
        match line.split_once(" = ") {
            _ if line.starts_with("LSM_FAIL") || line.ends_with(":;") => (None, ""),
            Some((target, value)) => (target.split_once(' ').map(|declared| declared.1), value),
            None => (None, line),
        }
    }
    let read: HashSet<&str> = lines.iter().flat_map(|line| words(split(line).1)).collect();
    let mention = |name: &str| (!read.contains(name)).then(|| format!("(void){name};"));
    let mut kept: Vec<String> = params.iter().filter_map(|param| mention(param)).collect();
    for line in lines.iter().filter(|line| line.strip_suffix(":;").is_none_or(|label| read.contains(label))) {
        kept.push(line.clone());
        kept.extend(split(line).0.and_then(mention));
    }
    let (mut text, mut depth) = (String::new(), 1);
    for line in kept {
        depth -= usize::from(line.starts_with('}'));
        text += &format!("{}{line}\n", "    ".repeat(MAX_DEPTH.min(depth) - usize::from(line.ends_with(":;"))));
        depth += usize::from(line.ends_with('{'));
    }
    text
}
