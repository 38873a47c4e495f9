//! Describes a run for people, with the positions and values that the report must leave out.

use crate::diagnostic::{Diagnostic, Fault, Label, Level, Mark, Problem, Row, Table, pointer, text};
use crate::document::{Outline, Syntax};
use crate::wire::task::at;
use super::judgement::Conclusion;
use super::{DeliveryFailure, Report, Run};


/// Findings shown under one row, or for a task that is not valid.
const MAX_FINDINGS: usize = 100;

impl Run {
    /// Returns a row for each artifact and criterion. `name` and `bytes` are those of the task's
    /// file.
    pub fn explain(&self, name: &str, bytes: &[u8], report: &Report) -> Table {
        let outline = if self.task().is_some() {
            Outline::new(bytes, Syntax::Json)
        } else {
            None
        };
        let mut positions = PositionFinder {
            run: self,
            last: None,
        };
        let mut rows = Vec::new();
        let mut add =
            |mark, what: String, summary: &str, at: String, failures: &[DeliveryFailure]| {
                let position = outline
                    .as_ref()
                    .map(|outline| format!(":{}", outline.position(&at)));
                let shown = failures.iter().take(MAX_FINDINGS);
                rows.push(Row {
                    mark,
                    name: format!("{what} at {name}{}", position.unwrap_or_default()),
                    summary: summary.into(),
                    findings: shown.map(|failure| positions.diagnostic(failure)).collect(),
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
            let mark = match judgement.conclusion() {
                Conclusion::Passed => Mark::Passed,
                Conclusion::Failed => Mark::Failed,
                Conclusion::Unverified => Mark::Review,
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
            errors.push(diagnostic(
                if stop.fault.position.is_some() {
                    name
                } else {
                    ""
                },
                stop,
            ));
        }
        let verdict = format!("{}: {}", text::name(report.status()), report.stop_code());
        Table {
            rows,
            errors,
            verdict,
        }
    }
}

/// Finds positions in the delivered files, and keeps the outline of the last one.
struct PositionFinder<'a> {
    run: &'a Run,
    last: Option<(String, Option<Outline>)>,
}

impl PositionFinder<'_> {
    fn diagnostic(&mut self, failure: &DeliveryFailure) -> Diagnostic {
        let Some(file) = &failure.file else {
            return diagnostic("", failure);
        };
        let mut failure = failure.clone();
        if failure.fault.position.is_none() {
            let pointer = failure.fault.full_pointer();
            failure.fault.position = self.outline(file).map(|outline| outline.position(&pointer));
        }
        diagnostic(file, &failure)
    }

    fn outline(&mut self, file: &str) -> Option<&Outline> {
        if self.last.as_ref().is_none_or(|(last, _)| last != file) {
            self.last = None;
            let (entry, checked) = self
                .run
                .artifacts()
                .find(|(entry, _)| *entry.path == file)?;
            self.last = Some((
                file.into(),
                Outline::new(checked.verified(entry)?.bytes()?, Syntax::Json),
            ));
        }
        self.last.as_ref()?.1.as_ref()
    }
}

fn diagnostic(file: &str, failure: &DeliveryFailure) -> Diagnostic {
    let fault = Fault {
        found: None,
        ..Fault::clone(&failure.fault)
    }
    .code(Label::None);
    let mut diagnostic = Diagnostic::new(Level::Error, &Problem::new(file, fault));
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
