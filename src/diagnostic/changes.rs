//! Formats the changes between two schemas for people.

use super::{Diagnostic, findings};

pub struct Changes {
    /// A phrase such as `2 breaking changes`.
    pub count: String,
    pub findings: Vec<Diagnostic>,
    pub notes: Vec<Diagnostic>,
    /// A line for each direction. Like `count`, these contain no text from the schemas, and need
    /// no escaping.
    pub verdicts: Vec<String>,
}

impl Changes {
    pub fn human(&self, coloured: bool) -> String {
        let listed = findings(&self.findings, 0, coloured);
        let notes = findings(&self.notes, 0, coloured);
        format!("{}\n{listed}{notes}{}", self.count, self.verdict_lines())
    }

    pub fn verdict_lines(&self) -> String {
        self.verdicts
            .iter()
            .map(|verdict| format!("{verdict}\n"))
            .collect()
    }
}
