//! Checks that each pattern of a task can match, and that together they fit in memory.

use serde_json::json;

use crate::check::limits::{MAX_PATTERN_BYTES, MAX_PATTERN_NAMES};
use crate::diagnostic::{Fault, pointer};
use crate::glob::{PatternError, Rule, choices};
use crate::wire::Document;
use crate::wire::task_2::Task2;

/// Adds up the patterns that it has seen, with their choices expanded.
#[derive(Default)]
pub struct PatternChecker {
    names: usize,
    bytes: usize,
}

impl PatternChecker {
    /// Returns the faults of the list at a pointer. Past a limit, nothing more is looked at.
    pub fn faults(&mut self, at: &str, lines: &[&str]) -> Vec<Fault> {
        let mut faults = Vec::new();
        for (index, line) in lines.iter().enumerate() {
            if self.is_past_limit() {
                break;
            }
            let fault = |message, hint| Fault::new(pointer::child(at, index), message).hint(hint);
            if let Err(why) = self.check(line) {
                let hint = "correct it, or put `\\` before a character that stands for itself";
                faults.push(fault(format!("is a malformed pattern: {why}"), hint));
            } else if self.is_past_limit() {
                let message = format!(
                    "takes the task's patterns, with their choices expanded, past the limit of \
                     {MAX_PATTERN_NAMES} segments or {MAX_PATTERN_BYTES} bytes"
                );
                faults.push(fault(message, "use fewer or simpler patterns"));
            }
        }
        faults
    }

    fn is_past_limit(&self) -> bool {
        self.names > MAX_PATTERN_NAMES || self.bytes > MAX_PATTERN_BYTES
    }

    fn check(&mut self, line: &str) -> Result<(), PatternError> {
        let patterns = choices::expand(line)?;
        for pattern in &patterns {
            self.names += pattern.trim_matches('/').split('/').count();
            self.bytes += pattern.len();
        }
        if self.is_past_limit() {
            return Ok(());
        }
        for pattern in patterns {
            // The schema has seen the line, but not its choices.
            if pattern != line && !is_valid_line(&pattern) {
                return Err(PatternError::ChoiceNeverMatches { pattern });
            }
            Rule::strict(&pattern)?;
        }
        Ok(())
    }
}

/// Whether the task's schema accepts the line in `ignore`.
fn is_valid_line(line: &str) -> bool {
    let criterion = json!({ "id": "c", "type": "changes", "allow": [] });
    let task =
        json!({ "schemaVersion": 2, "taskId": "t", "criteria": [criterion], "ignore": [line] });
    Task2::schema().faults(&task).is_empty()
}
