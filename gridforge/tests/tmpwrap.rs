#![allow(dead_code, missing_docs)]
#[path = "behaviour/bodies/mod.rs"]
mod bodies;
#[path = "behaviour/support.rs"]
mod support;
