//! Takes a parsed module or expression through names, types, lowering and the simplifier.

use super::modules::with_imports_suggested;
use super::{DEFAULT_MODULE_NAME, Program};
use crate::lang::core::{Expr, GlobalId};
use crate::lang::draft::{Inlining, Role};
use crate::lang::fusion::fuse;
use crate::lang::library;
use crate::lang::lower::{Arenas, Lowerer, Setting, Target};
use crate::lang::names::declare::{Declared, Declarer};
use crate::lang::names::scope::{Opening, Scope};
use crate::lang::prim::Prim;
use crate::lang::source::{Diagnostic, Result, SourceFile};
use crate::lang::syntax::ast::{Binding, Bindings, Module};
use crate::lang::syntax::{parse_again, parse_expression};
use crate::lang::types::{Checker, Code, Declaring, Elaborated, Home, Job, MAX_ERRORS, Purpose};
use std::rc::Rc;

impl Program {
    pub(super) fn declare<'a>(
        &mut self,
        module: &'a Module<'a>,
        name: &str,
        file: &'a SourceFile,
        mut scope: Scope,
        arenas: &'a Arenas<'a>,
    ) -> Result<(Home, Declared<'a>)> {
        let (core, constructors, name, next_type) =
            (&mut self.core, &mut self.constructors, Rc::<str>::from(name), self.types.next_name());
        let declarer = Declarer {
            core,
            constructors,
            trees: &arenas.trees,
            module,
            name: name.clone(),
            file,
            imported: &scope,
            next_type,
        };
        let mut declared = declarer.declare()?;
        let own = Rc::new(std::mem::take(&mut declared.names));
        scope.push(vec![Opening::whole(&name, own.clone())]);
        Ok((Home { name, file: file.clone(), scope, own }, declared))
    }

    /// `is_entry` says that it was typed at a prompt.
    pub(super) fn define<'a>(
        &mut self,
        module: &'a Module<'a>,
        declared: &Declared,
        home: &'a Rc<Home>,
        is_entry: bool,
        arenas: &'a Arenas<'a>,
    ) -> Result<()> {
        let instances = self.types.instance_count();
        let outcome = self.compiling(home, |this| {
            this.lowerer(home, arenas).selectors(&declared.labels, &home.own);
            if home.file.is_typed() {
                return this
                    .check(module, declared, home, is_entry, arenas)
                    .and_then(|elaborated| this.lower(elaborated, home, arenas));
            }
            let values = if home.file.is_library {
                arenas.groups.alloc(this.postpone_functions(module, home))
            } else {
                &module.body.values
            };
            let mut lowerer = this.lowerer(home, arenas);
            lowerer.values(values, &home.own, Inlining::Never)?;
            module.rules.iter().try_for_each(|rule| lowerer.rule(rule)).map(|()| Vec::new())
        });
        outcome.inspect_err(|_| self.types.keep_instances(instances))
    }

    /// Leaves each function of an untyped module of the library as a job, and gives its other bindings.
    fn postpone_functions<'a>(&mut self, module: &Module<'a>, home: &Rc<Home>) -> Bindings<'a> {
        let mut others = Bindings::default();
        for (binding, &extent) in module.body.values.bindings.iter().zip(&module.body.extents) {
            let Binding::Function(name, _) = binding else {
                others.bindings.push(binding.clone());
                continue;
            };
            let inlining = if module.pragmas.inline.contains(&name.text) { Inlining::Always } else { Inlining::Never };
            let global = home.own.entities[name.text].global().expect("it has been declared");
            self.types.jobs.insert(global, Job::function(home, extent, inlining));
        }
        if let Some(base) = self.base.as_ref().filter(|_| &*home.name == library::MONAD) {
            self.simplifier.fusions.add(&home.own, base);
        }
        others
    }

    fn check<'a>(
        &mut self,
        module: &'a Module<'a>,
        declared: &Declared,
        home: &'a Rc<Home>,
        is_entry: bool,
        arenas: &'a Arenas<'a>,
    ) -> Result<Elaborated<'a>> {
        let errors =
            Declaring { types: &mut self.types, core: &mut self.core, constructors: &mut self.constructors, home }
                .declare(module, declared);
        let outcome = match Diagnostic::all(errors, MAX_ERRORS) {
            Some(error) => Err(error),
            None => {
                Checker::new(&mut self.types, &mut self.core, home, &arenas.trees).module(module, declared, is_entry)
            }
        };
        outcome.map_err(|mut error| {
            let could_be_untyped = module.classes.is_empty() && module.instances.is_empty() && !is_entry;
            if could_be_untyped && error.missing.is_none() {
                let note = "if this program is meant to be untyped, give its name the ending .lz".to_string();
                error.others.last_mut().map_or(&mut error.notes, |last| &mut last.notes).push(note);
            }
            error
        })
    }

    /// Gives the globals that are due.
    fn lower<'a>(
        &mut self,
        elaborated: Elaborated<'a>,
        home: &'a Home,
        arenas: &'a Arenas<'a>,
    ) -> Result<Vec<GlobalId>> {
        let mut lowerer = self.lowerer(home, arenas);
        lowerer.values(
            arenas.groups.alloc(elaborated.values),
            &home.own,
            elaborated.inlining.unwrap_or(Inlining::Never),
        )?;
        for generated in elaborated.generated {
            match generated.code {
                Code::Expression(node) => lowerer.global(generated.global, node, generated.inlining, generated.role)?,
                Code::Field(con, index) => lowerer.dictionary_selector(generated.global, con, index),
            }
        }
        Ok(elaborated.due)
    }

    fn lowerer<'a: 'p, 'p>(&'p mut self, home: &'a Home, arenas: &'a Arenas<'a>) -> Lowerer<'a, 'p> {
        let target = Target { core: &mut self.core, constructors: &mut self.constructors, draft: &mut self.draft };
        Lowerer::new(
            target,
            arenas,
            Setting { name: home.name.clone(), file: &home.file, scope: &home.scope, base: self.base.as_ref() },
        )
    }

    /// Runs `lower`, does the jobs of all that its code reaches, and simplifies the whole into the program.
    fn compiling(&mut self, home: &Home, lower: impl FnOnce(&mut Program) -> Result<Vec<GlobalId>>) -> Result<()> {
        let mut done = Vec::new();
        let outcome = lower(self).and_then(|due| {
            if !home.file.is_typed() && self.types.builtin.is_some() {
                self.refuse_overloaded()?;
            }
            self.do_jobs(due, &mut done)
        });
        match outcome {
            Ok(()) => self.simplify(),
            Err(_) => {
                self.types.jobs.extend(done);
                self.draft.clear();
            }
        }
        outcome
    }

    fn simplify(&mut self) {
        let (mut defined, declared) =
            (Vec::from_iter(self.draft.definitions.iter().map(|it| it.global)), self.core.globals.len());
        let start = self.core.exprs.len();
        self.simplifier.define(&mut self.core, &mut self.draft);
        defined.extend((declared as u32..self.core.globals.len() as u32).map(GlobalId));
        fuse(&mut self.core, &self.sources, &defined);
        self.unanalysed.extend(defined);
        let mut says_dynamic = false;
        for (expr, _) in &self.core.exprs[start..] {
            match expr {
                Expr::Prim(Prim::Try, _) => self.has_handlers = true,
                Expr::Prim(Prim::Dynamic, _) => says_dynamic = true,
                Expr::Prim(Prim::Trace, _) => self.strictness.is_order_visible = true,
                _ => {}
            }
        }
        self.says_dynamic |= says_dynamic;
        self.without_dynamic.extend((!says_dynamic).then_some(start..self.core.exprs.len()));
    }

    /// To be done before code is made. It waits until then, since a module that shows the order of evaluation makes it
    /// needless for all.
    pub fn find_strictness(&mut self) {
        let globals = std::mem::take(&mut self.unanalysed);
        if !globals.is_empty() && !self.strictness.is_order_visible {
            self.strictness.analyse(&self.core, &self.sources, &globals);
        }
    }

    fn refuse_overloaded(&mut self) -> Result<()> {
        for (expr, span) in &self.draft.exprs {
            if let &Expr::Global(global) = expr
                && self.types.is_overloaded(global)
            {
                let message = format!(
                    "`{}` has a class in its type, so untyped code cannot use it",
                    self.core.globals[global.index()].name
                );
                return Err(
                    Diagnostic::at(*span, message).with_note("define a version of it at one type in its module")
                );
            }
        }
        Ok(())
    }

    /// Those that the draft mentions, and those that are `due`.
    fn do_jobs(&mut self, mut due: Vec<GlobalId>, done: &mut Vec<(GlobalId, Job)>) -> Result<()> {
        let mut next = 0;
        while !self.types.jobs.is_empty() {
            due.extend(
                self.draft.exprs[next..]
                    .iter()
                    .filter_map(|it| if let Expr::Global(global) = it.0 { Some(global) } else { None }),
            );
            next = self.draft.exprs.len();
            let Some(global) = due.pop() else { break };
            let Some(job) = self.types.take_job(global, &self.core) else { continue };
            done.push((global, job.clone()));
            let arenas = Arenas::default();
            let elaborated = match job.untyped() {
                Some((extent, inlining)) => {
                    let values = parse_again(&job.home.file, extent, &arenas.trees)?;
                    Elaborated { values, inlining: Some(inlining), ..Elaborated::default() }
                }
                None => Checker::new(&mut self.types, &mut self.core, &job.home, &arenas.trees).job(
                    global,
                    &job,
                    &arenas.groups,
                )?,
            };
            due.extend(self.simplifier.fusions.of(global));
            self.lower(elaborated, &job.home, &arenas)?;
        }
        Ok(())
    }

    /// Gives a global of the library its code, if it has none yet.
    pub(super) fn reach(&mut self, global: GlobalId) -> Result<GlobalId> {
        let Some(home) = self.types.jobs.get(&global).map(|job| job.home.clone()) else { return Ok(global) };
        self.compiling(&home, |_| Ok(vec![global])).map(|()| global)
    }

    fn home_for(&mut self, scope: &Scope, name: &str, text: &str) -> Result<Rc<Home>> {
        let file = self.sources.add(name, text, false, scope.dialect)?;
        Ok(Rc::new(Home { name: DEFAULT_MODULE_NAME.into(), file, scope: scope.clone(), own: Rc::default() }))
    }

    /// A new global, in no scope, whose value is the expression. The machine sees to an untyped one's purpose.
    pub fn expression(&mut self, scope: &Scope, name: &str, text: &str, purpose: Purpose) -> Result<GlobalId> {
        let (home, arenas) = (self.home_for(scope, name, text)?, Arenas::default());
        let node = parse_expression(&home.file, &arenas.trees)?;
        let global = self.core.declare_global("it", &home.name, node.span);
        let outcome = self.compiling(&home, |this| {
            if !scope.is_typed() {
                return this
                    .lowerer(&home, &arenas)
                    .global(global, node, Inlining::Never, Role::Plain)
                    .map(|()| Vec::new());
            }
            let elaborated = Checker::new(&mut this.types, &mut this.core, &home, &arenas.trees)
                .expression(global, node, purpose)?;
            this.lower(elaborated, &home, &arenas)
        });
        outcome.map(|()| global).map_err(|error| with_imports_suggested(error, scope.dialect))
    }

    /// Whether a global can be used as it is, or else needs an [expression](Self::expression) to supply its
    /// dictionaries or its code.
    pub fn is_ready(&mut self, global: GlobalId) -> bool {
        !self.types.is_overloaded(global) && !self.types.jobs.contains_key(&global)
    }

    /// The most general type of a typed expression.
    pub fn type_of(&mut self, scope: &Scope, name: &str, text: &str) -> Result<String> {
        let (home, arenas) = (self.home_for(scope, name, text)?, Arenas::default());
        let node = parse_expression(&home.file, &arenas.trees)?;
        let outcome = Checker::new(&mut self.types, &mut self.core, &home, &arenas.trees).type_of(node);
        outcome.map_err(|error| with_imports_suggested(error, scope.dialect))
    }

    /// What a typed name is.
    pub fn describe(&mut self, scope: &Scope, name: &str) -> Result<String> {
        self.types
            .describe(name, scope, &self.core)
            .map_err(|error| with_imports_suggested(Diagnostic { span: None, ..error }, scope.dialect))
    }

    /// Does the job of every definition of the library, in both dialects.
    #[cfg(test)]
    pub fn check_library(&mut self) -> Result<()> {
        for dialect in [crate::lang::Dialect::Untyped, crate::lang::Dialect::Typed] {
            crate::lang::library::modules(dialect)
                .iter()
                .try_for_each(|it| self.library_module(it, dialect).map(drop))?;
        }
        let mut all = Vec::from_iter(self.types.jobs.keys().copied());
        all.sort();
        let errors = all.into_iter().filter_map(|global| self.reach(global).err());
        Diagnostic::all(errors.collect(), usize::MAX).map_or(Ok(()), Err)
    }
}
