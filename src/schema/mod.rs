//! Running examples and comparing schemas, for their authors.

pub mod diff;
mod effort;
pub mod examples;
mod large;
mod logic;
mod weight;

pub use effort::faults_within_budget;
pub use large::faults_of_large;
