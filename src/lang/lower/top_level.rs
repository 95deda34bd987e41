//! Lowers a module's own definitions, whose names have been declared.

use super::Lowerer;
use crate::lang::core::{ConId, Expr, Global, GlobalId, SITE_PARAMETER};
use crate::lang::draft::{Inlining, Role};
use crate::lang::names::scope::{Meaning, Namespace};
use crate::lang::source::Result;
use crate::lang::syntax::ast::{Bindings, Name, Node};
use smallvec::{SmallVec, smallvec};

impl<'a> Lowerer<'a, '_> {
    pub fn selectors(&mut self, labels: &[Name], own: &Namespace) {
        for &label in labels {
            if let Meaning::Label(global, owners) = &own.entities[label.text].meaning {
                let body = self.selector(label, owners);
                self.define(*global, body, Inlining::Always, Role::Plain);
            }
        }
    }

    pub fn values(&mut self, group: &'a Bindings<'a>, own: &Namespace, inlining: Inlining) -> Result<()> {
        let members = self.members(group)?;
        let (mut globals, mut parts) = (Vec::new(), Vec::new());
        for member in &members {
            let declared = own.entities.get(member.name.text).filter(|_| !member.is_hidden()).map(|it| &it.meaning);
            let (global, takes_site) = match declared {
                Some(&Meaning::Value { global, takes_site, .. }) => (global, takes_site),
                _ => (self.declare_global("pattern", member.name.span), false),
            };
            globals.push(global);
            self.site = takes_site.then(|| self.draft.fresh_local(SITE_PARAMETER));
            let body = self.member_value(member, &mut parts, |whole| Expr::Global(globals[whole]))?;
            let site = SmallVec::from_iter(self.site.take());
            let body =
                self.with_owner(member.name.text, |this| this.with_first_parameters(site, body, member.name.span));
            self.define(global, body, inlining, Role::Plain);
        }
        Ok(())
    }

    /// Defines the function that takes a field from a dictionary.
    pub fn dictionary_selector(&mut self, global: GlobalId, con: ConId, index: usize) {
        let Global { name, span, .. } = self.core.globals[global.index()].clone();
        let dictionary = self.draft.fresh_local("dictionary");
        let (params, alts) = (smallvec![dictionary], vec![self.field_alternative(con, index, span)]);
        let subject = self.draft.local(dictionary, span);
        let body = self.draft.case(subject, alts, None, span);
        let body = self.draft.add(Expr::Lam { name, params, body }, span);
        self.define(global, body, Inlining::Always, Role::Selector(index));
    }

    /// Defines a global that is in no scope.
    pub fn global(&mut self, global: GlobalId, node: Node<'a>, inlining: Inlining, role: Role) -> Result<()> {
        let name = self.core.globals[global.index()].name.clone();
        let body = self.with_owner(&name, |this| this.expression(node))?;
        self.define(global, body, inlining, role);
        Ok(())
    }
}
