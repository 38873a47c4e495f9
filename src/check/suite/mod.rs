//! Gives the comparison of tests the two versions of the tree, for each `suite` criterion and
//! each run with `results`.

mod reader;
mod selection;

pub use reader::{Past, compare, paths_to_copy, with_versions};
pub use selection::{neighbours_of, subject_of};
