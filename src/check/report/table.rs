//! Converts a report into the rows that the renderer prints.

use std::path::Path;

use super::finding::Finding;
use super::verdict::{CriterionResult, CriterionStatus, Report, Status};
use crate::diagnostic::{Allowance, Diagnostic, Edit, Level, Mark, Review, Row, Sign, Table, text};
use crate::testing::DiffLine;

impl Report {
    /// `root` is put before the paths of the tree's entries.
    pub(crate) fn table(&self, root: &Path) -> Table {
        let rows = self
            .criteria()
            .iter()
            .map(|criterion| criterion.row(root, Allowance::REPORT))
            .collect();
        let errors = self
            .errors()
            .iter()
            .map(|finding| diagnostic(Level::Error, finding, root))
            .collect();
        Table {
            rows,
            errors,
            verdict: self.verdict(),
        }
    }

    fn verdict(&self) -> String {
        let all = self.criteria().len();
        let of_all = |status| {
            let count = self
                .criteria()
                .iter()
                .filter(|criterion| criterion.status() == status)
                .count();
            format!(
                "{count} of {all} {}",
                if all == 1 { "criterion" } else { "criteria" }
            )
        };
        match self.status() {
            Status::Completed => format!("completed: {} passed", of_all(CriterionStatus::Passed)),
            Status::Failed => format!("failed: {} not met", of_all(CriterionStatus::Failed)),
            Status::Pending => {
                format!(
                    "pending: {} waiting for somebody else",
                    of_all(CriterionStatus::Pending)
                )
            }
            Status::Blocked => "blocked: the work could not be checked".into(),
        }
    }
}

impl CriterionResult {
    pub(crate) fn row(&self, root: &Path, allowance: Allowance) -> Row {
        let needs_review = !self.test_changes().is_empty()
            || self
                .findings()
                .iter()
                .any(|finding| finding.code().awaits_review());
        let (mark, level) = match self.status() {
            CriterionStatus::Passed => (Mark::Passed, Level::Notice),
            CriterionStatus::Failed => (Mark::Failed, Level::Error),
            CriterionStatus::Pending if needs_review => (Mark::Review, Level::Warning),
            CriterionStatus::Pending => (Mark::Review, Level::Notice),
        };
        let mut summary = self.summary().to_owned();
        if mark != Mark::Passed
            && let Some(description) = self.description()
        {
            summary += &format!(" ({})", text::one_line(description, 200));
        }
        let findings = self
            .findings()
            .iter()
            .map(|finding| diagnostic(level, finding, root))
            .collect();
        Row {
            mark,
            name: self.id().into(),
            summary,
            findings,
            omitted: self.omitted(),
            review: self.test_changes().first().map(|first| Review {
                edits: self.test_changes().iter().filter_map(edit).collect(),
                help: first.help().into(),
                allowance,
            }),
        }
    }
}

fn edit(finding: &Finding) -> Option<Edit> {
    let change = finding.change()?;
    let signed = |line: &DiffLine| match line {
        DiffLine::Removed(text) => (Sign::Removed, text.clone()),
        DiffLine::Added(text) => (Sign::Added, text.clone()),
    };
    Some(Edit {
        file: finding.path()?.into(),
        line: finding.line(),
        name: change.name().map(Into::into),
        predicate: change.predicate.clone(),
        code: finding.code().to_string(),
        omitted_lines: change.omitted_lines,
        lines: change.lines().iter().map(signed).collect(),
    })
}

fn diagnostic(level: Level, finding: &Finding, root: &Path) -> Diagnostic {
    let file = match finding.path() {
        Some(path) if !finding.is_outside_tree() => root.join(path).to_string_lossy().into_owned(),
        path => path.unwrap_or_default().to_owned(),
    };
    let lines = edit(finding)
        .into_iter()
        .flat_map(|edit| edit.shown_lines(Allowance::REPORT.of_one_edit));
    Diagnostic {
        level,
        file,
        line: finding.line(),
        column: finding.column(),
        pointer: String::new(),
        code: Some(finding.code().to_string()),
        rule: None,
        message: finding.message().into(),
        hint: Some(finding.help().into()),
        notes: lines.map(|(_, line)| line).collect(),
    }
}
