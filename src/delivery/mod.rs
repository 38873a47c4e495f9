//! Verifies a delivery: a task's manifest and criteria against real files and tool receipts.

mod artifacts;
mod criteria;
pub(crate) mod draft;
mod explain;
mod finding;
mod judgement;
mod receipt;
mod report;
mod rules;
mod run;

pub(crate) use criteria::EVIDENCE_LIMITS;
pub(crate) use finding::DeliveryFailure;
pub(crate) use judgement::Conclusion;
use receipt::read_receipt;
pub(crate) use receipt::receipt_faults;
pub use report::{Report, Status};
pub(crate) use rules::{TASK_LIMITS, id_of, is_of_version_2, read_task, repeats, task_faults};
pub(crate) use run::Run;

/// Checks the files under `artifact_root` against a task, given as JSON, as `handoff verify` does.
///
/// The root must be absolute and normalised, with no symlink in it. Nothing is written, and every
/// failure, a malformed task included, comes back in the report.
///
/// ```
/// use handoff_verify::delivery::{Status, verify};
///
/// let folder = tempfile::tempdir()?;
/// let root = folder.path().canonicalize()?;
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
/// assert_eq!(report.failures().next(), Some((Some("memo"), "sha256_mismatch".into())));
/// # Ok::<(), std::io::Error>(())
/// ```
pub fn verify(artifact_root: &std::path::Path, task: &[u8]) -> Report {
    Report::new(&Run::new(artifact_root, task))
}
