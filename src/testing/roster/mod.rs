//! Compares what the tests did with what the tree defines, and with what they did in a baseline.
//!
//! `files` parses the tests, `naming` says under which names a runner reports each, and `index`
//! gives each result to its definition. `judge` then judges each definition, and `unknown` the
//! results that have none, such as doc tests and the tests of other languages. `strays` finds the
//! new tests that no run reaches.

mod account;
mod definitions;
mod examples;
mod files;
mod index;
mod judge;
mod names;
mod naming;
mod neighbours;
mod patterns;
mod remark;
mod roll;
mod strays;
mod subject;
mod unknown;

pub use account::{account_for, failed_in_baseline};
pub use files::files_with_tests;
pub use neighbours::Neighbour;
pub use remark::{Remark, RemarkKind, Totals};
pub use subject::{Baseline, BaselineKind, Subject};

#[cfg(test)]
mod tests;
