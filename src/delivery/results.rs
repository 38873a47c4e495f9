//! The result for each artifact and each criterion in a report.

use schemars::JsonSchema;
use serde::Serialize;

use super::judgement::CriterionStatus;
use super::{DeliveryFailure, Run};
use crate::wire::common::Code;

/// The result for one file of the manifest.
#[derive(Clone, Debug, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct ArtifactResult {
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

/// Whether a file is the one that the manifest describes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum ArtifactStatus {
    /// It has the size and the digest that the manifest gives.
    Verified,
    /// It is missing, unreadable, unsafe to read, or different.
    Failed,
}

/// The result for one criterion.
#[derive(Clone, Debug, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct CriterionResult {
    id: String,
    r#type: String,
    status: CriterionStatus,
    code: Option<Code>,
    evidence_artifact_ids: Vec<String>,
}

impl ArtifactResult {
    /// The id that the manifest gives it.
    pub fn id(&self) -> &str {
        &self.id
    }

    /// Its path under the artifact root.
    pub fn path(&self) -> &str {
        &self.path
    }

    /// Whether it is the file that the manifest describes.
    pub fn status(&self) -> ArtifactStatus {
        self.status
    }

    /// Why it failed, if it did.
    pub fn code(&self) -> Option<Code> {
        self.code
    }

    /// The size of the file that is there, if it was read.
    pub fn actual_bytes(&self) -> Option<u64> {
        self.actual_bytes
    }

    /// The SHA-256 of the file that is there, in hex, if it was read.
    pub fn actual_sha256(&self) -> Option<&str> {
        self.actual_sha256.as_deref()
    }
}

impl CriterionResult {
    /// The id that the task gives it.
    pub fn id(&self) -> &str {
        &self.id
    }

    /// Whether it is met.
    pub fn status(&self) -> CriterionStatus {
        self.status
    }

    /// Why it did not pass, if it did not.
    pub fn code(&self) -> Option<Code> {
        self.code
    }

    /// The ids of the artifacts that it depends on.
    pub fn artifact_ids(&self) -> &[String] {
        &self.evidence_artifact_ids
    }
}

pub(super) fn artifact_results(run: &Run) -> Vec<ArtifactResult> {
    let refs = run.artifacts().map(|(entry, checked)| ArtifactResult {
        id: entry.id.to_string(),
        path: entry.path.to_string(),
        bytes: entry.bytes,
        sha256: entry.sha256.to_string(),
        actual_bytes: checked.actual().map(|actual| actual.bytes),
        actual_sha256: checked.actual().map(|actual| actual.sha256.clone()),
        status: if checked.failure().is_some() {
            ArtifactStatus::Failed
        } else {
            ArtifactStatus::Verified
        },
        code: checked.failure().map(DeliveryFailure::code),
    });
    refs.collect()
}

pub(super) fn criterion_results(run: &Run) -> Vec<CriterionResult> {
    let results = run
        .criteria()
        .map(|(criterion, judgement)| CriterionResult {
            id: criterion.id().to_string(),
            r#type: criterion.type_name(),
            status: judgement.status(),
            code: judgement.failures().first().map(DeliveryFailure::code),
            evidence_artifact_ids: criterion
                .artifact_references()
                .iter()
                .map(|reference| reference.id.to_string())
                .collect(),
        });
    results.collect()
}
