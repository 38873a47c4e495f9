//! Reads a version 1 task, and checks the rules that no schema can state: uniqueness, references
//! and a sum.

use std::collections::{HashMap, HashSet};
use std::hash::Hash;

use serde_json::Value;

use crate::diagnostic::{Fault, pointer, text};
use crate::document::{self, Limits, Outline, Syntax, items};
use crate::wire::common::Code;
use crate::wire::task::{
    Artifact, CODES, Criterion, MAX_EVIDENCE_BYTES, MAX_TASK_BYTES, MAX_TOTAL_BYTES, Task,
    ToolReceipt, at, field,
};
use crate::wire::{PartialDocument, Valid, task_2};

pub const TASK_LIMITS: Limits = Limits::strict(MAX_TASK_BYTES);
/// The limits for a file that a criterion parses.
pub const EVIDENCE_LIMITS: Limits = Limits::strict(MAX_EVIDENCE_BYTES);

/// Reads a task. Fails with all its faults and their positions, those against the schema first.
pub fn read_task(bytes: &[u8]) -> Result<Valid<Task>, Vec<Fault<Code>>> {
    let (document, task) = PartialDocument::read::<Task>(bytes, Syntax::Json, TASK_LIMITS);
    let mut rule_faults = match task.as_deref() {
        Some(task) => TaskLists::of(task).faults(),
        None => task_faults(&document),
    };
    if let Some(task) = task
        && rule_faults.is_empty()
    {
        return Ok(task);
    }
    Outline::locate(bytes, Syntax::Json, &mut rule_faults);
    let mut faults: Vec<_> = document
        .faults
        .into_iter()
        .map(|fault| CODES.apply(fault))
        .collect();
    faults.extend(rule_faults);
    // Only the hint changes, since the first fault gives the report its code.
    if looks_like_version_2(bytes, &document.value)
        && let Some(first) = faults.first_mut()
    {
        first.hint = Some(
            "this is a version 2 task, which `handoff check` takes and `verify` does not".into(),
        );
    }
    Err(faults)
}

/// Checks these rules on the well-formed parts of a task that may be invalid, so that one round of
/// fixes is enough.
pub fn task_faults(document: &PartialDocument) -> Vec<Fault<Code>> {
    let artifacts = document.items_at(at::ARTIFACTS);
    let criteria = document.items_at(at::CRITERIA);
    let written_artifacts = items(&document.value[field::ARTIFACTS]);
    let lists = TaskLists {
        artifact_ids: written_artifacts
            .iter()
            .map(|artifact| artifact[field::ID].as_str())
            .collect(),
        artifacts: well_formed(&artifacts),
        criteria: well_formed(&criteria),
    };
    lists.faults()
}

/// A task that says version 2 but has a manifest is taken for a version 1 task with the wrong
/// number.
pub fn is_of_version_2(task: &Value) -> bool {
    task[task_2::field::SCHEMA_VERSION] == task_2::SCHEMA_VERSION
        && task.get(field::ARTIFACTS).is_none()
}

/// `value` is null if the bytes are not JSON within this version's limits. They may be YAML.
fn looks_like_version_2(bytes: &[u8], value: &Value) -> bool {
    let as_yaml = || document::parse(bytes, Syntax::Yaml, Limits::SCHEMA);
    is_of_version_2(value) || value.is_null() && as_yaml().is_ok_and(|task| is_of_version_2(&task))
}

/// The well-formed entries of a task's lists, each with its index.
struct TaskLists<'a> {
    /// One for every artifact, since a malformed one may still have an id.
    artifact_ids: Vec<Option<&'a str>>,
    artifacts: Vec<(usize, &'a Artifact)>,
    criteria: Vec<(usize, &'a Criterion)>,
}

fn well_formed<T>(entries: &[Option<T>]) -> Vec<(usize, &T)> {
    entries
        .iter()
        .enumerate()
        .filter_map(|(index, entry)| Some((index, entry.as_ref()?)))
        .collect()
}

impl<'a> TaskLists<'a> {
    fn of(task: &'a Task) -> Self {
        // No `..` here: a field that is added to the schema must either be checked, or be ignored
        // on purpose.
        let Task {
            schema_version: _,
            task_id: _,
            artifacts,
            criteria,
        } = task;
        Self {
            artifact_ids: artifacts
                .iter()
                .map(|artifact| Some(artifact.id.as_str()))
                .collect(),
            artifacts: artifacts.iter().enumerate().collect(),
            criteria: criteria.iter().enumerate().collect(),
        }
    }

    fn faults(&self) -> Vec<Fault<Code>> {
        let mut faults = self.manifest_faults();
        let criterion_ids = self
            .criteria
            .iter()
            .map(|&(index, criterion)| (index, criterion.id()));
        for repeat in repeats(criterion_ids) {
            faults.push(
                repeated_id(at::CRITERIA, "criterion", repeat).code(Code::DuplicateCriterion),
            );
        }
        // If an artifact has no id, it may be the one that a reference means, so references are not
        // checked.
        let ids: HashSet<_> = self.artifact_ids.iter().flatten().copied().collect();
        let has_all_ids = !ids.is_empty() && !self.artifact_ids.contains(&None);
        for &(index, criterion) in &self.criteria {
            let at = pointer::child(at::CRITERIA, index);
            if has_all_ids {
                faults.extend(unknown_artifacts(&at, criterion, &ids));
            }
            if let Criterion::ToolReceipt(receipt) = criterion {
                faults.extend(repeated_roles(&at, criterion));
                faults.extend(repeated_assertions(&at, receipt));
            }
        }
        faults
    }

    fn manifest_faults(&self) -> Vec<Fault<Code>> {
        let mut faults = Vec::new();
        let sizes = self.artifacts.iter().map(|(_, artifact)| artifact.bytes);
        if sizes.fold(0, u64::saturating_add) > MAX_TOTAL_BYTES {
            let message = format!("declares more than the limit of {MAX_TOTAL_BYTES} bytes in all");
            faults.push(
                Fault::new(at::ARTIFACTS, message)
                    .code(Code::ManifestSize)
                    .hint("split the delivery"),
            );
        }
        for repeat in repeats(well_formed(&self.artifact_ids).into_iter()) {
            faults
                .push(repeated_id(at::ARTIFACTS, "artifact", repeat).code(Code::DuplicateArtifact));
        }
        for (index, first) in repeated_paths(self.artifacts.iter().copied()) {
            let message = format!(
                "repeats the path of {}, or differs from it only in case",
                pointer::child(at::ARTIFACTS, first)
            );
            let fault = Fault::new(
                pointer::item_field(at::ARTIFACTS, index, field::PATH),
                message,
            );
            faults.push(
                fault
                    .code(Code::DuplicateArtifact)
                    .hint("list the file once, or rename one of the two"),
            );
        }
        faults
    }
}

fn repeated_id(list: &str, noun: &str, (index, first): (usize, usize)) -> Fault {
    let message = format!("repeats the id of {}", pointer::child(list, first));
    Fault::new(pointer::item_field(list, index, field::ID), message)
        .hint(format!("give each {noun} an id of its own"))
}

fn unknown_artifacts(at: &str, criterion: &Criterion, ids: &HashSet<&str>) -> Vec<Fault<Code>> {
    let mut faults = Vec::new();
    for reference in criterion.artifact_references() {
        if !ids.contains(reference.id.as_str()) {
            let fault = Fault::new(
                format!("{at}{}", reference.at),
                "names no artifact of the manifest",
            )
            .found(text::brief(reference.id))
            .hint("use the `id` of an entry in /artifacts");
            faults.push(fault.code(Code::InvalidInput));
        }
    }
    faults
}

/// The receipt, the input and the outputs must be different artifacts.
fn repeated_roles(at: &str, criterion: &Criterion) -> Vec<Fault<Code>> {
    let references = criterion.artifact_references();
    let mut faults = Vec::new();
    for (index, first) in repeats(references.iter().map(|reference| reference.id).enumerate()) {
        // The schema already reports two equal outputs.
        if !references[first].is_output {
            let message = format!(
                "names the same artifact as `{}`",
                pointer::last_step(&references[first].at)
            );
            let fault = Fault::new(format!("{at}{}", references[index].at), message)
                .code(Code::InvalidInput);
            faults
                .push(fault.hint("the receipt, the input and the outputs must be different files"));
        }
    }
    faults
}

fn repeated_assertions(at: &str, criterion: &ToolReceipt) -> Vec<Fault<Code>> {
    let list = pointer::child(at, field::ASSERTIONS);
    let mut faults = Vec::new();
    for (index, first) in repeats(
        criterion
            .assertions
            .iter()
            .map(|assertion| &assertion.pointer)
            .enumerate(),
    ) {
        let fault = Fault::new(
            pointer::item_field(&list, index, field::POINTER),
            format!("repeats that of assertion {first}"),
        );
        faults.push(
            fault
                .code(Code::InvalidInput)
                .hint("assert each value once"),
        );
    }
    faults
}

/// Like [`repeats`], for the paths of artifacts in any letter case.
pub fn repeated_paths<'a>(
    artifacts: impl Iterator<Item = (usize, &'a Artifact)>,
) -> Vec<(usize, usize)> {
    repeats(artifacts.map(|(index, artifact)| (index, artifact.path.to_lowercase())))
}

/// Takes places and their keys. Returns each place whose key was seen before, with the first place
/// that had it.
pub fn repeats<P: Copy + PartialEq, K: Hash + Eq>(
    keyed: impl Iterator<Item = (P, K)>,
) -> Vec<(P, P)> {
    let mut first_with_key = HashMap::new();
    let mut repeated = Vec::new();
    for (place, key) in keyed {
        let first = *first_with_key.entry(key).or_insert(place);
        if first != place {
            repeated.push((place, first));
        }
    }
    repeated
}
