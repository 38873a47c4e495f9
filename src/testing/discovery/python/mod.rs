//! A run for each Python project.

mod launcher;
mod options;
mod projects;

pub use projects::plan;
