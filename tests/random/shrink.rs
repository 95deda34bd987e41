//! Makes a failing program small enough to read.

use crate::term::{Form, Term};
use num_traits::Zero;

/// A smaller program for which `fails` still holds. `fails` must refuse one that is ill-typed or ill-scoped.
pub fn shrink(mut program: Term, fails: impl Fn(&Term) -> bool) -> Term {
    loop {
        let before = program.source().len();
        shrink_at(&mut program, &mut Vec::new(), &fails);
        if program.source().len() >= before {
            return program;
        }
    }
}

fn part_at<'a>(program: &'a mut Term, path: &[usize]) -> &'a mut Term {
    path.iter().fold(program, |term, &index| &mut term.parts[index])
}

fn shrink_at(program: &mut Term, path: &mut Vec<usize>, fails: &impl Fn(&Term) -> bool) {
    let mut tried = 0;
    while let Some(candidate) = simpler(part_at(program, path), path.is_empty()).into_iter().nth(tried) {
        let original = std::mem::replace(part_at(program, path), candidate);
        if !fails(program) {
            *part_at(program, path) = original;
            tried += 1;
        }
    }
    for index in (0..part_at(program, path).parts.len()).rev() {
        path.push(index);
        shrink_at(program, path, fails);
        path.pop();
    }
}

fn simpler(term: &Term, is_program: bool) -> Vec<Term> {
    let mut candidates = Vec::new();
    match &term.form {
        Form::Integer(value) if value.is_zero() => {}
        Form::Integer(value) if value.bits() < 10 => {
            candidates.push(Term { form: Form::Integer(value / 2), parts: vec![] });
        }
        _ if !is_program => candidates.extend([Term::parse("0")].iter().chain(&term.parts).cloned()),
        _ => {}
    }
    if let Form::Let(names) = &term.form {
        candidates.extend((0..names.len()).rev().map(|index| {
            let (mut names, mut parts) = (names.clone(), term.parts.clone());
            names.remove(index);
            parts.remove(index);
            Term { form: Form::Let(names), parts }
        }));
    }
    candidates
}
