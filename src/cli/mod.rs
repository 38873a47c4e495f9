//! The command line: it parses arguments, reads the environment, prints, and chooses exit codes. No
//! other module does any of these.
//!
//! Each command has a file, with its `Args` and a `run` function.

mod approve;
mod audit;
mod check;
mod check_flags;
mod completions;

mod flags;
mod format;
mod gate;
mod help;
mod hook;
mod incoming;
mod init;
mod key;
mod main;
mod progress;
mod receipt;
mod run;
mod schema;
mod schema_flags;
mod seal;
mod settings;
mod start;
mod streams;
mod task;
mod task_flags;
mod validate;
mod verify;

pub use main::main;

/// The exit status, or why the command has no verdict.
type CommandResult = Result<u8, crate::Error>;
