//! Whether a new array is boxed. With no types, the nearest names of array types decide: those in the statement that
//! makes it, or else in its top-level definition and that one's signature, or else in the file.

use super::Lowerer;
use crate::lang::core::{ConId, Expr, ExprId, GlobalId, Span};
use crate::lang::syntax::{Token, tokens};
use smallvec::{SmallVec, smallvec};

/// A module whose functions `f` have a form `f'as` that is told, and the names for boxed and for unboxed arrays.
struct Family {
    module: &'static str,
    boxed: &'static [&'static str],
    unboxed: &'static [&'static str],
}

const FAMILIES: [Family; 2] = [
    Family {
        module: "Data.Array.MArray",
        boxed: &["IOArray", "STArray", "runSTArray"],
        unboxed: &["IOUArray", "STUArray", "runSTUArray"],
    },
    Family { module: "Data.Array.IArray", boxed: &["Array"], unboxed: &["UArray"] },
];

/// Whether one of these names is there, perhaps qualified, and not as that of a module.
fn has_any(tokens: &[Token], names: &[&str]) -> bool {
    let is_type = |at: usize| !tokens[at].text.starts_with("Data.") && (at == 0 || tokens[at - 1].text != "as");
    (0..tokens.len()).any(|at| tokens[at].text.rsplit('.').next().is_some_and(|it| names.contains(&it)) && is_type(at))
}

/// The lines around a place that start with the same name, and their continuations.
fn definition<'t, 'a>(tokens: &'t [Token<'a>], span: Span) -> &'t [Token<'a>] {
    let (before, after) = tokens.split_at(tokens.partition_point(|token| token.span.start <= span.start));
    let Some(name) = before.iter().rfind(|token| token.column == 1) else { return tokens };
    let is_other = |token: &Token| token.column == 1 && token.text != name.text;
    let other = before.iter().rposition(is_other).map_or(0, |at| at + 1);
    let start = other + before[other..].iter().take_while(|token| token.column != 1).count();
    &tokens[start..before.len() + after.iter().take_while(|token| !is_other(token)).count()]
}

/// The line of a place, and the deeper lines after it.
fn statement<'t, 'a>(tokens: &'t [Token<'a>], span: Span) -> &'t [Token<'a>] {
    let at = tokens.partition_point(|token| token.span.start <= span.start);
    let Some(start) = tokens[..at].iter().rposition(|token| token.starts_line) else { return tokens };
    let end = (at..tokens.len()).find(|&index| tokens[index].column <= tokens[start].column);
    &tokens[start..end.unwrap_or(tokens.len())]
}

impl Lowerer<'_, '_> {
    /// What a use of a function that makes arrays stands for.
    pub(super) fn array_maker(&mut self, global: GlobalId, span: Span) -> Option<ExprId> {
        let named = &self.core.globals[global.index()];
        let family = FAMILIES.iter().find(|it| it.module == &*named.module)?;
        (!self.module.file.is_library && !self.module.file.is_typed()).then_some(())?;
        let name = format!("{}'as", named.name);
        let told = self.core.globals.iter().position(|other| *other.name == name && other.module == named.module)?;
        let all = self.tokens.get_or_insert_with(|| tokens(self.module.file));
        let names_a_type = |near: &&[Token]| has_any(near, family.boxed) || has_any(near, family.unboxed);
        let nearest = [statement(all, span), definition(all, span)].into_iter().find(names_a_type);
        let is_boxed = has_any(nearest.unwrap_or(all), family.boxed);
        let flag = self.draft.add(Expr::Con(if is_boxed { ConId::TRUE } else { ConId::FALSE }, SmallVec::new()), span);
        let (function, site) = (self.draft.add(Expr::Global(GlobalId(told as u32)), span), self.site_of(span));
        Some(self.draft.add(Expr::App(function, smallvec![site, flag]), span))
    }
}
