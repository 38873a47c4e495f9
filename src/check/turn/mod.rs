//! What the gate needs beyond a plain check: starts that it composes from several moments, and
//! which of the changes since then belong to a turn.

mod arrival;
mod draft;
mod edits;
mod inspection;
mod kept_start;
mod late_start;
mod starts;
mod subject;
mod task_edit;
mod unsettled;

pub use arrival::Merged;
pub use edits::Edits;
pub use inspection::{FindingKey, Inspection, Touched};
pub use kept_start::KeptStart;
pub use late_start::may_have_changed_since;
pub use starts::{Carried, Outdated};
pub use subject::Subject;
pub use task_edit::altered_criteria;
pub use unsettled::Unsettled;
