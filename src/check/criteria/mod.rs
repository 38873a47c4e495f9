//! A file for each type of criterion, each with a `judge` function that gets the one [`Context`].
//!
//! Each destructures its criterion without `..`, so a field that is added to the schema does not
//! compile until it is handled. docs/architecture.md shows how to add a type.

mod approval;
mod changes;
mod context;
mod data;
mod file;
mod judge;
mod judgement;
mod proof;
mod run;
mod suite;
mod tally;
mod tests;

pub use context::Context;
pub use judge::judge_each;
pub use tally::Tally;
