//! A lazy specializer: it runs Haskell, and `.lz` programs, which are Haskell's syntax without types or classes, and
//! turns their hot partial applications into optimized functions as they run.
//!
//! ```
//! use lsm::{Options, Session};
//!
//! let source = "power n x = if n == 0 then 1 else x * power (n - 1) x";
//! let mut session = Session::from_source("power.lz", source, Options::default())?;
//! let power = session.get("power")?;
//! let (three, five) = (session.integer(3), session.integer(5));
//! let cube = session.apply(&power, &[three])?;
//! let result = session.apply(&cube, &[five])?;
//! assert_eq!(session.show(&result)?, "125");
//! # Ok::<(), lsm::Error>(())
//! ```

#![warn(missing_docs)]

mod code;
mod gc;
mod lang;
mod machine;
mod native;
mod residual;
mod runtime;
mod session;
mod specialize;

pub use lang::Input;
pub use runtime::{Options, Sharing, Stats};
pub use session::{CType, Data, Emit, Error, Part, ResidualOptions, Sampler, Session, Value};
