//! Pieces of C: expressions with their precedence, literals, names, and the small functions that primitives need.

use super::reserved::is_reserved;
use super::types::Type;
use crate::lang::core::ConId;
use crate::lang::prim::Prim;

/// How tightly an expression binds.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Level {
    Conditional,
    Comparison,
    Sum,
    Product,
    Unary,
    Atom,
}

#[derive(Clone)]
pub struct Code {
    pub text: String,
    pub level: Level,
}

impl Code {
    pub fn atom(text: impl Into<String>) -> Code {
        Code { text: text.into(), level: Level::Atom }
    }

    pub fn call(function: &str, args: &[Code]) -> Code {
        Code::atom(format!("{function}({})", args.iter().map(|arg| &*arg.text).collect::<Vec<_>>().join(", ")))
    }

    fn number(text: String) -> Code {
        Code { level: if text.starts_with('-') { Level::Unary } else { Level::Atom }, text }
    }

    pub fn integer(value: i64) -> Code {
        if value == i64::MIN { Code::atom("INT64_MIN") } else { Code::number(value.to_string()) }
    }

    pub fn double(value: f64) -> Code {
        Code::number(format!("{value:?}").replace("inf", "(double)INFINITY").replace("NaN", "(double)NAN"))
    }

    pub fn unary(operator: &str, operand: &Code) -> Code {
        Code { text: format!("{operator}{}", operand.at(Level::Atom)), level: Level::Unary }
    }

    /// The text, in brackets unless it binds at least this tightly.
    pub fn at(&self, level: Level) -> String {
        if self.level < level { format!("({})", self.text) } else { self.text.clone() }
    }

    pub fn convert(self, from: Type, to: Type) -> Code {
        match from {
            _ if !to.is_floating() || from.is_floating() => self,
            Type::Exactly(value) if self.text.parse() == Ok(value) => Code::double(value as f64),
            _ => Code::unary("(double)", &self),
        }
    }
}

/// `file` starts the names of the file's own types.
pub fn type_name(of: Type, file: &str) -> String {
    match of {
        Type::Exactly(_) | Type::Integer => "int64_t".into(),
        Type::Never | Type::Double | Type::Mixed => "double".into(),
        Type::Truth(_) | Type::Bool | Type::Symbol => "int".into(),
        Type::Record(index) => format!("{file}_Record{index}"),
    }
}

/// A string literal. Octal escapes have a fixed length, and an escaped `?` starts no trigraph.
pub fn string(text: &str) -> String {
    let escape = |byte: u8| match byte {
        b'"' | b'\\' | b'?' => format!("\\{}", char::from(byte)),
        b' '..=b'~' => char::from(byte).into(),
        _ => format!("\\{byte:03o}"),
    };
    format!("\"{}\"", text.bytes().map(escape).collect::<String>())
}

/// The nearest name that C allows.
pub fn identifier(name: &str) -> String {
    let mut name: String = name.chars().map(|char| if char.is_ascii_alphanumeric() { char } else { '_' }).collect();
    if !name.starts_with(|char: char| char.is_ascii_lowercase()) || name.starts_with("lsm_") {
        name.insert(0, 'f');
    }
    if is_reserved(&name) { name + "_" } else { name }
}

/// The functions that primitives are written with: a signature and a body each.
pub const SUPPORT: [(&str, &str); 14] = [
    ("int64_t lsm_add(int64_t a, int64_t b)", "return (int64_t)((uint64_t)a + (uint64_t)b);"),
    ("int64_t lsm_sub(int64_t a, int64_t b)", "return (int64_t)((uint64_t)a - (uint64_t)b);"),
    ("int64_t lsm_mul(int64_t a, int64_t b)", "return (int64_t)((uint64_t)a * (uint64_t)b);"),
    ("int64_t lsm_unsigned(int64_t a)", "if (a < 0) { LSM_FAIL(\"a word past 63 bits\"); return 0; }\nreturn a;"),
    ("int64_t lsm_abs(int64_t a)", "return a < 0 ? (int64_t)(0 - (uint64_t)a) : a;"),
    (
        "int64_t lsm_div(int64_t a, int64_t b)",
        "if (b == 0) { LSM_FAIL(\"divide by zero\"); return 0; }\n\
         return b == -1 ? (int64_t)(0 - (uint64_t)a) : a / b - (a % b != 0 && (a < 0) != (b < 0));",
    ),
    (
        "int64_t lsm_mod(int64_t a, int64_t b)",
        "if (b == 0) { LSM_FAIL(\"divide by zero\"); return 0; }\n\
         return b == -1 ? 0 : a % b + (a % b != 0 && (a < 0) != (b < 0) ? b : 0);",
    ),
    (
        "int64_t lsm_quot(int64_t a, int64_t b)",
        "if (b == 0) { LSM_FAIL(\"divide by zero\"); return 0; }\nreturn b == -1 ? (int64_t)(0 - (uint64_t)a) : a / b;",
    ),
    (
        "int64_t lsm_rem(int64_t a, int64_t b)",
        "if (b == 0) { LSM_FAIL(\"divide by zero\"); return 0; }\nreturn b == -1 ? 0 : a % b;",
    ),
    (
        "int64_t lsm_shift_left(int64_t a, int64_t n)",
        "if (n < 0) { LSM_FAIL(\"a shift by a negative distance\"); return 0; }\n\
         return n > 63 ? 0 : (int64_t)((uint64_t)a << n);",
    ),
    (
        "int64_t lsm_shift_right(int64_t a, int64_t n)",
        "if (n < 0) { LSM_FAIL(\"a shift by a negative distance\"); return 0; }\n\
         if (n > 63) n = 63;\nreturn a < 0 ? ~(~a >> n) : a >> n;",
    ),
    (
        "int64_t lsm_integer(double x)",
        "if (x >= -9223372036854775808.0 && x < 9223372036854775808.0) return (int64_t)x;\n\
         LSM_FAIL(\"this double has no nearest 64-bit integer\");\nreturn 0;",
    ),
    ("int lsm_order_int(int64_t a, int64_t b)", "return a < b ? -1 : a != b;"),
    ("int lsm_order(double a, double b)", "return a < b ? -1 : a != b;"),
];

fn binary(a: &Code, operator: &str, b: &Code, level: Level) -> Code {
    let (left, right) = match level {
        Level::Sum => (Level::Sum, Level::Product),
        Level::Product => (Level::Product, Level::Unary),
        _ => (Level::Sum, Level::Sum),
    };
    Code { text: format!("{} {operator} {}", a.at(left), b.at(right)), level }
}

/// A primitive that type inference has accepted on these operands.
pub fn primitive(prim: Prim, operands: Vec<(Code, Type)>, result: Type) -> Code {
    use Prim::*;
    let prim = prim.unwrapped();
    let is_floating = result.is_floating() || operands.iter().any(|operand| operand.1.is_floating());
    let common = if is_floating { Type::Double } else { Type::Integer };
    let args: Vec<Code> = operands.into_iter().map(|(code, from)| code.convert(from, common)).collect();
    let (a, b) = (&args[0], &args[args.len() - 1]);
    let whole =
        |rounding| if is_floating { Code::call("lsm_integer", &[Code::call(rounding, &args)]) } else { a.clone() };
    let bits = |operator| Code::atom(format!("({} {operator} {})", a.at(Level::Unary), b.at(Level::Unary)));
    match (prim, is_floating) {
        (Add, true) => binary(a, "+", b, Level::Sum),
        (Sub, true) => binary(a, "-", b, Level::Sum),
        (Mul, true) => binary(a, "*", b, Level::Product),
        (Divide, _) => binary(a, "/", b, Level::Product),
        (Negate, true) => Code::unary("-", a),
        (Negate, false) => Code::call("lsm_sub", &[Code::integer(0), a.clone()]),
        (Abs, true) => Code::call("fabs", &args),
        (Add | Sub | Mul | Abs | Unsigned | Div | Mod | Quot | Rem, _) => {
            Code::call(&format!("lsm_{}", prim.name().to_lowercase()), &args)
        }
        (ShiftLeft, _) => Code::call("lsm_shift_left", &args),
        (ShiftRight, _) => Code::call("lsm_shift_right", &args),
        (BitAnd, _) => bits("&"),
        (BitOr, _) => bits("|"),
        (BitXor, _) => bits("^"),
        (Floor, _) => whole("floor"),
        (Ceiling, _) => whole("ceil"),
        (Round, _) => whole("rint"),
        (Truncate, _) => whole("trunc"),
        (Eq, _) => binary(a, "==", b, Level::Comparison),
        (Ne, _) => binary(a, "!=", b, Level::Comparison),
        (Lt, _) => binary(a, "<", b, Level::Comparison),
        (Le, _) => binary(a, "<=", b, Level::Comparison),
        (Gt, _) => binary(a, ">", b, Level::Comparison),
        (Ge, _) => binary(a, ">=", b, Level::Comparison),
        (Compare, true) => Code::call("lsm_order", &args),
        (Compare, false) => Code::call("lsm_order_int", &args),
        (Wrap | ToDouble | Specialize | Dynamic, _) => a.clone(),
        // The rest have the same name in `math.h`.
        _ => Code::call(&prim.name().to_lowercase(), &args),
    }
}

/// The number for a constructor without fields. An `Ordering` is -1, 0 or 1, which no other symbol is.
pub fn constructor(con: ConId) -> Code {
    Code::integer(match con {
        ConId::LT => -1,
        ConId::FALSE | ConId::EQ => 0,
        ConId::TRUE | ConId::GT => 1,
        _ => con.0.into(),
    })
}
