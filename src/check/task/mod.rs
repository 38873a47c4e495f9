//! Reads a task, and checks the rules that its schema cannot state.

pub mod expression;
mod pattern_rules;
pub mod patterns;
mod read;
mod rules;
pub mod schemas;

pub use read::{TASK_FILE, Task, parse_task, task_in};
pub use rules::{REPORTS_DIRECTORY, is_in_reports, task_faults};
