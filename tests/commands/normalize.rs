//! `lsm normalize`

use crate::command::{Run, lsm, write};

fn normalize(text: &str, flags: &[&str]) -> Run {
    write("term.lam", text);
    lsm(&[&["normalize", "term.lam"], flags].concat())
}

#[test]
fn terms_reach_their_normal_forms() {
    let cases = [
        (r"\a.a", r"\x0.x0"),
        (r"λf λa f (f a)", r"\x0.\x1.x0 (x0 x1)"),
        (r"(\a.\b.a) free", r"\x0.free"),
        (r"f (\a.a) (g h) k", r"f (\x0.x0) (g h) k"),
        (r"f (g (\a.h a (\b.b))) k", r"f (g (\x0.h x0 (\x1.x1))) k"),
        (r"\a.(\b.\a.b) a", r"\x0.\x1.x0"),
        (r"(\a.\b.a) x0", r"\x_0.x0"),
        (r"\a.x1 x_0 a", r"\x__0.x1 x_0 x__0"),
        (r"(\a.\b.b) ((\a.a a) (\a.a a))", r"\x0.x0"),
        (r"let a = p; b = a a; in b b -- a comment", r"p p (p p)"),
        (r"let from = \n.\k.k n (from (s n)) in from z (\h.\t.t (\h.\t.h))", r"s z"),
    ];
    let terms = cases.map(|case| case.0).join("\n\n-- between\n");
    for sharing in ["lazy", "bounded"] {
        let forms = normalize(&terms, &["--each-line", "--sharing", sharing]).output();
        assert_eq!(forms.lines().collect::<Vec<_>>(), cases.map(|case| case.1));
    }
}

#[test]
fn a_large_form_survives_collections() {
    let term = "\u{feff}let two = \\f.\\x.f (f x);\r\n\tbig = two two two two\r\nin big\r\n";
    let expected = format!("\\x0.\\x1.{}x0 x1{}\n", "x0 (".repeat(65535), ")".repeat(65535));
    assert!(normalize(term, &[]).output() == expected);
}

#[test]
fn hot_code_applies_variables_in_every_tier() {
    let term = r"let two = \f.\x.f (f x); step = \go.\b.a (b c) (go b) in two two two two step (\b.b) d";
    let expected = format!("{}a (d c) d{}\n", "a (d c) (".repeat(65535), ")".repeat(65535));
    for flags in [&[][..], &["--no-jit"], &["--sharing", "lazy"], &["--sharing", "lazy", "--no-jit"]] {
        assert!(normalize(term, flags).output() == expected, "{flags:?}");
    }
}

#[test]
fn ten_thousand_binders() {
    let binders: String = (0..10_000).map(|level| format!("\\x{level}.")).collect();
    let flat = format!("{binders}x0 x9999\n");
    assert!(normalize(&flat, &[]).output() == flat);
    let body = (0..10_000).map(|level| format!("x{level}")).collect::<Vec<_>>().join(" ");
    let bracketed = format!("{}{body}{}", binders.replace('.', ".("), ")".repeat(10_000));
    assert!(normalize(&bracketed, &["--max-memory", "64M"]).output() == format!("{binders}{body}\n"));
    assert!(normalize(&format!("{}a", "\\a.".repeat(50_000)), &[]).output().ends_with("\\x49999.x49999\n"));
    let opened: String = (0..10_000).map(|level| format!("\\x{level}.x{level} (")).collect();
    let nested = format!("{opened}x0 x0{}\n", ")".repeat(10_000));
    assert!(normalize(&nested, &[]).output() == nested);
}

#[test]
fn limits_stop_a_term_with_no_normal_form() {
    for term in [r"(\x.x x) (\x.x x)", r"let a = f a in a", r"let a = \x.a in a", r"let a = f a a in a"] {
        normalize(term, &["--max-steps", "100000"]).assert_fails(1, &["--max-steps", "term.lam:1"]);
    }
    for term in [r"(\x.x x x) (\x.x x x)", r"let a = f a in a", r"let a = \x.a in a"] {
        normalize(term, &["--max-memory", "4M"]).assert_fails(1, &["--max-memory"]);
    }
}

#[test]
fn an_error_names_its_line() {
    normalize("a\n\\x.(x\n", &["--each-line"]).assert_fails(1, &["term.lam:2", "expected `)`"]);
    let run = normalize("a\nlet b = b in b\n", &["--each-line"]);
    run.assert_fails(1, &["term.lam:2", "depends on itself"]);
    assert_eq!(run.out, "a\n");
}
