//! Bundling, and which schemas the build accepts.
//!
//! Compiled into both the build script and `schema check`, so that the two cannot disagree.

mod bundle;
mod checker;
pub mod contracts;
mod cost;
mod explain;
mod fault_list;
pub mod folder;
mod fragments;
mod graph;
pub mod keywords;
mod labels;
pub mod lists;
mod meta;
mod piecewise;
mod references;
mod rules;
mod size;
pub mod weight;
mod wording;

pub use bundle::Bundle;
pub use checker::Checker;
pub use explain::tag_of;
pub use fault_list::RunTotal;
pub use folder::{Folder, schema_files};
pub use graph::copied_bytes;
