//! The `run` criterion: a command succeeded on the files as they are now.

use super::context::Context;
use super::judgement::Judgement;
use crate::check::record::{Receipt, Record, RecordError, SignatureStatus, Signers};
use crate::check::report::{Finding, Findings};
use crate::check::tree::{Inputs, Subtrees, Unusable, entries, receipt_path};
use crate::diagnostic::text::{self, quoted};
use crate::os::fs::tree_path;
use crate::os::fs::{self, Entry, EntryState};
use crate::wire::common::CheckCode;
use crate::wire::record as wire;
use crate::wire::task_2::{Criterion, Run, Task2};

/// Checks the requirements in order, and stops at the first that is not met.
pub fn judge(criterion: &Run, context: &Context<'_>) -> Result<Judgement, Unusable> {
    let Run {
        id,
        type_: _,
        description: _,
        command,
        outputs: _,
        inputs: _,
        except: _,
        signers,
    } = criterion;
    let receipt = context
        .first_receipt
        .lock()
        .ok()
        .and_then(|mut first| first.take());
    let receipt = receipt.unwrap_or_else(|| Receipt::load(context.root, id, signers.as_deref()));
    let line = context.commands.run(command);
    let signed_line = context.commands.signed_run(command);
    let name = text::path(receipt_path(id));
    let failed = |summary: &str, code: CheckCode, message: String, advice: &str| {
        Ok(Judgement::unmet(
            summary,
            Finding::new(code, message, format!("{advice}: {line}")),
        ))
    };
    let record = match &receipt.content {
        Ok(record) => record,
        Err(RecordError::File(fs::Error::Missing)) => {
            let message = "there is no receipt for this command";
            return failed(
                "not run",
                CheckCode::ReceiptMissing,
                message.into(),
                "run it",
            );
        }
        Err(why) => {
            return failed(
                "unusable receipt",
                CheckCode::ReceiptInvalid,
                format!("the receipt {name} {why}"),
                "run it again",
            );
        }
    };
    let signers = signers.as_deref().map(|lines| Signers::new(id, lines));
    let mut signed_by = None;
    if let Some(signers) = &signers {
        match signers.judge(&receipt.signed, &signed_line) {
            SignatureStatus::Refused(finding) => {
                return Ok(Judgement::unmet("invalid signature", finding));
            }
            SignatureStatus::Accepted(name) => signed_by = Some(name),
            SignatureStatus::Unsigned => {}
        }
    }
    let mismatch = |what: &str| {
        failed(
            "receipt of another run",
            CheckCode::ReceiptMismatch,
            format!("the receipt {name} is {what}"),
            "run it again",
        )
    };
    let Some(wire::Run {
        criterion: recorded_id,
        command: recorded_command,
        exit_code,
    }) = record.run()
    else {
        return mismatch("another kind of record");
    };
    if !context.is_for_this_task(record) {
        return mismatch("for another task, or from before this one was edited");
    } else if recorded_id != id || recorded_command != command {
        return mismatch("for another criterion or command");
    } else if *exit_code != 0 {
        let summary = format!("exit status {exit_code}");
        return failed(
            &summary,
            CheckCode::RunFailed,
            exit_message(*exit_code),
            "fix the cause, then run it again",
        );
    }

    let inputs = Inputs::of_run(context.task, criterion, &context.tree.links)?;
    let help = format!("run it again after the last edit: {line}");
    let stale = context.stale_inputs(record, &inputs, &help)?;
    let missing = missing_outputs(criterion, record, context, &line);
    let changed = changed_outputs(criterion, record, context, &line);
    for (findings, noun, state) in [
        (stale, "input", "changed since the run"),
        (missing, "output", "missing"),
        (changed, "output", "not from this run"),
    ] {
        if findings.count() > 0 {
            let summary = format!("{} {state}", text::count(findings.count(), noun));
            return Ok(Judgement::on(record, summary, findings));
        }
    }

    let seen = record.entries().len() - record.masked().count();
    let mut summary = format!("succeeded on {}", text::count(seen, "input"));
    let is_there = |path: &&str| {
        entries::within(&context.tree.entries, path)
            .next()
            .is_some()
    };
    if let unseen @ 1.. = record.masked().filter(is_there).count() {
        summary += &format!(", without {unseen} that a sandbox masked");
    }
    if let Some(name) = signed_by {
        summary += &format!(", signed by {name}");
    } else if let Some(signers) = &signers {
        summary += &format!(", waits for the signature of {}", signers.names());
        let help = format!("it counts once {} has run: {signed_line}", signers.names());
        let finding = Finding::new(
            CheckCode::SignatureMissing,
            "the receipt has no signature",
            help,
        );
        return Ok(Judgement::unmet(summary, finding));
    }
    Ok(Judgement::on(record, summary, Findings::default()))
}

fn exit_message(exit_code: u64) -> String {
    let meaning = match exit_code {
        126 => ", which usually means that it could not be executed".into(),
        127 => ", which usually means that it was not found".into(),
        129..=192 => format!(
            ", which usually means that signal {} killed it",
            exit_code - 128
        ),
        _ => String::new(),
    };
    format!("the command exited with status {exit_code}{meaning}")
}

/// An output that the run wrote, and that has been removed since, is missing too.
fn missing_outputs(
    criterion: &Run,
    record: &Record,
    context: &Context<'_>,
    line: &str,
) -> Findings {
    let mut findings = Findings::default();
    for path in criterion.output_paths().filter(|path| {
        entries::within(&context.tree.entries, path)
            .next()
            .is_none()
    }) {
        let is_symlink = |above: &&str| {
            matches!(
                entries::state_at(&context.tree.entries, above),
                Some(EntryState::Symlink { .. })
            )
        };
        let (message, advice) =
            if let Some(link) = tree_path::directories_above(path).find(is_symlink) {
                (
                    format!(
                        "lies behind the symlink {}, which is never followed",
                        quoted(link)
                    ),
                    "put a real directory there, then run it again",
                )
            } else if entries::within(record.outputs(), path).next().is_some() {
                ("was removed after the run ended".into(), "run it again")
            } else {
                (
                    "is an output of this run, and the command wrote nothing there".into(),
                    "make it write there, then run it again",
                )
            };
        let help = format!("{advice}: {line}");
        findings.add(Finding::new(CheckCode::OutputMissing, message, help).about(path));
    }
    findings
}

fn changed_outputs(
    criterion: &Run,
    record: &Record,
    context: &Context<'_>,
    line: &str,
) -> Findings {
    let outputs = Subtrees::new(criterion.output_paths());
    let mut findings = Findings::default();
    let mut add = |path: &str, message: &str, advice: &str| {
        findings.add_with(CheckCode::OutputChanged, || {
            let help = format!("{advice}: {line}");
            Finding::new(CheckCode::OutputChanged, message, help).about(path)
        });
    };
    let is_output = |path: &str| outputs.covers(path);
    for difference in entries::differences(record.outputs(), &context.tree.entries, is_output) {
        let message = format!("{} after the run ended", difference.describe());
        add(
            &difference.path,
            &message,
            "run it again, and leave its outputs as they are",
        );
    }
    for Entry { path, state } in record.unwritten_outputs() {
        if is_read_as_evidence(context.task, path)
            && entries::state_at(&context.tree.entries, path) == Some(*state)
        {
            add(
                path,
                "is read as evidence, but was there before the run, which did not write it",
                "delete it, then run it again",
            );
        }
    }
    findings
}

fn is_read_as_evidence(task: &Task2, path: &str) -> bool {
    task.criteria.iter().any(|criterion| match criterion {
        Criterion::Tests(criterion) => criterion.reads(path),
        Criterion::Data(criterion) => criterion.path.normal() == path,
        Criterion::Changes(_)
        | Criterion::Suite(_)
        | Criterion::Run(_)
        | Criterion::File(_)
        | Criterion::Approval(_) => false,
    })
}
