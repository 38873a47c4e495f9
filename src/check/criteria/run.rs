//! The `run` criterion: a command succeeded on the files as they are now.

use super::judgement::{Findings, Judgement};
use super::tests;
use crate::check::paths;
use crate::check::record::{Receipt, Record, SignatureStatus, Signers, StoredRecord};
use crate::check::report::{Blocked, Finding, quoted};
use crate::check::tree::{Inputs, Subtrees, entries, receipt_path};
use crate::diagnostic::text;
use crate::os::fs::{Entry, EntryState, Sha256};
use crate::wire::common::CheckCode;
use crate::wire::record as wire;
use crate::wire::task_2::{Criterion, Run, Task2};

/// What a run is judged against.
pub struct RunContext<'a> {
    pub task: &'a Task2,
    pub task_sha256: Sha256,
    pub entries: &'a [Entry],
    /// The command that makes this run.
    pub run_line: &'a str,
    /// The same command for somebody who has a signer's key.
    pub signed_run_line: &'a str,
}

/// Checks the requirements in order, and stops at the first that is not met.
pub fn judge(
    criterion: &Run,
    receipt: &Receipt,
    context: &RunContext<'_>,
) -> Result<Judgement, Blocked> {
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
    let line = &context.run_line;
    let name = text::path(receipt_path(id));
    let failed = |summary: &str, code: CheckCode, message: String, advice: &str| {
        Ok(Judgement::unmet(
            summary,
            Finding::new(code, message, format!("{advice}: {line}")),
        ))
    };
    let record: &Record = match &receipt.content {
        StoredRecord::Valid(record) => record,
        StoredRecord::Missing => {
            let message = "there is no receipt for this command";
            return failed(
                "not run",
                CheckCode::ReceiptMissing,
                message.into(),
                "run it",
            );
        }
        StoredRecord::Invalid(why) => {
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
        match signers.judge(&receipt.signed, context.signed_run_line) {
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
    if !record.is_for_task(&context.task.task_id, context.task_sha256) {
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

    let stale = stale_inputs(criterion, record, context)?;
    if stale.count() > 0 {
        return Ok(Judgement::on(
            record,
            format!(
                "{} changed since the run",
                text::count(stale.count(), "input")
            ),
            stale,
        ));
    }
    let missing = missing_outputs(criterion, record, context);
    if missing.count() > 0 {
        return Ok(Judgement::on(
            record,
            format!("{} missing", text::count(missing.count(), "output")),
            missing,
        ));
    }
    let changed = changed_outputs(criterion, record, context);
    if changed.count() > 0 {
        let summary = format!(
            "{} not from this run",
            text::count(changed.count(), "output")
        );
        return Ok(Judgement::on(record, summary, changed));
    }

    let mut summary = format!(
        "succeeded on {}",
        text::count(record.entries().len(), "input")
    );
    if let Some(name) = signed_by {
        summary += &format!(", signed by {name}");
    } else if let Some(signers) = &signers {
        summary += &format!(", waits for the signature of {}", signers.names());
        let help = format!(
            "it counts once {} has run: {}",
            signers.names(),
            context.signed_run_line
        );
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

fn stale_inputs(
    criterion: &Run,
    record: &Record,
    context: &RunContext<'_>,
) -> Result<Findings, Blocked> {
    let inputs = Inputs::of_run(context.task, criterion)?;
    let mut findings = Findings::default();
    for difference in entries::differences(record.entries(), context.entries) {
        if inputs.covers(difference.path) {
            findings.add_with(CheckCode::ReceiptStale, || {
                let message = format!("{} after the run began", difference.describe());
                let help = format!("run it again after the last edit: {}", context.run_line);
                Finding::new(CheckCode::ReceiptStale, message, help).about(difference.path)
            });
        }
    }
    Ok(findings)
}

/// An output that the run wrote, and that has been removed since, is missing too.
fn missing_outputs(criterion: &Run, record: &Record, context: &RunContext<'_>) -> Findings {
    let mut findings = Findings::default();
    for path in criterion
        .output_paths()
        .filter(|path| entries::within(context.entries, path).next().is_none())
    {
        let is_symlink = |above: &&str| {
            matches!(
                entries::state_at(context.entries, above),
                Some(EntryState::Symlink { .. })
            )
        };
        let (message, advice) = if let Some(link) = paths::directories_above(path).find(is_symlink)
        {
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
        findings.add(
            Finding::new(
                CheckCode::OutputMissing,
                message,
                format!("{advice}: {}", context.run_line),
            )
            .about(path),
        );
    }
    findings
}

fn changed_outputs(criterion: &Run, record: &Record, context: &RunContext<'_>) -> Findings {
    let outputs = Subtrees::new(criterion.output_paths());
    let mut findings = Findings::default();
    let mut add = |path: &str, message: &str, advice: &str| {
        findings.add_with(CheckCode::OutputChanged, || {
            Finding::new(
                CheckCode::OutputChanged,
                message,
                format!("{advice}: {}", context.run_line),
            )
            .about(path)
        });
    };
    for difference in entries::differences(record.outputs(), context.entries) {
        if outputs.covers(difference.path) {
            let message = format!("{} after the run ended", difference.describe());
            add(
                difference.path,
                &message,
                "run it again, and leave its outputs as they are",
            );
        }
    }
    for Entry { path, state } in record.unwritten_outputs() {
        if is_read_as_evidence(context.task, path)
            && entries::state_at(context.entries, path) == Some(*state)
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
        Criterion::Tests(criterion) => tests::reads(criterion, path),
        Criterion::Data(criterion) => criterion.path.normal() == path,
        Criterion::Changes(_) | Criterion::Run(_) | Criterion::File(_) | Criterion::Approval(_) => {
            false
        }
    })
}
