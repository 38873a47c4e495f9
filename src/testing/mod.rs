//! What a test is, and how two versions of a project's tests differ.
//!
//! A [`Layout`] says which files are tests, which support them and which steer their runner.
//! [`compare`] then lists every change to those, other than growth. It never judges whether a change
//! is weaker. [`results`] reads what each test did, [`roster`] compares that with the tests that the
//! tree defines, and [`discovery`] finds the commands that run them.

mod change;
mod comparison;
mod data;
pub mod discovery;
mod excerpt;
mod files;
mod globs;
mod layout;
pub mod limits;
pub mod results;
pub mod roster;
pub mod runners;
mod settings;
mod snapshots;
mod steering;
mod syntax;
mod words;

pub use change::{Change, ChangeKind, Changes, DiffLine, Subject, TestId, Unreadable};
pub use comparison::compare;
pub use files::{Content, Files, Side, Versions};
pub use layout::{Choices, Command, Layout, Part};

#[cfg(any(test, fuzzing))]
pub mod in_memory;
#[cfg(test)]
mod tests;
