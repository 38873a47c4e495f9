//! Bundling a schema of any draft as draft 2020-12, and which schemas the build accepts.
//!
//! Compiled into both the build script and `schema check`, so that the two cannot disagree.

mod bundle;
mod bundler;
mod catalog;
mod checker;
pub mod contracts;
mod cost;
mod definitions;
pub mod draft;
mod dynamic;
mod explain;
mod fault_list;
mod file;
pub mod folder;
mod fragments;
mod graph;
pub mod keywords;
mod labels;
pub mod lists;
mod lower;
mod meta;
mod original;
mod piecewise;
mod references;
mod rules;
mod size;
mod undefined;
pub mod weight;
mod wording;

pub use bundle::Bundle;
pub use bundler::{Options, reference_to};
pub use catalog::Catalog;
pub use checker::Checker;
pub use draft::Draft;
pub use explain::tag_of;
pub use fault_list::{FaultList, RunTotal};
pub use folder::{Folder, schema_files};
pub use graph::copied_bytes;
pub use lower::Reason;
pub use original::Original;
