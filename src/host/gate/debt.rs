//! What the gate gave up on. While there is any, the next start does not take that work in.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use crate::check::turn::FindingKey;
use crate::os::fs::Sha256;

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Debt {
    /// The keys are the ids of the criteria.
    pub findings: BTreeMap<String, BTreeSet<FindingKey>>,
    /// What blocked the check.
    pub errors: BTreeSet<FindingKey>,
    /// What the agent made of the task, if it changed that.
    pub disputed_task: Option<TaskFile>,
    /// Whether somebody has edited the work further between two turns. Only a run can then show
    /// that it is fixed.
    pub was_taken_over: bool,
}

/// What is at a task's path.
#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum TaskFile {
    Unreadable,
    With(Sha256),
}

impl Debt {
    /// What holds if the same edits come back. A removed task looks the same whoever removes it.
    pub fn dormant(self) -> Self {
        Self {
            disputed_task: self
                .disputed_task
                .filter(|task| *task != TaskFile::Unreadable),
            was_taken_over: false,
            ..self
        }
    }
}
