//! What every criterion is judged against.

use std::sync::Mutex;

use super::tally::Tally;
use crate::check::record::{Receipt, Record};
use crate::check::report::shell::Commands;
use crate::check::report::{Finding, Findings};
use crate::check::tree::{Evidence, Inputs, Root, entries};
use crate::os::fs::{Entry, Sha256};
use crate::wire::common::CheckCode;
use crate::wire::task_2::Task2;

pub struct Context<'a> {
    pub task: &'a Task2,
    pub task_sha256: Sha256,
    pub root: &'a Root,
    pub start: Option<&'a Record>,
    /// The whole tree, if a criterion compares it with a record.
    pub entries: &'a [Entry],
    pub evidence: Evidence<'a>,
    /// What the JUnit reports say, for each `tests` criterion.
    pub tallies: Vec<Tally<'a>>,
    /// The receipt of the first `run` criterion, which is loaded beside the start and used once.
    pub first_receipt: &'a Mutex<Option<Receipt>>,
    pub commands: &'a Commands,
}

impl Context<'_> {
    pub fn is_for_this_task(&self, record: &Record) -> bool {
        record.is_for_task(&self.task.task_id, self.task_sha256)
    }

    /// Finds the `inputs` that are no longer as an approval or a run's receipt has them.
    pub fn stale_inputs(&self, record: &Record, inputs: &Inputs, help: &str) -> Findings {
        let (code, event) = match record.approval() {
            Some(_) => (CheckCode::ApprovalStale, "the approval"),
            None => (CheckCode::ReceiptStale, "the run began"),
        };
        let mut findings = Findings::default();
        for difference in entries::differences(record.entries(), self.entries) {
            if inputs.covers(difference.path) {
                findings.add_with(code, || {
                    let message = format!("{} after {event}", difference.describe());
                    Finding::new(code, message, help).about(difference.path)
                });
            }
        }
        findings
    }
}
