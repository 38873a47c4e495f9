//! A table, or the changes between two schemas, as a job summary.

use super::review::{Line, Section};
use super::table::findings;
use super::{Changes, Review, Table, text};

/// GitHub drops the whole summary of a step that is larger than 1 MiB. This leaves room for others.
const MAX_PAGE_BYTES: usize = 1_000_000;

const CUT_SHORT: &str = "\nThe rest does not fit in a job summary.\n";

impl Table {
    pub fn markdown(&self) -> String {
        let mut page = format!("## {}\n", inline(&self.verdict));
        if !self.rows.is_empty() {
            page += "\n| Result | Criterion | Summary |\n|---|---|---|\n";
        }
        for row in &self.rows {
            page += &format!(
                "| {} | {} | {} |\n",
                row.mark.word(),
                inline(&row.name),
                inline(&row.summary)
            );
        }
        for row in self.rows.iter().filter(|row| !row.findings.is_empty()) {
            page += &format!("\n### {}\n", inline(&row.name));
            page += &match &row.review {
                Some(review) => review.markdown(),
                None => block(&findings(&row.findings, row.omitted, false)),
            };
        }
        if !self.errors.is_empty() {
            page += &block(&findings(&self.errors, 0, false));
        }
        fitted(page)
    }
}

impl Review {
    /// Each file is one block that GitHub colours as a diff.
    fn markdown(&self) -> String {
        let mut page = String::new();
        for Section { file, lines } in self.sections() {
            let lines = lines.iter().map(|line| match line {
                Line::Prose(prose) => format!("# {prose}\n"),
                Line::Differing(_, line) => format!("{line}\n"),
            });
            let lines = without_markup(&String::from_iter(lines), "[]|");
            page += &format!(
                "\n<code>{}</code>\n\n<pre lang=\"diff\">\n{lines}</pre>\n",
                inline(&file)
            );
        }
        page + &block(&(text::lines(self.closing_lines()) + "\n"))
    }
}

impl Changes {
    pub fn markdown(&self) -> String {
        let mut page = format!(
            "## {}\n\n{}",
            self.count,
            text::indent("- ", &self.verdict_lines())
        );
        for (heading, listed) in [("Findings", &self.findings), ("Notes", &self.notes)] {
            if !listed.is_empty() {
                page += &format!("\n### {heading}\n{}", block(&findings(listed, 0, false)));
            }
        }
        fitted(page)
    }
}

/// Cuts a page that is too large after a whole line.
fn fitted(mut page: String) -> String {
    if page.len() <= MAX_PAGE_BYTES {
        return page;
    }
    page.truncate(page.floor_char_boundary(MAX_PAGE_BYTES));
    page.truncate(page.rfind('\n').map_or(0, |end| end + 1));
    // The text in a block is escaped, so these are our own tags.
    if page.rfind("<pre") > page.rfind("</pre>") {
        page += "</pre>\n";
    }
    page + CUT_SHORT
}

/// Nothing inside `<pre>` becomes a link or a mention, which a backslash could not prevent.
fn block(lines: &str) -> String {
    format!("\n<pre>\n{}</pre>\n", without_markup(lines, "[]|"))
}

fn inline(text: &str) -> String {
    without_markup(&text::escape(text), "[]|`*\\~$").replace('_', "\\_")
}

/// Escapes what HTML would read, and the characters in `others`.
fn without_markup(text: &str, others: &str) -> String {
    let mut plain = String::new();
    for character in text.chars() {
        match character {
            '&' => plain += "&amp;",
            '<' => plain += "&lt;",
            '>' => plain += "&gt;",
            _ if others.contains(character) => plain += &format!("&#{};", u32::from(character)),
            _ => plain.push(character),
        }
    }
    plain
}
