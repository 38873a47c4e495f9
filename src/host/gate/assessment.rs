//! Says what a check means for the turn: which criteria count, and what is new about them.

use std::collections::{BTreeMap, BTreeSet};

use super::debt::Debt;
use super::examination::Examination;
use super::project::{Project, Refused};
use super::table::Standing;
use crate::check::turn::{FindingKey, Inspection, Touched};
use crate::check::{CheckCode, CriterionResult, CriterionStatus, CriterionType, Finding};

/// A debt keeps the findings of earlier turns too, up to this many for each criterion.
const MAX_DEBT_FINDINGS: usize = 1000;

pub struct Assessment {
    pub standing: Standing,
    /// Those that count in this turn, in the task's order.
    pub criteria: Vec<CriterionResult>,
    /// The findings that need review, whether or not they have been heard.
    pub for_review: Vec<FindingKey>,
    /// Whether a run has newly failed on the files as they are.
    pub is_red: bool,
    pub examination: Examination,
}

/// How closely a project is looked at.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Scrutiny {
    /// The turn changed nothing there.
    None,
    /// The turn changed nothing there, but work that was given up on is left.
    DebtOnly,
    Full,
}

/// What decides whether a failure is the agent's to mend in this turn.
struct Circumstances<'a> {
    inspection: &'a Inspection,
    debt: Option<&'a Debt>,
    always: bool,
}

impl Scrutiny {
    fn of(examination: &Examination, project: &Project, always: bool) -> Self {
        let has_changed_task = has_changed_task(examination, project);
        let has_changed_files = examination.inspection.edits.as_ref() != Some(&project.at_prompt);
        if has_changed_files || has_changed_task || always || project.last_refusal.is_some() {
            Self::Full
        } else if project.has_debt_left() {
            Self::DebtOnly
        } else {
            Self::None
        }
    }
}

impl Assessment {
    pub fn of(examination: Examination, project: &Project, always: bool) -> Self {
        let scrutiny = Scrutiny::of(&examination, project, always);
        let inspection = &examination.inspection;
        let circumstances = Circumstances {
            inspection,
            debt: project.debt.as_ref(),
            always,
        };
        let mut criteria = inspection.report.criteria().to_vec();
        criteria.retain(|found| scrutiny != Scrutiny::None && circumstances.counts(found));
        let with = |status| Vec::from_iter(criteria.iter().filter(|it| it.status() == status));
        let (failed, pending) = (
            with(CriterionStatus::Failed),
            with(CriterionStatus::Pending),
        );

        let newly_failed = || failed.iter().filter(|found| circumstances.is_new(found));
        let is_red = newly_failed().any(|found| has_failed_on_these_files(found));
        let is_red_as_refused =
            |refused: &Refused| refused.was_red && refused.work_digest == inspection.work_digest;
        let has_stopped_on_red = is_red && project.last_refusal.iter().any(is_red_as_refused);
        let known_errors = project.debt.as_ref().map(|debt| &debt.errors);
        let has_new_failure = newly_failed().next().is_some()
            || has_unknown(&error_keys(inspection), known_errors)
            || has_changed_task(&examination, project);
        let standing = match scrutiny {
            Scrutiny::None => Standing::Untouched,
            Scrutiny::Full if has_stopped_on_red => Standing::StoppedOnRed,
            Scrutiny::Full if has_new_failure => Standing::Unmet,
            _ if !failed.is_empty() || !inspection.report.errors().is_empty() => {
                Standing::StillUnmet
            }
            _ if !pending.is_empty() => Standing::Pending,
            _ => Standing::Verified,
        };

        let needs_review =
            |finding: &Finding| finding.change().is_some() || finding.code().awaits_review();
        let for_review = (pending.iter().filter(|_| scrutiny == Scrutiny::Full))
            .flat_map(|criterion| keys(inspection, criterion, needs_review))
            .collect();
        Self {
            standing,
            criteria,
            for_review,
            is_red,
            examination,
        }
    }

    pub fn errors(&self) -> &[Finding] {
        self.examination.inspection.report.errors()
    }

    pub fn as_refused(&self) -> Refused {
        Refused {
            work_digest: self.examination.inspection.work_digest.clone(),
            was_red: self.is_red,
        }
    }

    /// Returns what is given up on if the turn closes now.
    pub fn debt(&self, project: &Project) -> Option<Debt> {
        if !self.standing.has_failure() {
            return None;
        }
        let inspection = &self.examination.inspection;
        let earlier = project.debt.clone().unwrap_or_default();
        let mut findings = BTreeMap::new();
        if !self.errors().is_empty() {
            // A check that is blocked shows nothing to be fixed.
            findings = earlier.findings.clone();
        }
        let is_failed = |found: &&CriterionResult| found.status() == CriterionStatus::Failed;
        for criterion in self.criteria.iter().filter(is_failed) {
            let mut known = keys(inspection, criterion, |_| true);
            // A receipt that is only out of date does not show that its failures are gone.
            let of_earlier = earlier.findings.get(criterion.id()).into_iter().flatten();
            known.extend(of_earlier.take(MAX_DEBT_FINDINGS).cloned());
            findings.insert(criterion.id().into(), known);
        }
        Some(Debt {
            findings,
            errors: error_keys(inspection),
            disputed_task: self
                .examination
                .restore_line
                .as_ref()
                .map(|_| project.task_seen),
            was_taken_over: earlier.was_taken_over,
        })
    }
}

impl Circumstances<'_> {
    /// A run none of whose files have changed is not required.
    fn counts(&self, criterion: &CriterionResult) -> bool {
        let is_taken_over = self.debt.is_some_and(|debt| debt.was_taken_over);
        let must_still_pass = is_taken_over && self.is_owed(criterion);
        self.inspection.touched(criterion.id()) != Some(Touched::NotSinceTheStart)
            || criterion.status() == CriterionStatus::Passed
            || self.always
            || must_still_pass
    }

    fn is_new(&self, failed: &CriterionResult) -> bool {
        let known = self.debt.and_then(|debt| debt.findings.get(failed.id()));
        let is_unknown = || has_unknown(&keys(self.inspection, failed, |_| true), known);
        let is_untested =
            failed.criterion_type() == CriterionType::Run && !failed.has_current_receipt;
        match self.inspection.touched(failed.id()) {
            None => is_unknown(),
            Some(Touched::InThisTurn) => is_untested || is_unknown(),
            Some(_) => self.always && !self.is_owed(failed),
        }
    }

    fn is_owed(&self, criterion: &CriterionResult) -> bool {
        (self.debt).is_some_and(|debt| debt.findings.contains_key(criterion.id()))
    }
}

/// Whether the task has changed, other than in the way that was given up on.
fn has_changed_task(examination: &Examination, project: &Project) -> bool {
    let given_up_on = project.debt.as_ref().and_then(|debt| debt.disputed_task);
    examination.restore_line.is_some() && given_up_on != Some(project.task_seen)
}

fn has_unknown(keys: &BTreeSet<FindingKey>, known: Option<&BTreeSet<FindingKey>>) -> bool {
    keys.iter()
        .any(|key| known.is_none_or(|known| !known.contains(key)))
}

fn has_failed_on_these_files(criterion: &CriterionResult) -> bool {
    let failures = [CheckCode::TestsFailed, CheckCode::RunFailed].map(Into::into);
    let is_failure = |finding: &Finding| failures.contains(&finding.code());
    criterion.has_current_receipt && criterion.findings().iter().any(is_failure)
}

fn error_keys(inspection: &Inspection) -> BTreeSet<FindingKey> {
    let errors = inspection.report.errors().iter();
    errors.map(|error| inspection.key(None, error)).collect()
}

/// Findings that are only counted have one key for their number.
fn keys(
    inspection: &Inspection,
    criterion: &CriterionResult,
    is_wanted: impl Fn(&Finding) -> bool,
) -> BTreeSet<FindingKey> {
    let (findings, omitted) = match criterion.test_changes() {
        [] => (criterion.findings(), criterion.omitted()),
        all => (all, 0),
    };
    let wanted = findings.iter().filter(|finding| is_wanted(finding));
    let mut keys =
        BTreeSet::from_iter(wanted.map(|found| inspection.key(Some(criterion.id()), found)));
    if omitted > 0 && !keys.is_empty() {
        keys.insert(FindingKey::of(&[criterion.id(), &omitted.to_string()]));
    }
    keys
}
