//! Whether a run succeeded, by its exit status and its results.

use super::account::Account;
use crate::check::criteria::context::Context;
use crate::check::criteria::judgement::Judgement;
use crate::check::record::Record;
use crate::check::report::{Blocked, Finding, Findings, results};
use crate::check::tree::Inputs;
use crate::diagnostic::text;
use crate::testing::results::{Outcome, ResultsFault, TestResult};
use crate::wire::common::CheckCode;
use crate::wire::task_2::Run;

pub enum Ending {
    Failed(Judgement),
    Accepted {
        summary: String,
        for_review: Findings,
        passed_tests: Option<usize>,
    },
}

pub fn has_no_failure(record: &Record) -> bool {
    let tests = record.tests().unwrap_or_default();
    tests.iter().all(|test| test.outcome != Outcome::Failed)
}

pub fn judge(
    criterion: &Run,
    record: &Record,
    exit_code: u64,
    fault: Option<ResultsFault>,
    context: &Context<'_>,
    approved: &[Inputs<'_>],
) -> Result<Ending, Blocked> {
    let failed = |cause: Option<String>| {
        let line = context.commands.run(context.task, criterion);
        Ok(Ending::Failed(run_failed(exit_code, cause, &line)))
    };
    if criterion.results.is_none() {
        let seen = record.entries().len() - record.masked().count();
        return match exit_code {
            0 => Ok(Ending::Accepted {
                summary: format!("succeeded on {}", text::count(seen, "input")),
                for_review: Findings::default(),
                passed_tests: None,
            }),
            _ => failed(None),
        };
    }

    let tests = record.tests().unwrap_or_default();
    let unusable = || failed(Some(results::why_unusable(criterion, fault)));
    if tests.is_empty() {
        return unusable();
    }
    let account = Account::of(criterion, record, context, approved)?;
    let summary = account.summary();
    if account.failures.count() > 0 {
        return Ok(Ending::Failed(Judgement::on(
            record,
            summary,
            account.failures,
        )));
    }
    // If every test was skipped, the findings about them say more than that none ran.
    let is_explained = has_no_failure(record) && account.for_review.count() > 0;
    if fault.is_some() || !tests.iter().any(TestResult::has_run) && !is_explained {
        unusable()
    } else if exit_code != 0 && has_no_failure(record) {
        failed(Some("no failed test explains that".into()))
    } else {
        Ok(Ending::Accepted {
            summary,
            passed_tests: Some(account.passed()),
            for_review: account.for_review,
        })
    }
}

fn run_failed(exit_code: u64, cause: Option<String>, line: &str) -> Judgement {
    let of_status = (exit_code != 0).then(|| exit_message(exit_code));
    let message = Vec::from_iter(of_status.into_iter().chain(cause)).join(", and ");
    let help = format!("fix the cause, then run it again: {line}");
    let finding = Finding::new(CheckCode::RunFailed, &message, help).with_safe_message(message);
    match exit_code {
        0 => Judgement::unmet("no usable results", finding),
        _ => Judgement::unmet(format!("exit status {exit_code}"), finding),
    }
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
