//! A record lists a tree's entries at one moment. The start record, a run's receipt and an approval
//! are all records.

mod backdated;
mod read;
pub mod receipt;
mod recorder;
mod signers;
pub mod snapshot;
pub mod start;
mod write;

pub use read::{Record, read};
pub use receipt::{Receipt, Signed, StoredRecord};
pub use recorder::Recorder;
pub use signers::{SignatureStatus, Signers};
pub use write::{Purpose, RecordDraft};
