//! Whether a new array is boxed. With no types, the names in the source decide: those in the top-level definition that
//! makes it and in that one's signature, or failing that those in the file.

use super::Lowerer;
use crate::lang::core::{ConId, Expr, ExprId, GlobalId, Span};
use crate::lang::syntax::{Token, tokens};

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

impl Lowerer<'_, '_> {
    /// What a use of a function that makes arrays stands for.
    pub(super) fn array_maker(&mut self, global: GlobalId, span: Span) -> Option<ExprId> {
        let named = &self.core.globals[global.index()];
        let family = FAMILIES.iter().find(|it| it.module == &*named.module).filter(|_| !self.module.is_library)?;
        let name = format!("{}'as", named.name);
        let told = self.core.globals.iter().position(|other| *other.name == name && other.module == named.module)?;
        let all = self.tokens.get_or_insert_with(|| tokens(self.module.file));
        let near = definition(all, span);
        let is_boxed = has_any(near, family.boxed) || !has_any(near, family.unboxed) && has_any(all, family.boxed);
        let flag = self.draft.add(Expr::Con(if is_boxed { ConId::TRUE } else { ConId::FALSE }, Vec::new()), span);
        let (function, site) = (self.draft.add(Expr::Global(GlobalId(told as u32)), span), self.site_of(span));
        Some(self.draft.add(Expr::App(function, vec![site, flag]), span))
    }
}
