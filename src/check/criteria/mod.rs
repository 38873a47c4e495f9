//! The criteria, a file for each type. Each takes its fields apart without `..`, so that a field that is
//! added to the schema fails to compile until it is handled.

pub mod approval;
pub mod changes;
pub mod data;
pub mod file;
pub mod run;
pub mod tests;

pub use file::expression;
