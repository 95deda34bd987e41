//! A lazy specializer.

pub mod lang;
