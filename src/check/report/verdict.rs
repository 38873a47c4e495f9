//! The verdict, with a result for each criterion.

use std::collections::BTreeSet;

use schemars::JsonSchema;
use serde::Serialize;

use super::Findings;
use super::finding::{Blocked, Finding};
use crate::os::fs::Sha256;

/// The verdict on some work. It serialises to what the `check` command prints as JSON.
#[derive(Clone, Debug, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[schemars(title = "Check report")]
pub struct Report {
    /// The version of this format: 2.
    schema_version: u8,
    /// Null unless the task is valid.
    task_id: Option<String>,
    /// The digest of the task's bytes. Null if they could not be read whole.
    task_sha256: Option<String>,
    status: Status,
    /// Why it is blocked. Empty otherwise.
    errors: Vec<Finding>,
    /// In the task's order. Empty if it is blocked.
    criteria: Vec<CriterionResult>,
}

/// Whether the work is done.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Status {
    /// Every criterion passed.
    Completed,
    /// A criterion failed.
    Failed,
    /// It could not be checked.
    Blocked,
    /// None failed, and one waits for somebody else.
    Pending,
}

/// The result for one criterion, or for one artifact of a version 1 task.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct CriterionResult {
    id: String,
    r#type: CriterionType,
    status: CriterionStatus,
    /// A few words for people, such as `297 passed, 2 skipped`.
    summary: String,
    /// At most 50.
    findings: Vec<Finding>,
    /// How many further findings there are.
    omitted: usize,
    #[serde(skip)]
    pub(crate) description: Option<String>,
    /// The command to type, if it is a `run`.
    #[serde(skip)]
    pub(crate) run_line: Option<String>,
    #[serde(skip)]
    pub(crate) test_changes: Vec<Finding>,
    /// Whether it is a `run` whose receipt is for the inputs as they are now, however it ended.
    #[serde(skip)]
    pub(crate) has_current_receipt: bool,
    /// How many tests passed, if it counts any.
    #[serde(skip)]
    pub(crate) passed_tests: Option<usize>,
}

/// A criterion's `type`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum CriterionType {
    /// What may differ from the start.
    Changes,
    /// The tests may grow, and any other change to them is shown.
    Suite,
    /// A command succeeded on the files as they are now.
    Run,
    /// A JUnit report.
    Tests,
    /// Values in a JSON, JSON Lines or YAML file.
    Data,
    /// A file's size, digest or text.
    File,
    /// Somebody signed off the files as they are now.
    Approval,
    /// Version 1: an artifact that failed its check.
    Artifact,
    /// Version 1: an artifact is intact.
    ArtifactIntegrity,
    /// Version 1: a value in a JSON artifact.
    JsonEquals,
    /// Version 1: a tool's receipt.
    ToolReceipt,
    /// Version 1: a review by somebody else.
    ExternalReview,
}

/// Whether one criterion is met.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum CriterionStatus {
    /// It is met.
    Passed,
    /// It is not.
    Failed,
    /// It waits for somebody else.
    Pending,
}

impl Status {
    /// The exit status of `handoff check`: 0, 1, 2 or 3.
    pub fn exit_code(self) -> u8 {
        match self {
            Self::Completed => 0,
            Self::Failed => 1,
            Self::Blocked => 2,
            Self::Pending => 3,
        }
    }
}

impl Report {
    /// The verdict.
    pub fn status(&self) -> Status {
        self.status
    }

    /// The task's `taskId`, if the task is valid.
    pub fn task_id(&self) -> Option<&str> {
        self.task_id.as_deref()
    }

    /// The SHA-256 of the task's bytes, in hex.
    pub fn task_sha256(&self) -> Option<&str> {
        self.task_sha256.as_deref()
    }

    /// Why it is blocked, if it is.
    pub fn errors(&self) -> &[Finding] {
        &self.errors
    }

    /// They are in the task's order. There are none if it is blocked.
    pub fn criteria(&self) -> &[CriterionResult] {
        &self.criteria
    }

    /// Returns the report for a check that was blocked before the task could be read.
    pub(crate) fn refused(finding: Finding) -> Self {
        Self::new(None, None, Err(finding.into()))
    }

    pub(crate) fn new(
        task_id: Option<&str>,
        task_sha256: Option<Sha256>,
        judged: Result<Vec<CriterionResult>, Blocked>,
    ) -> Self {
        let (criteria, errors) = match judged {
            Ok(criteria) => (criteria, Vec::new()),
            Err(Blocked(errors)) => (Vec::new(), errors),
        };
        let any = |status| criteria.iter().any(|criterion| criterion.status == status);
        let status = if criteria.is_empty() {
            Status::Blocked
        } else if any(CriterionStatus::Failed) {
            Status::Failed
        } else if any(CriterionStatus::Pending) {
            Status::Pending
        } else {
            Status::Completed
        };
        let task_sha256 = task_sha256.map(|digest| digest.to_string());
        Self {
            schema_version: 2,
            task_id: task_id.map(str::to_owned),
            task_sha256,
            status,
            errors,
            criteria,
        }
    }
}

impl CriterionResult {
    /// A finding of another criterion could quote the very text that `forbid` found in its file.
    pub(crate) fn conceal_forbidden_text(results: &mut [Self]) {
        let findings = results.iter().flat_map(|result| &result.findings);
        let places = findings.filter_map(Finding::place_of_forbidden_text);
        let places = BTreeSet::from_iter(places.map(str::to_owned));
        for finding in results.iter_mut().flat_map(|result| &mut result.findings) {
            if finding.path().is_some_and(|path| places.contains(path)) {
                finding.conceal();
            }
        }
    }

    /// The id that the task gives it.
    pub fn id(&self) -> &str {
        &self.id
    }

    /// Its `type`.
    pub fn criterion_type(&self) -> CriterionType {
        self.r#type
    }

    /// Its `description`, if it has one.
    pub fn description(&self) -> Option<&str> {
        self.description.as_deref()
    }

    /// Whether it is met.
    pub fn status(&self) -> CriterionStatus {
        self.status
    }

    /// A few words for people, such as `297 passed, 2 skipped`.
    pub fn summary(&self) -> &str {
        &self.summary
    }

    /// Why it did not pass: at most 50 findings.
    pub fn findings(&self) -> &[Finding] {
        &self.findings
    }

    /// How many further findings there are.
    pub fn omitted(&self) -> usize {
        self.omitted
    }

    /// Every finding of a `suite`, however many there are, sorted by path and line, after those of
    /// tests that failed in a baseline. Each has a [`Finding::change`].
    pub fn test_changes(&self) -> &[Finding] {
        &self.test_changes
    }

    pub(crate) fn new(
        id: &str,
        r#type: CriterionType,
        status: CriterionStatus,
        summary: String,
        findings: Findings,
    ) -> Self {
        Self {
            id: id.into(),
            r#type,
            status,
            summary,
            findings: findings.listed,
            omitted: findings.omitted,
            description: None,
            run_line: None,
            test_changes: Vec::new(),
            has_current_receipt: false,
            passed_tests: None,
        }
    }
}
