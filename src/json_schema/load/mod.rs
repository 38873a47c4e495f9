//! Bundles a schema of any draft, with all that it refers to, as one draft 2020-12 document.

mod bundle;
mod bundler;
mod catalog;
mod definitions;
mod draft;
mod dynamic;
mod file;
pub mod limits;
mod lower;
mod meta;
mod references;
mod size;
mod undefined;
pub mod weight;

pub use bundle::Bundle;
pub use bundler::{SchemaOptions, reference_to};
pub use catalog::Catalog;
pub use draft::Draft;
#[cfg(test)]
pub use draft::written_subschemas;
pub use lower::Reason;
