//! `{-# RULES #-}`. A rule is tried at each call that the specializer is about to unfold. An argument matches an
//! inner call if it *comes down to* that call by known steps, so how the program was abstracted does not matter.

use super::speculate::Purpose;
use super::{Evaluator, Step};
use crate::gc::{Header, Word};
use crate::lang::core::{GlobalId, Literal, Rule, RulePattern};
use crate::runtime::code_of;
use crate::runtime::number::identical;
use crate::runtime::primitives::{NIL, read_text, tag};
use crate::specialize::generalize::evidence::plain;
use crate::specialize::policy::MANY;
use crate::specialize::record::Decision;
use crate::specialize::state::Words;

#[derive(Default)]
struct Match {
    bound: Vec<Option<Word>>,
    /// The thunks of the inner calls, which the right side replaces.
    consumed: Words,
}

impl Evaluator<'_> {
    /// `lhs[xs] ys = rhs[xs] ys`, by the first rule that matches.
    pub fn rewrite(&mut self, callee: Word, args: &[Word]) -> Option<Step> {
        let open = || self.path.unfolding.iter().filter(|call| call.root.is_none()).count();
        if self.runtime.program.core.rules.is_empty() || !self.may_emit() || self.is_spent() || open() >= MANY {
            return None;
        }
        (0..self.runtime.program.core.rules.len()).find_map(|index| {
            let rule = &self.runtime.program.core.rules[index];
            let rule = (rule.args.len() <= args.len() && self.is_global(callee, rule.head)).then(|| rule.clone())?;
            let (matched, extra) = args.split_at(rule.args.len());
            let bound = self.bind(&rule, matched, extra)?;
            self.record(rule.span, Decision::Rewrote(index));
            if !extra.is_empty() {
                let applier = self.runtime.applier(extra.len(), rule.span);
                self.push(applier, extra.iter().copied());
            }
            self.note_unfolding(None);
            let rhs = self.runtime.global(rule.rhs).resolved();
            Some(match rule.arity {
                0 if rhs.is_lazy() => self.force(rhs),
                0 => Step::Return(rhs),
                _ => self.load(code_of(rhs), &bound),
            })
        })
    }

    fn is_global(&self, word: Word, global: GlobalId) -> bool {
        self.runtime.linked(global).is_some_and(|object| object.resolved() == word)
    }

    /// The rule's parameters, unless something else needs an inner call: then its work would be done twice.
    fn bind(&mut self, rule: &Rule, args: &[Word], extra: &[Word]) -> Option<Words> {
        let mut found = Match { bound: vec![None; rule.arity], ..Match::default() };
        self.match_all(&rule.args, args, &mut found).then_some(())?;
        let bound: Words = found.bound.into_iter().collect::<Option<_>>()?;
        let others: Vec<Word> =
            self.live_words(self.stack.len()).into_iter().chain(bound.clone()).chain(extra.iter().copied()).collect();
        let (_, reached) = self.graph.reach(&others, |_| true);
        (!found.consumed.iter().any(|&thunk| self.graph.met(self.graph.resolve(thunk), reached))).then_some(bound)
    }

    fn match_all(&mut self, patterns: &[RulePattern], words: &[Word], found: &mut Match) -> bool {
        patterns.len() == words.len()
            && patterns
                .iter()
                .zip(words)
                .all(|(pattern, &word)| crate::lang::with_stack(|| self.matches(pattern, word, found)))
    }

    fn matches(&mut self, pattern: &RulePattern, word: Word, found: &mut Match) -> bool {
        match pattern {
            RulePattern::Param(index) => {
                let first = *found.bound[*index].get_or_insert(word);
                identical(plain(self.graph.resolve(first)), plain(self.graph.resolve(word)))
            }
            RulePattern::Call(global, patterns) if !patterns.is_empty() => {
                let Some(function) = self.runtime.linked(*global).map(Word::resolved) else { return false };
                let call = self.find_call(word, function, patterns.len());
                found.consumed.extend(call.iter().flat_map(|call| call.thunks.iter().copied()));
                call.is_some_and(|call| self.match_all(patterns, &call.args, found))
            }
            RulePattern::Call(global, _) => {
                let word = self.known_form(word);
                self.is_global(word, *global)
            }
            RulePattern::Con(con, patterns) => match self.known_form(word) {
                word if patterns.is_empty() => word == Word::nullary(tag(*con)),
                word => {
                    self.graph.header(word) == Some(Header::con(tag(*con), patterns.len()))
                        && self.match_all(patterns, &self.graph.parts(word), found)
                }
            },
            RulePattern::Literal(literal) => {
                let word = self.known_form(word);
                match literal {
                    Literal::Integer(value) => word.as_integer().as_ref() == Some(value),
                    Literal::Double(value) => word.as_double() == Some(*value),
                    Literal::Char(value) => word.as_char() == Some(*value),
                    Literal::Text(text) => read_text(word) == **text && self.ends_after(word, text.chars().count()),
                }
            }
        }
    }

    fn known_form(&mut self, word: Word) -> Word {
        self.prepare(&[word], Purpose::Escape);
        plain(self.graph.resolve(word))
    }

    /// Whether a list of the heap, with at least this many cells, has no more.
    fn ends_after(&self, list: Word, cells: usize) -> bool {
        (0..cells).fold(list, |cell, _| cell.slot(1).resolved()) == NIL
    }
}
