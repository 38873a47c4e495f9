//! Finds the tests that failed, and those that should have run and did not.

use foldhash::HashMap;

use super::definitions::Expected;
use super::files::Extent;
use super::judge::{Judge, Loss};
use super::names::{self, Named};
use super::neighbours::Neighbour;
use super::remark::{Place, Remark, RemarkKind, Totals};
use super::roll::{Parsed, Roll, origins};
use super::subject::{Baseline, BaselineKind, Subject};
use super::{examples, strays, unknown};
use crate::testing::change::{Changes, TestId};
use crate::testing::comparison::compare;
use crate::testing::files::Side;
use crate::testing::results::{Outcome, TestResult};

/// Calls `remark` on each test that keeps the run from passing. `now` is sorted.
pub fn account_for(
    subject: &Subject<'_>,
    neighbours: &[Neighbour<'_>],
    now: &[TestResult],
    baseline: Option<&Baseline<'_>>,
    mut remark: impl FnMut(Remark<'_>),
) -> Totals {
    let before = baseline.map_or(&[][..], |baseline| baseline.tests);
    let exact = baseline.filter(|baseline| {
        !baseline
            .outdated
            .iter()
            .any(|path| subject.is_of_tests(path))
    });
    let is_as_before = exact.is_some_and(|baseline| went_as_before(baseline, now));
    let extent = match is_as_before {
        true => Extent::Changed,
        false => Extent::All,
    };
    let parsed = Parsed::of(subject, extent);
    let changes = match parsed.has_changed_tests(subject) {
        true => compare(subject.versions, &subject.layout),
        false => Changes::default(),
    };
    let old = Roll::call(subject, &parsed, Side::Old, before);
    let new = Roll::call(subject, &parsed, Side::New, now);
    let origins = origins(
        &old.definitions,
        &new.definitions,
        &changes,
        &subject.versions.changed,
    );

    let mut losses = HashMap::<usize, Loss>::default();
    let mut differing_unknown = Vec::new();
    for named in names::side_by_side(before, now) {
        let owner = new.owner_in(&named.now);
        if named.now.tally.failed > 0 {
            let origin = owner
                .and_then(|owner| origins[owner].filter(|origin| old.id(*origin) != new.id(owner)));
            let under_old_name = origin.map(|origin| old.tally(origin));
            let is_old =
                named.now.tally.failed <= under_old_name.unwrap_or(named.before.tally).failed;
            remark(Remark {
                kind: if is_old {
                    RemarkKind::StillFailing
                } else {
                    RemarkKind::Failed
                },
                suite: named.suite,
                name: named.name,
                place: owner.map(|owner| new.place(owner)),
            });
        }
        if let Some(path) = examples::rewritten_in(subject, &named) {
            remark(Remark {
                kind: RemarkKind::Rewritten,
                suite: named.suite,
                name: named.name,
                place: Some(Place { path, line: None }),
            });
        }
        match old.owner_in(&named.before) {
            Some(origin) if named.is_lost_case(now) => {
                losses.entry(origin).or_default().add(&named)
            }
            None if owner.is_none() && !is_as_before && differs(&named) => {
                differing_unknown.push(named)
            }
            _ => {}
        }
    }

    let judge = Judge {
        baseline,
        is_exact: exact.is_some(),
        changes: &changes,
        old: &old,
        new: &new,
        losses,
    };
    let mut remark_on = |index: usize, kind| {
        remark(Remark {
            kind,
            suite: "",
            name: &new.definitions[index].test.name,
            place: Some(new.place(index)),
        });
    };
    for (index, origin) in origins.iter().enumerate() {
        let Some(kind) = judge.what_is_missing(index, *origin) else {
            continue;
        };
        let has_moved =
            origin.is_some_and(|origin| old.place(origin).path != new.place(index).path);
        let expects_it = |other: &Neighbour<'_>| other.expects(subject.versions, new.id(index));
        let is_of_another_run = has_moved
            && new.definitions[index].expected != Expected::Surely
            && neighbours.iter().any(expects_it);
        if !is_of_another_run {
            remark_on(index, kind);
        }
    }
    let newcomers = (0..origins.len()).filter(|index| origins[*index].is_none());
    for index in strays::among(newcomers.clone(), &new, extent, subject, neighbours, now) {
        remark_on(index, RemarkKind::Unreached);
    }
    if exact.is_some() {
        unknown::account_for(subject, now, &differing_unknown, &mut remark);
    }

    totals(
        now,
        exact,
        newcomers.map(|index| new.tally(index).passed).sum(),
    )
}

/// If so, only a file that changed can have a test that did not run.
fn went_as_before(baseline: &Baseline<'_>, now: &[TestResult]) -> bool {
    baseline.kind == BaselineKind::BeforeStart
        && names::side_by_side(baseline.tests, now).all(|named| {
            let (before, now) = (named.before.tally, named.now.tally);
            before.failed + now.failed + named.lost() == 0 && now.skipped <= before.skipped
        })
}

/// `of_new_definitions` counts the passes of tests that the start did not define. A baseline also
/// shows new cases, and new tests whose definitions are not known.
fn totals(now: &[TestResult], exact: Option<&Baseline<'_>>, of_new_definitions: usize) -> Totals {
    let count = |outcome| {
        now.iter()
            .filter(|result| result.outcome == outcome && !result.name.is_empty())
            .count()
    };
    let passed = count(Outcome::Passed);
    let new = exact.map_or(of_new_definitions, |baseline| {
        let growth = now.len().saturating_sub(baseline.tests.len());
        let gained = names::side_by_side(baseline.tests, now).map(|named| named.gained());
        of_new_definitions.max(growth).min(gained.sum()).min(passed)
    });
    Totals {
        passed,
        skipped: count(Outcome::Skipped),
        failed: count(Outcome::Failed),
        new,
    }
}

/// Returns those of the start's tests in changed files that failed in the baseline.
pub fn failed_in_baseline(subject: &Subject<'_>, baseline: &[TestResult]) -> Vec<TestId> {
    let parsed = Parsed::of(subject, Extent::Changed);
    let old = Roll::call(subject, &parsed, Side::Old, baseline);
    let failed = (0..old.definitions.len()).filter(|index| old.tally(*index).failed > 0);
    let id = |(path, name): (&str, &str)| TestId {
        path: path.into(),
        name: name.into(),
    };
    failed.map(|index| id(old.id(index))).collect()
}

fn differs(named: &Named<'_>) -> bool {
    let is_test = !named.name.is_empty();
    is_test
        && (named.lost() + named.gained() > 0
            || named.now.tally.skipped != named.before.tally.skipped)
}
