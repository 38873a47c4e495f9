//! Verifies a delivery: files that come with a task, which lists their digests and the criteria
//! that they must meet. This is version 1 of the task, a fixed protocol that is written after the
//! work. To say beforehand what counts as done, use [`check`](crate::check).

mod artifacts;
mod assertion;
mod criteria;
mod criterion_fields;
pub(crate) mod draft;
mod explain;
mod failure;
mod judgement;
mod receipt;
mod report;
mod results;
mod rules;
mod run;
mod verify;

pub(crate) use failure::DeliveryFailure;

pub use judgement::CriterionStatus;
pub(crate) use receipt::receipt_faults;
pub use report::{Report, Status};
pub use results::{ArtifactResult, ArtifactStatus, CriterionResult};
pub(crate) use rules::{
    EVIDENCE_LIMITS, TASK_LIMITS, is_of_version_2, read_task, repeats, task_faults,
};
pub(crate) use run::Run;
pub use verify::verify;

pub use crate::wire::common::Code;
