//! What each test did: one model of an outcome, and a reader for each format that runners write.
//!
//! A test can print lines that look like its runner's. So a reader compares what it read with the
//! runner's own counts, and a failure stands unless the runner shows that it was none.

mod formats;
mod go;
mod jest;
pub mod junit;
mod libtest;
mod model;
mod output;
mod tap;

pub use formats::Format;
pub use model::{Collector, Flaw, GROUP_SEPARATOR, Outcome, Results, ResultsFault, TestResult};
pub use output::{Output, Screen};

#[cfg(test)]
mod tests;
