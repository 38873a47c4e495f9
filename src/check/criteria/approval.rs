//! The `approval` criterion: a person or another agent has signed off the files as they are now.

use super::context::Context;
use super::judgement::Judgement;
use crate::check::record::{Receipt, RecordError, SignatureStatus, Signed, Signers};
use crate::check::report::Finding;
use crate::check::tree::{Inputs, Unusable, receipt_path};
use crate::diagnostic::text;
use crate::os::fs;
use crate::wire::common::CheckCode;
use crate::wire::record as wire;
use crate::wire::task_2::Approval;

/// Checks the requirements in order, and stops at the first that is not met.
pub fn judge(criterion: &Approval, context: &Context<'_>) -> Result<Judgement, Unusable> {
    let Approval {
        id,
        type_: _,
        description: _,
        signers,
        inputs: _,
        except: _,
    } = criterion;
    let receipt = Receipt::load(context.root, id, Some(signers));
    let approve_line = context.commands.approve(id);
    let signers = Signers::new(id, signers);
    let path = text::path(receipt_path(id));
    let names = signers.names();
    let help = format!("ask {names} to review the work, and to run: {approve_line}");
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

    let record = match (&receipt.content, &receipt.signed) {
        (Ok(record), _) => record,
        (Err(RecordError::File(fs::Error::Missing)), _) => {
            return missing("nobody has approved these files");
        }
        (Err(_), Signed::No) => return missing(&unsigned),
        (Err(why), _) => {
            return unusable(
                "unusable approval",
                CheckCode::ReceiptInvalid,
                &why.to_string(),
            );
        }
    };
    let approver = match signers.judge(&receipt.signed, &approve_line) {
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
    if !context.is_for_this_task(record) {
        let summary = format!("the task changed since {approver} approved");
        return unmet(
            &summary,
            CheckCode::ApprovalStale,
            "the approval is from before the task was edited",
        );
    }

    let inputs = Inputs::of_approval(criterion, &context.tree.links)?;
    let stale = context.stale_inputs(record, &inputs, &help)?;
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
