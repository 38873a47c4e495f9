//! A file for each type of criterion, each with a `judge` function that `work.rs` calls.
//!
//! Each destructures its criterion without `..`, so a field that is added to the schema does not
//! compile until it is handled. docs/architecture.md shows how to add a type.

pub mod approval;
pub mod changes;
pub mod data;
pub mod file;
pub mod run;
pub mod tests;

pub use file::expression;
