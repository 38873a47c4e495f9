//! Lists what a report leaves unmet, as plain text of a limited size that quotes nothing from
//! inside a file.

use std::path::Path;

use crate::check::report::shell;
use crate::check::{CriterionResult, CriterionStatus, Finding};
use crate::diagnostic::text;
use crate::host::gate::assessment::Assessment;
use crate::host::gate::trouble::first_that_fit;

/// How many findings to show for each criterion. The first number with which the list fits is used.
/// The model can ask for the rest, and the user may see nothing else.
pub const FOR_MODEL: &[usize] = &[5, 3, 1, 0];
pub const FOR_USER: &[usize] = &[50, 30, 20, 15, 10, 5, 3, 1, 0];

/// One finding must leave room for the others.
const MAX_SENTENCE_LENGTH: usize = 300;

/// Counted in bytes, so a message is under 4,000 characters however a host counts them.
pub const MAX_BYTES: usize = 3900;

/// Lists what blocked the check, or else the criteria that failed and then those that are pending,
/// in at most `room` bytes.
pub fn list(found: &Assessment, numbers: &[usize], room: usize) -> String {
    let with = |status| {
        found
            .criteria
            .iter()
            .filter(move |it| it.status() == status)
    };
    let mut blocks = Vec::new();
    for &shown in numbers {
        blocks.clear();
        if !found.errors().is_empty() {
            blocks.push(text::lines(finding_lines(found.errors(), 0, shown.max(1))));
        }
        for criterion in with(CriterionStatus::Failed).chain(with(CriterionStatus::Pending)) {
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
            break;
        }
    }
    first_that_fit(&blocks, room)
}

/// Joins parts, and cuts them by lines. So the first line, which has the verdict, always stays.
pub fn joined(parts: &[String], room: usize) -> String {
    let lines = parts.iter().flat_map(|part| part.split('\n'));
    first_that_fit(&Vec::from_iter(lines.map(str::to_owned)), room)
}

/// Says how much is unmet, as in "1 of the task's 3 criteria is not met".
pub fn headline(found: &Assessment) -> String {
    let all = found.examination.inspection.report.criteria().len();
    let is_failed = |criterion: &&CriterionResult| criterion.status() == CriterionStatus::Failed;
    match (found.criteria.iter().filter(is_failed).count(), all) {
        (_, 0) => "the work could not be checked".into(),
        (0, _) => "no criterion failed, but this waits for the user".into(),
        (_, 1) => "the task's criterion is not met".into(),
        (1, _) => format!("1 of the task's {all} criteria is not met"),
        (failed, _) => format!("{failed} of the task's {all} criteria are not met"),
    }
}

/// Formats a sentence with the lines to type under it. Returns None if there is no line.
pub fn commands(sentence: &str, lines: &[&str], room: usize) -> Option<String> {
    let lines = Vec::from_iter(lines.iter().map(|line| format!("  {line}")));
    (!lines.is_empty()).then(|| format!("{sentence}\n{}", first_that_fit(&lines, room)))
}

/// Codex gives its agent a login shell, whose PATH may not be the hook's.
pub fn where_program_is(program: Option<&Path>) -> Option<String> {
    let line = shell::line([&*program?.to_string_lossy()]);
    commands(
        "If your shell cannot find `handoff`, use:",
        &[&line],
        MAX_SENTENCE_LENGTH,
    )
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

pub fn finding_line(finding: &Finding) -> String {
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
