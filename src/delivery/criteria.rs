//! Judges the criteria on verified evidence.

use std::cell::OnceCell;
use std::collections::HashMap;

use serde_json::Value;

use super::artifacts::{CheckedArtifact, Verified};
use super::judgement::Judgement;
use super::rules::evidence_of;
use super::{DeliveryFailure, receipt};
use crate::json::{self, Fault, Limits, ParseError, Selection, Syntax, text};
use crate::wire::Valid;
use crate::wire::common::{Code, Id};
use crate::wire::task::{Criterion, ExternalReview, JsonEquals, MAX_EVIDENCE_BYTES, Pointer, Task};

pub const EVIDENCE_LIMITS: Limits = Limits::strict(MAX_EVIDENCE_BYTES);

/// The artifact that a criterion reads as JSON.
pub fn parsed_by(criterion: &Criterion) -> Option<&Id> {
    match criterion {
        Criterion::JsonEquals(own) => Some(&own.artifact_id),
        Criterion::ToolReceipt(own) => Some(&own.receipt_artifact_id),
        Criterion::ArtifactIntegrity(_) | Criterion::ExternalReview(_) => None,
    }
}

/// The part of its file that a criterion looks at.
fn needed_by(criterion: &Criterion) -> &str {
    if let Criterion::JsonEquals(own) = criterion { &own.pointer } else { "" }
}

/// One judgement for each criterion, in the task's order.
pub fn judge(task: &Valid<Task>, checked: &[CheckedArtifact]) -> Vec<Judgement> {
    let files = task.artifacts.iter().zip(checked);
    let verified: HashMap<_, _> =
        files.filter_map(|(entry, own)| Some((&entry.id, own.verified(entry)?))).collect();
    // Going file by file parses each once, and holds one parsed file at a time.
    let mut criteria: Vec<_> = task.criteria.iter().enumerate().collect();
    criteria.sort_by_key(|(_, criterion)| parsed_by(criterion));
    let mut judged = Vec::new();
    for group in criteria.chunk_by(|(_, one), (_, other)| parsed_by(one) == parsed_by(other)) {
        let selection = Selection::of(group.iter().map(|(_, criterion)| needed_by(criterion)));
        let document = ParsedEvidence { selection, value: OnceCell::new(), receipt: OnceCell::new() };
        for &(index, criterion) in group {
            judged.push((
                index,
                judge_one(task, &format!("/criteria/{index}"), criterion, &verified, &document),
            ));
        }
    }
    judged.sort_by_key(|(index, _)| *index);
    judged.into_iter().map(|(_, judgement)| judgement).collect()
}

/// One evidence file, as far as any criterion has needed it.
struct ParsedEvidence {
    selection: Selection,
    value: OnceCell<Result<Value, Box<Fault<ParseError>>>>,
    receipt: OnceCell<receipt::ValidatedReceipt>,
}

fn judge_one(
    task: &Valid<Task>,
    at: &str,
    criterion: &Criterion,
    verified: &HashMap<&Id, Verified<'_>>,
    document: &ParsedEvidence,
) -> Judgement {
    let mut evidence = Vec::new();
    for (field, id) in evidence_of(criterion) {
        let Some(file) = verified.get(id) else {
            let fault = Fault::new(
                format!("{at}/{field}"),
                format!("rests on artifact `{id}`, which was not verified"),
            );
            let fault = fault.code(Code::ArtifactNotVerified).hint("mend that artifact first");
            return Judgement::failed(DeliveryFailure::new(fault));
        };
        evidence.push(*file);
    }
    let on_json = |file, examine: &dyn Fn(Verified<'_>, &Value) -> Vec<DeliveryFailure>| {
        Judgement::on(file, |file| match document.value.get_or_init(|| parse(file, &document.selection)) {
            Ok(value) => examine(file, value),
            Err(fault) => {
                vec![DeliveryFailure::in_file(at, &file.entry().path, Fault::clone(fault).convert())]
            }
        })
    };
    match (criterion, &evidence[..]) {
        (Criterion::ArtifactIntegrity(_), &[file]) => Judgement::on(file, |_| Vec::new()),
        (Criterion::JsonEquals(criterion), &[file]) => on_json(file, &|file, value| {
            let JsonEquals { id: _, description: _, type_: _, artifact_id: _, pointer, equals } = criterion;
            Vec::from_iter(assert(at, file, value, pointer, equals, Code::JsonAssertionMismatch))
        }),
        (Criterion::ToolReceipt(criterion), &[file, input, ref outputs @ ..]) => {
            on_json(file, &|file, value| {
                let validated = document
                    .receipt
                    .get_or_init(|| receipt::validate(value, file.bytes().unwrap_or_default()));
                receipt::check(
                    task,
                    at,
                    criterion,
                    receipt::ReceiptFiles { file, input, outputs },
                    value,
                    validated,
                )
            })
        }
        (Criterion::ExternalReview(ExternalReview { id: _, description: _, type_: _, capability }), _) => {
            let fault =
                Fault::new(at, format!("needs the capability `{capability}`, which this verifier lacks"));
            let fault =
                fault.code(Code::MissingCapability).hint("have the review done elsewhere before accepting");
            Judgement::unverified(DeliveryFailure::new(fault))
        }
        (Criterion::ArtifactIntegrity(_) | Criterion::JsonEquals(_) | Criterion::ToolReceipt(_), _) => {
            let fault = Fault::new(at, "does not name the artifacts that it needs");
            Judgement::failed(DeliveryFailure::new(fault.code(Code::ArtifactNotVerified)))
        }
    }
}

fn parse(file: Verified<'_>, selection: &Selection) -> Result<Value, Box<Fault<ParseError>>> {
    let bytes = file.bytes().ok_or_else(|| EVIDENCE_LIMITS.too_large())?;
    json::parse_selected(bytes, Syntax::Json, EVIDENCE_LIMITS, selection)
}

/// A finding unless the document holds `equals` at `pointer`.
pub fn assert(
    at: &str,
    file: Verified<'_>,
    document: &Value,
    pointer: &Pointer,
    equals: &Value,
    code: Code,
) -> Option<DeliveryFailure> {
    let (fault, expected) = match document.pointer(pointer) {
        Some(value) if value == equals => return None,
        Some(value) => {
            let [found, expected] = json::contrast(value, equals);
            let fault = Fault::new(pointer.as_str(), "does not equal the expected value").found(found);
            (fault.hint("correct the work or the expectation"), expected)
        }
        None => (
            Fault::new(pointer.as_str(), "is missing").hint("write that value, or correct the pointer"),
            text::value(equals),
        ),
    };
    Some(DeliveryFailure::in_file(at, &file.entry().path, fault.code(code)).expected(expected))
}
