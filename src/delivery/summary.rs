//! The summary for people, which may show the values that the report must not.

use std::collections::HashMap;
use std::fmt::Write;

use super::criteria::Judgement;
use super::rules::id_of;
use super::{Finding, Run};
use crate::json::{Outline, Syntax, text};

/// Findings shown under one row, or for a task that is not valid.
const MOST_FINDINGS: usize = 100;

impl Run {
    /// A row for each artifact and criterion. `name` is what the task, `bytes`, is called.
    pub fn summary(&self, name: &str, bytes: &[u8]) -> String {
        let outline = self.task().and_then(|_| Outline::new(bytes, Syntax::Json));
        let mut rows = Vec::new();
        for (index, (entry, checked)) in self.artifacts().enumerate() {
            let verdict = checked.failure().map_or("ok", |_| "FAILED");
            let what = format!("artifact {} ({})", entry.id, entry.path);
            rows.push((format!("/artifacts/{index}"), verdict, what, Vec::from_iter(checked.failure())));
        }
        for (index, (criterion, judgement)) in self.criteria().enumerate() {
            let verdict = match judgement {
                Judgement::Passed => "ok",
                Judgement::Failed(..) => "FAILED",
                Judgement::Unverified(_) => "REVIEW",
            };
            let what = format!("criterion {}", id_of(criterion));
            rows.push((format!("/criteria/{index}"), verdict, what, judgement.findings().collect()));
        }
        let mut evidence = HashMap::new();
        let mut summary = String::new();
        for (at, verdict, what, findings) in rows {
            let position = outline.as_ref().map(|outline| format!(":{}", outline.position(&at)));
            let _ = writeln!(summary, "{verdict:6} {what} at {name}{}", position.unwrap_or_default());
            for finding in findings.into_iter().take(MOST_FINDINGS) {
                summary += &describe("         ", &self.place(finding, &mut evidence), finding);
            }
        }
        for finding in self.stops().iter().take(MOST_FINDINGS) {
            let place = finding.fault.position.map(|position| format!("{name}:{position}: "));
            summary += &describe("", &place.unwrap_or_default(), finding);
        }
        summary
    }

    /// `file:line:column: `, as far as that is known. `last` caches one file's outline.
    fn place<'a>(&self, finding: &'a Finding, last: &mut HashMap<&'a str, Option<Outline>>) -> String {
        let Some(file) = finding.file.as_deref() else { return String::new() };
        let position = finding.fault.position.or_else(|| {
            last.retain(|own, _| *own == file);
            let outline = last.entry(file).or_insert_with(|| {
                let (entry, checked) = self.artifacts().find(|(entry, _)| *entry.path == file)?;
                Outline::new(checked.verified(entry)?.bytes()?, Syntax::Json)
            });
            Some(outline.as_ref()?.position(&finding.fault.full_pointer()))
        });
        position.map_or_else(|| format!("{file}: "), |position| format!("{file}:{position}: "))
    }
}

fn describe(indent: &str, place: &str, Finding { code, fault, expected, .. }: &Finding) -> String {
    let pointer = Some(fault.full_pointer()).filter(|pointer| !pointer.is_empty());
    let pointer = pointer.map(|pointer| text::brief(&pointer) + ": ").unwrap_or_default();
    let mut lines = format!("{indent}{place}{pointer}{} [{code}]\n", fault.message);
    for (label, value) in [("expected:", expected), ("actual:  ", &fault.found), ("help:    ", &fault.hint)] {
        lines.extend(value.iter().map(|value| format!("{indent}  {label} {value}\n")));
    }
    lines
}
