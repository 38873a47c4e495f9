//! The `data` criterion: a JSON, JSON Lines or YAML file contains certain values.

use std::cmp::Ordering;
use std::collections::BTreeSet;

use serde_json::{Number, Value};

use super::context::Context;
use super::judgement::Judgement;
use crate::check::report::{Blocked, Finding, Findings};
use crate::check::task::schemas::{self, AssertionSchema};
use crate::check::tree::{DataFile, Evidence, Unusable};
use crate::diagnostic::{self, Fault, sentence, text};
use crate::document::{accents, numbers};
use crate::wire::common::CheckCode;
use crate::wire::task_2::{Assertion, Data};

/// How much of a value is searched for the cause of a failure.
const MAX_SEARCHED_CHARACTERS: usize = 10_000;

const HELP: &str = "correct the work, then have this file written again";

pub fn judge(criterion: &Data, context: &Context<'_>) -> Result<Judgement, Unusable> {
    let Data {
        id: _,
        type_: _,
        description: _,
        path,
        // The file is parsed in this format.
        format: _,
        assertions,
    } = criterion;
    let path = path.normal();
    let file = context.evidence.open(path)?;
    let document = Asserted {
        path,
        data: &*file.data(criterion, context.task)?,
        bytes: file.bytes()?,
    };

    let mut findings = Findings::default();
    let mut met = 0;
    let mut caveats = BTreeSet::new();
    for assertion in assertions {
        let before = findings.count();
        caveats.extend(document.assert(assertion, &context.evidence, &mut findings)?);
        met += usize::from(findings.count() == before);
    }
    let mut summary = format!(
        "{met} of {} met",
        text::count(assertions.len(), "assertion")
    );
    for caveat in caveats {
        summary += &format!("; {caveat}");
    }
    Ok(Judgement::on(&*file, summary, findings))
}

struct Asserted<'a> {
    path: &'a str,
    data: &'a DataFile,
    bytes: &'a [u8],
}

impl Asserted<'_> {
    /// Adds a finding for each part of the assertion that fails. Returns a note if part of it went
    /// unchecked.
    fn assert(
        &self,
        assertion: &Assertion,
        evidence: &Evidence<'_>,
        findings: &mut Findings,
    ) -> Result<Option<String>, Blocked> {
        let Assertion {
            pointer,
            equals,
            at_least,
            at_most,
            schema,
            schema_file,
        } = assertion;
        let at = pointer.as_deref().unwrap_or_default();
        let inline = schema
            .as_ref()
            .map(schemas::inline)
            .transpose()
            .map_err(|_| {
                let message = "an inline schema cannot be compiled";
                Finding::new(CheckCode::InvalidTask, message, "correct the task")
            })?;
        let mut compiled = Vec::from_iter(&inline);
        let schema_file = schema_file
            .as_ref()
            .map(|path| evidence.open(path.normal()));
        if let Some(opened) = &schema_file {
            let opened = opened.as_ref().map_err(Clone::clone);
            match opened.and_then(|file| file.schema()) {
                Ok(schema) => compiled.push(schema),
                Err(Unusable::Fails(finding)) => findings.add(finding),
                Err(Unusable::Blocks(blocked)) => return Err(blocked),
            }
        }

        let Some(value) = self.data.value.pointer(at) else {
            fail(findings, at, "is missing", || {
                let has_value = |form: &String| self.data.value.pointer(form).is_some();
                let is_respelled = accents::other_forms(at).iter().any(has_value);
                self.finding(at, "is missing".into(), help(is_respelled))
            });
            return Ok(None);
        };
        if let Some(expected) = equals.as_ref().filter(|expected| *expected != value) {
            let finding = || {
                let help = help_for_difference(value, expected);
                let [found, expected] = diagnostic::contrast(value, expected);
                self.finding(at, format!("must equal {expected} (found {found})"), help)
            };
            fail(
                findings,
                at,
                &format!("must equal {}", text::value(expected)),
                finding,
            );
        }
        for (bound, forbidden, words) in [
            (at_least, Ordering::Less, "at least"),
            (at_most, Ordering::Greater, "at most"),
        ] {
            if let Some(bound) = bound
                .as_ref()
                .filter(|bound| !meets_bound(value, bound, forbidden))
            {
                let kind = if value.is_number() {
                    ""
                } else {
                    "a number, and "
                };
                let requirement = format!("must be {kind}{words} {bound}");
                let finding = || {
                    let message = format!("{requirement} (found {})", text::found(value));
                    self.finding(at, message, HELP)
                };
                fail(findings, at, &requirement, finding);
            }
        }
        for AssertionSchema { checker, .. } in &compiled {
            let Some(faults) = checker.faults_within_budget(value) else {
                let message = "would take too long to validate under this schema";
                findings.add(
                    Finding::new(
                        CheckCode::EvidenceInvalid,
                        message,
                        "assert smaller parts, or simplify the schema",
                    )
                    .about(self.path),
                );
                continue;
            };
            for fault in faults {
                match fault.unlisted {
                    Some(unlisted) => findings.omitted += unlisted,
                    None => {
                        let finding = || {
                            let inner = value.pointer(&fault.pointer).unwrap_or(value);
                            let help = help_for_difference(inner, checker.schema());
                            let at = format!("{at}{}", fault.full_pointer());
                            self.finding(&at, fault.reason(), help)
                        };
                        fail(
                            findings,
                            at,
                            "must be valid under the task's schema",
                            finding,
                        );
                    }
                }
            }
        }
        Ok(compiled
            .into_iter()
            .find_map(|schema| schema.unchecked_formats.clone()))
    }

    fn finding(&self, at: &str, message: String, help: &str) -> Finding {
        Finding::of_fault(CheckCode::AssertionFailed, &Fault::new(at, message), help)
            .about(self.path)
            .on_line(self.data.line_of(at, self.bytes))
    }
}

fn help(is_respelled: bool) -> &'static str {
    if is_respelled { accents::HELP } else { HELP }
}

/// Returns the hint for a value that does not fit `wanted`, which is another value or a schema.
fn help_for_difference(value: &Value, wanted: &Value) -> &'static str {
    let found = text::start_of(value, MAX_SEARCHED_CHARACTERS);
    help(accents::has_other_form(&found, &wanted.to_string()))
}

/// Adds a finding for a failed assertion. `at` and `requirement` come from the task, so a model may
/// be shown them.
fn fail(findings: &mut Findings, at: &str, requirement: &str, finding: impl FnOnce() -> Finding) {
    findings.add_with(CheckCode::AssertionFailed, || {
        finding().with_safe_message(sentence::full(&Fault::new(at, requirement)))
    });
}

/// Whether the value is a number that is not on the `forbidden` side of the bound.
fn meets_bound(value: &Value, bound: &Number, forbidden: Ordering) -> bool {
    value
        .as_number()
        .and_then(|number| numbers::compare(number, bound))
        .is_some_and(|order| order != forbidden)
}
