//! A table as a job summary.

use super::Table;
use super::table::findings;
use crate::json::text;

impl Table {
    pub fn markdown(&self) -> String {
        let mut page = format!("## {}\n", inline(&self.verdict));
        if !self.rows.is_empty() {
            page += "\n| Result | Criterion | Summary |\n|---|---|---|\n";
        }
        for row in &self.rows {
            page += &format!("| {} | {} | {} |\n", row.mark.word(), inline(&row.name), inline(&row.summary));
        }
        for row in self.rows.iter().filter(|row| !row.findings.is_empty()) {
            page += &format!("\n### {}\n", inline(&row.name));
            page += &block(&findings(&row.findings, row.omitted, false));
        }
        if !self.errors.is_empty() {
            page += &block(&findings(&self.errors, 0, false));
        }
        page
    }
}

/// Nothing inside `<pre>` becomes a link or a mention, which a backslash could not prevent.
fn block(lines: &str) -> String {
    format!("\n<pre>\n{}</pre>\n", without_markup(lines))
}

fn inline(text: &str) -> String {
    without_markup(&text::escape(text)).replace('_', "\\_")
}

fn without_markup(text: &str) -> String {
    let mut plain = String::new();
    for character in text.chars() {
        match character {
            '&' => plain += "&amp;",
            '<' => plain += "&lt;",
            '>' => plain += "&gt;",
            '[' | ']' | '|' | '`' | '*' | '\\' | '~' | '$' => {
                plain += &format!("&#{};", u32::from(character))
            }
            _ => plain.push(character),
        }
    }
    plain
}
