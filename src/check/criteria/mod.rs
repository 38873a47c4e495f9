//! A file for each type of criterion, each with a `judge` function that `work.rs` calls.
//!
//! Each destructures its criterion without `..`, so a field that is added to the schema does not
//! compile until it is handled. docs/architecture.md shows how to add a type.

pub mod approval;
pub mod changes;
pub mod data;
pub mod file;
mod judgement;
pub mod run;
pub mod tests;
mod work;

pub use file::expression;
#[cfg(test)]
pub use judgement::MAX_FINDINGS;
pub use judgement::{Findings, Judgement};
pub use work::{Work, load_receipt};
