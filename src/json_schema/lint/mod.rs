//! Decides which schemas the build accepts.
//!
//! It is compiled into both the build script and `schema check`, so that the two cannot disagree.

pub mod annotations;
pub mod contracts;
mod defaults;
pub mod directory;
pub mod lists;
mod rules;

pub use directory::{SchemaDirectory, schema_files};
