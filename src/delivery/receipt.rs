//! Checks a tool's receipt against the criterion that names it.

use serde_json::Value;

use super::artifacts::Verified;
use super::{DeliveryFailure, EVIDENCE_LIMITS, assertion, rules};
use crate::diagnostic::{Fault, pointer, text};
use crate::document::{Outline, Syntax};
use crate::wire::common::Code;
use crate::wire::receipt::{CODES, Output, Receipt, at, field};
use crate::wire::task::{self, Assertion, Task, ToolReceipt};
use crate::wire::{PartialDocument, Valid};

/// Each criterion on a receipt repeats its faults, so a hostile one must not have thousands.
const MAX_FAULTS: usize = 40;

pub type ValidatedReceipt = Result<Valid<Receipt>, Vec<Fault<Code>>>;

/// `document` was parsed from `bytes`.
pub fn validate(document: &Value, bytes: &[u8]) -> ValidatedReceipt {
    Valid::new(document).map_err(|faults| {
        let mut faults: Vec<_> = faults
            .into_iter()
            .take(MAX_FAULTS)
            .map(|fault| CODES.apply(fault))
            .collect();
        Outline::locate(
            bytes,
            Syntax::Json,
            faults
                .iter_mut()
                .filter(|fault| fault.unexpected_key.is_some()),
        );
        faults
    })
}

/// Reads a receipt and checks the rules that do not depend on its task. Fails with all its faults.
pub fn read_receipt(bytes: &[u8]) -> ValidatedReceipt {
    let (document, receipt) =
        PartialDocument::read::<Receipt>(bytes, Syntax::Json, EVIDENCE_LIMITS);
    let mut faults = receipt_faults(&document);
    faults.extend(document.faults.into_iter().map(|fault| CODES.apply(fault)));
    match receipt {
        Some(receipt) if faults.is_empty() => Ok(receipt),
        _ => Err(faults),
    }
}

/// Checks the one rule of a receipt that its schema cannot state. The receipt may be invalid.
pub fn receipt_faults(document: &PartialDocument) -> Vec<Fault<Code>> {
    repeated_outputs(
        document
            .items_at(at::OUTPUT_ARTIFACTS)
            .iter()
            .map(Option::as_ref),
    )
}

fn repeated_outputs<'a>(outputs: impl Iterator<Item = Option<&'a Output>>) -> Vec<Fault<Code>> {
    let ids = outputs
        .enumerate()
        .filter_map(|(index, output)| Some((index, &output?.id)));
    let faults = rules::repeats(ids).into_iter().map(|(index, first)| {
        let fault = Fault::new(
            pointer::item_field(at::OUTPUT_ARTIFACTS, index, field::ID),
            format!("repeats that of output {first}"),
        );
        fault
            .code(Code::ReceiptArtifactMismatch)
            .hint("list each output once")
    });
    faults.collect()
}

/// The files that a criterion names.
pub struct ReceiptFiles<'a> {
    /// The receipt itself.
    pub file: Verified<'a>,
    pub input: Verified<'a>,
    pub outputs: &'a [Verified<'a>],
}

/// Returns everything that is wrong, in the order of the protocol. `task_pointer` is the
/// criterion's pointer in the task.
pub fn check(
    task: &Valid<Task>,
    task_pointer: &str,
    criterion: &ToolReceipt,
    ReceiptFiles {
        file,
        input,
        outputs,
    }: ReceiptFiles<'_>,
    document: &Value,
    validated: &ValidatedReceipt,
) -> Vec<DeliveryFailure> {
    let failure = |fault| DeliveryFailure::in_file(task_pointer, &file.entry().path, fault);
    let receipt = match validated {
        Ok(receipt) => receipt,
        Err(faults) => return faults.iter().map(|fault| failure(fault.clone())).collect(),
    };
    // No `..`: a field that is added to either schema must be dealt with here.
    let Receipt {
        schema_version: _,
        task_id,
        tool,
        tool_version,
        invocation_id,
        input_sha256,
        status: _,
        exit_code: _,
        output_artifacts,
        result: _,
    } = &**receipt;
    let ToolReceipt {
        id: _,
        description: _,
        type_: _,
        receipt_artifact_id: _,
        input_artifact_id: _,
        output_artifact_ids: _,
        tool: wanted_tool,
        tool_version: wanted_version,
        invocation_id: wanted_invocation,
        assertions,
    } = criterion;

    let mut failures = Vec::new();
    let mut must_equal = |at: &str, found: &str, expected: &str, what: &str| {
        if found != expected {
            let fault = Fault::new(at, format!("is not {what}"))
                .code(Code::ReceiptBindingMismatch)
                .found(found)
                .hint("deliver the receipt of this run, or run the tool again");
            failures.push(failure(fault).expected(expected));
        }
    };
    must_equal(at::TASK_ID, task_id, &task.task_id, "the task's `taskId`");
    must_equal(at::TOOL, tool, wanted_tool, "the criterion's `tool`");
    must_equal(
        at::TOOL_VERSION,
        tool_version,
        wanted_version,
        "the criterion's `toolVersion`",
    );
    must_equal(
        at::INVOCATION_ID,
        invocation_id,
        wanted_invocation,
        "the criterion's `invocationId`",
    );
    must_equal(
        at::INPUT_SHA256,
        input_sha256,
        &input.entry().sha256,
        "the digest of the input artifact",
    );

    for fault in repeated_outputs(output_artifacts.iter().map(Some)) {
        failures.push(failure(fault));
    }
    for (fault, expected) in output_faults(output_artifacts, outputs) {
        let hint =
            "the receipt must list exactly the criterion's outputs, as the manifest has them";
        failures.push(DeliveryFailure {
            expected,
            ..failure(fault.code(Code::ReceiptArtifactMismatch).hint(hint))
        });
    }
    for (index, Assertion { pointer, equals }) in assertions.iter().enumerate() {
        let task_pointer = format!("{task_pointer}/{}/{index}", task::field::ASSERTIONS);
        failures.extend(assertion::check(
            &task_pointer,
            file,
            document,
            pointer,
            equals,
            Code::ReceiptAssertionMismatch,
        ));
    }
    failures
}

/// Compares the receipt's outputs with the criterion's. Each fault comes with the expected value,
/// if there is one.
fn output_faults(listed: &[Output], outputs: &[Verified<'_>]) -> Vec<(Fault, Option<String>)> {
    let mut faults = Vec::new();
    for (index, Output { id, bytes, sha256 }) in listed.iter().enumerate() {
        let fault = |field, message| {
            Fault::new(
                pointer::item_field(at::OUTPUT_ARTIFACTS, index, field),
                message,
            )
        };
        match outputs
            .iter()
            .map(|file| file.entry())
            .find(|entry| entry.id == *id)
        {
            None => faults.push((
                fault(field::ID, "is not an output of the criterion").found(text::brief(id)),
                None,
            )),
            Some(entry) if entry.bytes != *bytes => {
                let fault =
                    fault(field::BYTES, "is not the size in the manifest").found(bytes.to_string());
                faults.push((fault, Some(entry.bytes.to_string())));
            }
            Some(entry) if entry.sha256 != *sha256 => {
                let fault = fault(field::SHA256, "is not the digest in the manifest")
                    .found(sha256.as_str());
                faults.push((fault, Some(entry.sha256.to_string())));
            }
            Some(_) => {}
        }
    }
    for file in outputs {
        let id = &file.entry().id;
        if listed.iter().all(|output| output.id != *id) {
            faults.push((
                Fault::new(
                    at::OUTPUT_ARTIFACTS,
                    format!("does not list the output `{id}`"),
                ),
                None,
            ));
        }
    }
    faults
}
