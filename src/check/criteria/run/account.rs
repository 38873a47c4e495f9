//! What the results in a run's receipt come to, beside its baseline and the tests of the tree.

use std::collections::BTreeSet;

use foldhash::HashSet;

use super::baseline;
use crate::check::criteria::context::Context;
use crate::check::record::Record;
use crate::check::report::{Blocked, Findings, results};
use crate::check::suite;
use crate::check::tree::Inputs;
use crate::diagnostic::text;
use crate::testing::TestId;
use crate::testing::results::Outcome;
use crate::testing::roster::{self, Baseline, BaselineKind, Remark, RemarkKind, Totals};
use crate::wire::task_2::Run;

#[derive(Default)]
pub struct Account {
    pub failures: Findings,
    /// Those that no approval has settled.
    pub for_review: Findings,
    totals: Totals,
    has_baseline: bool,
    /// How many tests were skipped with no excuse, and how many did not run for another reason.
    skipped: usize,
    not_run: usize,
    approved: usize,
}

impl Account {
    /// `approved` has the inputs of the approvals that have passed.
    pub fn of(
        run: &Run,
        record: &Record,
        context: &Context<'_>,
        approved: &[Inputs<'_>],
    ) -> Result<Self, Blocked> {
        let now = record.tests().unwrap_or_default();
        let (earlier, none_outdated) = (baseline::find(run, context)?, BTreeSet::new());
        let baseline = match &earlier {
            Some(earlier) => Some(Baseline {
                tests: earlier.record.tests().unwrap_or_default(),
                kind: earlier.kind,
                outdated: &earlier.outdated,
            }),
            None => {
                baseline::is_on_the_tree_of_the_start(record, run, context)?.then_some(Baseline {
                    tests: now,
                    kind: BaselineKind::Itself,
                    outdated: &none_outdated,
                })
            }
        };
        let line = context.commands.run(context.task, run);
        let is_approved = |remark: &Remark<'_>| {
            approved.iter().any(|inputs| match remark.place {
                Some(place) => inputs.covers(place.path) && context.tree.may_be_input(place.path),
                None => inputs.are_the_whole_tree(),
            })
        };
        let mut account = Self {
            has_baseline: earlier.is_some(),
            ..Self::default()
        };
        account.totals = context.with_versions(|versions| {
            let add = |remark: Remark<'_>| account.add(&remark, is_approved(&remark), &line);
            let subject = suite::subject_of(run, versions);
            let neighbours = suite::neighbours_of(run, context.task);
            Ok(subject
                .map(|subject| {
                    roster::account_for(&subject, &neighbours, now, baseline.as_ref(), add)
                })
                .unwrap_or_default())
        })?;
        Ok(account)
    }

    pub fn passed(&self) -> usize {
        self.totals.passed
    }

    /// Such as "297 passed, 4 new, 2 skipped as before".
    pub fn summary(&self) -> String {
        let Totals {
            passed,
            skipped,
            failed,
            new,
        } = self.totals;
        let as_before = |is_so: bool| if is_so { " as before" } else { "" };
        let further = [
            (new, "new", ""),
            (failed, "failed", as_before(self.failures.count() == 0)),
            (
                skipped,
                "skipped",
                as_before(self.has_baseline && self.skipped == 0),
            ),
            (self.not_run, "not run", ""),
            (self.approved, "approved", ""),
        ];
        let further = further.into_iter().filter(|(count, ..)| *count > 0);
        let further = further.map(|(count, what, how)| format!("{count} {what}{how}"));
        text::list([format!("{passed} passed")].into_iter().chain(further))
    }

    fn add(&mut self, remark: &Remark<'_>, is_approved: bool, line: &str) {
        match remark.kind {
            RemarkKind::Failed | RemarkKind::StillFailing | RemarkKind::Rewritten => {}
            RemarkKind::Skipped | RemarkKind::PartlySkipped => self.skipped += 1,
            RemarkKind::Absent
            | RemarkKind::Unreached
            | RemarkKind::LostFailingCase
            | RemarkKind::RanLess { .. } => self.not_run += 1,
        }
        let findings = match remark.kind {
            RemarkKind::Failed => &mut self.failures,
            _ if is_approved => {
                self.approved += 1;
                return;
            }
            _ => &mut self.for_review,
        };
        findings.add_with(results::code_of(remark), || results::finding(remark, line));
    }
}

/// Returns those of the start's tests in changed files that failed in the baseline of any run.
pub fn failed_before(context: &Context<'_>) -> Result<HashSet<TestId>, Blocked> {
    let mut failed = HashSet::default();
    for run in context.task.runs().filter(|run| run.results.is_some()) {
        let baseline = baseline::find(run, context)?;
        let tests = baseline
            .as_ref()
            .and_then(|baseline| baseline.record.tests());
        if let Some(tests) =
            tests.filter(|tests| tests.iter().any(|test| test.outcome == Outcome::Failed))
        {
            failed.extend(context.with_versions(|versions| {
                let subject = suite::subject_of(run, versions);
                Ok(subject
                    .map(|subject| roster::failed_in_baseline(&subject, tests))
                    .unwrap_or_default())
            })?);
        }
    }
    Ok(failed)
}
