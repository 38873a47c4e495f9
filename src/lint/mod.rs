//! Bundling, and which schemas the build accepts.
//!
//! Compiled into both the build script and `schema check`, so that the two cannot disagree.

mod bundle;
mod checker;
pub mod contracts;
mod explain;
pub mod folder;
pub mod keywords;
mod labels;
pub mod lists;
mod references;
mod rules;

pub use bundle::Bundle;
pub use checker::Checker;
pub use explain::tag_of;
pub use folder::{Folder, schema_files};
