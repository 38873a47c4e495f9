//! Recognises what kind of document a file is, and lists its faults. Nothing but the document
//! itself is read.

mod examples;
mod file;
mod kind;
mod report;
mod result;
pub mod schema_directory;
mod user_schema;

pub use file::{file, max_bytes};
pub use report::Validation;
pub use result::{FileResult, Validity};
pub use user_schema::UserSchema;
