//! Bundles a schema of any draft as one draft 2020-12 document, and decides which schemas the build
//! accepts.
//!
//! It is compiled into both the build script and `schema check`, so that the two cannot disagree.

pub mod annotations;
mod bundle;
mod bundler;
mod catalog;
pub mod contracts;
mod definitions;
pub mod draft;
mod dynamic;
mod file;
pub mod folder;
pub mod lists;
mod lower;
mod meta;
mod original;
mod references;
mod rules;
mod size;
mod undefined;
pub mod weight;

pub use bundle::Bundle;
pub use bundler::{SchemaOptions, reference_to};
pub use catalog::Catalog;
pub use draft::Draft;
pub use folder::{SchemaFolder, schema_files};
pub use lower::Reason;
pub use original::Original;
