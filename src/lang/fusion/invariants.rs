//! A generator whose list does not depend on the one around it walks the same list again, while that is young:
//!
//! `[.. | x <- xs, y <- e] = let box = Weak e in [.. | x <- xs, y <- case box of { Weak Lost -> e; Weak ys -> ys }]`
//!
//! Any collection empties the box, so nothing lives longer than it did.

use super::stages::Generator;
use super::writer::Writer;
use crate::lang::aging::Copier;
use crate::lang::core::{Alt, ConId, Expr, ExprId, LocalId};
use crate::lang::tree;
use hashbrown::HashSet;
use smallvec::{SmallVec, smallvec};

impl Writer<'_> {
    /// Makes the next generator read its list from a box, if it can. Gives the binding of that box.
    pub fn box_invariant_list(&mut self, outer: Generator) -> Option<(LocalId, ExprId)> {
        let (mut pending, mut varying) = (vec![outer.body], HashSet::<_>::from([outer.head]));
        let source = loop {
            let id = pending.pop()?;
            if let Some(inner) = self.stages().generator(id) {
                break inner.source;
            }
            varying.extend(tree::binders(&mut self.core.exprs[id.index()].0).into_iter().map(|it| *it));
            self.core.expr(id).for_each_result(|result| pending.push(result));
        };
        if !self.is_unfused_call(source) || tree::mentions(self.core, source, |it| varying.contains(&it)) {
            return None;
        }
        let again = Copier::within(self.core, source)?;
        let [weak, list] = ["box", "list"].map(|name| self.fresh(name));
        let remembered = self.local(list);
        let recalled = self.open(list, Alt::new(ConId::LOST, SmallVec::new(), again), Some(remembered));
        let spare = self.open(weak, Alt::new(ConId::WEAK, smallvec![list], recalled), None);
        // The generator now reads the box, and the spare node has its list.
        self.core.exprs.swap(source.index(), spare.index());
        Some((weak, self.add(Expr::Con(ConId::WEAK, smallvec![spare]))))
    }

    fn is_unfused_call(&self, mut list: ExprId) -> bool {
        while let Expr::Let(_, _, body) = self.core.expr(list) {
            list = *body;
        }
        matches!(self.core.expr(list), Expr::App(..) | Expr::LetRec(..)) && self.stages().producer(list).is_none()
    }

    fn open(&mut self, subject: LocalId, alt: Alt, default: Option<ExprId>) -> ExprId {
        let (subject, binder) = (self.local(subject), self.fresh("v"));
        self.add(Expr::Case { subject, binder, alts: vec![alt], default })
    }
}
