//! Seeing what specialization makes of a value.

use super::{Error, Session, Value};
use crate::lang::Diagnostic;
use crate::residual::names::{is_identifier, is_operator};
use crate::residual::{self, Target, Tree, c, dot, lz};

pub use crate::residual::c::CType;

/// What the residual of an expression is called.
const DEFAULT_NAME: &str = "residual";
/// How often a function that gives a function is offered more arguments, on its way to C.
const MAX_CURRYING: usize = 8;

/// The language of a residual program.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
#[non_exhaustive]
pub enum Emit {
    /// A program that runs by itself.
    #[default]
    Lz,
    /// A graph for Graphviz.
    Dot,
    /// A C99 function, if the residual is first-order and numeric.
    C,
}

/// How [`Session::residual`] prints. The default is a `.lz` program.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct ResidualOptions {
    /// The language.
    pub emit: Emit,
    /// What to call the function. By default a name keeps its name, and any other expression is `residual`.
    pub name: Option<String>,
    /// For C, the type of each parameter, or one type for all. With none they are doubles.
    pub types: Vec<CType>,
    /// For C, what to put before every function, such as `__device__`.
    pub qualifier: String,
}

impl Session {
    /// Specializes the value of a name or expression as far as it goes, and prints what remains.
    ///
    /// ```
    /// use lsm::{Options, ResidualOptions, Session};
    ///
    /// let source = "power n x = if n == 1 then x else x * power (n - 1) x";
    /// let mut session = Session::from_source("power.lz", source, Options::default())?;
    /// assert_eq!(session.residual("power 3", &ResidualOptions::default())?, "residual x = x * (x * x)\n");
    /// # Ok::<(), lsm::Error>(())
    /// ```
    pub fn residual(&mut self, expression: &str, options: &ResidualOptions) -> Result<String, Error> {
        let bare =
            expression.trim().strip_prefix('(').and_then(|rest| rest.strip_suffix(')')).unwrap_or(expression).trim();
        let own = self
            .scope
            .global(bare)
            .map(|global| self.machine.runtime.program.core.globals[global.index()].name.clone());
        let name = options.name.as_deref().or(own.as_deref()).unwrap_or(DEFAULT_NAME);
        if options.name.is_some() && !is_identifier(name) {
            return Err(Error::Source(format!("error: `{name}` cannot be the name of a function")));
        }
        let value = match own.is_some() && is_operator(bare) {
            true => self.expression(&format!("({bare})")),
            false => self.expression(expression),
        }?;
        if options.emit == Emit::C {
            return self.residual_c(value, name, options);
        }
        let tree = self.tree(&value, Target::Lazy)?;
        let program = &self.machine.runtime.program;
        Ok(if options.emit == Emit::Dot {
            dot::graph(&tree, &program.core, name)
        } else {
            lz::program(&tree, program, name)
        })
    }

    /// A value as it stands, without evaluating or specializing any of it: `_` is an unevaluated thunk, `?` is code
    /// that no call has needed yet, and `...` is left out for its size.
    pub fn snapshot(&self, value: &Value) -> String {
        residual::snapshot(&self.machine, self.word(value))
    }

    fn tree(&mut self, value: &Value, target: Target) -> Result<Tree, Error> {
        let word = self.word(value);
        let tree = self.attempt(|machine| residual::specialize(machine, word, target))?;
        tree.map_err(|diagnostic| self.source_error(&diagnostic))
    }

    fn residual_c(&mut self, value: Value, name: &str, options: &ResidualOptions) -> Result<String, Error> {
        let mut tree = self.tree(&value, Target::Eager)?;
        for _ in 0..MAX_CURRYING {
            let Some(more) = c::further_arguments(&tree).filter(|_| !tree.params().is_empty()) else { break };
            let params: String = (1..=tree.params().len() + more).map(|number| format!(" x{number}")).collect();
            let uncurry = self.expression(&format!("\\f{params} -> f{params}"))?;
            let uncurried = self.apply(&uncurry, std::slice::from_ref(&value))?;
            tree = self.tree(&uncurried, Target::Eager)?;
        }
        let arity = tree.params().len();
        let types = match options.types[..] {
            [] => vec![CType::Double; arity],
            [all] => vec![all; arity],
            _ if options.types.len() == arity => options.types.clone(),
            _ => {
                let given = options.types.len();
                return Err(Error::Source(format!("error: {given} types are given, but `{name}` takes {arity}")));
            }
        };
        c::file(&tree, &self.machine.runtime.program.core, name, &types, &options.qualifier).map_err(|refusal| {
            let place = Some(refusal.span).filter(|&span| span != Default::default());
            let note = "C needs a residual of numbers alone: --emit lz shows what remains";
            self.source_error(&Diagnostic::new(format!("cannot emit C for {}", refusal.what), place).with_note(note))
        })
    }
}
