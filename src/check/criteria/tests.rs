//! The `tests` criterion: JUnit reports show no failure, and enough tests that passed.

use super::context::Context;
use super::judgement::Judgement;
use crate::check::report::Finding;
use crate::check::tree::Unusable;
use crate::diagnostic::nearest_names;
use crate::diagnostic::text::{self, quoted};
use crate::document::accents;
use crate::testing::results::Outcome;
use crate::wire::common::CheckCode;
use crate::wire::task_2::Tests;

pub fn judge(criterion: &Tests, context: &Context<'_>) -> Result<Judgement, Unusable> {
    let Tests {
        id,
        type_: _,
        description: _,
        path,
        min_passed,
        max_skipped,
        must_pass,
    } = criterion;
    let tally = context
        .tallies
        .iter()
        .find(|tally| tally.criterion.id == *id);
    let proof = tally.map_or(Ok(None), |tally| tally.read.clone())?;
    let Some((tally, proof)) = tally.zip(proof) else {
        let message = "contains no JUnit report, so no test passed";
        let help = context.evidence.advice(path.normal());
        let finding = Finding::new(CheckCode::TooFewTests, message, help);
        return Ok(Judgement::unmet("no report", finding.about(path.normal())));
    };

    let mut findings = tally.failures.clone();
    if tally.passed < *min_passed {
        let passed = text::count(tally.passed as usize, "test");
        let message = format!("{passed} passed, and the task requires at least {min_passed}");
        let help = "see that every test is found, runs and passes";
        findings.add(Finding::new(CheckCode::TooFewTests, message, help));
    }
    if let Some(max) = max_skipped.filter(|max| tally.skipped > *max) {
        let skipped = text::count(tally.skipped as usize, "test");
        let message = format!("{skipped} skipped, and the task allows at most {max}");
        let help = "make the skipped tests run";
        findings.add(Finding::new(CheckCode::TooManySkipped, message, help));
    }
    for name in must_pass.iter().flatten() {
        let (fact, help) = match tally.wanted.get(name.as_str()).copied().flatten() {
            Some(Outcome::Passed) => continue,
            Some(Outcome::Failed) => ("failed", Some("make it pass")),
            Some(Outcome::Skipped) => ("was skipped", Some("make it run and pass")),
            None => ("is not in the report", None),
        };
        findings.add_with(CheckCode::TestMissing, || {
            let message = format!("the test {} must pass, and {fact}", quoted(name));
            let help = help.map_or_else(|| help_for_absent(name, &tally.names), Into::into);
            Finding::new(CheckCode::TestMissing, message, help)
        });
    }

    let mut summary = format!("{} passed", tally.passed);
    for (count, outcome) in [(tally.failed, "failed"), (tally.skipped, "skipped")] {
        if count > 0 {
            summary += &format!(", {count} {outcome}");
        }
    }
    Ok(Judgement::on(proof, summary, findings).with_passed_tests(Some(tally.passed as usize)))
}

fn help_for_absent(name: &str, present: &[[String; 2]]) -> String {
    let other_forms = accents::other_forms(name);
    if present
        .iter()
        .flatten()
        .any(|name| other_forms.contains(name))
    {
        return accents::HELP.into();
    }
    match text::list(nearest_names(name, present).into_iter().map(quoted)).as_str() {
        "" => "see that it exists and runs".into(),
        names => format!("see that it exists and runs; the nearest names are {names}"),
    }
}
