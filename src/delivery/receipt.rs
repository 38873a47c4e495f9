//! Holds a tool's receipt against the criterion that names it.

use serde_json::Value;

use super::artifacts::Verified;
use super::{DeliveryFailure, criteria, rules};
use crate::json::{Fault, Outline, Syntax, text};
use crate::wire::common::Code;
use crate::wire::receipt::{CODES, Output, Receipt};
use crate::wire::task::{Assertion, Task, ToolReceipt};
use crate::wire::{PartialDocument, Valid};

/// Each criterion on a receipt repeats its faults, so a hostile one must not have thousands.
const MAX_FAULTS: usize = 40;

pub type ValidatedReceipt = Result<Valid<Receipt>, Vec<Fault<Code>>>;

/// `document` was parsed from `bytes`.
pub fn validate(document: &Value, bytes: &[u8]) -> ValidatedReceipt {
    Valid::new(document).map_err(|faults| {
        let mut faults: Vec<_> =
            faults.into_iter().take(MAX_FAULTS).map(|fault| CODES.apply(fault)).collect();
        Outline::locate(
            bytes,
            Syntax::Json,
            faults.iter_mut().filter(|fault| fault.unexpected_key.is_some()),
        );
        faults
    })
}

/// A receipt that keeps every rule that holds whatever its task, or all its faults.
pub fn read_receipt(bytes: &[u8]) -> ValidatedReceipt {
    let (parts, receipt) = PartialDocument::read::<Receipt>(bytes, Syntax::Json, criteria::EVIDENCE_LIMITS);
    let mut faults = receipt_faults(&parts);
    faults.extend(parts.faults.into_iter().map(|fault| CODES.apply(fault)));
    receipt.filter(|_| faults.is_empty()).ok_or(faults)
}

/// The faults that a receipt's schema cannot state, in as much of it as has its shape.
pub fn receipt_faults(parts: &PartialDocument) -> Vec<Fault<Code>> {
    repeated_outputs(parts.items_at("/outputArtifacts").iter().map(Option::as_ref))
}

fn repeated_outputs<'a>(outputs: impl Iterator<Item = Option<&'a Output>>) -> Vec<Fault<Code>> {
    let ids = outputs.enumerate().filter_map(|(index, output)| Some((index, &output?.id)));
    let faults = rules::repeats(ids).into_iter().map(|(index, first)| {
        let fault =
            Fault::new(format!("/outputArtifacts/{index}/id"), format!("repeats that of output {first}"));
        fault.code(Code::ReceiptArtifactMismatch).hint("list each output once")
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

/// All that is wrong, in the order of the protocol.
pub fn check(
    task: &Valid<Task>,
    at: &str,
    criterion: &ToolReceipt,
    ReceiptFiles { file, input, outputs }: ReceiptFiles<'_>,
    document: &Value,
    validated: &ValidatedReceipt,
) -> Vec<DeliveryFailure> {
    let finding = |demand: &str, fault| DeliveryFailure::in_file(demand, &file.entry().path, fault);
    let receipt = match validated {
        Ok(receipt) => receipt,
        Err(faults) => return faults.iter().map(|fault| finding(at, fault.clone())).collect(),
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

    let mut findings = Vec::new();
    let bindings: [(&str, &str, &str, &str); 5] = [
        ("/taskId", task_id, &task.task_id, "the task's `taskId`"),
        ("/tool", tool, wanted_tool, "the criterion's `tool`"),
        ("/toolVersion", tool_version, wanted_version, "the criterion's `toolVersion`"),
        ("/invocationId", invocation_id, wanted_invocation, "the criterion's `invocationId`"),
        ("/inputSha256", input_sha256, &input.entry().sha256, "the digest of the input artifact"),
    ];
    for (field, found, wanted, what) in bindings.into_iter().filter(|(_, found, wanted, _)| found != wanted) {
        let fault =
            Fault::new(field, format!("is not {what}")).code(Code::ReceiptBindingMismatch).found(found);
        let hint = "deliver the receipt of this very run, or run the tool again";
        findings.push(finding(at, fault.hint(hint)).expected(wanted));
    }
    findings.extend(
        repeated_outputs(output_artifacts.iter().map(Some)).into_iter().map(|fault| finding(at, fault)),
    );
    for (fault, expected) in output_faults(output_artifacts, outputs) {
        let hint = "the receipt must list exactly the criterion's outputs, as the manifest has them";
        findings.push(DeliveryFailure {
            expected,
            ..finding(at, fault.code(Code::ReceiptArtifactMismatch).hint(hint))
        });
    }
    findings.extend(assertions.iter().enumerate().filter_map(|(index, Assertion { pointer, equals })| {
        let at = format!("{at}/assertions/{index}");
        criteria::assert(&at, file, document, pointer, equals, Code::ReceiptAssertionMismatch)
    }));
    findings
}

/// Each fault with the value that was expected, if there is one.
fn output_faults(listed: &[Output], outputs: &[Verified<'_>]) -> Vec<(Fault, Option<String>)> {
    let mut faults = Vec::new();
    for (index, Output { id, bytes, sha256 }) in listed.iter().enumerate() {
        let fault = |field, message| Fault::new(format!("/outputArtifacts/{index}/{field}"), message);
        match outputs.iter().map(|file| file.entry()).find(|entry| entry.id == *id) {
            None => {
                faults.push((fault("id", "is not an output of the criterion").found(text::brief(id)), None))
            }
            Some(entry) if entry.bytes != *bytes => {
                let fault = fault("bytes", "is not the size in the manifest").found(bytes.to_string());
                faults.push((fault, Some(entry.bytes.to_string())));
            }
            Some(entry) if entry.sha256 != *sha256 => {
                let fault = fault("sha256", "is not the digest in the manifest").found(sha256.as_str());
                faults.push((fault, Some(entry.sha256.to_string())));
            }
            Some(_) => {}
        }
    }
    let unlisted =
        outputs.iter().map(|file| &file.entry().id).filter(|id| listed.iter().all(|own| own.id != **id));
    faults.extend(
        unlisted.map(|id| (Fault::new("/outputArtifacts", format!("does not list the output `{id}`")), None)),
    );
    faults
}
