//! Compares two versions of a JSON Schema, and says whether the change breaks anyone.
//!
//! A change is *backward* compatible if the new schema accepts every document that the old one
//! does. *Forward* is the reverse. Each verdict is either proved, or shown to be false by a
//! *witness*: a document that one schema accepts and the other refuses.
//!
//! ```
//! use handoff_verify::schema::{Compatibility, Diff};
//!
//! let old = br#"{"properties": {"name": {"type": "string", "maxLength": 9}}}"#;
//! let new = br#"{"properties": {"name": {"type": "string", "maxLength": 5}}}"#;
//! let report = Diff::new().compare(old, new)?;
//! assert_eq!(report.forward().verdict(), Compatibility::Compatible);
//! assert_eq!(report.backward().verdict(), Compatibility::Breaking);
//!
//! let change = &report.backward().changes()[0];
//! assert_eq!(change.pointer(), "/properties/name/maxLength");
//! assert_eq!(change.witness(), Some(&serde_json::json!({"name": "aaaaaa"})));
//! # Ok::<(), handoff_verify::Error>(())
//! ```

pub(crate) mod check;
pub(crate) mod diff;
mod examples;
mod logic;

pub use diff::{Compatibility, Diff, DiffReport, Direction, SchemaChange};
