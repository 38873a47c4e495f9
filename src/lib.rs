//! Checks what one agent or tool hands to the next.
//!
//! - [`check::Check`] checks work on a source tree against what a task says counts as done.
//! - [`delivery::verify`] holds files and tool receipts against a task.
//! - [`ecl::Receiver`] holds a payload against its envelope and contract.
//! - [`sign`] makes and checks the SSH signatures of runs, approvals and envelopes.

pub mod check;
mod cli;
pub mod delivery;
pub mod ecl;
mod error;
mod evidence;
mod explain;
mod fs;
#[cfg(fuzzing)]
#[path = "../tests/fuzz/inside.rs"]
pub mod fuzzing;
mod host;
mod json;
mod keywords;
mod lint;
mod patterns;
mod validate;

mod render;
pub mod schema;
pub mod sign;
mod wire;

/// The `handoff` command, for its `main`. Not part of the library's interface.
#[doc(hidden)]
pub use cli::main as run_command_line;
pub use error::Error;
