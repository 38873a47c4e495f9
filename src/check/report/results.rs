//! The words for what a run's results show.

use super::finding::Finding;
use super::test_change::REVIEW_HELP;
use crate::diagnostic::text;
use crate::testing::results::ResultsFault;
use crate::testing::roster::{Remark, RemarkKind};
use crate::wire::common::CheckCode;
use crate::wire::task_2::{ResultsFormat, Run};

pub fn code_of(remark: &Remark<'_>) -> CheckCode {
    match remark.kind {
        RemarkKind::Failed if remark.name.is_empty() => CheckCode::RunFailed,
        RemarkKind::Failed => CheckCode::TestsFailed,
        RemarkKind::StillFailing => CheckCode::TestStillFailing,
        RemarkKind::Skipped
        | RemarkKind::Unreached
        | RemarkKind::Rewritten
        | RemarkKind::Absent
        | RemarkKind::PartlySkipped
        | RemarkKind::LostFailingCase
        | RemarkKind::RanLess { .. } => CheckCode::TestNotRun,
    }
}

/// `line` is the command that makes the run.
pub fn finding(remark: &Remark<'_>, line: &str) -> Finding {
    let code = code_of(remark);
    let predicate = match remark.kind {
        RemarkKind::Failed if remark.name.is_empty() => {
            "failed outside its tests, as after a build error or a crash".into()
        }
        RemarkKind::Failed => "failed".into(),
        RemarkKind::StillFailing => "failed, as it did before the work".into(),
        RemarkKind::Skipped => "was skipped".into(),
        RemarkKind::Absent => "did not run".into(),
        RemarkKind::Unreached => "is new, and no run of the task reaches it".into(),
        RemarkKind::Rewritten => {
            "failed before the work, and may not have run as it was: an example in its file changed"
                .into()
        }
        RemarkKind::PartlySkipped => "had some of its cases skipped".into(),
        RemarkKind::LostFailingCase => "did not run a case that failed before the work".into(),
        RemarkKind::RanLess { now, before } => {
            format!(
                "ran {}, and {before} before the work",
                text::count(now, "case")
            )
        }
    };
    let message = |quote: fn(&str) -> String| match (remark.name, remark.suite) {
        ("", "") => format!("the run {predicate}"),
        ("", suite) => format!("{} {predicate}", quote(suite)),
        (name, suite) if suite.is_empty() || remark.place.is_some() => {
            format!("{} {predicate}", quote(name))
        }
        (name, suite) => format!("{} of {} {predicate}", quote(name), quote(suite)),
    };
    let help = match remark.kind {
        RemarkKind::Unreached => {
            "put it where a run finds it; if it belongs here, whoever set the task must review it"
                .into()
        }
        RemarkKind::Rewritten => REVIEW_HELP.into(),
        RemarkKind::StillFailing => {
            "if fixing it is not part of the work, say so; whoever set the task must review it"
                .into()
        }
        RemarkKind::Failed => format!("fix the cause, then run it again: {line}"),
        _ => format!(
            "whoever set the task must review this, unless you take away what keeps it from \
             running, and run it again: {line}"
        ),
    };
    let finding = Finding::new(code, message(text::quoted), help)
        .with_safe_message(message(text::quote_for_model));
    match remark.place {
        Some(place) => finding.about(place.path).on_line(place.line),
        None => finding,
    }
}

/// Says why results cannot be used. Without a fault, they have no test that ran.
pub fn why_unusable(run: &Run, fault: Option<ResultsFault>) -> String {
    let results = match run.results_path() {
        Some(path) => format!("the results in {}", text::quoted(path)),
        None => "the results in its output".into(),
    };
    let is_of_cargo = run.results_format() == Some(ResultsFormat::Libtest);
    let predicate = match fault {
        None => "have no test that ran",
        Some(ResultsFault::Missing) => "were not written",
        Some(ResultsFault::Unwritten) => "are left from an earlier run",
        Some(ResultsFault::Unreadable) => "cannot be read as a regular file",
        Some(ResultsFault::Malformed) => "are not in the task's `format`",
        Some(ResultsFault::CutShort) => "were cut short",
        Some(ResultsFault::Miscounted) if is_of_cargo => {
            "do not agree with the runner's own count, as when Cargo is told to be quiet"
        }
        Some(ResultsFault::Miscounted) => "do not agree with the runner's own count",
        Some(ResultsFault::TooLarge) => "are past a limit",
    };
    format!("{results} {predicate}")
}
