//! The rules of a task that no schema can state: uniqueness by key, references and a sum.

use std::collections::{HashMap, HashSet};
use std::hash::Hash;

use serde_json::Value;

use crate::json::{Fault, Limits, Outline, Syntax, items, text};
use crate::wire::common::{Code, Id};
use crate::wire::task::{
    Artifact, ArtifactIntegrity, CODES, Criterion, ExternalReview, JsonEquals, MAX_TASK_BYTES,
    MAX_TOTAL_BYTES, Task, ToolReceipt,
};
use crate::wire::{PartialDocument, Valid};

pub const TASK_LIMITS: Limits = Limits::strict(MAX_TASK_BYTES);

/// A task that keeps every rule, or all its faults with their positions, structural ones first.
pub fn read_task(bytes: &[u8]) -> Result<Valid<Task>, Vec<Fault<Code>>> {
    let (parts, task) = PartialDocument::read::<Task>(bytes, Syntax::Json, TASK_LIMITS);
    let mut faults = match task.as_deref() {
        Some(Task { schema_version: _, task_id: _, artifacts, criteria }) => {
            let ids = Vec::from_iter(artifacts.iter().map(|artifact| Some(artifact.id.as_str())));
            check(&ids, &Vec::from_iter(artifacts.iter().map(Some)), criteria.iter().map(Some))
        }
        None => task_faults(&parts),
    };
    Outline::locate(bytes, Syntax::Json, &mut faults);
    match task {
        Some(task) if faults.is_empty() => Ok(task),
        _ => {
            let faults = parts.faults.into_iter().map(|fault| CODES.apply(fault)).chain(faults).collect();
            Err(if looks_like_version_2(bytes, &parts.value) { pointing_to_check(faults) } else { faults })
        }
    }
}

/// One with a manifest is a version 1 task with the wrong number.
pub fn is_of_version_2(task: &Value) -> bool {
    task["schemaVersion"] == 2 && task.get("artifacts").is_none()
}

/// `value` is null if the bytes are not JSON within this version's limits.
fn looks_like_version_2(bytes: &[u8], value: &Value) -> bool {
    if !value.is_null() {
        return is_of_version_2(value);
    }
    // It may be YAML, or cut off at our limit, so it is searched and not parsed.
    let text = String::from_utf8_lossy(bytes);
    text.split("schemaVersion").skip(1).any(|rest| {
        let rest = rest.trim_start_matches(['"', '\'']).trim_start().strip_prefix(':').unwrap_or_default();
        rest.trim_start()
            .strip_prefix('2')
            .is_some_and(|rest| !rest.starts_with(|next: char| next.is_ascii_digit()))
    })
}

/// The first fault gives the report its code, so that stays.
fn pointing_to_check(mut faults: Vec<Fault<Code>>) -> Vec<Fault<Code>> {
    if let Some(first) = faults.first_mut() {
        first.hint =
            Some("this is a version 2 task, which `handoff check` takes and `verify` does not".into());
    }
    faults
}

/// These rules on what has its shape in an invalid task, so that one round of mending is enough.
pub fn task_faults(parts: &PartialDocument) -> Vec<Fault<Code>> {
    let (artifacts, criteria) = (parts.items_at("/artifacts"), parts.items_at("/criteria"));
    let ids = Vec::from_iter(items(&parts.value["artifacts"]).iter().map(|artifact| artifact["id"].as_str()));
    check(&ids, &Vec::from_iter(artifacts.iter().map(Option::as_ref)), criteria.iter().map(Option::as_ref))
}

pub fn id_of(criterion: &Criterion) -> &Id {
    match criterion {
        Criterion::ArtifactIntegrity(ArtifactIntegrity { id, .. })
        | Criterion::JsonEquals(JsonEquals { id, .. })
        | Criterion::ToolReceipt(ToolReceipt { id, .. })
        | Criterion::ExternalReview(ExternalReview { id, .. }) => id,
    }
}

pub fn description_of(criterion: &Criterion) -> &str {
    match criterion {
        Criterion::ArtifactIntegrity(ArtifactIntegrity { description, .. })
        | Criterion::JsonEquals(JsonEquals { description, .. })
        | Criterion::ToolReceipt(ToolReceipt { description, .. })
        | Criterion::ExternalReview(ExternalReview { description, .. }) => description,
    }
}

/// The artifacts that a criterion names, each with its field, in the order of the report.
pub fn evidence_of(criterion: &Criterion) -> Vec<(String, &Id)> {
    match criterion {
        Criterion::ArtifactIntegrity(ArtifactIntegrity { id: _, description: _, type_: _, artifact_id })
        | Criterion::JsonEquals(JsonEquals { artifact_id, .. }) => vec![("artifactId".into(), artifact_id)],
        Criterion::ToolReceipt(own) => {
            let outputs = own.output_artifact_ids.iter().enumerate();
            let roles = [
                ("receiptArtifactId".into(), &own.receipt_artifact_id),
                ("inputArtifactId".into(), &own.input_artifact_id),
            ];
            roles.into_iter().chain(outputs.map(|(n, id)| (format!("outputArtifactIds/{n}"), id))).collect()
        }
        Criterion::ExternalReview(_) => Vec::new(),
    }
}

/// An entry is None where it is malformed, though its artifact may still have one of the `ids`.
fn check<'a>(
    ids: &[Option<&str>],
    artifacts: &[Option<&Artifact>],
    criteria: impl Iterator<Item = Option<&'a Criterion>>,
) -> Vec<Fault<Code>> {
    let listed = || artifacts.iter().enumerate().filter_map(|(index, artifact)| Some((index, (*artifact)?)));
    let mut faults = Vec::new();
    if listed().map(|(_, artifact)| artifact.bytes).fold(0, u64::saturating_add) > MAX_TOTAL_BYTES {
        let message = format!("declares more than the limit of {MAX_TOTAL_BYTES} bytes in all");
        faults.push(Fault::new("/artifacts", message).code(Code::ManifestSize).hint("split the delivery"));
    }
    for (index, first) in repeats(ids.iter().enumerate().filter_map(|(index, id)| Some((index, (*id)?)))) {
        let fault =
            Fault::new(format!("/artifacts/{index}/id"), format!("repeats the id of /artifacts/{first}"));
        faults.push(fault.code(Code::DuplicateArtifact).hint("give each artifact an id of its own"));
    }
    for (index, first) in repeated_paths(listed()) {
        let message = format!("repeats the path of /artifacts/{first}, or differs from it only in case");
        let fault = Fault::new(format!("/artifacts/{index}/path"), message);
        faults.push(fault.code(Code::DuplicateArtifact).hint("list the file once, or rename one of the two"));
    }
    let criteria: Vec<_> = criteria.enumerate().filter_map(|(index, own)| Some((index, own?))).collect();
    for (index, first) in repeats(criteria.iter().map(|(index, own)| (*index, id_of(own)))) {
        let fault =
            Fault::new(format!("/criteria/{index}/id"), format!("repeats the id of /criteria/{first}"));
        faults.push(fault.code(Code::DuplicateCriterion).hint("give each criterion an id of its own"));
    }
    // An entry without an id may be the one that a reference means.
    let ids = ids.iter().copied().collect::<Option<HashSet<_>>>().filter(|ids| !ids.is_empty());
    for (index, criterion) in criteria {
        let invalid = |field: &str, message: String| {
            Fault::new(format!("/criteria/{index}/{field}"), message).code(Code::InvalidInput)
        };
        let evidence = evidence_of(criterion);
        for (field, id) in
            evidence.iter().filter(|(_, id)| ids.as_ref().is_some_and(|ids| !ids.contains(id.as_str())))
        {
            let fault = invalid(field, "names no artifact of the manifest".into());
            faults.push(fault.found(text::brief(id)).hint("use the `id` of an entry in /artifacts"));
        }
        let Criterion::ToolReceipt(receipt) = criterion else { continue };
        // Two equal outputs are the schema's to report.
        let roles = repeats(evidence.iter().map(|(field, id)| (field, id)));
        for (field, first) in roles.into_iter().filter(|(_, first)| !first.starts_with("output")) {
            let fault = invalid(field, format!("names the same artifact as `{first}`"));
            faults.push(fault.hint("the receipt, the input and the outputs must be different files"));
        }
        for (own, first) in repeats(receipt.assertions.iter().map(|assertion| &assertion.pointer).enumerate())
        {
            let fault =
                invalid(&format!("assertions/{own}/pointer"), format!("repeats that of assertion {first}"));
            faults.push(fault.hint("assert each value once"));
        }
    }
    faults
}

/// Each artifact whose path, in any case, is that of an earlier one, with that one.
pub fn repeated_paths<'a>(artifacts: impl Iterator<Item = (usize, &'a Artifact)>) -> Vec<(usize, usize)> {
    repeats(artifacts.map(|(index, artifact)| (index, artifact.path.to_lowercase())))
}

/// Each place whose key was seen before, with the place where that was.
pub fn repeats<P: Copy + PartialEq, K: Hash + Eq>(keyed: impl Iterator<Item = (P, K)>) -> Vec<(P, P)> {
    let mut seen = HashMap::new();
    let firsts = keyed.map(|(place, key)| (place, *seen.entry(key).or_insert(place)));
    firsts.filter(|(place, first)| place != first).collect()
}
