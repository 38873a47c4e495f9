//! What the elements of a report mean. Only `testcase` elements count, never a suite's totals.

use std::rc::Rc;

use foldhash::HashMap;
use quick_xml::events::BytesStart;

use super::syntax::{Malformed, attributes};
use crate::diagnostic::text;
use crate::testing::limits::MAX_XML_LEVELS;
use crate::testing::results::model::Outcome;

/// This much of a failure's text holds its first line.
const MESSAGE_BYTES: usize = 4000;

/// A `status` or a `result` that is none of these is no pass.
const PASSES: &[&str] = &[
    "",
    "pass",
    "passed",
    "ok",
    "success",
    "successful",
    "run",
    "completed",
    "flaky",
];

pub struct Case {
    pub classname: Rc<str>,
    pub name: Box<str>,
    pub outcome: Outcome,
    /// The first line of its first failure's message. It may be empty.
    pub message: Box<str>,
    /// Where its element starts in the text.
    pub offset: usize,
}

impl Case {
    pub fn full_name(&self) -> String {
        if self.classname.is_empty() {
            self.name.to_string()
        } else {
            format!("{}.{}", self.classname, self.name)
        }
    }
}

pub enum Item {
    Case(Case),
    /// A failure that no case shows.
    BrokenSuite {
        name: String,
        message: String,
        offset: usize,
    },
    /// A suite lists more passes than it has tests. pytest does so if it only sets the tests up.
    UncountedPasses,
}

enum Element {
    Suite(Box<Suite>),
    Case {
        case: Case,
        is_todo: bool,
    },
    /// A `failure` or an `error` directly in a case or a suite.
    Failure {
        message: String,
        content: String,
        offset: usize,
    },
    Other,
}

struct Suite {
    name: String,
    declared: Option<u64>,
    claimed_failures: f64,
    before: Counts,
    /// They wait for its end, which shows whether some are retries.
    cases: Vec<Case>,
    offset: usize,
}

/// What has been read so far.
#[derive(Clone, Copy, Default)]
struct Counts {
    cases: u64,
    failures: u64,
    /// The failures that do not count, since a retry passed or the test is a `todo`.
    forgiven: u64,
}

pub struct ReportReader<V> {
    open: Vec<Element>,
    pub has_root: bool,
    counts: Counts,
    /// That of the last case, which the next one is likely to share.
    classname: Rc<str>,
    visit: V,
}

impl<V: FnMut(Item)> ReportReader<V> {
    pub fn new(visit: V) -> Self {
        Self {
            open: Vec::new(),
            has_root: false,
            counts: Counts::default(),
            classname: Rc::default(),
            visit,
        }
    }

    /// Whether the root element has ended.
    pub fn is_over(&self) -> bool {
        self.has_root && self.open.is_empty()
    }

    pub fn start(&mut self, tag: &BytesStart<'_>, offset: usize) -> Result<(), Malformed> {
        if self.is_over() {
            return Err(Malformed::SecondRoot);
        }
        if self.open.len() >= MAX_XML_LEVELS {
            return Err(Malformed::TooDeep);
        }
        self.has_root = true;
        let element = match (tag.local_name().as_ref(), self.open.last_mut()) {
            _ if is_suite(tag) => {
                let [name, tests, failures, errors] =
                    attributes(tag, ["name", "tests", "failures", "errors"])?;
                let count = |count: &str| count.trim().parse::<f64>().unwrap_or(0.0).max(0.0);
                Element::Suite(Box::new(Suite {
                    name,
                    declared: tests.trim().parse().ok(),
                    claimed_failures: count(&failures) + count(&errors),
                    before: self.counts,
                    cases: Vec::new(),
                    offset,
                }))
            }
            ("testcase", _) => {
                let [classname, name, status, result] =
                    attributes(tag, ["classname", "name", "status", "result"])?;
                if *self.classname != classname {
                    self.classname = classname.into();
                }
                let case = Case {
                    classname: self.classname.clone(),
                    name: name.into(),
                    outcome: outcome_of(&status).max(outcome_of(&result)),
                    message: Box::default(),
                    offset,
                };
                Element::Case {
                    case,
                    is_todo: false,
                }
            }
            ("failure" | "error", Some(Element::Case { .. } | Element::Suite(_))) => {
                let [message] = attributes(tag, ["message"])?;
                Element::Failure {
                    message,
                    content: String::new(),
                    offset,
                }
            }
            ("skipped", Some(Element::Case { case, is_todo })) => {
                case.outcome = case.outcome.max(Outcome::Skipped);
                *is_todo |= attributes(tag, ["type"])? == ["todo"];
                Element::Other
            }
            ("flakyFailure" | "flakyError", Some(Element::Case { .. })) => {
                self.counts.forgiven += 1;
                Element::Other
            }
            _ => Element::Other,
        };
        self.open.push(element);
        Ok(())
    }

    pub fn text(&mut self, text: &str) -> Result<(), Malformed> {
        match self.open.last_mut() {
            None if !text.trim().is_empty() => return Err(Malformed::TextOutsideRoot),
            Some(Element::Failure { content, .. }) if content.len() < MESSAGE_BYTES => {
                content.push_str(&text[..text.floor_char_boundary(MESSAGE_BYTES)]);
            }
            _ => {}
        }
        Ok(())
    }

    pub fn end(&mut self) {
        match self.open.pop() {
            Some(Element::Case { mut case, is_todo }) => {
                if is_todo && case.outcome == Outcome::Failed {
                    case.outcome = Outcome::Skipped;
                    self.counts.forgiven += 1;
                }
                self.counts.cases += 1;
                match self.open.last_mut() {
                    Some(Element::Suite(suite)) if suite.declared.is_some() => {
                        suite.cases.push(case)
                    }
                    _ => self.case(case),
                }
            }
            Some(Element::Failure {
                message,
                content,
                offset,
            }) => {
                let message = first_line(&message).or(first_line(&content));
                let message = message.unwrap_or_default();
                match self.open.last_mut() {
                    Some(Element::Case { case, .. }) => {
                        case.outcome = Outcome::Failed;
                        if case.message.is_empty() {
                            case.message = text::shortened(message).into();
                        }
                    }
                    Some(Element::Suite(suite)) => {
                        let name = text::shortened(&suite.name).into();
                        self.broken_suite(name, message.into(), offset);
                    }
                    _ => {}
                }
            }
            Some(Element::Suite(suite)) => self.end_suite(*suite),
            Some(Element::Other) | None => {}
        }
    }

    fn end_suite(&mut self, suite: Suite) {
        let Suite { before, cases, .. } = suite;
        let listed = self.counts.cases - before.cases;
        let surplus = listed.saturating_sub(suite.declared.unwrap_or(listed));
        let mut passes = 0;
        for (is_retried, case) in retried(&cases, surplus).into_iter().zip(cases) {
            if is_retried {
                self.counts.cases -= 1;
                self.counts.forgiven += u64::from(case.outcome == Outcome::Failed);
            } else {
                passes += u64::from(case.outcome == Outcome::Passed);
                self.case(case);
            }
        }
        if suite.declared.is_some_and(|declared| passes > declared) {
            (self.visit)(Item::UncountedPasses);
        }
        let is_unexplained = self.counts.failures == before.failures
            && suite.claimed_failures > (self.counts.forgiven - before.forgiven) as f64;
        if is_unexplained {
            let message = "it counts failures or errors that no test case shows";
            self.broken_suite(suite.name, message.into(), suite.offset);
        }
    }

    fn case(&mut self, case: Case) {
        self.counts.failures += u64::from(case.outcome == Outcome::Failed);
        (self.visit)(Item::Case(case));
    }

    fn broken_suite(&mut self, name: String, message: String, offset: usize) {
        self.counts.failures += 1;
        (self.visit)(Item::BrokenSuite {
            name,
            message,
            offset,
        });
    }
}

/// Says of each case whether a later one is another try of it. That takes a suite with a `surplus`
/// of cases over what it declares. Only a pass undoes a failure.
fn retried(cases: &[Case], surplus: u64) -> Vec<bool> {
    let mut is_retried = vec![false; cases.len()];
    if surplus == 0 {
        return is_retried;
    }
    let mut last_outcomes = HashMap::default();
    for (case, is_retried) in cases.iter().zip(&mut is_retried).rev() {
        let key = (&case.classname, &case.name);
        let last = last_outcomes.get(&key).copied();
        *is_retried =
            last.is_some_and(|last| (case.outcome, last) != (Outcome::Failed, Outcome::Skipped));
        last_outcomes.entry(key).or_insert(case.outcome);
    }
    is_retried
}

fn outcome_of(status: &str) -> Outcome {
    match status.trim().to_ascii_lowercase().as_str() {
        status if status.starts_with("fail") || status.starts_with("error") => Outcome::Failed,
        status if PASSES.contains(&status) => Outcome::Passed,
        _ => Outcome::Skipped,
    }
}

pub fn is_suite(tag: &BytesStart<'_>) -> bool {
    matches!(tag.local_name().as_ref(), "testsuites" | "testsuite")
}

fn first_line(text: &str) -> Option<&str> {
    text.lines().map(str::trim).find(|line| !line.is_empty())
}
