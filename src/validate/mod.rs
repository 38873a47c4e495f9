//! Recognises what kind of document a file is, and lists its faults. Nothing is read but the
//! document and its schema.

mod examples;
mod file;
mod format;
mod kind;
mod named_schemas;
mod report;
mod result;
pub mod schema_directory;
mod user_schema;

pub use file::{file, max_bytes};
pub use named_schemas::NamedSchemas;
pub use report::Validation;
pub use result::{FileResult, Validity};
pub use user_schema::UserSchema;
