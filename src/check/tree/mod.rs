//! The files under the root: which of them belong to the work, and what state they are in.

mod data_file;
pub mod entries;
mod evidence;
mod evidence_file;
mod root;
mod scope;

pub use data_file::DataFile;
pub use entries::Hashed;
pub use evidence::Evidence;
pub use evidence_file::{EvidenceFile, Unusable};
pub use root::{Root, receipt_path};
pub use scope::{Inputs, STATE_DIRECTORY, Scope, Subtrees, is_never_in_tree};
