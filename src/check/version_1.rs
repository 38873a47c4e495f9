//! A version 1 task's verification, in the form of this report.

use super::finding::{Blocked, Code, Finding};
use super::judgement::Findings;
use super::report::{CriterionResult, CriterionStatus, CriterionType};
use crate::delivery::{self, Conclusion, Run};
use crate::json::{Fault, text};
use crate::render::sentence;
use crate::wire::task::Criterion;

/// `task_name` is what the task's file is called.
pub fn results(run: &Run, task_name: &str) -> Result<Vec<CriterionResult>, Blocked> {
    if let Some(block) = run.block() {
        let stops = if run.stops().is_empty() { std::slice::from_ref(block) } else { run.stops() };
        return Err(Blocked(stops.iter().map(|stop| finding(stop, task_name)).collect()));
    }
    let listed = |found: &[delivery::DeliveryFailure]| {
        let mut findings = Findings::default();
        for one in found {
            findings.add(finding(one, task_name));
        }
        findings
    };
    let mut results = Vec::new();
    for (entry, checked) in run.artifacts() {
        if let Some(failure) = checked.failure() {
            let (kind, findings) = (CriterionType::Artifact, listed(std::slice::from_ref(failure)));
            let summary = "not as the manifest says".into();
            results.push(CriterionResult::of_version_1(
                &entry.id,
                kind,
                CriterionStatus::Failed,
                summary,
                findings,
            ));
        }
    }
    for (criterion, judgement) in run.criteria() {
        let (kind, description) = match criterion {
            Criterion::ArtifactIntegrity(criterion) => {
                (CriterionType::ArtifactIntegrity, &criterion.description)
            }
            Criterion::JsonEquals(criterion) => (CriterionType::JsonEquals, &criterion.description),
            Criterion::ToolReceipt(criterion) => (CriterionType::ToolReceipt, &criterion.description),
            Criterion::ExternalReview(criterion) => (CriterionType::ExternalReview, &criterion.description),
        };
        let status = match judgement.ending() {
            Conclusion::Passed => CriterionStatus::Passed,
            Conclusion::Failed => CriterionStatus::Failed,
            Conclusion::Unverified => CriterionStatus::Pending,
        };
        let (id, findings) = (delivery::id_of(criterion), listed(judgement.findings()));
        results.push(CriterionResult::of_version_1(id, kind, status, text::brief(description), findings));
    }
    Ok(results)
}

pub fn finding(found: &delivery::DeliveryFailure, task_name: &str) -> Finding {
    let message = match (&found.expected, &found.fault.found) {
        (Some(expected), Some(actual)) => {
            let rule = sentence::full(&Fault { found: None, ..Fault::clone(&found.fault) });
            format!("{rule} (expected {expected}, found {actual})")
        }
        _ => sentence::full(&found.fault),
    };
    let help = found.fault.hint.as_deref().unwrap_or("correct it");
    let finding = Finding::new(Code::Delivery(found.code()), message, help)
        .with_safe_message(sentence::discreet(&found.fault))
        .at(found.fault.position);
    match &found.file {
        Some(path) => finding.about(path),
        None if found.fault.position.is_some() => finding.in_file(task_name),
        None => finding,
    }
}
