//! The public interface for verifying a delivery.

use std::path::Path;

use super::{Report, Run};

/// Checks the files under `artifact_root` against a task, given as JSON, as `handoff verify` does.
///
/// The root must be absolute and normalised, with no symlink in it. Nothing is written. Every
/// failure comes back in the report, even a malformed task.
///
/// ```
/// use handoff_verify::delivery::{Code, CriterionStatus, Status, verify};
///
/// let directory = tempfile::tempdir()?;
/// let root = directory.path().canonicalize()?;
/// let task = br#"{
///     "schemaVersion": 1,
///     "taskId": "job-1",
///     "artifacts": [{
///         "id": "memo", "path": "memo.txt", "bytes": 3,
///         "sha256": "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad"
///     }],
///     "criteria": [{
///         "id": "intact", "description": "The memo is the one promised",
///         "type": "artifact_integrity", "artifactId": "memo"
///     }]
/// }"#;
///
/// std::fs::write(root.join("memo.txt"), "abc")?;
/// assert_eq!(verify(&root, task).status(), Status::Completed);
///
/// std::fs::write(root.join("memo.txt"), "abd")?;
/// let report = verify(&root, task);
/// assert_eq!(report.status(), Status::Blocked);
/// assert_eq!(report.stop_code(), Code::NoVerifiableEvidence);
///
/// let memo = &report.artifacts()[0];
/// assert_eq!(
///     (memo.id(), memo.code()),
///     ("memo", Some(Code::Sha256Mismatch))
/// );
/// let intact = &report.criteria()[0];
/// assert_eq!(
///     (intact.status(), intact.code()),
///     (CriterionStatus::Failed, Some(Code::ArtifactNotVerified))
/// );
/// # Ok::<(), std::io::Error>(())
/// ```
pub fn verify(artifact_root: &Path, task: &[u8]) -> Report {
    Report::new(&Run::new(artifact_root, task), None)
}
