//! Rebuilds the crate when the library that it embeds changes.

fn main() {
    println!("cargo::rerun-if-changed=library");
}
