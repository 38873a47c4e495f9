//! A task or a receipt that is ready to be printed.

use crate::diagnostic::{Fault, Problem};
use crate::wire::common::Code;

/// A document that passed every check, and what its author should know about it.
pub struct Drafted {
    pub text: String,
    pub notes: Vec<String>,
}

/// Turns faults of the drafted document into problems without a file.
pub fn in_draft(faults: Vec<Fault<Code>>) -> Vec<Problem> {
    faults
        .into_iter()
        .map(|fault| Problem::new("", fault))
        .collect()
}
