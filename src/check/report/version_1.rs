//! Converts the verification of a version 1 task into the results of a check.

use std::path::Path;

use super::Findings;
use super::finding::{Blocked, Finding, FindingCode};
use super::verdict::{CriterionResult, CriterionStatus, CriterionType};
use crate::delivery::{self, Run};
use crate::diagnostic::{Fault, sentence, text};
use crate::wire::task::Criterion;

/// `task_name` is the name of the task's file.
pub fn results(run: &Run, task_name: &Path) -> Result<Vec<CriterionResult>, Blocked> {
    if let Some(block) = run.block() {
        let stops = if run.stops().is_empty() {
            std::slice::from_ref(block)
        } else {
            run.stops()
        };
        return Err(Blocked(
            stops.iter().map(|stop| finding(stop, task_name)).collect(),
        ));
    }
    let listed = |failures: &[delivery::DeliveryFailure]| {
        Findings::from_iter(failures.iter().map(|failure| finding(failure, task_name)))
    };
    let mut results = Vec::new();
    for (entry, checked) in run.artifacts() {
        if let Some(failure) = checked.failure() {
            let kind = CriterionType::Artifact;
            let findings = listed(std::slice::from_ref(failure));
            let summary = "not as the manifest says".into();
            results.push(CriterionResult::new(
                &entry.id,
                kind,
                CriterionStatus::Failed,
                summary,
                findings,
            ));
        }
    }
    for (criterion, judgement) in run.criteria() {
        let kind = match criterion {
            Criterion::ArtifactIntegrity(_) => CriterionType::ArtifactIntegrity,
            Criterion::JsonEquals(_) => CriterionType::JsonEquals,
            Criterion::ToolReceipt(_) => CriterionType::ToolReceipt,
            Criterion::ExternalReview(_) => CriterionType::ExternalReview,
        };
        let status = match judgement.status() {
            delivery::CriterionStatus::Passed => CriterionStatus::Passed,
            delivery::CriterionStatus::Failed => CriterionStatus::Failed,
            delivery::CriterionStatus::Unverified => CriterionStatus::Pending,
        };
        let summary = text::brief(criterion.description());
        let findings = listed(judgement.failures());
        results.push(CriterionResult::new(
            criterion.id(),
            kind,
            status,
            summary,
            findings,
        ));
    }
    Ok(results)
}

pub fn finding(failure: &delivery::DeliveryFailure, task_name: &Path) -> Finding {
    let message = match (&failure.expected, &failure.fault.found) {
        (Some(expected), Some(actual)) => {
            let rule = sentence::full(&Fault {
                found: None,
                ..Fault::clone(&failure.fault)
            });
            format!("{rule} (expected {expected}, found {actual})")
        }
        _ => sentence::full(&failure.fault),
    };
    let help = failure.fault.hint.as_deref().unwrap_or("correct it");
    let finding = Finding::new(FindingCode::Delivery(failure.code()), message, help)
        .with_safe_message(sentence::redacted(&failure.fault))
        .at(failure.fault.position);
    match &failure.file {
        Some(path) => finding.about(path),
        None if failure.fault.position.is_some() => finding.in_file(task_name),
        None => finding,
    }
}
