//! Writes tasks and receipts for files that exist. Each is checked as `verify` would before it is
//! returned. A problem without a file is about the document that is being drafted.

mod drafted;
mod files;
mod ids;
mod receipt;
mod recorded;
mod refresh;
mod task;

pub use drafted::Drafted;
pub use files::ArtifactRoot;
pub use receipt::{ReceiptDraft, receipt};
pub use refresh::refresh;
pub use task::{Equality, TaskDraft, task};
