//! The files under the root: which of them belong to the work, and what state they are in.

pub mod entries;
mod evidence;
mod root;
mod scope;

pub use evidence::{Evidence, EvidenceFile, Unusable};
pub use root::{Root, StartPlace, receipt_path};
pub use scope::{Inputs, Scope, Subtrees, is_never_in_tree};
