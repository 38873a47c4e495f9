//! Writes tasks and receipts, and reads each back as `verify` would before it is given out.
//!
//! A problem with an empty file name is about the document being drafted.

mod files;
mod ids;
mod receipt;
mod recorded;
mod refresh;
mod task;

pub use files::ArtifactRoot;
pub use receipt::{ReceiptDraft, receipt};
pub use refresh::refresh;
pub use task::{Equality, TaskDraft, task};

use crate::json::{Fault, Problem};
use crate::wire::common::Code;

/// A document that passed every check, and what its author should know about it.
pub struct Drafted {
    pub text: String,
    pub notes: Vec<String>,
}

fn in_draft(faults: Vec<Fault<Code>>) -> Vec<Problem> {
    faults.into_iter().map(|fault| Problem::new("", fault)).collect()
}
