//! The `suite` criterion: the tests may grow, and any other change to them is shown.

use super::context::Context;
use super::judgement::Judgement;
use super::run;
use crate::check::record::StartPlace;
use crate::check::report::{Finding, REVIEW_HELP};
use crate::check::tree::{Inputs, Unusable};
use crate::diagnostic::text;
use crate::testing::{Change, ChangeKind, Subject};
use crate::wire::task_2::{Suite, SuiteOnChange};

const FAIL_HELP: &str =
    "undo this; the task lets the tests grow, and allows no other change to them";

/// `approved` has the inputs of the approvals that have passed.
pub fn judge(
    criterion: &Suite,
    context: &Context<'_>,
    approved: &[Inputs<'_>],
) -> Result<Judgement, Unusable> {
    let Suite {
        id,
        type_: _,
        description: _,
        // The comparison has applied these two.
        tests: _,
        except: _,
        on_change,
    } = criterion;
    let mut of_each = context.task.suites().zip(context.test_changes);
    let changes = of_each.find(|(suite, _)| suite.id == *id);
    let (Some(comparison), Some((_, changes))) = (context.comparison, changes) else {
        let finding = StartPlace::new(context.root, None).missing();
        return Ok(Judgement::unmet("not checked", finding));
    };
    let mut changes = changes.clone();
    if changes
        .listed
        .iter()
        .any(|change| change.subject == Subject::Test)
    {
        changes.put_first(&run::failed_before(context)?);
    }
    let is_reviewed = *on_change == SuiteOnChange::Review;
    let is_settled = |change: &&Change| {
        let is_covered = approved.iter().any(|inputs| inputs.covers(&change.path));
        is_reviewed && is_covered && context.tree.may_be_input(&change.path)
    };
    let (settled, open): (Vec<_>, Vec<_>) = changes.listed.iter().partition(is_settled);

    let help = if is_reviewed { REVIEW_HELP } else { FAIL_HELP };
    let finding = |change: &&Change| match context.task.forbids_text_in(&change.path) {
        // Its lines could show what `forbid` found.
        true => Finding::of_test_change(&Change::clone(change).showing(Vec::new()), help),
        false => Finding::of_test_change(change, help),
    };
    let findings = Vec::from_iter(open.iter().map(finding));
    let summary = summary(&open, settled.len(), changes.new_tests);
    Ok(Judgement::of_changes(
        comparison,
        summary,
        findings,
        is_reviewed,
    ))
}

fn summary(open: &[&Change], settled: usize, new_tests: usize) -> String {
    let count = |subject, is_counted: fn(&Change) -> bool| {
        open.iter()
            .filter(|change| change.subject == subject && is_counted(change))
            .count()
    };
    fn is_file(change: &Change) -> bool {
        change.kind == ChangeKind::Unreadable || change.line.is_none()
    }
    let parts = [
        (
            count(Subject::Test, |change| {
                !is_file(change) && !change.is_loss()
            }),
            "test",
            "changed",
        ),
        (
            count(Subject::Test, |change| !is_file(change) && change.is_loss()),
            "test",
            "removed",
        ),
        (
            count(Subject::Test, is_file),
            "test file",
            "changed as a whole",
        ),
        (
            count(Subject::Support, |_| true),
            "change",
            "to the tests' support",
        ),
        (
            count(Subject::Settings, |_| true),
            "change",
            "to the runner's settings",
        ),
        (settled, "change", "approved"),
        (new_tests, "test", "added"),
    ];
    let parts = parts.iter().filter(|(number, ..)| *number > 0);
    let parts = text::list(
        parts.map(|(number, noun, rest)| format!("{} {rest}", text::count(*number, noun))),
    );
    match parts.as_str() {
        "" => "no test was changed or removed".into(),
        _ => parts,
    }
}
