//! A run in full, for people: with the positions and the values that the report must not hold.

use super::judgement::Conclusion;
use super::rules::{description_of, id_of};
use super::{DeliveryFailure, Report, Run};
use crate::json::{Fault, Label, Outline, Problem, Syntax};
use crate::render::{Diagnostic, Level, Mark, Row, Table};

/// Findings shown under one row, or for a task that is not valid.
const MAX_FINDINGS: usize = 100;

impl Run {
    /// A row for each artifact and criterion. `name` is what the task, `bytes`, is called.
    pub fn explain(&self, name: &str, bytes: &[u8], report: &Report) -> Table {
        let outline = self.task().and_then(|_| Outline::new(bytes, Syntax::Json));
        let mut evidence = PositionFinder { run: self, last: None };
        let mut rows = Vec::new();
        let mut add = |mark, what: String, summary: &str, at: String, findings: &[DeliveryFailure]| {
            let position = outline.as_ref().map(|outline| format!(":{}", outline.position(&at)));
            let shown = findings.iter().take(MAX_FINDINGS);
            rows.push(Row {
                mark,
                name: format!("{what} at {name}{}", position.unwrap_or_default()),
                summary: summary.into(),
                findings: shown.map(|finding| evidence.diagnostic(finding)).collect(),
                omitted: findings.len().saturating_sub(MAX_FINDINGS),
            });
        };
        for (index, (entry, checked)) in self.artifacts().enumerate() {
            let (mark, findings) = match checked.failure() {
                Some(finding) => (Mark::Failed, std::slice::from_ref(finding)),
                None => (Mark::Passed, &[][..]),
            };
            add(
                mark,
                format!("artifact {} ({})", entry.id, entry.path),
                "",
                format!("/artifacts/{index}"),
                findings,
            );
        }
        for (index, (criterion, judgement)) in self.criteria().enumerate() {
            let mark = match judgement.ending() {
                Conclusion::Passed => Mark::Passed,
                Conclusion::Failed => Mark::Failed,
                Conclusion::Unverified => Mark::Review,
            };
            add(
                mark,
                format!("criterion {}", id_of(criterion)),
                description_of(criterion),
                format!("/criteria/{index}"),
                judgement.findings(),
            );
        }
        let mut errors = Vec::new();
        for stop in self.stops().iter().take(MAX_FINDINGS) {
            errors.push(diagnostic(if stop.fault.position.is_some() { name } else { "" }, stop));
        }
        let verdict = format!("{:?}: {}", report.status(), report.stop_reason()).to_lowercase();
        Table { rows, errors, verdict }
    }
}

/// Finds positions in the delivered files, and keeps the outline of the last one.
struct PositionFinder<'a> {
    run: &'a Run,
    last: Option<(String, Option<Outline>)>,
}

impl PositionFinder<'_> {
    fn diagnostic(&mut self, finding: &DeliveryFailure) -> Diagnostic {
        let Some(file) = &finding.file else { return diagnostic("", finding) };
        let mut finding = finding.clone();
        if finding.fault.position.is_none() {
            let pointer = finding.fault.full_pointer();
            finding.fault.position = self.outline(file).map(|outline| outline.position(&pointer));
        }
        diagnostic(file, &finding)
    }

    fn outline(&mut self, file: &str) -> Option<&Outline> {
        if self.last.as_ref().is_none_or(|(last, _)| last != file) {
            self.last = None;
            let (entry, checked) = self.run.artifacts().find(|(entry, _)| *entry.path == file)?;
            self.last = Some((file.into(), Outline::new(checked.verified(entry)?.bytes()?, Syntax::Json)));
        }
        self.last.as_ref()?.1.as_ref()
    }
}

fn diagnostic(file: &str, finding: &DeliveryFailure) -> Diagnostic {
    let fault = Fault { found: None, ..Fault::clone(&finding.fault) }.code(Label::None);
    let mut diagnostic = Diagnostic::new(Level::Error, &Problem::new(file, fault));
    diagnostic.code = Some(finding.code().to_string());
    for (label, value) in [("expected:", &finding.expected), ("actual:  ", &finding.fault.found)] {
        if let Some(value) = value {
            diagnostic.notes.push(format!("{label} {value}"));
        }
    }
    diagnostic
}
