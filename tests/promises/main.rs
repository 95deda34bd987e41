//! What lsm promises about cost, asserted on reductions and bytes.

mod collapse;
mod forgetting;
mod frames;
mod late;
mod measure;
mod rules;
mod sharing;
mod space;
mod strictness;
mod tower;
mod wrapped;
