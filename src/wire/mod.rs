//! The generated code, and the one way from bytes to a [`Valid`] document or to located faults.

mod codes;
mod contracts;
mod parts;
mod pattern;
mod schema;
mod task_2_fields;
mod valid;

#[allow(dead_code, missing_docs, clippy::all, reason = "generated")]
mod types {
    include!(concat!(env!("OUT_DIR"), "/types.rs"));
}

#[allow(clippy::all, reason = "generated")]
pub mod validators {
    use super::pattern::Pattern;
    use super::{Document, Schema, types};
    include!(concat!(env!("OUT_DIR"), "/validators.rs"));
}

pub use codes::{Codes, Gates};
pub use contracts::CONTRACT_LIMITS;
pub use parts::PartialDocument;
pub use schema::Schema;
pub use types::*;
pub use valid::{Document, Valid};

/// Reads an optional field that is there, even if it is null.
fn present<'de, D: serde::Deserializer<'de>>(parser: D) -> Result<Option<serde_json::Value>, D::Error> {
    serde::Deserialize::deserialize(parser).map(Some)
}

#[cfg(test)]
mod tests;
