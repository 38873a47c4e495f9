//! Matches paths against `.gitignore` patterns.

pub mod choices;
mod matcher;
mod path_filter;

pub use matcher::{Malformed, Matcher};
pub use path_filter::PathFilter;
