//! What every criterion is judged against.

use std::sync::Mutex;

use super::tally::Tally;
use crate::check::record::{Receipt, Record};
use crate::check::report::shell::Commands;
use crate::check::report::{Finding, Findings};
use crate::check::tree::{
    Comparison, Difference, Evidence, Inputs, Root, Subtrees, Tree, comparison,
};
use crate::os::fs::{Sha256, TreeError};
use crate::testing::Changes;
use crate::wire::common::CheckCode;
use crate::wire::task_2::Task2;

pub struct Context<'a> {
    pub task: &'a Task2,
    pub task_sha256: Sha256,
    pub root: &'a Root,
    /// It is None if there is no start.
    pub comparison: Option<&'a Comparison>,
    /// For each `suite` criterion, in the task's order. It is empty if there is no start.
    pub test_changes: &'a [Changes],
    /// It has the entries that the criteria cover.
    pub tree: &'a Tree,
    /// False for a difference that somebody other than the worker made.
    pub is_work: fn(&Difference) -> bool,
    pub evidence: Evidence<'a>,
    /// What the JUnit reports say, for each `tests` criterion.
    pub tallies: Vec<Tally<'a>>,
    /// The receipt of the first `run` criterion, which is loaded beside the tree and used once.
    pub first_receipt: &'a Mutex<Option<Receipt>>,
    pub commands: &'a Commands,
}

impl Context<'_> {
    pub fn is_for_this_task(&self, record: &Record) -> bool {
        record.is_for_task(&self.task.task_id, self.task_sha256)
    }

    /// Finds the `inputs` that are no longer as an approval or a run's receipt has them.
    pub fn stale_inputs(
        &self,
        record: &Record,
        inputs: &Inputs,
        help: &str,
    ) -> Result<Findings, TreeError> {
        let (code, event) = match record.approval() {
            Some(_) => (CheckCode::ApprovalStale, "the approval"),
            None => (CheckCode::ReceiptStale, "the run began"),
        };
        let masked = Subtrees::new(record.masked());
        let is_compared = |path: &str| inputs.covers(path) && !masked.covers(path);
        let is_seen = |path: &str| self.tree.may_be_input(path);
        let differences = comparison::since_record(
            record.entries(),
            self.tree,
            &self.root.dir,
            is_compared,
            is_seen,
        )?;
        let mut findings = Findings::default();
        for difference in differences.into_iter().filter(self.is_work) {
            findings.add_with(code, || {
                let message = format!("{} after {event}", difference.describe());
                Finding::new(code, message, help).about(&difference.path)
            });
        }
        Ok(findings)
    }
}
