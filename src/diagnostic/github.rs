//! GitHub's workflow annotations.

use super::{Diagnostic, Level, text};

impl Diagnostic {
    /// Formats it as one annotation line. `file` must be relative to the workspace.
    pub fn annotation(&self) -> String {
        let command = match self.level {
            Level::Error => "error",
            Level::Warning => "warning",
            Level::Notice => "notice",
        };
        let mut properties = Vec::new();
        if !self.file.is_empty() {
            properties.push(format!("file={}", property(&self.file)));
        }
        if let Some(line) = self.line {
            properties.push(format!("line={line}"));
        }
        if let Some(column) = self.column {
            properties.push(format!("col={column}"));
        }
        if let Some(code) = &self.code {
            properties.push(format!("title={}", property(code)));
        }
        format!(
            "::{command} {}::{}\n",
            properties.join(","),
            data(&self.body())
        )
    }
}

fn data(text: &str) -> String {
    text::escape(
        &text
            .replace('%', "%25")
            .replace('\r', "%0D")
            .replace('\n', "%0A"),
    )
}

fn property(text: &str) -> String {
    data(text).replace(':', "%3A").replace(',', "%2C")
}
