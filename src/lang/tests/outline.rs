//! Writes core on one line, and panics if it breaks an invariant of [`Expr`].

use crate::lang::core::{Core, Expr, ExprId, LabelId, Literal, LocalId};
use crate::lang::with_stack;
use std::collections::HashSet;

pub fn outline(core: &Core, root: ExprId) -> String {
    let (seen, bound, visible, text) = Default::default();
    let mut writer = Writer { core, seen, bound, visible, text };
    writer.expr(root, &[]);
    writer.text
}

struct Writer<'a> {
    core: &'a Core,
    seen: HashSet<ExprId>,
    bound: HashSet<LocalId>,
    visible: HashSet<LocalId>,
    text: String,
}

impl Writer<'_> {
    fn write(&mut self, text: &str) -> &mut Self {
        self.text.push_str(text);
        self
    }

    fn name(&mut self, local: LocalId) -> &mut Self {
        self.text.push_str(&self.core.locals[local.index()]);
        self
    }

    fn names(&mut self, locals: &[LocalId]) -> &mut Self {
        locals.iter().fold(self, |this, &local| this.write(" ").name(local))
    }

    fn binding(&mut self, locals: &[LocalId], inside: impl FnOnce(&mut Self)) {
        assert!(locals.iter().all(|&local| self.bound.insert(local)), "bound twice, after {}", self.text);
        self.visible.extend(locals);
        inside(self);
        locals.iter().for_each(|local| assert!(self.visible.remove(local)));
    }

    fn parts(&mut self, head: &str, parts: &[ExprId]) {
        self.write("(").write(head);
        parts.iter().for_each(|&part| self.write(" ").expr(part, &[]));
        self.write(")");
    }

    /// `labels` are those that may be jumped to from here.
    fn expr(&mut self, id: ExprId, labels: &[LabelId]) {
        assert!(self.seen.insert(id), "two parents, after {}", self.text);
        let core = self.core;
        with_stack(|| match core.expr(id) {
            Expr::Local(local) => assert!(self.name(*local).visible.contains(local), "out of scope: {}", self.text),
            Expr::Global(global) => self.text += &core.globals[global.index()].name,
            Expr::Literal(Literal::Integer(value)) => self.text += &value.to_string(),
            Expr::Literal(Literal::Double(value)) => self.text += &format!("{value:?}"),
            Expr::Literal(Literal::Char(value)) => self.text += &format!("{value:?}"),
            Expr::Literal(Literal::Text(value)) => self.text += &format!("{value:?}"),
            Expr::Fail(_) => self.text += "fail",
            Expr::Jump(label) => {
                self.write("jump");
                assert!(labels.contains(label), "no such label: {}", self.text);
            }
            Expr::Lam { params, body, .. } => {
                self.binding(params, |this| this.write("fn").names(params).write(" -> ").expr(*body, &[]));
            }
            Expr::App(function, args) => self.parts("call", &[&[*function], &args[..]].concat()),
            Expr::Con(con, fields) => {
                let constructor = &core.constructors[con.index()];
                assert_eq!(constructor.arity, fields.len());
                if fields.is_empty() { self.text += &constructor.name } else { self.parts(&constructor.name, fields) }
            }
            Expr::List(items) => {
                assert!(!items.is_empty(), "a removed node, after {}", self.text);
                self.parts("list", items);
            }
            Expr::Prim(prim, operands) => self.parts(prim.name(), operands),
            Expr::Let(local, value, body) => {
                self.write("let ").name(*local).write(" = ").expr(*value, &[]);
                self.binding(&[*local], |this| this.write(" in ").expr(*body, labels));
            }
            Expr::LetRec(bindings, body) => self.binding(&bindings.iter().map(|it| it.0).collect::<Vec<_>>(), |this| {
                bindings
                    .iter()
                    .for_each(|&(local, value)| this.write("rec ").name(local).write(" = ").expr(value, &[]));
                this.write(" in ").expr(*body, labels);
            }),
            Expr::Case { subject, binder, alts, default } => {
                self.write("case ").expr(*subject, &[]);
                self.binding(&[*binder], |this| {
                    for alt in alts {
                        this.write(" {").write(&core.constructors[alt.con.index()].name).names(&alt.fields);
                        this.binding(&alt.fields, |this| this.write(" -> ").expr(alt.body, labels));
                        this.write("}");
                    }
                    if let Some(body) = default {
                        this.write(" {").name(*binder).write(" -> ").expr(*body, labels);
                        this.write("}");
                    }
                });
            }
            Expr::Join { label, target, body } => {
                self.write("join ").expr(*target, labels);
                self.write(" in ").expr(*body, &[labels, &[*label]].concat());
            }
        })
    }
}
