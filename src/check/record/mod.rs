//! A record lists a tree's entries at one moment. The start record, a run's receipt and an approval
//! are all records.

mod read;
mod write;

pub use read::{Record, read};
pub use write::{Purpose, RecordDraft, RecordedOutput};
