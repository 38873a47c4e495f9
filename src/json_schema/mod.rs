//! JSON Schema itself: its keywords, and how a schema is loaded, linted and run.

mod go_pattern;
pub mod keywords;
pub mod lint;
pub mod load;
pub mod pattern;
pub mod validate;
