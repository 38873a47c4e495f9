//! Running examples and comparing schemas, for their authors.

pub mod diff;
pub mod examples;
mod logic;
