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
//! The library prints nothing, reads no environment variable and opens no socket.
//!
//! The default feature `cli` builds the command. Turn it off with `default-features = false` to
//! build without `clap`.

// Much of each module is there for commands that the library does not offer.
#![cfg_attr(not(feature = "cli"), allow(dead_code, unused_imports))]

pub mod check;
#[cfg(feature = "cli")]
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
#[cfg(feature = "cli")]
mod host;
mod json;
mod keywords;
mod lint;
mod patterns;
mod render;
pub mod schema;
pub mod sign;
#[cfg(feature = "cli")]
mod validate;
mod wire;

/// The `handoff` command, for its `main`. Not part of the library's interface.
#[cfg(feature = "cli")]
#[doc(hidden)]
pub use cli::main as run_command_line;
pub use error::Error;
