//! A tree's entries at one moment: the start record, a run's receipt, and an approval.

mod read;
mod write;

pub use read::{Record, read};
pub use write::{Purpose, RecordDraft, RecordedOutput};
