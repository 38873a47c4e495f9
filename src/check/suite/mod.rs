//! Gives the comparison of tests the two versions of the tree, for each `suite` criterion.

mod reader;
mod selection;

pub use reader::{Past, compare, paths_to_copy};
