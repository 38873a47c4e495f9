//! Describes a run for people, with the positions and values that the report must leave out.

use super::judgement::CriterionStatus;
use super::{DeliveryFailure, Report, Run};
use crate::diagnostic::{
    Diagnostic, Fault, Label, Level, Mark, Problem, Row, Table, pointer, text,
};
use crate::document::{Outline, Syntax};
use crate::wire::task::at;

/// People are shown this many findings under one row, or for a task that is not valid.
const MAX_FINDINGS: usize = 100;

impl Run {
    /// Returns a row for each artifact and criterion. `name` and `bytes` are those of the task's
    /// file.
    pub fn explain(&self, name: &str, bytes: &[u8], report: &Report) -> Table {
        let outline = self.task().and_then(|_| Outline::new(bytes, Syntax::Json));
        let mut rows = Vec::new();
        let mut add =
            |mark, what: String, summary: &str, at: String, failures: &[DeliveryFailure]| {
                let position = outline
                    .as_ref()
                    .map(|outline| format!(":{}", outline.position(&at)));
                rows.push(Row {
                    review: None,
                    mark,
                    name: format!("{what} at {name}{}", position.unwrap_or_default()),
                    summary: summary.into(),
                    findings: self.findings(failures),
                    omitted: failures.len().saturating_sub(MAX_FINDINGS),
                });
            };
        for (index, (entry, checked)) in self.artifacts().enumerate() {
            let (mark, failures) = match checked.failure() {
                Some(failure) => (Mark::Failed, std::slice::from_ref(failure)),
                None => (Mark::Passed, &[][..]),
            };
            add(
                mark,
                format!("artifact {} ({})", entry.id, entry.path),
                "",
                pointer::child(at::ARTIFACTS, index),
                failures,
            );
        }
        for (index, (criterion, judgement)) in self.criteria().enumerate() {
            let mark = match judgement.status() {
                CriterionStatus::Passed => Mark::Passed,
                CriterionStatus::Failed => Mark::Failed,
                CriterionStatus::Unverified => Mark::Review,
            };
            add(
                mark,
                format!("criterion {}", criterion.id()),
                criterion.description(),
                pointer::child(at::CRITERIA, index),
                judgement.failures(),
            );
        }
        let mut errors = Vec::new();
        for stop in self.stops().iter().take(MAX_FINDINGS) {
            errors.push(diagnostic(stop.fault.position.map(|_| name), stop));
        }
        let verdict = format!("{}: {}", text::name(report.status()), report.stop_code());
        Table {
            rows,
            errors,
            verdict,
        }
    }

    /// Shows the first failures of one row, which are all in one file, with their positions in it.
    fn findings(&self, failures: &[DeliveryFailure]) -> Vec<Diagnostic> {
        let mut shown = Vec::from_iter(failures.iter().take(MAX_FINDINGS).cloned());
        let file = failures.first().and_then(|failure| failure.file.as_deref());
        let mut artifacts = self.artifacts();
        if let Some((entry, checked)) =
            artifacts.find(|(entry, _)| Some(entry.path.as_str()) == file)
            && let Some(bytes) = checked.verified(entry).and_then(|file| file.bytes())
        {
            let faults = shown.iter_mut().map(|failure| &mut *failure.fault);
            Outline::locate(bytes, Syntax::Json, faults);
        }
        let convert = |failure| diagnostic(file, failure);
        shown.iter().map(convert).collect()
    }
}

fn diagnostic(file: Option<&str>, failure: &DeliveryFailure) -> Diagnostic {
    let fault = Fault {
        found: None,
        ..Fault::clone(&failure.fault)
    }
    .code(Label::None);
    let mut diagnostic = Diagnostic::new(Level::Error, &Problem::in_draft(fault));
    diagnostic.file.extend(file);
    diagnostic.code = Some(failure.code().to_string());
    for (label, value) in [
        ("expected:", &failure.expected),
        ("actual:  ", &failure.fault.found),
    ] {
        if let Some(value) = value {
            diagnostic.notes.push(format!("{label} {value}"));
        }
    }
    diagnostic
}
