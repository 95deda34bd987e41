//! Compiles pattern matching to nested cases.
//!
//! Columns are tested from left to right. Neighbouring rows that test a column in the same way share one case, and
//! each such run falls through to the next by a jump. No row is copied, so the code is linear in the source.

use super::Lowerer;
use super::patterns::{Pat, Pattern};
use crate::lang::core::{Alt, Binders, Expr, ExprId, LabelId, Literal, LocalId, Span};
use crate::lang::prim::Prim;
use crate::lang::source::Result;
use crate::lang::syntax::ast::{Clause, Form, Name, Node};
use crate::lang::with_stack;
use hashbrown::HashMap;
use num_bigint::BigInt;
use num_traits::{FromPrimitive, ToPrimitive};
use smallvec::{SmallVec, smallvec};
use std::hash::Hash;
use std::rc::Rc;

/// So many integers or characters are searched by halves, down to a few.
const MANY_LITERALS: usize = 16;
const LITERALS_IN_A_LEAF: usize = 3;

/// Where to go when a match fails.
#[derive(Clone, Copy)]
pub struct Failure {
    label: LabelId,
    /// Nothing else is tried there, so a case needs no default: the machine fails, and shows the value.
    is_final: bool,
    /// The place of the whole match.
    pub span: Span,
}

struct Row<'a> {
    /// The position of its clause.
    index: usize,
    /// What is left to match, leftmost last.
    columns: Vec<Pat<'a>>,
    bound: Vec<(&'a str, LocalId)>,
    deferred: Vec<(Pat<'a>, &'a [Name<'a>], LocalId)>,
}

#[derive(Clone, Copy, PartialEq)]
enum Test {
    Nothing,
    Force,
    Constructor,
    /// Its fields have an order of their own, so it shares a case with no other row.
    Record,
    Literal,
    /// It too shares with no other row.
    View,
}

/// Literals that compare equal have the same key.
#[derive(PartialEq, Eq, Hash)]
enum LiteralKey {
    Whole(BigInt),
    Fraction(u64),
    Char(char),
}

/// Lowers the body of the clause with this index, once its variables are in scope.
type Body<'b, 'a, 'p> = &'b mut dyn FnMut(&mut Lowerer<'a, 'p>, usize, Failure) -> Result<ExprId>;

impl<'a> Row<'a> {
    fn head(&self) -> Pat<'a> {
        self.columns[self.columns.len() - 1]
    }

    /// Moves the names and lazy parts out of the next column, which leaves only its test.
    fn peel(&mut self, subject: LocalId, is_forced: bool) {
        let (mut pattern, mut has_bang) = (self.head(), false);
        loop {
            pattern = match pattern {
                Pattern::Named(name, inner) => {
                    self.bound.push((name.text, subject));
                    inner
                }
                Pattern::Bang(inner) => {
                    has_bang = true;
                    inner
                }
                Pattern::Lazy(inner, variables) => {
                    self.deferred.push((inner, variables, subject));
                    &Pattern::Any
                }
                _ => break,
            };
        }
        let only_forces = has_bang && !is_forced && matches!(pattern, Pattern::Any);
        self.columns.pop();
        self.columns.push(if only_forces { &Pattern::Bang(&Pattern::Any) } else { pattern });
    }

    /// Replaces the next column by its fields, and gives it.
    fn open(&mut self) -> Pat<'a> {
        let head = self.head();
        self.columns.pop();
        if let Pattern::Con(_, fields) | Pattern::Record(_, _, fields) = head {
            self.columns.extend(fields.iter().rev());
        }
        head
    }

    fn test(&self) -> Test {
        match self.head() {
            Pattern::Con(..) => Test::Constructor,
            Pattern::Record(..) => Test::Record,
            Pattern::Literal(_) => Test::Literal,
            Pattern::Bang(_) => Test::Force,
            Pattern::View(..) => Test::View,
            _ => Test::Nothing,
        }
    }
}

/// Most matches have one row, which then stays where it is.
type Groups<'a, K> = SmallVec<[(K, Vec<Row<'a>>); 1]>;

/// Groups the neighbouring rows that can share a test of the next column.
fn runs(rows: Vec<Row>) -> Groups<Test> {
    if let [only] = &rows[..] {
        return smallvec![(only.test(), rows)];
    }
    let mut runs = Groups::<Test>::new();
    for row in rows {
        match runs.last_mut() {
            // Once the subject is forced, it is so for all later rows.
            Some((test, run))
                if *test == row.test() && !matches!(test, Test::Record | Test::View) || *test == Test::Force =>
            {
                run.push(row)
            }
            _ => runs.push((row.test(), vec![row])),
        }
    }
    runs
}

/// Removes the next column, and groups the rows by its key, in order of first appearance.
fn partition<'a, K: Hash + Eq>(mut rows: Vec<Row<'a>>, key: impl Fn(Pat<'a>) -> K) -> Groups<'a, Pat<'a>> {
    if let [only] = &mut rows[..] {
        return smallvec![(only.open(), rows)];
    }
    let (mut positions, mut groups) = (HashMap::new(), Groups::new());
    for mut row in rows {
        let head = row.open();
        let position = *positions.entry(key(head)).or_insert_with(|| {
            groups.push((head, Vec::new()));
            groups.len() - 1
        });
        groups[position].1.push(row);
    }
    groups
}

fn literal_key(pattern: Pat) -> Option<LiteralKey> {
    match pattern {
        Pattern::Literal(Literal::Integer(value)) => Some(LiteralKey::Whole(value.clone())),
        Pattern::Literal(Literal::Double(value)) if value.fract() == 0.0 => {
            BigInt::from_f64(*value).map(LiteralKey::Whole)
        }
        Pattern::Literal(Literal::Double(value)) => Some(LiteralKey::Fraction(value.to_bits())),
        Pattern::Literal(Literal::Char(value)) => Some(LiteralKey::Char(*value)),
        _ => None,
    }
}

impl<'a, 'p> Lowerer<'a, 'p> {
    /// A function by clauses, or its only body if it has no parameters. `place` is as in [`Self::or_fail`].
    pub(super) fn function(&mut self, clauses: &'a [Clause<'a>], place: &str, span: Span) -> Result<ExprId> {
        if let [Clause { patterns, body }] = clauses
            && patterns.is_empty()
            && matches!(body.form, Form::Deferred(_))
        {
            return self.expression(body);
        }
        let rows = self.rows(clauses)?;
        let params: SmallVec<_> = (0..rows[0].columns.len()).rev().map(|column| self.subject(&rows, column)).collect();
        let body = self.clauses(&params, rows, clauses, place, span)?;
        Ok(self.lambda(params, body, span))
    }

    pub(super) fn case(&mut self, subject: Node<'a>, clauses: &'a [Clause<'a>], span: Span) -> Result<ExprId> {
        let value = self.expression(subject)?;
        if clauses.is_empty() {
            return Ok(self.draft.case(value, Vec::new(), None, span));
        }
        let rows = self.rows(clauses)?;
        let local = self.subject(&rows, 0);
        let body = self.clauses(&[local], rows, clauses, "a `case` in", span)?;
        Ok(self.draft.add(Expr::Let(local, value, body), span))
    }

    /// Matches one pattern, and lowers `body` with its variables in scope.
    pub(super) fn match_one(
        &mut self,
        subject: LocalId,
        pattern: Pat<'a>,
        failure: Failure,
        mut body: impl FnMut(&mut Self) -> Result<ExprId>,
    ) -> Result<ExprId> {
        let row = Row { index: 0, columns: vec![pattern], bound: Vec::new(), deferred: Vec::new() };
        self.match_rows(&[subject], vec![row], failure, &mut |this, _, _| body(this))
    }

    /// Lowers a match whose failure is an error. The message names `place`, and then the binding around it.
    pub(super) fn or_fail(
        &mut self,
        place: &str,
        span: Span,
        attempt: impl FnOnce(&mut Self, Failure) -> Result<ExprId>,
    ) -> Result<ExprId> {
        let message = ["no pattern matches in ", &self.name_match(place, span), ": no guard holds"].concat();
        let target = self.draft.add(Expr::Fail(message.into()), span);
        self.or_else(target, span, |this, failure| attempt(this, Failure { is_final: true, ..failure }))
    }

    /// Records what the match at `span` is part of, for the message if it fails.
    pub(super) fn name_match(&mut self, place: &str, span: Span) -> Rc<str> {
        self.core.matches.entry(span).or_insert_with(|| [place, " `", &self.owner, "`"].concat().into()).clone()
    }

    /// Fails on an evaluated subject that no test has taken.
    fn mismatch(&mut self, subject: LocalId, failure: Failure) -> ExprId {
        if !failure.is_final {
            return self.jump(failure);
        }
        let value = self.draft.local(subject, failure.span);
        self.draft.case(value, Vec::new(), None, failure.span)
    }

    /// Lowers a match whose failure goes on with `target`.
    pub(super) fn or_else(
        &mut self,
        target: ExprId,
        span: Span,
        attempt: impl FnOnce(&mut Self, Failure) -> Result<ExprId>,
    ) -> Result<ExprId> {
        let label = self.draft.fresh_label();
        let body = attempt(self, Failure { label, is_final: false, span })?;
        Ok(self.draft.add(Expr::Join { label, target, body }, span))
    }

    pub(super) fn jump(&mut self, failure: Failure) -> ExprId {
        self.draft.add(Expr::Jump(failure.label), failure.span)
    }

    /// Tries one or more attempts in turn, each falling through to the next.
    pub(super) fn first_of<T>(
        &mut self,
        attempts: impl ExactSizeIterator<Item = T>,
        failure: Failure,
        mut lower: impl FnMut(&mut Self, T, Failure) -> Result<ExprId>,
    ) -> Result<ExprId> {
        let (total, mut earlier) = (attempts.len(), Vec::new());
        for attempt in attempts {
            if earlier.len() + 1 == total {
                let last = lower(self, attempt, failure)?;
                let join = |target, (label, body)| self.draft.add(Expr::Join { label, target, body }, failure.span);
                return Ok(earlier.into_iter().rfold(last, join));
            }
            let label = self.draft.fresh_label();
            earlier.push((label, lower(self, attempt, Failure { label, is_final: false, ..failure })?));
        }
        Ok(self.jump(failure))
    }

    fn rows(&mut self, clauses: &[Clause<'a>]) -> Result<Vec<Row<'a>>> {
        let row = |(index, clause): (usize, &Clause<'a>)| {
            let (mut columns, _) = self.patterns(&clause.patterns)?;
            columns.reverse();
            Ok(Row { index, columns, bound: Vec::new(), deferred: Vec::new() })
        };
        clauses.iter().enumerate().map(row).collect()
    }

    /// A variable for a column, named as the source names it.
    fn subject(&mut self, rows: &[Row], column: usize) -> LocalId {
        self.draft.fresh_local(rows.iter().find_map(|row| row.columns[column].name()).unwrap_or("a"))
    }

    fn clauses(
        &mut self,
        subjects: &[LocalId],
        rows: Vec<Row<'a>>,
        clauses: &'a [Clause<'a>],
        place: &str,
        span: Span,
    ) -> Result<ExprId> {
        let subjects: Binders = subjects.iter().rev().copied().collect();
        self.or_fail(place, span, |this, failure| {
            this.match_rows(&subjects, rows, failure, &mut |this, index, next| {
                this.right_side(clauses[index].body, next)
            })
        })
    }

    /// `subjects` is ordered like the columns.
    fn match_rows(
        &mut self,
        subjects: &[LocalId],
        mut rows: Vec<Row<'a>>,
        failure: Failure,
        body: Body<'_, 'a, 'p>,
    ) -> Result<ExprId> {
        let Some(&subject) = subjects.last() else {
            return self.first_of(rows.into_iter(), failure, |this, row, next| this.matched(row, next, body));
        };
        rows.iter_mut().for_each(|row| row.peel(subject, false));
        self.first_of(runs(rows).into_iter(), failure, |this, (test, mut run), next| {
            with_stack(|| match test {
                Test::Nothing => {
                    run.iter_mut().for_each(|row| row.columns.truncate(subjects.len() - 1));
                    this.match_rows(&subjects[..subjects.len() - 1], run, next, body)
                }
                Test::Force => {
                    run.iter_mut().for_each(|row| row.peel(subject, true));
                    let rest = this.match_rows(subjects, run, next, body)?;
                    let value = this.draft.local(subject, next.span);
                    Ok(this.draft.case(value, Vec::new(), Some(rest), next.span))
                }
                // A string or a list of fixed length is short, so it can be kept and shown whole.
                Test::Constructor
                    if next.is_final && subjects.len() == 1 && run.iter().all(|row| row.head().is_whole_list()) =>
                {
                    let whole = this.mismatch(subject, next);
                    this.or_else(whole, next.span, |this, next| this.match_constructors(subjects, run, next, body))
                }
                Test::Constructor | Test::Record => this.match_constructors(subjects, run, next, body),
                Test::Literal => this.match_literals(subjects, run, next, body),
                Test::View => this.match_view(subjects, run, next, body),
            })
        })
    }

    /// `case x of (f -> p) -> e = case f x of p -> e`, where `f` sees the variables to its left.
    fn match_view(
        &mut self,
        subjects: &[LocalId],
        mut rows: Vec<Row<'a>>,
        failure: Failure,
        body: Body<'_, 'a, 'p>,
    ) -> Result<ExprId> {
        let ((&subject, others), span) = (subjects.split_last().expect("a view has a subject"), failure.span);
        let Some(Pattern::View(function, inner)) = rows[0].columns.pop() else { unreachable!("it is a row's test") };
        rows[0].columns.push(inner);
        let function = self.scoped(|this| {
            rows[0].bound.iter().for_each(|&(name, local)| this.bind(name, local));
            this.expression(function)
        })?;
        let (viewed, args) = (self.draft.fresh_local("view"), smallvec![self.draft.local(subject, span)]);
        let (call, subjects) = (self.draft.add(Expr::App(function, args), span), [others, &[viewed]].concat());
        // A failure shows the subject, and not its view.
        let otherwise = self.mismatch(subject, failure);
        let matched = self.or_else(otherwise, span, |this, next| this.match_rows(&subjects, rows, next, body))?;
        Ok(self.draft.add(Expr::Let(viewed, call, matched), span))
    }

    fn match_constructors(
        &mut self,
        subjects: &[LocalId],
        rows: Vec<Row<'a>>,
        failure: Failure,
        body: Body<'_, 'a, 'p>,
    ) -> Result<ExprId> {
        let (subject, others) = (subjects[subjects.len() - 1], &subjects[..subjects.len() - 1]);
        let mut alts = Vec::new();
        for (head, rows) in partition(rows, |head| head.constructor()) {
            let (Pattern::Con(con, patterns) | Pattern::Record(con, _, patterns)) = head else { continue };
            let columns = others.len()..others.len() + patterns.len();
            let mut fields: SmallVec<_> = columns.rev().map(|column| self.subject(&rows, column)).collect();
            let subjects: Binders = others.iter().chain(fields.iter().rev()).copied().collect();
            if let Pattern::Record(_, positions, _) = head {
                positions.iter().zip(fields.clone()).for_each(|(&position, field)| fields[position] = field);
            }
            alts.push(Alt::new(*con, fields, self.match_rows(&subjects, rows, failure, body)?));
        }
        let default = (!failure.is_final).then(|| self.jump(failure));
        let value = self.draft.local(subject, failure.span);
        Ok(self.draft.case(value, alts, default, failure.span))
    }

    fn match_literals(
        &mut self,
        subjects: &[LocalId],
        rows: Vec<Row<'a>>,
        failure: Failure,
        body: Body<'_, 'a, 'p>,
    ) -> Result<ExprId> {
        let (subject, others) = (subjects[subjects.len() - 1], &subjects[..subjects.len() - 1]);
        let mut arms = Vec::new();
        for (head, rows) in partition(rows, literal_key) {
            let Pattern::Literal(literal) = head else { continue };
            arms.push((literal, self.match_rows(others, rows, failure, body)?));
        }
        let rank = |literal: &Literal| match literal {
            Literal::Integer(value) => Some((false, value.to_i32()?)),
            Literal::Char(value) => Some((true, *value as i32)),
            _ => None,
        };
        let kind = |literal| rank(literal).map(|it| it.0);
        if arms.len() < MANY_LITERALS || arms.iter().any(|arm| kind(arm.0).is_none() || kind(arm.0) != kind(arms[0].0))
        {
            return Ok(self.test_in_turn(subject, &arms, failure));
        }
        arms.sort_by_key(|arm| rank(arm.0));
        Ok(self.bisect(subject, &arms, failure))
    }

    fn test_literal(&mut self, prim: Prim, subject: LocalId, literal: &Literal, span: Span) -> ExprId {
        let operands = smallvec![self.draft.local(subject, span), self.draft.add(Expr::Literal(literal.clone()), span)];
        self.draft.add(Expr::Prim(prim, operands), span)
    }

    fn test_in_turn(&mut self, subject: LocalId, arms: &[(&Literal, ExprId)], failure: Failure) -> ExprId {
        arms.iter().rfold(self.mismatch(subject, failure), |rest, &(literal, matched)| {
            let is_equal = self.test_literal(Prim::Eq, subject, literal, failure.span);
            self.draft.branch(is_equal, matched, rest, failure.span)
        })
    }

    /// The arms are in order. Each is still found by an equality, which tells the specializer that it is a key.
    fn bisect(&mut self, subject: LocalId, arms: &[(&Literal, ExprId)], failure: Failure) -> ExprId {
        if arms.len() <= LITERALS_IN_A_LEAF {
            return self.test_in_turn(subject, arms, failure);
        }
        let (low, high) = arms.split_at(arms.len() / 2);
        let is_low = self.test_literal(Prim::Lt, subject, high[0].0, failure.span);
        let [low, high] = [low, high].map(|half| self.bisect(subject, half, failure));
        self.draft.branch(is_low, low, high, failure.span)
    }

    fn matched(&mut self, row: Row<'a>, failure: Failure, body: Body<'_, 'a, 'p>) -> Result<ExprId> {
        let span = failure.span;
        self.scoped(|this| {
            row.bound.iter().for_each(|&(name, local)| this.bind(name, local));
            let mut lets = Vec::new();
            for (pattern, variables, subject) in row.deferred {
                let (subject, whole) = (this.draft.local(subject, span), this.draft.fresh_local("p"));
                let (value, parts) = this.destructure(pattern, variables, subject, span)?;
                lets.push((whole, value));
                for (name, part) in variables.iter().zip(parts) {
                    let local = this.draft.fresh_local(name.text);
                    lets.push((local, this.select(Expr::Local(whole), part, name.span)));
                    this.bind(name.text, local);
                }
            }
            let inner = body(this, row.index, failure)?;
            Ok(lets
                .into_iter()
                .rfold(inner, |body, (local, value)| this.draft.add(Expr::Let(local, value, body), span)))
        })
    }
}
