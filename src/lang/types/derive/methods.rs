//! Writes the methods of a derived instance as Haskell, which is then checked like any other.
//!
//! The text sees only `Lsm.Builtin`, and the constructors of its type as `C'0`, `C'1` and so on.

use super::{Derivation, Shape};
use crate::lang::core::{Core, Span};
use crate::lang::names::scope::{Entity, Meaning, Namespace, Opening};
use crate::lang::source::{Dialect, SourceFile};
use crate::lang::syntax::ast::Fixity;
use crate::lang::types::instances::InstanceId;
use crate::lang::types::store::{Type, Variable};
use crate::lang::types::{Home, Job, Types, Work};
use crate::lang::with_stack;
use std::rc::Rc;

/// A constructor, as the text refers to it and as `show` does.
struct Case {
    /// Empty for that of a tuple.
    alias: String,
    name: String,
    labels: Vec<String>,
    /// Its precedence, if it was declared between its fields.
    infix: Option<u8>,
    fields: Vec<Type>,
}

impl Case {
    fn applied(&self, fields: Vec<String>) -> String {
        if self.alias.is_empty() {
            format!("({})", fields.join(", "))
        } else {
            format!("({} {})", self.alias, fields.join(" "))
        }
    }

    /// With the variables `a0`, `a1` and so on, for `a`.
    fn with(&self, stem: &str) -> String {
        self.applied(self.each(|i| format!("{stem}{i}")))
    }

    fn each(&self, write: impl FnMut(usize) -> String) -> Vec<String> {
        (0..self.fields.len()).map(write).collect()
    }
}

/// A Haskell literal.
fn quoted(text: &str) -> String {
    format!("\"{}\"", text.replace('\\', "\\\\"))
}

fn prefix(name: &str) -> String {
    if name.starts_with(|c: char| c.is_alphabetic() || c == '_') { name.into() } else { format!("({name})") }
}

fn infix(name: &str) -> String {
    if prefix(name) == name { format!("`{name}`") } else { name.into() }
}

fn each_case(cases: &[Case], write: impl FnMut(&Case) -> String) -> String {
    Vec::from_iter(cases.iter().map(write)).join("\n")
}

/// The function from a value to the position of its constructor.
fn position(cases: &[Case]) -> String {
    let arms = cases.iter().enumerate().map(|(index, case)| format!("{} {{}} -> {index}", case.alias));
    format!("(\\x -> case x of {{ {} }})", Vec::from_iter(arms).join("; "))
}

/// The function from a position to its constructor.
fn constructor_at(cases: &[Case], name: &str) -> String {
    let arms = String::from_iter(cases.iter().enumerate().map(|(index, case)| format!("{index} -> {}; ", case.alias)));
    format!("(\\n -> case asInt n of {{ {arms}_ -> noConstructorAt {name} {} n }})", cases.len() - 1)
}

fn equality(cases: &[Case]) -> String {
    if cases.len() > 1 && cases.iter().all(|case| case.fields.is_empty()) {
        return "a == b = prim'Eq a b\na /= b = prim'Ne a b".into();
    }
    let same = |case: &Case| {
        [case.each(|i| format!("a{i} == b{i}")), vec!["True".into(); usize::from(case.fields.is_empty())]].concat()
    };
    let clauses =
        each_case(cases, |case| format!("{} == {} = {}", case.with("a"), case.with("b"), same(case).join(" && ")));
    format!("{clauses}\n_ == _ = {}", if cases.is_empty() { "True" } else { "False" })
}

fn order(cases: &[Case]) -> String {
    let clauses = each_case(cases, |case| match case.each(|i| format!("compare a{i} b{i}")).join(" `thenCompare` ") {
        fields if fields.is_empty() => fields,
        fields => format!("compare {} {} = {fields}", case.with("a"), case.with("b")),
    });
    // As in GHC, the last field has its own `<`, and the rest follow from that. It shows where there is a NaN.
    let less = each_case(cases, |case| {
        let Some(last) = case.fields.len().checked_sub(1) else { return String::new() };
        let earlier = case.each(|i| format!("compare a{i} b{i} `thenLess` "))[..last].concat();
        format!("{} < {} = {earlier}(a{last} < b{last})", case.with("a"), case.with("b"))
    });
    let positions = format!("(asInt ({0} a)) (asInt ({0} b))", position(cases));
    let [order, is_less] = if cases.len() > 1 {
        ["compare", "(<)"].map(|it| format!("{it} {positions}"))
    } else {
        ["EQ", "False"].map(String::from)
    };
    format!(
        "{clauses}\ncompare a b = {order}\n{less}\na < b = {is_less}\na > b = b < a\na <= b = not (b < a)\na >= b = not (a < b)"
    )
}

fn enumeration(cases: &[Case], name: &str) -> String {
    let (first, last) = (&cases[0].alias, &cases[cases.len() - 1].alias);
    format!(
        "fromEnum = {}\ntoEnum = {}\nsucc = neighbour {name} \"succ\" {last} 1\npred = neighbour {name} \"pred\" {first} (-1)\n\
         enumFrom a = enumFromTo a {last}\nenumFromThen a b = enumFromThenTo a b (if fromEnum b >= fromEnum a then {last} else {first})",
        position(cases),
        constructor_at(cases, name)
    )
}

fn bounds(cases: &[Case]) -> String {
    let bound = |method: &str, case: &Case| format!("{method} = {}", case.applied(case.each(|_| method.into())));
    bound("minBound", &cases[0]) + "\n" + &bound("maxBound", &cases[cases.len() - 1])
}

fn indices(cases: &[Case], name: &str) -> String {
    let [case] = cases else {
        let (from, to) = (position(cases), constructor_at(cases, name));
        return format!("range = rangeBy {from} {to}\ninRange = inRangeBy {from}\nunsafeIndex = offsetBy {from}");
    };
    let (ends, at) = (format!("({}, {})", case.with("a"), case.with("b")), case.with("i"));
    let draws = case.each(|i| format!(", i{i} <- range (a{i}, b{i})")).concat();
    let tests = case.each(|i| format!("inRange (a{i}, b{i}) i{i} && ")).concat();
    let steps = case.each(|i| format!(" `thenIndex` (rangeSize (a{i}, b{i}), unsafeIndex (a{i}, b{i}) i{i})")).concat();
    format!(
        "range {ends} = [{at} | True{draws}]\ninRange {ends} {at} = {tests}True\nunsafeIndex {ends} {at} = 0{steps}"
    )
}

fn showing(cases: &[Case]) -> String {
    let clauses = each_case(cases, |case| {
        let fields = |precedence: u8| case.each(|i| format!("showsPrec {precedence} a{i}")).join(", ");
        let (name, labels) =
            (quoted(&prefix(&case.name)), Vec::from_iter(case.labels.iter().map(|it| quoted(&prefix(it)))).join(", "));
        let body = match case.infix {
            _ if case.alias.is_empty() => format!("showsTuple [{}]", fields(0)),
            _ if case.fields.is_empty() => format!("showString {name}"),
            _ if !case.labels.is_empty() => format!("showsRecord d {name} [{labels}] [{}]", fields(0)),
            Some(precedence) => {
                format!("showsInfix d {precedence} {} [{}]", quoted(&infix(&case.name)), fields(precedence + 1))
            }
            None => format!("showsPrefix d {name} [{}]", fields(11)),
        };
        format!("showsPrec d {} = {body}", case.with("a"))
    });
    if cases.is_empty() { "showsPrec _ x = case x of {}".into() } else { clauses }
}

fn reading(cases: &[Case]) -> String {
    let reader = |case: &Case| {
        let word = |text: &str| format!(" <* tokens {}", quoted(text));
        let (field, name) = (|precedence: u8| format!(" <*> field {precedence}"), word(&prefix(&case.name)));
        let between = |i: usize, first: &str| word(if i == 0 { first } else { "," });
        let (precedence, parts) = match case.infix {
            _ if case.fields.is_empty() && case.alias.is_empty() => (11, word("()")),
            _ if case.fields.is_empty() => (11, name),
            _ if case.alias.is_empty() => (11, case.each(|i| between(i, "(") + &field(0)).concat() + &word(")")),
            _ if !case.labels.is_empty() => {
                let fields = case.each(|i| between(i, "{") + &word(&prefix(&case.labels[i])) + &word("=") + &field(0));
                (11, name + &fields.concat() + &word("}"))
            }
            Some(precedence) => {
                (precedence, field(precedence + 1) + &word(&infix(&case.name)) + &field(precedence + 1))
            }
            None => (10, name + &field(11).repeat(case.fields.len())),
        };
        format!("({precedence}, pure {}{parts})", function(case.each(|i| format!("a{i}")), &case.with("a")))
    };
    format!("readsPrec = readsOneOf [{}]", Vec::from_iter(cases.iter().map(reader)).join(", "))
}

fn function(params: Vec<String>, body: &str) -> String {
    if params.is_empty() { body.into() } else { format!("(\\{} -> {body})", params.join(" ")) }
}

/// Writes the methods of the classes for containers.
struct Walker<'t> {
    types: &'t mut Types,
    element: Variable,
}

impl Walker<'_> {
    fn tuple(parts: Vec<Type>) -> Case {
        Case { alias: String::new(), name: String::new(), labels: Vec::new(), infix: None, fields: parts }
    }

    /// The function that maps a value of this type.
    fn map(&mut self, ty: Type) -> String {
        with_stack(|| match self.types.shape(ty, self.element) {
            Shape::Element => "f".into(),
            Shape::Tuple(parts) => format!("(\\{})", self.map_case(&Walker::tuple(parts), "->")),
            Shape::Function(param, result) => format!("(\\g x -> {} (g ({} x)))", self.map(result), self.map(param)),
            Shape::Container(_, inner) => format!("(fmap {})", self.map(inner)),
            Shape::Constant | Shape::Other => "id".into(),
        })
    }

    fn map_case(&mut self, case: &Case, mark: &str) -> String {
        format!(
            "{} {mark} {}",
            case.with("a"),
            case.applied(case.each(|i| format!("({} a{i})", self.map(case.fields[i]))))
        )
    }

    /// The function of a value and of what follows it.
    fn fold(&mut self, ty: Type) -> Option<String> {
        with_stack(|| match self.types.shape(ty, self.element) {
            Shape::Element => Some("f".into()),
            Shape::Tuple(parts) => {
                Some(Walker::tuple(parts)).map(|case| format!("(\\{} z -> {})", case.with("a"), self.fold_case(&case)))
            }
            Shape::Container(_, inner) => Some(format!("(\\t z -> foldr {} z t)", self.fold(inner)?)),
            _ => None,
        })
    }

    fn fold_case(&mut self, case: &Case) -> String {
        let steps =
            case.fields.iter().enumerate().filter_map(|(i, &field)| Some(format!("{} a{i} $ ", self.fold(field)?)));
        String::from_iter(steps) + "z"
    }

    fn traverse(&mut self, ty: Type) -> Option<String> {
        with_stack(|| match self.types.shape(ty, self.element) {
            Shape::Element => Some("f".into()),
            Shape::Tuple(parts) => Some(format!("(\\{})", self.traverse_case(&Walker::tuple(parts), "->"))),
            Shape::Container(_, inner) => Some(format!("(traverse {})", self.traverse(inner)?)),
            _ => None,
        })
    }

    fn traverse_case(&mut self, case: &Case, mark: &str) -> String {
        let visit = |(i, &field): (usize, &Type)| Some((format!("a{i}"), format!("({} a{i})", self.traverse(field)?)));
        let (params, visits): (Vec<_>, Vec<_>) = case.fields.iter().enumerate().filter_map(visit).unzip();
        let build = function(params, &case.with("a"));
        let body =
            if visits.is_empty() { format!("pure {build}") } else { format!("fmap {build} {}", visits.join(" <*> ")) };
        format!("{} {mark} {body}", case.with("a"))
    }

    fn methods(&mut self, class: &str, cases: &[Case]) -> String {
        match (class, cases) {
            ("Functor", []) => "fmap _ x = case x of {}".into(),
            ("Functor", _) => each_case(cases, |case| format!("fmap f {}", self.map_case(case, "="))),
            ("Foldable", []) => "foldr _ z _ = z".into(),
            ("Foldable", _) => {
                each_case(cases, |case| format!("foldr f z {} = {}", case.with("a"), self.fold_case(case)))
            }
            (_, []) => "traverse _ x = pure (case x of {})".into(),
            _ => each_case(cases, |case| format!("traverse f {}", self.traverse_case(case, "="))),
        }
    }
}

impl Types {
    /// The job of checking the text of an instance's methods, if it has the standard derivation.
    pub(in crate::lang::types) fn write_methods(&mut self, id: InstanceId, core: &Core) -> Option<Job> {
        let instance = self.instances.get(id);
        let Derivation::Stock(name) = instance.derivation? else { return None };
        let given = self.store.spine(*instance.args.last()?).1;
        let ((all, more), data, mut aliases) = (self.fields_at(name, &given)?, self.data(name), Namespace::default());
        let case = |(index, fields): (usize, Vec<Type>)| {
            let Some(constructor) = data.as_ref().map(|data| &data.constructors[index]) else {
                return Walker::tuple(fields);
            };
            let (alias, declared) = (format!("C'{index}"), &core.constructors[constructor.variant.id.index()]);
            let meaning = Meaning::Constructor([constructor.variant.clone()].into());
            aliases.entities.insert(alias.as_str().into(), Entity { meaning, fixity: Fixity::default() });
            let labels = declared.labels.iter().take(fields.len()).map(|label| label.to_string()).collect();
            Case {
                alias,
                name: declared.name.to_string(),
                labels,
                infix: declared.infix.map(|_| constructor.precedence),
                fields,
            }
        };
        let cases = Vec::from_iter(all.into_iter().enumerate().map(case));
        let (class, name) = (self.standard_name(instance.class).to_string(), quoted(&self.names[name.index()].name));
        let text = match &*class {
            "Eq" => equality(&cases),
            "Ord" => order(&cases),
            "Enum" => enumeration(&cases, &name),
            "Bounded" => bounds(&cases),
            "Ix" => indices(&cases, &name),
            "Show" => showing(&cases),
            "Read" => reading(&cases),
            _ => Walker { types: self, element: *more.last()? }.methods(&class, &cases),
        };
        let (mut scope, module) = (self.builtin_scope().clone(), core.globals[instance.global.index()].module.clone());
        scope.push(vec![Opening::whole(&module, Rc::new(aliases))]);
        let file = SourceFile {
            is_library: true,
            stands_for: Some(instance.span),
            ..SourceFile::scratch(&text, Dialect::Typed)
        };
        let extent = Span { start: file.start, end: file.start + text.len() as u32 };
        Some(Job {
            home: Rc::new(Home { name: module, file, scope, own: Rc::default() }),
            work: Work::Instance(id, Some(extent)),
        })
    }
}
