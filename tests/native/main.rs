//! Machine code gives what the interpreter gives, and keeps the machine's promises.

#![cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]

mod agreement;
mod calls;
mod compiling;
mod primitives;
mod streams;
mod tables;
mod unboxing;
mod unwinding;
