//! Builds the simplified core, and makes the choices that depend on how often the result uses a variable or label.

use crate::lang::core::{ConId, Core, Expr, ExprId, Exprs, LabelId, Literal, LocalId, Span};
use crate::lang::draft::boolean_alts;
use crate::lang::prim::Prim;
use crate::lang::with_stack;
use smallvec::SmallVec;
use std::rc::Rc;

/// How many steps any search takes at most, which keeps the pass linear.
const LOOKAHEAD: usize = 8;

/// What is known of a variable of the result, at the point being simplified.
#[derive(Clone, Debug, Default)]
pub struct Facts {
    /// Never fewer than the true number.
    uses: u32,
    /// The binder of a case around this point whose subject it is.
    pub value: Option<LocalId>,
    pub is_evaluated: bool,
    /// Its constructor, with an atom for each field.
    pub shape: Option<(ConId, Rc<[Expr]>)>,
    /// Its value, if that is a [wrapper](super::wrappers).
    pub wrapper: Option<ExprId>,
}

#[derive(Debug, Default)]
pub struct Ledger {
    facts: Vec<Facts>,
    /// The nodes that jump to each label.
    jumps: Vec<Exprs>,
}

pub struct Output<'a> {
    pub core: &'a mut Core,
    pub ledger: &'a mut Ledger,
}

/// Whether copying it costs nothing.
pub fn is_atom(expr: &Expr) -> bool {
    match expr {
        Expr::Local(_) | Expr::Global(_) => true,
        Expr::Literal(literal) => !matches!(literal, Literal::Text(_)),
        Expr::Con(_, fields) => fields.is_empty(),
        _ => false,
    }
}

impl Output<'_> {
    pub fn facts(&mut self, local: LocalId) -> &mut Facts {
        &mut self.ledger.facts[local.index()]
    }

    pub fn fresh_local(&mut self, name: Rc<str>) -> LocalId {
        let local = self.core.fresh_local(name);
        self.ledger.facts.resize(self.core.locals.len(), Facts::default());
        local
    }

    pub fn fresh_label(&mut self) -> LabelId {
        self.ledger.jumps.push(SmallVec::new());
        LabelId(self.ledger.jumps.len() as u32 - 1)
    }

    fn newest_name(&mut self, mut local: LocalId) -> LocalId {
        for _ in 0..LOOKAHEAD {
            let Some(binder) = self.facts(local).value else { break };
            local = binder;
        }
        local
    }

    /// Adds a node. A variable gives way to the newest name for its value.
    pub fn add(&mut self, mut expr: Expr, span: Span) -> ExprId {
        match &mut expr {
            Expr::Local(local) => {
                *local = self.newest_name(*local);
                self.facts(*local).uses += 1;
            }
            Expr::Jump(label) => self.ledger.jumps[label.index()].push(ExprId(self.core.exprs.len() as u32)),
            _ => {}
        }
        self.core.add(expr, span)
    }

    /// Removes a node that has no parent.
    pub fn take(&mut self, id: ExprId) -> (Expr, Span) {
        let taken = std::mem::replace(&mut self.core.exprs[id.index()], (Expr::List(SmallVec::new()), Span::default()));
        if id.index() + 1 == self.core.exprs.len() {
            self.core.exprs.pop();
        }
        match taken.0 {
            Expr::Local(local) => self.facts(local).uses -= 1,
            Expr::Jump(label) => {
                let sites = &mut self.ledger.jumps[label.index()];
                if let Some(position) = sites.iter().rposition(|&site| site == id) {
                    sites.swap_remove(position);
                }
            }
            _ => {}
        }
        taken
    }

    /// The primitive, or its result if it only converts or tests a literal, as `fromInteger`, `negate` and `div` do.
    pub fn primitive(&mut self, prim: Prim, operands: Exprs) -> Expr {
        let small = |index: usize| match self.core.expr(operands[index]) {
            Expr::Literal(Literal::Integer(value)) => i64::try_from(value).ok(),
            _ => None,
        };
        if prim == Prim::Eq
            && let Some((a, b)) = small(0).zip(small(1))
        {
            return Expr::Con(if a == b { ConId::TRUE } else { ConId::FALSE }, SmallVec::new());
        }
        let integer = |value: i64| Literal::Integer(value.into());
        let literal = match (prim, operands.first().map(|&first| self.core.expr(first))) {
            (Prim::Wrap, _) => small(0).map(integer),
            (Prim::WrapSub, _) => small(0).zip(small(1)).map(|(a, b)| integer(a.wrapping_sub(b))),
            (Prim::ToDouble, _) => small(0).map(|value| Literal::Double(value as f64)),
            (Prim::Negate, Some(Expr::Literal(Literal::Integer(value)))) => Some(Literal::Integer(-value)),
            (Prim::Negate, Some(Expr::Literal(Literal::Double(value)))) => Some(Literal::Double(-value)),
            _ => None,
        };
        literal.map_or(Expr::Prim(prim, operands), Expr::Literal)
    }

    /// Overwrites a leaf.
    fn put(&mut self, site: ExprId, node: (Expr, Span)) {
        match node.0 {
            Expr::Local(local) => self.facts(local).uses += 1,
            Expr::Jump(label) => self.ledger.jumps[label.index()].push(site),
            _ => {}
        }
        self.core.exprs[site.index()] = node;
    }

    pub fn is_value(&self, id: ExprId) -> bool {
        match self.core.expr(id) {
            Expr::Local(local) => self.ledger.facts[local.index()].is_evaluated,
            expr => matches!(expr, Expr::Lam { .. } | Expr::Con(..) | Expr::Literal(_) | Expr::List(_)),
        }
    }

    /// The occurrence of `local` that `id` evaluates before anything else, if there is one.
    fn demand(&self, local: LocalId, mut id: ExprId) -> Option<ExprId> {
        for _ in 0..LOOKAHEAD {
            id = match self.core.expr(id) {
                Expr::Local(found) if *found == local => return Some(id),
                Expr::Let(_, _, first) | Expr::LetRec(_, first) | Expr::Join { body: first, .. } => *first,
                Expr::Case { subject: first, .. } | Expr::App(first, _) => *first,
                Expr::Prim(prim, operands) if *prim != Prim::Cell => operands[0],
                _ => return None,
            };
        }
        None
    }

    /// `let local = value in body`, with no thunk if the body starts by evaluating it.
    pub fn bind(&mut self, local: LocalId, value: ExprId, body: ExprId) -> ExprId {
        let span = self.core.span(value);
        if self.facts(local).uses == 0 {
            if let (Expr::Con(_, fields), _) = self.take(value) {
                fields.into_iter().rev().for_each(|field| drop(self.take(field)));
            }
            body
        } else if self.demand(local, body).is_some() && (self.facts(local).uses == 1 || !self.is_value(value)) {
            self.force(local, value, body, span)
        } else {
            self.add(Expr::Let(local, value, body), span)
        }
    }

    /// Evaluates `subject` as `binder` and then `body`, in place if the body starts with the binder's only use.
    pub fn force(&mut self, binder: LocalId, subject: ExprId, body: ExprId, span: Span) -> ExprId {
        if self.facts(binder).uses == 1
            && let Some(site) = self.demand(binder, body)
        {
            let node = self.take(subject);
            self.put(site, node);
            return body;
        }
        self.add(Expr::Case { subject, binder, alts: Vec::new(), default: Some(body) }, span)
    }

    pub fn is_jumped_to(&self, label: LabelId) -> bool {
        !self.ledger.jumps[label.index()].is_empty()
    }

    /// A join point, unless the target can stand where the jumps are.
    pub fn join(&mut self, label: LabelId, target: ExprId, body: ExprId, span: Span) -> ExprId {
        let sites = std::mem::take(&mut self.ledger.jumps[label.index()]);
        let expr = self.core.expr(target);
        if sites.len() > 1 && !is_atom(expr) && !matches!(expr, Expr::Fail(_) | Expr::Jump(_)) {
            return self.add(Expr::Join { label, target, body }, span);
        }
        let node = self.take(target);
        sites.into_iter().for_each(|site| self.put(site, node.clone()));
        body
    }

    /// Whether it is a case with `True` or `False` as one result, as `&&`, `||` and `not` give.
    pub fn is_connective(&self, id: ExprId) -> bool {
        let is_truth = |id| matches!(self.core.expr(id), Expr::Con(ConId::TRUE | ConId::FALSE, _));
        match self.core.expr(id) {
            Expr::Case { alts, default, .. } => alts.iter().map(|alt| alt.body).chain(*default).any(is_truth),
            _ => false,
        }
    }

    /// Makes each result of `condition` jump to the label for its truth, in place of returning it.
    pub fn redirect(&mut self, condition: ExprId, if_true: LabelId, if_false: LabelId, span: Span) {
        let mut results = Vec::new();
        match self.core.expr(condition) {
            Expr::Fail(_) | Expr::Jump(_) => return,
            Expr::Con(ConId::TRUE, _) => return self.put(condition, (Expr::Jump(if_true), span)),
            Expr::Con(ConId::FALSE, _) => return self.put(condition, (Expr::Jump(if_false), span)),
            expr @ (Expr::Let(..) | Expr::LetRec(..) | Expr::Join { .. } | Expr::Case { .. }) => {
                expr.for_each_result(|result| results.push(result));
            }
            other => {
                let subject = self.core.add(other.clone(), self.core.span(condition));
                let alts = boolean_alts(self.add(Expr::Jump(if_true), span), self.add(Expr::Jump(if_false), span));
                let binder = self.fresh_local("v".into());
                return self.put(condition, (Expr::Case { subject, binder, alts, default: None }, span));
            }
        }
        results.into_iter().for_each(|result| with_stack(|| self.redirect(result, if_true, if_false, span)));
    }
}
