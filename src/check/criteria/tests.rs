//! The `tests` criterion: JUnit reports show no failure, and enough tests that passed.

use std::collections::{HashMap, HashSet};

use super::judgement::{Findings, Judgement, MAX_FINDINGS, Proof};
use crate::check::paths;
use crate::check::report::{Finding, quoted};
use crate::check::tree::{Evidence, Unusable};
use crate::diagnostic::{Fault, Nearest, text};
use crate::document::junit::{self, Case, CaseOutcome, Item, RootElement};
use crate::document::{self, accents};
use crate::wire::common::CheckCode;
use crate::wire::task_2::Tests;

/// Whether the criterion reads the entry at `path`.
pub fn reads(criterion: &Tests, path: &str) -> bool {
    let top = criterion.path.normal();
    path == top || paths::is_within(path, top) && path.to_ascii_lowercase().ends_with(".xml")
}

pub fn judge(criterion: &Tests, evidence: &Evidence<'_>) -> Result<Judgement, Unusable> {
    let Tests {
        id: _,
        type_: _,
        description: _,
        path,
        min_passed,
        max_skipped,
        must_pass,
    } = criterion;
    let reports = match evidence.list(path.normal())? {
        Some(found) => Reports {
            evidence,
            paths: found
                .into_iter()
                .filter(|path| reads(criterion, path))
                .collect(),
            is_named: false,
        },
        None => Reports {
            evidence,
            paths: vec![path.normal().into()],
            is_named: true,
        },
    };
    let mut tally = TestTally::default();
    tally
        .wanted
        .extend(must_pass.iter().flatten().map(|name| (name.as_str(), None)));
    let Some(proof) = reports.read(|report, item| tally.add(report, item))? else {
        let message = "contains no JUnit report, so no test passed";
        let finding = Finding::new(
            CheckCode::TooFewTests,
            message,
            (evidence.advice)(path.normal()),
        );
        return Ok(Judgement::unmet("no report", finding.about(path.normal())));
    };

    let TestTally {
        passed,
        skipped,
        failed,
        wanted,
        mut findings,
    } = tally;
    if passed < *min_passed {
        let message = format!(
            "{} passed, and the task requires at least {min_passed}",
            text::count(passed as usize, "test")
        );
        findings.add(Finding::new(
            CheckCode::TooFewTests,
            message,
            "see that every test is found, runs and passes",
        ));
    }
    if let Some(max) = max_skipped.filter(|max| skipped > *max) {
        let message = format!(
            "{} skipped, and the task allows at most {max}",
            text::count(skipped as usize, "test")
        );
        findings.add(Finding::new(
            CheckCode::TooManySkipped,
            message,
            "make the skipped tests run",
        ));
    }
    add_unmet_names(
        must_pass.as_deref().unwrap_or_default(),
        &wanted,
        &reports,
        &mut findings,
    )?;

    let mut summary = format!("{passed} passed");
    for (count, outcome) in [(failed, "failed"), (skipped, "skipped")] {
        if count > 0 {
            summary += &format!(", {count} {outcome}");
        }
    }
    Ok(Judgement::on(proof, summary, findings))
}

struct Reports<'a> {
    evidence: &'a Evidence<'a>,
    paths: Vec<String>,
    /// Whether the task names the one file, and not a directory.
    is_named: bool,
}

#[derive(Clone, Copy)]
struct ReportText<'a> {
    path: &'a str,
    text: &'a str,
}

impl Reports<'_> {
    /// Calls `visit` on the items of each report. Returns None if there is no report.
    fn read(&self, mut visit: impl FnMut(ReportText<'_>, Item)) -> Result<Option<Proof>, Unusable> {
        let mut proof = None;
        for path in &self.paths {
            let file = self.evidence.open(path)?;
            let bytes = file.read()?.bytes;
            // An XML file of another tool is skipped whatever its encoding is, so the encoding is
            // checked only afterwards.
            let text = &String::from_utf8_lossy(document::without_bom(&bytes));
            let root = junit::read(text, |item| visit(ReportText { path, text }, item));
            if !self.is_named && matches!(root, Ok(RootElement::Other(_))) && !text.contains('\0') {
                continue;
            }
            document::plain_text(&bytes).map_err(|fault| file.invalid(&fault))?;
            if let RootElement::Other(name) = root.map_err(|fault| file.invalid(&fault))? {
                let fault = Fault::new(
                    "",
                    format!("is no JUnit report: its root element is {}", quoted(&name)),
                );
                let hint = "have the test runner write JUnit XML, whose root is `testsuites` or \
                            `testsuite`";
                return Err(file.invalid(&fault.hint(hint)).into());
            }
            proof = Some(Proof::from(&file));
        }
        Ok(proof)
    }
}

#[derive(Default)]
struct TestTally<'a> {
    passed: u64,
    skipped: u64,
    failed: u64,
    /// For each name in `mustPass`, the worst outcome of a case that has it.
    wanted: HashMap<&'a str, Option<CaseOutcome>>,
    findings: Findings,
}

impl TestTally<'_> {
    fn add(&mut self, report: ReportText<'_>, item: Item) {
        let case = match item {
            Item::Case(case) => case,
            Item::BrokenSuite {
                name,
                message,
                offset,
            } => {
                return self.add_failure(report, offset, "suite", || name, &message);
            }
        };
        match case.outcome {
            CaseOutcome::Passed => self.passed += 1,
            CaseOutcome::Skipped => self.skipped += 1,
            CaseOutcome::Failed => {
                self.failed += 1;
                self.add_failure(
                    report,
                    case.offset,
                    "test",
                    || case.full_name(),
                    &case.message,
                );
            }
        }
        if !self.wanted.is_empty() {
            for name in names(&case) {
                if let Some(worst) = self.wanted.get_mut(name.as_str()) {
                    *worst = (*worst).max(Some(case.outcome));
                }
            }
        }
    }

    fn add_failure(
        &mut self,
        report: ReportText<'_>,
        offset: usize,
        kind: &str,
        name: impl FnOnce() -> String,
        message: &str,
    ) {
        self.findings.add_with(CheckCode::TestsFailed, || {
            let reason = if message.is_empty() {
                String::new()
            } else {
                format!(": {}", text::clip(message, 200))
            };
            let name = name();
            let finding = Finding::new(
                CheckCode::TestsFailed,
                format!("{} failed{reason}", subject(kind, &name, quoted)),
                "fix the cause, then run the tests again",
            );
            let finding =
                finding.with_safe_message(format!("{} failed", subject(kind, &name, text::quote)));
            finding
                .about(report.path)
                .on_line(Some(document::line_at(report.text, offset)))
        });
    }
}

fn subject(kind: &str, name: &str, quote: fn(&str) -> String) -> String {
    if name.is_empty() {
        format!("a {kind} without a name")
    } else {
        format!("the {kind} {}", quote(name))
    }
}

fn names(case: &Case) -> [String; 2] {
    [case.name.clone(), case.full_name()]
}

fn add_unmet_names(
    must_pass: &[String],
    outcomes: &HashMap<&str, Option<CaseOutcome>>,
    reports: &Reports<'_>,
    findings: &mut Findings,
) -> Result<(), Unusable> {
    let outcome_of = |name: &String| outcomes.get(name.as_str()).copied().flatten();
    let absent = must_pass
        .iter()
        .filter(|name| outcome_of(name).is_none())
        .take(MAX_FINDINGS);
    let mut nearest: HashMap<_, _> = absent.map(|name| (name, Nearest::to(name))).collect();
    let other_forms: HashSet<_> = nearest
        .keys()
        .flat_map(|name| accents::other_forms(name))
        .collect();
    let mut forms_found = HashSet::new();
    // The reports are read again to suggest names, which saves keeping every name in memory.
    if !nearest.is_empty() {
        reports.read(|_, item| {
            if let Item::Case(case) = item {
                let spellings = names(&case);
                for spelling in &spellings {
                    forms_found.extend(other_forms.get(&**spelling));
                }
                for search in nearest.values_mut() {
                    search.consider(&spellings);
                }
            }
        })?;
    }
    for name in must_pass {
        let (fact, help) = match outcome_of(name) {
            Some(CaseOutcome::Passed) => continue,
            Some(CaseOutcome::Failed) => ("failed", "make it pass".into()),
            Some(CaseOutcome::Skipped) => ("was skipped", "make it run and pass".into()),
            None => (
                "is not in the report",
                help_for_absent(name, nearest.get(name), &forms_found),
            ),
        };
        findings.add(Finding::new(
            CheckCode::TestMissing,
            format!("the test {} must pass, and {fact}", quoted(name)),
            help,
        ));
    }
    Ok(())
}

fn help_for_absent(
    name: &str,
    nearest: Option<&Nearest<'_>>,
    forms_found: &HashSet<&String>,
) -> String {
    let nearest = Vec::from_iter(nearest.into_iter().flat_map(Nearest::names));
    let other_forms = accents::other_forms(name);
    let help = "see that it exists and runs";
    if other_forms.iter().any(|form| forms_found.contains(form)) {
        accents::HELP.into()
    } else if nearest.is_empty() {
        help.into()
    } else {
        let names = text::list(nearest.into_iter().map(quoted));
        format!("{help}; the nearest names are {names}")
    }
}
