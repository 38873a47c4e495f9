//! The verdict on some work: findings, results, and the forms in which they are shown.

mod finding;
mod redact;
pub mod shell;
mod table;
mod verdict;
pub mod version_1;

pub use finding::{Blocked, FindingCode, Finding, quoted};
pub use verdict::{CriterionResult, CriterionStatus, CriterionType, Report, Status};
