//! Checks work on a real source tree against a task that said beforehand what counts as done.
//!
//! ```
//! use handoff_verify::check::{Check, CheckCode, Code, Status};
//!
//! let root = tempfile::tempdir()?;
//! let task = b"
//! schemaVersion: 2
//! taskId: raise-coverage
//! criteria:
//!   - id: coverage
//!     type: data
//!     path: coverage.json
//!     assertions: [{pointer: /percent, atLeast: 80}]
//! ";
//!
//! std::fs::write(root.path().join("coverage.json"), r#"{"percent": 71.5}"#)?;
//! let report = Check::new(root.path(), task).run();
//! assert_eq!(report.status(), Status::Failed);
//! let finding = &report.criteria()[0].findings()[0];
//! assert_eq!(finding.code(), Code::Check(CheckCode::AssertionFailed));
//! assert_eq!(
//!     (finding.path(), finding.line()),
//!     (Some("coverage.json"), Some(1))
//! );
//!
//! std::fs::write(root.path().join("coverage.json"), r#"{"percent": 80}"#)?;
//! assert_eq!(
//!     Check::new(root.path(), task).run().status(),
//!     Status::Completed
//! );
//! # Ok::<(), std::io::Error>(())
//! ```

mod checker;
mod criteria;
pub(crate) mod init;
mod limits;
pub(crate) mod origin;
mod reading;
pub(crate) mod record;
pub(crate) mod report;
mod review;
mod running;
mod starting;
mod suite;
mod task;
mod tree;
pub(crate) mod turn;

pub use checker::Check;
pub(crate) use limits::TASK_LIMITS;
pub use report::{
    CriterionResult, CriterionStatus, CriterionType, Finding, FindingCode as Code, Report, Status,
    TestChange,
};
pub use review::{Change, Review};
pub use running::{Ran, Run};
pub use starting::{Start, Started};
pub(crate) use task::{TASK_FILE, Task, parse_task, task_faults, task_in};
pub(crate) use tree::{Difference, START_RECORD, STATE_DIRECTORY};

pub use crate::testing::{ChangeKind, DiffLine};
pub use crate::wire::common::{CheckCode, Code as DeliveryCode};

#[cfg(test)]
mod tests;
