//! Lists what a report leaves unmet, as plain text of a limited size that quotes nothing from
//! inside a file.

use crate::check::{CriterionResult, CriterionStatus, Finding, Report};
use crate::diagnostic::text;

/// How many findings to show for each criterion. The first number with which the list fits is used.
const FINDINGS_SHOWN: [usize; 4] = [5, 3, 1, 0];

/// One finding must leave room for the others.
const MAX_SENTENCE_LENGTH: usize = 300;

/// This leaves room for the line that counts what was left out.
const LAST_LINE_BYTES: usize = 50;

/// Lists the errors of a blocked report, or else the criteria with this status, in at most `room`
/// bytes.
pub fn list(report: &Report, status: CriterionStatus, room: usize) -> String {
    let mut blocks = Vec::new();
    for shown in FINDINGS_SHOWN {
        blocks.clear();
        if !report.errors().is_empty() {
            blocks.push(text::lines(finding_lines(report.errors(), 0, shown.max(1))));
        }
        for criterion in report
            .criteria()
            .iter()
            .filter(|criterion| criterion.status() == status)
        {
            let mut lines = vec![heading(criterion, shown)];
            if shown > 0 {
                lines.extend(finding_lines(
                    criterion.findings(),
                    criterion.omitted(),
                    shown,
                ));
            }
            blocks.push(text::lines(lines));
        }
        if blocks.iter().map(|block| block.len() + 1).sum::<usize>() <= room {
            return text::lines(blocks);
        }
    }
    first_that_fit(&blocks, room)
}

/// Joins as many whole lines as fit in `room` bytes, followed by a count of the rest.
pub fn first_that_fit(lines: &[String], room: usize) -> String {
    let mut kept = Vec::new();
    let mut used = LAST_LINE_BYTES;
    for line in lines {
        used += line.len() + 1;
        if used > room {
            break;
        }
        kept.push(line.clone());
    }
    if kept.len() < lines.len() {
        kept.push(format!("({} more not shown)", lines.len() - kept.len()));
    }
    text::lines(kept)
}

/// Returns a criterion's first line. If no findings will follow, it has their first code in place
/// of the description.
fn heading(criterion: &CriterionResult, shown: usize) -> String {
    let heading = format!("{}: {}", criterion.id(), criterion.summary());
    match (criterion.findings().first(), criterion.description()) {
        (Some(first), _) if shown == 0 => format!("{heading} [{}]", first.code()),
        (_, Some(description)) => format!("{heading} ({})", text::one_line(description, 200)),
        _ => heading,
    }
}

/// Formats findings. If several in a row have the same help, it is printed once.
fn finding_lines(findings: &[Finding], omitted: usize, shown: usize) -> Vec<String> {
    let mut lines = Vec::new();
    let first = &findings[..shown.min(findings.len())];
    for group in first.chunk_by(|one, next| one.redacted().help == next.redacted().help) {
        lines.extend(group.iter().map(finding_line));
        // A long help is left out and not cut, because it may end in a command, which would then be
        // another one.
        let help = group.first().map(|finding| finding.redacted().help);
        if let Some(help) = help.filter(|help| help.len() <= MAX_SENTENCE_LENGTH) {
            lines.push(format!("  help: {}", text::escape(help)));
        }
    }
    // Without the text that they quote, several faults on one line look the same.
    lines.dedup();
    let more = findings.len() - first.len() + omitted;
    if more > 0 {
        lines.push(format!("- and {more} more"));
    }
    lines
}

fn finding_line(finding: &Finding) -> String {
    let place = match (finding.path(), finding.line()) {
        (Some(path), Some(line)) => format!("{}, line {line}: ", text::quote_for_model(path)),
        (Some(path), None) => format!("{}: ", text::quote_for_model(path)),
        (None, _) => String::new(),
    };
    format!(
        "- {place}{} [{}]",
        text::clip(finding.redacted().message, MAX_SENTENCE_LENGTH),
        finding.code()
    )
}
