//! Checks what one agent or tool hands to the next. This is the library behind the `handoff`
//! command.
//!
//! | To | Use |
//! |---|---|
//! | check work on a source tree against a task that says what counts as done | [`check`] |
//! | check delivered files against a list of their digests, and tool receipts | [`delivery`] |
//! | seal, verify or audit the files that agents send to each other | [`ecl`] |
//! | find out whether a change to a JSON Schema breaks anyone | [`schema`] |
//! | make or check SSH signatures for runs, approvals and envelopes | [`sign`] |
//!
//! The library opens no socket, and prints nothing of its own. It reads no environment variable,
//! apart from those that say where git's settings are.
//!
//! The default feature `cli` builds the command. Turn it off with `default-features = false` to
//! build without `clap`.

// Much of each module is there for commands that the library does not offer.
#![cfg_attr(not(feature = "cli"), allow(dead_code, unused_imports))]

pub mod check;
#[cfg(feature = "cli")]
mod cli;
pub mod delivery;
mod diagnostic;
mod document;
pub mod ecl;
#[cfg(fuzzing)]
#[path = "../tests/fuzz/inside.rs"]
pub mod fuzzing;
mod git;
mod glob;
#[cfg(feature = "cli")]
mod host;
mod json_schema;
mod os;
mod schema_diff;
pub mod sign;
mod testing;
#[cfg(feature = "cli")]
mod validate;
mod wire;

/// Compares two versions of a JSON Schema, and says whether the change breaks anyone.
///
/// A change is *backward* compatible if the new schema accepts every document that the old one
/// does. *Forward* is the reverse. Each verdict is either proved, or shown to be false by a
/// *witness*: a document that one schema accepts and the other refuses.
///
/// ```
/// use handoff_verify::schema::{Compatibility, Diff};
///
/// let old = br#"{"properties": {"name": {"type": "string", "maxLength": 9}}}"#;
/// let new = br#"{"properties": {"name": {"type": "string", "maxLength": 5}}}"#;
/// let report = Diff::new().compare(old, new)?;
/// assert_eq!(report.forward().verdict(), Compatibility::Compatible);
/// assert_eq!(report.backward().verdict(), Compatibility::Breaking);
///
/// let change = &report.backward().changes()[0];
/// assert_eq!(change.pointer(), "/properties/name/maxLength");
/// assert_eq!(change.witness(), Some(&serde_json::json!({"name": "aaaaaa"})));
/// # Ok::<(), handoff_verify::Error>(())
/// ```
pub mod schema {
    pub use crate::schema_diff::{Compatibility, Diff, DiffReport, Direction, SchemaChange};
}

/// The `handoff` command, for its `main`. Not part of the library's interface.
#[cfg(feature = "cli")]
#[doc(hidden)]
pub use cli::main as run_command_line;
pub use diagnostic::{Error, ErrorKind};
