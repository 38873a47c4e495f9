//! Counts what JUnit reports say. Each report is read once, for all the `tests` criteria together.

use std::collections::{BTreeSet, HashMap};

use super::proof::Proof;
use crate::check::limits::MAX_TEST_NAME_BYTES;
use crate::check::report::{Finding, Findings};
use crate::check::tree::{Evidence, Unusable};
use crate::diagnostic::text::quoted;
use crate::diagnostic::{Fault, text};
use crate::document;
use crate::testing::results::Outcome;
use crate::testing::results::junit::{self, Case, Item, NotWellFormed, RootElement};
use crate::wire::common::CheckCode;
use crate::wire::task_2::{Task2, Tests};

pub struct Tally<'a> {
    pub criterion: &'a Tests,
    /// None if no report was found. After an error, the criterion's other reports are skipped.
    pub read: Result<Option<Proof>, Unusable>,
    pub passed: u64,
    pub skipped: u64,
    pub failed: u64,
    pub failures: Findings,
    /// For each name in `mustPass`, the worst outcome of a case that has it.
    pub wanted: HashMap<&'a str, Option<Outcome>>,
    /// Each case's two spellings, if there is a `mustPass`.
    pub names: Vec<[String; 2]>,
    name_bytes_left: usize,
}

#[derive(Clone, Copy)]
struct ReportText<'a> {
    path: &'a str,
    text: &'a str,
}

enum XmlFile {
    Junit(Proof),
    /// The finding counts only if a criterion names this file, and not its directory.
    OfAnotherTool(Finding),
}

impl<'a> Tally<'a> {
    pub fn of_each(task: &'a Task2, evidence: &Evidence<'_>) -> Vec<Self> {
        let mut tallies = Vec::new();
        let mut paths = BTreeSet::new();
        for criterion in task.tests() {
            let listed = evidence.list(criterion.path.normal());
            let must_pass = criterion.must_pass.iter().flatten();
            tallies.push(Self {
                criterion,
                read: listed.map(|listed| paths.extend(listed)).map(|()| None),
                passed: 0,
                skipped: 0,
                failed: 0,
                failures: Findings::default(),
                wanted: must_pass.map(|name| (name.as_str(), None)).collect(),
                names: Vec::new(),
                name_bytes_left: MAX_TEST_NAME_BYTES / task.tests().count(),
            });
        }
        for path in &paths {
            let is_reader = |tally: &&mut Self| tally.read.is_ok() && tally.criterion.reads(path);
            let mut readers = Vec::from_iter(tallies.iter_mut().filter(is_reader));
            if readers.is_empty() {
                continue;
            }
            let file = read(path, evidence, |report, item| {
                for tally in &mut readers {
                    tally.add(report, &item);
                }
            });
            for tally in readers {
                tally.read = match &file {
                    Ok(XmlFile::Junit(proof)) => Ok(Some(*proof)),
                    Ok(XmlFile::OfAnotherTool(_)) if tally.criterion.path.normal() != path => {
                        continue;
                    }
                    Ok(XmlFile::OfAnotherTool(finding)) => Err(Unusable::Fails(finding.clone())),
                    Err(unusable) => Err(unusable.clone()),
                };
            }
        }
        tallies
    }

    fn add(&mut self, report: ReportText<'_>, item: &Item) {
        let case = match item {
            Item::Case(case) => case,
            Item::BrokenSuite {
                name,
                message,
                offset,
            } => return self.add_failure(report, *offset, "suite", name, message),
            // This criterion reads the reports of any tool, and some of those count wrongly.
            Item::UncountedPasses => return,
        };
        match case.outcome {
            Outcome::Passed => self.passed += 1,
            Outcome::Skipped => self.skipped += 1,
            Outcome::Failed => {
                self.failed += 1;
                let name = case.full_name();
                self.add_failure(report, case.offset, "test", &name, &case.message);
            }
        }
        if !self.wanted.is_empty() {
            self.add_names(case);
        }
    }

    fn add_names(&mut self, case: &Case) {
        let names = [case.name.to_string(), case.full_name()];
        for name in &names {
            if let Some(worst) = self.wanted.get_mut(name.as_str()) {
                *worst = (*worst).max(Some(case.outcome));
            }
        }
        let bytes = size_of_val(&names) + names.iter().map(String::len).sum::<usize>();
        if let Some(left) = self.name_bytes_left.checked_sub(bytes) {
            self.name_bytes_left = left;
            self.names.push(names);
        }
    }

    fn add_failure(
        &mut self,
        report: ReportText<'_>,
        offset: usize,
        kind: &str,
        name: &str,
        why: &str,
    ) {
        let subject = |quote: fn(&str) -> String| match name {
            "" => format!("a {kind} without a name"),
            _ => format!("the {kind} {}", quote(name)),
        };
        self.failures.add_with(CheckCode::TestsFailed, || {
            let mut message = format!("{} failed", subject(quoted));
            if !why.is_empty() {
                message += &format!(": {}", text::clip(why, 200));
            }
            let help = "fix the cause, then run the tests again";
            Finding::new(CheckCode::TestsFailed, message, help)
                .with_safe_message(format!("{} failed", subject(text::quote_for_model)))
                .about(report.path)
                .on_line(Some(document::line_at(report.text, offset)))
        });
    }
}

/// Calls `visit` on the items of one report.
fn read(
    path: &str,
    evidence: &Evidence<'_>,
    mut visit: impl FnMut(ReportText<'_>, Item),
) -> Result<XmlFile, Unusable> {
    let file = evidence.open(path)?;
    let bytes = file.bytes()?;
    // An XML file of another tool is skipped whatever its encoding is, so the encoding is
    // checked only afterwards.
    let text = &String::from_utf8_lossy(document::without_bom(bytes));
    let root = junit::parse(text.as_bytes(), |item| {
        visit(ReportText { path, text }, item)
    });
    let misencoded = document::plain_text(bytes)
        .err()
        .map(|fault| file.invalid(&fault));
    match (root, misencoded) {
        (Ok(RootElement::Junit), None) => Ok(XmlFile::Junit(Proof::from(&*file))),
        (Ok(RootElement::Other(name)), None) => {
            let message = format!("is no JUnit report: its root element is {}", quoted(&name));
            let hint =
                "have the test runner write JUnit XML, whose root is `testsuites` or `testsuite`";
            let fault = Fault::new("", message).hint(hint);
            Ok(XmlFile::OfAnotherTool(file.invalid(&fault)))
        }
        // In UTF-16, even the root of a JUnit report seems to be another.
        (Ok(RootElement::Other(_)), Some(finding)) if !bytes.contains(&0) => {
            Ok(XmlFile::OfAnotherTool(finding))
        }
        (_, Some(finding)) => Err(Unusable::Fails(finding)),
        (Err(NotWellFormed { why, offset }), None) => {
            let message = format!(
                "is not well-formed XML: {}",
                text::clip(&why.to_string(), 200)
            );
            let fault = Fault::new("", message).at(document::position_at(text.as_bytes(), offset));
            Err(Unusable::Fails(file.invalid(&fault)))
        }
    }
}
