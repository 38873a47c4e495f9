//! Recognises what kind of document a file is, and lists its faults. Nothing but the document
//! itself is read.

mod file;
mod kind;
mod report;
mod result;
mod user_schema;

pub use file::{file, max_bytes};
pub use report::Validation;
pub use result::{FileResult, Validity};
pub use user_schema::UserSchema;
