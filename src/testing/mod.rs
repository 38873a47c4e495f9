//! What a test is, and how two versions of a project's tests differ.
//!
//! A [`Layout`] says which files are tests, which support them and which steer their runner.
//! [`compare`] then lists every change to those, other than growth. It never judges whether a change
//! is weaker.

mod change;
mod comparison;
mod data;
mod excerpt;
mod files;
mod globs;
mod layout;
pub mod limits;
pub mod runners;
mod settings;
mod snapshots;
mod steering;
mod syntax;
mod words;

pub use change::{Change, ChangeKind, Changes, DiffLine, Subject, Unreadable};
pub use comparison::compare;
pub use files::{Content, Files, Side, Versions};
pub use layout::{Choices, Layout, Part};

#[cfg(any(test, fuzzing))]
pub mod in_memory;
#[cfg(test)]
mod tests;
