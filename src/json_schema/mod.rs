//! JSON Schema itself: its keywords, and how a schema is loaded, linted and run.

pub mod keywords;
pub mod lint;
pub mod load;
pub mod pattern;
pub mod validate;
