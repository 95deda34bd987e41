//! How things are spelled: distinct names for variables, and the library's names for primitives.

use crate::lang::prim::Prim;
use hashbrown::{HashMap, HashSet};

const KEYWORDS: [&str; 23] = [
    "case", "class", "data", "default", "deriving", "do", "else", "foreign", "if", "import", "in", "infix", "infixl",
    "infixr", "instance", "let", "module", "newtype", "of", "then", "type", "where", "_",
];

/// Hands out names, each once.
#[derive(Default)]
pub struct Names {
    taken: HashSet<String>,
    /// The last number that was put after each stem.
    numbers: HashMap<String, usize>,
}

impl Names {
    pub fn reserve(&mut self, name: impl Into<String>) {
        self.taken.insert(name.into());
    }

    pub fn has(&self, name: &str) -> bool {
        self.taken.contains(name)
    }

    /// The stem, with a number after it if it is taken here or `elsewhere`.
    pub fn fresh(&mut self, stem: &str, elsewhere: impl Fn(&str) -> bool) -> String {
        let number = self.numbers.entry_ref(stem).or_default();
        let mut name = stem.to_string();
        while self.taken.contains(&name) || elsewhere(&name) {
            *number += 1;
            name = format!("{stem}{number}");
        }
        self.taken.insert(name.clone());
        name
    }
}

pub fn is_identifier(name: &str) -> bool {
    let continues = |char| unicode_ident::is_xid_continue(char) || char == '\'';
    let starts = |char: char| char == '_' || char.is_alphabetic() && !char.is_uppercase();
    name.starts_with(starts) && name.chars().all(continues) && !KEYWORDS.contains(&name)
}

/// Whether a name, which may be qualified, is made of symbols.
pub fn is_operator(name: &str) -> bool {
    name.ends_with(|char| !unicode_ident::is_xid_continue(char) && !"')]".contains(char))
}

/// A name as it is written before its arguments.
pub fn prefix(name: &str) -> String {
    if is_operator(name) { format!("({name})") } else { name.into() }
}

/// A name as it is written between its arguments.
pub fn infix(name: &str) -> String {
    if is_operator(name) { name.into() } else { format!("`{name}`") }
}

/// How tightly a form binds: from 0 for `let`, through the operators, to [`ATOM`].
pub type Precedence = u8;

pub const APPLICATION: Precedence = 10;
pub const ATOM: Precedence = 11;

/// The precedence of an infix form, and the least that it takes on its left and on its right.
#[derive(Clone, Copy)]
pub struct Fixity(pub Precedence, pub Precedence, pub Precedence);

pub const PRELUDE: &str = "Prelude";

/// The function that is exactly a primitive.
pub struct Spelling {
    pub module: &'static str,
    pub name: &'static str,
    pub fixity: Option<Fixity>,
}

pub fn spelling(prim: Prim) -> Spelling {
    const BITS: &str = "Data.Bits";
    const CHARS: &str = "Data.Char";
    const PRIMITIVE: &str = "Lsm.Primitive";
    let left = |precedence| Some(Fixity(precedence, precedence, precedence + 1));
    let comparison = Some(Fixity(4, 5, 5));
    let (module, name, fixity) = match prim {
        Prim::Add => (PRELUDE, "+", left(6)),
        Prim::Sub => (PRELUDE, "-", left(6)),
        Prim::Mul => (PRELUDE, "*", left(7)),
        Prim::Divide => (PRELUDE, "/", left(7)),
        Prim::Div => (PRELUDE, "div", left(7)),
        Prim::Mod => (PRELUDE, "mod", left(7)),
        Prim::Quot => (PRELUDE, "quot", left(7)),
        Prim::Rem => (PRELUDE, "rem", left(7)),
        Prim::Pow => (PRELUDE, "**", Some(Fixity(8, 9, 8))),
        Prim::Eq => (PRELUDE, "==", comparison),
        Prim::Ne => (PRELUDE, "/=", comparison),
        Prim::Lt => (PRELUDE, "<", comparison),
        Prim::Le => (PRELUDE, "<=", comparison),
        Prim::Gt => (PRELUDE, ">", comparison),
        Prim::Ge => (PRELUDE, ">=", comparison),
        Prim::Compare => (PRELUDE, "compare", None),
        Prim::Negate => (PRELUDE, "negate", None),
        Prim::Abs => (PRELUDE, "abs", None),
        Prim::Max => (PRELUDE, "max", None),
        Prim::Min => (PRELUDE, "min", None),
        Prim::Atan2 => (PRELUDE, "atan2", None),
        Prim::ToDouble => (PRELUDE, "realToFrac", None),
        Prim::Sqrt => (PRELUDE, "sqrt", None),
        Prim::Exp => (PRELUDE, "exp", None),
        Prim::Log => (PRELUDE, "log", None),
        Prim::Sin => (PRELUDE, "sin", None),
        Prim::Cos => (PRELUDE, "cos", None),
        Prim::Tan => (PRELUDE, "tan", None),
        Prim::Asin => (PRELUDE, "asin", None),
        Prim::Acos => (PRELUDE, "acos", None),
        Prim::Atan => (PRELUDE, "atan", None),
        Prim::Sinh => (PRELUDE, "sinh", None),
        Prim::Cosh => (PRELUDE, "cosh", None),
        Prim::Tanh => (PRELUDE, "tanh", None),
        Prim::Asinh => (PRELUDE, "asinh", None),
        Prim::Acosh => (PRELUDE, "acosh", None),
        Prim::Atanh => (PRELUDE, "atanh", None),
        Prim::Log1p => ("Numeric", "log1p", None),
        Prim::Expm1 => ("Numeric", "expm1", None),
        Prim::Floor => (PRELUDE, "floor", None),
        Prim::Ceiling => (PRELUDE, "ceiling", None),
        Prim::Round => (PRELUDE, "round", None),
        Prim::Truncate => (PRELUDE, "truncate", None),
        Prim::Error => (PRELUDE, "error", None),
        Prim::BitAnd => (BITS, ".&.", left(7)),
        Prim::BitOr => (BITS, ".|.", left(5)),
        Prim::BitXor => (BITS, "xor", None),
        Prim::ShiftLeft => (BITS, "shiftL", None),
        Prim::ShiftRight => (BITS, "shiftR", None),
        Prim::Ord => (CHARS, "ord", None),
        Prim::Chr => (CHARS, "chr", None),
        Prim::ToUpper => (CHARS, "toUpper", None),
        Prim::ToLower => (CHARS, "toLower", None),
        Prim::Specialize => ("Lsm", "specialize", None),
        Prim::Dynamic => ("Lsm", "dynamic", None),
        Prim::Category => (PRIMITIVE, "categoryNumber", None),
        Prim::ShowNumber => (PRIMITIVE, "showNumber", None),
        Prim::Scientific => (PRIMITIVE, "scientific", None),
        Prim::Gcd => (PRELUDE, "gcd", None),
        Prim::Unsigned => (PRIMITIVE, "unsigned", None),
        Prim::Wrap => (PRIMITIVE, "wrap", None),
        Prim::WrapAdd => (PRIMITIVE, "+#", left(6)),
        Prim::WrapSub => (PRIMITIVE, "-#", left(6)),
        Prim::WrapMul => (PRIMITIVE, "*#", left(7)),
        Prim::Single => (PRIMITIVE, "single", None),
        Prim::Shortest => (PRIMITIVE, "shortest", None),
        Prim::Kind => (PRIMITIVE, "kindOf", None),
        Prim::Fields => (PRIMITIVE, "fieldsOf", None),
        Prim::ConName => (PRIMITIVE, "constructorName", None),
        Prim::ConLabels => (PRIMITIVE, "constructorLabels", None),
        Prim::ConInfix => (PRIMITIVE, "constructorPrecedence", None),
        Prim::ConIndex => (PRIMITIVE, "constructorIndex", None),
        Prim::ConSiblings => (PRIMITIVE, "constructorSiblings", None),
        Prim::Trace => (PRIMITIVE, "traceLine", None),
        Prim::Later => (PRIMITIVE, "afterStep", None),
        Prim::Transition => (PRIMITIVE, "transition", None),
        Prim::Raise => (PRIMITIVE, "raise", None),
        Prim::Decode => (PRIMITIVE, "decode", None),
        Prim::Mismatch => (PRIMITIVE, "mismatch", None),
        Prim::Index => (PRIMITIVE, "elementOf", None),
        // Only a snapshot shows these.
        Prim::Cell | Prim::New | Prim::Load | Prim::Store | Prim::Freeze | Prim::Copy => (PRIMITIVE, prim.name(), None),
        Prim::Try | Prim::PutChar | Prim::Host => (PRIMITIVE, prim.name(), None),
    };
    Spelling { module, name, fixity }
}

/// A character or string literal.
pub fn quoted(text: &str, quote: char) -> String {
    let (mut literal, mut after_number) = (String::from(quote), false);
    for char in text.chars() {
        if std::mem::take(&mut after_number) && char.is_ascii_digit() {
            literal += "\\&";
        }
        match char {
            '\n' => literal += "\\n",
            '\t' => literal += "\\t",
            _ if char == quote || char == '\\' => literal.extend(['\\', char]),
            ' '..='~' => literal.push(char),
            _ => {
                literal += &format!("\\{}", u32::from(char));
                after_number = true;
            }
        }
    }
    literal.push(quote);
    literal
}
