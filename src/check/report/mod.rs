//! The verdict on some work: findings, results, and the forms in which they are shown.

mod finding;
mod findings;
mod redact;
pub mod results;
pub mod shell;
mod table;
mod test_change;
mod tree_errors;
mod verdict;
pub mod version_1;

pub use finding::{Blocked, Finding, FindingCode};
pub use findings::Findings;
pub(crate) use test_change::REVIEW_HELP;
pub use test_change::TestChange;
pub use verdict::{CriterionResult, CriterionStatus, CriterionType, Report, Status};
