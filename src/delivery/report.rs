//! The report: protocol v1's sixteen keys.

use schemars::JsonSchema;
use serde::Serialize;

use super::judgement::Conclusion;
use super::rules::{evidence_of, id_of};
use super::{DeliveryFailure, Run};
use crate::wire::common::Code;
use crate::wire::task::Criterion;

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
#[schemars(rename = "ArtifactRef")]
struct ArtifactResult {
    id: String,
    path: String,
    bytes: u64,
    sha256: String,
    /// Null if the file was not read.
    actual_bytes: Option<u64>,
    actual_sha256: Option<String>,
    status: ArtifactStatus,
    code: Option<Code>,
}

#[derive(Clone, Copy, Debug, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum ArtifactStatus {
    Verified,
    Failed,
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct CriterionResult {
    id: String,
    r#type: String,
    status: CriterionStatus,
    code: Option<Code>,
    evidence_artifact_ids: Vec<String>,
}

#[derive(Clone, Copy, Debug, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum CriterionStatus {
    Passed,
    Failed,
    Unverified,
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct MissingCapability {
    criterion_id: String,
    capability: String,
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
#[schemars(rename = "Failure")]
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

    /// The code that says why the run ended, such as `local_checks_completed` or `unsafe_file`.
    pub fn stop_reason(&self) -> String {
        self.stop_reason.to_string()
    }

    /// Each failure's target (the id of an artifact or criterion, if it has one) and code.
    pub fn failures(&self) -> impl Iterator<Item = (Option<&str>, String)> {
        self.failures.iter().map(|failure| (failure.target.as_deref(), failure.code.to_string()))
    }

    /// One sentence a fault: where, which rule and what to do.
    pub fn next_actions(&self) -> &[String] {
        &self.handoff.next_actions
    }

    pub(crate) fn new(run: &Run) -> Self {
        let (artifact_refs, criterion_results) = (artifact_refs(run), criterion_results(run));
        let failure = |target: &str, code: Option<Code>| {
            Some(FailureEntry { target: Some(target.into()), code: code? })
        };
        let failed = criterion_results.iter().filter(|own| matches!(own.status, CriterionStatus::Failed));
        let failures = (artifact_refs.iter().filter_map(|own| failure(&own.id, own.code)))
            .chain(failed.filter_map(|own| failure(&own.id, own.code)))
            .chain(run.stops().first().map(|stop| FailureEntry { target: None, code: stop.code() }));
        let reviews = run.criteria().filter_map(|(criterion, _)| match criterion {
            Criterion::ExternalReview(own) => Some(MissingCapability {
                criterion_id: own.id.to_string(),
                capability: own.capability.to_string(),
            }),
            _ => None,
        });
        let (status, stop_reason, next) = match run.block() {
            Some(block) => (Status::Blocked, block.code(), HandoffStatus::Blocked),
            None if artifact_refs.iter().all(|own| own.code.is_some()) => {
                (Status::Blocked, Code::NoVerifiableEvidence, HandoffStatus::Blocked)
            }
            None if run.findings().next().is_some() => {
                (Status::Partial, Code::VerificationIncomplete, HandoffStatus::NeedsEvidence)
            }
            None => (Status::Completed, Code::LocalChecksCompleted, HandoffStatus::ReadyForCallerReview),
        };
        Self {
            schema_version: 1,
            tool: "delivery-verify",
            tool_version: env!("CARGO_PKG_VERSION"),
            task_id: run.task().map(|task| task.task_id.to_string()),
            status,
            verification_scope: "local_manifest_and_evidence_consistency",
            missing_capabilities: reviews.collect(),
            failures: failures.collect(),
            artifact_refs,
            criterion_results,
            stop_reason,
            handoff: Handoff {
                status: next,
                decision_owner: "caller_or_meta",
                final_acceptance: "not_decided",
                next_actions: next_actions(run),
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

fn artifact_refs(run: &Run) -> Vec<ArtifactResult> {
    let refs = run.artifacts().map(|(entry, checked)| ArtifactResult {
        id: entry.id.to_string(),
        path: entry.path.to_string(),
        bytes: entry.bytes,
        sha256: entry.sha256.to_string(),
        actual_bytes: checked.actual().map(|actual| actual.bytes),
        actual_sha256: checked.actual().map(|actual| actual.sha256.clone()),
        status: checked.failure().map_or(ArtifactStatus::Verified, |_| ArtifactStatus::Failed),
        code: checked.failure().map(DeliveryFailure::code),
    });
    refs.collect()
}

fn criterion_results(run: &Run) -> Vec<CriterionResult> {
    let results = run.criteria().map(|(criterion, judgement)| CriterionResult {
        id: id_of(criterion).to_string(),
        r#type: match criterion {
            Criterion::ArtifactIntegrity(own) => own.type_.to_string(),
            Criterion::JsonEquals(own) => own.type_.to_string(),
            Criterion::ToolReceipt(own) => own.type_.to_string(),
            Criterion::ExternalReview(own) => own.type_.to_string(),
        },
        status: match judgement.ending() {
            Conclusion::Passed => CriterionStatus::Passed,
            Conclusion::Failed => CriterionStatus::Failed,
            Conclusion::Unverified => CriterionStatus::Unverified,
        },
        code: judgement.findings().first().map(DeliveryFailure::code),
        evidence_artifact_ids: evidence_of(criterion).iter().map(|(_, id)| id.to_string()).collect(),
    });
    results.collect()
}

fn next_actions(run: &Run) -> Vec<String> {
    // What stopped the run comes first, so that it is never among those left out.
    let block = run.block();
    let others = run.findings().filter(|finding| !block.is_some_and(|block| std::ptr::eq(block, *finding)));
    let mut findings = block.into_iter().chain(others);
    let mut actions: Vec<_> = findings.by_ref().take(MAX_ACTIONS).map(DeliveryFailure::next_action).collect();
    match (actions.last_mut(), findings.count()) {
        (None, _) => {
            actions.push("The local checks passed; review the work, since acceptance is the caller's.".into())
        }
        (Some(_), 0) => {}
        (Some(last), _) => *last += " (There are more faults.)",
    }
    actions
}
