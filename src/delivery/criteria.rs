//! Judges a task's criteria, using only artifacts that have been verified.

use std::cell::OnceCell;
use std::collections::HashMap;

use serde_json::Value;

use super::artifacts::{CheckedArtifact, Verified};
use super::judgement::Judgement;
use super::receipt::{self, ReceiptFiles, ValidatedReceipt};
use super::{DeliveryFailure, EVIDENCE_LIMITS, assertion};
use crate::diagnostic::{Fault, ParseError, pointer};
use crate::document::{self, Selection, Syntax};
use crate::wire::Valid;
use crate::wire::common::{Code, Id};
use crate::wire::task::{Criterion, ExternalReview, JsonEquals, Task, at};

/// Returns a judgement for each criterion, in the task's order.
pub fn judge(task: &Valid<Task>, checked: &[CheckedArtifact]) -> Vec<Judgement> {
    let mut verified = HashMap::new();
    for (entry, artifact) in task.artifacts.iter().zip(checked) {
        if let Some(file) = artifact.verified(entry) {
            verified.insert(&entry.id, file);
        }
    }
    // Grouping the criteria by file parses each file once, and keeps only one in memory at a time.
    let mut criteria: Vec<_> = task.criteria.iter().enumerate().collect();
    criteria.sort_by_key(|(_, criterion)| criterion.parsed_artifact());
    let mut judged = Vec::new();
    for group in
        criteria.chunk_by(|(_, one), (_, other)| one.parsed_artifact() == other.parsed_artifact())
    {
        let selection = Selection::of(group.iter().map(|(_, criterion)| part_needed_by(criterion)));
        let parsed = ParsedEvidence {
            selection,
            value: OnceCell::new(),
            receipt: OnceCell::new(),
        };
        for &(index, criterion) in group {
            let at = pointer::child(at::CRITERIA, index);
            judged.push((index, judge_one(task, &at, criterion, &verified, &parsed)));
        }
    }
    judged.sort_by_key(|(index, _)| *index);
    judged.into_iter().map(|(_, judgement)| judgement).collect()
}

/// Returns the pointer of the part of its file that a criterion looks at.
fn part_needed_by(criterion: &Criterion) -> &str {
    if let Criterion::JsonEquals(criterion) = criterion {
        &criterion.pointer
    } else {
        ""
    }
}

/// One JSON file. It is parsed, and validated as a receipt, when the first criterion needs that.
struct ParsedEvidence {
    selection: Selection,
    value: OnceCell<Result<Value, Box<Fault<ParseError>>>>,
    receipt: OnceCell<ValidatedReceipt>,
}

impl ParsedEvidence {
    /// Judges the criterion at `at` by calling `examine` on the file's value. It fails if the file
    /// is not JSON.
    fn judge(
        &self,
        at: &str,
        file: Verified<'_>,
        examine: impl FnOnce(&Value) -> Vec<DeliveryFailure>,
    ) -> Judgement {
        Judgement::on(file, |file| {
            match self.value.get_or_init(|| parse(file, &self.selection)) {
                Ok(value) => examine(value),
                Err(fault) => {
                    vec![DeliveryFailure::in_file(
                        at,
                        &file.entry().path,
                        Fault::clone(fault).convert(),
                    )]
                }
            }
        })
    }
}

fn parse(file: Verified<'_>, selection: &Selection) -> Result<Value, Box<Fault<ParseError>>> {
    let bytes = file.bytes().ok_or_else(|| EVIDENCE_LIMITS.too_large())?;
    document::parse_selected(bytes, Syntax::Json, EVIDENCE_LIMITS, selection)
}

/// `at` is the criterion's pointer in the task.
fn judge_one(
    task: &Valid<Task>,
    at: &str,
    criterion: &Criterion,
    verified: &HashMap<&Id, Verified<'_>>,
    parsed: &ParsedEvidence,
) -> Judgement {
    let mut files = Vec::new();
    for reference in criterion.artifact_references() {
        let Some(file) = verified.get(reference.id) else {
            let message = format!(
                "needs the artifact `{}`, which was not verified",
                reference.id
            );
            let fault = Fault::new(format!("{at}{}", reference.at), message)
                .code(Code::ArtifactNotVerified);
            return Judgement::failed(DeliveryFailure::new(fault.hint("fix that artifact first")));
        };
        files.push(*file);
    }
    match (criterion, &files[..]) {
        (Criterion::ArtifactIntegrity(_), &[file]) => Judgement::on(file, |_| Vec::new()),
        (Criterion::JsonEquals(criterion), &[file]) => {
            let JsonEquals {
                id: _,
                description: _,
                type_: _,
                artifact_id: _,
                pointer,
                equals,
            } = criterion;
            parsed.judge(at, file, |value| {
                Vec::from_iter(assertion::check(
                    at,
                    file,
                    value,
                    pointer,
                    equals,
                    Code::JsonAssertionMismatch,
                ))
            })
        }
        (Criterion::ToolReceipt(criterion), &[file, input, ref outputs @ ..]) => {
            parsed.judge(at, file, |value| {
                let validated = parsed
                    .receipt
                    .get_or_init(|| receipt::validate(value, file.bytes().unwrap_or_default()));
                receipt::check(
                    task,
                    at,
                    criterion,
                    ReceiptFiles {
                        file,
                        input,
                        outputs,
                    },
                    value,
                    validated,
                )
            })
        }
        (
            Criterion::ExternalReview(ExternalReview {
                id: _,
                description: _,
                type_: _,
                capability,
            }),
            _,
        ) => {
            let fault = Fault::new(
                at,
                format!("needs the capability `{capability}`, which this verifier lacks"),
            )
            .code(Code::MissingCapability)
            .hint("have the review done elsewhere before accepting");
            Judgement::unverified(DeliveryFailure::new(fault))
        }
        // `artifact_references` gives each type as many files as its arm takes, so this is never
        // reached.
        (
            Criterion::ArtifactIntegrity(_) | Criterion::JsonEquals(_) | Criterion::ToolReceipt(_),
            _,
        ) => {
            let fault = Fault::new(at, "does not name the artifacts that it needs");
            Judgement::failed(DeliveryFailure::new(fault.code(Code::ArtifactNotVerified)))
        }
    }
}
