//! The language: from `.lz` text to the small core that the machine runs. It knows no heap layout.

pub mod core;
pub mod prim;
