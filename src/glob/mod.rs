//! Matches paths against `.gitignore` patterns.

pub mod choices;
mod error;
mod matcher;
mod path_filter;
mod rule;
mod syntax;

pub use error::PatternError;
pub use matcher::Matcher;
pub use path_filter::PathFilter;
pub use rule::{Rule, matches_all_in};
