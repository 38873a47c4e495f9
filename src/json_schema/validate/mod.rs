//! Explains why a document fails a schema, as faults that a person can act on.
//!
//! It uses the run-time validator of the `jsonschema` crate, which cannot be interrupted and
//! collects all its errors at once. So `cost` estimates the work first, `piecewise` splits a
//! document that is too heavy, and `fault_list` limits how many faults are kept. This module is
//! also compiled into the build script.

mod checker;
mod cost;
mod documents;
mod errors;
mod fault_list;
mod fragments;
mod graph;
mod limits;
mod piecewise;
mod trail;
mod wording;

pub use checker::Checker;
pub use errors::{ErrorOrigin, Explainer};
pub use fault_list::{FaultList, RunTotal};
