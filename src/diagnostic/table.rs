//! Formats a verdict with a row for each thing that was checked.

use anstyle::AnsiColor;

use super::plain::style;
use super::{Diagnostic, Review, text};

const UNDER_ROW: &str = "         ";

pub struct Table {
    pub rows: Vec<Row>,
    /// Findings that belong to no row.
    pub errors: Vec<Diagnostic>,
    pub verdict: String,
}

pub struct Row {
    pub mark: Mark,
    pub name: String,
    pub summary: String,
    pub findings: Vec<Diagnostic>,
    /// How many further findings there are.
    pub omitted: usize,
    /// If it is there, people are shown this in place of the findings.
    pub review: Option<Review>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Mark {
    Passed,
    Failed,
    Review,
}

impl Mark {
    pub(super) fn word(self) -> &'static str {
        match self {
            Self::Passed => "ok",
            Self::Failed => "FAILED",
            Self::Review => "REVIEW",
        }
    }

    fn colour(self) -> AnsiColor {
        match self {
            Self::Passed => AnsiColor::Green,
            Self::Failed => AnsiColor::Red,
            Self::Review => AnsiColor::Yellow,
        }
    }
}

impl Table {
    /// Each row with its findings under it, and the verdict last.
    pub fn human(&self, coloured: bool) -> String {
        rows(&self.rows, coloured)
            + &findings(&self.errors, 0, coloured)
            + &text::escape(&self.verdict)
            + "\n"
    }
}

pub fn rows(rows: &[Row], coloured: bool) -> String {
    let width = rows
        .iter()
        .map(|row| row.name.chars().count())
        .max()
        .unwrap_or(0);
    let mut lines = String::new();
    for row in rows {
        let style = style(row.mark.colour(), coloured);
        let cells = text::escape(&format!("{:width$}  {}", row.name, row.summary));
        lines += &format!(
            "{style}{:6}{style:#} {}\n",
            row.mark.word(),
            cells.trim_end()
        );
        let details = match &row.review {
            Some(review) => review.human(coloured),
            None => findings(&row.findings, row.omitted, coloured),
        };
        lines += &text::indent(UNDER_ROW, &details);
    }
    lines
}

/// Formats findings for people. If several in a row have the same hint, it is printed once, after
/// the last.
pub fn findings(findings: &[Diagnostic], omitted: usize, coloured: bool) -> String {
    let mut lines = String::new();
    for (index, finding) in findings.iter().enumerate() {
        let mut finding = finding.clone();
        if findings
            .get(index + 1)
            .is_some_and(|next| next.hint == finding.hint)
        {
            finding.hint = None;
        }
        lines += &finding.human(coloured);
    }
    if omitted > 0 {
        lines += &format!("and {omitted} more\n");
    }
    lines
}
