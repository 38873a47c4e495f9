//! The `approval` criterion: a person or another agent has signed off the files as they are now.

use super::judgement::{Findings, Judgement};
use crate::check::record::{Receipt, Record, SignatureStatus, Signed, Signers, StoredRecord};
use crate::check::report::{Blocked, Finding};
use crate::check::tree::{Inputs, entries, receipt_path};
use crate::diagnostic::text;
use crate::os::fs::{Entry, Sha256};
use crate::wire::common::CheckCode;
use crate::wire::record as wire;
use crate::wire::task_2::{Approval, Task2};

/// What an approval is judged against.
pub struct ApprovalContext<'a> {
    pub task: &'a Task2,
    pub task_sha256: Sha256,
    pub entries: &'a [Entry],
    /// The command that a reviewer runs.
    pub approve_line: &'a str,
}

/// Checks the requirements in order, and stops at the first that is not met.
pub fn judge(
    criterion: &Approval,
    receipt: &Receipt,
    context: &ApprovalContext<'_>,
) -> Result<Judgement, Blocked> {
    let Approval {
        id,
        type_: _,
        description: _,
        signers,
        inputs: _,
        except: _,
    } = criterion;
    let signers = Signers::new(id, signers);
    let path = text::path(receipt_path(id));
    let names = signers.names();
    let help = format!(
        "ask {names} to review the work, and to run: {}",
        context.approve_line
    );
    let unmet = |summary: &str, code: CheckCode, message: &str| {
        Ok(Judgement::unmet(
            summary,
            Finding::new(code, message, &help),
        ))
    };
    let missing = |message: &str| {
        unmet(
            &format!("waits for {names}"),
            CheckCode::ApprovalMissing,
            message,
        )
    };
    let unusable = |summary: &str, code: CheckCode, why: &str| {
        let finding = Finding::new(
            code,
            format!("the approval {path} {why}"),
            format!("delete it, and {help}"),
        );
        Ok(Judgement::unmet(summary, finding))
    };
    let unsigned = format!("the approval {path} has no signature");

    let record: &Record = match (&receipt.content, &receipt.signed) {
        (StoredRecord::Missing, _) => return missing("nobody has approved these files"),
        (StoredRecord::Invalid(_), Signed::No) => return missing(&unsigned),
        (StoredRecord::Invalid(why), _) => {
            return unusable("unusable approval", CheckCode::ReceiptInvalid, why);
        }
        (StoredRecord::Valid(record), _) => record,
    };
    let approver = match signers.judge(&receipt.signed, context.approve_line) {
        SignatureStatus::Unsigned => return missing(&unsigned),
        SignatureStatus::Refused(finding) => {
            return Ok(Judgement::unmet("invalid signature", finding));
        }
        SignatureStatus::Accepted(name) => name,
    };
    let mismatch = |why: &str| {
        unusable(
            "approval of something else",
            CheckCode::ReceiptMismatch,
            why,
        )
    };
    let Some(wire::Approval {
        criterion: approved_id,
    }) = record.approval()
    else {
        return mismatch("is another kind of record");
    };
    if approved_id != id {
        return mismatch("is for another criterion");
    }
    if record.task_id() != *context.task.task_id {
        return mismatch("is for another task");
    }
    if !record.is_for_task(&context.task.task_id, context.task_sha256) {
        let summary = format!("the task changed since {approver} approved");
        return unmet(
            &summary,
            CheckCode::ApprovalStale,
            "the approval is from before the task was edited",
        );
    }

    let inputs = Inputs::of_approval(criterion)?;
    let mut stale = Findings::default();
    for difference in entries::differences(record.entries(), context.entries) {
        if inputs.covers(difference.path) {
            stale.add_with(CheckCode::ApprovalStale, || {
                let message = format!("{} after the approval", difference.describe());
                Finding::new(CheckCode::ApprovalStale, message, &help).about(difference.path)
            });
        }
    }
    let summary = match stale.count() {
        0 => format!(
            "{approver} approved {}",
            text::count(record.entries().len(), "file")
        ),
        count => format!(
            "{} changed since {approver} approved",
            text::count(count, "file")
        ),
    };
    Ok(Judgement::on(record, summary, stale))
}
