//! The report on a delivery. The protocol fixes its sixteen keys.

use schemars::JsonSchema;
use serde::Serialize;

use super::Run;
use super::judgement::CriterionStatus;
use super::results::{ArtifactResult, CriterionResult, artifact_results, criterion_results};
use crate::wire::common::Code;
use crate::wire::task::Criterion;

const REPORT_VERSION: u8 = 1;
/// A model reads these sentences, and this many are enough to act on.
const MAX_ACTIONS: usize = 20;

/// The verdict on a delivery. It serialises to what `handoff verify` prints.
#[derive(Clone, Debug, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Report {
    /// The version of the protocol: 1.
    schema_version: u8,
    /// Always `delivery-verify`.
    tool: &'static str,
    tool_version: &'static str,
    /// Null until the task is valid.
    task_id: Option<String>,
    status: Status,
    verification_scope: &'static str,
    /// The artifacts in manifest order, up to one that blocked the run.
    artifact_refs: Vec<ArtifactResult>,
    /// Empty if the run was blocked.
    criterion_results: Vec<CriterionResult>,
    missing_capabilities: Vec<MissingCapability>,
    /// Artifacts first, then criteria.
    failures: Vec<FailureEntry>,
    stop_reason: Code,
    handoff: Handoff,
    /// What this verifier never tests.
    runtime_verification: RuntimeVerification,
    receipt_authenticity: &'static str,
    network_used: bool,
    files_modified: bool,
}

/// How far a delivery was verified.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Status {
    /// Nothing failed and no review is outstanding. Acceptance is still the caller's.
    Completed,
    /// At least one artifact was verified, but something failed or awaits review.
    Partial,
    /// The run was stopped, or no artifact was verified.
    Blocked,
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct MissingCapability {
    criterion_id: String,
    capability: String,
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
struct FailureEntry {
    /// An artifact's or a criterion's id, or null for the run as a whole.
    target: Option<String>,
    code: Code,
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Handoff {
    status: HandoffStatus,
    decision_owner: &'static str,
    final_acceptance: &'static str,
    /// One sentence for each of the first 20 faults: where, which rule and what to do.
    next_actions: Vec<String>,
}

#[derive(Clone, Copy, Debug, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum HandoffStatus {
    ReadyForCallerReview,
    NeedsEvidence,
    Blocked,
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct RuntimeVerification {
    host: &'static str,
    browser: &'static str,
    model: &'static str,
    native_agent: &'static str,
    host_binding: &'static str,
}

impl Status {
    /// The exit status of `handoff verify`: 0, 1 or 2.
    pub fn exit_code(self) -> u8 {
        match self {
            Self::Completed => 0,
            Self::Partial => 1,
            Self::Blocked => 2,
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

    /// Why the run ended.
    pub fn stop_code(&self) -> Code {
        self.stop_reason
    }

    /// The artifacts in the manifest's order. If one of them blocked the run, it is the last.
    pub fn artifacts(&self) -> &[ArtifactResult] {
        &self.artifact_refs
    }

    /// The criteria in the task's order. It is empty if the run was stopped before they were
    /// judged.
    pub fn criteria(&self) -> &[CriterionResult] {
        &self.criterion_results
    }

    /// Each failure's target (the id of an artifact or criterion, if it has one) and code.
    pub fn failures(&self) -> impl Iterator<Item = (Option<&str>, Code)> {
        self.failures
            .iter()
            .map(|failure| (failure.target.as_deref(), failure.code))
    }

    /// One sentence for each fault: where, which rule and what to do.
    pub fn next_actions(&self) -> &[String] {
        &self.handoff.next_actions
    }

    /// `details_option` names the caller's way to see the values that a report leaves out, if there
    /// is one.
    pub(crate) fn new(run: &Run, details_option: Option<&str>) -> Self {
        let artifact_refs = artifact_results(run);
        let criterion_results = criterion_results(run);
        let failures = failure_entries(run, &artifact_refs, &criterion_results);
        let mut missing_capabilities = Vec::new();
        for (criterion, _) in run.criteria() {
            if let Criterion::ExternalReview(review) = criterion {
                missing_capabilities.push(MissingCapability {
                    criterion_id: review.id.to_string(),
                    capability: review.capability.to_string(),
                });
            }
        }
        let (status, stop_reason, next) = match run.block() {
            Some(block) => (Status::Blocked, block.code(), HandoffStatus::Blocked),
            None if artifact_refs
                .iter()
                .all(|artifact| artifact.code().is_some()) =>
            {
                (
                    Status::Blocked,
                    Code::NoVerifiableEvidence,
                    HandoffStatus::Blocked,
                )
            }
            None if run.failures().next().is_some() => (
                Status::Partial,
                Code::VerificationIncomplete,
                HandoffStatus::NeedsEvidence,
            ),
            None => (
                Status::Completed,
                Code::LocalChecksCompleted,
                HandoffStatus::ReadyForCallerReview,
            ),
        };
        Self {
            schema_version: REPORT_VERSION,
            tool: "delivery-verify",
            tool_version: env!("CARGO_PKG_VERSION"),
            task_id: run.task().map(|task| task.task_id.to_string()),
            status,
            verification_scope: "local_manifest_and_evidence_consistency",
            missing_capabilities,
            failures,
            artifact_refs,
            criterion_results,
            stop_reason,
            handoff: Handoff {
                status: next,
                decision_owner: "caller_or_meta",
                final_acceptance: "not_decided",
                next_actions: next_actions(run, details_option),
            },
            runtime_verification: RuntimeVerification {
                host: "not_tested",
                browser: "not_tested",
                model: "not_tested",
                native_agent: "needs_probe",
                host_binding: "requires_host_binding",
            },
            receipt_authenticity: "not_verified",
            network_used: false,
            files_modified: false,
        }
    }
}

fn failure_entries(
    run: &Run,
    artifacts: &[ArtifactResult],
    criteria: &[CriterionResult],
) -> Vec<FailureEntry> {
    let mut failures = Vec::new();
    for artifact in artifacts {
        if let Some(code) = artifact.code() {
            let target = Some(artifact.id().into());
            failures.push(FailureEntry { target, code });
        }
    }
    for criterion in criteria {
        if criterion.status() == CriterionStatus::Failed
            && let Some(code) = criterion.code()
        {
            let target = Some(criterion.id().into());
            failures.push(FailureEntry { target, code });
        }
    }
    if let Some(stop) = run.stops().first() {
        let code = stop.code();
        failures.push(FailureEntry { target: None, code });
    }
    failures
}

fn next_actions(run: &Run, details_option: Option<&str>) -> Vec<String> {
    // What stopped the run comes first, so that it is never among those left out.
    let block = run.block();
    let mut failures = Vec::from_iter(block);
    failures.extend(
        run.failures()
            .filter(|failure| !block.is_some_and(|block| std::ptr::eq(block, *failure))),
    );
    if failures.is_empty() {
        return vec![
            "The local checks passed; review the work, since acceptance is the caller's.".into(),
        ];
    }
    let mut actions: Vec<_> = failures
        .iter()
        .take(MAX_ACTIONS)
        .map(|failure| failure.next_action(details_option))
        .collect();
    if failures.len() > MAX_ACTIONS
        && let Some(last) = actions.last_mut()
    {
        *last += " (There are more faults.)";
    }
    actions
}
