//! Most functions of a program are never called in a short run. So a lambda or a global gets its body only when it is
//! first needed, and until then its entry has just what making an object takes: parameters, and the facts about its text.

use super::{Function, Lowering};
use crate::code::{BlockRef, Builder, Reg};
use crate::gc::Word;
use crate::lang::core::{Expr, ExprId, LocalId};
use crate::lang::prim::Prim;
use smallvec::SmallVec;

/// Functions that lie deeper are written with the one around them. Postponing one reads all its text, which in a long
/// `do` block would otherwise be read once for each statement.
const MAX_DEPTH: usize = 8;

/// What is needed to write the body of an entry.
pub struct Postponed {
    expr: ExprId,
    /// The variable that it is bound to.
    itself: Option<Expr>,
    /// Its free variables: the registers of its captures, and constants.
    pub scope: Box<[Variable]>,
    /// How many functions and thunks are around it.
    depth: usize,
}

pub struct Variable {
    local: LocalId,
    pub word: Word,
    is_value: bool,
}

impl Lowering<'_> {
    /// As [`define`](Self::define), but leaves the body for later if it can.
    pub fn postpone(&mut self, entry: BlockRef, expr: ExprId, itself: Option<Expr>) -> Vec<Word> {
        let depth = self.depth + self.functions.len();
        if depth > MAX_DEPTH {
            return self.define(entry, expr, itself.as_ref(), 0);
        }
        let (mut scope, mut captures, mut captured) = (Vec::new(), Vec::new(), Vec::new());
        for local in self.survey(entry, expr) {
            let mut word = self.local(local);
            let is_value = self.is_value(word);
            if word.as_placeholder().is_some() {
                let inner = Reg((entry.arity() + captures.len()) as u32).word();
                captures.push(std::mem::replace(&mut word, inner));
                captured.push(local);
            }
            scope.push(Variable { local, word, is_value });
        }
        entry.set_params((0..(entry.arity() + captures.len()) as u32).map(Reg).collect());
        // A caller loads them before it finds that there is no body.
        self.runtime.store.registers = self.runtime.store.registers.max(entry.params().len());
        self.describe(entry, expr, captured);
        self.runtime.globals.postponed.insert(entry, Postponed { expr, itself, scope: scope.into(), depth });
        captures
    }

    /// Gives the free variables of the text of an entry, and notes whether that says `dynamic`.
    fn survey(&mut self, entry: BlockRef, root: ExprId) -> Vec<LocalId> {
        if !self.has_bound_any() && !self.runtime.program.may_say_dynamic(root) {
            return Vec::new();
        }
        let (mut pending, mut free) = (SmallVec::<[ExprId; 32]>::from_slice(&[root]), Vec::new());
        while let Some(expr) = pending.pop().map(|id| self.core.expr(id)) {
            match *expr {
                Expr::Local(local) => free.extend(self.is_bound(local).then_some(local)),
                Expr::Prim(Prim::Dynamic, _) => {
                    entry.hides.set(true);
                    self.note_dynamic();
                }
                _ => {}
            }
            expr.for_each_child(|child| pending.push(child));
        }
        free.sort_unstable();
        free.dedup();
        free
    }

    pub fn write_postponed(mut self, entry: BlockRef, Postponed { expr, itself, scope, depth }: Postponed) {
        self.depth = depth;
        self.functions.push(Function::new(entry, Builder::new(entry, Reg(entry.params().len() as u32))));
        for Variable { local, word, is_value } in scope {
            self.bind(local, word);
            if let Some(reg) = word.as_placeholder().filter(|_| is_value) {
                self.function().note_evaluated(Reg(reg));
            }
        }
        let (params, body) = self.split(entry, expr);
        self.write_body(params, body, itself.as_ref());
        self.functions.pop().expect("pushed above").builder.finish(&mut self.runtime.store, 0);
    }
}
