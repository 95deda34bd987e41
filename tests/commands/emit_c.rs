//! `lsm specialize --emit c`: the C compiles without warnings, and agrees with `lsm eval`.

use crate::command::{Run, assert_has, directory, lsm, write};
use std::process::Command;

const CALLS: usize = 60;

/// A parameter, and the range that its arguments are drawn from.
#[derive(Clone, Copy)]
enum Param {
    Integer(i64, i64),
    Double(f64, f64),
}

use Param::{Double, Integer};

impl Param {
    fn draw(self, seed: &mut u64) -> String {
        *seed = seed.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        let fraction = (*seed >> 11) as f64 / (1_u64 << 53) as f64;
        match self {
            Integer(low, high) => (low + (fraction * (high - low + 1) as f64) as i64).to_string(),
            Double(low, high) => format!("{:?}", low + fraction * (high - low)),
        }
    }
}

fn emit(file: &str, name: &str, flags: &[&str]) -> Run {
    lsm(&[&["specialize", file, name, "--emit", "c"], flags].concat())
}

/// Compiles some C with a `main` of these statements, and gives what it prints.
fn run_c(code: &str, statements: &str) -> String {
    let prelude = "#include <stdio.h>\n#define LSM_FAIL(message) puts(message)\n";
    write("test.c", &format!("{prelude}{code}\nint main(void) {{\n{statements}return 0;\n}}\n"));
    let flags = ["-std=c99", "-pedantic", "-Wall", "-Wextra", "-Werror", "-ffp-contract=off"];
    let mut compiler = Command::new("cc");
    let built = compiler.args(flags).args(["test.c", "-o", "test", "-lm"]).current_dir(directory()).output().unwrap();
    assert!(built.status.success(), "{}\n{code}", String::from_utf8_lossy(&built.stderr));
    let run = Command::new(directory().join("test")).output().unwrap();
    assert!(run.status.success(), "{code}");
    String::from_utf8(run.stdout).unwrap()
}

#[track_caller]
fn compare(file: &str, name: &str, params: &[Param]) {
    let types = params.iter().map(|param| if let Integer(..) = param { "int64_t" } else { "double" });
    let code = emit(file, name, &["--types", &types.collect::<Vec<_>>().join(",")]).output();
    let mut seed = 2024;
    let calls: Vec<Vec<String>> =
        (0..CALLS).map(|_| params.iter().map(|param| param.draw(&mut seed)).collect()).collect();
    let print = |args: &Vec<String>| format!("printf(\"%.17g\\n\", (double){name}({}));\n", args.join(", "));
    let compiled = run_c(&code, &calls.iter().map(print).collect::<String>());
    let applied: Vec<String> = calls.iter().map(|args| format!("{name} ({})", args.join(") ("))).collect();
    let evaluated = lsm(&["eval", file, "-e", &format!("mapM_ print [{}]", applied.join(", "))]).output();
    let numbers = |text: &str| -> Vec<f64> {
        let text = text.replace("True", "1").replace("False", "0");
        text.lines().map(|line| line.parse().unwrap_or_else(|_| panic!("{line}\n{code}"))).collect()
    };
    assert_eq!(numbers(&compiled), numbers(&evaluated), "{code}");
}

#[track_caller]
fn compare_source(source: &str, params: &[Param]) {
    write("f.lz", source);
    compare("f.lz", "f", params);
}

fn path(relative: &str) -> String {
    format!("{}/{relative}", env!("CARGO_MANIFEST_DIR"))
}

#[test]
fn the_shader_gives_the_same_pixels() {
    compare(&path("programs/shader/main.lz"), "pixel", &[Double(-1.0, 1.0); 2]);
}

#[test]
fn interpreted_programs_become_c() {
    for case in ["bytecode", "first-order", "fusion", "power", "shared-work", "while", "shader"] {
        compare(&path(&format!("programs/interpreters/{case}.lz")), "result", &[Integer(0, 22)]);
    }
    compare(&path("programs/fusion/pipeline.lz"), "oddTriples", &[Integer(-5, 20), Integer(0, 90)]);
}

#[test]
fn doubles_agree() {
    let sources = [
        "f x y = foldr (.) id [sin, (* y), exp, negate, atan2 y] x + sqrt (abs x) ** y - x / (y - (x - 1))",
        "f x y = floor x + ceiling y * round (x * y) - truncate (x / 2)",
        "f x y = x ^ 5 + (if x < y then 1 else y) + signum y",
        "f x y = x < y && not (x * y > 1) || x > 3",
        "f x y = case compare x y of { LT -> x; EQ -> 0; GT -> y * 2 }",
        "f x y = go 0 x y where go n a b = if n > 30 || a * a + b * b > 40 then n else go (n + 1) (a * a - b * b + x) (2 * a * b + y)",
        "f x = let k = cos x in if x > 0 then (* k) else \\y -> y + k",
        "f x y = let (a, b) = turn (abs x) (x, (y, 1)) in a - fst b * snd b\n\
         turn n p@(a, (b, c)) = if n < 0.1 then p else case turn (n / 2) (b, (a + c, c * 0.5)) of (u, v) -> (u + 1, v)",
    ];
    for source in sources {
        compare_source(source, &[Double(-4.0, 4.0); 2]);
    }
}

#[test]
fn integers_agree() {
    let sources = [
        "f a b = if b == 0 then 0 else a `div` b * 1000000 + a `mod` b * 10000 + a `quot` b * 100 + a `rem` b",
        "import Data.Bits\nf a b = (a .&. b) + (a .|. 3) * xor a b + shiftL a (abs b) + shiftR a (abs b)",
        "f a b = gcd a b + a / 4",
        "f a b = swap (abs a) a b where swap n x y = if n == 0 then x - 2 * y else swap (n - 1) y x",
    ];
    for source in sources {
        compare_source(source, &[Integer(-20, 20); 2]);
    }
}

#[test]
fn tail_calls_take_no_stack() {
    let source = "f n = up n 0\nup n !s = if n == 0 then s else down (n - 1) (s + 2)\n\
                  down n !s = if n == 0 then s else up (n - 1) (s - 1)";
    write("f.lz", source);
    let code = emit("f.lz", "f", &["--types", "int64_t"]).output();
    assert_eq!(run_c(&code, "printf(\"%d\", (int)f(20000000));"), "10000000");
}

#[test]
fn what_can_fail_or_loop_stays_in_its_branch() {
    let sources = [
        "f a b = let q = a `div` b in (if b > 0 then q else 1) + (if b < 0 then q * q else 2)",
        "f a b = let t = down a in (if a > 0 then t else b) * (if a > 1 then t else 3)\n\
         down n = if n == 0 then 7 else down (n - 1)",
        "f a b = let q = 100 `mod` b; go i s = if i > a then s else go (i + 1) $! (if b /= 0 then s + q else s) in go a' 0\n  where a' = a - abs b - 9",
        "f a b = if a > 99 then error (\"too large: \" ++ show a) else a + b",
    ];
    for source in sources {
        compare_source(source, &[Integer(-3, 3); 2]);
    }
}

#[test]
fn failures_reach_the_handler_and_overflow_wraps() {
    write("f.lz", "f a b = if a == 1 then error \"odd \\\"text\\\" ??/ */\" else a `div` b + 1");
    let code = emit("f.lz", "f", &["--types", "int64_t"]).output();
    let calls = "f(1, 1); f(2, 0); printf(\"%d %d\", f(INT64_MAX, 1) == INT64_MIN, f(INT64_MIN, -1) == INT64_MIN + 1);";
    assert_eq!(run_c(&code, calls), "odd \"text\" ??/ */\ndivide by zero\n1 1");
}

#[test]
fn names_are_made_fit_for_c_and_functions_get_the_qualifier() {
    write("f.lz", "double int x' größe _ = let for = int * x' in for * for + fromIntegral (floor größe)");
    let code = emit("f.lz", "double", &["--qualifier", "__device__"]).output();
    assert_has(&code, &["__device__ double double_(double int_, ", "static inline __device__ int64_t lsm_integer("]);
    assert_eq!(run_c(&format!("#define __device__\n{code}"), "printf(\"%g\", double_(2, 3, 1.5, 0));"), "37");
}

#[test]
fn refusals_name_the_construct_and_its_line() {
    let cases = [
        ("f x =\n  [x, x]", "a list", "f.lz:"),
        ("f g =\n  g 1 + 1", "a call of a function that is only known at run time", "f.lz:2"),
        ("f x =\n  x `mod` 2", "`mod` of a double", "f.lz:2"),
        ("f x =\n  if x > 0 then Just x else Nothing", "the constructor `Just`", "f.lz:2"),
        ("f x =\n  x + 2 ^ 70", "more than 64 bits", "f.lz:2"),
    ];
    for (source, construct, place) in cases {
        write("f.lz", source);
        emit("f.lz", "f", &[]).assert_fails(1, &["cannot emit C", construct, place]);
    }
    emit("f.lz", "f", &["--types", "double,double"]).assert_fails(1, &["2 types are given, but `f` takes 1"]);
}

#[test]
fn names_that_c_has_are_changed() {
    for name in ["time_t", "uint", "strtof", "fd_set", "isalpha", "sinf32", "cabs", "alloca"] {
        write("f.lz", &format!("{name} ushort = if ushort < 0 then error \"negative\" else ushort + 1\n"));
        let code = format!("#include <stdlib.h>\n{}", emit("f.lz", name, &[]).output());
        assert_eq!(run_c(&code, &format!("printf(\"%g\", {name}_(2));\n")), "3");
    }
}

#[test]
fn inverse_hyperbolic_functions_and_partial_matches() {
    compare_source("f x = asinh (x * 1.0e200) + acosh (x + 2) + atanh x", &[Double(-0.9, 0.9)]);
    compare_source("f 0 = 5\nf 1 = 7\nf 2 = 9", &[Integer(0, 2)]);
    assert_has(&run_c(&emit("f.lz", "f", &["--types", "int64_t"]).output(), "f(3);\n"), &["pattern"]);
}
